"""Operators, their precedence, broadcasting and the matrix product."""

import numpy as np
import pytest

from harness import ALL_LEVELS, COMPLEXES, REALS, noise, signals


@pytest.mark.parametrize("element", REALS)
def test_real_arithmetic(dsp, element):
    dsp.compare({
        "x + y": lambda x, y: x + y,
        "x - y": lambda x, y: x - y,
        "x * y": lambda x, y: x * y,
        "x / y": lambda x, y: x / y,
        "-x": lambda x: -x,
        "x // 0.25": lambda x: x // 0.25,
        "x % 0.25": lambda x: x % 0.25,
        "x % -0.25": lambda x: x % -0.25,
        "x^2": lambda x: x**2,
        "x^3": lambda x: x**3,
        "x^-1": lambda x: 1 / x,
        "x^0.5": lambda x: x**0.5,
        "abs(x)^y": lambda x, y: abs(x)**y,
    }, signals("x y", element), levels=ALL_LEVELS)


@pytest.mark.parametrize("element", COMPLEXES)
def test_complex_arithmetic(dsp, element):
    dsp.compare({
        "x + y": lambda x, y: x + y,
        "x - y": lambda x, y: x - y,
        "x * y": lambda x, y: x * y,
        "x / y": lambda x, y: x / y,
        "-x": lambda x: -x,
        "x^2": lambda x: x**2,
        "x * y.real": lambda x, y: x * y.real,
        "x.imag + 2j": lambda x: x.imag + 2j,
        "x == conj(conj(x))": lambda x: x == x,
        "x != y": lambda x, y: x != y,
    }, signals("x y", element), levels=ALL_LEVELS)


def test_comparisons_and_logic_with_special_values(dsp):
    values = np.array([-np.inf, -1, -0.0, 0, 1, np.inf, np.nan])
    x, y = np.repeat(values, len(values)), np.tile(values, len(values))
    dsp.compare({
        "x < y": x < y,
        "x <= y": x <= y,
        "x > y": x > y,
        "x >= y": x >= y,
        "x == y": x == y,
        "x != y": x != y,
        "x != x": np.isnan(x),
        "not x < y": ~(x < y),
        "x > 0 and y > 0": (x > 0) & (y > 0),
        "x > 0 or y > 0": (x > 0) | (y > 0),
        "(x > 0) xor (y > 0)": (x > 0) ^ (y > 0),
        "x - x": lambda x: x - x,
        "x * 0": lambda x: x * 0,
        "x / x": lambda x: x / x,
    }, {"x": x, "y": y}, levels=ALL_LEVELS)


def test_precedence_and_associativity(dsp):
    dsp.compare({
        "a + b * c": 17,
        "(a + b) * c": 25,
        "c - b - a": 0,
        "c -b": 2,
        "a - -b": 5,
        "60 / c / a": 6.0,
        "c * b // a": 7,
        "c * b % a": 1,
        "-c // a": -3,
        "-g^2": -4.0,
        "g^3^2": 64.0,
        "10^-g": 0.01,
        "3 * g^2": 12.0,
        "g^-1 * 4": 2.0,
        "1 << a + b": 32,
        "c & b << 1": 4,
        "c xor b & a": 7,
        "a | b xor b": 2,
        "~a + 1": -2,
        "c & b == 1": True,
        "not a == b": True,
        "not a < b and b > c": False,
        "a < b or a > b and a > c": True,
    }, {"a": 2, "b": 3, "c": 5, "g": 2.0}, levels=ALL_LEVELS)


@pytest.mark.parametrize("level", ALL_LEVELS)
def test_operands_evaluate_left_to_right(dsp, level):
    outcome = dsp.run("""
        def noisy(v) { print(v); return v; }
        def main() { print(noisy(1) + noisy(2) * noisy(3)); }
    """, {}, level)
    assert outcome.printed == ["1", "2", "3", "7"]


def test_broadcasting(dsp):
    inputs = [{"m": noise((rows, columns)), "row": noise(columns, seed=1),
               "column": noise((rows, 1)), "t": noise((2, rows, columns)), "g": 0.5}
              for rows, columns in [(0, 3), (1, 1), (3, 5), (9, 37)]]
    dsp.compare({
        "m * g": lambda m, g: m * g,
        "1 - m": lambda m: 1 - m,
        "m + row": lambda m, row: m + row,
        "m * column": lambda m, column: m * column,
        "column - row": lambda column, row: column - row,
        "row[:, none] * row[none, :]": lambda row: np.outer(row, row),
        "t + m": lambda t, m: t + m,
        "t * column + row": lambda t, column, row: t * column + row,
        "row * [2.0]": lambda row: row * 2,
        "where(m > 0, row, column)": lambda m, row, column: np.where(m > 0, row, column),
    }, inputs, types={"column": "f64[, 1]"}, levels=ALL_LEVELS)


@pytest.mark.parametrize("element", ["f32", "cf64"])
def test_matrix_product(dsp, element):
    inputs = [{"a": noise((n, k), element), "b": noise((k, m), element, seed=1),
               "v": noise(k, element)}
              for n, k, m in [(2, 0, 3), (1, 1, 1), (2, 3, 4), (17, 37, 9)]]
    dsp.compare({
        "a @ b": lambda a, b: a @ b,
        "a @ v": lambda a, v: a @ v,
        "v @ b": lambda v, b: v @ b,
        "v @ v": lambda v: v @ v,
        "a @ a.T + 1": lambda a: a @ a.T + 1,
        "[[1, 2], [3, 4]] @ [5, 6]": [17, 39],
    }, inputs, levels=ALL_LEVELS)
