"""Executables that return their input, with which the tests of file formats compile only once."""

import subprocess

import numpy as np

from harness import TIMEOUT_SECONDS


class Copier:
    """Runs `def main(x: TYPE) { return x; }` in one workspace, and keeps its builds in another."""

    def __init__(self, dsp, builds):
        self.dsp = dsp
        self.builds = builds

    def executable(self, spelling):
        path = self.builds / spelling
        if not path.exists():
            self.builds.build(f"def main(x: {spelling}) {{ return x; }}", path)
        return path

    def copy(self, spelling, source, *arguments, status=0):
        """`source` is an array, or the text after `x=`."""
        return self.dsp.run_built(self.executable(spelling), {"x": source}, *arguments,
                                  status=status)

    def read(self, spelling, source, *arguments, warning=None):
        """What the parameter gets. Standard error must hold `warning`, or else nothing."""
        stderr = self.copy(spelling, source, *arguments, "-o", "read.npy").stderr
        assert warning in stderr if warning else stderr == ""
        return np.load(self.dsp / "read.npy")

    def pipe(self, spelling, data, *arguments):
        """The finished process, which had `data` on standard input."""
        return subprocess.run([self.executable(spelling), *arguments], cwd=self.dsp.directory,
                              input=data, capture_output=True, timeout=TIMEOUT_SECONDS)
