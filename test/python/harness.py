"""Drives dsp-opt as a user would, and compares its results with numpy values.

Most tests are one call of `Workspace.compare`, which the `dsp` fixture provides:

    def test_reverse(dsp):
        dsp.compare({"reverse(x)": lambda x: x[::-1]}, signals("x", FLOATS))

The environment variables DSP_OPT and MLIR_OPT name the tools under test.
"""

import inspect
import itertools
import os
import re
import subprocess
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
DSP_OPT = Path(os.environ.get("DSP_OPT", ROOT / "build/bin/dsp-opt")).absolute()
PLUGIN = DSP_OPT.parent.parent / "lib/DspPlugin.so"
MLIR_OPT = os.environ.get("MLIR_OPT", "/usr/lib/llvm-22/bin/mlir-opt")
# Any number of ranks, on this machine alone.
MPIRUN = ("mpirun", "--quiet", "--oversubscribe", "--allow-run-as-root",
          "--mca", "pml", "ob1", "--mca", "btl", "self,vader",
          "--mca", "oob_tcp_if_include", "lo", "--mca", "mpi_yield_when_idle", "1",
          "--mca", "odls_base_sigkill_timeout", "0")

# Stops a program that never ends. It is no measure of speed.
TIMEOUT_SECONDS = 120

OUTER_LEVELS = ("-O0", "-O2")
ALL_LEVELS = ("-O0", "-O1", "-O2")

DTYPES = {
    "bool": np.bool_,
    "i8": np.int8, "i16": np.int16, "i32": np.int32, "i64": np.int64,
    "u8": np.uint8, "u16": np.uint16, "u32": np.uint32, "u64": np.uint64,
    "f32": np.float32, "f64": np.float64, "cf32": np.complex64, "cf64": np.complex128,
}
TYPE_NAMES = {np.dtype(dtype): name for name, dtype in DTYPES.items()}
INTEGERS = ("i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64")
REALS = ("f32", "f64")
COMPLEXES = ("cf32", "cf64")
FLOATS = REALS + COMPLEXES

# Empty, tiny, odd, whole vectors, prime, and long with a remainder at every vector width.
LENGTHS = (0, 1, 2, 9, 64, 101, 4099)
NONEMPTY = LENGTHS[1:]

# The default bound on rounding error: see `assert_matches`.
ULPS = 100


def host_has(flag):
    return flag in Path("/proc/cpuinfo").read_text().split()


# For tests of a choice by cost, which may fall otherwise with 64-byte vectors.
AVX2_AT_MOST = ("--cpu=haswell",) if host_has("avx512f") else ()


def noise(shape, element="f64", seed=0):
    """Repeatable random values: unit normal floats, or integers over their whole range."""
    rng = np.random.default_rng(zlib.crc32(repr((shape, seed)).encode()))
    dtype = np.dtype(DTYPES[element])
    if dtype.kind == "b":
        return rng.random(shape) < 0.5
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)
    values = rng.standard_normal(shape)
    if dtype.kind == "c":
        values = values + 1j * rng.standard_normal(shape)
    return values.astype(dtype)


def signals(names, elements="f64", shapes=LENGTHS, **others):
    """An input set per element type and shape: noise for each of `names`, and `others` as given."""
    elements = [elements] if isinstance(elements, str) else elements
    return [
        {**{name: noise(shape, element, seed=name) for name in names.split()}, **others}
        for element in elements
        for shape in shapes
    ]


def like(signal, value):
    """`value` in the precision of `signal`. It stays real or complex, as it was."""
    real = np.finfo(signal.dtype).dtype
    return np.asarray(value, np.result_type(real, np.complex64) if np.iscomplexobj(value) else real)


def type_of(value):
    """The type of a parameter that takes `value`, with run-time lengths."""
    value = np.asarray(value)
    axes = f"[{',' * (value.ndim - 1)}]" if value.ndim else ""
    return TYPE_NAMES[value.dtype] + axes


def main_returning(expressions, inputs, types=None):
    """The source of a `main` that takes `inputs`, as `types` or `type_of` says."""
    types = {name: type_of(value) for name, value in inputs.items()} | (types or {})
    parameters = ", ".join(f"{name}: {spelling}" for name, spelling in types.items())
    results = ",\n         ".join(expressions)
    return f"def main({parameters}) {{\n  return {results};\n}}\n"


def assert_matches(actual, expected, ulps=ULPS, label="result"):
    """Asserts equal element type, shape and values.

    Floats may differ by `ulps` epsilons of the largest finite expected magnitude, or of 1 if that
    is more: rounding in a sum follows the size of its terms, not of a result that happens to be
    small. NaN and infinity must be in the same places. A complex number that is not finite matches
    any other such, since which part turns into NaN depends on how a product is evaluated.
    """
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert actual.dtype == expected.dtype, label
    assert actual.shape == expected.shape, label
    if expected.dtype.kind not in "fc":
        np.testing.assert_array_equal(actual, expected, err_msg=label)
        return
    if expected.dtype.kind == "c":
        actual, expected = (np.where(np.isfinite(z), z, z.dtype.type(np.nan))
                            for z in (actual, expected))
    scale = float(np.abs(expected[np.isfinite(expected)]).max(initial=1))
    bound = ulps * float(np.finfo(expected.dtype).eps) * scale
    np.testing.assert_allclose(actual, expected, rtol=0, atol=bound, err_msg=label)


def expected_value(reference, inputs):
    """A reference is a value, or a function of the inputs that its parameters name."""
    if not callable(reference):
        return reference
    names = inspect.signature(reference).parameters
    with np.errstate(all="ignore"):
        return reference(**{name: inputs[name] for name in names if name in inputs})


