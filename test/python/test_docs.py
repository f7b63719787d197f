"""The manual's examples run, its links lead somewhere, and its generated pages are current."""

import json
import os
import re
import runpy
import shutil
from contextlib import contextmanager

import numpy as np
import pytest
from scipy import signal
from scipy.io import wavfile

import lte_model
import wifi_model
from harness import MLIR_OPT, PLUGIN, ROOT, assert_matches, noise
from manual import BUILD, PAGES, anchors_of, blocks_of, follow, links_of, text_of
from recordings import SPEECH_FILE, SPEECH_RATE, speech

pytestmark = pytest.mark.filterwarnings("ignore::scipy.io.wavfile.WavFileWarning")

DIALECTS = {f"docs/dialects/{path.parent.name}.md": path for path in ROOT.glob("dialect/*/*.td")}
SCENARIOS = {}


def around(page):
    """Up to its `yield` the function makes what the page assumes; then it checks the results."""
    return lambda function: SCENARIOS.setdefault(page, contextmanager(function))


@contextmanager
def only_commands(dsp):
    yield


@pytest.mark.parametrize("page", [page for page in PAGES if page not in DIALECTS
                                  and any(block.language for block in blocks_of(page))])
def test_examples(dsp, page):
    shutil.copy(SPEECH_FILE, dsp / "speech.wav")
    with SCENARIOS.get(page, only_commands)(dsp):
        follow(dsp, page)


def lowpassed(x, cutoff, fs):
    return np.float32(signal.lfilter(signal.firwin(101, cutoff, fs=fs), 1, x))


def lte_slots(path):
    """Writes two slots as an antenna receives them, and returns their data."""
    symbols, _, blocks = lte_model.transmit([2, 4])
    lte_model.on_air(symbols).tofile(path)
    return bytes(np.concatenate(blocks).tolist())


def run_fragment(dsp, header, body, x):
    """Runs C statements that turn the `n` floats of `x` into the `count` floats of `y`."""
    x.tofile(dsp / "x.f32")
    dsp.write("main.c", f"""{header}
        #include <stdio.h>
        #include <stdlib.h>
        int main(void) {{
          enum {{ n = {len(x)} }};
          float x[n];
          fread(x, sizeof x, 1, fopen("x.f32", "rb"));
          {body}
          return fwrite(y, sizeof *y, count, fopen("y.f32", "wb")) != count;
        }}""")
    dsp.execute("gcc", "-Werror", "main.c", "lowpass.o", "-lm", "-o", "main")
    dsp.execute("./main")
    return np.fromfile(dsp / "y.f32", np.float32)


@around("README.md")
def readme(dsp):
    yield
    expected = lowpassed(speech(), 2000, SPEECH_RATE)
    assert_matches(wavfile.read(dsp / "clean.wav")[1], expected)
    shown, = dsp.run(dsp / "lowpass.dsp", {"x": "speech.wav", "cutoff": 2000}, results=1).results
    assert_matches(shown, expected)


@around("docs/tutorial.md")
def tutorial(dsp):
    yield
    expected = np.float32(runpy.run_path(dsp / "prototype.py")["narrow"](speech()))
    rate, written = wavfile.read(dsp / "narrow.wav")
    assert rate == 8000
    assert_matches(written, expected)
    for name in "whole.f32", "blocks.f32":
        assert_matches(np.fromfile(dsp / name, np.float32), expected)


@around("docs/install.md")
def install(dsp):
    dsp.execute("cmake", "--install", BUILD, "--prefix", dsp / ".local")
    yield
    assert "lowpass_set_cutoff" in dsp.execute("nm", "player/liblowpass.a").printed
    tree = text_of("docs/install.md").split("## The tree")[1].split("| For |")[0]
    for path in re.findall(r"`(\w+/[^`]*)`", tree):
        assert (dsp / ".local" / path).exists()


@around("docs/embedding.md")
def embedding(dsp):
    dsp.execute("cmake", "--install", BUILD, "--prefix", dsp / ".local")
    yield


@around("docs/c-interface.md")
def c_interface(dsp):
    yield
    x = noise(300, "f32")
    dsp.build(dsp / "examples/lowpass.dsp", "lowpass.o", "--runtime", "cutoff")
    y = run_fragment(dsp, '#include "lowpass.h"\n#include "declarations.h"',
                     (dsp / "call.inc").read_text() + "size_t count = n;", x)
    assert_matches(y, lowpassed(x, 2000, 48000))
    dsp.build(dsp / "examples/lowpass.dsp", "lowpass.o", "--stream", "--name", "NAME")
    y = run_fragment(dsp, '#include "lowpass.h"',
                     "float *in = x, *y = malloc(NAME_max_output(n) * sizeof *y), *out = y;"
                     + (dsp / "blocks.inc").read_text() + "count += n;", x)
    assert_matches(y, lowpassed(x, 3000, 48000))


