"""Streams built as shared libraries, and driven through their C interface.

    library = StreamLibrary(dsp, program, "-O0")
    assert_matches(library.start().run(x, sizes=[4, 4, 2]), expected)

Each state starts as garbage, and each output is checked against NAME_max_output with guard bytes.
"""

import ctypes
import itertools
import re

import numpy as np

from harness import DTYPES

GUARD_BYTES = 256
DIRT = 0xA5
ALIGNMENT = 64

C_SCALARS = {"bool": ctypes.c_bool, "float": ctypes.c_float, "double": ctypes.c_double} | {
    f"{sign}int{bits}_t": getattr(ctypes, f"c_{sign}int{bits}")
    for sign in ("", "u") for bits in (8, 16, 32, 64)}


def random_sizes(seed, most=40):
    """Endless sizes of blocks, with many of 0 and 1."""
    rng = np.random.default_rng(seed)
    while True:
        yield int(rng.choice([0, 1, rng.integers(most + 1), rng.integers(most + 1)]))


class Guarded:
    """Dirty bytes, `skew` past a 64-byte boundary, between two guards."""

    def __init__(self, size, skew=0):
        self._all = np.full(size + skew + 2 * GUARD_BYTES + ALIGNMENT, DIRT, np.uint8)
        self._start = GUARD_BYTES + -self._all.ctypes.data % ALIGNMENT + skew
        self.bytes = self._all[self._start:self._start + size]
        self.pointer = ctypes.c_void_p(self._all.ctypes.data + self._start)

    def check(self):
        assert (self._all[:self._start] == DIRT).all(), "written before the start"
        assert (self._all[self._start + len(self.bytes):] == DIRT).all(), "written past the end"


class StreamLibrary:
    """`dsp-opt build --stream` with some flags, loaded into this process."""

    _numbers = itertools.count()  # a path is loaded only once

    def __init__(self, dsp, program, *flags):
        stem = f"stream{next(self._numbers)}"
        self.outcome = dsp.build(program, f"{stem}.so", "--stream", "--name", "unit", *flags)
        self.header = (dsp / f"{stem}.h").read_text()
        self._library = ctypes.CDLL(str(dsp / f"{stem}.so"))
        items = [(name, np.dtype(DTYPES.get(element, np.uint8)),
                  tuple(int(length) for length in re.findall(r"\d+", shape)))
                 for name, element, shape in re.findall(r"item of `(\w+)` is (\w+)(.*)\.",
                                                        self.header)]
        self.inputs = [item[1:] for item in items if not item[0].startswith("out")]
        self.outputs = [item[1:] for item in items if item[0].startswith("out")]

    def call(self, name, result, *arguments):
        function = getattr(self._library, f"unit_{name}")
        function.restype = result
        return function(*arguments)

    def macro(self, name):
        """The value of UNIT_`name`, or None."""
        found = re.search(rf"#define UNIT_{name} (\d+)", self.header)
        return found and int(found[1])

    def message(self, code):
        """What the header says of an error code."""
        return re.search(rf'case {code}: return "(.*)";', self.header)[1]

    def max_output(self, n):
        return self.call("max_output", ctypes.c_size_t, ctypes.c_size_t(n))

    def start(self, *parameters):
        """A new state, given the parameters that have no default."""
        stream = Stream(self)
        self.call("init", None, stream.state.pointer, *self.as_declared("init", parameters))
        return stream

    def as_declared(self, name, values):
        """The arguments of a function after its state, in the types that the header gives."""
        declared = re.search(rf"\w+ unit_{name}\(unit_state \*s(.*)\);", self.header)[1]
        types = re.findall(r", (const )?(\w+) ", declared)
        assert len(types) == len(values), declared
        return [(C_SCALARS[scalar] * np.size(value))(*np.ravel(value)) if is_array
                else C_SCALARS[scalar](value) for (is_array, scalar), value in zip(types, values)]


class Stream:
    """A state. Inputs and outputs are arrays of items, or tuples of them if there are several."""

    def __init__(self, library):
        self.library = library
        self.state = Guarded(library.call("state_size", ctypes.c_size_t))

    @property
    def status(self):
        return self.library.call("status", ctypes.c_int, self.state.pointer)

    def copy(self):
        twin = Stream(self.library)
        twin.state.bytes[:] = self.state.bytes
        return twin

    def set(self, name, *value):
        """Returns the setter's code. A complex number is its two parts."""
        return self.library.call(f"set_{name}", ctypes.c_int, self.state.pointer,
                                 *self.library.as_declared(f"set_{name}", value))

    def process(self, block):
        parts = [np.ascontiguousarray(part, dtype)
                 for part, (dtype, _) in zip(_components(block), self.library.inputs, strict=True)]
        count = len(parts[0])
        given = [Guarded(part.nbytes, part.dtype.alignment) for part in parts]
        for memory, part in zip(given, parts):
            memory.bytes[:] = np.frombuffer(part.tobytes(), np.uint8)
        pointers = [memory.pointer if count else None for memory in given]
        output = self._run("process", count, *pointers, ctypes.c_size_t(count))
        for memory, part in zip(given, parts):
            assert memory.bytes.tobytes() == part.tobytes(), "the input was written"
            memory.bytes[:] = DIRT  # nothing may read it later
        return output

    def flush(self):
        return self._run("flush", 0)

    def feed(self, signal, sizes=None):
        """Processes a signal in blocks of these sizes and then what is left, or else as one."""
        return _joined(self._blocks(signal, sizes))

    def run(self, signal, sizes=None):
        """The same, and then flushes."""
        return _joined([*self._blocks(signal, sizes), self.flush()])

    def _blocks(self, signal, sizes):
        parts = _components(signal)
        start = 0
        for size in itertools.chain(() if sizes is None else sizes, [len(parts[0])]):
            yield self.process(tuple(part[start:start + size] for part in parts))
            start += size
            if start >= len(parts[0]):
                return

    def _run(self, name, count, *arguments):
        room = self.library.max_output(count)
        outputs = [Guarded(room * int(np.prod(shape)) * dtype.itemsize, dtype.alignment)
                   for dtype, shape in self.library.outputs]
        written = self.library.call(name, ctypes.c_size_t, self.state.pointer, *arguments,
                                    *(memory.pointer if room else None for memory in outputs))
        assert written <= room
        for memory in [self.state, *outputs]:
            memory.check()
        arrays = [np.frombuffer(memory.bytes.tobytes(), dtype).reshape(room, *shape)[:written]
                  for memory, (dtype, shape) in zip(outputs, self.library.outputs)]
        return arrays[0] if len(arrays) == 1 else tuple(arrays)


def _components(items):
    return items if isinstance(items, tuple) else (items,)


def _joined(blocks):
    arrays = [np.concatenate(pieces) for pieces in zip(*map(_components, blocks))]
    return arrays[0] if len(arrays) == 1 else tuple(arrays)
