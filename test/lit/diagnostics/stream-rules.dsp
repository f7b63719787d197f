# Computers and transformers, and how they compose.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

stream copy() { repeat { emit take; } }
stream first() { return take; }
stream widen(): u8 -> f32 { repeat { emit take; } }
# CHECK-DAG: :[[@LINE+1]]:42: error: 'take' cannot read input in a 'finally', which runs when the input has ended
stream bytes(): u8 -> u8 { repeat { emit take; } }

stream across(): u8 -> u8 {
  # CHECK-DAG: :[[@LINE+1]]:15: error: 'bytes' takes u8, but 'widen' emits f32
  widen() >>> bytes();
}
stream around(): f32 -> u8 {
  # CHECK-DAG: :[[@LINE+1]]:3: error: 'bytes' takes u8, but 'around' takes f32
  bytes();
}
stream outwards(): u8 -> u8 {
  # CHECK-DAG: :[[@LINE+1]]:3: error: 'widen' emits f32, but 'outwards' emits u8
  widen();
}
stream inferred(): f32 -> u8 {
  # CHECK-DAG: :[[@LINE+1]]:14: error: 'bytes' takes u8, but the stage before it emits f32
  copy() >>> bytes();
}
stream both(): u8 -> u8 {
  # CHECK-DAG: :[[@LINE+1]]:11: error: both sides of '>>>' are computers, but at most one side may end
  first() >>> first();
}
stream follows(): u8 -> u8 {
  copy() >>> bytes();
  # CHECK-DAG: :[[@LINE+1]]:3: error: nothing can follow a transformer, which never ends
  emit 1;
}
stream follows_both_arms(): u8 -> u8 {
  if take > 0 { copy(); } else { bytes(); }
  # CHECK-DAG: :[[@LINE+1]]:3: error: nothing can follow a transformer, which never ends
  emit 1;
}
stream bodies(): u8 -> u8 {
  # CHECK-DAG: :[[@LINE+1]]:3: error: the body of 'for' must be a computer, but this one never ends
  for i in 0..3 { copy(); }
  # CHECK-DAG: :[[@LINE+1]]:3: error: the body of 'repeat' must be a computer, but this one never ends
  repeat { copy(); }
}
stream valued(): u8 -> u8 {
  # CHECK-DAG: :[[@LINE+1]]:11: error: this runs a transformer, which never ends and so gives no value
  let p = copy();
  # CHECK-DAG: :[[@LINE+1]]:8: error: this runs a transformer, which never ends and so gives no value
  emit copy();
}
# CHECK-DAG: :[[@LINE+1]]:8: error: 'declared' is a transformer, which never ends, so it cannot be declared 'returns'
stream declared(): u8 -> u8 returns i32 { copy(); }
# CHECK-DAG: :[[@LINE+1]]:8: error: 'forgets' can reach its end without returning a value
stream forgets(): u8 -> u8 returns i32 { take; }
stream idle(): u8 -> u8 {
  # CHECK-DAG: :[[@LINE+1]]:3: error: this 'repeat' neither takes nor emits, so it would run for ever and do nothing
  repeat { let x = 1; }
}
stream ends(): u8 -> u8 {
  # CHECK-DAG: :[[@LINE+1]]:35: error: 'take' cannot read input in a 'finally', which runs when the input has ended
  repeat { take; } finally { emit take; }
}
stream ends_in_a_pipe(): u8 -> u8 {
  # CHECK-DAG: :[[@LINE+1]]:30: note: in this call of 'bytes'
  repeat { take; } finally { bytes() >>> { emit take; } }
}
stream never_ends(): u8 -> u8 {
  # CHECK-DAG: :[[@LINE+1]]:3: error: a 'finally' must be a computer, but this one never ends
  repeat { take; } finally { repeat { emit 1; } }
}
stream never_starts(): u8 -> u8 {
  # CHECK-DAG: :[[@LINE+1]]:3: error: this 'repeat' never takes, so its 'finally' would never run
  repeat { emit 1; } finally { emit 2; }
}
stream lambda(): u8 -> u8 {
  # CHECK-DAG: :[[@LINE+1]]:10: error: a side of '>>>' cannot return a lambda
  copy() >>> { take; return |x| x; }
}
# CHECK-DAG: :[[@LINE+1]]:29: error: 'itself' calls itself, and recursion is not allowed
stream itself(): u8 -> u8 { itself(); }

stream main(): u8 -> u8 { }
