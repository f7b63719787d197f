# What can be passed by `ref`, and where it cannot go.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

def bump(ref n: i32) { n += 1; }
def swap(ref a, ref b) { a, b = b, a; }
def shorten(ref x: f32[4]) { x = x[1:]; }
def defaulted(ref n = 1) { }
def leak(ref n) { return |x| x + n; }

def main(x: f32[4]) {
  let fixed = i32(1);
  var wide = 1;
  var y = x;
  var text = "a";
  bump(fixed);
  bump(wide + 1);
  swap(y[0], y[1]);
  sum(ref y);
  let f = |i| bump(wide);
  bump(wide);
  shorten(y);
  leak(text);
  leak(wide);
}
