"""Bad programs and bad input: a message that names the cause, status 1, and no output changed."""

import numpy as np
import pytest

from harness import OUTER_LEVELS, noise

PRECIOUS = b"an earlier result"
IDENTITY = "def main(x: f32[]) { return x; }"


def fail(dsp, command):
    """Calls `command` with a `-o` that names an existing file, and checks that no file changes."""
    output = dsp.write("out/kept.npy", PRECIOUS)
    outcome = command("-o", output)
    assert list(output.parent.iterdir()) == [output]
    assert output.read_bytes() == PRECIOUS
    return outcome


def fail_to_run(dsp, program, inputs=None, *flags):
    return fail(dsp, lambda *output: dsp.run(program, inputs, *flags, *output, status=1))


# A faulty line in a function of x: f32[], and a pattern for its message.
FAULTY_LINES = [
    ("let y = (x + ;", "expected"),
    ("let y = x $ 2;", r"\$|character"),
    ('let y = "open;', "string"),
    ("let y = firwn(5, 0.3);", "firwin"),
    ("let signal = x; let y = singal;", "signal"),
    ("let y = x; y = x;", "let|assign"),
    ("var k = 1; k = 0.5;", "i64|integer"),
    ("var y = x; y = x[:, none];", r"rank|type|dimension|f32\["),
    ("let y = x & 1;", "f32|integer"),
    ("let y = x[0.5];", "integer|whole"),
    ("let y = x[0, 0];", "ind(ex|ices)|ax[ie]s|dimension"),
    ("let y = i8(1) + 300;", "300|fit"),
    ("let y = [1, 2, 3] + [1, 2];", "length|shape"),
    ("let y = [[1, 2], [3]];", "length|shape|rectangular"),
    ("let y = [1, 2, 3][3];", "range"),
    ("var s: f32[4]; s[0:2] = [1, 2, 3];", "length|shape"),
    ("let y = fir(x);", "argument|missing"),
    ("let y = firwin(5, 0.3, windw = 1);", "windw"),
    ('let y = convolve(x, x, "most");', "mode|most"),
    ("let a, b = fir(x, x);", "result|value"),
    ("break;", "loop"),
    ("let y = main(x);", "recurs"),
    ("let y = firwin(31, 1.0);", "nyquist"),
    ("let y = firwin(31, 5000, fs = 8000);", "nyquist"),
    ("let y = firwin(30, 0.3, pass_zero = false);", "even|odd"),
]


@pytest.mark.parametrize("line, pattern", FAULTY_LINES, ids=[line for line, _ in FAULTY_LINES])
def test_faulty_program(dsp, line, pattern):
    program = f"def main(x: f32[]) {{\n  {line}\n  return x;\n}}\n"
    fail_to_run(dsp, program, {"x": "[1,2]"}).assert_error(pattern, line=2)


@pytest.mark.parametrize("program, pattern", [
    ("", "main"),
    ("def other() { return 1; }", "main"),
    ("def main(x) { return x; }", "type"),
    ('import "absent.dsp";\ndef main() { return 1; }', "absent.dsp"),
    ("struct P { gain: f64 }\ndef main() { return P(1).gian; }", "gian"),
    ('def main() { require(1 > 2, "too small"); return 1; }', "too small"),
])
def test_faulty_declaration(dsp, program, pattern):
    fail_to_run(dsp, program).assert_error(pattern)


def test_several_errors_each_show_their_line_and_a_caret(dsp):
    lines = ["def main() {", "  let a = first + 1;", "  let b = 2 * second;", "  return 0;", "}"]
    outcome = fail_to_run(dsp, "\n".join(lines))
    assert [error[:3] for error in outcome.diagnostics()] == [
        ("program.dsp", 2, 11), ("program.dsp", 3, 15)]
    shown = outcome.stderr.splitlines()
    excerpt = next(index for index, text in enumerate(shown) if lines[1] in text)
    assert shown[excerpt + 1].index("^") == shown[excerpt].index("first")


def test_error_in_an_imported_file_names_that_file(dsp):
    dsp.write("part.dsp", "\ndef part() { return nonsense; }\n")
    outcome = fail_to_run(dsp, 'import "part.dsp";\ndef main() { return part(); }')
    assert [(error.file.split("/")[-1], error.line) for error in outcome.diagnostics()] == [
        ("part.dsp", 2)]


