"""Large programs of the family `pipelines` as libraries, against their meaning in Python."""

import random

import numpy as np
import pytest

from generator.pipelines import Generator, case_for
from streaming import StreamLibrary, random_sizes

SEEDS = range(24)


def expectation(seed):
    pipeline = Generator(random.Random(seed), most_stages=3, phase_chance=0.5).program()
    items, expected, fails = case_for(pipeline, np.random.default_rng(seed).integers(0, 1000, 300))
    return pipeline.text, items, expected, fails


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("seed", SEEDS)
def test_any_split_gives_the_same_items(dsp, seed, level):
    program, items, expected, _ = expectation(seed)
    library = StreamLibrary(dsp, program, level)
    for sizes in (None, random_sizes(seed), random_sizes(seed, most=3)):
        assert library.start().run(items, sizes).tolist() == expected, program


@pytest.mark.parametrize("flag", ["-O1", "--disable=coalesce", "--disable=stream-fusion"])
@pytest.mark.parametrize("seed", SEEDS[:12:3])
def test_each_pass_may_be_left_out(dsp, seed, flag):
    program, items, expected, fails = expectation(seed)
    outcome = dsp.run(program, {"in": items}, flag, status=int(fails))
    assert [*map(int, outcome.printed)] == expected


@pytest.mark.parametrize("seed", SEEDS[:6])
def test_blocks_hold_nothing_back(dsp, seed):
    """After each block, optimised code has given all that the plain state machine has."""
    program, items, _, _ = expectation(seed)
    streams = [StreamLibrary(dsp, program, level).start() for level in ("-O0", "-O2")]
    for block in np.array_split(items, 17):
        plain, optimised = (stream.process(block) for stream in streams)
        assert optimised.tolist() == plain.tolist()
        streams = [stream.copy() for stream in streams]
