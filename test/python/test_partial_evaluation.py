"""What depends only on constants is computed by the compiler, and the rest is left alone."""

import re

import numpy as np
import pytest
from scipy import signal

from harness import assert_matches, noise

X = noise(64)
K = np.arange(64)

# The body of main(x: f64[64]), and its result. None may leave a call of the maths library.
PROGRAMS = {
    "table filled by a loop": (
        "var t: f64[64]; for i in 0..64 { t[i] = cos(i); } return x * t;", X * np.cos(K)),
    "iteration to a fixed point": (
        "var r = 1.0; while abs(cos(r) - r) > 1e-15 { r = cos(r); } return x * r;",
        X * 0.7390851332151607),
    "constant and open results of one loop": (
        "var t: f64[64]; var s = 0.0; for i in 0..64 { t[i] = cos(i); s += x[i]; } return s * t;",
        X.sum() * np.cos(K)),
    "constant factor of each turn": (
        "var s = 0.0; for i in 3..60 { s = s / 2 + x[i] * exp(sin(i)); } return s;",
        np.sum(X[3:60] * np.exp(np.sin(K[3:60])) * 0.5 ** np.arange(56, -1, -1))),
    "constant recurrence beside the data": (
        "var p = 0.0; var y = x; for i in 0..64 { y[i] *= p; p = cos(i) + p; } return y;",
        X * np.r_[0, np.cumsum(np.cos(K))[:-1]]),
    "design in each turn": (
        "var y = x; for k in 1..4 { y += fir(x, firwin(4 * k + 1, k / 5)); } return y;",
        X + sum(signal.lfilter(signal.firwin(4 * k + 1, k / 5), 1, X) for k in (1, 2, 3))),
    "array in each of many turns": (
        "var y: f64[40]; for k in 0..40 { y[k] = sum(x * cos(k * arange(64))); } return y;",
        np.cos(np.outer(K[:40], K)) @ X),
    "long transform": ("return x * abs(fft(cos(arange(6000))))[:64];",
                       X * abs(np.fft.fft(np.cos(np.arange(6000))))[:64]),
    "recursive design": ("let b, a = butter(4, 0.2); return lfilter(b, a, x);",
                         signal.lfilter(*signal.butter(4, 0.2), X)),
}


def calls_maths(text):
    return re.search(r"math\.(sin|cos|tan|exp)|dsp\.dft", text) is not None


@pytest.mark.parametrize("name", PROGRAMS)
def test_folds(dsp, name):
    body, expected = PROGRAMS[name]
    program = f"def main(x: f64[64]) {{ {body} }}"
    assert not calls_maths(dsp.emit(program, "mlir"))
    for flags in ([], ["--disable=partial-eval"]):
        outcome = dsp.run(program, {"x": X}, "--explain", *flags, results=1)
        assert ("partial-eval" in outcome.fired) == (not flags)
        assert_matches(outcome.results[0], np.float64(expected), ulps=4096)


def test_one_source_designs_now_or_at_run_time(dsp):
    program = """def main(x: f64[], cutoff: f64 = 0.2) {
                   return sosfilt(butter(4, cutoff, output = "sos"), x); }"""
    for flags, designs in (([], False), (["--runtime", "cutoff"], True)):
        dsp.build(program, "filter.o", *flags)
        assert ("tan" in dsp.execute("nm", "-u", "filter.o").printed) == designs
    dsp.compare({'sosfilt(butter(4, cutoff, output = "sos"), x)':
                 lambda x, cutoff: signal.sosfilt(signal.butter(4, cutoff, output="sos"), x)},
                [{"x": X, "cutoff": cutoff} for cutoff in (0.2, 0.7)])


def test_work_past_the_budget_is_left_to_run_time(dsp):
    program = "def main() { var s = 0.0; for i in 0..20000000 { s += sqrt(i); } return s; }"
    assert "math.sqrt" in dsp.emit(program, "mlir")
    assert float(dsp.run(program).stdout) == pytest.approx(np.sqrt(np.arange(2e7)).sum())


def test_a_check_in_the_constant_part_still_fails(dsp):
    program = """def main(x: f64[64]) {
                   var t: f64[8]; var s = 0.0;
                   for i in 0..9 { s += x[i]; t[i] = cos(i); }
                   return s * t; }"""
    dsp.run(program, {"x": X}, status=1).assert_error("index 8 is out of range", line=3)
