"""IQ in WAV and SigMF, --format, and every type of .npy."""

import json
import tarfile

import numpy as np
import pytest
from scipy.io import wavfile

from harness import assert_matches, noise

IQ = np.complex64([0.5 - 0.5j, -1 + 0.25j, 0.125j])
DATATYPES = [domain + name for domain in "rc" for name in ["i8", "u8"] + [
    f"{part}_{order}" for part in "f32 f64 i16 i32 u16 u32".split() for order in ("le", "be")]]


def write_sigmf(dsp, data, captures=(), **fields):
    fields = {f"core:{key}": value for key, value in fields.items()}
    dsp.write("a.sigmf-meta", json.dumps({"global": fields, "captures": list(captures)}))
    dsp.write("a.sigmf-data", data)


def codes_and_values(datatype):
    name, _, order = datatype[1:].partition("_")
    dtype = np.dtype(f"{'>' if order == 'be' else '<'}{name[0]}{int(name[1:]) // 8}")
    codes = noise(200, name).astype(dtype)
    unit = 127.5 if datatype == "cu8" else 2.0 ** (8 * dtype.itemsize - 1)
    values = np.float64(codes) if name[0] == "f" else (codes - unit * (name[0] == "u")) / unit
    return codes, values.view(np.complex128) if datatype[0] == "c" else values


@pytest.mark.parametrize("datatype", DATATYPES)
def test_every_datatype_in_and_out(dsp, copier, datatype):
    codes, values = codes_and_values(datatype)
    single, double = ("cf32[]", "cf64[]") if datatype[0] == "c" else ("f32[]", "f64[]")
    write_sigmf(dsp, codes.tobytes(), datatype=datatype, sample_rate=2400000.5)
    narrow = values.astype(np.complex64 if datatype[0] == "c" else np.float32)
    assert_matches(copier.read(single, "a.sigmf-data"), narrow, ulps=0)
    dsp.write("a.bin", codes.tobytes())
    assert_matches(copier.read(double, "a.bin", "--format", f"x={datatype}"), values, ulps=0)

    is_exact_in_single = codes.itemsize < 4
    copier.copy(single if is_exact_in_single else double, "a.sigmf-meta", "-o", "b.sigmf-meta",
                "--sample-format", datatype)
    assert (dsp / "b.sigmf-data").read_bytes() == codes.tobytes()
    written = json.loads((dsp / "b.sigmf-meta").read_text())["global"]
    assert (written["core:datatype"], written["core:sample_rate"]) == (datatype, 2400000.5)


def test_rate_feeds_fs_and_follows_resampling(dsp):
    write_sigmf(dsp, bytes.fromhex("4000C000") * 2, datatype="ci16_be", sample_rate=1e6)
    outcome = dsp.run("def main(x: cf32[], fs: f64 = 1) { print(fs); return downsample(x, 2); }",
                      {"x": "a.sigmf-meta"}, "-o", "a.sigmf-data")
    assert float(outcome.stdout) == 1e6
    assert np.fromfile(dsp / "a.sigmf-data", "<c8").tolist() == [0.5 - 0.5j]
    assert json.loads((dsp / "a.sigmf-meta").read_text()) == {
        "global": {"core:datatype": "cf32_le", "core:sample_rate": 5e5, "core:num_channels": 1,
                   "core:version": "1.0.0"},
        "captures": [{"core:sample_start": 0}], "annotations": []}


def test_channels_and_a_partial_frame(dsp, copier):
    x = noise((40000, 3), "cf32")
    write_sigmf(dsp, x.tobytes()[:-9], datatype="cf32_le", num_channels=3)
    assert_matches(copier.read("cf32[]", "a.sigmf-meta", warning="cut off"), x[:-1], ulps=0)
    assert_matches(copier.read("cf32[]", "a.sigmf-meta:2", warning="cut off"), x[:-1, 2], ulps=0)
    copier.copy("cf32[]", x, "-o", "B.SIGMF-META")
    assert (dsp / "B.SIGMF-DATA").read_bytes() == x.tobytes()
    assert json.loads((dsp / "B.SIGMF-META").read_text())["global"]["core:num_channels"] == 3


def test_dataset_with_headers_and_trailing_bytes(dsp, copier):
    captures = [{"core:sample_start": 0, "core:header_bytes": 3}, {"core:sample_start": 1},
                {"core:sample_start": 2, "core:header_bytes": 5}]
    write_sigmf(dsp, b"", captures, datatype="cf32_le", dataset="b.dat", trailing_bytes=9)
    dsp.write("b.dat", b"one" + IQ[:2].tobytes() + b"three" + IQ[2:].tobytes() + b"the rest.")
    assert_matches(copier.read("cf32[]", "a.sigmf-meta"), IQ, ulps=0)


def test_archive(dsp, copier):
    write_sigmf(dsp, IQ.tobytes(), datatype="cf32_le", sample_rate=48000)
    with tarfile.open(dsp / "a.sigmf", "w") as archive:
        for name in "a.sigmf-data", "a.sigmf-meta":
            archive.add(dsp / name, f"a/{name}")
    assert copier.copy("cf32[]", "a.sigmf", "-o", "b.sigmf").stderr == ""
    with tarfile.open(dsp / "b.sigmf") as archive:
        assert archive.extractfile("b/b.sigmf-data").read() == IQ.tobytes()
        metadata = json.load(archive.extractfile("b/b.sigmf-meta"))
    assert metadata["global"]["core:sample_rate"] == 48000


