"""What the daemon says of its values, devices and requests."""

from __future__ import annotations

from gpuc.hints import Any, NamedTuple

KINDS = ("array", "table", "pipeline", "kernel", "unreadable", "model")  # as in gpuc_kind


class Field(NamedTuple):
    """An array, or one column of a table."""

    name: str | None
    type: str
    shape: tuple[int, ...]


class Info(NamedTuple):
    kind: str
    fields: tuple[Field, ...]
    name: str | None
    device: str
    signature: str  # of a pipeline or kernel
    size_bytes: int


class Device(NamedTuple):
    name: str
    kind: str
    model: str
    driver: str
    memory_bytes: int
    limit_bytes: int
    resident_bytes: int


class Job(NamedTuple):
    """An unfinished request."""

    id: int
    uid: int
    pid: int
    age: float  # in seconds
    kind: str
    text: str
    waits_for: str  # "host", "device", "compiler", "name" or "request"
    name: str  # that it waits for, or ""
    blocker: int  # the id of the request that it waits for, or 0


def read_info(description: tuple[Any, ...]) -> Info:
    kind, fields, *rest = description
    return Info(KINDS[kind], tuple(Field(n, t, tuple(shape)) for n, t, shape in fields), *rest)
