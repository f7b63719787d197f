"""Precision follows the signal: weak floats and promotion."""

import itertools

import numpy as np
from scipy import signal

import references
from harness import ALL_LEVELS, like, noise, signals


def test_weak_floats_take_the_precision_of_the_signal(dsp):
    dsp.compare({
        "x * 0.1": lambda x: x * 0.1,
        "x * g": lambda x, g: x * g,
        "x * 10^(-g / 20)": lambda x, g: x * 10**(-g / 20),
        "x * decibels(g)": lambda x, g: x * 10**(g / 20),
        "x * half": lambda x: x / 2,
        "x / len(x)": lambda x: x / len(x),
        "x * 2j": lambda x: x * 2j,
        "x[:2] * [0.1, 0.2]": lambda x: like(x, x[:2] * [0.1, 0.2]),
        "x * hamming(len(x))": lambda x: like(x, x * np.hamming(len(x))),
        "x * sin(g * arange(len(x)))": lambda x, g: like(x, x * np.sin(g * np.arange(len(x)))),
        "fir(x, firwin(5, g))": lambda x, g: references.fir(x, signal.firwin(5, g)),
        "through_let(x, g)": lambda x, g: x * (g + 1),
    }, signals("x", ["f32", "cf32"], [9], g=0.3), levels=ALL_LEVELS, definitions="""
        let half = 0.5;
        def decibels(level) { return 10^(level / 20); }
        def through_let(x, g) { let factor = g + 1; return x * factor; }
    """)


def test_weak_floats_are_computed_in_double_precision(dsp):
    x = np.ones(5, np.float32)
    dsp.compare({
        "x * ((g + 1e9) - 1e9)": x * 0.25,
        "x * sin(1e7 * pi + g * arange(5))": np.float32(np.sin(0.25 * np.arange(5))),
        "g / 3": 0.25 / 3,
    }, {"x": x, "g": 0.25}, levels=ALL_LEVELS)


def test_conversions_declared_locals_and_reassigned_variables_are_not_weak(dsp):
    x = noise(9, "f32")
    tenth = x.astype(np.float64) * 0.1
    dsp.compare({
        "x * f64(0.1)": tenth,
        "declared(x)": tenth,
        "reassigned(x)": tenth,
        "never_reassigned(x)": x * 0.1,
        "x * y[0]": tenth,
    }, {"x": x, "y": np.array([0.1])}, levels=ALL_LEVELS, definitions="""
        def declared(x) { let g: f64 = 0.1; return x * g; }
        def reassigned(x) { var g = 0.2; g = g / 2; return x * g; }
        def never_reassigned(x) { var g = 0.1; return x * g; }
    """)


def test_two_signals_promote_as_in_numpy(dsp):
    elements = ("i8", "u8", "i16", "u16", "i32", "f32", "f64", "cf32")
    inputs = {f"x_{element}": noise(5, element, seed=element) for element in elements}
    cases = {f"{a} + {b}": inputs[a] + inputs[b] for a, b in itertools.combinations(inputs, 2)}
    dsp.compare(cases, inputs, levels=ALL_LEVELS)


def test_integer_meeting_a_weak_float_becomes_a_float_that_holds_it(dsp):
    floats = {"i8": "f4", "i16": "f4", "u16": "f4", "i32": "f8", "u64": "f8"}
    inputs = {f"x_{element}": noise(5, element) for element in floats}
    cases = {f"x_{element} {operation}": inputs[f"x_{element}"].astype(dtype) / 2
             for element, dtype in floats.items() for operation in ("* 0.5", "/ 2")}
    dsp.compare(cases, inputs, levels=ALL_LEVELS)


def test_strict_fp_keeps_the_written_order(dsp):
    x = noise(4099, "f32")
    dsp.compare({
        "(x + 1e6) - 1e6": (x + np.float32(1e6)) - np.float32(1e6),
        "x * x - 1": x * x - 1,
        "x / 3": x / 3,
        "sum(x)": np.cumsum(x)[-1],
    }, {"x": x}, flags=["--strict-fp"], levels=["-O2"], ulps=0)
