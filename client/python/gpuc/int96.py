"""Parquet's INT96 times, as Spark, Hive and Impala write them: a day and its nanoseconds. No one of
Arrow's units holds both their range and their precision, and pyarrow wraps or cuts what does not
fit without a word. So each is read in three units, which check one another."""

from typing import Any

import pyarrow as pa
from pyarrow import compute, parquet

from gpuc.errors import DataError


def corrected(table: Any, buffer: Any, positions: list[int], round_times: bool) -> Any:
    """`table` holds the columns at `positions` of the file in `buffer`."""
    readers = [
        parquet.ParquetFile(pa.BufferReader(buffer), coerce_int96_timestamp_unit=unit).reader
        for unit in ("ms", "us")
    ]
    schema_in_us = readers[-1].schema_arrow
    for i, (position, field) in enumerate(zip(positions, table.schema, strict=True)):
        if schema_in_us.field(position).type != field.type and _holds_times(field.type):
            in_ms, in_us = (reader.read_column(position) for reader in readers)
            column = _combine(field.name, in_ms, in_us, table.column(i), round_times)
            table = table.set_column(i, field.with_type(column.type), column)
    return table


def _holds_times(kind: Any) -> bool:
    """Directly or in lists. Any other nesting is refused anyway."""
    while hasattr(kind, "value_field"):
        kind = kind.value_type
    return bool(pa.types.is_timestamp(kind))


def _combine(name: str, in_ms: Any, column: Any, in_ns: Any, round_times: bool) -> Any:
    """`column` is in microseconds. So is the result, or else it is a column that libgpuc refuses
    at the same row for the same cause."""
    ms, us, ns = _counts(in_ms), _counts(column), _counts(in_ns)
    # The arithmetic wraps as pyarrow's reader does, so `rest` is right for any year.
    rest = compute.subtract(ns, compute.multiply(us, 1000))
    gap_ms = compute.subtract(compute.divide(us, 1000), ms)
    is_too_far = _any(compute.greater(compute.abs(gap_ms), 1))
    if not is_too_far and not _any(compute.not_equal(rest, 0)):
        return column
    if not pa.types.is_timestamp(column.type):
        raise DataError(f"column '{name}': its lists hold times that are not whole microseconds")
    if is_too_far:
        return ms.cast(pa.timestamp("ms"))
    if not round_times:
        return rest.cast(pa.timestamp("ns"))
    # A tie goes to the even microsecond.
    rounds_up = compute.greater(compute.add(rest, compute.bit_wise_and(us, 1)), 500)
    return compute.add(us, rounds_up.cast(pa.int64())).cast(column.type)


def _counts(column: Any) -> Any:
    while not pa.types.is_timestamp(column.type):
        column = compute.list_flatten(column)
    return column.cast(pa.int64())


def _any(flags: Any) -> bool:
    return bool(compute.any(flags).as_py())
