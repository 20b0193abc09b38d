"""Where a GPU starts to pay: the same work by size, on the GPU and on gpuc's CPU device."""

from collections.abc import Iterator
from contextlib import ExitStack

import numpy as np

from cases.arrays import CHAIN, chain
from harness import Bench, case, check, measure, measure_in_c, optional
from hints import Connection, HostArray
from results import Result


def open_cpus(bench: Bench, stack: ExitStack) -> dict[str, Connection]:
    """Those to compare with. Where the CPU is the main device, that is one thread of it."""
    wanted: dict[str, tuple[str, ...]] = {"1 CPU thread": ("--cpu-threads", "1")}
    if bench.on_gpu:
        wanted["all CPU threads"] = ()
    cpus = {}
    for name, flags in wanted.items():
        with optional(name):
            cpus[name] = stack.enter_context(bench.other_daemon("--device", "cpu", *flags)).conn
    return cpus


def time_resident(
    conn: Connection, text: str, a: HostArray, b: HostArray, expected: HostArray
) -> float:
    """Seconds until the result is ready on the device."""
    conn.put("a", a)
    conn.put("b", b)
    seconds = measure(lambda: conn.run(f"out = {text}"))
    check("gpuc", conn.get("out"), expected, 2e-5)
    return seconds


def sweep(bench: Bench, text: str, shapes: list[tuple[int, ...]]) -> Iterator[Result]:
    with ExitStack() as stack:
        cpus = open_cpus(bench, stack)
        for shape in shapes:
            a, b = bench.random("a", shape, seed=1), bench.random("b", shape, seed=2)
            job = (text, a, b, chain(np, a, b) if text == CHAIN else a @ b)
            resident = time_resident(bench.conn, *job)
            whole = measure_in_c(bench.daemon, "job", "reused", f"out = {text}", "a", "b")
            check("gpuc", bench.conn.get("out"), job[-1], 2e-5)
            # The CPU needs no bus, so the GPU is held to its resident time either way.
            others = {name: time_resident(conn, *job) for name, conn in cpus.items()}
            size = " x ".join(f"{side:,}" for side in shape)
            for how, seconds in ("resident", resident), ("with transfers", whole):
                yield Result(f"{text}, {size}, {how}", seconds, others)


@case
def element_wise(bench: Bench) -> Iterator[Result]:
    lengths = [2**power for power in range(8, 25, 4) if 2**power <= bench.length(2**26)]
    yield from sweep(bench, CHAIN, [(length,) for length in lengths])


@case
def products(bench: Bench) -> Iterator[Result]:
    sides = [side for side in (64, 256, 1024) if side <= bench.side(2048)]
    yield from sweep(bench, "a @ b", [(side, side) for side in sides])
