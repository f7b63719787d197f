"""numpy models of the classic functions that take more than a line."""

import itertools

import numpy as np

import references


def run_lengths(x):
    encoded = np.zeros(2 * len(x), x.dtype)
    for run, (value, repeats) in enumerate(itertools.groupby(x)):
        encoded[run], encoded[len(x) + run] = value, len(list(repeats))
    return encoded


def lms_weights(x, d, mu, taps, passes):
    weights = np.zeros(taps)
    for _ in range(passes):
        references.lms_pass(x, d, mu, weights)
    return np.r_[weights, np.zeros(len(x))][:len(x)].astype(x.dtype)


def normalize(x):
    if len(set(x)) < 2:
        return np.zeros_like(x)
    return (x - x.min()) / np.ptp(x)


def average3(x):
    return (x[:-2] + x[1:-1] + x[2:]) / 3


def median3(x):
    return np.sort([x[:-2], x[1:-1], x[2:]], axis=0)[1]


def smooth(x, alpha):
    y = x.astype(np.float64)
    for i in range(1, len(x)):
        y[i] = (1 - alpha) * y[i - 1] + alpha * y[i]
    return y.astype(x.dtype)


def find_peaks(x, height, distance):
    kept = []
    for i in range(1, len(x) - 1):
        if x[i] > max(x[i - 1], x[i + 1]) and x[i] >= height:
            if not kept or i - kept[-1] >= distance:
                kept.append(i)
    filling = [-1] * ((len(x) - 1) // distance + 1 - len(kept))
    return np.array(kept + filling + [len(kept)], x.dtype)


def dominant_peaks(f, m):
    candidates = np.flatnonzero((f >= 0) & (m > 0))
    strongest = candidates[np.argsort(-m[candidates], kind="stable")]
    return np.sort(np.r_[f[strongest], 0, 0][:2]).astype(f.dtype)


def two_tones(f1, f2, duration, fs):
    t = np.arange(int(duration * fs)) / fs
    return np.sin(2 * np.pi * f1 * t) + np.sin(2 * np.pi * f2 * t)


KEYPAD = [(941, 1336), *itertools.product((697, 770, 852), (1209, 1336, 1477))]


def correct_parity(bits):
    corrected = bits.copy()
    for start in range(0, len(bits), 8):
        if np.fmod(bits[start:start + 8].sum(), 2) == 1:
            corrected[start] = 0
    return corrected


def beam(antennas, f, t, weights):
    phase = 2 * np.pi * f * t.astype(np.float64)
    waves = (weights[a] * np.sin(phase + a * np.pi / 4) for a in range(antennas))
    return sum(waves, np.zeros(len(t))).astype(t.dtype)
