"""Chains of filters that run tile by tile: their values, their work areas, and where they end."""

import ctypes
import os
import random

import numpy as np
import pytest
from scipy import signal

from harness import assert_matches, like, main_returning, noise, signals
from references import convolve, delay, fir, lms, lms_pass, widen

# Tiles are powers of two, or multiples of one.
LENGTHS = (0, 1, 2, 101, 1023, 2047, 2048, 2049, 4095, 4096, 4097, 8193, 20011, 70001)
SEEDS = range(int(os.environ.get("DSP_TILE_SEEDS", 4)))
OFF = "--disable=tile-fusion"

SOS = signal.butter(4, 0.3, output="sos")
DEFINITIONS = """
def smooth(x) { return sosfilt(butter(4, 0.3, output = "sos"), x); }
def discriminate(z) { return z[1:] * conj(z[:-1]); }
def echo(y, k) { return y + 0.5 * delay(y, k); }
def bend(y) { return y / (1 + abs(y)); }
def fork(y) { return fir(y, firwin(9, 0.4)) * bend(smooth(y)); }
def predict(y) { return lms(delay(y, 1), y, 0.002, 5); }
"""


def smooth(x):
    return signal.sosfilt(SOS, x) if len(x) else x


def upfirdn(h, x, up, down):
    return signal.upfirdn(h, x, up, down) if len(x) else x


def bend(y):
    return y / (1 + abs(y))


def low_pass(x, taps):
    return fir(x, signal.firwin(taps, 0.4))


