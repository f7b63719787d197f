"""Polynomials, the forms of a filter, responses and steady states."""

import numpy as np
import pytest
from scipy import signal

import recordings
from harness import OUTER_LEVELS, assert_matches, like, noise, signals

SECTIONS = [signal.butter(1, 0.3, output="sos"), signal.ellip(7, 1, 50, 0.3, output="sos"),
            signal.cheby2(4, 40, [0.2, 0.5], "stop", output="sos")]
FILTERS = [{"b": noise(m), "a": 2 * np.poly(np.linspace(-0.5, 0.4, n - 1)) * np.ones(1)}
           for m, n in ((1, 2), (2, 2), (3, 6), (9, 4), (4, 1))]


def parts(call, reference, count):
    """A case for each result of a call."""
    return {f"{call}.{i}": lambda b, a, i=i: reference(b, a)[i] for i in range(count)}


def conjugate_roots(pairs, reals, seed):
    upper = 0.5 * noise(pairs, "cf64", seed)
    return np.concatenate([upper, 0.5 * noise(reals, seed=seed + 1), upper.conj()])


def test_polyval_and_poly(dsp):
    dsp.compare({
        "polyval(p, x)": lambda p, x: np.polyval(p, x),
        "polyval([1, 2, 3], 2)": 11,
        "poly(p)": lambda p: np.atleast_1d(np.poly(p)).astype(p.dtype),
    }, [{"p": noise(n, element), "x": noise((2, 5), element)}
        for element in ("f32", "cf64") for n in (0, 1, 6)], levels=["-O2"])


@pytest.mark.parametrize("element", ["f64", "cf64"])
def test_roots(dsp, element):
    polynomials = [noise(n, element) for n in (1, 2, 3, 4, 9, 32, 101)] + [
        np.array(p, noise(0, element).dtype)
        for p in ([], [0, 0], [0, 1, -3, 2, 0, 0], [1, 0, 0, 0, 0, 0, -1], [1, 0, 3, 0, 1])]
    for level in OUTER_LEVELS:
        runs = dsp.run_each(f"def main(p: {element}[]) {{ return roots(p); }}",
                            [{"p": p} for p in polynomials], level)
        for p, (found,) in zip(polynomials, runs):
            expected = np.roots(p).astype(complex)
            assert len(found) == len(expected)
            assert_matches(np.array([found[np.abs(found - r).argmin()] for r in expected], complex),
                           expected)


def test_roots_of_very_different_sizes(dsp):
    expected = 10.0 ** np.arange(-8, 9, 2)
    found, = dsp.run("def main(p: f64[]) { return roots(p); }", {"p": np.poly(expected)},
                     results=1).results
    np.testing.assert_allclose(np.sort_complex(found), expected, rtol=1e-12)


@pytest.mark.parametrize("pairing", ["nearest", "keep_odd", "minimal"])
def test_zpk2sos(dsp, pairing):
    counts = [(0, 0, 0, 0), (0, 0, 0, 1), (0, 1, 1, 0), (1, 1, 1, 1), (0, 3, 1, 1), (1, 0, 0, 4),
              (2, 1, 2, 1), (0, 0, 2, 3), (3, 2, 2, 4), (0, 5, 3, 1), (4, 1, 4, 1)]
    if pairing != "minimal":
        counts += [(2, 0, 0, 1), (1, 2, 0, 0)]
    dsp.compare(
        {f'zpk2sos(z, p, 3, "{pairing}")': lambda z, p: signal.zpk2sos(z, p, 3.0, pairing)},
        [{"z": conjugate_roots(*n[:2], seed), "p": conjugate_roots(*n[2:], seed + 2)}
         for n in counts for seed in (0, 10)])


def test_a_pair_of_zeros_goes_before_a_nearer_real_one(dsp):
    dsp.compare({'zpk2sos([0.9, 1j, -1j], [0.8, 0.7, 0.1], 1, "keep_odd")':
                 [[1, -0.9, 0, 1, -0.1, 0], [1, 0, 1, 1, -1.5, 0.56]]})


def test_tf2sos_keeps_the_response_of_repeated_zeros(dsp):
    designs = [signal.butter(n, 0.4) for n in (1, 2, 3, 8, 13)] + [
        signal.butter(4, [0.3, 0.6], "stop"), signal.cheby1(4, 1, [0.3, 0.6], "band")]
    for level in OUTER_LEVELS:
        runs = dsp.run_each("def main(b: f64[], a: f64[]) { return tf2sos(b, a); }",
                            [{"b": b, "a": a} for b, a in designs], level)
        for (b, a), (sos,) in zip(designs, runs):
            assert_matches(signal.sosfreqz(sos)[1], signal.freqz(b, a)[1], ulps=5000)


