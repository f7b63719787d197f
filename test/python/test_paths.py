"""Any path reaches the linker, the archiver and gnuplot as a path, and their failures come back."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness import DSP_OPT, MLIR_OPT

LLVM_TOOLS = Path(MLIR_OPT).parent

# Each means something to a shell, to make, or to LLVM's tools.
NAMES = ["-a b,100%", "@x", "it's \"so\" $(x);`x`*\\#é"]

CALLS_C = "extern def seven() -> i32;\ndef main() { return seven(); }"
SEVEN = "int seven(void) { return 7; }"
DOUBLE = "def main(x: f32[]) { return 2 * x; }"


@pytest.fixture(params=NAMES)
def name(request, dsp, monkeypatch):
    """An awkward name, which is also that of a folder, and TMPDIR."""
    (dsp / request.param).mkdir()
    monkeypatch.setenv("TMPDIR", request.param)
    return request.param


def files(dsp):
    return {str(path.relative_to(dsp.directory)) for path in dsp.directory.rglob("*")}


def test_program_import_input_and_outputs(dsp, name):
    dsp.write(f"{name}/{name}.dsp", 'import "-it\'s @ here.dsp";')
    dsp.write(f"{name}/-it's @ here.dsp", DOUBLE)
    dsp.write(f"{name}.txt", "1\n2\n")
    before = files(dsp)
    program = ["--", f"{name}/{name}.dsp"]
    dsp.tool("run", "-o", f"{name}.svg", *program, f"x={name}.txt")
    assert "<svg" in (dsp / f"{name}.svg").read_text()
    executable = f"{name}/{name}"
    dsp.tool("build", "-o", executable, *program)
    dsp.run_built(executable, None, "-o", f"{name}.csv", "--", f"x={name}.txt")
    assert (dsp / f"{name}.csv").read_text().split() == ["2", "4"]
    assert files(dsp) - before == {f"{name}.svg", executable, f"{name}.csv"}


@pytest.mark.parametrize("ending", ["a", "so"])
def test_libraries(dsp, name, ending):
    dsp.build("def main() { return i32(7); }", f"{name}/{name}.{ending}", "--name", "seven")
    assert files(dsp) == {"program.dsp", name, f"{name}/{name}.{ending}", f"{name}/{name}.h"}
    symbols = dsp.execute(LLVM_TOOLS / "llvm-nm", dsp / name / f"{name}.{ending}")
    assert " T seven\n" in symbols.stdout


def test_linked_source(dsp, name):
    dsp.write(f"{name}/{name}.c", SEVEN)
    dsp.write("x.c", "what @x.c would stand for")
    assert dsp.run(CALLS_C, None, "--link", f"{name}/{name}.c").printed == ["7"]
    assert os.listdir(dsp / name) == [f"{name}.c"]


def test_linked_shared_library(dsp, name):
    dsp.execute("env", "-u", "TMPDIR", "gcc", "-shared", "-Wl,-soname,libseven.so",
                dsp.write("seven.c", SEVEN), "-o", dsp / name / "libseven.so")
    dsp.build(CALLS_C, "program", "--link", f"{name}/libseven.so")
    assert dsp.run_built("program").printed == ["7"]


def test_prefix(dsp, name):
    for part in "bin/dsp-opt", "lib/libdspopt.so.0", "lib/libdsp_runtime.a":
        (dsp / name / part).parent.mkdir(exist_ok=True)
        shutil.copy(DSP_OPT.parent.parent / part, dsp / name / part)
    (dsp / "libraries").symlink_to(dsp / name / "lib")
    dsp.execute("env", "LD_LIBRARY_PATH=libraries", dsp / name / "bin/dsp-opt", "build",
                dsp.write("double.dsp", DOUBLE), "-o", "double")
    assert dsp.run_built("double", {"x": "[1]"}).printed == ["2"]


def test_make_reads_the_depfile(dsp):
    imported = dsp.write("a b/#1 $x.dsp", DOUBLE)
    dsp.build('import "a b/#1 $x.dsp";', "a b/twice.o", "--depfile", "twice.d")
    dsp.write("Makefile", "include twice.d\n%.o:\n\tfalse\n")
    question = "make", "--question", "a b/twice.o"
    dsp.execute(*question)
    later = (dsp / "a b/twice.o").stat().st_mtime + 1
    os.utime(imported, (later, later))
    dsp.execute(*question, status=1)
    imported.unlink()
    dsp.execute(*question, status=1)


def test_a_depfile_that_cannot_be_written(dsp):
    for path, problem in ("program.dsp", "own source"), ("absent/twice.d", "cannot write"):
        dsp.build(DOUBLE, "twice.o", "--depfile", path, status=1).assert_error(problem)
    dsp.run(DOUBLE, None, "--depfile", "twice.d", status=2).assert_error("goes with 'build'")


def test_longest_file_name(dsp):
    dsp.build(DOUBLE, "n" * 255)
    assert dsp.run_built("n" * 255, {"x": "[1]"}).printed == ["2"]


@pytest.mark.parametrize("program", ["-O0", "--help", "--", "x=y.dsp"])
def test_two_dashes_end_the_options(dsp, program):
    dsp.write(program, DOUBLE)
    assert dsp.tool("run", "--", program, "x=[3]").printed == ["6"]


def test_no_option_follows_two_dashes(dsp):
    dsp.run(DOUBLE, None, "--", "-o", "y.npy", status=2).assert_error("'-o' follows the program")
    dsp.build(DOUBLE, "program")
    for option in "-o", "--help":
        dsp.run_built("program", None, "--", option, status=2).assert_error("unknown argument")


def test_what_the_linker_says_is_part_of_the_error(dsp):
    dsp.write("seven.c", "#error no seven today")
    outcome = dsp.build(CALLS_C, "program", "--link", "seven.c", status=1)
    assert outcome.stderr.startswith("dsp-opt: error: ")
    assert "no seven today" in outcome.stderr
    assert files(dsp) == {"program.dsp", "seven.c"}


def test_a_linker_that_succeeds_prints_nothing(dsp):
    dsp.write("seven.c", f"#warning beware\n{SEVEN}")
    assert dsp.run(CALLS_C, None, "--link", "seven.c")[:2] == ("7\n", "")


@pytest.mark.parametrize("source, status", [(SEVEN, 0), ("#error no seven today", 1)])
def test_a_process_that_ignores_its_children(dsp, source, status):
    done = subprocess.run(
        [DSP_OPT, "run", dsp.write("program.dsp", CALLS_C), "--link", dsp.write("seven.c", source)],
        preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN), capture_output=True)
    assert (done.returncode, b"no seven today" in done.stderr) == (status, bool(status))


@pytest.mark.parametrize("product, tool", [("double.so", "clang"), ("double.a", "llvm-ar")])
def test_tools_are_sought_on_the_path(dsp, monkeypatch, product, tool):
    (dsp / "my tools").mkdir()
    monkeypatch.setenv("DSP_LLVM_TOOLS", "absent")
    monkeypatch.setenv("PATH", "nowhere:my tools")
    arguments = DOUBLE, product, "--name", "twice"
    dsp.build(*arguments, status=1).assert_error(f"'{tool}' is neither in 'absent' nor on the PATH")
    (dsp / "my tools" / f"{tool}-22").symlink_to(LLVM_TOOLS / tool)
    dsp.build(*arguments)
    assert (dsp / product).exists()


def test_a_missing_runtime_is_named(dsp, monkeypatch):
    shutil.copy(DSP_OPT.parent.parent / "lib/libdspopt.so.0", dsp.directory)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(dsp.directory))
    dsp.build(DOUBLE, "program", status=1).assert_error("needs the runtime '.*libdsp_runtime.a'")
