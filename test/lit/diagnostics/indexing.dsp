# Indices and slices that are wrong whatever the input is.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

def main(x: f32[4], k: i64) {
  # CHECK: :[[@LINE+1]]:11: error: index 4 is out of range for length 4
  print(x[4]);
  # CHECK: :[[@LINE+1]]:11: error: index -5 is out of range for length 4
  print(x[-5]);
  # CHECK: :[[@LINE+1]]:14: error: too many indices for f32[4]
  print(x[0, 0]);
  # CHECK: :[[@LINE+1]]:10: error: expected an array to index, found i64
  print(k[0]);
  # CHECK: :[[@LINE+1]]:11: error: an index must be an integer, not f64; convert it with i64(...)
  print(x[0.5]);
  # CHECK: :[[@LINE+1]]:11: error: the bound of a slice must be an integer, not f64; convert it with i64(...)
  print(x[0.5:]);
  # CHECK: :[[@LINE+1]]:13: error: the step of a slice must be positive or a negative constant, not 0
  print(x[::0]);
  # CHECK: :[[@LINE+1]]:11: error: indices must be integers or a mask; convert them with i64(...)
  print(x[x]);
  let pair = (1, 2);
  # CHECK: :[[@LINE+1]]:14: error: a tuple takes one index, which must be a constant
  print(pair[k]);
  # CHECK: :[[@LINE+1]]:14: error: index 2 is out of range for 2 values
  print(pair[2]);
  # CHECK: :[[@LINE+1]]:16: error: the slice of a tuple must be constant
  print(pair[0:k]);
}
