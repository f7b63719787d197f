"""Arithmetic on integers of every width, and conversions, on values at the ends of their ranges.

Every operation is exact, so the executions must agree to the bit. Floats are only converted, and
never summed or multiplied, which -O2 may do in another order.
"""

import numpy as np

from generator.grammar import Grammar
from generator.trial import Trial, numbers_from, some_blocks, some_options
from harness import DTYPES, INTEGERS, REALS

# <a> has the integer type <A>, and <b> the type <B>; <f> is a float and <c> a bool. They are all
# arrays, or all scalars. These templates serve for both <a> and <b>: see `arithmetic`.
ELEMENTWISE = [
    "<leaf>", "<leaf>", "<own1> <wrapping> <own2>", "<own1> <wrapping> <own2>",
    "<own> <wrapping> <T>(s)", "<own1> <dividing> (<own2> | 1)", "<own> <dividing> <divisor>",
    "<own> <dividing> (<T>(s) | 1)", "<own1> <shifting> <own2>", "<own1> <shifting> (<own2> & 15)",
    "<own> <shifting> <count>", "<own> & <divisor>", "-<own>", "~<own>", "abs(<own>)",
    "sign(<own>)", "<own>^<exponent>", "<pairing>(<own1>, <own2>)", "<pairing>(<own1>, <own2>)",
    "where(<c>, <own1>, <own2>)", "clip(<own>, 3, 100)", "<T>(<other>)", "<T>(<other>)", "<T>(<f>)",
    "<T>(<f>)", "<T>(<c>)", "<T>(bit(<own>))", "<T>(<narrow>(<own>))", "<T>(<own> + <other>)",
    "<T>(mul_wide(<narrow>(<own1>), <narrow>(<own2>)) >> <count>)",
    "<T>([3, 1, 4, 1, 5, 9, 2, 6])[i64(<own> & 7)]",
]
ON_ARRAYS = [
    "<T>(arange(len(x)))", "reverse(<own>)", "delay(<own>, <exponent>)", "<T>(cumsum(<own>))",
    "<own1> + <T>(sum(<own2>))", "<T>(fir(<own>, <T>([1, 2, 3])))",
    "map(|v| where(v > <T>(s), v // 3, v * 5), <own>)", "scan(|t, v| t * 3 xor v, <T>(s), <own>)",
]
# A recursion on y, as a function and as a stream. Where x and y are narrow, it invites a table.
RECURSION = """\
def turn(x, y, s) {
  let f = <real>(x) / 2;
  return <b1> <wrapping> <b2> <mask>;
}
def <function>(x: <A>[], s: i64) {
  var y, out = <B>(1), <B>(x);
  for i in 0..len(x) { y = turn(x[i], y, <setting>); out[i] = y; }
  return out;
}
"""
STREAM = """\
stream main(s: i64): <A> -> <B> {
  var y = <B>(1);
  repeat { y = turn(take, y, <setting>); emit y; }
}
"""
RULES = {
    "wrapping": ("+", "-", "*", "&", "|", "xor"),
    "dividing": ("//", "%"),
    "shifting": ("<<", ">>"),
    "comparing": ("<", "<=", "==", "!=", ">", ">="),
    "pairing": ("minimum", "maximum", "add_sat", "sub_sat"),
    "divisor": (1, 2, 3, 7, 8, 64, 100, 127),
    "count": (0, 1, 3, 7, 8, 15, 16, 31, 32, 63, 64, 100),
    "exponent": (0, 1, 2, 3, 5),
    "narrow": ("i8", "u8", "i16", "u16", "i32", "u32"),
    "real": REALS,
    "mask": ("", "& 7", "& 127"),
    "rounding": ("floor", "ceil", "trunc", "rint", "abs", "-"),
    "c": ["x <comparing> 1", "<a1> <comparing> <a2>", "<b> <comparing> <count>", "isnan(<f>)",
          "<f1> <comparing> <f2>", "<c1> & <c2>", "<c1> xor <c2>", "bool(<a>)", "not <c>"],
    "f": ["f", "f", "<real>(<a>)", "<real>(<b>)", "<real>(<f>)", "<rounding>(<f>)", "<f> * 256",
          "<a> / 2", "maximum(<f1>, <f2>)", "where(<c>, <f1>, <f2>)"],
    "result": ("<a>", "<a>", "<b>", "<b>", "<c>", "<f>", "sum(<a>)", "sum(<c>)", "<a>[<c>]",
               "max(concatenate((<b>, <B>([1]))))", "reduce(|t, v| t xor v, <A>(s), <a>)"),
}
LENGTHS = (0, 1, 7, 333)
FLOATS = (0.5, -0.5, 0.6, -0.6, 1.5, 2.5, -2.5, 127.5, -128.5, 255.5, 32767.5, 40000, -40000,
          2.0**31,
          -2.0**31, 2.0**32, 2.0**63, -2.0**63, 2.0**64, 1e30, -1e30, np.inf, -np.inf, np.nan)


