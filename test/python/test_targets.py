"""Every kernel on every kind of vector unit: run where this machine or qemu-user can run it."""

import platform
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import fft, signal

import references
from harness import MLIR_OPT, ROOT, assert_matches, host_has, noise
from test_c_interface import CC

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the host is x86-64 here")

CLANG = Path(MLIR_OPT).with_name("clang")

LENGTHS = (1000, 1031)
SECTIONS = signal.butter(4, 0.2, output="sos")


def turned(x):
    return x + 1j * x[::-1]


# Expressions of a real signal x, with their references.
KERNELS = {
    "sin(x) * exp(x / 4)": lambda x: np.sin(x) * np.exp(x / 4),
    "[sum(x * x), max(x), min(x)]": lambda x: [np.sum(x * x), x.max(), x.min()],
    "fir(x, firwin(15, 0.3))": lambda x: references.fir(x, signal.firwin(15, 0.3)),
    "fir(x, firwin(601, 0.3))": lambda x: references.fir(x, signal.firwin(601, 0.3)),
    "abs(fir(x + 1j * reverse(x), firwin(31, 0.3) * (1 + 2j)))":
        lambda x: abs(references.fir(turned(x), signal.firwin(31, 0.3) * (1 + 2j))),
    'sosfilt(butter(4, 0.2, output = "sos"), x)': lambda x: signal.sosfilt(SECTIONS, x),
    "lms(x, delay(x, 1), 0.01, 32)": lambda x: references.lms(x, references.delay(x, 1), 0.01, 32),
    "upfirdn(firwin(48, 0.3), x, 3, 2)": lambda x: signal.upfirdn(signal.firwin(48, 0.3), x, 3, 2),
    "abs(fft(x + 1j * reverse(x), 256))": lambda x: abs(fft.fft(turned(x), 256)),
    "abs(rfft(x))": lambda x: abs(fft.rfft(x)),
}
PROGRAM = f"def main(x: f32[]) {{ return {', '.join(KERNELS)}; }}"

# Reads in.f32, and writes each result to a file named by its number.
DRIVER = r"""
#include "unit.h"
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  static float x[4096], y[%d][8192];
  size_t n = fread(x, sizeof(float), 4096, fopen("in.f32", "rb"));
  int status = unit(x, n, %s, aligned_alloc(64, unit_work_size(n) + 64));
  %s
  return status;
}
""" % (len(KERNELS), ", ".join(f"y[{k}]" for k in range(len(KERNELS))),
       "\n  ".join(f'fwrite(y[{k}], sizeof(float), unit_result{k}_len(n), fopen("{k}", "wb"));'
                   for k in range(len(KERNELS))))

# The same for the code of --emit=llvm, which has the runtime's interface.
HOSTED_DRIVER = r"""
#include "lib/runtime/support.h"
#include <stdio.h>
#include <stdlib.h>

DspEntry dsp_entry;

void *dsp_reserve(DspCall *call, int64_t slot, int64_t count, int64_t size) {
  return aligned_alloc(64, count * size + 64);
}

int main(void) {
  static float x[4096];
  DspArray in = {x, {fread(x, sizeof(float), 4096, fopen("in.f32", "rb"))}}, y[%d];
  int status = dsp_entry(&(DspCall){0}, &in, y);
  for (int k = 0; k < sizeof y / sizeof *y; k++)
    fwrite(y[k].data, sizeof(float), y[k].shape[0], fopen((char[]){'0' + k, 0}, "wb"));
  return status;
}
""" % len(KERNELS)


def check_kernels(dsp, compiler, *emulator, driver=DRIVER):
    dsp.write("driver.c", driver)
    dsp.execute(compiler, "-static", f"-I{ROOT}", "driver.c", "unit.o", "-lm", "-o", "driver")
    for n in LENGTHS:
        x = noise(n, "f32")
        x.tofile(dsp / "in.f32")
        dsp.execute(*emulator, "./driver")
        for k, (expression, reference) in enumerate(KERNELS.items()):
            assert_matches(np.fromfile(dsp / str(k), np.float32),
                           np.asarray(reference(x), np.float32), label=f"{expression} of {n}")


