"""Functions of patterns as graphs: their forms, their periods, and their runs."""

import functools
import json
import re
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest

from harness import assert_matches, noise

DOT = """def main(x: f64[{0}], y: f64[{0}]) {{
  return reduce(add, 0, map(|p| p.0 * p.1, zip(x, y)));
}}"""


def period_of(dsp, program, *flags):
    report = dsp.tool("analyze", dsp.write("program.dsp", program), "--json", *flags)
    return Fraction(json.loads(report.stdout)["period"])


def actors_of(dsp, program, *flags):
    root = ElementTree.fromstring(dsp.emit(program, "sdf3", *flags))
    return [actor.get("name") for actor in root.iter("actor")]


def test_the_period_follows_the_cost_table(dsp):
    program = DOT.format(64)
    assert period_of(dsp, program) == 64 * (2 + 2 + 40 + 15)
    assert period_of(dsp, program, "--cores=4") == 16 * (2 + 2 + 40 + 15)
    dsp.write("costs.json", '{"version": 1, "multiply": 100, "get": 0}')
    assert period_of(dsp, program, "--costs", "costs.json") == 64 * (100 + 15)


def test_a_faulty_cost_table(dsp):
    dsp.write("costs.json", '{"version": 1, "multiplu": 100}')
    path = dsp.write("program.dsp", DOT.format(64))
    dsp.tool("analyze", path, "--costs", "costs.json", status=1).assert_error("multiplu")


def test_the_export_has_the_same_period_and_sequential_actors(dsp):
    text = dsp.emit(DOT.format(64), "sdf3", "--cores=4")
    root = ElementTree.fromstring(text)
    looped = {channel.get("srcActor") for channel in root.iter("channel")
              if channel.get("srcActor") == channel.get("dstActor")
              and channel.get("initialTokens") == "1"}
    assert looped >= {name for name in actors_of(dsp, DOT.format(64), "--cores=4")
                      if not re.fullmatch(r"x|y|result.*", name)}
    report = dsp.tool("analyze", dsp.write("dot.xml", text), "--json")
    assert Fraction(json.loads(report.stdout)["period"]) == 16 * 59


def test_the_least_period_is_chosen(dsp):
    path = dsp.write("program.dsp", DOT.format(64))
    remarks = dsp.tool("analyze", path, "--cores=4", "--explain").stderr
    candidates = re.findall(r"\[candidate\] .* period (\d+)( \(chosen\))?", remarks)
    assert len(candidates) == 4
    assert [int(period) for period, mark in candidates if mark] == [
        min(int(period) for period, _ in candidates)]


def test_pairs_cancel_across_zip(dsp):
    program = """def main(x: f64[8]) {
      let a = map(sin, x);
      let b = map(cos, x);
      return map(|p| p.0 * p.1, zip(a, b));
    }"""
    counts = []
    for disabled in ("map-fusion", "map-fusion,dearray-cancel"):
        names = actors_of(dsp, program, f"--disable={disabled}")
        counts.append(sum(name.startswith(("dearray", "rearray")) for name in names))
        x = noise(8)
        outcome = dsp.run(program, {"x": x}, "--cores=1", f"--disable={disabled}", results=1)
        assert_matches(outcome.results[0], np.sin(x) * np.cos(x))
    assert counts == [2, 6]


def test_the_graph_does_not_grow_with_the_length(dsp):
    sizes = [len(dsp.emit(DOT.format(n), "sdf3", "--cores=4")) for n in (10**4, 10**8)]
    assert sizes[1] < 1.1 * sizes[0]


@pytest.mark.parametrize("length", [1, 2, 7, 100, 5001])
def test_a_graph_gives_the_sequential_result(dsp, length):
    program = f"""def main(x: f64[{length}], m: f64[{length}, 2, 2], k: i64[{length}]) {{
      let centred = x - reduce(add, 0, x) / len(x);
      return reduce(|s, e| s / 2 - e, 1.0, map(tanh, centred)),
             reduce(|s, e| s @ e, [[0.0, 1], [1, 0]], m, associative = true),
             map(|i| centred[i], k), reduce(max, -9, scan(add, 0, x)), x, 7;
    }}"""
    x, angles, k = noise(length), noise(length, seed=1), np.arange(length)[::-1].copy()
    m = np.array([[np.cos(angles), np.sin(angles)], [np.sin(angles), -np.cos(angles)]]).T
    centred = x - x.mean()
    expected = [np.float64(functools.reduce(lambda s, e: s / 2 - e, np.tanh(centred), 1.0)),
                functools.reduce(np.matmul, m, np.eye(2)[::-1]), centred[k], x.cumsum().max(), x,
                np.int64(7)]
    for cores in (1, 4):
        outcome = dsp.run(program, {"x": x, "m": m, "k": k}, f"--cores={cores}", results=6)
        for result, value in zip(outcome.results, expected):
            assert_matches(result, value, ulps=100 + length)


def test_a_failed_check_stops_what_follows(dsp):
    program = """def main(x: f64[8], k: i64[1]) {
      require(k[0] < 8, "too far");
      return map(|v| v + x[k[0] - 1], x);
    }"""
    dsp.build(program, "program", "--cores=2")
    x = noise(8)
    assert_matches(dsp.run_built("program", {"x": x, "k": "[3]"}, results=1).results[0], x + x[2])
    outcome = dsp.run_built("program", {"x": x, "k": "[9999999999]"}, status=1)
    outcome.assert_error("too far", line=2)
    assert len(outcome.diagnostics()) == 1


def test_prints_keep_their_order(dsp):
    program = """def shown(v) { print(v); return v; }
    def main(x: i64[3]) { print(0); let y = map(shown, x); print(4); return reduce(add, 0, y); }"""
    assert dsp.run(program, {"x": "[1,2,3]"}, "--cores=2").printed == list("012346")


def test_an_open_length_is_refused(dsp):
    outcome = dsp.build("def main(x: f64[]) { return map(sin, x); }", "program", "--cores=2",
                        status=1)
    outcome.assert_error("fixed sizes .* 'x' has a length that is open")
