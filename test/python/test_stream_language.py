"""What the constructs of streams mean, against plain Python and scipy."""

import numpy as np
import pytest
import scipy.signal

from harness import OUTER_LEVELS, assert_matches, noise

RAMP = np.arange(1, 12)

HELPERS = """
stream copy() { repeat { emit take; } }
stream pass_on(n: i64) { for i in 0..n { emit take; } }
stream scale(k: i64): i64 -> i64 { repeat { emit k * take; } }
stream total(n: i64): i64 -> i64 returns i64 { return sum(takes n); }
stream counted(ref n: i64) { repeat { let x = take; n += 1; emit x; } }
stream accumulate(ref t, n: i64) { for i in 0..n { t += take; } }
stream twice(s) { s; s(); }
stream chain(a, b: stream = copy) { return a >>> b; }
stream plus_one(s) { let v = s; return v + 1; }
"""


def check(dsp, program, x, *expected, **parameters):
    for level in OUTER_LEVELS:
        outcome = dsp.run(program, {"in": x, **parameters}, level, results=len(expected))
        for result, value in zip(outcome.results, expected):
            assert_matches(result, value, label=level)


# The body of a stream, and what it makes of 1, 2, ..., 11.
BODIES = {
    "computer": ("emit take - take; emits takes 2; return 5;", [-1, 3, 4]),
    "run-time count": ("repeat { emit sum(takes take); }", [2, 15]),
    "count is a product": ("let k = 2; emits takes 2 * k;", [1, 2, 3, 4]),
    "continue": ("repeat { let x = take; if x % 3 != 0 { continue; } emit x; }", [3, 6, 9]),
    "break": ("while true { let x = take; if x > 2 { break; } emit x; } emit take;", [1, 2, 4]),
    "take in a condition": ("while take < 4 and take > 0 { emit 0; } emit take;", [0, 0, 6]),
    "take in a target": ("var h: i64[3]; for i in 0..5 { h[take % 3] += 1; } emits h;", [1, 2, 2]),
    "numpy's names": ("emits repeat(take(takes 3, [2, 0]), 2);", [3, 3, 1, 1]),
    "computer on the right": ("let t = scale(2) >>> total(3); emit t; emit take;", [12, 4]),
    "computer on the left": ("pass_on(2) >>> scale(3); copy;", [3, 6, *range(3, 12)]),
    "anonymous stages": (
        "let k = take + 1; emit (repeat { emit k * take; } >>> { return take + take; });", [10]),
    "return ends a stage": ("{ emit take; return; } >>> scale(5); emit take;", [5, 2]),
    "endless while": ("{ while true { emit -take; } } >>> pass_on(2); emit take;", [-1, -2, 3]),
    "header chooses": ("if take == 1 { scale(2); } else { scale(3); }", range(4, 24, 2)),
    "one arm goes on": ("var k = 1; if take == 0 { scale(2); } else { k = 7; } emit k;", [7]),
    "one arm never ends": (
        "repeat { let x = take; if x == 9 { scale(-1); } emit x; }", [*range(1, 9), -10, -11]),
    "stream arguments": ("twice(twice(pass_on(1) >>> scale(2))); twice({ emit 0; });",
                         [2, 4, 6, 8, 0, 0]),
    "default stream": ("chain(chain(scale(2)), scale(5));", RAMP * 10),
    "value or stream": ("emit plus_one(total(2)); emit abs(total(1)); pass_on(total(1));",
                        [4, 3, 5, 6, 7, 8]),
    "arguments are fixed": ("var k = 2; twice({ emit k; }); k = 3; twice({ emit k; });",
                            [2, 2, 3, 3]),
    "finally": ("var t = 0; repeat { t += take; t += take; emit t; t = 0; } finally { emit -t; }",
                [3, 7, 11, 15, 19, -11]),
    "finally left to right": (
        "repeat { take; } finally { emit 1; emit 2; }"
        " >>> { var t = 0; repeat { t += take; } finally { emit t; } }", [3]),
    "finally with a growing array": (
        "var held: i64[]; repeat { held = concatenate([held, [take]]);"
        " if len(held) == 4 { emit sum(held); held = held[:0]; } } finally { emits held; }",
        [10, 26, 9, 10, 11]),
    "finally through ref": (
        "var t: i64[2]; repeat { accumulate(t[0], 1); accumulate(t[1], 3); } finally { emits t; }",
        [15, 51]),
    "finally through a pipe": (
        "var n = 0; var t = 0; repeat { counted(n) >>> accumulate(t, 4); emit t; }"
        " finally { emit n; emit t; }", [10, 36, 11, 66]),
    "finally runs a computer": (
        "repeat { take; } finally { { emit 1; emit 2; } >>> scale(4); }", [4, 8]),
    "finally inside finally's repeat": (
        "var n = 0; repeat { if take == 3 { repeat { n += take; } finally { n *= 2; } } }"
        " finally { emit n; }", [120]),
    "dropped producer": ("var n = 0; counted(n) >>> total(3); emit n;", [3]),
    "dropped consumer": ("var n = 0; pass_on(2) >>> counted(n); emit n;", [1, 2, 2]),
    "dropped before it starts": ("var n = 7; counted(n) >>> total(0); emit n;", [7]),
    "dropped in an inner pipe": (
        "var s = [0, 0]; for i in 0..2 { scale(2) >>> counted(s[i]) >>> copy >>> total(i + 2); }"
        " emits s;", [2, 3]),
    "dropped in its finally": (
        "var n = 0; repeat { n += take; } finally { n += 100; emit n; n = 0; } >>> total(1);"
        " emit n;", [166]),
    "finally sees past a pipe": (
        "var a = [0, 0]; repeat { a = takes 2; let t = scale(2) >>> total(2);"
        " a = [t, t]; emits a; } finally { emits a; }", [14, 14, 30, 30, 9, 10]),
    "a producer that never emits": ("{ takes 2; } >>> copy; emit take;", [3]),
    "threads": ("scale(2) |>>>| scale(3) >>> copy();", RAMP * 6),
    "tuples": ("repeat { emit take, 0.5; } >>> repeat { let a, b = take; emit i64(a / b); }",
               RAMP * 2),
}


