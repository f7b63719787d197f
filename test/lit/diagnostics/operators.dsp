# An operator names itself, its operands' types, and what it works on.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

def main(x: f32[3], y: f32[4], z: cf32[], bytes: u8[]) {
  # CHECK: :[[@LINE+1]]:11: error: cannot apply '+' to f32[3] and none: it works on numbers
  print(x + none);
  # CHECK: :[[@LINE+1]]:11: error: cannot apply '&' to f32[3] and i64: it works on integers
  print(x & 1);
  # CHECK: :[[@LINE+1]]:11: error: cannot apply '<' to cf32[] and i64: complex numbers have no order
  print(z < 1);
  # CHECK: :[[@LINE+1]]:9: error: cannot apply '~' to f32[3]
  print(~x);
  # CHECK: :[[@LINE+1]]:9: error: cannot apply '-' to none
  print(-none);
  # CHECK: :[[@LINE+1]]:11: error: the arrays differ in length: 3 and 4
  print(x + y);
  # CHECK: :[[@LINE+1]]:11: error: the inner lengths of '@' differ: 3 and 4
  print(x @ y);
  # CHECK: :[[@LINE+1]]:11: error: '@' multiplies vectors and matrices
  print(x @ 2);
  # CHECK: :[[@LINE+1]]:15: error: the literal 256 does not fit in u8
  print(bytes + 256);
  # CHECK: :[[@LINE+1]]:9: error: cannot convert cf32[] to f32; take real(), imag() or abs() of a complex number
  print(f32(z));
  # CHECK: :[[@LINE+1]]:9: error: expected a number, found the string "one"
  print(f32("one"));
  # CHECK: :[[@LINE+1]]:11: error: integer division by zero
  print(1 // 0);
}
