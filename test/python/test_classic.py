"""The functions and programs of DSP-MLIR."""

import itertools

import numpy as np
import pytest
from scipy import fft

import references
from harness import ALL_LEVELS, DTYPES, LENGTHS, NONEMPTY, REALS, assert_matches, noise, signals


def run_lengths(x):
    encoded = np.zeros(2 * len(x), x.dtype)
    for run, (value, repeats) in enumerate(itertools.groupby(x)):
        encoded[run], encoded[len(x) + run] = value, len(list(repeats))
    return encoded


def lms_weights(x, d, mu, taps, passes):
    weights = np.zeros(taps)
    for _ in range(passes):
        references.lms_pass(x, d, mu, weights)
    return np.r_[weights, np.zeros(len(x))][:len(x)].astype(x.dtype)


def test_range_takes_a_count_and_does_not_accumulate_error(dsp):
    dsp.compare({
        "getRangeOfVector(0.5, n, 0.000125)": lambda n: 0.5 + 0.000125 * np.arange(n),
        "getRangeOfVector(1, 4, -0.5)": [1, 0.5, 0, -0.5],
    }, [{"n": n} for n in (*LENGTHS, 1000000)], ulps=2)


def test_ideal_filters_accept_any_cutoff(dsp):
    cases = {"lowPassFIRFilter(0.5, 5)": references.ideal_low_pass(0.5, 5)}
    for n in (1, 3, 101):
        cases[f"lowPassFIRFilter(wc, {n})"] = lambda wc, n=n: references.ideal_low_pass(wc, n)
        cases[f"highPassFIRFilter(wc, {n})"] = lambda wc, n=n: references.ideal_high_pass(wc, n)
    dsp.compare(cases, [{"wc": wc} for wc in (0.0, 0.7, np.pi, 5.89, 4 * np.pi)])


@pytest.mark.parametrize("element", REALS)
def test_filters(dsp, element):
    dsp.compare({
        "gain(x, 2.5)": lambda x: 2.5 * x,
        "gain(gain(x, 0.5), mu)": lambda x, mu: 0.5 * mu * x,
        "square(x)": lambda x: x * x,
        "reverseInput(x)": lambda x: x[::-1],
        "FIRFilterResponse(x, [1, 0.5, -2])": lambda x: references.convolve(x, [1, 0.5, -2]),
        "slidingWindowAvg(x)": lambda x: (x[:-2] + x[1:-1] + x[2:]) / 3,
        "lmsFilterResponse(x, d, mu, 8)": lambda x, d, mu: references.lms(x, d, mu, 8),
    }, signals("x d", element, mu=0.01))


@pytest.mark.parametrize("element", REALS)
def test_transform_parts_and_adapted_weights(dsp, element):
    dsp.compare({
        "fft1dreal(x)": lambda x: fft.fft(x).real,
        "fft1dimg(x)": lambda x: fft.fft(x).imag,
        "lmsFilter(x, d, 0.01, 1, 1)": lambda x, d: lms_weights(x, d, 0.01, 1, 1),
        "lmsFilter(x, d, 0.01, 8, 3)": lambda x, d: lms_weights(x, d, 0.01, 8, 3),
    }, signals("x d", element, NONEMPTY))


@pytest.mark.parametrize("element", REALS)
def test_compression(dsp, element):
    # Multiples of 1/4 make runs, land on the thresholds, and leave no step to rounding.
    inputs = [{"x": np.round(4 * noise(n, element)) / 4} for n in LENGTHS]
    inputs.append({"x": np.array([45, 45, 45, -45], DTYPES[element])})
    dsp.compare({
        "threshold(x, 0.5)": lambda x: np.where(abs(x) > 0.5, x, 0),
        "quantization(x, 4, 1, -1)": lambda x: -1 + 0.5 * np.trunc((x + 1) / 0.5),
        "runLenEncoding(x)": run_lengths,
    }, inputs, ulps=0)


@pytest.mark.parametrize("level", ALL_LEVELS)
def test_program_in_the_classic_style(dsp, level):
    program = dsp.write("classic.py", """
        def scale(a, b) { return a * b; }
        def main() {
          var m = [[1, 2], [3, 4]];;
          var input = getRangeOfVector(0, 4, 1);
          var threshold = 1.5;
          var pi = 3;
          var unused = hamming(5);
          var sum = sum(threshold(input, threshold));
          print(scale(m, transpose(m)));
          print(gain(input, pi));
          print(sum / len(input));
          print(fft1dimg([0, 1, 0, 0]));
        }""")
    printed = [float(word) for word in dsp.run(program, {}, level).printed]
    assert_matches(printed, [1, 6, 6, 16, 0, 3, 6, 9, 1.25, 0, -1, 0, 1])
