"""A column of mostly distinct URLs as a key, beside DuckDB on all cores, and appends to it."""

import importlib
import statistics
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

from harness import Bench, case, check, measure_once, optional
from results import Result

FULL_ROWS = 50_000_000
APPENDED_ROWS, APPENDS = 1000, 41
# URL number n is these pieces: texts, and (multiplier, modulus) for a number that n decides. That
# is about 85 bytes, on 100,000 hosts. One row in ten has the number of the row seven before it.
PIECES: list[str | tuple[int, int]] = [
    "https://www.site",
    (2654435761, 100_003),
    ".example.com/catalogue/section-",
    (40503, 7),
    "/page-",
    (2246822519, 1009),
    "?id=",
    (32668489917, 1_000_000_000_039),
]
# The same rows with a dictionary about which nothing is known yet.
RENEW = 't = table(row=urls.row, url=concatenate([urls.url, ["new"]])[:-1])'


class Work(NamedTuple):
    name: str
    pipeline: str  # it and the query keep their results in `r`
    query: str
    proof: str  # a pipeline that is true of `r`
    summary: str
    summary_query: str


WORKS = [
    Work(
        "group by",
        "r = group_by(t.url, n=count())",
        "select url, count(*) as n from t group by url",
        "len(r) == len(t) - len(t) // 10",
        "[len(r), sum(r.n * r.n)]",
        "select count(*), sum(n * n) from r",
    ),
    Work(
        "join on",
        'r = join(t, other, on="url")',
        "select t.row, other.row as row_right from t join other using (url)",
        "len(r) > len(t) // 2 and all(r.url == other.url[r.row_right - other.row[0]])",
        "[len(r), sum(r.row + r.row_right)]",
        "select count(*), sum(row + row_right) from r",
    ),
    Work(
        "sort",
        'r = sort(t, by="url")',
        "select row from t order by url, row",
        "all(r.url[:-1] <= r.url[1:])",
        "[sum(r.row * (arange(len(r)) % 7))]",
        "select sum(row * (rowid % 7)) from r",
    ),
]


def url(n: int) -> str:
    return "".join(p if isinstance(p, str) else str(n * p[0] % p[1]) for p in PIECES)


def spell_pieces(quote: str, cast: str) -> str:
    return ", ".join(
        f"{quote}{p}{quote}" if isinstance(p, str) else cast.format(f"n * {p[0]} % {p[1]}")
        for p in PIECES
    )


def make_on_device(bench: Bench, name: str, start: int, end: int) -> None:
    bench.conn.run(f"""
        let row = arange({start}, {end})
        let n = where(row % 10 == 9, row - 7, row)
        {name} = table(row=row, url=concat_text({spell_pieces('"', "cast({}, str)")}))""")


def make_in_duckdb(database: Any, name: str, start: int, end: int) -> None:
    """DuckDB reads a table on all cores, but a range on one."""
    database.execute(f"create or replace table r as select range as row from range({start}, {end})")
    database.execute(f"""
        create table {name} as select row, concat({spell_pieces("'", "{}")}) as url
        from (select row, if(row % 10 = 9, row - 7, row) as n from r)""")


def time_first(bench: Bench, pipeline: str) -> float:
    bench.conn.run(RENEW)
    return measure_once(partial(bench.conn.run, pipeline))[0]


def time_key(bench: Bench, database: Any, work: Work, rows: int) -> Iterator[Result]:
    first = statistics.median(time_first(bench, work.pipeline) for _ in range(3))
    later = statistics.median(
        measure_once(partial(bench.conn.run, work.pipeline))[0] for _ in range(3)
    )
    check("gpuc", bench.conn.eval(work.proof), True)
    peers = {}
    if database:
        database.execute("drop table r")
        query = f"create table r as {work.query}"
        peers["DuckDB"] = measure_once(partial(database.execute, query))[0]
        check("gpuc", bench.conn.eval(work.summary), database.sql(work.summary_query).fetchall()[0])
    for when, seconds in ("first", first), ("later", later):
        name = f"{work.name} {rows:,} mostly distinct URLs, {when} query"
        yield Result(name, seconds, peers).expect_ratio("DuckDB", 10)


def time_head(bench: Bench, rows: int) -> Result:
    check("gpuc", bench.conn.eval("urls[:20]")["url"][3] == url(3), True)
    before = bench.conn.stats()["bytes_downloaded"]
    times = [measure_once(lambda: bench.conn.eval("urls[:20]"))[0] for _ in range(9)]
    size = (bench.conn.stats()["bytes_downloaded"] - before) // len(times)
    result = Result(f"download 20 of {rows:,} URLs", statistics.median(times))
    result.details.append(f"{size:,} bytes")
    return result.expect("bytes in proportion to the answer", size < 20 * 200)


def time_appends(bench: Bench, rows: int) -> Result:
    """Each is timed from Arrow's memory to the commit."""
    pyarrow, times = importlib.import_module("pyarrow"), []
    end = rows + APPENDS * APPENDED_ROWS
    for start in range(rows, end, APPENDED_ROWS):
        numbers = list(range(start, start + APPENDED_ROWS))
        batch = pyarrow.table({"row": numbers, "url": [url(n) for n in numbers]})
        append = partial(bench.conn.run, "urls = concatenate([urls, batch])", batch=batch)
        times.append(measure_once(append)[0])
    check("gpuc", bench.conn.eval("urls.url[-1]") == url(end - 1), True)
    work = f"append {APPENDED_ROWS:,} rows with new text to {rows:,}"
    return Result(work, statistics.median(times)).expect_within(0.002)


@case
def urls(bench: Bench) -> Iterator[Result]:
    rows = bench.length(FULL_ROWS)
    make_on_device(bench, "urls", 0, rows)
    make_on_device(bench, "other", rows // 2, rows // 2 + rows)
    with ExitStack() as stack:
        database = None
        if bench.with_peers:
            with optional("DuckDB"):
                opened = stack.enter_context(importlib.import_module("duckdb").connect())
                make_in_duckdb(opened, "t", 0, rows)
                make_in_duckdb(opened, "other", rows // 2, rows // 2 + rows)
                database = opened
        for work in WORKS:
            yield from time_key(bench, database, work, rows)
    yield time_head(bench, rows)
    yield time_appends(bench, rows)