def test_conversions_of_polynomials(dsp):
    dsp.compare({
        "tf2sos(b, a)": lambda b, a: signal.tf2sos(b, a),
        "tf2zpk(b, a).2": lambda b, a: signal.tf2zpk(b, a)[2],
        **parts("bilinear(b, a, 3)", lambda b, a: signal.bilinear(b, a, 3), 2),
        **parts("zpk2tf([1j, -1j], a, 2)", lambda b, a: signal.zpk2tf([1j, -1j], a, 2.0), 2),
        "zpk2tf([1j], a, 2 + 0j).0": [2, -2j],
    }, FILTERS, levels=["-O0"])


def test_functions_of_sections(dsp):
    dsp.compare({
        "sos2tf(sos).0": lambda sos: signal.sos2tf(sos)[0],
        "sos2tf(sos).1": lambda sos: signal.sos2tf(sos)[1],
        "sos2zpk(sos).1": lambda sos: signal.sos2zpk(sos)[1],
        "sosfilt_zi(sos)": lambda sos: signal.sosfilt_zi(sos),
        "sosfilt_zi(f32(sos))": lambda sos: np.float32(signal.sosfilt_zi(np.float32(sos) + 0.0)),
        "sosfreqz(sos).1": lambda sos: signal.sosfreqz(sos)[1],
        "sosfreqz(sos, (1, 2), fs = 9).1": lambda sos: signal.sosfreqz(sos, (1, 2), fs=9)[1],
    }, [{"sos": sos} for sos in SECTIONS], levels=["-O0"])


def test_lfilter_zi(dsp):
    dsp.compare({"lfilter_zi(b, a)": lambda b, a: like(b, signal.lfilter_zi(b, a))},
                FILTERS + signals("b", ["f32", "cf32"], [2, 5], a=np.float32([2, 1, 0.5])),
                levels=["-O2"])


def test_responses(dsp):
    w = [0.5, 20, 49]
    dsp.compare({
        **parts("freqz(b, a)", signal.freqz, 2),
        **parts("freqz(b, a, 7, true, fs = 100)",
                lambda b, a: signal.freqz(b, a, 7, True, fs=100), 2),
        **parts("freqz(b, a, 7, include_nyquist = true)",
                lambda b, a: signal.freqz(b, a, np.linspace(0, np.pi, 7)), 2),
        **parts(f"freqz(b, a, {w}, fs = 100)", lambda b, a: signal.freqz(b, a, w, fs=100), 2),
        "freqz(b, a, 0).1": np.zeros(0, complex),
        "freqz(b * 1j, a, 0.5).1": lambda b, a: signal.freqz(b * 1j, a, 0.5)[1],
        "freqz_zpk(b, a / 9, 2, 16).1": lambda b, a: signal.freqz_zpk(b, a / 9, 2, 16)[1],
        **parts("group_delay((b, a), 33)", lambda b, a: signal.group_delay((b, a), 33), 2),
        "group_delay(([1, -1], 1), 2).1": [0, 0.5],
    }, FILTERS, ulps=1000)


def test_response_of_a_long_fir_filter(dsp):
    b = recordings.ecg()[:4099]
    dsp.compare({
        "freqz(b, worN = n).1": lambda n: signal.freqz(b, worN=n)[1],
        "freqz(b, 2, n, true).1": lambda n: signal.freqz(b, 2, n, True)[1],
    }, [{"b": b, "n": n} for n in (1, 101, 8192)], ulps=1000)


def test_analysis_needs_no_heap(dsp):
    dsp.build("""def main(b: f64[], cutoff: f64) {
                   let num, den = butter(3, cutoff);
                   let sos = tf2sos(num, den);
                   return roots(b), sos, sosfilt_zi(sos), lfilter_zi(b, den), freqz(b).1;
                 }""", "analysis.o")
    assert "alloc" not in dsp.execute("nm", "-u", "analysis.o").stdout


@pytest.mark.parametrize("call, message", [
    ("roots([1, nan])", "finite"),
    ("zpk2sos([1j], [0.5], 1)", "no conjugate"),
    ("zpk2tf([1j], [0.5], 1)", "no conjugate"),
    ("zpk2sos([1], [0.5], 1j)", "'k' must be real"),
    ('zpk2sos([1], [0.5], 1, "best")', "'pairing'"),
    ('zpk2sos([1], [0.5], 1, "nearest", true)', "analog"),
    ('zpk2sos([1, 1], [0.5], 1, "minimal")', "more zeros than poles"),
    ("tf2zpk([1], [0, 0])", "denominator"),
    ("sos2tf([1, 0, 0, 1, 0, 0])", "matrix"),
    ("sosfreqz(ones((2, 5)))", "6 coefficients"),
    ("freqz([1], worN = -1)", "number of frequencies"),
    ("freqz(zeros(0))", "no coefficients"),
    ("group_delay([1, 2])", "tuple"),
    ("lfilter_zi([1], [1, -1])", "no steady state"),
    ("lfilter_zi([1], [0, 1])", "must not be zero"),
])
def test_errors(dsp, call, message):
    dsp.run(f"def main() {{ return {call}; }}", None, "-O0", status=1).assert_error(message)
