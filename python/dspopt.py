"""dsp-opt from Python: compile a program, and call it on numpy arrays without copying them.

    lowpass = dspopt.compile("def main(x: f32[]) { return fir(x, firwin(31, 0.2)); }")
    y = lowpass(x)
"""

import ctypes
import os
import re
import threading
import warnings
import weakref
from collections.abc import Callable, Mapping, Sequence
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_int32, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = ["Diagnostic", "Error", "Program", "ProgramWarning", "Stream", "compile"]

# The enumerations and structures of dspopt.h.
_MAX_RANK = 16
_ELEMENTS = {"bool": "?", "bit": "u1", "i8": "i1", "i16": "i2", "i32": "i4", "i64": "i8",
             "u8": "u1", "u16": "u2", "u32": "u4", "u64": "u8",
             "f32": "f4", "f64": "f8", "cf32": "c8", "cf64": "c16"}
_TYPES: list[tuple[str, np.dtype[Any]]] = [(name, np.dtype(c)) for name, c in _ELEMENTS.items()]
_SEVERITIES = ("error", "warning", "note", "remark")
_STAGES = ("ast", "mlir", "mlir-affine", "mlir-llvm", "llvm", "asm", "sdf3", "dot", "config")
_FUNCTION = 0
_ENDED = 1


class _Array(ctypes.Structure):
    _fields_ = [("data", c_void_p), ("shape", c_int64 * _MAX_RANK), ("rank", c_int32),
                ("element", c_int)]


class _Port(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("value", _Array), ("default_shape", c_int64 * _MAX_RANK),
                ("rate_scale", c_double), ("rate_powers", c_void_p), ("is_streamed", c_bool),
                ("is_spectrum", c_bool)]


class _Signature(ctypes.Structure):  # which is also how a DspProgram starts
    _fields_ = [("parameters", POINTER(_Port)), ("results", POINTER(_Port)),
                ("parameter_count", c_int32), ("result_count", c_int32), ("kind", c_int)]


class _Diagnostic(ctypes.Structure):
    _fields_ = [("severity", c_int), ("file", c_char_p), ("line", c_int), ("column", c_int),
                ("message", c_char_p), ("excerpt", c_char_p)]


class _Argument(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("value", _Array)]


class _Results(ctypes.Structure):
    _fields_ = [("arrays", POINTER(_Array)), ("count", c_int)]


_Handler = ctypes.CFUNCTYPE(None, c_void_p, POINTER(_Diagnostic))


def _load_library() -> ctypes.CDLL:
    library = ctypes.CDLL(str(Path(__file__).resolve().parents[2] / "libdspopt.so.0"))
    arguments = [c_void_p, POINTER(_Argument), c_int]
    prototypes: dict[str, list[Any]] = {  # the result, and then the parameters
        "version": [c_char_p],
        "create": [c_void_p, _Handler, c_void_p],
        "destroy": [None, c_void_p],
        "set_option": [c_bool, c_void_p, c_char_p, c_char_p],
        "load_file": [c_bool, c_void_p, c_char_p],
        "load_text": [c_bool, c_void_p, c_char_p, c_char_p, c_size_t],
        "signature": [POINTER(_Signature), c_void_p],
        "graph_parameters": [POINTER(_Signature), c_void_p],
        "fix": [c_bool, c_void_p, c_char_p, POINTER(_Array)],
        "emit_string": [c_void_p, c_void_p, c_int],
        "free_string": [None, c_void_p],
        "jit": [POINTER(_Signature), c_void_p],
        "jit_stream": [POINTER(_Signature), c_void_p],
        "call": [POINTER(_Results), *arguments],
        "free_results": [None, c_void_p],
        "stream_open": [c_void_p, *arguments],
        "stream_process": [POINTER(_Results), *arguments],
        "stream_flush": [POINTER(_Results), c_void_p],
        "stream_status": [c_int, c_void_p],
        "stream_close": [None, c_void_p],
    }
    for name, (result, *parameters) in prototypes.items():
        function = getattr(library, f"dspopt_{name}")
        function.restype, function.argtypes = result, parameters
    return library


_c = _load_library()
__version__: str = _c.dspopt_version().decode()


class Diagnostic(NamedTuple):
    """An error, a warning, a note or a remark. `file` is None if it has no position."""

    severity: str
    file: str | None
    line: int
    column: int
    message: str
    excerpt: str

    def __str__(self) -> str:
        position = f"{self.file}:{self.line}:{self.column}: " if self.file else ""
        excerpt = "" if self.severity == "remark" else self.excerpt
        return f"{position}{self.severity}: {self.message}\n{excerpt}".rstrip()


