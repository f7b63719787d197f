"""The syntax, the rules and the flags of the original DSP-MLIR language."""

import subprocess

import numpy as np
import pytest

from harness import DSP_OPT, OUTER_LEVELS, TIMEOUT_SECONDS, assert_matches

BOTH_MODES = pytest.mark.parametrize("name", ["program.py", "program.dsp"])
SQUARE_OF_MINUS_TWO = "def main() { print(-2^2); }"


def check(dsp, cases, statements="", definitions="", name="program.py"):
    """Asserts that each expression is an f64 of the expected shape and value."""
    source = f"{definitions}\ndef main() {{ {statements}\nreturn {', '.join(cases)}; }}"
    for level in OUTER_LEVELS:
        results = dsp.run(dsp.write(name, source), None, level, results=len(cases)).results
        for (expression, expected), result in zip(cases.items(), results):
            assert_matches(result, np.asarray(expected, np.float64), label=expression)


def bits(text):
    return np.unpackbits(np.frombuffer(text.encode(), np.uint8)).astype(float)


def piped(text, *flags, status=0):
    done = subprocess.run([DSP_OPT, *flags], input=text, capture_output=True, text=True,
                          timeout=TIMEOUT_SECONDS)
    assert done.returncode == status, done.stderr
    return done


def test_numbers(dsp):
    check(dsp, {"3": 3, "[1, -2]": [1, -2], "2^-1": 0.5, "3^40": 3.0 ** 40, "7/2": 3.5, ".5": 0.5,
                "1.": 1, "100000000000000000000": 1e20, "2^3^2": 64, "-2^2": 4, "-2^2^3": 64,
                "-(2^2)": -4, "-(2)^2": -4, "1 - 2^2": -3, "3 * -2^2": 12, "-x^2": -9},
          "var x = 3;")


def test_only_three_words_are_reserved(dsp):
    names = "in for not let if else while and or xor true false none break continue f32 pi".split()
    statements = "".join(f"var {name} = {value};;" for value, name in enumerate(names))
    check(dsp, {name: value for value, name in enumerate(names)}, statements)
    check(dsp, {"if(5, 2)": 3}, definitions="def if(for, not) { return for - not; };")


def test_newer_syntax_still_works(dsp):
    check(dsp, {"total": 9, "x[1]": 2, "x[-1]": 4, "x[1:3]": [2, 3], "f64(6 & 3)": 2},
          "let x = [1, 2, 3, 4]; var total = 0; for i in 0..3 { total += x[i + 1]; }")


def test_result_has_the_shape_of_the_left_operand(dsp):
    check(dsp, {"[1, 2] + [10, 20, 30]": [11, 22], "[1, 2] - [10, 20, 30]": [-9, -18],
                "[1, 2] / [10, 20, 30]": [0.1, 0.1], "[1, 2] * [3]": [3, 6],
                "[1, 2] * [[3]]": [3, 6], "2 * [1, 2]": [2, 4], "2 * [3]": 6,
                "[[1, 2], [3, 4]] + [[1, 2, 3], [4, 5, 6], [7, 8, 9]]": [[2, 4], [7, 9]],
                "lowPassFIRFilter(1, 1) * hamming(5)": [0.08 / np.pi]})


def test_lengths_that_arrive_at_run_time(dsp):
    program = dsp.write("program.py", "def main(a: f32[], b: f32[]) { return a * b; }")
    short, long = np.float32([1, 2]), np.float32([3, 4, 5])
    assert_matches(dsp.run(program, {"a": short, "b": long}, results=1).results[0],
                   np.float32([3, 8]))
    dsp.run(program, {"a": long, "b": short}, status=1).assert_error("shorter.*2 against 3")


def test_only_a_builtin_wins_over_the_programs_own_function(dsp):
    names = ["gain", "sqrt", "mean", "len", "butter", "firwin", "count", "reshape"]
    definitions = "".join(f"def {name}(a, b) {{ return 7; }}" for name in names)
    check(dsp, {"gain([1, 2], 2)": [2, 4], "sqrt(4)": 2, "mean([1, 3, 8], 2)": 2, "m": [[1], [2]],
                "butter(1, 2)": 7, "firwin(1, 2)": 7, "count(1, 2)": 7},
          "var m<2, 1> = [1, 2];", definitions)
    check(dsp, {"gain(1, 2)": 7, "mean(1, 2)": 7}, "", "def gain(a, b) { return 7.0; }"
          "def mean(a, b) { return 7.0; }", name="program.dsp")


