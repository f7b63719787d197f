"""Pictures: the numbers that reach gnuplot against scipy's, and the files that it draws."""

import os
import re
import shutil
import struct
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import signal

from harness import Workspace, noise

needs_gnuplot = pytest.mark.skipif(not shutil.which("gnuplot"), reason="gnuplot is not installed")


@pytest.fixture(scope="module")
def echoes(tmp_path_factory):
    """Executables that return their input, by its kind."""
    workspace = Workspace(tmp_path_factory.mktemp("echoes"))
    types = {"real": "f64[]", "complex": "cf64[]", "matrix": "f64[,]"}
    for name, type_ in types.items():
        workspace.build(f"def main(x: {type_}, fs: f64 = 8000) {{ return x; }}", name, "-O0")
    return {name: workspace / name for name in types}


def stand_in_for_gnuplot(dsp, monkeypatch, command):
    dsp.write("bin/gnuplot", f"#!/bin/sh\n{command}\n").chmod(0o755)
    monkeypatch.setenv("PATH", f"{dsp / 'bin'}:{os.environ['PATH']}")


@pytest.fixture
def plotted(dsp, monkeypatch):
    """Makes each picture hold its script, and gives the blocks of numbers in out.png."""
    stand_in_for_gnuplot(dsp, monkeypatch, "cat")

    def blocks():
        texts = re.findall(r"^((?:[-\dN].*\n|\n)+)e$", (dsp / "out.png").read_text(), re.MULTILINE)
        # A curve starts with a point outside the frame, and an empty line.
        return [np.loadtxt(text.split("\n\n", 1)[-1].splitlines(), ndmin=2) for text in texts]
    return blocks


def axis(dsp, name):
    """The label and the range."""
    found = re.search(rf"{name}label '(.*)'\n.*\[(.*):(.*)\]", (dsp / "out.png").read_text())
    return found[1], float(found[2]), float(found[3])


def test_waveform_keeps_its_peaks(dsp, echoes, plotted):
    x = noise(2_000_003)
    x[[1_234_567, 1_234_568, -1]] = 40, -30, 20
    dsp.run_built(echoes["real"], {"x": x}, "-o", "out.png")
    [curve] = plotted()
    samples = np.rint(curve[:, 0] * 8000).astype(int)
    assert len(curve) < 5000 and {1_234_567, 1_234_568, len(x) - 1} <= set(samples)
    np.testing.assert_allclose(curve[:, 1], x[samples])
    assert axis(dsp, "x") == ("Time (s)", pytest.approx(0, abs=2), pytest.approx(250, abs=2))


def test_channels_are_waveforms(dsp, echoes, plotted):
    x = noise((20, 2))
    dsp.run_built(echoes["real"], {"x": x}, "-o", "out.png")
    np.testing.assert_allclose([curve[:, 1] for curve in plotted()], x.T)


@pytest.mark.parametrize("expression, label", [("abs(rfft(x))", "Sample"),
                                               ("irfft(rfft(x))", "Time (s)")])
def test_transform_has_no_seconds(dsp, plotted, expression, label):
    program = f"def main(x: f64[], fs: f64 = 8000) {{ return {expression}; }}"
    dsp.run(program, {"x": noise(16)}, "-O0", "-o", "out.png")
    assert axis(dsp, "x")[0] == label


def test_heat_map_keeps_its_peak(dsp, echoes, plotted):
    x = np.zeros((700, 1440))
    x[100, 1001] = 5
    dsp.run_built(echoes["matrix"], {"x": x}, "-o", "out.png")
    [image] = plotted()
    assert np.argwhere(image).tolist() == [[50, 500]] and axis(dsp, "cb")[1:] == (0, 5)


@pytest.mark.parametrize("kind, element", [("real", "f64"), ("complex", "cf64")])
def test_spectrum_is_welchs(dsp, echoes, plotted, kind, element):
    x = noise(8192 * 3, element)
    dsp.run_built(echoes[kind], {"x": x}, "--plot=spectrum", "-o", "out.png")
    window = signal.windows.cosine(8192) ** 2
    _, power = signal.welch(x, 8000, window, detrend=False, scaling="spectrum")
    if kind == "real":
        power[1:-1] *= 2
    [curve] = plotted()
    bins = np.rint(curve[:, 0] / 8000 * 8192).astype(int)
    np.testing.assert_allclose(curve[:, 1], 10 * np.log10(power[bins]), atol=1e-6)


def test_spectrogram_follows_a_chirp(dsp, echoes, plotted):
    x = signal.chirp(np.arange(16000) / 8000, 500, 2, 3500)
    dsp.run_built(echoes["real"], {"x": x}, "--plot=spectrogram", "-o", "out.png")
    [image] = plotted()
    times = np.linspace(*axis(dsp, "x")[1:], image.shape[1])
    hertz = np.linspace(*axis(dsp, "y")[1:], image.shape[0])
    np.testing.assert_allclose(hertz[image.argmax(axis=0)], 500 + 1500 * times, atol=25)
    assert axis(dsp, "cb")[2] == pytest.approx(0, abs=0.5)