@around("docs/classic.md")
def classic(dsp):
    yield
    x = np.sin(2 * np.pi * np.arange(8) / 8)
    y = np.convolve(x, signal.firwin(5, 1.5 / np.pi, scale=False))
    [printed] = dsp.run(dsp / "tone.py").printed
    assert_matches(float(printed), y[:4].mean())


@around("docs/command-line.md")
def command_line(dsp):
    yield
    energy = dsp.emit(dsp / "examples/energy.dsp", "mlir", "-O0")
    settings = (dsp / "settings.mlir").read_text().removesuffix("{}\n")
    for module, is_disabled in ("module ", False), (settings, True):
        dsp.write("energy.mlir", energy.replace("module ", module, 1))
        rewritten = dsp.execute(MLIR_OPT, f"--load-dialect-plugin={PLUGIN}", "--canonicalize",
                                "energy.mlir").stdout
        assert ("dsp.dft" in rewritten) == is_disabled


@around("docs/files.md")
def files(dsp):
    stereo = noise((500, 2), "i16")
    dsp.run("def main(x: i16[,]) { return x; }", {"x": stereo}, "--rate=8000", "-o", "stereo.flac")
    dsp.write("shift.dsp", "def main(x: cf32[]) { return x * 1j; }")
    np.array([256, 512], ">i2").tofile(dsp / "capture.bin")
    noise(2 * 9600, "u8").tofile(dsp / "radio.cu8")
    yield
    assert_matches(np.load(dsp / "left.npy"), lowpassed(stereo[:, 0] / 32768, 3000, 8000))
    assert np.fromfile(dsp / "moved.raw", np.int8).tolist() == [-2, 1]
    heard = dsp.run("def main(x: f32[], fs: f64) { return len(x) / fs; }", {"x": "played.wav"})
    assert heard.printed == ["0.01"]


@around("docs/graphs.md")
def graphs(dsp):
    yield
    assert dsp.run(dsp / "difference.dsp", {"in": "[1,2,4,8]"}).printed == ["6", "18"]


@around("docs/language.md")
def language(dsp):
    yield
    x = np.float32([0.1, -0.2, 0.5, 0.3])
    y = x * np.float32(10 ** (6 / 20))
    results = dsp.run(dsp / "level.dsp", {"x": x}, results=3).results
    for result, expected in zip(results, (y, np.float32(20 * np.log10(y[2])), np.int64(2))):
        assert_matches(result, expected)

    declaration = (dsp / "weigh.dsp").read_text().split("# ")[1].strip(";\n")
    dsp.write("weigh.c", f"""#include <stddef.h>
                             {declaration} {{ return y[7] = x[x_len - 1] * gain; }}""")
    caller = """import "weigh.dsp";
                def main(x: f32[]) { var y: f32[8]; return weigh(x, 3, y), y[7]; }"""
    assert dsp.run(caller, {"x": "[1,2]"}, "--link", "weigh.c").printed == ["6", "6"]


@around("docs/mapping.md")
def mapping(dsp):
    dsp.write("receiver.dsp", 'import "examples/graphs/lte_parametric.dsp";')
    data = lte_slots(dsp / "x.cf32")
    dsp.write("graph.dsp", """def twice(x: f32) { return 2 * x; }
                              graph main(): f32 -> f32 { in >>> twice() >>> twice() >>> out; }""")
    x = noise(100, "f32")
    x.tofile(dsp / "x.f32")
    yield
    assert (dsp / "y.u8").read_bytes() == data
    assert_matches(np.fromfile(dsp / "y.f32", np.float32), 4 * x)
    y, = dsp.run(dsp / "graph.dsp", {"in": x}, "--platform", "platform.json", results=1).results
    assert_matches(y, 4 * x)


@around("docs/patterns.md")
def patterns(dsp):
    a, x = noise((48, 32), "f32"), noise(32, "f32")
    np.save(dsp / "a.npy", a)
    np.save(dsp / "x.npy", x)
    yield
    assert_matches(np.load(dsp / "y.npy"), a @ x)
    analysis = "analyze", "gemv.dsp", "--cores=4"
    assert dsp.tool(*analysis, "--costs", "costs.json") == dsp.tool(*analysis)


@around("docs/pictures.md")
def pictures(dsp):
    yield
    for name, mark in ("clean.png", b"PNG"), ("clean.svg", b"<svg"), ("response.png", b"PNG"):
        assert mark in (dsp / name).read_bytes()[:200]


def key_paths(value, path=()):
    if isinstance(value, list):
        return {found for item in value for found in key_paths(item, path)}
    if isinstance(value, dict):
        return {found for key, item in value.items() for found in key_paths(item, (*path, key))}
    return {path}


@around("docs/simulator.md")
def simulator(dsp):
    folder = dsp / "examples/graphs"
    folder.mkdir(parents=True)
    data = lte_slots(folder / "slots.cf32")
    yield
    assert (folder / "data.u8").read_bytes() == data
    shown, config = (json.loads((folder / name).read_text())
                     for name in ("core.json", "config.json"))
    assert key_paths(shown) <= key_paths(config["cores"])