def disassembly(dsp, objdump="objdump"):
    return dsp.execute(objdump, "-d", "unit.o").stdout


def test_sse2(dsp):
    dsp.build(PROGRAM, "unit.o", "--cpu=x86-64")
    assert "mulps" in disassembly(dsp)
    assert "FFTW" not in (dsp / "unit.h").read_text()
    check_kernels(dsp, CC, "qemu-x86_64", "-cpu", "qemu64")


def test_avx2(dsp):
    dsp.build(PROGRAM, "unit.o", "--cpu=haswell")
    assert re.search(r"vfmadd\w+ps .*ymm", disassembly(dsp))
    check_kernels(dsp, CC, *([] if host_has("avx2") else ["qemu-x86_64", "-cpu", "max"]))


def test_avx512(dsp):
    dsp.build(PROGRAM, "unit.o", "--cpu=skylake-avx512")
    assert re.search(r"vfmadd\w+ps .*zmm", disassembly(dsp))
    if host_has("avx512vl"):
        check_kernels(dsp, CC)


def test_kernels_sized_for_avx512_on_this_machine(dsp):
    code = dsp.emit(PROGRAM, "llvm", "--cpu=skylake-avx512")
    assert "<16 x float>" in code
    dsp.write("wide.ll", code)
    dsp.execute(CLANG, "-c", "-fPIC", "-march=native", "wide.ll", "-o", "unit.o")
    check_kernels(dsp, CC, driver=HOSTED_DRIVER)


def test_neon(dsp):
    dsp.build(PROGRAM, "unit.o", "--cpu=cortex-a72")
    assert re.search(r"fmla\s+v\d+\.4s", disassembly(dsp, "aarch64-linux-gnu-objdump"))
    check_kernels(dsp, "aarch64-linux-gnu-gcc", "qemu-aarch64", "-cpu", "cortex-a72")


DOUBLE = "def main(x: f32[]) { return x * 2; }"


def test_llvm_vectorises_at_full_width_too(dsp):
    program = "def main(x: f32[]) { var y = x; for i in 0..len(x) { y[i] = y[i] * 3; } return y; }"
    assert re.search(r"vmulps.*zmm", dsp.emit(program, "asm", "--cpu=skylake-avx512"))


def test_foreign_archive_and_text(dsp):
    dsp.build(DOUBLE, "unit.a", "--cpu=neoverse-n1")
    assert "unit_work_size" in dsp.execute("aarch64-linux-gnu-nm", "unit.a").printed
    assert "aarch64" in dsp.emit(DOUBLE, "llvm", "--cpu=neoverse-n1")
    assert ".4s" in dsp.emit(DOUBLE, "asm", "--cpu=neoverse-n1")


@pytest.mark.parametrize("program, output, flags", [
    (DOUBLE, "program", []),
    (DOUBLE, "unit.so", []),
    ("def main(x: f32[]) { print(x); return x; }", "unit.o", []),
    ("def main(x: f32[]) { return rfft(x); }", "unit.o", ["--fft=fftw"]),
    ("def main(x: f32[,]) { return fir(x, firwin(31, 0.3)); }", "unit.o", ["--threads=2"]),
])
def test_foreign_code_cannot_use_the_runtime(dsp, program, output, flags):
    outcome = dsp.build(program, output, "--cpu=cortex-a72", *flags, status=1)
    outcome.assert_error("needs this machine's runtime.*cortex-a72")
    assert not (dsp / output).exists()


def test_run_refuses_what_this_machine_lacks(dsp):
    inputs = {"x": noise(99, "f32")}
    dsp.run(DOUBLE, inputs, "--cpu=cortex-a72", status=1).assert_error("another architecture")
    # No processor has both AVX-512 and XOP.
    cpu = "bdver2" if host_has("avx512f") else "skylake-avx512"
    dsp.run(DOUBLE, inputs, f"--cpu={cpu}", status=1).assert_error(f"cannot run code for '{cpu}'")
