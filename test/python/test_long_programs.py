"""Very long programs are cut into parts to compile quickly, and compute the same."""

import numpy as np

from harness import assert_matches, noise

STEPS = range(250)


def step(k):
    """Two lines, with loops, branches and checks that the optimiser cannot drop."""
    return ("for i in 0..n { if x[i] > s { s = 0.5 * s + x[i]; } else { t += x[i]; } }\n"
            f"s = 0.25 * s + x[{k}];\n")


def model(x, n, s, t):
    for k in STEPS:
        for value in x[:n]:
            s, t = (0.5 * s + value, t) if value > s else (s, t + value)
        s = 0.25 * s + x[k]
    return s, t


BODY = "".join(map(step, STEPS))
FUNCTION = ("def main(x: f64[], n: i64) { var s = f64(0); var t = f64(0); for turn in 0..n {\n"
            + BODY + "} return s, t; }")
STREAM = ("stream main(): f64 -> f64 { var s = f64(0); var t = f64(0); repeat {\n"
          "let n = i64(take); let x = takes 250 + n;\n" + BODY + "emit s; emit t; } }")


def test_values_and_failed_checks_pass_between_parts(dsp):
    dsp.build(FUNCTION, "long")
    x, state = noise(250), (0, 0)
    for _ in range(3):
        state = model(x, 3, *state)
    results = dsp.run_built("long", {"x": x, "n": 3}, results=2).results
    assert_matches(np.ravel(results), np.array(state))
    dsp.run_built("long", {"x": x[:200], "n": 3}, status=1).assert_error("200", line=2 * 200 + 3)


def test_only_a_long_function_is_cut(dsp):
    assert dsp.emit(FUNCTION, "llvm").count("\ndefine internal") > 10
    assert "\ndefine internal" not in dsp.emit(FUNCTION.replace(BODY, step(0) * 10), "llvm")


def test_a_stream_keeps_its_state_across_parts(dsp):
    first, second = noise(252), noise(253)
    before = model(first, 2, 0, 0)
    items = np.concatenate([[2], first, [3], second])
    y, = dsp.run(STREAM, {"in": items}, results=1).results
    assert_matches(y, np.array([*before, *model(second, 3, *before)]))


def test_a_long_chain_of_filters_is_tiled_in_pieces(dsp):
    x = y = noise(20000)
    for _ in range(30):
        y = np.abs(np.convolve(y, [0.75, -0.5])[:len(x)]) + x
    program = ("def main(x: f64[]) { var y = x;\n" + "y = abs(fir(y, [0.75, -0.5])) + x;\n" * 30
               + "return y; }")
    outcome = dsp.run(program, {"x": x}, "--explain", results=1)
    assert "the chain is long enough already" in outcome.stderr
    assert_matches(outcome.results[0], y)


def test_repeated_reads_of_an_input_keep_their_own_places(dsp):
    x = noise(50)
    y = x[1:]
    for k in range(100):
        y = 0.5 * y + (x[:-1] if k % 3 == 0 else x[1:])
    lines = "".join(f"y = 0.5 * y + x[{':-1' if k % 3 == 0 else '1:'}];\n" for k in range(100))
    program = "def main(x: f64[]) { var y = x[1:];\n" + lines + "return y; }"
    assert_matches(dsp.run(program, {"x": x}, results=1).results[0], y)
