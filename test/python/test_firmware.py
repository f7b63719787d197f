"""What a microcontroller needs: a true account of memory, 32-bit indices, and no doubles."""

import re

import numpy as np
import pytest
from scipy import fft, signal

import cross
from harness import ROOT, assert_matches, like, noise

EXAMPLE = ROOT / "examples/firmware.dsp"
SECTIONS = signal.butter(4, 0.2, output="sos")
M4 = cross.TARGETS["cortex-m4"].flags


def footprint(outcome):
    sizes = re.findall(r"(code|constants|state|stack) (\d+) bytes", outcome.stderr)
    return {name: int(size) for name, size in sizes}


def spectra(x):
    frames = signal.sosfilt(SECTIONS, x).reshape(-1, 256)
    return np.float32(abs(fft.rfft(frames * signal.get_window("hann", 256, fftbins=False)))).ravel()


@pytest.mark.parametrize("entry, macro", [("main", "WORK"), ("live", "STATE")])
def test_example_fits_in_16_kilobytes(dsp, entry, macro):
    sizes = footprint(dsp.build(EXAMPLE, "unit.o", *M4, "--entry", entry))
    assert len(sizes) == 4 and sum(sizes.values()) <= 16000
    assert cross.undefined_symbols(dsp) <= {"memcpy", "memset"}

    text, data, bss = map(int, dsp.execute("arm-none-eabi-size", "unit.o").printed[6:9])
    assert (data, bss) == (0, 0)
    assert 0 <= text - sizes["code"] - sizes["constants"] <= 64  # the index for unwinding
    macros = dict(re.findall(r"#define UNIT_(\w+) (\d+)", (dsp / "unit.h").read_text()))
    names = "FOOTPRINT_CODE", "FOOTPRINT_CONSTANTS", f"{macro}_SIZE", "FOOTPRINT_STACK"
    assert [int(macros[name]) for name in names] == [*sizes.values()]


def test_example_runs(dsp):
    x = noise(1024, "f32")
    [y] = cross.function(dsp, "cortex-m4", EXAMPLE, [np.float32])({"x": x[:256]})
    assert_matches(y, spectra(x[:256]))
    live = cross.stream(dsp, "cortex-m4", EXAMPLE, np.float32, "--entry=live")
    assert_matches(live(x), spectra(x))


# The call runs over a pattern that lies just below the caller's frame.
@pytest.mark.parametrize("target", ["cortex-m4", "aarch64", "riscv64", "wasm32"])
def test_reported_stack_is_what_a_call_takes(dsp, target):
    reported = footprint(cross.build(dsp, target, EXAMPLE))["stack"]
    cross.link(dsp, target, """
  static float x[256] = {1, 2, 3}, y[129];
  volatile unsigned char *bottom = paint();
  unit(x, y, NULL);
  size_t untouched = 0;
  while (bottom[untouched] == 0xa5)
    untouched++;
  printf("%d\\n", (int)(DEPTH - untouched));""", """
enum { DEPTH = 16384 };
static volatile unsigned char *paint(void) {
  volatile unsigned char area[DEPTH], *volatile bottom = area;
  for (int i = 0; i < DEPTH; i++)
    area[i] = 0xa5;
  return bottom;
}""")
    used = int(cross.execute(dsp, target).stdout)
    assert reported - 512 <= used <= reported


def test_open_work_area_is_named(dsp):
    outcome = dsp.build("def main(x: f32[]) { return sort(x)[::2]; }", "unit.o", *M4)
    assert "unit_work_size() bytes, which depends on the arguments" in outcome.stderr


@pytest.mark.parametrize("expression, flags", [
    ("x * 0.3 / sqrt(len(x)), x - mean(x), std(x), norm(x), i16(x * 32767)", []),
    ("irfft(rfft(x)), fft(x, norm = \"ortho\"), abs(rfft(x, 512))[3]", []),
    ("sum(fir(x, firwin(31, 0.3))^2), resample_poly(x, 160, 147)", []),
    ("decimate(x, 4), unwrap(x), detrend(x), find_peaks(x, height = 0.1)", []),
    ("map(|f| abs(rfft(f * hann(64))), slide(64, 32, lfilter([0.1], [1, -0.9], x)))", ["--stream"]),
    ("convolve(sosfilt(butter(4, 0.2, output = \"sos\"), x), firwin(9, 0.3))", ["--stream"]),
    ("sosfilt(butter(4, 0.2, output = \"sos\"), convolve(x, firwin(9, 0.3)))", ["--stream"]),
])
def test_single_precision_has_no_doubles(dsp, expression, flags):
    outcome = dsp.build(f"def main(x: f32[]) {{ return {expression}; }}", "unit.o", *M4, *flags)
    assert outcome.diagnostics("warning") == []
    assert [name for name in cross.undefined_symbols(dsp) if not name.endswith("f")
            and name not in ("memcpy", "memset")] == []


