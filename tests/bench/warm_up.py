"""Compiles ahead, on the cores that a run would leave idle, what its cases would compile in turn.

Several copies of the benchmark share out the cases at a small size. Sizes are arguments, so most
kernels are those of the full size, and the daemons leave them in the cache on disk. Whatever goes
wrong here is left for the real run to report.
"""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import cub

SHRINK = 3
LEAST_CASES = 8  # fewer do not repay it
MOST_COPIES = 12
LIMIT_S = 45
# Their time goes to other things than compiling, or they build on many cores themselves.
SKIPPED_MODULES = (
    "latency.",
    "transfers.",
    "python.",
    "cluster.",
    "files.",
    "loading.",
    "models.",
    "serving.",
    "tpch_suite.",
    "text.",
    "urls.",
    "windows.",
    "first_runs.",
    "encoder.",
    "sharing.",
)


def _build_cub(lib_dir: Path) -> None:
    with suppress(OSError, subprocess.CalledProcessError):
        cub.load_library(lib_dir)


def _start_copy(flags: list[str], cases: list[str]) -> subprocess.Popen[bytes]:
    bench = str(Path(__file__).resolve().parent)
    own_flags = ["--no-peers", f"--shrink={SHRINK}", f"--limit={LIMIT_S}"]
    command = [sys.executable, bench, *flags, *own_flags, *cases]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


@contextmanager
def meanwhile(names: list[str], flags: list[str], cub_dir: Path | None) -> Iterator[None]:
    """`flags` find the programs and the device. All has ended by the end of the block."""
    cases = [name for name in names if not name.startswith(SKIPPED_MODULES)]
    if len(cases) < LEAST_CASES:
        yield
        return
    count = min(MOST_COPIES, len(os.sched_getaffinity(0)), len(cases))
    started = time.monotonic()
    copies = [_start_copy(flags, cases[first::count]) for first in range(count)]
    try:
        if cub_dir:  # nvcc takes long, and one core: the first cases need not wait for it
            threading.Thread(target=_build_cub, args=[cub_dir]).start()
        yield
        with suppress(subprocess.TimeoutExpired):
            for copy in copies:
                copy.wait(max(0, started + LIMIT_S - time.monotonic()))
    finally:
        for copy in copies:
            copy.terminate()
        for copy in copies:
            copy.wait()
    print(f"Compiling ahead took {time.monotonic() - started:.0f} s.", flush=True)
