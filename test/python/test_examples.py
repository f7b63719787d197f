"""Every program in examples/ against numpy, at each level, with the theorems it should fire."""

from pathlib import Path

import numpy as np
import pytest
import scipy.signal
from scipy.io import wavfile

import references
import test_firmware
from harness import ALL_LEVELS, ROOT, assert_matches, like, noise
from recordings import ECG_RATE, SPEECH_FILE, SPEECH_RATE, ecg, speech

pytestmark = pytest.mark.filterwarnings("ignore::scipy.io.wavfile.WavFileWarning")

EXAMPLES = ROOT / "examples"
SPEECH = Path("/usr/share/sounds/freedesktop/stereo/audio-channel-front-center.oga")

# The examples' default rate, and the recording's.
FS = 48000

# Shorter than the filters, odd, prime, and a power of two.
AWKWARD_LENGTHS = (1, 2, 7, 100, 1009, 1024)

# Keeps the unoptimised autocorrelation, which is quadratic, quick.
SPEECH_SAMPLES = 12000

# Unoptimised code adds thousands of floats one after another, and squares of sums double the error.
ULPS = 1000

every_level = pytest.mark.parametrize("level", ALL_LEVELS)


@pytest.fixture(params=["speech", "noise"])
def clips(request, dsp):
    """The signals to run an example on: a spoken word, or noise of awkward lengths."""
    if request.param == "noise":
        return [noise(length, "f32") / 4 for length in AWKWARD_LENGTHS]
    return [spoken_words(dsp)[:SPEECH_SAMPLES]]


def spoken_words(dsp):
    if not SPEECH.exists():
        pytest.skip("needs the package sound-theme-freedesktop")
    return dsp.run("def main(x: f32[]) { return x; }", {"x": SPEECH}, results=1).results[0]


def example(name):
    return EXAMPLES / f"{name}.dsp"


def windowed(ideal, hertz, taps):
    return ideal(2 * np.pi * hertz / FS, taps) * np.hamming(taps)


def lowpass(x, cutoff=3000):
    return references.fir(x, scipy.signal.firwin(101, cutoff, fs=FS))


def lowpass_filtering(x, tone=9000, level=0.25, cutoff=4000, taps=101):
    noisy = x + level * np.sin(2 * np.pi * tone * np.arange(len(x)) / FS)
    return like(x, np.convolve(noisy, windowed(references.ideal_low_pass, cutoff, taps)))


def energy(x):
    return like(x, np.sum(np.abs(np.fft.fft(x)) ** 2) / len(x))


def spectral_analysis(x):
    wide = references.widen(x)
    return like(x, np.abs(np.fft.fft(np.convolve(wide, wide[::-1]))) ** 2)


def hearing_aid(x, desired, mu=0.01, taps=32, volume=2):
    return like(x, volume * references.lms(x, desired, mu, taps))


def equalizer(x, bass=3, middle=0, treble=-9, low_edge=800, high_edge=4000, taps=101):
    low = windowed(references.ideal_low_pass, low_edge, taps)
    mid = windowed(references.ideal_low_pass, high_edge, taps) - low
    high = windowed(references.ideal_high_pass, high_edge, taps)
    bands = [(low, bass), (mid, middle), (high, treble)]
    return like(x, sum(10 ** (decibels / 20) * np.convolve(x, h) for h, decibels in bands))


def inputs_of(name, clip):
    """The signals that an example takes, made from one clip."""
    if name == "filter_design":
        return {}
    if name == "hearing_aid":
        return {"x": clip + noise(len(clip), "f32", seed="hiss") / 20, "desired": clip}
    return {"x": clip}


# Each model has the name and the defaults of its example.
MODELS = (lowpass, lowpass_filtering, energy, spectral_analysis, hearing_aid, equalizer)

THEOREMS = {
    "audio_compression": {"dft-fusion", "dft-symmetry"},
    "energy": {"parseval"},
    "equalizer": {"filter-merge", "symmetric-fir"},
    "filter_design": {"symmetric-design"},
    "hearing_aid": {"lms-gain"},
    "lowpass": {"symmetric-fir"},
    "lowpass_filtering": {"symmetric-design", "symmetric-fir"},
    "spectral_analysis": {"wiener-khinchin"},
}

