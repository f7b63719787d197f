"""What a family makes: a program, its inputs, and what its results must agree with."""

import random
from typing import NamedTuple

import numpy as np

from harness import DTYPES


class Dice(random.Random):
    """The random numbers of a family's trial, which `turn` others have preceded."""

    turn = 0

    def in_turn(self, choices):
        """Successive trials go through the choices, so that a short run misses none."""
        self.turn, index = divmod(self.turn, len(choices))
        return choices[index]


class Trial(NamedTuple):
    source: str
    input_sets: list  # each maps the parameters to arrays or numbers
    results: int = 1
    options: tuple = ()  # of the compiler, without their dashes
    # The function that the evaluator runs. It cannot run a stream, so this may be a `def` of the
    # same meaning, whose `x` is the stream's `in`; or None, and the model stands in.
    evaluated: str | None = "main"
    expected: list | None = None  # what a model in Python gives for each set; None if a check fails
    rounding: float = 0  # how far a float may be off, relative to the peak or 1, whichever is more
    blocks: tuple = ()  # for a stream: the items that it gets at a time, for each input set


def some_options(rng, *others):
    """Mostly none; else one that leads to other kernels or rewrites."""
    options = ("cpu=x86-64", "cpu=x86-64", "strict-fp", "threads=2", "disable=vectorize",
               "disable=loop-fusion", "disable=partial-eval", *others)
    return (rng.choice(options),) if rng.random() < 0.3 else ()


def some_blocks(rng, count):
    return tuple(rng.choice([1, 2, 3, 7, 16, 61, 256, 1000, 30000]) for _ in range(count))


def numbers_from(rng):
    return np.random.default_rng(rng.getrandbits(32))


def whole_numbers(numbers, shape, element):
    """Small ones, with which arithmetic is exact in every type."""
    dtype = np.dtype(DTYPES[element])
    real, imaginary = numbers.integers(-3, 4, shape), numbers.integers(-3, 4, shape)
    return (real + 1j * imaginary if dtype.kind == "c" else real).astype(dtype)
