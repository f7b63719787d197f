"""resample, resample_poly and decimate against scipy.signal."""

import numpy as np
import pytest
from scipy import signal
from scipy.io import wavfile

from harness import OUTER_LEVELS, noise, signals
from recordings import SPEECH_FILE, ecg, speech
from retyping import assert_as_in_scipy, assert_refused

pytestmark = pytest.mark.filterwarnings("ignore::scipy.io.wavfile.WavFileWarning")


@pytest.mark.parametrize("element", ["f32", "cf64"])
def test_fourier_method(dsp, element):
    lengths = [(1, 1), (1, 4), (2, 5), (8, 1), (8, 4), (8, 5), (8, 8), (8, 12), (9, 4), (9, 9),
               (9, 14), (4099, 1000)]
    assert_as_in_scipy(dsp, [
        "resample(x, num)",
        "resample(x, num, window=('kaiser', 3))",
        "resample(x, num, window=w, domain='freq')",
    ], [{"x": noise(n, element), "w": noise(n), "num": num} for n, num in lengths])


def test_fourier_method_with_times_and_a_function(dsp):
    x, t = noise((3, 10)), 2 + np.arange(10) / 8
    y, times = signal.resample(x, 7, t, 1)
    dsp.compare({
        "resample(x, 7, t, 1).0": y,
        "resample(x, 7, t, 1).1": times,
        "resample(x, 5, window = |f| 1 - f)": signal.resample(x, 5, window=lambda f: 1 - f),
    }, {"x": x, "t": t})


def test_polyphase_with_factors_at_run_time(dsp):
    calls = ["resample_poly(x, up, down)", "resample_poly(x, up, down, window=h)"]
    assert_as_in_scipy(dsp, calls, [
        {"x": x, "h": noise(12), "up": up, "down": down}
        for x in (noise(1, "f32"), noise(101, "f32"), speech()[:20000])
        for up, down in [(3, 2), (1, 7), (4, 4), (44100, 16000)]])


def test_polyphase_padding(dsp):
    padtypes = ("mean median minimum maximum edge wrap symmetric reflect antisymmetric antireflect "
                "smooth line").split()
    assert_as_in_scipy(dsp, ["resample_poly(x, 2, 3, cval=0.5)"]
                       + [f"resample_poly(x, 3, 2, padtype='{name}')" for name in padtypes],
                       [{"x": ecg()[:n]} for n in (13, 101)])


def test_complex_signals_along_an_axis(dsp):
    assert_as_in_scipy(dsp, [
        "resample_poly(x, 2.0, 3e0, window='hann')",
        "resample_poly(x, 5, 1, -1)",
        "decimate(x, 2, axis=0)",
        "decimate(x, 3, ftype='fir', axis=0)",
    ], signals("x", "cf32", [(40, 3)]))


def test_lengths_are_exact(dsp):
    impulse = np.eye(50)[10]
    dsp.compare({
        "len(resample_poly(x, 15001, 12499))": 15001,
        "len(resample(x, 15001))": 15001,
        "argmax(resample_poly(impulse, 16, 1))": 160,
        "argmax(resample(impulse, 800))": 160,
        "resample_poly(x[:0], 3, 2)": np.zeros(0),
        "decimate(x[:0], 3, ftype = \"fir\")": np.zeros(0),
    }, {"x": noise(12499), "impulse": impulse})


def test_decimate(dsp):
    assert_as_in_scipy(dsp, [
        "decimate(x, q)",
        "decimate(x, q, 3, zero_phase=False)",
        "decimate(x, q, ftype='fir')",
        "decimate(x, q, 7, 'fir')",
        "decimate(x, q, 8, 'fir', zero_phase=False)",
    ], [{"x": x, "q": q} for x, q in [(noise(28, "f32"), 2), (noise(101, "f32"), 5),
                                      (speech(), 4)]])


@pytest.mark.parametrize("call, rate", [
    ("resample_poly(x, 441, 160)", 44100),
    ("resample(x, len(x) * 3 // 2)", 24000),
    ("decimate(x, 4)", 4000),
    ('decimate(x, 2, ftype = "fir")', 8000),
])
def test_audio_gets_the_new_rate(dsp, call, rate):
    program = f"def main(x: f32[]) {{ return {call}; }}"
    for level in OUTER_LEVELS:
        dsp.run(program, {"x": SPEECH_FILE}, level, "-o", "y.wav")
        written, samples = wavfile.read(dsp / "y.wav")
        assert (written, len(samples)) == (rate, len(speech()) * rate // 16000)


@pytest.mark.parametrize("call, message", [
    ("resample(x, 0)", "'num' must be at least 1"),
    ("resample(x[:0], 4)", "empty"),
    ("resample(x, 4, [0.0])", "two times"),
    ("resample(x, 4, window=ones(3))", "window has 3 points"),
    ("resample(x, 4, domain='z')", "'domain' must be"),
    ("resample_poly(x, 0, 1)", "factor must be"),
    ("resample_poly(x, 1.5, 1)", "'up'"),
    ("resample_poly(x, 2, 1, padtype='mean', cval=1)", "'cval' goes only"),
    ("resample_poly(x, 2, 1, padtype='odd')", "unknown way"),
    ("decimate(x, 2)", "longer than 'padlen'"),
    ("decimate(x, 1, ftype='fir')", "at least 2"),
    ("decimate(x, 2, ftype='cic')", "'ftype' must be"),
])
def test_errors(dsp, call, message):
    assert_refused(dsp, call, {"x": noise(20)}, message)


def test_builds_without_a_heap(dsp):
    dsp.build("""
        def main(x: f32[], up: i64, down: i64) {
          return resample_poly(x, up, down), resample(x, up), decimate(x, down);
        }""", "rates.o")


def test_factors_may_be_whole_floats(dsp):
    assert_as_in_scipy(dsp, ["resample_poly(x, 300, fs)"], [{"x": noise(101), "fs": 200.0}])
    assert_refused(dsp, "resample_poly(x, 300, fs)", {"x": noise(101), "fs": 200.5},
                   "'down' must be a whole number, but is 200.5")
