# The rows of an array agree, and its axes are limited.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

def main() {
  # CHECK: :[[@LINE+1]]:9: error: the rows of an array differ: i64[2] and i64
  print([[1, 2], 3]);
  # CHECK: :[[@LINE+1]]:9: error: the rows of an array differ in length: 2 and 1
  print([[1, 2], [3]]);
  # CHECK: :[[@LINE+1]]:9: error: expected a number, found the string "two"
  print([1, "two"]);
  let deepest = zeros((1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1));
  # CHECK: :[[@LINE+1]]:9: error: an array has at most 16 axes
  print([deepest]);
  # CHECK: :[[@LINE+1]]:16: error: an array has at most 16 axes
  print(deepest[none]);
  # CHECK: :[[@LINE+1]]:9: error: zeros: an array has 1 to 16 axes
  print(zeros((1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1)));
}
