"""Platforms, placement, pins and measured times."""

import copy
import json
import math
import random

import numpy as np
import pytest

from dataflow_model import Channel, Graph
from harness import ROOT, assert_matches, noise
from placement_model import least_period, period, random_problem, typed_xml

PLATFORM = {
    "version": 1, "name": "chip", "clock": 1e8, "mesh": {"width": 2, "height": 2},
    "cores": [
        {"name": "arm", "kind": "controller", "at": [0, 0], "speed": 0.1},
        {"name": "dsp", "kind": "dsp", "at": [1, 0]},
        {"name": "ofdm", "kind": "accelerator", "at": [0, 1],
         "chains": [{"operations": ["fft", "deframe"], "per_firing": 100, "per_token": 2}]},
    ],
}

RECEIVER = """
actor transform() does fft { in x: cf32 rate 64; out y: cf32 rate 64; time 900;
  fire { y = fft(x); } }
actor deframe() { in x: cf32 rate 64; out y: cf32 rate 48; time 50; fire { y = x[8:56]; } }
actor power() { in x: cf32 rate 48; out y: f32 rate 48; time 200; fire { y = abs(x); } }
graph main(): cf32 -> f32 {
  let a = transform();
  let b = deframe();
  let c = power();
  in >>> a >>> b >>> c >>> out;
  PINS
}
"""
LINE_OF = {"a": 7, "b": 8, "c": 9}


def changed(path, value):
    """The platform with a value set, or with None taken out."""
    platform = owner = copy.deepcopy(PLATFORM)
    for key in path[:-1]:
        owner = owner[key]
    if value is None:
        del owner[path[-1]]
    else:
        owner[path[-1]] = value
    return platform


def analyze(dsp, graph, platform, *flags, status=0):
    """`graph` is source or XML; `platform` is a description, its text, or a number of cores."""
    file = dsp.write("g.xml" if graph.startswith("<") else "g.dsp", graph.replace("PINS", ""))
    if not isinstance(platform, int):
        dsp.write("p.json", platform if isinstance(platform, str) else json.dumps(platform))
    target = f"--cores={platform}" if isinstance(platform, int) else "--platform=p.json"
    return dsp.tool("analyze", file.name, target, *flags, status=status)


def mapping(dsp, graph, platform, *flags):
    return json.loads(analyze(dsp, graph, platform, "--json", *flags).stdout)["mapping"]


def pinned(pins):
    return RECEIVER.replace("PINS", pins)


def pipeline(times, rate=1):
    names = [f"a{n}" for n in range(len(times))]
    return Graph({name: [time] for name, time in zip(names, times)},
                 [Channel(a, b, [rate], [rate]) for a, b in zip(names, names[1:])])


@pytest.mark.parametrize("seed", range(18))
def test_placement_is_near_the_best(dsp, seed):
    graph, operations, platform = random_problem(seed)
    least, xml = least_period(graph, operations, platform), typed_xml(graph, operations)
    if least == math.inf:
        analyze(dsp, xml, platform, status=1).assert_error("does not fit")
        return
    found = mapping(dsp, xml, platform)
    cores = {core["name"]: core for core in platform["cores"]}
    groups = found["chains"] + [[a] for a, core in found["actors"].items() if core != "ofdm"]
    placed = [(actors, cores[found["actors"][actors[0]]]) for actors in groups]
    assert found["period"] == pytest.approx(period(graph, platform, placed))
    assert found["period"] <= 1.1 * least
    assert mapping(dsp, xml, platform, "--exhaustive")["period"] == pytest.approx(least)


def test_long_pipeline_is_balanced_and_seldom_cut(dsp):
    rng = random.Random(1)
    times = [rng.randint(100, 2000) for _ in range(2000)]
    xml = pipeline(times, rate=4000).xml()
    found = mapping(dsp, xml, 8)
    assert sum(times) / 8 <= found["period"] <= 1.05 * sum(times) / 8
    assert mapping(dsp, xml, 8) == found


def test_crossing_costs_both_cores(dsp):
    assert mapping(dsp, pipeline([1000, 1000], rate=400).xml(), 2)["period"] == 1100
    assert mapping(dsp, pipeline([1000, 1000], rate=8000).xml(), 2)["period"] == 2000


def test_tight_cycle_stays_on_one_thread(dsp):
    graph = pipeline([30, 10, 10, 30])
    graph.channels.append(Channel("a2", "a1", [1], [1], 1))
    actors = mapping(dsp, graph.xml(), 2)["actors"]
    assert actors["a1"] == actors["a2"]