# These show the library rather than a theorem, and each has a test of its own name.
APPLICATIONS = {"cd_rate", "ecg", "fm_receiver", "spectrogram"}


def result_count(name):
    return 2 if name == "audio_compression" else 1


def assert_follows_model(dsp, model, input_sets, level):
    runs = dsp.run_each(example(model.__name__), input_sets, level)
    for inputs, (result,) in zip(input_sets, runs):
        assert_matches(result, model(**inputs), ULPS, f"{len(inputs['x'])} samples")


def test_every_example_is_tested():
    tested = THEOREMS.keys() | APPLICATIONS | {test_firmware.EXAMPLE.stem}
    assert {path.stem for path in EXAMPLES.glob("*.dsp")} == tested


@every_level
@pytest.mark.parametrize("model", MODELS)
def test_defaults(dsp, model, clips, level):
    assert_follows_model(dsp, model, [inputs_of(model.__name__, clip) for clip in clips], level)


@pytest.mark.parametrize("model, settings", [
    (lowpass, dict(cutoff=500)),
    (lowpass_filtering, dict(tone=7000, level=1, cutoff=2500, taps=31)),
    (hearing_aid, dict(mu=0.05, taps=5, volume=-3)),
    (equalizer, dict(bass=-6, middle=2, treble=4, low_edge=300, high_edge=9000, taps=63)),
])
def test_other_settings(dsp, model, settings):
    inputs = inputs_of(model.__name__, noise(1009, "f32") / 4)
    assert_follows_model(dsp, model, [inputs | settings], "-O2")


@every_level
def test_filter_design(dsp, level):
    settings = [dict(taps=taps, cutoff=cutoff)
                for taps, cutoff in [(1, 3000), (3, 100), (101, 3000), (1009, 23000)]]
    for setting, (h,) in zip(settings, dsp.run_each(example("filter_design"), settings, level)):
        assert_matches(h, scipy.signal.firwin(*setting.values(), fs=FS, scale=False))


def quantise_audible(bins, faint=2, levels=1024, limit=512):
    step = 2 * limit / levels
    return step * np.trunc((np.where(np.abs(bins) > faint, bins, 0) + limit) / step) - limit


def decode_runs(encoded):
    """Also asserts that the runs are maximal, and that only zeros follow them."""
    values, lengths = np.split(encoded, 2)
    runs = np.count_nonzero(lengths)
    assert np.all(np.diff(values[:runs]) != 0)
    assert not values[runs:].any() and not lengths[runs:].any()
    return np.repeat(values, lengths.astype(int))


@every_level
def test_audio_compression(dsp, clips, level):
    runs = dsp.run_each(example("audio_compression"), [{"x": x} for x in clips], level, results=2)
    for x, results in zip(clips, runs):
        spectrum = np.fft.fft(x)
        # Rounding may tip a bin into the next step. The quantiser is monotonic, so moving the exact
        # bin each way by more than rounding does brackets the right answers.
        slack = 1e-3
        for encoded, bins in zip(results, (spectrum.real, spectrum.imag)):
            assert (encoded.dtype, encoded.shape) == (x.dtype, (2 * len(x),))
            decoded = decode_runs(encoded)
            assert decoded.shape == bins.shape
            assert np.all(quantise_audible(bins - slack) <= decoded)
            assert np.all(decoded <= quantise_audible(bins + slack))


@every_level
@pytest.mark.parametrize("name", sorted(THEOREMS.keys() - {"filter_design"}))
def test_empty_signal(dsp, name, level):
    inputs = inputs_of(name, np.zeros(0, np.float32))
    for result in dsp.run(example(name), inputs, level, results=result_count(name)).results:
        # The energy is 0 / 0, so only its shape is of interest.
        assert result.shape == (() if name == "energy" else (0,))


@every_level
@pytest.mark.parametrize("name", THEOREMS)
def test_theorems_fire_only_at_o2(dsp, name, level):
    inputs = inputs_of(name, noise(1009, "f32") / 4)
    fired = dsp.run(example(name), inputs, level, "--explain", results=result_count(name)).fired
    assert fired & THEOREMS[name] == (THEOREMS[name] if level == "-O2" else set())


