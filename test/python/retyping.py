"""Runs the same calls of scipy.signal in Python and, retyped, in the language."""

import warnings

import numpy as np
import scipy.signal

from harness import OUTER_LEVELS, ULPS, assert_matches, like, main_returning


def retyped(text):
    """A Python expression in the language."""
    for python, ours in [("'", '"'), ("None", "none"), ("True", "true"), ("False", "false")]:
        text = text.replace(python, ours)
    return text


def in_scipy(call, inputs):
    """The results of a call, computed in double precision.

    The last is a signal, and gets the precision of the input x. Others are times or frequencies.
    """
    wide = {name: value.astype(np.result_type(value, float)) if np.ndim(value) else value
            for name, value in inputs.items()}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        results = eval(call, vars(scipy.signal) | wide)
    *grids, last = results if isinstance(results, tuple) else [results]
    return [*grids, like(inputs["x"], last)]


def assert_as_in_scipy(dsp, calls, input_sets, ulps=ULPS):
    """Compares every result of each call, relative to its peak. Input sets share their types."""
    expected = [[(call, result) for call in calls for result in in_scipy(call, inputs)]
                for inputs in input_sets]
    lets, names = "", []
    for call in calls:
        results = [f"r{i}" for i, (source, _) in enumerate(expected[0]) if source == call]
        lets += f"  let {', '.join(results)} = {retyped(call)};\n"
        names += results
    program = main_returning(names, input_sets[0]).replace("{\n", "{\n" + lets, 1)
    for level in OUTER_LEVELS:
        runs = dsp.run_each(program, input_sets, level, results=len(names))
        for inputs, results, values in zip(input_sets, runs, expected):
            for result, (call, value) in zip(results, values):
                peak = np.abs(value).max(initial=0) or 1
                assert_matches(result / peak, value / peak, ulps,
                               f"{call} at {level} on {inputs['x'].shape}")


def assert_refused(dsp, call, inputs, message):
    """Asserts that a call fails with a message, at compile time or at run time."""
    program = main_returning([retyped(call)], inputs)
    dsp.run(program, inputs, "-O0", status=1).assert_error(message)
