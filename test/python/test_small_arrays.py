"""Small fixed arrays, whose loops are unrolled into vectors, shuffles and mask moves."""

import re

import numpy as np
import pytest

from harness import DTYPES, noise

LENGTHS = (2, 3, 7, 8, 16, 24, 32, 48, 64, 100, 288)
ELEMENTS = ("u8", "i8", "i16", "u32", "i64", "f32", "cf32", "bool")


def saturated(values, like):
    limits = np.iinfo(like.dtype)
    return np.clip(values, limits.min, limits.max).astype(like.dtype)


def assigned(x, places, values):
    x = x.copy()
    x[places] = values
    return x


def random_step(rng, x, y):
    """A statement that changes the array `a`, and what it makes of x. `y` is as long."""
    n = len(x)
    k = int(rng.integers(1, n))
    step = int(rng.integers(2, 5))
    count = len(x[k % step::step])
    picks = rng.integers(0, n, n)
    some = rng.permutation(n)[:max(k, 2)]
    steps = [
        ("a = reverse(a);", x[::-1]),
        (f"a = a[{picks.tolist()}];", x[picks]),
        (f"a[{some.tolist()}] = y[:{len(some)}];", assigned(x, some, y[:len(some)])),
        (f"a = concatenate((a[{k}:], y[:{k}]));", np.concatenate((x[k:], y[:k]))),
        (f"a = roll(a, {k});", np.roll(x, k)),
        (f"a = repeat(a, {step})[:{n}];", np.repeat(x, step)[:n]),
        (f"a[{k % step}::{step}] = y[:{count}];", assigned(x, np.s_[k % step::step], y[:count])),
        (f"a[:{count}] = a[{k % step}::{step}];", assigned(x, np.s_[:count], x[k % step::step])),
        (f"a[{k}:] = a[:{n - k}];", assigned(x, np.s_[k:], x[:n - k])),
        (f"a[:-{k}] = a[{k}:];", assigned(x, np.s_[:-k], x[k:])),
        (f"a = where(arange({n}) % {step} == 1, y, a);", np.where(np.arange(n) % step == 1, y, x)),
    ]
    if x.dtype.kind in "iu" and x.itemsize < 8:
        steps += [
            ("a = add_sat(a, y);", saturated(x.astype(int) + y, x)),
            ("a = sub_sat(a, reverse(y));", saturated(x.astype(int) - y[::-1], x)),
            ("a -= min(a);", x - x.min()),
        ]
    return steps[rng.integers(len(steps))]


@pytest.mark.parametrize("seed", range(16))
def test_random_rearrangements(dsp, seed):
    rng = np.random.default_rng(seed)
    element, n = ELEMENTS[seed % len(ELEMENTS)], int(rng.choice(LENGTHS))
    x, y = noise(n, element, "x"), noise(n, element, "y")
    lines, a = [], x
    for _ in range(8):
        line, a = random_step(rng, a, y)
        lines.append(line)
    cases = {"changed(x, y)": a.astype(DTYPES[element]),
             "packbits(changed(x, y) == y)": np.packbits(a == y)}
    dsp.compare(cases, {"x": x, "y": y}, levels=["-O2"],
                definitions="def changed(x, y) {\nvar a = x;\n%s\nreturn a;\n}" % "\n".join(lines),
                types=dict.fromkeys("xy", f"{element}[{n}]"))


@pytest.mark.parametrize("n", (5, 8, 24, 64))
def test_flags_become_bits(dsp, n):
    x = noise(n, "i8")
    word = sum(int(flag) << k for k, flag in enumerate(x > 0))
    cases = {f"sum(u64(x > 0) << u64(arange({n})))": np.uint64(word),
             f"sum(u64(x > 0) << u64(arange({n}) + 3))": np.uint64(word << 3 & 2**64 - 1),
             f"sum(u32(x > 0) << u32(arange({n})))": np.uint64(word & 2**32 - 1),
             f"sum(i16(x > 0) << i16(arange({n})))": np.int64((word & 0x7fff) - (word & 0x8000)),
             'packbits(x > 0, bitorder = "little")': np.packbits(x > 0, bitorder="little")}
    dsp.compare(cases, {"x": x}, types={"x": f"i8[{n}]"}, levels=["-O2"])


@pytest.mark.parametrize("element, n, k", [("u8", 37, 1), ("i16", 19, 3), ("f32", 13, 2),
                                           ("cf32", 7, 1)])
def test_shift_register_across_turns(dsp, element, n, k):
    x = noise(50 * k, element)
    definitions = f"""def shifted(x) {{
      var register: {element}[{n}];
      var oldest = zeros(len(x) // {k}, {element});
      for i in 0..len(oldest) {{
        register[:-{k}] = register[{k}:];
        register[-{k}:] = x[{k} * i:{k} * i + {k}];
        oldest[i] = register[0];
      }}
      return concatenate((oldest, register));
    }}"""
    line = np.concatenate((np.zeros(n, x.dtype), x))
    expected = np.concatenate((line[k:len(x) + 1:k], line[-n:]))
    dsp.compare({"shifted(x)": expected}, {"x": x}, definitions=definitions, levels=["-O2"])


@pytest.mark.parametrize("element", ("u8", "f32", "cf64", "bool"))
def test_moves_within_a_long_array(dsp, element):
    x = noise(403, element)
    definitions = """def moved(x, to, start, count) {
      var a = x;
      a[to:to + count] = a[start:start + count];
      return a;
    }"""
    cases = {}
    for to, start, count in ((0, 1, 402), (1, 0, 402), (80, 3, 301), (5, 44, 333), (7, 7, 300)):
        expected = assigned(x, np.s_[to:to + count], x[start:start + count])
        cases[f"moved(x, {to}, {start}, {count})"] = expected
        cases[f"moved(x, {to} + zero, {start} + zero, {count} + zero)"] = expected
    dsp.compare(cases, {"x": x, "zero": 0}, definitions=definitions, levels=["-O2"],
                types={"x": f"{element}[403]"})


def test_periodic_places_in_long_loops(dsp):
    cases = {"repeat(x, 4)": lambda x: np.repeat(x, 4),
             "x[arange(len(x)) >> 1]": lambda x: x[np.arange(len(x)) >> 1],
             "x[arange(len(x)) & 7]": lambda x: x[np.arange(len(x)) & 7],
             "x[arange(len(x)) // 2 * 2]": lambda x: x[np.arange(len(x)) // 2 * 2],
             "unpackbits(x)": lambda x: np.unpackbits(x)}
    dsp.compare(cases, [{"x": noise(n, "u8")} for n in (0, 9, 64, 1001)], levels=["-O2"])


@pytest.mark.parametrize("cpu, instructions", [
    ("x86-64", ("paddusb", "pminub", "pmovmskb")),
    ("haswell", ("vpaddusb.*ymm", "vpshufb", "vpmovmskb.*ymm")),
    ("skylake-avx512", ("vpaddusb", "kmov")),
    ("cortex-a72", ("uqadd", "umin", "zip1")),
])
def test_instructions(dsp, cpu, instructions):
    code = dsp.emit("def main(soft: i8[]) { return viterbi(soft); }", "asm", f"--cpu={cpu}")
    for instruction in instructions:
        assert re.search(instruction, code), instruction
