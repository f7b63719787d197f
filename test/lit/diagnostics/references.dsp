# What can be passed by `ref`, and where it cannot go.
# RUN: not dsp-opt %s 2>&1 | %check-diagnostics %s

def bump(ref n: i32) { n += 1; }
def swap(ref a, ref b) { a, b = b, a; }
# CHECK-DAG: :[[@LINE+1]]:30: error: 'x' has length 4, and cannot take length 3
def shorten(ref x: f32[4]) { x = x[1:]; }
# CHECK-DAG: :[[@LINE+1]]:19: error: 'n' is passed by 'ref', so it cannot have a default
def defaulted(ref n = 1) { }
# CHECK-DAG: :[[@LINE+1]]:34: error: 'n' is passed by 'ref', so it cannot escape in a lambda that is returned
def leak(ref n) { return |x| x + n; }

def main(x: f32[4]) {
  let fixed = i32(1);
  var wide = 1;
  var y = x;
  var text = "a";
  # CHECK-DAG: :[[@LINE+1]]:8: error: 'fixed' is not a 'var', so it cannot be passed by 'ref'
  bump(fixed);
  # CHECK-DAG: :[[@LINE+1]]:13: error: only a variable, or a part of one, can be passed by 'ref'
  bump(wide + 1);
  # CHECK-DAG: :[[@LINE+1]]:14: error: 'y' is passed by 'ref' twice in this call
  swap(y[0], y[1]);
  # CHECK-DAG: :[[@LINE+1]]:11: error: this argument is marked 'ref', but its parameter is not
  sum(ref y);
  # CHECK-DAG: :[[@LINE+1]]:20: error: 'wide' cannot be passed by 'ref' in a lambda, which may change nothing
  let f = |i| bump(wide);
  # CHECK-DAG: :[[@LINE+1]]:8: error: 'n' of 'bump' is passed by 'ref', so its variable must be i32, not i64
  bump(wide);
  # CHECK-DAG: :[[@LINE+1]]:3: note: in this call of 'shorten'
  shorten(y);
  # CHECK-DAG: :[[@LINE+1]]:8: error: expected numbers to pass by 'ref', found the string "a"
  leak(text);
  # CHECK-DAG: :[[@LINE+1]]:3: note: in this call of 'leak'
  leak(wide);
}
