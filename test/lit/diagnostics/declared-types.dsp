# A value must fit the type that is declared for it.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

struct Band { low: f64, high: f64 }

def pair(a: f32[n], b: f32[n]) { }
def width(band: Band) { }
# CHECK-DAG: :[[@LINE+1]]:38: error: the result is i32, and cannot take f32 implicitly; convert it with i32(...)
def first(x: f32[]) -> i32 { return x[0]; }

def main(x: f32[4], m: f32[2, 3]) {
  # CHECK-DAG: :[[@LINE+1]]:12: error: 'b' of 'pair' must have length 4, not 3
  pair(x, x[1:]);
  # CHECK-DAG: :[[@LINE+1]]:11: error: 'b' of 'pair' must be an array with 1 axis, not f32[2, 3]
  pair(x, m);
  # CHECK-DAG: :[[@LINE+1]]:9: error: 'band' of 'width' must be a struct Band, not f32[4]
  width(x);
  # CHECK-DAG: :[[@LINE+1]]:3: note: in this call of 'first'
  first(x);
  # CHECK-DAG: :[[@LINE+1]]:7: error: 'a' must have length 2 along axis 1, not 3
  let a: f32[2, 2] = m;
  # CHECK-DAG: :[[@LINE+1]]:7: error: 'b' must be an array with 2 axes, not f32[4]
  let b: f32[2, 2] = x;
  # CHECK-DAG: :[[@LINE+1]]:7: error: the literal 128 does not fit in i8
  let c: i8 = 128;
  # CHECK-DAG: :[[@LINE+1]]:7: error: 'd' is i32, and cannot take f64 implicitly; convert it with i32(...)
  let d: i32 = 2.5;
  # CHECK-DAG: :[[@LINE+1]]:10: error: an array cannot hold structs; give the struct arrays as fields instead
  var e: Band[2];
  # CHECK-DAG: :[[@LINE+1]]:14: error: a length must not be negative, but is -1
  var f: f32[-1];
  # CHECK-DAG: :[[@LINE+1]]:15: error: a length is too large: 1125899906842624
  var g: f32[2^50];
  # CHECK-DAG: :[[@LINE+1]]:7: error: an array of {{.*}} elements is too large
  var h: f32[2^30, 2^30];
}
