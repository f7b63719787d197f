# A function as a stage.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

def gain(x: f32[], k: f32 = 2) { return k * x; }
def total(x) { return sum(x); }
def nothing(x) { }
def square_up(x) { return outer(x, x); }
def step(ref s, x) { return x; }
def scalar(x: i16) { return x; }
stream sink() { repeat { take; } }

stream main(): i16 -> f32 {
  var s = 0;
  # CHECK-DAG: :[[@LINE+1]]:3: error: 'x' of 'gain' is a signal of f32 with 1 axis, but 'main' takes i16
  gain();
  # CHECK-DAG: :[[@LINE+1]]:3: error: 'gain' is not a stage: a 'def' becomes one when its signal is left out, and if it has no 'ref' parameter
  gain([1.0]) >>> sink();
  # CHECK-DAG: :[[@LINE+1]]:3: error: 'step' is not a stage: a 'def' becomes one when its signal is left out, and if it has no 'ref' parameter
  step(s) >>> sink();
  # CHECK-DAG: :[[@LINE+1]]:3: error: 'fir' is missing 2 arguments, from 'x' on, but as a stage it gets 1 signal of i16
  fir() >>> sink();
  # CHECK-DAG: :[[@LINE+1]]:3: error: 'total' gives i64, but a stage must give a signal that grows with its input
  total() >>> sink();
  # CHECK-DAG: :[[@LINE+1]]:3: error: expected a signal as the result of a stage, found no value
  nothing() >>> sink();
  # CHECK-DAG: :[[@LINE+1]]:3: error: the shape of the items that 'square_up' gives is not known at compile time; declare it, in the next stage or in a stream around this one
  square_up() >>> sink();
  # CHECK-DAG: :[[@LINE+1]]:3: error: 'x' of 'scalar' is left out, but it is a scalar and so cannot be the signal
  scalar() >>> sink();
}
