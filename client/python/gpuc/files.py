"""gpucli's helper for Parquet and Arrow IPC. Standard input is a regular file.

read parquet|arrow SETTINGS [NAME...] [COLUMN...]   from that format to gpuc.flat
write parquet|arrow|arrows                          from gpuc.flat to that format

SETTINGS is f64 or refuse, for decimals, and then any of ",round" for times, ",stored" to ignore
metadata, and ",names=N" if N new names for the file's columns follow.
"""

import mmap
import signal
import sys
from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa

from gpuc import flat, notes
from gpuc.errors import DataError, Error
from gpuc.hints import TYPE_CHECKING, Deferred
from gpuc.host import HostTable, HostValue, import_arrow

if TYPE_CHECKING:
    from gpuc import int96
else:
    int96 = Deferred("gpuc.int96")

IPC_FILE_SIGNATURE = b"ARROW1"

# A file's schema, and a function that reads the columns at some positions.
Opened = tuple[Any, Callable[[list[int]], Any]]


def main(action: str, file_format: str, *options: str) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # gpucli does the talking
    source = memoryview(mmap.mmap(sys.stdin.fileno(), 0, access=mmap.ACCESS_READ))
    try:
        if action == "read":
            flat.write(sys.stdout.buffer, _read_as_told(source, file_format, *options))
        else:
            write(flat.read(source), file_format)
        sys.stdout.buffer.flush()
    except (Error, pa.ArrowException, OSError, ValueError, MemoryError) as error:
        print(notes.for_gpucli(str(error)), file=sys.stderr)
        return 1
    return 0


def _read_as_told(source: memoryview, file_format: str, settings: str, *rest: str) -> HostValue:
    words, _, count = settings.partition(",names=")
    flags, n_names = words.split(","), int(count or 0)
    return read(
        source,
        file_format,
        "f64" in flags,
        rest[n_names:],
        names=rest[:n_names],
        round_times="round" in flags,
        ignore_metadata="stored" in flags,
    )


def read(
    source: memoryview,
    file_format: str,
    decimals_as_f64: bool,
    columns: Sequence[str],
    *,
    names: Sequence[str] = (),
    round_times: bool = False,
    ignore_metadata: bool = False,
) -> HostValue:
    """Writes each note to standard error, on a line of its own."""
    flags = decimals_as_f64, round_times, ignore_metadata
    is_parquet = file_format == "parquet"
    schema, read_at = _open_parquet(source, round_times) if is_parquet else _open_ipc(source)
    if names and len(names) != len(schema):
        raise ValueError(f"there are {len(schema)} columns, but --names gives {len(names)}")
    names = names or schema.names
    positions = _needed_positions(names, columns)
    fields = [schema.field(i).with_name(names[i]) for i in positions]
    if set(columns) <= set(names) and not any(_depends_on_values(each.type) for each in fields):
        empty = pa.Table.from_batches([], pa.schema(fields))
        import_arrow(empty, columns, *flags)  # refuses before any long read
    table = read_at(positions).rename_columns([field.name for field in fields])
    _validate(table)
    value, found = import_arrow(table.replace_schema_metadata(schema.metadata), columns, *flags)
    for note in found:
        print(notes.for_gpucli(note).replace("\n", "\\n"), file=sys.stderr)
    return value


def _needed_positions(names: Sequence[str], columns: Sequence[str]) -> list[int]:
    """What libgpuc calls a repeated name, an index among them, depends on the others."""
    if not columns or len(set(names)) < len(names):
        return list(range(len(names)))
    stems = {column.rpartition("_")[0] for column in set(columns) - set(names)}
    needed = stems.union(columns)
    positions = [i for i, name in enumerate(names) if name in needed]
    return positions or list(range(len(names)))[:1]  # a range index alone still needs the rows


def _depends_on_values(kind: Any) -> bool:
    """Whether only reading it shows if it loads, so that one message can name every refusal."""
    return pa.types.is_nested(kind) or kind == pa.date64() or getattr(kind, "unit", None) == "ns"


def _open_ipc(source: memoryview) -> Opened:
    is_file = source[: len(IPC_FILE_SIGNATURE)] == IPC_FILE_SIGNATURE
    begin = pa.ipc.open_file if is_file else pa.ipc.open_stream
    file = begin(pa.BufferReader(pa.py_buffer(source)))
    return file.schema, lambda positions: file.read_all().select(positions)


def _open_parquet(source: memoryview, round_times: bool) -> Opened:
    from pyarrow import parquet

    buffer = pa.py_buffer(source)
    file = parquet.ParquetFile(pa.BufferReader(buffer))
    schema = file.schema_arrow

    def read_at(positions: list[int]) -> Any:
        stored = schema.names
        if len(set(stored)) < len(stored) or len(positions) == len(stored):
            table = file.read().select(positions)
        else:
            names = [stored[i] for i in positions]
            table = file.read(names).select(names)
        if any(column.physical_type == "INT96" for column in file.schema):
            table = int96.corrected(table, buffer, positions, round_times)
        return table

    return schema, read_at


def _validate(table: Any) -> None:
    """The C data interface does not say how long a buffer is, so this is the place to check."""
    for name, column in zip(table.column_names, table.columns, strict=True):
        try:
            # libgpuc judges these values itself.
            column.validate(
                full=not (pa.types.is_decimal(column.type) or pa.types.is_date(column.type))
            )
        except pa.ArrowInvalid as error:
            raise DataError(f"column '{name}' is corrupt: {error}") from error


def write(value: HostValue, file_format: str) -> None:
    if not isinstance(value, HostTable):
        value = HostTable(
            [value.parts[0]._replace(name="value", shape=value.parts[0].shape or [1])]
        )
    table = pa.table(value)
    if file_format == "parquet":
        from pyarrow import parquet

        parquet.write_table(table, sys.stdout.buffer)
        return
    begin = pa.ipc.new_file if file_format == "arrow" else pa.ipc.new_stream
    with begin(sys.stdout.buffer, table.schema) as writer:
        writer.write_table(table)
