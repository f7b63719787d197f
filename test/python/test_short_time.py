"""Short-time transforms and power spectra against scipy.signal."""

import numpy as np
import pytest
from scipy import signal

from harness import noise, signals
from recordings import ecg, speech
from retyping import assert_as_in_scipy, assert_refused


def test_defaults_on_speech_and_awkward_lengths(dsp):
    assert_as_in_scipy(dsp, ["stft(x, 16000)", "spectrogram(x, 16000)", "welch(x, 16000)",
                             "periodogram(x)"],
                       [{"x": speech()}, *signals("x", "f32", (1, 2, 9, 101, 256, 257, 4099))])


def test_stft_options(dsp):
    assert_as_in_scipy(dsp, [
        "stft(x, 8, 'hamming', size, overlap, boundary='even', scaling='psd')",
        "stft(x, window=('kaiser', 4), nperseg=size, nfft=37, boundary='odd', padded=False)",
        "stft(x, nperseg=size, detrend='linear', return_onesided=False, boundary='constant')",
        "stft(x, window=w, nperseg=7, noverlap=overlap, boundary=None)",
    ], [{"x": noise(n), "w": noise(7), "size": size, "overlap": overlap}
        for n, size, overlap in [(7, 16, 0), (101, 9, 6), (64, 16, 3)]])


def test_istft(dsp):
    assert_as_in_scipy(dsp, [
        "istft(x)",
        "istft(x, 8, 'hamming', 9, 6, scaling='psd', boundary=False)",
        "istft(x, window=w, nperseg=7, nfft=12, input_onesided=False)",
        "istft(m, window='boxcar', time_axis=0, freq_axis=2)",
        "istft(m, time_axis=1, freq_axis=0, boundary=None, window='hamming')",
    ], signals("x", "cf64", [(5, 1), (5, 8), (9, 3)], w=2 + noise(7) / 4,
               m=noise((4, 3, 5), "cf64")))


def test_speech_survives_the_round_trip(dsp):
    dsp.compare({"istft(stft(x, nperseg = 400).2).1[:len(x)]": speech()}, {"x": speech()}, ulps=4)


def test_spectrogram_modes(dsp):
    assert_as_in_scipy(dsp, [
        "spectrogram(x, 360, nperseg=45, noverlap=30, scaling='spectrum')",
        "spectrogram(x, 360, 'hann', nfft=300, detrend=False, mode='complex')",
        "spectrogram(x, mode='magnitude', return_onesided=False)",
    ], [{"x": ecg()[:3600]}])
    assert_as_in_scipy(dsp, [f"spectrogram(x, nperseg=8, detrend=False, mode='{mode}', axis=0)"
                             for mode in ("angle", "phase")], signals("x", "cf64", [(40, 2)]))


def test_averages(dsp):
    assert_as_in_scipy(dsp, [
        "welch(x, 360, nperseg=64, average='median', detrend='linear')",
        "welch(x, window=w, noverlap=0, nfft=33, scaling='spectrum')",
        "periodogram(x, 360, 'hann', 100, return_onesided=False)",
        "periodogram(x, window=None, nfft=129, detrend=False, scaling='spectrum')",
    ], [{"x": ecg()[:n], "w": noise(20)} for n in (64, 96, 128, 10007)])


def test_complex_signals_along_an_axis(dsp):
    assert_as_in_scipy(dsp, [
        "stft(x, nperseg=8, axis=-2)",
        "welch(x, nperseg=6, axis=1)",
        "periodogram(x, axis=0)",
    ], signals("x", "cf32", [(3, 21, 2)]))


def test_two_signals(dsp):
    assert_as_in_scipy(dsp, [
        "csd(x, y, 360, nperseg=32)",
        "csd(x, y * 1j, nperseg=15, average='median')",
        "coherence(x, y, nperseg=16)",
    ], [{"x": ecg()[3:n + 3], "y": ecg()[:500]} for n in (500, 333)])


def test_detrending_by_a_function(dsp):
    dsp.compare({"welch(x, detrend = |s| s - 1).1":
                 lambda x: signal.welch(x, detrend=lambda s: s - 1)[1]}, {"x": noise(600)})


def test_empty_signal(dsp):
    dsp.compare({
        "welch(x).1": np.zeros(0),
        "periodogram(x, nfft = 8).0": np.zeros(0),
        "spectrogram(x, noverlap = 9).2": np.zeros((0, 0)),
        "istft(stft(x).2).1": np.zeros(0),
    }, {"x": np.zeros(0)})


@pytest.mark.parametrize("call, message", [
    ("welch(x, 0)", "'fs' must be above 0"),
    ("welch(x, nperseg=0)", "'nperseg' must be at least 1"),
    ("welch(x, noverlap=20)", "'noverlap' must be less than the 20"),
    ("welch(x, nfft=19)", "'nfft' must be at least the 20"),
    ("welch(x, window=ones(21))", "longer than the signal"),
    ("welch(x, window=ones(8), nperseg=9)", "window has 8 points"),
    ("welch(x, scaling='psd')", "'scaling' must be"),
    ("welch(x, average='mode')", "'average' must be"),
    ("welch(x, detrend=True)", "'detrend' must be"),
    ("stft(x, boundary='wrap')", "'boundary' must be"),
    ("stft(x, scaling='density')", "'scaling' must be"),
    ("spectrogram(x, mode='power')", "'mode' must be"),
    ("istft(x)", "an axis of frequency"),
    ("istft(ones((5, 3)), freq_axis=1)", "must differ"),
    ("istft(ones((5, 3)), nperseg=10)", "5 bins are too few"),
])
def test_errors(dsp, call, message):
    assert_refused(dsp, call, {"x": noise(20)}, message)


def test_builds_without_a_heap(dsp):
    dsp.build("""
        def main(x: f32[], size: i64) {
          return istft(stft(x, nperseg = size).2).1, welch(x, nperseg = size, average = "median").1;
        }""", "spectra.o")


def test_lengths_of_segments_lose_their_fraction(dsp):
    assert_as_in_scipy(dsp, ["welch(x, fs, nperseg=fs / 3, noverlap=0.1 * fs, nfft=fs / 2)"],
                       [{"x": noise(1009), "fs": 125.0}])
