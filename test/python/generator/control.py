"""A seeded generator of well-typed programs full of control flow, in the subset of `model`.

A hole such as <v> takes an expression of that kind, and <V> a variable of it that may be assigned.
T is the program's element type and N its fixed length.

    n  count, never negative    v  vector of any length    m  matrix of any shape
    k  count from 0 to 3        f  vector of length N      q  matrix of N by N
    s  scalar                   b  vector of bools         p  struct
    c  condition                h  taps of a filter        t  tuple of a vector and a matrix

Every value is a whole number, so results are exact and no branch depends on rounding.
"""

import re
from typing import NamedTuple

from generator.grammar import filled, indented
from generator.model import TooLarge, model_of
from generator.trial import Trial, numbers_from, some_options, whole_numbers

ELEMENTS = ("f32", "f64", "i16", "i32", "i64", "cf32", "cf64")
FIXED_LENGTHS = (2, 3, 4, 8, 9, 17)
# Of x, y and m.
SHAPES = ((37, 70, (5, 19)), (9, 4, (3, 2)), (1, 2, (1, 1)), (0, 3, (0, 2)), (16, 0, (17, 8)))

PRELUDE = """\
struct P { v: T[], f: T[N], s: T }
def small(a) {
  return T(real(a) % 7 - 3);
}
def pick(a, i) {
  if len(a) == 0 {
    return T(1);
  }
  return a[i % len(a)];
}
def resized(a, count) {
  var r = T(zeros(count));
  r[:len(a)] = a[:count];
  return r;
}
def joined(a, b) {
  var r = resized(a, len(a) + len(b));
  r[len(a):] = b;
  return r;
}
"""

