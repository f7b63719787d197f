# The original's constructs, misused outside a classic file.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

def main(x: f64[]) {
  # CHECK: :[[@LINE+1]]:3: error: this looks like a call of the classic 'mean', but here it is that of numpy and scipy: pass its options by name, as in axis = ..., or compile with --classic
  mean(x, 4);
  # CHECK: :[[@LINE+1]]:3: error: {{.*}} classic 'diff', {{.*}} n = ... or axis = ..., or compile with --classic
  diff(x, 4);
  # CHECK: :[[@LINE+1]]:3: error: {{.*}} classic 'sinc', {{.*}} give it one argument, or compile with --classic
  sinc(1.5, 4);
  # CHECK: :[[@LINE+1]]:3: error: {{.*}} classic 'find_peaks', {{.*}} height = ... or distance = ..., or compile with --classic
  find_peaks(x, 0.5, 4);
  # CHECK: :[[@LINE+1]]:3: error: {{.*}} classic 'dct', {{.*}} type = ... or axis = ..., or compile with --classic
  dct(x, 2);

  var y = x;
  # CHECK: :[[@LINE+1]]:9: error: 'setSingleElemAtIndx' assigns to 'y', so here it needs a statement of its own
  while setSingleElemAtIndx(y, 0, 1) { }
  # CHECK: :[[@LINE+1]]:23: error: 'x' is fixed and cannot be assigned; declare a 'var' instead
  setSingleElemAtIndx(x, 0, 1);
}
