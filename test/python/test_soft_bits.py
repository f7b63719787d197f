"""Soft demapping and depuncturing, against searches of the constellation and numpy's masks."""

import numpy as np
import pytest

from harness import OUTER_LEVELS, noise, signals
from wifi_model import qam


@pytest.mark.parametrize("level", OUTER_LEVELS)
def test_a_soft_bit_is_the_distance_to_where_it_changes(dsp, level):
    widths = (1, 2, 4, 6, 8)
    points, weight = noise(101, "cf64"), abs(noise(101))
    calls = ", ".join(f"qam_demap(z, {bits}, w)" for bits in widths)
    program = f"def main(z: cf64[], w: f64[]) {{ return {calls}; }}"
    results = dsp.run(program, {"z": points, "w": weight}, level, results=len(widths)).results
    for bits, soft in zip(widths, results):
        labels = np.arange(2**bits)[:, None] >> np.arange(bits) & 1
        constellation = qam(labels)
        step = abs(constellation.real).min()
        nearest = labels[abs(points[:, None] - constellation).argmin(axis=1)]
        for k in range(bits):
            part = np.real if k < max(bits // 2, 1) else np.imag
            distances = abs(part(points[:, None] - constellation)) / step
            to_other = np.where(labels[:, k] != nearest[:, k, None], distances, np.inf).min(axis=1)
            expected = (2 * nearest[:, k] - 1) * (to_other - 1) * weight
            np.testing.assert_allclose(soft[:, k], expected, atol=1e-12)


def test_axes_and_precision_of_soft_bits(dsp):
    def planes(z):
        return np.stack([z.real, z.imag]) * np.float32(np.sqrt(2))

    dsp.compare({"qam_demap(z, 2, axis = 0)": planes,
                 "qam_demap(z, 2)": lambda z: np.moveaxis(planes(z), 0, -1),
                 "qam_demap(z[0, 0], 2)": lambda z: planes(z[0, 0])},
                signals("z", "cf32", [(3, 5)]))


def test_depuncture(dsp):
    def restored(x, pattern, fill=0):
        mask = np.tile(pattern, len(x) // sum(pattern)) == 1
        whole = np.full(len(mask), fill, x.dtype)
        whole[mask] = x
        return whole

    dsp.compare({"depuncture(x, [1, 1, 1, 0, 0, 1])": lambda x: restored(x, [1, 1, 1, 0, 0, 1]),
                 "depuncture(x, [0, 1, 1, 1], -1)": lambda x: restored(x, [0, 1, 1, 1], -1),
                 "depuncture(x, [1, 1])": lambda x: x},
                signals("x", ("i8", "f32"), (0, 12, 120)))


@pytest.mark.parametrize("call, message", [
    ("qam_demap([1j], 3)", "1, 2, 4, 6 or 8 bits"),
    ("depuncture([1, 2], [0, 0])", "must keep a bit"),
    ("depuncture([1, 2], [1, 1, 1, 0])", "not whole periods"),
])
def test_bad_arguments(dsp, call, message):
    dsp.run(f"def main() {{ return {call}; }}", status=1).assert_error(message)