@around("docs/streams.md")
def streams(dsp):
    yield
    outcome = dsp.run(dsp / "packets.dsp", {"in": "[3,0,1,2,3,2,0,5,5]"})
    assert outcome.printed == ["1", "3", "6", "5", "10"]


@around("docs/synthesis.md")
def synthesis(dsp):
    yield
    a, b = noise((2, 3), "f32"), noise((3, 3), "f32")
    outcome = dsp.run(dsp / "product.dsp", {"a": a, "b": b}, "--explain", results=1)
    assert "synthesize" in outcome.fired
    assert_matches(outcome.results[0], a @ b)


@around("docs/tables.md")
def tables(dsp):
    yield
    outcome = dsp.run("def main(x: f64[], fs: f64) { return x, fs; }", {"x": "scope.csv"})
    assert outcome.printed == ["1.5", "2.5", "1000"]


@around("docs/wifi.md")
def wifi(dsp):
    psdu = wifi_model.with_fcs(b"a frame of the manual")
    records = wifi_model.as_records([(12, psdu, True)])
    records.tofile(dsp / "frames.u8")
    burst = np.pad(wifi_model.transmit(12, psdu), 400).astype(np.complex64)
    np.int16(burst.view(np.float32) * 16000 / np.abs(burst).max()).tofile(dsp / "capture.cs16")
    yield
    assert (dsp / "frames.u8").read_bytes() == records.tobytes()
    assert psdu in (dsp / "frames.pcap").read_bytes()


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    for link in links_of(page):
        path, _, anchor = link.partition("#")
        target = os.path.normpath(ROOT / page / ".." / path) if path else page
        assert (ROOT / target).exists(), link
        assert not anchor or anchor in anchors_of(target), link


@pytest.mark.parametrize("page", sorted(DIALECTS))
def test_dialect_page_is_current(dsp, page):
    generated = dsp.execute(ROOT / "scripts/document-dialect", DIALECTS[page]).stdout
    assert generated == text_of(page), "run `make docs`"


@pytest.mark.parametrize("page", sorted(DIALECTS))
def test_every_operation_has_a_summary_and_a_description(page):
    entries = text_of(page).split("\n### ")[1:]
    assert entries
    for entry in entries:
        assert re.match(r"`.*`\n\n_.+_\n\n```\n[^\0]*?```\n\n[^|\n]", entry), entry


@pytest.mark.parametrize("page", sorted(DIALECTS))
def test_examples_of_operations_parse(dsp, page):
    """They use values that they do not define, which the parser notices last."""
    examples = [block.text for block in blocks_of(page) if block.language == "mlir"]
    dsp.write("examples.mlir", "// -----\n".join(
        f"func.func @example() {{\n{example}\"test.use\"(%undefined) : (i1) -> ()\n}}\n"
        for example in examples))
    outcome = dsp.execute(MLIR_OPT, f"--load-dialect-plugin={PLUGIN}", "--split-input-file",
                          "--allow-unregistered-dialect", "examples.mlir", status=1)
    assert set(re.findall(r"error: (.*)", outcome.stderr)) == {"use of undeclared SSA value name"}


def test_library_page_is_current(dsp):
    assert dsp.tool("doc").stdout == text_of("docs/library.md"), "run `make docs`"


def test_every_public_function_has_a_comment_and_an_entry(dsp):
    source = "".join(path.read_text() for path in (ROOT / "dsl" / "std").glob("*.dsp"))
    defined = set(re.findall(r"^def ([a-zA-Z]\w*)", source, re.MULTILINE))
    described = set(re.findall(r"^- `(\w+)\(.*`<br>\n  \S", dsp.tool("doc").stdout, re.MULTILINE))
    assert "firwin" in defined
    assert defined - described == set()


def test_entry_is_the_signature_and_the_comment(dsp):
    assert dsp.tool("doc", "square").stdout == "square(x)\n  x * x.\n"


@pytest.mark.parametrize("name", ["len", "print", "require", "pi", "firwin"])
def test_entry_starts_with_its_name(dsp, name):
    assert re.match(rf"{name}(\(.*\)| = .*)\n", dsp.tool("doc", name).stdout)


@pytest.mark.parametrize("name", ["mean", "diff", "sinc", "find_peaks", "dct"])
def test_clashing_name_shows_both_meanings(dsp, name):
    ours, classic = re.findall(rf"^{name}\(.*", dsp.tool("doc", name).stdout, re.MULTILINE)
    assert ours.endswith(")") and classic.endswith("), in a classic file")


def test_unknown_name(dsp):
    dsp.tool("doc", "firwinn", status=1).assert_error("no 'firwinn'; did you mean 'firwin'")
    dsp.tool("doc", "_resize", status=1).assert_error("no '_resize'")
    dsp.tool("doc", "fft", "ifft", status=2).assert_error("one name")
