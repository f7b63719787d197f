"""Progress on a terminal, and what an interruption or a full disk leaves."""

import os
import pty
import re
import resource
import select
import signal
import subprocess
import time

import numpy as np
import pytest
from scipy.io import wavfile

from harness import TIMEOUT_SECONDS, noise


def read_until(terminal, pattern):
    shown = b""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not re.search(pattern, shown):
        assert time.monotonic() < deadline and select.select([terminal], [], [], TIMEOUT_SECONDS)[0]
        shown += os.read(terminal, 1000)
    return shown


def test_progress_is_shown_on_a_terminal(dsp, copier):
    """The run lasts until its output is taken, which is after its progress has been seen."""
    x = noise(2000000, "f32")
    dsp.write("x.f32", x.tobytes())
    terminal, stderr = pty.openpty()
    with subprocess.Popen([copier.executable("f32[]"), "x=x.f32", "-o", "-"], cwd=dsp.directory,
                          stdout=subprocess.PIPE, stderr=stderr) as process:
        os.close(stderr)
        read_until(terminal, rb"\d+% read, .* samples/s")
        assert process.stdout.read() == x.tobytes()
        assert b"100% read, 2.0 M samples" in read_until(terminal, b"\n").split(b"\r")[-2]
    os.close(terminal)


def test_ctrl_c_leaves_the_earlier_file(dsp):
    dsp.build("stream main(): f32 -> f32 { repeat { emit take; } }", "stream")
    dsp.write("y.sigmf-data", "old")
    names = sorted(os.listdir(dsp.directory))
    with subprocess.Popen(["./stream", "in=-", "-o", "y.sigmf-data"], cwd=dsp.directory,
                          stdin=subprocess.PIPE,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as run:
        run.stdin.write(bytes(1 << 22))
        run.stdin.flush()
        run.send_signal(signal.SIGINT)
        assert run.wait() == -signal.SIGINT
    assert (dsp / "y.sigmf-data").read_text() == "old"
    assert sorted(os.listdir(dsp.directory)) == names


def test_long_file_replaces_its_own_input(dsp, copier):
    x = noise((1000001, 3), "i16")
    wavfile.write(dsp / "x.wav", 8000, x)
    size = (dsp / "x.wav").stat().st_size
    assert copier.copy("f32[]", "x.wav", "-o", "x.wav", "--sample-format=i16").stderr == ""
    assert np.array_equal(wavfile.read(dsp / "x.wav")[1], x)
    assert (dsp / "x.wav").stat().st_blocks * 512 < 1.5 * size


@pytest.mark.parametrize("ending, room", [
    *[(ending, 20000) for ending in ("wav", "flac", "npy", "i16", "sigmf-data", "sigmf")],
    ("wav", 5000000), ("f32", 11999999)])
def test_full_disk_leaves_the_earlier_file(dsp, copier, ending, room):
    np.save(dsp / "x.npy", noise(3000000 if room > 20000 else 50000, "f32") / 8)
    output = dsp.write(f"y.{ending}", "old")
    done = subprocess.run(
        [copier.executable("f32[]"), "x=x.npy", "--rate=8000", "-o", output], cwd=dsp.directory,
        capture_output=True, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE,
                                                                   (room, room)))
    assert done.returncode == 1 and done.stderr.count(b"error") == 1
    assert output.read_text() == "old"
    assert sorted(os.listdir(dsp.directory)) == ["x.npy", output.name]
