"""`dsp-opt analyze` on SDF3 graphs: periods, deadlocks and buffers."""

import json
import math
from fractions import Fraction

import pytest

from dataflow_model import Channel, Graph, random_graph, simulated_period
from recordings import outside_data


def analyze(dsp, graph, status=0):
    dsp.write("graph.xml", graph.xml())
    return json.loads(dsp.tool("analyze", "graph.xml", "--json", status=status).stdout)


def ring(given, taken, tokens, times=(1, 1), loops=True):
    """a feeds b, and waits for room. Rates are numbers."""
    channels = [Channel("a", "b", [given], [taken]), Channel("b", "a", [taken], [given], tokens)]
    channels += [Channel(actor, actor, [1], [1], 1) for actor in "ab" if loops]
    return Graph({"a": [times[0]], "b": [times[1]]}, channels)


def check_against_simulation(dsp, graph, repetitions):
    period = simulated_period(graph, repetitions)
    report = analyze(dsp, graph, status=int(period is None))
    assert report["repetitions"] == repetitions
    assert report["deadlock"] == (period is None)
    assert report["period"] == (None if period is None else str(period))
    if period is None:
        return
    assert report["exact"]
    bounds = [channel["bound"] for channel in report["channels"]]
    assert simulated_period(graph.bounded(bounds), repetitions) is not None
    if period == 0:
        return
    critical = report["critical_cycle"]
    alone = [channel for n, channel in enumerate(graph.channels)
             if f"c{n}" in critical["channels"]
             or channel.source == channel.target and channel.source in critical["actors"]]
    assert simulated_period(graph._replace(channels=alone), repetitions) == period
    sizes = [channel["size"] for channel in report["channels"]]
    assert simulated_period(graph.bounded(sizes), repetitions) == period
    assert report["sizes"] == "minimal"
    n = max(range(len(sizes)), key=lambda n: (sizes[n] or 0) - graph.channels[n].tokens)
    if sizes[n] > graph.channels[n].tokens:
        sizes[n] -= 1
        assert simulated_period(graph.bounded(sizes), repetitions) != period


@pytest.mark.parametrize("seed", range(60))
def test_agrees_with_self_timed_simulation(dsp, seed):
    check_against_simulation(dsp, *random_graph(seed))


@pytest.mark.parametrize("seed", range(8))
def test_agrees_where_only_part_of_an_iteration_is_unfolded(dsp, seed):
    """A source that fires once in a million iterations of the rest forbids unfolding them all."""
    graph, repetitions = random_graph(seed, counts=(2, 3, 5, 7, 12))
    period = simulated_period(graph, repetitions)
    rounds = 10**6
    ones = [0] * graph.start_up.get("a", 0)
    ones += [1] * (len(graph.times["a"]) - len(ones))
    total = sum(ones) * repetitions["a"] * rounds
    slow = [Channel("z", "a", [total], ones, total), Channel("a", "z", ones, [total], 3 * total)]
    larger = graph._replace(times=graph.times | {"z": [0]}, channels=graph.channels + slow)
    report = analyze(dsp, larger, status=int(period is None))
    assert report["period"] == (None if period is None else str(period * rounds))


def test_published_periods(dsp):
    table = outside_data("graphs/periods.tsv")
    for line in table.read_text().splitlines()[1:]:
        name, period = line.split("\t")
        deadlocks = period == "deadlock"
        outcome = dsp.tool("analyze", table.parent / name, "--json", status=int(deadlocks))
        assert json.loads(outcome.stdout)["period"] == (None if deadlocks else period), name


def test_readable_report(dsp):
    dsp.write("graph.xml", ring(2, 3, 4, times=(3, 2)).xml())
    lines = [" ".join(line.split()) for line in dsp.tool("analyze", "graph.xml").stdout.split("\n")]
    for line in ["graph g: consistent, live", "a 3 1 a^3", "b 2 1 b^2", "period: 13"]:
        assert line in lines
    assert any(line.startswith("critical cycle: ") for line in lines)


def test_components_have_their_own_repetitions(dsp):
    graph = Graph({name: [1] for name in "abcde"},
                  [Channel("a", "b", [2], [3]), Channel("c", "d", [5], [1]),
                   Channel("b", "c", [0], [0])])
    report = analyze(dsp, graph)
    assert report["repetitions"] == {"a": 3, "b": 2, "c": 1, "d": 5, "e": 1}
    assert (report["period"], report["throughput"], report["sizes"]) == ("0", None, None)


