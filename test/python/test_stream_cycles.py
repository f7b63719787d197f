"""Stages whose rates follow from a counter."""

import numpy as np
import pytest

from streaming import StreamLibrary, random_sizes

PACKER = """
    stream packer(): bit -> u8 {
      var byte: u8 = 0;
      var count = 0;
      repeat {
        byte = byte | u8(take) << u8(count);
        count += 1;
        if count == 8 { emit byte; byte = 0; count = 0; }
      } finally { if count > 0 { emit byte; } }
    }"""

PUNCTURER = """
    stream puncturer(): bit -> bit {
      var phase = 0;
      var seen = 0;
      repeat {
        let x = take;
        seen += 1;
        if [true, true, true, false, false, true][phase] { emit x xor bit(seen >> 7); }
        phase = (phase + 1) % 6;
      }
    }"""


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_counting_stages_fuse(dsp, level):
    main = "stream main(): u8 -> u8 { unpack() >>> puncturer() >>> packer(); }"
    library = StreamLibrary(dsp, PACKER + PUNCTURER + main, level, "--explain")
    x = np.random.default_rng(0).integers(0, 256, 1001, np.uint8)
    bits = np.unpackbits(x, bitorder="little")
    places = np.arange(len(bits))
    kept = (bits ^ (places + 1) >> 7 & 1)[~np.isin(places % 6, [3, 4])]
    for sizes in (None, random_sizes(1)):
        assert np.array_equal(library.start().run(x, sizes), np.packbits(kept, bitorder="little"))
    assert ("3 stages are one loop nest" in library.outcome.stderr) == (level == "-O2")


@pytest.mark.parametrize("step, kept", [
    ("phase = (phase + 1) % 100;", lambda x: x[::100]),
    ("phase = (phase + i64(x > 2)) % 2;", lambda x: x[(np.cumsum(x > 2) - (x > 2)) % 2 == 0]),
    ("phase = minimum(phase + 1, 3);", lambda x: x[:1]),
])
def test_other_counters_stay(dsp, step, kept):
    program = f"""
        stream main(): i32 -> i32 {{
          var phase = 0;
          repeat {{ let x = take; if phase == 0 {{ emit x; }} {step} }}
        }}"""
    x = np.random.default_rng(0).integers(0, 6, 500, np.int32)
    outcome = dsp.run(program, {"in": x}, "--explain", results=1)
    assert np.array_equal(outcome.results[0], kept(x))
    assert "constant rates over" not in outcome.stderr
