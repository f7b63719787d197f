"""fft, ifft, rfft and irfft against scipy.fft."""

import numpy as np
import pytest
from scipy import fft

from harness import COMPLEXES, FLOATS, REALS, noise, signals

# The last is a prime at which a quadratic transform would never finish.
SIZES = (1, 2, 3, 9, 64, 101, 360, 4099, 262147)


def as_in_scipy(names, **options):
    """A case for each named transform of x."""
    text = "".join(f", {key} = {value!r}".replace("'", '"') for key, value in options.items())
    return {f"{name}(x{text})": lambda x, transform=getattr(fft, name): transform(x, **options)
            for name in names.split()}


@pytest.mark.parametrize("element", FLOATS)
def test_every_kind_of_length(dsp, element):
    names = "fft ifft rfft" if element in REALS else "fft ifft"
    dsp.compare(as_in_scipy(names), signals("x", element, SIZES))


@pytest.mark.parametrize("element", COMPLEXES)
def test_irfft(dsp, element):
    dsp.compare({
        "irfft(x)": lambda x: fft.irfft(x),
        "irfft(x, 2 * len(x) - 1)": lambda x: fft.irfft(x, 2 * len(x) - 1),
        "x": lambda x: x,
    }, signals("x", element, SIZES[1:-1]))


def test_transform_of_nothing_is_empty(dsp):
    empty = np.zeros(0, np.complex64)
    dsp.compare({"fft(x)": empty, "rfft(x)": empty, "fft(z)": empty},
                {"x": empty.real, "z": empty})


@pytest.mark.parametrize("element, names", [("f32", "fft rfft"), ("cf64", "fft ifft irfft")])
def test_length_and_normalisation(dsp, element, names):
    cases = {"fft(x, n)": lambda x, n: fft.fft(x, n)}
    for options in [{"n": 1}, {"n": 16}, {"n": 15, "norm": "ortho"}, {"norm": "ortho"},
                    {"norm": "forward"}, {"norm": "backward"}]:
        cases |= as_in_scipy(names, **options)
    dsp.compare(cases, signals("x", element, (2, 9, 16, 101), n=12))


@pytest.mark.parametrize("element, names, shapes", [
    ("f64", "fft rfft", [(1, 1), (5, 8), (16, 3)]),
    ("cf32", "ifft irfft", [(3, 4, 5)]),
])
def test_axis(dsp, element, names, shapes):
    cases = {}
    for options in [{}, {"axis": 0}, {"axis": 1}, {"n": 6, "axis": -2}]:
        cases |= as_in_scipy(names, **options)
    dsp.compare(cases, signals("x", element, shapes))


def test_constant_strided_and_spoilt_signals(dsp):
    x = noise(37)
    dsp.compare({
        "fft([0.0, 1.0, 0.0, 0.0])": [1, -1j, -1, 1j],
        "rfft([1.0, 2.0, 3.0, 4.0])": [10, -2 + 2j, -2],
        "fft(x[1::3])": fft.fft(x[1::3]),
        "rfft(x * hamming(len(x)))": fft.rfft(x * np.hamming(37)),
        "fft(spoilt)": np.full(5, np.nan + 0j),
    }, {"x": x, "spoilt": np.array([1, 2, np.nan, 4, 5])}, types={"x": "f64[37]"})
