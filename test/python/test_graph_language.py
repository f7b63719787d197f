"""Actors and graphs, against numpy."""

import json

import numpy as np
import pytest
from scipy.io import wavfile

from harness import OUTER_LEVELS, assert_matches, noise

levels = pytest.mark.parametrize("level", OUTER_LEVELS)

ACTORS = """
actor add() { in a: f64; in b: f64; out y: f64; fire { y = a + b; } }
actor scale(gain) { in x: f64; out y: f64; fire { y = gain * x; } }
actor deal(n) { in x: f64[n]; out y[n]: f64; fire { y = x; } }
actor total(n) { in x[n]: f64 rate 2; out y: f64 rate 2; fire { y = sum(x, axis = 0); } }
actor count() { out y: i64; var n = 0; fire { y = n; n += 1; } }
graph leaky(gain): f64 -> f64 {
  let sum = add();
  in >>> sum.a;
  sum >>> scale(gain) >>> initial(zeros(1)) >>> sum.b;
  sum >>> out;
}
"""


def run(dsp, program, inputs, *flags, results=1):
    return dsp.run(ACTORS + program, inputs, *flags, results=results).results


def recursion(x, gain):
    return np.array([sum(x[k] * gain**(i - k) for k in range(i + 1)) for i in range(len(x))])


@levels
def test_nested_graphs_with_feedback(dsp, level):
    x = noise(50)
    y, = run(dsp, "graph main(): f64 -> f64 { in >>> leaky(0.5) >>> leaky(-0.25) >>> out; }",
             {"in": x}, level)
    assert_matches(y, recursion(recursion(x, 0.5), -0.25))


@pytest.mark.parametrize("n", [1, 3])
def test_loops_and_arguments_shape_a_graph(dsp, n):
    program = """graph main(n: i64 = 2, gains: f64[] = [1, 1]): f64[n] -> f64 {
                   let first, last = deal(n), total(n);
                   for i in 0..n { first.y[i] >>> scale(gains[i]) >>> last.x[i]; }
                   in >>> first;
                   last >>> out;
                 }"""
    x, gains = noise((10, n)), noise(n)
    assert_matches(run(dsp, program, {"in": x, "n": n, "gains": gains})[0], x @ gains)


def test_a_variable_follows_a_chain(dsp):
    program = """graph main(): f64 -> f64 {
                   var end = in;
                   var gain = 1;
                   while gain < 5 { gain += 1; end = end >>> scale(gain); }
                   end >>> out;
                 }"""
    assert_matches(run(dsp, program, {"in": noise(7)})[0], 120 * noise(7))


@levels
def test_functions_as_actors(dsp, level):
    program = """
        def spectrum(x: f64[n], n: i64 = 4) { return rfft(x * hamming(n)), max(x); }
        def power(z: cf64[5]) { return sum(abs(z)^2); }
        def ends(z: cf64[5]) { return z[::4]; }
        graph main() {
          in x: f64; out total: f64; out peak: f64; out edges: cf64[2];
          let transform = spectrum(n = 8);
          x >>> transform;
          transform.out0 >>> power >>> total;
          transform.out1 >>> peak;
          transform.out0 >>> ends >>> edges;
        }"""
    rows = noise((6, 8))
    spectra = np.fft.rfft(rows * np.hamming(8))
    total, peak, edges = run(dsp, program, {"x": rows.ravel()}, level, results=3)
    assert_matches(total, (abs(spectra)**2).sum(1))
    assert_matches(peak, rows.max(1))
    assert_matches(edges, spectra[:, ::4])


@levels
def test_streams_as_actors(dsp, level):
    program = """
        stream thin(): u8 -> bit { unpack() >>> puncturer([1, 0, 1]); }
        stream every_other() {
          var n = 0;
          repeat { let x = take; if n == 0 { emit x; } n = 1 - n; }
        }
        graph main(): u8 -> u8 { in >>> thin() >>> every_other() >>> pack() >>> out; }"""
    data = noise(90, "u8")
    bits = np.unpackbits(data, bitorder="little").reshape(-1, 3)[:, 0]
    assert_matches(run(dsp, program, {"in": data}, level)[0], np.packbits(bits, bitorder="little"))


@levels
def test_a_header_chooses_an_option_of_the_library(dsp, level):
    program = """
        actor header() {
          in x: u8;
          sets width in [1, 2, 4] every 2;
          var first = true;
          fire { width = i64(x) + where(first, 0, width); first = not first; }
        }
        actor modulate(width) {
          in x: bit rate 3 * width; out y: cf32 rate 3;
          fire { y = qam_map(x, width); }
        }
        graph main() {
          in headers: u8; in bits: bit; out points: cf32;
          let head = header();
          headers >>> head;
          bits >>> modulate(head.width) >>> points;
        }"""
    points, = run(dsp, program, {"headers": "[1,3,1,0,2,0]", "bits": np.ones(21, bool)}, level)
    expected = np.repeat([(1 + 1j) / np.sqrt(10), 1, (1 + 1j) / np.sqrt(2)], 3)
    assert_matches(points, expected.astype(np.complex64))


def test_a_graph_without_inputs_makes_its_iterations(dsp):
    program = """def pairs(x: i64[2]) { return x[0] * x[1]; }
                 graph main() { out y: i64; count() >>> pairs >>> y; }"""
    assert run(dsp, program, {})[0].tolist() == [0]
    assert run(dsp, program, {}, "--iterations", "3")[0].tolist() == [0, 6, 20]


