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
  gain();
  gain([1.0]) >>> sink();
  step(s) >>> sink();
  fir() >>> sink();
  total() >>> sink();
  nothing() >>> sink();
  square_up() >>> sink();
  scalar() >>> sink();
}
