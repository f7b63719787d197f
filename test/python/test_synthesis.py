"""Small kernels of fixed size, against numpy: in every precision, size and kind of vector unit."""

import platform
import re

import numpy as np
import pytest

from harness import AVX2_AT_MOST, ROOT, TYPE_NAMES, assert_matches, noise
from test_c_interface import CC
from test_targets import CLANG

EXAMPLES = ROOT / "examples/kernels"


def convolution(x, h):
    y = np.zeros(np.add(x.shape, h.shape) - 1, x.dtype)
    for (u, v), tap in np.ndenumerate(h):
        y[u:u + x.shape[0], v:v + x.shape[1]] += tap * x
    return y


def product(a, b):
    return (a[:, :, None] * b[None]).sum(axis=1)


def rotation(q):
    x, y, z, w = q
    turn = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * turn + 2 * turn @ turn


def motion(aq, at, bq, bt):
    vector = aq[3] * bq[:3] + bq[3] * aq[:3] + np.cross(aq[:3], bq[:3])
    return np.append(vector, aq[3] * bq[3] - aq[:3] @ bq[:3]), at + rotation(aq) @ bt


def kalman(x, p, f, q, h, r, z):
    x, p = f @ x, f @ p @ f.T + q
    gain = p @ h.T @ np.linalg.inv(h @ p @ h.T + r)
    return x + gain @ (z - h @ x), (np.eye(4) - gain @ h) @ p


def covariance(n, seed):
    root = noise((n, n), "f32", seed)
    return root @ root.T / n + np.eye(n, dtype=np.float32)


def entries():
    """Each example's file, entry point and the shapes of its parameters."""
    for path in sorted(EXAMPLES.glob("*.dsp")):
        for name, parameters in re.findall(r"^def (\w+)\(([^)]*:[^)]*)\)", path.read_text(), re.M):
            yield path.stem, name, re.findall(r"(\w+): (\w+)\[([^]]*)\]", parameters)


REFERENCES = {"convolution": convolution, "product": product, "complex_product": np.matmul,
              "quaternion": motion, "qr": np.linalg.qr, "kalman": kalman}


def as_tuple(results):
    return tuple(results) if isinstance(results, tuple) else (results,)


def test_there_are_23_examples():
    assert len(list(entries())) == 23


@pytest.mark.parametrize("file, entry, parameters", list(entries()), ids=lambda x: str(x)[:24])
def test_example(dsp, file, entry, parameters):
    inputs = {name: noise(tuple(map(int, shape.split(","))), element, name)
              for name, element, shape in parameters}
    if file == "kalman":
        inputs |= {name: covariance(len(inputs[name]), name) for name in "pqr"}
    exact = [x.astype(np.result_type(x, np.float64)) for x in inputs.values()]
    expected = as_tuple(REFERENCES[file](*exact))
    outcome = dsp.run(EXAMPLES / f"{file}.dsp", inputs, "--entry", entry, "--explain",
                      *AVX2_AT_MOST, results=len(expected))
    assert "synthesize" in outcome.fired
    for result, value in zip(outcome.results, expected):
        assert_matches(result, value.astype(result.dtype))


def definitions(element):
    """The generic functions of the examples, for another element."""
    texts = [(EXAMPLES / f"{name}.dsp").read_text() for name in ("convolution", "product", "qr")]
    return re.sub(r"(?m)^def \w+\(\w+: .*$", "", "".join(texts)).replace("f32", element)


def main_of(inputs, expressions):
    parameters = ", ".join(f"{name}: {TYPE_NAMES[x.dtype]}{list(x.shape) or ''}"
                           for name, x in inputs.items())
    return f"def main({parameters}) {{ return {expressions}; }}"


def spoiled(x, seed):
    """With one infinity or NaN somewhere."""
    rng = np.random.default_rng(seed)
    x = x.copy()
    x.flat[rng.integers(x.size)] = rng.choice([np.inf, -np.inf, np.nan])
    return x


