"""Random programs on the 32-bit targets at -O2, against the host at -O0.

The environment variable DSP_SEEDS=FIRST:END runs other seeds than the usual few.
"""

import os

import numpy as np
import pytest

import cross
from generator.campaign import family_of, trial_of
from generator.judge import difference

SEEDS = range(*map(int, os.environ.get("DSP_SEEDS", "0:12").split(":")))
KEPT_OPTIONS = ("entry", "stream", "disable")


def host_results(dsp, trial, flags):
    """For each input set on which no check fails."""
    dsp.build(trial.source, "program", "-O0", *flags)
    for inputs in trial.input_sets:
        try:
            yield inputs, dsp.run_built("program", inputs, results=trial.results).results
        except AssertionError as failure:
            assert "error: " in str(failure)


def with_fixed_parameters(dsp, trial):
    """A stream's trial with only its signals left, and arguments from its first input set."""
    fixed = {name: x for name, x in trial.input_sets[0].items() if name == "h" or not np.ndim(x)}
    input_sets = [{name: x for name, x in inputs.items() if name not in fixed}
                  for inputs in trial.input_sets]
    return trial._replace(input_sets=input_sets), [dsp.argument(*pair) for pair in fixed.items()]


def on_target(dsp, target, trial, dtypes, flags):
    if not trial.blocks:
        return cross.function(dsp, target, trial.source, dtypes, *flags)
    if len(dtypes) > 1 or [np.ndim(value) for value in trial.input_sets[0].values()] != [1]:
        pytest.skip("the driver of a stream has one input and one output")
    run = cross.stream(dsp, target, trial.source, dtypes[0], *flags)
    return lambda inputs: [run(*inputs.values())]


@pytest.mark.parametrize("target", ["cortex-m4", "wasm32"])
@pytest.mark.parametrize("seed", [seed for seed in SEEDS if family_of(seed) != "graphs"])
def test_target_agrees_with_the_host(dsp, seed, target):
    trial = trial_of(seed)
    flags = [f"--{option}" for option in trial.options if option.startswith(KEPT_OPTIONS)]
    if trial.blocks:
        trial, values = with_fixed_parameters(dsp, trial)
        flags += values
    cases = list(host_results(dsp, trial, flags)) or pytest.skip("every input fails a check")
    try:
        call = on_target(dsp, target, trial, [y.dtype for y in cases[0][1]], flags)
    except AssertionError as failure:
        if "bound" in str(failure):
            pytest.skip("an object needs bounds, which this program does not have")
        raise
    assert not {"memmove", "__multi3"} & cross.undefined_symbols(dsp)
    for inputs, expected in cases:
        for actual, value in zip(call(inputs), expected, strict=True):
            assert difference(actual, value.ravel(), trial.rounding, True) is None, trial.source
