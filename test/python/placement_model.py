"""Random graphs and platforms, the period of a placement as the manual defines it, and the least
period by trying them all. Every actor fires once in an iteration."""

import collections
import math
import random
import re

from dataflow_model import Channel, Graph

OPERATIONS = ("fft", "deframe", "other")


def random_problem(seed):
    """A graph, the operation of each actor, and a platform."""
    rng = random.Random(seed)
    actors = "abcdefgh"[:rng.randint(5, 8)]
    pairs = [(rng.choice(actors[max(n - 2, 0):n]), actors[n]) for n in range(1, len(actors))]
    pairs += [tuple(sorted(rng.sample(actors, 2))) for _ in range(rng.randint(0, 2))]
    rates = [rng.choice([16, 200, 900, 3000]) for _ in pairs]
    channels = [Channel(*pair, [rate], [rate]) for pair, rate in zip(pairs, rates)]
    has_feedback = seed % 3 == 0
    if has_feedback:
        channels += [Channel(actors[-1], actors[0], [4], [4], 4 * rng.randint(1, 2))]
    graph = Graph({actor: [rng.randint(50, 1000)] for actor in actors}, channels)
    places = rng.sample([[x, y] for x in range(3) for y in range(2)], 4)
    cores = [{"name": f"dsp{n}", "kind": "dsp", "at": places[n], "speed": rng.choice([0.5, 1, 2]),
              "memory": rng.choice([9000, 40000])} for n in range(3)]
    chains = [["fft"]] if has_feedback else [["fft"], ["fft", "deframe"]]
    cores += [{"name": "ofdm", "kind": "accelerator", "at": places[3],
               "chains": [{"operations": chain, "per_firing": 40, "per_token": 0.125}
                          for chain in chains]}]
    platform = {"version": 1, "clock": 1e8, "cores": cores, "limits": {"inputs": 3, "outputs": 3},
                "mesh": {"width": 3, "height": 2, "per_flit": rng.choice([0.5, 1, 2])}}
    return graph, {actor: rng.choice(OPERATIONS) for actor in actors}, platform


def typed_xml(graph, operations):
    return re.sub(r'name="(\w+)" type="t"',
                  lambda found: f'name="{found[1]}" type="{operations[found[1]]}"', graph.xml())


def route(source, target):
    """The links between two places: along x, then along y."""
    (x, y), links = source, []
    while [x, y] != target:
        step = ((x + (1 if x < target[0] else -1), y) if x != target[0]
                else (x, y + (1 if y < target[1] else -1)))
        links.append(((x, y), step))
        x, y = step
    return links


def paths(graph, source, target):
    """Those without initial tokens, as lists of actors."""
    if source == target:
        return [[source]]
    return [[source, *rest] for c in graph.channels if c.source == source and not c.tokens
            for rest in paths(graph, c.target, target)]


def period(graph, platform, groups):
    """Of a list of (actors, core). Infinite if that does not fit."""
    loads, memory, ports = (collections.Counter() for _ in range(3))
    times, homes = {}, {}
    for actors, core in groups:
        if "chains" in core:
            tokens = (sum(c.taken[0] for c in graph.channels if c.target == actors[0])
                      or sum(c.given[0] for c in graph.channels if c.source == actors[0]))
            time = core["chains"][0]["per_firing"] + core["chains"][0]["per_token"] * tokens
        else:
            time = graph.times[actors[0]][0] / core["speed"]
        loads[core["name"]] += time
        for actor in actors:
            times[actor], homes[actor] = time / len(actors), core
    for c in graph.channels:
        source, target = homes[c.source], homes[c.target]
        memory[source["name"]] += c.given[0]
        memory[target["name"]] += c.taken[0] + c.tokens
        if source is not target:
            ends = [("from", source["name"]), ("to", target["name"])]
            flits = math.ceil(c.given[0] / 4)
            for end in ends:
                ports[end] += 1
            for link in ends + route(source["at"], target["at"]):
                loads[link] += (flits + math.ceil(flits / 8)) * platform["mesh"]["per_flit"]
    if (max(ports.values(), default=0) > platform["limits"]["inputs"]
            or any(memory[c["name"]] > c.get("memory", math.inf) for c in platform["cores"])):
        return math.inf
    cycles = [sum(times[actor] for actor in path) * c.given[0] / c.tokens
              for c in graph.channels if c.tokens for path in paths(graph, c.target, c.source)]
    return max([*loads.values(), *cycles])


def least_period(graph, operations, platform):
    *dsps, ofdm = platform["cores"]
    options = [((actor,), core) for actor in graph.times for core in dsps]
    options += [((actor,), ofdm) for actor in graph.times if operations[actor] == "fft"]
    options += [((c.source, c.target), ofdm) for c in graph.channels
                if len(ofdm["chains"]) > 1
                and (operations[c.source], operations[c.target]) == ("fft", "deframe")
                and all(len(path) == 2 for path in paths(graph, c.source, c.target))]

    def least(left, groups):
        if not left:
            return period(graph, platform, groups)
        return min(least(left - set(actors), [*groups, (actors, core)])
                   for actors, core in options if min(left) in actors and left >= set(actors))

    return least(set(graph.times), [])
