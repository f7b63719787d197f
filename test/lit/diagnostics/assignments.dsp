# A variable keeps its type, and the lengths that it was declared with.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

struct Filter { taps: f32[2] }

def nothing() { }

def main(x: f32[], m: f32[2, 2], z: cf64) {
  var count = 0;
  # CHECK: :[[@LINE+1]]:3: error: 'count' is i64, and cannot take f64 implicitly; convert it with i64(...)
  count = 0.5;
  # CHECK: :[[@LINE+1]]:3: error: 'count' must be a scalar, not f32[]
  count = x;
  var level = 0.0;
  # CHECK: :[[@LINE+1]]:3: error: 'level' is f64, and cannot take cf64 implicitly; take real(), imag() or abs() of a complex number
  level = z;
  var y = x;
  # CHECK: :[[@LINE+1]]:3: error: 'y' is f32[], and cannot take i64
  y = 1;
  # CHECK: :[[@LINE+1]]:4: error: what is assigned to an element must be a scalar, not f32[]
  y[0] = x;
  # CHECK: :[[@LINE+1]]:4: error: the array is f32, and cannot take cf64 implicitly; take real(), imag() or abs() of a complex number
  y[0] = 1j;
  var state: f32[4];
  # CHECK: :[[@LINE+1]]:3: error: 'state' has length 4, and cannot take length 3
  state = zeros(3);
  # CHECK: :[[@LINE+1]]:3: error: 'state' is f32[4], and cannot take the string "zero"
  state = "zero";
  # CHECK: :[[@LINE+1]]:8: error: expected numbers to assign to the slice, found the string "zero"
  state[:] = "zero";
  # CHECK: :[[@LINE+1]]:8: error: the slice has length 2, but its value has length 3
  state[0:2] = [1, 2, 3];
  # CHECK: :[[@LINE+1]]:8: error: a value with 2 axes cannot be assigned to a slice with 1
  state[0:2] = m;
  var filter: Filter;
  # CHECK: :[[@LINE+1]]:10: error: field 'taps' has length 2, and cannot take length 4
  filter.taps = state;
  # CHECK: :[[@LINE+1]]:3: error: 'f32' is a type, not a variable
  f32 = 1;
  # CHECK: :[[@LINE+1]]:7: error: expected 2 values, found f32[]
  let a, b = x;
  # CHECK: :[[@LINE+1]]:7: error: expected 2 values, but 'find_peaks' has just one result here, i64[]
  let peaks, _ = find_peaks(x);
  # CHECK: :[[@LINE+1]]:7: error: 'c' would have no value: the function returns nothing
  let c = nothing();
}
