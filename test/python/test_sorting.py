"""Sorting, searching and statistics."""

import numpy as np
import pytest

from harness import NONEMPTY, noise, signals
from recordings import ecg, speech


def awkward(element):
    """Ties, runs and special values."""
    x = noise(101, element)
    special = x.copy()
    special[[3, 50, 51, 99]] = np.nan, np.inf, -np.inf, np.nan
    return [{"x": v} for v in (np.round(x), np.sort(x), np.sort(x)[::-1], x * 0 + 1, special)]


def stable_argsort(x, axis=-1):
    return np.argsort(x, axis, kind="stable")


@pytest.mark.parametrize("inputs", [
    signals("x", "f32") + awkward("f32") + [{"x": speech()}],
    signals("x", "cf64") + awkward("cf64"),
    signals("x", "u8", range(40)),
], ids=["real", "complex", "whole"])
def test_sorting(dsp, inputs):
    dsp.compare({
        "sort(x)": lambda x: np.sort(x),
        "argsort(x, kind = \"stable\")": lambda x: stable_argsort(x),
        "searchsorted(sort(x[::2]), x)": lambda x: np.searchsorted(np.sort(x[::2]), x),
        "searchsorted(x, x, \"right\", argsort(x))":
            lambda x: np.searchsorted(np.sort(x), x, "right"),
        "count_nonzero(x)": lambda x: np.count_nonzero(x),
        "where(x).0": lambda x: np.where(x)[0],
    }, inputs, ulps=0)


def test_statistics(dsp):
    inputs = signals("x", "f32", NONEMPTY) + awkward("f32")
    inputs += [{"x": speech()}, {"x": np.float32(ecg())}]

    def percentile(q, **options):
        return lambda x: np.percentile(x, q, **options).astype(x.dtype)

    dsp.compare({
        **{f"{name}(x)": lambda x, f=getattr(np, name): f(x)
           for name in ("argmax", "argmin", "mean", "median", "std", "ptp")},
        "std(x, ddof = 1)": lambda x: x.std(ddof=1),
        "percentile(x, 12.5)": percentile(12.5),
        "percentile(x, [25, 50, 90])": percentile([25, 50, 90]),
        **{f'percentile(x, 33, method = "{method}")': percentile(33, method=method)
           for method in ("lower", "higher", "nearest", "midpoint")},
    }, inputs)


def test_along_an_axis(dsp):
    cases = {f"{name}(x, axis = {axis}, keepdims = {str(keep).lower()})":
             lambda x, f=getattr(np, name), axis=axis, keep=keep: f(x, axis=axis, keepdims=keep)
             for name in ("argmax", "mean", "median", "std", "ptp", "sum", "count_nonzero")
             for axis, keep in ((0, False), (-2, True))}
    dsp.compare(cases | {
        "max(x, keepdims = true)": lambda x: x.max(keepdims=True),
        "argmin(x)": lambda x: x.argmin(),
        "sort(x, 1)": lambda x: np.sort(x, 1),
        "argsort(x, none)": lambda x: stable_argsort(x, None),
        "quantile(x, 0.3, 1)": lambda x: np.quantile(x, 0.3, 1),
        "percentile(x, (0, 40, 100), 2, keepdims = true)":
            lambda x: np.percentile(x, (0, 40, 100), 2, keepdims=True),
        "array(nonzero(x > 0))": lambda x: np.array(np.nonzero(x > 0)),
    }, {"x": noise((3, 4, 7))})


def test_types_of_statistics(dsp):
    dsp.compare({
        "mean(z)": lambda z: z.mean(),
        "std(z)": lambda z: z.std(),
        "mean(k)": lambda k: np.float32(k.mean()),
        "median(k)": lambda k: np.float32(np.median(k)),
        "argmax(k)": lambda k: k.argmax(),
        "argmax(k > 0)": lambda k: (k > 0).argmax(),
        "mean(k > 0)": lambda k: (k > 0).mean(),
        "mean(k, dtype = f64)": lambda k: k.mean(),
        "mean(k[:0])": np.float32(np.nan),
        "median(k[:0])": np.float32(np.nan),
        "median([4, 1, 3, 2]) * z": lambda z: 2.5 * z,
    }, {"z": noise(101, "cf32"), "k": noise(64, "i16")})


def test_an_offset_does_not_swamp_long_sums(dsp):
    x = 1000 + noise(1_000_000, "f32")
    dsp.compare({"mean(x)": np.float32(x.mean(dtype=float)),
                 "std(x)": np.float32(x.std(dtype=float))}, {"x": x}, ulps=1)


@pytest.mark.parametrize("call, message", [
    ("argmax(x[:0])", "empty"),
    ("argmin(x * 1j)", "no order"),
    ("median(x * 1j)", "no order"),
    ("percentile(x[:0], 50)", "empty"),
    ("percentile(x, 101)", "0 to 100"),
    ('percentile(x, 1, method = "hazen")', "'method'"),
    ('sort(x, kind = "bubble")', "'kind'"),
    ("sort(x, 1)", "axis 1"),
    ('searchsorted(x, 0, "middle")', "'side'"),
    ("searchsorted(x, 0, sorter = [0])", "'sorter'"),
    ("where(x > 0, x)", "both"),
])
def test_errors(dsp, call, message):
    program = f"def main(x: f32[]) {{ return {call}; }}"
    dsp.run(program, {"x": noise(9, "f32")}, "-O0", status=1).assert_error(message)
