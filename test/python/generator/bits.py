"""Seeded random loops on bits and narrow integers, each with its meaning in plain Python."""

import random
from typing import Callable, NamedTuple

import numpy as np

from generator.trial import Trial, numbers_from, some_blocks, some_options

TYPES = {"u8": np.uint8, "u16": np.uint16, "u32": np.uint32, "i32": np.int32, "i64": np.int64}


class Code(NamedTuple):
    """Source text, and a function of the variables that gives its value or has its effect."""

    text: str
    run: Callable


def wrap(value, name):
    limits = np.iinfo(TYPES[name])
    return (value - limits.min) % 2**limits.bits + limits.min


class Generator:
    """Makes a stage on the input bit b, whose state is a register r, a word w and a counter c."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.is_linear = self.random.random() < 0.4
        self.length = self.random.choice([3, 7, 19, 40] if self.is_linear else [2, 3, 4])
        self.type = self.random.choice(list(TYPES))
        self.width = np.iinfo(TYPES[self.type]).bits - 1 if self.is_linear else 3
        self.width = self.random.randint(2, self.width)
        self.period = self.random.randint(2, min(self.length, 4))

    def tap(self):
        k, j = self.random.randrange(self.length), self.random.randrange(self.width)
        mask = self.random.getrandbits(self.width)
        taps = [Code("b", lambda v: v["b"]),
                Code(f"r[{k}]", lambda v: v["r"][k]),
                Code(f"bit((w >> {j}) & 1)", lambda v: v["w"] >> j & 1),
                Code(f"bit(w & {1 << j} != 0)", lambda v: v["w"] >> j & 1),
                Code("bit(sum(r) % 2)", lambda v: sum(v["r"]) % 2)]
        if not self.is_linear:
            taps += [Code("r[c]", lambda v: v["r"][v["c"]]),
                     Code(f"bit(w > {mask})", lambda v: int(v["w"] > mask)),
                     Code("bit((w * 5 + 1) // 3 % 2)",
                          lambda v: wrap(v["w"] * 5 + 1, self.type) // 3 % 2),
                     Code("bit(min(i64(w), c) == 1)", lambda v: int(min(v["w"], v["c"]) == 1)),
                     Code("BOX[i64(w & 3) + 4 * i64(b)]",
                          lambda v: 0b10010111 >> (v["w"] % 4 + 4 * v["b"]) & 1)]
        return self.random.choice(taps)

    def bit(self, depth=2):
        if depth == 0 or self.random.random() < 0.2:
            return self.tap()
        x, y = self.bit(depth - 1), self.bit(depth - 1)
        name = "xor" if self.is_linear else self.random.choice(["xor", "xor", "&", "|"])
        operator = {"xor": int.__xor__, "&": int.__and__, "|": int.__or__}[name]
        return Code(f"({x.text} {name} {y.text})", lambda v: operator(x.run(v), y.run(v)))

    def update(self):
        x, n, top = self.bit(), self.length, self.width - 1
        pattern, size = self.random.getrandbits(self.width), 2**self.width
        word = f"{self.type}({x.text})"

        def change(name, value):
            return lambda v: v.update({name: value(v)})

        updates = [
            Code(f"r = concatenate([r[1:], [{x.text}]]);",
                 change("r", lambda v: v["r"][1:] + [x.run(v)])),
            Code(f"t = {x.text}; r[1:] = r[:{n - 1}]; r[0] = t;",
                 change("r", lambda v: [x.run(v)] + v["r"][:-1])),
            Code(f"w = ((w << 1) | {word}) & {size - 1};",
                 change("w", lambda v: (v["w"] << 1 | x.run(v)) % size)),
            Code(f"w = w // 2 + {word} * {size // 2};",
                 change("w", lambda v: v["w"] // 2 + (x.run(v) << top))),
            Code(f"if {x.text} == 1 {{ w = (w >> 1) xor {pattern}; }} else {{ w = w >> 1; }}",
                 change("w", lambda v: v["w"] >> 1 ^ pattern * x.run(v)))]
        if not self.is_linear:
            y, last = self.bit(1), self.period - 1
            updates += [
                Code(f"if c == {last} {{ c = 0; }} else {{ c += 1; }}",
                     change("c", lambda v: (v["c"] + 1) % self.period)),
                Code(f"c = (c + i64({x.text})) % {self.period};",
                     change("c", lambda v: (v["c"] + x.run(v)) % self.period)),
                Code(f"r[c] = {x.text};", lambda v: v["r"].__setitem__(v["c"], x.run(v))),
                Code(f"if {y.text} == 1 {{ r = reverse(r); }}",
                     change("r", lambda v: v["r"][::-1] if y.run(v) else v["r"]))]
        return self.random.choice(updates)


class Stage:
    """The declarations of a state, the statements of a turn, and the bits that a turn gives."""

    PRELUDE = "let BOX = bit([1, 1, 1, 0, 1, 0, 0, 1]);"

    def __init__(self, seed):
        generator = Generator(seed)
        self.start = {"r": [generator.random.getrandbits(1) for _ in range(generator.length)],
                      "w": generator.random.getrandbits(generator.width), "c": 0}
        self.updates = [generator.update() for _ in range(generator.random.randint(2, 4))]
        self.outputs = [generator.bit() for _ in range(generator.random.choice([1, 1, 2, 3]))]
        self.state = (f"var r = bit({self.start['r']}); var c = 0; var t = bit(0); "
                      f"var w = {generator.type}({self.start['w']});")
        self.turn = " ".join(update.text for update in self.updates)

    def apply(self, bits):
        variables = {**self.start, "r": list(self.start["r"])}
        out = []
        for variables["b"] in map(int, bits):
            for update in self.updates:
                update.run(variables)
            out += [output.run(variables) for output in self.outputs]
        return np.array(out, np.uint8)

    def as_function(self, name):
        count = len(self.outputs)
        stores = " ".join(f"y[{count} * i + {k}] = {output.text};"
                          for k, output in enumerate(self.outputs))
        return (f"def {name}(x: bit[]) {{\n  {self.state} var y: bit[{count} * len(x)];\n"
                f"  for i in 0..len(x) {{ let b = x[i]; {self.turn} {stores} }}\n  return y;\n}}\n")

    def as_stream(self, name):
        emits = " ".join(f"emit {output.text};" for output in self.outputs)
        return (f"stream {name}(): bit -> bit {{\n  {self.state}\n"
                f"  repeat {{ let b = take; {self.turn} {emits} }}\n}}\n")


def trial(rng):
    stage, numbers = Stage(rng.getrandbits(32)), numbers_from(rng)
    is_stream = rng.random() < 0.5
    function = "whole" if is_stream else "main"
    source = f"{Stage.PRELUDE}\n{stage.as_function(function)}{stage.as_stream('main') * is_stream}"
    inputs = [numbers.integers(0, 2, length, np.uint8) for length in (0, 1, 13, 301)]
    return Trial(source, [{"in" if is_stream else "x": x} for x in inputs],
                 options=some_options(rng, "disable=coalesce"), evaluated=function,
                 expected=[[stage.apply(x)] for x in inputs],
                 blocks=some_blocks(rng, len(inputs)) if is_stream else ())
