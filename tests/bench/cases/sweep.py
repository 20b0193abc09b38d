"""Where a GPU starts to pay: the same work by size, on the GPU and on gpuc's CPU device."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import numpy as np

from cases.arrays import CHAIN, chain
from harness import Bench, case, check, measure, optional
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


def time_job(
    conn: Connection, text: str, a: HostArray, b: HostArray, expected: HostArray
) -> tuple[float, float]:
    """Seconds until the result is ready on the device, and with the transfers both ways."""

    def with_transfers() -> Any:
        conn.put("a", a)
        conn.put("b", b)
        conn.run(f"out = {text}")
        return conn.get("out")

    whole = measure(with_transfers)
    check("gpuc", with_transfers(), expected, 2e-5)
    return measure(lambda: conn.run(f"out = {text}")), whole


def sweep(bench: Bench, text: str, shapes: list[tuple[int, ...]]) -> Iterator[Result]:
    with ExitStack() as stack:
        cpus = open_cpus(bench, stack)
        for shape in shapes:
            a, b = bench.random("a", shape, seed=1), bench.random("b", shape, seed=2)
            job = (text, a, b, chain(np, a, b) if text == CHAIN else a @ b)
            own = time_job(bench.conn, *job)
            # The CPU needs no bus, so the GPU is held to its resident time either way.
            others = {name: time_job(conn, *job)[0] for name, conn in cpus.items()}
            size = " x ".join(f"{side:,}" for side in shape)
            for how, seconds in zip(("resident", "with transfers"), own, strict=True):
                yield Result(f"{text}, {size}, {how}", seconds, others)


@case
def element_wise(bench: Bench) -> Iterator[Result]:
    lengths = [2**power for power in range(8, 25, 4) if 2**power <= bench.length(2**26)]
    yield from sweep(bench, CHAIN, [(length,) for length in lengths])


@case
def products(bench: Bench) -> Iterator[Result]:
    sides = [side for side in (64, 256, 1024) if side <= bench.side(2048)]
    yield from sweep(bench, "a @ b", [(side, side) for side in sides])
