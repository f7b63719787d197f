"""Scalar types, literals, conversions and integer arithmetic."""

import numpy as np
import pytest

from harness import ALL_LEVELS, DTYPES, INTEGERS, REALS, noise, signals


def saturate(values, element):
    limits = np.iinfo(DTYPES[element])
    return np.array([min(max(v, limits.min), limits.max) for v in values], DTYPES[element])


def round_and_saturate(x, element):
    return saturate([round(v) for v in np.nan_to_num(x).tolist()], element)


def operand_pairs(element):
    """Every pair of extreme values, then noise."""
    limits = np.iinfo(DTYPES[element])
    edges = {limits.min, limits.min + 1, max(limits.min, -1), 0, 1, 7, limits.max - 1, limits.max}
    edges = np.array(sorted(edges), DTYPES[element])
    a = np.concatenate([np.repeat(edges, len(edges)), noise(67, element, seed=1)])
    b = np.concatenate([np.tile(edges, len(edges)), noise(67, element, seed=2)])
    return a, b


def test_every_type_passes_through_unchanged(dsp):
    inputs = {f"x_{name}": noise(9, name) for name in DTYPES}
    dsp.compare(inputs, inputs, levels=ALL_LEVELS, ulps=0)


def test_literals(dsp):
    dsp.compare({
        "3": 3,
        "0x1f": 31,
        "9223372036854775807": 2**63 - 1,
        "2.5e-3": 2.5e-3,
        "1e3": 1000.0,
        ".5": 0.5,
        "1.": 1.0,
        "2j": 2j,
        "1.5 - 2j": 1.5 - 2j,
        "true": True,
        "false": False,
        "pi": np.pi,
        "[1, 2, 3]": [1, 2, 3],
        "[1, -2.5]": [1, -2.5],
        "[1, 2j]": [1, 2j],
        "[true, false]": [True, False],
        "[[1, 2, 3], [4, 5, 6]]": [[1, 2, 3], [4, 5, 6]],
    }, levels=ALL_LEVELS, ulps=0)


def test_integer_literal_takes_the_type_it_meets(dsp):
    dsp.compare({
        "a + 100": lambda a: a + np.int8(100),
        "255 - b": lambda b: np.uint8(255) - b,
        "c & 0xffffffff00000000": lambda c: c & np.uint64(0xffffffff00000000),
        "x * 3": lambda x: x * np.float32(3),
    }, {"a": noise(9, "i8"), "b": noise(9, "u8"), "c": noise(9, "u64"), "x": noise(9, "f32")},
        levels=ALL_LEVELS)


@pytest.mark.parametrize("source", REALS)
def test_float_to_integer_rounds_to_even_and_saturates(dsp, source):
    limits = [sign * 2.0**bits + step for bits in (7, 8, 15, 16, 31, 32, 63, 64)
              for sign in (-1, 1) for step in (-1, -0.5, 0, 1)]
    ties = [-2.5, -1.5, -0.5, 0.5, 1.5, 2.5, 0.49, 0.51]
    x = np.array(ties + limits + [1e30, -1e30, np.inf, -np.inf, np.nan], DTYPES[source])
    dsp.compare({f"{name}(x)": round_and_saturate(x, name) for name in INTEGERS}, {"x": x},
                levels=ALL_LEVELS)


def test_other_conversions_are_those_of_numpy(dsp):
    inputs = {name: noise(37, element) for name, element in
              {"a": "i8", "b": "u8", "c": "i64", "d": "u64", "t": "bool"}.items()}
    cases = {f"{target}({name})": value.astype(DTYPES[target])
             for name, value in inputs.items() for target in ("i16", "u32", "i64", "f32", "f64")}
    dsp.compare(cases | {
        "f32(x)": lambda x: x.astype(np.float32),
        "cf32(x)": lambda x: x.astype(np.complex64),
        "cf64(z)": lambda z: z.astype(np.complex128),
        "bool(a & 6)": lambda a: a & 6 != 0,
    }, inputs | {"x": noise(37), "z": noise(37, "cf32")}, levels=ALL_LEVELS, ulps=1)


@pytest.mark.parametrize("element", INTEGERS)
def test_integer_arithmetic(dsp, element):
    a, b = operand_pairs(element)
    bits = 8 * a.itemsize
    exact_a, exact_b = a.astype(object), b.astype(object)
    divisor = np.where(b == 0, 3, b).astype(b.dtype)
    shift = np.resize([0, 1, 3, bits - 1, bits, bits + 1, 127], len(a)).astype(a.dtype)
    quotient = np.float32 if bits <= 16 else np.float64
    cases = {
        "a + b": a + b,
        "a - b": a - b,
        "a * b": a * b,
        "-a": -a,
        "a // divisor": lambda a, divisor: a // divisor,
        "a % divisor": lambda a, divisor: a % divisor,
        "a / divisor": a.astype(quotient) / divisor.astype(quotient),
        "a & b": a & b,
        "a | b": a | b,
        "a xor b": a ^ b,
        "~a": ~a,
        "a << shift": (exact_a << shift.astype(object) & 2**bits - 1).astype("u8").astype(a.dtype),
        "a >> shift": (exact_a >> shift.astype(object)).astype(a.dtype),
        "a < b": a < b,
        "a >= b": a >= b,
        "minimum(a, b)": np.minimum(a, b),
        "max(a)": a.max(),
        "add_sat(a, b)": saturate(exact_a + exact_b, element),
        "sub_sat(a, b)": saturate(exact_a - exact_b, element),
        "sum(a)": a.sum(),
    }
    if bits < 64:
        cases["mul_wide(a, b)"] = (exact_a * exact_b).astype(DTYPES[f"{element[0]}{2 * bits}"])
    dsp.compare(cases, {"a": a, "b": b, "divisor": divisor, "shift": shift}, levels=ALL_LEVELS)


def test_constants_follow_the_run_time_rules(dsp):
    dsp.compare({
        "i8(127) + 1": np.int8(-128),
        "u8(0) - 1": np.uint8(255),
        "u8(i32(300))": np.uint8(44),
        "i32(2.5)": np.int32(2),
        "i32(-3.5)": np.int32(-4),
        "i16(1e9)": np.int16(32767),
        "u8(-1.0)": np.uint8(0),
        "7 / 2": 3.5,
        "-7 // 2": -4,
        "-7 % 2": 1,
        "7 % -2": -1,
        "-7.5 // 2": -4.0,
        "-7.5 % 2": 0.5,
        "-8 >> 1": -4,
        "-8 >> 64": -1,
        "1 << 64": 0,
        "u8(200) >> 8": np.uint8(0),
        "add_sat(i8(100), i8(100))": np.int8(127),
        "sub_sat(u8(1), u8(2))": np.uint8(0),
        "mul_wide(i16(-32768), i16(-32768))": np.int32(2**30),
        "1.0 / 0.0": np.inf,
    }, levels=ALL_LEVELS)


def test_bits_are_one_bit_integers(dsp):
    dsp.compare({
        "u8(bit(a))": lambda a: a & 1,
        "u8(bit(a) xor bit(b))": lambda a, b: (a ^ b) & 1,
        "u8(bit(a) + bit(b))": lambda a, b: (a + b) & 1,
        "u8(~bit(a))": lambda a: ~a & 1,
        "f32(bit(a))": lambda a: np.float32(a & 1),
        "i64(sum(bit(a)))": lambda a: np.count_nonzero(a & 1),
    }, signals("a b", "u8", [101]), levels=ALL_LEVELS)
