"""Functions of text on TPC-H's `l_comment`, beside DuckDB on all cores.

The comments are cut from a pool of TPC-H's words, as its generator cuts them: 10 to 43 bytes each.
"""

import importlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from harness import Bench, check, long_case, measure, measure_once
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


def time_both(bench: Bench, database: Any, work: str, pipeline: str, sql: str) -> Result:
    query = f"select sum(({sql})::integer) from t"
    seconds, (expected,) = min(
        measure_once(lambda: database.execute(query).fetchone()) for _ in "12"
    )
    check("gpuc", bench.conn.eval(f"sum({pipeline})"), expected)
    return Result(work, measure(lambda: bench.conn.eval(f"sum({pipeline})")), {"DuckDB": seconds})


@long_case
def comments(bench: Bench) -> Iterator[Result]:
    arrow, rows = importlib.import_module("pyarrow"), bench.length(FULL_ROWS)
    table = arrow.table({"comment": make_comments(arrow, rows)})
    bench.conn.put("t", table)
    with importlib.import_module("duckdb").connect() as database:
        database.from_arrow(table).to_table("t")
        work = f'like "%special%requests%", {rows:,} comments'
        like = time_both(bench, database, work, SEARCH, "comment like '%special%requests%'")
        # It reads the bytes, an offset and a code for each row. A sum reads as much at full speed.
        size_bytes = table.nbytes + 4 * rows
        bench.conn.run(f"other = rand([{size_bytes // 4}], seed=1)")
        like.peers["memory limit"] = bench.time("sum(other)")
        like.with_rate(size_bytes / 1e9, "GB/s")
        yield like.expect_ratio("DuckDB", 50).expect_ratio("memory limit", 1 / 3)
        for name, (pipeline, sql) in WORKS.items():
            yield time_both(bench, database, f"{name}, {rows:,} comments", pipeline, sql)


@long_case
def long_strings(bench: Bench) -> Iterator[Result]:
    """The same bytes twice: as short strings, and with 32 runs of them joined into long ones."""
    arrow, rows = importlib.import_module("pyarrow"), bench.length(FULL_ROWS // 4)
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
        seconds, limit = (
            measure(lambda text=each: bench.conn.eval(text)) for each in (both, usual)
        )
        work = f"{name}, 32 strings of {np.diff(joined).max():,} bytes among {len(mixed):,}"
        yield Result(work, seconds, {"all short": limit})
