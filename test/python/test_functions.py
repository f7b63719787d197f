"""Functions, structs, names, imports and the encoding of source files."""

import numpy as np
import pytest

import references
from harness import ALL_LEVELS, assert_matches, noise, signals


def test_generic_function_is_instantiated_per_call(dsp):
    dsp.compare({
        "twice(x)": lambda x: 2 * x,
        "twice(m)": lambda m: 2 * m,
        "twice(z)": lambda z: 2 * z,
        "twice(twice(3))": 12,
    }, {"x": noise(9, "f32"), "m": noise((2, 3), "i16"), "z": noise(5, "cf64")},
        definitions="def twice(v) { return v + v; }", levels=ALL_LEVELS)


def test_defaults_and_named_arguments(dsp):
    dsp.compare({
        "digits(1)": 123,
        "digits(1, 5)": 153,
        "digits(1, 5, 7)": 157,
        "digits(1, c = 7)": 127,
        "digits(c = 4, a = 6, b = 5)": 654,
    }, definitions="def digits(a, b = 2, c: i64 = 3) { return 100 * a + 10 * b + c; }",
        levels=ALL_LEVELS)


def test_only_the_taken_arm_of_a_compile_time_if_is_checked(dsp):
    dsp.compare({
        "summarise(x)": lambda x: x,
        'summarise(x, output = "total")': lambda x: x.sum(),
        'summarise(x, "count")': 9,
        "amplify(x)": lambda x: x,
        "amplify(x, 3)": lambda x: 3 * x,
        "first(x, false)": lambda x: x[0],
        "first(m, true)": lambda m: m[0, 0],
        "mono(x)": lambda x: x,
        "mono(m)": lambda m: m[:, 0],
    }, {"x": noise(9), "m": noise((3, 2))}, levels=ALL_LEVELS, definitions="""
        def summarise(x, output = "signal") {
          if output == "total" { return sum(x); }
          if output == "count" { return len(x); } else { return x; }
        }
        def amplify(x, by = none) { if by == none { return x; } else { return x * by; } }
        def first(x, matrix) { if matrix { return x[0, 0]; } else { return x[0]; } }
        def mono(x) { if x.ndim == 2 { return x[:, 0]; } else { return x; } }
    """)


def test_several_results(dsp):
    dsp.compare({"recombine(x)": lambda x: (x[::2] - x[1::2]) * len(x)},
                signals("x", "f32", [10]), levels=ALL_LEVELS, definitions="""
        def phases(x) { return x[::2], x[1::2], len(x); }
        def recombine(x) { let even, odd, n = phases(x); return (even - odd) * f32(n); }
    """)


def test_a_list_of_fixed_length_unpacks(dsp):
    dsp.compare({"spread(x)": lambda x: x * (x[0] - x[1]) * 2}, signals("x", "f32", [5]),
                definitions="""
        def spread(x) {
          let low, high = [2, 10] / 4;
          var a, b = [x[0], x[1]];
          a, b = [b, a];
          return x * (b - a) * (high - low);
        }""")


def test_named_lengths(dsp):
    dsp.compare({
        "n": lambda x: len(x),
        "area(m)": lambda m: m.size,
        "weigh(x, y)": lambda x, y: x * y * np.arange(len(x)),
        "padded(x)": lambda x: np.r_[0, x[1:]],
    }, signals("x y", "f64", (1, 9), m=noise((3, 5))), types={"x": "f64[n]", "y": "f64[n]"},
        levels=ALL_LEVELS, definitions="""
        def area(a: f64[rows, columns]) { return rows * columns; }
        def weigh(a: f64[k], b: f64[k]) { return a * b * arange(k); }
        def padded(a: f64[k]) { var s: f64[k]; s[1:] = a[1:]; return s; }
    """)


def test_structs(dsp):
    x, t = noise(9, "f32"), noise(3, "f32")
    dsp.compare({
        "P(0.5, taps = t).gain": 0.5,
        "P(taps = t, gain = 2).taps": t,
        "apply(P(0.5, t), x)": references.fir(x, t) * 0.5,
        "louder(P(0.5, t), n).gain": 4.0,
        "louder(P(0.5, t), n).taps": t + np.float32([1, 1, 1]),
        "copy_is_independent(P(0.5, t))": t,
        "Pair(P(1, t), P(2, -t)).right.taps[1]": -t[1],
    }, {"x": x, "t": t, "n": 3}, types={"t": "f32[3]"}, levels=ALL_LEVELS, definitions="""
        struct P { gain: f64, taps: f32[3] }
        struct Pair { left: P, right: P }
        def apply(p: P, x) { return fir(x, p.taps) * f32(p.gain); }
        def louder(p, n) {
          var q = p;
          for i in 0..n { q.gain = q.gain * 2; q.taps[i] = q.taps[i] + 1; }
          return q;
        }
        def copy_is_independent(p) { var q = p; let r = q; q.taps[0] = 0; return r.taps; }
    """)


def test_namespaces(dsp):
    dsp.compare({
        "variable_named_like_a_function(x)": lambda x: 2 * x.sum(),
        "own_pi()": 3,
        "pi": np.pi,
        "hamming(4)": 5,
        "firwin(3, 0.5, scale = false)": np.hamming(3) * references.ideal_low_pass(np.pi / 2, 3),
        "scaled(x)": lambda x: 6 * x,
    }, signals("x", "f64", [9]), levels=ALL_LEVELS, definitions="""
        let base = 2;
        let factor = base * 3;
        def variable_named_like_a_function(x) { var sum = sum(x); return sum + sum(x); }
        def own_pi() { let pi = 3; return pi; }
        def hamming(n) { return n + 1; }
        def scaled(x) { return defined_later(x); }
        def defined_later(x) { return x * factor; }
    """)


def test_import_is_relative_to_the_importer_and_read_once(dsp):
    dsp.write("parts/common.dsp", "let offset = 10;\ndef twice(v) { return 2 * v; }\n")
    dsp.write("parts/chain.dsp", 'import "common.dsp";\ndef chain(v) { return twice(v) + 1; }\n')
    dsp.compare({"chain(k) + twice(offset)": 27}, {"k": 3}, levels=ALL_LEVELS,
                definitions='import "parts/chain.dsp";\nimport "parts/common.dsp";')


SOURCE = "# Doubles.\ndef main(x: f64[]) {\n  let y = 2 * x; # here\n  return y;\n}\n"
ENCODINGS = {
    "byte order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "UTF-8 comments": lambda text: text.replace("#", "# µ → ω² 🎵"),
    "no last newline": lambda text: text.rstrip(),
    "comment at the very end": lambda text: text + "# end",
}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_encoding_changes_neither_results_nor_line_numbers(dsp, encoding):
    encode = ENCODINGS[encoding]
    x = noise(3)
    assert_matches(dsp.run(encode(SOURCE), {"x": x}, results=1).results[0], 2 * x)
    broken = encode(SOURCE.replace("return y", "return unknown"))
    dsp.run(broken, {"x": x}, status=1).assert_error("unknown", line=4)
