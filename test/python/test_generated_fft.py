"""Our own transform: each way to plan it, its accuracy beside FFTW's, and what fuses into it."""

import numpy as np
import pytest
from scipy import fft, signal

from harness import assert_matches, like, noise

NATIVE = "--fft=native"


def fixed(**inputs):
    """The types that fix the lengths of these inputs."""
    names = {"float32": "f32", "float64": "f64", "complex64": "cf32", "complex128": "cf64"}
    return {name: f"{names[x.dtype.name]}{list(x.shape)}" for name, x in inputs.items()}


def four_kinds(points):
    """Each transform of the real x and the complex z, which have that many points."""
    def wide(function, name):
        if name == "x":
            return lambda x: like(x, function(x.astype(np.float64)))
        return lambda z: like(z, function(z.astype(np.complex128)))
    return {"fft(z)": wide(fft.fft, "z"), "ifft(z)": wide(fft.ifft, "z"),
            "rfft(x)": wide(fft.rfft, "x"),
            f"irfft(z, {points})": wide(lambda z: fft.irfft(z, z.shape[-1]), "z")}


# One butterfly; narrow vectors; overlapping vectors; a prime radix; a chirp; many passes.
@pytest.mark.parametrize("element, points", [
    ("f32", 1), ("f64", 2), ("f32", 13), ("f32", 30), ("f64", 81), ("f32", 17 * 16), ("f32", 74),
    ("f64", 1009), ("f32", 1000), ("f32", 16384)])
def test_known_length(dsp, element, points):
    inputs = {"x": noise(points, element), "z": noise(points, "c" + element)}
    dsp.compare(four_kinds(points), [inputs], types=fixed(**inputs), flags=[NATIVE], levels=["-O2"])


@pytest.mark.parametrize("element, level", [("f32", "-O2"), ("f64", "-O2"), ("f32", "-O0")])
def test_run_time_length(dsp, element, level):
    lengths = (1, 2, 3, 8, 63, 64, 72, 128, 129, 131, 258, 840, 1001, 4096, 20000, 44100)
    dsp.compare(four_kinds("z.shape[-1]"),
                [{"x": noise((2, n), element), "z": noise((2, n), "c" + element)} for n in lengths],
                flags=[NATIVE], levels=[level])


@pytest.mark.parametrize("element, points", [("f32", 3), ("f32", 20), ("f64", 8)])
def test_batches_across_lanes(dsp, element, points):
    types = {"x": f"{element}[, {points}]", "z": f"c{element}[, {points}]"}
    dsp.compare(four_kinds(points),
                [{"x": noise((rows, points), element), "z": noise((rows, points), "c" + element)}
                 for rows in (0, 1, 8, 21)], types=types, flags=[NATIVE], levels=["-O2"])


def test_tables_too_long_to_be_constants(dsp):
    z = noise(70001, "cf32")
    dsp.compare({"fft(z)": lambda z: like(z, fft.fft(z.astype(np.complex128))),
                 "rfft(z.real, 1 << 21)[::1000]":
                 lambda z: like(z, fft.rfft(z.real.astype(np.float64), 1 << 21)[::1000])},
                [{"z": z}], types=fixed(z=z), flags=[NATIVE, "--disable=demand"], levels=["-O2"])


@pytest.mark.parametrize("element, points, is_known", [
    ("cf32", 1024, True), ("cf32", 1009, True), ("cf64", 1000, True), ("cf32", 44100, False),
    ("cf64", 4096, False)])
def test_error_is_within_twice_that_of_fftw(dsp, element, points, is_known):
    z = noise(points, element)
    exact = fft.fft(z.astype(np.clongdouble))
    program = f"def main(z: {element}[{points if is_known else ''}]) {{ return fft(z); }}"
    ours, theirs = (np.linalg.norm(dsp.run(program, {"z": z}, flag, results=1).results[0] - exact)
                    for flag in (NATIVE, "--fft=fftw"))
    assert 0 < ours < 2 * theirs


def test_window_and_magnitude_fuse(dsp):
    program = "def main(x: f32[, 256]) { return abs(rfft(x * hann(256))); }"
    x = noise((5, 256), "f32")
    outcome = dsp.run(program, {"x": x}, "--explain", results=1)
    assert "computes its input as it loads it" in outcome.stderr
    assert "as the transform stores its result" in outcome.stderr
    assert_matches(outcome.results[0], np.float32(abs(fft.rfft(x * signal.windows.hann(256)))))


def test_what_is_used_twice_or_out_of_place_does_not_fuse(dsp):
    inputs = {"z": noise(64, "cf64"), "h": noise(64, "cf64", 1)}
    dsp.compare({"ifft(fft(z * h) * h) + z * h":
                 lambda z, h: fft.ifft(fft.fft(z * h) * h) + z * h,
                 "fft(z)[::-1] * h": lambda z, h: fft.fft(z)[::-1] * h,
                 "fft(h)[:9] * 2": lambda h: fft.fft(h)[:9] * 2,
                 "fft(z + 1) * fft(h + 1)": lambda z, h: fft.fft(z + 1) * fft.fft(h + 1)},
                [inputs], types=fixed(**inputs), levels=["-O2"])


def test_a_segment_that_shrinks_to_a_short_signal(dsp):
    dsp.compare({"welch(x, nperseg = 128).1":
                 lambda x: signal.welch(x, nperseg=min(128, len(x)))[1]},
                [{"x": noise(n)} for n in (5, 127, 128, 3000)], flags=[NATIVE], levels=["-O2"])


@pytest.mark.parametrize("length", ["1009", ""])
def test_an_object_needs_only_libm(dsp, length):
    dsp.build(f"def main(x: f32[{length}]) {{ return rfft(x); }}", "spectrum.o")
    needed = set(dsp.execute("nm", "-u", "spectrum.o").printed)
    assert needed <= {"U", "memcpy", "memmove", "memset"}


# Rows in lanes; pairs of samples; run-time lengths that are paired, and that are not.
@pytest.mark.parametrize("points, lengths", [("30", [30]), ("256", [256]), ("n", [6, 256, 1000])])
def test_first_and_middle_bins_are_real(dsp, points, lengths):
    def with_meaningless_parts(n):
        z = noise((11, n // 2 + 1), "cf32")
        z.imag[:, [0, -1]] = np.nan
        return z

    dsp.compare({f"angle(rfft(x, {points}))[:, [0, -1]]":
                 lambda x: like(x, np.angle(fft.rfft(x))[:, [0, -1]]),
                 f"irfft(z, {points})": lambda z: fft.irfft(np.nan_to_num(z))},
                [{"x": noise((11, n), "f32"), "z": with_meaningless_parts(n), "n": n}
                 for n in lengths], flags=[NATIVE], levels=["-O2"])


@pytest.mark.parametrize("call", [
    "fft(x[x > 0])", "irfft(rfft(x[:i64(x[0])]))", "convolve(x, h[h > 0])",
    "fir(sin(fir(x, h + 1)), h)[k:2 * k]"])
def test_lengths_from_data_have_a_bound(dsp, call):
    dsp.build(f"def main(x: f32[], h: f32[], k: i64) {{ return {call}; }}", "bounded.o")
