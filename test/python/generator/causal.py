"""Causal functions as streams, against the evaluator on the whole signal.

A chain is one function under --stream, or a pipeline in which each step is a stage.
"""

import functools

from generator.chains import Chain
from generator.steps import CAUSAL_STEPS, PARAMETERS
from generator.trial import Trial, some_blocks, some_options

ARGUMENTS = ", ".join(f"{name} = {name}" for name in PARAMETERS.split(", "))

# Stages that take and emit, each with a step of the same meaning.
STAGES = [
    ("repeat { emit g * take; }", "g * a"),
    ("repeat { let u = takes 3; emit u[0] - u[2]; }", "let u = slide(3, 3, a); u[:, 0] - u[:, 2]"),
    ("repeat { let v = take; emit v; emit v; }", "repeat(a, 2)"),
    ("{ for i in 0..k { take; } repeat { emit take; } }", "a[k:]"),
    ("repeat { emit take; } finally { emits h; }", "concatenate((a, h))"),
]
# A computer may end the pipeline, which cuts its output short.
ENDINGS = [("", "")] * 3 + [(" >>> { for i in 0..50 { emit take; } }", "[:50]")]


def stage(chain):
    """Its text in a pipeline, and the name of its function."""
    if chain.rng.random() < 0.25:
        text, step = chain.rng.choice(STAGES)
        return text, chain.define(step)
    name = chain.step(CAUSAL_STEPS)
    return f"{name}({ARGUMENTS})", name


def applied(names):
    """The steps on `x`, one after another."""
    return functools.reduce(lambda inner, name: f"{name}({inner}, {PARAMETERS})", names, "x")


def pipeline(chain, count):
    rng, parameters = chain.rng, chain.parameters()
    texts, names = zip(*(stage(chain) for _ in range(count)))
    pipes = "".join(f"{text} {rng.choice(['>>>'] * 5 + ['|>>>|'])} " for text in texts)
    computer, part = rng.choice(ENDINGS)
    return (f"def whole(x: {chain.element}[], {parameters}) {{\n"
            f"  return cf64({applied(names)}){part};\n}}\n"
            f"stream main({parameters}): {chain.element} -> cf64 {{\n"
            f"  {pipes}cf64(){computer};\n}}\n")


def function(chain, count):
    return (f"def main(x: {chain.element}[], {chain.parameters()}) {{\n"
            f"  return {applied([chain.step(CAUSAL_STEPS) for _ in range(count)])};\n}}\n")


def trial(rng):
    chain, is_pipeline = Chain(rng), rng.random() < 0.4
    main = (pipeline if is_pipeline else function)(chain, rng.choice([1, 1, 2, 2, 3]))
    input_sets = chain.input_sets("in" if is_pipeline else "x")
    options = some_options(rng, "disable=coalesce", "disable=stream-fusion")
    return Trial("".join(chain.definitions) + main, input_sets,
                 options=options if is_pipeline else ("stream", *options),
                 evaluated="whole" if is_pipeline else "main", rounding=chain.rounding(),
                 blocks=some_blocks(rng, len(input_sets)))
