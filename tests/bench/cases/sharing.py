"""A small read while another client keeps the daemon busy. The time is the 99th percentile."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from daemons import Daemon
from harness import Bench, case, check, long_case, measure_once
from hints import Connection
from results import Result

ITERATIONS = 100_000
FUNCTIONS = ["sin", "cos", "tanh", "exp", "sqrt", "log1p"]
PAUSE_S = 0.0005


def reads_beside(daemon: Daemon, title: str, work: Callable[[Connection], object]) -> Result:
    """`w` starts as zeros, and each value that it is given has equal elements."""
    daemon.conn.put("w", np.zeros(4, np.float32))
    waits = []
    with daemon.connect() as other, ThreadPoolExecutor(1) as pool:
        working = pool.submit(work, other)
        while not working.done():
            seconds, w = measure_once(lambda: daemon.conn.get("w"))
            check("gpuc", w, np.full(4, w[0]))
            waits.append(seconds)
            time.sleep(PAUSE_S)
        working.result()
    result = Result(f"a small read beside {title}, p99", float(np.percentile(waits, 99)))
    result.details.append(f"{len(waits):,} reads, the slowest {max(waits) * 1e3:.3g} ms")
    return result.expect_within(1e-3)


@case
def beside_a_loop(bench: Bench) -> Iterator[Result]:
    count = bench.length(ITERATIONS)
    bench.conn.run("w = zeros([4]); for i in range(3) { w = w + 1 }")  # compiles
    text = f"for i in range({count}) {{ w = w + 1 }}"
    yield reads_beside(bench.daemon, "a loop that writes it", lambda conn: conn.run(text))
    check("gpuc", bench.conn.get("w"), np.full(4, count))


@long_case
def beside_first_runs(bench: Bench) -> Iterator[Result]:
    def ask_new_questions(conn: Connection) -> None:
        for function in FUNCTIONS:
            conn.eval(f"sum(cumsum({function}(rand([1000], seed=1))))")
        while conn.stats()["builds_waiting"]:
            time.sleep(0.05)

    with bench.cold_daemon() as daemon:
        yield reads_beside(daemon, "first runs and their builds", ask_new_questions)