# An expression, the arguments that make it fail, and a pattern for its message.
FAILED_CHECKS = [
    ("sum(x + y)", {"y": "[1,2]"}, "length"),
    ("sum(x * y)", {"y": "[1]"}, "length"),
    ("sum(lms(x, y, 0.1, 2))", {"y": "[1,2]"}, "length"),
    ("paired(x, y)", {"y": "[1,2]"}, "length"),
    ("sum(overwrite(x, y))", {"y": "[1,2]"}, "length"),
    ("x[k]", {"k": 3}, "range"),
    ("x[k - 1]", {"k": 0}, "range"),
    ("x[-3]", {"x": "[1,2]"}, "range"),
    ("sum(store(x, k))", {"k": 3}, "range"),
    ("sum(x[::k])", {"k": 0}, "step"),
    ("7 // k", {"k": 0}, "zero"),
    ("7 % k", {"k": 0}, "zero"),
    ("min(x)", {"x": "[]"}, "empty"),
    ("max(x)", {"x": "[]"}, "empty"),
    ("sum(ones(k))", {"k": -1}, "negative"),
    ("sum(delay(x, k))", {"k": -1}, "negative|delay"),
    ("sum(downsample(x, k))", {"k": 0}, "positive|factor|at least"),
    ("sum(firwin(31, k * 1000, fs = 8000))", {"k": 4}, "nyquist"),
    ("sum(firwin(k, 0.3, pass_zero = false))", {"k": 30}, "even|odd"),
    ("checked(k)", {"k": 0}, "k must be large"),
]
# On one line, where a check that fails inside them may be reported.
DEFINITIONS = ("def paired(a: f64[n], b: f64[n]) { return a[0] + b[0]; } "
               "def overwrite(a, b) { var c = a; c[:] = b; return c; } "
               "def store(a, k) { var c = a; c[k] = 0; return c; } "
               'def checked(k) { require(k > 0, "k must be large"); return k; }')


@pytest.mark.parametrize("level", OUTER_LEVELS)
def test_failed_run_time_checks(dsp, level):
    # One program holds every case, each on a line of its own, and `which` selects one.
    branches = [f"  if which == {index} {{ return f64({expression}); }}"
                for index, (expression, _, _) in enumerate(FAILED_CHECKS)]
    header = "def main(which: i64, x: f64[], y: f64[], k: i64) {"
    dsp.build("\n".join([DEFINITIONS, header, *branches, "  return 0.0;", "}"]), "program", level)
    for index, (expression, faulty, pattern) in enumerate(FAILED_CHECKS):
        sound = {"which": index, "x": "[1,2,3]", "y": "[4,5,6]", "k": 1}
        dsp.run_built("program", sound)
        outcome = fail(dsp, lambda *o: dsp.run_built("program", sound | faulty, *o, status=1))
        outcome.assert_error(pattern)
        assert outcome.diagnostics()[0].line in (1, index + 3), expression


@pytest.mark.parametrize("level", OUTER_LEVELS)
def test_index_before_the_start_in_a_loop(dsp, level):
    program = """def main(x: f32[]) {
      var y = x;
      for i in 0..len(x) { y[i] = x[i - 1]; }
      return y;
    }"""
    fail_to_run(dsp, program, {"x": noise(101, "f32")}, level).assert_error("range", line=3)


@pytest.mark.parametrize("name, content", [
    ("absent.wav", None),
    ("absent.npy", None),
    ("text.wav", b"This is no audio file."),
    ("text.npy", b"This is no array."),
    ("empty.npy", b""),
    ("partial_element.f32", b"12345"),
])
def test_missing_or_unreadable_file(dsp, name, content):
    if content is not None:
        dsp.write(name, content)
    fail_to_run(dsp, IDENTITY, {"x": name}).assert_error(name)


def test_truncated_array_file(dsp):
    np.save(dsp / "cut.npy", noise(100, "f32"))
    dsp.write("cut.npy", (dsp / "cut.npy").read_bytes()[:-8])
    fail_to_run(dsp, IDENTITY, {"x": "cut.npy"}).assert_error("cut.npy")


@pytest.mark.parametrize("spelling, value, pattern", [
    ("f32[]", noise(4, "cf32"), "complex|cf32"),
    ("f32[]", noise((2, 2, 2), "f32"), "rank|dimension|ax[ie]s|shape"),
    ("f32[3]", noise(4, "f32"), r"length|shape|\b3\b"),
    ("i64", "2.5", "integer|whole|i64"),
    ("u8", "300", "u8|range|fit"),
], ids=["complex", "rank", "length", "fraction", "too large"])
def test_value_of_the_wrong_type(dsp, spelling, value, pattern):
    program = f"def main(x: {spelling}) {{ return x; }}"
    fail_to_run(dsp, program, {"x": value}).assert_error(pattern)


def test_missing_program(dsp):
    fail_to_run(dsp, dsp / "absent.dsp").assert_error("absent.dsp")


def test_malformed_mlir(dsp):
    module = dsp.write("bad.mlir", "module {\n  dsp.nonsense\n}\n")
    fail_to_run(dsp, module).assert_error("nonsense", line=2)


def test_unwritable_second_output_leaves_the_first(dsp):
    program = "def main() { return [1.0], [2.0]; }"
    outcome = fail(dsp, lambda *first: dsp.run(program, {}, *first, "-o", "absent/b.npy", status=1))
    outcome.assert_error("absent/b.npy")


def test_failed_build_leaves_the_object_and_its_header(dsp):
    kept = [dsp.write(name, PRECIOUS) for name in ("unit.o", "unit.h")]
    dsp.build("def main() { return nonsense; }", "unit.o", status=1).assert_error("nonsense")
    assert [path.read_bytes() for path in kept] == [PRECIOUS, PRECIOUS]
