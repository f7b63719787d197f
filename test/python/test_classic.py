"""The functions of DSP-MLIR. Whole programs are in test_classic_applications.py."""

import numpy as np
import pytest
from scipy import fft, signal

import classic_models as models
import references
from harness import (ALL_LEVELS, DTYPES, LENGTHS, NONEMPTY, REALS, assert_matches, like, noise,
                     signals)
from recordings import ecg, speech

CLASSIC = ("--classic",)


def quarters(element, names="x"):
    """Multiples of 1/4, which make runs and ties, land on thresholds, and are never rounded."""
    return [{name: np.round(4 * x) / 4 for name, x in inputs.items()}
            for inputs in signals(names, element)]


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
    cases["FIRFilterHammingOptimized(wc, 7.5)"] = (
        lambda wc: references.ideal_low_pass(wc, 7) * np.hamming(7))
    cases["highPassFIRHammingOptimized([wc], [7])"] = (
        lambda wc: references.ideal_high_pass(wc, 7) * np.hamming(7))
    dsp.compare(cases, [{"wc": wc} for wc in (0.0, 0.7, np.pi, 5.89, 4 * np.pi)])


@pytest.mark.parametrize("element", REALS)
def test_filters(dsp, element):
    dsp.compare({
        "lowPassFilter(x, 30 * mu)": lambda x, mu: models.smooth(x, 30 * mu),
        "highPassFilter(x)": lambda x: x - references.delay(x, 1),
        "filter([1, 0.5], [2, -1, 0.25], x)":
            lambda x: like(x, signal.lfilter([1, 0.5], [2, -1, 0.25], x)),
        "medianFilter(x)": models.median3,
        "median2slidingOp(x)": lambda x: models.average3(models.median3(x)),
        "FIRFilterResSymmOptimized(x, [1, 3, 1])": lambda x: references.convolve(x, [1, 3, 1]),
        "FIRFilterYSymmOptimized(x, reverseInput(x))": lambda x: references.convolve(x, x[::-1]),
        "norm_LMSFilterResponse_opt(x, d, mu, [4.5])":
            lambda x, d, mu: models.normalize(references.lms(x, d, mu, 4)),
        "gain(x, 2.5)": lambda x: 2.5 * x,
        "gain(gain(x, 0.5), mu)": lambda x, mu: 0.5 * mu * x,
        "square(x)": lambda x: x * x,
        "reverseInput(x)": lambda x: x[::-1],
        "FIRFilterResponse(x, [1, 0.5, -2])": lambda x: references.convolve(x, [1, 0.5, -2]),
        "slidingWindowAvg(x)": models.average3,
        "lmsFilterResponse(x, d, mu, 8)": lambda x, d, mu: references.lms(x, d, mu, 8),
    }, signals("x d", element, mu=0.01))


@pytest.mark.parametrize("element", REALS)
def test_transform_parts_and_adapted_weights(dsp, element):
    dsp.compare({
        **{f"{name}(x)": lambda x: fft.fft(x).real
           for name in ("fft1dreal", "fftReal", "fft1DRealSymm")},
        **{f"{name}(x)": lambda x: fft.fft(x).imag
           for name in ("fft1dimg", "fftImag", "fft1DimgConjSymm")},
        "ifft1d(x, d)": lambda x, d: fft.ifft(x + 1j * d).real,
        "fftCombine(x, d)": lambda x, d: np.hypot(x, d),
        "lmsFilter(x, d, 0.01, 1, 1)": lambda x, d: models.lms_weights(x, d, 0.01, 1, 1),
        "lmsFilter(x, d, 0.01, 8, 3)": lambda x, d: models.lms_weights(x, d, 0.01, 8, 3),
    }, signals("x d", element, NONEMPTY))


@pytest.mark.parametrize("element", REALS)
def test_compression(dsp, element):
    inputs = [*quarters(element), {"x": np.array([45, 45, 45, -45], DTYPES[element])}]
    dsp.compare({
        "threshold(x, 0.5)": lambda x: np.where(abs(x) > 0.5, x, 0),
        "quantization(x, 4, 1, -1)": lambda x: -1 + 0.5 * np.trunc((x + 1) / 0.5),
        "runLenEncoding(x)": models.run_lengths,
    }, inputs, ulps=0)


