"""Laws of signal processing, which need no reference implementation."""

import numpy as np
import pytest

import references
from harness import NONEMPTY, OUTER_LEVELS, assert_matches, noise, signals

LINEAR_SYSTEMS = (
    "fir(x, firwin(31, 0.3))",
    "convolve(x, [1.0, -2.0, 0.5])",
    "downsample(fir(upsample(x, 3), hamming(12)), 2)",
    "reverse(delay(x, 3))",
    "fft(x)",
    "lms(sin(arange(len(x)) * 0.7), x, 0.05, 4)",
)

# Pairs of expressions with equal values. Both are computed as written, or a theorem would make
# the comparison trivial.
IDENTITIES = {
    "ifft(fft(x)).real": "x",
    'irfft(rfft(x, norm = "ortho"), len(x), norm = "ortho")': "x",
    "downsample(upsample(x, 3), 3)": "x",
    "convolve(x, h)": "convolve(h, x)",
    "convolve(x, h)[:len(x)]": "fir(x, h)",
    "fir(delay(x, 4), h)": "delay(fir(x, h), 4)",
    "fir(fir(x, h), h)": "fir(x, convolve(h, h))",
    "fft(convolve(x, h))": "fft(x, len(x) + len(h) - 1) * fft(h, len(x) + len(h) - 1)",
    "fft(x)[:len(x) // 2 + 1]": "rfft(x)",
    "sum(abs(fft(x))^2) / len(x)": "sum(x^2)",
}


@pytest.mark.parametrize("level", OUTER_LEVELS)
def test_linearity(dsp, level):
    x, y = noise(257, seed=1), noise(257, seed=2)
    runs = dsp.run_each(f"def main(x: f64[]) {{ return {', '.join(LINEAR_SYSTEMS)}; }}",
                        [{"x": x}, {"x": y}, {"x": 2 * x - 3 * y}], level,
                        results=len(LINEAR_SYSTEMS))
    for system, of_x, of_y, of_both in zip(LINEAR_SYSTEMS, *runs):
        assert of_x.any(), system
        assert_matches(of_both, 2 * of_x - 3 * of_y, label=system)


def test_impulse_response_is_the_taps(dsp):
    h = noise(31, "f32")
    impulses = [{"x": np.eye(200, dtype=np.float32)[at], "h": h} for at in (0, 1, 63, 180, 199)]
    dsp.compare({
        "fir(x, h)": lambda x: references.delay(np.pad(h, (0, 169)), x.argmax()),
        "convolve(x, h)": lambda x: np.pad(h, (x.argmax(), 199 - x.argmax())),
    }, impulses, ulps=0)


@pytest.mark.parametrize("flags", [["-O0"], ["--disable=inverse-pair,resample-pair,parseval"]],
                         ids=["-O0", "-O2"])
def test_identities(dsp, flags):
    sides = [side for pair in IDENTITIES.items() for side in pair]
    runs = dsp.run_each(f"def main(x: f64[], h: f64[]) {{ return {', '.join(sides)}; }}",
                        signals("x", "f64", NONEMPTY, h=noise(7)), *flags, results=len(sides))
    for results in runs:
        for identity, left, right in zip(IDENTITIES, results[::2], results[1::2]):
            assert_matches(left, right, label=identity)


def test_lms_converges_to_the_system_that_it_observes(dsp):
    x = noise(4099)
    d = references.fir(x, [0.5, -0.3, 0.2])
    dsp.compare({"lms(x, d, 0.05, 4)[-100:]": d[-100:]}, {"x": x, "d": d})
