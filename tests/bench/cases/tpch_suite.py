"""All 22 TPC-H pipelines, with exact decimals and every column loaded, beside DuckDB on all cores.

DuckDB runs the SQL in data/sql/tpch of --shared, on tables in memory, and its answers are the
right ones. A time includes fetching the answer.
"""

import importlib
import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from harness import Bench, long_case, measure, measure_once
from results import Result, duration_text
from tpch_jobs import generated_tables, load_tables, read_pipelines, scale_of

TARGET_S = 0.15
LEAVES_TIES_UNORDERED = {"q11"}


def load_duckdb(folder: Path) -> Any:
    database = importlib.import_module("duckdb").connect()
    for file in folder.glob("*.parquet"):
        database.execute(f"create table {file.stem} as from read_parquet(?)", [str(file)])
    return database


def check_answer(name: str, answer: Any, expected: list[tuple[Any, ...]]) -> None:
    """Only floats, which come from means and quotients, may differ at all."""
    is_table = hasattr(answer, "to_pydict")
    rows = list(zip(*answer.to_pydict().values(), strict=True)) if is_table else [(answer,)]
    if expected == [(None,)]:  # SQL's sum of nothing
        expected = [(0 * answer,)]
    if name in LEAVES_TIES_UNORDERED:
        rows, expected = sorted(rows), sorted(expected)
    if len(rows) != len(expected):
        raise AssertionError(f"{name} gave {len(rows)} rows, and DuckDB {len(expected)}")
    for row, right in zip(rows, expected, strict=True):
        for ours, theirs in zip(row, right, strict=True):
            is_near = isinstance(theirs, float) and math.isclose(ours, theirs, rel_tol=1e-12)
            if not is_near and (type(ours), str(ours)) != (type(theirs), str(theirs)):
                raise AssertionError(f"{name} gave the row {row}, and DuckDB {right}")


def time_duckdb(bench: Bench, database: Any, name: str, answer: Any) -> float:
    sql = (bench.shared / f"data/sql/tpch/{name}.sql").read_text()
    runs = [
        measure_once(lambda: database.execute(sql).fetchall()) for _ in range(1 + bench.with_peers)
    ]
    check_answer(name, answer, runs[0][1])
    return min(seconds for seconds, _ in runs)


@long_case
def pipelines(bench: Bench) -> Iterator[Result]:
    if not (texts := read_pipelines(bench)):
        return
    ours, theirs = [], []
    # In the background, many programs are built at once.
    with bench.other_daemon("--device", bench.device.kind, "--compile", "background") as daemon:
        with generated_tables(bench) as folder:
            load_tables(daemon, folder)
            for text in texts.values():
                daemon.conn.run(text)
            database = load_duckdb(folder)
        for name, text in texts.items():
            daemon.conn.run(text)
            daemon.await_builds()
            theirs.append(time_duckdb(bench, database, name, daemon.conn.eval(text)))
            ours.append(measure(partial(daemon.conn.eval, text)))
            print(f"    {name}: {duration_text(ours[-1])}; DuckDB {duration_text(theirs[-1])}")
    work = f"{len(texts)} TPC-H pipelines with exact decimals, scale {scale_of(bench):g}"
    yield Result(work, sum(ours), {"DuckDB": sum(theirs)}).expect_within(TARGET_S)
