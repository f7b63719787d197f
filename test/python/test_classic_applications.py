"""The programs of test/classic, each against a numpy model that yields what it prints."""

import numpy as np
import pytest
from scipy import fft, signal

import classic_models as models
from harness import ROOT
from references import delay, ideal_high_pass, ideal_low_pass, lms

PROGRAMS = ROOT / "test/classic"

# As the programs spell it.
PI = 3.14159265359


def sine(frequency, t):
    return np.sin(2 * PI * frequency * t)


def windowed(design, wc, taps):
    return design(wc, taps) * np.hamming(taps)


def dtmf():
    yield from (852, 1209, 7, 941, 1336, 0, 440, 660, -1)


def echo_cancelling():
    far_end = sine(7000, (np.arange(2000) / 8000) ** 2)
    microphone = 0.6 * delay(far_end, 2) - 0.3 * delay(far_end, 5)
    echo = lms(far_end, microphone, 0.05, 8)
    yield np.sum((microphone - echo) ** 2) / np.sum(microphone ** 2)
    yield models.normalize(echo)[1500]
    yield models.lms_weights(far_end, microphone, 0.05, 8, 3)[[2, 5]]


def ecg_beats():
    t = np.arange(2500) / 250
    narrow, wide = (windowed(ideal_low_pass, 2 * PI * f / 250, 51) for f in (20, 230))
    yield (wide - narrow)[25]
    clean = np.convolve(sine(0.6, t) ** 40 + 0.2 * sine(60, t), narrow)
    peaks = models.find_peaks(clean, clean.max() / 2, 100)
    assert peaks[-1] == 12
    yield peaks
    yield 60 * 250 / np.diff(peaks[:12]).mean()


def beam_forming():
    beam = models.beam(4, 312.5, np.arange(400) / 8000, np.arange(-90, 90))
    low = windowed(ideal_low_pass, 2 * PI * 1000 / 8000, 21)
    high = windowed(ideal_high_pass, 2 * PI * 7500 / 8000, 21)
    band = np.convolve(beam ** 2, low - high)[::20]
    yield beam[10]
    yield np.where(band >= 40000, band, 0)


def qam():
    yield np.unpackbits(np.frombuffer(b"QAM!", np.uint8))
    yield from (0, 32)


def underwater_modem():
    carrier = 3 * sine(55, np.arange(40) / 1000)
    filtered = 0.32 * (carrier + 0.5 * delay(carrier, 5))
    yield from (0.32, 40, filtered >= 0.5, np.where(abs(filtered) > 0.5, filtered, 0))


def space_link():
    bits = 1.0 * (np.cos(0.8 * np.arange(10)) >= -0.5)
    yield from (bits, models.correct_parity(bits), [0, 1, 1, 0, 0, 0, 0, 0, 0, 0], 1 - bits)


def speaker_identification():
    unknown = models.two_tones(151, 249, 0.25, 1000)
    scores = [np.correlate(models.two_tones(*voice, 0.25, 1000), unknown, "full").max()
              for voice in ((100, 200), (150, 250), (120, 180))]
    yield from (scores[:2], 0, 1, 0, 0, scores[1], 0, scores)


def audio_compression():
    spectrum = fft.fft(np.arange(10))
    re, im = (np.where(abs(part) > 6, part, 0) for part in (spectrum.real, spectrum.imag))
    yield models.run_lengths(np.trunc(2 * (re + 0.25)) / 2)
    yield models.run_lengths(np.trunc(2 * im) / 2)
    yield fft.ifft(re + 1j * im).real
    yield fft.dct(np.arange(10), norm="ortho")


def hearing_aid():
    t = np.arange(100) / 8000
    loud = 123 * lms(sine(500, t) + 0.5 * sine(3000, t), sine(500, t), 0.01, 32)
    yield loud[[3, 99]]
    yield signal.lfilter([1, -1], [1, -0.95], models.smooth(loud, 0.4))[::10]


def vibration():
    measured = 0.9 * sine(48, 0.0003 + np.arange(250) / 1000)
    measured[::25] += 5
    energy = np.sum(abs(fft.fft(measured)) ** 2)
    yield from (energy / 250, energy / 7, np.sum(measured ** 2))
    cleaned = models.average3(models.median3(measured))
    yield np.count_nonzero(np.diff(cleaned < 0))
    magnitudes = abs(fft.fft(cleaned))
    yield magnitudes[:123].argmax()
    yield -magnitudes.min() - 1


def edge_detection():
    image = [[10, 10, 10, 90, 90], [10, 10, 90, 90, 90], [10, 90, 90, 90, 37], [90, 90, 90, 37, 37]]
    sobel = np.outer([1, 2, 1], [-1, 0, 1])
    yield np.hypot(signal.correlate2d(image, sobel, "valid") + 0.5,
                   signal.correlate2d(image, sobel.T, "valid"))
    row = np.array([10, 90, 37, 255])
    yield from (row >> 4 & 7, row % 16, -1, -1)


@pytest.mark.parametrize("flags", ["run -O0", "-emit=jit -affineOpt -canonOpt"])
@pytest.mark.parametrize("name", sorted(path.stem for path in PROGRAMS.glob("*.py")))
def test_application(dsp, name, flags):
    expected = np.concatenate([np.ravel(values) for values in globals()[name]()])
    printed = dsp.tool(*flags.split(), PROGRAMS / f"{name}.py").printed
    # The original prints six decimals.
    np.testing.assert_allclose(np.array(printed, float), expected, rtol=0, atol=1e-6)
