"""Library functions that make, rearrange and reduce arrays."""

import numpy as np
import pytest

import references
from harness import FLOATS, LENGTHS, NONEMPTY, REALS, noise, signals

# The rounding error of a long sum follows its partial sums, which can far exceed the total.
SUM_ULPS = 2000


def test_constructors(dsp):
    dsp.compare({
        "zeros(n)": lambda n: np.zeros(n),
        "zeros((n, 3))": lambda n: np.zeros((n, 3)),
        "zeros(n, dtype = f32)": lambda n: np.zeros(n, np.float32),
        "zeros((2, n), dtype = cf64)": lambda n: np.zeros((2, n), np.complex128),
        "ones(n)": lambda n: np.ones(n),
        "ones(n, dtype = i16)": lambda n: np.ones(n, np.int16),
        "arange(n)": lambda n: np.arange(n),
        "arange(3, n)": lambda n: np.arange(3, n),
        "arange(1, n, 4)": lambda n: np.arange(1, n, 4),
        "arange(n, 0, -3)": lambda n: np.arange(n, 0, -3),
        "arange(0, n, 0.75)": lambda n: np.arange(0, n, 0.75),
        "arange(5)": np.arange(5),
        "arange(2.5)": np.arange(2.5),
        "arange(0, 1, 0.1)": np.arange(0, 1, 0.1),
    }, [{"n": n} for n in LENGTHS])


@pytest.mark.parametrize("element, shapes", [
    ("f32", LENGTHS), ("cf64", LENGTHS), ("i16", LENGTHS), ("f64", [(0, 2), (1, 2), (37, 3)]),
])
def test_rearranging_along_the_first_axis(dsp, element, shapes):
    dsp.compare({
        "len(x)": lambda x: len(x),
        "reverse(x)": lambda x: x[::-1],
        "delay(x, 0)": lambda x: x,
        "delay(x, 5)": lambda x: references.delay(x, 5),
        "delay(x, k)": lambda x, k: references.delay(x, k),
        "delay(delay(x, 2), k)": lambda x, k: references.delay(x, k + 2),
        "upsample(x, 1)": lambda x: x,
        "upsample(x, 4)": lambda x: references.upsample(x, 4),
        "upsample(x, k)": lambda x, k: references.upsample(x, k),
        "downsample(x, 1)": lambda x: x,
        "downsample(x, 4)": lambda x: x[::4],
        "downsample(x, k)": lambda x, k: x[::k],
    }, signals("x", element, shapes, k=3), ulps=0)


@pytest.mark.parametrize("element", FLOATS)
def test_sum(dsp, element):
    dsp.compare({
        "sum(x)": lambda x: x.sum(),
        "sum(x * y + 1)": lambda x, y: (x * y + 1).sum(),
        "sum(x[::3])": lambda x: x[::3].sum(),
        "sum(x.real > 0)": lambda x: (x.real > 0).sum(),
    }, signals("x y", element), ulps=SUM_ULPS)


@pytest.mark.parametrize("element", REALS)
def test_extremes_and_special_values(dsp, element):
    inputs = signals("x", element, NONEMPTY)
    for value in (np.nan, np.inf, -np.inf):
        for position in (0, 50, 100):
            inputs.append({"x": noise(101, element)})
            inputs[-1]["x"][position] = value
    dsp.compare({
        "min(x)": lambda x: x.min(),
        "max(x)": lambda x: x.max(),
        "min(abs(x) + 1)": lambda x: (abs(x) + 1).min(),
        "max(-abs(x) - 1)": lambda x: (-abs(x) - 1).max(),
        "sum(abs(x))": lambda x: abs(x).sum(),
        "x / max(abs(x))": lambda x: x / abs(x).max(),
    }, inputs)


@pytest.mark.parametrize("element, shapes", [
    ("f32", [(1, 1), (3, 37), (37, 2)]), ("i16", [(2, 3, 19)]),
])
def test_reductions_along_an_axis(dsp, element, shapes):
    cases = {f"{name}(x, axis = {axis})": lambda x, f=getattr(np, name), axis=axis: f(x, axis)
             for name in ("sum", "min", "max") for axis in (0, 1, -1)}
    dsp.compare(cases | {
        "sum(x)": lambda x: x.sum(),
        "sum(x, 1)": lambda x: x.sum(1),
        "max(x)": lambda x: x.max(),
    }, signals("x", element, shapes))


def test_sum_along_an_empty_axis(dsp):
    dsp.compare({"sum(x, axis = 0)": np.zeros(3), "sum(x, axis = 1)": np.zeros(0)},
                {"x": np.zeros((0, 3))})
