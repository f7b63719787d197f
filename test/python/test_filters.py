"""fir, convolve and lms."""

import itertools
import platform

import numpy as np
import pytest
from scipy import signal

import references
from harness import FLOATS, LENGTHS, REALS, like, noise, signals


def convolution(mode):
    return lambda x, h: signal.convolve(x, h, mode, method="direct") if len(x) else x


@pytest.mark.parametrize("element", FLOATS)
def test_run_time_taps_shorter_and_longer_than_the_signal(dsp, element):
    dsp.compare({
        "fir(x, h)": references.fir,
        "convolve(x, h)": references.convolve,
        "convolve(h, x)": references.convolve,
        'convolve(x, h, "same")': convolution("same"),
        'convolve(x, h, mode = "valid")': convolution("valid"),
    }, [{"x": noise(n, element), "h": noise(taps, element, seed=1)}
        for n, taps in itertools.product(LENGTHS, (1, 4, 15, 130))])


@pytest.mark.parametrize("element", ["f32", "f64", "cf32"])
def test_constant_taps_at_every_block_remainder(dsp, element):
    cases = {}
    for taps in (1, 2, 15, 32, 101):
        h = noise(taps)
        cases[f"fir(x, {h.tolist()})"] = lambda x, h=h: references.fir(x, h)
    h = noise(6)
    cases[f"convolve(x, {h.tolist()})"] = lambda x: references.convolve(x, h)
    dsp.compare(cases, signals("x", element, [*range(0, 20), *range(20, 260, 11), 4099]))


def test_fixed_shapes(dsp):
    dsp.compare({
        "fir(x, h)": references.fir,
        "fir(h, x)": lambda x, h: references.fir(h, x),
        "convolve(x, h)": references.convolve,
        'convolve(h, x, "same")': lambda x, h: signal.convolve(h, x, "same"),
        'convolve(h, x, "valid")': convolution("valid"),
        "convolve([1.0, 2.0], [4.0, 3.0])": [4.0, 11.0, 6.0],
    }, {"x": noise(67, "f32"), "h": noise(8, "f32")}, types={"x": "f32[67]", "h": "f32[8]"})


def test_mixed_types_promote(dsp):
    x, z, h = noise(101, "f32"), noise(9, "cf32"), noise(5)
    dsp.compare({
        "fir(x, z)": references.fir(x, z),
        "fir(z, x)": references.fir(z, x),
        "fir(x, h)": references.fir(x.astype(np.float64), h),
        "convolve(z, h)": np.convolve(z, h),
        "fir(x, [1, 1j])": references.fir(x, [1, 1j]),
        "fir(x, [1, -2])": references.fir(x, [1, -2]),
        "fir(pcm, [0.5, 0.25])": lambda pcm: references.fir(np.float32(pcm), [0.5, 0.25]),
    }, {"x": x, "z": z, "h": h, "pcm": noise(37, "i16")})


def test_fir_filters_each_column(dsp):
    dsp.compare({"fir(x, h)": references.fir},
                signals("x", "f32", [(0, 2), (1, 2), (101, 2), (37, 19)], h=noise(7, "f32")))


@pytest.mark.parametrize("element", REALS)
def test_special_value_spoils_only_the_outputs_that_it_reaches(dsp, element):
    inputs = [{"x": noise(300, element), "h": noise(13, element)} for _ in range(6)]
    for values, (at, special) in zip(inputs, itertools.product((0, 150, 299), (np.nan, np.inf))):
        values["x"][at] = special
    dsp.compare({
        "fir(x, h)": references.fir,
        "convolve(x, h)": references.convolve,
        "convolve(h, x)": references.convolve,
        "fir(x, [1.0, 0.0, 2.0])": lambda x: references.fir(x, [1, 0, 2]),
        "fir(x, hamming(31))": lambda x: references.fir(x, np.hamming(31)),
    }, inputs)


@pytest.mark.parametrize("element", REALS)
def test_lms(dsp, element):
    cases = {f"lms(x, d, mu, {n})": lambda x, d, mu, n=n: references.lms(x, d, mu, n)
             for n in (1, 5, 32, 67)}
    dsp.compare(cases | {
        "lms(x, d, mu = 0.01, taps = taps)": lambda x, d, taps: references.lms(x, d, 0.01, taps),
        "lms(x, d, 0, 4)": lambda x: like(x, np.zeros(len(x))),
    }, signals("x d", element, mu=0.005, taps=3))


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names an x86 processor")
@pytest.mark.parametrize("element", FLOATS)
def test_folded_kernel_of_a_processor_without_fused_multiply_add(dsp, element):
    taps = [[1.0, 2.0, 3.0, 2.0, 1.0], [1.0, 2.0, 2.0, 1.0], [1.0, 2.0, 0.0, -2.0, -1.0]]
    dsp.compare({f"fir(x, {h})": lambda x, h=h: references.fir(x, np.array(h, x.dtype))
                 for h in taps}, signals("x", element), levels=["-O2"], flags=["--cpu", "x86-64"])
