"""Waveforms and seeded noise."""

import numpy as np
import pytest
from scipy import signal, stats

from harness import ALL_LEVELS, REALS, noise

METHODS = ("linear", "quadratic", "logarithmic", "hyperbolic")


@pytest.mark.parametrize("element", REALS)
def test_chirp_and_sawtooth(dsp, element):
    # In doubles, scipy's own logarithmic chirp can be off by more than the tolerance.
    def exact(function, *arguments, **options):
        return lambda t: function(t.astype(np.longdouble), *arguments, **options).astype(t.dtype)

    dsp.compare({
        **{f'chirp(t, 3, 2, {f1}, "{method}", 30)': exact(signal.chirp, 3, 2, f1, method, 30)
           for method in METHODS for f1 in (1, 3, 4)},
        'chirp(t, 1, 3, 2, "q", vertex_zero = false)':
            exact(signal.chirp, 1, 3, 2, "q", vertex_zero=False),
        **{f"sawtooth(9 * f64(t), {width})":
           lambda t, width=width: signal.sawtooth(9 * t.astype(float), width)
           for width in (0, 0.5, 1, 2)},
        "sawtooth(t)": lambda t: signal.sawtooth(t.astype(float)).astype(t.dtype),
    }, [{"t": np.linspace(-1, 1, n, dtype=noise(0, element).dtype)} for n in (0, 1, 101)])


def test_a_long_sweep_keeps_its_phase(dsp):
    t = np.float32(np.arange(480000) / 48000)
    expected = signal.chirp(t.astype(float), 20, 10, 20000, "logarithmic")
    dsp.compare({'chirp(t, 20, 10, 20000, "logarithmic")': np.float32(expected)}, {"t": t}, ulps=1)


def test_unit_impulse(dsp):
    dsp.compare({
        "unit_impulse(n)": lambda n: signal.unit_impulse(n),
        'unit_impulse(n, "mid")': lambda n: signal.unit_impulse(n, "mid"),
        "unit_impulse(n, -1, f32)": lambda n: signal.unit_impulse(n, -1, np.float32),
        "unit_impulse((3, n), (2, 0))": lambda n: signal.unit_impulse((3, n), (2, 0)),
        'unit_impulse((n, 4), "mid")': lambda n: signal.unit_impulse((n, 4), "mid"),
    }, [{"n": n} for n in (1, 8, 101)])


def mix(z):
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def splitmix64(state, count):
    for _ in range(count):
        state = (state + 0x9E3779B97F4A7C15) % 2**64
        yield mix(state)


def test_noise_is_splitmix64(dsp):
    assert list(splitmix64(1234567, 2)) == [6457827717110365317, 3203168211198807973]

    def words(seed, distribution, count):
        return np.array(list(splitmix64(mix(mix(seed) + distribution), count)), np.uint64)

    def fractions(*arguments):
        return (words(*arguments) >> np.uint64(11)) / 2**53

    def gaussian(seed, count):
        u = fractions(seed, 2, 2 * count)
        return np.sqrt(-2 * np.log(1 - u[::2])) * np.cos(2 * np.pi * u[1::2])

    dsp.compare({
        "uniform()": fractions(0, 1, 1)[0],
        "uniform(-2, 3, n, seed)": lambda n, seed: 5 * fractions(seed, 1, n) - 2,
        "uniform([0, 1], 4)": [0, 1] + [4, 3] * fractions(0, 1, 2),
        "normal(1, 2, [3, n], seed)": lambda n, seed: 1 + 2 * gaussian(seed, 3 * n).reshape(3, n),
        "zeros(n, f32) + normal(size = n)": lambda n: np.float32(gaussian(0, n)),
        "randint(-3, 7, n, seed)": lambda n, seed: (words(seed, 3, n) % 10).astype(int) - 3,
        "randint(2, size = n)": lambda n: (words(0, 3, n) % 2).astype(int),
    }, [{"n": n, "seed": seed} for n, seed in ((0, 0), (1, 1), (101, 2**62))], levels=ALL_LEVELS)


def test_noise_is_white_and_independent(dsp):
    n = 100_000
    streams = dsp.run("""
        def main(n: i64) {
          return uniform(size = n), normal(size = n), randint(6, size = n),
                 uniform(size = n, seed = 1), normal(size = n, seed = 1);
        }""", {"n": n}, results=5).results
    assert stats.kstest(streams[0], "uniform").pvalue > 0.001
    assert stats.kstest(streams[1], "norm").pvalue > 0.001
    assert stats.chisquare(np.bincount(streams[2])).pvalue > 0.001
    scores = [stats.zscore(stream) for stream in streams]
    for i, a in enumerate(scores):
        for b in scores[i:]:
            correlation = signal.correlate(a, b) / n
            correlation[n - 1] -= a is b
            assert abs(correlation).max() < 6 / np.sqrt(n)


@pytest.mark.parametrize("call, message", [
    ('chirp([0], 1, 1, 2, "cubic")', "'method'"),
    ('chirp([0], 0, 1, 2, "logarithmic")', "one sign"),
    ('chirp([0], 0, 1, 2, "hyperbolic")', "other than 0"),
    ("chirp([0], 1, 0, 2)", "'t1'"),
    ("sawtooth(1j)", "real"),
    ("unit_impulse(4, 4)", "outside"),
    ('unit_impulse(4, "end")', "'idx'"),
    ("normal(0, -1)", "negative"),
    ("randint(3, 3)", "no integer"),
    ("uniform(seed = 0.5)", "seed"),
])
def test_errors(dsp, call, message):
    dsp.run(f"def main() {{ return {call}; }}", status=1).assert_error(message)
