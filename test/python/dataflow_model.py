"""Cyclo-static dataflow graphs: their SDF3 text, random ones, and a self-timed simulation."""

import itertools
import math
import random
from fractions import Fraction
from typing import NamedTuple
from xml.sax.saxutils import quoteattr


class Channel(NamedTuple):
    source: str
    target: str
    given: list
    taken: list
    tokens: int = 0


class Graph(NamedTuple):
    """The first `start_up[actor]` entries of each of an actor's lists happen only once."""

    times: dict
    channels: list
    start_up: dict = {}

    def spell(self, actor, values):
        if isinstance(values, str):
            return values
        once = self.start_up.get(actor, 0)
        return ";".join(",".join(map(str, part)) for part in (values[:once], values[once:]) if part)

    def xml(self):
        """One element to a line. Channel n is called cn."""
        ports = {actor: [] for actor in self.times}
        channels = []
        for n, (source, target, given, taken, tokens) in enumerate(self.channels):
            ports[source] += [f'<port name="o{n}" type="out" rate="{self.spell(source, given)}"/>']
            ports[target] += [f'<port name="i{n}" type="in" rate="{self.spell(target, taken)}"/>']
            channels += [f'<channel name="c{n}" srcActor={quoteattr(source)} srcPort="o{n}" '
                         f'dstActor={quoteattr(target)} dstPort="i{n}" initialTokens="{tokens}"/>']
        lines = ['<sdf3 type="csdf" version="1.0"><applicationGraph name="g"><csdf name="g">']
        for actor in self.times:
            lines += [f'<actor name={quoteattr(actor)} type="t">', *ports[actor], "</actor>"]
        lines += [*channels, "</csdf><csdfProperties>"]
        lines += [f'<actorProperties actor={quoteattr(actor)}><processor type="p" default="true">'
                  f'<executionTime time="{self.spell(actor, times)}"/></processor>'
                  "</actorProperties>" for actor, times in self.times.items()]
        return "\n".join([*lines, "</csdfProperties></applicationGraph></sdf3>\n"])

    def bounded(self, sizes):
        """With a channel of free room against each one whose size is not None."""
        room = [Channel(c.target, c.source, c.taken, c.given, size - c.tokens)
                for c, size in zip(self.channels, sizes) if size is not None]
        return self._replace(channels=self.channels + room)

    def for_ever(self, actor, values):
        once = self.start_up.get(actor, 0)
        return itertools.chain(values[:once], itertools.cycle(values[once:]))


def start_times(graph, firings):
    """When each actor starts its firings, up to the given number, if all start as early as they
    can. A channel is a queue of the times at which its tokens arrive."""
    queues = [[0] * channel.tokens for channel in graph.channels]
    heads = [0] * len(queues)
    starts = {actor: [] for actor in graph.times}

    def behave(actor):
        """Yields whether it has fired."""
        inputs = [(n, graph.for_ever(actor, c.taken))
                  for n, c in enumerate(graph.channels) if c.target == actor]
        outputs = [(n, graph.for_ever(actor, c.given))
                   for n, c in enumerate(graph.channels) if c.source == actor]
        now = 0
        for time in itertools.islice(graph.for_ever(actor, graph.times[actor]), firings[actor]):
            for n, rates in inputs:
                first, heads[n] = heads[n], heads[n] + next(rates)
                while len(queues[n]) < heads[n]:
                    yield False
                now = max([now, *queues[n][first:heads[n]]])
            starts[actor].append(now)
            for n, rates in outputs:
                queues[n] += [now + time] * next(rates)
            yield True

    actors = [behave(actor) for actor in graph.times]
    while sum(len(list(itertools.takewhile(bool, actor))) for actor in actors):
        pass
    return starts


def simulated_period(graph, repetitions, iterations=100):
    """The time of an iteration once the start times have come to repeat. None for a deadlock."""
    each = {actor: repetitions[actor] * (len(times) - graph.start_up.get(actor, 0))
            for actor, times in graph.times.items()}
    # Start-up phases may keep one actor many iterations behind another.
    margin = iterations if graph.start_up else 0
    starts = start_times(graph, {actor: each[actor] * (iterations + margin) for actor in each})
    if any(len(starts[actor]) < each[actor] * iterations for actor in each):
        return None
    periods = []
    for actor in each:
        marks = starts[actor][::each[actor]][iterations // 2:iterations]
        for span in range(1, len(marks) // 2):
            gaps = {later - earlier for earlier, later in zip(marks, marks[span:])}
            if len(gaps) == 1:
                periods.append(Fraction(gaps.pop(), span))
                break
        else:
            return simulated_period(graph, repetitions, iterations * 4)
    return max(periods)


def split(rng, total, parts):
    cuts = sorted(rng.randint(0, total) for _ in range(parts - 1))
    return [after - before for before, after in zip([0, *cuts], [*cuts, total])]


def random_graph(seed, counts=(1, 1, 2, 3, 4, 6)):
    """A connected, consistent graph and its repetitions. It may deadlock."""
    rng = random.Random(seed)
    actors = "abcdef"[:rng.randint(2, 6)]
    most_phases, least_time = rng.choice([1, 2, 4]), rng.choice([0, 1, 1])
    share_of_loops, has_start_up = rng.choice([0, 0.5, 1]), rng.random() < 0.2
    repetitions = {actor: rng.choice(counts) for actor in actors}
    phases = {actor: rng.randint(1, most_phases) for actor in actors}
    start_up = {actor: rng.randint(0, 2) for actor in actors} if has_start_up else {}

    def rates(actor, total):
        once = [rng.randint(0, 3) for _ in range(start_up.get(actor, 0))]
        return once + split(rng, total // repetitions[actor], phases[actor])

    pairs = [(rng.choice(actors[:n]), actors[n]) for n in range(1, len(actors))]
    pairs += [(rng.choice(actors), rng.choice(actors)) for _ in range(rng.randint(1, 5))]
    channels = []
    for source, target in pairs:
        total = math.lcm(repetitions[source], repetitions[target]) * rng.randint(1, 3)
        tokens = rng.randint(total // 3, 2 * total) if source >= target else rng.choice([0, 0, 1])
        channels += [Channel(source, target, rates(source, total), rates(target, total), tokens)]
    times = {actor: [rng.randint(least_time, 9)
                     for _ in range(start_up.get(actor, 0) + phases[actor])] for actor in actors}
    for actor in actors:
        if rng.random() < share_of_loops:
            ones = [1] * len(times[actor])
            channels += [Channel(actor, actor, ones, ones, rng.choice([1, 1, 1, 2]))]
    common = math.gcd(*repetitions.values())
    return Graph(times, channels, start_up), {a: n // common for a, n in repetitions.items()}
