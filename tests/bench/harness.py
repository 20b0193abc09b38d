"""What every case uses: a daemon, the peers, sizes, and one way to time them all.

A case is a generator of Results that is marked with @case. It checks each answer that it times,
and raises if one is wrong. Its names are removed when it ends.
"""

import gc
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from daemons import Build, Daemon
from hints import Connection, HostArray
from peers import Peer, load_peers
from results import Result

BATCH_S = 0.02
MAX_BATCH = 500
ENOUGH_S = 0.15
MIN_BATCHES, MAX_BATCHES = 3, 9
QUIET_S, QUIET_LIMIT_S = 0.012, 0.5

Case = Callable[["Bench"], Iterator[Result]]
CASES: dict[str, Case] = {}
LONG_CASES: set[str] = set()
LONG_CASE_LIMITS = 8


def _name_of(function: Case) -> str:
    return f"{function.__module__.rpartition('.')[2]}.{function.__name__}"


def case(function: Case) -> Case:
    """Registers a case as FAMILY.NAME, after its module and its function."""
    CASES[_name_of(function)] = function
    return function


def long_case(function: Case) -> Case:
    """A case that loads or compiles for minutes, and so gets several times the usual limit."""
    LONG_CASES.add(_name_of(function))
    return case(function)


def wait_for_quiet() -> None:
    """OpenBLAS's threads spin on every core for a while after a product, such as a check's."""
    deadline = time.monotonic() + QUIET_LIMIT_S
    while time.monotonic() < deadline:
        before = time.process_time()
        time.sleep(QUIET_S)
        if time.process_time() - before < QUIET_S / 2:
            return


def measure(work: Callable[[], object], wait: Callable[[], object] = lambda: None) -> float:
    """Seconds for each call of `work`, warm: the median of batches that each end with `wait`."""

    def batch(count: int) -> float:
        started = time.perf_counter()
        for _ in range(count):
            work()
        wait()
        return (time.perf_counter() - started) / count

    return median_of_batches(batch)


def measure_once(work: Callable[[], Any]) -> tuple[float, Any]:
    """The seconds of one call, whatever it compiles, and what it gave."""
    started = time.perf_counter()
    answer = work()
    return time.perf_counter() - started, answer


def measure_in_c(daemon: Daemon, *operation: str) -> float:
    """As `measure`, for what the Python package does not offer. repeat.c lists the operations."""
    command, pipe = [str(daemon.build.timer("gpuc-repeat")), *operation], subprocess.PIPE
    timer = subprocess.Popen(
        command, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, env=daemon.environment
    )

    def batch(count: int) -> float:
        assert timer.stdin and timer.stdout
        timer.stdin.write(b"%d\n" % count)
        return float(timer.stdout.readline()) / count

    with timer:
        with suppress(BrokenPipeError, ValueError):  # it has ended, and says why below
            seconds = median_of_batches(batch)
        _, complaint = timer.communicate()
    if timer.returncode != 0:
        raise RuntimeError(complaint.decode().strip() or f"{command[0]} gave {timer.returncode}")
    return seconds


def median_of_batches(batch: Callable[[int], float]) -> float:
    """`batch` does the work so many times, and gives the seconds for each."""
    wait_for_quiet()
    batch(1)  # compiles
    count = max(1, min(MAX_BATCH, round(BATCH_S / batch(1))))
    times: list[float] = []
    while len(times) < MIN_BATCHES or (len(times) < MAX_BATCHES and sum(times) * count < ENOUGH_S):
        times.append(batch(count))
    return statistics.median(times)


def check(who: str, got: Any, expected: Any, tolerance: float = 0) -> None:
    """`tolerance` is relative to the largest expected magnitude."""
    got = np.asarray(got)
    if got.shape != np.shape(expected):
        raise AssertionError(f"{who} gave shape {got.shape}, not {np.shape(expected)}")
    if np.array_equal(got, expected):
        return
    error = np.max(np.abs(got.astype(np.float64) - expected))
    if not error <= tolerance * np.max(np.abs(expected)):
        raise AssertionError(f"{who} gave a wrong answer, off by {error:g}")


