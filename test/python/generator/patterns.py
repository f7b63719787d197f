"""Nests of patterns, some of which become graphs. Values are small whole numbers, so all is exact.

    s  scalar    v  vector as long as x    u  vector of any length    m  matrix
"""

from generator.grammar import Grammar
from generator.trial import Trial, numbers_from, some_options, whole_numbers

PRELUDE = """\
def small(a) { return a % 7 - 3; }
def orbit(a) {
  var v, turns = abs(a), <T>(0);
  while v > 1 { v = v // 2; turns += 1; }
  return turns;
}
"""
RULES = {
    "digit": (0, 1, 2, 3),
    "width": (1, 2, 3, 4, 6),
    "unary": ("|e| e + <digit>", "|e| small(e * e)", "|e| c - e", "abs", "orbit",
              "|e| small(e * <s>)", "|e| where(e > 0, e, <T>(1))", "|e| w[i64(e) % 3]"),
    # Those that may run in any order, and those that look much the same but must not.
    "binary": ("add", "add", "maximum", "minimum", "|t, e| t + e", "|t, e| t + abs(e)",
               "|t, e| e - t",
               "|t, e| t - e", "|t, e| small(2 * t + e)", "|t, e| maximum(t, e) - 1", "|t, e| e",
               "|t, e| maximum(-t, e)", "|t, e| t + c"),
    "start": ("<T>(<digit>)", "c"),
    "s": ["c", "small(reduce(<binary>, <start>, <u>))", "small(reduce(<binary>, <start>, <v>))",
          "small(reduce(<binary>, <start>, map(<unary>, <v>)))",
          "small(reduce(add, <start>, map(|p| p.0 * p.1, zip(<v1>, <v2>))))",
          "reduce(|t, e| where(e == 0, t, e), <start>, <v>, associative = true)",
          "reduce(|t, e| (t + e) % 5, <T>(0), <v>, associative = true, commutative = true)",
          "small(reduce(|t, e| (t.0 + e, maximum(t.1, e)), (<start1>, <start2>), <v>).<bit>)",
          "small(reduce(|t, e| (t.1, t.0 + e), (<start1>, <start2>), <v>).<bit>)",
          "iterate(<digit>, |t| small(t * 2 + 1), <s>)"],
    "bit": (0, 1),
    "v": ["x", "y", "map(<unary>, <v>)", "map(<unary1>, map(<unary2>, <v>))", "reverse(<v>)",
          "map(|p| p.0 - p.1, zip(<v1>, map(<unary>, <v2>)))",
          "small(scan(<binary>, <start>, <v>))",
          "map(|p| p.0 + p.1, map(|e| (e, 1 - e), <v>))", "join(split(<width>, <v>))",
          "join(map(|row| map(<unary>, row), split(<width>, <v>)))",
          "join(transpose(split(<width>, <v>)))", "iterate(<turns>, |t| map(<unary>, t), <v>)",
          "join(map(|row| small(scan(<binary>, row[0], row)), split(<width>, <v>)))",
          "<v> - map(<unary>, <v>)", "<v> + <s>"],
    "turns": ("<digit>", "i64(abs(c))"),
    "u": ["<v>", "<v>[<digit>:]", "join(<m>)", "map(<unary>, <u>)",
          "map(|row| small(reduce(<binary>, <start>, row)), <m>)",
          "map(|row| small(reduce(add, 0, map(|p| p.0 * p.1, zip(row, w)))), "
          "slide(3, <width>, <u>))"],
    "m": ["split(<width>, <v>)", "slide(<width1>, <width2>, <u>)", "transpose(<m>)",
          "map(|row| map(<unary>, row), <m>)", "map(|e| e - w, <u>)", "map(reverse, <m>)",
          "split(<width>, join(split(<width>, <v>)))",
          "split(<width1>, join(split(<width2>, <v>)))",
          "small(scan(|t, row| t - row, w, split(3, <v>)))"],
    "result": ("<s>", "<v>", "<v>", "<u>", "<m>", "map(<unary>, <v>)",
               "reduce(<binary>, <start>, map(<unary>, <v>)) % 64",
               "map(|p| p.0 - p.1, zip(<v1>, <v2>))"),
}
# More of <u>. They lead to arrays that are empty or of open length, which a graph does not allow.
SHRINKING = ["iterate(<bit> + 1, |t| map(|row| row[0] - row[1], slide(2, 2, t)), <u>)",
             "iterate(<turns>, |t| t[1:], <u>)",
             "small(reduce(|t, row| t + row, w, slide(3, <width>, <u>)))"]


def trial(rng):
    element = rng.choice(["f32", "f64", "i32", "i64"])
    cores = rng.in_turn([3, 0, 2, 0, 0, 4, 0, 1, 0])
    grammar = Grammar(rng, {**RULES, "T": (element,), "u": RULES["u"] + SHRINKING * (not cores)})
    results = [grammar.text("result", rng.choice([1, 2, 2])) for _ in range(rng.choice([1, 1, 2]))]
    # Every width divides these.
    length = rng.choice([48, 60, 132] if cores else [12, 24, 60] + [None] * 6)
    signal = f"{element}[{length or 'n'}]"
    source = (f"{grammar.fill(PRELUDE)}def main(x: {signal}, y: {signal}, w: {element}[3], "
              f"d: {element}[2]) {{\n  let c = d[0];\n  return {', '.join(results)};\n}}\n")
    numbers = numbers_from(rng)
    input_sets = [{name: whole_numbers(numbers, size, element)
                   for name, size in zip("xywd", (each, each, 3, 2))}
                  for each in ([length] * 2 if length else [0, 12, 36, 444])]
    options = (f"cores={cores}",) if cores else some_options(rng)
    return Trial(source, input_sets, len(results), options)
