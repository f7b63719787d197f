"""Runs a program as Python, on numpy arrays, without the compiler.

The program must have one statement to a line, be indented, and keep to the expressions that read
the same in both languages. Every type is modelled by the 64-bit one of its kind.
"""

import ast
import copy
import re
from dataclasses import make_dataclass

import numpy as np
from scipy import signal

import references
from harness import DTYPES

# Whole numbers up to this fit an i16, and survive the rounding of a Fourier transform in f32.
MAX_MAGNITUDE = 30000
MAX_SIZE = 5000


class TooLarge(Exception):
    """The compiled program need not be exact on this input, or would take too long."""


def checked(value):
    if isinstance(value, (np.ndarray, np.number)):
        if value.size > MAX_SIZE or np.abs(value).max(initial=0) > MAX_MAGNITUDE:
            raise TooLarge
    return value


def copied(value):
    """What an assignment stores: a copy, in which the items of a tuple can be assigned."""
    return [*map(copied, value)] if isinstance(value, tuple) else copy.deepcopy(value)


def conversion(dtype):
    wide = {"i": np.int64, "f": np.float64, "c": np.complex128}.get(np.dtype(dtype).kind, dtype)
    return lambda value: np.array(value, wide)[()]


def fir(x, h):
    return references.fir(references.widen(x), h)


def convolve(x, h, mode="full"):
    full = references.convolve(references.widen(x), h)
    return full if mode == "full" else full[(len(h) - 1) // 2:][:len(x)]


def allowing_empty(transform):
    return lambda x, n=None: transform(x, n) if len(x) else np.zeros(n or 0)


NUMPY_NAMES = """all any arange conj imag max maximum min minimum real rint sum transpose where
                 zeros""".split()
LIBRARY = {
    **{name: getattr(np, name) for name in NUMPY_NAMES},
    **{name: allowing_empty(getattr(np.fft, name)) for name in ("fft", "ifft", "rfft", "irfft")},
    **{name: conversion(dtype) for name, dtype in DTYPES.items()},
    "hamming": signal.windows.hamming, "hann": signal.windows.hann, "firwin": signal.firwin,
    "fir": fir, "convolve": convolve, "delay": references.delay, "upsample": references.upsample,
    "downsample": lambda x, k: x[::k], "reverse": lambda x: x[::-1], "true": True, "none": None,
    "checked": checked, "copied": copied, "make_dataclass": make_dataclass,
}

# Applied in order to each line.
TRANSLATIONS = [
    (r": \w+(\[[\d,]*\])?(?=(, \w+: .*|\) \{| \})$)", ""),  # the types of parameters and fields
    (r"^struct (\w+) \{ (.*) \}", r"\1 = make_dataclass('\1', '\2'.split(', '))"),
    (r"for (\w+) in (.*)\.\.(.*) \{", r"for \1 in range(\2, \3) {"),
    (r"(?<=[\w)])\.(\d)", r"[\1]"),
    (r"\b(let|var) ", ""),
    (r"(?<!axis) ([-+]?=) (.*);", r" \1 copied((\2))"),
    (r"\} ?|;", ""),
    (r" \{$", ":"),
]


class CheckEveryStep(ast.NodeTransformer):
    def visit_Call(self, node):
        return ast.Call(ast.Name("checked", ast.Load()), [self.generic_visit(node)], [])

    visit_BinOp = visit_Call


def model_of(source):
    """The program's `main` as a Python function. It may raise TooLarge."""
    for pattern, replacement in TRANSLATIONS:
        source = re.sub(pattern, replacement, source, flags=re.MULTILINE)
    tree = ast.fix_missing_locations(CheckEveryStep().visit(ast.parse(source)))
    names = dict(LIBRARY)
    exec(compile(tree, "model", "exec"), names)
    return names["main"]
