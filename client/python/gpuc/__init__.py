"""Arrays and tables that stay on a GPU, held by the gpuc daemon.

    conn = gpuc.connect()
    x = conn.put("x", numpy.arange(10.0))
    conn.eval("sum(x * k)", k=2)
    (x * 2).sum().get()

NumPy and pyarrow are imported only when a value needs them.
"""

# The modules, from the top down. Each imports only those after it, and never inside a function.
#
#     dask/  files/  flat                 built on the package, and not imported with it
#     connection  calls                   Connection, and which class each call gives
#     table  array  numpy_calls  lazy     the daemon's values, and their operators
#     times  unbound                      x.dt, and gpuc.col
#     updates  conditions                 changes in place, and the text of a join's condition
#     evaluator  candidates  kept         when lazy values are computed, and which are kept
#     gradients  places  graph            a request's nodes, its text, and where its errors point
#     history  expression                 nodes, and how kept ones were made
#     client  session                     requests, sockets and handles
#     host  display  ndarrays  parts      values in this process's memory
#     loading  flags                      files, by way of gpucli
#     frames  notes  info  errors  hints
#
# display, loading, ndarrays and numpy_calls are slow to load, so they are named as hints.Deferred.
# So are all those of lazy values, which a program that sends only pipelines never needs.

from _gpuc import VERSION as __version__
from gpuc.connection import Connection, connect
from gpuc.errors import (
    AbortedError,
    DataError,
    DataWarning,
    DeadlineError,
    DeviceError,
    Error,
    HandleError,
    NoDaemonError,
    NotFoundError,
    OutOfMemoryError,
    RangeError,
    UnsupportedTypeError,
)
from gpuc.hints import TYPE_CHECKING, Deferred
from gpuc.host import HostArray, HostTable, HostValue, from_arrow
from gpuc.info import Device, Field, Info, Job

if TYPE_CHECKING:
    from gpuc.array import Array
    from gpuc.lazy import Value
    from gpuc.table import Table
    from gpuc.unbound import Expression, call, col
else:
    _DEFERRED = {
        "Array": Deferred("gpuc.array"),
        "Value": Deferred("gpuc.lazy"),
        "Table": Deferred("gpuc.table"),
        **dict.fromkeys(("Expression", "call", "col"), Deferred("gpuc.unbound")),
    }

    def __getattr__(name: str) -> object:
        if name not in _DEFERRED:
            raise AttributeError(f"module 'gpuc' has no attribute {name!r}")
        return getattr(_DEFERRED[name], name)

    def __dir__() -> list[str]:
        return [*globals(), *_DEFERRED]


__all__ = [
    "AbortedError",
    "Array",
    "Connection",
    "DataError",
    "DataWarning",
    "DeadlineError",
    "Device",
    "DeviceError",
    "Error",
    "Expression",
    "Field",
    "HandleError",
    "HostArray",
    "HostTable",
    "HostValue",
    "Info",
    "Job",
    "NoDaemonError",
    "NotFoundError",
    "OutOfMemoryError",
    "RangeError",
    "Table",
    "UnsupportedTypeError",
    "Value",
    "__version__",
    "call",
    "col",
    "connect",
    "from_arrow",
]
