"""The array patterns and their rewrite rules."""

import functools

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from harness import assert_matches, noise, signals


def windows(x, size, step):
    return sliding_window_view(x, size)[::step] if len(x) >= size else np.zeros((0, size), x.dtype)


def test_patterns_on_signals(dsp):
    dsp.compare({
        "map(twice, x)": lambda x: 2 * x,
        "map(sin, x)": lambda x: np.sin(x),
        "map(bool, x)": lambda x: x != 0,
        "map(|v| [v, -v], x)": lambda x: np.column_stack((x, -x)),
        "map(|v| f32([1, 2])[i64(v > 0)], x)": lambda x: np.float32(1 + (x > 0)),
        "map(sum, slide(4, 3, x))": lambda x: windows(x, 4, 3).sum(1),
        "scan(max, 0, x)": lambda x: np.maximum.accumulate(np.maximum(x, 0)),
        "scan(|s, v| [v, s[0]], [0, 0], x)":
            lambda x: np.column_stack((x, np.append(np.float32(0), x)[:-1])),
        "slide(2, 5, x)": lambda x: windows(x, 2, 5),
    }, signals("x", "f32"), definitions="def twice(v) { return 2 * v; }")


def test_patterns_on_rows_of_run_time_length(dsp):
    dsp.compare({
        "map(reverse, x)": lambda x: x[:, ::-1],
        "scan(|s, row| s + row, 1, x)": lambda x: 1 + np.cumsum(x, 0),
        "slide(2, 1, x)": lambda x: np.stack((x[:-1], x[1:]), 1),
    }, signals("x", shapes=[(1, 3), (7, 5)]))


def test_a_mapped_function_keeps_its_checks(dsp):
    program = "def main(x: i64[]) { return map(|k| [1, 2][k], x); }"
    dsp.run(program, {"x": "[0,2]"}, status=1).assert_error("index 2 is out of range")


def test_reductions(dsp):
    dsp.compare({
        "reduce(add, 1, x)": lambda x: np.float64(1 + x.sum()),
        "reduce(max, -9, x)": lambda x: x.max(initial=-9),
        "reduce(|s, e| s / 2 - e, 1.0, x)":
            lambda x: np.float64(functools.reduce(lambda s, e: s / 2 - e, x, 1.0)),
        "reduce(|s, e| s + [e, e * e], 0, x)": lambda x: np.array([x.sum(), x @ x]),
        "reduce(|s, p| (s.0 + p.0 * p.1, s.1 + 1), (0, 0), zip(x, y)).0": lambda x, y: x @ y,
        "reduce(|s, p| (s.0 + p.0 * p.1, s.1 + 1), (0, 0), zip(x, y)).1":
            lambda x: np.int64(len(x)),
    }, signals("x y"))


def test_rearrangements(dsp):
    dsp.compare({
        "split(3, x)": lambda x: x.reshape(-1, 3),
        "join(split(3, x))": lambda x: x,
        "join(transpose(split(3, x)))": lambda x: x.reshape(-1, 3).T.ravel(),
        "map(|rows| reduce(add, 0, map(|p| p.0 - p.1, rows)), split(3, zip(x, y)))":
            lambda x, y: (x - y).reshape(-1, 3).sum(1),
        "map(|p| (p.1, 2 * p.0), zip(x, y)).1": lambda x: 2 * x,
        "map(|k| x[k], arange(len(x))[::-1])": lambda x: x[::-1],
        "iterate(3, |v| 2 * v + 1, x)": lambda x: 8 * x + 7,
        "iterate(1, |v| map(sum, split(3, v)), x)": lambda x: x.reshape(-1, 3).sum(1),
    }, signals("x y", shapes=(0, 3, 99)))


@pytest.mark.parametrize("lengths", [("6", "4"), ("", "")])
@pytest.mark.parametrize("call, message", [("zip(x, y)", "6 and 4"), ("split(4, x)", "6 .* 4")])
def test_lengths_that_do_not_fit(dsp, lengths, call, message):
    program = "def main(x: f64[%s], y: f64[%s]) {\n  return %s;\n}" % (*lengths, call)
    dsp.run(program, {"x": noise(6), "y": noise(4)}, status=1).assert_error(message, line=2)


@pytest.mark.parametrize("rule, expression, reference", [
    ("map-fusion", "map(|v| v + 1, map(sin, x))", lambda x: np.sin(x) + 1),
    ("map-reduce", "reduce(|s, e| e - s, 0, map(abs, x))", lambda x: np.diff(abs(x))[::2].sum()),
    ("split-cancel", "join(split(4, x))", lambda x: x),
    ("split-join", "map(sin, x)", np.sin),
    ("partial-reduction", "reduce(add, 1, x)", lambda x: 1 + x.sum()),
    ("iterate-decomposition", "iterate(2, |v| map(sum, split(2, v)), x)",
     lambda x: x.reshape(-1, 4).sum(1)),
])
def test_a_rule_can_be_disabled(dsp, rule, expression, reference):
    x = noise(64)
    for flags in ([], [f"--disable={rule}"]):
        outcome = dsp.run(f"def main(x: f64[64]) {{ return {expression}; }}", {"x": x}, "--explain",
                          *["--cores=2"] * (rule == "split-join"), *flags, results=1)
        assert (rule in outcome.fired) == (not flags)
        assert_matches(outcome.results[0], reference(x))
