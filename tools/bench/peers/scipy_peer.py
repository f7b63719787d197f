"""Runs one of scipy's functions for the benchmark, and times it when asked.

Usage: scipy_peer.py FUNCTION SAMPLES COEFFICIENTS COEFFICIENT_TYPE [INTEGER...]

Standard input is a socket. The samples and the coefficients arrive on it, and the length of the
result and the result go back. Each duration that arrives then is answered with the seconds per run.
"""

import socket
import struct
import sys
import time
from typing import Any, Callable

import numpy as np
from scipy import signal

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sosfilt": lambda x, sections: signal.sosfilt(sections.reshape(-1, 6), x),
    "upfirdn": lambda x, h, up, down: signal.upfirdn(h, x, up, down)[: len(x) * up // down],
    "welch": lambda x, _, segment: signal.welch(x, nperseg=segment)[1],
}


def seconds_per_run(work: Callable[[], Any], duration: float) -> float:
    start = time.perf_counter()
    runs = 0
    while (elapsed := time.perf_counter() - start) < duration or runs == 0:
        work()
        runs += 1
    return elapsed / runs


def main(name: str, samples: str, count: str, dtype: str, *rest: str) -> None:
    connection = socket.socket(fileno=sys.stdin.fileno())
    incoming = connection.makefile("rb")

    def receive(length: str, element: str) -> Any:
        data = incoming.read(int(length) * np.dtype(element).itemsize)
        return np.frombuffer(data, element).copy()

    arguments = [receive(samples, "float32"), receive(count, dtype), *map(int, rest)]

    def work() -> Any:
        return FUNCTIONS[name](*arguments)

    result = work().astype("float32")
    connection.sendall(struct.pack("N", len(result)) + result.tobytes())
    while request := incoming.read(struct.calcsize("d")):
        connection.sendall(struct.pack("d", seconds_per_run(work, *struct.unpack("d", request))))


if __name__ == "__main__":
    main(*sys.argv[1:])