def arithmetic(templates):
    """The rules of <a> and <b>."""
    def spelled(template, own, other, leaf):
        return (template.replace("<own", f"<{own}").replace("<other", f"<{other}")
                .replace("<T>", f"<{own.upper()}>").replace("<leaf>", leaf))
    return {names[0]: [spelled(template, *names) for template in templates]
            for names in ("abx", "bay")}


def extremes(numbers, length, element):
    """A mixture of any values, small ones, and those at which arithmetic goes wrong."""
    dtype = DTYPES[element]
    if element in REALS:
        pools = [FLOATS, numbers.integers(-600, 600, 50) / 4, numbers.standard_normal(50) * 1e5]
    else:
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        pools = [[low, low + 1, high - 1, high, high // 2 + 1], numbers.integers(-9, 9, 50),
                 numbers.integers(low, high, 50, dtype)]
    return np.choose(numbers.integers(3, size=length),
                     [numbers.choice(np.array(pool, dtype), length) for pool in pools])


def some_scalar(rng):
    return rng.choice([0, 1, -1, 5, -128, 255, 32768, -2**31, 2**40 + 3])


def on_arrays(rng):
    types = {"x": rng.choice(INTEGERS), "y": rng.choice(INTEGERS), "f": rng.choice(REALS)}
    grammar = Grammar(rng, {**RULES, **arithmetic(ELEMENTWISE + ON_ARRAYS),
                            "A": (types["x"],), "B": (types["y"],)})
    results = [grammar.text("result", rng.randint(1, 3)) for _ in range(rng.randint(1, 3))]
    length = rng.choice([2, 3, 8, 17, 64]) if rng.random() < 0.3 else None
    parameters = "".join(f"{name}: {element}[{length or 'n'}], " for name, element in types.items())
    source = f"def main({parameters}s: i64) {{\n  return {', '.join(results)};\n}}\n"
    numbers = numbers_from(rng)
    input_sets = [{**{name: extremes(numbers, each, element) for name, element in types.items()},
                   "s": some_scalar(rng)} for each in ([length] * 4 if length else LENGTHS)]
    return Trial(source, input_sets, len(results), some_options(rng))


def recursion(rng):
    element, is_stream = rng.choice(["i8", "u8"] * 4 + [*INTEGERS]), rng.random() < 0.5
    function = "whole" if is_stream else "main"
    grammar = Grammar(rng, {**RULES, **arithmetic(ELEMENTWISE), "A": (element,),
                            "B": (rng.choice(["i8", "u8", *INTEGERS]),),
                            "function": (function,), "setting": (rng.choice(["s", 5, -128]),)})
    source = grammar.fill(RECURSION + STREAM * is_stream, depth=rng.randint(1, 3))
    numbers = numbers_from(rng)
    input_sets = [{"in" if is_stream else "x": extremes(numbers, each, element),
                   "s": some_scalar(rng)} for each in LENGTHS]
    return Trial(source, input_sets, options=some_options(rng), evaluated=function,
                 blocks=some_blocks(rng, len(LENGTHS)) if is_stream else ())


def trial(rng):
    return rng.in_turn([on_arrays, recursion])(rng)