class Bench:
    def __init__(
        self,
        build: Build,
        device: str,
        shrink: int | None,
        with_peers: bool,
        shared: Path,
        spot: Path,
    ) -> None:
        self.build = build
        self.shared = shared
        self.spot = spot
        self._flags = ("--device", device)
        self.with_peers = with_peers
        self._daemons = [Daemon(build, *self._flags)]
        self.device = self.daemon.device
        self.on_gpu = self.device.kind == "gpu"
        self.shrink = shrink if shrink is not None else 0 if self.on_gpu else 6

    @property
    def daemon(self) -> Daemon:
        return self._daemons[0]

    @property
    def conn(self) -> Connection:
        return self.daemon.conn

    @cached_property
    def peers(self) -> dict[str, Peer]:
        peers = load_peers(self.on_gpu) if self.with_peers else {}
        gc.freeze()  # else the collection after each case walks all of their objects
        return peers

    @property
    def targets_apply(self) -> bool:
        return self.on_gpu and self.shrink == 0

    def length(self, full: int) -> int:
        return max(1, full >> self.shrink)

    def side(self, full: int) -> int:
        """For work that grows with the cube of a size."""
        return max(1, full >> self.shrink // 3)

    def random(self, name: str, shape: tuple[int, ...], seed: int) -> HostArray:
        """Names an f32 array that is made on the device, and gives a copy of it."""
        self.conn.run(f"{name} = rand({list(shape)}, seed={seed})")
        copy: HostArray = self.conn.get(name)
        return copy

    def time(self, expression: str) -> float:
        """Seconds for each of many requests that are queued without waiting."""
        return measure_in_c(self.daemon, "queue", expression)

    def launches(self, expression: str) -> int:
        before = self.conn.stats()["kernel_launches"]
        self.conn.run(expression)
        return self.conn.stats()["kernel_launches"] - before

    def time_peers(
        self,
        work: Callable[..., Any],
        inputs: list[HostArray],
        verify: Callable[[Peer, Any], None],
    ) -> dict[str, float]:
        """Times work(module, *inputs) on each peer, with the inputs resident."""

        def time_peer(peer: Peer) -> float:
            operands = [peer.upload(array) for array in inputs]
            verify(peer, work(peer.module, *operands))
            return measure(lambda: work(peer.module, *operands), peer.wait)

        times = {}
        for name, peer in self.peers.items():
            with optional(name):
                times[name] = time_peer(peer)
        return times

    def start_daemon(self) -> None:
        """In place of one that was closed."""
        self._daemons = [Daemon(self.build, *self._flags)]

    @contextmanager
    def other_daemon(self, *flags: str) -> Iterator[Daemon]:
        """A fresh daemon, by default on the same device."""
        daemon = Daemon(self.build, *(flags or self._flags))
        self._daemons.append(daemon)
        try:
            yield daemon
        finally:
            self._daemons.remove(daemon)
            daemon.close()

    @contextmanager
    def cold_daemon(self, device: str | None = None) -> Iterator[Daemon]:
        """One that compiles as users' do, and whose caches, the driver's too, start empty."""
        with tempfile.TemporaryDirectory() as caches:
            flags = "--device", device or self.device.kind, "--compile", "background"
            folders = {name: f"{caches}/{name}" for name in ("CUDA_CACHE_PATH", "POCL_CACHE_DIR")}
            with (
                patch.dict(os.environ, folders),
                self.other_daemon(*flags, "--cache-dir", f"{caches}/gpuc") as daemon,
            ):
                yield daemon

    def run(self, name: str, limit_s: float) -> Iterator[Result]:
        """A case's results. If it fails or overruns, the last says so, and the daemon is new."""
        peers = self.peers  # importing them is no part of the case's time
        try:
            with self._deadline(limit_s * (LONG_CASE_LIMITS if name in LONG_CASES else 1)):
                yield from CASES[name](self)
                self.daemon.remove_all()
        except (Exception, Overrun) as error:
            yield Result(name, error=f"{type(error).__name__}: {error}")
            print(f"bench: gpucd's log ends: {self.daemon.log_tail()}", file=sys.stderr)
            self.daemon.close()
            self.start_daemon()
        gc.collect()
        for peer in peers.values():
            with optional(peer.name):
                peer.free_memory()

    def close(self) -> None:
        self.daemon.close()

    @contextmanager
    def _deadline(self, limit_s: float) -> Iterator[None]:
        def raise_overrun(*_: object) -> None:
            raise Overrun(f"not done in {limit_s:g} s")

        def interrupt() -> None:
            # The C programs, and some calls of the library, wait until their daemon is gone.
            signal.raise_signal(signal.SIGALRM)
            for daemon in list(self._daemons):
                daemon.kill()

        signal.signal(signal.SIGALRM, raise_overrun)
        timer = threading.Timer(limit_s, interrupt)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()


class Overrun(BaseException):
    """Not an Exception, so that `optional` lets it through."""


@contextmanager
def optional(what: str) -> Iterator[None]:
    """For a comparison whose failure should not lose gpuc's own figure."""
    try:
        yield
    except Exception as error:
        print(f"bench: leaving out {what}: {error}", file=sys.stderr)
