# The library reports at the user's call, under the name that was called: arrays and maths.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

def main(x: f32[], m: f32[2, 3], z: cf32[], k: i64) {
  # CHECK: :[[@LINE+1]]:3: error: sum: expected numbers, found none
  sum(none);
  # CHECK: :[[@LINE+1]]:3: error: sum: axis 2 is out of range for an array of rank 2
  sum(m, axis = 2);
  # CHECK: :[[@LINE+1]]:3: error: sum: an axis must be known at compile time
  sum(m, axis = k);
  # CHECK: :[[@LINE+1]]:3: error: transpose: axis 0 is named twice
  transpose(m, (0, 0));
  # CHECK: :[[@LINE+1]]:3: error: transpose: expected a tuple of 2 axes, found i64
  transpose(m, 1);
  # CHECK: :[[@LINE+1]]:3: error: zeros: a length must not be negative, but is -1
  zeros(-1);
  # CHECK: :[[@LINE+1]]:3: error: zeros: a length must be an integer, not f64; convert it with i64(...)
  zeros(2.5);
  # CHECK: :[[@LINE+1]]:3: error: zeros: expected a type such as f32, found the string "f32"
  zeros(2, "f32");
  # CHECK: :[[@LINE+1]]:3: error: arange: the step must not be zero
  arange(0, 4, 0);
  # CHECK: :[[@LINE+1]]:3: error: max: complex numbers have no order; take abs() or real() first
  max(z);
  # CHECK: :[[@LINE+1]]:3: error: maximum: complex numbers have no order; take abs() or real() first
  maximum(z, 0);
  # CHECK: :[[@LINE+1]]:3: error: max: 'axis' does not go with a second argument
  max(x, 1, axis = 0);
  # CHECK: :[[@LINE+1]]:3: error: max: the array is empty
  max([]);
  # CHECK: :[[@LINE+1]]:3: error: max: the axis is empty
  max(zeros((0, 2)), axis = 0);
  # CHECK: :[[@LINE+1]]:3: error: floor: expected real numbers, found cf32[]
  floor(z);
  # CHECK: :[[@LINE+1]]:3: error: add_sat: the operands must be integers
  add_sat(x, 1);
  # CHECK: :[[@LINE+1]]:3: error: mul_wide: expected integers of at most 32 bits, found i64
  mul_wide(k, k);
}
