"""Channel coding, against zlib, the check values of CRC catalogues, and numpy."""

import zlib

import numpy as np
import pytest

from harness import OUTER_LEVELS, noise, signals
from wifi_model import GENERATORS, qam, scrambling

levels = pytest.mark.parametrize("level", OUTER_LEVELS)

# The arguments of some CRCs, and their value for the text "123456789".
CATALOGUE = {
    "": 0xcbf43926,
    "0x1021, 16, 0xffff, false, 0": 0x29b1,
    "0x8005, 16, 0, true, 0": 0xbb3d,
    "0x1021, 16, 0xb2aa, true, 0": 0x63d0,
    "0x07, 8, 0, false, 0": 0xf4,
    "0x05, 5, 0x1f, true, 0x1f": 0x19,
    "0x3, 3, 0, false, 7": 0x4,
    "0x864cfb, 24, 0, false, 0": 0xcde703,
    "0x42f0e1eba9ea3693, 64, 0, false, 0": 0x6c40df5f0b497347,
}


def bytes_through(dsp, stages, data, level):
    program = f"stream main(): u8 -> u8 {{ {stages} }}"
    return dsp.run(program, {"in": data}, level, results=1).results[0]


def test_catalogued_crcs(dsp):
    dsp.compare({f"crc({', '.join(filter(None, ['x', arguments]))})": np.uint64(value)
                 for arguments, value in CATALOGUE.items()},
                {"x": np.frombuffer(b"123456789", np.uint8)})


def test_crc32_is_that_of_zlib(dsp):
    dsp.compare({"crc32(x)": lambda x: np.uint32(zlib.crc32(x.tobytes()))}, signals("x", "u8"))


@levels
def test_crc_passer(dsp, level):
    data = noise(202, "u8")
    stages = "repeat { let check = crc_passer(101); emits u8(check >> u64([0, 8, 16, 24])); }"
    expected = b"".join(half.tobytes() + zlib.crc32(half.tobytes()).to_bytes(4, "little")
                        for half in data.reshape(2, -1))
    assert bytes_through(dsp, stages, data, level).tobytes() == expected


def test_lfsr(dsp):
    dsp.compare({"u8(lfsr(93, 300))": np.resize(scrambling(93), 300).astype(np.uint8),
                 "u8(lfsr(1, 8, 0b110, 3))": np.array([0, 1, 1, 1, 0, 0, 1, 0], np.uint8)})


@levels
def test_scrambler_encoder_and_puncturer(dsp, level):
    data = noise(999, "u8")
    bits = np.unpackbits(data, bitorder="little") ^ np.resize(scrambling(17), 8 * len(data))
    coded = np.stack([np.convolve(bits, taps)[:len(bits)] % 2 for taps in GENERATORS], 1).ravel()
    kept = coded[np.resize([1, 1, 1, 0, 0, 1], len(coded)) == 1]
    stages = """unpack() >>> scrambler(17) >>> convolutional_encoder()
                >>> puncturer([1, 1, 1, 0, 0, 1]) >>> pack();"""
    np.testing.assert_array_equal(bytes_through(dsp, stages, data, level),
                                  np.packbits(kept, bitorder="little"))


def test_puncture_and_qam_map(dsp):
    cases = {f"qam_map(bit(x), {count})":
             lambda x, count=count: qam(x.reshape(-1, count).astype(int)).astype(np.complex64)
             for count in (1, 2, 4, 6, 8)}
    cases["puncture(x, [0, 1, 1])"] = lambda x: x.reshape(-1, 3)[:, 1:].ravel()
    dsp.compare(cases, signals("x", "bool", [0, 24, 2400]))


@pytest.mark.parametrize("call, message", [
    ("qam_map(bit([1, 0, 1]), 3)", "1, 2, 4, 6 or 8 bits"),
    ("qam_map(bit([1, 0, 1]), 2)", "not whole points"),
    ("puncture([1, 2, 3], [1, 0])", "not whole periods"),
    ("crc(u8([1]), width = 65)", "from 1 to 64")])
def test_bad_arguments(dsp, call, message):
    dsp.run(f"def main() {{ return {call}; }}", status=1).assert_error(message)
