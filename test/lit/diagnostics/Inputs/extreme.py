"""Prints a program of the kind and the size that the command line gives."""

import sys
from pathlib import Path

kind, size = sys.argv[1], int(sys.argv[2])


def steps(line):
    """A line for each step, in which $0 counts from 0 and $1 from 1."""
    return "".join(line.replace("$0", str(i)).replace("$1", str(i + 1)) + "\n" for i in range(size))


def main(body, parameters=""):
    return f"def main({parameters}) {{\n{body}\n}}"


def chain(body):
    """Functions that each call the one before."""
    return ("def f0(x) { return x; }\n" + steps(f"def f$1(x) {{ {body} }}")
            + main(f"return f{size}(x);", "x: f64"))


def imports():
    """Fills the folder that the command line names with files that each import the next."""
    for i in range(size):
        (Path(sys.argv[3]) / f"{i}.dsp").write_text(f'import "{i + 1}.dsp";')
    return f'import "{sys.argv[3]}/0.dsp";'


def ir_doubling():
    call = "call @f$0({}) : (f32) -> f32"
    return ("func.func private @f0(%x: f32) -> f32 { return %x : f32 }\n"
            + steps(f"func.func private @f$1(%x: f32) -> f32 {{ %y = {call.format('%x')} "
                    f"%z = {call.format('%y')} return %z : f32 }}")
            + "func.func @main() { return }")


ACTOR = "actor a() { in x: f32; out y: f32; fire { y = x; } }\n"

print({
    "parentheses": lambda: "def main() { return " + "(" * size + "1" + ")" * size + "; }",
    "blocks": lambda: "def main() {" + "if true {" * size + "}" * size + "}",
    "terms": lambda: "def main() { return 0" + " + 1" * size + "; }",
    "bytes": lambda: " " * size,
    "tokens": lambda: ";" * size,
    "imports": imports,
    "calls": lambda: chain("return f$0(x);"),
    "doubling": lambda: chain("return f$0(f$0(x));"),
    "locals": lambda: chain("if false {" + "let _ = 1;" * 500 + "} return f$0(f$0(x));"),
    "ruled-out": lambda: chain("return false and f$0(x);"),
    "wide-tuple": lambda: main("let t0 = 1;\n" + steps("let t$1 = (t$0, t$0);")),
    "deep-tuple": lambda: main("let t0 = 1;\n" + steps("let t$1 = (t$0,);")),
    "actors": lambda: ACTOR + "graph main(): f32 -> f32 { var end = in;\n"
                              f"for i in 0..{size} {{ end = end >>> a(); }} end >>> out; }}",
    "sums": lambda: main("let n0 = n;\n" + steps("let n$1 = n$0 + n;") + f"return zeros(n{size});",
                         "n: i64"),
    "errors": lambda: main("print(missing);\n" * size),
    "ir-regions": lambda: "module {" * size,
    "ir-signs": lambda: "#map = affine_map<(d0) -> (" + "-" * size + "d0)>",
    "ir-aliases": lambda: "#a0 = [1]\n" + steps("#a$1 = [#a$0]"),
    "ir-shape": lambda: f"func.func @main(%x: tensor<{size}x{size}xf32>) {{ return }}",
    "ir-doubling": ir_doubling,
}[kind]())
