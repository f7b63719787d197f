"""Long filters run by overlap-save or as fast FIRs, and nobody can tell but by the time."""

import numpy as np
import pytest
from scipy import signal

from harness import AVX2_AT_MOST, COMPLEXES, assert_matches, like, noise
from recordings import speech


def causal(x, h):
    wide = np.result_type(x, np.float64)
    return like(x, signal.lfilter(h.astype(wide), 1, x.astype(wide))) if len(x) else x


@pytest.mark.parametrize("taps, fires", [(15, False), (255, True), (4095, True)])
def test_chosen_by_cost(dsp, taps, fires):
    program = f"def main(x: f32[]) {{ return fir(x, firwin({taps}, 0.2)); }}"
    outcome = dsp.run(program, {"x": speech()}, "--explain", results=1)
    assert ("fast-convolution" in outcome.fired) == fires
    assert_matches(outcome.results[0], causal(speech(), signal.firwin(taps, 0.2)))


@pytest.mark.parametrize("flag", ["--disable=fast-convolution", "--strict-fp"])
def test_can_be_turned_off(dsp, flag):
    program = "def main(x: f32[]) { return fir(x, firwin(255, 0.2)); }"
    assert "fast-convolution" not in dsp.run(program, {"x": speech()}, "--explain", flag).fired


@pytest.mark.parametrize("element", ["f32", "cf64"])
def test_known_number_of_taps(dsp, element):
    h = noise(200, element, 1)
    dsp.compare({"fir(x, h)": causal,
                 "fir(x, firwin(301, 0.3))": lambda x: causal(x, signal.firwin(301, 0.3))},
                [{"x": noise(n, element), "h": h} for n in (0, 1, 199, 823, 1632, 1633, 9001)],
                types={"h": f"{element}[200]"}, levels=["-O2"])


@pytest.mark.parametrize("element", ["f64", "cf32"])
def test_two_run_time_lengths(dsp, element):
    def reference(mode):
        return lambda x, h: like(x, signal.convolve(x.astype(np.result_type(x, float)), h, mode))
    dsp.compare({f'convolve(x, h, "{mode}")': reference(mode) for mode in ("full", "valid")},
                [{"x": noise(n, element), "h": noise(taps, element, 1)}
                 for n, taps in ((40000, 3), (5000, 300), (300, 5000), (3001, 3000), (1, 900))],
                levels=["-O2"])


@pytest.mark.parametrize("taps", ["200", ""])
@pytest.mark.parametrize("spoiler", [np.nan, np.inf])
def test_one_bad_sample_spoils_only_its_outputs(dsp, taps, spoiler):
    h = noise(200, "f32", 1)
    program = f"def main(x: f32[], h: f32[{taps}]) {{ return fir(x, h); }}"
    signals = [noise(n, "f32") for n in (1000, 50000)]
    clean = [causal(x, h) for x in signals]
    for x in signals:
        x[100] = spoiler
    for (y,), expected in zip(dsp.run_each(program, [{"x": x, "h": h} for x in signals]), clean):
        assert np.array_equal(np.flatnonzero(~np.isfinite(y)), np.arange(100, 300))
        assert_matches(y[np.isfinite(y)], expected[np.isfinite(y)])


# Without fused multiply-add, or without transforms, a middling filter is three of half its length.
FAST_FIRS = [("f32", 24, "--cpu=x86-64"), ("f64", 101, "--disable=fast-convolution"),
             ("cf32", 100, "--disable=fast-convolution"),
             ("cf64", 101, "--disable=fast-convolution")]


def chirp_filter(element, taps):
    """A program with constant taps that have no symmetry, and those taps."""
    turn = "exp(1j * k)" if element in COMPLEXES else "1"
    program = f"""def main(x: {element}[]) {{
                    let k = arange({taps});
                    return fir(x, {element}(cos(k * k) * {turn}));
                  }}"""
    k = np.arange(taps)
    return program, np.cos(k * k) * (np.exp(1j * k) if element in COMPLEXES else 1)


@pytest.mark.parametrize("element, taps, flag", FAST_FIRS)
def test_fast_fir(dsp, element, taps, flag):
    program, h = chirp_filter(element, taps)
    assert "fast-fir" in dsp.build(program, "program", *AVX2_AT_MOST, flag, "--explain").fired
    for n in (0, 1, 255, 256, 257, 1536, 4099):
        x = noise(n, element)
        assert_matches(dsp.run_built("program", {"x": x}, results=1).results[0], causal(x, h))

    expected = causal(x, h)
    for place, spoiler in ((0, np.nan), (1535, np.inf), (2500, np.nan)):
        x[place] = spoiler
        expected[place:place + taps] = np.nan
    y, = dsp.run_built("program", {"x": x}, results=1).results
    assert_matches(np.where(np.isfinite(y), y, np.nan), expected)


@pytest.mark.parametrize("taps, flag", [(8, "--disable=fast-convolution"),
                                        (100, "--disable=fast-convolution,fast-fir")])
def test_fast_fir_is_left_out(dsp, taps, flag):
    program, _ = chirp_filter("f32", taps)
    assert "fast-fir" not in dsp.build(program, "filter.o", flag, "--explain").fired
