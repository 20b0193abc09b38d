"""A value as one run of bytes, to and from gpucli. client/formats/pyarrow/flat.h has the layout."""

import struct
from collections.abc import Iterator
from typing import Any, BinaryIO

from gpuc.host import HostArray, HostTable, HostValue
from gpuc.parts import Part

VERSION = "gpuc flat 1"
SIZE = struct.Struct("q")


def write(file: BinaryIO, value: HostValue) -> None:
    pieces: list[Any] = [
        _bytes(VERSION),
        _bytes("table" if isinstance(value, HostTable) else "array"),
    ]
    for part in value.parts:
        pieces += [_bytes(part.name), _bytes(part.type), b"".join(map(SIZE.pack, part.shape))]
        pieces += part[3:]
    for piece in pieces:
        size = memoryview(piece).nbytes
        file.writelines([SIZE.pack(size), piece, bytes(-size % SIZE.size)])


def read(memory: memoryview) -> HostValue:
    """The value points into `memory`."""
    version, kind, *rest = _pieces(memory)
    if _text(version) != VERSION:
        raise ValueError("gpucli and the gpuc Python package are of versions that do not agree")
    by_array = zip(*[iter(rest)] * len(Part._fields), strict=True)
    return (HostTable if _text(kind) == "table" else HostArray)(
        Part(_text(name), _text(type_name) or "", list(shape.cast("q")), *buffers)
        for name, type_name, shape, *buffers in by_array
    )


def _pieces(memory: memoryview) -> Iterator[memoryview]:
    while memory:
        (size,) = SIZE.unpack_from(memory)
        yield memory[SIZE.size : SIZE.size + size]
        memory = memory[SIZE.size + size + -size % SIZE.size :]


def _bytes(text: str | None) -> bytes:
    return b"" if text is None else text.encode() + b"\0"


def _text(piece: memoryview) -> str | None:
    return str(piece[:-1], "utf-8") if piece else None
