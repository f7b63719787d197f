"""Seeded random stream programs, each with its meaning in Python.

A stage means a generator that yields TAKE to receive an item, and a number to emit it. Every stage
has a scalar `s` and an array `h`, which its statements stir and emit, so that any item that is
lost, repeated or out of order shows in the output.
"""
from dataclasses import dataclass
from typing import Callable

import numpy as np

from generator.trial import Trial, numbers_from, some_blocks, some_options

TAKE = object()
MASK = 0xFFFF


class InputEnded(Exception):
    pass


class CheckFailed(Exception):
    pass


@dataclass
class Code:
    text: str
    run: Callable  # a generator function; of a statement, it takes the stage's variables


@dataclass
class Variables:
    s: int
    h: list


def take():
    item = yield TAKE
    if item is None:
        raise InputEnded
    return item


def pipe(producer, consumer):
    """The consumer runs, and the producer only when it takes."""
    reply, has_ended = None, False
    try:
        while True:
            request = consumer.send(reply)
            reply = None
            if request is not TAKE:
                yield request
            elif not has_ended:
                try:
                    reply = next(producer)
                    while reply is TAKE:
                        reply = producer.send((yield TAKE))
                except InputEnded:
                    reply, has_ended = None, True
    except StopIteration as end:
        return end.value


def outputs(stage, items, limit):
    """What a stage emits for some items, and whether a check failed. None if it emits too much."""
    items, emitted, reply = iter(items), [], None
    try:
        while len(emitted) <= limit:
            request = stage.send(reply)
            reply = next(items, None) if request is TAKE else emitted.append(request)
    except (InputEnded, CheckFailed, StopIteration) as end:
        return emitted, isinstance(end, CheckFailed)
    return None


def stirred(s, x):
    return (s * 31 + x) & MASK


def one_take():
    def run(v):
        v.s = stirred(v.s, (yield from take()))
    return Code(f"s = (s * 31 + take) & {MASK};", run)


def many_takes(n):
    def run(v):
        items = []
        for _ in range(n):
            items.append((yield from take()))
        v.s = stirred(v.s, sum(x * (i + 1) for i, x in enumerate(items)))
    return Code(f"s = (s * 31 + sum((takes {n}) * (arange({n}) + 1))) & {MASK};", run)


def one_emit():
    def run(v):
        yield v.s ^ v.h[0]
    return Code("emit s xor h[0];", run)


def many_emits(n):
    def run(v):
        for i in range(n):
            yield v.s + i
    return Code(f"emits s + arange({n});", run)


def emits_by_data():
    def run(v):
        yield from v.h[:v.s & 3]
    return Code("emits h[:s & 3];", run)


def shift():
    def run(v):
        v.h = v.h[1:] + [v.s]
        v.s = stirred(v.s, v.h[0])
        yield from ()
    return Code(f"h[0:2] = h[1:3]; h[2] = s; s = (s * 31 + h[0]) & {MASK};", run)


def check():
    def run(v):
        if v.s % 499 == 7:
            raise CheckFailed
        yield from ()
    return Code('require(s % 499 != 7, "unlucky");', run)


def sequence(parts):
    def run(v):
        for part in parts:
            yield from part.run(v)
    return Code(" ".join(part.text for part in parts), run)


def counted(text, count, body):
    def run(v):
        for i in range(count(v)):
            v.s = stirred(v.s, i)
            yield from body.run(v)
    return Code(f"for i in 0..{text} {{ s = (s * 31 + i) & {MASK}; {body.text} }}", run)


def branch(first, second):
    def run(v):
        yield from (first if v.s & 4 else second).run(v)
    return Code(f"if s & 4 != 0 {{ {first.text} }} else {{ {second.text} }}", run)


def search(body):
    step = sequence([one_take(), body])

    def run(v):
        while v.s & 3:
            yield from step.run(v)
    return Code(f"while s & 3 != 0 {{ {step.text} }}", run)


