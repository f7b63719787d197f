"""The Python module, as a user who has a scipy prototype meets it."""

import copy
import ctypes
import gc
import pickle
import sys
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import signal

from harness import DSP_OPT, DTYPES, ROOT, assert_matches, noise

sys.path.insert(0, str(DSP_OPT.parents[1] / "lib/python3/dist-packages"))
import dspopt  # noqa: E402 (it lies in the build folder)

X = noise(1000, "f32")
LOWPASS = ROOT / "examples/lowpass.dsp"


def lowpassed(x, cutoff=3000):
    return np.float32(signal.lfilter(signal.firwin(101, cutoff, fs=48000), 1, x))


def identity(type_name):
    return dspopt.compile(f"def main(x: {type_name}) {{ return x; }}", optimize=0)


def in_blocks(stream, x, cuts, axis=0):
    blocks = [stream.process(block) for block in np.split(x, cuts)]
    assert not stream.ended
    blocks.append(stream.flush())
    assert stream.ended
    return np.concatenate(blocks, axis)


@pytest.fixture(scope="module")
def lowpass():
    return dspopt.compile(LOWPASS.read_text())


def test_arguments_go_by_place_by_name_or_by_default(lowpass):
    assert_matches(lowpass(X), lowpassed(X))
    assert_matches(lowpass(X, 500), lowpassed(X, 500))
    assert_matches(lowpass(fs=24000, x=X), lowpassed(X, 6000))
    assert_matches(lowpass([]), np.float32([]))


@pytest.mark.parametrize("values, named, message", [
    ((), {}, "missing a value for: x"),
    ((X, 1, 2, 3), {}, "too many arguments; the parameters are: x, cutoff, fs"),
    ((X,), {"x": X}, "'x' is given twice"),
    ((X,), {"cutof": 1}, "'cutof' is unknown"),
    ((X * 1j,), {}, "'x' takes f32, not 1-dimensional complex64"),
    (("text",), {}, "'x' takes f32"),
    ((None,), {}, "'x' takes f32"),
    ((np.zeros([1] * 17),), {}, "17-dimensional"),
])
def test_a_bad_call_is_a_type_error(lowpass, values, named, message):
    with pytest.raises(TypeError, match=message):
        lowpass(*values, **named)


def test_a_wrong_shape_is_named(lowpass):
    with pytest.raises(dspopt.Error, match=r"expected f32\[\], but got f32\[500, 2\]"):
        lowpass(X.reshape(-1, 2))


def test_the_program_sees_the_address_of_its_argument(dsp):
    source = dsp.write("address.c", "long address(const float *x) { return (long)x; }")
    locate = dspopt.compile("extern def address(x: f32[4]) -> i64;"
                            "def main(x: f32[4]) { return address(x); }",
                            options={"link": [source]})
    x = np.frombuffer(bytes(20), np.float32)[1:]
    assert not x.flags.writeable
    assert locate(x) == x.ctypes.data


@pytest.mark.parametrize("is_stream", [False, True])
def test_numpy_allocates_neither_for_the_argument_nor_for_the_result(lowpass, is_stream):
    x = noise(1 << 20, "f32")
    run = lowpass.stream().process if is_stream else lowpass

    def peak_of(argument):
        tracemalloc.start()
        y = run(argument)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert y.shape == x.shape and not y.flags.owndata and y.flags.writeable
        return peak

    assert peak_of(x) < x.nbytes / 100
    assert peak_of(x[::-1]) >= x.nbytes


def test_a_result_lasts_as_long_as_a_view_of_it():
    program = dspopt.compile("def main(x: f32[]) { return -x, 2 * x; }")
    negated, doubled = program(X)
    view, memory, compiler = doubled[10:], weakref.ref(doubled.base.owner), weakref.ref(program)
    del program, negated, doubled
    gc.collect()
    assert compiler() is None
    others = [identity("f32[]")(np.zeros_like(X)) for _ in range(2)]
    assert_matches(view, 2 * X[10:])
    assert not any(np.shares_memory(view, other) for other in others)
    del view
    assert memory() is None


def test_results_and_programs_are_freed(lowpass):
    class HeapFigures(ctypes.Structure):
        _fields_ = [("figures", ctypes.c_size_t * 10)]

    def heap_in_use():
        mallinfo2 = ctypes.CDLL(None).mallinfo2
        mallinfo2.restype = HeapFigures
        _, _, _, _, mapped, _, _, allocated, _, _ = mallinfo2().figures
        return mapped + allocated

    x = noise(1 << 18, "f32")
    identity("f32[]").stream().process(x)
    before = heap_in_use()
    for _ in range(5):
        program = identity("f32[]")
        program(x), program.stream().process(x), program.emit()
    del program
    assert heap_in_use() - before < x.nbytes