class Error(Exception):
    """A bad program, option or shape, or a check that has failed at run time."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(str(d) for d in self.diagnostics if d.severity != "remark")


class ProgramWarning(UserWarning):
    """What dsp-opt would print as a warning."""


_heard = threading.local()  # its `diagnostics` are those of this thread's call


def _hear(_user: int | None, pointer: Any) -> None:
    d = pointer.contents
    getattr(_heard, "diagnostics", []).append(
        Diagnostic(_SEVERITIES[d.severity], os.fsdecode(d.file) if d.file else None, d.line,
                   d.column, d.message.decode(errors="replace"),
                   d.excerpt.decode(errors="replace")))


_handler = _Handler(_hear)


class _Listening:
    """A context whose diagnostics become warnings, remarks, or the exception of `check`."""

    def __init__(self, remarks: list[Diagnostic] | None = None) -> None:
        self._diagnostics: list[Diagnostic] = []
        self._remarks = remarks

    def __enter__(self) -> Callable[[Any], Any]:
        self._outer = getattr(_heard, "diagnostics", [])
        _heard.diagnostics = self._diagnostics
        return self.check

    def check(self, outcome: Any) -> Any:
        if not outcome:
            raise Error(self._diagnostics)
        return outcome

    def __exit__(self, failure: object, *_: object) -> None:
        _heard.diagnostics = self._outer
        for diagnostic in () if failure else self._diagnostics:
            if diagnostic.severity == "warning":
                warnings.warn(str(diagnostic), ProgramWarning, stacklevel=3)
            elif diagnostic.severity == "remark" and self._remarks is not None:
                self._remarks.append(diagnostic)


class _Owned(c_void_p):
    """A pointer that is released when the last reference to it goes."""

    def __init__(self, pointer: Any, release: Callable[[int | None], None]) -> None:
        super().__init__(ctypes.cast(pointer, c_void_p).value)
        # Not at exit, when other threads and other handlers may still use it.
        weakref.finalize(self, release, self.value).atexit = False


class _View:
    """The base of a numpy array, which keeps the library's memory alive."""

    def __init__(self, owner: _Owned, array: _Array) -> None:
        self.owner = owner
        self.__array_interface__ = {"version": 3, "data": (array.data, False),
                                    "shape": tuple(array.shape[:array.rank]),
                                    "typestr": _TYPES[array.element][1].str}


def _wrap(results: Any) -> Any:
    owner = _Owned(results, _c.dspopt_free_results)
    arrays = [np.asarray(_View(owner, array))
              for array in results.contents.arrays[:results.contents.count]]
    values = tuple(array if array.ndim else array[()] for array in arrays)
    return values[0] if len(values) == 1 else values or None


def _convert(name: str, value: ArrayLike, element: int) -> NDArray[Any]:
    """`value` itself if the program can read it in place, and otherwise a copy."""
    type_name, dtype = _TYPES[element]
    array = np.asarray(value)
    sources = {"c": "buifc", "f": "buif"}.get(dtype.kind, "bui")
    if array.size and array.dtype.kind not in sources or array.ndim > _MAX_RANK:
        raise TypeError(f"'{name}' takes {type_name}, not {array.ndim}-dimensional {array.dtype}")
    if dtype.kind in "bui" and array.size and (type_name == "bit" or array.dtype != dtype):
        is_flag = type_name in ("bool", "bit")
        least, most = (0, 1) if is_flag else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        if int(array.min()) < least or int(array.max()) > most:
            raise ValueError(f"'{name}' takes {type_name}, which holds only {least} to {most}")
    if type_name == "bit" and array.dtype.kind == "b":
        array = array.view(dtype)
    if array.dtype == dtype and array.flags.c_contiguous and array.flags.aligned:
        return array
    return np.array(array, dtype, order="C")


def _ports(signature: Any) -> dict[str, _Port]:
    """In the order of positional arguments, where a stream's inputs come first."""
    ports = signature.contents.parameters[:signature.contents.parameter_count]
    return {port.name.decode(): port for port in sorted(ports, key=lambda p: not p.is_streamed)}


class _Arguments:
    """Values as the library takes them. This object keeps their memory alive."""

    def __init__(self, ports: Mapping[str, _Port], positional: Sequence[ArrayLike],
                 named: Mapping[str, ArrayLike]) -> None:
        known = ", ".join(ports) or "none"
        if len(positional) > len(ports):
            raise TypeError(f"too many arguments; the parameters are: {known}")
        values = dict(zip(ports, positional))
        for name in named:
            if name not in ports or name in values:
                fault = "is given twice" if name in values else "is unknown here"
                raise TypeError(f"'{name}' {fault}; the parameters are: {known}")
        self._arrays = {name: _convert(name, value, ports[name].value.element)
                        for name, value in {**values, **named}.items()}
        self._missing = [name for name, port in ports.items()
                         if name not in self._arrays and not port.value.data]
        self.items = (_Argument * len(self._arrays))()
        for item, (name, array) in zip(self.items, self._arrays.items()):
            item.name = ports[name].name
            item.value = _Array(array.ctypes.data, array.shape, array.ndim,
                                ports[name].value.element)

    def pass_to(self, function: Callable[..., Any], subject: Any) -> Any:
        if self._missing:
            raise TypeError(f"missing a value for: {', '.join(self._missing)}")
        return function(subject, self.items, len(self.items))


