"""Generated configurations give what the graph means, in the time that the model says, and wrong
ones do not pass for right."""

import json
import re

import numpy as np
import pytest

from generator.graphs import Graph
from soc_platforms import platform

TIGHT = {"inner_count": 2, "outer_count": 3, "program_length": 3}

PIPELINE = """
actor double() { in x: i64 rate 4; out y: i64 rate 4; time 100; fire { y = 2 * x; } }
actor add() {
  in x: i64 rate 2; out y: i64; time 300;
  fire { require(x[0] >= 0, "a negative token"); y = sum(x); }
}
graph main(): i64 -> i64 {
  let a = double(); let b = add();
  pin(a, "dsp0"); pin(b, "dsp1");
  in >>> a >>> b >>> out;
}
"""
RAMP = np.arange(2003)
SUMS = (2 * RAMP[:2000]).reshape(-1, 2).sum(axis=1).tolist()

# Each token says how many copies of it are made, and the copies are summed.
COPIES = """
actor head() { sets p in 1..%d; in x: i64; out y: i64 rate p; fire { p = x; y = full(x, x); } }
actor bump() { in x: i64; out y: i64; fire { y = x + 1; } }
actor total(p) { in x: i64 rate p; out y: i64; fire { y = sum(x); } }
graph main(): i64 -> i64 {
  let a = head(); let b = bump(); let c = total(a.p);
  pin(a, "dsp0"); pin(b, "dsp1"); pin(c, "dsp2");
  in >>> a >>> b >>> c >>> out;
}
"""


def generated(dsp, program, options):
    """The configuration, and its cores by name."""
    config = json.loads(dsp.emit(program, "config", *options))
    return config, {core["name"]: core for core in config["cores"]}


def run_with(dsp, program, config, options, tokens=RAMP, status=0):
    path = dsp.write("config.json", json.dumps(config))
    outcome = dsp.run(program, {"in": tokens}, *options, "--config", path, "-O0", "-o", "y.npy",
                      status=status)
    assert (dsp / "y.npy").exists() == (status == 0)
    return outcome


def reported(dsp, program, inputs, *options):
    outcome = dsp.run(program, inputs, *options, "--report", "report.json", "-O0", results=1)
    return outcome.results[0].tolist(), json.loads((dsp / "report.json").read_text())


