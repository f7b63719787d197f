"""Shapes, indexing, slices, and assignment to them."""

import numpy as np
import pytest

from harness import ALL_LEVELS, noise, signals

SLICES = {
    ":": np.s_[:],
    "2:10": np.s_[2:10],
    "3:": np.s_[3:],
    ":-1": np.s_[:-1],
    "-3:": np.s_[-3:],
    "-100:100": np.s_[-100:100],
    "5:2": np.s_[5:2],
    "::2": np.s_[::2],
    "1:-1:3": np.s_[1:-1:3],
    "::-1": np.s_[::-1],
    "7:1:-2": np.s_[7:1:-2],
}


def assigned(x, index, value):
    y = x.copy()
    y[index] = value
    return y


@pytest.mark.parametrize("spelling, lengths", [("f32[]", (0, 1, 2, 9, 101)), ("f32[9]", [9])])
def test_constant_slices_clamp_as_in_python(dsp, spelling, lengths):
    cases = {f"x[{text}]": lambda x, index=index: x[index] for text, index in SLICES.items()}
    cases["x[1:][::2][::-1]"] = lambda x: x[1:][::2][::-1]
    dsp.compare(cases, signals("x", "f32", lengths), types={"x": spelling}, levels=ALL_LEVELS)


def test_run_time_indices_and_slices(dsp):
    x = noise(20)
    dsp.compare({
        "x[0]": x[0],
        "x[-1]": x[-1],
        "x[-20]": x[0],
        "x[len(x) - 1]": x[-1],
        "x[i]": lambda i: x[i],
        "x[i:j]": lambda i, j: x[i:j],
        "x[i::step]": lambda i, step: x[i::step],
        "x[:j:step] * 2": lambda j, step: x[:j:step] * 2,
        "(x + 1)[i]": lambda i: x[i] + 1,
        "[x[i], 1]": lambda i: [x[i], 1],
    }, [{"x": x, "i": i, "j": j, "step": step}
        for i, j, step in [(0, 0, 1), (3, 11, 2), (19, 500, 7), (8, 2, 100)]], levels=ALL_LEVELS)


def test_several_axes(dsp):
    m, t = noise((4, 5)), noise((2, 3, 4), "i32")
    dsp.compare({
        "m[1, 2]": m[1, 2],
        "m[-1, -2]": m[-1, -2],
        "m[i]": m[2],
        "m[i][1]": m[2, 1],
        "m[:, i]": m[:, 2],
        "m[1:3, ::2]": m[1:3, ::2],
        "m[::-1, 1:]": m[::-1, 1:],
        "m.T[i]": m.T[2],
        "m[:, none]": m[:, None],
        "t[1]": t[1],
        "t[:, i, 1:]": t[:, 2, 1:],
        "transpose(t)": t.T,
        "len(m)": 4,
        "m.shape.0": 4,
        "m.shape.1": 5,
        "t.ndim": 3,
    }, {"m": m, "t": t, "i": 2}, levels=ALL_LEVELS)


def test_assignment_to_elements_and_slices(dsp):
    dsp.compare({
        "ends(x)": lambda x: assigned(x, [0, -1], [1, 2]),
        "fill(x)": lambda x: assigned(x, np.s_[1:100], 7),
        "every_other(x)": lambda x: assigned(x, np.s_[::2], -x[::2]),
        "shift_up(x)": lambda x: assigned(x, np.s_[1:], x[:-1]),
        "shift_down(x)": lambda x: assigned(x, np.s_[:-1], x[1:]),
        "mirror(x)": lambda x: x[::-1],
        "add_neighbour(x)": lambda x: assigned(x, np.s_[1:], x[1:] + x[:-1]),
        "subtract_first(x)": lambda x: x - x[0],
        "declared(x)": lambda x: assigned(np.zeros(8, "f4"), np.s_[2:4], x[:2]),
        "x": lambda x: x,
    }, signals("x", "f32", (2, 9, 101)), levels=ALL_LEVELS, definitions="""
        def ends(x) { var y = x; y[0] = 1; y[-1] = 2; return y; }
        def fill(x) { var y = x; y[1:100] = 7; return y; }
        def every_other(x) { var y = x; y[::2] = -y[::2]; return y; }
        def shift_up(x) { var y = x; y[1:] = y[:-1]; return y; }
        def shift_down(x) { var y = x; y[:-1] = y[1:]; return y; }
        def mirror(x) { var y = x; y[:] = y[::-1]; return y; }
        def add_neighbour(x) { var y = x; y[1:] = y[1:] + y[:-1]; return y; }
        def subtract_first(x) { var y = x; y[:] = y - y[0]; return y; }
        def declared(x) { var s: f32[8]; s[2:4] = x[:2]; return s; }
    """)


def test_assignment_within_a_matrix(dsp):
    m = noise((5, 5))
    dsp.compare({
        "element(m)": assigned(m, (1, -1), 9),
        "row(m)": assigned(m, 1, m[:, 3]),
        "column(m)": assigned(m, np.s_[:, 3], m[1]),
        "block(m)": assigned(m, np.s_[1:4, 1:4], m[:3, :3]),
        "flip(m)": m.T,
    }, {"m": m}, levels=ALL_LEVELS, definitions="""
        def element(m) { var a = m; a[1, -1] = 9; return a; }
        def row(m) { var a = m; a[1] = a[:, 3]; return a; }
        def column(m) { var a = m; a[:, 3] = a[1]; return a; }
        def block(m) { var a = m; a[1:4, 1:4] = a[:3, :3]; return a; }
        def flip(m) { var a = m; a[:, :] = a.T; return a; }
    """)


def test_one_element_array_serves_as_a_scalar(dsp):
    dsp.compare({
        "twice([1.5])": 3.0,
        "twice([[1.5]])": 3.0,
        "zeros([3])": np.zeros(3),
        "zeros(6 / 2)": np.zeros(3),
    }, definitions="def twice(v: f64) { return 2 * v; }", levels=ALL_LEVELS)
