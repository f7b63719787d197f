"""filtfilt and sosfiltfilt against scipy.signal."""

import numpy as np
import pytest
from scipy import signal

from harness import noise, signals
from recordings import ecg, speech
from retyping import assert_as_in_scipy, assert_refused

B, A = signal.butter(3, 0.3)
FILTERS = {"b": B, "a": A, "sos": signal.butter(5, 0.2, output="sos")}


def test_padding(dsp):
    assert_as_in_scipy(dsp, [
        "filtfilt(b, a, x)",
        "filtfilt(b, a, x, padtype='even', padlen=n)",
        "filtfilt(b, 2, x, padtype=None)",
        "sosfiltfilt(sos, x)",
        "sosfiltfilt(sos, x, padtype='constant', padlen=n)",
    ], [{"x": x, "n": n, **FILTERS} for x, n in [(noise(19), 18), (noise(101), 0), (ecg(), 150)]])


def test_filter_without_a_state(dsp):
    dsp.compare({"filtfilt([3], [2], x)": lambda x: 2.25 * x}, {"x": noise(9)})


def test_complex_signals_along_an_axis(dsp):
    assert_as_in_scipy(dsp, [
        "filtfilt([0.2, 0.3], [1, -0.5], x, 0)",
        "sosfiltfilt(butter(2, 0.4, output='sos'), x, axis=1)",
    ], signals("x", "cf32", [(7, 11, 2)]))


def test_narrow_filters_in_single_precision(dsp):
    # The compiler may round a recursion's coefficients while the result stays within a thousandth.
    assert_as_in_scipy(dsp, [
        "sosfiltfilt(butter(4, [58, 62], 'bandpass', fs=16000, output='sos'), x)",
        "sosfiltfilt(butter(2, 5, 'highpass', fs=16000, output='sos'), x)",
    ], [{"x": speech() + 0.25}], ulps=1e-3 * 2**23)


@pytest.mark.parametrize("call, message", [
    ("filtfilt(b, a, x)", "'padlen', which is 12"),
    ("sosfiltfilt(sos, x)", "'padlen', which is 18"),
    ("filtfilt(b, a, x[:0], padtype=None)", "has 0 samples"),
    ("filtfilt(b, a, x, padtype='zeros')", "'padtype' must be"),
    ("filtfilt(b, a, x, method='gust')", "'method' must be"),
    ("filtfilt(1, [1, -1], x)", "pole at 1"),
])
def test_errors(dsp, call, message):
    assert_refused(dsp, call, {"x": noise(12), **FILTERS}, message)


def test_builds_without_a_heap(dsp):
    dsp.build("""
        def main(x: f32[], b: f64[], a: f64[], cutoff: f64) {
          return filtfilt(b, a, x), sosfiltfilt(butter(4, cutoff, output = "sos"), x);
        }""", "filters.o")


@pytest.mark.parametrize("end", [0, -1])
def test_a_nan_at_one_end_leaves_the_other_alone(dsp, end):
    x = noise(200)
    x[end] = np.nan
    dsp.compare({"filtfilt(firwin(31, 0.3), 1, x)": signal.filtfilt(signal.firwin(31, 0.3), 1, x)},
                {"x": x}, levels=["-O2"])
