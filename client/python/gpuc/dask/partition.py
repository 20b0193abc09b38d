"""The result of a task, which stays in the worker's daemon until Dask moves or spills it."""

import threading
from collections.abc import Iterable
from typing import Any

from dask.sizeof import sizeof
from distributed.protocol import dask_deserialize, dask_serialize

from gpuc.dask.worker import connection, ending_with_daemon
from gpuc.host import HostValue, from_contents, to_host
from gpuc.lazy import Value

BUFFERS_PER_PART = 4


class Partition:
    """An array or table, or several and some counts. One that has travelled is uploaded when a task
    first uses it, so that receiving neither blocks Dask's event loop nor needs a daemon."""

    def __init__(self, items: Iterable[Value | HostValue | int]) -> None:
        self._items = list(items)
        self._lock = threading.Lock()
        self.size_bytes = sum(map(_size_bytes, self._items))

    @classmethod
    def keep(cls, result: Any) -> "Partition":
        """Makes a task's result resident, all its lazy values in one pipeline."""
        if not isinstance(result, tuple):
            is_value = isinstance(result, Value)
            return cls([result.compute() if is_value else connection().upload(to_host(result))])
        values = [item for item in result if isinstance(item, Value)]
        kept = iter(connection().compute(*values) if values else ())
        return cls(next(kept) if isinstance(item, Value) else item for item in result)

    def open(self) -> Any:
        """What `keep` was given, as objects that the caller may assign to."""
        with self._lock:
            self._items = [
                connection().upload(item) if isinstance(item, HostValue) else item
                for item in self._items
            ]
        items = [item.__copy__() if isinstance(item, Value) else item for item in self._items]
        return items[0] if len(items) == 1 else tuple(items)

    def download(self) -> list[Any]:
        with ending_with_daemon():
            return [item.download() if isinstance(item, Value) else item for item in self._items]


def _size_bytes(item: Value | HostValue | int) -> int:
    if isinstance(item, Value):
        return item.info().size_bytes
    return item.nbytes if isinstance(item, HostValue) else 0


def _serialize(partition: Partition) -> tuple[dict[str, Any], list[memoryview]]:
    outlines, frames = [], []
    for item in partition.download():
        if isinstance(item, HostValue):
            outlines.append((item.kind, [part[:3] for part in item.parts]))
            frames += [memoryview(buffer) for part in item.parts for buffer in part[3:]]
        else:
            outlines.append(item)
    return {"items": outlines}, frames


def _deserialize(header: dict[str, Any], frames: list[Any]) -> Partition:
    buffers = zip(*[iter(frames)] * BUFFERS_PER_PART, strict=True)

    def read(kind: int, fields: Any) -> HostValue:
        parts = [(name, type_, list(shape), *next(buffers)) for name, type_, shape in fields]
        return from_contents(kind, parts)

    return Partition(item if isinstance(item, int) else read(*item) for item in header["items"])


dask_serialize.register(Partition)(_serialize)
dask_deserialize.register(Partition)(_deserialize)
sizeof.register(Partition)(lambda partition: partition.size_bytes)
