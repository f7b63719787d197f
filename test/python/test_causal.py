"""Functions of whole signals as streams: for any split, they give what numpy and scipy give."""

import ctypes
import re

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy import signal

from harness import OUTER_LEVELS, ROOT, assert_matches, noise
from streaming import StreamLibrary, random_sizes

TAPS = np.array([1, -2, 3, 0.5, 4])
SOS = signal.butter(4, 0.2, output="sos")
LENGTHS = (0, 1, 2, 5, 37, 2600)

DEFINITIONS = """
let taps = [1, -2, 3, 0.5, 4];
let sos = butter(4, 0.2, output = "sos");

def echo(x) {
  var y = x;
  for i in 30..len(x) { y[i] += 0.5 * y[i - 30]; }
  return y;
}

def follower(x) {
  var y = zeros_like(x);
  if len(x) == 0 { return y; }
  var level = x[0];
  for i in 0..len(x) {
    if i + 1 < len(x) { level = max(0.9 * level, x[i + 1]); }
    y[i] = level;
  }
  return y;
}

def moving_mean(x) {
  var y = zeros_like(x);
  for i in 0..len(x) { y[i] = mean(x[max(i - 3, 0):i + 2]); }
  return y;
}

def normalised_blocks(x) {
  var y = zeros_like(x);
  for b in 0..(len(x) + 15) // 16 {
    y[16 * b:16 * b + 16] = x[16 * b:16 * b + 16] / max(abs(x[16 * b:16 * b + 16]));
  }
  return y;
}

def vibrato(x) {
  var y = zeros_like(x);
  for i in 0..len(x) {
    let lag = i64(20 + 10 * sin(0.01 * i));
    if i >= lag { y[i] = x[i - lag]; }
  }
  return y;
}
"""


def main(results, parameters="x: f64[]"):
    return f"{DEFINITIONS}\ndef main({parameters}) {{\n  return {results};\n}}\n"


def filtered(b, a, x):
    return signal.lfilter(b, a, x, axis=0) if len(x) else x


def delayed(x, lag):
    return np.concatenate([np.zeros(lag), x])[:len(x)]


def follower(x):
    y, level = np.zeros_like(x), x[:1].sum()
    for i in range(len(x)):
        y[i] = level = max(0.9 * level, x[i + 1]) if i + 1 < len(x) else level
    return y


def vibrato(x):
    places = np.arange(len(x))
    places = places - np.rint(20 + 10 * np.sin(0.01 * places)).astype(int)
    return np.where(places >= 0, x[np.maximum(places, 0)], 0)


def adapted(x, desired, normalises):
    y, weights = np.zeros_like(x), np.zeros(4)
    for i in range(len(x)):
        latest = np.concatenate([np.zeros(3), x])[i:i + 4]
        y[i] = weights @ latest
        weights += 0.01 * (desired[i] - y[i]) * latest / (1e-6 + latest @ latest) ** normalises
    return y


def assert_streams(library, expected, lengths=LENGTHS, item=()):
    """`expected` gives a tuple if there are several results."""
    for length in lengths:
        x = noise((length, *item))
        for sizes in (random_sizes(length, 300), None):
            stream = library.start()
            actual, wanted = stream.run(x, sizes), expected(x)
            assert stream.status == 1
            pairs = zip(actual, wanted) if isinstance(wanted, tuple) else [(actual, wanted)]
            for index, (result, value) in enumerate(pairs):
                assert_matches(result, value, 1000, f"result {index} of {length} samples")


def counts(library, x):
    """How many outputs have come after each input."""
    stream = library.start()
    return np.cumsum([len(stream.process(x[i:i + 1])) for i in range(len(x))])


