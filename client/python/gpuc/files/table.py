"""The table that some files make, as parts of bounded size that any thread can convert."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa

from gpuc.errors import DataError, Error
from gpuc.files.outline import FileOutline, Settings, Stored, common_fields
from gpuc.files.sources import TEXT_TYPES, IpcSource, Opener, ParquetSource, Piece, Source
from gpuc.flags import flag_list
from gpuc.hints import TYPE_CHECKING, Deferred
from gpuc.host import HostTable
from gpuc.parts import Part

if TYPE_CHECKING:
    from pyarrow import compute
else:
    compute = Deferred("pyarrow.compute")

PART_BYTES = 64 << 20
PART_BYTES_PER_COLUMN = 256 << 10  # so that a wide table's columns are not cut into many pieces
FAILURES = Error, pa.ArrowException, OSError, ValueError, MemoryError


class File(NamedTuple):
    label: str
    opener: Opener
    keys: dict[str, Any]  # a pyarrow scalar for each column that its folders give


class Rows(NamedTuple):
    """A piece of one of the files, for some of the table's fields."""

    file: int
    first_row: int  # in the file
    piece: Piece
    positions: list[int]  # of the file's columns that it reads


class Refusal(NamedTuple):
    name: str
    cause: str
    error: Error


class FileTable:
    def __init__(self, file_format: str, files: Sequence[File], settings: Settings) -> None:
        self._files, self._settings = files, settings
        self._sources: list[Source] = []
        self._outlines: list[FileOutline] = []
        for i, file in enumerate(files):
            with self._blaming(i):
                self._sources.append(
                    ParquetSource(file.opener, settings.round_times)
                    if file_format == "parquet"
                    else IpcSource(file.opener)
                )
                self._outlines.append(FileOutline(self._sources[-1], file.keys, settings))
        self._outlines[0].check_excepted()
        self._fields = common_fields(self._outlines, [file.label for file in files])
        self._part_bytes = max(PART_BYTES, PART_BYTES_PER_COLUMN * len(self._fields))
        self._lengths = self._measure_lists() if settings.pad_lists else {}
        self.notes: list[str] = []  # from `listing_refusals` on

    def parts(self) -> Iterator[list[Rows]]:
        """In order. A table of no rows has one, which is empty."""
        part: list[Rows] = []
        size_bytes = 0
        for rows in self._rows(self._fields):
            if size_bytes >= self._part_bytes:
                yield part
                part, size_bytes = [], 0
            part.append(rows)
            size_bytes += rows.piece.size_bytes
        yield part

    def convert(self, part: list[Rows]) -> HostTable:
        pieces = [self._read(rows, self._fields) for rows in part]
        return HostTable(
            self._convert_column(field, [columns[i] for columns in pieces])
            for i, field in enumerate(self._fields)
        )

    @contextmanager
    def listing_refusals(self) -> Iterator[None]:
        """Makes a column's refusal within, or one that needs no reading, a list of them all."""
        try:
            self.convert([])
            self.notes = self._outlines[0].notes()
            yield
        except RefusedError as error:
            raise _in_one_error(self._find_refusals() or [error.refusal]) from error

    @contextmanager
    def _blaming(self, file: int) -> Iterator[None]:
        try:
            yield
        except FAILURES as error:
            if len(self._files) == 1:
                raise
            raise Error(f"{self._files[file].label}: {error}") from error

    def _rows(self, fields: list[Any]) -> Iterator[Rows]:
        for i, (source, outline) in enumerate(zip(self._sources, self._outlines, strict=True)):
            origins = (outline.columns[field.name].origin for field in fields)
            positions = sorted({each.path[0] for each in origins if isinstance(each, Stored)})
            first_row = 0
            with self._blaming(i):
                for piece in source.pieces(positions or [0], self._part_bytes):
                    yield Rows(i, first_row, piece, positions)
                    first_row += piece.n_rows

    def _read(self, rows: Rows, fields: list[Any]) -> list[Any]:
        """A chunked array for each field."""
        with self._blaming(rows.file):
            table = rows.piece.read()
            if table.num_rows != rows.piece.n_rows:
                raise DataError("it is corrupt: it has not as many rows as it says")
            stored = dict(zip(rows.positions, table.columns, strict=False))
            return [self._take_column(rows, stored, field) for field in fields]

    def _take_column(self, rows: Rows, stored: dict[int, Any], field: Any) -> Any:
        own, origin = self._outlines[rows.file].columns[field.name]
        if isinstance(origin, range):
            return pa.chunked_array([origin[rows.first_row :][: rows.piece.n_rows]], pa.int64())
        if not isinstance(origin, Stored):
            return pa.chunked_array([pa.repeat(origin, rows.piece.n_rows)])
        column = stored[origin.path[0]]
        _validate(field.name, column)
        for position in origin.path[1:]:
            column = column.flatten()[position]
        try:
            return column if own.type == field.type else column.cast(field.type)
        except pa.ArrowException as error:
            raise DataError(
                f"column '{field.name}' is {field.type} in other files: {error}"
            ) from error

    def _convert_column(self, field: Any, pieces: list[Any]) -> Part:
        """The pieces' types may differ in how they are stored."""
        if field.name in self._lengths:
            pieces = [_padded(piece, self._lengths[field.name]) for piece in pieces]
        parts = pieces or [pa.chunked_array([], field.type)]
        if len({piece.type for piece in parts}) > 1:
            parts = [piece.cast(_plainest(parts)) for piece in parts]
        column = pa.chunked_array([chunk for each in parts for chunk in each.chunks], parts[0].type)
        table = pa.Table.from_arrays([column], schema=pa.schema([field.with_type(column.type)]))
        try:
            return self._settings.convert(table)[0].parts[0]
        except Error as error:
            cause = str(error).removeprefix(f"column '{field.name}': ")
            raise RefusedError(Refusal(field.name, cause, error)) from error

    def _measure_lists(self) -> dict[str, int]:
        fields = [field for field in self._fields if _has_lengths(field.type)]
        lengths = dict.fromkeys((field.name for field in fields), 1)
        for rows in self._rows(fields) if fields else ():
            for field, column in zip(fields, self._read(rows, fields), strict=True):
                longest = compute.max(compute.list_value_length(column)).as_py() or 0
                lengths[field.name] = max(lengths[field.name], longest)
        return lengths

    def _find_refusals(self) -> list[Refusal]:
        """Reads only the columns that their values may refuse, until each is."""
        found: dict[str, Refusal] = {}

        def attempt(field: Any, pieces: list[Any], place: Callable[[str], str]) -> None:
            try:
                self._convert_column(field, pieces)
            except RefusedError as error:
                found.setdefault(
                    field.name, error.refusal._replace(cause=place(error.refusal.cause))
                )

        for field in self._fields:
            attempt(field, [], str)
        fields = [f for f in self._fields if f.name not in found and _depends_on_values(f.type)]
        for rows in self._rows(fields) if fields else ():
            for field, column in zip(fields, self._read(rows, fields), strict=True):
                attempt(field, [column], partial(self._place, rows))
            if all(field.name in found for field in fields):
                break
        return [found[field.name] for field in self._fields if field.name in found]

    def _place(self, rows: Rows, cause: str) -> str:
        """Makes a row of the piece one of its file."""
        file = f" of {self._files[rows.file].label}" if len(self._files) > 1 else ""
        return re.sub(r"^row (\d+)", lambda row: f"row {rows.first_row + int(row[1])}{file}", cause)


