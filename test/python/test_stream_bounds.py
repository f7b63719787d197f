"""The constant size of a stream's state, and NAME_max_output."""

import numpy as np
import pytest

from harness import OUTER_LEVELS, noise
from streaming import StreamLibrary, random_sizes

levels = pytest.mark.parametrize("level", OUTER_LEVELS)

STAGES = """
stream group(p: i64, q: i64): u8 -> u8 {
  repeat { let x = takes p; for i in 0..q { emit x[i % p]; } }
}
stream payload(n: i32): u8 -> u8 { for i in 0..n { emit take; } }
"""


def main(body, declaration=""):
    return f"{STAGES}stream main(): u8 -> u8 {declaration} {{ {body} }}"


def test_constant_rates_are_bounded_tightly(dsp):
    for p, q in ((1, 1), (3, 1), (1, 3), (64, 64), (6, 4)):
        library = StreamLibrary(dsp, main(f"group({p}, {q});"), "-O0")
        assert [library.max_output(n) for n in range(200)] == [-(-n // p) * q for n in range(200)]
        assert library.macro("RATE_OUTPUTS") * p == library.macro("RATE_INPUTS") * q
        assert library.macro("LATENCY") == p - 1


def test_the_bound_saturates(dsp):
    library = StreamLibrary(dsp, main("group(2, 7);"), "-O0")
    assert library.max_output(2**61) == 7 * 2**60
    assert library.max_output(2**63) == library.max_output(2**64 - 1) == 2**64 - 1


# Each body, and what its bound for 1000 items may be at most.
BODIES = {
    "pipes": ("group(3, 2) >>> group(5, 7) >>> group(2, 1);", 480),
    "preamble": ("emits u8([1, 2, 3]); repeat { emit take; }", 1003),
    "branches": ("repeat { let x = take; if x > 99 { emit x; emit x; } else { take; } }", 2001),
    "runs": ("repeat { let n = take & 7; let x = take; for i in 0..n { emit x; } }", 3504),
    "break": ("repeat { let x = take; for i in 0..5 { if x < 9 * i { break; } emit x; } }", 5005),
    "while": ("repeat { var n = i32(take >> 5); while n > 0 { emit u8(n); n = n - 1; } }", 7007),
    "packets": ("repeat { let n = i32(take % 16); payload(n) >>> group(2, 3); }", 1503),
    "blocks": ("repeat { let x = takes take % 10; emits x; }", 9000),
    "reader": ("repeat { group(1, 2) >>> { emit u8(sum(takes 6)); }; }", 335),
    "trailer": ("""repeat {
                     let n = group(1, 2) >>> { let b = takes 4; emit b[0]; return b[3] % 4; };
                     for i in 0..n { emit 7; }
                   }""", 2004),
    "leftover": ("""var held = u8([0])[0:0];
                    repeat { held = takes take % 9; } finally { emits reverse(held); }""", 8),
    "converted": ("""var held = zeros(0);
                     repeat { held = f64(takes take % 9); } finally { emits u8(held); }""", 8),
    "history": ("""var last = u8(zeros(0));
                   repeat { last = concatenate([last, [take]])[-3:]; emits last; }""", 3003),
    "source": ("repeat { let x = take; { repeat { emit x; } } >>> payload(3); }", 3003),
    "finally": ("""var held: u8[8];
                   var count = 0;
                   repeat {
                     held[count] = take;
                     count = count + 1;
                     if count == 8 { emits held; count = 0; }
                   } finally { emits held[0:count]; }""", 8016),
    "flushed through": ("""{ repeat { emit take; } finally { emits u8([1, 2, 3]); } }
                           >>> { repeat { emits takes 2; } finally { emit 9; } };""", 1006),
    "function": ("group(2, 1) >>> upsample(k = 3) >>> group(1, 1);", 1506),
}


@pytest.mark.parametrize("name", BODIES)
def test_no_split_passes_the_bound(dsp, name):
    body, most = BODIES[name]
    library = StreamLibrary(dsp, main(body), "-O0" if len(name) % 2 else "-O2")
    assert library.max_output(1000) <= most
    x = np.concatenate([noise(103, "u8"), np.full(100, 255, np.uint8)])
    dsp.run(main(body), {"in": x}, "-O0", "-o", "out.u8")
    for sizes in (None, [1] * 203, random_sizes(4, 9)):
        stream = library.start()
        assert stream.run(x, sizes).tobytes() == (dsp / "out.u8").read_bytes()
        assert stream.status == 1


ENDLESS = "repeat {\n var x = f32(take);\n while x > 1 { emit u8(x); x = x / 2; } }"


def test_a_stream_without_a_bound_runs_but_is_no_object(dsp):
    assert dsp.run(main(ENDLESS), {"in": "[4]"}).printed == ["4", "2"]
    outcome = dsp.build(main(ENDLESS), "unit.o", status=1)
    outcome.assert_error("any number of items without taking one.*'bound A, B'", line=8)


@levels
def test_passing_a_declared_bound_is_an_error(dsp, level):
    library = StreamLibrary(dsp, main(ENDLESS, "bound 2, 1"), level)
    stream = library.start()
    assert library.max_output(10) == 21
    assert stream.process([4, 2]).tolist() == [4, 2, 2] and stream.status == 0
    assert stream.process([128]).tolist() == [128, 64, 32]
    assert "more output than its bound" in library.message(stream.status)


def test_a_declared_bound_may_follow_fixed_parameters(dsp):
    program = """stream main(k: i64 = 3): u8 -> u8 bound k, k // 2 {
                   repeat { let x = take; for i in 0..k { emit x; } }
                 }"""
    assert StreamLibrary(dsp, program, "k=8").max_output(10) == 84
    outcome = dsp.build(program, "unit.o", "--runtime", "k", status=1)
    outcome.assert_error("cannot follow a run-time parameter", line=1)


# How n comes from the data, and the most that it can be.
LENGTHS = {
    "let b = takes 2; let n = i32(b[0]) + 256 * i32(b[1]);": 65535,
    "let b = takes 4; let n = (u32(b[0]) << 24 | u32(b[3]) << 8) >> 20;": 4095,
    "let n = i32(take) * 1000 % 3000;": 2999,
    "let n = minimum(i64(take) * i64(take) * 99991, 5000);": 5000,
    "let n = u16(take) - 1;": 65535,
    "let n = i64(take) << 40; require(n < 2000 and n >= 0, \"long\");": 1999,
    "var n = 0; for i in 0..12 { n = 2 * n + i64(take & 1); }": 4095,
    "count = count + 1; if count == 3000 { count = 0; } let n = count;": 2999,
    "if count < 3000 and take > 0 { count = count + 1; } let n = count;": 3000,
    "count = (count + i32(take)) % 3000; let n = count;": 2999,
    "let n = [10, 4000, 30][take % 3];": 4000,
}


@levels
def test_lengths_from_data_size_the_state(dsp, level):
    phases = "".join(f"{{ var count = i32(0); for turn in 0..take {{ {source} "
                     "emit u8(sum(takes n)); } };\n" for source in LENGTHS)
    library = StreamLibrary(dsp, main(f"repeat {{ {phases} }}"), level)
    needed = sum(LENGTHS.values())
    assert needed <= library.macro("STATE_SIZE") <= needed + 3000
    x = np.concatenate([[1, 255, 255], np.ones(65535)])
    assert library.start().run(x).tolist() == [255]


@pytest.mark.parametrize("source", [
    "let n = i32(f32(take) * 1e6);", "count = count + 1; let n = count;",
    "let n = minimum(i32(take) << 24, 5) - 1;"])
def test_a_length_without_a_bound_is_an_error(dsp, source):
    program = main(f"var count = 0; repeat {{ {source}\n emit u8(sum(takes n)); }}", "bound 1")
    dsp.build(program, "unit.o", status=1).assert_error(r"has no bound.*minimum\(\)", line=7)
