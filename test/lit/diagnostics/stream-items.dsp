# The types of items, and values that do not fit them.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

struct Pair { left: f32, right: f32 }

stream open(): f32[] -> f32 { }
stream deep(): f32[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1] -> f32 { }
stream rows(): f32[n] -> f32[n] { emit take; }
stream pairs(): f32 -> Pair {
  emit 1;
  emits takes 2, takes 3;
}
stream frames(): f32 -> f32[4] {
  emit takes 3;
}
stream generic(): f32 -> f32 {
  { emit "text"; } >>> repeat { take; }
  { emit takes i64(take); } >>> repeat { take; }
  { emits take; } >>> repeat { take; }
  rows();
}
stream main(): f32 -> u8 {
  emit take;
  emit 256;
  emit u8(takes 2);
  emits 1;
  takes -1;
  takes 0.5;
}