# Each array ends, and in a second call starts, at a page that may not be touched. The files are
# the inputs and then the results, and an array's other side has bytes that must stay.
GUARDED_DRIVER = r"""
#include "unit.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 65536, INPUTS = %d };
static const size_t sizes[] = {%s};
enum { COUNT = sizeof sizes / sizeof *sizes };

int main(void) {
  for (int at_end = 0; at_end < 2; at_end++) {
    char *page[COUNT];
    void *x[COUNT];
    for (int k = 0; k < COUNT; k++) {
      page[k] = (char *)mmap(0, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + PAGE;
      mprotect(page[k], PAGE, PROT_READ | PROT_WRITE);
      memset(page[k], 0xFF, PAGE);
      x[k] = at_end ? page[k] + PAGE - sizes[k] : page[k];
      if (k < INPUTS && !fread(x[k], sizes[k], 1, fopen((char[]){'0' + k, 0}, "rb")))
        return 2;
    }
    if (unit(%s, aligned_alloc(64, unit_work_size() + 64)))
      return 3;
    for (int k = INPUTS; k < COUNT; k++) {
      for (size_t i = 0; i < PAGE - sizes[k]; i++)
        if (page[k][at_end ? i : sizes[k] + i] != (char)0xFF)
          return 4;
      if (at_end)
        fwrite(x[k], sizes[k], 1, fopen((char[]){'0' + k, 0}, "wb"));
    }
  }
  return 0;
}
"""

# The compiler of the driver, and what runs it.
TARGETS = {
    "native": (CC, []),
    "x86-64": (CC, []),
    "cortex-a72": ("aarch64-linux-gnu-gcc", ["qemu-aarch64", "-cpu", "cortex-a72"]),
}
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="the host is x86-64 here")


def random_case(seed, element):
    rng = np.random.default_rng(seed)
    rows, columns, inner, length = map(int, rng.integers(3, 12, 4))
    shapes = {"x": (rows, columns), "h": tuple(map(int, rng.integers(2, 5, 2))),
              "a": (length, inner), "b": (inner, columns)}
    return {name: noise(shape, element, name) for name, shape in shapes.items()}


def expected_of(inputs):
    with np.errstate(all="ignore"):
        return convolution(inputs["x"], inputs["h"]), product(inputs["a"], inputs["b"])


def random_program(inputs, element):
    return definitions(element) + main_of(inputs, "convolution(x, h), product(a, b)")


@on_x86
@pytest.mark.parametrize("element", ["f32", "f64", "cf32"])
@pytest.mark.parametrize("cpu", TARGETS)
def test_random_sizes_stay_within_their_arrays_and_lanes(dsp, cpu, element):
    inputs = random_case(list((cpu + element).encode()), element)
    built = dsp.build(random_program(inputs, element), "unit.o", f"--cpu={cpu}", "--explain")
    assert "synthesize" in built.fired
    arrays = [*inputs.values(), *expected_of(inputs)]
    dsp.write("driver.c", GUARDED_DRIVER % (len(inputs), ", ".join(str(x.nbytes) for x in arrays),
                                            ", ".join(f"x[{k}]" for k in range(len(arrays)))))
    compiler, emulator = TARGETS[cpu]
    dsp.execute(compiler, "-static", "driver.c", "unit.o", "-o", "driver")
    for trial, names in enumerate(["", "xa", "hb", "hb"]):
        given = inputs | {name: spoiled(inputs[name], trial) for name in names}
        for k, x in enumerate(given.values()):
            x.tofile(dsp / str(k))
        dsp.execute(*emulator, "./driver")
        for k, value in enumerate(expected_of(given), len(inputs)):
            assert_matches(np.fromfile(dsp / str(k), value.dtype), value.ravel())


WIDE_DRIVER = r"""
#include "lib/runtime/support.h"
#include <stdio.h>
#include <stdlib.h>

DspEntry dsp_entry;

void *dsp_reserve(DspCall *call, int64_t slot, int64_t count, int64_t size) {
  return aligned_alloc(64, count * size + 64);
}

int main(void) {
  static double x[4][1024];
  DspArray in[] = {%s}, y[2];
  for (int k = 0; k < 4; k++)
    fread(x[k], 1, sizeof x[k], fopen((char[]){'0' + k, 0}, "rb"));
  int status = dsp_entry(&(DspCall){0}, in, y);
  for (int k = 0; k < 2; k++)
    fwrite(y[k].data, %d, y[k].shape[0] * y[k].shape[1], fopen((char[]){'4' + k, 0}, "wb"));
  return status;
}
"""


