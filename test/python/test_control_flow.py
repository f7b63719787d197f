"""Branches and loops, and arrays as values within them."""

import numpy as np
import pytest
from scipy import signal

import references
from harness import ALL_LEVELS, noise, signals


def test_branches(dsp):
    x = noise(9)
    dsp.compare({
        "classify(k)": lambda k: np.sign(k),
        "adjust(x, k)": lambda k: x * 2 if k > 0 else x,
        "pick(x, k)": lambda k: x[:3] if k > 0 else -x,
        "guarded(x, k)": lambda k: x[k] if 0 <= k < len(x) else 0.0,
    }, [{"x": x, "k": k} for k in (-4, 0, 5, 9)], levels=ALL_LEVELS, definitions="""
        def classify(k) {
          if k < 0 { return -1; } else if k == 0 { return 0; }
          return 1;
        }
        def adjust(x, k) { var y = x; if (k > 0) { y = y * 2; } return y; }
        def pick(x, k) { if k > 0 { return x[:3]; } else { return -x; } }
        def guarded(x, k) {
          if k >= 0 and k < len(x) { return x[k]; }
          return 0.0;
        }
    """)


def test_counted_and_conditional_loops(dsp):
    dsp.compare({
        "total(2, n)": lambda n: sum(range(2, n)),
        "total(-n, 0)": lambda n: sum(range(-n, 0)),
        "triangle(n)": lambda n: n * (n - 1) // 2,
        "bit_length(n)": lambda n: n.bit_length(),
        "bound_is_read_once(n)": lambda n: 2 * n,
        "root(n)": lambda n: int(np.ceil(np.sqrt(n))),
        "break_leaves_inner_loop(n)": lambda n: n * min(n, 2),
    }, [{"n": n} for n in (0, 1, 2, 10, 64)], levels=ALL_LEVELS, definitions="""
        def total(from, to) { var s = 0; for i in from..to { s = s + i; } return s; }
        def triangle(n) {
          var s = 0;
          for i in 0..n { for j in 0..i { s = s + 1; } }
          return s;
        }
        def bit_length(n) {
          var rest = n;
          var bits = 0;
          while rest > 0 { rest = rest >> 1; bits = bits + 1; }
          return bits;
        }
        def bound_is_read_once(n) { var m = n; for i in 0..m { m = m + 1; } return m; }
        def root(n) {
          var r = 0;
          while true { if r * r >= n { break; } r = r + 1; }
          return r;
        }
        def break_leaves_inner_loop(n) {
          var s = 0;
          for i in 0..n { for j in 0..n { if j == 2 { break; } s = s + 1; } }
          return s;
        }
    """)


def test_leaving_a_loop_early(dsp):
    def first_above(x):
        return next((i for i, v in enumerate(x) if v > 1), -1)

    def head(x):
        return x if first_above(x) < 0 else x[:first_above(x)]

    dsp.compare({
        "first_above(x)": first_above,
        "head(x)": head,
        "copy_head(x)": lambda x: np.pad(head(x), (0, len(x) - len(head(x)))),
        "first_rise(x)": lambda x: next(
            (100 * i + j for i in range(len(x)) for j in range(i) if x[i] > x[j] + 1), -1),
    }, signals("x", "f64", (0, 1, 9, 101)), levels=ALL_LEVELS, definitions="""
        def first_above(x) {
          for i in 0..len(x) { if x[i] > 1 { return i; } }
          return -1;
        }
        def head(x) {
          var i = 0;
          while i < len(x) { if x[i] > 1 { return x[:i]; } i = i + 1; }
          return x;
        }
        def copy_head(x) {
          var y = zeros(len(x));
          for i in 0..len(x) { if x[i] > 1 { break; } y[i] = x[i]; }
          return y;
        }
        def first_rise(x) {
          for i in 0..len(x) { for j in 0..i { if x[i] > x[j] + 1 { return 100 * i + j; } } }
          return -1;
        }
    """)


def test_assignment_copies(dsp):
    def zero_first(x):
        return np.r_[0, x[1:]]

    dsp.compare({
        "copy_then_write(x)": lambda x: x - zero_first(x),
        "slice_then_write(x)": lambda x: x[:2],
        "expression_then_write(x)": lambda x: 2 * x + zero_first(x),
        "zero_first(x) + x": lambda x: zero_first(x) + x,
        "write_in_branch(x)": lambda x: x + (zero_first(x) if len(x) > 5 else x),
        "x": lambda x: x,
    }, signals("x", "f64", (2, 37)), levels=ALL_LEVELS, definitions="""
        def copy_then_write(x) { var a = x + 0; let b = a; a[0] = 0; return b - a; }
        def slice_then_write(x) { var a = x; let s = a[:2]; a[0] = 0; return s; }
        def expression_then_write(x) { var a = x; let b = 2 * a; a[0] = 0; return b + a; }
        def zero_first(x) { var a = x; a[0] = 0; return a; }
        def write_in_branch(x) {
          let a = x * 1;
          var b = a;
          if len(x) > 5 { b[0] = 0; }
          return a + b;
        }
    """)


