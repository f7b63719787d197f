"""Builds objects for other targets, links them with each target's own C library, and runs them."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harness import MLIR_OPT

CLANG = Path(MLIR_OPT).with_name("clang")
NM = Path(MLIR_OPT).with_name("llvm-nm")
CORTEX_M4 = ("-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16")


class Target(NamedTuple):
    flags: tuple
    compiler: tuple
    emulator: tuple


TARGETS = {
    "aarch64": Target(("--target=aarch64-linux-gnu", "--cpu=cortex-a53"),
                      ("aarch64-linux-gnu-gcc", "-static"), ("qemu-aarch64", "-cpu", "cortex-a53")),
    "cortex-m4": Target(("--target=thumbv7em-none-eabihf", "--cpu=cortex-m4"),
                        ("arm-none-eabi-gcc", *CORTEX_M4, "--specs=rdimon.specs",
                         "-Wl,--section-start=.vectors=0"),
                        ("qemu-system-arm", "-machine", "mps2-an386", "-nic", "none", "-nodefaults",
                         "-display", "none", "-semihosting", "-kernel")),
    "riscv64": Target(("--target=riscv64",), ("riscv64-linux-gnu-gcc", "-static"),
                      ("qemu-riscv64",)),
    "riscv64-vectors": Target(("--target=riscv64-linux-gnu", "--cpu=sifive-x280"),
                              ("riscv64-linux-gnu-gcc", "-static", "-fuse-ld=lld",
                               f"-B{CLANG.parent}"),
                              ("qemu-riscv64", "-cpu", "rv64,v=true,vlen=512,vext_spec=v1.0")),
    "wasm32": Target(("--target=wasm32",),
                     (CLANG, "--target=wasm32-wasi", "--sysroot=/usr"),
                     ("node", "--no-warnings", "--experimental-wasi-unstable-preview1",
                      "--no-turbo-fast-api-calls",  # with which Node.js 20 crashes as memory grows
                      Path(__file__).with_name("wasi.js"))),
}

# Each argument comes from the file of its name, and each result goes to one.
PRELUDE = r"""
#include "unit.h"
#include <stdio.h>
#include <stdlib.h>

#ifdef __thumb__
void _start(void);

static void reset(void) {
  *(volatile uint32_t *)0xE000ED88 |= 0xF << 20; // turns the FPU on
  _start();
}

__attribute__((section(".vectors"), used))
static void (*const vectors[])(void) = {(void (*)(void))0x20010000, reset, abort, abort};
#endif

static void *aligned(size_t size) {
  return (void *)(((uintptr_t)malloc(size + 64) + 63) & ~(uintptr_t)63);
}

static void *load(const char *name) {
  FILE *file = fopen(name, "rb");
  fseek(file, 0, SEEK_END);
  size_t size = ftell(file);
  void *data = aligned(size);
  rewind(file);
  fread(data, 1, size, file);
  fclose(file);
  return data;
}

static void save(const char *name, const void *data, size_t size) {
  FILE *file = fopen(name, "wb");
  fwrite(data, 1, size, file);
  fclose(file);
}
"""


def _function_driver(header, item_sizes):
    """Calls `unit` as its header declares it, and prints the message of its status."""
    prototype = re.search(r"^int unit\((.*), void \*work\);", header, re.MULTILINE).group(1)
    parameters = re.findall(r"(const )?(\w+) (\*?)(\w+)", prototype)
    lines = [f'{kind} {star}{name} = {"" if star else "*"}({kind} *)load("{name}");'
             for _, kind, star, name in parameters if not name.startswith("result")]
    sizes = ", ".join(name for _, _, star, name in parameters if not star)
    results = [name for *_, name in parameters if re.fullmatch(r"result\d*", name)]
    for name, size in zip(results, item_sizes):
        lines += [f"size_t {name}_count[] = {{unit_{name}_len({sizes})}};",
                  f"void *{name} = aligned(*{name}_count * {size});"]
    arguments = ", ".join(name for *_, name in parameters)
    lines += [f"int status = unit({arguments}, aligned(unit_work_size({sizes})));",
              "puts(unit_error_message(status));"]
    lines += [f'save("out{k}", {name}, *{name}_count * {size});'
              for k, (name, size) in enumerate(zip(results, item_sizes))]
    return "\n  ".join(lines)


def link(dsp, target, body, definitions=""):
    """Links unit.o with a `main` that has this body."""
    dsp.write("driver.c", f"{PRELUDE}\n{definitions}\nint main(void) {{\n  {body}\n}}\n")
    dsp.execute(*TARGETS[target].compiler, "driver.c", "unit.o", "-lm", "-o", "driver")


def execute(dsp, target, inputs=None):
    """Runs what `link` made. Lengths are written in 64 bits, of which a size_t is the start."""
    for name, value in (inputs or {}).items():
        value = np.asarray(value)
        value.tofile(dsp / name)
        for axis, length in enumerate(value.shape):
            suffix = "len" if value.ndim == 1 else f"dim{axis}"
            np.int64(length).tofile(dsp / f"{name}_{suffix}")
    return dsp.execute(*TARGETS[target].emulator, "./driver")


def build(dsp, target, program, *flags):
    return dsp.build(program, "unit.o", *TARGETS[target].flags, *flags)


def function(dsp, target, program, dtypes, *flags, definitions=""):
    """A Python function from an input set to the flat results, which have these types."""
    build(dsp, target, program, *flags)
    sizes = [np.dtype(dtype).itemsize for dtype in dtypes]
    header = (dsp / "unit.h").read_text()
    link(dsp, target, _function_driver(header, sizes), definitions)
    scalars = re.findall(r"(float|double|u?int\d+)(?:_t)? (\w+),", header)
    types = {name: "float32" if kind == "float" else kind for kind, name in scalars}

    def call(inputs, message="no error"):
        inputs = {name: np.array(value, types.get(name)) for name, value in inputs.items()}
        assert re.search(message, execute(dsp, target, inputs).stdout)
        return [np.fromfile(dsp / f"out{k}", dtype) for k, dtype in enumerate(dtypes)]
    return call


def stream(dsp, target, program, dtype, *flags, setting=""):
    """A Python function from a signal to the flat output. Blocks grow, and the state moves."""
    build(dsp, target, program, "--stream", *flags)
    link(dsp, target, f"""
  size_t n = *(size_t *)load("x_len"), step = *(size_t *)load("step");
  size_t count = 0, item = UNIT_OUT_LEN * {np.dtype(dtype).itemsize};
  char *x = load("x"), *y = aligned((2 * unit_max_output(n) + unit_max_output(0)) * item);
  static unit_state states[2];
  unit_state *s = states;
  unit_init(s);
  {setting}
  for (size_t at = 0, block = 0; at < n; at += block) {{
    block = 2 * block + 1 < n - at ? 2 * block + 1 : n - at;
    s = memcpy(states + (s == states), s, unit_state_size());
    count += unit_process(s, (void *)(x + at * step), block, (void *)(y + count * item));
  }}
  count += unit_flush(s, (void *)(y + count * item));
  save("out", y, count * item);
  return unit_status(s) != 1;""", "#include <string.h>")

    def call(x):
        execute(dsp, target, {"x": x, "step": np.int64(x.itemsize)})
        return np.fromfile(dsp / "out", dtype)
    return call


def undefined_symbols(dsp):
    """Of unit.o, apart from what a WebAssembly linker defines."""
    names = set(dsp.execute(NM, "--undefined-only", "--just-symbol-name", "unit.o").printed)
    return names - {"__stack_pointer", "__indirect_function_table"}
