"""The receivers of examples/graphs recover what a numpy transmitter has sent, by themselves and in
the simulator."""

import json

import numpy as np

from harness import ROOT
from lte_model import CARRIERS, on_air, transmit

EXAMPLES = ROOT / "examples/graphs"
MAGALI = ("--platform", EXAMPLES / "magali.json")
ECHOES = [1, 0, 0.3j, 0.1]


def receive(dsp, name, inputs, results=1):
    """What a receiver gives, which must be the same bytes in the simulator; and its report."""
    alone = dsp.run(EXAMPLES / name, inputs, "--strict-fp", results=results).results
    simulated = dsp.run(EXAMPLES / name, inputs, "--strict-fp", *MAGALI, "--report", "report.json",
                        results=results).results
    assert [x.tobytes() for x in simulated] == [x.tobytes() for x in alone]
    return alone, json.loads((dsp / "report.json").read_text())


def test_fft_with_deframing_runs_on_one_accelerator(dsp):
    symbols, _, _ = transmit([4])
    (carriers,), report = receive(dsp, "lte_fft.dsp", {"in": on_air(symbols)})
    np.testing.assert_allclose(carriers, symbols.ravel(), atol=1e-5)
    assert [name[:4] for name in report["cores"]] == ["ofdm"]


def test_demodulation_recovers_the_headers(dsp):
    symbols, headers, _ = transmit([2, 6])
    (found, data), _ = receive(dsp, "lte_demodulation.dsp",
                               {"samples": on_air(symbols, ECHOES, 0.02)}, results=2)
    assert found.tolist() == np.concatenate(headers).tolist()
    np.testing.assert_allclose(data, symbols.reshape(2, 6, CARRIERS)[:, 2:].ravel(), atol=0.3)


def test_the_header_picks_the_modulation(dsp):
    symbols, _, blocks = transmit([4, 2, 6, 6, 2])
    samples = on_air(symbols[:-2], ECHOES, 0.035)  # at which 64-QAM needs its code
    (data,), report = receive(dsp, "lte_parametric.dsp", {"in": samples})
    assert data.tolist() == np.concatenate(blocks[:-2]).tolist()
    assert report["iterations"] == 4


def test_antennas_make_up_for_each_other_s_fades(dsp):
    symbols, headers, blocks = transmit([2])
    fading = [[1, 0, 1], [1, 0, -1], [0.5j, 0.5]]
    inputs = {f"samples{i}": on_air(symbols, echoes, 0.1, seed=i)
              for i, echoes in enumerate(fading)}
    (data,), report = receive(dsp, "mimo.dsp", {"antennas": 3, **inputs})
    assert data.tolist() == np.concatenate(headers + blocks).tolist()
    assert sum(core["firings"] for name, core in report["cores"].items() if "ofdm" in name) == 18
