# A requirement that is not met is the caller's fault.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

def smooth(x, width) {
  # CHECK-DAG: :[[@LINE+1]]:3: note: it is required here
  require(width % 2 == 1, "the width must be odd, not {}", width);
  return fir(x, ones(width));
}

def main(x: f32[]) {
  # CHECK-DAG: :[[@LINE+1]]:10: error: the width must be odd, not 4
  return smooth(x, 4);
}
