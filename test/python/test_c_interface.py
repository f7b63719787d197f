"""Objects and libraries, called from C through their generated headers."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import fft, signal

import references
from harness import LENGTHS, OUTER_LEVELS, assert_matches, noise

CC = os.environ.get("CC", "cc")

PRELUDE = r"""
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GUARD = 256, DIRT = 0xff }; /* Dirt reads as NaN. */

/* `size` dirty bytes, `skew` past a 64-byte boundary, between two guards. */
void *guarded(size_t size, size_t skew) {
  size_t total = (GUARD + skew + size + GUARD + 63) / 64 * 64;
  return (char *)memset(aligned_alloc(64, total), DIRT, total) + GUARD + skew;
}

void check_guards(const void *block, size_t size) {
  const unsigned char *bytes = block;
  for (int i = 0; i < GUARD; i++)
    assert(bytes[-1 - i] == DIRT && bytes[size + i] == DIRT);
}
"""

# Filters in.f32 into out.f32, twice over the same work area, through the least aligned pointers.
FILTER_A_FILE = r"""
  static float samples[8192];
  size_t n = fread(samples, sizeof(float), 8192, fopen("in.f32", "rb"));
  size_t in_size = n * sizeof(float), out_size = unit_result_len(n) * sizeof(float);
  size_t work_size = unit_work_size(n);
  float *x = memcpy(guarded(in_size, sizeof(float)), samples, in_size);
  float *y = guarded(out_size, 3 * sizeof(float));
  void *work = guarded(work_size, 0);
  for (int turn = 0; turn < 2; turn++)
    assert(unit(x, n, y, work_size ? work : NULL) == 0);
  assert(memcmp(x, samples, in_size) == 0);
  check_guards(x, in_size);
  check_guards(y, out_size);
  check_guards(work, work_size);
  fwrite(y, 1, out_size, fopen("out.f32", "wb"));
