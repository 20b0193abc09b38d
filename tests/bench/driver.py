"""The OpenCL driver itself, with no gpuc in between."""

import ctypes
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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


def time_bare_launches(build: Build, on_gpu: bool, count: int) -> float:
    command = [str(build.timer("gpuc-launches")), "gpu" if on_gpu else "cpu", str(count)]
    with finding_drivers(on_gpu):
        return float(subprocess.check_output(command))
