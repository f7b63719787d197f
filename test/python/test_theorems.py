"""Each theorem fires where it holds, stays out where it does not, and never changes a result."""

import re
from typing import NamedTuple

import numpy as np
import pytest
from scipy import fft, signal

from harness import (MLIR_OPT, PLUGIN, assert_matches, expected_value, main_returning, noise,
                     signals)
from references import convolve, delay, fir, ideal_high_pass, ideal_low_pass, lms, upsample

A = [0.5, -0.25, 1.0, 0.125, 0.75]
B = [0.25, 1.5, -0.5, 2.0, -1.0]

DEFINITIONS = f"""
def a() {{ return {A}; }}
def b() {{ return {B}; }}
def energy(re, im) {{ return sum(re * re + im * im); }}
def spectrum_energy(x) {{ let X = fft(x); return sum(X.imag^2 + X.real^2); }}
def parts_far_apart(x) {{
  let re = fft1dreal(x);
  let level = sum(abs(re));
  return square(fft1dimg(x)) + level;
}}
def correlate_with_edited(x) {{ var y = x; y[0] = 5; return convolve(x, reverse(y)); }}
def part_used_again(x) {{ let part = fir(x, a()); return (part + fir(x, b())) * part; }}
def stage_used_again(x) {{ let stage = fir(x, a()); return fir(stage, b()) * stage; }}
def equalise(x) {{
  let low = fir(x, firwin(31, 0.1));
  let middle = fir(x, firwin(31, [0.1, 0.4], pass_zero = false));
  let high = fir(x, firwin(31, 0.4, pass_zero = false));
  return 2 * low + 0.5 * middle + 1.5 * high;
}}
"""

SIZES = (1, 2, 3, 64, 101)
X = signals("x", "f64", (0, *SIZES))
X_AND_CUTOFF = signals("x", "f32", (0, *SIZES), wc=0.3)
X_NONEMPTY = signals("x", "f64", SIZES)
Z = signals("x", "cf32", SIZES)
XY = signals("x y", "f64", SIZES, g=123.0)
MATRIX = signals("x", "cf64", [(4, 4)])
CUTOFF = [{"wc": 0.3}]


def given(**vectors):
    return [{name: np.array(values, np.float64) for name, values in vectors.items()}]


def power(spectrum):
    return (abs(spectrum)**2).sum()


def equalise(x):
    return (2 * fir(x, signal.firwin(31, 0.1))
            + 0.5 * fir(x, signal.firwin(31, [0.1, 0.4], pass_zero=False))
            + 1.5 * fir(x, signal.firwin(31, 0.4, pass_zero=False)))


class Case(NamedTuple):
    theorem: str
    expression: str
    reference: object
    input_sets: list

    def __str__(self):
        return f"{self.theorem}: {self.expression}"

    @property
    def program(self):
        return DEFINITIONS + main_returning([self.expression], self.input_sets[0])

    def check(self, inputs, outcome):
        assert_matches(outcome.results[0], expected_value(self.reference, inputs), label=str(self))

    def explain(self, dsp, *flags, program=None):
        """Checks the result for the last input set, and returns the theorems that fired."""
        inputs = self.input_sets[-1]
        outcome = dsp.run(program or self.program, inputs, "--explain", *flags, results=1)
        self.check(inputs, outcome)
        return outcome.fired


def table(**theorems):
    return [Case(name.replace("_", "-"), *row) for name, rows in theorems.items() for row in rows]


def literal_taps(*taps):
    return f"fir(x, {list(taps)})", lambda x: fir(x, taps), X


