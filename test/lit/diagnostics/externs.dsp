# What C cannot be given.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

struct Pair { left: f32, right: f32 }
# CHECK-DAG: :[[@LINE+1]]:20: error: 'x' needs the type of a scalar or an array, because it is passed to or from C
extern def untyped(x);
# CHECK-DAG: :[[@LINE+1]]:26: error: 'p' needs the type of a scalar or an array, because it is passed to or from C
extern def structured(p: Pair);
# CHECK-DAG: :[[@LINE+1]]:32: error: a complex number passes to or from C only by 'ref' or in an array
extern def complex_valued() -> cf32;
# CHECK-DAG: :[[@LINE+1]]:27: error: the result of 'unbounded' needs its lengths, because the caller provides the room
extern def unbounded() -> f32[];
extern def optional(x: f32 = none);

def main() {
  untyped(1);
  structured(Pair(1, 2));
  complex_valued();
  unbounded();
  # CHECK-DAG: :[[@LINE+1]]:3: error: expected numbers to pass to C, found none
  optional();
  # CHECK-DAG: :[[@LINE+1]]:40: error: 'optional' is a C function, so it cannot be called in a lambda
  resample([1.0, 2.0], 4, window = |f| optional(1));
}
