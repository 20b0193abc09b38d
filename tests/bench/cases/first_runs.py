"""Questions that were never asked before, on daemons whose caches start empty.

The 22 TPC-H pipelines are those of tpch_jobs.py. Each first answer is checked against the one that
its fused programs give later.
"""

import importlib
import os
import statistics
import sys
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from daemons import Daemon
from driver import time_builds
from harness import Bench, check, long_case, measure_once
from results import Result, duration_text
from tpch_jobs import generated_tables, load_tables, read_pipelines

WARM_RUNS = 3
SLOWEST_SHOWN = 8
TAXI_QUERIES = [
    "group_by(t.pickup_borough, fare=mean(t.fare), trips=count())",
    'let c = t[t.payment == "cash" and t.distance > 2]; group_by(c.passengers, most=max(c.total))',
    "table(zone=t.pickup_zone, tip=t.tip)[argsort(t.tip / t.total, descending=true)[:10]]",
    "group_by(hour(t.pickup), t.color, share=sum(t.tip) / sum(t.total))",
    "table(spread=[std(t.fare[t.tolls == 0])], middle=[median(t.distance)])",
]


def check_same(who: str, got: Any, expected: Any) -> None:
    """Of tables or arrays. Grouped sums of floats are added in any order."""
    if isinstance(expected, Decimal):
        check(who, got == expected, True)
        return
    if isinstance(expected, (np.ndarray, np.generic, float, int)):
        check(who, got, expected, 1e-9)
        return
    arrow = importlib.import_module("pyarrow")
    for ours, theirs in zip(arrow.table(got), arrow.table(expected), strict=True):
        if arrow.types.is_floating(theirs.type):
            check(who, ours.fill_null(0), theirs.fill_null(0).to_numpy(), 1e-9)
        elif ours.to_pylist() != theirs.to_pylist():
            raise AssertionError(f"{who} gave another answer than its fused programs")


def first_and_warm(daemon: Daemon, queries: dict[str, str]) -> tuple[list[float], list[float]]:
    """The seconds of each query: asked once, one straight after another; and once all is built."""
    asks = {name: partial(daemon.conn.eval, text) for name, text in queries.items()}
    firsts = {name: measure_once(ask) for name, ask in asks.items()}
    daemon.await_builds()
    warm = []
    for name, ask in asks.items():
        runs = [measure_once(ask) for _ in range(WARM_RUNS)]
        check_same(f"the first run of {name}", firsts[name][1], runs[-1][1])
        warm.append(statistics.median(seconds for seconds, _ in runs))
        print(f"    {name}: {duration_text(firsts[name][0])}, then {duration_text(warm[-1])}")
    return [seconds for seconds, _ in firsts.values()], warm


def first_from_empty_caches(bench: Bench, query: str, lineitem: Path) -> Result:
    with bench.cold_daemon() as daemon:
        load_s, _ = measure_once(lambda: daemon.gpucli("put", "lineitem", str(lineitem)))
        seconds, first = measure_once(lambda: daemon.conn.eval(query))
    bench.daemon.gpucli("put", "lineitem", str(lineitem))
    check_same("the first run", first, bench.conn.eval(query))
    bench.daemon.remove_all()
    details = [f"after a load of {duration_text(load_s)}"]
    return Result("TPC-H 1 from empty caches", seconds, details=details).expect_within(5)


def after_warm(bench: Bench, queries: dict[str, str], tables: Path) -> Iterator[Result]:
    with bench.cold_daemon() as daemon:
        warm_s, _ = measure_once(lambda: daemon.gpucli("warm"))
        details = [f"{daemon.conn.stats()['kernel_compiles']} programs"]
        yield Result("gpucli warm, from empty caches", warm_s, details=details).expect_within(60)
        load_tables(daemon, tables)
        first, warm = first_and_warm(daemon, queries)
    result = Result(f"{len(queries)} TPC-H pipelines, never seen before", sum(first))
    result.details.append(f"warm, {duration_text(sum(warm))}")
    yield result.expect_within(sum(warm) + 2, "2 s more than warm")


def slowest_build(bench: Bench, sources: list[Path]) -> Result:
    times = time_builds(bench.build, bench.on_gpu, sources)
    for path in sorted(times, key=times.__getitem__)[-SLOWEST_SHOWN:]:
        print(f"    {path.name}: {duration_text(times[path])}")
    result = Result(f"the slowest to build of those {len(times)} programs", max(times.values()))
    result.details.append(f"median {duration_text(statistics.median(times.values()))}")
    return result.expect_within(2)


@long_case
def tpch(bench: Bench) -> Iterator[Result]:
    if not (queries := read_pipelines(bench)):
        return
    with generated_tables(bench) as folder:
        yield first_from_empty_caches(bench, queries["q01"], folder / "lineitem.parquet")
        with patch.dict(os.environ, GPUC_DUMP_KERNELS=str(folder)):
            yield from after_warm(bench, queries, folder)
        if sources := sorted(folder.glob("*.cl")):  # the mock compiles nothing
            yield slowest_build(bench, sources)


@long_case
def taxis(bench: Bench) -> Iterator[Result]:
    file = bench.shared / "data/csv-real/taxis.csv"
    if not file.is_file():
        print(f"bench: first_runs.taxis needs {file}; see --shared", file=sys.stderr)
        return
    with bench.cold_daemon("cpu") as daemon:
        daemon.gpucli("warm")
        daemon.gpucli("put", "t", str(file))
        queries = {f"taxis {number}": text for number, text in enumerate(TAXI_QUERIES, 1)}
        first, _ = first_and_warm(daemon, queries)
    work = f"CPU device, after gpucli warm: the slowest of {len(first)} new queries on taxis.csv"
    yield Result(work, max(first)).expect_within(0.2)
