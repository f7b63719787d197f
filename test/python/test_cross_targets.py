"""Objects for other targets give the host's results, and numpy's, under qemu and node."""

import re

import numpy as np
import pytest
from scipy import signal

import cross
from harness import ROOT, assert_matches, main_returning, noise
from test_targets import KERNELS, PROGRAM

NARROW = ("cortex-m4", "wasm32")
ARCHITECTURES = ("aarch64", "cortex-m4", "riscv64", "wasm32")
LIBM = re.compile(r"(a?(sin|cos|tan)h?|sincos|atan2|exp|log|log10|pow|fmod|floor|ceil|roundeven)f?")


def assert_freestanding(dsp):
    others = cross.undefined_symbols(dsp) - {"memcpy", "memset"}
    assert [name for name in others if not LIBM.fullmatch(name)] == []


def compare(dsp, target, cases, inputs, *flags):
    expected = [np.ravel(reference) for reference in cases.values()]
    call = cross.function(dsp, target, main_returning(cases, inputs), [y.dtype for y in expected],
                          *flags)
    for expression, actual, value in zip(cases, call(inputs), expected):
        assert_matches(actual, value, 0, expression)


@pytest.mark.parametrize("target", cross.TARGETS)
def test_kernels(dsp, target):
    call = cross.function(dsp, target, PROGRAM, [np.float32] * len(KERNELS))
    assert_freestanding(dsp)
    for n in (50, 1000, 1031):
        x = noise(n, "f32")
        for (expression, reference), y in zip(KERNELS.items(), call({"x": x})):
            assert_matches(y, np.asarray(reference(x), np.float32), label=f"{expression} of {n}")


@pytest.mark.parametrize("target", ARCHITECTURES)
def test_library_agrees_with_the_host(dsp, target):
    expressions = ["[mean(x), std(x), norm(x), median(x)]", "detrend(x)", "unwrap(4 * x)",
                   "find_peaks(x, height = 0.5, prominence = 1)", "interp(x, [0, 1], [1, 3])",
                   "sosfiltfilt(butter(2, 0.3, output = \"sos\"), x)", "sum(m * m, axis = 0)",
                   "welch(reshape(x[:256], 256), nperseg = 64).1"]
    inputs = {"x": noise(301, "f32"), "m": noise((5, 19), "f32")}
    program = main_returning(expressions, inputs)
    on_host = dsp.run(program, inputs, results=len(expressions)).results
    call = cross.function(dsp, target, program, [y.dtype for y in on_host])
    for expression, actual, expected in zip(expressions, call(inputs), on_host):
        assert_matches(actual, expected.ravel(), label=expression)


# Values fall in a vector's body, and in the scalar tail. qemu 7.2 crashes on the conversions of
# RISC-V's vectors.
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("target", ARCHITECTURES)
def test_float_to_integer(dsp, target, level):
    cycle = np.float32([0.6, -0.6, 2.5, 40000, -3.5, np.nan, -1e30, 3e9, 5e18, -6e18, np.inf])
    x = np.concatenate([np.resize(cycle, 64), cycle[:3]])
    whole = [0 if np.isnan(v) else round(float(np.clip(v, -1e38, 1e38))) for v in x]
    assert whole[:4] == [1, -1, 2, 40000]
    cases = {}
    for name, dtype in dict(i16=np.int16, u8=np.uint8, i32=np.int32, u32=np.uint32, i64=np.int64,
                            u64=np.uint64).items():
        limits = np.iinfo(dtype)
        cases[f"{name}(x)"] = np.array([min(max(v, limits.min), limits.max) for v in whole], dtype)
    cases["i16(x[3:4])"] = np.int16([32767])
    compare(dsp, target, cases, {"x": x}, level)
    assert_freestanding(dsp)


