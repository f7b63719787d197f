"""The 802.11a transmitter, against the standard's example and a numpy model, and in loopback."""

import numpy as np
import pytest

from harness import OUTER_LEVELS, ROOT, Workspace
from recordings import outside_data
from streaming import StreamLibrary, random_sizes
from wifi_model import RATES, Frame, as_records, parse_records, transmit, with_fcs

TRANSMITTER = ROOT / "examples/wifi/tx.dsp"
RECEIVER = ROOT / "examples/wifi/rx.dsp"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return StreamLibrary(Workspace(tmp_path_factory.mktemp("transmitter")), TRANSMITTER)


def frames_of(lengths):
    rng = np.random.default_rng(80211)
    return [Frame(rate, rng.bytes(length)) for length in lengths for rate in RATES]


def expected_samples(frames, seed=93, gap=320):
    """Each part starts with the mean of its own first sample and of what would follow the last."""
    def overlapped(frame):
        samples = transmit(*frame[:2], seed)
        starts = np.r_[0, 160, 320:len(samples) + 1:80]
        samples = np.r_[samples, 0]
        samples[starts] = (samples[starts] + np.r_[0, samples[starts[1:] - 64]]) / 2
        return np.r_[samples, np.zeros(gap)]
    return np.concatenate([overlapped(frame) for frame in frames])


def test_the_example_of_the_standard(library):
    psdu = bytes.fromhex(outside_data("wifi/standard_example.hex").read_text())
    table = np.loadtxt(outside_data("wifi/standard_example.csv"), delimiter=",", skiprows=1)
    samples = library.start().run(as_records([Frame(36, psdu)]))
    assert len(samples) == len(table) + 320
    np.testing.assert_allclose(samples[:len(table)].view(np.float32), table.ravel(), atol=0.001)


@pytest.mark.parametrize("lengths, most", [([1, 2, 3, 24, 25], 1), ([7, 100], 40), ([4095], 3000)])
def test_every_rate_and_any_split(library, lengths, most):
    frames = frames_of(lengths)
    stream = library.start()
    samples = stream.run(as_records(frames), random_sizes(1, most))
    assert stream.status >= 0
    np.testing.assert_allclose(samples, expected_samples(frames), atol=1e-6)


@pytest.mark.parametrize("level", OUTER_LEVELS)
def test_seed_and_gap(dsp, level):
    frames = frames_of([33])
    inputs = {"in": as_records(frames), "seed": 5, "gap": 7}
    samples, = dsp.run(TRANSMITTER, inputs, level, results=1).results
    np.testing.assert_allclose(samples, expected_samples(frames, 5, 7), atol=1e-6)


@pytest.mark.parametrize("record, message", [
    ([7, 1, 0, 0, 0], "no rate of"), ([6, 0, 0, 0], "1 to 4095 bytes"),
    ([6, 0, 16, 0], "1 to 4095 bytes"), ([6, 2, 0, 0, 9], "ends within a record"),
    ([6, 2], "ends within a record")])
def test_a_bad_record_is_an_error(library, record, message):
    stream = library.start()
    stream.run(np.array(record, np.uint8))
    assert message in library.message(stream.status)


def test_loopback(dsp, library):
    frames = [Frame(rate, with_fcs(psdu)) for rate, psdu, _ in frames_of([1, 60, 1496, 4091])]
    frames += [frame._replace(is_good=False) for frame in frames_of([1, 3])]
    samples = library.start().run(as_records(frames))
    assert parse_records(dsp.run(RECEIVER, {"in": samples}, results=1).results[0]) == frames


def test_the_training_fields_are_constants(dsp):
    program = f'import "{TRANSMITTER}";\ndef preamble() {{ return training(); }}'
    body = dsp.tool(dsp.write("preamble.dsp", program).name, "--entry", "preamble").stdout
    assert "dense<" in body and "dsp.dft" not in body and "dsp.map" not in body
