"""The kernel of upfirdn, and the theorem that makes one of a filter and a change of rate."""

import numpy as np
import pytest
from scipy import signal
from scipy.io import wavfile

from harness import FLOATS, like, main_returning, noise, signals
from references import convolve, fir, upsample, widen

OPTIMISED = ("-O2",)

# Around the ends of blocks and tiles too.
LENGTHS = (0, 1, 2, 9, 95, 96, 97, 587, 882, 883, 1021, 1024, 1765, 9001)


def upfirdn(h, x, up, down):
    """The sum of just the terms that exist. scipy pads the taps with zeros."""
    length = ((len(x) - 1) * up + len(h) - 1) // down + 1 if len(x) else 0
    y = np.zeros(length, widen(x).dtype)
    time = np.arange(length) * down
    for lag in range(-(-len(h) // up)):
        n, k = time // up - lag, time % up + lag * up
        exists = (n >= 0) & (n < len(x)) & (k < len(h))
        y[exists] += widen(h)[k[exists]] * widen(x)[n[exists]]
    return y.astype(x.dtype)


def design(x, taps):
    return like(x, signal.firwin(taps, 0.3))


@pytest.mark.parametrize("element, flags", [
    *((element, ()) for element in FLOATS), ("f32", ["--cpu=x86-64"]), ("cf64", ["--cpu=x86-64"])])
def test_constant_taps(dsp, element, flags):
    def reference(taps, up, down):
        return lambda x: upfirdn(design(x, taps), x, up, down)
    shapes = ((3201, 160, 147), (161, 1, 8), (31, 3, 1), (25, 4, 6), (3, 7, 2), (5, 1, 50))
    dsp.compare({f"upfirdn(firwin({taps}, 0.3), x, {up}, {down})": reference(taps, up, down)
                 for taps, up, down in shapes},
                signals("x", element, LENGTHS), levels=OPTIMISED, flags=flags)


@pytest.mark.parametrize("element", FLOATS)
def test_open_taps_and_factors(dsp, element):
    runs = ((0, 5, 2, 3), (1, 1, 1, 1), (40, 700, 1, 3), (3001, 97, 7, 5), (2000, 64, 6, 4),
            (700, 3, 64, 1), (30011, 4000, 1501, 1249), (3, 9, 70001, 1), (150000, 9, 1, 70001))
    dsp.compare({"upfirdn(h, x, up, down)": upfirdn,
                 "upfirdn(h, x, 1, 4)": lambda h, x: upfirdn(h, x, 1, 4),
                 "upfirdn(h, x, 5, 3)": lambda h, x: upfirdn(h, x, 5, 3),
                 "upfirdn(real(h), x, 2, 3)": lambda h, x: upfirdn(h.real, x, 2, 3)},
                [{"x": noise(n, element), "h": noise(taps, element, 1), "up": up, "down": down}
                 for n, taps, up, down in runs], levels=OPTIMISED)


def test_constant_complex_taps(dsp):
    taps = like(noise(1, "cf32"), np.exp(0.3j * np.arange(45)))
    dsp.compare({"upfirdn(exp(0.3j * arange(45)), x, 3, 2)": lambda x: upfirdn(taps, x, 3, 2)},
                signals("x", "cf32", (1, 50, 3001)), levels=OPTIMISED)


def test_a_constant_table_serves_any_offset(dsp):
    def reference(up, down):
        return lambda x, k: fir(upsample(x, up), design(x, 61))[k::down]
    dsp.compare({f"fir(upsample(x, {up}), firwin(61, 0.3))[k::{down}]": reference(up, down)
                 for up, down in ((7, 5), (6, 4), (1, 3))},
                [{"x": noise(1500, "f32"), "k": k} for k in (*range(8), 1001, 20000)],
                levels=OPTIMISED)


def test_what_is_not_finite_spreads_no_further(dsp):
    x, h = noise(5000, "f32"), noise(50, "f32", 1)
    spoilt, infinite = x.copy(), h.copy()
    spoilt[[0, 100, 2500, 4999]] = np.nan, np.inf, -np.inf, np.nan
    infinite[7] = np.inf
    dsp.compare({"upfirdn(h, x, 8, 7)": lambda h, x: upfirdn(h, x, 8, 7),
                 "upfirdn(h, x, 1, 8)": lambda h, x: upfirdn(h, x, 1, 8)},
                [{"x": spoilt, "h": h}, {"x": x, "h": infinite}], levels=OPTIMISED)


REWRITTEN = {
    "downsample(fir(x, h), 4)": lambda x, h: fir(x, h)[::4],
    "fir(x, h)[2::k]": lambda x, h, k: fir(x, h)[2::k],
    "abs(convolve(h, x))[3:-2:5]": lambda x, h: abs(convolve(x, h))[3:-2:5],
    "fir(upsample(x, k), h)": lambda x, h, k: fir(upsample(x, k), h),
    "convolve(h, -upsample(x, 2) / 3)": lambda x, h: convolve(-upsample(x, 2) / 3, h),
    "downsample(3 * fir(2 * upsample(x, 3), h), 2)": lambda x, h: 6 * fir(upsample(x, 3), h)[::2],
}


def rewritten_inputs(element):
    return signals("x", element, (0, 1, 2, 101, 2003), h=noise(23, element, 1), k=3)


@pytest.mark.parametrize("element, flags", [
    ("f32", ()), ("cf64", ["--disable=filter-merge"]), ("f32", ["--disable=polyphase"])])
def test_polyphase_keeps_phase_and_length(dsp, element, flags):
    dsp.compare(REWRITTEN, rewritten_inputs(element), levels=OPTIMISED, flags=flags)


@pytest.mark.parametrize("expression", REWRITTEN)
def test_polyphase_fires(dsp, expression):
    text = dsp.emit(main_returning([expression], rewritten_inputs("f32")[0]), "mlir")
    assert "dsp.upfirdn" in text and "dsp.conv" not in text and "sample %" not in text


@pytest.mark.parametrize("body", [
    "let y = fir(x, h); return y, y[::2];",
    "return fir(upsample(x, 2) + 1, h);",
    "return fir(upsample(x, 2), [1.0, inf, 2.0]);",
    "return fir(x, firwin(2001, 0.3))[::2];",
])
def test_polyphase_stays_out(dsp, body):
    assert "dsp.upfirdn" not in dsp.emit(f"def main(x: f32[], h: f32[]) {{ {body} }}", "mlir")


def test_the_work_area_is_bounded(dsp):
    dsp.build(main_returning(REWRITTEN, rewritten_inputs("f32")[0]), "program.o")


@pytest.mark.parametrize("expression, rate", [
    ("fir(x, [0.5, 0.25])[1::4]", 2000),
    ("convolve([0.5, 0.25], upsample(x, k))[::2]", 12000),
    ("upfirdn([0.5, 0.25], x, 3, 2)[10:50]", 12000),
])
def test_the_rate_of_audio_follows(dsp, expression, rate):
    wavfile.write(dsp / "in.wav", 8000, noise(120, "f32") / 8)
    source = dsp.write("p.dsp", f"def main(x: f32[], k: i64) {{ return {expression}; }}")
    for program in (source, dsp.write("p.mlir", dsp.emit(source, "mlir"))):
        dsp.run(program, {"x": "in.wav", "k": 3}, "-o", "out.wav")
        assert wavfile.read(dsp / "out.wav")[0] == rate
