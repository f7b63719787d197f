"""Audio, raw and .npy files: values, channels and sample rates."""

from pathlib import Path

import numpy as np
import pytest
from scipy import signal
from scipy.io import wavfile

import references
from harness import assert_matches, noise, type_of

# scipy remarks on the PEAK chunk that libsndfile writes.
pytestmark = pytest.mark.filterwarnings("ignore::scipy.io.wavfile.WavFileWarning")

SPEECH = Path("/usr/share/sounds/freedesktop/stereo/audio-channel-front-center.oga")
MONO = noise(120, "f32") / 8
STEREO = noise((120, 2), "f32") / 8


def identity(spelling):
    return f"def main(x: {spelling}) {{ return x; }}"


def process_audio(dsp, program, samples, *arguments):
    """Runs a program on a WAV file at 8 kHz, and returns the output's rate and samples."""
    wavfile.write(dsp / "in.wav", 8000, samples)
    dsp.run(program, {"x": "in.wav"}, *arguments, "-o", "out.wav")
    return wavfile.read(dsp / "out.wav")


@pytest.mark.parametrize("stored, expected", [
    (MONO, MONO),
    (MONO[:0], MONO[:0]),
    (MONO[:1], MONO[:1]),
    (np.float32([-3, 2]), [-3, 2]),
    (np.int16([-32768, 0, 16384, 32767]), [-1, 0, 0.5, 32767 / 32768]),
    (np.int32([-2**31, 2**30]), [-1, 0.5]),
    (np.uint8([0, 128, 192]), [-1, 0, 0.5]),
], ids=["float", "empty", "one sample", "beyond full scale", "16 bits", "32 bits", "8 bits"])
def test_audio_is_scaled_on_reading_and_written_as_float(dsp, stored, expected):
    rate, samples = process_audio(dsp, identity("f32[]"), stored)
    assert rate == 8000
    assert_matches(samples, np.float32(expected), ulps=0)


@pytest.mark.parametrize("expression, arguments, rate, length", [
    ("upsample(x, 3)", [], 24000, 360),
    ("downsample(x, 2)", [], 4000, 60),
    ("2 * downsample(fir(upsample(x, 3), hamming(9)), 2)", [], 12000, 180),
    ("downsample(x, k)", ["k=4"], 2000, 30),
    ("upsample(x, 2)", ["--rate", "44100"], 44100, 240),
])
def test_output_rate_follows_resampling(dsp, expression, arguments, rate, length):
    program = f"def main(x: f32[], k: i64 = 1) {{ return {expression}; }}"
    actual_rate, samples = process_audio(dsp, program, MONO, *arguments)
    assert (actual_rate, len(samples)) == (rate, length)


@pytest.mark.parametrize("spelling, expression, expected", [
    ("f32[]", "x / max(abs(x))", STEREO / abs(STEREO).max(axis=0)),
    ("f32[, 2]", "x[:, ::-1]", STEREO[:, ::-1]),
    ("f32[,]", "sum(x, axis = 1)", STEREO.sum(axis=1)),
], ids=["one by one", "together", "mixed down"])
def test_channels(dsp, spelling, expression, expected):
    _, samples = process_audio(dsp, f"def main(x: {spelling}) {{ return {expression}; }}", STEREO)
    assert_matches(samples, expected)


def test_suffix_picks_a_channel(dsp):
    wavfile.write(dsp / "a.wav", 8000, STEREO)
    outcome = dsp.run("def main(l: f32[], r: f32[]) { return l - r; }",
                      {"l": "a.wav:0", "r": "a.wav:1"}, results=1)
    assert_matches(outcome.results[0], STEREO[:, 0] - STEREO[:, 1])


def test_fs_comes_from_the_argument_then_the_first_file_then_the_default(dsp):
    wavfile.write(dsp / "slow.wav", 8000, MONO)
    wavfile.write(dsp / "fast.wav", 16000, MONO)
    runs = dsp.run_each("def main(x: f32[], y: f32[], fs: f64 = 48000) { return fs; }", [
        {"x": "slow.wav", "y": MONO, "fs": 100},
        {"x": "slow.wav", "y": MONO},
        {"x": MONO, "y": "fast.wav"},
        {"x": MONO, "y": MONO},
    ])
    assert [fs for fs, in runs] == [100, 8000, 16000, 48000]


def test_leaving_out_fs_is_a_warning(dsp):
    outcome = dsp.run("def period(fs: f64 = 4) { return 1 / fs; }\n"
                      "def main(fs: f64 = 8) {\n"
                      "  print(period(fs));\n"
                      "  print(period());\n"
                      "}\n")
    assert outcome.printed == ["0.125", "0.25"]
    assert [(warning.line, "fs" in warning.message)
            for warning in outcome.diagnostics("warning")] == [(4, True)]


@pytest.mark.skipif(not SPEECH.exists(), reason="needs the package sound-theme-freedesktop")
def test_filtering_a_speech_recording(dsp):
    x, fs = dsp.run("def main(x: f32[], fs: f64 = 1) { return x, fs; }", {"x": SPEECH},
                    results=2).results
    assert abs(x).max() > 0.1
    dsp.run("""
        def main(x: f32[], cutoff: f64 = 3000, fs: f64 = 1) {
          return fir(x, firwin(101, cutoff, fs = fs));
        }
    """, {"x": SPEECH}, "-o", "out.wav")
    rate, samples = wavfile.read(dsp / "out.wav")
    assert rate == fs
    assert_matches(samples, references.fir(x, signal.firwin(101, 3000, fs=float(fs))))


@pytest.mark.parametrize("ending, stored, value", [
    *[(name, noise(9, name), noise(9, name)) for name in "f32 f64 cf32 i16 i32 u8".split()],
    ("cs16", np.int16([-32768, 16384, 0, 1]), np.complex64([-1 + 0.5j, 1j / 32768])),
    ("cs8", np.int8([-128, 64, 0, 1]), np.complex64([-1 + 0.5j, 1j / 128])),
    ("cu8", np.uint8([0, 255, 128, 127]), np.complex64([-1 + 1j, (1 - 1j) / 255])),
], ids=lambda argument: argument if isinstance(argument, str) else "")
def test_raw_file_is_read_and_written(dsp, ending, stored, value):
    dsp.write(f"in.{ending}", stored.tobytes())
    outcome = dsp.run(f"def main(x: {type_of(value)}) {{ return x, x; }}", {"x": f"in.{ending}"},
                      "-o", f"out.{ending}", results=1)
    assert_matches(outcome.results[0], value, ulps=0)
    assert (dsp / f"out.{ending}").read_bytes() == stored.tobytes()


def test_npy_is_converted_by_value_from_any_layout(dsp):
    values = np.array([[1, -2, 3], [400, 5, -6]])
    layouts = {"int16": np.int16(values), "double": np.float64(values),
               "big_endian": values.astype(">f4"), "fortran": np.asfortranarray(values, "f4")}
    for name, stored in layouts.items():
        np.save(dsp / f"{name}.npy", stored)
    runs = dsp.run_each(identity("f32[,]"), [{"x": f"{name}.npy"} for name in layouts])
    for name, (result,) in zip(layouts, runs):
        assert_matches(result, np.float32(values), ulps=0, label=name)


def test_output_may_replace_the_input(dsp):
    dsp.run("def main(x: f32[]) { return reverse(x); }", {"x": MONO}, "-o", "x.npy")
    assert_matches(np.load(dsp / "x.npy"), MONO[::-1], ulps=0)
