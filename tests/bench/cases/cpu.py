"""gpuc's CPU device beside NumPy, each with every core, also on a machine that has a GPU."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from cases.arrays import CHAIN, SAMPLE_STRIDE, chain
from daemons import Daemon
from harness import Bench, case, check, measure, measure_in_c
from results import Result


@contextmanager
def cpu_device(bench: Bench) -> Iterator[Daemon]:
    if bench.on_gpu:
        with bench.other_daemon("--device", "cpu") as daemon:
            yield daemon
    else:
        yield bench.daemon


@case
def product(bench: Bench) -> Iterator[Result]:
    side = bench.side(2048)
    a, b = np.random.default_rng(1).random((2, side, side), np.float32)
    with cpu_device(bench) as daemon:
        conn = daemon.conn
        conn.put("a", a)
        conn.put("b", b)
        stride = side // 16 | 1
        conn.run("out = a @ b")
        seconds = measure_in_c(daemon, "queue", "a @ b")
        check("gpuc", conn.eval(f"out[::{stride}]"), a[::stride].astype(np.float64) @ b, 2e-5)
    result = Result(f"CPU device: f32 matmul, {side} x {side} x {side}", seconds)
    if bench.with_peers:
        out = np.empty_like(a)
        result.peers["NumPy"] = measure(lambda: np.matmul(a, b, out=out))
    yield result.with_rate(2 * side**3 / 1e9, "GFLOP/s").expect_ratio("NumPy", 0.7)


@case
def fused_chain(bench: Bench) -> Iterator[Result]:
    length = bench.length(2**25)
    a, b = np.random.default_rng(1).random((2, length), np.float32)
    with cpu_device(bench) as daemon:
        conn = daemon.conn
        conn.put("a", a)
        conn.put("b", b)
        conn.run(f"out = {CHAIN}")
        seconds = measure_in_c(daemon, "queue", CHAIN)
        expected = chain(np, a[::SAMPLE_STRIDE], b[::SAMPLE_STRIDE])
        check("gpuc", conn.eval(f"out[::{SAMPLE_STRIDE}]"), expected)
    result = Result(f"CPU device: {CHAIN}, {length:,} f32", seconds)
    if bench.with_peers:
        result.peers["NumPy"] = measure(lambda: chain(np, a, b))
    yield result.with_rate(3 * a.nbytes / 1e9, "GB/s").expect_ratio("NumPy", 4)
