"""What the Python package costs, beside the C library."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from cases.latency import TINY, run_timer
from cases.transfers import MIB, make_data
from harness import Bench, case, check, measure, measure_in_c, optional
from results import Result, duration_text

BENCH = Path(__file__).resolve().parents[1]
FIRST_ANSWER = """
import time
started = time.perf_counter()
import gpuc
print(gpuc.connect().eval("sum(a)"), time.perf_counter() - started)
"""
N_STARTS, N_WORKERS, WIDTH = 9, 16, 384
OVERHEAD_TARGET_S = 10e-6


def run_python(bench: Bench, *arguments: object) -> str:
    """In a new interpreter that finds what this one has."""
    environment = dict(bench.daemon.environment)
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    command = [sys.executable, *map(str, arguments)]
    return subprocess.check_output(command, env=environment, text=True)


@case
def first_answer(bench: Bench) -> Iterator[Result]:
    """Without `site`, which may take long, and may import some of what gpuc needs."""

    def start() -> tuple[float, float]:
        started = time.perf_counter()
        answer, seconds = map(float, run_python(bench, "-S", "-c", FIRST_ANSWER).split())
        check("gpuc", np.array(answer), length)
        return seconds, time.perf_counter() - started

    length = bench.length(2**28)
    bench.conn.eval("a = ones([n])", n=length)
    seconds, whole = np.median([start() for _ in range(N_STARTS)], axis=0).tolist()
    result = Result(f"import gpuc and a first sum(a), {length:,} f32", seconds)
    result.details.append(f"the whole process, with python -S, {duration_text(whole)}")
    yield result.expect_within(50e-3)


@case
def overhead(bench: Bench) -> Iterator[Result]:
    conn = bench.conn
    x = conn.put("x", TINY)
    check("gpuc", (x + x).get(), 2 * TINY)
    yield Result("Python operator", measure(lambda: x + x)).expect_within(OVERHEAD_TARGET_S)
    seconds = measure(lambda: conn.eval("x + x"))
    in_c = float(run_timer(bench, "read")[-1])
    result = Result("tiny operation from Python, read into NumPy", seconds, {"C": in_c})
    yield result.expect("within 10 µs of C", seconds - in_c <= OVERHEAD_TARGET_S)


@case
def upload(bench: Bench) -> Iterator[Result]:
    data = make_data(bench)
    in_c = measure_in_c(bench.daemon, "upload", "ordinary", str(data.size))
    conn = bench.conn
    seconds = measure(lambda: conn.put("x", data))
    check("gpuc", np.array(conn.eval("x[-1]")), data[-1])
    result = Result(f"NumPy upload, {data.nbytes // MIB} MiB", seconds, {"C": in_c})
    yield result.with_rate(data.nbytes / 1e9, "GB/s").expect_ratio("C", 0.9)


@case
def workers(bench: Bench) -> Iterator[Result]:
    def run_workers(kind: str) -> Any:
        return json.loads(run_python(bench, BENCH / "workers.py", kind, N_WORKERS, rows, WIDTH))

    rows = bench.length(1_000_000)
    conn = bench.conn
    conn.eval("docs = randn([rows, width], seed=1)", rows=rows, width=WIDTH)
    conn.eval("topk(cosine(docs, q), 10).index", q=np.ones(WIDTH, np.float32))  # compiles
    found = {"gpuc": run_workers("gpuc")}
    found["gpuc"]["bytes"] = conn.stats()["bytes_resident"] + conn.stats()["bytes_pooled"]
    if "PyTorch" in bench.peers:
        with optional("PyTorch"):
            found["PyTorch"] = run_workers("cuda" if bench.on_gpu else "cpu")

    who = f"{N_WORKERS} forked workers"
    times = {name: 1 / each["rate"] for name, each in found.items()}
    rates = [f"{name} {each['rate']:,.0f} queries/s" for name, each in found.items()]
    yield Result(f"{who}, top 10 of {rows:,} x {WIDTH}", times.pop("gpuc"), times, rates)
    times = {name: each["start_s"] for name, each in found.items()}
    yield Result(f"{who}, until each has a first answer", times.pop("gpuc"), times)
    sizes = [f"{name} {each['bytes'] / 1e9:.3g} GB" for name, each in found.items()]
    yield Result(f"{who}, device memory besides the driver's", details=sizes)
