"""Windows and filter design, with constant and with run-time parameters."""

import numpy as np
import pytest
from scipy import signal

from harness import LENGTHS

# The arguments of firwin that follow its taps and cutoff: as we spell them, and for scipy.
OPTIONS = {
    "": {},
    ", scale = false": {"scale": False},
    ", pass_zero = false": {"pass_zero": False},
    ", pass_zero = false, scale = false": {"pass_zero": False, "scale": False},
    ", fs = 3": {"fs": 3},
}


def test_hamming(dsp):
    cases = {f"hamming({n})": signal.windows.hamming(n) for n in (0, 1, 2, 9, 64)}
    dsp.compare(cases | {
        "hamming(n)": lambda n: signal.windows.hamming(n),
        "hamming(n, sym = false)": lambda n: signal.windows.hamming(n, sym=False),
    }, [{"n": n} for n in LENGTHS])


@pytest.mark.parametrize("cutoff, inputs", [
    (0.3, {}),
    ([0.2, 0.5], {}),
    ([0.1, 0.3, 0.6], {}),
    (0.3, {"cutoff": 0.3}),
    ([0.2, 0.5], {"cutoff": np.array([0.2, 0.5])}),
], ids=["one edge", "two edges", "three edges", "run-time edge", "run-time edges"])
def test_firwin_bands(dsp, cutoff, inputs):
    argument = "cutoff" if inputs else cutoff
    dsp.compare({f"firwin(31, {argument}{text})": signal.firwin(31, cutoff, **options)
                 for text, options in OPTIONS.items()}, inputs)


def test_firwin_lengths(dsp):
    cases = {f"firwin({n}, 0.3)": signal.firwin(n, 0.3) for n in (1, 2, 64, 1001)}
    dsp.compare(cases | {
        "firwin(n, cutoff, fs = rate)": lambda n: signal.firwin(n, 3000, fs=48000),
        "firwin(n, [0.2, 0.5], pass_zero = false)":
            lambda n: signal.firwin(n, [0.2, 0.5], pass_zero=False),
    }, [{"n": n, "cutoff": 3000.0, "rate": 48000.0} for n in (1, 9, 64, 101)])


def test_firwin_named_bands_and_windows(dsp):
    bands = {"lowpass": 0.3, "highpass": 0.3, "bandpass": [0.2, 0.5], "bandstop": [0.2, 0.5]}
    cases = {f'firwin(21, {cutoff}, pass_zero = "{band}")':
             signal.firwin(21, cutoff, pass_zero=band) for band, cutoff in bands.items()}
    for window in ("hamming", "hann", "blackman", "boxcar"):
        cases[f'firwin(20, 0.3, window = "{window}")'] = signal.firwin(20, 0.3, window=window)
    cases["firwin(cutoff = 0.4, numtaps = 5)"] = signal.firwin(5, 0.4)
    dsp.compare(cases)


def test_firwin_takes_tuples(dsp):
    dsp.compare({'firwin(21, (low, 0.5), window = ("tukey", 0.4))':
                 signal.firwin(21, (0.2, 0.5), window=("tukey", 0.4))}, {"low": 0.2})


def test_firwin2(dsp):
    def case(*arguments, **options):
        return lambda n: signal.firwin2(n, *arguments, **options)

    dsp.compare({
        "firwin2(n, [0, 0.5, 1], [1, 1, 0])": case([0, 0.5, 1], [1, 1, 0]),
        "firwin2(n, (0, 2, 2, 4), (1, 2, 0, 0), window = none, fs = 8)":
            case([0, 2.0, 2, 4], [1, 2, 0, 0], window=None, fs=8),
        'firwin2(n, [0, 3, 5], [0, 1, 0], 700, ("kaiser", 4), 5, true)':
            case([0, 3, 5], [0, 1, 0], 700, ("kaiser", 4), antisymmetric=True, fs=10),
        "firwin2(9, [0, 1], [0, 1])": signal.firwin2(9, [0, 1], [0, 1]),
        "firwin2(8, [0, 1], [0, 1], antisymmetric = true)":
            signal.firwin2(8, [0, 1], [0, 1], antisymmetric=True),
    }, [{"n": n} for n in (1, 2, 9, 64, 601)])


