"""--threads: which loops are shared, and that nothing but the time changes."""

import os
import re

import numpy as np
import pytest
from scipy import signal

import references
from harness import DSP_OPT, assert_matches, noise
from test_c_interface import CC, FILTER_A_FILE, check_filter, link_caller, symbols

TAPS = signal.firwin(63, 0.3)
SECTIONS = signal.butter(4, 0.2, output="sos")

# The bodies of functions of a matrix x whose turns are independent, with their references.
CHANNELS = {
    "columns": ("return fir(x, firwin(63, 0.3));", lambda x: signal.lfilter(TAPS, 1, x, axis=0)),
    "rows": ('return sosfilt(butter(4, 0.2, output = "sos"), x, axis = 0);',
             lambda x: signal.sosfilt(SECTIONS, x, axis=0)),
    "scratch that grows": (
        """var y = zeros_like(x);
           for c in 0..x.shape.1 { y[:, c] = reverse(upsample(cumsum(x[:, c]), c + 1)[::c + 1]); }
           return y;""", lambda x: np.cumsum(x, axis=0)[::-1]),
    "element by element": (
        """var y = x;
           for c in 0..x.shape.1 { for i in 1..len(x) { y[i, c] = y[i, c] + y[i - 1, c] / 2; } }
           return y;""", lambda x: signal.lfilter([1], [1, -0.5], x, axis=0)),
}

# The bodies of loops over c, which carry y and total, whose turns depend on each other.
DEPENDENT = {
    "reads another slice": "y[:, c] = x[:, c] + y[:, 0];",
    "writes one slice": "y[:, 0] = x[:, c];",
    "writes both ways": "y[:, c] = x[:, c]; y[c] = x[c];",
    "replaces the whole": "y = y + x[0, c];",
    "carries a number": "total = total + x[0, c]; y[:, c] = x[:, c] * total;",
    "prints": "print(c); y[:, c] = x[:, c];",
}


def function_of_matrix(body):
    return f"def main(x: f64[,]) {{ {body} }}"


def assert_same_on_any_threads(dsp, program, input_sets, reference, *flags):
    one = dsp.run_each(program, input_sets, "--threads=1", *flags)
    assert "threads" in dsp.build(program, "program", "--threads=3", "--explain", *flags).fired
    for inputs, (alone,) in zip(input_sets, one):
        shared, = dsp.run_built("program", inputs, results=1).results
        np.testing.assert_array_equal(shared, alone)
        assert_matches(shared, reference(**inputs).astype(shared.dtype))


@pytest.mark.parametrize("name", CHANNELS)
def test_channels(dsp, name):
    body, reference = CHANNELS[name]
    shapes = [(1, 1), (101, 3), (100003, 1), (100003, 2), (50021, 7)]
    assert_same_on_any_threads(dsp, function_of_matrix(body), [{"x": noise(s)} for s in shapes],
                               reference)


@pytest.mark.parametrize("shape", [(0, 3), (3, 0)])
def test_no_work(dsp, shape):
    program = function_of_matrix(CHANNELS["columns"][0])
    assert dsp.run(program, {"x": noise(shape)}, "--threads=2", results=1).results[0].shape == shape


@pytest.mark.parametrize("name", DEPENDENT)
def test_dependent_turns_stay_in_order(dsp, name):
    program = function_of_matrix(
        f"var y = x; var total = 0.0; for c in 0..x.shape.1 {{ {DEPENDENT[name]} }} return y;")
    lowered = dsp.emit(program, "mlir-affine", "--threads=2")
    assert not re.search(r"^    } {dsp.parallel", lowered, re.MULTILINE)  # on an outermost loop


@pytest.mark.parametrize("flags", [[], ["--threads=1"], ["--threads=2", "--disable=threads"],
                                   ["--threads=2", "-O1"]])
def test_off(dsp, flags):
    dsp.build(function_of_matrix(CHANNELS["columns"][0]), "unit.o", *flags)
    assert "pthread_create" not in symbols(dsp, "--undefined-only")


def test_little_work_is_not_shared(dsp):
    program = f"def main(x: f32[200, 2]) {{ {CHANNELS['columns'][0]} }}"
    outcome = dsp.build(program, "unit.o", "--threads=2", "--explain")
    assert "[threads missed]" in outcome.stderr and "threads" not in outcome.fired


@pytest.mark.parametrize("cores, fires", [("0", False), ("0,1", True)])
def test_run_uses_the_cores_that_it_may(dsp, cores, fires):
    if not {0, 1} <= os.sched_getaffinity(0):
        pytest.skip("needs the first two cores")
    dsp.write("program.dsp", function_of_matrix(CHANNELS["columns"][0]))
    np.save(dsp / "x.npy", noise((9, 2)))
    outcome = dsp.execute("taskset", "-c", cores, DSP_OPT, "run", "program.dsp", "x=x.npy",
                          "--explain")
    assert ("threads" in outcome.fired) == fires


def test_channels_of_a_file(dsp):
    x = noise((1001, 5))
    y, = dsp.run("def main(x: f64[]) { return cumsum(x); }", {"x": x}, "--threads=2",
                 results=1).results
    assert_matches(y, np.cumsum(x, axis=0))


