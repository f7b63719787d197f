"""Threads and MPI give what the sequential run gives, and stop as it does."""

import os
import shutil
import subprocess

import numpy as np
import pytest

from generator.graphs import Graph
from harness import DSP_OPT, MPIRUN, ROOT, TIMEOUT_SECONDS, Workspace, noise

HAS_MPI = (DSP_OPT.parent.parent / "lib/libdsp_mpi.a").exists() and shutil.which("mpirun")
needs_mpi = pytest.mark.skipif(not HAS_MPI, reason="Open MPI is missing")

# A number of ranks, or THREADS.
THREADS = 0
back_ends = pytest.mark.parametrize("ranks", [THREADS, pytest.param(3, marks=needs_mpi)])


def build(dsp, program, ranks, *flags):
    dsp.build(program, "program", "--strict-fp", *(flags or ["--cores=3"]), *["--mpi"][:ranks])


def command(dsp, ranks):
    return [*MPIRUN, "-np", str(ranks)] * (ranks != THREADS) + [str(dsp / "program")]


def run(dsp, ranks, inputs, *flags, results=0, status=0):
    launcher, *words = command(dsp, ranks)
    return dsp.run_built(shutil.which(launcher), inputs, *words, *flags, results=results,
                         status=status)


def start(dsp, ranks, *arguments):
    return subprocess.Popen([*command(dsp, ranks), *arguments], cwd=dsp.directory, bufsize=0,
                            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def assert_agrees_with_model(dsp, graph, ranks, lengths):
    for length in lengths:
        inputs = {f"x{i}": np.abs(noise(length // (i + 1), "i16", i).astype(np.int64))
                  for i in range(len(graph.inputs))}
        outcome = run(dsp, ranks, inputs, results=len(graph.outputs))
        assert [result.tolist() for result in outcome.results] == graph.run(inputs.values())


@pytest.mark.parametrize("seed", range(20, 24))
def test_threads_agree_with_the_model(dsp, seed):
    graph = Graph(seed)
    build(dsp, graph.source(), THREADS, f"--cores={2 + seed % 3}")
    assert_agrees_with_model(dsp, graph, THREADS, [0, 1, 37, 2003])


@needs_mpi
@pytest.mark.parametrize("seed", range(29, 32))
def test_any_number_of_ranks_agrees_with_the_model(dsp, seed):
    graph = Graph(seed)
    build(dsp, graph.source(), 1, "--cores=3" if seed % 2 else "-O2")
    assert_agrees_with_model(dsp, graph, THREADS, [37])
    assert_agrees_with_model(dsp, graph, 1 + seed % 4, [0, 2003] if seed == 30 else [2003])


# With fan-out, a cycle, large tokens, a parameter, and a second input that may end early.
MIXED = """
actor choose() {
  in x: f32 rate 3; sets p in [1, 4]; out y: f32 rate p;
  fire { p = 1; if x[0] > 0 { p = 4; } y = full(p, sum(x)); }
}
actor total(p) { in x: f32 rate p; out y: f32; var s = f32(0); fire { s = s / 2 + sum(x); y = s; } }
actor add() { in a: f32; in b: f32; out y: f32; fire { y = a + b; } }
actor halve() { in x: f32; out y: f32; fire { y = x / 2; } }
actor pack() { in x: f32 rate 70000; out y: f32[70000]; fire { y = x; } }
actor unpack() { in x: f32[70000]; out y: f32 rate 70000; fire { y = reverse(x); } }

graph main() {
  in x: f32; in other: f32; out echoed: f32; out mixed: f32; out turned: f32;
  let first = choose();
  let second, echo, back, mix = total(first.p), add(), halve(), add();
  let packer, unpacker = pack(), unpack();
  x >>> first >>> second >>> echo.a;
  echo >>> back >>> initial(zeros(500)) >>> echo.b;
  echo >>> echoed;
  x >>> mix.a; other >>> mix.b; mix >>> mixed;
  x >>> packer >>> unpacker >>> turned;
}"""


def assert_mixed_is_sequential(dsp, ranks):
    dsp.build(MIXED, "sequential", "--strict-fp")
    for lengths in (210_003, 210_000), (150_001, 10):
        x, other = (noise(length, "f32") for length in lengths)
        expected = dsp.run_built("sequential", {"x": x, "other": other}, results=3)
        outcome = run(dsp, ranks, {"x": x, "other": other}, results=3)
        assert [y.tobytes() for y in outcome.results] == [y.tobytes() for y in expected.results]
        assert np.array_equal(outcome.results[1], x[:len(other)] + other)
        assert outcome.stderr == expected.stderr.replace("sequential:", "program:")


@back_ends
def test_inputs_longer_than_the_queues_give_the_sequential_bytes(dsp, ranks):
    build(dsp, MIXED, ranks)
    assert_mixed_is_sequential(dsp, ranks)


@back_ends
def test_a_graph_without_inputs_makes_its_iterations(dsp, ranks):
    build(dsp, """
        actor count() { out y: i64; var n = 0; fire { y = n; n = n + 1; } }
        def pairs(x: i64[2]) { return x[0] * x[1]; }
        graph main() { out y: i64; let a, b = count(), pairs(); pin(a, 1); pin(b, 2);
                       a >>> b >>> y; }""", ranks)
    y, = run(dsp, ranks, {}, "--iterations", "100000", results=1).results
    assert np.array_equal(y, np.arange(200_000).reshape(-1, 2).prod(axis=1))


# It fails on a token that is not a digit.
DIGITS = """
actor look() { in x: i32; out y: i32; fire { y = i32(arange(10)[x]); } }
graph main(): i32 -> i32 {
  let a, b, c = look(), look(), look();
  pin(a, 1); pin(b, 0); pin(c, 2);
  in >>> a >>> b >>> c >>> out;
}"""


@pytest.fixture(scope="module", params=[THREADS, pytest.param(3, marks=needs_mpi)])
def digits(request, tmp_path_factory):
    dsp = Workspace(tmp_path_factory.mktemp("digits"))
    build(dsp, DIGITS, request.param)
    return dsp, request.param


def test_a_failing_actor_gives_one_message_and_no_file(digits):
    dsp, ranks = digits
    x = np.ones(900_000, np.int32)
    x[400_000] = 77
    outcome = run(dsp, ranks, {"in": x}, "-o", "out.npy", status=1)
    assert outcome.stderr.count("error:") == 1 and "77" in outcome.stderr
    assert not (dsp / "out.npy").exists()


@pytest.mark.parametrize("argument, status, message", [
    ("in=missing.i32", 1, "cannot open"),
    ("in=cut.i32", 1, "partial element"),
    ("--what", 2, "unknown argument")])
def test_a_bad_argument_or_file_stops_everything(digits, argument, status, message):
    dsp, ranks = digits
    dsp.write("cut.i32", bytes(1_000_001))
    outcome = run(dsp, ranks, {}, argument, "-o", "out.npy", status=status)
    assert outcome.stderr.count("error:") == 1 and message in outcome.stderr
    assert not (dsp / "out.npy").exists()


def assert_answers_and_fails_on_an_open_pipe(dsp, ranks):
    with start(dsp, ranks, "in=-") as process:
        for digit in 3, 8:
            process.stdin.write(np.int32(digit).tobytes())
            assert int(process.stdout.readline()) == digit
        process.stdin.write(np.int32(77).tobytes())
        assert process.wait(TIMEOUT_SECONDS) == 1
        assert process.stderr.read().count(b"error:") == 1


def test_an_open_pipe_holds_up_neither_output_nor_a_failure(digits):
    assert_answers_and_fails_on_an_open_pipe(*digits)


def test_a_closed_output_ends_the_run_quietly(digits):
    dsp, ranks = digits
    (dsp / "endless.i32").symlink_to("/dev/zero")
    os.mkfifo(dsp / "pipe.i32")
    with start(dsp, ranks, "in=endless.i32", "-o", "pipe.i32") as process:
        with open(dsp / "pipe.i32", "rb") as pipe:
            assert pipe.read(100) == bytes(100)
        assert process.wait(TIMEOUT_SECONDS) == 0
        assert process.stderr.read() == b""


def test_threads_are_clean_under_thread_sanitizer(dsp, monkeypatch):
    parts = "bell crew crossing engine firing graph_job heap progress queue sequential".split()
    dsp.execute("clang-22", "-c", "-g", "-fsanitize=thread", "-D_GNU_SOURCE", f"-I{ROOT}",
                *(ROOT / f"lib/runtime/{part}.c" for part in parts))
    with monkeypatch.context() as patch:  # clang, which links, then takes these objects first
        patch.setenv("CCC_OVERRIDE_OPTIONS",
                     "# +-fsanitize=thread " + " ".join(f"^{dsp / part}.o" for part in parts))
        build(dsp, DIGITS, THREADS)
        assert b"__tsan_read" in (dsp / "program").read_bytes()
        assert_answers_and_fails_on_an_open_pipe(dsp, THREADS)
        build(dsp, MIXED, THREADS)
    assert_mixed_is_sequential(dsp, THREADS)


@needs_mpi
def test_mpi_is_only_for_building_a_graph(dsp):
    dsp.run(DIGITS, {}, "--mpi", status=2).assert_error("--mpi goes with 'build'")
    dsp.build("def main(x: f32[]) { return x; }", "one", "--mpi", status=1).assert_error("a graph")
    build(dsp, DIGITS, THREADS)
    assert "libmpi" not in dsp.execute("ldd", DSP_OPT, "./program").stdout
