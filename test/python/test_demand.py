"""Only the elements that are used are computed, and they are the same as without that."""

import numpy as np
import pytest
from scipy import fft, signal

from harness import FLOATS, like, main_returning, noise, signals
from references import convolve, fir, lms, widen

OPTIMISED = ("-O2",)
OFF = ["--disable=demand"]


def smooth(x):
    return like(x, signal.lfilter([0.5], [1, -0.5], widen(x))) if len(x) else x


def resampled(x, h):
    return like(x, signal.upfirdn(widen(h), widen(x), 3, 2)) if len(x) else x


SLICES = {
    "fir(x, h)[100:200]": lambda x, h: fir(x, h)[100:200],
    "(abs(convolve(x, h)) + 1)[-10:]": lambda x, h: (abs(convolve(x, h)) + 1)[-10:],
    "fir(sin(fir(x, h + 1)), h)[k:2 * k]":
        lambda x, h, k: fir(np.sin(fir(x, h + 1)), h)[k:2 * k],
    "upfirdn(h, x, 3, 2)[k:][5:400]": lambda x, h, k: resampled(x, h)[k:][5:400],
    "lfilter([0.5], [1, -0.5], fir(x, h * h))[3:k]": lambda x, h, k: smooth(fir(x, h * h))[3:k],
    "lms(x, x * x, 0.001, 4)[:50]": lambda x: lms(x, x * x, 0.001, 4)[:50],
    "fft(x)[2:5]": lambda x: fft.fft(x)[2:5] if len(x) else x + 0j,
}

ELEMENTS = {
    "fir(x, h)[k]": lambda x, h, k: fir(x, h)[k],
    "convolve(x, h)[[0, 30, -1]]": lambda x, h: convolve(x, h)[[0, 30, -1]],
    "upfirdn(h, x, 3, 2)[k]": lambda x, h, k: resampled(x, h)[k],
    "lfilter([0.5], [1, -0.5], x)[k]": lambda x, k: smooth(x)[k],
    "abs(fft(x))[[0, 3, -9]]": lambda x: abs(fft.fft(x))[[0, 3, -9]],
    'ifft(2 * x, norm = "ortho")[k]': lambda x, k: fft.ifft(2 * x, norm="ortho")[k],
}


def inputs(element, lengths):
    return signals("x", element, lengths, h=noise(23, element, 1) / 8, k=40)


@pytest.mark.parametrize("flags", [(), OFF, ["--cpu=x86-64"]], ids=str)
def test_slices(dsp, flags):
    dsp.compare(SLICES, inputs("f32", (0, 1, 3, 41, 101, 150, 2003)), levels=OPTIMISED, flags=flags)


@pytest.mark.parametrize("element, flags", [*((element, ()) for element in FLOATS), ("f32", OFF)])
def test_elements(dsp, element, flags):
    dsp.compare(ELEMENTS, inputs(element, (41, 63, 64, 65, 1009, 20000)), levels=OPTIMISED,
                flags=flags)


@pytest.mark.parametrize("expression", [*SLICES, *ELEMENTS])
def test_fires(dsp, expression):
    program = dsp.write("p.dsp", main_returning([expression], inputs("f32", [1])[0]))
    outcome = dsp.tool(program, "--emit=mlir", "--explain")
    assert "demand" in outcome.fired and "dsp.dft" not in outcome.stdout


@pytest.mark.parametrize("body", [
    "let y = fir(x, [1, 2, 4]); return y[:10], sum(y);",
    "return fir(x, [1, 2, 4])[1:];",
    "return fft(x)[:100];",
    "return lfilter([1], [1, 0.5], x)[-1];",
    "let y, z = lfilter([1], [1, 0.5], x, zi = [0]); return y[:10], z;",
    "let X = fft(x); var s = 0.0; for i in 0..len(x) { s += abs(X[i]); } return s;",
])
def test_stays_out(dsp, body):
    program = dsp.write("p.dsp", f"def main(x: f32[]) {{ {body} }}")
    assert "demand" not in dsp.tool(program, "--emit=mlir", "--explain").fired


@pytest.mark.parametrize("element", ["f32", "f64"])
def test_bins_of_a_long_signal_are_as_accurate_as_the_transform(dsp, element):
    x = noise(1000003, element)
    bins = [1, 333333, 499999]
    result, = dsp.run(main_returning([f"rfft(x)[{bins}]"], {"x": x}), {"x": x}, results=1).results
    turns = np.outer(bins, np.arange(len(x))) % len(x) / len(x)
    exact = (np.exp(-2j * np.pi * turns) * x).sum(axis=1)
    assert abs(result - exact).max() < 8 * np.finfo(x.dtype).eps * np.sqrt(len(x))


@pytest.mark.parametrize("array", ["fir(x, [1, 2])", "abs(fft(x))", "lfilter([1], [1, 0.5], x)"])
def test_an_index_is_still_checked(dsp, array):
    program = f"def main(x: f32[], k: i64) {{ return {array}[k]; }}"
    dsp.run(program, {"x": noise(9, "f32"), "k": 9}, status=1).assert_error("out of range")


def test_the_work_area_is_bounded(dsp):
    program = main_returning([*SLICES, *ELEMENTS], inputs("f32", [1])[0], {"h": "f32[23]"})
    dsp.build(program, "program.o")