def test_a_copy_of_a_program_shares_its_code():
    program = copy.copy(identity("f32[]"))
    gc.collect()
    assert_matches(program(X), X)
    with pytest.raises((TypeError, ValueError), match="pickle"):
        copy.deepcopy(program)


def test_every_element_type_comes_back():
    values = {f"a_{name}": noise((2, 3), name) for name in DTYPES}
    parameters = ", ".join(f"a_{name}: {name}[,]" for name in DTYPES)
    program = dspopt.compile(f"def main({parameters}) {{ return {', '.join(values)}; }}")
    for result, value in zip(program(**values), values.values(), strict=True):
        assert_matches(result, value, ulps=0)


def test_floats_are_converted_by_value():
    program = identity("f32[,]")
    m = noise((4, 6))
    unaligned = np.frombuffer(b"\0" + np.float32(m).tobytes(), np.float32, offset=1).reshape(4, 6)
    for value in m, m.T, m[::2, ::-1], m.tolist(), m.astype(">f4"), unaligned, noise((2, 2), "i16"):
        assert_matches(program(value), np.float32(value), ulps=0)


def test_integers_are_converted_if_they_fit():
    program = dspopt.compile("def main(n: i8[], b: bit[] = [1], on: bool = true) {"
                             "  return n, b, on; }")
    n, b, on = program([-128, 127], [True, False], 0)
    assert_matches(n, np.int8([-128, 127]))
    assert_matches(b, np.uint8([1, 0]))
    assert on is np.False_
    for values in ([128],), (np.uint64([2 ** 63]),), ([0], np.uint8([2])), ([0], [0], -1):
        with pytest.raises(ValueError, match="holds only"):
            program(*values)
    with pytest.raises(TypeError, match="'n' takes i8"):
        program([1.0])


def test_scalars_complex_numbers_structs_and_no_result():
    program = dspopt.compile("struct P { gain: f64 }"
                             "def main(z: cf64, p: P) { return z * p.gain, abs(z); }")
    z, magnitude = program(3 + 4j, **{"p.gain": 2})
    assert isinstance(z, np.complex128) and (z, magnitude) == (6 + 8j, 5)
    assert dspopt.compile("def main(x: f32) { require(x > 0, \"no\"); }")(1) is None


def test_a_chain_agrees_with_its_prototype():
    chain = dspopt.compile("""def main(x: f64[]) {
      let y = sosfilt(butter(4, 0.2, output = "sos"), x);
      let f, power = welch(y, nperseg = 64);
      return rfft(y), power;
    }""")
    y = signal.sosfilt(signal.butter(4, 0.2, output="sos"), X.astype(float))
    spectrum, power = chain(X)
    assert_matches(spectrum, np.fft.rfft(y))
    assert_matches(power, signal.welch(y, nperseg=64)[1])


@pytest.mark.parametrize("source", [LOWPASS, str(LOWPASS)])
def test_a_file_with_fixed_parameters(source):
    program = dspopt.compile(source, cutoff=500, fs=48000, options={"explain": True, "threads": 2,
                                                                    "strict-fp": False})
    assert_matches(program(X), lowpassed(X, 500))
    assert program.remarks and {(r.severity, r.file) for r in program.remarks} == {
        ("remark", str(LOWPASS))}
    with pytest.raises(TypeError, match="'cutoff' is unknown"):
        program(X, cutoff=1)


def test_emit_gives_what_the_command_prints(dsp):
    source = "def other(x: f32[], h: f32[]) { return fir(x, h); }"
    program = dspopt.compile(source, entry="other", optimize=1, h=[1, 2])
    for stage in "ast", "mlir", "asm":
        assert program.emit(stage) == dsp.emit(source, stage, "--entry=other", "-O1", "h=[1,2]")
    with pytest.raises(ValueError, match="no stage 'object'"):
        program.emit("object")
    assert dsp.tool("--version").stdout.split()[1] == dspopt.__version__


