"""One Parquet or Arrow IPC file, as pieces of rows that any thread can read."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa

from gpuc.hints import TYPE_CHECKING, Deferred

if TYPE_CHECKING:
    from pyarrow import parquet

    from gpuc.files import int96
else:
    parquet = Deferred("pyarrow.parquet")
    int96 = Deferred("gpuc.files.int96")

IPC_FILE_SIGNATURE = b"ARROW1"
TEXT_TYPES = pa.string(), pa.large_string(), pa.string_view()
ELEMENT_BYTES = 8  # a guess at what an element takes, however well it is encoded

Opener = Callable[[], memoryview]  # a mapping that lasts only as long as it is used


class Piece(NamedTuple):
    n_rows: int
    size_bytes: int  # about, in memory
    file_bytes: int  # its share of the file
    read: Callable[[], Any]  # gives a table of the columns that were asked for


class IpcSource:
    def __init__(self, opener: Opener) -> None:
        self._opener = opener
        self.schema = self._open().schema
        self.size_bytes = len(opener())

    def count_rows(self) -> int:
        return sum(batch.num_rows for batch in self._batches())

    def pieces(self, positions: Sequence[int], part_bytes: int) -> Iterator[Piece]:
        for batch in self._batches():
            size = batch.get_total_buffer_size()
            for rows in _slices(pa.Table.from_batches([batch]).select(positions), size, part_bytes):
                share = size * rows.num_rows // batch.num_rows
                yield Piece(rows.num_rows, share, share, partial(_same, rows))

    def _open(self) -> Any:
        contents = self._opener()
        is_file = contents[: len(IPC_FILE_SIGNATURE)] == IPC_FILE_SIGNATURE
        begin = pa.ipc.open_file if is_file else pa.ipc.open_stream
        return begin(pa.BufferReader(pa.py_buffer(contents)))

    def _batches(self) -> Iterator[Any]:
        file = self._open()
        if isinstance(file, pa.ipc.RecordBatchStreamReader):
            yield from file
        else:
            yield from map(file.get_batch, range(file.num_record_batches))


class ParquetSource:
    def __init__(self, opener: Opener, round_times: bool) -> None:
        self._opener, self._round_times = opener, round_times
        self._metadata, self._coded = None, None
        file = self._open()
        self._metadata, self.schema = file.metadata, file.schema_arrow
        self._has_int96 = any(column.physical_type == "INT96" for column in file.schema)
        self._leaves = _leaves_by_column(file)
        self._coded = self._find_coded_text()
        self.size_bytes = len(opener())

    def count_rows(self) -> int:
        return sum(group.num_rows for group in self._groups())

    def pieces(self, positions: Sequence[int], part_bytes: int) -> Iterator[Piece]:
        """Small row groups are read together, and a large one in batches."""
        run: list[int] = []
        n_rows = size = 0
        for index, group in enumerate(self._groups()):
            elements = group.num_rows * group.num_columns
            own_size = max(group.total_byte_size, ELEMENT_BYTES * elements)
            is_large = own_size > 2 * part_bytes and not self._has_int96
            if run and (is_large or size >= part_bytes):
                yield self._piece(n_rows, size, partial(self._read, run, positions))
                run, n_rows, size = [], 0, 0
            if is_large:
                yield from self._batches(index, own_size, positions, part_bytes)
            elif group.num_rows:
                run.append(index)
                n_rows, size = n_rows + group.num_rows, size + own_size
        if run:
            yield self._piece(n_rows, size, partial(self._read, run, positions))

    def _open(self, **options: Any) -> Any:
        contents = pa.BufferReader(pa.py_buffer(self._opener()))
        return parquet.ParquetFile(
            contents, metadata=self._metadata, read_dictionary=self._coded, **options
        )

    def _groups(self) -> Iterator[Any]:
        metadata: Any = self._metadata
        return map(metadata.row_group, range(metadata.num_row_groups))

    def _find_coded_text(self) -> Any:
        """The text columns that the file keeps as codes, which need not be spelt out to be coded
        again. Text that is spelt out takes four bytes for each length alone."""
        group = next(self._groups(), None)
        return [
            leaves[0]
            for field, leaves in zip(self.schema, self._leaves, strict=True)
            if group is not None
            and field.type in TEXT_TYPES
            and group.column(leaves[0]).total_uncompressed_size < 4 * group.num_rows
        ]

    def _piece(self, n_rows: int, size_bytes: int, read: Callable[[], Any]) -> Piece:
        metadata: Any = self._metadata
        share = self.size_bytes * n_rows // max(metadata.num_rows, 1)
        return Piece(n_rows, size_bytes, share, read)

    def _leaves_of(self, positions: Sequence[int]) -> list[int]:
        return [leaf for position in positions for leaf in self._leaves[position]]

    def _read(self, groups: list[int], positions: Sequence[int]) -> Any:
        def read_in(unit: str, wanted: Sequence[int]) -> Any:
            reader = self._open(coerce_int96_timestamp_unit=unit).reader
            return reader.read_row_groups(groups, self._leaves_of(wanted))

        table = read_in("ns", positions)
        if not self._has_int96:
            return table
        in_us = self._open(coerce_int96_timestamp_unit="us").schema_arrow
        times = [i for i, at in enumerate(positions) if in_us.field(at) != self.schema.field(at)]
        coarser = [read_in(unit, [positions[i] for i in times]) for unit in ("ms", "us")]
        for i, in_ms, in_us in zip(times, *(each.columns for each in coarser), strict=True):
            field = table.schema.field(i)
            column = int96.corrected(field.name, in_ms, in_us, table.column(i), self._round_times)
            table = table.set_column(i, field.with_type(column.type), column)
        return table

    def _batches(
        self, index: int, size_bytes: int, positions: Sequence[int], part_bytes: int
    ) -> Iterator[Piece]:
        file = self._open()
        n_rows = file.metadata.row_group(index).num_rows
        step = max(n_rows * part_bytes // size_bytes, 1)
        for batch in file.reader.iter_batches(step, [index], self._leaves_of(positions)):
            rows = pa.Table.from_batches([batch])
            yield self._piece(rows.num_rows, part_bytes, partial(_same, rows))


Source = IpcSource | ParquetSource


def _leaves_by_column(file: Any) -> list[range]:
    """Parquet numbers the plain columns within nested ones."""
    ranges = [range(0)]
    for field in file.schema_arrow:
        ranges.append(range(ranges[-1].stop, ranges[-1].stop + _count_leaves(field.type)))
    return ranges[1:]


def _count_leaves(kind: Any) -> int:
    kind = getattr(kind, "storage_type", kind)
    return sum(_count_leaves(kind.field(i).type) for i in range(kind.num_fields)) or 1


def _slices(table: Any, size_bytes: int, part_bytes: int) -> Iterator[Any]:
    step = max(table.num_rows * part_bytes // max(size_bytes, 1), 1)
    return (table.slice(first, step) for first in range(0, table.num_rows, step))


def _same(table: Any) -> Any:
    return table