def test_billions_of_firings(dsp):
    count = 3 * 10**12
    assert analyze(dsp, ring(count, 1, count, times=(5, 2)))["period"] == str(5 + 2 * count)


def test_millions_of_phases(dsp):
    many = 10**6
    graph = Graph({"a": f"{many}*2,7", "b": "11"},
                  [Channel("a", "b", f"{many}*1,0", str(many)),
                   Channel("b", "a", "1", f"1,{many}*0", 1),
                   Channel("a", "a", f"{many + 1}*1", f"{many + 1}*1", 1)])
    assert analyze(dsp, graph)["period"] == str(2 * many + 11)


def test_a_period_beyond_64_bits_is_exact(dsp):
    graph = Graph({"a": [1], "b": [10**15]},
                  [Channel("a", "b", [10**15], [1]), Channel("b", "b", [1], [1], 1)])
    assert analyze(dsp, graph)["period"] == str(10**30)


def test_repetitions_with_no_common_multiple_in_64_bits(dsp):
    primes = [n for n in range(101, 200) if all(n % d for d in range(2, n))]
    times = {f"p{n}": [1000 if n == 151 else 1] for n in primes} | {"hub": [1]}
    channels = [channel for n in primes for channel in (
        Channel("hub", f"p{n}", [n], [1]), Channel(f"p{n}", "hub", [1], [n], n),
        Channel(f"p{n}", f"p{n}", [1], [1], 1))]
    assert math.prod(primes) > 2**64
    assert analyze(dsp, Graph(times, channels))["period"] == str(151 * 1000 + 1)


def test_past_the_budget_the_bounds_are_proven(dsp):
    """With the least room the two take turns, so the period is the sum of all their firings."""
    given, taken = 10**8 + 7, 10**8 + 37
    dsp.write("graph.xml", ring(given, taken, given + taken - 1, times=(2, 3)).xml())
    outcome = dsp.tool("analyze", "graph.xml", "--json")
    report = json.loads(outcome.stdout)
    assert not report["exact"] and "beyond the budget" in outcome.stderr
    bounds = report["period_bounds"]
    assert Fraction(bounds["lower"]) <= 2 * taken + 3 * given <= Fraction(bounds["upper"])


def test_deadlock_names_the_cycle(dsp):
    graph = ring(2, 3, 3)
    text = graph.xml()
    dsp.write("graph.xml", text)
    outcome = dsp.tool("analyze", "graph.xml", "--json", status=1)
    assert json.loads(outcome.stdout)["deadlock"]
    outcome.assert_error("deadlocks.*('a' -> 'b' -> 'a'|'b' -> 'a' -> 'b')")
    lines = text.split("\n")
    assert sorted(lines[note.line - 1].split('"')[1] for note in outcome.diagnostics("note")) == [
        "c0", "c1"]


@pytest.mark.parametrize("graph, message", [
    (Graph({"a": [1], "b": [1]}, [Channel("a", "b", [2], [1]), Channel("b", "a", [1], [1], 9)]),
     "inconsistent: channel 'c1' needs 'b' and 'a' .* 1:1, but .* 2:1"),
    (Graph({"a": [1]}, [Channel("a", "a", [2], [1], 1)]), "inconsistent: on channel 'c0'"),
    (Graph({"a": [1], "b": [1]}, [Channel("a", "b", [0], [1])]), "'a' gives 0 and 'b' takes 1"),
    (Graph({"a": [1, 1]}, [Channel("a", "a", [0, 2], [1, 1], 1)]), "deadlocks.*'a' -> 'a'"),
    (Graph({"a": [1], "b": [1, 1]}, [Channel("a", "b", [0], [1, 0])], {"b": 1}),
     "too few tokens ever pass 'a' -> 'b'"),
    (ring(1, 1, 0, times=(0, 0)), "deadlocks"),
    (Graph({str(n): [1] for n in range(9)},
           [Channel(str(n), str(n + 1), [1000], [1]) for n in range(8)]),
     "overflow 64 bits at '7'"),
    (ring(10**10, 10**10 + 1, 0), "channel 'c0' carries more than"),
    (ring(10**9, 1, 10**9, times=(1, 10**12)), "the period overflows"),
])
def test_faults(dsp, graph, message):
    dsp.write("graph.xml", graph.xml())
    dsp.tool("analyze", "graph.xml", status=1).assert_error(message)
