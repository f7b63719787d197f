"""map, scan and slide."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from harness import signals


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
