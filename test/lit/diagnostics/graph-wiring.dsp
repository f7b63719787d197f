# RUN: not dsp-opt %s --entry connections 2>&1 | grep -v note: | FileCheck %s --check-prefix=JOIN
# RUN: not dsp-opt %s --entry ends 2>&1 | FileCheck %s --check-prefix=ENDS
# RUN: not dsp-opt %s --entry irregular 2>&1 | FileCheck %s --check-prefix=STREAM
# RUN: not dsp-opt %s --entry unbalanced 2>&1 | FileCheck %s --check-prefix=BALANCE
# RUN: not dsp-opt %s --entry stuck 2>&1 | FileCheck %s --check-prefix=STUCK
# RUN: not dsp-opt %s --entry endless 2>&1 | FileCheck %s --check-prefix=ENDLESS
# RUN: not dsp-opt %s --entry sized 2>&1 | FileCheck %s --check-prefix=SIZED
# RUN: not dsp-opt build %s --entry sized n=2 -o %t.o 2>&1 | FileCheck %s --check-prefix=OBJECT
# RUN: not dsp-opt %s 2>&1 | FileCheck %s --check-prefix=DEF

actor pass(n = 1) { in x: f32 rate n; out y: f32; fire { y = x[0]; } }
actor join() { in a: f32; in b: f32; out y: f32; fire { y = a + b; } }
actor ones() { out y: f32; fire { y = 1; } }
stream positive() { repeat { let x = take; if x > 0 { emit x; } } }

graph connections(): f32 -> f32 {
  let j = join();
  # JOIN: :[[@LINE+1]]:6: error: the left side of '>>>' has 1 output ('in'), and the right side 2 inputs ('a', 'b')
  in >>> j;
  in >>> j.a;
  # JOIN: :[[@LINE+1]]:6: error: 'a' of 'j' has a channel already, and an input can have only one
  in >>> j.a;
  # JOIN: :[[@LINE+1]]:5: error: 'j' has no port or parameter 'yy'; did you mean 'y'?
  j.yy >>> out;
  # JOIN: :[[@LINE+1]]:9: error: expected an actor, a graph or a port, found i64
  j >>> 3;
  # JOIN: :[[@LINE+1]]:28: error: a graph is built at compile time, so this cannot be under a condition
  if sum(hamming(3)) > 1 { pass(); }
}

graph ends(): f64 -> f32 {
  # ENDS-DAG: :[[@LINE+1]]:11: error: nothing feeds 'b' of 'j'
  let j = join();
  # ENDS-DAG: :[[@LINE+1]]:6: error: 'in' of 'in' gives tokens of f64, but 'a' of 'j' takes f32
  in >>> j.a;
  j >>> out;
  # ENDS-DAG: :[[@LINE+1]]:9: warning: nothing takes 'y' of 'pass', so its tokens are dropped
  j >>> pass();
}

# STREAM: error: the stream 'positive' needs constant rates to be an actor, but it
graph irregular(): f32 -> f32 { in >>> positive() >>> out; }

graph unbalanced(): f32 -> f32 {
  let j = join();
  # BALANCE: :[[@LINE+1]]:6: error: the rates are inconsistent: channel 'in -> pass.x'
  in >>> pass(2) >>> j.a;
  in >>> j.b;
  j >>> out;
}

graph stuck(): f32 -> f32 {
  let j = join();
  in >>> j.a;
  # STUCK: graph-wiring.dsp:{{.*}} error: {{.*}}deadlock
  j >>> pass() >>> j.b;
  j >>> out;
}

# ENDLESS: error: 'y' neither depends on an input of the graph nor feeds an actor that does
graph endless() { in x: f32; out y: f32; out z: f32; x >>> z; ones() >>> y; }

# SIZED: :[[@LINE+2]]:13: error: a graph is built at compile time, so 'n' needs a value now
# OBJECT: error: a graph needs the runtime, so it builds to an executable
graph sized(n: i64): f32 -> f32 { in >>> pass(n) >>> out; }

# DEF: :[[@LINE+1]]:27: error: 'pass' is an actor, and can be made only in the body of a graph
def main(n: i64) { return pass(); }
