"""CLBlast's f32 matrix product through ctypes: the peer that is also portable OpenCL."""

import ctypes as c
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from daemons import find_file
from driver import finding_drivers
from hints import HostArray

DEVICE_CPU, DEVICE_GPU = 2, 4
MEM_COPY_HOST_PTR = 32
ROW_MAJOR, NO_TRANSPOSE = 101, 111
MAX_PLATFORMS = 16


def load_library(name: str, lib_dir: Path) -> c.CDLL:
    """The system's, else one under lib_dir. Raises OSError if there is none."""
    with suppress(OSError):
        return c.CDLL(name)
    return c.CDLL(str(find_file(lib_dir, name + "*")))


def _check(status: int, what: str) -> None:
    if status != 0:
        raise OSError(f"{what} gave status {status}")


class Product:
    """a @ b, with both operands resident. Raises OSError without CLBlast or such a device."""

    def __init__(self, lib_dir: Path, on_gpu: bool, a: HostArray, b: HostArray) -> None:
        self._cl = load_library("libOpenCL.so.1", lib_dir)
        self._clblast = load_library("libclblast.so.1", lib_dir)
        self._inner = a.shape[1]
        self._result = np.zeros((a.shape[0], b.shape[1]), np.float32)
        device = self._find_device(on_gpu)
        self._context = self._create("Context", None, 1, c.byref(device), None, None)
        self._queue = self._create("CommandQueue", self._context, device, c.c_uint64(0))
        self._buffers = [self._upload(array) for array in (a, b, self._result)]

    def enqueue(self) -> None:
        size = c.c_size_t
        (m, n), k = map(size, self._result.shape), size(self._inner)
        a, b, out = self._buffers
        status = self._clblast.CLBlastSgemm(
            *(ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, m, n, k),
            *(c.c_float(1), a, size(0), k, b, size(0), n),
            *(c.c_float(0), out, size(0), n, c.byref(self._queue), None),
        )
        _check(status, "CLBlastSgemm")

    def wait(self) -> None:
        _check(self._cl.clFinish(self._queue), "clFinish")

    def download(self) -> HostArray:
        status = self._cl.clEnqueueReadBuffer(
            *(self._queue, self._buffers[2], 1, c.c_size_t(0), c.c_size_t(self._result.nbytes)),
            *(c.c_void_p(self._result.ctypes.data), 0, None, None),
        )
        _check(status, "clEnqueueReadBuffer")
        return self._result

    def close(self) -> None:
        for buffer in self._buffers:
            self._cl.clReleaseMemObject(buffer)
        self._cl.clReleaseCommandQueue(self._queue)
        self._cl.clReleaseContext(self._context)

    def _platforms(self, on_gpu: bool) -> list[c.c_void_p]:
        platforms, count = (c.c_void_p * MAX_PLATFORMS)(), c.c_uint()
        with finding_drivers(on_gpu):
            self._cl.clGetPlatformIDs(MAX_PLATFORMS, platforms, c.byref(count))
        return [c.c_void_p(platform) for platform in platforms[: count.value]]

    def _find_device(self, on_gpu: bool) -> c.c_void_p:
        device, kind = c.c_void_p(), c.c_uint64(DEVICE_GPU if on_gpu else DEVICE_CPU)
        for platform in self._platforms(on_gpu):
            if self._cl.clGetDeviceIDs(platform, kind, 1, c.byref(device), None) == 0:
                return device
        raise OSError("OpenCL lists no such device")

    def _upload(self, array: HostArray) -> c.c_void_p:
        flags, size = c.c_uint64(MEM_COPY_HOST_PTR), c.c_size_t(array.nbytes)
        return self._create("Buffer", self._context, flags, size, c.c_void_p(array.ctypes.data))

    def _create(self, kind: str, *arguments: Any) -> c.c_void_p:
        function, status = getattr(self._cl, "clCreate" + kind), c.c_int()
        function.restype = c.c_void_p
        made = c.c_void_p(function(*arguments, c.byref(status)))
        _check(status.value, "clCreate" + kind)
        return made
