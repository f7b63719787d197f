"""The setters of --runtime parameters."""

import numpy as np
import pytest
from scipy import signal

from harness import ALL_LEVELS, OUTER_LEVELS, assert_matches, noise
from streaming import StreamLibrary, random_sizes

levels = pytest.mark.parametrize("level", OUTER_LEVELS)

X = noise(600)
CHANGE = 301


def retuned(library, name, *value, x=X):
    """The output when a parameter is set after the first items."""
    stream = library.start()
    head = stream.feed(x[:CHANGE], random_sizes(5, 200))
    assert stream.set(name, *value) == 0
    return np.concatenate([head, stream.run(x[CHANGE:], random_sizes(6, 200))])


def switched(before, after):
    return np.concatenate([before[:CHANGE], after[CHANGE:]])


def fir(x, cutoff):
    return signal.lfilter(signal.firwin(31, cutoff), 1, x)


def sections(x, first, second):
    old, new = (signal.butter(4, cutoff, output="sos") for cutoff in (first, second))
    head, state = signal.sosfilt(old, x[:CHANGE], zi=np.zeros((2, 2)))
    return np.concatenate([head, signal.sosfilt(new, x[CHANGE:], zi=state)[0]])


P = switched(np.full(len(X), 0.3), np.full(len(X), 0.1))

# p goes from 0.3 to 0.1. No rewrite may move it across the state of a filter.
FUNCTIONS = {
    "fir(x, firwin(31, p))": switched(fir(X, 0.3), fir(X, 0.1)),
    'sosfilt(butter(4, p, output = "sos"), x)': sections(X, 0.3, 0.1),
    "fir(x * p, firwin(31, 0.2))": fir(X * P, 0.2),
    "fir(x, firwin(31, 0.2)) * p": fir(X, 0.2) * P,
    "fir(fir(x, firwin(31, p)), firwin(31, 0.2))": fir(switched(fir(X, 0.3), fir(X, 0.1)), 0.2),
    "delay(x * sqrt(p), 7)": np.concatenate([np.zeros(7), (X * np.sqrt(P))[:-7]]),
    "cumsum(x * p)": np.cumsum(X * P),
}


@levels
def test_filters_keep_their_state(dsp, level):
    program = f"def main(x: f64[], p: f64 = 0.3) {{ return {', '.join(FUNCTIONS)}; }}"
    stream = StreamLibrary(dsp, program, level, "--runtime", "p").start()
    heads = stream.feed(X[:CHANGE], random_sizes(5, 200))
    assert stream.set("p", 0.1) == 0
    tails = stream.run(X[CHANGE:], random_sizes(6, 200))
    for (source, expected), head, tail in zip(FUNCTIONS.items(), heads, tails, strict=True):
        assert_matches(np.concatenate([head, tail]), expected, label=source)


@levels
def test_a_gain_stays_before_a_resampler(dsp, level):
    library = StreamLibrary(dsp, """def main(x: f64[], p: f64 = 0.3) {
      return downsample(fir(upsample(x * p, 2), firwin(31, 0.2)), 2);
    }""", level, "--runtime", "p")
    assert_matches(retuned(library, "p", 0.1), fir(signal.upfirdn([1, 0], X * P, 2), 0.2)[::2])


@pytest.mark.parametrize("level", ALL_LEVELS)
def test_only_the_initial_value_of_a_variable_stays(dsp, level):
    library = StreamLibrary(dsp, """
        stream scale(g: f64): f64 -> f64 { let twice = 2 * g; repeat { emit take * twice; } }
        stream main(p: f64 = 0.3): f64 -> f64 {
          var total = p;
          var pair = [p, p];
          scale(p) >>> {
            repeat { total = total + take; pair[0] = total; emit sum(pair) + p; }
          };
        }""", level, "--runtime", "p")
    assert_matches(retuned(library, "p", 0.1), 0.6 + np.cumsum(2 * X * P) + P)


@levels
def test_a_setter_that_fails_changes_nothing(dsp, level):
    library = StreamLibrary(dsp, """def main(x: f64[], cutoff: f64 = 0.3, gain: f64 = 1) {
      return fir(x, firwin(31, cutoff)) * gain;
    }""", level, "--runtime", "cutoff,gain")
    stream = library.start()
    head = stream.feed(X[:CHANGE])
    for bad in (1.5, np.nan):
        assert "firwin" in library.message(stream.set("cutoff", bad))
    assert stream.status == 0 and stream.set("gain", 2) == 0
    assert_matches(np.concatenate([head, stream.run(X[CHANGE:])]),
                   switched(fir(X, 0.3), 2 * fir(X, 0.3)))


