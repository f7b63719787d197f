"""A transmitter and a channel for the receivers of examples/graphs, in numpy alone."""

import numpy as np

POINTS, PREFIX, CARRIERS, COLUMNS = 1024, 256, 600, 24
BINS = np.r_[POINTS - CARRIERS // 2:POINTS, 1:1 + CARRIERS // 2]
DATA_SYMBOLS = 4


def scrambling(count):
    """s[n] = s[n - 31] xor s[n - 28], after the bits of the seed."""
    sequence = [0x1234567 >> place & 1 for place in range(30, -1, -1)]
    for _ in range(count):
        sequence.append(sequence[-31] ^ sequence[-28])
    return np.array(sequence[31:])


def modulate(coded, bits):
    """Gray-coded square QAM of unit mean power, with the real part's bits first."""
    binary = np.bitwise_xor.accumulate(coded.reshape(-1, 2, bits // 2), axis=2)
    levels = 2 * (binary @ 2 ** np.arange(bits // 2)[::-1]) + 1 - 2 ** (bits // 2)
    return levels @ [1, 1j] / np.sqrt(2 * (2 ** bits - 1) / 3)


def encode(block, bits):
    """The carriers of the symbol that holds these bytes."""
    data = np.unpackbits(block, bitorder="little").astype(int)
    taps = [1, 0, 1, 1, 0, 1, 1], [1, 1, 1, 1, 0, 0, 1]
    coded = np.stack([np.convolve(data, row)[:len(data)] % 2 for row in taps], axis=1)
    sent = coded.reshape(-1, 4)[:, :3].ravel()
    return modulate((sent ^ scrambling(len(sent))).reshape(-1, COLUMNS).T.ravel(), bits)


def random_block(rng, bits):
    return np.append(rng.integers(0, 256, 50 * bits - 1), 0).astype(np.uint8)


def transmit(modulations, seed=0):
    """A slot for each number of bits: the carriers by symbol, the headers, and the data blocks."""
    rng = np.random.default_rng(seed)
    symbols, headers, blocks = [], [], []
    for bits in modulations:
        headers.append(random_block(rng, 2))
        headers[-1][0] = bits
        blocks += [random_block(rng, bits) for _ in range(DATA_SYMBOLS)]
        symbols += [modulate(scrambling(2 * CARRIERS), 2), encode(headers[-1], 2)]
        symbols += [encode(block, bits) for block in blocks[-DATA_SYMBOLS:]]
    return np.array(symbols), headers, blocks


def on_air(symbols, echoes=(1,), noise=0.0, seed=0):
    """The samples that an antenna receives."""
    spectra = np.zeros((len(symbols), POINTS), complex)
    spectra[:, BINS] = symbols
    waves = np.fft.ifft(spectra, norm="ortho")
    sent = np.hstack([waves[:, -PREFIX:], waves]).ravel()
    hiss = np.random.default_rng(seed).standard_normal((len(sent), 2)) @ [1, 1j] / np.sqrt(2)
    return (np.convolve(sent, echoes)[:len(sent)] + noise * hiss).astype(np.complex64)
