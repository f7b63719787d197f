"""The Debian package $DSP_PACKAGE declares what its program, $DSP_OPT, uses.

A machine that has built it has far more installed, so that it works there proves nothing.
scripts/check-install runs this file.
"""

import os
import re
import subprocess
import tarfile
from pathlib import Path

from harness import DSP_OPT, Workspace


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout


def dependency_closure():
    field = output_of("dpkg-deb", "--field", os.environ["DSP_PACKAGE"], "Depends")
    direct = [entry.split()[0] for entry in field.split(",")]
    left_out = "recommends", "suggests", "conflicts", "breaks", "replaces", "enhances"
    tree = output_of("apt-cache", "depends", "--recurse", "--installed",
                     *(f"--no-{kind}" for kind in left_out), *direct)
    return set(re.findall(r"^[a-z0-9][^\s:]*", tree, re.MULTILINE))


def owners(path):
    """dpkg knows a file of /usr/lib by that name or as one of /lib."""
    path = str(Path(path).parent.resolve() / Path(path).name)
    found = output_of("dpkg-query", "--search", path, path.removeprefix("/usr"))
    lists = re.findall(r"^(?!diversion)(.*): /", found, re.MULTILINE)
    return {name.split(":")[0] for names in lists for name in names.split(", ")}


def files_used(dsp):
    """What the loader loads, and what the linker reads, for each kind of product."""
    dsp.write("program.dsp", "extern def half(x: f32) -> f32;\n"
                             "def main(x: f32[]) { return abs(rfft(x)) * half(1); }")
    dsp.write("half.c", "#include <math.h>\nfloat half(float x) { return ldexpf(x, -1); }")
    traced = "env", "LD_DEBUG=libs", f"LD_DEBUG_OUTPUT={dsp / 'loaded'}"
    for product in "spectrum", "spectrum.so", "spectrum.a":
        dsp.execute(*traced, f"LLD_REPRODUCE={dsp / product}.tar", DSP_OPT, "build", "program.dsp",
                    "--link", "half.c", "--fft=fftw", "-o", product)
    dsp.execute(*traced, "./spectrum", "x=[1,2]")
    dsp.execute(*traced, DSP_OPT, "run", "program.dsp", "--link", "half.c", "x=[1,2]")

    files = set()
    for log in dsp.directory.glob("loaded.*"):
        files.update(re.findall(r"initialize program: (/.*)", log.read_text()))
        # Without the links of a -dev package the loader reaches the same file by another path.
        files.update(map(os.path.realpath, re.findall(r"calling init: (/.*)", log.read_text())))
    for inputs in dsp.directory.glob("*.tar"):
        with tarfile.open(inputs) as archive:
            files.update(name[name.index("/"):] for name in archive.getnames())
    return {file for file in files if file.startswith(("/usr/", "/lib"))}


def test_dependencies_cover_the_files_that_are_used(tmp_path):
    files = files_used(Workspace(tmp_path))
    names = {Path(file).name for file in files}
    assert {"clang", "ld.lld", "llvm-ar", "libsndfile.so", "libjansson.so", "libfftw3f.so"} <= names
    declared = dependency_closure() | {"dsp-opt"}
    assert {file: owners(file) for file in files if not owners(file) & declared} == {}
