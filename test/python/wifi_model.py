"""An 802.11a transmitter in numpy, written from the standard, and the records that hold frames."""

import struct
import zlib
from typing import NamedTuple

import numpy as np

SAMPLE_RATE = 20e6

HALF, TWO_THIRDS, THREE_QUARTERS = [1, 1], [1, 1, 1, 0], [1, 1, 1, 0, 0, 1]

# By Mbit/s: the RATE bits as they are sent, the bits on a carrier, and the puncturing.
RATES = {
    6: ("1101", 1, HALF), 9: ("1111", 1, THREE_QUARTERS),
    12: ("0101", 2, HALF), 18: ("0111", 2, THREE_QUARTERS),
    24: ("1001", 4, HALF), 36: ("1011", 4, THREE_QUARTERS),
    48: ("0001", 6, TWO_THIRDS), 54: ("0011", 6, THREE_QUARTERS),
}
GENERATORS = ([1, 0, 1, 1, 0, 1, 1], [1, 1, 1, 1, 0, 0, 1])

PILOTS = [-21, -7, 7, 21]
DATA_CARRIERS = [k for k in range(-26, 27) if k != 0 and k not in PILOTS]
SHORT_TRAINING = "00+000-000+000-000-000+0000000-000-000+000+000+000+00"
LONG_TRAINING = "++--++-+-++++++--++-+-++++0+--++-+-+-----++--+-+-++++"


class Frame(NamedTuple):
    rate: int
    psdu: bytes
    is_good: bool = True


def with_fcs(body):
    return body + zlib.crc32(body).to_bytes(4, "little")


def as_records(frames):
    data = b"".join(struct.pack("<BHB", rate, len(psdu), is_good) + psdu
                    for rate, psdu, is_good in frames)
    return np.frombuffer(data, np.uint8)


def parse_records(data):
    data, frames = bytes(data), []
    while data:
        end = 4 + int.from_bytes(data[1:3], "little")
        assert data[3] in (0, 1) and end <= len(data)
        frames.append(Frame(data[0], data[4:end], bool(data[3])))
        data = data[end:]
    return frames


def scrambling(seed):
    history = [seed >> k & 1 for k in range(6, -1, -1)]
    for _ in range(127):
        history.append(history[-7] ^ history[-4])
    return np.array(history[7:])


def qam(bits):
    """Gray-coded points of unit mean power, from the bits along the last axis."""
    def levels(gray):
        count = gray.shape[-1]
        return 2 * (np.cumsum(gray, -1) % 2 @ 2 ** np.arange(count)[::-1]) - 2**count + 1

    count = bits.shape[-1]
    if count == 1:
        return levels(bits) + 0j
    points = levels(bits[..., :count // 2]) + 1j * levels(bits[..., count // 2:])
    return points / np.sqrt(2 * (2**count - 1) / 3)


def _training(signs):
    bins = np.zeros(64)
    bins[np.arange(-26, 27)] = ["-0+".index(sign) - 1 for sign in signs]
    return np.fft.ifft(bins)


def _symbols(bits, rate, first):
    _, width, pattern = RATES[rate]
    coded = np.stack([np.convolve(bits, taps)[:len(bits)] % 2 for taps in GENERATORS], 1).ravel()
    n, s = 48 * width, max(width // 2, 1)
    coded = coded[np.resize(pattern, len(coded)) == 1].reshape(-1, n)
    j = np.arange(n)
    i = s * (j // s) + (j + 16 * j // n) % s
    interleaved = coded[:, 16 * i - (n - 1) * (16 * i // n)]

    bins = np.zeros((len(coded), 64), complex)
    bins[:, DATA_CARRIERS] = qam(interleaved.reshape(-1, 48, width))
    polarity = 1 - 2 * scrambling(127)[(first + np.arange(len(coded))) % 127]
    bins[:, PILOTS] = np.outer(polarity, [1, 1, 1, -1])
    samples = np.fft.ifft(bins)
    return np.hstack([samples[:, 48:], samples]).ravel()


def signal_bits(rate, length):
    bits = [*map(int, RATES[rate][0]), 0, *(length >> k & 1 for k in range(12))]
    return np.array(bits + [sum(bits) % 2] + [0] * 6)


def preamble(signal):
    """The training fields, and a SIGNAL symbol with these 24 bits."""
    short = _training(SHORT_TRAINING) * np.sqrt(13 / 6) * (1 + 1j)
    long = _training(LONG_TRAINING)
    return np.concatenate([np.resize(short, 160), long[32:], long, long, _symbols(signal, 6, 0)])


def transmit(rate, psdu, seed=93):
    """A frame's samples, without the overlap of symbols. Their mean power is 52 / 64^2."""
    tail = 16 + 8 * len(psdu)
    bits = np.zeros(-(-(tail + 6) // (4 * rate)) * 4 * rate, int)
    bits[16:tail] = np.unpackbits(np.frombuffer(psdu, np.uint8), bitorder="little")
    bits ^= np.resize(scrambling(seed), len(bits))
    bits[tail:tail + 6] = 0
    return np.concatenate([preamble(signal_bits(rate, len(psdu))), _symbols(bits, rate, 1)])