@BOTH_MODES
def test_declared_shape(dsp, name):
    check(dsp, {"a": [[1, 2, 3], [4, 5, 6]], "b": [1, 2, 3, 4, 5, 6], "c": [5], "d": [1, 2]},
          "var a<2,3> = [1., 2, 3, 4, 5, 6]; var b<6>=a; var c<1> = 5.; var d<> = [1., 2];",
          name=name)


@BOTH_MODES
def test_string_is_its_bits(dsp, name):
    check(dsp, {'space_modulate("HELLO")': 2 * bits("HELLO") - 1, "s * 2": 2 * bits("é!"),
                "-s": -bits("é!"), "s[0]": 1, "twice(s)": 2 * bits("é!"), 'gain("", 2)': [],
                'delay("A", 1)': np.roll(bits("@"), 1), "b": bits("A").reshape(2, 4),
                'convolve([1., 2], [3., 4], "valid")': [10]},
          'var s = "é!"; var b<2, 4> = "A";', "def twice(x) { return x + x; }", name)
    printed = dsp.run(dsp.write(name, 'def main() { print("A"); print(len("AB")); }')).printed
    assert printed == "0 1 0 0 0 0 0 1 16".split()


@BOTH_MODES
def test_setters_overwrite_their_variable(dsp, name):
    check(dsp, {"before": [2, 4, 6], "x": [7, 8, 9], "a": 0, "b": [0], "y": [0, 1, 2]},
          """var x = [1., 2, 3]; var before = x * 2;
             var a = setSingleElemAtIndx(x, 0, 7); var b = setElemAtIndx(x, [1], [8]);
             setSingleElemAtIndx(x, 2, 9);
             var y = zeros(3); for i in 0..3 { setSingleElemAtIndx(y, i, i); }""", name=name)


def test_setter_of_a_parameter_leaves_the_callers_array(dsp):
    check(dsp, {"marked(x)": [9, 2], "x": [1, 2]}, "var x = [1, 2];",
          "def marked(x) { setSingleElemAtIndx(x, 0, 9); return x; }")


def test_mode_belongs_to_each_file(dsp):
    dsp.write("OLD.PY", "def old() { return -2^2; }")
    program = 'import "OLD.PY"; def main() { print(old(), -2^2); }'
    assert dsp.run(program).printed == ["4", "-4"]
    assert dsp.run(program, None, "--classic").printed == ["4", "4"]


@pytest.mark.parametrize("flags", ["-emit=jit p.py", "p.py --emit=jit -opt", "p.py -emit jit",
                                   "--canonOpt p.py -affineOpt -x=dsp -affineIn -emit=jit"])
def test_jit_runs_main(dsp, flags):
    dsp.write("p.py", SQUARE_OF_MINUS_TWO)
    assert dsp.tool(*flags.split()).printed == ["4"]


def test_flags_choose_a_level(dsp):
    program = "def main(x: f64[]) { return FIRFilterResponse(x, reverseInput(x)) * 2 + 1; }"
    levels = [dsp.emit(program, "mlir-affine", f"-O{level}") for level in range(3)]
    assert len(set(levels)) == 3
    for flags, level in {"-opt": 1, "--affineOpt": 1, "-canonOpt": 2, "-canonOpt -opt": 2,
                         "-affineOpt -canonOpt": 2, "-affineIn": 2, "-O0 -canonOpt": 0,
                         "-opt -O0": 0}.items():
        assert dsp.emit(program, "mlir-affine", *flags.split()) == levels[level], flags


def test_stages_of_the_original(dsp):
    assert dsp.emit(SQUARE_OF_MINUS_TWO, "mlir-linalg") == dsp.emit(SQUARE_OF_MINUS_TWO, "mlir")
    dsp.tool("program.dsp", "-emit=llvm-hexagonv68", status=2).assert_error("no Hexagon target")
    dsp.tool("program.dsp", "-x=c", status=2).assert_error("-x=dsp or -x=mlir")
    dsp.tool("program.dsp", "-opt=2", status=2).assert_error("unknown option")


def test_standard_input():
    assert piped(SQUARE_OF_MINUS_TWO, "-emit=jit", "--classic").stdout == "4\n"
    assert piped(SQUARE_OF_MINUS_TWO, "run", "-").stdout == "-4\n"
    ir = piped(SQUARE_OF_MINUS_TWO, "-emit=mlir").stdout
    assert piped(ir, "-x=mlir", "-emit=jit").stdout == "-4\n"
    assert piped("def main() { x; }", "-", status=1).stderr.startswith("<stdin>:1:14: error:")
    assert "no program is given" in piped("", "run", status=2).stderr
