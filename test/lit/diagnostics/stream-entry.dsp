# A stream as the entry point.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

stream main(ref n: i64, m: i64): f32 -> f32
  bound m,
  -1 { }
