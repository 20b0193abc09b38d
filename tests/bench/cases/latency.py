"""Tiny operations and new processes. gpuc's side is timed by latency.c, free of Python's costs."""

import subprocess
import sys
import time
from collections.abc import Iterator

import numpy as np

from harness import Bench, case, check, optional
from results import Result

TINY = np.ones(4, np.float32)
CUPY_START = "import cupy; assert float(cupy.ones(2**28, cupy.float32).sum()) == 2**28"


def run_timer(bench: Bench, *arguments: str) -> list[str]:
    """The lines that latency.c prints. The last is its time in seconds."""
    command = [str(bench.build.program("gpuc-latency")), *arguments]
    ended = subprocess.run(command, env=bench.daemon.environment, capture_output=True, text=True)
    if ended.returncode != 0:
        raise RuntimeError(ended.stderr.strip() or f"{command[0]} gave {ended.returncode}")
    return ended.stdout.splitlines()


@case
def tiny_queued(bench: Bench) -> Iterator[Result]:
    peers = bench.time_peers(
        lambda _, x: x + x, [TINY], lambda peer, out: check(peer.name, peer.download(out), 2 * TINY)
    )
    seconds = float(run_timer(bench, "queued")[-1])
    yield Result("tiny operation, queued", seconds, peers).expect_within(15e-6)


@case
def tiny_read(bench: Bench) -> Iterator[Result]:
    peers = bench.time_peers(
        lambda _, x: (x + x).tolist(),
        [TINY],
        lambda peer, out: check(peer.name, np.array(out), 2 * TINY),
    )
    seconds = float(run_timer(bench, "read")[-1])
    yield Result("tiny operation, with its result read", seconds, peers).expect_within(60e-6)


@case
def connect(bench: Bench) -> Iterator[Result]:
    yield Result("new connection", float(run_timer(bench, "connect")[-1])).expect_within(1e-3)


def time_cupy_start() -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", CUPY_START], check=True)
    return time.perf_counter() - started


@case
def new_process(bench: Bench) -> Iterator[Result]:
    length = bench.length(2**28)
    bench.gpuc.run(f"a = ones([{length}])")
    gpucli = str(bench.build.program("gpucli"))
    *answers, seconds = run_timer(bench, "spawn", gpucli, "eval", "sum(a)")
    check("gpucli", np.unique(np.array(answers, np.float32)), [length])
    result = Result(f"new gpucli process to sum(a), {length:,} f32", float(seconds))
    if "CuPy" in bench.peers:
        with optional("CuPy"):  # the first start may compile
            result.peers["CuPy"] = min(time_cupy_start(), time_cupy_start())
    yield result.expect_within(5e-3)
