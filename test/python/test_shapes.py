"""Reshaping, joining, masks and arrays of indices, against numpy."""

import numpy as np
import pytest

from harness import noise, signals


def test_reshape_and_move(dsp):
    dsp.compare({
        "reshape(x, (-1, 2))": lambda x: x.reshape(-1, 2),
        "reshape(x, [4, len(x), 3])": lambda x: x.reshape(4, len(x), 3),
        "ravel(x.T)": lambda x: x.T.ravel(),
        "moveaxis(x, 0, -1)": lambda x: np.moveaxis(x, 0, -1),
        "swapaxes(x, 1, 2)": lambda x: np.swapaxes(x, 1, 2),
        "zeros(x.shape[1:] + (2,), x.dtype)": lambda x: np.zeros(x.shape[1:] + (2,), x.dtype),
    }, signals("x", ("f32", "cf64"), [(0, 3, 4), (1, 3, 4), (7, 3, 4)]))


def test_concatenate(dsp):
    dsp.compare({
        "concatenate([x, [1, 2], x[::2]])":
            lambda x: np.concatenate([x, np.float32([1, 2]), x[::2]]),
        "concatenate((m, 2 * m), axis = 1)": lambda m: np.concatenate((m, 2 * m), axis=1),
        "concatenate((m, x), axis = none)": lambda m, x: np.concatenate((m, x), axis=None),
        "concatenate(m)": lambda m: np.concatenate(m),
        "array((1, 2.5))": np.array([1, 2.5]),
    }, signals("x", "f32", m=noise((3, 5), "f32")))


def test_masks(dsp):
    definitions = """
        def rectified(x) { var y = x; y[y < 0] = 0; return y; }
        def flipped(x) { var y = x; y[y < 0] = -y[y < 0]; return y; }"""
    dsp.compare({
        "x[x > 0]": lambda x: x[x > 0],
        "flatnonzero(x > 0)": lambda x: np.flatnonzero(x > 0),
        "m[m > 0]": lambda m: m[m > 0],
        "m[:, m[0] > 0]": lambda m: m[:, m[0] > 0],
        "rectified(x)": lambda x: np.maximum(x, 0),
        "flipped(m)": lambda m: abs(m),
    }, signals("x", "f64", m=noise((4, 9))), definitions=definitions)


def test_arrays_of_indices(dsp):
    picks = np.array([3, 0, 3, 2])
    dsp.compare({
        "m[k]": lambda m, k: m[k],
        "m[1:, k]": lambda m, k: m[1:, k],
        "m[k, k]": lambda m, k: m[k, k],
        "m[0, [[0, -1], [2, 1]]]": lambda m: m[0, [[0, -1], [2, 1]]],
        "take(m, -k, 1)": lambda m, k: np.take(m, -k, 1),
    }, [{"m": noise((4, 9)), "k": k} for k in (picks, picks[:0])])


def test_a_mask_has_a_bound_in_an_object(dsp):
    dsp.build("def main(x: f32[]) { return x[x > 0]; }", "positive.o")
    assert "result_count" in (dsp / "positive.h").read_text()


@pytest.mark.parametrize("call, message", [
    ("x[k]", "index 9 is out of range for length 9"),
    ("x[-k]", "index -9 is out of range for length 9"),
    ("x[k > 0]", "the mask has length 2, but the array has length 9"),
    ("reshape(x, (2, -1))", "9 elements do not divide into parts of 2"),
    ("reshape(x, (2, 4))", "9 elements do not fill a shape of 8"),
    ("concatenate((x[none], k[none]))", "differ in a length that is not joined: 9 and 2"),
])
def test_errors(dsp, call, message):
    program = f"def main(x: f64[], k: i64[]) {{ return {call}; }}"
    dsp.run(program, {"x": noise(9), "k": np.array([1, 9])}, status=1).assert_error(message)
