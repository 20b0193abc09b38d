"""Sends rows with equal keys to one bucket, whatever their partition, table or type."""

from collections.abc import Sequence

from gpuc.array import Array
from gpuc.table import Table

MIXER = 0x100000001B3  # FNV's prime, so that (a, b) and (b, a) part ways


def with_buckets(table: Table, keys: Sequence[str], count: int) -> tuple[Table, Array]:
    """The table, and each row's bucket, which is below `count`."""
    first, *others = (_hash(table[key]) for key in keys)
    for other in others:
        first = first * MIXER + other
    return table, (first % count).astype("u32")


def bucket(number: int, marked: tuple[Table, Array]) -> Table:
    table, buckets = marked
    return table.filter(buckets == number)


def _hash(key: Array) -> Array:
    """The daemon's `hash` is of a value's bytes, so numbers are first given one type and one zero.
    Distinct integers that round to one f64 merely share a bucket."""
    call, key_type = key.connection.call, key.type
    if key_type in ("date", "timestamp"):
        key = key.astype("timestamp").astype("i64")
    if key_type in ("duration", "time"):
        key = key.astype("i64")
    if key_type != "str":
        key = key.astype("f64", safe=False)
        key = call("where", key == 0, 0.0, key)
    hashes: Array = call("hash", key)
    return hashes.fill_null(0)
