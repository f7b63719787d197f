"""Streams as objects: the contract of the streaming C interface."""

import os
import re

import numpy as np
import pytest
from scipy import signal

from harness import OUTER_LEVELS, assert_matches, noise
from streaming import StreamLibrary, random_sizes

CC = os.environ.get("CC", "cc")
CXX = os.environ.get("CXX", "c++")

levels = pytest.mark.parametrize("level", OUTER_LEVELS)

LOW_PASS = "def main(x: f32[]) { return fir(x, firwin(31, 0.3)); }"

PACKETS = """
stream header(): u8 -> u8 returns i32 {
  let b = takes 2;
  return i32(b[0]) + 256 * i32(b[1]);
}
stream main(): u8 -> u8 {
  repeat {
    let n = header();
    let payload = takes n;
    emits reverse(payload);
  }
}
"""


def low_pass(x):
    return signal.lfilter(signal.firwin(31, 0.3), 1, x).astype(np.float32)


def packets(lengths):
    """Some packets, and their payloads reversed."""
    payloads = [noise(n, "u8") for n in lengths]
    headers = [np.array([n % 256, n // 256], np.uint8) for n in lengths]
    return (np.concatenate([part for pair in zip(headers, payloads) for part in pair]),
            np.concatenate([payload[::-1] for payload in payloads]))


@levels
def test_any_split_gives_the_whole_result(dsp, level):
    library = StreamLibrary(dsp, LOW_PASS, level)
    x = noise(20000, "f32")
    for sizes in (None, random_sizes(1, 700), [0, 1] * 40):
        assert_matches(library.start().run(x, sizes), low_pass(x))


def test_a_ramp_is_downsampled_across_blocks(dsp):
    library = StreamLibrary(dsp, "def main(x: f64[]) { return downsample(x, 3); }")
    assert library.start().run(np.arange(10.0), [4, 4, 2]).tolist() == [0, 3, 6, 9]
    assert (library.macro("RATE_OUTPUTS"), library.macro("RATE_INPUTS")) == (1, 3)
    assert library.macro("LATENCY") == 0


@levels
def test_each_component_has_a_pointer(dsp, level):
    library = StreamLibrary(dsp, """
        def main(x: cf32[], pair: i16[, 2]) { return x * 2, f64(pair[:, 0]) - f64(pair[:, 1]); }
    """, level)
    x, pair = noise(100, "cf32"), noise((100, 2), "i16")
    doubled, difference = library.start().run((x, pair), random_sizes(2))
    assert_matches(doubled, x * 2)
    assert_matches(difference, pair[:, 0].astype(float) - pair[:, 1])
    assert ("size_t unit_process(unit_state *s, const float *x, const int16_t *pair, size_t n, "
            "float *out0, double *out1);") in library.header
    assert library.macro("PAIR_LEN") == 2


@levels
@pytest.mark.parametrize("body", ["emit take;", "emits takes 4;", "emits (takes 4) xor 0;"])
def test_any_byte_but_zero_is_a_one(dsp, level, body):
    library = StreamLibrary(dsp, f"stream main(): bit -> bit {{ repeat {{ {body} }} }}", level)
    x = np.tile(np.array([0, 1, 2, 255, 128, 0, 0, 6], np.uint8), 40)
    assert library.start().run(x, [3, 200]).tolist() == (x != 0).tolist()


@levels
def test_the_status_is_sticky(dsp, level):
    library = StreamLibrary(dsp, """
        stream main(): i32 -> i32 returns i32 {
          for i in 0..5 {
            let x = take;
            require(x >= 0, "negative");
            emit x + 1;
          }
          return 0;
        }""", level)
    returned, flushed, failed = library.start(), library.start(), library.start()
    assert returned.process([1, 2]).tolist() == [2, 3] and returned.status == 0
    assert returned.process([3, 4, 5, 6]).tolist() == [4, 5, 6] and returned.status == 1
    assert len(flushed.flush()) == 0 and flushed.status == 1
    assert failed.process([6]).tolist() == [7]
    assert failed.process([7, 8, -1, 9]).tolist() == [8, 9] and failed.status < 0
    assert re.fullmatch(r"program.dsp:5:\d+: negative", library.message(failed.status))
    for stream in (returned, flushed, failed):
        before = stream.status
        assert len(stream.process([1, 2, 3])) == len(stream.flush()) == 0
        assert stream.status == before


@levels
@pytest.mark.parametrize("program, x, expected", [
    (LOW_PASS, noise(300, "f32"), low_pass(noise(300, "f32"))),
    (PACKETS, *packets([3, 0, 300, 1])),
    ("""stream main(): u8 -> u8 {
          repeat {
            let key = take;
            var table = u8([1, 2, 3]);
            if key > 0 { table = u8([4, 5, 6]); }
            { for i in 0..200 { emit take; } } >>> { repeat { emit table[take % 3]; } };
          }
        }""", np.ones(201, np.uint8), np.full(200, 5, np.uint8)),
], ids=["filter", "packets", "tables"])
def test_a_copy_goes_on_by_itself(dsp, level, program, x, expected):
    original = StreamLibrary(dsp, program, level).start()
    head = original.feed(x[:101])
    twin = original.copy()
    assert_matches(np.concatenate([head, original.run(x[101:])]), expected)
    original.state.bytes[:] = 0xff
    assert_matches(np.concatenate([head, twin.run(x[101:], random_sizes(3))]), expected)


CALLER = r"""
#include "unit.h"
#include <assert.h>

typedef struct { char before; unit_state state; } Holder;
static Holder holders[2];

int main(void) {
  const float in[] = {1, 2, 3, 4};
  float out[4];
  unit_state *s = &holders[0].state;
  assert((uintptr_t)s % 64 == 0 && sizeof *s == unit_state_size() && sizeof *s == UNIT_STATE_SIZE);
  unit_init(s, 2);
  assert(unit_process(s, NULL, 0, NULL) == 0 && unit_max_output(4) == 4);
  assert(unit_process(s, in, 2, out) == 2 && out[0] == 0 && out[1] == 2.5f);
  holders[1] = holders[0];
  assert(unit_set_gain(s, 10) == 0 && unit_set_offset(s, 0) == 0);
  assert(unit_process(s, in + 2, 2, out) == 2 && out[0] == 20 && out[1] == 30);
  assert(unit_process(&holders[1].state, in + 2, 1, out) == 1 && out[0] == 4.5f);
  assert(unit_flush(s, out) == 0 && unit_status(s) == 1 && unit_error_message(0));
  return 0;
}
"""

DELAYED = """def main(x: f32[], gain: f64, offset: f64 = 0.5) {
  return delay(x, 1) * gain + delay(x * 0 + 1, 1) * offset;
}"""


@pytest.mark.parametrize("compiler, product", [
    ([CC, "-std=c11", "-x", "c"], "unit.o"), ([CXX, "-std=c++11", "-x", "c++"], "unit.a")])
def test_callers_in_c_and_cpp(dsp, compiler, product):
    dsp.build(DELAYED, product, "--stream", "--runtime", "offset")
    dsp.write("caller.c", CALLER)
    dsp.execute(*compiler, "-Wall", "-Wextra", "-Wpedantic", "-Werror", "caller.c", "-x", "none",
                product, "-lm", "-o", "caller")
    dsp.execute(dsp / "caller")


@pytest.mark.parametrize("flags", [["-O0"], ["-O2"], ["--cpu", "cortex-a53"]])
def test_an_object_needs_no_heap_and_has_no_variables(dsp, flags):
    dsp.build("def main(x: f32[], f: f64 = 0.3) { return fir(x, firwin(31, f)); }", "main.o",
              "--stream", "--runtime", "f", *flags)
    symbols = re.findall(r"(\w) (\S+)$", dsp.execute("nm", "main.o").stdout, re.MULTILINE)
    assert {name for kind, name in symbols if kind == "U"} <= {
        "sin", "cos", "sincos", "memcpy", "memmove", "memset"}
    assert not [name for kind, name in symbols if kind in "bBdDC"]
    assert {name for kind, name in symbols if kind in "TR"} == {
        f"main_{name}" for name in "state_size init max_output process flush status set_f".split()}
