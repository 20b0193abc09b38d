"""Seeded random tables, and comparing gpuc's answers with DuckDB's."""

import datetime
import functools
import math
import os
import random
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pytest

SEEDS = range(int(os.environ.get("GPUC_EXAMPLES", 6)))
EPOCH = datetime.datetime(1970, 1, 1)

HUGE = [-(10**34), -(2**64), 0, 2**64, 10**34]

# Few distinct values in most columns, so that keys repeat.
VALUES: dict[str, tuple[Any, Sequence[Any]]] = {
    "flag": (pa.bool_(), [False, True]),
    "small": (pa.int8(), [-128, -1, 0, 1, 2, 127]),
    "whole": (pa.int32(), range(-20, 20)),
    "wide": (pa.int64(), [-(2**40), 0, 7, 2**40, 2**40 + 1]),
    "real": (pa.float64(), [n / 4 for n in range(-40, 40)]),
    "odd": (pa.float64(), [-math.inf, -1.5, -0.0, 0.0, 1.0, 2.5, math.inf, math.nan]),
    "text": (pa.string(), ["", "a", "ab", "b", "é", "😀"]),
    "day": (pa.date32(), [EPOCH.date() + datetime.timedelta(n) for n in range(-12, 12)]),
    "stamp": (pa.timestamp("us"), [EPOCH + datetime.timedelta(hours=n) for n in range(-30, 30)]),
    "money": (pa.decimal128(9, 2), [Decimal(n) / 4 for n in range(-9, 9)]),
    # On either side of where the lower 64 bits wrap, and with 35 digits.
    "huge": (pa.decimal128(38, 0), [Decimal(n + k) for n in HUGE for k in range(-2, 2)]),
    "span": (pa.duration("us"), [datetime.timedelta(minutes=n) for n in range(-9, 9)]),
    "clock": (pa.time64("us"), [datetime.time(n, 30) for n in range(24)]),
    # Together these are too long for a dictionary that stays on the host.
    "essay": (pa.string(), [letter * 12_000 for letter in "qwertyé"]),
}


def random_table(rng: random.Random, n_rows: int) -> Any:
    """It has a column `id` of its rows' positions. About half of the others have nulls."""
    columns = {"id": pa.array(range(n_rows), pa.int64())}
    for name, (arrow_type, values) in VALUES.items():
        share = rng.choice([0, 0, 0.2, 0.7])
        column = [None if rng.random() < share else rng.choice(values) for _ in range(n_rows)]
        columns[name] = pa.array(column, arrow_type)
    return pa.table(columns)


@functools.cache
def _database() -> Any:
    return pytest.importorskip("duckdb").connect(config={"threads": 1})


def duck(query: str, **tables: Any) -> dict[str, list[Any]]:
    """The tables are copied in, because filters that DuckDB hands to Arrow order NaN otherwise."""
    database = _database()
    for name, table in tables.items():
        database.register("source", table)
        database.execute(f"create or replace table {name} as from source")
    answer: dict[str, list[Any]] = pa.table(database.sql(query)).to_pydict()
    return answer


def _agree(ours: Any, theirs: Any) -> bool:
    if isinstance(theirs, pa.MonthDayNano):
        theirs = datetime.timedelta(theirs.days, microseconds=theirs.nanoseconds // 1000)
    if not isinstance(ours, float) or theirs is None:
        return bool(ours == theirs)
    both_nan = math.isnan(ours) and math.isnan(theirs)
    return both_nan or math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-9)


def assert_same(ours: Any, theirs: dict[str, list[Any]], context: object = "") -> None:
    """Compares each of DuckDB's columns with the column of that name in a HostTable."""
    columns = ours.to_arrow().to_pydict()
    for name, expected in theirs.items():
        assert len(columns[name]) == len(expected), (name, context)
        pairs = enumerate(zip(columns[name], expected, strict=True))
        wrong = [(row, pair) for row, pair in pairs if not _agree(*pair)]
        assert not wrong, (name, wrong[:3], context)