@pytest.mark.parametrize("name", BODIES)
def test_body(dsp, name):
    body, expected = BODIES[name]
    check(dsp, f"{HELPERS} stream main(): i64 -> i64 {{ {body} }}", RAMP, np.array(expected))


def test_a_header_gives_the_length(dsp):
    program = """
    stream header(): u8 -> u8 returns i32 {
      let b = takes 2;
      return i32(b[0]) + 256 * i32(b[1]);
    }
    stream payload(n: i32): u8 -> u8 { for i in 0..n { emit take; } }
    stream checksum(): u8 -> u8 { var s: u8; repeat { s += take; emit s; } }
    stream main(): u8 -> u8 {
      repeat {
        let n = header();
        payload(n) >>> checksum();
      }
    }"""
    payloads = [noise(n, "u8") for n in (3, 0, 300)]
    x = np.concatenate([np.r_[len(p) % 256, len(p) // 256, p] for p in payloads]).astype(np.uint8)
    check(dsp, program, x, np.concatenate([np.cumsum(p, dtype=np.uint8) for p in payloads]))


def test_bits(dsp):
    program = """
    stream scrambler(seed: bit[7]): bit -> bit {
      var state = seed;
      repeat {
        let x = take;
        let t = state[3] xor state[0];
        state[0:6] = state[1:7];
        state[6] = t;
        emit x xor t;
      }
    }
    stream unpack(): u8 -> bit { repeat { let x = take; for i in 0..8 { emit bit(x >> i & 1); } } }
    stream mask(m: bit[n]) { repeat { emits takes n xor m; } }
    stream pack(): bit -> u8 {
      repeat {
        var byte: u8;
        for i in 0..8 { byte = byte | u8(take) << i; }
        emit byte;
        emits packbits(takes 8, bitorder = "little");
      }
    }
    stream main(): u8 -> u8 {
      unpack() >>> scrambler([1, 0, 1, 1, 1, 0, 1]) >>> mask([1, 0, 0, 1]) >>> pack();
    }"""
    x = noise(40, "u8")
    sequence = [1, 0, 1, 1, 1, 0, 1]
    for i in range(8 * len(x)):
        sequence.append(sequence[i] ^ sequence[i + 3])
    check(dsp, program, x, x ^ np.packbits(sequence[7:], bitorder="little") ^ 0x99)


def test_saturation_and_widening(dsp):
    program = """
    stream main(): i16[4] -> i32[4] {
      repeat { let a = take; let b = take; emit mul_wide(add_sat(a, b), sub_sat(a, b)); }
    }"""
    x = noise((10, 4), "i16")
    a, b = x[::2].astype(np.int32), x[1::2].astype(np.int32)
    check(dsp, program, x, np.clip(a + b, -32768, 32767) * np.clip(a - b, -32768, 32767))


def test_lengths_are_generic(dsp):
    program = """
    stream gather(n: i64): f32 -> f32[n] { repeat { emit takes n; } }
    stream mirror(): f32[n] -> f32[2 * n] {
      var y: f32[2 * n];
      repeat { y[:n] = take; y[n:] = y[:n][::-1]; emit y; }
    }
    stream main(gain: f64): f32 -> f32[6] {
      gather(3) >>> mirror() >>> repeat { emit gain * take; }
    }"""
    x = noise(13, "f32")
    rows = x[:12].reshape(4, 3)
    check(dsp, program, x, 2 * np.hstack([rows, rows[:, ::-1]]), gain=2)


def test_weak_values_suit_the_next_stage(dsp):
    program = """
    stream halve(): f32 -> f32 { repeat { emit take / 2; } }
    stream main(): i64 -> f32 { repeat { take; emit 0.5; emit 3; } >>> halve(); }"""
    check(dsp, program, RAMP[:2], np.float32([0.25, 1.5, 0.25, 1.5]))


def test_structs_as_items(dsp):
    program = """
    struct Tagged { tag: u8, pair: f32[2] }
    stream tag(): f32 -> Tagged { var n: u8; repeat { emit Tagged(n, takes 2); n += 1; } }
    stream main(): f32 -> Tagged {
      tag() >>> repeat { let two = takes 2; emits two.tag[::-1], two.pair; }
    }"""
    x = noise(8, "f32")
    check(dsp, program, x, np.uint8([1, 0, 3, 2]), x.reshape(4, 2))


def test_functions_as_stages(dsp):
    program = """
    def lowpass(x: f32[], cutoff = 0.5) { return fir(x, firwin(9, cutoff)); }
    stream main(): i16 -> f32 {
      f32() >>> lowpass(cutoff = 0.2) >>> sosfilt(butter(2, 0.3, output = "sos"))
        >>> downsample(k = 3) >>> abs;
    }"""
    x = noise(200, "i16")
    y = scipy.signal.lfilter(scipy.signal.firwin(9, 0.2), 1, x)
    y = scipy.signal.sosfilt(scipy.signal.butter(2, 0.3, output="sos"), y)
    check(dsp, program, x, np.float32(np.abs(y[::3])))


def test_functions_of_several_signals(dsp):
    program = """
    struct Stereo { left: f32, right: f32 }
    def spread(x: f32[2, ]) { return x[0], delay(x[1], 1); }
    def mix(left, right, gain) { return gain * (left - right); }
    stream split(): f32[2] -> Stereo { spread(); }
    stream main(): f32[2] -> f32 { split() >>> mix(gain = 2); }"""
    x = noise((20, 2), "f32")
    check(dsp, program, x, 2 * (x[:, 0] - np.r_[np.float32(0), x[:-1, 1]]))


def test_a_function_declares_the_items_that_it_takes(dsp):
    program = """
    def analyse(x) { return stft(x, nperseg = 16).2; }
    def synthesise(z: cf64[9, ]) { return istft(z, nperseg = 16).1; }
    stream main(): f64 -> f64 { analyse() >>> synthesise(); }"""
    x = noise(64)
    check(dsp, program, x, x)


def test_a_stage_that_restarts_after_the_end_does_not_finish_again(dsp):
    program = """
    stream padded(k: i64) { repeat { emit take; } finally { emit k; emit k; } }
    stream main(): i64 -> i64 {
      repeat { padded(100) >>> padded(1000) >>> { take; emit take; } } finally { emit -1; }
    }"""
    check(dsp, program, RAMP, np.array([2, 4, 6, 8, 10, 100, 1000, -1]))


def test_a_negative_count_is_an_error(dsp):
    program = "stream main(): i64 -> i64 { emits takes take; }"
    outcome = dsp.run(program, {"in": np.array([-2, 1])}, status=1)
    outcome.assert_error("the number of items must not be negative, but is -2", line=1)


def test_the_words_of_streams_are_names_elsewhere(dsp):
    program = """
    def emit(stream) { return stream + 1; }
    def extern(ref) { return 2 * ref; }
    def main() {
      var take = 1; var takes = 2; var repeat = 3; var finally = 4; var emits = [5];
      emit(take);
      emits[0] = takes - 1;
      repeat = extern(repeat);
      if repeat { finally += emit(take); }
      return take, takes, repeat, finally, emits;
    }"""
    assert dsp.run(program).printed == ["1", "2", "6", "6", "1"]
