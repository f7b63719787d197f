"""Recursive designs, their analog prototypes and their least orders."""

import itertools

import numpy as np
import pytest
from scipy import signal

from harness import OUTER_LEVELS, assert_matches, main_returning

FAMILIES = {"butter": "", "cheby1": "0.5, ", "cheby2": "50, ", "ellip": "0.1, 120, ", "bessel": ""}
BANDS = ('lo, "low"', 'hi, "high"', '[lo, hi], "band"', '(lo, hi), "stop"')
EDGES = ((0.12, 0.33), (0.4, 0.93), (0.001, 0.0011))
ORDERS = (1, 2, 3, 4, 7, 8, 13, 20, 25)


def in_scipy(call, inputs):
    """The results of a call that reads the same in both languages."""
    results = eval(call, vars(signal) | {"true": True}, dict(inputs))
    return results if isinstance(results, tuple) else (results,)


def check(dsp, calls, input_sets=({},), levels=OUTER_LEVELS, ulps=1000):
    """Compares each result with scipy's, relative to its own size: a numerator may be tiny."""
    counts = [len(in_scipy(call, input_sets[0])) for call in calls]
    results = [f"r{i}" + (f".{j}" if count > 1 else "")
               for i, count in enumerate(counts) for j in range(count)]
    lets = "".join(f"  let r{i} = {call};\n" for i, call in enumerate(calls))
    program = main_returning(results, input_sets[0]).replace("  return", lets + "  return")
    for level in levels:
        runs = dsp.run_each(program, input_sets, level, results=len(results))
        for inputs, run in zip(input_sets, runs):
            expected = [(call, value) for call in calls for value in in_scipy(call, inputs)]
            for actual, (call, value) in zip(run, expected):
                actual, value = np.atleast_1d(actual, value + np.zeros((), actual.dtype))
                scale = np.abs(value).max(initial=0) or 1
                assert_matches(actual / scale, value / scale, ulps, f"{call} {level} {inputs}")


@pytest.mark.parametrize("family", FAMILIES)
def test_sections_with_open_order_and_cutoffs(dsp, family):
    check(dsp, [f'{family}(n, {FAMILIES[family]}{band}, output = "sos")' for band in BANDS],
          [{"n": n, "lo": lo, "hi": hi} for n, (lo, hi) in zip(ORDERS, itertools.cycle(EDGES))],
          levels=["-O2" if family == "ellip" else "-O0"])


@pytest.mark.parametrize("family", FAMILIES)
def test_roots_in_the_order_of_scipy(dsp, family):
    check(dsp, [f'{family}(n, {FAMILIES[family]}{band}, output = "zpk")' for band in BANDS],
          [{"n": n, "lo": 0.12, "hi": 0.33} for n in (2, 5, 8)], levels=["-O0"])


def test_constant_designs(dsp):
    check(dsp, [
        "butter(4, 0.2)", "butter(0, 0.2)", 'butter(0, 0.2, output = "sos")',
        'butter(3, [1000], "hp", fs = 8000)', 'cheby1(8, 0.05, 0.4, "lowpass")',
        'cheby2(3, 40, (300, 3400), "bandpass", fs = 16000)', 'ellip(3, 1, 40, [0.2, 0.3], "bs")',
        'ellip(8, 1, 60, 0.2, output = "sos")', 'bessel(5, 0.2, norm = "mag")',
        'butter(4, [58, 62], "band", fs = 48000, output = "sos")',
        'iirfilter(3, [0.1, 0.3], rs = 40, ftype = "cheby2")',
        'iirfilter(4, 0.1, btype = "low", ftype = "bessel_delay")',
        "iirnotch(60, 30, fs = 360)", "iirpeak(0.3, 5)",
    ])


def test_analog_designs(dsp):
    check(dsp, [
        "butter(n, 100, analog = true)", 'cheby1(n, 1, 3, "high", true, "sos")',
        'cheby2(n, 40, 3, "low", true, "sos")', 'ellip(n, 1, 60, [2, 3], "band", true, "sos")',
        'butter(n, [2, 30], "stop", true)', 'cheby1(n, 1, [2, 3], "band", true, "sos")',
    ], [{"n": n} for n in (1, 2, 5, 6)], levels=["-O0"])


def test_prototypes(dsp):
    check(dsp, ["buttap(n)", "cheb1ap(n, 2)", "cheb2ap(n, 30)", "ellipap(n, 0.01, 150)",
                "besselap(n)", 'besselap(n, "delay")', 'besselap(n, "mag")'],
          [{"n": n} for n in (0, *ORDERS)], levels=["-O0"])


