"""The Viterbi decoder, against a maximum-likelihood decoder with exact metrics."""

import platform

import numpy as np
import pytest

from harness import OUTER_LEVELS

STANDARD = ((0o133, 0o171), 7)
CODES = [STANDARD, ((0o7, 0o5), 3), ((0o23, 0o35), 5), ((0o557, 0o663, 0o711), 9), ((0o6, 0o3), 3),
         ((0o3, 0o1), 2)]
SURE = 31
OTHER_BUILDS = ["-O0", "--disable=vectorize"] + ["--cpu=x86-64"] * (platform.machine() == "x86_64")


def encoded(bits, generators, constraint):
    taps = [[g >> (constraint - 1 - k) & 1 for k in range(constraint)] for g in generators]
    return np.stack([np.convolve(bits, t)[:len(bits)] % 2 for t in taps], 1).ravel()


def transmission(count, code, sigma, seed=0, keep=(1,), scale=16):
    """Data bits that end in a tail, and their soft bits after noise and puncturing."""
    rng = np.random.default_rng([count, seed])
    bits = rng.integers(0, 2, count)
    bits[-(code[1] - 1):] = 0
    sent = 2 * encoded(bits, *code) - 1
    soft = scale * (sent + sigma * rng.standard_normal(len(sent))) * np.resize(keep, len(sent))
    return bits, np.clip(np.rint(soft), -128, 127).astype(np.int8)


def agreement(bits, soft, code):
    return int((2 * encoded(bits, *code) - 1) @ np.clip(soft, -SURE, SURE).astype(int))


def best_agreement(soft, generators, constraint):
    """Of any path from the state 0 to the state 0. Here the newest bit is a register's highest."""
    states = 1 << (constraint - 1)
    signs = np.array([[2 * (bin(register & g).count("1") % 2) - 1 for g in generators]
                      for register in range(2 * states)])
    best = np.where(np.arange(states) == 0, 0, -10**9)
    for step in np.clip(soft, -SURE, SURE).astype(int).reshape(-1, len(generators)):
        best = (np.tile(best, 2) + signs @ step).reshape(states, 2).max(axis=1)
    return int(best[0])


def assert_most_likely(decoded, soft, code):
    count = len(soft) // len(code[0])
    assert decoded.dtype == np.uint8 and len(decoded) == (count + 7) // 8
    bits = np.unpackbits(decoded, bitorder="little").astype(int)
    assert not bits[max(count - code[1] + 1, 0):].any()
    assert agreement(bits[:count], soft, code) == best_agreement(soft, *code)


def decoder(code):
    return f"def main(soft: i8[]) {{ return viterbi(soft, {list(code[0])}, {code[1]}); }}"


@pytest.mark.parametrize("code, flag", [(code, "-O2") for code in CODES]
                         + [(STANDARD, flag) for flag in OTHER_BUILDS])
def test_finds_a_most_likely_path(dsp, code, flag):
    counts = (1, 7, 8, 15, 16, 17, 24, 61, 2003)
    softs = [transmission(count, code, 0.8)[1] for count in counts]
    softs.append(transmission(1500, code, 0.5, keep=(1, 1, 1, 0, 0, 1))[1])
    softs.append(np.zeros(40 * len(code[0]), np.int8))
    for soft, (decoded,) in zip(softs, dsp.run_each(decoder(code), [{"soft": s} for s in softs],
                                                    flag)):
        assert_most_likely(decoded, soft, code)


DRIVER = r"""
#include "unit.h"
#include <stdio.h>

int main(void) {
  static int8_t soft[4096];
  static uint8_t bytes[256];
  static _Alignas(64) char work[65536];
  size_t n = fread(soft, 1, sizeof soft, fopen("soft.i8", "rb"));
  if (unit_work_size(n) > sizeof work || unit(soft, n, bytes, work))
    return 1;
  fwrite(bytes, 1, unit_result_len(n), fopen("bytes.u8", "wb"));
}
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the host is x86-64 here")
def test_neon(dsp):
    _, soft = transmission(2003, STANDARD, 0.8)
    soft.tofile(dsp / "soft.i8")
    dsp.build(decoder(STANDARD), "unit.o", "--cpu=cortex-a72")
    dsp.write("driver.c", DRIVER)
    dsp.execute("aarch64-linux-gnu-gcc", "-static", "driver.c", "unit.o", "-o", "driver")
    dsp.execute("qemu-aarch64", "-cpu", "cortex-a72", "./driver")
    assert_most_likely(np.fromfile(dsp / "bytes.u8", np.uint8), soft, STANDARD)


def test_corrects_four_errors_at_full_scale(dsp):
    bits, soft = transmission(4000, STANDARD, 0, scale=200)
    for start in range(0, len(soft) - 100, 101):
        soft[start:start + 4] = ~soft[start:start + 4]
    program = "def main(soft: i8[]) { return viterbi(soft), viterbi(soft[:0]); }"
    decoded, nothing = dsp.run(program, {"soft": soft}, results=2).results
    np.testing.assert_array_equal(decoded, np.packbits(bits, bitorder="little"))
    assert len(nothing) == 0


@pytest.mark.parametrize("level", OUTER_LEVELS)
def test_stream_decodes_one_frame_after_another(dsp, level):
    counts = (24, 0, 895, 896, 897, 1664, 5003)
    frames = [transmission(count, STANDARD, 0.5) for count in counts if count]
    program = f"""stream main(): i8 -> u8 {{
      let counts = {list(counts)};
      for i in 0..len(counts) {{ viterbi_decoder(counts[i]); }}
    }}"""
    soft = np.concatenate([soft for _, soft in frames])
    (decoded,) = dsp.run(program, {"in": soft}, level, results=1).results
    expected = [np.packbits(bits, bitorder="little") for bits, _ in frames]
    np.testing.assert_array_equal(decoded, np.concatenate(expected))


@pytest.mark.parametrize("call, message", [
    ("viterbi(soft[:3])", "each data bit needs 2 soft bits"),
    ("viterbi(soft, [7, 9], 3)", "no more bits than the constraint length"),
    ("viterbi(soft, constraint = 16)", "from 2 to 15"),
])
def test_refuses(dsp, call, message):
    program = f"def main(soft: i8[]) {{ return {call}; }}"
    dsp.run(program, {"soft": np.zeros(8, np.int8)}, status=1).assert_error(message)
