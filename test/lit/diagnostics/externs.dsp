# What C cannot be given.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

struct Pair { left: f32, right: f32 }
extern def untyped(x);
extern def structured(p: Pair);
extern def complex_valued() -> cf32;
extern def unbounded() -> f32[];
extern def optional(x: f32 = none);

def main() {
  untyped(1);
  structured(Pair(1, 2));
  complex_valued();
  unbounded();
  optional();
}
