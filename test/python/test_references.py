"""`ref` parameters of functions."""

import numpy as np

from harness import noise

DEFINITIONS = """
struct Meter { peak: f64, history: f64[3] }
def bump(ref n) { n += 1; return n; }
def add(ref total, x) { total += x; }
def add_twice(ref total, x) { add(total, x); add(ref total, x); }
def grow(ref list: f64[], x) { list = concatenate([list, [x]]); }
def clamp(ref x: f64) { if x < 0 { x = 0; return; } x *= 2; }

def in_a_loop(x) { var t = 0.0; for i in 0..len(x) { add_twice(t, x[i]); } return t; }
def in_a_branch(x) { var t = 0.0; for i in 0..len(x) { if x[i] > 0 { add(t, x[i]); } } return t; }
def by_name(x) { var y = x; add(x = 1, total = ref y); return y - x; }
def element(x) { var y = x; for i in 0..len(y) { clamp(y[i]); } return y; }
def slice(x) { var y = x; add(y[1:], y[:-1]); return y; }
def field(x) { var m: Meter; add(m.peak, x[0]); add(m.history[1], m.peak); return m.history; }
def growing(x) { var list: f64[]; for i in 0..len(x) { grow(list, -x[i]); } return list; }
def index_once(x) { var y = x; var i = 0; add(y[bump(i)], 1); y[bump(i)] += 2; return y + i; }
def after_arguments(x) { var n = len(x); add(n, bump(n)); return n; }
def in_a_condition(x) { var n = 0; var t = 0; while bump(n) < len(x) { t += n; } return [n, t]; }
def lazily(x) {
  var n = 0;
  var m = 0;
  for i in 0..len(x) { if x[i] > 0 and bump(n) > 2 or bump(m) < 0 { m += 100; } }
  if false and bump(n) > 0 { m = 0; }
  return [n, m];
}
def as_a_name(x) { let ref = x; return ref + sum(ref); }
"""


def lazily(x):
    positive = int((x > 0).sum())
    return np.array([positive, 100 * (positive - 2) + len(x) - (positive - 2)])


def test_references(dsp):
    dsp.compare({
        "in_a_loop(x)": lambda x: 2 * x.sum(),
        "in_a_branch(x)": lambda x: x[x > 0].sum(),
        "by_name(x)": np.ones(20),
        "element(x)": lambda x: 2 * np.maximum(x, 0),
        "slice(x)": lambda x: x + np.r_[0, x[:-1]],
        "field(x)": lambda x: np.array([0, x[0], 0]),
        "growing(x)": lambda x: -x,
        "index_once(x)": lambda x: x + np.r_[0, 1, 2, np.zeros(17)] + 2,
        "after_arguments(x)": 42,
        "in_a_condition(x)": np.array([20, 190]),
        "lazily(x)": lazily,
        "as_a_name(x)": lambda x: x + x.sum(),
    }, {"x": noise(20)}, definitions=DEFINITIONS)


def test_changes_survive_a_return_from_both_arms(dsp):
    definitions = """
        def mark(ref a: f64, x) { if x > 0 { a = 1; return 10; } a = 2; return 20; }
        def marked(x) { var a = f64(0); let b = mark(a, x); return a + b; }"""
    dsp.compare({"marked(x)": lambda x: np.float64(11 if x > 0 else 22)},
                [{"x": np.float64(1)}, {"x": np.float64(-1)}], definitions=definitions)
