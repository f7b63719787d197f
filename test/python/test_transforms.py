"""The Fourier, cosine and Hilbert transforms against scipy."""

import numpy as np
import pytest
from scipy import fft, signal

from harness import COMPLEXES, FLOATS, REALS, noise, signals
from recordings import speech
from retyping import assert_refused, retyped

# The last is a prime at which a quadratic transform would never finish.
SIZES = (1, 2, 3, 9, 64, 101, 360, 4099, 262147)


def spelled(options):
    return retyped("".join(f", {key} = {value!r}" for key, value in options.items()))


def as_in_scipy(names, **options):
    """A case for each named transform of x."""
    text = spelled(options)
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


@pytest.mark.parametrize("element, names, shapes", [
    ("f32", "fft2 rfft2", [(1, 1), (5, 8), (16, 3)]),
    ("cf64", "ifft2 irfft2", [(3, 4, 5)]),
])
def test_two_dimensions(dsp, element, names, shapes):
    cases = {}
    for options in [{}, {"s": (4, 7), "norm": "ortho"}, {"s": [6, 3], "axes": (1, 0)}]:
        cases |= as_in_scipy(names, **options)
    dsp.compare(cases, signals("x", element, shapes))


def test_shifts(dsp):
    dsp.compare(as_in_scipy("fftshift ifftshift"), signals("x", "cf32"))
    cases = {}
    for axes in [None, 1, (0, -1), [2]]:
        cases |= as_in_scipy("fftshift ifftshift", axes=axes)
    dsp.compare(cases, signals("x", "i16", [(3, 4, 5), (2, 0, 1)]))


def test_frequencies(dsp):
    dsp.compare({
        "fftfreq(n)": lambda n: fft.fftfreq(n),
        "fftfreq(n, d)": lambda n, d: fft.fftfreq(n, d),
        "rfftfreq(n, d = d)": lambda n, d: fft.rfftfreq(n, d),
        "f32(1) * rfftfreq(4, 1 / 8)": np.float32([0, 2, 4]),
        "fftfreq(0)": np.zeros(0),
    }, [{"n": n, "d": 1 / 360} for n in (1, 2, 9, 64)])


def test_next_fast_len(dsp):
    definitions = """
        def each(targets, real) {
          var lengths = targets;
          for i in 0..len(targets) { lengths[i] = next_fast_len(targets[i], real); }
          return lengths;
        }"""
    targets = np.r_[0:1400, 93059, 10**9 + 7, 2**40 + 1]
    dsp.compare({
        "each(targets, false)": [fft.next_fast_len(n) for n in targets],
        "each(targets, true)": [fft.next_fast_len(n, True) for n in targets],
    }, {"targets": targets}, definitions=definitions)


@pytest.mark.parametrize("element", REALS)
def test_hilbert(dsp, element):
    dsp.compare({
        "hilbert(x)": lambda x: signal.hilbert(x),
        "hilbert(x, 12)": lambda x: signal.hilbert(x, 12),
        "hilbert(m, axis = 0)": lambda m: signal.hilbert(m, axis=0),
    }, signals("x", element, SIZES[:-1], m=noise((7, 3), element)))


def test_cosine_transforms_of_every_kind_of_length(dsp):
    cases = {}
    for kind in (2, 3, 4):
        cases |= as_in_scipy("dct", type=kind)
    cases["dct(x, type = 1, n = len(x) + 1)"] = lambda x: fft.dct(x, 1, len(x) + 1)
    dsp.compare(cases, signals("x", "f32", SIZES))


def test_cosine_types_and_norms(dsp):
    cases = {}
    for options in [{}, {"norm": "ortho"}, {"norm": "forward", "orthogonalize": True}]:
        for name in ("dct", "idct"):
            cases[f"{name}(x, type = kind{spelled(options)})"] = (
                lambda x, kind, f=getattr(fft, name), options=options: f(x, kind, **options))
    dsp.compare(cases, [inputs for kind in (1, 2, 3, 4)
                        for inputs in signals("x", "f64", (2, 9, 16), kind=kind)])


def test_cosine_transforms_along_an_axis(dsp):
    dsp.compare(as_in_scipy("dct idct", n=6, axis=0) | {"dct(x[:, :0])": np.zeros((5, 0), "F")},
                signals("x", "cf32", [(5, 3)]))


def test_speech(dsp):
    dsp.compare({
        "abs(hilbert(x))": lambda x: abs(signal.hilbert(x)),
        'dct(x, norm = "ortho")': lambda x: fft.dct(x, norm="ortho"),
    }, {"x": speech()})


@pytest.mark.parametrize("call, message", [
    ("fft2(x)", "out of range"),
    ("fft2(m, axes = (0, -2))", "must differ"),
    ("fft2(m, 4)", "'s' must be a pair"),
    ("fftshift(m, 2)", "out of range"),
    ("fftfreq(4, 0)", "must not be zero"),
    ("next_fast_len(-1)", "target"),
    ("hilbert(x * 1j)", "must be real"),
    ("hilbert(x[:0])", "empty"),
    ("dct(x, type=5)", "'type' must be"),
    ("dct(x[:1], type=1)", "at least 2 points"),
    ('idct(x, norm = "unit")', "'norm' must be"),
])
def test_errors(dsp, call, message):
    assert_refused(dsp, call, {"x": noise(8), "m": noise((3, 4))}, message)


def test_builds_without_a_heap(dsp):
    dsp.build("""
        def main(x: f32[], m: f32[,], n: i64) {
          return dct(x, n = n), hilbert(x, n), fftshift(fft2(m)), rfftfreq(next_fast_len(n));
        }""", "transforms.o")
