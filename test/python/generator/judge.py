"""Executes a trial in each way, and compares the results."""

import re
from typing import NamedTuple

import numpy as np

from generator.tool import DSP_TRIAL
from harness import DSP_OPT

MODEL, EVALUATOR, LEVELS = "the model", "the evaluator", ("-O0", "-O2")


class Fault(Exception):
    """Its arguments are its kind, a description, and commands that show it."""


class Verdict(NamedTuple):
    remarks: set  # of -O2, as "NAME" or "NAME missed"
    compared: int  # input sets that gave values; on the others every execution failed a check


def difference(actual, expected, rounding, is_typed):
    """How two results disagree, or None."""
    expected = np.asarray(expected)
    if actual.shape != expected.shape or (is_typed and actual.dtype != expected.dtype):
        return f"it is {actual.dtype}{[*actual.shape]}, not {expected.dtype}{[*expected.shape]}"
    if rounding and expected.dtype.kind in "fc":
        # A NaN may spoil fewer outputs than in the direct form, as when a transform cancels.
        is_finite = np.isfinite(expected)
        bound = rounding * float(np.abs(expected[is_finite]).max(initial=1))
        with np.errstate(invalid="ignore"):
            is_wrong = is_finite & ~(np.abs(actual - expected) <= bound)
    else:
        is_wrong = (actual != expected) & ((actual == actual) | (expected == expected))
    if not is_wrong.any():
        return None
    at = tuple(np.argwhere(np.atleast_1d(is_wrong))[0])
    return (f"{is_wrong.sum()} of {is_wrong.size} elements differ, first at {[*map(int, at)]}: "
            f"{np.atleast_1d(actual)[at]}, not {np.atleast_1d(expected)[at]}")


class Judge:
    """Writes the trial's files in the tool's folder. An outcome is a list of results, or None."""

    def __init__(self, tool, trial):
        self.tool, self.trial, self.folder = tool, trial, tool.folder
        self.remarks = set()
        self.loaded = None  # the entry point that the tool has, of this program
        (self.folder / "program.dsp").write_text(trial.source)
        for run, inputs in enumerate(trial.input_sets):
            for name, value in inputs.items():
                if np.ndim(value):
                    np.save(self.folder / f"{name}_{run}.npy", value)

    def arguments(self, way, run):
        names = {"in": "x"} if way == EVALUATOR else {}
        words = [f"{names.get(name, name)}={f'{name}_{run}.npy' if np.ndim(value) else value}"
                 for name, value in self.trial.input_sets[run].items()]
        if self.trial.blocks and way != EVALUATOR:
            words.append(f"--block={self.trial.blocks[run]}")
        return " ".join(words)

    def request(self, way):
        entry = self.trial.evaluated if way == EVALUATOR else "main"
        program = "again" if entry == self.loaded else f"program.dsp entry={entry}"
        self.loaded = entry
        if way == EVALUATOR:
            return f"evaluate {program}"
        return " ".join(["compile", program, "explain", f"O={way[-1]}", *self.trial.options])

    def command(self, way, run):
        """For a shell in the folder. `run` would fix the scalars, so this builds an executable."""
        if way == EVALUATOR:
            return (f"echo 'evaluate program.dsp entry={self.trial.evaluated} ; "
                    f"{self.arguments(way, run)}' | {DSP_TRIAL}")
        flags = " ".join([way, *(f"--{option}" for option in self.trial.options)])
        return (f"{DSP_OPT} build program.dsp {flags} -o program && "
                f"./program {self.arguments(way, run)}")

    def outcomes(self, way):
        if way == MODEL:
            return self.trial.expected
        files = [[f"result{index}_{run}.npy" for index in range(self.trial.results)]
                 for run in range(len(self.trial.input_sets))]
        runs = [" -o ".join([self.arguments(way, run), *names]) for run, names in enumerate(files)]
        answer = self.tool.ask(" ; ".join([self.request(way), *runs]))
        if answer.failure:
            errors = re.sub(r".*: remark: .*\n", "", answer.messages)
            raise Fault(answer.failure, f"{way}:\n{errors.rstrip()}",
                        [self.command(way, run) for run in range(len(runs))])
        self.remarks = set(re.findall(r"remark: \[([\w -]+)\]", answer.messages))
        return [None if status else [np.load(self.folder / name) for name in names]
                for status, names in zip(answer.statuses, files, strict=True)]

    def disagreement(self, outcome, expected, is_typed):
        if (outcome is None) != (expected is None):
            return "only the first fails" if outcome is None else "only the second fails"
        for index, pair in enumerate(zip(outcome or (), expected or (), strict=True)):
            if text := difference(*pair, self.trial.rounding, is_typed):
                return f"in result {index}, {text}"
        return None

    def verdict(self):
        """Raises a Fault unless every way agrees with the first."""
        references = [MODEL] * bool(self.trial.expected) + [EVALUATOR] * bool(self.trial.evaluated)
        reference, *ways = *references, *LEVELS
        expectations = self.outcomes(reference)
        for way in ways:
            for run, pair in enumerate(zip(self.outcomes(way), expectations)):
                if text := self.disagreement(*pair, is_typed=reference != MODEL):
                    commands = [self.command(one, run) for one in (way, reference) if one != MODEL]
                    raise Fault("difference", f"{way} against {reference}: {text}", commands)
        return Verdict(self.remarks, sum(expected is not None for expected in expectations))
