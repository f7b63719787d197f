"""The 802.11a receiver, on recordings and on a numpy transmitter behind bad channels."""

import shutil
import struct

import numpy as np
import pytest

from harness import ROOT, Workspace
from recordings import outside_data
from streaming import StreamLibrary, random_sizes
from wifi_model import (RATES, SAMPLE_RATE, Frame, parse_records, preamble, signal_bits, transmit,
                        with_fcs)

RECEIVER = ROOT / "examples/wifi/rx.dsp"
CAPTURES = ("air_mixed", "cable_6mbps", "cable_12mbps", "cable_24mbps", "cable_36mbps",
            "simulated_54mbps")

# In dB over the 20 MHz band: where 90% of the frames of 1000 bytes must arrive.
SENSITIVITY = {6: 6, 9: 7, 12: 8, 18: 11, 24: 14, 36: 17, 48: 21, 54: 24}

# Brings the model's samples to unit power.
GAIN = 64 / np.sqrt(52)
GAP = 320

slowest_and_fastest = pytest.mark.parametrize("rate", [6, 54])


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return StreamLibrary(Workspace(tmp_path_factory.mktemp("receiver")), RECEIVER)


@pytest.fixture
def receive(library):
    def run(samples, sizes=None):
        stream = library.start()
        records = stream.run(samples, sizes)
        assert stream.status >= 0
        return parse_records(records)
    return run


@pytest.fixture
def rng():
    return np.random.default_rng(80211)


def random_frames(rng, rates, length):
    return [Frame(rate, with_fcs(rng.bytes(length - 4))) for rate in rates]


def burst(rng, frame):
    return GAIN * transmit(frame.rate, frame.psdu, seed=int(rng.integers(1, 128)))


def on_air(rng, frames):
    """The frames, each after at least 16 microseconds of silence, and nothing after the last."""
    return np.concatenate([part for frame in frames
                           for part in (np.zeros(GAP + rng.integers(80)), burst(rng, frame))])


def noisy(rng, x, snr):
    return x + rng.standard_normal(2 * len(x)).view(complex) * 10**(-snr / 20) / np.sqrt(2)


def shifted(x, hertz):
    return x * np.exp(2j * np.pi * hertz / SAMPLE_RATE * np.arange(len(x)))


def resampled(x, ppm):
    """x at a clock that is off by `ppm`, through a windowed sinc."""
    times = np.arange(len(x) + 16) * (1 + ppm * 1e-6)
    whole, padded = times.astype(int), np.pad(x, 64)
    distances = (k - times % 1 for k in range(-11, 13))
    return sum(padded[whole + k + 64] * np.sinc(d) * np.cos(np.pi * d / 24)**2
               for k, d in enumerate(distances, -11))


def good(frames):
    return [frame for frame in frames if frame.is_good]


def test_the_example_of_the_standard(receive):
    psdu = bytes.fromhex(outside_data("wifi/standard_example.hex").read_text())
    rows = np.genfromtxt(outside_data("wifi/standard_example.csv"), delimiter=",")
    rows = rows[~np.isnan(rows[:, -1])]
    assert receive(rows[:, -2] + 1j * rows[:, -1]) == [Frame(36, psdu)]


@pytest.mark.parametrize("name", CAPTURES)
def test_finds_every_frame_of_a_recording_at_any_phase_of_its_blocks_and_any_scale(receive, name):
    samples = np.fromfile(outside_data(f"wifi/{name}.cs16"), "<i2").astype(float).view(complex)
    lines = map(str.split, outside_data(f"wifi/{name}.frames").read_text().splitlines())
    listed = [Frame(int(rate), bytes.fromhex(psdu)) for rate, _, _, psdu in lines]
    for skipped, scale in zip(range(0, 80, 7), np.geomspace(1e-10, 10, 12)):
        found = good(receive(scale * samples[skipped:]))
        assert all(frame.psdu == with_fcs(frame.psdu[:-4]) for frame in found)
        in_order = iter(found)
        assert all(frame in in_order for frame in listed)


@pytest.mark.parametrize("rate", RATES)
def test_is_two_decibels_more_sensitive_than_it_must_be(receive, rng, rate):
    frames = random_frames(rng, [rate] * 30, 1000)
    found = receive(noisy(rng, shifted(on_air(rng, frames), 100e3), SENSITIVITY[rate] - 2))
    assert len(set(found) & set(frames)) >= 27