def test_chain_goes_to_its_accelerator(dsp):
    found = mapping(dsp, RECEIVER, PLATFORM)
    assert found["actors"] == {"a": "ofdm", "b": "ofdm", "c": "dsp"}
    assert found["chains"] == [["a", "b"]]
    assert (found["period"], found["bottleneck"]) == (100 + 2 * 64, "core 'ofdm'")
    outcome = analyze(dsp, RECEIVER, PLATFORM, "--explain")
    assert "modelled period: 228 cycles" in outcome.stdout
    assert "[placement] 'b' runs on core 'ofdm', in its chain [fft, deframe]" in outcome.stderr


@pytest.mark.parametrize("flag", ["-O0", "--disable=actor-fusion"])
def test_maps_without_fusion(dsp, flag):
    assert mapping(dsp, RECEIVER, PLATFORM, flag)["actors"] == {"a": "dsp", "b": "arm", "c": "dsp"}


def test_chain_that_would_deadlock_is_not_taken(dsp):
    graph = Graph({"a": [900], "b": [900], "c": [1]},
                  [Channel("a", "b", [1], [2]), Channel("a", "c", [1], [1]),
                   Channel("c", "a", [1], [1], 1)])
    xml = typed_xml(graph, {"a": "fft", "b": "deframe", "c": "other"})
    assert mapping(dsp, xml, PLATFORM)["chains"] == []


def test_overlapping_chains_cover_a_graph_without_programmable_cores(dsp):
    chains = [{"operations": list(names), "per_firing": cost}
              for names, cost in [("bc", 1), ("ab", 50), ("cd", 50)]]
    platform = changed(["cores"], [{**PLATFORM["cores"][2], "chains": chains}])
    xml = typed_xml(pipeline([1] * 40), {f"a{n}": "abcd"[n % 4] for n in range(40)})
    assert mapping(dsp, xml, platform)["period"] == 20 * 50


def test_pins_are_obeyed(dsp):
    found = mapping(dsp, pinned('pin(a, "dsp"); pin(c, 0);'), PLATFORM)["actors"]
    assert (found["a"], found["c"]) == ("dsp", "arm")
    assert set(mapping(dsp, pinned("pin(a, 3); pin(b, 3); pin(c, 3);"), 4)["actors"].values()) \
        == {"3"}


def test_actors_with_effects_share_a_core(dsp):
    source = """
        actor loud() { in x: f32; out y: f32; time 9000; fire { print(x); y = x; } }
        graph main(): f32 -> f32 { let a = loud(); let b = loud(); in >>> a >>> b >>> out; PINS }
    """
    assert mapping(dsp, source, 2)["period"] == 18000
    analyze(dsp, source.replace("PINS", "pin(a, 0); pin(b, 1);"), 2, status=1).assert_error(
        "share a core, but they are pinned")


@pytest.mark.parametrize("pins, platform, actor, message", [
    ('pin(c, "dps");', PLATFORM, "c", "not among the cores of chip.*did you mean 'dsp'"),
    ("pin(b, 2);", 2, "b", r"not among the cores.*\(0 to 1\)"),
    ('pin(c, "ofdm");', PLATFORM, "c", "does not offer 'power'"),
    ('pin(a, "ofdm"); pin(b, "dsp");', PLATFORM, "a", r"\[fft, deframe\], but 'b' is pinned"),
    ("", changed(["cores"], PLATFORM["cores"][2:]), "c", "no core offers 'power', and none is"),
    ("pin(c, 1);", changed(["cores", 1, "memory"], 575), "c", "576 bytes of memory.* has 575"),
    ("pin(c, 1);", changed(["cores", 1, "limits"], {"inputs": 0}), None, "input ports"),
])
def test_graph_that_does_not_fit(dsp, pins, platform, actor, message):
    analyze(dsp, pinned(pins), platform, status=1).assert_error(message, LINE_OF.get(actor))


def test_each_value_of_a_parameter_takes_a_configuration(dsp):
    source = """
        actor head() { in x: f32; out y: f32; sets p in 1..6; fire { p = 1; y = x; } }
        actor fft(p) { in x: f32; out y: f32 rate p; fire { y = zeros(p, f32) + x; } }
        graph main(): f32 -> f32 {
          let h = head(); let f = fft(h.p); in >>> h >>> f >>> out; pin(f, "ofdm");
        }
    """
    platform = changed(["cores", 2, "chains", 0, "operations"], ["fft"])
    assert mapping(dsp, source, platform)["cores"]["ofdm"]["configurations"] == 5
    analyze(dsp, source, platform | {"limits": {"configurations": 4}}, status=1).assert_error(
        "'f' needs 5 configurations, and its core 'ofdm' has 4")