class RefusedError(Error):
    def __init__(self, refusal: Refusal) -> None:
        super().__init__(str(refusal.error))
        self.refusal = refusal


def _in_one_error(refusals: list[Refusal]) -> Error:
    """Of the first's class, with a line for each cause."""
    by_cause: dict[str, list[str]] = {}
    for name, cause, _ in refusals:
        cause = cause.replace("different lengths;", "different lengths; --pad-lists adds nulls, or")
        by_cause.setdefault(cause, []).append(f"'{name}'")
    lines = [
        f"column{'s' if len(names) > 1 else ''} {', '.join(names)}: {cause}"
        for cause, names in by_cause.items()
    ]
    listed = shlex.quote(flag_list(refusal.name for refusal in refusals))
    lines.append(f"--except {listed} loads the other columns")
    first = refusals[0].error
    return type(first)("\n".join(lines), first.status)


def _depends_on_values(kind: Any) -> bool:
    """Whether only reading it shows if it loads."""
    is_plain = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind)
    return not is_plain and kind not in (*TEXT_TYPES, pa.date32())


def _has_lengths(kind: Any) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind))


def _padded(column: Any, length: int) -> Any:
    return compute.list_slice(column, 0, length, return_fixed_size_list=True)


def _plainest(pieces: list[Any]) -> Any:
    return min((piece.type for piece in pieces), key=pa.types.is_dictionary)


def _validate(name: str, column: Any) -> None:
    """The C data interface does not say how long a buffer is, so this is the place to check."""
    try:
        # libgpuc and the daemon judge these values themselves.
        column.validate(
            full=not (pa.types.is_decimal(column.type) or pa.types.is_date(column.type))
        )
    except pa.ArrowInvalid as error:
        raise DataError(f"column '{name}' is corrupt: {error}") from error