"""

LOW_PASS = "return fir(x, firwin(31, 0.3));"


def low_pass(x):
    return references.fir(x, signal.firwin(31, 0.3))


# The bodies of functions of x that need no FFTW, with their references.
HEAP_FREE = {
    "elementwise": ("return sin(x) * 2 + 1;", lambda x: np.sin(x) * 2 + 1),
    "filter": (LOW_PASS, low_pass),
    "temporaries": (
        "let y = convolve(upsample(x, 2), [1.0, 2.0, 4.0]); return fir(reverse(y), [1, 3])[::3];",
        lambda x: references.fir(references.convolve(references.upsample(x, 2), [1, 2, 4])[::-1],
                                 [1, 3])[::3]),
    "written copy": ("var y = x; y[::2] = 0; return y + x;",
                     lambda x: np.where(np.arange(len(x)) % 2, 2 * x, x)),
    "carried array": ("var y = x; for i in 0..len(x) % 4 { y = reverse(y) + 1; } return y;",
                      lambda x: (x[::-1] if len(x) % 2 else x) + len(x) % 4),
    "adaptive": ("return lms(x, delay(x, 1), 0.01, 8);",
                 lambda x: references.lms(x, references.delay(x, 1), 0.01, 8)),
}


def function_of_x(body):
    return f"def main(x: f32[]) {{ {body} }}"


def link_caller(dsp, statements, *libraries):
    """Builds ./caller from the statements of its main. Each header comes first, and twice."""
    includes = "".join(f'#include "{Path(library).stem}.h"\n' for library in libraries * 2)
    dsp.write("caller.c", f"{includes}{PRELUDE}\nint main(void) {{\n{statements}\n}}\n")
    dsp.execute(CC, "-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "caller.c",
                *[dsp / library for library in libraries], "-lfftw3", "-lfftw3f", "-lm",
                "-o", "caller")


def check_filter(dsp, library, reference, lengths=LENGTHS):
    link_caller(dsp, FILTER_A_FILE, library)
    for n in lengths:
        x = noise(n, "f32")
        x.tofile(dsp / "in.f32")
        dsp.run_built("caller")
        assert_matches(np.fromfile(dsp / "out.f32", np.float32), reference(x), label=f"length {n}")


def symbols(dsp, *options):
    return set(dsp.execute("nm", "--format=just-symbols", *options, "unit.o").printed)


@pytest.mark.parametrize("level", OUTER_LEVELS)
@pytest.mark.parametrize("name", HEAP_FREE)
def test_object_stays_within_its_buffers_and_never_allocates(dsp, name, level):
    body, reference = HEAP_FREE[name]
    dsp.build(function_of_x(body), "unit.o", level)
    check_filter(dsp, "unit.o", reference)
    assert not [symbol for symbol in symbols(dsp, "--undefined-only")
                if re.search("alloc|memalign|free|abort|fftw", symbol)]
    exported = symbols(dsp, "--defined-only", "--extern-only")
    assert {symbol.split("_")[0] for symbol in exported} == {"unit"}


@pytest.mark.parametrize("library", ["unit.a", "unit.so"])
def test_library(dsp, library):
    dsp.build(function_of_x(LOW_PASS), library)
    check_filter(dsp, library, low_pass)


@pytest.mark.parametrize("library", ["unit.o", "unit.so"])
def test_transform_links_with_fftw(dsp, library):
    dsp.build(function_of_x("return abs(rfft(x));"), library, "--fft=fftw")
    check_filter(dsp, library, lambda x: abs(fft.rfft(x)), LENGTHS[1:])
    assert "FFTW" in (dsp / "unit.h").read_text()


def test_destroy_frees_the_plans_and_calls_may_follow(dsp):
    dsp.build(function_of_x("return rfft(x);"), "unit.o", "--fft=fftw")
    assert "fftwf_destroy_plan" in symbols(dsp, "--undefined-only")
    link_caller(dsp, """
        float x[] = {1, 2, 3, 4}, y[6];
        for (int turn = 0; turn < 2; turn++) {
          assert(unit(x, 4, y, guarded(unit_work_size(4), 0)) == 0 && y[0] == 10);
          unit_destroy();
        }
    """, "unit.o")
    dsp.run_built("caller")


# A program, the arguments of its build, and C statements that assert how it is called.
SIGNATURES = {
    "default is fixed": ("def main(x: f32[], gain: f64 = 2) { return x * gain; }", [], """
        float x[] = {1, 2}, y[2];
        assert(unit(x, 2, y, guarded(unit_work_size(2), 0)) == 0);
        assert(y[0] == 2 && y[1] == 4);
    """),
    "arguments are fixed": (
        "def main(x: f32[], h: f32[], gain: f64 = 2) { return fir(x, h) * gain; }",
        ["h=[1,10]", "gain=3"], """
        float x[] = {1, 2}, y[2];
        assert(unit(x, 2, y, guarded(unit_work_size(2), 0)) == 0);
        assert(y[0] == 3 && y[1] == 36);
    """),
    "a bound that would wrap": (
        "def main(x: i64[]) { return cumsum(arange(4 * clip(x[0], 0, 2^62)))[-1]; }", [], """
        assert(unit_work_size(1) > (size_t)1 << 48);
    """),
    "open scalars": (
        "def main(x: f32[], k: i64, gain: f64 = 2) { return upsample(x, k) * gain; }",
        ["--runtime", "gain"], """
        float x[] = {1, 2}, y[6];
        assert(unit_result_len(2, 3, 0.5) == 6);
        assert(unit(x, 2, 3, 0.5, y, guarded(unit_work_size(2, 3, 0.5), 0)) == 0);
        assert(y[0] == 0.5 && y[1] == 0 && y[3] == 1);
    """),
    "entry": ("def main() { return 0; }\ndef negate(x: i16[]) { return -x; }",
              ["--entry", "negate"], """
        int16_t x[] = {1, -2}, y[2];
        assert(unit(x, 2, y, guarded(unit_work_size(2), 0)) == 0);
        assert(y[0] == -1 && y[1] == 2);
    """),
    "fixed shapes": ("def main(x: f64[3]) { return reverse(x); }", [], """
        double x[] = {1, 2, 3}, y[3];
        assert(unit_result_len() == 3);
        assert(unit(x, y, guarded(unit_work_size(), 0)) == 0);
        assert(y[0] == 3 && y[2] == 1);
    """),
    "two run-time axes": ("def main(x: f32[,]) { return sum(x, axis = 0); }", [], """
        float x[] = {1, 2, 3, 10, 20, 30}, y[3];
        assert(unit_result_len(2, 3) == 3);
        assert(unit(x, 2, 3, y, guarded(unit_work_size(2, 3), 0)) == 0);
        assert(y[0] == 11 && y[2] == 33);
    """),
    "interleaved complex": ("def main(x: cf32[]) { return x * 1j; }", [], """
        float x[] = {1, 2, 3, 4}, y[4];
        assert(unit_result_len(2) == 2);
        assert(unit((void *)x, 2, (void *)y, guarded(unit_work_size(2), 0)) == 0);
        assert(y[0] == -2 && y[1] == 1 && y[2] == -4 && y[3] == 3);
    """),
    "several results": ("def main(x: f32[]) { return x[::2], sum(x); }", [], """
        float x[] = {1, 2, 3}, even[2], total;
        assert(unit_result0_len(3) == 2 && unit_result1_len(3) == 1);
        assert(unit(x, 3, even, &total, guarded(unit_work_size(3), 0)) == 0);
        assert(even[0] == 1 && even[1] == 3 && total == 6);
    """),
    "length that depends on the data": ("def main(x: f32[]) { return x[:sum(x > 0)]; }", [], """
        float x[] = {5, -1, 7, -2};
        size_t size = unit_result_len(4) * sizeof(float), count;
        float *y = guarded(size, 0);
        assert(unit_result_len(4) >= 4);
        assert(unit(x, 4, y, &count, guarded(unit_work_size(4), 0)) == 0);
        assert(count == 2 && y[0] == 5 && y[1] == -1);
        check_guards(y, size);
    """),
    "failed checks": ("def main(a: f32[], b: f32[], i: i64) { return a + b * a[i]; }", [], """
        float a[] = {1, 2, 3}, y[3];
        assert(unit(a, 3, a, 2, 0, y, guarded(unit_work_size(3, 2, 0), 0)) < 0);
        assert(unit(a, 3, a, 3, 3, y, guarded(unit_work_size(3, 3, 3), 0)) < 0);
        assert(unit(a, 3, a, 3, 1, y, guarded(unit_work_size(3, 3, 1), 0)) == 0);
        assert(y[2] == 9);
    """),
}


@pytest.mark.parametrize("name", SIGNATURES)
def test_signature(dsp, name):
    program, arguments, statements = SIGNATURES[name]
    dsp.build(program, "unit.o", *arguments)
    link_caller(dsp, statements, "unit.o")
    assert dsp.run_built("caller").stderr == ""


def test_name_lets_two_objects_link_together(dsp):
    program = function_of_x("return abs(fft(x));")
    dsp.build(program, "unit.o")
    dsp.build(program, "second.o", "--name", "spectrum")
    link_caller(dsp, """
        float x[] = {1, 2}, y[2], z[2];
        assert(unit(x, 2, y, guarded(unit_work_size(2), 0)) == 0);
        assert(spectrum(y, 2, z, guarded(spectrum_work_size(2), 0)) == 0);
        printf("%g %g", z[0], z[1]);
    """, "unit.o", "second.o")
    assert dsp.run_built("caller").printed == ["4", "2"]


def test_length_without_a_bound_runs_but_makes_no_object(dsp):
    program = "def main(x: f32[]) {\n  return ones(i64(x[0]));\n}\n"
    assert_matches(dsp.run(program, {"x": "[3]"}, results=1).results[0], np.ones(3))
    dsp.build(program, "unit.o", status=1).assert_error("bound", line=2)
    assert not (dsp / "unit.o").exists()


@pytest.mark.parametrize("body, expected", [
    ("var v = x; var i = 0; while i < 3 { i += 1; v = upsample(v, 2); } return v;",
     lambda x: references.upsample(x, 8)),
    ("var v = x; for i in 0..3 { if len(v) > 4 * len(x) + 100 { break; } v = upsample(v, 2); }"
     "return v;", lambda x: references.upsample(x, 8)),
], ids=["while", "for with break"])
def test_array_that_grows_in_a_counting_loop_has_a_bound(dsp, body, expected):
    dsp.build(function_of_x(body), "unit.o")
    check_filter(dsp, "unit.o", expected)


@pytest.mark.parametrize("output, pattern", [
    ("main.o", "cannot be the name"), ("exp.o", "C library"), ("program.dsp", "own source")])
def test_output_that_would_do_harm_is_refused(dsp, output, pattern):
    program = function_of_x("return exp(x);")
    dsp.build(program, output, status=1).assert_error(pattern)
    assert [path.name for path in dsp.directory.iterdir()] == ["program.dsp"]
    assert (dsp / "program.dsp").read_text() == program