def random_kernel(rng):
    """A template for an expression, and its reference as a function of the signal."""
    taps, up, down = rng.choice([2, 7, 32, 101]), rng.randint(1, 4), rng.randint(1, 5)
    h, design = signal.firwin(taps, 0.4), f"firwin({taps}, 0.4)"
    return rng.choice([
        (f"fir(@, {design})", lambda y: fir(y, h)),
        (f"convolve({design}, @)", lambda y: convolve(y, h)),
        (f'convolve(@, {design}, "same")', lambda y: convolve(y, h)[(taps - 1) // 2:][:len(y)]),
        (f"upfirdn({design}, @, {up}, {down})", lambda y: upfirdn(h, y, up, down)),
        ("smooth(@)", smooth),
        ("fork(@)", lambda y: low_pass(y, 9) * bend(smooth(y))),
    ])


def random_map(rng):
    k, step = rng.choice([1, 3, 100, 5000]), rng.randint(2, 5)
    return rng.choice([
        ("@", lambda y: y),
        ("bend(@)", bend),
        ("diff(@)", np.diff),
        ("discriminate(@)", lambda y: y[1:] * np.conj(y[:-1])),
        (f"echo(@, {k})", lambda y: y + 0.5 * delay(y, k)),
        (f"delay(@, {k})", lambda y: delay(y, k)),
        (f"@[{k}:]", lambda y: y[k:]),
        (f"@[:-{k}]", lambda y: y[:-k]),
        (f"@[{k % 7}::{step}]", lambda y: y[k % 7::step]),
        (f"pad(@, ({k}, 9))", lambda y: np.pad(y, (k, 9))),
    ])


def random_chain(rng):
    expression, steps = "bend(x)", [bend]
    for _ in range(rng.randint(2, 3)):
        for template, step in random_kernel(rng), random_map(rng):
            expression = template.replace("@", expression)
            steps.append(step)

    def reference(x):
        y = widen(x)
        for step in steps:
            y = step(y)
        return y.astype(x.dtype)
    return expression, reference


def compare(dsp, cases, input_sets, *flags, **options):
    dsp.compare(cases, input_sets, definitions=DEFINITIONS, levels=["-O2"], flags=flags, **options)


def explain(dsp, body):
    program = f"{DEFINITIONS}\ndef main(x: f32[], k: i64) {{ {body} }}"
    return dsp.tool(dsp.write("program.dsp", program), "--emit=mlir-affine", "--explain")


@pytest.mark.parametrize("seed", SEEDS)
def test_random_chain(dsp, seed):
    expression, reference = random_chain(random.Random(seed))
    inputs = signals("x", ("f32", "cf32", "f64", "cf64")[seed % 4], LENGTHS)
    compare(dsp, {expression: reference}, inputs, *(["--cpu=x86-64"] if seed % 3 == 0 else []))
    compare(dsp, {expression: reference}, inputs[-1], OFF)


def receiver(x):
    z = upfirdn(signal.firwin(63, 0.1), x * np.exp(-0.3j * np.arange(len(x))), 1, 8)
    audio = signal.lfilter([0.1], [1, -0.9], np.imag(z[1:] * np.conj(z[:-1]))) if len(z) else z.real
    return like(x, upfirdn(signal.firwin(41, 0.2), audio, 1, 5))


# Expressions of f32 signals, each of which must become one loop.
CHAINS = {
    "receiver": ("upfirdn(firwin(41, 0.2), lfilter([0.1], [1, -0.9], imag(discriminate("
                 "upfirdn(firwin(63, 0.1), x * exp(-0.3j * arange(len(x))), 1, 8)))), 1, 5)",
                 receiver),
    "heartbeats": ("fir(diff(smooth(x))^2, ones(54) / 54)",
                   lambda x: like(x, fir(np.diff(smooth(x))**2, np.ones(54) / 54))),
    "decimator": ("fir(smooth(2 * x), firwin(31, 0.4))[::4]",
                  lambda x: like(x, low_pass(smooth(2 * x), 31)[::4])),
    "energy": ("sum(fir(x, firwin(31, 0.4))^2)",
               lambda x: like(x, np.sum(low_pass(widen(x), 31)**2))),
    "tone": ("fir(x + sin(0.1 * arange(len(x))), firwin(31, 0.4))",
             lambda x: like(x, low_pass(x + np.sin(0.1 * np.arange(len(x))), 31))),
    "adaptive": ("fir(predict(smooth(x)), firwin(9, 0.4))",
                 lambda x: like(x, low_pass(lms(delay(smooth(x), 1), smooth(x), 0.002, 5), 9))),
}
GUARD = 256


@pytest.mark.parametrize("name", CHAINS)
def test_chain_stays_within_a_work_area_that_does_not_grow(dsp, name):
    expression, reference = CHAINS[name]
    program = DEFINITIONS + main_returning([expression], {"x": noise(1, "f32")})
    assert "tile-fusion" in dsp.build(program, "unit.so", "--explain").fired
    unit = ctypes.CDLL(str(dsp / "unit.so"))
    unit.unit_work_size.restype = size = ctypes.c_size_t
    assert unit.unit_work_size(size(10**6)) == unit.unit_work_size(size(10**7)) < 2**20
    for n in (0, 1, 101, 4095, 4096, 4097, 8193, 20011) + ((200003,) if name == "receiver" else ()):
        x = noise(n, "f32")
        expected = reference(x)
        y = np.full(expected.shape, np.nan, np.float32)
        work = np.full(unit.unit_work_size(size(n)) + GUARD, 0xff, np.uint8)
        assert unit.unit(x.ctypes, size(n), y.ctypes, work.ctypes) == 0
        assert (work[-GUARD:] == 0xff).all()
        assert_matches(y, expected, label=f"length {n}")


def test_taps_and_offsets_that_are_known_only_at_run_time(dsp):
    inputs = [{"x": noise(n), "h": noise(taps) / taps, "k": k}
              for n, taps, k in [(0, 3, 0), (5, 40, 2), (9001, 1, 0), (9001, 33, 2049),
                                 (50021, 300, 7), (9001, 5, 2**48)]]
    cases = {"fir(echo(smooth(x), k), h)[k:]":
             lambda x, h, k: fir(smooth(x) + 0.5 * delay(smooth(x), min(k, len(x))), h)[k:]}
    compare(dsp, cases, inputs)


def test_final_state_covers_the_samples_that_the_chain_leaves_out(dsp):
    program = """
    def main(x: f64[]) {
      let y, state = sosfilt(butter(4, 0.3, output = "sos"), 2 * x, zi = ones((2, 2)));
      return max(y[3000:3100]), state;
    }"""
    x = noise(9001)
    y, state = signal.sosfilt(SOS, 2 * x, zi=np.ones((2, 2)))
    outcome = dsp.run(program, {"x": x}, "--explain", results=2)
    assert "3 operations run tile by tile" in outcome.stderr
    assert_matches(outcome.results[0], y[3000:3100].max())
    assert_matches(outcome.results[1], state)


def test_final_state_alone(dsp):
    x = noise(5003)
    cases = {'sosfilt(butter(4, 0.3, output = "sos"), bend(x), zi = ones((2, 2))).1':
             signal.sosfilt(SOS, bend(x), zi=np.ones((2, 2)))[1]}
    compare(dsp, cases, {"x": x})


def test_final_weights(dsp):
    x, weights = noise(5003), np.zeros(4)
    lms_pass(bend(x), x, 0.001, weights)
    compare(dsp, {"lmsFilter(bend(x), x, 0.001, 4, 1)[:4]": weights}, {"x": x})


def test_each_channel_is_tiled(dsp):
    x = noise((9001, 3), "f32")
    outcome = dsp.run("def main(x: f32[,]) { return fir(x, firwin(9, 0.4)); }", {"x": x},
                      "--explain", results=1)
    assert "tile-fusion" in outcome.fired
    assert_matches(outcome.results[0], np.stack([low_pass(lane, 9) for lane in x.T], axis=1))


def test_nan_spoils_only_the_outputs_that_read_it(dsp):
    x = noise(9001, "f32")
    x[[4090, 8192]] = np.nan
    cases = {"fir(bend(fir(x, firwin(9, 0.4))), firwin(31, 0.4))":
             lambda x: low_pass(bend(low_pass(x, 9)), 31)}
    compare(dsp, cases, {"x": x})


def test_sum_over_many_tiles_loses_nothing(dsp):
    cases = {"sum(abs(fir(full(n, f32(0.1)), [1, 0])))": np.float32(10**7 * float(np.float32(0.1)))}
    compare(dsp, cases, {"n": 10**7}, ulps=16)


@pytest.mark.parametrize("body, reason", [
    ("let y = smooth(x); return y / max(y);", "something else uses it too"),
    ("return reverse(smooth(x));", "not read forwards at a fixed rate"),
    ("return downsample(smooth(x), k);", "not read forwards at a fixed rate"),
    ("let y = smooth(x); return y[::2][:k] + y[:k];", "two different rates"),
    ("let y, z = lfilter([1], [1, -0.9], x, zi = [1]); return y * z[0];", "final state"),
    ("var v = 2 * x; let y = smooth(v); v[0] = 1; return y + v;", "changes before the chain ends"),
])
def test_remark_says_why_a_chain_was_cut(dsp, body, reason):
    outcome = explain(dsp, body)
    assert "tile-fusion" not in outcome.fired
    assert reason in outcome.stderr


@pytest.mark.parametrize("body", ["return smooth(x);", "return 2 * smooth(full(64, x[0]));"])
def test_one_kernel_or_a_short_signal_is_left_alone(dsp, body):
    assert "tile-fusion" not in explain(dsp, body).stderr
