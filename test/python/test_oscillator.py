"""The theorem `oscillator`: sines and cosines of a linear phase, by rotation."""

import numpy as np
import pytest

from harness import assert_matches, like, noise, signals

# Around the shortest loop that rotates and the ends of blocks, at each vector width.
LENGTHS = (0, 1, 7, 255, 256, 257, 511, 512, 513, 1023, 1024, 1025, 2053, 20011)
VARIANTS = [(), ("--cpu=x86-64",), ("--disable=oscillator",)]


def ramp(x):
    return np.arange(len(x))


def explained(dsp, expression):
    program = f"def main(x: f32[], w: f64, n: i64) {{ return {expression}; }}"
    return dsp.tool(dsp.write("program.dsp", program), "--emit=mlir-affine", "--explain")


@pytest.mark.parametrize("expression", [
    "sin(2 * pi * w * arange(n) / 48000 + w)",
    "x * exp(-2j * pi * w * arange(len(x)))",
    "cos(w * getRangeOfVector(w, n, 0.125))",
    "sin(linspace(0, w, n))",
    "lowPassFIRFilter(w, n) * hamming(n)",
    "sum(x * cos(w * (arange(len(x)) + n)))",
])
def test_it_fires(dsp, expression):
    assert "oscillator" in explained(dsp, expression).fired


@pytest.mark.parametrize("expression, reason", [
    ("sin(w * arange(n)^2)", ""),
    ("sin(w / arange(n))", ""),
    ("sin(w * arange(100))", ""),
    ("sin(f32(w * arange(n)))", "rounded to f32"),
    ("sin(w * arange(n)) > 0", "magnify"),
    ("1 / cos(w * arange(n))", "magnify"),
])
def test_near_misses(dsp, expression, reason):
    outcome = explained(dsp, expression)
    assert "oscillator" not in outcome.fired
    assert reason in outcome.stderr


@pytest.mark.parametrize("flags", VARIANTS)
@pytest.mark.parametrize("element", ["f32", "f64", "cf32"])
def test_values(dsp, element, flags):
    # With a step that is a short binary fraction, the phases are exact however they are grouped.
    dsp.compare({
        "x + 0.5 * sin(w * arange(len(x)) - 300)":
            lambda x, w: x + like(x, 0.5 * np.sin(w * ramp(x) - 300)),
        "x * exp(-1j * w * arange(len(x)))": lambda x, w: x * like(x, np.exp(-1j * w * ramp(x))),
        "mean(x * cos(w * arange(1, len(x) + 1)))":
            lambda x, w: (x * like(x, np.cos(w * (ramp(x) + 1)))).sum() / like(x, len(x)),
    }, signals("x", element, LENGTHS, w=1437 / 4096), levels=["-O2"], flags=flags, ulps=8)


def test_f64_follows_the_rounding_of_the_phase(dsp):
    dsp.compare({"sin(w * arange(n))": lambda w, n: np.sin(w * np.arange(n))},
                {"w": 2.3456789, "n": 100003}, levels=["-O2"], ulps=4)


def test_each_row_has_its_own_frequency(dsp):
    w = np.arange(5) / 8
    dsp.compare({"cos(outer(w, arange(n)))": lambda w, n: np.cos(np.outer(w, np.arange(n)))},
                {"w": w, "n": 1500}, levels=["-O2"], ulps=4)


def test_relative_accuracy_around_a_phase_of_zero(dsp):
    program = """def main(w: f64, n: i64) {
      return sin(w * (arange(n) - 3001)), f32(sin(w * (arange(n) - 3001))), sin(-w * arange(n));
    }"""
    phase = 1e-4 * (np.arange(6000) - 3001)
    wide, narrow, falling = dsp.run(program, {"w": 1e-4, "n": 6000}, results=3).results
    np.testing.assert_allclose(wide, np.sin(phase), rtol=8 * np.finfo(np.float64).eps)
    np.testing.assert_allclose(narrow, np.sin(phase), rtol=8 * np.finfo(np.float32).eps)
    assert falling[0] == 0 and np.signbit(falling[0])


def test_no_value_exceeds_one(dsp):
    program = "def main(w: f64, n: i64) { return cos(w * arange(n)), f32(sin(w * arange(n))); }"
    for y in dsp.run(program, {"w": np.pi / 50, "n": 100000}, results=2).results:
        assert abs(y).max() <= 1


def test_hard_coefficients_and_a_break_in_the_line(dsp):
    i = np.arange(3000)
    dsp.compare({
        "sin(w * arange(n))": lambda w: np.sin(w * i),
        "cf32(exp(1j * w * arange(n)))": lambda w: np.exp(1j * w * i).astype(np.complex64),
        "f32(cos(where(arange(n) == 2500, 1.0, w * arange(n))))":
            lambda w: np.cos(np.where(i == 2500, 1, w * i)).astype(np.float32),
    }, [{"w": w, "n": len(i)} for w in (0.0, 0.25, 1e-300, 1e13, 1e305, np.inf, np.nan)],
        levels=["-O2"], ulps=4)


def test_no_drift_after_a_billion_samples(dsp):
    """A Dirichlet sum from the start, and single samples at its far end."""
    program = """def main(w: f64, n: i64) {
      return sum(f32(cos(w * arange(n)))), cf32(exp(1j * w * arange(n - 5000, n)));
    }"""
    w, n = np.longdouble(0.7), 10**9
    total, last = dsp.run(program, {"w": float(w), "n": n}, results=2).results
    assert abs(np.angle(last * np.exp(-1j * w * np.arange(n - 5000, n)))).max() < 1e-6
    # The errors of the terms, each within 1e-6, add up like noise.
    assert abs(total - np.sin(n * w / 2) * np.cos((n - 1) * w / 2) / np.sin(w / 2)) < 1e-6 * n**0.5


def test_in_an_object_without_a_heap(dsp):
    program = "def main(x: cf32[,], w: f64) { return x * exp(1j * w * arange(x.shape[1])); }"
    dsp.build(program, "p.o")


def test_on_threads(dsp):
    x = noise(300007, "f32")
    program = "def main(x: f32[], w: f64) { return x * sin(w * arange(len(x))), tanh(x); }"
    mixed, bent = dsp.run(program, {"x": x, "w": 0.375}, "--threads=2", results=2).results
    assert_matches(mixed, x * like(x, np.sin(0.375 * ramp(x))), 4)
    assert_matches(bent, np.tanh(x), 4)
