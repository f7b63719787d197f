"""Windows, with constant and with run-time parameters."""

import numpy as np
import pytest
from scipy import signal, special

from harness import LENGTHS

PLAIN = ("boxcar hamming hann blackman blackmanharris nuttall flattop bartlett triang cosine "
         "tukey").split()
ALIASES = ("box ones rect rectangular hamm ham han black blk blackharr bkh nutl nut flat flt bart "
           "brt triangle tri halfcosine tuk").split()


def window(spec, periodic):
    return lambda n: signal.get_window(spec, n, periodic) if n else np.zeros(0)


def test_every_length_symmetric_and_periodic(dsp):
    cases = {"hanning(n)": lambda n: np.hanning(n)}
    for name in PLAIN:
        cases[f"{name}(n)"] = window(name, False)
        cases[f'get_window("{name}", n)'] = window(name, True)
    for name, value in (("kaiser", 8.6), ("gaussian", 2.5), ("tukey", 0.25)):
        cases[f"{name}(n, {value})"] = window((name, value), False)
        cases[f'get_window(("{name}", {value}), n)'] = window((name, value), True)
    dsp.compare(cases, [{"n": n} for n in LENGTHS])


def test_aliases(dsp):
    cases = {f'get_window("{name}", 8)': signal.get_window(name, 8) for name in ALIASES}
    for name in ("ksr", "gauss", "gss", "tuk"):
        cases[f'get_window(("{name}", 0.7), 8)'] = signal.get_window((name, 0.7), 8)
    dsp.compare(cases | {"get_window(4, 9, false)": signal.get_window(4, 9, False)})


def test_run_time_parameters(dsp):
    dsp.compare({"kaiser(51, p)": lambda p: signal.windows.kaiser(51, p),
                 "tukey(50, p)": lambda p: signal.windows.tukey(50, p)},
                [{"p": p} for p in (-1.0, 0.0, 0.01, 0.8, 1.0, 5.0, 14.0, 40.0)])


def test_i0_is_accurate_at_every_size(dsp):
    inputs = [{"x": np.linspace(-top, top, 41)} for top in (0.05, 0.8, 5, 20, 100, 700)]
    dsp.compare({"i0(x) / y": np.ones(41)}, [s | {"y": special.i0(s["x"])} for s in inputs], ulps=8)
    dsp.compare({"i0(x)": np.float32([1, np.nan, np.inf, special.i0(2)]), "i0(3)": special.i0(3),
                 "i0(x[:0])": np.float32([])}, {"x": np.float32([0, np.nan, np.inf, 2])})


@pytest.mark.parametrize("call", ["flattop(n)", "tukey(n, 0.3)", "kaiser(n, 5)", "triang(n)",
                                  "gaussian(n, 3)", "cosine(n)", "nuttall(n)"])
def test_symmetry_is_derived(dsp, call):
    program = f"def main(x: f64[], n: i64) {{ return fir(x, {call}); }}"
    assert "symmetric-fir" in dsp.tool(dsp.write("p.dsp", program), "--emit=mlir-affine",
                                       "--explain").fired


@pytest.mark.parametrize("spec, message", [
    ('"kaiser"', "needs a parameter"),
    ('("hann", 2)', "take a parameter"),
    ('("kaiser", 2, 3)', "at most one parameter"),
    ('"hanning"', "unknown window"),
])
def test_bad_window(dsp, spec, message):
    dsp.run(f"def main() {{ return get_window({spec}, 8); }}", status=1).assert_error(message)
