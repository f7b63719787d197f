"""Every program in examples/ against numpy, at each level, with the theorems it should fire."""

from pathlib import Path

import numpy as np
import pytest
import scipy.signal

import references
from harness import ALL_LEVELS, ROOT, assert_matches, like, noise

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
    if not SPEECH.exists():
        pytest.skip("needs the package sound-theme-freedesktop")
    (speech,) = dsp.run("def main(x: f32[]) { return x; }", {"x": SPEECH}, results=1).results
    return [speech[:SPEECH_SAMPLES]]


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


def result_count(name):
    return 2 if name == "audio_compression" else 1


def assert_follows_model(dsp, model, input_sets, level):
    runs = dsp.run_each(example(model.__name__), input_sets, level)
    for inputs, (result,) in zip(input_sets, runs):
        assert_matches(result, model(**inputs), ULPS, f"{len(inputs['x'])} samples")


def test_every_example_is_tested():
    assert {path.stem for path in EXAMPLES.glob("*.dsp")} == set(THEOREMS)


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
