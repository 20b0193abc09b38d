"""The part of libgpuc that benchmarks use, through ctypes. The structs mirror gpuc.h."""

import ctypes as c
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

HostArray = NDArray[Any]

# In the order of gpuc_type, from 1. NumPy has no bf16: cast it on the device before downloading.
TYPE_NAMES = ("?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", None, "f4", "f8")
DTYPES = {code: np.dtype(name) for code, name in enumerate(TYPE_NAMES, start=1) if name}
TYPE_CODES = {dtype: code for code, dtype in DTYPES.items()}
FLAG_FETCH = 1
STATUS_MEMORY = 9


class GpucError(Exception):
    """A call that failed, with the library's message."""


class OutOfMemoryError(GpucError):
    """The device, or the daemon's limit, had no room."""


class _Error(c.Structure):
    _fields_ = (("status", c.c_int), ("message", c.c_char_p))


class _ConnectOptions(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("socket_path", c.c_char_p),
        ("space", c.c_char_p),
        ("device", c.c_char_p),
        ("flags", c.c_uint64),
    )


class _Array(c.Structure):
    _fields_ = (
        ("name", c.c_char_p),
        ("type", c.c_int),
        ("rank", c.c_int),
        ("shape", c.c_int64 * 8),
        ("data", c.c_void_p),
        ("validity", c.c_void_p),
        ("validity_offset", c.c_int64),
        ("dictionary", c.c_int64 * 3),
        ("nullable", c.c_bool),
        ("reserved", c.c_uint64 * 4),
    )


class _Value(c.Structure):
    _fields_ = (
        ("kind", c.c_int),
        ("n_arrays", c.c_size_t),
        ("arrays", c.POINTER(_Array)),
        ("name", c.c_char_p),
        ("device", c.c_char_p),
        ("signature", c.c_char_p),
        ("size_bytes", c.c_uint64),
        ("reserved", c.c_uint64 * 4),
    )


class _TransferOptions(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("progress", c.c_void_p),
        ("progress_context", c.c_void_p),
        ("device", c.c_char_p),
        ("first_row", c.c_int64),
        ("n_rows", c.c_int64),
        ("into", c.c_void_p),
        ("into_bytes", c.c_size_t),
    )


class _Request(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("function", c.c_char_p),
        ("text", c.c_char_p),
        ("handle", c.c_uint64),
        ("args", c.c_void_p),
        ("n_args", c.c_size_t),
        ("flags", c.c_uint64),
        ("device", c.c_char_p),
    )


class _Device(c.Structure):
    _fields_ = (
        *((field, c.c_char_p) for field in ("name", "kind", "model", "driver")),
        ("sizes", c.c_uint64 * 8),
    )


class _Counter(c.Structure):
    _fields_ = (("name", c.c_char_p), ("value", c.c_uint64))


@dataclass(frozen=True)
class Device:
    name: str
    kind: str
    model: str
    driver: str


def _request(text: str, flags: int = 0) -> Any:
    return c.byref(_Request(size=c.sizeof(_Request), text=text.encode(), flags=flags))


def _view(address: int, dtype: np.dtype[Any], shape: tuple[int, ...]) -> HostArray:
    size_bytes = int(np.prod(shape)) * dtype.itemsize
    if size_bytes == 0:
        return np.empty(shape, dtype)
    memory = memoryview((c.c_char * size_bytes).from_address(address))
    return np.frombuffer(memory, dtype).reshape(shape)


class Connection:
    def __init__(self, library: Path, socket: Path) -> None:
        self._library = c.CDLL(str(library))
        self._conn = c.c_void_p()
        options = _ConnectOptions(size=c.sizeof(_ConnectOptions), socket_path=bytes(socket))
        self._call("connect", c.byref(options), c.byref(self._conn))

    def close(self) -> None:
        self._library.gpuc_disconnect(self._conn)
        self._conn = c.c_void_p()

    def run(self, text: str) -> None:
        """Runs a pipeline and waits for it."""
        self._call("run", self._conn, _request(text), None)

    def queue(self, text: str) -> None:
        """Has the device compute one bare expression, without waiting, and drops the result."""
        result = c.c_uint64()
        self._call("queue", self._conn, _request(text), c.byref(result), c.c_size_t(1))
        self._call("release", self._conn, result)

    def sync(self) -> None:
        self._call("sync", self._conn)

    def eval(self, text: str) -> HostArray:
        """Downloads a pipeline's first result, which is an array with no nulls."""
        job, value = c.c_void_p(), c.POINTER(_Value)()
        self._call("run", self._conn, _request(text, FLAG_FETCH), c.byref(job))
        try:
            self._call("job_download", job, c.c_size_t(0), None, c.byref(value))
            array = value.contents.arrays[0]
            return _view(array.data, DTYPES[array.type], tuple(array.shape[: array.rank])).copy()
        finally:
            self._library.gpuc_value_free(value)
            self._library.gpuc_job_free(job)

    def put(self, name: str, data: HostArray) -> None:
        data = np.asarray(data, order="C")
        array = _Array(type=TYPE_CODES[data.dtype], rank=data.ndim, data=data.ctypes.data)
        array.shape[: data.ndim] = data.shape
        value = _Value(n_arrays=1, arrays=c.pointer(array))
        self._call("put", self._conn, name.encode(), c.byref(value), None)

    def get(self, name: str, into: HostArray) -> HostArray:
        """Downloads a name into contiguous memory of its size, and returns that."""
        options = _TransferOptions(
            size=c.sizeof(_TransferOptions), into=into.ctypes.data, into_bytes=into.nbytes
        )
        value = c.POINTER(_Value)()
        self._call("get", self._conn, name.encode(), c.byref(options), c.byref(value))
        self._library.gpuc_value_free(value)
        return into

    def shared_like(self, model: HostArray) -> HostArray:
        """An array in memory that the daemon shares. It lasts as long as the connection."""
        memory = c.c_void_p()
        self._call("buffer_new", self._conn, c.c_size_t(model.nbytes), c.byref(memory))
        return _view(memory.value or 0, model.dtype, model.shape)

    def remove_all(self) -> None:
        names = self._list("name_list", _Value, ("name",))
        if names:
            array = (c.c_char_p * len(names))(*(name for (name,) in names))
            self._call("name_remove", self._conn, array, c.c_size_t(len(names)))

    def devices(self) -> list[Device]:
        rows = self._list("device_list", _Device, ("name", "kind", "model", "driver"))
        return [Device(*(field.decode() for field in row)) for row in rows]

    def counter(self, name: str) -> int:
        counters = self._list("counter_list", _Counter, ("name", "value"))
        return next(int(value) for key, value in counters if key.decode() == name)

    def _list(self, function: str, item: Any, fields: tuple[str, ...]) -> list[list[Any]]:
        items, count = c.POINTER(item)(), c.c_size_t()
        self._call(function, self._conn, c.byref(items), c.byref(count))
        rows = [[getattr(items[i], field) for field in fields] for i in range(count.value)]
        self._library.gpuc_list_free(items)
        return rows

    def _call(self, function: str, *arguments: Any) -> None:
        error = _Error()
        status = getattr(self._library, "gpuc_" + function)(*arguments, c.byref(error))
        if status:
            message = error.message.decode(errors="replace")
            self._library.gpuc_error_clear(c.byref(error))
            raise (OutOfMemoryError if status == STATUS_MEMORY else GpucError)(message)
