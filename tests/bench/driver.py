"""The OpenCL driver itself, with no gpuc in between."""

import ctypes
import os
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from unittest.mock import patch

from daemons import Build

NVIDIA_DRIVER = "libnvidia-opencl.so.1"


@contextmanager
def finding_drivers(on_gpu: bool) -> Iterator[None]:
    """An environment in which the loader lists NVIDIA's driver, which often has no .icd file."""
    with tempfile.TemporaryDirectory() as vendors, patch.dict(os.environ):
        if on_gpu:
            with suppress(OSError):
                ctypes.CDLL(NVIDIA_DRIVER)
                Path(vendors, "nvidia.icd").write_text(NVIDIA_DRIVER + "\n")
                os.environ["OCL_ICD_VENDORS"] = vendors + "/"
        yield


def _run(build: Build, on_gpu: bool, *arguments: object) -> list[float]:
    command = [build.timer("gpuc-driver"), "gpu" if on_gpu else "cpu", *arguments]
    return list(map(float, subprocess.check_output(list(map(str, command))).split()))


def time_bare_launches(build: Build, on_gpu: bool, count: int) -> float:
    with finding_drivers(on_gpu):
        return _run(build, on_gpu, "launch", count)[0]


def time_builds(build: Build, on_gpu: bool, sources: list[Path]) -> dict[Path, float]:
    """With the driver's cache off. Each of a few processes builds its share, one at a time."""
    count = min(len(sources), max(1, len(os.sched_getaffinity(0)) * 3 // 4))
    shares = [sources[first::count] for first in range(count)]
    uncached = patch.dict(os.environ, CUDA_CACHE_DISABLE="1", POCL_KERNEL_CACHE="0")
    with finding_drivers(on_gpu), uncached, ThreadPoolExecutor(count) as pool:
        times = pool.map(lambda share: _run(build, on_gpu, "build", *share), shares)
        return dict(zip(chain(*shares), chain(*times), strict=True))
