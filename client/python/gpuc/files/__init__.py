"""gpucli's helper for Parquet and Arrow IPC. Standard input is a regular file, and descriptor 3 has
a request in JSON. Notes, or else the message of a failure, go to standard error.

{"write": FORMAT} converts from gpuc.flat to parquet, arrow or arrows.

{"read": FORMAT} converts from parquet or arrow to gpuc.flat. It has these too:

    paths, labels   of each file; a path of null is standard input
    keys            {COLUMN: {"type": TYPE, "values": [text or null for each file]}}
    settings        as outline.Settings
    destination     if present, {name, append, device, socket, space, timeout_ms}

With a destination the table goes to the daemon. Standard output then has a line for each step, with
how many of the files' bytes are done, or "failed STATUS". Closing it stops the load.
"""

import json
import mmap
import os
import signal
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from gpuc import flat, notes
from gpuc.errors import Error
from gpuc.files.outline import Settings
from gpuc.files.table import FAILURES, File, FileTable
from gpuc.files.upload import DaemonError, upload
from gpuc.host import HostTable, HostValue
from gpuc.session import Engine, Session

REQUEST_FD = 3
KEY_TYPES = {"str": "string", "bool": "bool", "date": "date32", "timestamp": "timestamp[us]"}


class WithoutPandas:
    """pyarrow imports pandas if it can, which takes longer than reading most files."""

    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def main() -> int:
    sys.meta_path.insert(0, WithoutPandas)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # gpucli does the talking
    with open(REQUEST_FD, encoding="utf-8", errors="surrogateescape") as file:
        request = json.load(file)
    try:
        if "write" in request:
            write(flat.read(_map(None)), request["write"])
        elif "destination" in request:
            _deliver(_open_table(request), **request["destination"])
        else:
            flat.write(sys.stdout.buffer, _read_whole(_open_table(request)))
        sys.stdout.buffer.flush()
    except FAILURES as error:
        if isinstance(error, DaemonError):
            _report(f"failed {error.status}")
        print(notes.for_gpucli(str(error)), file=sys.stderr)
        return 1
    return 0


def read(
    source: memoryview,
    file_format: str,
    decimals_as_f64: bool,
    columns: Sequence[str],
    **settings: Any,
) -> HostValue:
    """One file that is in memory. Writes each note to standard error, on a line of its own."""
    chosen = Settings(columns=columns, decimals_as_f64=decimals_as_f64, **settings)
    return _read_whole(FileTable(file_format, [File("", lambda: source, {})], chosen))


def _read_whole(table: FileTable) -> HostValue:
    with table.listing_refusals():
        value = table.convert([rows for part in table.parts() for rows in part])
    _print_notes(table)
    return value


def _deliver(
    table: FileTable,
    name: str,
    append: bool,
    device: str | None,
    socket: str,
    space: str | None,
    timeout_ms: int,
) -> None:
    try:
        session = Session(Engine(None), socket, space, None, False, timeout_ms / 1000 or None)
    except Error as error:
        raise DaemonError(str(error), error.status) from error
    upload(table, session, name, append, device, _report)
    _print_notes(table)


def _report(line: object) -> None:
    os.write(sys.stdout.fileno(), f"{line}\n".encode())


def _print_notes(table: FileTable) -> None:
    for note in table.notes:
        print(notes.for_gpucli(note).replace("\n", "\\n"), file=sys.stderr)


def _map(path: str | None) -> memoryview:
    if path is None:
        return memoryview(mmap.mmap(sys.stdin.fileno(), 0, access=mmap.ACCESS_READ))
    with Path(os.fsdecode(path.encode(errors="surrogateescape"))).open("rb") as file:
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


def _open_table(request: dict[str, Any]) -> FileTable:
    keys = {name: _key_values(name, **key) for name, key in request["keys"].items()}
    files = [
        File(label, partial(_map, path), {name: values[i] for name, values in keys.items()})
        for i, (label, path) in enumerate(zip(request["labels"], request["paths"], strict=True))
    ]
    return FileTable(request["read"], files, Settings(**request["settings"]))


def _key_values(name: str, type: str, values: list[str | None]) -> Any:
    """An append casts a number to the table's own type."""
    alias = KEY_TYPES.get(type, "int64" if type[0] in "iu" else "double")
    try:
        return pa.array(values, pa.string()).cast(alias)
    except pa.ArrowInvalid as error:
        raise Error(f"column '{name}' is {type}, which a folder's name is not: {error}") from error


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
