"""Median filters, Savitzky-Golay filters and trends."""

import numpy as np
import pytest
from numpy.polynomial import legendre
from scipy import signal

from harness import NONEMPTY, noise, signals
from recordings import ecg

pytestmark = pytest.mark.filterwarnings("ignore:kernel_size exceeds")


def test_medfilt(dsp):
    inputs = [s for k in (1, 3, 5, 7, 31) for s in signals("x", "f32", (1, 2, 9, 1009), k=k)]
    dsp.compare({"medfilt(x, k)": lambda x, k: signal.medfilt(x, k),
                 "medfilt(x)": lambda x: signal.medfilt(x),
                 "medfilt(x[:0], k)": lambda x: x[:0]},
                inputs + [{"x": ecg()[:5000], "k": 215}, {"x": noise(99, "u8"), "k": 9}])


def test_medfilt_recovers_from_nan(dsp):
    x = noise(50)
    x[[10, 30]] = np.nan
    dsp.compare({f"medfilt(x, {k})": signal.medfilt(np.where(np.isnan(x), np.inf, x), k)
                 for k in (3, 7)}, {"x": x})


def test_medfilt_of_a_matrix(dsp):
    dsp.compare({"medfilt2d(x)": lambda x: signal.medfilt2d(x),
                 "medfilt(x, 5)": lambda x: signal.medfilt(x, 5),
                 "medfilt(x, [3, 1])": lambda x: signal.medfilt(x, [3, 1]),
                 "medfilt(x, (1, 7))": lambda x: signal.medfilt(x, (1, 7))},
                signals("x", "f64", ((1, 1), (2, 9), (13, 37))))


def test_savgol_coeffs(dsp):
    dsp.compare({
        "savgol_coeffs(n, order, deriv, 0.5)":
            lambda n, order, deriv: signal.savgol_coeffs(n, order, deriv, 0.5),
        'savgol_coeffs(n, order, deriv, pos = 0, use = "dot")':
            lambda n, order, deriv: signal.savgol_coeffs(n, order, deriv, pos=0, use="dot"),
    }, [{"n": n, "order": order, "deriv": deriv} for n, order, deriv
        in [(1, 0, 0), (5, 2, 0), (4, 3, 1), (7, 3, 2), (8, 2, 1), (5, 2, 3), (5, 1, 9)]], ulps=1e3)


def test_savgol_filter_modes(dsp):
    def case(mode):
        return lambda x, n, deriv: signal.savgol_filter(x, n, 3, deriv, 2, mode=mode, cval=1.5)

    def cases(*modes):
        return {f'savgol_filter(x, n, 3, deriv, 2, mode = "{mode}", cval = 1.5)': case(mode)
                for mode in modes}

    dsp.compare(cases("interp"), [s for n, deriv in [(5, 0), (8, 1), (9, 2)]
                                  for s in signals("x", "f64", (9, 101), n=n, deriv=deriv)],
                ulps=1e3)
    dsp.compare(cases("mirror", "nearest", "constant", "wrap"),
                [s for n in (7, 6) for s in signals("x", "f32", (0, 1, 2, 101), n=n, deriv=0)])


def test_savgol_filter_along_an_axis(dsp):
    dsp.compare({"savgol_filter(x, 5, 2, axis = 0)":
                 lambda x: signal.savgol_filter(x, 5, 2, axis=0),
                 "savgol_filter(x * 1j, 7, 2).imag": lambda x: signal.savgol_filter(x, 7, 2)},
                {"x": noise((6, 3, 11), "f32")})


def test_savgol_filter_of_high_order_is_a_least_squares_fit(dsp):
    # Householder's QR on Legendre's basis is well conditioned, unlike scipy's fit to powers.
    x = ecg()[:1001]
    basis = legendre.legvander(np.linspace(-1, 1, 1001), 20)
    q, r = np.linalg.qr(basis)
    slope = basis[:, :-1] @ legendre.legder(np.linalg.solve(r, q.T @ x)) / 500
    dsp.compare({"savgol_filter(x, 1001, 20)": q @ (q.T @ x),
                 "savgol_filter(x, 1001, 20, 1)": slope}, {"x": x})


def test_detrend(dsp):
    dsp.compare({"detrend(x)": lambda x: signal.detrend(x),
                 'detrend(x, type = "constant")': lambda x: signal.detrend(x, type="constant"),
                 "detrend(x[:0])": lambda x: x[:0]},
                signals("x", ("f32", "cf64"), NONEMPTY) + [{"x": ecg()}])


def test_detrend_in_pieces_and_along_an_axis(dsp):
    dsp.compare({"detrend(x, 0)": lambda x: signal.detrend(x, 0),
                 'detrend(x, 1, "c")': lambda x: signal.detrend(x, 1, "c"),
                 "detrend(x, bp = k)": lambda x, k: signal.detrend(x, bp=k),
                 "detrend(x, bp = [20, 7, 7, 8, 0])": lambda x: signal.detrend(x, bp=[20, 7, 8])},
                {"x": noise((5, 3, 31)), "k": 11})


@pytest.mark.parametrize("call", ["medfilt(x, n)", "savgol_filter(x, n, 2)", "detrend(x, bp = n)"])
def test_needs_no_heap(dsp, call):
    dsp.build(f"def main(x: f32[], n: i64) {{ return {call}; }}", "smoothing.o")


@pytest.mark.parametrize("call, message", [
    ("medfilt(ones(9), 4)", "must be odd"),
    ("medfilt(ones(9), (3, 3))", "one for each axis"),
    ("medfilt(ones(9) * 1j)", "no order"),
    ("medfilt(ones((3, 3, 3)))", "one or two axes"),
    ("savgol_coeffs(5, 5)", "'polyorder' must be below"),
    ("savgol_coeffs(5, 2, pos = 5)", "'pos' must lie"),
    ('savgol_coeffs(5, 2, use = "sum")', "'use' must be"),
    ("savgol_filter(ones(4), 5, 2)", "must fit"),
    ('savgol_filter(ones(9), 5, 2, mode = "edge")', "'mode' must be"),
    ('detrend(ones(9), type = "cubic")', "'type' must be"),
    ("detrend(ones(9), bp = 10)", "lies outside"),
])
def test_bad_call(dsp, call, message):
    dsp.run(f"def main() {{ return {call}; }}", {}, "-O0", status=1).assert_error(message)
