# An error in a function names the calls that led to it, and is shown once.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

def inner(x) {
  # CHECK: :[[@LINE+1]]:12: error: cannot apply '&' to f32[] and i64: it works on integers
  return x & 1;
}

def outer(x) {
  # CHECK: :[[@LINE+1]]:10: note: in this call of 'inner'
  return inner(x);
}

def main(x: f32[]) {
  # CHECK: :[[@LINE+1]]:3: note: in this call of 'outer'
  outer(x);
  outer(x);
}
