"""Tiny operations, new processes and idling. latency.c times what Python's costs would hide."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import numpy as np

from harness import Bench, case, check, optional
from results import Result, duration_text

TINY = np.ones(4, np.float32)
N_CLIENTS = 16
SPIN_ALLOWED_S, IDLE_S = 0.005, 2
CUPY_START = "import cupy; assert float(cupy.ones(2**28, cupy.float32).sum()) == 2**28"


def run_timer(bench: Bench, *arguments: str) -> list[str]:
    """The lines that latency.c prints. The last is its time in seconds."""
    command = [str(bench.build.timer("gpuc-latency")), *arguments]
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
    yield Result("tiny operation, queued", seconds, peers).expect_ratio("PyTorch", 1)


@case
def tiny_read(bench: Bench) -> Iterator[Result]:
    peers = bench.time_peers(
        lambda _, x: (x + x).tolist(),
        [TINY],
        lambda peer, out: check(peer.name, np.array(out), 2 * TINY),
    )
    seconds = float(run_timer(bench, "read")[-1])
    result = Result("tiny operation, with its result read", seconds, peers)
    yield result.expect_ratio("PyTorch", 1 / 1.5, "1.5x PyTorch's time")


@case
def clients(bench: Bench) -> Iterator[Result]:
    """The time is for each request of them all. Every result is read and checked."""
    run_timer(bench, "clients", str(N_CLIENTS), "4")  # compiles
    bench.daemon.await_builds()  # no request waits for the kernel that gathers small reads
    for depth in (1, 4):
        slow_s, seconds = map(float, run_timer(bench, "clients", str(N_CLIENTS), str(depth)))
        result = Result(f"{N_CLIENTS} clients, each with {depth} in flight, results read", seconds)
        result.details += [f"{1 / seconds:,.0f} a second", f"p99 {duration_text(slow_s)}"]
        result.expect_within(1 / 100_000, "100,000 a second")
        yield result.expect("p99 under 1 ms", slow_s < 1e-3)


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
    bench.conn.run(f"a = ones([{length}])")
    gpucli = str(bench.build.program("gpucli"))
    *answers, seconds = run_timer(bench, "spawn", gpucli, "eval", "sum(a)")
    check("gpucli", np.unique(np.array(answers, np.float32)), [length])
    result = Result(f"new gpucli process to sum(a), {length:,} f32", float(seconds))
    if "CuPy" in bench.peers:
        with optional("CuPy"):  # the first start may compile
            result.peers["CuPy"] = min(time_cupy_start(), time_cupy_start())
    yield result.expect_within(3e-3)


def first_run(bench: Bench, cache_dir: str) -> tuple[float, int]:
    """A pipeline's seconds on a new daemon, and how many sources that compiled."""
    with bench.other_daemon("--device", bench.device.kind, "--cache-dir", cache_dir) as daemon:
        started = time.perf_counter()
        answer = daemon.conn.eval("sum(cumsum(arange(1000) % 7))")
        seconds = time.perf_counter() - started
        check("gpuc", answer, np.cumsum(np.arange(1000) % 7).sum())
        return seconds, daemon.conn.stats()["kernel_compiles"]


@case
def restart(bench: Bench) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as cache_dir:
        (new_s, n_new), (seconds, n_again) = (first_run(bench, cache_dir) for _ in range(2))
    result = Result("a pipeline seen before, first run after a restart", seconds)
    result.details.append(f"{n_again} compiled; when new, {n_new} in {duration_text(new_s)}")
    yield result.expect("no source compiled", n_again == 0)


@case
def idle(bench: Bench) -> Iterator[Result]:
    """With a client connected, from just after its last request. The driver's threads count."""
    check("gpuc", bench.conn.eval("sum(ones([4]))"), 4)
    time.sleep(SPIN_ALLOWED_S)
    before = bench.daemon.cpu_seconds()
    time.sleep(IDLE_S)
    share = (bench.daemon.cpu_seconds() - before) / IDLE_S
    work = f"idle daemon's CPU, from {duration_text(SPIN_ALLOWED_S)} after a request"
    yield Result(work, details=[f"{share:.1%} of a core"]).expect("under 1%", share < 0.01)
