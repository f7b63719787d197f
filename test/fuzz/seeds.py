"""The inputs that each target starts from: the repository's programs, and files made here."""

import ast
import io
import json
import re
import struct
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "test/python"))

from dataflow_model import random_graph  # noqa: E402

WAY_COUNT = 13  # as in support/signals.h
LONGEST_PROGRAM = 6000


def in_every_way(files, padding):
    """A file's size picks how it is read."""
    return [file + padding * count for file in files for count in range(WAY_COUNT)]


def programs_in_tests():
    """The strings of the Python tests that are whole declarations."""
    for path in sorted(ROOT.glob("test/python/*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                if re.fullmatch(r"(?s)\s*(def|stream|actor|graph|struct|let) .*}\s*", node.value):
                    yield node.value.encode()


def language(_dsp_opt):
    """Comments are dropped, since changing them shows nothing. An odd size means classic."""
    paths = [*ROOT.glob("examples/**/*.dsp"), *ROOT.glob("test/lit/**/*.dsp"),
             *ROOT.glob("tools/bench/programs/*.dsp"), *ROOT.glob("test/classic/**/*.py")]
    programs = [(path.read_bytes(), path.suffix == ".py") for path in sorted(paths)]
    for program, is_classic in programs + [(text, False) for text in programs_in_tests()]:
        lines = program.splitlines(keepends=True)
        text = b"".join(line for line in lines if not line.lstrip().startswith(b"#"))
        if len(text) <= LONGEST_PROGRAM:
            yield text + b"\n" * ((len(text) + is_classic) % 2)


def npy(_dsp_opt):
    def saved(array, version=(1, 0)):
        file = io.BytesIO()
        np.lib.format.write_array(file, array, version)
        return file.getvalue()

    values = np.arange(8)
    arrays = [values.astype(kind) for kind in "? i1 >i2 u4 i8 f2 >f4 f8 g c8 >c16 G".split()]
    arrays += [np.array(1.5), values.reshape(4, 2), values.reshape(2, 4).T,
               values.reshape(2, 2, 2).T, np.zeros((0, 3)), np.zeros(2, "i4,f4")]
    return in_every_way([*map(saved, arrays), saved(values, (2, 0)), saved(values, (3, 0))], b"\0")


TABLES = [
    "1\n0\n1\n1\n",
    "1,2\n3,4 # note\n5,6\n",
    "1 2 3 4",
    "#Scope\r\n\r\nTime (s);CH1 (V)\r\n0,000;1,5\r\n0,001;2,5e+00\r\n",
    'Title\n"t"\t"ch1"\t"a ""b"""\nms\tV\tA\n0\t1,234.5\tinf\n2\t1.5D+03\tnan\n',
    "X,CH1,Start,Increment,\nSequence,Volt,-1e-3,2e-6\n0,1,\n1,2,\n2,3,\n",
    ",date,time,ch1\n0,01/02/2024,11:59:59.5 PM,1\n1,02/02/2024,12:00:00 AM,2\n",
    "stamp|ch1\n2024-01-31T12:00:00.25Z|1\n2024-01-31 13:00:01+01:00|18446744073709551615\n",
    "% I Q\n(1+2j) 3-4i\n−1e-400 2j\n",
    "".join(f"{row / 1000:.3f},{row % 3}\n" for row in range(12)),
]


def table(_dsp_opt):
    long = b"0\n" * 1030 + b"1.5e3\n-2\n"  # past the lines that show the form
    files = [text.encode() for text in TABLES]
    return [*in_every_way(files, b"\n"), long, TABLES[3].encode("utf-16"),
            TABLES[4].encode("utf-16-be"), TABLES[5].encode("utf-8-sig")]


def wav(_dsp_opt):
    def file(code, bits, channels, order="<", start=b"RIFF", first=b"", extension=b""):
        def chunk(name, content):
            return name + struct.pack(f"{order}I", len(content)) + content

        frame = channels * bits // 8
        form = struct.pack(f"{order}HHIIHH", code, channels, 8000, 8000 * frame, frame, bits)
        return chunk(start, b"WAVE" + first + chunk(b"fmt ", form + extension)
                     + chunk(b"fact", struct.pack(f"{order}I", 4))
                     + chunk(b"data", bytes(4 * frame)) + chunk(b"LIST", b"INFO"))

    sizes = b"ds64" + struct.pack("<IQQQI", 28, 100, 8, 4, 0)
    extensible = struct.pack("<HHI", 22, 24, 3) + bytes.fromhex("0100000000001000800000aa00389b71")
    return in_every_way([file(1, 8, 1), file(1, 16, 2), file(3, 32, 1), file(3, 64, 3),
                         file(7, 8, 2), file(1, 24, 1, ">", b"RIFX"),
                         file(1, 16, 1, start=b"RF64", first=sizes),
                         file(0xFFFE, 32, 2, extension=extensible)], b"\0")


def sigmf(_dsp_opt):
    def metadata(datatype, captures=(), **fields):
        fields = {"datatype": datatype, "sample_rate": 1e6, **fields}
        return json.dumps({
            "global": {f"core:{key}": value for key, value in fields.items()},
            "captures": [{"core:sample_start": start, "core:header_bytes": size}
                         for start, size in captures]}).encode()

    def archive(meta, form):
        file = io.BytesIO()
        with tarfile.open(fileobj=file, mode="w", format=form) as members:
            for name, content in ("r/r.sigmf-meta", meta), ("r/r.sigmf-data", bytes(range(64))):
                member = tarfile.TarInfo(name)
                member.size = len(content)
                members.addfile(member, io.BytesIO(content))
        return file.getvalue()[:4 * tarfile.BLOCKSIZE]

    texts = [metadata("cf32_le"), metadata("ru8", num_channels=2, metadata_only=False),
             metadata("ri16_be", [(0, 4), (3, 2)], trailing_bytes=2, dataset="input.sigmf-data"),
             metadata("ci8", [(0, 0), (5, 1)], num_channels=3)]
    return in_every_way([*texts, archive(texts[0], tarfile.GNU_FORMAT),
                         archive(texts[2], tarfile.USTAR_FORMAT)], b" ")


def emitted(dsp_opt, program, *options):
    return subprocess.run([dsp_opt, program, *options], cwd=ROOT / "examples/graphs", check=True,
                          stdout=subprocess.PIPE).stdout


def sdf3(dsp_opt):
    graphs = [random_graph(seed)[0].xml().encode() for seed in range(8)]
    prologue = b'<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE sdf3 [<!ELEMENT a ANY>]>'
    return [*graphs, prologue + min(graphs, key=len),
            emitted(dsp_opt, "lte_fft.dsp", "--emit=sdf3")]


def platform(dsp_opt):
    """The configuration and the times are for the graph that platform.c compiles."""
    paths = [*ROOT.glob("examples/**/*.json"), *ROOT.glob("tools/bench/programs/*.json")]
    small = {"version": 1, "clock": 1e6, "mesh": {"width": 2, "height": 1},
             "cores": [{"name": "a", "kind": "dsp", "at": [0, 0]}]}
    texts = [small, {"version": 1, "add": 3, "joiner": 0.5},
             {"version": 1, "nanoseconds": {"control": 120, "payload": 7.5}}]
    configs = [json.loads(emitted(dsp_opt, "lte_parametric.dsp", "--platform=magali.json",
                                  "--emit=config", f"--sync={sync}"))
               for sync in ("phases", "cores")]
    return [*(path.read_bytes() for path in sorted(paths)),
            *(json.dumps(text, separators=",:").encode() for text in texts + configs)]


TARGETS = {make.__name__: make for make in (language, npy, platform, sdf3, sigmf, table, wav)}
