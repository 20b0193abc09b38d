"""Arrays and tables in this process's memory, laid out as libgpuc has them. Nothing is lost in
them, and they are the way to and from Arrow."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

import _gpuc
from gpuc import frames, notes
from gpuc.errors import Error
from gpuc.hints import TYPE_CHECKING, Any, Deferred
from gpuc.parts import ARRAY, FORMATS, TABLE, Contents, Part

if TYPE_CHECKING:
    import struct

    from gpuc import display, ndarrays
else:
    struct = Deferred("struct")
    display = Deferred("gpuc.display")
    ndarrays = Deferred("gpuc.ndarrays")


class HostValue:
    """Pickles, and is taken as it is by `put`."""

    __slots__ = ("parts",)
    kind: int

    def __init__(self, parts: Iterable[Part]) -> None:
        self.parts = tuple(parts)

    @property
    def nbytes(self) -> int:
        return sum(memoryview(buffer).nbytes for part in self.parts for buffer in part[3:])

    def to_python(self) -> Any:
        """What `get` and `eval` give."""
        return self

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return _gpuc.to_arrow_array(self.kind, self.parts)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _gpuc.to_arrow_stream(self.kind, self.parts)

    def __reduce__(self) -> tuple[Any, ...]:
        parts = [(*part[:3], *(bytearray(memoryview(b)) for b in part[3:])) for part in self.parts]
        return from_contents, (self.kind, parts)


class HostArray(HostValue):
    __slots__ = ()
    kind = ARRAY

    def numpy(self) -> Any:
        """A masked array if any element is null. Numbers are not copied."""
        return ndarrays.to_numpy(self.parts[0])

    def to_python(self) -> Any:
        part = self.parts[0]
        if part.shape:
            return self.numpy()
        if (bits := memoryview(part.validity)) and not bits.cast("B")[0] & 1:
            return None
        if part.type in FORMATS:
            return struct.unpack(FORMATS[part.type], part.data)[0]
        return self.numpy().item()


class HostTable(HostValue, Mapping[str, Any]):
    """Maps each column's name to a NumPy array. Arrow libraries take it whole."""

    __slots__ = ()
    kind = TABLE

    @property
    def num_rows(self) -> int:
        return self.parts[0].shape[0] if self.parts else 0

    def column(self, name: str) -> HostArray:
        for part in self.parts:
            if part.name == name:
                return HostArray([part._replace(name=None)])
        raise KeyError(name)

    def to_arrow(self) -> Any:
        import pyarrow

        return pyarrow.table(self)

    def to_pandas(self) -> Any:
        """Integers and bools with nulls get pandas' nullable types."""
        return frames.to_frame(self.to_arrow())

    def to_pydict(self) -> dict[str, list[Any]]:
        return {name: column.tolist() for name, column in self.items()}

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """pandas.DataFrame reads the columns of a dict, but only the keys of any other mapping.
        To be a dict for everyone would turn pyarrow and Polars away from the Arrow interface."""
        return dict if frames.is_pandas_calling() else type(self)

    def __getitem__(self, name: str) -> Any:
        if frames.is_pandas_calling():  # which would make floats of masked integers
            return (
                HostTable([self.column(name).parts[0]._replace(name=name)]).to_pandas()[name].array
            )
        return self.column(name).numpy()

    def __iter__(self) -> Iterator[str]:
        return (part.name or "" for part in self.parts)

    def __len__(self) -> int:
        return len(self.parts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, HostTable) and self.to_pydict() == other.to_pydict()

    def __repr__(self) -> str:
        return display.table_text(self.parts, self.num_rows)

    def _repr_html_(self) -> str:
        return display.table_html(self.parts, self.num_rows)


def from_contents(kind: int, parts: Iterable[tuple[Any, ...]]) -> HostValue:
    return (HostTable if kind == TABLE else HostArray)(map(Part._make, parts))


def to_python(contents: Contents) -> Any:
    """As from_contents(*contents).to_python(), with a short way for arrays of plain numbers."""
    kind, parts = contents
    if kind == ARRAY:
        _, type_name, shape, data, validity, _, _ = parts[0]
        if shape and type_name in FORMATS and validity == b"":
            return ndarrays.view_numbers(type_name, shape, data)
    return from_contents(kind, parts).to_python()


def is_arrow(value: object) -> bool:
    return hasattr(type(value), "__arrow_c_stream__") or hasattr(type(value), "__arrow_c_array__")


def import_arrow(
    source: Any,
    columns: Iterable[str] = (),
    decimals_as_f64: bool = False,
    round_times: bool = False,
    ignore_metadata: bool = False,
) -> tuple[HostValue, list[str]]:
    """The value and its notes. They, and any error, name options as the C library does."""
    if hasattr(source, "__arrow_c_array__"):
        first, second = source.__arrow_c_array__()
    else:
        first, second = source.__arrow_c_stream__(), None
    contents, found = _gpuc.from_arrow(
        first, second, tuple(columns), decimals_as_f64, round_times, ignore_metadata
    )
    return from_contents(*contents), found


def from_arrow(
    source: Any,
    columns: Iterable[str] = (),
    *,
    decimals_as_f64: bool = False,
    round_times: bool = False,
    ignore_metadata: bool = False,
) -> HostValue:
    """Converts anything with Arrow's PyCapsule interface, or only some of its columns. What is
    guessed or not kept gives a DataWarning."""
    source = frames.as_series(source)
    index_notes = [] if ignore_metadata else frames.index_notes(source)
    value = _convert(source, "", columns, decimals_as_f64, round_times, ignore_metadata)
    for note in index_notes:
        notes.warn(note)
    return value


def _convert(source: Any, place: str, *options: Any) -> HostValue:
    """`place` begins each warning."""
    try:
        value, found = import_arrow(source, *options)
    except Error as error:
        error.args = (notes.for_python(str(error)),)
        raise
    for note in found:
        notes.warn(place + note)
    return value


def to_host(value: Any) -> HostValue:
    """Anything that can be uploaded."""
    if isinstance(value, HostValue):
        return value
    value = frames.as_series(value)
    if is_arrow(value):
        return from_arrow(value)
    if isinstance(value, Mapping):
        return _to_table(value.items())
    if names := getattr(getattr(value, "dtype", None), "names", None):
        return _to_table((name, value[name]) for name in names)
    return HostArray([ndarrays.from_numpy(value)])


def _to_table(columns: Iterable[tuple[str, Any]]) -> HostTable:
    """One error, of the first's class, names every column that is refused."""
    parts, refusals = [], []
    for name, value in columns:
        try:
            parts.append(_to_column(name, frames.as_series(value)))
        except (TypeError, ValueError) as error:
            refusals.append((name, error))
    if refusals:
        _, first = refusals[0]
        first.args = ("\n".join(f"column '{name}': {error}" for name, error in refusals),)
        raise first
    return HostTable(parts)


def _to_column(name: str, value: Any) -> Part:
    is_foreign = is_arrow(value) and not isinstance(value, HostValue)
    column = _convert(value, f"column '{name}': ") if is_foreign else to_host(value)
    if column.kind != ARRAY:
        raise TypeError("a table cannot hold a table")
    return column.parts[0]._replace(name=name)
