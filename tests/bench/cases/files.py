"""Loading a CSV file: a gpucli process that parses and uploads it, beside pandas and DuckDB."""

import importlib
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from harness import Bench, case, check, measure_once, optional
from hints import HostArray
from results import Result

BLOCK_ROWS = 20_000
WORDS = np.array(["cash", "card", "Upper West Side", "Midtown", '"Queens, NY"', "Harlem", ""])

Columns = dict[str, HostArray]


def mixed_columns() -> Columns:
    rng = np.random.default_rng(1)
    seconds = np.datetime64("2024-01-01") + rng.integers(0, 10**7, BLOCK_ROWS).astype("m8[s]")
    return {
        "n": rng.integers(0, 10**6, BLOCK_ROWS),
        "when": np.char.replace(seconds.astype(str), "T", " "),
        "x": rng.uniform(0, 100, BLOCK_ROWS).round(2),
        "tip": rng.uniform(0, 10, BLOCK_ROWS).round(2),
        "zone": rng.choice(WORDS, BLOCK_ROWS),
        "driver": np.char.add("d", rng.integers(0, 5000, BLOCK_ROWS).astype(str)),
        "latitude": rng.uniform(40, 41, BLOCK_ROWS).round(6),
    }


def number_columns() -> Columns:
    rng = np.random.default_rng(1)
    return {
        "n": rng.integers(0, 10**6, BLOCK_ROWS),
        "count": rng.integers(0, 100, BLOCK_ROWS),
        "x": rng.uniform(0, 100, BLOCK_ROWS).round(2),
        **{f"short{i}": rng.normal(size=BLOCK_ROWS).round(4) for i in range(3)},
        **{f"long{i}": rng.normal(size=BLOCK_ROWS) for i in range(2)},
    }


def write_csv(path: Path, columns: Columns, size_bytes: int) -> int:
    """Repeats the rows until the file has that size, and gives how many times."""
    cells = [column.astype(str).tolist() for column in columns.values()]
    block = "".join(",".join(row) + "\n" for row in zip(*cells, strict=True)).encode()
    n_blocks = max(1, round(size_bytes / len(block)))
    with path.open("wb") as file:
        file.write(",".join(columns).encode() + b"\n")
        file.writelines([block] * n_blocks)
    return n_blocks


def put(bench: Bench, path: Path) -> tuple[float, int]:
    """Seconds and peak bytes. The kernel's own figure would count this process before the exec."""
    command = [str(bench.build.program("gpucli")), "put", "t", str(path)]
    peak_kib, started = 0, time.perf_counter()
    with subprocess.Popen(command, env=bench.daemon.environment) as process:
        while process.poll() is None:
            with suppress(OSError):
                status = Path(f"/proc/{process.pid}/status").read_text()
                peak_kib = max([peak_kib, *map(int, re.findall(r"VmHWM:\s*(\d+)", status))])
            time.sleep(0.001)
    seconds = time.perf_counter() - started
    if process.returncode != 0:
        raise RuntimeError("gpucli put failed")
    return seconds, 1024 * peak_kib


def time_pandas(bench: Bench, path: Path, total: int) -> dict[str, float]:
    if bench.with_peers:
        with optional("pandas"):
            pandas = importlib.import_module("pandas")
            started = time.perf_counter()
            frame = pandas.read_csv(path)
            seconds = time.perf_counter() - started
            check("pandas", np.array(frame["n"].sum()), total)
            return {"pandas": seconds}
    return {}


def time_duckdb(bench: Bench, path: Path, total: int) -> dict[str, float]:
    if bench.with_peers:
        with optional("DuckDB"), importlib.import_module("duckdb").connect() as database:
            seconds, _ = measure_once(lambda: database.execute(f"create table t as from '{path}'"))
            check("DuckDB", database.sql("select sum(n) from t").fetchall()[0][0], total)
            return {"DuckDB": seconds}
    return {}


def load(bench: Bench, path: Path, columns: Columns, size_bytes: int) -> tuple[float, int, int]:
    """Seconds, peak bytes, and the sum of the column n."""
    n_blocks = write_csv(path, columns, size_bytes)
    seconds, peak_bytes = put(bench, path)
    for name, column in columns.items():
        if column.dtype.kind != "U":
            check("gpuc", bench.conn.eval(f"t.{name}[-{BLOCK_ROWS}:]"), column)
    total = n_blocks * int(columns["n"].sum())
    check("gpuc", bench.conn.eval("sum(t.n)"), total)
    return seconds, peak_bytes, total


def compare(bench: Bench, what: str, columns: Columns, full_bytes: int) -> Iterator[Result]:
    size_bytes = bench.length(full_bytes)
    with tempfile.TemporaryDirectory(prefix="gpuc-bench-") as folder:
        path = Path(folder, "table.csv")
        load(bench, path, columns, 1)  # the daemon compiles what an upload needs
        tenth_seconds, _, _ = load(bench, path, columns, size_bytes // 10)
        seconds, peak_bytes, total = load(bench, path, columns, size_bytes)
        memory = peak_bytes / bench.conn.names()["t"].size_bytes
        peers = time_pandas(bench, path, total) | time_duckdb(bench, path, total)
    growth = seconds / tenth_seconds
    details = [f"{memory:.2f}x the table's memory", f"{growth:.1f}x the time of a tenth"]
    result = Result(f"load {size_bytes / 1e6:.0f} MB of CSV, {what}", seconds, peers, details)
    result.with_rate(size_bytes / 1e6, "MB/s").expect_ratio("pandas", 1)
    result.expect_ratio("DuckDB", 0.5, "twice DuckDB's time")
    yield result.expect("2x memory", memory <= 2).expect("about 10x a tenth", growth <= 12.5)


@case
def csv_mixed(bench: Bench) -> Iterator[Result]:
    yield from compare(bench, "numbers, times and text", mixed_columns(), 10**9)


@case
def csv_numbers(bench: Bench) -> Iterator[Result]:
    yield from compare(bench, "all numbers", number_columns(), 10**9 // 4)