FIRING = table(
    symmetric_design=[
        ("lowPassFIRFilter(wc, 31) * hamming(31)",
         ideal_low_pass(0.3, 31) * np.hamming(31), CUTOFF),
        ("hamming(9) * highPassFIRFilter(wc, 9)", ideal_high_pass(0.3, 9) * np.hamming(9), CUTOFF),
        ("firwin(32, wc)", signal.firwin(32, 0.3), CUTOFF),
    ],
    symmetric_fir=[
        literal_taps(1.0, 2.0, 3.0, 2.0, 1.0),
        literal_taps(1.0, 2.0, 2.0, 1.0),
        literal_taps(1.0, 2.0, 0.0, -2.0, -1.0),
        literal_taps(1.0, 2.0, -2.0, -1.0),
        ("fir(x, firwin(101, 0.3))", lambda x: fir(x, signal.firwin(101, 0.3)), X),
        ("convolve(hamming(9), x)", lambda x: convolve(x, np.hamming(9)), X),
        ("convolve(x, 2 * firwin(16, wc) + hamming(16))",
         lambda x: convolve(x, 2 * signal.firwin(16, 0.3) + np.hamming(16)), X_AND_CUTOFF),
    ],
    autocorrelation=[
        ("convolve(x, reverse(x))", lambda x: convolve(x, x[::-1]), X),
        ("FIRFilterResponse(reverseInput(x), x)", lambda x: convolve(x, x[::-1]), X_AND_CUTOFF),
    ],
    dft_symmetry=[
        ("fft(x)", lambda x: fft.fft(x), X_NONEMPTY),
        ("fft1dimg(x + reverse(x))", lambda x: fft.fft(x + x[::-1]).imag, X_NONEMPTY),
    ],
    parseval=[
        ("sum(abs(fft(x))^2)", lambda x: power(fft.fft(x)), Z),
        ("sum(square(fft1dreal(x)) + square(fft1dimg(x))) / len(x)",
         lambda x: power(x), X_NONEMPTY),
        ("energy(fft1dreal(x), fft1dimg(x)) / 7", lambda x: power(fft.fft(x)) / 7, X_NONEMPTY),
        ("spectrum_energy(x)", 120.0, given(x=[1, 2, 3, 4])),
    ],
    dft_fusion=[
        ("fft1dreal(x) - 2 * fft1dimg(x)",
         lambda x: fft.fft(x).real - 2 * fft.fft(x).imag, X_NONEMPTY),
        ("parts_far_apart(x)", [2.0, 3.0, 2.0, 3.0], given(x=[0, 1, 0, 0])),
    ],
    lms_gain=[
        ("2 * lms(x, d, 0.5, 1)", [0, 1, 1.5], given(x=[1, 1, 1], d=[1, 1, 1])),
        ("gain(lmsFilterResponse(x, y, 0.01, 32), g)",
         lambda x, y, g: g * lms(x, y, 0.01, 32), XY),
    ],
    inverse_pair=[
        ("ifft(fft(x))", lambda x: x + 0j, X_NONEMPTY),
        ('fft(ifft(x, norm = "ortho"), norm = "ortho")', lambda x: x, Z),
        ("irfft(rfft(x), len(x))", lambda x: x, X_NONEMPTY),
        ("reverse(reverse(x))", lambda x: x, X),
        ("transpose(transpose(x))", lambda x: x, MATRIX),
    ],
    resample_pair=[
        ("downsample(upsample(x, 6), 2)", lambda x: upsample(x, 3), X),
        ("downsample(upsample(x, 3), 3)", lambda x: x, X),
    ],
    filter_merge=[
        ("fir(x, a()) - wc * fir(x, b())", lambda x, wc: fir(x, A) - wc * fir(x, B), X_AND_CUTOFF),
        ("fir(fir(x, a()), b())", lambda x: fir(fir(x, A), B), X),
        ("3 * fir(x, a())", lambda x: 3 * fir(x, A), X),
        ("equalise(x)", equalise, X),
    ],
)

