"""Loading tpchgen-cli's Parquet files beside DuckDB on all cores, and appending to them."""

import importlib
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from harness import Bench, check, long_case, measure_once
from results import Result

FULL_SCALE = 10
APPENDED_ROWS, APPENDS = 1000, 41
# The five large tables, each with a column to sum.
TABLES = {
    "lineitem": "l_partkey",
    "orders": "o_custkey",
    "partsupp": "ps_availqty",
    "part": "p_size",
    "customer": "c_nationkey",
}


def load_all(bench: Bench, folder: str) -> None:
    for name in TABLES:
        bench.daemon.gpucli("put", name, f"{folder}/{name}.parquet")


def load_all_in_duckdb(database: Any, folder: str) -> None:
    for name in TABLES:
        database.execute(f"create table {name} as from '{folder}/{name}.parquet'")


def time_load(bench: Bench, folder: str, scale: float) -> Result:
    load_all(bench, folder)  # the daemon compiles what a load needs
    bench.daemon.remove_all()
    seconds, _ = measure_once(lambda: load_all(bench, folder))
    with importlib.import_module("duckdb").connect() as database:
        peers = {"DuckDB": measure_once(lambda: load_all_in_duckdb(database, folder))[0]}
        for name, column in TABLES.items():
            comment = column.partition("_")[0] + "_comment"
            ours = f"[len({name}), sum({name}.{column}), sum(length({name}.{comment}))]"
            theirs = f"select count(*), sum({column}), sum(length({comment})) from {name}"
            check("gpuc", bench.conn.eval(ours), database.sql(theirs).fetchall()[0])
    work = f"load TPC-H scale {scale:g} from Parquet, every column of its five large tables"
    return Result(work, seconds, peers).expect_ratio("DuckDB", 1)


def time_appends(bench: Bench, lineitem: Path) -> Result:
    """Each is timed from Arrow's memory to the commit, and has comments that the table lacks."""
    pyarrow, parquet = map(importlib.import_module, ("pyarrow", "pyarrow.parquet"))
    n_rows, times = bench.conn.eval("len(lineitem)"), []
    rows = parquet.ParquetFile(lineitem).read_row_group(0)[:APPENDED_ROWS].drop(["l_comment"])
    for i in range(APPENDS):
        comments = [f"row {row} of append {i}" for row in range(rows.num_rows)]
        batch = rows.append_column("l_comment", pyarrow.array(comments))
        times.append(measure_once(partial(bench.conn.append, "lineitem", batch))[0])
    check("gpuc", bench.conn.eval("len(lineitem)"), n_rows + APPENDS * rows.num_rows)
    check("gpuc", bench.conn.eval("lineitem.l_comment[-1]") == comments[-1], True)
    work = f"append {rows.num_rows:,} rows of 16 columns, with new text, to {n_rows:,}"
    return Result(work, statistics.median(times)).expect_within(0.002)


@long_case
def parquet(bench: Bench) -> Iterator[Result]:
    if not shutil.which("tpchgen-cli"):
        print("bench: loading.parquet needs tpchgen-cli", file=sys.stderr)
        return
    scale = FULL_SCALE / 2**bench.shrink
    with tempfile.TemporaryDirectory() as folder:
        tables = ["--tables", ",".join(TABLES), "--output-dir", folder]
        subprocess.run(["tpchgen-cli", "parquet", "-s", str(scale), *tables], check=True)
        yield time_load(bench, folder, scale)
        yield time_appends(bench, Path(folder, "lineitem.parquet"))
