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