@pytest.mark.parametrize("spelling", ["f64[]", "f64[9]"])
def test_arrays_carried_by_loops(dsp, spelling):
    x, y = noise(9, seed=1), noise(9, seed=2)
    fibonacci = [1, 0, 1, 1, 2, 3, 5, 8]
    dsp.compare({
        "swap(x, y, n)": lambda n: 2 * y + x if n % 2 else 2 * x + y,
        "swap_sometimes(x, y, n)": lambda n: y - x if (n + 2) // 3 % 2 else x - y,
        "fibonacci(x, y, n)": lambda n: fibonacci[n] * x + fibonacci[n + 1] * y,
        "flip(x, n)": lambda n: (x[::-1] if n % 2 else x) + n,
        "rotate(x, n)": lambda n: np.roll(x, n),
        "smooth(x, n)": lambda n: references.fir(x, np.atleast_1d(np.poly(-np.ones(n)))),
        "last_change(x, n)": lambda n: x * 2.0**(n - 1) if n else 0 * x,
        "fresh_each_turn(x, n)": lambda n: np.where(np.arange(9) < n, n - 1, n) * x,
    }, [{"x": x, "y": y, "n": n} for n in (0, 1, 2, 3, 6)], types={"x": spelling, "y": spelling},
        levels=ALL_LEVELS, definitions="""
        def swap(x, y, n) {
          var a = x;
          var b = y;
          for i in 0..n { let t = a; a = b; b = t; }
          return 2 * a + b;
        }
        def swap_sometimes(x, y, n) {
          var a = x;
          var b = y;
          for i in 0..n { if i % 3 == 0 { let t = a; a = b; b = t; } }
          return a - b;
        }
        def fibonacci(x, y, n) {
          var a = x;
          var b = y;
          for i in 0..n { let c = a + b; a = b; b = c; }
          return a;
        }
        def flip(x, n) { var a = x; for i in 0..n { a = a[::-1] + 1; } return a; }
        def rotate(x, n) {
          var a = x;
          for i in 0..n { let old = a; a[0] = old[-1]; a[1:] = old[:-1]; }
          return a;
        }
        def smooth(x, n) { var a = x; for i in 0..n { a = fir(a, [1.0, 1.0]); } return a; }
        def last_change(x, n) {
          var a = x;
          var before = x;
          for i in 0..n { before = a; a = a * 2; }
          return a - before;
        }
        def fresh_each_turn(x, n) {
          var total = 0 * x;
          for i in 0..n { var a = x; a[i] = 0; total = total + a; }
          return total;
        }
    """)


def test_arrays_that_change_length(dsp):
    x = noise(21)
    dsp.compare({
        "halve(x, n)": lambda n: x[::2**n],
        "grow(x, n)": lambda n: references.upsample(x, 2**n),
        "binomial(n)": lambda n: np.atleast_1d(np.poly(-np.ones(n))),
        "drain(x)": x[-1:],
        "swap_unequal(x, n)": lambda n: x[:2] if n % 2 else x,
    }, [{"x": x, "n": n} for n in (0, 1, 2, 7)], levels=ALL_LEVELS, definitions="""
        def halve(x, n) { var a = x; for i in 0..n { a = a[::2]; } return a; }
        def grow(x, n) { var a = x; for i in 0..n { a = upsample(a, 2); } return a; }
        def binomial(n) {
          var p = [1.0];
          for i in 0..n { p = convolve(p, [1.0, 1.0]); }
          return p;
        }
        def drain(x) { var a = x; while len(a) > 1 { a = a[1:]; } return a; }
        def swap_unequal(x, n) {
          var a = x;
          var b = x[:2];
          for i in 0..n { let t = a; a = b; b = t; }
          return a;
        }
    """)


def test_sample_by_sample_algorithms(dsp):
    dsp.compare({
        "shift_register(x)": lambda x: references.fir(x, [1, 2, 3, 4]),
        "one_pole(x)": lambda x: references.fir(x, 0.5**np.arange(60)),
        "running_sum(x)": lambda x: np.cumsum(x),
        "two_pole(x)": lambda x: signal.lfilter([1], [1, -0.5, 0.25], np.r_[x, 0])[:-1],
        "bubble_sort(x)": lambda x: np.sort(x),
    }, signals("x", "f64", (0, 1, 9, 101)), levels=ALL_LEVELS, definitions="""
        def shift_register(x) {
          var state: f64[4];
          var y = x;
          for i in 0..len(x) {
            state[1:] = state[:-1];
            state[0] = x[i];
            y[i] = sum(state * [1, 2, 3, 4]);
          }
          return y;
        }
        def one_pole(x) {
          var y = x;
          var s = 0.0;
          for i in 0..len(x) { s = 0.5 * s + x[i]; y[i] = s; }
          return y;
        }
        def running_sum(x) {
          var y = x;
          for i in 1..len(y) { y[i] = y[i] + y[i - 1]; }
          return y;
        }
        def two_pole(x) {
          var y = zeros(len(x) + 2);
          for i in 0..len(x) { y[i + 2] = x[i] + 0.5 * y[i + 1] - 0.25 * y[i]; }
          return y[2:];
        }
        def bubble_sort(x) {
          var y = x;
          for turn in 0..len(y) {
            for i in 1..len(y) - turn {
              if y[i - 1] > y[i] { let t = y[i]; y[i] = y[i - 1]; y[i - 1] = t; }
            }
          }
          return y;
        }
    """)