@pytest.mark.parametrize("element", REALS)
def test_arithmetic_and_rates(dsp, element):
    dsp.compare({
        "sub(x, d)": lambda x, d: x - d,
        "sub(x[1:], d)": lambda x, d: x[1:] - d[:-1],
        "sub(x, [[2]])": lambda x: x - 2,
        "div(x, d)": lambda x, d: x / d,
        "modulo(x, d)": lambda x, d: np.fmod(x, d),
        "pow(x, 3)": lambda x: x ** 3,
        "pow(abs(x), [k])": lambda x, k: abs(x) ** k,
        "bitwiseand(99 * x, 99 * d)":
            lambda x, d: like(x, (99 * x).astype(int) & (99 * d).astype(int)),
        "shiftRight(99 * x, abs(d))":
            lambda x, d: like(x, (99 * x).astype(int) >> abs(d).astype(int)),
        "normalize(x)": models.normalize,
        "normalize(0 * x + 3)": lambda x: np.zeros_like(x),
        "padding(x, 0.5, k)": lambda x: like(x, np.r_[x, 0.5, 0.5]),
        "upsampling(x, k)": lambda x: references.upsample(x, 2),
        "downsampling(x, [k])": lambda x: x[::2],
    }, signals("x d", element, k=2.75))


@pytest.mark.parametrize("element", REALS)
def test_detection_and_modulation(dsp, element):
    dsp.compare({
        "thresholdUp(x, 0.5, 1)": lambda x: np.where(x >= 0.5, x, 0),
        "thresholdUp(x, [-0.5], 0)": lambda x: like(x, x >= -0.5),
        "zeroCrossCount(x)": lambda x: like(x, [np.count_nonzero(np.diff(x < 0))]),
        "findDominantPeaks(x, d)": lambda x, d: models.dominant_peaks(x, d),
        "qam_modulate_real(x)": lambda x: like(x, np.where(x[:-1:2] == 0, -1, 1)),
        "qam_modulate_imagine(x)": lambda x: like(x, np.where(x[1::2] == 0, -1, 1)),
        "qam_demodulate(x, d)": lambda x, d: like(x, np.c_[x, d].ravel() != -1),
        "space_modulate(x)": lambda x: like(x, np.where(x == 1, 1, -1)),
        "space_demodulate(x)": lambda x: like(x, x >= 1),
        "space_err_correction(4 * x)": lambda x: models.correct_parity(4 * x),
    }, quarters(element, "x d"), ulps=0)


