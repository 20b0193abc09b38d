"""Filtering, scanning, sorting and selecting long vectors, and the inputs that make those hard."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

import cub
from harness import Bench, case, check, measure, optional
from hints import HostArray
from results import Result

FULL_LENGTH = 2**28
STRIDE = 9973  # between the elements of a result that are checked
TOP = 100


@dataclass(frozen=True)
class Row:
    text: str
    peer_work: Callable[..., Any]
    cub_kind: cub.Kind
    tolerance: float = 0


def time_cub(bench: Bench, row: Row, inputs: list[HostArray], expected: HostArray) -> float:
    mask = inputs[1] if len(inputs) > 1 else None
    with closing(cub.Work(bench.build.lib_dir, row.cub_kind, inputs[0], mask)) as work:
        seconds = measure(work.enqueue, work.wait)
        check("CUB", work.sample(expected.size, STRIDE), expected, row.tolerance)
    return seconds


def time_row(bench: Bench, row: Row, inputs: list[HostArray], expected: HostArray) -> Result:
    """`expected` is every STRIDE-th element of the result."""
    bench.conn.run(f"out = {row.text}")
    check("gpuc", bench.conn.eval(f"out[::{STRIDE}]"), expected, row.tolerance)
    x = inputs[0]
    result = Result(f"{row.text}, {x.size:,} {x.dtype.kind}32", bench.time(row.text))
    result.peers = bench.time_peers(
        row.peer_work,
        inputs,
        lambda peer, out: check(peer.name, peer.download(out[::STRIDE]), expected, row.tolerance),
    )
    if bench.peers and bench.on_gpu:
        with optional("CUB"):
            result.peers["CUB"] = time_cub(bench, row, inputs, expected)
    return result.with_rate(x.size / 1e9, "G elements/s")


def is_torch(module: Any) -> bool:
    return bool(module.__name__ == "torch")


def peer_sort(module: Any, x: Any) -> Any:
    return module.sort(x).values if is_torch(module) else module.sort(x)


def peer_argsort(module: Any, x: Any) -> Any:
    return module.argsort(x, stable=True) if is_torch(module) else module.argsort(x, kind="stable")


def peer_top(module: Any, x: Any) -> Any:
    if is_torch(module):
        return module.topk(x, TOP).values
    return module.sort(module.partition(x, -TOP)[-TOP:])[::-1]


@case
def streams(bench: Bench) -> Iterator[Result]:
    x = bench.random("x", (bench.length(FULL_LENGTH),), seed=1)
    mask = x < 0.5
    bench.conn.run("mask = x < 0.5")
    row = Row("x[mask]", lambda _, x, mask: x[mask], cub.Kind.FILTER)
    filtered = time_row(bench, row, [x, mask], x[np.flatnonzero(mask)[::STRIDE]])
    yield filtered.expect_ratio("PyTorch", 1).expect_ratio("CUB", 1)

    # Around zero, as a peer that adds one by one in f32 would stall on a large total.
    x -= 0.5
    bench.conn.run("x = x - 0.5")
    starts = np.arange(0, x.size, STRIDE)
    pieces = np.add.reduceat(x, starts, dtype=np.float64)
    row = Row("cumsum(x)", lambda module, x: module.cumsum(x, 0), cub.Kind.CUMSUM, 1e-3)
    yield time_row(bench, row, [x], np.cumsum(pieces) - pieces + x[starts]).expect_ratio("CUB", 1)


def checked_order(bench: Bench) -> HostArray:
    """A sample of argsort(x). Strictly ascending pairs of key and position can be nothing else."""
    bench.conn.run("order = argsort(x)")
    ascends = bench.conn.eval(
        "let keys = x[order]; let a = keys[:-1]; let b = keys[1:]\n"
        "all(a < b or (a == b and order[:-1] < order[1:]))"
    )
    check("gpuc", ascends, True)
    return np.asarray(bench.conn.eval(f"order[::{STRIDE}]"))


@case
def sorts(bench: Bench) -> Iterator[Result]:
    length = bench.length(FULL_LENGTH)
    bench.conn.run(f"x = cast(randint(-2**31, 2**31, [{length}], seed=1), i32)")
    x = bench.conn.get("x")
    order = checked_order(bench)
    row = Row("sort(x)", peer_sort, cub.Kind.SORT)
    yield time_row(bench, row, [x], x[order]).expect_ratio("CUB", 1)
    row = Row("argsort(x)", peer_argsort, cub.Kind.ARGSORT)
    yield time_row(bench, row, [x], order).expect_ratio("CUB", 1)

    for what, keys in ("ascending", f"arange({length}, dtype=i32)"), ("all equal", "x * 0"):
        bench.conn.run(f"x = {keys}")
        checked_order(bench)
        yield Result(f"argsort(x), {what}", bench.time("argsort(x)"))


@case
def top(bench: Bench) -> Iterator[Result]:
    length = bench.length(FULL_LENGTH)
    text = f"topk(x, {TOP})"
    x = bench.random("x", (length,), seed=1)
    candidates = np.flatnonzero(x >= np.sort(x[: max(length // 100, TOP)])[-TOP])
    best = candidates[np.argsort(-x[candidates], kind="stable")[:TOP]]
    check("gpuc", bench.conn.eval(text + ".index"), best)
    result = Result(f"{text}, {length:,} f32", bench.time(text))
    result.peers = bench.time_peers(
        peer_top, [x], lambda peer, out: check(peer.name, peer.download(out), x[best])
    )
    yield result.with_rate(x.nbytes / 1e9, "GB/s").expect_ratio("PyTorch", 4)

    for what, keys, best in (
        ("ascending", f"arange({length}, dtype=i32)", length - 1 - np.arange(TOP)),
        ("all equal", "x * 0", np.arange(TOP)),
    ):
        bench.conn.run(f"x = {keys}")
        check("gpuc", bench.conn.eval(text + ".index"), best)
        yield Result(f"{text}, {what}", bench.time(text))
