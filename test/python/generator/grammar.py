"""Text from templates. A hole such as <v> takes text of that kind.

Holes of one name in a template get the same text, so <v1> and <v2> are two of a kind.
"""

import re


def filled(template, text_for):
    """Replaces each hole by what `text_for` gives for its kind."""
    texts = {}

    def replace(hole):
        if hole[0] not in texts:
            texts[hole[0]] = text_for(hole[1])
        return texts[hole[0]]

    return re.sub(r"<([a-zA-Z]+)\d?>", replace, template)


class Grammar:
    """Rules map kinds to alternatives, or to a function of the random generator.

    The alternatives in a list are expressions that may nest, and the first leads soonest to an end.
    Those in a tuple are any text, and cost no depth.
    """

    def __init__(self, rng, rules):
        self.rng, self.rules = rng, rules

    def text(self, kind, depth):
        rule = self.rules[kind]
        if callable(rule):
            return str(rule(self.rng))
        if isinstance(rule, tuple):
            return self.fill(str(self.rng.choice(rule)), depth)
        if depth <= 0:
            return self.fill(rule[0])
        return f"({self.fill(self.rng.choice(rule), depth - 1)})"

    def fill(self, template, depth=0):
        return filled(template, lambda kind: self.text(kind, depth))


def indented(source):
    lines, depth = [], 0
    for line in map(str.strip, source.splitlines()):
        depth -= line.startswith("}")
        lines.append(f"{'  ' * depth}{line}\n")
        depth += line.endswith("{")
    return "".join(lines)
