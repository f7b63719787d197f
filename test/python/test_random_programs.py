"""Seeded random chains of elementwise steps, slices, filters and reductions, against numpy."""

import random

import numpy as np
import pytest

import references
from harness import ALL_LEVELS, assert_matches, like, signals

STEPS = 12
RESULTS = 4

# In each step a and b are earlier signals, which have equal lengths where both are used, k is a
# small count and h a few taps. Every step is continuous, so rounding cannot flip a result.
ELEMENTWISE = {
    "{a} + {b}": lambda a, b, k, h: a + b,
    "{a} - 0.5 * {b}": lambda a, b, k, h: a - 0.5 * b,
    "{a} * cos({b})": lambda a, b, k, h: a * np.cos(b),
    "{a} / (1 + {b}^2)": lambda a, b, k, h: a / (1 + b**2),
    "maximum({a}, {b})": lambda a, b, k, h: np.maximum(a, b),
    "where({a} < {b}, {a}, {b})": lambda a, b, k, h: np.minimum(a, b),
    "sin({a}) + {k}": lambda a, b, k, h: np.sin(a) + k,
    "exp(-abs({a}))": lambda a, b, k, h: np.exp(-abs(a)),
}
SLICES = {
    "{a}[{k}:]": lambda a, b, k, h: a[k:],
    "{a}[:-{k}]": lambda a, b, k, h: a[:-k],
    "{a}[1::{k}]": lambda a, b, k, h: a[1::k],
    "reverse({a})": lambda a, b, k, h: a[::-1],
    "delay({a}, {k})": lambda a, b, k, h: references.delay(a, k),
    "upsample({a}, {k})": lambda a, b, k, h: references.upsample(a, k),
    "downsample({a}, {k})": lambda a, b, k, h: a[::k],
}
FILTERS = {
    "fir({a}, {h})": lambda a, b, k, h: references.fir(a, h),
    "convolve({a}, {h})": lambda a, b, k, h: references.convolve(a, h),
    "fir({a}, {h}) + fir({a}, [0.5, 0.5])":
        lambda a, b, k, h: references.fir(a, h) + references.fir(a, [0.5, 0.5]),
}
REDUCTIONS = {
    "{a} - sum({a}) / (len({a}) + 1)": lambda a, b, k, h: a - a.sum() / (len(a) + 1),
    "{a} / (1 + sum(abs({a} * {b})) / (len({a}) + 1))":
        lambda a, b, k, h: a / (1 + abs(a * b).sum() / (len(a) + 1)),
}


def random_chain(seed):
    """Statements on x and y, a numpy model of all their variables, and the names to return."""
    rng = random.Random(seed)
    names, lines, steps = ["x", "y"], [], []
    for index in range(STEPS):
        kind = rng.choice([ELEMENTWISE, ELEMENTWISE, SLICES, FILTERS, REDUCTIONS])
        template, model = rng.choice(list(kind.items()))
        a, b, k = rng.choice(names[-3:]), rng.choice(names), rng.randint(1, 3)
        h = [rng.randint(-4, 4) / 8 for _ in range(rng.randint(1, 6))]
        h += rng.choice([[], h[::-1]])
        binary = "{b}" in template
        operands = {"a": f"{a}[:len({b})]", "b": f"{b}[:len({a})]"} if binary else {"a": a}
        names.append(f"v{index}")
        lines.append(f"  let {names[-1]} = {template.format(k=k, h=h, **operands)};\n")
        steps.append((names[-1], model, a, b if binary else a, k, h))

    def evaluate(x, y):
        values = {"x": references.widen(x), "y": references.widen(y)}
        for name, model, a, b, k, h in steps:
            length = min(len(values[a]), len(values[b]))
            values[name] = model(values[a][:length], values[b][:length], k, h)
        return {name: like(x, value) for name, value in values.items()}

    return "".join(lines), evaluate, [names[-1], *rng.sample(names[2:-1], RESULTS - 1)]


@pytest.mark.parametrize("seed", range(12))
def test_random_chain(dsp, seed):
    element = ("f64", "f32")[seed % 2]
    body, evaluate, results = random_chain(seed)
    program = (f"def main(x: {element}[], y: {element}[]) {{\n"
               f"{body}  return {', '.join(results)};\n}}\n")
    inputs = signals("x y", element, (0, 1, 7, 64, 331))
    for level in ALL_LEVELS:
        for values, actual in zip(inputs, dsp.run_each(program, inputs, level, results=RESULTS)):
            expected = evaluate(**values)
            for name, result in zip(results, actual):
                assert_matches(result, expected[name], ulps=1000,
                               label=f"{name} at {level}, length {len(values['x'])}:\n{program}")
