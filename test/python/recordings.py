"""Real signals, from the Debian packages that the tests install."""

from functools import cache
import os
from pathlib import Path

import numpy as np
import pytest
import scipy
from scipy.io import wavfile

SPEECH_FILE = min(Path("/usr/share/pocketsphinx/test/data/librivox").glob("*.wav"))
SPEECH_RATE = 16000
ECG_RATE = 360


@cache
def speech():
    """Seven seconds of a LibriVox reading, as f32 in [-1, 1)."""
    return wavfile.read(SPEECH_FILE)[1].astype(np.float32) / 32768


@cache
def ecg():
    """Five minutes of record 208 of the MIT-BIH Arrhythmia Database, in mV, with 60 Hz hum."""
    with np.load(Path(scipy.__file__).parent / "misc" / "ecg.dat") as archive:
        return (archive["ecg"].astype(np.float64) - 1024) / 200


def outside_data(name):
    """A file under $DSP_TEST_DATA. The test is skipped without it."""
    path = Path(os.environ.get("DSP_TEST_DATA", "/nonexistent")) / name
    if not path.exists():
        pytest.skip(f"needs $DSP_TEST_DATA/{name}")
    return path
