"""Runs the trials of a range of seeds, and counts what they reached."""

import re
import shutil
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from generator import bits, causal, control, graphs, integers, kernels, patterns, pipelines, signals
from generator.judge import Fault, Judge
from generator.tool import Tool
from generator.trial import Dice
from harness import ROOT

# Seeds take their families from this list in turn.
ROTA = (signals, integers, signals, causal, patterns, signals, control, pipelines, signals,
        integers,
        signals, causal, patterns, signals, bits, kernels, signals, causal, control, graphs)
FAMILIES = {family.__name__.rpartition(".")[2]: family for family in ROTA}
OPTIMISATIONS = re.findall(r'X\(\w+, "([\w-]+)"', (ROOT / "dialect/dsp/settings.h").read_text())


def family_of(seed):
    return ROTA[seed % len(ROTA)].__name__.rpartition(".")[2]


def trial_of(seed):
    rounds, place = divmod(seed, len(ROTA))
    family, dice = ROTA[place], Dice(seed)
    dice.turn = rounds * ROTA.count(family) + ROTA[:place].count(family)
    return family.trial(dice)


@dataclass
class Tally:
    programs: Counter = field(default_factory=Counter)  # by family, as are the next two
    runs: Counter = field(default_factory=Counter)
    compared: Counter = field(default_factory=Counter)  # the runs that failed no check
    remarks: Counter = field(default_factory=Counter)  # programs, by "NAME" and "NAME missed"
    faults: list = field(default_factory=list)  # a report of each

    def add(self, other):
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)

    def __str__(self):
        rows = [("family", "programs", "input sets", "with values")]
        rows += [(name, count, self.runs[name], self.compared[name])
                 for name, count in sorted(self.programs.items())]
        rows += [("",), ("optimisation", "fired in", "missed in")]
        rows += [(name, self.remarks[name], self.remarks[f"{name} missed"])
                 for name in OPTIMISATIONS]
        lines = [f"{name:22}{''.join(f'{cell:>13}' for cell in cells)}".rstrip()
                 for name, *cells in rows]
        return "\n".join(lines) + f"\n\n{self.programs.total()} programs, {len(self.faults)} faults"


def report(seed, trial, fault, folder):
    kind, description, commands = fault.args
    with np.printoptions(threshold=20, linewidth=100):
        inputs = [f"input set {run}: {inputs}" for run, inputs in enumerate(trial.input_sets)]
    return "\n".join([f"=== seed {seed} ({family_of(seed)}): {kind}: {description}", "",
                      trial.source, *inputs, "", f"cd {folder}", *commands, ""])


def run_seeds(seeds, keep):
    """The files of a trial that finds a fault go to a folder in `keep`."""
    tally = Tally()
    with tempfile.TemporaryDirectory() as scratch:
        tool = Tool(Path(scratch))
        for seed in seeds:
            family, trial = family_of(seed), trial_of(seed)
            tally.programs[family] += 1
            tally.runs[family] += len(trial.input_sets)
            try:
                verdict = Judge(tool, trial).verdict()
                tally.compared[family] += verdict.compared
                tally.remarks.update(verdict.remarks)
            except Fault as fault:
                folder = shutil.copytree(scratch, keep / f"seed{seed}", dirs_exist_ok=True)
                tally.faults.append(report(seed, trial, fault, folder))
                tool.close()  # wrong code may have damaged it
            for file in tool.folder.glob("*.npy"):
                file.unlink()
        tool.close()
    return tally