@pytest.mark.parametrize("seed", range(12))
def test_a_random_graph_agrees_with_its_model(dsp, seed):
    graph, rng = Graph(seed), np.random.default_rng(seed)
    inputs = {f"x{i}": rng.integers(100, size=rng.integers(200, 2000))
              for i in range(len(graph.inputs))}
    options = platform(dsp, [1, 2, 3, 6][seed // 2 % 4], **(TIGHT if seed % 2 else {}))
    options += ("-O0" if seed % 3 else "-O2", "--sync=" + ("phases" if seed % 5 else "cores"))
    if seed % 2:  # the reader holds what was generated to the limits
        options += ("--config", dsp.write("c.json", dsp.emit(graph.source(), "config", *options)))
    outcome = dsp.run(graph.source(), inputs, *options, results=len(graph.outputs))
    assert [result.tolist() for result in outcome.results] == graph.run(inputs.values())


NESTED = """
actor outer() {
  sets p in 1..4; in x: i64; out y: i64 rate p;
  fire { p = x % 3 + 1; y = full(p, x); }
}
actor inner() {
  sets q in 1..30; in x: i64; out y: i64 rate q;
  var n = 0;
  fire { n += 1; q = (x + n) % 29 + 1; y = full(q, x); }
}
actor total(n) { in x: i64 rate n; out y: i64; fire { y = sum(x); } }
graph main(): i64 -> i64 {
  let a = outer(); let b = inner();
  in >>> a >>> b >>> total(b.q) >>> total(a.p) >>> out;
}
"""


@pytest.mark.parametrize("cores", [1, 2, 4])
def test_nested_parameters(dsp, cores):
    tokens, firings = np.arange(40), iter(range(1, 1000))
    expected = [sum(x * ((x + next(firings)) % 29 + 1) for _ in range(x % 3 + 1)) for x in tokens]
    assert reported(dsp, NESTED, {"in": tokens}, *platform(dsp, cores))[0] == expected


CYCLE = """
actor a() { in x: i64 rate 2; in back: i64 rate 2; out y: i64 rate 2; fire { y = x + back; } }
actor b() { in x: i64 rate 3; out y: i64 rate 3; fire { y = x; } }
graph main(): i64 -> i64 {
  let first = a(); let second = b();
  pin(first, "dsp0"); pin(second, "%s");
  in >>> first.x; first >>> second >>> initial([0, 0, 0, 0]) >>> first.back; second >>> out;
}
"""


@pytest.mark.parametrize("core", ["dsp0", "dsp1"])
def test_a_cycle_with_too_few_tokens_for_an_iteration(dsp, core):
    tokens = np.arange(60)
    result, report = reported(dsp, CYCLE % core, {"in": tokens}, *platform(dsp, 2))
    assert result == tokens.reshape(-1, 4).cumsum(axis=0).ravel().tolist()
    assert (report["iterations"], report["untimed_firings"]) == (10, 0)


def test_a_graph_without_inputs_makes_its_iterations(dsp):
    program = """
    actor count() { out y: i64; var n = 0; fire { n += 1; y = n; } }
    actor add() { in x: i64 rate 2; out y: i64; fire { y = sum(x); } }
    graph main() { out y: i64; count() >>> add() >>> y; }"""
    result, report = reported(dsp, program, {}, *platform(dsp, 2), "--iterations", 3)
    assert (result, report["iterations"]) == ([3, 7, 11], 3)


def test_times_and_traffic_follow_the_model(dsp):
    result, report = reported(dsp, PIPELINE, {"in": RAMP}, *platform(dsp, 2), "--trace", "t.json")
    assert result == SUMS
    assert report["cores"]["dsp0"]["busy"] == 500 * 100
    assert report["cores"]["dsp1"]["busy"] == 1000 * 300
    assert 1000 * 300 < report["cycles"] < 1000 * 300 + 300
    assert 100 + 2 * 300 < report["latency"] < 100 + 2 * 300 + 200
    carried = {(link["from"], link["to"]): link["bytes"] for link in report["links"]}
    assert carried["router 1,0", "router 2,0"] == 2000 * 8
    assert carried["router 2,0", "router 1,0"] == carried["router 1,0", "router 0,0"] == 1000 * 8
    events = json.loads((dsp / "t.json").read_text())["traceEvents"]
    assert [event["dur"] for event in events if event["name"] == "b"] == [300] * 1000


def test_a_trace_is_bounded(dsp):
    outcome = dsp.run(PIPELINE, {"in": np.arange(140_000)}, *platform(dsp, 2), "--trace", "t.json",
                      "-O0", results=1)
    assert "the trace holds the first 100000 events" in outcome.stderr
    assert json.loads((dsp / "t.json").read_text())["otherData"]["dropped_events"] == 5002


def test_channels_contend_for_a_link(dsp):
    program = """
    actor add() { in x: i64 rate 4; in y: i64 rate 4; out z: i64; time 1; fire { z = sum(x + y); } }
    graph main(): i64 -> i64 { let a = add(); in >>> a.x; in >>> a.y; a >>> out; }"""
    _, report = reported(dsp, program, {"in": np.arange(4000)}, *platform(dsp, 1))
    # For each firing the link carries two packets of nine flits, and the output's credit.
    assert report["cycles"] == pytest.approx(1000 * 19, rel=0.02)


def test_phases_wake_the_central_controller_less_than_threads_do(dsp):
    tokens = np.array([3, 1, 4, 2] * 5)
    runs = [reported(dsp, COPIES % 5, {"in": tokens}, *platform(dsp, 3), f"--sync={sync}")
            for sync in ("phases", "cores")]
    assert [result for result, _ in runs] == [(tokens * (tokens + 1)).tolist()] * 2
    phases, cores = (report for _, report in runs)
    assert phases["central"]["interrupts"] < cores["central"]["interrupts"]
    assert phases["cycles"] < cores["cycles"]


def test_a_small_range_has_a_configuration_for_each_value(dsp):
    _, cores = generated(dsp, COPIES % 5, platform(dsp, 3))
    assert [(c["values"]["p"], c["takes"][0]["count"], c["takes"][0]["credits"])
            for c in cores["dsp2"]["configurations"]] == [(p, p, p) for p in range(1, 5)]
    assert cores["dsp0"]["central"] == [{"start": 0, "endless": True}]
    _, cores = generated(dsp, COPIES % 100, platform(dsp, 3))
    assert cores["dsp1"]["programs"] == [[{"fire": 0, "times": "p"}]]


def test_too_few_credits_deadlock(dsp):
    options = platform(dsp, 2)
    config, cores = generated(dsp, PIPELINE, options)
    cores["dsp1"]["configurations"][0]["takes"][0]["credits"] = 1
    outcome = run_with(dsp, PIPELINE, config, options, status=1)
    outcome.assert_error("deadlocks")
    assert re.search("dsp1 waits for tokens on 'a.y -> b.x', which dsp0 holds but has no credits",
                     outcome.stderr)
    assert "dsp0 waits for room on 'a.y -> b.x'" in outcome.stderr


def test_too_many_credits_corrupt(dsp):
    options = platform(dsp, 2)
    config, cores = generated(dsp, PIPELINE, options)
    cores["dsp1"]["receivers"][0]["credits"] += 2
    assert "overran its buffer on dsp1" in run_with(dsp, PIPELINE, config, options).stderr
    assert np.load(dsp / "y.npy").tolist() != SUMS


def test_overlapping_buffers_corrupt(dsp):
    options = platform(dsp, 2)
    config, cores = generated(dsp, PIPELINE, options)
    for buffer in cores["dsp0"]["buffers"]:
        buffer["address"] = 0
    run_with(dsp, PIPELINE, config, options)
    assert np.load(dsp / "y.npy").tolist() != SUMS


def test_the_end_of_the_input_hides_no_wrong_script(dsp):
    options = platform(dsp, 3)
    config, cores = generated(dsp, COPIES % 5, options)
    cores["dsp2"]["central"].insert(0, {"pop": 0})
    run_with(dsp, COPIES % 5, config, options, np.array([2, 2]), status=1).assert_error(
        "'c' has made 1 of the 2 iterations")


@pytest.mark.parametrize("path, value, message", [
    ("configurations.0.takes.0.count", 3, "takes more tokens than the code"),
    ("configurations.0.gives.0.count", 2, "gives 2 tokens to buffer 1, but the code makes 1"),
    ("configurations.0.actor", "a", "is no actor on dsp1"),
    ("senders.0.port", 1, "does not match the other end"),
    ("buffers.0.size", 1 << 21, "ends beyond the 1048576 bytes"),
    ("programs.0.0.times", 101, "the limit 'inner_count' of dsp1 is 100"),
    ("programs.0.0.fire", 1, "the core has 1 configurations"),
    ("programs.0.0", {"repeat": 2, "steps": [{"repeat": 2}]}, "third level"),
    ("central.0", {"repeat": "2q", "steps": []}, "no parameter"),
])
def test_a_faulty_configuration_is_an_error(dsp, path, value, message):
    options = platform(dsp, 2, inner_count=100)
    config, cores = generated(dsp, PIPELINE, options)
    *parents, key = (int(word) if word.isdigit() else word for word in path.split("."))
    node = cores["dsp1"]
    for parent in parents:
        node = node[parent]
    node[key] = value
    run_with(dsp, PIPELINE, config, options, status=1).assert_error(message)


def test_a_failing_actor_leaves_no_file(dsp):
    outcome = dsp.run(PIPELINE, {"in": 1000 - RAMP}, *platform(dsp, 2), "-o", "y.npy",
                      "--trace", "t.json", status=1)
    outcome.assert_error("a negative token")
    assert not (dsp / "y.npy").exists() and not (dsp / "t.json").exists()


def test_tokens_that_must_wait_need_memory(dsp):
    program = """
    actor pass() { in x: i64; out y: i64; fire { y = x; } }
    actor last() { in x: i64 rate 200; out y: i64; fire { y = x[-1]; } }
    actor gate() { in x: i64; in key: i64 rate [1, %s]; out y: i64; fire { y = x; } }
    graph main(): i64 -> i64 {
      let a = pass(); let b = last(); let c = gate();
      pin(a, "dsp0"); pin(b, "dsp1"); pin(c, "dsp0");
      in >>> a >>> b >>> c.key; a >>> c.x; c >>> out;
    }""" % ", ".join(["0"] * 199)
    options = platform(dsp, 2, memory=1620)
    dsp.run(program, {"in": RAMP}, *options, status=1).assert_error(
        "does not fit the memory of dsp0.* wait on 'a.y -> c.x'")


def test_options_that_do_not_go_together(dsp):
    options = platform(dsp, 2)
    dsp.build(PIPELINE, "program", *options, status=1).assert_error("'run' simulates.*emit=config")
    dsp.tool("program.dsp", "--emit=config", status=1).assert_error("needs --platform")
    dsp.tool("run", "program.dsp", "--trace", "t", status=2).assert_error("needs --platform")
    dsp.tool("run", "program.dsp", *options, "--sync=x", status=2).assert_error("phases or cores")
