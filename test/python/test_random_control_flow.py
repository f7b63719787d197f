"""Large programs of the family `control` at every level, and as libraries in guarded memory."""

import ctypes
import random
import re

import numpy as np
import pytest

from generator.control import program_with_cases
from harness import ALL_LEVELS, DTYPES
from streaming import Guarded

SEEDS = range(6)
SIZE = 5
FLAGS = ((), ("--cpu", "x86-64"), (), ("--strict-fp",))

pytestmark = [pytest.mark.parametrize("level", ALL_LEVELS), pytest.mark.parametrize("seed", SEEDS)]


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
    for memory in [work, *(area for area, _, _ in outputs)]:
        memory.check()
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
    program, [(inputs, expected), *_] = program_with_cases(random.Random(seed), SIZE)
    outcome = dsp.run(program.source, inputs, *flags_for(seed, level), results=program.results)
    assert_all_equal(outcome.results, expected, f"of:\n{program.source}")


def test_library_stays_within_its_memory(dsp, seed, level):
    program, cases = program_with_cases(random.Random(seed), SIZE)
    try:
        dsp.build(program.source, "unit.so", *flags_for(seed, level))
    except AssertionError as failure:
        if "has no bound" in str(failure):
            pytest.skip("the compiler finds no bound for a length")
        raise
    library, header = ctypes.CDLL(str(dsp / "unit.so")), (dsp / "unit.h").read_text()
    for inputs, expected in cases:
        assert_all_equal(call_library(library, header, inputs), map(np.ravel, expected),
                         f"for {inputs} of:\n{program.source}")