@on_x86
@pytest.mark.parametrize("element", ["f32", "f64", "cf32"])
def test_code_for_avx512_on_this_machine(dsp, element):
    inputs = random_case(7, element)
    inputs["h"] = spoiled(inputs["h"], 0)
    code = dsp.emit(random_program(inputs, element), "llvm", "--cpu=skylake-avx512")
    assert re.search(r"fmuladd.(v16f32|v8f64)", code)
    dsp.write("wide.ll", code)
    arrays = ", ".join("{x[%d], {%d, %d}}" % (k, *x.shape) for k, x in enumerate(inputs.values()))
    dsp.write("driver.c", WIDE_DRIVER % (arrays, inputs["x"].itemsize))
    dsp.execute(CLANG, "-march=native", f"-I{ROOT}", "wide.ll", "driver.c", "-o", "driver")
    for k, x in enumerate(inputs.values()):
        x.tofile(dsp / str(k))
    dsp.execute("./driver")
    for k, value in enumerate(expected_of(inputs), len(inputs)):
        assert_matches(np.fromfile(dsp / str(k), value.dtype), value.ravel())


# Expressions, the shapes of a and b, the element, and the reference.
OTHER_KERNELS = [
    ("a @ b", (5, 7), (7, 3), "f32", lambda a, b: a @ b),
    ("a @ b", (6, 12), (12,), "f32", lambda a, b: a @ b),
    ("a @ b", (3, 3), (3, 3), "cf64", lambda a, b: a @ b),
    ("conj(transpose(a)) @ b", (3, 5), (3, 2), "cf32", lambda a, b: a.conj().T @ b),
    ("a @ b @ transpose(a) - b", (3, 3), (3, 3), "f64", lambda a, b: a @ b @ a.T - b),
    ("a @ a * b, sum(a @ a)", (3, 3), (), "cf32", lambda a, b: (a @ a * b, (a @ a).sum())),
    ("convolution(a, [[1, 0, -1], [2, 0, -2], [1, 0, -1]]) * b", (5, 6), (), "f32",
     lambda a, b: convolution(a, np.float32([[1, 0, -1], [2, 0, -2], [1, 0, -1]])) * b),
    ("maximum(abs(a @ b), 0.5)", (3, 3), (3, 3), "f32", lambda a, b: np.maximum(abs(a @ b), 0.5)),
    ("convolve(a, b)", (9,), (4,), "f32", lambda a, b: np.convolve(a, b)),
    ("fir(a, b)", (7,), (3,), "cf32", lambda a, b: np.convolve(a, b)[:7]),
    ("convolve2d(a, b)", (4, 5), (2, 3), "f32", lambda a, b: convolution(a, b)),
    ("qr(a + b)", (5, 5), (5, 5), "f64", lambda a, b: np.linalg.qr(a + b)),
]


@pytest.mark.parametrize("expression, left, right, element, reference", OTHER_KERNELS)
def test_other_kernels(dsp, expression, left, right, element, reference):
    inputs = {"a": noise(left, element, "a"), "b": np.asarray(noise(right, element, "b"))}
    expected = as_tuple(reference(**inputs))
    outcome = dsp.run(definitions(element) + main_of(inputs, expression), inputs, "--explain",
                      results=len(expected))
    assert "synthesize" in outcome.fired
    for result, value in zip(outcome.results, expected):
        assert_matches(result, value)


def test_a_large_kernel_is_a_loop_over_tiles(dsp):
    inputs = {"a": noise((24, 20), "f32"), "b": noise((20, 27), "f32")}
    outcome = dsp.run(main_of(inputs, "a @ b"), inputs, "--explain", results=1)
    assert "in a loop over tiles" in outcome.stderr
    assert_matches(outcome.results[0], inputs["a"] @ inputs["b"])


SHIFTED = {
    "frames": ("f32[n, 4, 3]", "var y: f32[n, 4, 3];", "y[t, i, j] += x[t, i, k] * m[k, j]"),
    "flat": ("f32[size]", "let n = size // 12; var y: f32[size];",
             "y[12 * t + 3 * i + j] += x[12 * t + 3 * i + k] * m[k, j]"),
}


def shifted_program(kind, turns="n"):
    return """def main(x: %s, m: f32[3, 3]) {
                %s
                for t in 0..TURNS { for i in 0..4 { for j in 0..3 { for k in 0..3 { %s; } } } }
                return y;
              }""".replace("TURNS", turns) % SHIFTED[kind]


@pytest.mark.parametrize("kind", SHIFTED)
def test_a_kernel_on_each_frame_of_a_long_array(dsp, kind):
    x, m = noise((7, 4, 3), "f32"), noise((3, 3), "f32")
    inputs = {"x": x if kind == "frames" else x.ravel(), "m": m}
    assert "synthesize" in dsp.build(shifted_program(kind), "program", "--explain").fired
    (y,) = dsp.run_built("program", inputs, results=1).results
    assert_matches(y.ravel(), (x @ m).ravel())
    dsp.run(shifted_program(kind, "n + 1"), inputs, status=1).assert_error("out of range")