NEAR_MISSES = table(
    symmetric_design=[
        ("lowPassFIRFilter(wc, 31) * hamming(31, sym = false)",
         ideal_low_pass(0.3, 31) * signal.get_window("hamming", 31), CUTOFF),
        ("lowPassFIRFilter(wc, 31) * hamming(33)[:31]",
         ideal_low_pass(0.3, 31) * np.hamming(33)[:31], CUTOFF),
    ],
    symmetric_fir=[
        literal_taps(1.0, 2.0, 3.0, 2.0, 1.000000001),
        literal_taps(1.0, 2.0, 5.0, -2.0, -1.0),
        ("fir(x, hamming(8, sym = false))", lambda x: fir(x, signal.get_window("hamming", 8)), X),
        ("fir(x, y)", lambda x, y: fir(x, y), XY),
    ],
    autocorrelation=[
        ("convolve(x, reverse(y))", [4.0, 11.0, 6.0], given(x=[1, 2], y=[3, 4])),
        ("correlate_with_edited(x)", [2.0, 9.0, 10.0], given(x=[1, 2])),
        ("convolve(x, x)", lambda x: convolve(x, x), X),
    ],
    dft_symmetry=[
        ("fft(x)", lambda x: fft.fft(x), Z),
        ("fft(x * 1j + 1)", lambda x: fft.fft(x * 1j + 1), X),
    ],
    parseval=[
        ("sum(abs(rfft(x))^2)", 112.0, given(x=[1, 2, 3, 4])),
        ("sum(abs(fft(x)[1:])^2)", 20.0, given(x=[1, 2, 3, 4])),
        ("energy(fft1dreal(x), fft1dreal(x))", 224.0, given(x=[1, 2, 3, 4])),
        ("energy(fft1dreal(x), fft1dimg(y))", 114.0, given(x=[1, 2, 3, 4], y=[0, 1, 0, 0])),
        ("sum(abs(fft(x))^3)", lambda x: (abs(fft.fft(x))**3).sum(), X),
    ],
    dft_fusion=[
        ("fft1dreal(x) + fft1dimg(y)", lambda x, y: fft.fft(x).real + fft.fft(y).imag, XY),
    ],
    lms_gain=[
        ("x * lms(x, y, 0.01, 4)", lambda x, y: x * lms(x, y, 0.01, 4), XY),
        ("g + lms(x, y, 0.01, 4)", lambda x, y, g: g + lms(x, y, 0.01, 4), XY),
    ],
    inverse_pair=[
        ("irfft(rfft(x))", lambda x: fft.irfft(fft.rfft(x)), X),
        ("rfft(irfft(x))", lambda x: fft.rfft(fft.irfft(x)), Z),
        ("ifft(fft(x), 64)", lambda x: fft.ifft(fft.fft(x), 64), Z),
        ('ifft(fft(x, norm = "ortho"))', lambda x: x / len(x)**0.5, Z),
        ("ifft(fft(x, axis = 0))", lambda x: fft.ifft(fft.fft(x, axis=0)), MATRIX),
        ("fft(fft(x))", lambda x: fft.fft(fft.fft(x)), Z),
    ],
    resample_pair=[
        ("upsample(downsample(x, 2), 2)", [1.0, 0.0, 3.0, 0.0], given(x=[1, 2, 3])),
        ("downsample(upsample(x, 3), 2)", lambda x: upsample(x, 3)[::2], X),
    ],
    filter_merge=[
        ("fir(x, a()) + fir(y, b())", lambda x, y: fir(x, A) + fir(y, B), XY),
        ("convolve(fir(x, a()), b())", lambda x: convolve(fir(x, A), B), X),
        ("part_used_again(x)", lambda x: (fir(x, A) + fir(x, B)) * fir(x, A), X),
        ("stage_used_again(x)", lambda x: fir(fir(x, A), B) * fir(x, A), X),
    ],
)

# The first case of each theorem that is a canonicalization pattern.
CANONICAL = list({case.theorem: case for case in reversed(FIRING)
                  if case.theorem != "filter-merge"}.values())


@pytest.mark.parametrize("case", FIRING, ids=str)
def test_theorem_fires_and_can_be_disabled(dsp, case):
    assert case.theorem in dsp.build(case.program, "program", "--explain").fired
    for inputs in case.input_sets:
        case.check(inputs, dsp.run_built("program", inputs, results=1))
    assert case.theorem not in case.explain(dsp, f"--disable={case.theorem}")


@pytest.mark.parametrize("case", NEAR_MISSES, ids=str)
def test_near_miss_does_not_fire(dsp, case):
    assert case.theorem not in case.explain(dsp)


