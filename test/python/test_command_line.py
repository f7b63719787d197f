"""Arguments, printing, executables, stages of compilation and exit statuses."""

import re

import numpy as np
import pytest

import references
from harness import MLIR_OPT, PLUGIN, assert_matches, noise

SCALE = "def main(x: f64[], gain: f64 = 2, offset: i64 = 0) { return x * gain + offset; }"
CHAIN = """
def main(x: f32[], gain: f64 = 2) {
  var y = fir(x, hamming(5)) * gain;
  for i in 0..len(y) { if y[i] < 0 { y[i] = 0; } }
  return y, fft(x);
}
"""


def numbers(outcome):
    return [float(word) for word in outcome.printed]


@pytest.mark.parametrize("inputs, expected", [
    ({"x": "[1,2]"}, [2, 4]),
    ({"x": "[1.5, -2e1]", "gain": "-0.5"}, [-0.75, 10]),
    ({"offset": -3, "x": "[1]", "gain": "1e2"}, [97]),
    ({"x": "[]"}, []),
])
def test_parameters_take_numbers_lists_and_defaults(dsp, inputs, expected):
    assert numbers(dsp.run(SCALE, inputs)) == expected


def test_printing_of_each_kind_of_value(dsp):
    outcome = dsp.run("""
        def main() {
          print([true, false]);
          print(1.5 - 2j);
          print([[1, 2], [3, -4]]);
          print(u8(200));
          return 9223372036854775807, 0.25;
        }
    """)
    assert outcome.printed == "1 0 1.5-2j 1 2 3 -4 200 9223372036854775807 0.25".split()


@pytest.mark.parametrize("element", ["f32", "f64"])
def test_printed_floats_read_back_exactly(dsp, element):
    x = noise(50, element)
    limits = np.finfo(x.dtype)
    x[:5] = limits.max, limits.smallest_subnormal, np.inf, -np.inf, np.nan
    outcome = dsp.run(f"def main(x: {element}[]) {{ return x; }}", {"x": x})
    np.testing.assert_array_equal(np.array(numbers(outcome), x.dtype), x)


def test_entry_picks_the_function(dsp):
    program = "def main() { return 1; }\ndef other(k: i64) { return k + 1; }"
    assert dsp.run(program, {"k": 4}, "--entry", "other").printed == ["5"]


def test_executable_takes_the_parameters_left_open(dsp):
    dsp.build(SCALE, "scale", "offset=10")
    assert numbers(dsp.run_built("scale", {"x": "[1,2]"})) == [12, 14]
    outcome = dsp.run_built("scale", {"x": np.array([1.0, 2.0]), "gain": 3}, results=1)
    assert_matches(outcome.results[0], [13.0, 16.0])
    assert outcome.stdout == ""
    assert "gain" in dsp.run_built("scale", {}, "--help").stdout
    dsp.run_built("scale", {"x": "[1]", "offset": 1}, status=2).assert_error("offset")
    dsp.run_built("scale", {}, status=2).assert_error(r"\bx\b")
    dsp.run_built("scale", {"x": "absent.npy"}, status=1).assert_error("absent.npy")


@pytest.mark.parametrize("stage, present, absent", [
    ("ast", r"\bfir\b", r"func\.func"),
    ("mlir", r"dsp\.dft", r"llvm\.func"),
    ("mlir-affine", r"affine\.for", r"dsp\.dft"),
    ("mlir-llvm", r"llvm\.func", r"affine\.for|scf\.for"),
    ("llvm", r"(?m)^define ", r"llvm\.func"),
    ("asm", r"\.text", r"(?m)^define "),
])
def test_emit_stops_at_the_stage(dsp, stage, present, absent):
    text = dsp.emit(CHAIN, stage, "-O0")
    assert re.search(present, text)
    assert not re.search(absent, text)


def test_default_stage_is_mlir_after_inlining(dsp):
    text = dsp.tool(dsp.write("program.dsp", CHAIN).name, "-O0").stdout
    assert text == dsp.emit(CHAIN, "mlir", "-O0")
    assert not re.search(r"\bcall @", text)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_emitted_mlir_round_trips_and_runs(dsp, level):
    module = dsp.write("module.mlir", dsp.emit(CHAIN, "mlir", level))
    stock = [MLIR_OPT, f"--load-dialect-plugin={PLUGIN}"]
    dsp.execute(*stock, module, "--mlir-print-op-generic", "-o", "generic.mlir")
    assert dsp.execute(*stock, "generic.mlir").stdout == dsp.execute(*stock, module).stdout
    x = noise(37, "f32")
    y, spectrum = dsp.run(module, {"x": x}, results=2).results
    assert_matches(y, np.maximum(2 * references.fir(x, np.hamming(5)), 0))
    assert_matches(spectrum, np.fft.fft(x).astype(np.complex64))


def test_help_names_the_commands_and_options(dsp):
    text = dsp.tool("--help").stdout
    words = "run build --emit --entry --explain --disable --runtime --name --rate --strict-fp"
    assert [word for word in words.split() if word not in text] == []


def test_version(dsp):
    assert re.search(r"dsp-opt.*\d+\.\d+", dsp.tool("--version").stdout)


@pytest.mark.parametrize("arguments, word", [
    ("", "usage|--help"),
    ("run", "program|PROG"),
    ("run scale.dsp x=[1] --frobnicate", "frobnicate"),
    ("run scale.dsp x=[1] -O7", "O7"),
    ("run scale.dsp x=[1] --disable=parsevall", "parsevall"),
    ("run scale.dsp x=[1] gian=3", "gian"),
    ("run scale.dsp gain=3", r"\bx\b"),
    ("run scale.dsp x=[1] -o", "-o"),
    ("run scale.dsp x=[1] -o a.npy -o b.npy", "result"),
    ("build scale.dsp", "-o"),
    ("scale.dsp --emit=poetry", "poetry"),
])
def test_bad_usage_exits_with_2(dsp, arguments, word):
    dsp.write("scale.dsp", SCALE)
    outcome = dsp.tool(*arguments.split(), status=2)
    assert re.search(word, outcome.stderr, re.IGNORECASE), outcome.stderr
    assert [path.name for path in dsp.directory.iterdir()] == ["scale.dsp"]
