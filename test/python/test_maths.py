"""Elementwise functions, and the accuracy of those that are vectorised."""

import numpy as np
import pytest

from harness import COMPLEXES, DTYPES, OUTER_LEVELS, REALS, signals

SPECIAL_VALUES = [0.0, -0.0, 1, -1, 0.5, -2.5, np.inf, -np.inf, np.nan]
VECTORISED = {"sin": np.sin, "cos": np.cos, "exp": np.exp, "log": np.log}
MAX_ULPS = 4


def as_in_numpy(*names):
    return {f"{name}(x)": lambda x, function=getattr(np, name): function(x) for name in names}


@pytest.mark.parametrize("element", REALS)
def test_real_functions(dsp, element):
    special = np.array(SPECIAL_VALUES, DTYPES[element])
    pairs = {"x": np.repeat(special, len(special)), "y": np.tile(special, len(special))}
    dsp.compare({
        **as_in_numpy("sin", "cos", "tan", "tanh", "arctan", "exp", "log", "log2", "log10", "sqrt",
                      "abs", "square", "floor", "ceil", "real", "imag", "conj"),
        "minimum(x, y)": lambda x, y: np.minimum(x, y),
        "maximum(x, y)": lambda x, y: np.maximum(x, y),
        "maximum(x, 0)": lambda x: np.maximum(x, 0),
        "arctan2(y, x)": lambda x, y: np.arctan2(y, x),
        "where(x > 0, log(x), y)": lambda x, y: np.where(x > 0, np.log(x), y),
    }, signals("x y", element) + [pairs])


@pytest.mark.parametrize("element", COMPLEXES)
def test_complex_functions(dsp, element):
    dsp.compare({
        **as_in_numpy("real", "imag", "conj", "abs", "angle", "exp", "log", "sqrt", "square"),
        "exp(1j * x.real)": lambda x: np.exp(1j * x.real),
    }, signals("x", element))


@pytest.mark.parametrize("element", COMPLEXES)
def test_complex_trigonometry(dsp, element):
    on_the_cuts = [z for v in (-3, -0.5, 0, 0.5, 3) for zero in (0.0, -0.0)
                   for z in (complex(v, zero), complex(zero, v))]
    inputs = [np.array(values, DTYPES[element]) for values in (on_the_cuts, [80 + 1j, 1 - 80j])]
    dsp.compare(as_in_numpy("tan", "sinh", "cosh", "tanh", "arcsin", "arccos", "arctan", "arcsinh",
                            "arccosh", "arctanh", "sinc", "conjugate", "absolute", "round"),
                signals("x", element, [101]) + [{"x": inputs[0]}])
    dsp.compare(as_in_numpy("tan", "tanh", "arcsin", "arctan"), {"x": inputs[1]})


@pytest.mark.parametrize("element", REALS)
def test_rounding_and_comparing(dsp, element):
    special = np.array(SPECIAL_VALUES, DTYPES[element])
    pairs = {"x": np.repeat(special, len(special)), "y": np.tile(special, len(special))}
    dsp.compare({
        **as_in_numpy("round", "deg2rad", "rad2deg", "sinc"),
        "around(x, 2)": lambda x: np.around(x, 2),
        "round(100 * x, -1)": lambda x: np.round(100 * x, -1),
        "mod(x, y)": lambda x, y: np.mod(x, y),
        "fmod(x, y)": lambda x, y: np.fmod(x, y),
        "clip(x, -0.5, y)": lambda x, y: np.clip(x, -0.5, y),
        "clip(x, none, 0)": lambda x: np.clip(x, None, 0),
        "clip(x, 0, none)": lambda x: np.clip(x, 0, None),
        "isclose(x, y, 0.5, 0.1)": lambda x, y: np.isclose(x, y, 0.5, 0.1),
        "isclose(x, y, equal_nan = true)": lambda x, y: np.isclose(x, y, equal_nan=True),
        "allclose(x, x * 1.000001)": lambda x: np.allclose(x, x * 1.000001),
    }, signals("x y", element, [0, 101]) + [pairs])


