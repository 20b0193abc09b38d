"""gpucli's helper for Parquet and Arrow IPC. Standard input is a regular file.

read parquet|arrow f64|refuse [COLUMN...]   from that format to gpuc.flat; decimals as told
write parquet|arrow|arrows                  from gpuc.flat to that format
"""

import mmap
import signal
import sys
from typing import Any

import pyarrow as pa

from gpuc import flat
from gpuc.errors import Error, UnsupportedTypeError
from gpuc.host import HostTable, HostValue, from_arrow

IPC_FILE_SIGNATURE = b"ARROW1"


def main(action: str, file_format: str, *options: str) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # gpucli does the talking
    source = memoryview(mmap.mmap(sys.stdin.fileno(), 0, access=mmap.ACCESS_READ))
    try:
        if action == "read":
            value = read(source, file_format, options[0] == "f64", list(options[1:]))
            flat.write(sys.stdout.buffer, value)
        else:
            write(flat.read(source), file_format)
        sys.stdout.buffer.flush()
    except UnsupportedTypeError as error:
        is_decimal = "decimal type" in str(error)
        advice = "with --decimals-as-f64" if is_decimal else "--columns chooses those to load"
        print(f"{error} ({advice})", file=sys.stderr)
        return 1
    except (Error, pa.ArrowException, OSError, ValueError, MemoryError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0


def read(
    source: memoryview, file_format: str, decimals_as_f64: bool, columns: list[str]
) -> HostValue:
    def convert(table: Any) -> HostValue:
        return from_arrow(table, columns, decimals_as_f64=decimals_as_f64)

    buffer = pa.BufferReader(pa.py_buffer(source))
    if file_format == "parquet":
        from pyarrow import parquet

        file = parquet.ParquetFile(buffer)
        convert(pa.Table.from_batches([], file.schema_arrow))  # refuses before any long read
        table = file.read(columns or None)
    else:
        is_file = source[: len(IPC_FILE_SIGNATURE)] == IPC_FILE_SIGNATURE
        file = (pa.ipc.open_file if is_file else pa.ipc.open_stream)(buffer)
        convert(pa.Table.from_batches([], file.schema))
        table = file.read_all()
    table = table.select(columns) if columns else table
    zoned = [
        field.name for field in table.schema if getattr(field.type, "tz", None) not in (None, "UTC")
    ]
    _validate(table)
    value = convert(table)
    for name in zoned:
        print(f"column '{name}' has a time zone, and is loaded as the time in UTC", file=sys.stderr)
    return value


def _validate(table: Any) -> None:
    """The C data interface does not say how long a buffer is, so this is the place to check."""
    for name, column in zip(table.column_names, table.columns, strict=True):
        try:
            # libgpuc judges these values itself.
            column.validate(
                full=not (pa.types.is_decimal(column.type) or pa.types.is_date(column.type))
            )
        except pa.ArrowInvalid as error:
            raise ValueError(f"column '{name}' is corrupt: {error}") from error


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