# The first template of each kind leads soonest to an end.
EXPRESSIONS = {
    "n": ["<digit>", "<k>", "len(<v>)", "<n1> + <n2>", "<n> // 2", "<m>.shape[1]", "sum(<b>)",
          "maximum(<n1> - <n2>, 0)"],
    "k": ["<bit> + <bit1>", "minimum(<n>, 3)", "<n> % 4", "i64(<c>)",
          "minimum(maximum(i64(real(<s>)), 0), 3)"],
    "c": ["<n> % 2 == <bit>", "<n1> < <n2>", "real(<s1>) > real(<s2>)", "any(<b>)", "all(<b>)",
          "<c1> and <c2>", "<c1> or not <c2>", "real(<s>) % 2 == 0"],
    "s": ["T(<digit>)", "T(<n>)", "pick(<v>, <n>)", "<f>[<n> % N]", "<f>[-1]", "<s1> - <s2>",
          "small(<s1> * <s2>)", "small(sum(<v>))", "small(sum(<m>))", "small(<f1> @ <f2>)",
          "<q>[<n1> % N, <n2> % N]", "<p>.s", "T(max(real(<f>)))", "where(<c>, <s1>, <s2>)"],
    "b": ["real(<v>) > 0", "<v> == reverse(<v>)", "reverse(<b>)", "delay(<b>, <k>)", "<b>[<k>:]",
          "<b1>[:len(<b2>)] & <b2>[:len(<b1>)]"],
    "h": ["T(<taps>)", "T(<mirrored>)", "<f>", "<h> + reverse(<h>)", "<h> - reverse(<h>)",
          "resized(<v>, <k> + 1)", "T(rint(4 * hamming(<k> + 3) * hann(<k> + 3)))",
          "T(rint(8 * firwin(<digit> + 3, (<k> + 1) / 7)))"],
    "v": ["<f>", "<v>[<n>:]", "<v>[:<n>]", "<v>[<n1>:<n2>]", "<v>[:-1]", "<v>[<k1>::<k2> + 1]",
          "<v>[::-2]", "<v>[<n>:0:-1]", "reverse(<v>)", "delay(<v>, <k>)", "<v> + <s>", "-<v>",
          "upsample(<v>[:50], <k> + 1)", "downsample(<v>, <k> + 1)", "small(<v> * <s>)",
          "downsample(upsample(<v>[:50], <factor1>), <factor2>)", "<v> - reverse(<v>)",
          "<v1>[:len(<v2>)] + <v2>[:len(<v1>)]", "<v> + delay(<v>, <factor>)", "conj(<v>)",
          "joined(<v1>, <v2>)[:150]", "joined(<v>, [<s>])", "resized(<v>, minimum(<n>, 70))",
          "where(real(<v>) > 0, <v>, <s>)", "T(<b>)", "T(arange(minimum(<n>, 40)))",
          "small(sum(<m>, axis = <bit>))", "small(<m> @ resized(<v>, <m>.shape[1]))",
          "<p>.v", "<t>.0", "<filtered>", "<filtered>", "small(<filtered>)", "small(<filtered>)",
          "small(<transformed>)"],
    "filtered": ["fir(<v>, <h>)", "convolve(<v>, <h>)", 'convolve(<v>, <h>, "same")',
                 "fir(<filtered>, <h>)", "convolve(<filtered>, <h>)", "<filtered> * <s>",
                 "fir(<v> * <factor>, <h>)", "fir(<v>, <h1>) - <factor> * fir(<v>, <h2>)",
                 "fir(<v>, <h1>) + fir(delay(<v>, <k>), <h2>)", "<filtered>[<k>:<n>]",
                 "downsample(<filtered>, <factor>)", "fir(upsample(<v>[:50], <factor>), <h>)"],
    # These may go through a Fourier transform, so they need rounding.
    "transformed": ["rint(real(convolve(<v>, reverse(<v>))))", "rint(real(ifft(fft(<v>))))",
                    "rint(real(convolve(<v1>, <v2>)))", "rint(imag(fft(<v>, 4)))",
                    "rint(real(ifft(fft(<f1>) * fft(<f2>))))",
                    "rint(irfft(rfft(real(<v>)) * 2, len(<v>)))"],
    "f": ["T(<row>)", "resized(<v>, N)", "reverse(<f>)", "delay(<f>, <k>)", "<f1> - <f2>",
          "<f> + <s>", "small(<f1> * <f2>)", "small(fir(<f>, <h>))", "<q>[<n> % N]", "<p>.f",
          "<q>[:, <n> % N]", "small(<q> @ <f>)", "small(<f> @ <q>)", "where(<c>, <f1>, <f2>)",
          "small(sum(<q>, axis = <bit>))", "T(min(real(<q>), axis = <bit>))"],
    "q": ["<f1>[:, none] - <f2>", "transpose(<q>)", "<q1> - transpose(<q2>)", "<q> + <f>",
          "small(<q1> @ <q2>)", "<q>[::-1, ::-1]", "delay(<q>, <k>)", "<q> - <f>[:, none]"],
    "m": ["<q>", "<v1>[:9, none] + <v2>[none, :19]", "transpose(<m>)", "<m>[<k1>:, :<n>]",
          "<m>[::2, ::-1]", "reverse(<m>)", "delay(<m>, <k>)", "upsample(<m>[:9], <factor>)",
          "<m> + <s>", "<m> - reverse(<m>)", "small(<m> @ transpose(<m>))", "<t>.1",
          "small(fir(<m>, <h>))", "<m> + resized(<v>, len(<m>))[:, none]"],
    "p": ["P(<v>, <f>, <s>)"],
    "t": ["(<v>, <m>)"],
}
VARIABLE_KINDS = "nsvvvvffqmmbpt"

