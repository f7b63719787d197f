# What a stream may not do with its variables and its jumps.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

stream count(ref n) { repeat { emit take; n += 1; } }
stream pass_on(n: i64) { for i in 0..n { emit take; } }
stream twice(s) { s; s; }

stream shares(): u8 -> u8 {
  var n = 0;
  # CHECK-DAG: :[[@LINE+1]]:24: error: the two sides of '>>>' cannot share the variable 'n', which the left side changes
  count(n) >>> pass_on(n);
  # CHECK-DAG: :[[@LINE+1]]:11: error: the two sides of '|>>>|' cannot share the variable 'n', which the right side changes
  pass_on(n) |>>>| repeat { n += 1; emit take; }
  # CHECK-DAG: :[[@LINE+1]]:9: error: a stream that is passed as an argument cannot change the variable 'n'
  twice({ n += 1; });
}
stream jumps(): u8 -> u8 {
  # CHECK-DAG: :[[@LINE+1]]:21: error: 'break' is outside a loop
  for i in 0..2 { { break; } >>> repeat { emit take; } }
  repeat {
    # CHECK-DAG: :[[@LINE+1]]:20: error: 'break' cannot leave a 'repeat', which never ends; use 'while' instead
    if take == 0 { break; }
    # CHECK-DAG: :[[@LINE+1]]:18: error: 'return' cannot leave a 'repeat', which never ends; use 'while' instead
    while true { return; }
  } finally {
    # CHECK-DAG: :[[@LINE+1]]:5: error: 'return' cannot leave a 'finally'
    return;
  }
}
stream names(): u8 -> u8 {
  # CHECK-DAG: :[[@LINE+1]]:7: error: 'takes' reads the input of a stream, so it cannot name a variable there
  let takes = 1;
}

stream sized(n) {
  # CHECK-DAG: :[[@LINE+1]]:15: error: 'n' is a stream: run it with 'n()', or give the parameter a type to receive its value
  emits takes n;
  # CHECK-DAG: :[[@LINE+1]]:3: error: 'n' is a stream that has its arguments already
  n(1);
}
stream typed(s: stream) { s; }
stream main(): u8 -> u8 {
  # CHECK-DAG: :[[@LINE+2]]:3: note: in this call of 'sized'
  # CHECK-DAG: :[[@LINE+1]]:3: note: in this call of 'sized'
  sized(pass_on(1));
  # CHECK-DAG: :[[@LINE+1]]:9: error: expected a stream, found i64
  typed(3);
  # CHECK-DAG: :[[@LINE+1]]:3: error: expected a stream, found u8
  take >>> pass_on(1);
  # CHECK-DAG: :[[@LINE+1]]:3: error: unknown function 'unknown'
  unknown() >>> pass_on(1);
}
