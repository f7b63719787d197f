"""dsp-opt from Python."""

import ctypes
from pathlib import Path

_library = ctypes.CDLL(str(Path(__file__).resolve().parents[2] / "libdspopt.so.0"))
_library.dspopt_version.restype = ctypes.c_char_p

__version__: str = _library.dspopt_version().decode()
