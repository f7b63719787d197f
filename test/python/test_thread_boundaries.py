"""`|>>>|`: the same output as `>>>`, whoever ends first, and no races."""

import re

import numpy as np
import pytest

from harness import DSP_OPT, ROOT, assert_matches, noise
from streaming import StreamLibrary, random_sizes

RUNTIME = DSP_OPT.parent.parent / "lib/libdsp_runtime.a"
COUNT = 200003
X = noise(COUNT, "i8").astype(np.int64)

STAGES = """
stream sums(): i64 -> i64 { var total = 0; repeat { total += take; emit total; } }
stream scale(k: i64): i64 -> i64 { repeat { emit k * take; } }
stream evens(): i64 -> i64 { repeat { let x = take; if x % 2 == 0 { emit x; } } }
stream signed(mark: i64): i64 -> i64 { repeat { emit take; } finally { emit mark; } }
stream first(n: i64): i64 -> i64 returns i64 { for i in 0..n { emit take; } return n; }
stream pairs(): i64 -> i64[2] { repeat { emit takes 2; } }
stream gaps(): i64[2] -> i64 { repeat { let p = take; emit p[1] - p[0]; } }
stream below(n: i64): i64 -> i64 { repeat { emit arange(n)[take]; } }
stream noisy(): i64 -> i64 { repeat { let x = take; print(x); emit x; } }
extern def labs(x: i64) -> i64;
stream in_c(): i64 -> i64 { repeat { emit labs(take); } }
stream ones(): i64 -> i64 { repeat { emit 1; } }
"""


def program(body):
    return f"{STAGES}stream main(k: i64 = 3): i64 -> i64 {{ {body} }}"


def evens(x):
    return x[x % 2 == 0]


@pytest.mark.parametrize("pipeline, expected", [
    ("sums() >>> evens() |>>>| scale(k) >>> sums()", np.cumsum(3 * evens(np.cumsum(X)))),
    ("signed(1) |>>>| (scale(k) |>>>| signed(2))", np.append(3 * X, [3, 2])),
    ("in_c() |>>>| scale(k)", 3 * abs(X)),
    ("pairs() |>>>| gaps()", np.diff(X[:-1])[::2]),
    ("sums() >>> first(150000) |>>>| signed(1)", np.cumsum(X)[:150000]),
    ("signed(1) |>>>| first(150000) |>>>| signed(2)", X[:150000]),
])
def test_same_items(dsp, pipeline, expected):
    outcome = dsp.run(program(pipeline + ";"), {"in": X}, "--threads=2", "--explain", results=1)
    assert outcome.stderr.count("[threads] the two sides") == pipeline.count("|>>>|")
    assert_matches(outcome.results[0], expected)


def test_executable_has_threads_and_parameters(dsp):
    text = program("scale(k) |>>>| scale(k + 1);")
    assert "threads" in dsp.build(text, "scaled", "--explain").fired
    x = X[:-1].reshape(-1, 2)
    assert_matches(dsp.run_built("scaled", {"in": x, "k": 5}, results=1).results[0], 30 * x)


def test_error_from_running_ahead_is_ignored(dsp):
    dsp.build(program("below(50000) |>>>| first(k);"), "ahead")
    ramp = np.arange(COUNT)
    assert_matches(dsp.run_built("ahead", {"in": ramp, "k": 50000}, results=1).results[0],
                   ramp[:50000])
    outcome = dsp.run_built("ahead", {"in": ramp, "k": 50001}, "-o", "y.npy", status=1)
    outcome.assert_error("50000 is out of range")


def test_earliest_error_is_reported(dsp):
    text = program("below(60000) |>>>| below(50000);")
    outcome = dsp.run(text, {"in": np.arange(COUNT)}, "--threads=2", "-o", "y.npy", status=1)
    outcome.assert_error("50000 is out of range")


@pytest.mark.parametrize("body, flag, reason, printed", [
    ("sums() |>>>| scale(k);", "--threads=1", "only one thread", "3 9 18"),
    ("sums() |>>>| first(2); scale(k);", "--threads=2", "something follows", "1 3 9"),
    ("repeat { sums() |>>>| first(2); }", "--threads=2", "inside a loop", "1 3 3"),
    ("emit take; sums() |>>>| scale(k);", "--threads=2", "takes or emits before", "1 6 15"),
    ("noisy() |>>>| first(1);", "--threads=2", "the producer prints", "1 1"),
    ("in_c() |>>>| in_c();", "--threads=2", "the producer calls C", "1 2 3"),
    ("ones() |>>>| first(2);", "--threads=2", "never waits for input", "1 1"),
])
def test_boundary_that_stays_on_one_thread(dsp, body, flag, reason, printed):
    outcome = dsp.run(program(body), {"in": "[1,2,3]"}, flag, "--explain")
    assert re.search(rf"\[threads missed\] this runs as '>>>': .*{reason}", outcome.stderr)
    assert outcome.printed == printed.split()