class Stream:
    """A running stream, from `Program.stream`."""

    def __init__(self, compiler: _Owned, code: Any, values: Mapping[str, ArrayLike]) -> None:
        self._compiler = compiler  # which owns the code
        self._lock = threading.Lock()
        ports = _ports(code)
        self._inputs = {name: port for name, port in ports.items() if port.is_streamed}
        others = {name: port for name, port in ports.items() if not port.is_streamed}
        with _Listening() as check:
            stream = check(_Arguments(others, (), values).pass_to(_c.dspopt_stream_open, code))
            self._stream = _Owned(stream, _c.dspopt_stream_close)

    def process(self, /, *blocks: ArrayLike, **named: ArrayLike) -> Any:
        """Takes a block of each input, and returns what can be emitted so far."""
        arguments = _Arguments(self._inputs, blocks, named)
        with _Listening() as check, self._lock:
            return _wrap(check(arguments.pass_to(_c.dspopt_stream_process, self._stream)))

    def flush(self) -> Any:
        """Ends the input, and returns what the stream still holds."""
        with _Listening() as check, self._lock:
            return _wrap(check(_c.dspopt_stream_flush(self._stream)))

    @property
    def ended(self) -> bool:
        """Whether it has returned, or been flushed."""
        with self._lock:
            return bool(_c.dspopt_stream_status(self._stream) == _ENDED)


class Program:
    """Compiled code, from `compile`. Any number of threads may call it at once."""

    def __init__(self, compiler: _Owned, code: Any, remarks: list[Diagnostic]) -> None:
        self.remarks = remarks
        self._compiler = compiler
        self._lock = threading.Lock()
        self._code = code
        self._stream_code = None if code.contents.kind == _FUNCTION else code
        self._ports = _ports(code)

    def __call__(self, /, *values: ArrayLike, **named: ArrayLike) -> Any:
        """Runs on whole arrays, and returns a result, a tuple of several, or None."""
        arguments = _Arguments(self._ports, values, named)
        with _Listening() as check:
            return _wrap(check(arguments.pass_to(_c.dspopt_call, self._code)))

    def stream(self, /, **values: ArrayLike) -> Stream:
        """Starts a `stream` or a causal `def`, with values for what is not its input."""
        with _Listening() as check, self._lock:
            self._stream_code = self._stream_code or check(_c.dspopt_jit_stream(self._compiler))
        return Stream(self._compiler, self._stream_code, values)

    def emit(self, stage: str = "mlir") -> str:
        """A stage of compilation, as `--emit` prints it."""
        if stage not in _STAGES:
            raise ValueError(f"there is no stage '{stage}'; there are {', '.join(_STAGES)}")
        with _Listening() as check, self._lock:
            text = _Owned(check(_c.dspopt_emit_string(self._compiler, _STAGES.index(stage))),
                          _c.dspopt_free_string)
            return ctypes.string_at(text).decode(errors="replace")


def _encode(text: object) -> bytes:
    encoded = os.fsencode(str(text))
    if b"\0" in encoded:
        raise ValueError(f"{text!r} holds a null character")
    return encoded


def _load(compiler: _Owned, source: str | os.PathLike[str]) -> Any:
    if not isinstance(source, str) or re.fullmatch(r"[^\n{;#]*\.(dsp|mlir|py)", source):
        return _c.dspopt_load_file(compiler, _encode(Path(source)))
    text = source.encode()
    return _c.dspopt_load_text(compiler, b"<source>", text, len(text))


def compile(source: str | os.PathLike[str], /, *, entry: str = "main", optimize: int = 2,
            options: Mapping[str, object] | None = None, **fixed: ArrayLike) -> Program:
    """Compiles a program's text, or its file, into this process.

    `options` are those of the command line, without dashes: True for a flag, and a list for one
    that is repeated. Other keywords make parameters constants.
    """
    compiler = _Owned(_c.dspopt_create(_handler, None), _c.dspopt_destroy)
    remarks: list[Diagnostic] = []
    with _Listening(remarks) as check:
        for option, values in {"entry": entry, "O": optimize, **(options or {})}.items():
            for value in values if isinstance(values, (list, tuple)) else [values]:
                if value is not False:
                    check(_c.dspopt_set_option(compiler, _encode(option),
                                               None if value is True else _encode(value)))
        check(_load(compiler, source))
        if fixed:
            signature = _c.dspopt_graph_parameters(compiler) or check(_c.dspopt_signature(compiler))
            arguments = _Arguments(_ports(signature), (), fixed)
            for item in arguments.items:
                check(_c.dspopt_fix(compiler, item.name, item.value))
        return Program(compiler, check(_c.dspopt_jit(compiler)), remarks)