@pytest.mark.parametrize("path, value, message", [
    (["version"], 2, "version must be 1"),
    (["clock"], None, "clock is missing"),
    (["clock"], "fast", "clock must be a number"),
    (["mesh", "widht"], 2, "mesh.widht is an unknown key; did you mean 'width'"),
    (["mesh", "width"], 1.5, "mesh.width must be a whole number"),
    (["io"], "dps", "io cannot be 'dps'; did you mean 'dsp'"),
    (["cores"], [], "cores must be a list of 1 to"),
    (["cores", 1], 7, r"cores\[1\] must be an object"),
    (["cores", 1, "kind"], "gpu", "the choices are controller, dsp"),
    (["cores", 1, "kind"], "controller", "second central controller"),
    (["cores", 1, "name"], "arm", "as is that of an earlier core"),
    (["cores", 1, "name"], "0", "cannot be a number"),
    (["cores", 1, "at"], [2, 0], "off the mesh"),
    (["cores", 1, "at"], [0, 0], "also the place of 'arm'"),
    (["cores", 1, "speed"], 0, "speed must be a number from"),
    (["cores", 2, "speed"], 1, "only for a DSP"),
    (["cores", 2, "chains"], None, "chains is missing"),
    (["cores", 2, "chains"], [{"operations": ["a"]}] * 2, "same operations"),
])
def test_faulty_platform(dsp, path, value, message):
    analyze(dsp, pipeline([1, 1]).xml(), changed(path, value), status=1).assert_error(message)


def test_fault_in_a_platform_has_its_line(dsp):
    text = json.dumps(changed(["cores", 2, "chains", 0, "per_token"], -7), indent=1)
    line = text[:text.index("-7")].count("\n") + 1
    for spelling, message in [("-7", "per_token must be"), ("2,,", "not valid JSON"),
                              ('2, "per_token": 2', "duplicate")]:
        windows = "\ufeff" + text.replace("-7", spelling).replace("\n", "\r\n")
        analyze(dsp, pipeline([1, 1]).xml(), windows, status=1).assert_error(message, line)


def test_magali_takes_the_chain(dsp):
    magali = (ROOT / "examples/graphs/magali.json").read_text()
    assert mapping(dsp, RECEIVER, magali)["chains"] == [["a", "b"]]


def test_measured_times_cover_the_actors(dsp):
    x = noise(64 * 5, "cf32")
    [y] = dsp.run(pinned('pin(a, "dsp");'), {"in": x}, "--measure", "t.json", results=1).results
    assert_matches(y, np.float32(abs(np.fft.fft(x.reshape(5, 64)))[:, 8:56].ravel()))
    times = json.loads((dsp / "t.json").read_text())["nanoseconds"]
    assert sorted(times) == ["a", "b", "c"]
    total = sum(max(3 * time, 1) for time in times.values())
    assert mapping(dsp, RECEIVER, 1, "--times=t.json")["period"] == pytest.approx(total, abs=1.6)


def test_times_that_do_not_match_are_reported(dsp):
    dsp.write("t.json", '{"version": 1, "nanoseconds": {"a": 1000, "b": 10}}')
    outcome = analyze(dsp, RECEIVER, 1, "--times=t.json")
    assert "no time for 'c'" in outcome.stderr
    assert "\nperiod: 3000\n" in outcome.stdout and "modelled period: 3230 " in outcome.stdout
    dsp.write("t.json", '{"version": 1, "nanoseconds":\n{"a": 1, "bb": 1}}')
    analyze(dsp, RECEIVER, 1, "--times=t.json", status=1).assert_error("bb is not an actor", 2)


@pytest.mark.parametrize("flags, status, message", [
    (["--measure=t.json"], 2, "is for a graph"),
    (["--platform=p.json"], 1, "is for a graph"),
    (["--platform=none.json"], 2, "cannot read 'none.json'"),
    (["--platform=p.json", "--cores=2"], 2, "does not go with --cores"),
    (["--measure=t.json", "--cores=2"], 2, "runs on one core"),
])
def test_options_out_of_place(dsp, flags, status, message):
    dsp.write("p.json", json.dumps(PLATFORM))
    program = "stream main(): f32 -> f32 { repeat { emit take; } }"
    dsp.run(program, {"in": "[1]"}, *flags, status=status).assert_error(message)