@pytest.mark.parametrize("rate", RATES)
def test_lengths(receive, rng, rate):
    frames = [Frame(rate, bytes(length), False) for length in (1, 2, 3)]
    for length in (*range(4, 32), 255, 256, 1500, 4094, 4095):
        frames += random_frames(rng, [rate], length)
    assert receive(on_air(rng, frames)) == frames


def test_every_scrambler_seed_with_no_gap(receive, rng):
    frames = random_frames(rng, [54] * 128, 150)
    bursts = [transmit(54, frame.psdu, seed) for seed, frame in enumerate(frames)]
    assert receive(np.concatenate(bursts)) == frames


@slowest_and_fastest
def test_a_frame_at_the_very_start_or_end_of_the_input(receive, rng, rate):
    frames = random_frames(rng, [rate], 24)
    for lead in range(81):
        assert receive(np.r_[np.zeros(lead), burst(rng, frames[0])]) == frames, lead


def test_loses_none_of_many_frames_of_any_level_and_offset(receive, rng):
    frames = random_frames(rng, [54] * 500, 20)
    bursts = [shifted(on_air(rng, [frame]), rng.uniform(-240e3, 240e3)) * 10**rng.uniform(0, 2)
              for frame in frames]
    assert receive(noisy(rng, np.concatenate(bursts), 26)) == frames


def test_reports_a_bad_fcs(receive, rng):
    frames = [Frame(rate, rng.bytes(100), False) for rate in RATES]
    assert receive(on_air(rng, frames)) == frames


@pytest.mark.parametrize("scale", [1e-30, 1e-6, 1e6, 1e30])
def test_any_scale(receive, rng, scale):
    frames = random_frames(rng, RATES, 100)
    assert receive(scale * noisy(rng, on_air(rng, frames), 25)) == frames


def test_strong_and_weak_frames(receive, rng):
    frames = random_frames(rng, [54, 6] * 4, 200)
    bursts = [burst(rng, frame) * (1000 if frame.rate == 54 else 1) for frame in frames]
    assert receive(noisy(rng, np.concatenate(bursts), 10)) == frames


@slowest_and_fastest
@pytest.mark.parametrize("hertz", [0, 3e3, -40e3, 156.25e3, 232e3, -232e3, 420e3])
def test_frequency_offset_with_more_dc_than_signal(receive, rng, rate, hertz):
    frames = random_frames(rng, [rate] * 5, 300)
    samples = shifted(on_air(rng, frames), hertz) + (30 - 10j)
    assert receive(noisy(rng, samples, SENSITIVITY[rate])) == frames


@slowest_and_fastest
@pytest.mark.parametrize("echo", [0.5, -0.9, 1j, 3])
def test_two_paths(receive, rng, rate, echo):
    frames = random_frames(rng, [rate] * 3, 300)
    for delay in (1, 2, 5, 8, 12, 15):
        paths = np.r_[1, np.zeros(delay - 1), echo] / np.hypot(1, abs(echo))
        samples = shifted(np.convolve(on_air(rng, frames), paths), 100e3)
        assert receive(noisy(rng, samples, SENSITIVITY[rate] + 8)) == frames, delay


@pytest.mark.parametrize("delay", [20, 24])
def test_an_echo_beyond_the_cyclic_prefix(receive, rng, delay):
    frames = random_frames(rng, [6] * 5, 300)
    samples = np.convolve(on_air(rng, frames), np.r_[1, np.zeros(delay - 1), 1])
    assert receive(noisy(rng, samples, 15)) == frames


@slowest_and_fastest
@pytest.mark.parametrize("ppm", [-40, 40])
def test_clock_error_over_the_longest_frame(receive, rng, rate, ppm):
    frames = random_frames(rng, [rate], 4095)
    echoing = np.convolve(on_air(rng, frames), np.r_[1, np.zeros(9), 0.5j])
    samples = shifted(resampled(echoing, ppm), ppm * 5800)
    assert receive(noisy(rng, samples, SENSITIVITY[rate] + 2)) == frames


def test_a_gain_that_settles_in_the_short_training_field(receive, rng):
    frames = random_frames(rng, [54] * 8, 200)
    bursts = [shifted(burst(rng, frame), 200e3) + 0.3 for frame in frames]
    for samples in bursts:
        samples[:130] = np.clip((30 * samples[:130]).view(float), -8, 8).view(complex)
    assert receive(noisy(rng, np.concatenate(bursts), 26)) == frames


def clock(x):
    return np.arange(len(x))


