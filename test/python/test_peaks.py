"""Finding and measuring peaks."""

import numpy as np
import pytest
from scipy import signal

from harness import noise, signals
from recordings import ecg, speech

pytestmark = pytest.mark.filterwarnings("ignore:some peaks have")

# Few levels make flat tops and equal bases.
STEPS = np.round(noise(500) * 1.5)
HOLES = np.where(noise(300, seed=1) > 1.5, np.nan, noise(300))


def peaks(**options):
    return lambda x: signal.find_peaks(x, **options)[0]


def test_conditions(dsp):
    dsp.compare({
        "find_peaks(x)": peaks(),
        "find_peaks(x, height = 0.5)": peaks(height=0.5),
        "find_peaks(x, height = (none, 1), threshold = [0.1, 2])":
            peaks(height=(None, 1), threshold=[0.1, 2]),
        "find_peaks(x, height = sin(arange(len(x))))":
            lambda x: signal.find_peaks(x, height=np.sin(np.arange(len(x))))[0],
        "find_peaks(x, plateau_size = (2, 3))": peaks(plateau_size=(2, 3)),
        "find_peaks(x, prominence = (1, none))": peaks(prominence=1),
        "find_peaks(x, prominence = 0.3, width = (1.3, 9.1), wlen = 20.5, rel_height = 0.7)":
            peaks(prominence=0.3, width=(1.3, 9.1), wlen=20.5, rel_height=0.7),
    }, signals("x") + [{"x": x} for x in (STEPS, HOLES, np.ones(9), ecg())])


def test_distance(dsp):
    inputs = [s for d in (1.0, 2.5, 50.0, 1e9) for s in signals("x", "f32", (0, 9, 4099), d=d)]
    dsp.compare({"find_peaks(x, distance = d)": lambda x, d: peaks(distance=d)(x),
                 "find_peaks([0, 1, 0, 1, 0], distance = 3)": np.array([3])}, inputs)


def test_recordings(dsp):
    dsp.compare({"find_peaks(x, height = 0.5, distance = 100, prominence = 0.6)":
                 peaks(height=0.5, distance=100, prominence=0.6)},
                {"x": signal.lfilter(np.hanning(9) / 4, 1, ecg())})
    dsp.compare({"find_peaks(x, prominence = 3000)": peaks(prominence=3000)},
                {"x": np.int16(speech() * 32768)})


def test_prominences_and_widths(dsp):
    definitions = """
      def measures(x, wlen) {
        let peaks = find_peaks(x);
        let data = peak_prominences(x, peaks, wlen);
        let widths, heights, starts, ends = peak_widths(x, peaks, 1, data);
        return concatenate((data.0, data.1, data.2, widths, heights, starts, ends));
      }"""

    def measures(x, wlen):
        data = signal.peak_prominences(x, peaks()(x), wlen)
        return np.concatenate(data + signal.peak_widths(x, peaks()(x), 1, data))

    dsp.compare({"measures(x, wlen)": measures,
                 "peak_widths(x, [7, 2, 2]).0": lambda x: signal.peak_widths(x, [7, 2, 2])[0]},
                [{"x": x, "wlen": wlen} for x in (noise(999), STEPS) for wlen in (2, 7, 40, 5000)],
                definitions=definitions)


def test_rising_peaks_take_linear_time(dsp):
    x = np.arange(2_000_001) * (np.arange(2_000_001) % 2.0)
    dsp.compare({"len(find_peaks(x, prominence = 1))": 1_000_000,
                 "len(find_peaks(x, distance = 1000000))": 2}, {"x": x}, levels=["-O2"])


def test_needs_no_heap(dsp):
    dsp.build("""def main(x: f32[], h: f64, d: i64) {
      let peaks = find_peaks(x, height = h, threshold = h, distance = d, prominence = h, width = h);
      return peaks, peak_prominences(x, peaks, d).0;
    }""", "peaks.o")


@pytest.mark.parametrize("call, message", [
    ("find_peaks(ones((3, 3)))", "one axis"),
    ("find_peaks(ones(5) * 1j)", "must be real"),
    ("find_peaks(ones(5), distance = 0.5)", "'distance' must be at least 1"),
    ("find_peaks(ones(5), height = ones(4))", "the signal's length"),
    ("find_peaks(ones(5), height = (1, 2, 3))", "a pair"),
    ("find_peaks(ones(5), prominence = 1, wlen = 1)", "'wlen' must be above 1"),
    ("find_peaks(ones(5), width = 1, rel_height = -1)", "'rel_height' must be"),
    ("peak_prominences(ones(5), [5])", "lies outside"),
    ("peak_prominences(ones(5), [1.5])", "integer indices"),
    ("peak_widths(ones(5), [2], 0.5, ([1], [3], [4]))", "between its bases"),
])
def test_bad_call(dsp, call, message):
    dsp.run(f"def main() {{ return {call}; }}", {}, "-O0", status=1).assert_error(message)