def test_kaiserord(dsp):
    dsp.compare({
        "kaiserord(ripple, 0.03).0": lambda ripple: signal.kaiserord(ripple, 0.03)[0],
        "kaiserord(ripple, 0.03).1": lambda ripple: signal.kaiserord(ripple, 0.03)[1],
        "_constant()": 81,
    }, [{"ripple": ripple} for ripple in (8.0, 30.0, -65.0)],
        definitions='def _constant() { if kaiserord(65, 0.1).0 == 81 { return 81; } return ""; }')


def remez_case(n, bands, desired, weight=None):
    return {"n": n, "bands": np.array(bands, float), "desired": np.array(desired, float),
            "weight": np.array(weight or [1] * len(desired), float)}


REMEZ = {
    "bandpass": [remez_case(n, [0, 0.2, 0.3, 0.5], [1, 0]) for n in (4, 5, 16, 31, 64)] + [
        remez_case(73, [0, 0.1, 0.15, 0.5], [0, 1], [10, 1]),
        remez_case(100, [0, 0.1, 0.125, 0.25, 0.275, 0.5], [0, 1, 0], [3, 1, 10]),
        remez_case(55, [0, 0.05, 0.1, 0.15, 0.18, 0.25, 0.3, 0.36, 0.41, 0.5], [0, 1, 0, 1, 0]),
        remez_case(31, [0.05, 0.1, 0.15, 0.4], [1, 0]),
        remez_case(325, [0, 0.1, 0.11, 0.5], [1, 0]),
        remez_case(600, [0, 0.2, 0.206, 0.5], [1, 0], [1, 10]),
    ],
    "hilbert": [remez_case(31, [0.05, 0.45], [1]), remez_case(20, [0.05, 0.5], [1]),
                remez_case(201, [0.01, 0.49], [1])],
    "differentiator": [remez_case(32, [0, 0.5], [1]), remez_case(21, [0, 0.4], [2]),
                       remez_case(41, [0, 0.2, 0.25, 0.5], [1, 0])],
}


@pytest.mark.parametrize("kind", REMEZ)
def test_remez(dsp, kind):
    dsp.compare({f'remez(n, bands, desired, weight, type = "{kind}")':
                 lambda n, bands, desired, weight:
                 signal.remez(n, bands, desired, weight, type=kind)}, REMEZ[kind], ulps=1e6)


def test_remez_of_high_attenuation_is_as_good_as_scipys(dsp):
    def ripple(h):
        f, response = signal.freqz(h, worN=1 << 16, fs=1)
        return abs(abs(response) - (f < 0.08))[(f <= 0.0752) | (f >= 0.0835)].max()

    design = "def main() { return remez(770, [0, 0.0752, 0.0835, 0.5], [1, 0]); }"
    reference = signal.remez(770, [0, 0.0752, 0.0835, 0.5], [1, 0])
    assert ripple(dsp.run(design, results=1).results[0]) <= 1.001 * ripple(reference)


def test_remez_of_constants(dsp):
    dsp.compare({
        "remez(25, (0, 800, 1200, 4000), (1, 0), fs = 8000)":
            signal.remez(25, [0, 800, 1200, 4000], [1, 0], fs=8000),
        "remez(24, [0, 2, 3, 5], [1, 0], none, 10, maxiter = 40, grid_density = 7)":
            signal.remez(24, [0, 2, 3, 5], [1, 0], fs=10, maxiter=40, grid_density=7),
        "remez(7, [0, 0.5], [1])": np.eye(7)[3],
    }, ulps=1e4)