FAULTS_OF_RADIOS = {
    "iq imbalance": lambda rng, x: x + (0.03 + 0.03j) * x.conj(),
    "phase noise": lambda rng, x: x * np.exp(0.008j * np.cumsum(rng.standard_normal(len(x)))),
    "settling oscillator": lambda rng, x: x * np.exp(3j * np.exp(-clock(x) / 600)),
    "drooping gain": lambda rng, x: x * (1 + 0.3 * np.exp(-clock(x) / 2000)),
    "clipping": lambda rng, x: np.clip(x.view(float), -2.2, 2.2).view(complex),
    "carrier leak": lambda rng, x: x + shifted(np.full(len(x), 0.18), 150e3),
    "dc step in the preamble": lambda rng, x: x + (clock(x) > 100),
    "dc step in the data": lambda rng, x: x + 0.5 * (clock(x) > 800),
    "decaying dc": lambda rng, x: x + np.exp(-np.maximum(clock(x) - 100, 0) / 200),
    "spur between carriers": lambda rng, x: x + shifted(np.full(len(x), 0.15), 1.25e6),
}


@slowest_and_fastest
@pytest.mark.parametrize("name", FAULTS_OF_RADIOS)
def test_faults_of_radios(receive, rng, rate, name):
    frames = random_frames(rng, [rate] * 8, 300)
    bursts = [FAULTS_OF_RADIOS[name](rng, shifted(burst(rng, frame), 150e3)) for frame in frames]
    assert receive(noisy(rng, np.concatenate(bursts), SENSITIVITY[rate] + 6)) == frames


def test_frames_beside_a_tone(receive, rng):
    frames = random_frames(rng, [6, 12] * 4, 200)
    samples = on_air(rng, frames)
    assert receive(noisy(rng, samples + shifted(np.full(len(samples), 0.2), 3.3e6), 20)) == frames


def false_header(rng, change):
    bits = signal_bits(6, 4095)
    bits[change] ^= 1
    return GAIN * preamble(bits)


def long_frame(rng):
    return burst(rng, random_frames(rng, [6], 2000)[0])


def barker_symbols(rng):
    """802.11b at 1 Mbit/s: 11 chips in 20 samples."""
    chips = np.kron(rng.choice([-30, 30], 500), [1, -1, 1, 1, -1, 1, 1, 1, -1, -1, -1])
    return shifted(np.repeat(chips, 20)[::11], 50e3)


DISTURBANCES = {
    "802.11b": barker_symbols,
    "silence": lambda rng: np.zeros(5000),
    "noise": lambda rng: noisy(rng, np.zeros(200_000), -20),
    "dc": lambda rng: np.full(5000, 100 + 3j),
    "tone": lambda rng: shifted(np.full(5000, 10), 1.25e6),
    "nan": lambda rng: np.full(1000, np.nan),
    "infinity": lambda rng: np.full(1000, complex(np.inf, -np.inf)),
    "huge numbers": lambda rng: rng.choice([-3e38, 3e38, 3e38j], 1000),
    "short training for ever": lambda rng: np.tile(long_frame(rng)[:16], 300),
    "long training for ever": lambda rng: np.tile(long_frame(rng)[192:256], 100),
    "header without a frame": lambda rng: false_header(rng, []),
    "bad parity": lambda rng: false_header(rng, [17]),
    "unknown rate": lambda rng: false_header(rng, [3, 17]),
    "no length": lambda rng: false_header(rng, slice(5, 17)),
    "frame that turns to nan": lambda rng: np.r_[long_frame(rng)[:900], np.full(500, np.nan)],
    "frame that overflows": lambda rng: np.r_[long_frame(rng)[:900], np.full(500, 3e38)],
}


@pytest.mark.parametrize("name", DISTURBANCES)
def test_decodes_the_frame_after(receive, rng, name):
    frames = random_frames(rng, [54], 100)
    disturbance = DISTURBANCES[name](rng)
    assert receive(disturbance) == []
    assert good(receive(np.r_[disturbance, on_air(rng, frames)])) == frames


@pytest.mark.parametrize("change", [[17], [3, 17], slice(5, 17)])
def test_a_header_that_is_not_valid_gives_no_record(receive, rng, change):
    assert receive(noisy(rng, np.r_[false_header(rng, change), np.zeros(120_000)], 20)) == []