def test_slices_are_read_where_they_lie(dsp):
    program = """def main(x: cf32[n, 5, 3], m: cf32[3, 3], at: i64) {
                   var y = x;
                   for t in 1..n { y[t] = y[t - 1] @ m; }
                   return y, x[at, 1:4] @ m, x[at, 1:4, ::-1] @ m, m @ x[at, at];
                 }"""
    x, m = noise((4, 5, 3), "cf32"), noise((3, 3), "cf32")
    outcome = dsp.run(program, {"x": x, "m": m, "at": 2}, "--explain", results=4)
    assert "synthesize" in outcome.fired
    powers = np.array([x[0] @ np.linalg.matrix_power(m, t) for t in range(4)])
    expected = powers, x[2, 1:4] @ m, x[2, 1:4, ::-1] @ m, m @ x[2, 2]
    for result, value in zip(outcome.results, expected):
        assert_matches(result, value)


def test_a_kernel_beyond_the_limit_is_solved_by_rows(dsp):
    inputs = {"a": noise((500, 9), "f32"), "b": noise((9, 11), "f32")}
    program = definitions("f32") + main_of(inputs, "product(a, b)")
    outcome = dsp.run(program, inputs, "--explain", results=1)
    assert "99 products" in outcome.stderr
    assert_matches(outcome.results[0], inputs["a"] @ inputs["b"])


def running_products(frames):
    states = [np.eye(3, dtype=np.float32)]
    for frame in frames:
        states.append(states[-1] @ frame / 2)
    return np.array(states[1:])


REPEATED = {
    "loop": """def main(x: f32[n, 3, 3]) {
                 var state = f32([[1, 0, 0], [0, 1, 0], [0, 0, 1]]);
                 var y = x;
                 for t in 0..n { state = state @ x[t] / 2; y[t] = state; }
                 return y;
               }""",
    "stream": """stream main(): f32[3, 3] -> f32[3, 3] {
                   var state = f32([[1, 0, 0], [0, 1, 0], [0, 0, 1]]);
                   repeat { state = state @ take / 2; emit state; }
                 }""",
}


@pytest.mark.parametrize("kind", REPEATED)
def test_a_kernel_that_carries_state(dsp, kind):
    frames = noise((9, 3, 3), "f32")
    outcome = dsp.run(REPEATED[kind], {"x" if kind == "loop" else "in": frames}, "--explain",
                      results=1)
    assert "synthesize" in outcome.fired
    assert_matches(outcome.results[0], running_products(frames))


def test_a_kernel_in_an_actor(dsp):
    program = """actor square() {
                   in x: f32[3, 3];
                   out y: f32[3, 3];
                   fire { y = x @ x; }
                 }
                 graph main(): f32[3, 3] -> f32[3, 3] { in >>> square() >>> out; }"""
    frames = noise((9, 3, 3), "f32")
    outcome = dsp.run(program, {"in": frames}, "--explain", results=1)
    assert "synthesize" in outcome.fired
    assert_matches(outcome.results[0], frames @ frames)


SQUARE = {"a": noise((3, 3), "f32")}


@pytest.mark.parametrize("flag", ["--strict-fp", "--disable=synthesize", "-O1"])
def test_it_can_be_turned_off(dsp, flag):
    outcome = dsp.run(main_of(SQUARE, "a @ a"), SQUARE, flag, "--explain", results=1)
    assert "synthesize" not in outcome.fired
    assert_matches(outcome.results[0], SQUARE["a"] @ SQUARE["a"])


@pytest.mark.parametrize("expression", ["a * b + a", "sum(a * b)", "ravel(a) @ ravel(b)"])
def test_plain_loops_stay(dsp, expression):
    inputs = {name: noise((8, 16), "f32") for name in "ab"}
    outcome = dsp.run(main_of(inputs, expression), inputs, "--explain", results=1)
    assert "synthesize" not in outcome.fired


def test_an_index_out_of_range_is_still_reported(dsp):
    program = """def main(a: f32[3, 3]) {
                   var c: f32[3, 3];
                   for i in 0..3 { for j in 0..3 { c[i, j] = a[i, j] * a[j, i + j]; } }
                   return c;
                 }"""
    dsp.run(program, SQUARE, status=1).assert_error("index 3 is out of range")


def test_the_search_is_repeatable(dsp):
    assert len({dsp.emit(EXAMPLES / "quaternion.dsp", "llvm") for _ in range(2)}) == 1
