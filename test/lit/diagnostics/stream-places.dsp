# Only the body of a stream can take, emit, or run a stream.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

stream first(): f32 -> f32 { return take; }
stream by_default(x: f32 = first()) { }
let early = first();

def plain(x: f32) {
  let a = take;
  let b = takes 2;
  emit x;
  emits(x);
  repeat { }
  first();
  first() >>> first();
}

stream main(): f32 -> f32 {
  emit early;
  by_default();
}
