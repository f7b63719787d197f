"""Ramps, differences, interpolation, padding, stacking, products and bits."""

import numpy as np
import pytest

from harness import NONEMPTY, noise, signals
from recordings import ecg, speech

NUMPY = vars(np) | {"norm": np.linalg.norm, "none": None, "true": True, "false": False,
                    "f32": np.float32, "f64": np.float64, "i16": np.int16}


def check(dsp, expressions, input_sets, **options):
    """Compares expressions with what the very same text gives in numpy."""
    names = ", ".join(input_sets[0])
    dsp.compare({text: eval(f"lambda {names}: {text}", dict(NUMPY)) for text in expressions},
                input_sets, **options)


def test_ramps(dsp):
    check(dsp, [
        "linspace(0, 1, n)", "linspace(-3, 0.1, n, endpoint = false)", "linspace(2, 3)",
        "linspace(0, 1j, n)", "linspace(-5, 5, n, dtype = i16)",
        "linspace(1, 4, n, retstep = true)[1]", "linspace(1, 4, n, false, true)[1]",
        "logspace(1, 3, n)", "logspace(0, 3, n, false, 2, f32)",
        "eye(n)", "eye(3, n, -1, i16)",
    ], [{"n": n} for n in (0, 1, 2, 101)])


@pytest.mark.parametrize("element", ["cf32", "i16"])
def test_signals(dsp, element):
    check(dsp, [
        "cumsum(x)", "cumprod(x[:9])", "diff(x)", "diff(x, n = 2)", "diff(x, n = k)",
        "diff(x, n = 0)", "diff(x, prepend = x[:1], append = x[:2])", "roll(x, k)", "roll(x, -70)",
        "flip(x)", "tile(x, k)", "repeat(x, k)", "append(x, x[:3])", "pad(x, (k, 2))",
        "pad(x, 2, constant_values = (1.75, -2))", "ones_like(x)", "full_like(x, 2.75)",
        "zeros_like(x, f64)", "outer(x[:5], x)", "column_stack((x, -x))", "vstack([x, x, -x])",
        "hstack([x, x[:2]])", "stack((x, -x), -1)",
    ], signals("x", element, (0, 1, 2, 101), k=3))


def test_more_axes(dsp):
    check(dsp, [
        "cumsum(x)", "cumsum(x, 1)", "diff(x, axis = 0)", "diff(x, n = 3, prepend = 0)",
        "diff(x > 0)", "roll(x, 5)", "roll(x, 1, 1)", "roll(x, (1, -2), (0, 2))", "flip(x)",
        "flip(x, -1)", "flip(x, (0, 1))", "tile(x, (2, 3))", "tile(x[0, 0], [2, 1])",
        "repeat(x, 2, 1)", "repeat(x, [2, 0, 3], 1)", "append(x, 1)", "append(x, x, 2)",
        "stack([x, x], 2)", "hstack((x, x))", "vstack((x[0], x[0, 0]))", "expand_dims(x, -1)",
        "column_stack((x[0], x[0, :, 0]))", "squeeze(x[:, :1], 1)", "squeeze(x[:, none])",
        "unwrap(4 * x, axis = 1)", 'pad(x[0], ((1, 2), (0, 3)), "edge")',
        "pad(x[0], [[1, 2], [3, 0]], constant_values = ((1, 2), (3, 4)))",
        'pad(x, 1, "reflect")', "interp(x, [-1, 0, 2], [3, 1, 2])",
    ], [{"x": noise((2, 3, 7))}])


@pytest.mark.parametrize("element", ["f64", "i16"])
def test_padding(dsp, element):
    modes = ['"edge"', '"wrap"', '"reflect"', '"symmetric"', '"reflect", reflect_type = "odd"',
             '"symmetric", reflect_type = "odd"']
    # Where the pads are unequal and longer than the signal, numpy 1.24 loses the period.
    check(dsp, [f"pad(x, [k, k], {mode})" for mode in modes] + ['pad(x, (0, 1), "reflect")'],
          [s for k in (0, 1, 20) for s in signals("x", element, (1, 2, 5, 101), k=k)])


def test_long_unequal_pads_stay_periodic(dsp):
    dsp.compare({f'pad(x, (1, 20), "{mode}")': lambda x, mode=mode: np.pad(x, 20, mode)[19:]
                 for mode in ("wrap", "reflect", "symmetric")}, {"x": noise(5)})


def test_products_and_norms(dsp):
    check(dsp, [
        "dot(x[0], y[1])", "dot(x, y.T)", "dot(x, y[0, 0])", "vdot(x, y)", "norm(x)",
        "norm(x[0], 1)", "norm(x[0], inf)", "norm(x[0], -inf)", "norm(x[0], 0)",
        "norm(x, 3, 1)", "norm(x, 1)", "norm(x, -inf)", 'norm(x, "fro")',
        "norm(x, axis = 0, keepdims = true)",
    ], [{"x": noise((3, 37), "cf32"), "y": noise((3, 37), "cf32", 1)}])