@every_level
def test_cd_rate(dsp, level):
    expected = scipy.signal.resample_poly(spoken_words(dsp), 147, 160, window=("kaiser", 9))
    dsp.run(example("cd_rate"), {"x": SPEECH}, level, "-o", "cd.wav")
    rate, samples = wavfile.read(dsp / "cd.wav")
    assert rate == 44100
    assert_matches(samples, expected)


def test_cd_rate_refuses_other_rates(dsp):
    dsp.run(example("cd_rate"), {"x": SPEECH_FILE}, status=1).assert_error("not 16000")


@every_level
def test_spectrogram(dsp, level):
    hertz, seconds, levels = dsp.run(example("spectrogram"), {"x": SPEECH_FILE}, level,
                                     results=3).results
    f, t, power = scipy.signal.spectrogram(np.float64(speech()), SPEECH_RATE, "hann", 400, 240)
    assert_matches(hertz, f)
    assert_matches(seconds, t)
    assert levels.dtype == np.float32
    np.testing.assert_allclose(levels, np.maximum(10 * np.log10(power), -120), rtol=0, atol=0.01)


def heartbeats(clean, fs):
    sos = scipy.signal.butter(2, [5, 20], "bandpass", fs=fs, output="sos")
    width = round(0.1 * fs)
    band = scipy.signal.sosfiltfilt(sos, clean)
    strength = np.convolve(abs(band), np.ones(width) / width, "same")
    return scipy.signal.find_peaks(strength, height=strength.mean(), distance=round(0.25 * fs))[0]


@every_level
def test_ecg(dsp, level):
    clean, beats, rate = dsp.run(example("ecg"), {"x": ecg()}, level, results=3).results
    expected = scipy.signal.filtfilt(*scipy.signal.iirnotch(60, 30, fs=ECG_RATE), ecg())
    assert_matches(clean, expected)
    assert_matches(beats, heartbeats(expected, ECG_RATE))
    assert_matches(rate, 60 * ECG_RATE / np.median(np.diff(beats)))

    before, after = (scipy.signal.welch(x, ECG_RATE, nperseg=3600)[1][600] for x in (ecg(), clean))
    assert after < before / 1000
    # This patient's heart is fast. Few beats are missed or doubled if their count agrees.
    assert 95 < rate < 115
    assert len(beats) / 5 == pytest.approx(rate, rel=0.05)


def fm_broadcast(audio, tau=75e-6):
    """IQ at 960 kHz: the station, a carrier as strong 300 kHz away, and noise."""
    message = scipy.signal.resample_poly(audio, 20, 1)
    boosted = message + tau * 960e3 * np.gradient(message)
    station = np.exp(2j * np.pi * 75e3 * np.cumsum(boosted) / 960e3)
    neighbour = np.exp(2j * np.pi * 300e3 * np.arange(len(station)) / 960e3)
    return np.complex64(station + neighbour + noise(len(station), "cf64") / 100)


def fm_receiver(iq, tau=75e-6):
    channel = scipy.signal.resample_poly(iq, 1, 4, window=scipy.signal.firwin(97, 100e3, fs=960e3))
    message = np.angle(channel[1:] * np.conj(channel[:-1])) * 240e3 / (2 * np.pi * 75e3)
    pole = np.exp(-1 / (tau * 240e3))
    flat = scipy.signal.lfilter([1 - pole], [1, -pole], message)
    return scipy.signal.resample_poly(flat, 1, 5, window=scipy.signal.firwin(201, 16.5e3, fs=240e3))


@every_level
def test_fm_receiver(dsp, level):
    words = spoken_words(dsp)
    iq = fm_broadcast(words)
    iq.tofile(dsp / "station.cf32")
    dsp.run(example("fm_receiver"), {"iq": "station.cf32"}, level, "-o", "audio.wav")
    rate, audio = wavfile.read(dsp / "audio.wav")
    assert rate == FS
    assert_matches(audio, like(iq, fm_receiver(iq)))
    assert np.corrcoef(audio, words)[0, 1] > 0.99
    assert audio.std() == pytest.approx(words.std(), rel=0.02)
