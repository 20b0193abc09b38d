"""Arrays and tables that stay on a GPU, held by the gpuc daemon.

    conn = gpuc.connect()
    x = conn.put("x", numpy.arange(10.0))
    conn.eval("sum(x * k)", k=2)
    (x * 2).sum().get()

NumPy and pyarrow are imported only when a value needs them.
"""

from _gpuc import VERSION as __version__
from gpuc.array import Array
from gpuc.connection import Connection, connect
from gpuc.errors import (
    DataError,
    DeviceError,
    Error,
    HandleError,
    NoDaemonError,
    NotFoundError,
    OutOfMemoryError,
    RangeError,
    UnsupportedTypeError,
)
from gpuc.host import HostArray, HostTable, HostValue, from_arrow
from gpuc.info import Device, Field, Info
from gpuc.lazy import Value
from gpuc.table import Table

__all__ = [
    "Array",
    "Connection",
    "DataError",
    "Device",
    "DeviceError",
    "Error",
    "Field",
    "HandleError",
    "HostArray",
    "HostTable",
    "HostValue",
    "Info",
    "NoDaemonError",
    "NotFoundError",
    "OutOfMemoryError",
    "RangeError",
    "Table",
    "UnsupportedTypeError",
    "Value",
    "__version__",
    "connect",
    "from_arrow",
]
