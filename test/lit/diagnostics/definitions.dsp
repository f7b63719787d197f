# A second definition points to the first.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

# CHECK-DAG: :[[@LINE+1]]:5: note: it is first defined here
def gain(x) { return x; }
# CHECK-DAG: :[[@LINE+1]]:5: error: 'gain' is defined twice
def gain(x) { return 2 * x; }
