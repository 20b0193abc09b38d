"""What Dask adds to the work on a partition: one worker, beside the same requests made directly."""

import importlib.util
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from harness import Bench, case, check, measure
from results import Result, duration_text

PARTITIONS = 64
FULL_LENGTH = 2**28
OVERHEAD_SHARE = 0.1


def work(x: Any) -> Any:
    return (x * x + 1).sum()


@contextmanager
def one_worker(socket: str) -> Iterator[None]:
    import distributed

    import gpuc.dask

    local = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    quiet = {"silence_logs": logging.ERROR}
    workers = {0: {"cls": distributed.Nanny, "options": local | quiet | {"nthreads": 1}}}
    scheduler = {"cls": distributed.Scheduler, "options": local | {"port": 0}}
    with (
        distributed.SpecCluster(workers, scheduler, **quiet) as cluster,
        cluster.get_client() as client,
    ):
        gpuc.dask.attach(client, socket=socket, start=False)
        yield


def time_directly(socket: str, length: int) -> float:
    import gpuc

    with gpuc.connect(socket) as connection:
        x = connection.call("ones", [length]).compute()
        check("gpuc", work(x).numpy(), np.float32(2 * length), 1e-5)
        return measure(lambda: work(x).get())


def time_through_dask(socket: str) -> float:
    """For each of many partitions of one element."""
    import gpuc.dask

    with one_worker(socket):
        x = gpuc.dask.from_host(np.ones(PARTITIONS, np.float32), PARTITIONS).persist()
        check("gpuc.dask", np.asarray(work(x).compute()), 2 * PARTITIONS)
        return measure(lambda: work(x).compute()) / PARTITIONS


@case
def overhead(bench: Bench) -> Iterator[Result]:
    result = Result(f"Dask's overhead for each of {PARTITIONS} partitions, sum(x*x + 1)")
    if not importlib.util.find_spec("distributed"):
        result.details.append("not measured: dask and distributed are not installed")
        yield result
        return
    socket, length = bench.daemon.environment["GPUC_SOCKET"], bench.length(FULL_LENGTH)
    result.seconds = time_through_dask(socket) - time_directly(socket, 1)
    large_s = time_directly(socket, length)
    needed_s = result.seconds * (1 - OVERHEAD_SHARE) / OVERHEAD_SHARE
    large_mb = 4 * length / 1e6
    result.details.append(
        f"under {OVERHEAD_SHARE:.0%} above {duration_text(needed_s)} of work, or "
        f"{needed_s / large_s * large_mb:,.1f} MB (scaled from {large_mb:,.1f} MB)"
    )
    yield result