@pytest.mark.parametrize("name", ["buttord", "cheb1ord", "cheb2ord", "ellipord"])
def test_least_orders(dsp, name):
    check(dsp, [f"{name}(0.2, 0.3, gpass, gstop)", f"{name}(300, 250, gpass, gstop, fs = 1000)",
                f"{name}([0.2, 0.5], (0.1, 0.6), gpass, gstop)",
                f"{name}(20, 30, gpass, gstop, true)"],
          [{"gpass": 3.0, "gstop": 40.0}, {"gpass": 0.1, "gstop": 90.0}], levels=["-O0"])


@pytest.mark.parametrize("family", ["butt", "cheb1", "cheb2", "ellip"])
def test_least_band_stop(dsp, family):
    call = f"{family}ord([0.1, 0.6], [0.2, 0.5], 3, 40)"
    order, edges = dsp.run(f"def main() {{ return {call}; }}", results=2).results
    expected_order, expected_edges = in_scipy(call, {})
    assert order == expected_order
    np.testing.assert_allclose(edges, expected_edges, atol=2e-5)  # Where scipy's search stops.


def test_designs_from_a_specification(dsp):
    check(dsp, ["iirdesign(0.2, 0.3, 1, 40)", 'iirdesign(0.3, 0.2, 1, 30, ftype = "cheby2")',
                'iirdesign([20, 40], [10, 45], 1, 30, ftype = "cheby1", output = "sos", fs = 100)',
                'iirdesign(0.25, edge, 3, 20, ftype = "butter", output = "sos")'],
          [{"edge": 0.1}, {"edge": 0.4}], levels=["-O0"])


def test_designs_are_weak(dsp):
    x = np.ones(1, np.float32)
    dsp.compare({
        "x * butter(2, 0.2).1": np.float32(signal.butter(2, 0.2)[1]),
        'x * ellip(2, 1, 40, f64(0.2), output = "sos")':
            np.float32(signal.ellip(2, 1, 40, 0.2, output="sos")),
        "x * iirnotch(f64(0.2), 9).0": np.float32(signal.iirnotch(0.2, 9)[0]),
    }, {"x": x}, types={"x": "f32[1]"}, levels=["-O0"])


def test_a_constant_design_leaves_only_coefficients(dsp):
    code = dsp.emit('def main() { return ellip(8, 1, 60, 0.2, output = "sos"); }', "llvm")
    assert not any(word in code for word in ("@tan", "llvm.tan", "fmul", "fdiv", "phi double"))


@pytest.mark.parametrize("flags", [["--runtime", "cutoff"], ["--runtime", "n"]])
def test_designs_need_no_heap(dsp, flags):
    dsp.build('''def main(n: i64 = 5, cutoff: f64 = 0.2) {
                   return ellip(n, 1, 60, [cutoff, 0.5], "stop", output = "sos"),
                          bessel(n, cutoff, norm = "mag").1;
                 }''', "design.o", *flags)
    assert "alloc" not in dsp.execute("nm", "-u", "design.o").stdout


@pytest.mark.parametrize("call, message", [
    ("butter(-1, 0.2)", "order"),
    ("butter(2, 0)", "above 0"),
    ("butter(2, 600, fs = 1000)", "below the Nyquist frequency 500"),
    ("butter(2, [0.1, 0.2])", "one cutoff, not 2"),
    ('butter(2, 0.1, "band")', "two cutoffs, not 1"),
    ('butter(2, [0.2, 0.1], "band")', "must increase"),
    ('butter(2, 0.1, "notch")', "'btype'"),
    ('butter(2, 0.1, output = "tf")', "'output'"),
    ("butter(2, 1, analog = true, fs = 10)", "no 'fs'"),
    ("cheby1(2, 0, 0.1)", "above 0 dB"),
    ("ellip(2, 3, 2, 0.1)", "above 'rp'"),
    ('bessel(2, 0.1, norm = "flat")', "'norm'"),
    ('iirfilter(2, [0.1, 0.2], ftype = "cheby1")', "needs 'rp'"),
    ('iirfilter(2, [0.1, 0.2], ftype = "gauss")', "'ftype'"),
    ("iirnotch(60, 30)", "Nyquist"),
    ("iirpeak(0.1, 0)", "'Q'"),
    ("buttord(0.2, 0.2, 1, 40)", "must differ"),
    ("buttord([0.1, 0.3], [0.2, 0.4], 1, 40)", "inside the other"),
    ("buttord(0.1, 0.2, 40, 1)", "above 'gpass'"),
])
def test_errors(dsp, call, message):
    dsp.run(f"def main() {{ return {call}; }}", None, "-O0", status=1).assert_error(message)


def test_an_order_from_an_open_rate_needs_no_heap(dsp):
    dsp.build("""
        def main(x: f32[], fs: f64) {
          return sosfilt(iirdesign(100, 150, 1, 40, output = "sos", fs = fs), x);
        }""", "design.o")