def test_object_is_heap_free_unless_it_asks_for_threads(dsp):
    library = StreamLibrary(dsp, program("sums() |>>>| scale(k);"), "--explain")
    assert "an object has threads only with --threads=N" in library.outcome.stderr
    assert "does not allocate" in library.header
    assert_matches(library.start().run(X), 3 * np.cumsum(X))


def test_object_with_threads_is_split_copied_and_retuned(dsp):
    text = program("scale(k) >>> evens() |>>>| sums() |>>>| scale(k + 1) >>> signed(7);")
    library = StreamLibrary(dsp, text, "--threads=2", "--runtime", "k", "--explain")
    assert library.outcome.stderr.count("[threads] the two sides") == 2
    assert "which allocate" in library.header and "void unit_destroy(void);" in library.header
    head, tail = X[:500], X[500:]
    stream = library.start()
    assert_matches(stream.feed(head, random_sizes(1)), 4 * np.cumsum(evens(3 * head)))
    twin = stream.copy()
    stream.state.bytes[:] = 0
    assert twin.set("k", 5) == 0
    sums = evens(3 * head).sum() + np.cumsum(evens(5 * tail))
    assert_matches(twin.run(tail), np.append(6 * sums, 7))
    assert twin.status == 1


def test_failed_check_in_an_object_with_threads(dsp):
    library = StreamLibrary(dsp, program("below(5) |>>>| first(k);"), "--threads=2", "k=4")
    for last, message in (4, None), (5, "out of range"):
        stream = library.start()
        output = stream.feed(np.array([1, 2, 3, last, 9]))
        assert list(output) == [1, 2, 3, 4][:3 if message else 4]
        assert message in library.message(stream.status) if message else stream.status == 1


def test_sections_cannot_be_read_back(dsp):
    text = dsp.emit(program("sums() |>>>| sums();"), "mlir", "--threads=2")
    dsp.run(dsp.write("cut.mlir", text), {"in": "[1]"}, status=1).assert_error("has been cut")


SANITIZED_MAIN = """
#include "lib/runtime/job.h"

DspStep first __asm__("dsp_entry"), second __asm__("dsp_entry.1");

int main(int argc, char **argv) {
  const DspArray items = {.shape = {DSP_DYNAMIC}, .rank = 1, .element = DSP_I64};
  const DspPort input = {.name = "in", .value = items, .is_streamed = true};
  const int64_t sizes[] = {8, 8}, ample = 1 << 16;
  const DspSection sections[] = {{first, sizes, 1, 1, ample}, {second, sizes, 1, 1, ample}};
  const DspProgram program = {.signature = {&input, &(DspPort){.value = items}, 1, 1, DSP_STREAM},
                              .sections = sections, .section_count = 2};
  return dsp_job_main(&program, argc, argv);
}"""


def test_generated_code_is_clean_under_thread_sanitizer(dsp):
    text = dsp.emit(program("sums() >>> evens() |>>>| scale(k) >>> sums();"), "llvm",
                    "--threads=2", "--cpu=generic", "k=3")
    dsp.write("steps.ll", re.sub(r"(attributes #\d+ = \{)", r"\1 sanitize_thread", text))
    dsp.write("main.c", SANITIZED_MAIN)
    sanitized = [ROOT / f"lib/runtime/{name}.c" for name in ("heap", "pipeline", "threads")]
    dsp.execute("clang-22", "-fsanitize=thread", "-D_GNU_SOURCE", f"-I{ROOT}", "main.c", "steps.ll",
                *sanitized, RUNTIME, "-lsndfile", "-ljansson", "-lfftw3", "-lfftw3f", "-lm",
                "-o", "sanitized")
    outcome = dsp.run_built("sanitized", {"in": X}, results=1)
    assert outcome.stderr == ""
    assert_matches(outcome.results[0], np.cumsum(3 * evens(np.cumsum(X))))
