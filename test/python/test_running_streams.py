"""Streams under `dsp-opt run` and as executables: items, channels, files, pipes and memory."""

import io
import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import signal
from scipy.io import wavfile

from harness import DSP_OPT, OUTER_LEVELS, TIMEOUT_SECONDS, Workspace, assert_matches, noise

pytestmark = pytest.mark.filterwarnings("ignore::scipy.io.wavfile.WavFileWarning")

# Several blocks and a part of one.
COUNT = 100003
# What makes a function stream by itself.
LONG = 1100000
MEGABYTE = 1 << 20

SUMS = """stream main(): f32 -> f32 {
  var total = f32(0);
  repeat { total += take; emit total; }
}"""
LOWPASS = "def main(x: f32[], h: f32[]) { return downsample(fir(x, h), 2); }"
TAPS = np.float32([0.25, 0.5, 0.125])


def copy(item):
    return f"stream main(): {item} -> {item} {{ repeat {{ emit take; }} }}"


def whole_numbers(shape):
    """Their sums are exact in any order."""
    return (noise(shape, "i8") // 16).astype(np.float32)


@pytest.fixture(scope="module")
def sums(tmp_path_factory):
    """An executable of SUMS."""
    dsp = Workspace(tmp_path_factory.mktemp("sums"))
    dsp.build(SUMS, "sums")
    return dsp / "sums"


def through_pipes(dsp, data, *command, status=0):
    done = subprocess.run(command, cwd=dsp.directory, input=data, capture_output=True,
                          timeout=TIMEOUT_SECONDS)
    assert done.returncode == status, done.stderr
    return done.stderr.decode() if status else done.stdout


def start(dsp, *command):
    return subprocess.Popen(["timeout", str(TIMEOUT_SECONDS), *command], cwd=dsp.directory,
                            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def peak_memory(dsp, script):
    """In bytes, of the largest process of a shell script, in which $0 is dsp-opt."""
    measure = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
               "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")
    outcome = dsp.execute(sys.executable, "-c", measure, "sh", "-ec", script, DSP_OPT)
    return 1024 * int(outcome.stdout)


@pytest.mark.parametrize("level", OUTER_LEVELS)
def test_state_lasts_across_blocks(dsp, level):
    x = whole_numbers(COUNT)
    assert_matches(dsp.run(SUMS, {"in": x}, level, results=1).results[0], np.cumsum(x), ulps=0)


def test_list_in_and_items_printed(dsp, sums):
    assert dsp.execute(sums, "in=[1,2,3]").stdout == "1\n3\n6\n"
    assert dsp.execute(sums, "in=[]").stdout == ""
    assert "in: f32[] (streamed)" in dsp.execute(sums, "--help").stdout
    dsp.execute(sums, status=2).assert_error("missing a value for parameter 'in'")


def test_input_cannot_be_fixed(dsp):
    dsp.build(SUMS, "sums", "in=[1]", status=1).assert_error("stream's input")


@pytest.mark.parametrize("order", "CF")
def test_each_channel_has_a_state(dsp, sums, order):
    x = whole_numbers((COUNT, 3))
    np.save(dsp / "x.npy", np.asarray(x, order=order))
    dsp.execute(sums, "in=x.npy", "-o", "all.npy")
    assert_matches(np.load(dsp / "all.npy"), np.cumsum(x, axis=0), ulps=0)
    dsp.execute(sums, "in=x.npy:2", "-o", "one.npy")
    assert_matches(np.load(dsp / "one.npy"), np.cumsum(x[:, 2]), ulps=0)


def test_channels_may_drift_but_must_end_alike(dsp):
    dsp.build("stream main(): f32 -> f32 { repeat { let x = take; if x > 0 { emit x; } } }", "gate")
    x = np.arange(-COUNT, COUNT + 1, dtype=np.float32)
    result, = dsp.run_built("gate", {"in": np.stack([x, -x], 1)}, results=1).results
    assert_matches(result, np.stack([x[x > 0], -x[x < 0]], 1), ulps=0)
    dsp.run_built("gate", {"in": "[1,1]"})
    outcome = dsp.run_built("gate", {"in": np.float32([[1, 1], [1, 0]])}, status=1)
    outcome.assert_error("channel 1 gives 1 items, but channel 0 gives more")


def test_array_items_are_rows(dsp):
    dsp.build("stream main(): f32[2] -> f32[2] { repeat { emit reverse(take); } }", "swap")
    x = noise((COUNT, 2), "f32")
    wavfile.write(dsp / "x.wav", 8000, x)
    dsp.run_built("swap", {"in": "x.wav"}, "-o", "y.wav")
    rate, y = wavfile.read(dsp / "y.wav")
    assert rate == 8000 and np.array_equal(y, x[:, ::-1])
    x.tofile(dsp / "x.f32")
    assert_matches(dsp.run_built("swap", {"in": "x.f32"}, results=1).results[0], x[:, ::-1], 0)
    x.ravel()[:-1].tofile(dsp / "x.f32")
    dsp.run_built("swap", {"in": "x.f32"}, "-o", "y.f32", status=1).assert_error("partial item")
    dsp.run_built("swap", {"in": noise((4, 3), "f32")}, status=1).assert_error("wrong length")


def test_fields_of_a_struct(dsp):
    dsp.build("struct Pair { a: f32, b: u8 }\n" + copy("Pair"), "pairs")
    a, b = noise(COUNT, "f32"), noise(COUNT, "u8")
    results = dsp.run_built("pairs", {"in.a": a, "in.b": b}, results=2).results
    assert np.array_equal(results[0], a) and np.array_equal(results[1], b)
    assert dsp.run_built("pairs", {"in.a": "[0.5,1]", "in.b": "[2,3]"}).stdout == "0.5 2\n1 3\n"
    outcome = dsp.run_built("pairs", {"in.a": a, "in.b": b[:-1]}, "-o", "a.f32", "-o", "b.u8",
                            status=1)
    outcome.assert_error(f"'in.b' ends after {COUNT - 1}, and 'in.a' goes on")


def test_bits_are_bytes(dsp):
    dsp.build("stream main(): bit -> bit { repeat { emit ~take; } }", "invert")
    assert through_pipes(dsp, b"\0\1\1", "./invert", "in=-", "-o", "-") == b"\1\0\0"
    assert "cannot be represented" in through_pipes(dsp, b"\2", "./invert", "in=-", status=1)


def test_fs_and_the_output_rate(dsp):
    program = "stream main(fs: f64): f32 -> f32 { repeat { emit sum(takes 4) + f32(fs); } }"
    wavfile.write(dsp / "x.wav", 8000, np.zeros(9, np.int16))
    dsp.run(program, {"in": "x.wav"}, "-o", "y.wav")
    rate, y = wavfile.read(dsp / "y.wav")
    assert (rate, list(y)) == (2000, [8000, 8000])


def test_computer_that_never_takes(dsp):
    program = f"stream main(): u8 -> i64 returns i64 {{ emits arange({COUNT}); return 5; }}"
    assert_matches(dsp.run(program, results=1).results[0], np.arange(COUNT))


def test_failed_check_leaves_the_output(dsp):
    program = "stream main(): i64 -> i64 {\n  repeat { emit [5, 6][take]; }\n}"
    dsp.write("y.npy", "old")
    x = np.append(np.zeros(COUNT, np.int64), 2)
    dsp.run(program, {"in": x}, "-o", "y.npy", status=1).assert_error("out of range", line=2)
    assert (dsp / "y.npy").read_text() == "old"
    assert sorted(os.listdir(dsp.directory)) == ["in.npy", "program.dsp", "y.npy"]


def test_formats_on_pipes(dsp, sums):
    x = whole_numbers(COUNT)
    y = np.cumsum(x)
    assert through_pipes(dsp, x.tobytes(), sums, "in=-", "-o", "-") == y.tobytes()
    npy = through_pipes(dsp, np.float64(x).tobytes(), sums, "in=-.f64", "-o", "-.npy")
    assert_matches(np.load(io.BytesIO(npy)), y, ulps=0)
    wav = through_pipes(dsp, npy, sums, "in=-.npy", "-o", "-.wav", "--rate", "8000")
    assert wav[:4] == b"RIFF" and wav[44:] == np.cumsum(y).tobytes()
    dsp.write("copy.dsp", copy("f32"))
    through_pipes(dsp, wav, DSP_OPT, "run", "copy.dsp", "in=/dev/stdin", "-o", "y.wav")
    rate, samples = wavfile.read(dsp / "y.wav")
    assert rate == 8000 and samples.tobytes() == wav[44:]
    assert "partial element" in through_pipes(dsp, b"12345", sums, "in=-", status=1)
    assert "to a pipe" in through_pipes(dsp, b"", sums, "in=-", "-o", "-.flac", "--rate=8000",
                                        status=1)


def test_standard_streams_serve_one_each(dsp):
    program = "def main(x: f32[], y: f32[]) { return x, y; }"
    dsp.run(program, {"x": "-", "y": "-.f32"}, status=2).assert_error("standard input")
    outcome = dsp.run(program, {"x": "[1]", "y": "[1]"}, "-o", "-", "-o", "-.f32", status=2)
    outcome.assert_error("standard output")
    dsp.tool("run", "-", "x=-", "y=[1]", status=2).assert_error("program and a parameter")


def test_what_has_arrived_is_answered_at_once(dsp, sums):
    with start(dsp, sums, "in=-", "-o", "-") as process:
        data = np.ones(3, np.float32).tobytes()
        for piece, total in [(data[:6], 1), (data[6:8], 2), (data[8:], 3)]:
            os.write(process.stdin.fileno(), piece)
            assert process.stdout.read(4) == np.float32(total).tobytes()
    assert process.returncode == 0


def test_killed_run_leaves_no_file(dsp):
    dsp.write("p.dsp", SUMS)
    with subprocess.Popen([DSP_OPT, "run", "p.dsp", "in=-", "-o", "y.npy"], cwd=dsp.directory,
                          stdin=subprocess.PIPE) as process:
        process.stdin.write(bytes(4 * MEGABYTE))
        process.kill()
    assert os.listdir(dsp.directory) == ["p.dsp"]


def test_closed_pipe_ends_an_endless_stream_quietly(dsp):
    dsp.write("ones.dsp", "stream main(): u8 -> u8 { repeat { emit 1; } }")
    with start(dsp, DSP_OPT, "run", "ones.dsp", "-o", "-") as process:
        assert process.stdout.read(3) == b"\1\1\1"
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0


def test_memory_does_not_grow_with_the_input(dsp):
    size = 128 * MEGABYTE
    dsp.write("p.dsp", LOWPASS)
    np.save(dsp / "h.npy", TAPS)
    os.truncate(dsp.write("x.f32", ""), size)
    compiler = peak_memory(dsp, "$0 run p.dsp x=[1] h=h.npy -o /dev/null")
    streaming = peak_memory(dsp, f"""$0 run p.dsp x=x.f32 h=h.npy -o /dev/null
        test $(cat x.f32 | $0 run p.dsp x=- h=h.npy -o - | wc -c) = {size // 2}""")
    assert streaming < compiler + 64 * MEGABYTE


@pytest.mark.parametrize("level, ending", [("-O0", "npy"), ("-O2", "wav")])
def test_long_function_writes_the_same_file(dsp, level, ending):
    x = whole_numbers((LONG // 2, 2))
    wavfile.write(dsp / "x.wav", 8000, x)
    inputs = {"x": "x.wav", "h": TAPS}
    outcome = dsp.run(LOWPASS, inputs, level, "--explain", "-o", f"a.{ending}")
    assert ("streaming" in outcome.fired) == (level == "-O2")
    outcome = dsp.run(LOWPASS, inputs, "--explain", "--disable=streaming", "-o", f"b.{ending}")
    assert "streaming" not in outcome.fired
    assert (dsp / f"a.{ending}").read_bytes() == (dsp / f"b.{ending}").read_bytes()
    y = np.load(dsp / "a.npy") if ending == "npy" else wavfile.read(dsp / "a.wav")[1]
    assert_matches(y, np.float32(signal.lfilter(TAPS, 1, x, axis=0)[::2]))


def test_result_whose_time_is_not_first(dsp):
    program = "def main(x: f32[]) { return stft(x, nperseg = 64).2; }"
    x = noise((LONG // 2, 2), "f32")
    outcome = dsp.run(program, {"x": x}, "--explain", results=1)
    assert "streaming" in outcome.fired
    assert_matches(outcome.results[0], signal.stft(x.T, nperseg=64)[2].transpose(1, 2, 0))
    program = "def main(x: f32[]) { return transpose(reshape(x, (-1, 2))); }"
    assert dsp.run(program, {"x": "[1,2,3,4]"}, "--stream").stdout == "1 3\n2 4\n"


def test_input_whose_time_is_not_first(dsp):
    outcome = dsp.run("def main(x: f32[2, n]) { return 2 * x; }", {"x": "[[1],[2]]"}, "--stream",
                      status=1)
    outcome.assert_error("'x' cannot stream from a file", line=1)


@pytest.mark.parametrize("body, reason, printed", [
    ("return reverse(x);", "at line 1", "2 1\n"),
    ("print(7); return x;", "the function prints", "7\n1 2\n"),
    ("return x, x;", "printed one after another", "1 2\n1 2\n"),
])
def test_function_that_cannot_stream_runs_whole(dsp, body, reason, printed):
    dsp.write("p.dsp", f"def main(x: f32[]) {{ {body} }}")
    command = [DSP_OPT, "run", "p.dsp", "x=-", "--explain"]
    done = subprocess.run(command, cwd=dsp.directory, input=np.float32([1, 2]).tobytes(),
                          capture_output=True, check=True)
    assert done.stdout.decode() == printed
    remarks = done.stderr.decode()
    assert "[streaming missed]" in remarks and reason in remarks and "error" not in remarks


def test_inputs_of_different_lengths(dsp):
    for name, length in ("x.f32", LONG), ("y.f32", LONG + 1):
        os.truncate(dsp.write(name, ""), 4 * length)
    outcome = dsp.run("def main(x: f32[], y: f32[]) { return x + y; }",
                      {"x": "x.f32", "y": "y.f32"}, status=1)
    outcome.assert_error(f"differ in length: {LONG}.* {LONG + 1}|{LONG + 1}.* {LONG}", line=1)


def test_insisting_on_a_stream(dsp):
    inputs = {"x": "[8,0,0,8,0]", "h": TAPS}
    assert dsp.run(LOWPASS, inputs, "--stream").stdout == "2 1 4\n"
    dsp.build(LOWPASS, "lowpass", "--stream", "h=h.npy")
    assert dsp.run_built("lowpass", {"x": inputs["x"]}).stdout == "2 1 4\n"
    assert "x: f32[] (streamed)" in dsp.run_built("lowpass", None, "--help").stdout
    dsp.run("def main(x: f32[]) { return reverse(x); }", {"x": "[1]"}, "--stream",
            status=1).assert_error("stream", line=1)


def test_block_limits_what_a_stream_gets_at_a_time(dsp):
    """An item is written before the next is read, so it comes between what is printed."""
    program = "stream main(): i64 -> i64 { repeat { let v = take; print(-v); emit v; } }"
    printed = dsp.run(program, {"in": "[1,2,3]"}, "--block=1").printed
    assert printed == ["-1", "1", "-2", "2", "-3", "3"]
    assert dsp.run(program, {"in": "[1,2,3]"}).printed == ["-1", "-2", "-3", "1", "2", "3"]
    dsp.run(program, {"in": "[1]"}, "--block=0", status=2).assert_error("positive whole number")