@pytest.mark.parametrize("fields, message", [
    ({}, "no core:datatype"), ({"datatype": "ci16"}, "no byte order"),
    ({"datatype": "cq7"}, "'cq7' is not"), ({"datatype": "ci8", "sample_rate": "1M"}, "rate"),
    ({"datatype": "ci8", "num_channels": 0}, "0 channels"),
    ({"datatype": "ci8", "trailing_bytes": 99}, "shorter"),
    ({"datatype": "ci8", "dataset": "gone.bin"}, "gone.bin: No such file")])
def test_bad_metadata(dsp, copier, fields, message):
    write_sigmf(dsp, bytes(8), **fields)
    copier.copy("cf32[]", "a.sigmf-meta", status=1).assert_error(message)


def test_metadata_with_a_byte_order_mark_or_a_fault(dsp, copier):
    dsp.write("a.sigmf-data", IQ.tobytes())
    copier.copy("cf32[]", "a.sigmf-data", status=1).assert_error("a.sigmf-meta: No such file")
    dsp.write("a.sigmf-meta", '\ufeff{"global":\r\n{"core:datatype": "cf32_le"}}')
    assert_matches(copier.read("cf32[]", "a.sigmf-data"), IQ, ulps=0)
    dsp.write("a.sigmf-meta", '{"global":\n{,}}')
    copier.copy("cf32[]", "a.sigmf-data", status=1).assert_error("not JSON: line 2")


def test_metadata_that_cannot_be_read(dsp, copier):
    dsp.write("a.sigmf-data", IQ.tobytes())
    (dsp / "a.sigmf-meta").mkdir()
    copier.copy("cf32[]", "a.sigmf-data", status=1).assert_error("metadata: Is a directory")


def test_failed_run_leaves_both_files_of_a_recording(dsp, copier):
    write_sigmf(dsp, b"old", datatype="ru8")
    copier.copy("i16[]", "[300]", "-o", "a.sigmf-meta", "--sample-format=i8", status=1)
    assert (dsp / "a.sigmf-data").read_text() == "old"
    assert "ru8" in (dsp / "a.sigmf-meta").read_text()


@pytest.mark.parametrize("stored", [
    IQ.view(np.float32), np.int16(IQ.view(np.float32) * 32768),
    np.uint8(IQ.view(np.float32) * 128 + 128)], ids=["float", "16 bits", "8 bits"])
def test_two_channels_into_a_complex_parameter(dsp, copier, stored):
    wavfile.write(dsp / "a.wav", 8000, stored.reshape(-1, 2))
    assert_matches(copier.read("cf32[]", "a.wav"), IQ, ulps=0)
    assert_matches(copier.read("cf32[]", "a.wav:1"), np.complex64(IQ.imag), ulps=0)
    copier.copy("f32[]", "a.wav", "-o", "a.flac")
    assert_matches(copier.read("cf64[]", "a.flac"), np.complex128(IQ), ulps=0)


@pytest.mark.parametrize("spelling", ["cf32[]", "cf64[]"])
def test_complex_sample_is_clipped_once(dsp, copier, spelling):
    assert "clipped 2 " in copier.copy(spelling, "[2+2j,0.5,-3j]", "-o", "a.cs8").stderr
    assert np.fromfile(dsp / "a.cs8", np.int8).tolist() == [127, 127, 64, 0, 0, -128]


def test_format_overrides_an_ending(dsp, copier):
    dsp.write("a.wav", b"\xff\x00")
    copier.copy("cf32[]", "a.wav", status=1).assert_error("--format x=")
    for choice in "b=c.npy=cs8", "out=.CS8":
        copier.copy("cf32[]", "a.wav", "--format=x=cu8", "-o", "b=c.npy", "--format", choice)
        assert (dsp / "b=c.npy").read_bytes() == b"\x7f\x80"
    piped = copier.pipe("cf32[]", b"\xff\x00", "x=-", "--format", "x=cu8", "-o", "-", "--format",
                        "-=ci16_be")
    assert piped.stdout == bytes.fromhex("7fff8000")
    copier.copy("cf32[]", "a.wav", "--format", "y=cu8", status=2).assert_error("names no file")
    copier.copy("cf32[]", "a.wav", "--format", "cu8", status=2).assert_error("NAME=FORMAT")
    copier.copy("cf32[]", "a.wav", "--format", "x=iq", status=2).assert_error("ci16_be")


def test_receiver_bytes_that_are_read_as_floats_get_a_warning(copier):
    data = np.uint8(127.5 + 4 * noise(4096)).tobytes()
    assert b"--format x=cu8" in copier.pipe("cf32[]", data, "x=-", "-o", "-").stderr


def test_stream_does_not_take_a_header_for_samples(dsp, copier):
    wavfile.write(dsp / "a.wav", 8000, IQ.real)
    dsp.build("stream main(): f32 -> f32 { repeat { emit take; } }", "stream")
    dsp.execute("sh", "-c", "cat a.wav | ./stream in=-", status=1).assert_error("--format in=wav")


@pytest.mark.parametrize("code", "?bBhHiIqQefdgFDG")
def test_npy_of_every_type_order_and_version(dsp, copier, code):
    values = (np.arange(24).reshape(2, 3, 4) * (1 + 2j if code in "FDG" else 1)).astype(code)
    for order, arrange, version in [("<", np.asarray, 1), (">", np.asfortranarray, 2),
                                    (">", np.asarray, 3)]:
        with open(dsp / "a.npy", "wb") as file:
            stored = arrange(values.astype(values.dtype.newbyteorder(order)))
            np.lib.format.write_array(file, stored, (version, 0))
        assert_matches(copier.read("cf64[,,]", "a.npy"), np.complex128(values), ulps=0)
        piped = copier.pipe("cf64[,,]", (dsp / "a.npy").read_bytes(), "x=-", "-o", "-")
        assert piped.stdout == np.complex128(values).tobytes()
