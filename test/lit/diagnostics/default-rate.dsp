# Leaving out a rate that the caller has is a warning, and compilation goes on.
# RUN: dsp-opt %s 2>&1 | %check-diagnostics %s

def seconds(x, fs = 48000) { return len(x) / fs; }

def main(x: f32[], fs: f64) {
  let meant = seconds(x, fs = fs);
  # CHECK: :[[@LINE+1]]:18: warning: 'seconds' takes its default 'fs', although the caller has one; pass fs = fs
  return meant - seconds(x);
}
