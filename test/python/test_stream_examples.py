"""The programs of examples/streams against models in numpy."""

import numpy as np
import pytest

from harness import ALL_LEVELS, ROOT

EXAMPLES = ROOT / "examples/streams"

every_level = pytest.mark.parametrize("level", ALL_LEVELS)


def bits_of(number, count):
    return number >> np.arange(count) & 1


def scrambled(bits, seed):
    sequence = list(seed)
    for i in range(len(bits)):
        sequence.append(sequence[i + 3] ^ sequence[i])
    return bits ^ np.array(sequence[7:], dtype=bits.dtype)


def interleaved(bits, depth):
    """Rows of 16 are read down their columns, and each point's bits turn by its column."""
    size = max(depth // 2, 1)
    columns = bits.reshape(-1, 3 * depth, 16).transpose(0, 2, 1)
    points = columns.reshape(len(columns), 16, -1, size)
    return np.stack([np.roll(points[:, k], -k, axis=-1) for k in range(16)], axis=1).ravel()


def transmitted(bits, depth):
    bits = np.concatenate([bits, np.zeros(6 + -(len(bits) + 6) % (24 * depth), int)])
    coded = np.stack([np.convolve(bits, bits_of(taps, 7)[::-1])[:len(bits)] % 2
                      for taps in (0o133, 0o171)], axis=1)
    levels = 2.0 * interleaved(coded.ravel(), depth) - 1
    return levels if depth == 1 else levels[::2] + 1j * levels[1::2]


def frame(payload, depth, seed):
    header = np.concatenate([[depth - 1], bits_of(len(payload), 17)])
    data = np.unpackbits(np.concatenate([np.zeros(2, np.uint8), payload]), bitorder="little")
    return np.concatenate([transmitted(header, 1), transmitted(scrambled(data, seed), depth)])


def test_every_example_is_tested():
    assert {path.stem for path in EXAMPLES.glob("*.dsp")} == {"scrambler", "decoder", "interleaver"}


@every_level
def test_scrambler(dsp, level):
    message = np.random.default_rng(0).integers(0, 256, 3001, np.uint8)
    outcome = dsp.run(EXAMPLES / "scrambler.dsp", {"in": message}, level, "--explain", results=1)
    bits = scrambled(np.unpackbits(message, bitorder="little"), [1, 0, 1, 1, 1, 0, 1])
    assert np.array_equal(outcome.results[0], np.packbits(bits, bitorder="little"))
    assert ({"stream-fusion", "coalesce", "lookup-table"} <= outcome.fired) == (level == "-O2")


@pytest.mark.parametrize("depth", [1, 2, 4, 6])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_interleaver(dsp, depth, level):
    bits = np.random.default_rng(depth).integers(0, 2, 48 * depth * 50, np.uint8)
    inputs = {"in": np.append(bits, bits[:5]), "depth": depth}
    result, = dsp.run(EXAMPLES / "interleaver.dsp", inputs, level, results=1).results
    assert np.array_equal(result, interleaved(bits, depth))


def test_interleaver_ends_as_a_constant_permutation(dsp):
    text = dsp.emit(EXAMPLES / "interleaver.dsp", "mlir", "depth=1")
    places = np.argsort(interleaved(np.arange(48), 1))
    assert f"dense<[{', '.join(map(str, places))}]>" in text
    assert "arith.remsi" not in text


@every_level
def test_decoder(dsp, level):
    random = np.random.default_rng(1)
    payloads = [random.integers(0, 256, length, np.uint8) for length in (1, 100, 0, 7, 1500)]
    points = np.concatenate([frame(payload, 1 + i % 2, bits_of(17 * i + 5, 7))
                             for i, payload in enumerate(payloads)])
    points += 0.4 * (random.normal(size=len(points)) + 1j * random.normal(size=len(points)))
    result, = dsp.run(EXAMPLES / "decoder.dsp", {"in": points.astype(np.complex64)}, level,
                      results=1).results
    assert np.array_equal(result, np.concatenate(payloads))
