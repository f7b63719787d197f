"""Correlation, convolution in two dimensions, and the normalised adaptive filter."""

import numpy as np
import pytest
from scipy import signal

from harness import noise, signals
from recordings import speech

MODES = ("full", "same", "valid")


def pairs(elements, shapes):
    return [{"x": noise(a, element, "x"), "h": noise(b, element, "h")}
            for element in elements for a, b in shapes]


def case(function, *options):
    return lambda x, h: function(x, h, *options)


def test_signals(dsp):
    cases = {}
    for mode in MODES:
        cases[f'correlate(x, h, "{mode}")'] = case(signal.correlate, mode)
        cases[f'correlation_lags(len(x), len(h), "{mode}")'] = case(
            lambda x, h, mode: signal.correlation_lags(len(x), len(h), mode), mode)
    cases["fftconvolve(x, h)"] = case(signal.fftconvolve)
    cases['oaconvolve(x, h, "same")'] = case(signal.oaconvolve, "same")
    lengths = [(1, 1), (9, 4), (4, 9), (8, 8), (7, 3), (6, 10), (1009, 64)]
    dsp.compare(cases, pairs(["cf32"], lengths))


def test_fftconvolve_of_integers_does_not_wrap(dsp):
    dsp.compare({"fftconvolve(x, h)": lambda x, h: signal.fftconvolve(x, h).astype(np.float32)},
                pairs(["i16"], [(101, 9)]))


def test_finds_the_delay_of_speech(dsp):
    dsp.compare({"correlation_lags(len(x), len(h))[argmax(correlate(x, h))]": 1234},
                {"x": speech()[20000:28000], "h": speech()[21234:25000]})


@pytest.mark.parametrize("name, element, boundaries", [
    ("convolve2d", "f32", ("wrap", "fill")),
    ("correlate2d", "cf64", ("fill", "symm")),
])
def test_modes_and_boundaries(dsp, name, element, boundaries):
    function = getattr(signal, name)
    cases = {f'{name}(x, h, "{mode}", "{boundary}", 2)': case(function, mode, boundary, 2)
             for mode, boundary in [("full", boundaries[0]), ("same", boundaries[1]),
                                    ("valid", "fill")]}
    shapes = [((1, 1), (1, 1)), ((7, 9), (3, 3)), ((6, 37), (4, 2)), ((2, 3), (6, 8)),
              ((5, 4), (5, 1))]
    dsp.compare(cases, pairs([element], shapes))


def test_integer_matrix_and_literal_kernel(dsp):
    sobel = [[1, 0, -1], [2, 0, -2], [1, 0, -1]]
    dsp.compare({f'convolve2d(x, {sobel}, "same", "symm")':
                 lambda x: signal.convolve2d(x, sobel, "same", "symm")},
                {"x": np.arange(35).reshape(5, 7)**2})


def nlms(x, d, mu, taps, eps=1e-6):
    weights, u, y = np.zeros(taps, x.dtype), np.zeros(taps, x.dtype), np.zeros_like(x)
    for i, sample in enumerate(x):
        u = np.append(sample, u[:-1])
        y[i] = weights @ u
        weights += mu / (eps + np.vdot(u, u).real) * (d[i] - y[i]) * u.conj()
    return y


def test_nlms(dsp):
    dsp.compare({"nlms(x, d, 0.5, taps)": lambda x, d, taps: nlms(x, d, 0.5, taps),
                 "nlms(x, d, 0.1, 1, eps = 2)": lambda x, d: nlms(x, d, 0.1, 1, 2)},
                signals("x d", ("f32", "cf64"), (0, 1, 9, 301), taps=19))


def test_nlms_learns_an_echo_of_speech(dsp):
    x = speech()[:12000].astype(float)
    d = signal.lfilter([0, 0.5, 0, -0.2], 1, x)
    dsp.compare({"nlms(x, d, 0.5, 32)": nlms(x, d, 0.5, 32)}, {"x": x, "d": d})


def test_needs_no_heap(dsp):
    dsp.build("""def main(x: f32[], m: f32[,], h: f32[,], n: i64) {
      return correlate(x, x[:n]), correlation_lags(len(x), n), nlms(x, x, 0.1, n),
             convolve2d(m, h, "same", "symm"), correlate2d(m, h, "valid");
    }""", "correlation.o")


def test_convolve_and_correlate_take_matrices(dsp):
    dsp.compare({f'correlate(x, h, "{mode}")': case(signal.correlate, mode) for mode in MODES},
                pairs(["cf64"], [((6, 7), (4, 3)), ((2, 3), (4, 6))]))


@pytest.mark.parametrize("call, message", [
    ("convolve2d(ones(3), ones((2, 2)))", "two axes"),
    ("convolve2d(ones((0, 3)), ones((2, 2)))", "empty"),
    ('convolve2d(ones((1, 3)), ones((2, 2)), "valid")', "at least as large"),
    ('correlate2d(ones((3, 3)), ones((2, 2)), "all")', "'mode' must be"),
    ('correlate2d(ones((3, 3)), ones((2, 2)), boundary = "edge")', "'boundary' must be"),
    ("nlms(ones(3), ones(3), 0.1, 2, -1)", "'eps' must be"),
])
def test_bad_call(dsp, call, message):
    dsp.run(f"def main() {{ return {call}; }}", {}, "-O0", status=1).assert_error(message)
