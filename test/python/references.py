"""Direct numpy models of the functions that numpy and scipy lack, or reject when empty.

Each computes in double precision and returns the precision of its first argument.
"""

import numpy as np

from harness import like


def widen(x):
    x = np.asarray(x)
    return x.astype(np.result_type(x.dtype, np.float64))


def convolve(x, h):
    if len(x) == 0 or len(h) == 0:
        return like(x, np.zeros(0, np.result_type(widen(x), widen(h))))
    return like(x, np.convolve(widen(x), widen(h)))


def fir(x, h):
    y = np.zeros(x.shape, np.result_type(widen(x), widen(h)))
    for lag, tap in enumerate(widen(h)[:len(x)]):
        y[lag:] += tap * widen(x[:len(x) - lag])
    return like(x, y)


def delay(x, k):
    return np.concatenate([np.zeros((k, *x.shape[1:]), x.dtype), x])[:len(x)]


def upsample(x, k):
    y = np.zeros((k * len(x), *x.shape[1:]), x.dtype)
    y[::k] = x
    return y


def lms_pass(x, d, mu, weights):
    """One pass over real signals. Updates `weights` in place and returns the output."""
    history = np.zeros(len(weights))
    y = np.zeros(len(x))
    for n, (sample, desired) in enumerate(zip(x, d)):
        history[1:] = history[:-1]
        history[0] = sample
        y[n] = weights @ history
        weights += mu * (desired - y[n]) * history
    return like(x, y)


def lms(x, d, mu, taps):
    return lms_pass(x, d, mu, np.zeros(taps))


def ideal_low_pass(wc, taps):
    return wc / np.pi * np.sinc(wc / np.pi * (np.arange(taps) - (taps - 1) / 2))


def ideal_high_pass(wc, taps):
    return (np.arange(taps) == (taps - 1) // 2) - ideal_low_pass(wc, taps)
