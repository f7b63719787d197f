"""`extern def`: how values reach C, and where its functions are found."""

import ctypes
import math

import numpy as np
import pytest

from harness import OUTER_LEVELS, noise

C_SOURCE = """
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

float weigh(const float *x, size_t n, float gain, float *y) {
  float total = 0;
  for (size_t i = 0; i < n; i++) {
    y[i % 8] += gain * x[i];
    total += x[i];
  }
  return total;
}
int64_t widen(int8_t a, uint8_t b, int16_t c, uint16_t d, bool e) { return a + b + c + d + e; }
int8_t narrow(int32_t x) { return (int8_t)x; }
bool is_odd(int32_t x) { return x & 1; }
void corners(const double *m, size_t rows, size_t columns, double *out) {
  out[0] = m[0];
  out[1] = m[rows * columns - 1];
}
void rotate(float *z) { float re = z[0]; z[0] = -z[1]; z[1] = re; }
void backwards(const float *x, size_t n, float *y, size_t m) {
  for (size_t i = 0; i < m; i++) y[i] = x[n - 1 - i];
}
int64_t ticket(void) { static int64_t next; return next++; }
"""

TICKETS = """
extern def ticket() -> i64;
def main() {
  ticket();
  var drawn: i64[4];
  for i in 0..4 { drawn[i] = ticket(); }
  return drawn;
}
"""


@pytest.fixture
def library(dsp):
    dsp.write("own.c", C_SOURCE)
    dsp.execute("cc", "-O2", "-fPIC", "-c", "own.c")
    return "own.o"


@pytest.mark.parametrize("level", OUTER_LEVELS)
def test_values_reach_c(dsp, library, level):
    program = """
    extern def weigh(x: f32[], gain: f32, ref y: f32[8]) -> f32;
    extern def widen(a: i8, b: u8, c: i16, d: u16, e: bool) -> i64;
    extern def narrow(x: i32) -> i8;
    extern def is_odd(x: i32) -> bool;
    extern def corners(m: f64[,]) -> f64[2];
    extern def rotate(ref z: cf32);
    extern def backwards(x: f32[], ref y: f32[]);
    def main(x: f32[], m: f64[,], k: i32) {
      var y = f32([1, 1, 1, 1, 1, 1, 1, 1]);
      let before = y;
      let total = weigh(x, 2, y);
      var z = cf32(1 + 2j);
      rotate(z);
      var w = x;
      backwards(w, w);
      return before, y, total, widen(i8(k), u8(k), i16(k), u16(k), k < 0), i64(narrow(k + 256)),
             is_odd(k), corners(m), z, w;
    }"""
    x, m = np.arange(16, dtype=np.float32), noise((3, 5))
    results = dsp.run(program, {"x": x, "m": m, "k": -3}, level, "--link", library,
                      results=9).results
    expected = [np.ones(8), 1 + 2 * (x[:8] + x[8:]), 120, -3 + 253 - 3 + 65533 + 1, -3, True,
                m.flat[[0, -1]], -2 + 1j, x[::-1]]
    for result, value in zip(results, expected):
        np.testing.assert_array_equal(result, value)


def test_the_c_library_needs_no_file(dsp):
    program = """
    extern def erf(x: f64) -> f64;
    extern def sin(x: f64) -> f64;
    extern def toupper(c: i32) -> i32;
    def main(x: f64) { return erf(x), sin(0.5), toupper(97); }"""
    dsp.build(program, "program")
    for outcome in dsp.run(program, {"x": 0.3}), dsp.run_built("program", {"x": 0.3}):
        assert [float(word) for word in outcome.printed] == [math.erf(0.3), math.sin(0.5), 65]


@pytest.mark.parametrize("file", ["own.c", "own.o", "libown.a", "libown.so"])
def test_each_call_happens_once_and_in_order(dsp, library, file):
    dsp.execute("ar", "rcs", "libown.a", library)
    dsp.execute("cc", "-shared", "-Wl,-soname,libown.so", "-o", "libown.so", library)
    assert dsp.run(TICKETS, None, "--link", file).printed == ["1", "2", "3", "4"]
    dsp.build(TICKETS, "program", "--link", file)
    assert dsp.run_built("program").printed == ["1", "2", "3", "4"]


def test_a_shared_library_holds_what_is_linked(dsp, library):
    dsp.build(TICKETS, "draw.so", "--link", library)
    drawn = (ctypes.c_int64 * 4)()
    assert ctypes.CDLL(str(dsp / "draw.so")).draw(drawn, None) == 0
    assert list(drawn) == [1, 2, 3, 4]


def test_an_object_leaves_the_function_undefined(dsp):
    dsp.build(TICKETS, "draw.o")
    assert "ticket" in dsp.execute("nm", "--undefined-only", "draw.o").printed
    dsp.build(TICKETS, "ticket.o", status=1).assert_error("'ticket' is the name both of")


@pytest.mark.parametrize("level", OUTER_LEVELS)
def test_a_stream_calls_c(dsp, library, level):
    program = """
    extern def ticket() -> i64;
    stream main(): i64 -> i64 { repeat { emit take + ticket(); } >>> repeat { emit 2 * take; } }"""
    x = np.arange(100) * 10
    y, = dsp.run(program, {"in": x}, level, "--link", library, results=1).results
    np.testing.assert_array_equal(y, 2 * (x + np.arange(100)))


def test_a_missing_function_is_named(dsp):
    missing = "the C function 'ticket' is not in the C library, nor in a file that --link names"
    dsp.write("other.c", "int other;")
    dsp.run(TICKETS, status=1).assert_error(missing)
    dsp.run(TICKETS, None, "--link", "other.c", status=1).assert_error(missing)
    for product in "program", "draw.so":
        dsp.build(TICKETS, product, status=1).assert_error(missing)
        dsp.build(TICKETS, product, "--link", "other.c", status=1).assert_error("symbol: ticket")
        assert not (dsp / product).exists()


def test_a_file_that_cannot_be_linked(dsp):
    dsp.run(TICKETS, None, "--link", "absent.c", status=2).assert_error("cannot link 'absent.c'")
    dsp.write("broken.c", "not C")
    dsp.run(TICKETS, None, "--link", "broken.c", status=1).assert_error("what --link names cannot")
