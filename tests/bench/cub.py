"""NVIDIA's CUB through ctypes: the peer for filtering, scanning and sorting."""

import ctypes as c
import subprocess
import tempfile
from contextlib import suppress
from enum import IntEnum
from functools import cache
from pathlib import Path

import numpy as np

from daemons import find_file
from hints import HostArray

LIBRARY = "libcub_peer.so"
SOURCE = Path(__file__).with_name("cub_peer.cu")


class Kind(IntEnum):
    """As in cub_peer.cu."""

    FILTER = 0
    CUMSUM = 1
    SORT = 2
    ARGSORT = 3


@cache
def load_library(lib_dir: Path) -> c.CDLL:
    """One under lib_dir, else one that nvcc builds now. Raises OSError without either."""
    with suppress(FileNotFoundError):
        return c.CDLL(str(find_file(lib_dir, LIBRARY)))
    with tempfile.TemporaryDirectory() as folder:
        built = f"{folder}/{LIBRARY}"
        flags = ["-O3", "-arch=native", "-shared", "-Xcompiler=-fPIC"]
        subprocess.run(["nvcc", *flags, "-o", built, str(SOURCE)], check=True)
        return c.CDLL(built)


class Work:
    """One primitive on a resident vector of 4-byte elements, and perhaps a mask."""

    def __init__(self, lib_dir: Path, kind: Kind, x: HostArray, mask: HostArray | None) -> None:
        self._library = load_library(lib_dir)
        self._dtype = x.dtype
        self._call("load", int(kind), x.ctypes, None if mask is None else mask.ctypes, x.size)

    def enqueue(self) -> None:
        self._call("enqueue")

    def wait(self) -> None:
        self._call("wait")

    def sample(self, count: int, stride: int) -> HostArray:
        """result[::stride][:count]"""
        values = np.empty(count, self._dtype)
        self._call("sample", values.ctypes, count, stride)
        return values

    def close(self) -> None:
        self._call("unload")

    def _call(self, function: str, *arguments: object) -> None:
        status = getattr(self._library, "peer_" + function)(*arguments)
        if status != 0:
            raise OSError(f"{function} gave CUDA error {status}")