@levels
def test_an_output_goes_on_after_another_input_has_ended(dsp, level):
    program = """
        actor tag() { in x: f64; in n: i64; out y: f64; fire { y = x + n; } }
        graph main() {
          in long: f64; in short: f64; out tagged: f64; out both: f64;
          let numbers, first, second, third = count(), tag(), add(), tag();
          long >>> first.x; numbers >>> first.n; first >>> tagged;
          long >>> second.a; short >>> second.b;
          second >>> third.x; numbers >>> third.n; third >>> both;
        }"""
    long, short = noise(100000), noise(5)
    tagged, both = run(dsp, program, {"long": long, "short": short}, level, results=2)
    assert_matches(tagged, long + np.arange(len(long)))
    assert_matches(both, long[:5] + short + np.arange(5))


def test_an_incomplete_firing_is_reported(dsp):
    program = "def f(x: f64[4]) { return sum(x); } graph main(): f64 -> f64 { in >>> f >>> out; }"
    outcome = dsp.run(program, {"in": "[1,2,3,4,5,6]"})
    assert outcome.printed == ["10"]
    assert "'in' ends with 2 of its tokens" in outcome.stderr


@pytest.mark.parametrize("body, message", [
    ("require(x < 5, \"{} is too much\", x);", "7 is too much"),
    ("p = x; y = full(p, x);", "set 'p' to 7, which is not among its declared values"),
    ("p = x % 5; y = full(p, x);", "changed 'p' from 1 to 2 within a period"),
    ("y = full(x, x);", "must give 'y' the length 1, not 7")])
def test_a_failing_actor_leaves_no_output(dsp, body, message):
    period = 2 if "period" in message else 1
    program = f"""
        actor a() {{ in x: i64; sets p in 1..5 every {period}; out y: i64 rate p;
                     fire {{ {body} }} }}
        graph main(): i64 -> i64 {{ in >>> a() >>> out; }}"""
    outcome = dsp.run(program, {"in": "[1,7]"}, "-o", "out.npy", status=1)
    assert message in outcome.stderr and not (dsp / "out.npy").exists()


def test_theorems_fire_across_fused_actors(dsp):
    program = """def forward(x: cf32[64]) { return fft(x); }
                 def back(z: cf32[64]) { return ifft(z); }
                 graph main(): cf32 -> cf32 { in >>> forward >>> back >>> out; }"""
    x = noise(640, "cf32")
    outcome = dsp.run(program, {"in": x}, "--explain", results=1)
    assert {"actor-fusion", "inverse-pair"} <= outcome.fired
    assert_matches(outcome.results[0], x)
    apart = dsp.run(program, {"in": x}, "--explain", "--disable=actor-fusion", results=1)
    assert "inverse-pair" not in apart.fired
    assert_matches(apart.results[0], x)


def test_fusion_that_would_deadlock_is_refused(dsp):
    program = """
        actor a() {
          in x: f64; in back: f64; out y: f64; out on: f64;
          fire { y = x + back; on = y; }
        }
        def b(x: f64[2]) { return x[0] - x[1]; }
        graph main(): f64 -> f64 {
          let first = a();
          in >>> first.x;
          first.y >>> b >>> out;
          first.on >>> scale(0.5) >>> initial([0]) >>> first.back;
        }"""
    x = noise(20)
    outcome = dsp.run(ACTORS + program, {"in": x}, "--explain", results=1)
    assert "'first' and 'b' stay apart" in outcome.stderr
    assert_matches(outcome.results[0], -np.diff(recursion(x, 0.5))[::2])


def test_the_analysis_of_the_papers_graph(dsp):
    program = """
        actor A() { sets p in 1..4; out y: f32 rate 2 * p; time 3; fire { } }
        actor B(p) { in x: f32; sets q in 1..6 every p; out y: f32 rate q; time 10; fire { } }
        actor C(p) { in x: f32 rate p; time 2 * p; fire { } }
        graph main() { let a = A(); a >>> B(a.p) >>> C(a.p); }"""
    name = dsp.write("paper.dsp", program).name
    report = json.loads(dsp.tool("analyze", name, "--json").stdout)
    assert report["repetitions"] == {"a": 1, "B": "2p", "C": "2q"}
    assert report["period"] == "60"
    assert "pop p; (B^p; push q)^2" in dsp.tool("analyze", name).stdout


@levels
def test_printed_ir_runs_again(dsp, level):
    program = ACTORS + "graph main(): f64 -> f64 { in >>> leaky(0.5) >>> scale(2) >>> out; }"
    text = dsp.write("graph.mlir", dsp.emit(program, "mlir", level))
    y, = dsp.run(text, {"in": noise(9)}, results=1).results
    assert_matches(y, 2 * recursion(noise(9), 0.5))


def test_audio_keeps_its_rate_scaled(dsp):
    wavfile.write(dsp / "in.wav", 8000, noise(100, "f32"))
    program = "def f(x: f32[4]) { return x[:3]; } graph main(): f32 -> f32 { in >>> f >>> out; }"
    dsp.run(program, {"in": "in.wav"}, "-o", "out.wav")
    rate, samples = wavfile.read(dsp / "out.wav")
    assert rate == 6000
    assert_matches(samples, noise(100, "f32").reshape(-1, 4)[:, :3].ravel())