@pytest.mark.parametrize("target", NARROW)
def test_integers_keep_64_bits(dsp, target):
    shifts = np.arange(400) % 63
    a, b = noise(400, "i64") >> shifts[::-1], noise(400, "i64", seed=1) >> shifts | 1
    a[:2] = 2**40 + 2**16 + 1, 2**40 + 2**16  # just above a tie between two floats, and on it
    u, v = a.view(np.uint64), b.view(np.uint64)
    i = np.arange(len(a))
    cases = {"a // b": a // b, "a % b": a % b, "u64(a) // u64(b)": u // v, "u64(a) % u64(b)": u % v,
             "a // 1000": a // 1000, "f32(a)": np.float32(a), "f32(u64(a))": np.float32(u),
             "arange(len(a)) * 2^25 // 7": i * 2**25 // 7, "arange(len(a))^4 % 1001": i**4 % 1001,
             "(arange(len(a)) << 24) >> 3": i << 21, "a[-far:far]": a, "a[far:]": a[:0],
             "a[::far]": a[:1], "delay(a, far)": 0 * a}
    compare(dsp, target, cases, {"a": a, "b": b, "far": np.int64(2**32 + 1)})
    assert_freestanding(dsp)


@pytest.mark.parametrize("element", [np.float32, np.float64])
@pytest.mark.parametrize("target", ARCHITECTURES)
def test_special_floats(dsp, target, element):
    special = np.array([0, -0.0, 0.5, -2.5, 1e20, np.inf, -np.inf, np.nan], element)
    x, y = np.repeat(special, len(special)), np.tile(special, len(special))
    cases = {"maximum(x, y)": np.maximum(x, y), "minimum(x, y)": np.minimum(x, y),
             "rint(x)": np.rint(x), "floor(x)": np.floor(x), "copysign(x, y)": np.copysign(x, y),
             "isnan(x) | isinf(y)": np.isnan(x) | np.isinf(y), "isfinite(x)": np.isfinite(x),
             "copysign(1, maximum(x[1], y[1]))": element(1),
             "copysign(1, minimum(x[1], y[1]))": element(-1)}
    compare(dsp, target, cases, {"x": x, "y": y})


@pytest.mark.parametrize("target", NARROW)
def test_counters_and_indices_beyond_32_bits(dsp, target):
    program = """
    def main(x: f32[], first: i64, at: i64) {
      var total = 0;
      for i in first..first + 5 { total += i; }
      return total, x[at];
    }"""
    call = cross.function(dsp, target, program, [np.int64, np.float32])
    inputs = {"x": np.float32([1, 2, 3]), "first": np.int64(2**31 - 2)}
    total, element = call({**inputs, "at": np.int64(1)})
    assert (total[0], element[0]) == (5 * 2**31, 2)
    call({**inputs, "at": np.int64(2**32 + 1)}, "out of range")


@pytest.mark.parametrize("target", NARROW)
def test_sizes_beyond_32_bits_are_refused(dsp, target):
    cross.build(dsp, target, "def main(x: f32[], n: i64) { return tile(x, n); }")
    cross.link(dsp, target, r"""
  float x[2] = {0}, y[2];
  printf("%d\n", unit_result_len(2, 1LL << 31) == SIZE_MAX);
  puts(unit_error_message(unit(x, 2, 1LL << 31, y, NULL)));
  puts(unit_error_message(unit(x, SIZE_MAX, 1, y, NULL)));""")
    saturates, result, given = cross.execute(dsp, target).stdout.splitlines()
    assert saturates == "1"
    assert result.endswith("this array is too large for a 32-bit target")
    assert "an input is longer than 2^28" in given


def test_work_area_beyond_32_bits_is_refused(dsp):
    program = "def main(k: i64) { var y: f64[600000000]; y[k] = 1; return y[k // 2]; }"
    outcome = dsp.build(program, "unit.o", "--target=wasm32", status=1)
    outcome.assert_error("work area would take 4800000000 bytes")