@pytest.mark.parametrize("element", REALS)
def test_elements_and_the_classic_meanings_of_shared_names(dsp, element):
    def differences(x, n):
        return like(x, np.r_[np.diff(x[:n]), np.zeros(len(x) - max(n, 1))])

    inputs = [{**given, "k": len(given["x"]) // 2 + 0.75}
              for given in signals("x d", element, NONEMPTY)]
    dsp.compare({
        "getElemAtIndx(x, k)": lambda x, k: x[[int(k)]],
        "getSingleElemAtIndx(x, [k])": lambda x, k: x[int(k)],
        "diff2meanOpt(x, k)": lambda x, k: (x[int(k)] - x[0]) / like(x, int(k)),
        "mean(x, k)": lambda x, k: x[:int(k)].sum() / like(x, int(k)),
        "mean(x, len(x) + 2)": lambda x: like(x, x.sum() / (len(x) + 2)),
        "mean(x, -1)": lambda x: like(x, 0),
        "diff(x, k)": lambda x, k: differences(x, int(k)),
        "diff(x, 1000000)": lambda x: np.diff(x),
        "dct(x)": lambda x: fft.dct(x, norm="ortho"),
        "delay(x, k)": lambda x, k: references.delay(x, int(k)),
        "delay(x, [5000])": lambda x: np.zeros_like(x),
        "sum(x)": lambda x: x.sum(keepdims=True),
        "len(x)": lambda x: [len(x)],
        "max(sub(-abs(x), 1))": lambda x: (-abs(x) - 1).max(),
        "argmax(-abs(x), 1)": lambda x: [abs(x).argmin()],
        "correlate(x, d)": lambda x, d: references.convolve(x, d[::-1]),
    }, inputs, flags=CLASSIC)


def test_generators_truncate_their_counts(dsp):
    dsp.compare({
        "hamming(n)": lambda n: np.hamming(int(n)),
        "hamming([1])": [1.0],
        "sinc(0.7, n)": lambda n: 0.7 / np.pi * np.sinc(0.7 / np.pi * np.arange(int(n))),
        "fftfreq(n + 1, [0.1])": lambda n: np.fft.fftfreq(int(n) + 1, 0.1),
        "generateVoiceSignature(3.5, [7], n / 64, 64)":
            lambda n: models.two_tones(3.5, 7, n / 64, 64),
    }, [{"n": n + 0.5} for n in LENGTHS[:-1]], flags=CLASSIC, ulps=200)


def test_every_telephone_key(dsp):
    table = [list(pair) for pair in models.KEYPAD]
    dsp.compare({
        "generateDtmf(key, 0.00126, 8000)":
            lambda key: 10 * models.two_tones(*table[int(key)], 0.00126, 8000),
        "recoverDtmfDigit(table[i64(key)] + [3, -3], table)": lambda key: [key],
        "recoverDtmfDigit(table[i64(key)] + [0, 3.5], table)": [-1.0],
        "recoverDtmfDigit([1, 2], ones((12, 2)))": [9.0],
    }, [{"key": float(key)} for key in range(10)], definitions=f"let table = {table};")


@pytest.mark.parametrize("element", REALS)
def test_peaks_prefer_the_earliest(dsp, element):
    recording = ecg()[:20000] if element == "f64" else 8 * speech()[:20000]
    dsp.compare({
        "find_peaks(x, 0.5, 1)": lambda x: models.find_peaks(x, 0.5, 1),
        "find_peaks(x, [-9], 7.9)": lambda x: models.find_peaks(x, -9, 7),
        "find_peaks(x, 1, 100)": lambda x: models.find_peaks(x, 1, 100),
        "lms2findPeaks(x[:99], x, 0.01, 4, 0, 3)":
            lambda x: models.find_peaks(references.lms(x[:99], x[:99], 0.01, 4), 0, 3),
    }, [*quarters(element), {"x": recording}], flags=CLASSIC, ulps=0)


@pytest.mark.parametrize("element", REALS)
def test_beams_and_matrices(dsp, element):
    inputs = [{"t": noise(n, element), "x": noise(shape, element), "k": noise((2, 3), element)}
              for n, shape in ((0, (2, 3)), (1, (7, 3)), (101, (13, 17)))]
    dsp.compare({
        "beam_form(3.5, 0.75, t, [1, -2, 0.5, 9])":
            lambda t: models.beam(3, 0.75, t, [1, -2, 0.5]),
        "beam_form(0, 1, t, [1])": lambda t: np.zeros_like(t),
        "conv2d(x, k, [[0.5]])": lambda x, k: signal.correlate2d(x, k, "valid") + 0.5,
        "matmul(x[:, :2], k)": lambda x, k: x[:, :2] @ k,
        "sub(x, 2 * x)": lambda x: -x,
    }, inputs)


def test_median_keeps_small_values_beside_huge_ones(dsp):
    dsp.compare({"medianFilter(x)": [1, 1, 2.0]}, {"x": np.array([1e30, 1, -np.inf, 2, np.inf])})


@pytest.mark.parametrize("call, message", [
    ("getElemAtIndx(x, k)", "index 4 is out of range for a length of 4"),
    ("getSingleElemAtIndx(x, -k)", "index -4 is out of range"),
    ("getElemAtIndx(x, sqrt(-k))", "not NaN"),
    ("getElemAtIndx(x, [1, 2])", "the index must be a scalar"),
    ("setSingleElemAtIndx(x, k, 1)", "index 4 is out of range"),
    ("diff2meanOpt(x, k)", "index 4 is out of range"),
    ("delay(x, -k)", "must not be negative"),
    ("padding(x, 0, -k)", "must not be negative"),
    ("downsampling(x, k / 8)", "at least 1"),
    ("highPassFIRFilter(1, k)", "must be odd"),
    ("thresholdUp(x, 1, k)", "'keep' must be 0 or 1"),
    ("find_peaks(x, 0, k / 8)", "the distance must be at least 1"),
    ("generateDtmf(3 * k, 1, 8000)", "from 0 to 9, but is 12"),
    ("generateDtmf(1, -1, -k)", "'fs' must be above 0"),
    ("recoverDtmfDigit(x, [[1, 2, 3]])", "two columns"),
    ("beam_form(k, 1, x, [1, 2])", "4 antennas need as many weights"),
    ("qam_demodulate(x, [1, 2])", "shorter than the first"),
    ("conv2d([[1, 2]], [[1], [2]], 0)", "larger than the input"),
    ("filter([1], [0, 1], x)", r"a\[0\]|first"),
])
def test_what_was_unsafe_is_rejected(dsp, call, message):
    program = f"def main(k: f64) {{ var x = [1, 2, 3, 4]; print({call}); }}"
    dsp.run(program, {"k": 4}, "-O0", *CLASSIC, status=1).assert_error(message)


def test_an_object_needs_no_heap(dsp):
    dsp.build("""
        def main(x: f32[], k: f64 = 3) {
          var y = padding(lowPassFilter(medianFilter(delay(x, k)), 1 / k), 0, k);
          var peaks = find_peaks(y, 0.5, k);
          var bits = space_err_correction(qam_demodulate(x, x));
          return mean(diff(peaks, k), k), findDominantPeaks(x, x), bits, generateDtmf(k, k, 8000);
        }""", "classic.o", "--runtime", "k", *CLASSIC)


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
