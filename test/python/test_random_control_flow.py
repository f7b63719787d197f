"""Seeded random programs with loops, branches, jumps and arrays that change, against `model`.

The environment variable DSP_SEEDS=FIRST:END runs other seeds than the usual few.
"""

import ctypes
import os
import re

import numpy as np
import pytest

from harness import ALL_LEVELS, DTYPES
from model import TooLarge, model_of
from random_programs import random_program

SEEDS = range(*map(int, os.environ.get("DSP_SEEDS", "0:6").split(":")))
FLAGS = ((), ("--cpu", "x86-64"), (), ("--strict-fp",))

# The shapes of x, y and m.
SHAPES = ((37, 70, (5, 19)), (9, 4, (3, 2)), (1, 2, (1, 1)), (0, 3, (0, 2)), (16, 0, (17, 8)))

GUARD_BYTES = 256
DIRT = 0x7b

pytestmark = [pytest.mark.parametrize("level", ALL_LEVELS), pytest.mark.parametrize("seed", SEEDS)]


def cases_for(program, seed):
    """Pairs of inputs and the results that the model gives for them."""
    rng = np.random.default_rng(seed)
    model = model_of(program.source)
    dtype = np.dtype(DTYPES[program.element])

    def whole_numbers(shape):
        real, imaginary = rng.integers(-3, 4, shape), rng.integers(-3, 4, shape)
        return (real + 1j * imaginary if dtype.kind == "c" else real).astype(dtype)

    cases = []
    for shapes in SHAPES:
        inputs = dict(zip("xymf", map(whole_numbers, (*shapes, program.fixed_length))))
        inputs["n"] = int(rng.integers(6))
        try:
            cases.append((inputs, model(**inputs)))
        except TooLarge:
            pass
    return cases or pytest.skip("the program's numbers grow too large to be exact")


class Guarded:
    """Dirty bytes at an address aligned to 64, with more on either side that must not change."""

    def __init__(self, size):
        self.block = np.full(size + 2 * GUARD_BYTES + 64, DIRT, np.uint8)
        self.start = GUARD_BYTES + -self.block.ctypes.data % 64
        self.bytes = self.block[self.start:self.start + size]
        self.pointer = ctypes.c_void_p(self.block.ctypes.data + self.start)

    def is_intact(self):
        outside = np.delete(self.block, slice(self.start, self.start + len(self.bytes)))
        return (outside == DIRT).all()


def call_library(library, header, inputs):
    """The flattened results of the function `unit`, given exactly the memory that it asks for."""
    copies = {name: inputs[name].copy() for name in "xymf"}
    arguments = []
    for name, array in copies.items():
        lengths = () if name == "f" else array.shape
        arguments += [ctypes.c_void_p(array.ctypes.data), *map(ctypes.c_size_t, lengths)]
    arguments.append(ctypes.c_int64(inputs["n"]))
    sizes = [argument for argument in arguments if not isinstance(argument, ctypes.c_void_p)]

    def size_of(name):
        function = library[f"unit_{name}"]
        function.restype = ctypes.c_size_t
        return function(*sizes)

    outputs = []
    for element, name in re.findall(r"number of (\w+) elements in `(\w+)`", header):
        dtype, count = np.dtype(DTYPES[element]), ctypes.c_size_t(size_of(f"{name}_len"))
        area = Guarded(count.value * dtype.itemsize)
        outputs.append((area, dtype, count))
        arguments += [area.pointer] + [ctypes.byref(count)] * (f"*{name}_count" in header)
    work = Guarded(size_of("work_size"))

    assert library.unit(*arguments, work.pointer) == 0
    assert work.is_intact() and all(area.is_intact() for area, _, _ in outputs)
    assert all(np.array_equal(array, inputs[name]) for name, array in copies.items())
    return [area.bytes.view(dtype)[:count.value] for area, dtype, count in outputs]


def assert_all_equal(results, expected, label):
    for index, (result, value) in enumerate(zip(results, expected, strict=True)):
        label_here = f"result {index} {label}"
        assert np.shape(result) == np.shape(value), label_here
        np.testing.assert_array_equal(result, value, err_msg=label_here)


def flags_for(seed, level):
    return level, *FLAGS[seed % len(FLAGS)]


def test_run(dsp, seed, level):
    program = random_program(seed)
    inputs, expected = cases_for(program, seed)[0]
    outcome = dsp.run(program.source, inputs, *flags_for(seed, level), results=program.results)
    assert_all_equal(outcome.results, expected, f"of:\n{program.source}")


def test_library_stays_within_its_memory(dsp, seed, level):
    program = random_program(seed)
    try:
        dsp.build(program.source, "unit.so", *flags_for(seed, level))
    except AssertionError as failure:
        if "has no bound" in str(failure):
            pytest.skip("the compiler finds no bound for a length")
        raise
    library, header = ctypes.CDLL(str(dsp / "unit.so")), (dsp / "unit.h").read_text()
    for inputs, expected in cases_for(program, seed):
        assert_all_equal(call_library(library, header, inputs), map(np.ravel, expected),
                         f"for {inputs} of:\n{program.source}")