def test_errors_carry_their_diagnostics(capfd):
    with pytest.raises(dspopt.Error) as caught:
        dspopt.compile("def main() {\n  return first, second;\n}")
    assert [d[:5] for d in caught.value.diagnostics] == [
        ("error", "<source>", 2, 10, "unknown name 'first'"),
        ("error", "<source>", 2, 17, "unknown name 'second'")]
    assert "  return first, second;\n         ^" in str(pickle.loads(pickle.dumps(caught.value)))
    with pytest.raises(dspopt.Error, match="cannot read 'absent.dsp'"):
        dspopt.compile("absent.dsp")
    with pytest.raises(dspopt.Error, match="no option 'fast'"):
        dspopt.compile(LOWPASS, options={"fast": True})
    with pytest.raises(dspopt.Error, match=":1:31: error: index 3 is out of range for length 2"):
        dspopt.compile("def main(x: f64[]) { return x[3]; }")([1, 2])
    assert capfd.readouterr() == ("", "")


def test_a_warning_points_at_the_caller():
    with pytest.warns(dspopt.ProgramWarning, match="takes its default 'fs'") as caught:
        dspopt.compile("def f(fs = 1) { return fs; } def main(fs: f64) { return f(); }")
    assert [warning.filename for warning in caught] == [__file__]


def test_a_function_in_blocks(lowpass):
    assert_matches(in_blocks(lowpass.stream(cutoff=500), X, [0, 1, 8, 8, 700]), lowpassed(X, 500))


def test_a_stream_that_gives_much_more_than_it_takes():
    program = dspopt.compile("def main(x: f32[]) { return resample_poly(x, 40, 1); }")
    expected = np.float32(signal.resample_poly(X.astype(float), 40, 1))
    assert_matches(in_blocks(program.stream(), X, [1, 600]), expected)


def test_time_stays_on_the_axis_that_the_function_gives_it():
    program = dspopt.compile("""def main(x: f64[]) {
      let f, t, s = spectrogram(x, nperseg = 16);
      return s;
    }""")
    expected = signal.spectrogram(X.astype(float), nperseg=16)[2]
    assert_matches(in_blocks(program.stream(), X, [3, 16, 500], axis=1), expected)


def test_a_function_that_is_not_causal_does_not_stream():
    with pytest.raises(dspopt.Error, match="reverse"):
        dspopt.compile("def main(x: f32[]) { return reverse(x); }").stream()


def test_a_stream_with_a_thread_boundary_outlives_its_program():
    program = dspopt.compile("""
      stream sums(): i64 -> i64 { var sum = 0; repeat { sum = sum + take; emit sum; } }
      stream scale(k: i64): i64 -> i64 { repeat { emit k * take; } }
      stream main(k: i64 = 3): i64 -> i64 { sums() |>>>| scale(k); }""")
    x = np.arange(100_000)
    assert_matches(program(x), 3 * x.cumsum())
    stream = program.stream(k=2)
    del program
    gc.collect()
    assert_matches(in_blocks(stream, x, [5, 70_000]), 2 * x.cumsum())


@pytest.mark.parametrize("cores", [1, 3])
def test_a_graph_is_built_from_its_parameters(cores):
    program = dspopt.compile("""
      actor total(n: i64) { in x: i32 rate n; out y: i64; fire { y = sum(x); } }
      graph main(n: i64) { in x: i32; out sums: i64; out same: i32;
                           x >>> total(n) >>> sums; x >>> same; }""", n=4, options={"cores": cores})
    for x in noise(200_000, "i32"), np.int32([]):
        sums, same = program(x)
        assert_matches(sums, x.reshape(-1, 4).sum(axis=1))
        assert_matches(same, x)
    with pytest.warns(dspopt.ProgramWarning, match="1 of its tokens unused"):
        program([1])
    with pytest.raises(dspopt.Error, match="not streamed"):
        program.stream()


def test_a_function_that_has_become_a_graph():
    program = dspopt.compile("def main(x: f32[1000]) { return map(tanh, x), reduce(max, -9, x); }",
                             options={"cores": 2})
    for result, expected in zip(program(X), (np.tanh(X), X.max()), strict=True):
        assert_matches(result, expected)


def test_threads_keep_their_diagnostics_apart():
    pick = dspopt.compile("def main(x: f32[], i: i64) { return x[i]; }")

    def attempt(i):
        try:
            return pick(X, i)
        except dspopt.Error as error:
            return [d.message for d in error.diagnostics]

    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(attempt, range(2000)))
    assert outcomes == list(X) + [[f"index {i} is out of range for length 1000"]
                                  for i in range(1000, 2000)]
