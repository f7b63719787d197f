"""A quick run of the random programs, and a check that it would notice a fault."""

import numpy as np
import pytest

from generator.campaign import FAMILIES, OPTIMISATIONS, run_seeds
from generator.judge import Fault, Judge, difference
from generator.tool import Tool
from generator.trial import Trial

SEEDS = range(200)

NEARLY_FIRED = {"autocorrelation", "parseval", "lms-gain", "inverse-pair", "resample-pair",
                "filter-merge", "polyphase", "demand", "block-recursion", "oscillator",
                "tile-fusion", "stream-fusion", "lookup-table", "synthesize"}


@pytest.fixture(scope="module")
def tally(tmp_path_factory):
    return run_seeds(SEEDS, keep=tmp_path_factory.mktemp("faults"))


def test_the_executions_agree(tally):
    assert not tally.faults, "\n".join(tally.faults)


def test_most_runs_of_each_family_give_values(tally):
    assert all(tally.compared[family] > 0.8 * tally.runs[family] for family in FAMILIES), tally


def test_the_optimisations_and_their_near_misses_are_reached(tally):
    wanted = set(OPTIMISATIONS) | {f"{name} missed" for name in NEARLY_FIRED}
    wanted.remove("streaming")  # the choice of `dsp-opt run`, which --stream makes here
    assert not wanted - set(tally.remarks), str(tally)


def fault_of(dsp, trial):
    tool = Tool(dsp.directory)
    with pytest.raises(Fault) as caught:
        Judge(tool, trial).verdict()
    assert tool.close() == 0
    return caught.value.args


def test_a_difference_comes_with_commands_that_show_it(dsp):
    source = """def main(x: i64[], k: i64) { return k * x; }
                def other(x: i64[], k: i64) { return x; }"""
    input_sets = [{"x": np.arange(3), "k": k} for k in (1, 2)]
    kind, description, commands = fault_of(dsp, Trial(source, input_sets, evaluated="other"))
    assert kind == "difference" and "2 of 3 elements differ" in description
    printed = [dsp.execute("sh", "-c", command).printed[:3] for command in commands]
    assert printed == [["0", "2", "4"], ["0", "1", "2"]]


def test_a_refusal_is_a_fault(dsp):
    kind, description, _ = fault_of(dsp, Trial("def main() { return nothing; }", [{}]))
    assert kind == "refusal" and "nothing" in description


def test_a_check_must_fail_in_all_executions_or_in_none(dsp):
    trial = Trial("def main(x: i64[]) { return x[3]; }", [{"x": np.arange(3)}], expected=[[0]])
    assert "the evaluator against the model: only the first fails" in fault_of(dsp, trial)[1]


@pytest.mark.parametrize("actual, differs", [
    ([1.0, 10.05, 7], False), ([1.2, 10, np.nan], True), ([np.nan, 10, np.nan], True), ([1.0],
                                                                                        True)])
def test_floats_may_differ_by_rounding_and_lose_a_nan(actual, differs):
    assert bool(difference(np.array(actual), np.array([1, 10, np.nan]), 0.01, True)) == differs
