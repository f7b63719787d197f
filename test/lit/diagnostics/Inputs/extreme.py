"""Prints a program of the kind and the size that the command line gives."""

import sys

kind, size = sys.argv[1], int(sys.argv[2])


def chain(body):
    """Functions that each call the one before."""
    functions = [f"def f{i + 1}(x) {{ return {body.format(f'f{i}')}; }}" for i in range(size)]
    return "\n".join(["def f0(x) { return x; }", *functions,
                      f"def main(x: f64) {{ return f{size}(x); }}"])


print({
    "parentheses": "def main() { return " + "(" * size + "1" + ")" * size + "; }",
    "blocks": "def main() {" + "if true {" * size + "}" * size + "}",
    "terms": "def main() { return 0" + " + 1" * size + "; }",
    "calls": chain("{0}(x)"),
    "doubling": chain("{0}({0}(x))"),
    "errors": "def main() {\n" + "print(missing);\n" * size + "}",
}[kind])
