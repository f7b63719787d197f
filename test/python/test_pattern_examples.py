"""The programs of examples/patterns against numpy, as plain code and as graphs."""

import functools
import re

import numpy as np
import pytest
from scipy.stats import norm

from harness import ROOT, assert_matches, expected_value, noise

FOLDER = ROOT / "examples/patterns"


def black_scholes(spot, strike, years):
    spread, discounted = 0.3 * np.sqrt(years), strike * np.exp(-0.02 * years)
    d = np.log(spot / discounted) / spread + spread / 2
    return (spot * norm.cdf(d) - discounted * norm.cdf(d - spread),
            discounted * norm.cdf(spread - d) - spot * norm.cdf(-d))


def molecular_dynamics(positions, neighbours, cutoff, repulsion, attraction):
    offsets = positions - positions[neighbours]
    r = np.linalg.norm(offsets, axis=2, keepdims=True)
    return (offsets * (repulsion / r**14 - attraction / r**8) * (r < cutoff)).sum(0)


def nbody(positions, velocities, masses, softening, dt):
    offsets = positions[None] - positions[:, None]
    pulls = masses / ((offsets**2).sum(2) + softening) ** 1.5
    acceleration = (offsets * pulls[..., None]).sum(1)
    return positions + velocities * dt + acceleration * dt**2 / 2, velocities + acceleration * dt


def mandelbrot(res, ims):
    z = c = res + 1j * ims[:, None]
    counts, is_inside = np.zeros(c.shape, np.int64), np.ones(c.shape, bool)
    for _ in range(50):
        is_inside &= np.abs(z) <= 2
        counts += is_inside
        z = z * z + c
    return counts


def compute_q(x, y, z, samples):
    q = np.exp(2j * np.pi * np.column_stack((x, y, z)) @ samples[:, :3].T) @ samples[:, 3]
    return q.real, q.imag


def gesummv(a, b, x, alpha, beta):
    return alpha * a @ x + beta * b @ x


def gesummv_transposed(a, b, x, alpha, beta):
    return gesummv(a.T, b.T, x, alpha, beta)


REFERENCES = {
    "vectors:dot_product": lambda x, y: x @ y,
    "vectors:scale": lambda x, alpha: alpha * x,
    "vectors:scale_by_element": lambda x, alpha: alpha * x,
    "vectors:sum_of_magnitudes": lambda x: np.abs(x).sum(),
    "vectors:add_list": lambda x, list: x + list.sum(),
    "vectors:three_scalings": lambda x: 30 * x,
    "vectors:row_product": lambda rows, start: start * rows.prod(0),
    "vectors:row_product_sum": lambda rows, start: start @ rows.prod(0),
    "vectors:ordered_fold": lambda x: functools.reduce(lambda s, v: s / 2 - v, x, 1.0),
    "matrices:mv": lambda a, x: a @ x,
    "matrices:gemv_n": lambda a, x, y, alpha, beta: alpha * a @ x + beta * y,
    "matrices:gemv_t": lambda a, x, y, alpha, beta: alpha * a.T @ x + beta * y,
    "matrices:gesummv_nn": gesummv,
    "matrices:gesummv_tt": gesummv_transposed,
    "matrices:gesummv_nn_inline": gesummv,
    "matrices:gesummv_tt_inline": gesummv_transposed,
    "matrices:mm_nn": lambda a, b: a @ b,
    "matrices:mm_nt": lambda a, b: a @ b.T,
    "matrices:mm_tn": lambda a, b: a.T @ b,
    "matrices:mm_tt": lambda a, b: a.T @ b.T,
    "matrices:mv_as_mm": lambda a, x: a @ x,
    "black_scholes:option_prices": black_scholes,
    "neighbours:nearest_neighbour": lambda latitudes, longitudes, latitude, longitude:
        np.hypot(latitudes - latitude, longitudes - longitude),
    "neighbours:kmeans": lambda features, centres:
        np.linalg.norm(features.T[:, None] - centres, axis=2).argmin(1),
    "particles:molecular_dynamics": molecular_dynamics,
    "particles:nbody": nbody,
    "mandelbrot:escape_counts": mandelbrot,
    "mri:phi_magnitude": lambda re, im: re**2 + im**2,
    "mri:compute_q": compute_q,
}

# Where noise would make no sense.
INPUTS = {
    "spot": np.linspace(5, 30, 1000, dtype="f4"),
    "strike": np.linspace(40, 10, 1000, dtype="f4"),
    "years": np.linspace(0.25, 10, 1000, dtype="f4"),
    "positions": np.float32(np.indices((4, 4, 4)).reshape(3, -1).T + noise((64, 3)) / 20),
    "neighbours": np.int32((np.arange(64) + np.arange(1, 9)[:, None]) % 64),
    "masses": np.abs(noise(64, "f32")),
    "samples": noise((32, 4), "f32") / 4,
    "res": np.linspace(-2.1, 0.6, 48),
    "ims": np.linspace(-1.1, 1.1, 32),
    "cutoff": 2.5,
    "softening": 0.125,
}


def inputs_of(path, entry):
    header = re.search(rf"def {entry}\((.*?)\) {{", path.read_text(), re.DOTALL)[1]
    inputs = {}
    for name, element, axes in re.findall(r"(\w+): (\w+)(?:\[(.*?)\])?(?=,|$)", header):
        shape = tuple(map(int, axes.split(","))) if axes else ()
        inputs[name] = INPUTS.get(name, noise(shape, element, name) if shape else len(name) / 4)
    return inputs


def widened(value):
    return value.astype("f8") if np.asarray(value).dtype == "f4" else value


@pytest.mark.parametrize("program", REFERENCES)
def test_an_example(dsp, program):
    stem, entry = program.split(":")
    path = FOLDER / f"{stem}.dsp"
    inputs = inputs_of(path, entry)
    expected = expected_value(REFERENCES[program], {k: widened(v) for k, v in inputs.items()})
    expected = [np.asarray(part) for part in (expected if type(expected) is tuple else [expected])]
    for flags in (["-O0"], ["-O2"], ["--cores=1"], ["--cores=3"]):
        outcome = dsp.run(path, inputs, "--entry", entry, *flags, results=len(expected))
        for result, part in zip(outcome.results, expected):
            assert_matches(result, np.float32(part) if part.dtype == "f8" else part, label=flags[0])
