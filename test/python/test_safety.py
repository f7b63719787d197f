"""Recursive filters are accurate by default, and unstable ones are warned of."""

import numpy as np
import pytest
from scipy import signal

from harness import noise
from recordings import speech

HUM = 'butter(4, [58, 62], "bandpass", fs = 48000'
HUM_SOS = signal.butter(4, [58, 62], "bandpass", fs=48000, output="sos")
TONE = np.sin(2 * np.pi * 60 / 48000 * np.arange(240000)).astype(np.float32)


def error_of(actual, sos, x):
    expected = signal.sosfilt(sos, x.astype(np.float64))
    assert actual.dtype == np.float32
    return np.max(np.abs(actual - expected)) / np.max(np.abs(expected))


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_narrow_band_pass_keeps_its_gain(dsp, level):
    program = f'def main(x: f32[]) {{ return sosfilt({HUM}, output = "sos"), x); }}'
    outcome = dsp.run(program, {"x": TONE}, level, "--explain", results=1)
    assert error_of(outcome.results[0], HUM_SOS, TONE) < 1e-6
    assert ("widen" in outcome.fired) == (level == "-O2")
    assert not outcome.diagnostics("warning")


def test_run_time_coefficients_widen_unless_that_is_disabled(dsp):
    program = """def main(x: f32[], low: f64) {
                   return sosfilt(butter(4, [low, 62], "band", fs = 48000, output = "sos"), x); }"""
    assert "widen" in dsp.build(program, "wide", "--explain").fired
    assert "widen" not in dsp.build(program, "narrow", "--explain", "--disable=widen").fired
    wide, narrow = (dsp.run_built(name, {"x": TONE, "low": 58}, results=1).results[0]
                    for name in ("wide", "narrow"))
    assert error_of(wide, HUM_SOS, TONE) < 1e-6
    assert error_of(narrow, HUM_SOS, TONE) > 1e-3


@pytest.mark.parametrize("order, cutoff", [(2, 0.2), (4, 0.2), (8, 0.1), (16, 0.3), (4, 0.05)])
def test_mild_filters_stay_in_single_precision(dsp, order, cutoff):
    sos = signal.butter(order, cutoff, output="sos")
    program = f"def main(x: f32[]) {{ return sosfilt({sos.tolist()}, x); }}"
    outcome = dsp.run(program, {"x": speech()}, "--explain", results=1)
    assert "widen" not in outcome.fired
    assert error_of(outcome.results[0], sos, speech()) < 1e-4


def test_no_design_is_off_by_more_than_the_limit(dsp):
    designs = [signal.ellip(order, 1, 60, cutoff, kind, output="sos")
               for order, kind in ((2, "low"), (7, "high"), (10, "low"))
               for cutoff in (0.001, 0.01, 0.03, 0.1, 0.99)]
    designs += [signal.butter(24, 0.02, output="sos"), np.array([[1.0, 0, 0, 1, -1, 0]])]
    calls = ", ".join(f"sosfilt({sos.tolist()}, x)" for sos in designs)
    inputs = [{"x": x} for x in (speech(), noise(50000, "f32") + 3)]
    runs = dsp.run_each(f"def main(x: f32[]) {{ return {calls}; }}", inputs, results=len(designs))
    for given, results in zip(inputs, runs):
        for sos, y in zip(designs, results):
            assert error_of(y, sos, given["x"]) < 1e-3


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("call", ["lfilter(b, a, x)", "lfilter(b, a, ones(9))"])
def test_unstable_transfer_function_is_a_warning(dsp, level, call):
    program = f"def main(x: f32[]) {{\n let b, a = {HUM});\n return {call};\n}}"
    warning, = dsp.run(program, {"x": TONE[:9]}, level).diagnostics("warning")
    assert warning.line == 3 and "unit circle" in warning.message and '"sos"' in warning.message


@pytest.mark.parametrize("a, is_unstable", [
    ([1, -1], False), ([1, -5, 10, -10, 5, -1], False), ([1, -2 * np.cos(0.1), 1], False),
    ([1, 0, 0, 0, -1], False), (signal.butter(8, 0.05)[1].tolist(), False),
    ([1, -1.001], True), ([2, 1, 2.01], True), ([1, -2.5, 1], True),
    (signal.butter(12, 0.01)[1].tolist(), True),
])
def test_only_poles_outside_the_circle_are_warned_of(dsp, a, is_unstable):
    outcome = dsp.tool(dsp.write("p.dsp", f"def main(x: f32[]) {{ return lfilter(1, {a}, x); }}"))
    assert len(outcome.diagnostics("warning")) == is_unstable
