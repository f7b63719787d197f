"""Audio as recorders, pipes and crashes leave it, and the sample formats of outputs."""

import io
import struct
from pathlib import Path

import numpy as np
import pytest
from scipy.io import wavfile

from harness import assert_matches, noise

pytestmark = pytest.mark.filterwarnings("ignore::scipy.io.wavfile.WavFileWarning")

SCIPY_SAMPLES = Path(wavfile.__file__).parent / "tests/data"
CODES = noise((500, 2), "i16")
VALUES = np.float32(CODES / 32768)


def chunk(name, content, size=None):
    size = len(content) if size is None else size
    return name + struct.pack("<I", size) + content + bytes(len(content) % 2)


def wav(data=CODES.tobytes(), *, size=None, before=b"", after=b"", tag=1, bits=16, width=2):
    """Two channels at 8 kHz. `size` is what the header declares of the data."""
    layout = struct.pack("<HHIIHH", tag, 2, 8000, 16000 * width, 2 * width, bits)
    body = b"WAVE" + before + chunk(b"fmt ", layout) + chunk(b"data", data, size) + after
    return chunk(b"RIFF", body, None if size is None else min(size + 36, 0xFFFFFFFF))


def rf64():
    sizes = struct.pack("<QQQI", CODES.nbytes + 72, CODES.nbytes, len(CODES), 0)
    return b"RF64" + wav(size=0xFFFFFFFF, before=chunk(b"ds64", sizes))[4:]


def fractions(samples):
    if samples.dtype.kind == "f":
        return np.float64(samples)
    unit = 2.0 ** (8 * samples.itemsize - 1)
    return (samples - unit * (samples.dtype.kind == "u")) / unit


@pytest.mark.skipif(not SCIPY_SAMPLES.exists(), reason="this scipy comes without its samples")
@pytest.mark.parametrize("pattern", [
    "*float-be", "*float-le", "*be-1ch-4bytes", "*le-1ch-4bytes", "*wavex", "*be-3ch-5S-24bit",
    "*le-3ch-5S-24bit", "*20bit-extra", "*1byteu", "*12bit", "*-5bit", "*early-eof"])
def test_samples_of_scipy(copier, pattern):
    path, = SCIPY_SAMPLES.glob(f"{pattern}.wav")
    expected = fractions(wavfile.read(path)[1])
    warning = "236 of its 4410" if "eof" in pattern else None
    assert_matches(copier.read("f64[]", path, warning=warning), expected, ulps=0)
    assert_matches(copier.read("f32[]", path, warning=warning), np.float32(expected), ulps=0)


ORDINARY = {
    "chunks before": wav(before=chunk(b"JUNK", bytes(70001)) + chunk(b"bext", bytes(602))),
    "chunk after": wav(after=chunk(b"LIST", b"INFO" + chunk(b"ISFT", b"a recorder\0\0"))),
    "ffmpeg's pipe": wav(size=0xFFFFFFFF),
    "sox's pipe": wav(size=0x7FFFF000),
    "arecord's pipe": wav(size=0x80000000),
    "never closed": wav(size=0),
}


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_wav_from_a_file_and_a_pipe(dsp, copier, name):
    dsp.write("a.WaV", ORDINARY[name])
    assert_matches(copier.read("f32[]", "a.WaV"), VALUES, ulps=0)
    piped = copier.pipe("f32[]", ORDINARY[name], "x=-", "-o", "-")
    assert (piped.stdout, piped.stderr) == (VALUES.tobytes(), b"")


def test_pipe_that_ends_in_the_header(copier):
    whole = wav(before=chunk(b"LIST", b"INFO" + chunk(b"ISFT", b"editor\0\0")))
    for size in range(4, whole.index(b"data") + 8):
        piped = copier.pipe("f32[]", whole[:size], "x=-.wav")
        assert piped.returncode == 1 and b"ends before its samples start" in piped.stderr


def test_mu_law_is_decoded_from_a_pipe(copier):
    piped = copier.pipe("i16[]", wav(b"\x00\xff\x80\x7e", tag=7, bits=8, width=1), "x=-.wav")
    assert piped.stdout.split() == [b"-32124", b"0", b"32124", b"-8"]


def cut_adpcm(before=b""):
    """Two of a thousand blocks of IMA ADPCM, each of 505 samples."""
    layout = struct.pack("<HHIIHHHH", 0x11, 1, 8000, 4055, 256, 4, 2, 505)
    blocks = 2 * (bytes(4) + bytes(range(252)))
    body = b"WAVE" + before + chunk(b"fmt ", layout) + chunk(b"data", blocks, 256000)
    return chunk(b"RIFF", body, len(body) + 256000 - len(blocks))


def test_adpcm_ends_where_its_pipe_does(dsp, copier):
    dsp.write("a.wav", cut_adpcm())
    samples = copier.read("f32[]", "a.wav")
    assert len(samples) == 2 * 505
    assert copier.pipe("f32[]", cut_adpcm(), "x=-", "-o", "-").stdout == samples.tobytes()
    hidden = copier.pipe("f32[]", cut_adpcm(chunk(b"JUNK", bytes(5000))), "x=-", "-o", "-")
    assert hidden.returncode == 1 and b"ADPCM or GSM can be read only from a" in hidden.stderr


def test_empty_wav_with_a_chunk_after_it(dsp, copier):
    dsp.write("a.wav", wav(b"", after=chunk(b"LIST", b"INFO" + chunk(b"ISFT", b"editor\0\0"))))
    assert copier.read("f32[]", "a.wav").shape == (0, 2)