def test_constellation(dsp, echoes, plotted):
    x = noise(100, "cf64")
    dsp.run_built(echoes["complex"], {"x": x}, "--plot=constellation", "-o", "out.png")
    np.testing.assert_allclose(plotted()[0][1:] @ [1, 1j], x, rtol=1e-5)


@pytest.mark.parametrize("program, system", [
    ("def main(x: f64[], fs: f64 = 8000) { return lfilter([1, 0.5], [1, -0.9], x); }",
     ([1, 0.5], [1, -0.9])),
    ("def main(fs: f64 = 8000) { return [1, 0.5, 0.1]; }", ([1, 0.5, 0.1], 1)),
    ("stream main(fs: f64 = 8000): f64 -> f64 "
     "{ var y = f64(0); repeat { y = take + 0.5 * y; emit y; } }", (1, [1, -0.5])),
])
def test_response(dsp, plotted, program, system):
    dsp.run(program, {}, "-O0", "--plot=response", "-o", "out.png")
    magnitude, phase, delay = plotted()
    np.testing.assert_allclose(
        magnitude[:, 1], 20 * np.log10(abs(signal.freqz(*system, magnitude[:, 0], fs=8000)[1])),
        atol=1e-6)
    np.testing.assert_allclose(
        phase[:, 1], np.angle(signal.freqz(*system, phase[:, 0], fs=8000)[1], deg=True), atol=1e-6)
    np.testing.assert_allclose(
        delay[:, 1] * 8000, signal.group_delay(system, delay[:, 0], fs=8000)[1], atol=1e-6)


@pytest.mark.parametrize("expression", ["abs(x)", "x + 1", "downsample(x, 2)"])
def test_response_needs_a_linear_program(dsp, plotted, expression):
    program = f"def main(x: f32[]) {{ return {expression}; }}"
    outcome = dsp.run(program, {}, "-O0", "--plot=response", "-o", "out.png", status=1)
    outcome.assert_error("not linear and time-invariant")
    assert not (dsp / "out.png").exists()


@pytest.mark.parametrize("flags, status, cause", [
    (["--plot=spectrum"], 2, "needs a picture"),
    (["--plot=bode", "-o", "out.png"], 2, "spectrogram"),
    (["--plot=response", "-o", "out.npy"], 2, "must be a picture"),
    (["--plot=constellation", "-o", "out.png"], 1, "needs complex"),
])
def test_misuse(dsp, echoes, plotted, flags, status, cause):
    dsp.run_built(echoes["real"], {"x": "[1,2]"}, *flags, status=status).assert_error(cause)


def test_failure_of_gnuplot_keeps_the_old_picture(dsp, echoes, monkeypatch):
    old = dsp.write("out.png", "old")
    arguments = (echoes["real"], {"x": "[1,2]"}, "-o", "out.png")
    stand_in_for_gnuplot(dsp, monkeypatch, "echo half; exit 1")
    dsp.run_built(*arguments, status=1).assert_error("gnuplot failed")
    monkeypatch.setenv("PATH", str(dsp.directory))
    dsp.run_built(*arguments, status=1).assert_error("gnuplot.*install")
    assert old.read_text() == "old"


@needs_gnuplot
@pytest.mark.parametrize("view", ["waveform", "heatmap", "spectrum", "spectrogram", "response",
                                  "constellation"])
@pytest.mark.parametrize("x", [np.zeros(1, complex), noise(11000, "cf64")], ids=["zero", "noise"])
def test_gnuplot_draws_without_complaint(dsp, echoes, view, x):
    outcome = dsp.run_built(echoes["complex"], {"x": x}, f"--plot={view}", "-o", "out.png")
    signature, width = struct.unpack(">8s8xI", (dsp / "out.png").read_bytes()[:20])
    assert (outcome.stderr, signature) == ("", b"\x89PNG\r\n\x1a\n") and width > 700


@needs_gnuplot
def test_names_stay_text(dsp, echoes):
    name = "it's \"a\" `touch made` $(b) @c \\n x_1^2 {é} <&> 50%"
    dsp.write(f"{name}.txt", "1\n2\n")
    dsp.run_built(echoes["real"], {"x": f"{name}.txt"}, "-o", f"|{name}.svg")
    texts = {text.strip() for text in ElementTree.parse(dsp / f"|{name}.svg").getroot().itertext()}
    assert {f"x={name}.txt", "Time (s)"} <= texts
    assert not (dsp / "made").exists()
