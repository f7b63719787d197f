"""Seeded random dataflow graphs, each with its meaning in Python.

Every actor stirs the tokens that it consumes into its state, and produces tokens from that, so any
token that is lost, repeated or out of order shows in the output. The model has unbounded queues.
"""

import math
import random
from dataclasses import dataclass, field

from generator.trial import Trial, numbers_from

MODULUS = 10007


@dataclass
class Port:
    rates: list  # by phase
    has_p: bool
    channel: "Channel"
    is_single: bool = False

    def rate(self, phase, p):
        return self.rates[phase] * (p if self.has_p else 1)

    def declaration(self, word, name):
        rate = f"{self.rates[0]} * p" if self.has_p else str(self.rates)
        return f"{word} {name}: i64{'' if self.is_single else ' rate ' + rate};"


@dataclass
class Channel:
    initial: list = field(default_factory=list)
    source: str = ""
    target: str = ""


@dataclass
class Actor:
    name: str
    cycles: int  # in an iteration, times p if it has that
    has_p: bool
    phases: int
    has_state: bool
    inputs: list = field(default_factory=list)
    outputs: list = field(default_factory=list)

    @property
    def uses_p(self):
        return self.has_p or any(port.has_p for port in self.inputs + self.outputs)

    def source(self, values):
        """With `values`, it sets p to one of them in the first firing of each iteration."""
        period = self.cycles * self.phases
        lines = [f"sets p in {values} every {period};"] if values else []
        lines += [port.declaration("in", f"x{i}") for i, port in enumerate(self.inputs)]
        lines += [port.declaration("out", f"y{i}") for i, port in enumerate(self.outputs)]
        terms = [f"{i + 2} * x{i}" if port.is_single
                 else f"{i + 2} * sum(x{i} * arange(1, len(x{i}) + 1))"
                 for i, port in enumerate(self.inputs)]
        lines += [f"time {[10] * self.phases};"] * (self.phases > 1)
        lines += ["var s = 1;", "var n = 0;", "fire {",
                  f"let h = ({' + '.join(['3 * s', 'phase', *terms])}) % {MODULUS};"]
        lines += ["s = h;"] * self.has_state
        if values:
            lines += [f"if n == 0 {{ p = {values}[h % {len(values)}]; }} n = (n + 1) % {period};"]
        for i, port in enumerate(self.outputs):
            length = f"{port.rates[0]} * p" if port.has_p else f"len(y{i})"
            lines += [f"y{i} = h + {i}" + (";" if port.is_single else f" + arange({length});")]
        takes_p = self.uses_p and not values
        return f"actor {self.name}({'p' * takes_p}) {{\n  " + "\n  ".join(lines) + " }\n}\n"