def test_rf64(dsp, copier):
    dsp.write("a.wav", rf64())
    assert_matches(copier.read("f32[]", "a.wav"), VALUES, ulps=0)
    assert copier.pipe("f32[]", rf64(), "x=-", "-o", "-").stdout == VALUES.tobytes()


def test_mu_law(dsp, copier):
    dsp.write("a.wav", wav(b"\xff\x80\x00\xf0", tag=7, bits=8, width=1))
    assert_matches(copier.read("i16[]", "a.wav"), np.int16([[0, 32124], [-32124, 120]]))
    dsp.write("a.wav", wav(b"\xff\x80", size=4, tag=7, bits=8, width=1))
    assert copier.read("i16[]", "a.wav", warning="1 of its 2").shape == (1, 2)
    dsp.write("a.wav", wav(bytes(100), size=0, tag=7, bits=8, width=1))
    copier.copy("i16[]", "a.wav", status=1).assert_error("never closed")


@pytest.mark.parametrize("content, frames, warning", [
    (wav()[:-401], 399, "399 of its 500"),
    (rf64()[:-401], 399, "399 of its 500"),
    (wav(size=0xFFFFFFFF)[:-2], 499, "after 499"),
    (wav(size=0x40000000), 500, "500 of its 268435456"),
    (wav(size=400), 100, "1600 more bytes"),
], ids=["wav", "rf64", "from a pipe", "huge claim", "stale header"])
def test_wav_of_the_wrong_size_gives_what_it_has(dsp, copier, content, frames, warning):
    dsp.write("a.wav", content)
    assert_matches(copier.read("f32[]", "a.wav", warning=warning), VALUES[:frames], ulps=0)


@pytest.mark.parametrize("ending", ["flac", "aiff", "ogg"])
def test_cut_off_file_gives_what_it_has(dsp, copier, ending):
    name = f"a.{ending}"
    copier.copy("f32[]", noise(100000, "f32") / 8, "-o", name, "--rate", "44100")
    whole = copier.read("f32[]", name)
    content = (dsp / name).read_bytes()
    assert copier.pipe("f32[]", content, "x=-", "-o", "-").stdout == whole.tobytes()
    dsp.write(name, content[:len(content) * 2 // 3])
    part = copier.read("f32[]", name, warning="cut off")
    assert 50000 < len(part) < 70000
    assert_matches(part, whole[:len(part)], ulps=0)


def test_whole_ogg_files_get_no_warning(copier):
    for path in sorted(Path("/usr/share/sounds/freedesktop/stereo").glob("d*.oga")):
        copier.read("f32[]", path)


def test_samples_narrower_than_their_bytes_are_refused(dsp, copier):
    dsp.write("a.wav", wav(np.int32(CODES).tobytes(), bits=24, width=4))
    copier.copy("f32[]", "a.wav", status=1).assert_error("24 bits in 4 bytes")


@pytest.mark.parametrize("element", ["f32", "f64"])
@pytest.mark.parametrize("name, bits", [("u8", 8), ("i16", 16), ("PCM_24", 24), ("s32", 32)])
def test_integer_output_rounds_and_saturates(dsp, copier, element, name, bits):
    x = np.append(noise(999, element) / 8, np.float32([1, -1, 1.5, -np.inf, 1e30]))
    outcome = copier.copy(f"{element}[]", x, "-o", "a.wav", "--rate=8000", "--sample-format", name)
    assert "clipped 3 " in outcome.stderr
    unit = 2.0 ** (bits - 1)
    expected = np.clip(np.rint(np.float64(x) * unit), -unit, unit - 1) / unit
    assert_matches(fractions(wavfile.read(dsp / "a.wav")[1]), expected, ulps=0)


@pytest.mark.parametrize("ending, name, unit", [
    ("flac", "i8", 2**7), ("flac", "i16", 2**15), ("flac", "i24", 2**23), ("aiff", "i16", 2**15),
    ("aiff", "i32", 2**31), ("aiff", "f64", None), ("wav", "double", None)])
def test_sample_formats_of_each_container(copier, ending, name, unit):
    x = noise((3001, 3), "f64") / 8
    copier.copy("f64[]", x, "-o", f"a.{ending}", "--rate=8000", f"--sample-format={name}")
    assert_matches(copier.read("f64[]", f"a.{ending}"), np.rint(x * unit) / unit if unit else x, 0)


def test_sample_format_on_a_pipe(copier):
    arguments = "x=-", "--sample-format", "i16", "-o"
    assert copier.pipe("f32[]", wav(), *arguments, "-").stdout == CODES.tobytes()
    piped = copier.pipe("f32[]", wav(), *arguments, "-.wav").stdout
    assert piped == wav(size=0xFFFFFFFF)
    assert_matches(wavfile.read(io.BytesIO(wav(piped[44:])))[1], CODES)


@pytest.mark.parametrize("output, name, status, message", [
    ("a.wav", "i17", 2, "needs u8"), ("a.npy", "i16", 2, "audio, SigMF"),
    ("a.flac", "f32", 1, "i8, i16 or i24"), ("a.ogg", "i16", 1, "Vorbis"),
    ("a.wav", "u16", 1, "u8, i16"), ("a.sigmf", "i24", 1, "24-bit")])
def test_sample_format_that_does_not_apply(copier, output, name, status, message):
    copier.copy("f32[]", "[0]", "-o", output, "--rate=8000", "--sample-format", name,
                status=status).assert_error(message)
