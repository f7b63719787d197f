"""lfilter, sosfilt and upfirdn, against scipy."""

import numpy as np
import pytest
from scipy import signal

from harness import FLOATS, like, noise, signals
from recordings import ecg, speech

SOS = signal.butter(6, 0.3, output="sos")
B, A = signal.cheby1(4, 1, 0.4)
DESIGNS = f"let sos = {SOS.tolist()}; let b = {B.tolist()}; let a = {A.tolist()};"
LENGTHS = (1, 2, 7, 61, 255, 256, 1031, 5000)


def wide(x):
    return x.astype(np.result_type(x, np.float64))


def test_from_rest(dsp):
    dsp.compare({
        "sosfilt(sos, x)": lambda x: like(x, signal.sosfilt(SOS, wide(x))),
        "sosfilt(sos[0], x)": lambda x: like(x, signal.sosfilt(SOS[0], wide(x))),
        "lfilter(b, a, x)": lambda x: like(x, signal.lfilter(B, A, wide(x))),
        "lfilter([2], [4, -3], x)": lambda x: like(x, signal.lfilter([2], [4, -3], wide(x))),
        "lfilter(b, [2, 1], x)": lambda x: like(x, signal.lfilter(B, [2, 1], wide(x))),
        "lfilter(b, 2, x)": lambda x: like(x, signal.lfilter(B, 2, wide(x))),
        "lfilter(1, [1, -0.5j], x)": lambda x: like(x, signal.lfilter([1], [1, -0.5j], wide(x))),
    }, signals("x", FLOATS, LENGTHS), definitions=DESIGNS)


def test_empty_signal_keeps_the_state(dsp):
    dsp.compare({"sosfilt(sos, x)": lambda x: x,
                 "lfilter(b, a, x, zi = [1, 2, 3, 4]).1": np.arange(1.0, 5)},
                signals("x", "f64", [0]), definitions=DESIGNS)


def test_run_time_coefficients(dsp):
    def cases(order):
        sos = signal.butter(order, 0.3, output="sos")
        b, a = signal.sos2tf(sos[:2])
        return signals("x", "f64", [700], sos=sos, b=b[:order], a=2 * a)
    dsp.compare({"sosfilt(sos, x)": lambda sos, x: signal.sosfilt(sos, x),
                 "lfilter(b, a, x)": lambda b, a, x: signal.lfilter(b, a, x)},
                [inputs for order in (1, 2, 5, 9, 18) for inputs in cases(order)])


@pytest.mark.parametrize("shape, axis", [((300,), 0), ((300, 3), 0), ((2, 300), -1),
                                         ((2, 50, 3), 1)])
def test_state_and_axes(dsp, shape, axis):
    def state_shape(order):
        return tuple(order if k == axis % len(shape) else n for k, n in enumerate(shape))
    inputs = signals("x", ("f64", "cf64"), [shape], zs=noise((3,) + state_shape(2)),
                     zl=noise(state_shape(4)))
    cases = {f"sosfilt(sos, x, {axis})": lambda x: signal.sosfilt(SOS, x, axis),
             f"lfilter(b, 1, x, {axis})": lambda x: signal.lfilter(B, 1, x, axis)}
    for part in (0, 1):
        cases[f"sosfilt(sos, x, {axis}, zs).{part}"] = (
            lambda x, zs, part=part: signal.sosfilt(SOS, x, axis, zs)[part])
        cases[f"lfilter(b, a, x, {axis}, zl).{part}"] = (
            lambda x, zl, part=part: signal.lfilter(B, A, x, axis, zl)[part])
        cases[f"lfilter(b, 1, x, {axis}, zl).{part}"] = (
            lambda x, zl, part=part: signal.lfilter(B, 1, x, axis, zl)[part])
    dsp.compare(cases, inputs, definitions=DESIGNS)


def test_split_run_equals_whole_run(dsp):
    definitions = DESIGNS + """
        def in_blocks(x, size) {
          var y = zeros_like(x);
          var z = zeros((3, 2), x.dtype);
          for k in 0..len(x) // size + 1 {
            y[k * size:(k + 1) * size], z = sosfilt(sos, x[k * size:(k + 1) * size], zi = z);
          }
          return y;
        }"""
    dsp.compare({f"in_blocks(x, {size})": lambda x: like(x, signal.sosfilt(SOS, wide(x)))
                 for size in (1, 37, 1000)}, [{"x": speech()}, {"x": ecg()}],
                definitions=definitions)


def test_nan_spoils_nothing_before_it(dsp):
    x = noise(3000, "f32")
    x[1203] = np.nan
    dsp.compare({"sosfilt(sos, x)": lambda x: like(x, signal.sosfilt(SOS, wide(x)))}, [{"x": x}],
                definitions=DESIGNS)


def test_upfirdn(dsp):
    def reference(up, down):
        return lambda h, x: like(x, signal.upfirdn(wide(h), wide(x), up, down))
    dsp.compare({f"upfirdn(h, x, {up}, {down})": reference(up, down)
                 for up, down in ((1, 1), (1, 8), (5, 1), (3, 2), (4, 6), (147, 160))},
                [{"x": noise(n, element), "h": noise(taps, element, 1)}
                 for element in ("f32", "cf64")
                 for n, taps in ((1, 1), (2, 40), (61, 3), (1031, 97), (4000, 1500))])


def test_upfirdn_with_open_factors_along_an_axis(dsp):
    dsp.compare({"upfirdn(h, x, up, down, 0)":
                 lambda h, x, up, down: signal.upfirdn(h, x, up, down, 0)},
                [{"x": noise((500, 2)), "h": noise(50), "up": up, "down": down}
                 for up, down in ((1, 3), (7, 5), (64, 1))])


def test_upfirdn_modes(dsp):
    def reference(mode):
        return lambda h, x: signal.upfirdn(h, x, 3, 2, mode=mode, cval=0.5)
    modes = "constant symmetric reflect edge wrap smooth antisymmetric antireflect line"
    dsp.compare({f'upfirdn(h, x, 3, 2, mode = "{mode}", cval = 0.5)': reference(mode)
                 for mode in modes.split()}, signals("x", "f64", (2, 5, 61), h=noise(40)))


@pytest.mark.parametrize("call, message", [
    ("lfilter([1], [0, 1], x)", r"a\[0\] must not be zero"),
    ("lfilter([1], [1, 1], x, zi = [0, 0])", "'zi' must have length 1"),
    ("sosfilt([[1, 0, 0, 2, 0, 0]], x)", "fourth coefficient"),
    ("sosfilt([[1, 0, 0]], x)", "row of six"),
    ("sosfilt([[1, 0, 0, 1, 0, 0]], x, zi = [0, 0])", "number of axes"),
    ("upfirdn([1], x, 0)", "at least 1"),
    ('upfirdn([1], x, mode = "bounce")', "unknown way"),
])
def test_errors(dsp, call, message):
    program = f"def main(x: f32[]) {{ return {call}; }}"
    dsp.run(program, {"x": noise(9, "f32")}, status=1).assert_error(message)