@pytest.mark.parametrize("wave, reference", [
    ("cos(2 * pi * 1000 * n / 48000 + 0.3)", lambda n: np.cos(2 * np.pi * n / 48 + 0.3)),
    ("0.5 * sin(-pi * n)", lambda n: 0.5 * np.sin(-np.pi * n)),
    ("exp(-2j * pi * 0.37 * n)", lambda n: np.exp(-2j * np.pi * 0.37 * n)),
])
def test_oscillator_keeps_its_phase_without_doubles(dsp, wave, reference):
    program = f"def main(x: f32[]) {{ let n = arange(len(x)); return x * ({wave}); }}"
    x = noise(100000, "f32")
    expected = like(x, x * reference(np.arange(len(x))))
    [y] = cross.function(dsp, "cortex-m4", program, [expected.dtype])({"x": x})
    assert_matches(y, expected, ulps=8)
    assert cross.undefined_symbols(dsp) <= {"sinf", "cosf"}
    assert_matches(cross.stream(dsp, "cortex-m4", program, expected.dtype)(x), expected, ulps=8)
    assert cross.undefined_symbols(dsp) <= {"sinf", "cosf", "memset"}


def test_wave_that_is_scaled_up_near_its_zero_stays_accurate(dsp):
    program = """def main(x: f32[]) {
      let p = 1e-6 * arange(len(x));
      return x * where(p == 0, p, 1 / p * sin(p));
    }"""
    [y] = cross.function(dsp, "cortex-m4", program, [np.float32])({"x": np.ones(9, np.float32)})
    assert_matches(y, np.float32([0] + [1] * 8), ulps=1)


def test_state_in_single_precision_reaches_the_tail(dsp):
    program = """def main(x: f32[]) {
      return sosfilt(butter(4, 0.2, output = "sos"), convolve(x, firwin(9, 0.3)));
    }"""
    x = noise(700, "f32")
    expected = signal.sosfilt(SECTIONS, np.convolve(x, signal.firwin(9, 0.3)))
    assert_matches(cross.stream(dsp, "cortex-m4", program, np.float32)(x), np.float32(expected))


def test_doubles_in_a_loop_are_pointed_out(dsp):
    program = 'def main(x: f32[]) {\n  return sosfilt(butter(4, 0.0005, output = "sos"), x);\n}'
    [warning] = dsp.build(program, "unit.o", *M4).diagnostics("warning")
    assert (warning.line, warning.message) == (
        2, "this loop computes in f64, which the processor does in software")
    x = noise(500, "f32")
    [y] = cross.function(dsp, "cortex-m4", program, [np.float32])({"x": x})
    assert_matches(y, np.float32(signal.sosfilt(signal.butter(4, 0.0005, output="sos"), x)))
    assert dsp.build(program, "unit.o", *M4, "--disable=widen").diagnostics("warning") == []
    assert dsp.build(program, "unit.o", "--cpu=cortex-m7").diagnostics("warning") == []


def test_design_in_a_setter_stays_there(dsp):
    flags = (*M4, "--stream", "--runtime=cutoff")
    assert dsp.build(ROOT / "examples/lowpass.dsp", "unit.o", *flags).diagnostics("warning") == []
    functions = dsp.emit(ROOT / "examples/lowpass.dsp", "llvm", *flags).split("\ndefine ")[1:]
    running = [text for text in functions if not re.search(r"@\S*(setup|_set_|_init)", text)]
    assert any("fmul" in text for text in running)
    assert not any("double" in text.split("\n}")[0] for text in running)


@pytest.mark.parametrize("target", ["cortex-m4", "wasm32"])
def test_indices_have_32_bits(dsp, target):
    program = """
    def main(x: f32[]) {
      var y = fir(x, firwin(31, 0.3));
      for i in 1..len(x) { y[i] += y[i - 1] * f32(i % 7); }
      return y[::3];
    }"""
    code = dsp.emit(program, "llvm", *cross.TARGETS[target].flags)
    assert re.search(r"phi i32", code)
    assert re.findall(r"(?:phi|add|mul|[su]div|[su]rem|icmp \w+)(?: n[su]w)* i64.*", code) == []
