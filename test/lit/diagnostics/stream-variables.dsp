# What a stream may not do with its variables and its jumps.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

stream count(ref n) { repeat { emit take; n += 1; } }
stream pass_on(n: i64) { for i in 0..n { emit take; } }
stream twice(s) { s; s; }

stream shares(): u8 -> u8 {
  var n = 0;
  count(n) >>> pass_on(n);
  pass_on(n) |>>>| repeat { n += 1; emit take; }
  twice({ n += 1; });
}
stream jumps(): u8 -> u8 {
  for i in 0..2 { { break; } >>> repeat { emit take; } }
  repeat {
    if take == 0 { break; }
    while true { return; }
  } finally {
    return;
  }
}
stream names(): u8 -> u8 {
  let takes = 1;
}

stream sized(n) {
  emits takes n;
  n(1);
}
stream typed(s: stream) { s; }
stream main(): u8 -> u8 {
  sized(pass_on(1));
  typed(3);
  take >>> pass_on(1);
  unknown() >>> pass_on(1);
}