@pytest.mark.parametrize("target", ARCHITECTURES)
def test_retuned_stream(dsp, target):
    x = noise(3000, "f32")
    run = cross.stream(dsp, target, ROOT / "examples/lowpass.dsp", np.float32, "--runtime=cutoff",
                       setting="if (unit_set_cutoff(s, 5000) || !unit_set_cutoff(s, -1)) abort();")
    expected = signal.lfilter(signal.firwin(101, 5000, fs=48000), 1, x)
    assert_matches(run(x), np.float32(expected))


@pytest.mark.parametrize("target", ARCHITECTURES)
def test_pipeline_of_bits(dsp, target):
    program = """
    stream whiten(): bit -> bit {
      var state = bit([1, 0, 1, 1, 1, 0, 1]);
      repeat {
        let t = state[3] xor state[0];
        state[0:6] = state[1:7];
        state[6] = t;
        emit take xor t;
      }
    }
    stream runs(): bit -> i32 {
      repeat {
        let count = 1 + i64(take) * 2;
        emit i32(sum(takes count));
      }
    }
    stream main(): bit -> i32 { whiten() >>> runs(); }"""
    x = noise(5000, "bool")
    [on_host] = dsp.run(program, {"in": x}, "-O0", results=1).results
    assert_matches(cross.stream(dsp, target, program, np.int32)(x), on_host)
    assert_freestanding(dsp)


@pytest.mark.parametrize("target", ARCHITECTURES)
def test_c_function_gets_its_own_types(dsp, target):
    program = """
    extern def probe(x: f32[], word: u32, far: i64, gain: f32) -> f32;
    def main(x: f32[], word: u32) { return probe(x, word, 2^40, 0.5); }"""
    probe = """
    float probe(const float *x, size_t n, uint32_t word, int64_t far, float gain) {
      return word == 0x80000001 && far == 1LL << 40 ? x[n - 1] * gain : 0;
    }"""
    call = cross.function(dsp, target, program, [np.float32], definitions=probe)
    assert call({"x": np.float32([1, 2, 3]), "word": np.uint32(0x80000001)}) == [1.5]


@pytest.mark.parametrize("cpu", ["cortex-m7", "cortex-m33", "cortex-m55", "sifive-u74", "mvp"])
def test_other_processors_compile(dsp, cpu):
    program = """def main(x: f64[], y: f32[]) {
      return maximum(x, 1), max(x), min(y), rint(x), i64(x), i16(y), fir(y, [1, 2, 3]);
    }"""
    assert "bytes" in dsp.build(program, "unit.o", f"--cpu={cpu}").stderr
    assert "unit_work_size" in dsp.execute(cross.NM, "unit.o").printed


@pytest.mark.parametrize("flags, message", [
    (["--target=mips"], "unknown target 'mips'; the architectures are x86_64, .* and wasm32"),
    (["--target="], "unknown target ''"),
    (["--target=aarch64-apple-darwin"], "neither ELF nor WebAssembly"),
    (["--target=riscv64", "--cpu=cortex-m4"], "unknown processor 'cortex-m4' for .*riscv64"),
    (["--cpu=haswell", "--target=wasm32"], "unknown processor 'haswell' for .*wasm32"),
    (["--target=thumbv7em", "--cpu=cortex-m0"], "unknown processor 'cortex-m0'"),
    (["--target=riscv64", "--cpu=sifive-e31"], "unknown processor 'sifive-e31'"),
])
def test_bad_target(dsp, flags, message):
    outcome = dsp.build("def main(x: f32[]) { return x; }", "unit.o", *flags, status=2)
    outcome.assert_error(message)
    assert len(outcome.stderr.splitlines()) == 1


def test_cross_target_has_no_runtime(dsp):
    program = "def main(x: f32[]) { return x * 2; }"
    dsp.build(program, "unit", "--target=wasm32", status=1).assert_error("'wasm32' is another")
    dsp.run(program, {"x": "[1]"}, "--target=riscv64", status=1).assert_error("running a program")
    assert "dsp_reserve" not in dsp.emit(program, "llvm", "--target=aarch64")
    dsp.build(program, "unit.a", "--target=wasm32")
    assert "unit_work_size" in dsp.execute(cross.NM, "unit.a").printed
