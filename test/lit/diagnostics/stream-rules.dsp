# Computers and transformers, and how they compose.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

stream copy() { repeat { emit take; } }
stream first() { return take; }
stream widen(): u8 -> f32 { repeat { emit take; } }
stream bytes(): u8 -> u8 { repeat { emit take; } }

stream across(): u8 -> u8 {
  widen() >>> bytes();
}
stream around(): f32 -> u8 {
  bytes();
}
stream outwards(): u8 -> u8 {
  widen();
}
stream inferred(): f32 -> u8 {
  copy() >>> bytes();
}
stream both(): u8 -> u8 {
  first() >>> first();
}
stream follows(): u8 -> u8 {
  copy() >>> bytes();
  emit 1;
}
stream follows_both_arms(): u8 -> u8 {
  if take > 0 { copy(); } else { bytes(); }
  emit 1;
}
stream bodies(): u8 -> u8 {
  for i in 0..3 { copy(); }
  repeat { copy(); }
}
stream valued(): u8 -> u8 {
  let p = copy();
  emit copy();
}
stream declared(): u8 -> u8 returns i32 { copy(); }
stream forgets(): u8 -> u8 returns i32 { take; }
stream idle(): u8 -> u8 {
  repeat { let x = 1; }
}
stream ends(): u8 -> u8 {
  repeat { take; } finally { emit take; }
}
stream ends_in_a_pipe(): u8 -> u8 {
  repeat { take; } finally { bytes() >>> { emit take; } }
}
stream never_ends(): u8 -> u8 {
  repeat { take; } finally { repeat { emit 1; } }
}
stream never_starts(): u8 -> u8 {
  repeat { emit 1; } finally { emit 2; }
}
stream lambda(): u8 -> u8 {
  copy() >>> { take; return |x| x; }
}
stream itself(): u8 -> u8 { itself(); }

stream main(): u8 -> u8 { }