# In a template of statements, <block> and <body> stand for more of them, the latter in a loop.
UPDATES = [
    *(f"<{kind.upper()}> = <{kind}>;" for kind in VARIABLE_KINDS),
    *(f"<{kind}1>, <{kind}2> = <{kind}2>, <{kind}1>;" for kind in "VFM"),
    "<V1>, <V2> = <v1>, <v2>;", "<V1> = <V2>;", "<V>, <M> = <t>;", "<N> += 1;", "<F> -= <f>;",
    "<V> = joined(<V>, [<s>]);", "<V> = <V>[1:];", "<V> = <V> + <s>;", "<Q> = transpose(<Q>);",
    "<V>[<n1>:<n2>] = <s>;", "<V>[1:] = <V>[:-1];", "<V>[:-1] = <V>[1:];", "<V>[::-1] = <V>;",
    "<V>[:len(<v>)] = <v>[:len(<V>)];", "<V>[<k>::<factor>] += <s>;", "<B>[<k>::2] = <c>;",
    "if len(<V>) > 0 {\n<V>[<n> % len(<V>)] = <s>;\n}",
    "for <i> in 1..len(<V>) {\n<V>[<i>] = small(<V>[<i> - 1] + pick(<v>, <i>));\n}",
    "<F>[<n> % N] = <s>;", "<F>[0], <F>[-1] = <F>[-1], <F>[0];", "<F>[1:] = <f>[:-1];",
    "<Q>[<n1> % N, <n2> % N] = <s>;", "<Q>[<n> % N] = <f>;", "<Q>[:, <n> % N] = <f>;",
    "<Q>[1:, :] = <f>;", "<M>[<k1>:, :<k2>] = <s>;", "<M>[1:, 1:] = <M>[:-1, :-1];",
    "for <i> in 0..len(<M>) {\n<M>[<i>] = resized(<v>, <M>.shape[1]);\n}",
    "<P>.v = <v>;", "<P>.f[<n> % N] = <s>;", "<P>.v[::2] = <s>;", "<P>.v, <V> = <V>, <P>.v;",
    "<T>.0 = <v>;", "<T>.1[:<k>] = <s>;",
]
COMPOUNDS = [
    "if <c> {\n<block>}", "if <c> {\n<block1>} else {\n<block2>}",
    "for <i> in 0..<k> {\n<body>}", "for <i> in <k1>..<k2> + 2 {\n<body>}",
    "for <i> in 0..<factor> {\n<body>}",
    "var <j> = 0;\nwhile <j> < <k> {\n<j> += 1;\n<body>}",
    "var <j> = 0;\nwhile <j> < 4 and <c> {\n<j> += 1;\n<body>}",
    "var <j> = 0;\nwhile true {\n<j> += 1;\nif <j> > 3 {\nbreak;\n}\n<body>}",
]


class Program(NamedTuple):
    source: str
    element: str
    fixed_length: int
    results: int


class Scope(NamedTuple):
    """What a statement may use. `names` maps kinds of hole to lists of variables."""

    names: dict
    result: str = ""  # the kind that the function returns, if it may do so early
    in_loop: bool = False

    def nested(self, **changes):
        return self._replace(names={kind: [*names] for kind, names in self.names.items()},
                             **changes)

    def declare(self, name, *kinds):
        for kind in kinds:
            self.names.setdefault(kind, []).append(name)


