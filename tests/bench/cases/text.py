"""Functions of text on TPC-H's `l_comment`, beside DuckDB on all cores.

The comments are cut from a pool of TPC-H's words, as its generator cuts them: 10 to 43 bytes each.
"""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from harness import Bench, case, check, measure_once
from results import Result

FULL_ROWS = 60_000_000
POOL_WORDS = 200_000
# With how often each comes.
WORDS = {
    "the": 11,
    "regular express final ironic pending even bold special unusual silent": 2,
    "packages requests accounts deposits foxes ideas theodolites instructions": 2,
    "slyly carefully furiously quickly fluffily blithely": 3,
    "sleep wake are cajole haggle nag use boost about above across after against along": 1,
}
SEARCH = 'like(t.comment, "%special%requests%")'
# A pipeline, and its equal in SQL. Each gives a number for each row.
WORKS = {
    "length": ("length(t.comment)", "length(comment)"),
    "like, with _": ('like(t.comment, "%sp_cial%")', "comment like '%sp_cial%'"),
    "ilike": ('ilike(t.comment, "%Special%")', "comment ilike '%Special%'"),
    "upper": ('contains(upper(t.comment), "Z")', "contains(upper(comment), 'Z')"),
    "substring": ('substring(t.comment, 3, 4) == "the "', "substring(comment, 3, 4) = 'the '"),
    "replace": (
        'length(replace(t.comment, "the", "a"))',
        "length(replace(comment, 'the', 'a'))",
    ),
    "regexp_matches": (
        'regexp_matches(t.comment, "spec\\\\w+ req")',
        "regexp_matches(comment, 'spec\\w+ req')",
    ),
}


def make_comments(arrow: Any, rows: int) -> Any:
    rng = np.random.default_rng(1)
    words = [word for group, count in WORDS.items() for word in group.split() * count]
    pool = np.frombuffer(" ".join(rng.choice(words, POOL_WORDS)).encode(), np.uint8)
    offsets = np.zeros(rows + 1, np.int64)
    np.cumsum(rng.integers(10, 44, rows, np.int8), dtype=np.int64, out=offsets[1:])
    buffers = map(arrow.py_buffer, (offsets, np.resize(pool, offsets[-1])))
    return arrow.LargeStringArray.from_buffers(rows, *buffers)


@contextmanager
def comments_in_both(bench: Bench, rows: int) -> Iterator[tuple[Any, int]]:
    """Names them `t` here and in DuckDB. Gives that, and the size of their bytes and offsets."""
    arrow = importlib.import_module("pyarrow")
    table = arrow.table({"comment": make_comments(arrow, rows)})
    bench.conn.put("t", table)
    with importlib.import_module("duckdb").connect() as database:
        database.from_arrow(table).to_table("t")
        yield database, table.nbytes


def time_both(bench: Bench, database: Any, work: str, pipeline: str, sql: str) -> Result:
    query = f"select sum(({sql})::integer) from t"
    seconds, (expected,) = min(
        measure_once(lambda: database.execute(query).fetchone()) for _ in range(2)
    )
    check("gpuc", bench.conn.eval(f"sum({pipeline})"), expected)
    return Result(work, bench.time(f"sum({pipeline})"), {"DuckDB": seconds})


@case
def like(bench: Bench) -> Iterator[Result]:
    rows = bench.length(FULL_ROWS)
    with comments_in_both(bench, rows) as (database, size_bytes):
        work = f'like "%special%requests%", {rows:,} comments'
        result = time_both(bench, database, work, SEARCH, "comment like '%special%requests%'")
    size_bytes += 4 * rows  # the codes
    bench.conn.run(f"other = rand([{size_bytes // 4}], seed=1)")
    result.peers["memory limit"] = bench.time("sum(other)")
    result.with_rate(size_bytes / 1e9, "GB/s").expect_ratio("DuckDB", 50)
    yield result.expect_ratio("memory limit", 1 / 3, "a third of the memory limit")


@case
def functions(bench: Bench) -> Iterator[Result]:
    rows = bench.length(FULL_ROWS // 6)
    with comments_in_both(bench, rows) as (database, _):
        for name, (pipeline, sql) in WORKS.items():
            yield time_both(bench, database, f"{name}, {rows:,} comments", pipeline, sql)


@case
def long_strings(bench: Bench) -> Iterator[Result]:
    """The same bytes twice: as short strings, and with 32 runs of them joined into long ones."""
    arrow, rows = importlib.import_module("pyarrow"), bench.length(FULL_ROWS // 6)
    short = make_comments(arrow, rows)
    _, offsets, text = short.buffers()
    is_kept = np.arange(rows + 1) % (rows // 32) >= bench.length(2**15)
    is_kept[[0, -1]] = True
    joined = np.frombuffer(offsets, np.int64)[is_kept]
    mixed = arrow.LargeStringArray.from_buffers(len(joined) - 1, arrow.py_buffer(joined), text)
    bench.conn.put("short", short)
    bench.conn.put("mixed", mixed)
    for name, pipeline in {
        "like": 'sum(like({}, "%special%Z%"))',
        "upper": "sum(length(upper({})))",
    }.items():
        usual, both = (pipeline.format(each) for each in ("short", "mixed"))
        check("gpuc", bench.conn.eval(both), bench.conn.eval(usual))
        seconds, limit = bench.time(both), bench.time(usual)
        work = f"{name}, 32 strings of {np.diff(joined).max():,} bytes among {len(mixed):,}"
        yield Result(work, seconds, {"all short": limit})