# The members of a group are the results of one program, so they have one length.
GROUPS = {
    "filters": {
        "fir(x, taps)": lambda x: filtered(TAPS, 1, x),
        "fir(x, firwin(101, 0.3))": lambda x: filtered(signal.firwin(101, 0.3), 1, x),
        "sosfilt(sos, x)": lambda x: signal.sosfilt(SOS, x) if len(x) else x,
        "lms(x, delay(x, 2), 0.01, 4)": lambda x: adapted(x, delayed(x, 2), False),
        "nlms(x, delay(x, 2), 0.01, 4)": lambda x: adapted(x, delayed(x, 2), True),
        "delay(x, 1500)": lambda x: delayed(x, 1500),
    },
    "branches": {
        'x + convolve(x, taps, "same")':
            lambda x: x + np.convolve(np.append(x, 0), TAPS)[2:len(x) + 2],
        "medfilt(x, 7)": lambda x: np.median(sliding_window_view(np.pad(x, (3, 4)), 7), 1)[:-1],
        "concatenate((zeros(3), x))[:-3]": lambda x: delayed(x, 3),
        "x * sin(0.1 * arange(len(x)))": lambda x: x * np.sin(0.1 * np.arange(len(x))),
        "[1.0, 5.0][i64(x > 0)]": lambda x: np.where(x > 0, 5.0, 1.0),
    },
    "scans": {
        "cumsum(x)": np.cumsum,
        "unwrap(3 * x)": lambda x: np.unwrap(3 * x),
        "scan(|s, v| 0.5 * s + v, 0, x)": lambda x: filtered([1], [1, -0.5], x),
        "map(tanh, x)": np.tanh,
    },
    "loops": {
        "echo(x)": lambda x: filtered([1], np.r_[1, np.zeros(29), -0.5], x),
        "follower(x)": follower,
        "moving_mean(x)":
            lambda x: np.array([x[max(i - 3, 0):i + 2].mean() for i in range(len(x))]),
        "normalised_blocks(x)":
            lambda x: x / [abs(x[i // 16 * 16:][:16]).max() for i in range(len(x))],
        "vibrato(x)": vibrato,
    },
    "slices": {
        "diff(x)": np.diff,
        "x[1:] * x[:-1]": lambda x: x[1:] * x[:-1],
    },
    "thirds": {
        "x[::3]": lambda x: x[::3],
        "downsample(fir(x, taps), 3)": lambda x: filtered(TAPS, 1, x)[::3],
        "resample_poly(x, 1, 3)": lambda x: signal.resample_poly(x, 1, 3) if len(x) else x,
    },
    "doubles": {
        "fir(upsample(x, 2), taps)": lambda x: filtered(TAPS, 1, np.kron(x, [1, 0])),
        "repeat(x, 2)": lambda x: np.repeat(x, 2),
    },
}


@pytest.mark.parametrize("level", OUTER_LEVELS)
@pytest.mark.parametrize("group", GROUPS)
def test_any_split_gives_the_whole_result(dsp, group, level):
    cases = GROUPS[group]
    library = StreamLibrary(dsp, main(", ".join(cases)), level)
    assert_streams(library, lambda x: tuple(case(x) for case in cases.values()))


@pytest.mark.parametrize("level", OUTER_LEVELS)
def test_first_and_last_samples(dsp, level):
    steady = signal.lfilter_zi([1, 0.3], [1, -0.5])
    program = main("""pad(x, (2, 3), "reflect"), pad(x - mean(x[:2]), (2, 3), "edge"),
        pad(lfilter([1, 0.3], [1, -0.5], x, zi = lfilter_zi([1, 0.3], [1, -0.5]) * x[0]).0, (5, 0))
        """)
    assert_streams(
        StreamLibrary(dsp, program, level),
        lambda x: (np.pad(x, (2, 3), "reflect"), np.pad(x - x[:2].mean(), (2, 3), "edge"),
                   np.pad(signal.lfilter([1, 0.3], [1, -0.5], x, zi=steady * x[0])[0], (5, 0))),
        LENGTHS[1:])


@pytest.mark.parametrize("level", OUTER_LEVELS)
def test_a_mirror_at_the_end_alone(dsp, level):
    program = main('pad(x, (0, 3), "reflect"), pad(x, (0, 3), "symmetric")')
    assert_streams(StreamLibrary(dsp, program, level),
                   lambda x: (np.pad(x, (0, 3), "reflect"), np.pad(x, (0, 3), "symmetric")),
                   LENGTHS[1:])


@pytest.mark.parametrize("level", OUTER_LEVELS)
@pytest.mark.parametrize("source, reference", [
    ("convolve(x, taps)", lambda x: np.convolve(x, TAPS)),
    ("convolve(x, ones(41))[25::2]", lambda x: np.convolve(x, np.ones(41))[25::2]),
])
def test_blocks_of_a_signal_that_has_a_tail(dsp, source, reference, level):
    library = StreamLibrary(dsp, main(f"normalised_blocks({source})"), level)
    assert_streams(library, lambda x: GROUPS["loops"]["normalised_blocks(x)"](reference(x)),
                   LENGTHS[1:])


@pytest.mark.parametrize("level", OUTER_LEVELS)
@pytest.mark.parametrize("channels", [2, 9])
def test_channels(dsp, channels, level):
    program = main("sosfilt(sos, fir(x, taps), axis = 0), cumsum(x, 0), x[:, 0] - sum(x, 1)",
                   f"x: f64[n, {channels}]")
    assert_streams(
        StreamLibrary(dsp, program, level),
        lambda x: (signal.sosfilt(SOS, filtered(TAPS, 1, x), axis=0), np.cumsum(x, 0),
                   x[:, 0] - x.sum(1)),
        LENGTHS[1:], (channels,))


def test_time_may_be_the_last_axis(dsp):
    library = StreamLibrary(dsp, main("diff(lfilter([1], [1, -0.5], x))", "x: f64[3, n]"), "-O0")
    assert_streams(library, lambda x: np.diff(filtered([1], [1, -0.5], x), axis=0), item=(3,))


@pytest.mark.parametrize("level", OUTER_LEVELS)
def test_spectra_need_a_whole_segment(dsp, level):
    library = StreamLibrary(dsp, main("stft(x, nperseg = 16).2"), level)
    assert_streams(library, lambda x: signal.stft(x, nperseg=16)[2].T, (16, 17, 2600))
    assert len(library.start().flush()) == 0
    stream = library.start()
    stream.run(noise(15))
    assert "takes its shape from the first 16" in library.message(stream.status)


@pytest.mark.filterwarnings("ignore:nperseg")
@pytest.mark.parametrize("level", OUTER_LEVELS)
def test_spectral_gain_is_exact_for_short_inputs_too(dsp, level):
    library = StreamLibrary(dsp, main("istft(0.5 * stft(x, nperseg = 16).2).1"), level)
    assert_streams(library, lambda x: signal.istft(0.5 * signal.stft(x, nperseg=16)[2])[1],
                   (6, 16, 17, 2600))


def test_valid_convolution_of_a_short_input(dsp):
    library = StreamLibrary(dsp, main('convolve(x, taps, "valid")'), "-O0")
    assert_streams(library, lambda x: np.convolve(x, TAPS, "valid"), LENGTHS[1:])


def test_a_ramp_downsampled(dsp):
    library = StreamLibrary(dsp, main("downsample(x, 3)", "x: u8[]"), "-O0")
    assert_matches(library.start().run(np.arange(10), [4, 4, 2]), np.uint8([0, 3, 6, 9]))


@pytest.mark.parametrize("level", OUTER_LEVELS)
@pytest.mark.parametrize("expression, rate, latency, count", [
    ("downsample(fir(x, taps), 4)", (1, 4), 0, lambda n: (n + 3) // 4),
    ("moving_mean(x)[2:]", (1, 1), 3, lambda n: n - 3),
    ("map(max, slide(8, 3, x))", (1, 3), 7, lambda n: (n - 8) // 3 + 1),
])
def test_outputs_come_as_soon_as_they_can(dsp, expression, rate, latency, count, level):
    library = StreamLibrary(dsp, main(expression), level, "--explain")
    assert list(counts(library, noise(30))) == [max(count(n), 0) for n in range(1, 31)]
    assert library.macro("LATENCY") == latency
    remark = f"{rate[0]} out for every {rate[1]} in, with a latency of {latency}"
    assert level == "-O0" or remark in library.outcome.stderr


@pytest.mark.parametrize("level", OUTER_LEVELS)
def test_a_stage_is_not_read_past_a_computer(dsp, level):
    program = """
        def thin(x: f64[]) { return diff(x)[::3]; }
        stream three(): f64 -> f64 { emits takes 3; }
        stream main(): f64 -> f64 {
          thin() >>> three();
          repeat { emit take; }
        }"""
    x = noise(50)
    assert_matches(StreamLibrary(dsp, program, level).start().run(x),
                   np.concatenate([np.diff(x)[:7:3], x[8:]]))


@pytest.mark.parametrize("level", OUTER_LEVELS)
def test_retuning_keeps_the_state(dsp, level):
    program = """
        def main(x: f64[], gain: f64 = 1, cutoff: f64 = 0.2, lag: i64 = 2) {
          require(0 <= lag <= 40, "the lag is out of range");
          let sos = butter(4, cutoff, output = "sos");
          return fir(gain * x, firwin(9, cutoff)), sosfilt(sos, x), delay(x, lag);
        }"""
    flags = [f"--runtime={name}" for name in ("gain", "cutoff", "lag")]
    stream = StreamLibrary(dsp, program, level, *flags).start()
    x = noise(200)
    stream.process(x[:100])
    assert stream.set("gain", 3) == stream.set("cutoff", 0.4) == stream.set("lag", 40) == 0
    state = signal.sosfilt(SOS, x[:100], zi=np.zeros((2, 2)))[1]
    expected = (filtered(signal.firwin(9, 0.4), 1, np.r_[x[:100], 3 * x[100:]])[100:],
                signal.sosfilt(signal.butter(4, 0.4, output="sos"), x[100:], zi=state)[0],
                x[60:160])
    for result, value in zip(stream.process(x[100:]), expected):
        assert_matches(result, value)


def test_counts_do_not_wrap(dsp):
    step = 1000003
    library = StreamLibrary(dsp, main(f"(i64(x) + arange(len(x)))[::{step}]", "x: u8[]"))
    stream = library.start()
    block, out = np.ones(1 << 24, np.uint8), np.zeros(64, np.int64)
    for _ in range(257):
        count = library.call("process", ctypes.c_size_t, stream.state.pointer, block.ctypes,
                             ctypes.c_size_t(len(block)), out.ctypes)
    assert out[count - 1] == (257 << 24) // step * step + 1


@pytest.mark.parametrize("name", ["cd_rate", "equalizer", "fm_receiver", "hearing_aid", "lowpass",
                                  "lowpass_filtering"])
def test_causal_examples_stream(dsp, name):
    dsp.build(ROOT / f"examples/{name}.dsp", "unit.o", "--stream", "-O0")
    assert "UNIT_LATENCY" in (dsp / "unit.h").read_text()


@pytest.mark.parametrize("expression, column, reason", [
    ("x / max(abs(x))", 14, "it combines all the samples of a signal"),
    ("reverse(reverse(x))", 18, "it counts from the end of a signal"),
    ("ifft(fft(x))", 15, "it transforms a whole signal"),
    ("filtfilt([1, 2], [1, 0.5], x)", 10, "it depends on the length of the signal or on its end"),
    ("x / len(x)", 12, "it depends on the length of the signal or on its end"),
    ("x[:len(x) // 2]", 11, "it falls ever further behind the signal that it reads"),
    ("delay(x, k)", 10, "how far it looks back or ahead has no constant bound"),
    ("fir(x, ones(k))", 10, "it looks back as far as it has taps"),
    ("x[::k]", 11, "its rate is not known at compile time"),
    ("x + lfilter([1], [1, 2], x, zi = [0]).1[0]", 14, "its final state is used"),
    ("x + x[::2]", 12, "a long input always fails here: the arrays differ in length"),
    ("x[arange(len(x)) // 2]", 11, "a mask or an array of indices cannot pick from a signal"),
    ("fir(x, taps)[[0, 2]] + 1", 22, "a mask or an array of indices cannot pick from a signal"),
    ("x[x > 0]", 11, "a mask or an array of indices cannot pick from a signal"),
    ("x[0]", 5, "result 1 is a single number"),
    ("x, taps", 5, "result 2 is an array of fixed size"),
    ("x, x[::2]", 5, "results 1 and 2 advance at different rates"),
    ("x, x[1:]", 5, "results 1 and 2 differ in length"),
])
def test_what_cannot_stream_says_why(dsp, expression, column, reason):
    program = main(expression, "x: f64[], k: i64")
    for level in OUTER_LEVELS:
        [error] = dsp.build(program, "unit.o", "--stream", level, status=1).diagnostics()
        assert re.match(f"this cannot stream: {reason}", error.message)
        assert error.column == column
