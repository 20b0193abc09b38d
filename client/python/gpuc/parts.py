"""An array in this process's memory as libgpuc lays it out, and the tuples that _gpuc exchanges."""

from __future__ import annotations

from gpuc.hints import Any, NamedTuple, TypeAlias

ARRAY, TABLE = 0, 1  # as in gpuc_kind

Contents: TypeAlias = tuple[int, list[tuple[Any, ...]]]  # a kind and its Parts, as _gpuc gives

# The `struct` module's code for each type that has one.
FORMATS = {
    "bool": "?",
    **dict(zip(("i8", "i16", "i32", "i64"), "bhiq", strict=True)),
    **dict(zip(("u8", "u16", "u32", "u64"), "BHIQ", strict=True)),
    **dict(zip(("f16", "f32", "f64"), "efd", strict=True)),
}


class Part(NamedTuple):
    """A gpuc_array. The last four are buffers, and empty where there is none."""

    name: str | None
    type: str
    shape: list[int]
    data: Any
    validity: Any = b""
    offsets: Any = b""
    strings: Any = b""
