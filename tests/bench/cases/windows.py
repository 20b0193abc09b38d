"""Window functions beside DuckDB on all cores, with the table in memory for both.

gpuc makes the whole column, in the table's order. DuckDB only adds it up, weighted by another
column, and that sum is what the two must agree on.
"""

import importlib
from collections.abc import Iterator
from typing import Any

from harness import Bench, case, check, measure_once, optional
from results import Result

FULL_ROWS = 100_000_000
FULL_PARTITIONS = 1_000_000
OVER = "over (partition by key order by moment"
FUNCTIONS = {
    "rank": ("rank()", f"rank() {OVER})"),
    "mean of 7 rows": ("mean(t.x, rows=[-6, 0])", f"avg(x) {OVER} rows 6 preceding)"),
}


def make_table(bench: Bench) -> str:
    """No two rows have one time, so every engine has the same frames."""
    rows, partitions = bench.length(FULL_ROWS), bench.length(FULL_PARTITIONS)
    bench.conn.run(f"""
        t = table(key=randint(0, {partitions}, [{rows}], seed=1, dtype=i32),
                  moment=timestamp(arange({rows}) * 2654435761 % {2**27} * 1000),
                  x=rand([{rows}], seed=2, dtype=f64))""")
    return f"{rows:,} rows in {partitions:,} partitions"


def load_duckdb(bench: Bench) -> Any:
    database = importlib.import_module("duckdb").connect()
    database.register("source", bench.conn.eval("t").to_arrow())
    database.execute("create table t as from source")
    database.unregister("source")
    return database


def time_duckdb(database: Any, sql: str, expected: float) -> float:
    query = f"select sum(r * x) from (select x, {sql} as r from t)"
    seconds, (total,) = measure_once(lambda: database.execute(query).fetchone())
    check("DuckDB", total, expected, 1e-9)
    return seconds


@case
def partitions(bench: Bench) -> Iterator[Result]:
    size, database = make_table(bench), None
    if bench.with_peers:
        with optional("DuckDB"):
            database = load_duckdb(bench)
    for name, (call, sql) in FUNCTIONS.items():
        column = f'window(t, partition="key", order="moment", r={call}).r'
        result = Result(f"window: {name}, {size}", bench.time(column))
        if database:
            total = bench.conn.eval(f"sum({column} * t.x)")
            result.peers = {"DuckDB": time_duckdb(database, sql, total)}
        yield result.expect_ratio("DuckDB", 20)


@case
def widths(bench: Bench) -> Iterator[Result]:
    """The values are whole, so differences of a running sum are exact."""
    rows = bench.length(FULL_ROWS)
    bench.conn.run(f"t = table(x=cast(randint(0, 1000, [{rows}], seed=1), f64))")
    first = None
    for width in 100, rows // 1000, rows // 2:
        column = f"window(t, r=sum(t.x, rows=[{1 - width}, 0])).r"
        expected = f"cumsum(t.x)[{width}:] - cumsum(t.x)[:-{width}]"
        check("gpuc", bench.conn.eval(f"all({column}[{width}:] == {expected})"), True)
        result = Result(f"window: sum of {width:,} rows, {rows:,} rows", bench.time(column))
        yield result.expect_within(2 * first, "2x the time of 100 rows") if first else result
        first = first or result.seconds
