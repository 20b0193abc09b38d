"""A column of mostly distinct URLs as a key, beside DuckDB on all cores, and appends to it."""

import importlib
import statistics
from collections.abc import Iterator
from functools import partial
from typing import Any

from harness import Bench, check, long_case, measure_once
from results import Result

FULL_ROWS = 50_000_000
APPENDED_ROWS, APPENDS = 1000, 41
# URL number n is these pieces: texts, and (multiplier, modulus) for a number that n decides. That
# is about 80 bytes, on 100,000 hosts. One row in ten has the number of the row seven before it.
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
# The name, a pipeline and a query that each keep their result in `r`, and a summary of that.
WORKS = [
    (
        "group by",
        "r = group_by(t.url, n=count())",
        "select url, count(*) as n from t group by url",
        ("[len(r), sum(r.n * r.n)]", "select count(*), sum(n * n) from r"),
    ),
    (
        "join on",
        'r = join(t, other, on="url")',
        "select t.row, other.row as row_right from t join other using (url)",
        ("[len(r), sum(r.row + r.row_right)]", "select count(*), sum(row + row_right) from r"),
    ),
    (
        "sort",
        'r = sort(t, by="url")',
        "from t order by url, row",
        ("[sum(r.row * (arange(len(r)) % 7))]", "select sum(row * (rowid % 7)) from r"),
    ),
]


def spell_pieces(quote: str, cast: str) -> str:
    return ", ".join(
        f"{quote}{piece}{quote}"
        if isinstance(piece, str)
        else cast.format(f"n * {piece[0]} % {piece[1]}")
        for piece in PIECES
    )


def urls_pipeline(name: str, start: int, end: int) -> str:
    return f"""
        let row = arange({start}, {end})
        let n = where(row % 10 == 9, row - 7, row)
        {name} = table(row=row, url=concat_text({spell_pieces('"', "cast({}, str)")}))"""


def urls_query(start: int, end: int) -> str:
    return f"""
        select row, concat({spell_pieces("'", "{}")}) as url
        from (select range as row, if(row % 10 = 9, row - 7, row) as n
              from range({start}, {end}))"""


def make_urls(bench: Bench, database: Any, name: str, table: str, start: int, end: int) -> None:
    database.execute(f"create table {table} as {urls_query(start, end)}")
    bench.conn.run(urls_pipeline(name, start, end))


def time_first(bench: Bench, pipeline: str) -> float:
    bench.conn.run(RENEW)
    return measure_once(lambda: bench.conn.run(pipeline))[0]


def time_keys(bench: Bench, database: Any, rows: int) -> Iterator[Result]:
    for name, pipeline, query, (summary, summary_query) in WORKS:
        first = statistics.median(time_first(bench, pipeline) for _ in range(3))
        again = statistics.median(
            measure_once(partial(bench.conn.run, pipeline))[0] for _ in range(3)
        )
        keep = f"create or replace temp table r as {query}"
        peers = {"DuckDB": measure_once(partial(database.execute, keep))[0]}
        check("gpuc", bench.conn.eval(summary), database.sql(summary_query).fetchall()[0])
        for when, seconds in ("first", first), ("later", again):
            work = f"{name} {rows:,} mostly distinct URLs, {when} query"
            yield Result(work, seconds, peers).expect_ratio("DuckDB", 10)


def time_head(bench: Bench, rows: int) -> Result:
    before = bench.conn.stats()["bytes_downloaded"]
    times = [measure_once(lambda: bench.conn.eval("urls[:20]"))[0] for _ in range(9)]
    size = (bench.conn.stats()["bytes_downloaded"] - before) // len(times)
    result = Result(f"download 20 of {rows:,} URLs", statistics.median(times))
    result.details.append(f"{size:,} bytes")
    return result.expect("bytes in proportion to the answer", size < 20 * 200)


def time_appends(bench: Bench, database: Any, rows: int) -> Result:
    """Each is timed from Arrow's memory to the commit."""
    pyarrow, times = importlib.import_module("pyarrow"), []
    for start in range(rows, rows + APPENDS * APPENDED_ROWS, APPENDED_ROWS):
        batch = pyarrow.table(database.sql(urls_query(start, start + APPENDED_ROWS)))
        text = "urls = concatenate([urls, batch])"
        times.append(measure_once(partial(bench.conn.run, text, batch=batch))[0])
    check("gpuc", bench.conn.eval("urls.url[-1]") == batch["url"][-1].as_py(), True)
    work = f"append {APPENDED_ROWS:,} rows with new text to {rows:,}"
    return Result(work, statistics.median(times)).expect_within(0.002)


@long_case
def urls(bench: Bench) -> Iterator[Result]:
    rows = bench.length(FULL_ROWS)
    with importlib.import_module("duckdb").connect() as database:
        make_urls(bench, database, "urls", "t", 0, rows)
        make_urls(bench, database, "other", "other", rows // 2, rows // 2 + rows)
        yield from time_keys(bench, database, rows)
        yield time_head(bench, rows)
        yield time_appends(bench, database, rows)
