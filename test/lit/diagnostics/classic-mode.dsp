# Errors in a classic file name what the program wrote.
# RUN: not dsp-opt --classic %s 2>&1 | %check-diagnostics %s

def main() {
  # CHECK: :[[@LINE+1]]:13: error: the right operand is shorter than the left one: 2 against 3
  [1, 2, 3] + [1, 2];
  # CHECK: :[[@LINE+1]]:3: error: missing argument 'n' of 'mean'
  mean([1, 2]);
  # CHECK: :[[@LINE+1]]:3: error: mean: 'n' must be a scalar
  mean([1, 2], [1, 2]);
  # CHECK: :[[@LINE+1]]:8: error: reshape:
  var a<2, 2> = [1, 2, 3];
}
