"""Forks workers that each ask one question after another, as a web server's would."""

import multiprocessing
import time
from collections.abc import Callable
from typing import Any, NamedTuple

DURATION_S, TIMEOUT_S = 1.0, 60.0


class Worker(NamedTuple):
    ask: Callable[[], bool]  # says whether the answer was right
    own_bytes: Callable[[], int] = lambda: 0


def _count_answers(worker: Worker, duration_s: float) -> float:
    started, count = time.monotonic(), 0
    while time.monotonic() - started < duration_s:
        if not worker.ask():
            raise AssertionError("a worker got a wrong answer")
        count += 1
    return count / (time.monotonic() - started)


def run_forked(
    start: Callable[[int], Worker], n_workers: int, warm_up_s: float = 0
) -> dict[str, float]:
    """The seconds until each has a first answer, all their answers a second, and their bytes."""
    context = multiprocessing.get_context("fork")
    reports: Any = context.Queue()
    barrier = context.Barrier(n_workers + 1)

    def work(number: int) -> None:
        try:
            worker = start(number)
            worker.ask()
        except Exception:
            barrier.abort()
            raise
        barrier.wait(TIMEOUT_S)
        _count_answers(worker, warm_up_s)
        reports.put((_count_answers(worker, DURATION_S), worker.own_bytes()))
        barrier.wait(TIMEOUT_S)

    started = time.monotonic()
    for number in range(n_workers):
        context.Process(target=work, args=[number], daemon=True).start()
    barrier.wait(TIMEOUT_S)
    start_s = time.monotonic() - started
    rates, sizes = zip(*(reports.get(timeout=TIMEOUT_S) for _ in range(n_workers)), strict=True)
    barrier.wait(TIMEOUT_S)
    return {"start_s": start_s, "rate": sum(rates), "bytes": sum(sizes)}
