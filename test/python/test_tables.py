"""The optimisation lookup-table, against zlib, numpy and plain Python."""

import binascii
import re
import zlib

import numpy as np
import pytest

from generator.bits import Stage

BYTES = np.random.default_rng(0).integers(0, 256, 1003, dtype=np.uint8)
BITS = np.unpackbits(BYTES, bitorder="little")
OFF = "--disable=lookup-table"


def packed(bits):
    return np.packbits(np.uint8(bits[:len(bits) // 8 * 8]), bitorder="little")


def remarks(outcome, name="lookup-table"):
    return re.findall(rf"remark: \[{name}\] (.*)", outcome.stderr)


def check(dsp, program, inputs, *expected, flags=()):
    outcome = dsp.run(program, inputs, "--explain", *flags, results=len(expected))
    for result, value in zip(outcome.results, expected):
        np.testing.assert_array_equal(result, value)
    return outcome


def table_bytes(outcome):
    return [int(size) for size in re.findall(r"key bits? and (\d+) bytes", outcome.stderr)]


def scrambled(bits):
    sequence = [1, 0, 1, 1, 1, 0, 1]
    for _ in bits:
        sequence.append(sequence[-7] ^ sequence[-4])
    return bits ^ np.uint8(sequence[7:])


def encoded(bits):
    taps = [[1, 0, 1, 1, 0, 1, 1], [1, 1, 1, 1, 0, 0, 1]]
    return np.stack([np.convolve(bits, g)[:len(bits)] % 2 for g in taps], axis=1).ravel()


def filtered(bits):
    state, out = 0x5a, []
    for b in map(int, bits):
        t = b ^ (state >> 7) ^ (state >> 2 & state >> 4 & 1) ^ int(state % 3 == 0)
        state = (state << 1 | t) & 255
        out += [t, int(state > 99), state & state >> 3 & 1]
    return out


def crc_bytes(bits):
    frames = packed(bits)[:1000].reshape(-1, 100)
    sums = np.array([zlib.crc32(frame.tobytes()) for frame in frames], "<u4")
    return np.unpackbits(sums.view(np.uint8), bitorder="little")


STAGES = {
    "scrambler on an array": (scrambled, """
      var s: bit[7] = [1, 0, 1, 1, 1, 0, 1];
      repeat { let t = s[3] xor s[0]; s[0:6] = s[1:7]; s[6] = t; emit take xor t; }"""),
    "scrambler on an integer": (scrambled, """
      var s = 93;
      repeat { let t = (s // 8 + s) % 2; s = s // 2 + 64 * t; emit bit(i64(take) != t); }"""),
    "encoder by sums": (encoded, """
      var s: bit[7];
      repeat {
        s[1:] = s[:6]; s[0] = take;
        emit bit(sum(s & bit([1, 0, 1, 1, 0, 1, 1])) % 2);
        emit bit(sum(s & bit([1, 1, 1, 1, 0, 0, 1])) % 2);
      }"""),
    "encoder by loops": (encoded, """
      var s = u32(0);
      repeat {
        s = (s << 1) | u32(take);
        for k in 0..2 {
          var v = s & u32([0x6d, 0x4f])[k];
          var p = bit(0);
          while v != 0 { p = p xor bit(v & 1); v = v >> 1; }
          emit p;
        }
      }"""),
    "crc on an integer": (crc_bytes, """
      repeat {
        var crc = u32(0xffffffff);
        for i in 0..800 {
          if (crc xor u32(take)) & 1 == 1 { crc = (crc >> 1) xor 0xedb88320; }
          else { crc = crc >> 1; }
        }
        for i in 0..32 { emit bit((~crc >> i) & 1); }
      }"""),
    "crc on an array": (crc_bytes, f"""
      let poly = bit({[0xedb88320 >> i & 1 for i in range(32)]});
      repeat {{
        var r: bit[32];
        r = ~r;
        for i in 0..800 {{
          let t = r[0] xor take;
          r[0:31] = r[1:32]; r[31] = 0;
          if t == 1 {{ r = r xor poly; }}
        }}
        emits ~r;
      }}"""),
    "not linear": (filtered, """
      var s = u8(0x5a);
      repeat {
        let t = take xor bit(s >> 7) xor bit((s >> 2) & (s >> 4) & 1) xor bit(s % 3 == 0);
        s = (s << 1) | u8(t);
        emit t; emit bit(s > 99); emit bit(s & (s >> 3) & 1);
      }"""),
}


def between_bytes(stage):
    return f"{stage}\nstream main(): u8 -> u8 {{ unpack() >>> stage() >>> pack(); }}"


@pytest.mark.parametrize("name", STAGES)
def test_a_bit_serial_stage_becomes_a_table(dsp, name):
    reference, body = STAGES[name]
    program = between_bytes(f"stream stage(): bit -> bit {{ {body} }}")
    outcome = check(dsp, program, {"in": BYTES}, packed(reference(BITS)))
    assert table_bytes(outcome)
    assert name in ("not linear", "encoder by loops") or "16 key bits" not in outcome.stderr


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("first, second", [("little", "big"), ("big", "little")])
def test_bit_orders(dsp, first, second, level):
    program = f"""stream skip(): bit -> bit {{ takes 3; repeat {{ emit take; }} }}
      stream main(): u8 -> u8 {{ unpack("{first}") >>> skip() >>> pack(bitorder = "{second}"); }}"""
    bits = np.unpackbits(BYTES, bitorder=first)[3:-5]
    check(dsp, program, {"in": BYTES}, np.packbits(bits, bitorder=second), flags=[level])


def test_an_unknown_bit_order_is_an_error(dsp):
    outcome = dsp.run('stream main(): u8 -> bit { unpack("msb"); }', {"in": BYTES}, status=1)
    outcome.assert_error("'bitorder' must be", line=1)


CRCS = """
def main(x: u8[]) {
  var a = u16(0);
  for i in 0..len(x) {
    a = a xor (u16(x[i]) << 8);
    for k in 0..8 { if a >= 0x8000 { a = (a << 1) xor 0x1021; } else { a = a << 1; } }
  }
  var b = u32(0xffffffff);
  for i in 0..len(x) {
    b = b xor u32(x[i]);
    for k in 0..8 { b = (b >> 1) xor (0xedb88320 & (0 - (b & 1))); }
  }
  var c = u64(0);
  for i in 0..len(x) {
    for k in 0..8 { c = (c << 1) xor (0x42f0e1eba9ea3693 * ((c >> 63) xor u64(x[i] >> k & 1))); }
  }
  return a, ~b, c;
}"""


def test_crcs_of_each_width(dsp):
    wide = 0
    for b in map(int, BITS):
        wide = (wide << 1) % 2**64 ^ 0x42f0e1eba9ea3693 * (wide >> 63 ^ b)
    outcome = check(dsp, CRCS, {"x": BYTES}, binascii.crc_hqx(BYTES.tobytes(), 0),
                    zlib.crc32(BYTES.tobytes()), np.uint64(wide))
    assert sum("8 turns" in text for text in remarks(outcome)) >= 2
    assert any("a table with 8 key bits and 1024 bytes" in text for text in remarks(outcome))


def test_a_counter_beside_the_bits_leaves_them_in_groups(dsp):
    program = """def main(x: bit[]) {
      var y: bit[2 * len(x)];
      var s = u8(0);
      var n = 0;
      for i in 0..len(x) {
        s = (s << 1) | u8(x[i]);
        y[n] = bit(s xor (s >> 2) xor (s >> 3) xor (s >> 5) xor (s >> 6));
        y[n + 1] = bit(s xor (s >> 1) xor (s >> 2) xor (s >> 3) xor (s >> 6));
        n += 2;
      }
      return y, n;
    }"""
    outcome = check(dsp, program, {"x": BITS[:1001]}, encoded(BITS[:1001]), 2002)
    assert any("8 turns" in text for text in remarks(outcome))


def test_floats_before_and_after_the_bits(dsp):
    program = """def main(x: f32[]) {
      var y: cf32[len(x)];
      var s = 0;
      for i in 0..len(x) {
        s = (2 * s + i64(x[i] > 0)) % 16;
        var level = 0;
        for k in 0..4 { level = 2 * level + ((level xor (s >> k)) & 1); }
        y[i] = cf32(level // 4) + 1j * f32(level % 4);
      }
      return y;
    }"""
    state, expected = 0, []
    for b in map(int, BITS[:99]):
        state, level = (2 * state + b) % 16, 0
        for k in range(4):
            level = 2 * level + ((level ^ state >> k) & 1)
        expected.append(complex(level // 4, level % 4))
    assert table_bytes(check(dsp, program, {"x": np.float32(BITS[:99]) - 0.5}, expected))


FAILING = """def main(x: u8[], n: i64) {
  var y: i64[n];
  for i in 0..len(x) {
    var ones = 0;
    for k in 0..8 { ones += i64((x[i] >> k) & 1); }
    if ones > 0 { ones = [3, 1, 4, 1, 5, 9, 2][ones - 1] + 100 // (ones - 7); }
    y[i] = ones;
  }
  return y;
}"""


@pytest.mark.parametrize("last, n, error", [
    (63, 40, None), (255, 40, "index 7 is out of range for length 7"), (127, 40, "by zero"),
    (0, 21, "index 21 is out of range for length 21")])
def test_checks_fail_as_they_would_without_tables(dsp, last, n, error):
    x = BYTES[:40] & 0xee
    x[29] = last
    if error:
        dsp.run(FAILING, {"x": x, "n": n}, status=1).assert_error(error)
        return
    counts = [bin(byte).count("1") for byte in x]
    expected = [k and [3, 1, 4, 1, 5, 9, 2][k - 1] + 100 // (k - 7) for k in counts]
    assert table_bytes(check(dsp, FAILING, {"x": x, "n": n}, expected))


def mixing_loop(name, start, multiplier):
    return f"""var {name} = u16({start});
      for i in 0..len(x) {{
        for k in 0..8 {{ {name} = {name} * {multiplier} xor ({name} >> 3) + 1; }}
      }}"""


def mixed(state, multiplier):
    for _ in range(8 * 20):
        state = (state * multiplier ^ (state >> 3) + 1) % 2**16
    return state


def test_tables_share_one_budget_and_equal_ones_count_once(dsp):
    cases = {"a": (1, 5), "b": (2, 5), "c": (1, 9), "d": (1, 17)}
    loops = "\n".join(mixing_loop(name, *case) for name, case in cases.items())
    outcome = check(dsp, f"def main(x: u8[]) {{ {loops} return a, b, c, d; }}", {"x": BYTES[:20]},
                    *(mixed(*case) for case in cases.values()))
    assert sum(size for size, text in zip(table_bytes(outcome), remarks(outcome))
               if "shared" not in text) <= 2**18
    assert any("shared" in text for text in remarks(outcome))
    assert any("cache budget" in text for text in remarks(outcome, "lookup-table missed"))


@pytest.mark.parametrize("seed", range(0, 16, 4))
@pytest.mark.parametrize("flags", [(), (OFF,)], ids=["on", "off"])
def test_random_functions(dsp, seed, flags):
    stages = [Stage(seed + k) for k in range(4)]
    program = "\n".join([Stage.PRELUDE, *(s.as_function(f"f{k}") for k, s in enumerate(stages)),
                         "def main(x: bit[]) { return f0(x), f1(x), f2(x), f3(x); }"])
    bits = BITS[:1001]
    outcome = check(dsp, program, {"x": bits}, *(s.apply(bits) for s in stages), flags=flags)
    assert ("lookup-table" in outcome.fired) == (not flags)


@pytest.mark.parametrize("seed", range(100, 108))
def test_random_streams(dsp, seed):
    stage = Stage(seed)
    program = between_bytes(Stage.PRELUDE + stage.as_stream("stage"))
    flags = [[], ["--disable=coalesce"], [], ["--disable=stream-fusion"]][seed % 4]
    check(dsp, program, {"in": BYTES[:203]}, packed(stage.apply(BITS[:8 * 203])), flags=flags)
