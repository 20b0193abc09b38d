"""Parquet's INT96 times, as Spark, Hive and Impala write them: a day and its nanoseconds. No one of
Arrow's units holds both their range and their precision, and pyarrow wraps or cuts what does not
fit without a word. So each is read in three units, which check one another."""

from typing import Any

import pyarrow as pa
from pyarrow import compute

from gpuc.errors import DataError

DAY_US = 86_400_000_000
JULIAN_1970 = 2_440_588

# Spark counts microseconds from Julian day 0 as it writes, which wraps in the last 6,682 years of
# its range. The day and the nanoseconds are then negative, and pyarrow reads both as unsigned.
WRAPPED_FIRST_MS = (2**32 - 2**63 // DAY_US - 1 - JULIAN_1970) * DAY_US // 1000
WRAPPED_END_MS = WRAPPED_FIRST_MS + (JULIAN_1970 + 2) * DAY_US // 1000 + 2**64 // 10**6
WRAPPED_DAY_ERROR_US = (2**32 * DAY_US + 2**63) % 2**64 - 2**63


def corrected(name: str, in_ms: Any, column: Any, in_ns: Any, round_times: bool) -> Any:
    """`column` is in microseconds. So is the result, or else it is a column that libgpuc refuses
    at the same row for the same cause."""
    if pa.types.is_struct(column.type):
        return _corrected_fields(name, in_ms, column, in_ns, round_times)
    if not _holds_times(column.type):
        return in_ns
    ms, us, ns = _counts(in_ms), _counts(column), _counts(in_ns)
    # The arithmetic wraps as pyarrow's reader does, so `rest` is right for any year.
    rest = compute.subtract(ns, compute.multiply(us, 1000))
    if pa.types.is_timestamp(column.type):
        ms, us, rest = _unwrapped(ms, us, rest)
        column = us.cast(column.type)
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


def _corrected_fields(name: str, in_ms: Any, column: Any, in_ns: Any, round_times: bool) -> Any:
    """The fields take over the struct's nulls."""
    names = [field.name for field in column.type]
    units = zip(names, in_ms.flatten(), column.flatten(), in_ns.flatten(), strict=True)
    fields = [
        corrected(f"{name}.{inner}", ms, us, ns, round_times) if us.type != ns.type else ns
        for inner, ms, us, ns in units
    ]
    return pa.table(fields, names).to_struct_array()


def _holds_times(kind: Any) -> bool:
    """Directly or in lists. Any other nesting is refused anyway."""
    while hasattr(kind, "value_field"):
        kind = kind.value_type
    return bool(pa.types.is_timestamp(kind))


def _unwrapped(ms: Any, us: Any, rest: Any) -> tuple[Any, Any, Any]:
    """With the times that wrapped as Spark reads them back."""
    is_wrapped = compute.and_(
        compute.greater_equal(ms, WRAPPED_FIRST_MS), compute.less(ms, WRAPPED_END_MS)
    )
    if not _any(is_wrapped):
        return ms, us, rest
    time_error = compute.if_else(compute.equal(rest, 2**64 % 1000), 2**64 // 1000, 0)
    meant = compute.subtract(compute.subtract(us, WRAPPED_DAY_ERROR_US), time_error)
    return (
        compute.if_else(is_wrapped, compute.divide(meant, 1000), ms),
        compute.if_else(is_wrapped, meant, us),
        compute.if_else(is_wrapped, 0, rest),
    )


def _counts(column: Any) -> Any:
    while not pa.types.is_timestamp(column.type):
        column = compute.list_flatten(column)
    return column.cast(pa.int64())


def _any(flags: Any) -> bool:
    return bool(compute.any(flags).as_py())