def test_a_frame_that_the_end_of_the_input_cuts_off_is_never_good(receive, rng):
    samples = long_frame(rng)
    for cut in (*range(0, 500, 13), *range(-500, -160, 37)):
        assert good(receive(samples[:cut])) == [], cut


@pytest.mark.parametrize("level", [0.03, 1, 30])
def test_decodes_the_frame_after_one_that_is_cut_off(receive, rng, level):
    frames = random_frames(rng, [36], 100)
    first, second = level * long_frame(rng), on_air(rng, frames)
    for cut in range(50, 900, 23):
        assert receive(noisy(rng, np.r_[first[:cut], second], 50)) == frames, cut


def test_a_stronger_frame_takes_over_and_a_weaker_one_does_not(receive, rng):
    [strong], [weak] = random_frames(rng, [12], 1000), random_frames(rng, [6], 1000)
    for strong_at, weak_at in ((3000, 0), (0, 3000)):
        samples = np.zeros(32_000, complex)
        for at, part in ((strong_at, 10 * burst(rng, strong)), (weak_at, burst(rng, weak))):
            samples[at:at + len(part)] += part
        assert receive(noisy(rng, samples, 20)) == [strong]


def test_a_frame_survives_a_nan(receive, rng):
    frames = random_frames(rng, [12], 300)
    samples = on_air(rng, frames)
    samples[1500] = np.nan
    assert receive(samples) == frames


@pytest.fixture
def traffic(rng):
    frames = [*random_frames(rng, RATES, 120), Frame(24, rng.bytes(50), False)]
    return frames, noisy(rng, shifted(on_air(rng, frames), -80e3), 28).astype(np.complex64)


def test_any_split_into_blocks(receive, traffic):
    frames, samples = traffic
    assert receive(samples, random_sizes(1, most=200)) == frames


@pytest.mark.parametrize("flags", [["-O0"], ["--entry", "threaded"]], ids=" ".join)
def test_from_the_command_line(dsp, traffic, flags):
    frames, samples = traffic
    np.rint(2000 * samples.view(np.float32)).astype("<i2").tofile(dsp / "capture.cs16")
    dsp.run(RECEIVER, {"in": "capture.cs16"}, *flags, "-o", "frames.u8")
    assert parse_records((dsp / "frames.u8").read_bytes()) == frames


@pytest.fixture(scope="module")
def capture_file(tmp_path_factory):
    """Turns samples into the path of a capture file."""
    dsp = Workspace(tmp_path_factory.mktemp("pcap"))
    dsp.build(RECEIVER, "capture", "--entry", "pcap", "-O0")

    def run(samples):
        np.asarray(samples, np.complex64).tofile(dsp / "in.cf32")
        dsp.run_built("capture", {"in": "in.cf32"}, "-o", "frames.pcap")
        return dsp / "frames.pcap"
    return run


PCAP_HEADER = struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 127)


@pytest.mark.parametrize("length", [0, 1000])
def test_pcap_without_frames(capture_file, length):
    assert capture_file(np.zeros(length)).read_bytes() == PCAP_HEADER


def test_pcap(capture_file, rng):
    frames = [*random_frames(rng, [54], 60), Frame(9, rng.bytes(30), False)]
    samples, expected = np.zeros(0), PCAP_HEADER
    for microseconds, frame in zip((50, 1234), frames):
        samples = np.r_[samples, np.zeros(20 * microseconds + 10 - len(samples)), burst(rng, frame)]
        packet = struct.pack("<HHIBB", 0, 10, 0b110, 0x10 if frame.is_good else 0x50,
                             2 * frame.rate) + frame.psdu
        expected += struct.pack("<4I", 0, microseconds, len(packet), len(packet)) + packet
    assert capture_file(samples).read_bytes() == expected


@pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")
def test_tshark_opens_a_pcap(dsp, capture_file, rng):
    ack = with_fcs(bytes.fromhex("d4000000 020000000001"))
    frames = [Frame(24, ack), Frame(6, ack[:-4] + bytes(4), False)]
    fields = ["-eradiotap.datarate", "-eradiotap.flags.badfcs", "-ewlan.ra", "-ewlan.fcs.status"]
    command = ["tshark", "-owlan.check_checksum:TRUE", "-Tfields", *fields, "-r"]
    assert dsp.execute(*command, capture_file(on_air(rng, frames))).printed == [
        "24", "0", "02:00:00:00:00:01", "1", "6", "1", "02:00:00:00:00:01", "0"]
    assert dsp.execute(*command, capture_file([])).printed == []