class Graph:
    """Actor 0 sets the parameter, if there is one. The inputs are x0, x1 and so on."""

    def __init__(self, seed, most_actors=6):
        rng = self.rng = random.Random(seed)
        self.values = rng.choice([None, None, [1, 2, 3], [2, 5], list(range(1, 12))])
        self.actors = [Actor(f"a{i}", rng.randint(1, 3),
                             bool(self.values and i and rng.random() < 0.4),
                             rng.choice([1, 1, 1, 2, 3, 9]), rng.random() < 0.6)
                       for i in range(rng.randint(2, most_actors))]
        self.channels, self.inputs, self.outputs = [], [], []
        for i, actor in enumerate(self.actors[1:], 1):
            for earlier in rng.sample(self.actors[:i], min(i, rng.choice([1, 1, 2]))):
                self.connect(earlier, actor, rng.choice([0, 0, 0, 1, 4]))
        for _ in range(rng.choice([0, 0, 1, 2])):
            first, last = sorted(rng.choices(range(1, len(self.actors)), k=2))
            self.connect(self.actors[last], self.actors[first], None)
        for actor in [self.actors[0]] + rng.sample(self.actors, rng.random() < 0.3):
            self.inputs.append(self.add_channel(source=f"x{len(self.inputs)}"))
            self.add_port(actor, "inputs", self.inputs[-1], actor.phases * rng.randint(1, 2), False)
        for actor in self.actors:
            if not actor.outputs or actor is self.actors[-1] or rng.random() < 0.2:
                self.outputs.append(self.add_channel(target=f"y{len(self.outputs)}"))
                self.add_port(actor, "outputs", self.outputs[-1], rng.randint(1, 3), False)

    def add_channel(self, **ends):
        self.channels.append(Channel(**ends))
        return self.channels[-1]

    def add_port(self, actor, side, channel, tokens, has_p):
        """`tokens` is for a cycle of phases."""
        rates = [tokens // actor.phases] * actor.phases
        if not has_p and (tokens % actor.phases or self.rng.random() < 0.5):
            cuts = sorted(self.rng.choices(range(tokens + 1), k=actor.phases - 1))
            rates = [b - a for a, b in zip([0, *cuts], [*cuts, tokens])]
        ports = getattr(actor, side)
        if side == "inputs":
            channel.target = f"{actor.name}.x{len(ports)}"
        else:
            channel.source = f"{actor.name}.y{len(ports)}"
        is_single = set(rates) == {1} and not has_p and self.rng.random() < 0.7
        ports.append(Port(rates, has_p, channel, is_single))

    def connect(self, source, target, initial):
        """A channel that leads back has the tokens of an iteration."""
        has_p = source.has_p or target.has_p or bool(self.values and self.rng.random() < 0.2)
        ends = [(source, "outputs"), (target, "inputs")]
        tokens = math.lcm(*(actor.cycles * (actor.phases if has_p else 1) for actor, _ in ends))
        if initial is None:
            initial = tokens * (max(self.values) if has_p else 1)
        channel = self.add_channel(initial=[self.rng.randrange(100) for _ in range(initial)])
        for actor, side in ends:
            self.add_port(actor, side, channel, tokens // actor.cycles, has_p and not actor.has_p)

    def source(self):
        head, *others = self.actors
        lines = [f"in {channel.source}: i64;" for channel in self.inputs]
        lines += [f"out {channel.target}: i64;" for channel in self.outputs]
        lines += ["let a0 = a0();"]
        lines += [f"let {a.name} = {a.name}({'a0.p' * a.uses_p});" for a in others]
        lines += [f"{c.source} >>> {f'initial({c.initial}) >>> ' * bool(c.initial)}{c.target};"
                  for c in self.channels]
        actors = head.source(self.values) + "".join(actor.source(None) for actor in others)
        return actors + "graph main() {\n  " + "\n  ".join(lines) + "\n}\n"

    def run(self, inputs):
        """The tokens of each output, for a list of tokens at each input."""
        queues = {id(channel): list(channel.initial) for channel in self.channels}
        for channel, tokens in zip(self.inputs, inputs):
            queues[id(channel)] = [int(token) for token in tokens]
        sent = []
        runners = [self._firings(actor, queues, sent) for actor in self.actors]
        while any([next(runner) for runner in runners]):
            pass
        return [queues[id(channel)] for channel in self.outputs]

    def _firings(self, actor, queues, sent):
        """Yields whether it could fire."""
        sets_p = self.values and actor is self.actors[0]
        state, p, iteration = 1, 1, 0
        while True:
            while actor.uses_p and not sets_p and len(sent) <= iteration:
                yield False
            if actor.uses_p and not sets_p:
                p = sent[iteration]
            firings = actor.cycles * actor.phases * (p if actor.has_p else 1)
            for firing in range(firings):
                phase = firing % actor.phases
                while any(len(queues[id(x.channel)]) < x.rate(phase, p) for x in actor.inputs):
                    yield False
                h = 3 * state + phase
                for i, x in enumerate(actor.inputs):
                    queue = queues[id(x.channel)]
                    h += (i + 2) * sum(k * t for k, t in enumerate(queue[:x.rate(phase, p)], 1))
                    del queue[:x.rate(phase, p)]
                h %= MODULUS
                state = h if actor.has_state else state
                p = self.values[h % len(self.values)] if sets_p and firing == 0 else p
                for i, y in enumerate(actor.outputs):
                    queues[id(y.channel)] += [h + i + k for k in range(y.rate(phase, p))]
                if sets_p and firing == firings - 1:
                    sent.append(p)
                yield True
            iteration += 1


def trial(rng):
    graph, numbers = Graph(rng.getrandbits(32), most_actors=3), numbers_from(rng)
    input_sets = [{f"x{i}": numbers.integers(100, size=rng.randrange(most))
                   for i in range(len(graph.inputs))} for most in (1, 20, 500)]
    return Trial(graph.source(), input_sets, len(graph.outputs),
                 (f"cores={rng.choice([1, 1, 2])}",), evaluated=None,
                 expected=[graph.run(inputs.values()) for inputs in input_sets])