class Diagnostic(NamedTuple):
    file: str
    line: int
    column: int
    message: str


class Outcome(NamedTuple):
    """What a command printed, and the arrays that it wrote."""

    stdout: str
    stderr: str
    results: tuple = ()

    @property
    def fired(self):
        """The names of the optimisations that --explain reported as made."""
        return set(re.findall(r"remark: \[([\w-]+)\]", self.stderr))

    @property
    def printed(self):
        """The words on standard output."""
        return self.stdout.split()

    def diagnostics(self, severity="error"):
        """The messages of one severity that have a source position."""
        found = re.findall(rf"^(.+?):(\d+):(\d+): {severity}: (.*)$", self.stderr, re.MULTILINE)
        return [Diagnostic(file, int(line), int(column), text)
                for file, line, column, text in found]

    def assert_error(self, pattern, line=None):
        """Asserts that an error message, on `line` if given, matches a regular expression."""
        if line is None:
            messages = re.findall(r"error: (.*)", self.stderr)
        else:
            messages = [error.message for error in self.diagnostics() if error.line == line]
        assert any(re.search(pattern, text, re.IGNORECASE) for text in messages), self.stderr


class Workspace:
    """A directory in which commands run. File names are relative to it.

    A `program` is source text, which goes to program.dsp, or the Path of a file. `inputs` maps the
    names of parameters to arrays, numbers or the text after `NAME=`. `status` is the exit status
    that the command must have.
    """

    def __init__(self, directory):
        self.directory = directory

    def __truediv__(self, name):
        return self.directory / name

    def write(self, name, content):
        """Writes text or bytes unchanged, and returns the path."""
        path = self / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def execute(self, *command, status=0):
        """Runs any command."""
        command = [str(word) for word in command]
        done = subprocess.run(command, cwd=self.directory, stdin=subprocess.DEVNULL,
                              capture_output=True, encoding="utf-8", errors="replace",
                              timeout=TIMEOUT_SECONDS)
        assert done.returncode == status, f"in {self.directory}: {' '.join(command)}\n{done.stderr}"
        return Outcome(done.stdout, done.stderr)

    def tool(self, *arguments, status=0):
        """Runs dsp-opt."""
        return self.execute(DSP_OPT, *arguments, status=status)

    def run(self, program, inputs=None, *flags, results=0, status=0):
        """`dsp-opt run`. The given number of results comes back through .npy files."""
        return self._call([DSP_OPT, "run", self._file(program), *flags], inputs, results, status)

    def build(self, program, output, *flags, status=0):
        """`dsp-opt build`."""
        return self.tool("build", self._file(program), *flags, "-o", output, status=status)

    def run_built(self, executable, inputs=None, *flags, results=0, status=0):
        """As `run`, for an executable that `build` made."""
        return self._call([self / executable, *flags], inputs, results, status)

    def emit(self, program, stage, *flags):
        """The text of a stage of compilation."""
        return self.tool(self._file(program), f"--emit={stage}", *flags).stdout

    def run_each(self, program, input_sets, *flags, results=1):
        """Compiles once, and returns the results for each input set."""
        if len(input_sets) == 1:
            return [self.run(program, input_sets[0], *flags, results=results).results]
        self.build(program, "program", *flags)
        return [self.run_built("program", inputs, results=results).results for inputs in input_sets]

    def compare(self, cases, input_sets=({},), *, definitions="", types=None, levels=OUTER_LEVELS,
                flags=(), ulps=ULPS):
        """Asserts that each expression equals its reference, on each input set at each level.

        `cases` maps expressions to references (see `expected_value`), whose element type and shape
        count too. The expressions become the results of one `main`, which follows `definitions`.
        Neighbouring input sets with the same types share a compilation.
        """
        input_sets = [input_sets] if isinstance(input_sets, dict) else input_sets
        assert cases and input_sets
        for main, group in itertools.groupby(input_sets, lambda s: main_returning(cases, s, types)):
            group = list(group)
            expected = [[expected_value(case, inputs) for case in cases.values()]
                        for inputs in group]
            for level in levels:
                runs = self.run_each(f"{definitions}\n{main}", group, level, *flags,
                                     results=len(cases))
                for inputs, results, values in zip(group, runs, expected):
                    for expression, result, value in zip(cases, results, values):
                        label = f"{expression} at {level} with {_describe(inputs)}"
                        assert_matches(result, value, ulps, label)

    def _file(self, program):
        return program if isinstance(program, Path) else self.write("program.dsp", program).name

    def argument(self, name, value):
        if isinstance(value, np.ndarray):
            np.save(self / f"{name}.npy", np.ascontiguousarray(value))
            return f"{name}={name}.npy"
        return f"{name}={int(value) if isinstance(value, bool) else value}"

    def _call(self, command, inputs, results, status):
        arguments = [self.argument(name, value) for name, value in (inputs or {}).items()]
        outputs = [self / f"result{index}.npy" for index in range(results)]
        for output in outputs:
            output.unlink(missing_ok=True)
            arguments += ["-o", output.name]
        outcome = self.execute(*command, *arguments, status=status)
        return outcome._replace(results=tuple(np.load(output) for output in outputs))


def _describe(inputs):
    return ", ".join(
        f"{name}: {TYPE_NAMES[value.dtype]}{list(value.shape)}" if isinstance(value, np.ndarray)
        else f"{name} = {value}"
        for name, value in inputs.items()
    ) or "no input"
