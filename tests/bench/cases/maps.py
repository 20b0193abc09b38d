"""Element-wise work and transposes of many types and layouts, and random numbers."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from harness import Bench, case, check, measure, optional
from results import Result


def time_torch(
    bench: Bench, result: Result, shape: tuple[int, int], work: Callable[[Any, Any], Any]
) -> Result:
    """Adds PyTorch's time for work(torch, x), on a matrix that it makes itself."""
    if peer := bench.peers.get("PyTorch"):
        with optional(peer.name):
            matrix = peer.module.randn(shape, device="cuda" if bench.on_gpu else "cpu")
            result.peers[peer.name] = measure(lambda: work(peer.module, matrix), peer.wait)
    return result


@case
def matrix(bench: Bench) -> Iterator[Result]:
    shape = (bench.length(65536), 4096)
    size, gigabytes = f"{shape[0]:,} x {shape[1]:,} f32", shape[0] * shape[1] * 4 / 1e9
    bench.gpuc.run(f"x = randn({list(shape)}, seed=1)")
    sample = bench.gpuc.eval("x[::97]")

    text = "copy(transpose(x))"
    bench.gpuc.run(f"out = {text}")
    check("gpuc", bench.gpuc.eval("out[:, ::97]"), sample.T)
    result = Result(f"transpose, {size}", bench.time(text)).with_rate(2 * gigabytes, "GB/s")
    yield time_torch(bench, result, shape, lambda _, x: x.T.contiguous()).expect_ratio("PyTorch", 3)

    check("gpuc", np.array([sample.mean() + 1, sample.var()]), [1, 1], 0.02)
    result = Result(f"randn, {size}", bench.time(f"randn({list(shape)})"))
    time_torch(bench, result, shape, lambda torch, x: torch.randn_like(x))
    yield result.with_rate(gigabytes, "GB/s").expect_ratio("PyTorch", 1)
