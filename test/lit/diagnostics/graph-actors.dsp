# RUN: not dsp-opt %s 2>&1 | grep -v note: | %check-diagnostics %s

struct Pair { a: f32, b: f32 }

# CHECK-DAG: :[[@LINE+1]]:7: error: the actor 'idle' needs a 'fire' block as its last part
actor idle() { in x: f32; }

actor ports() {
  # CHECK-DAG: :[[@LINE+1]]:9: error: a token is a number or an array; give each field of a struct a port of its own
  in a: Pair;
  in b: f32 rate [1, 2];
  # CHECK-DAG: :[[@LINE+1]]:18: error: this list has 3 phases, but an earlier one of the actor has 2
  in c: f32 rate [1, 2, 3];
  # CHECK-DAG: :[[@LINE+1]]:18: error: a port must move a token in some phase
  in d: f32 rate 0;
  sets p in 0..4;
  # CHECK-DAG: :[[@LINE+1]]:19: error: a rate cannot use 'p', whose values start below 1
  out e: f32 rate p;
  sets q in 1..4;
  # CHECK-DAG: :[[@LINE+1]]:18: error: an input's rate cannot use 'q', which this actor sets only as it fires
  in f: f32 rate q;
  # CHECK-DAG: :[[@LINE+1]]:21: error: cannot apply '+' to a parameter, which is a number only within 'fire' and i64
  out g: f32 rate q + 1;
  fire { }
}

actor lengths() {
  # CHECK-DAG: :[[@LINE+1]]:19: error: a firing must give 'y' the length 2, not 3
  out y: f32 rate 2;
  var history = zeros(4);
  # CHECK-DAG: :[[@LINE+1]]:3: error: the state 'history' must keep its length 4, not 3
  fire { y = [1, 2, 3]; history = history[1:]; }
}

# CHECK-DAG: :[[@LINE+1]]:25: error: 'return' has no place in an actor, which assigns its outputs
actor leaves() { fire { return; } }

def open(x: f32[]) { return x; }

graph main() {
  idle();
  ports();
  lengths();
  leaves();
  # CHECK-DAG: :[[@LINE+1]]:3: error: 'x' of 'open' needs a type with fixed lengths
  open();
}
