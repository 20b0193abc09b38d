"""Group-by and join. Each answer is checked on the device, against a scatter or a gather."""

import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

from harness import Bench, case, check, measure, optional
from results import Result

FULL_ROWS = 2**28
FULL_JOIN_KEYS = 2**20
ODD_MULTIPLIER = 2654435761  # so that its multiples, modulo a power of two, are a permutation
GROUP_BY = "group_by(key=key, total=sum(value))"
JOIN = 'join(table(key=key), right, on="key").payload'


def time_torch(bench: Bench, work: Callable[..., Any], *operands: str) -> dict[str, float]:
    """Times work(torch, *operands), which must give what is named `expected`."""
    times = {}
    if peer := bench.peers.get("PyTorch"):
        with optional(peer.name):
            tensors = [peer.upload(bench.conn.eval(operand)) for operand in operands]
            got = peer.download(work(peer.module, *tensors)[:1000])
            check(peer.name, got, bench.conn.eval("expected[:1000]"), 1e-2)
            times[peer.name] = measure(lambda: work(peer.module, *tensors), peer.wait)
    return times


def torch_group_by(torch: Any, key: Any, value: Any) -> Any:
    keys, group = torch.unique(key, return_inverse=True)
    return torch.zeros(len(keys), device=value.device).index_add_(0, group, value)


def torch_join(torch: Any, key: Any, right_key: Any, payload: Any) -> Any:
    in_order, rows = torch.sort(right_key)
    return payload[rows[torch.searchsorted(in_order, key)]]


def time_group_by(bench: Bench, what: str, groups: int, group: str, spacing: int = 1) -> Result:
    """`group` numbers each row's group from 0, and the keys lie `spacing` apart."""
    rows = bench.length(FULL_ROWS)
    bench.conn.run(f"key = cast({group}, i32)")
    bench.conn.run(f"""
        let sums = scatter_add(zeros([{groups}], dtype=f64), key, value)
        expected = sums[scatter_add(zeros([{groups}], dtype=i32), key, 1) > 0]
        key = key * {spacing}""")
    error = bench.conn.eval(f"max(abs({GROUP_BY}.total - expected)) / max(expected)")
    check("gpuc", error < 1e-6, True)
    result = Result(f"group-by sum, {rows:,} rows, {what}", bench.time(GROUP_BY))
    return result.with_rate(8 * rows / 1e9, "GB/s")


def time_first_query(bench: Bench) -> float:
    """A key that has just changed has no remembered range. Each query is waited for."""
    times = []
    for _ in range(9):
        bench.conn.run("key[0] = key[1]")
        started = time.perf_counter()
        bench.conn.run(GROUP_BY)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


@case
def group_by(bench: Bench) -> Iterator[Result]:
    rows, many = bench.length(FULL_ROWS), bench.length(10**6)
    bench.conn.run(f"value = rand([{rows}], seed=1); other = rand([{rows}], seed=2)")
    limit_s = bench.time("value + other") * 2 / 3

    def uniform(groups: int) -> str:
        return f"randint(0, {groups}, [{rows}], seed=3)"

    few = time_group_by(bench, "100 groups", 100, uniform(100))
    few.peers = {**time_torch(bench, torch_group_by, "key", "value"), "memory limit": limit_s}
    yield few.expect_ratio("memory limit", 0.8)
    first = Result(f"{few.work}, first query", time_first_query(bench))
    first.peers = {"memory limit": limit_s}
    yield first
    usual = time_group_by(bench, f"{many:,} groups", many, uniform(many))
    usual.peers = time_torch(bench, torch_group_by, "key", "value")
    yield usual.expect_ratio("PyTorch", 4)

    yield time_group_by(bench, "10,000 groups", 10_000, uniform(10_000))
    yield time_group_by(bench, "100 sparse keys", 100, uniform(100), 20_000_003)
    sparse = time_group_by(bench, f"{many:,} sparse keys", many, uniform(many), 2003)
    yield sparse

    distinct = f"arange({rows}) * {ODD_MULTIPLIER} % {rows}"
    for what, groups, group, spacing, like in [
        ("one key", 1, uniform(1), 1, usual),
        ("one key in 9 of 10", many, f"{uniform(many)} * (other < 0.1)", 1, usual),
        ("all distinct", rows, distinct, 1, usual),
        ("all distinct and sparse", rows, distinct, 7, sparse),
    ]:
        skewed = time_group_by(bench, what, groups, group, spacing)
        keys = f"{many:,} {'sparse keys' if like is sparse else 'groups'}"
        yield skewed.expect_within(10 * (like.seconds or 0), f"10x the time of {keys}")


def time_join(bench: Bench, what: str, spacing: int) -> Result:
    rows, keys = bench.length(FULL_ROWS), bench.length(FULL_JOIN_KEYS)
    bench.conn.run(f"""
        let unique = cast(arange({keys}) * {ODD_MULTIPLIER} % {keys} * {spacing}, i32)
        right = table(key=unique, payload=rand([{keys}], seed=1))
        let rows = randint(0, {keys}, [{rows}], seed=2)
        key = unique[rows]
        expected = right.payload[rows]""")
    check("gpuc", bench.conn.eval(f"all({JOIN} == expected)"), True)
    result = Result(f"join {rows:,} rows to {keys:,} {what}", bench.time(JOIN))
    result.peers = time_torch(bench, torch_join, "key", "right.key", "right.payload")
    return result.expect_ratio("PyTorch", 2)


def time_repeats(bench: Bench, what: str, n_left: int, n_right: int, repeats: int) -> Result:
    """Each left row matches a run of `repeats` right rows."""
    bench.conn.run(f"""
        right = table(key=arange({n_right}) // {repeats}, payload=arange({n_right}, dtype=i32))
        key = randint(0, {n_right // repeats}, [{n_left}], seed=1)""")
    expected = f"reshape(reshape(key, [-1, 1]) * {repeats} + arange({repeats}), [-1])"
    check("gpuc", bench.conn.eval(f"all({JOIN} == {expected})"), True)
    return Result(f"join giving {n_left * repeats:,} rows, {what}", bench.time(JOIN))


@case
def join(bench: Bench) -> Iterator[Result]:
    yield time_join(bench, "unique keys", 1)
    yield time_join(bench, "unique sparse keys", 2003)
    rows, keys = bench.length(FULL_ROWS), bench.length(FULL_JOIN_KEYS)
    yield time_repeats(bench, "each key 4 times", rows // 4, keys, 4)
    yield time_repeats(bench, "all of one key", rows // keys, keys, keys)
