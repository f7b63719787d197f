"""The manual's programs run, and its lists are complete."""

import re
from pathlib import Path

import numpy as np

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


def test_library_page_names_every_function():
    source = "".join(path.read_text() for path in (ROOT / "dsl" / "std").glob("*.dsp"))
    defined = set(re.findall(r"^def ([a-zA-Z]\w*)", source, re.MULTILINE))
    assert "firwin" in defined
    assert defined - set(re.findall(r"\w+", page("library.md"))) == set()