def test_slopes_and_areas(dsp):
    dsp.compare({
        "gradient(x[0])": lambda x: np.gradient(x[0]),
        "gradient(x, 0.1, axis = 0)": lambda x: np.gradient(x, 0.1, axis=0),
        "trapz(x, dx = 0.5, axis = 0)": lambda x: np.trapz(x, dx=0.5, axis=0),
        "trapz(x[0], x[1])": lambda x: np.trapz(x[0], x[1]),
        "trapz(x, x * x, axis = 0)": lambda x: np.trapz(x, x * x, axis=0),
        "trapz(x[0, :0])": lambda x: np.trapz(x[0, :0]),
    }, signals("x", "f32", [(2, 2), (5, 101)]))


def test_interpolation(dsp):
    inputs = [{"x": np.r_[noise(101), np.linspace(-4, 4, 999), xp, np.nan], "xp": xp,
               "fp": noise(len(xp), seed=1)} for xp in (np.sort(noise(n)) for n in NONEMPTY[1:])]
    check(dsp, [
        "interp(x, xp, fp)", "interp(x, xp, fp, -7, 7)", "interp(x, xp, fp * (1 + 2j))",
        "interp(x, xp, fp, period = 2.5)", "interp(0.1, xp, fp)", "interp(x[:-1], xp[:1], fp[:1])",
        "interp(x[:0], xp, fp)",
    ], inputs)


def test_recordings(dsp):
    times = np.arange(len(speech())) / 16000
    dsp.compare({
        "interp(arange(0, 7, 1 / 44100), arange(len(x)) / 16000, x)":
            lambda x: np.float32(np.interp(np.arange(0, 7, 1 / 44100), times, x)),
        "unwrap(8 * x)": lambda x: np.float32(np.unwrap(8 * np.float64(x))),
        "cumsum(diff(y))": lambda y: np.cumsum(np.diff(y)),
    }, {"x": speech(), "y": ecg()})


def test_unwrap(dsp):
    check(dsp, ["unwrap(x)", "unwrap(5 * x, 4)", "unwrap(x, period = 1)",
                "unwrap([0, 2, 4, 2, 0, 7, 1], period = 4)", "unwrap([0, pi, 0, -pi, 2 * pi])"],
          signals("x", "f64", (0, 1, 101)))


def test_bits(dsp):
    check(dsp, [
        "packbits(x > 99)", 'packbits(x & 6, -1, "little")', "packbits(x > 99, 0)", "unpackbits(x)",
        'unpackbits(x, 1, bitorder = "little")', "unpackbits(x, 0, 29)",
        "unpackbits(x, count = -3)",
    ], signals("x", "u8", [(1, 1), (3, 37), (16, 8)]))


def test_objects_need_no_heap(dsp):
    dsp.build("""
        def main(x: f32[64], k: i64 = 3, q: f64 = 30) {
          let y = roll(pad(x, (2, 5), "reflect"), k) + linspace(0, q, 71) + normal(0, q, 71, k);
          return sort(y), argsort(y), median(y), percentile(y, q), cumsum(diff(y, n = k)),
                 unwrap(y), interp(y, arange(64), x), packbits(y > 0), tile(y, 2),
                 where(y > 0).0;
        }""", "program.o", "--runtime", "k", "--runtime", "q")


@pytest.mark.parametrize("call, message", [
    ("linspace(0, 1, -1)", "'num'"),
    ("diff(x, n = -1)", "'n'"),
    ("pad(x, -1)", "width"),
    ("pad(x, (1, 2, 3))", "each end"),
    ("pad(x, ((1, 2), (3, 4)))", "pair for each"),
    ('pad(x, 1, "mean")', "'mode'"),
    ('pad(x, 1, "reflect", reflect_type = "both")', "'reflect_type'"),
    ('pad(x, 1, "edge", constant_values = 1)', "'constant_values'"),
    ('pad(x, 1, "wrap", reflect_type = "odd")', "'reflect_type'"),
    ('pad(x[:0], 1, "edge")', "empty"),
    ("roll(x, 0.5)", "'shift'"),
    ("repeat(x, [1, 2])", "2 repeats for 9"),
    ("squeeze(x, 0)", "not 1"),
    ("stack((x, x[1:]))", "differ"),
    ("interp(x, x, x[1:])", "differ in length"),
    ("interp(x, x[:0], x[:0])", "no points"),
    ("interp(x, x, x, period = 0)", "period"),
    ("unwrap(x * 1j)", "real"),
    ("norm(outer(x, x), 2)", "matrix"),
    ("clip(x, none, none)", "bound"),
    ("packbits(x)", "integers"),
    ('packbits(x > 0, bitorder = "middle")', "'bitorder'"),
    ("unpackbits([256])", "0 to 255"),
    ("unpackbits([1], count = -9)", "cannot drop"),
])
def test_errors(dsp, call, message):
    program = f"def main(x: f32[]) {{ return {call}; }}"
    dsp.run(program, {"x": noise(9, "f32")}, "-O0", status=1).assert_error(message)
