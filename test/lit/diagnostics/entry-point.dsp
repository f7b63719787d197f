# The entry point's parameters come from outside, so they need types and constant defaults.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

def main(
    # CHECK: :[[@LINE+1]]:5: error: 'x' needs a type, because it is a parameter of the entry point
    x,
    fs: f64 = 48000,
    # CHECK: :[[@LINE+1]]:22: error: a default of the entry point cannot depend on a parameter
    cutoff: f64 = fs / 4,
    # CHECK: :[[@LINE+1]]:19: error: the default of 'taps' must be a constant number or a list of them
    taps: f64[] = hamming(5)) {
}
