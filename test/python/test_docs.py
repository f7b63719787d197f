"""The manual's programs run, and its lists are complete."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy import signal

from harness import assert_matches

ROOT = Path(__file__).resolve().parents[2]


def page(name):
    return (ROOT / "docs" / name).read_text()


def test_language_example(dsp):
    program = re.search(r"```dsp\n(.*?)```", page("language.md"), re.DOTALL).group(1)
    x = np.float32([0.1, -0.2, 0.5, 0.3])
    y = x * np.float32(10 ** (6 / 20))
    results = dsp.run_each(program, [{"x": x}], results=3)[0]
    for result, expected in zip(results, (y, np.float32(20 * np.log10(y[2])), np.int64(2))):
        assert_matches(result, expected)


def test_stream_example(dsp):
    program = re.search(r"```dsp\n(.*?)```", page("streams.md"), re.DOTALL).group(1)
    outcome = dsp.run(program, {"in": "[3,0,1,2,3,2,0,5,5]"})
    assert outcome.printed == ["1", "3", "6", "5", "10"]


def test_classic_example(dsp):
    program = re.search(r"```py\n(.*?)```", page("classic.md"), re.DOTALL).group(1)
    x = np.sin(2 * np.pi * np.arange(8) / 8)
    y = np.convolve(x, signal.firwin(5, 1.5 / np.pi, scale=False))
    [printed] = dsp.run(dsp.write("tone.py", program)).printed
    assert_matches(float(printed), y[:4].mean())


def test_library_page_is_current(dsp):
    assert dsp.tool("doc").stdout == page("library.md"), "run `make docs`"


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