def test_channels_of_a_file_print_and_fail_in_order(dsp):
    inputs = {"x": np.array([[0, 0, 0, 7, 8, 9]] * 2)}
    outcome = dsp.run("def main(x: i64[]) { return x[x[0]]; }", inputs, "--threads=4", status=1)
    outcome.assert_error("index 7 is out of range")
    outcome = dsp.run("def main(x: i64[]) { print(x[0]); }", inputs, "--threads=4")
    assert outcome.printed == list("000789")


PICKS = """def main(x: f64[,], at: i64[]) {
  var y = x;
  for c in 0..len(x) {
    y[c] = sin(x[c]) * x[c, at[c]];
  }
  return y;
}"""


@pytest.mark.parametrize("at, first", [([0, 0, 0, -4], -4), ([0, -2, -3, -4], -2)])
def test_first_failing_check_is_reported(dsp, at, first):
    inputs = {"x": noise((4, 200000)), "at": np.array(at)}
    outcome = dsp.run(PICKS, inputs, "--threads=4", "--explain", results=0, status=1)
    assert "threads" in outcome.fired
    outcome.assert_error(f"index {first} is out of range for length 200000", line=4)


@pytest.mark.parametrize("first", [0, 37, 99, 150])
def test_earliest_of_many_failing_shares_is_reported(dsp, first):
    rows = np.arange(200)
    inputs = {"x": noise((200, 5000)), "at": np.where(rows < first, 0, 5000 + rows)}
    outcome = dsp.run(PICKS, inputs, "--threads=3", results=0, status=1)
    outcome.assert_error(f"index {5000 + first} is out of range for length 5000", line=4)


def test_failing_check_in_an_object(dsp):
    dsp.build(PICKS, "unit.o", "--threads=4")
    link_caller(dsp, """
        enum { N = 200000 };
        static double x[4 * N], y[4 * N];
        void *work = guarded(unit_work_size(4, N, 4), 0);
        assert(unit(x, 4, N, (int64_t[]){0, 0, 0, 0}, 4, y, work) == 0);
        int code = unit(x, 4, N, (int64_t[]){0, 0, 0, N}, 4, y, work);
        assert(strstr(unit_error_message(code), "out of range"));
        unit_destroy();
    """, "unit.o")
    dsp.run_built("caller")


# Up to five filters, each with scratch as long as the signal.
BANK = """def main(x: f32[]) {
  var y = zeros((5, len(x)), dtype = f32);
  for k in 0..minimum(len(x), 5) {
    let forward = fir(x * f32(k + 1), firwin(255, 0.3));
    y[k] = reverse(fir(reverse(forward), firwin(255, 0.4)));
  }
  return sum(y, axis = 0);
}"""


def bank(x):
    forward = references.fir(sum(range(min(len(x), 5) + 1)) * x, signal.firwin(255, 0.3))
    return references.fir(forward[::-1], signal.firwin(255, 0.4))[::-1]


@pytest.mark.parametrize("library", ["unit.o", "unit.a", "unit.so"])
def test_workers_stay_within_the_work_area(dsp, library):
    assert "threads" in dsp.build(BANK, library, "--threads=3", "--explain").fired
    check_filter(dsp, library, bank, (0, 1, 8191))
    header = (dsp / "unit.h").read_text()
    assert "3 threads" in header and "void unit_destroy(void);" in header


@pytest.mark.parametrize("samples, starts", [(9, False), (8191, True)])
def test_caller_does_the_work_of_threads_that_cannot_start(dsp, samples, starts):
    dsp.build(BANK, "unit.o", "--threads=3", "--cpu=generic")
    dsp.write("refuse.c", '#include <errno.h>\n#include <stdio.h>\n'
                          'int pthread_create() { puts("refused"); return EAGAIN; }\n')
    dsp.execute(CC, "-c", "refuse.c")
    dsp.write("refuse.h", "")
    link_caller(dsp, FILTER_A_FILE, "unit.o", "refuse.o")
    x = noise(samples, "f32")
    x.tofile(dsp / "in.f32")
    assert ("refused" in dsp.run_built("caller").printed) == starts
    assert_matches(np.fromfile(dsp / "out.f32", np.float32), bank(x))


@pytest.mark.parametrize("option", ["--threads=0", "--threads=-1", "--threads=2x", "--threads=",
                                    "--threads=100000", "--fft=mine"])
def test_bad_option(dsp, option):
    dsp.run("def main() { return 1; }", None, option, status=2).assert_error("takes")


SIGNALS = {
    "chain": ("fir(abs(fir(x, firwin(63, 0.3))), firwin(63, 0.3))",
              lambda x, h: signal.lfilter(TAPS, 1, abs(signal.lfilter(TAPS, 1, x)))),
    "long filter": ("fir(x, firwin(1023, 0.3))",
                    lambda x, h: signal.lfilter(signal.firwin(1023, 0.3), 1, x)),
    "run-time taps": ("fir(x, h)", lambda x, h: signal.lfilter(h, 1, x)),
    "frames": ("stft(x, nperseg = 256).2", lambda x, h: signal.stft(x, nperseg=256)[2]),
}


@pytest.mark.parametrize("name, element", [("chain", "f32"), ("long filter", "f32"),
                                           ("run-time taps", "cf64"), ("frames", "f32")])
def test_parts_of_one_signal(dsp, name, element):
    expression, reference = SIGNALS[name]
    program = f"def main(x: {element}[], h: {element}[]) {{ return {expression}; }}"
    input_sets = [{"x": noise(n, element), "h": noise(200, element)} for n in (256, 1031, 300007)]
    assert_same_on_any_threads(dsp, program, input_sets, reference)
