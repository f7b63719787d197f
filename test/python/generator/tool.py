"""Talks to dsp-trial (test/trial), which compiles or evaluates one program after another."""

import signal
import subprocess
from typing import NamedTuple

from harness import DSP_OPT

DSP_TRIAL = DSP_OPT.with_name("dsp-trial")
HANGS = (signal.SIGPROF, signal.SIGALRM)


class Answer(NamedTuple):
    failure: str | None  # "refusal", "crash" or "hang"
    statuses: list  # of each run
    messages: str


class Tool:
    """Works in a folder, and starts again after a program has killed it."""

    def __init__(self, folder):
        self.folder = folder
        self.log = folder / "messages.txt"
        self.process = None

    def ask(self, request):
        self.log.write_text("")
        if not self.process:
            with self.log.open("a") as log:
                self.process = subprocess.Popen([DSP_TRIAL], cwd=self.folder, text=True, stderr=log,
                                                stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        print(request, file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        messages = self.log.read_text(errors="replace")
        if not line:
            code = self.close()
            return Answer("hang" if -code in HANGS else "crash", [], f"{messages}status {code}\n")
        if line == "refused\n":
            return Answer("refusal", [], messages)
        return Answer(None, [int(status) for status in line.split()], messages)

    def close(self):
        """Returns the exit status."""
        process, self.process = self.process, None
        if not process:
            return 0
        process.communicate()
        return process.returncode