@pytest.mark.parametrize("element", ["i16", "u8", "i64"])
def test_whole_numbers(dsp, element):
    dsp.compare({
        "round(x, 1)": lambda x: x,
        "round(x % 100, -1)": lambda x: np.round(x % 100, -1),
        "fmod(x, y | 1)": lambda x, y: np.fmod(x, y | 1),
        "gcd(x, y)": lambda x, y: np.gcd(x, y),
        "gcd(x, 0)": lambda x: np.gcd(x, 0),
        "lcm(x % 9, y % 7)": lambda x, y: np.lcm(x % 9, y % 7),
        "zeros(gcd(48000, 44100))": np.zeros(300),
    }, signals("x y", element, [101]))


def test_complex_magnitude_neither_overflows_nor_underflows(dsp):
    dsp.compare({"abs(z) / scale": np.float32([5, 5, 5])},
                {"z": np.complex64([3e30 + 4e30j, 3 + 4j, 3e-30 - 4e-30j]),
                 "scale": np.float32([1e30, 1, 1e-30])})


def wide_range(dtype):
    """Arguments of every magnitude, with more where range reduction is hardest."""
    limits = np.finfo(dtype)
    low, high = float(limits.smallest_subnormal), float(limits.max)
    magnitudes = np.exp(np.linspace(np.log(low), np.log(high / 2), 20000))
    values = np.concatenate([
        magnitudes,
        np.linspace(0, 10, 5000),
        np.linspace(0, -np.log(low) + 2, 20000),  # through exp's overflow and underflow
        np.arange(1, 5000) * np.pi / 2,
        1 + np.arange(-100, 100) * float(limits.eps),
        [high],
    ])
    values = np.concatenate([values, -values, np.repeat(SPECIAL_VALUES, 20)])
    # Shuffled, so that a vector holds easy and hard arguments side by side.
    return np.concatenate([values, np.random.default_rng(0).permutation(values)]).astype(dtype)


@pytest.mark.parametrize("level", OUTER_LEVELS)
@pytest.mark.parametrize("element", REALS)
def test_vectorised_functions_are_accurate_everywhere(dsp, element, level):
    x = wide_range(DTYPES[element])
    outcome = dsp.run(f"def main(x: {element}[]) {{ return sin(x), cos(x), exp(x), log(x); }}",
                      {"x": x}, level, results=len(VECTORISED))
    for (name, function), actual in zip(VECTORISED.items(), outcome.results):
        with np.errstate(all="ignore"):
            expected = function(x.astype(np.longdouble)).astype(x.dtype)
            bound = MAX_ULPS * np.spacing(abs(expected))
            if name in ("sin", "cos"):
                # Near a zero other than the origin, only the absolute error can be small cheaply.
                bound = np.where(abs(x) > 1, MAX_ULPS * np.finfo(x.dtype).epsneg, bound)
            right = np.where(np.isfinite(expected), abs(actual - expected) <= bound,
                             (actual == expected) | np.isnan(actual) & np.isnan(expected))
        assert actual.dtype == x.dtype
        assert right.all(), f"{name}({x[~right]}) is {actual[~right]}, not {expected[~right]}"
        np.testing.assert_array_equal(actual[x == 0], expected[x == 0])
        np.testing.assert_array_equal(np.signbit(actual[x == 0]), np.signbit(expected[x == 0]))


@pytest.mark.parametrize("element", REALS)
def test_sine_and_cosine_reach_their_peaks_exactly(dsp, element):
    turns = np.arange(64)
    peaks = ((-1.0) ** turns).astype(DTYPES[element])
    dsp.compare({"cos(x)": peaks, "sin(y)": peaks},
                {"x": (turns * np.pi).astype(peaks.dtype),
                 "y": ((turns + 0.5) * np.pi).astype(peaks.dtype)}, ulps=0)


def test_other_names_of_numpy(dsp):
    calls = ["logical_and(x > 0, y)", "logical_or(x > 0, y > 0)", "logical_xor(x, y > 0)",
             "logical_not(floor(x))", "radians(x)", "degrees(x)", "amin(x)", "amax(x, 0)"]
    dsp.compare({call: eval(f"lambda x, y: {call}", vars(np)) for call in calls},
                signals("x y", "f32", [(3, 9)]))