@pytest.mark.parametrize("case", CANONICAL, ids=str)
def test_stock_canonicalizer_fires_the_theorem(dsp, case):
    """A theorem that mlir-opt has applied is no longer there for dsp-opt to apply."""
    before = dsp.write("before.mlir", dsp.emit(case.program, "mlir", "-O0"))
    dsp.execute(MLIR_OPT, f"--load-dialect-plugin={PLUGIN}", "--canonicalize", before,
                "-o", "after.mlir")
    assert case.theorem in case.explain(dsp, program=before)
    assert case.theorem not in case.explain(dsp, program=dsp / "after.mlir")


@pytest.mark.parametrize("expression, transforms", [
    ("fft1dreal(x) + fft1dimg(x)", 1),
    ("energy(fft1dreal(x), fft1dimg(x))", 0),
    ("ifft(fft(x))", 0),
])
def test_theorems_remove_transforms(dsp, expression, transforms):
    program = DEFINITIONS + main_returning([expression], X[0])
    counts = [len(re.findall(r"\bdsp\.dft\b", dsp.emit(program, "mlir", level)))
              for level in ("-O0", "-O2")]
    assert counts == [2, transforms]


@pytest.mark.parametrize("flag", ["-O0", "-O1", "--disable=symmetric-fir,inverse-pair"])
def test_lower_levels_and_a_list_switch_theorems_off(dsp, flag):
    case = Case("", "fir(reverse(reverse(x)), hamming(9))", lambda x: fir(x, np.hamming(9)), X)
    assert not case.explain(dsp, flag) & {"symmetric-fir", "inverse-pair"}


def test_remark_points_at_the_users_line_and_needs_explain(dsp):
    program = "def main(x: f64[]) {\n  let h = firwin(31, 0.3);\n  return fir(x, h);\n}\n"
    remarks = dsp.run(program, X[1], "--explain").diagnostics("remark")
    assert [(remark.file, remark.line) for remark in remarks
            if remark.message.startswith("[symmetric-fir]")] == [("program.dsp", 3)]
    assert dsp.run(program, X[1]).stderr == ""


def test_constant_design_is_exactly_symmetric(dsp):
    outcome = dsp.run("def main() { return firwin(101, 0.37), "
                      "lowPassFIRFilter(0.7, 31) * hamming(31); }", results=2)
    for taps in outcome.results:
        np.testing.assert_array_equal(taps, taps[::-1])


# Whether a theorem fires here is the compiler's choice; the result is not.
@pytest.mark.parametrize("expression, reference, element", [
    ("convolve(x, conj(reverse(x)))", lambda x: convolve(x, x[::-1].conj()), "cf64"),
    ("fir(x, reverse(x))", lambda x: fir(x, x[::-1]), "f64"),
    ('convolve(x, reverse(x), "same")', lambda x: signal.convolve(x, x[::-1], "same"), "f64"),
    ("fft(convolve(x, reverse(x)))", lambda x: fft.fft(convolve(x, x[::-1])), "f64"),
    ("sum(abs(fft(x, 16))^2)", lambda x: power(fft.fft(x, 16)), "f64"),
    ('sum(abs(fft(x, norm = "ortho"))^2)', lambda x: power(x), "cf64"),
    ("sum(abs(ifft(x))^2)", lambda x: power(x) / len(x), "cf64"),
    ("ifft(fft(x, 16))", lambda x: fft.ifft(fft.fft(x, 16)), "cf64"),
    ("downsample(upsample(x, 2), 4)", lambda x: x[::2], "f64"),
])
def test_variant_of_a_theorem_keeps_its_value(dsp, expression, reference, element):
    dsp.compare({expression: reference}, signals("x", element, [38]), levels=["-O2"])


@pytest.mark.parametrize("expression, reference", [
    ("fir(x, a()) + fir(delay(x, 20), b())", lambda x: fir(x, A) + fir(delay(x, 20), B)),
    ("fir(delay(fir(x, a()), 20), b())", lambda x: fir(delay(fir(x, A), 20), B)),
    ("fir(x, a()) + fir(x, [1.0, 2.0])", lambda x: fir(x, A) + fir(x, [1, 2])),
])
def test_merged_filters_do_not_spread_nan(dsp, expression, reference):
    x = noise(101)
    x[30] = np.nan
    dsp.compare({expression: reference}, {"x": x}, definitions=DEFINITIONS, levels=["-O2"])
