"""Plain loops over small fixed arrays, which invite `synthesize` and `small-arrays`.

Values are small whole numbers, so sums are exact in any order.
"""

from generator.grammar import Grammar, indented
from generator.trial import Trial, numbers_from, some_options, whole_numbers

# a is R by K, b is K by C, and out is R by C.
RULES = {
    "left": ("a[i, k]", "a[i, k]", "a[i, k]", "a[<R> - 1 - i, k]", "a[i, (k + j) % <K>]", "a[0, k]",
             "(a[i, k] - a[i, 0])", "<digit>"),
    "right": ("b[k, j]", "b[k, j]", "b[k, j]", "b[<K> - 1 - k, j]", "b[k, (i + j) % <C>]",
              "a[i, k]", "(k - j)", "abs(b[k, j])"),
    "digit": (1, 2, -3),
    "sign": ("+", "+", "-"),
    "term": ("<left> * <right>", "<left> * <right>", "<left1> * <right1> - <left2> * <right2>",
             "<left> + <right>"),
    "test": ("k <= i", "k != j", "i + k >= j", "(i + j + k) % 2 == 0", "a[i, k] > 0"),
    "update": ("out[i, j] <sign>= <term>;", "out[i, j] <sign>= <term>;", "out[i, 0] += <term>;",
               "if <test> {\nout[i, j] <sign>= <term>;\n}", "out[i, j] = <term> - out[i, j];",
               "if j + k < <C> {\nout[i, j + k] += a[i, k] * b[0, j];\n}"),
    "nest": ("for i in 0..<R> {\nfor j in 0..<C> {\nfor k in 0..<K> {\n<update>\n}\n}\n}",
             "for k in 0..<K> {\nfor i in 0..<R> {\nfor j in 0..<C> {\n<update>\n}\n}\n}",
             "for j in 0..<C> {\nfor i in 0..<R> {\n"
             "for k in 0..minimum(i + 1, <K>) {\n<update>\n}\n}\n}",
             "out <sign>= a @ b;", "out += (b.T @ a.T).T;", "out += a[:, :1] * b[-1];",
             "out += convolve2d(a @ b, [[1, 2], [-1, <digit>]], \"same\");"),
    "last": ("out", "out", "out", "out.T", "out[::-1, ::2]", "sum(out, axis = 0)", "out @ b.T",
             "ravel(out)[[1, 0, -1, 1]]"),
}


def trial(rng):
    element = rng.choice(["f32", "f32", "f64", "f64", "i32", "cf32"])
    sizes = {name: rng.choice([1, 2, 2, 3, 3, 4, 4, 5, 8]) for name in "RKC"}
    rules = {**RULES, **{name: (size,) for name, size in sizes.items()}}
    if element == "cf32":
        rules["right"], rules["test"] = RULES["right"][:-1], RULES["test"][:-1]
    nests = "<nest1>\n" + rng.choice(["", "", "<nest2>\n"])
    source = Grammar(rng, rules).fill(
        f"def main(a: {element}[<R>, <K>], b: {element}[<K>, <C>]) {{\n"
        f"var out: {element}[<R>, <C>];\n{nests}return <last>;\n}}\n")
    numbers = numbers_from(rng)
    shapes = {"a": (sizes["R"], sizes["K"]), "b": (sizes["K"], sizes["C"])}
    input_sets = [{name: whole_numbers(numbers, shape, element) for name, shape in shapes.items()}
                  for _ in range(2)]
    return Trial(indented(source), input_sets, options=some_options(rng))