def rrc_from_its_spectrum(n, beta, sps):
    """The inverse transform of the root of the raised cosine, by Gauss's quadrature."""
    t = (np.arange(n) - (n - 1) / 2) / sps
    u, weights = np.polynomial.legendre.leggauss(100)
    u = (u + 1) / 2
    flat = (1 - beta) / 2
    h = flat * np.cos(2 * np.pi * np.outer(t, flat * u)) @ weights
    root = np.sqrt((1 + np.cos(np.pi * u)) / 2)
    h += beta * np.cos(2 * np.pi * np.outer(t, flat + beta * u)) @ (weights * root)
    return h / np.linalg.norm(h)


def test_rrc(dsp):
    # Several have a tap at or beside the singular point of the usual formula, 1 / (4 beta).
    shapes = [(1, 0.3, 4), (33, 0.25, 4), (64, 0.35, 8), (41, 0, 4), (41, 1, 4), (57, 0.35, 7),
              (33, 0.25 + 1e-13, 4), (30, 0.5, 2.5)]
    dsp.compare({"rrc(n, beta, sps)": rrc_from_its_spectrum},
                [{"n": n, "beta": float(beta), "sps": float(sps)} for n, beta, sps in shapes])


def test_two_rrc_pulses_leave_no_interference(dsp):
    program = "def main() { let h = rrc(257, 0.35, 4); return convolve(h, h)[::4]; }"
    np.testing.assert_allclose(dsp.run(program, results=1).results[0], np.eye(129)[64], atol=2e-4)


@pytest.mark.parametrize("design", [
    "remez(n, [0, edge, 0.3, 0.5], [1, 0])",
    "firwin2(n, [0, edge, 1], [1, 1, 0]) * rrc(n, edge, 4)",
    "kaiser(kaiserord(60, edge).0, edge) / kaiserord(60, edge).0",
])
def test_designs_are_weak_and_need_no_heap(dsp, design):
    dsp.build(f"def main(x: f32[], n: i64, edge: f64) {{ return fir(x, {design}); }}", "design.o")
    assert "float *result" in (dsp / "design.h").read_text()


BAD_DESIGNS = {
    "kaiserord(5, 0.1)": "at least 8 dB",
    "kaiserord(60, 0)": "'width' must be above 0",
    "firwin2(9, [0, 0.9], [1, 0])": "end at the Nyquist",
    "firwin2(9, [0, 1], [1, 0, 0])": "differ in length",
    "firwin2(9, [0, 0.6, 0.5, 1], [1, 1, 0, 0])": "must not decrease",
    "firwin2(9, [0, 0.5, 0.5, 0.5, 1], [1, 1, 1, 0, 0])": "at most twice",
    "firwin2(9, [0, 0, 1], [1, 1, 0])": "only once",
    "firwin2(8, [0, 1], [1, 1])": "no gain at the Nyquist",
    "firwin2(8, [0, 1], [1, 1], antisymmetric = true)": "no gain at 0",
    "firwin2(9, [0, 1], [1, 1], 9)": "'nfreqs' must be above",
    "remez(1, [0, 0.5], [1])": "at least 2",
    "remez(9, [0, 0.2, 0.5], [1, 0])": "two edges for each",
    "remez(9, [0, 0.3, 0.2, 0.5], [1, 0])": "must rise",
    "remez(9, [0, 0.2, 0.3, 0.6], [1, 0])": "above the Nyquist",
    "remez(9, [0, 0.2, 0.3, 0.5], [1, 0], [1])": "one weight for each",
    "remez(9, [0.1, 0.101], [1])": "too narrow",
    "remez(31, [0, 0.2, 0.2, 0.5], [1, 0])": "does not converge",
    "remez(401, [0, 0.1, 0.2, 0.5], [1, 0])": "does not converge",
    'remez(9, [0, 0.5], [1], type = "lowpass")': "'type' must be",
    "rrc(9, 1.5, 4)": "roll-off",
    "rrc(9, 0.5, 0)": "'sps' must be above 0",
}


@pytest.mark.parametrize("call", BAD_DESIGNS)
def test_bad_design(dsp, call):
    dsp.run(f"def main() {{ return {call}; }}", {}, "-O0", status=1).assert_error(BAD_DESIGNS[call])
