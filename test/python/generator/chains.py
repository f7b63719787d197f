"""Chains of steps on one signal, with inputs of every sort of length."""

import numpy as np

from generator.grammar import Grammar
from generator.steps import CONVERSIONS, PARAMETERS, RULES, body_of
from generator.trial import numbers_from
from harness import DTYPES, ULPS, noise

ELEMENTS = ("f32", "f32", "f32", "f64", "f64", "f64", "cf32", "cf64")
SHORT_LENGTHS = (2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 33, 64, 65)
LONG_LENGTHS = (127, 256, 331, 600, 1024, 1201, 2500, 5003)


class Chain:
    """The functions of some steps, and the parameters that they share."""

    def __init__(self, rng):
        self.rng = rng
        self.element = rng.choice(ELEMENTS)
        self.real = self.element.removeprefix("c")
        self.grammar = Grammar(rng, {**RULES, "real": (self.real,)})
        self.tap_count = rng.choice([1, 2, 3, 5, 8, 13, 50])
        self.definitions = []
        self.applications = 0

    def define(self, template, applications=1):
        """Returns the name of the new function, which <step> then stands for."""
        name, body = f"step{len(self.definitions)}", body_of(self.grammar.fill(template))
        self.definitions.append(f"def {name}(a, {PARAMETERS}) {{\n{body}}}\n")
        self.grammar.rules["step"] = (name,)
        self.applications += applications
        return name

    def step(self, table):
        """One of the table, or at times a conversion before it. The first goes by turn."""
        choose = self.rng.choice if self.definitions else self.rng.in_turn
        template = choose(choose(list(table.values())))
        if self.definitions or self.rng.random() > 0.1:
            return self.define(template)
        conversion, step = self.define(self.rng.choice(CONVERSIONS)), self.define(template)
        return self.define(f"{step}({conversion}(a, {PARAMETERS}), {PARAMETERS})", applications=0)

    def parameters(self, has_open_taps=False):
        return f"h: {self.real}[{'' if has_open_taps else self.tap_count}], g: f64, w: f64, k: i64"

    def rounding(self):
        """Each step may round as much as a function of the library may by itself."""
        return self.applications * ULPS * float(np.finfo(DTYPES[self.real]).eps)

    def inputs(self, name, length, has_nan=False):
        signal = noise(length, self.element, self.rng.getrandbits(32)) / 2
        if has_nan and length:
            signal[self.rng.randrange(length)] = np.nan
        taps = numbers_from(self.rng).uniform(-1, 1, self.tap_count)
        return {name: signal, "h": (taps / abs(taps).sum()).astype(DTYPES[self.real]),
                "g": self.rng.choice([0.75, 1, 1.3]), "w": self.rng.choice([0.2, 0.37, 0.7]),
                "k": self.rng.randint(1, 3)}

    def input_sets(self, name, length=None):
        """For a signal of this length, or else of several. The last has a NaN."""
        rng = self.rng
        lengths = [length] * 2 if length is not None else [
            0, 1, rng.choice(SHORT_LENGTHS), rng.choice(LONG_LENGTHS), rng.choice(LONG_LENGTHS[:4])]
        return [*(self.inputs(name, each) for each in lengths[:-1]),
                self.inputs(name, lengths[-1], has_nan=True)]
