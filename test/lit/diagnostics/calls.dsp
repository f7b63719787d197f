# Arguments must match the parameters.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

def scale(x, gain = 1) { return gain * x; }
def nothing() { }

def main(x: f32[]) {
  # CHECK: :[[@LINE+1]]:3: error: missing argument 'x' of 'scale'
  scale();
  # CHECK: :[[@LINE+1]]:15: error: too many arguments: 'scale' takes 2, not 3
  scale(x, 2, 3);
  # CHECK: :[[@LINE+1]]:12: error: 'scale' has no parameter 'volume'
  scale(x, volume = 2);
  # CHECK: :[[@LINE+1]]:19: error: an argument without a name cannot follow one with a name
  scale(gain = 2, x);
  # CHECK: :[[@LINE+1]]:12: error: the argument 'x' of 'scale' is given twice
  scale(x, x = x);
  # CHECK: :[[@LINE+1]]:9: error: this argument has no value: the function returns nothing
  scale(nothing());
  # CHECK: :[[@LINE+1]]:3: error: too few arguments: 'len' takes 1, not 0
  len();
  # CHECK: :[[@LINE+1]]:3: error: too many arguments: 'f32' takes 1, not 2
  f32(x, x);
  # CHECK: :[[@LINE+1]]:3: error: 'len' takes no arguments by name
  len(x = x);
  # CHECK: :[[@LINE+1]]:3: error: expected an array, found i64
  len(1);
  # CHECK: :[[@LINE+1]]:3: error: expected numbers to print, found none
  print(none);
  # CHECK: :[[@LINE+1]]:3: error: expected a message in quotes, found i64
  require(true, 1);
  # CHECK: :[[@LINE+1]]:3: error: a detail of a message must be a scalar, not f32[]
  require(true, "{}", x);
}
