"""Loops that have a vector form of their own: functions, divisions, columns and look-ahead."""

import numpy as np
import pytest

from harness import DTYPES, FLOATS, REALS, assert_matches, noise, signals

MAX_ULPS = 4
SPECIAL_VALUES = [0.0, -0.0, 1, -1, 0.5, -2.5, 2, -3, np.inf, -np.inf, np.nan]
PROCESSORS = [(), ("--cpu=x86-64",)]


def argument_pairs(dtype):
    """Ordinary pairs, pairs of every magnitude, and special ones both alone and side by side."""
    rng = np.random.default_rng(0)
    limits = np.finfo(dtype)
    count = 20000
    wide = np.exp(rng.uniform(np.log(float(limits.smallest_subnormal)), np.log(float(limits.max)),
                              (2, count)))
    special = np.array(np.meshgrid(SPECIAL_VALUES, SPECIAL_VALUES)).reshape(2, -1)
    return np.concatenate([
        rng.standard_normal((2, count)),
        rng.uniform([[0], [-20]], 20, (2, count)),
        rng.uniform([[0.7], [-170]], [[1.45], [170]], (2, count)),
        [wide[0], rng.uniform(-1.1, 1.1, count)],
        wide * rng.choice([-1, 1], (2, count)),
        special, np.repeat(special, 64, axis=1),
    ], axis=1).astype(dtype)


@pytest.mark.parametrize("flags", PROCESSORS)
@pytest.mark.parametrize("element", REALS)
def test_functions_are_accurate_everywhere(dsp, element, flags):
    x, y = argument_pairs(DTYPES[element])
    long_x, long_y = x.astype(np.longdouble), y.astype(np.longdouble)
    with np.errstate(all="ignore"):
        cases = {"arctan2(x, y)": np.arctan2(long_x, long_y), "arctan(x)": np.arctan(long_x),
                 "tanh(x)": np.tanh(long_x), "x^y": long_x**long_y,
                 "abs(complex(x, y))": np.hypot(long_x, long_y)}
        program = f"def main(x: {element}[], y: {element}[]) {{ return {', '.join(cases)}; }}"
        results = dsp.run(program, {"x": x, "y": y}, *flags, results=len(cases)).results
        for (name, exact), actual in zip(cases.items(), results):
            expected = exact.astype(x.dtype)
            right = (abs(actual - expected) <= MAX_ULPS * np.spacing(abs(expected)))
            right = (right | (actual == expected)) & (np.signbit(actual) == np.signbit(expected))
            right |= np.isnan(actual) & np.isnan(expected)
            assert right.all(), f"{name} at {x[~right]}, {y[~right]} is {actual[~right]}"


def test_a_squared_magnitude_takes_no_root(dsp):
    program = "def main(z: cf32[]) { return abs(z)^2; }"
    assert "sqrt" not in dsp.emit(program, "mlir-affine")
    assert "sqrt" in dsp.emit(program, "mlir-affine", "--strict-fp")


@pytest.mark.parametrize("element", ["i8", "i32", "i64"])
def test_division_by_one_number(dsp, element):
    dtype = DTYPES[element]
    x = np.concatenate([noise(101, element), np.arange(-64, 64, dtype=dtype)])
    dsp.compare({"x // y": lambda x, y: x // y, "x % y": lambda x, y: x % y},
                [{"x": x, "y": dtype(y)}
                 for y in (1, 2, 3, 16, -1, -4, np.iinfo(dtype).min, -(np.iinfo(dtype).min // 2))],
                levels=["-O2"])


SHAPES = [(0, 3), (1, 1), (101, 1), (101, 2), (2, 101), (7, 9), (8, 8),
          (33, 43), (600, 75), (9, 300)]


@pytest.mark.parametrize("element", FLOATS)
def test_columns(dsp, element):
    cases = {"sum(x, axis = 0)": lambda x: x.sum(axis=0), "transpose(x)": lambda x: x.T,
             "x[:, -1]": lambda x: x[:, -1]}
    dsp.compare(cases, signals("x", element, SHAPES), levels=["-O2"])
    dsp.compare(cases, signals("x", element, [(1031, 2)]), types={"x": f"{element}[, 2]"},
                levels=["-O2"])
    dsp.compare(cases, signals("x", element, [(2, 101)]), types={"x": f"{element}[2, ]"},
                levels=["-O2"])


@pytest.mark.parametrize("element, flags", [
    ("cf32", ()), ("cf32", ("--cpu=x86-64",)), ("cf64", ("--cpu=x86-64",)),
    ("f32", ("--threads=3",)), ("cf64", ("--threads=3",)),
])
def test_transpose_around_bands(dsp, element, flags):
    inputs = signals("x", element, [(255, 9), (256, 16), (257, 7), (264, 17), (1543, 521)])
    program = f"def main(x: {element}[,]) {{ return x.T; }}"
    for given, (y,) in zip(inputs, dsp.run_each(program, inputs, *flags)):
        np.testing.assert_array_equal(y, given["x"].T)


def adapt(x, desired, step, taps):
    padded = np.concatenate([np.zeros(taps - 1), x])
    weights, y = np.zeros(taps), np.zeros_like(x)
    for n in range(len(x)):
        samples = padded[n:n + taps]
        y[n] = estimate = weights @ samples
        weights += step * (desired[n] - estimate) * samples
    return y


@pytest.mark.parametrize("element, taps, flags", [
    ("f32", 1, ()), ("f32", 32, ()), ("f32", 37, PROCESSORS[1]), ("f32", 100, ()), ("f64", 3, ()),
])
def test_lms_looks_ahead_exactly(dsp, element, taps, flags):
    inputs = signals("x d", element, (0, 1, 3, 4, 5, 33, 511, 512, 513, 518, 519, 601, 1553))
    for name, place in (("x", 514), ("x", 100), ("d", 100)):
        inputs += signals("x d", element, [700])
        inputs[-1][name][place] = np.nan
    program = (f"def main(x: {element}[], d: {element}[]) "
               f"{{ return lmsFilterResponse(x, d, 1 / 256, {taps}); }}")
    for given, (y,) in zip(inputs, dsp.run_each(program, inputs, *flags)):
        assert_matches(y, adapt(given["x"], given["d"], 1 / 256, taps))


@pytest.mark.parametrize("element", ("cf32", "cf64"))
def test_complex_lanes_may_mix(dsp, element):
    x, y = noise(111, element, "x"), noise(111, element, "y")
    m = x.reshape(3, 37)
    cases = {"x * y + x[5]": x * y + x[5],
             "x[3:] * conj(y[:-3])": x[3:] * y[:-3].conj(),
             "where(x.real > y.imag, x, y)": np.where(x.real > y.imag, x, y),
             "y[i64(x.real > 0)] * x": y[(x.real > 0).astype(int)] * x,
             "reshape(x, (3, 37)) * y[:37]": m * y[:37],
             "reshape(x, (3, 37)) * reshape(y[:3], (3, 1))": m * y[:3, None],
             "sum(x * conj(y))": np.sum(x * y.conj()),
             "max(abs(x))": np.abs(x).max(),
             "x * y.real + reverse(y)": x * y.real + y[::-1],
             "x[:21] * y[:21]": x[:21] * y[:21]}
    dsp.compare(cases, {"x": x, "y": y}, levels=["-O2"])