class Generator:
    """`size` is about the number of variables and of statements in a function."""

    def __init__(self, rng, size):
        self.rng, self.size = rng, size
        self.element = self.rng.choice(ELEMENTS)
        self.fixed_length = self.rng.choice(FIXED_LENGTHS)
        self.calls = {}  # templates that call the helpers so far, by kind of result
        self.name_count = 0

    def fresh(self, kind):
        self.name_count += 1
        return f"{kind}_{self.name_count}"

    def depth(self):
        return self.rng.randint(0, min(self.size, 2))

    def literal(self, kind):
        """The text of a literal, or None if `kind` names none."""
        rng = self.rng
        ranges = {"bit": (0, 1), "digit": (0, 5), "factor": (1, 4)}
        if kind in ranges:
            return str(rng.randint(*ranges[kind]))
        if kind not in ("row", "taps", "mirrored"):
            return None
        count = self.fixed_length if kind == "row" else rng.randint(1, 4)
        values = [rng.randint(-2, 2) for _ in range(count)]
        return str(values + values[::-1][rng.randint(0, 1):] if kind == "mirrored" else values)

    def expression(self, kind, scope, depth):
        rng = self.rng
        if kind in scope.names and (depth <= 0 or rng.random() < 0.35):
            return rng.choice(scope.names[kind])
        if kind not in EXPRESSIONS:
            return self.literal(kind)
        templates = EXPRESSIONS[kind][:1] if depth <= 0 else EXPRESSIONS[kind]
        if depth > 0 and kind in self.calls and rng.random() < 0.1:
            templates = self.calls[kind]
        return f"({self.fill(rng.choice(templates), scope, depth - 1)})"

    def fill(self, template, scope, depth, nesting=0):
        """Replaces the holes of a template."""
        counter = self.fresh("j") if re.search("<[ij]>", template) else None

        def text_for(kind):
            if kind in ("i", "j"):
                return counter
            if kind in ("block", "body"):
                inner = scope.nested(in_loop=scope.in_loop or kind == "body")
                if counter:
                    inner.declare(counter, "n")
                return self.block(inner, self.rng.randint(1, min(self.size, 3)), nesting - 1)
            if kind.isupper():
                return self.rng.choice(scope.names[kind])
            return self.expression(kind, scope, depth)

        return filled(template, text_for)

    def declaration(self, kind, scope, keyword="var"):
        name, value = self.fresh(kind), self.expression(kind, scope, self.depth())
        scope.declare(name, *([kind, kind.upper()] if keyword == "var" else [kind]))
        return f"{keyword} {name} = {value};"

    def statement(self, scope, nesting):
        rng = self.rng
        jumps = ["break;", "continue;"] * scope.in_loop
        jumps += [f"return <{scope.result}>;"] * bool(scope.result)
        chance = rng.random()
        if chance < 0.15:
            return self.declaration(rng.choice(VARIABLE_KINDS), scope, rng.choice(["let", "var"]))
        if chance < 0.3 and jumps:
            templates = [f"if <c> {{\n{first}{jump}\n}}"
                         for jump in jumps for first in ["", "<block>"][:1 + (nesting > 0)]]
        elif chance < 0.6 and nesting > 0:
            templates = COMPOUNDS
        else:
            templates = [template for template in UPDATES
                         if all(kind in scope.names for kind in re.findall("<([A-Z])", template))]
        return self.fill(rng.choice(templates), scope, self.depth(), nesting)

    def block(self, scope, count, nesting):
        return "".join(f"{self.statement(scope, nesting)}\n" for _ in range(count))

    def body(self, scope, count):
        kinds = ["v", *self.rng.sample(VARIABLE_KINDS, count)]
        declarations = "".join(f"{self.declaration(kind, scope)}\n" for kind in kinds)
        return declarations + self.block(scope, count, nesting=self.rng.randint(1, 3))

    def helper(self):
        name, result = self.fresh("helper"), self.rng.choice(VARIABLE_KINDS)
        kinds = sorted({"n", result, self.rng.choice(VARIABLE_KINDS)})
        scope = Scope({kind: [kind] for kind in kinds}, result)
        body = self.body(scope, (self.size + 1) // 2)
        last = self.expression(result, scope, 1)
        arguments = ", ".join(f"<{kind}>" for kind in kinds)
        self.calls.setdefault(result, []).append(f"{name}({arguments})")
        return f"def {name}({', '.join(kinds)}) {{\n{body}return {last};\n}}\n"

    def program(self):
        helpers = "".join(self.helper() for _ in range(self.size // 2))
        # A program that ignores its inputs is all constants, and the compiler evaluates it.
        is_constant = self.rng.random() < 0.15
        scope = Scope({} if is_constant else {"v": ["x", "y"], "m": ["m"], "f": ["f"], "n": ["n"]})
        body = self.body(scope, self.size)
        for kind, calls in self.calls.items():
            name = self.fresh(kind)
            body += f"let {name} = {self.fill(calls[-1], scope, 0)};\n"
            scope.declare(name, kind)
        parts = {"p": [".v", ".f"], "t": [".0", ".1"]}
        results = [name + part for kind in sorted(set(VARIABLE_KINDS))
                   for name in scope.names.get(kind, []) if name[-1].isdigit()
                   for part in parts.get(kind, [""])]
        results = self.rng.sample(results, self.rng.randint(min(3, len(results)), len(results)))
        source = (f"{PRELUDE}{helpers}def main(x: T[], y: T[], m: T[,], f: T[N], n: i64) {{\n"
                  f"{body}return {', '.join(results)};\n}}\n")
        source = re.sub(r"\bN\b", str(self.fixed_length), re.sub(r"\bT\b", self.element, source))
        return Program(indented(source), self.element, self.fixed_length, len(results))


def cases_for(program, rng):
    """Pairs of inputs and the model's results, for the inputs on which numbers stay exact."""
    numbers, model = numbers_from(rng), model_of(program.source)
    cases = []
    for shapes in SHAPES:
        inputs = {name: whole_numbers(numbers, shape, program.element)
                  for name, shape in zip("xymf", (*shapes, program.fixed_length))}
        inputs["n"] = rng.randrange(6)
        try:
            cases.append((inputs, model(**inputs)))
        except TooLarge:
            pass
    return cases


def program_with_cases(rng, size):
    while True:
        program = Generator(rng, size).program()
        if cases := cases_for(program, rng):
            return program, cases


def trial(rng):
    program, cases = program_with_cases(rng, rng.choice([1] * 12 + [2, 2, 2, 3]))
    return Trial(program.source, [inputs for inputs, _ in cases], program.results,
                 some_options(rng), expected=[results for _, results in cases])