@levels
def test_parameters_of_every_kind(dsp, level):
    library = StreamLibrary(dsp, """
        def main(x: cf64[], z: cf64, on: bool, k: i16, h: f64[] = [1, 2],
                 m: f32[2, 2] = [[1, 0], [0, 1]]) {
          require(k > 0, "k must be positive");
          var y = fir(x, h) * z + k + m[1, 0];
          return y * f64(on);
        }""", level, "--runtime", "h,m")
    x = noise(50, "cf64")
    assert library.start(0, 1, True, 0).status < 0
    stream = library.start(0, 1, True, 3)
    assert_matches(stream.copy().run(x), signal.lfilter([1, 2], 1, x) * 1j + 3)
    assert stream.set("h", [3, 4]) == stream.set("m", [0, 0, 5, 0]) == stream.set("z", 2, 0) == 0
    assert_matches(stream.process(x), signal.lfilter([3, 4], 1, x) * 2 + 8)
    assert stream.set("on", False) == 0 and not stream.process(x).any()


@levels
def test_a_check_under_a_branch_on_the_data_stays(dsp, level):
    library = StreamLibrary(dsp, """
        stream main(k: i32 = 1): i32 -> i32 {
          var slots: i32[4];
          repeat {
            require(k != 7, "not seven");
            if take > 0 {
              let share = 100 // k;
              slots[k] = take;
              emit share + slots[1];
            }
          }
        }""", level, "--runtime", "k")
    stream = library.start()
    assert "not seven" in library.message(stream.set("k", 7))
    assert stream.set("k", 0) == 0 and len(stream.process([0, 0])) == 0 and stream.status == 0
    assert stream.set("k", 1) == 0 and stream.process([1, 5, 1]).tolist() == [105]
    assert stream.set("k", 1 << 20) == 0 and len(stream.process([5])) == 0
    assert "out of range" in library.message(stream.status)


@levels
def test_a_design_under_a_branch_is_retuned(dsp, level):
    library = StreamLibrary(dsp, """
        def low_pass(x: f64[], cutoff: f64) { return fir(x, firwin(31, cutoff)); }
        stream main(p: f64 = 0.3): f64 -> f64 {
          if take > 0 { low_pass(cutoff = p); } else { repeat { emit take; } }
        }""", level, "--runtime", "p")
    stream = library.start()
    head = stream.feed(np.concatenate([[1], X[:CHANGE]]))
    assert stream.set("p", 0.1) == 0
    assert_matches(np.concatenate([head, stream.run(X[CHANGE:])]),
                   switched(fir(X, 0.3), fir(X, 0.1)))


BLOCKS = """stream main(n: i32 = 2): f64 -> f64 {
  %s
  let w = f64(arange(n));
  repeat { emit sum((takes n) * w); }
}"""


@levels
def test_a_bounded_size_changes_between_rounds(dsp, level):
    library = StreamLibrary(dsp, BLOCKS % 'require(n > 0 and n <= 64, "bad size");', level,
                            "--runtime", "n")
    stream = library.start()
    assert stream.process([1, 1, 1]).tolist() == [1]
    assert stream.set("n", 65) < 0 and stream.set("n", 64) == 0
    assert stream.process(np.ones(65)).tolist() == [1, 2016]


@levels
@pytest.mark.parametrize("loop", ["for i in 0..n { emit take * w[i]; }",
                                  "var i = 0; while i < n { emit take * w[i]; i += 1; }"])
def test_a_loop_under_way_keeps_its_window(dsp, level, loop):
    library = StreamLibrary(dsp, """stream main(n: i32 = 9): f64 -> f64 {
      require(n > 0 and n <= 64, "bad size");
      let w = hamming(n);
      repeat { %s }
    }""" % loop, level, "--runtime", "n")
    stream = library.start()
    head = stream.process(np.ones(7))
    assert stream.set("n", 3) == 0
    assert_matches(np.concatenate([head, stream.run(np.ones(8))]),
                   np.concatenate([np.hamming(n) for n in (9, 3, 3)]))


def test_a_size_needs_a_bound(dsp):
    program = BLOCKS % 'require(n > 0, "bad size");'
    outcome = dsp.build(program, "unit.o", "--runtime", "n", status=1)
    outcome.assert_error("run-time parameter and has no bound")


@levels
def test_a_size_of_what_lasts_is_set_before_the_start(dsp, level):
    library = StreamLibrary(dsp, """stream main(n: i32 = 2): f64 -> f64 {
      var line = zeros(clip(n, 1, 100));
      var at = 0;
      repeat { let x = take; emit line[at]; line[at] = x; at = (at + 1) % len(line); }
    }""", level, "--runtime", "n")
    stream = library.start()
    assert stream.set("n", 3) == 0
    assert stream.process([1, 2, 3, 4]).tolist() == [0, 0, 0, 1]
    assert "'n' sizes the state" in library.message(stream.set("n", 50))
    assert stream.process([5, 6]).tolist() == [2, 3]


def test_an_array_parameter_needs_a_length(dsp):
    program = "stream main(h: f64[]): f64 -> f64 { repeat { emit take * sum(h); } }"
    dsp.build(program, "unit.o", status=1).assert_error("'h' needs a fixed length", line=1)