class Generator:
    def __init__(self, rng, most_stages, phase_chance):
        self.random, self.most_stages, self.phase_chance = rng, most_stages, phase_chance
        self.may_fail = rng.random() < 0.3
        self.declarations = []

    def items(self, one, many):
        return one() if self.random.random() < 0.6 else many(self.random.choice([0, 1, 2, 3, 5, 8]))

    def constant_statement(self, depth):
        kind = self.random.random()
        if kind < 0.3:
            return self.items(one_take, many_takes)
        if kind < 0.6:
            return self.items(one_emit, many_emits)
        if kind < 0.67 and self.may_fail:
            return check()
        if kind < 0.75 or depth > 1:
            return shift()
        body = self.block(self.constant_statement, depth + 1)
        if kind < 0.9:
            count = self.random.choice([0, 1, 2, 3, 9])
            return counted(count, lambda v: count, body)
        return branch(body, sequence([shift(), body]))

    def any_statement(self, depth):
        kind = self.random.random()
        if kind < 0.5 or depth > 1:
            return self.constant_statement(depth)
        if kind < 0.6:
            return emits_by_data()
        if kind < 0.7:
            return branch(*(self.block(self.any_statement, depth + 1) for _ in range(2)))
        if kind < 0.78:
            return search(self.block(self.any_statement, depth + 1))
        if kind < 0.9:
            return counted("(s & 15)", lambda v: v.s & 15, self.round(self.constant_statement, 1))
        return self.phase(depth + 1)

    def block(self, statement, depth, most=2):
        return sequence([statement(depth) for _ in range(self.random.randint(1, most))])

    def round(self, statement, depth):
        """Some statements, among which are a take and an emit, mostly in that order."""
        parts = [one_take(), one_emit()]
        if self.random.random() < 0.15:
            parts.reverse()
        for _ in range(self.random.choice([0, 0, 1, 2, 3])):
            parts.insert(self.random.randint(0, len(parts)), statement(depth))
        return sequence(parts)

    def declare(self, body, returns, run):
        name, seed = f"stage{len(self.declarations)}", self.random.randint(0, 99)
        self.declarations.append(
            f"stream {name}(): i64 -> i64{returns} {{\n"
            f"  var s = {seed};\n  var h: i64[3];\n  {body}\n}}\n")
        return Code(f"{name}()", lambda: run(Variables(seed, [0, 0, 0])))

    def transformer(self, depth, body=None):
        is_constant = self.random.random() < 0.75
        body = body or self.round(self.constant_statement if is_constant else self.any_statement,
                                  depth)
        last = sequence([one_emit(), emits_by_data()]) if self.random.random() < 0.3 else None

        def run(v):
            try:
                while True:
                    yield from body.run(v)
            except InputEnded:
                yield from last.run(v) if last else ()
                raise
        ending = f" finally {{ {last.text} }}" if last else ""
        return self.declare(f"repeat {{ {body.text} }}{ending}", "", run)

    def computer(self, depth):
        count = self.random.choice([1, 2, 7, 20])
        body = counted(count, lambda v: count, self.round(self.any_statement, depth + 1))

        def run(v):
            yield from body.run(v)
            return v.s
        return self.declare(f"{body.text} return s;", " returns i64", run)

    def join(self, stages):
        if len(stages) == 1:
            return stages[0]
        cut = self.random.randint(1, len(stages) - 1)
        left, right = self.join(stages[:cut]), self.join(stages[cut:])
        operator = "|>>>|" if self.random.random() < 0.1 else ">>>"
        return Code(f"({left.text} {operator} {right.text})", lambda: pipe(left.run(), right.run()))

    def phase(self, depth):
        """A pipeline with a computer somewhere in it, whose result stirs the caller."""
        stages = [self.transformer(depth + 1) for _ in range(self.random.randint(0, 2))]
        stages.insert(self.random.randint(0, len(stages)), self.computer(depth))
        pipeline = self.join(stages)

        def run(v):
            v.s = stirred(v.s, (yield from pipeline.run()))
        name = f"r{len(self.declarations)}"
        return Code(f"let {name} = {pipeline.text}; s = (s * 31 + {name}) & {MASK};", run)

    def program(self):
        stages = [self.transformer(0) for _ in range(self.random.randint(1, self.most_stages))]
        if self.random.random() < self.phase_chance:
            phases = self.transformer(0, sequence([one_take(), self.phase(0), one_emit()]))
            stages[self.random.randrange(len(stages))] = phases
        pipeline = self.join(stages)
        main = f"stream main(): i64 -> i64 bound 0, {MOST_OUTPUTS} {{ {pipeline.text}; }}\n"
        return Code("".join(self.declarations) + main, pipeline.run)


MOST_OUTPUTS = 50000


def case_for(pipeline, items):
    """As many of the items as do not give too much, what they give, and whether a check fails."""
    while not (outcome := outputs(pipeline.run(), items.tolist(), MOST_OUTPUTS)):
        items = items[:len(items) // 4]
    return items, *outcome


def trial(rng):
    pipeline, numbers = Generator(rng, most_stages=2, phase_chance=0.1).program(), numbers_from(rng)
    cases = [case_for(pipeline, numbers.integers(0, 1000, length)) for length in (0, 1, 23, 200)]
    return Trial(pipeline.text, [{"in": items} for items, _, _ in cases],
                 options=some_options(rng, "disable=coalesce", "disable=stream-fusion"),
                 evaluated=None, blocks=some_blocks(rng, len(cases)),
                 expected=[None if fails else [np.int64(emitted)] for _, emitted, fails in cases])
