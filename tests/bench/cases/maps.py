"""Maps that PyTorch is the measure of: a transpose, random numbers and fused chains."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from cases.arrays import CHAIN, FULL_LENGTH, SAMPLE_STRIDE, chain
from harness import Bench, case, check, measure, optional
from results import Result

COMPILED = "torch.compile"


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
    bench.conn.run(f"x = randn({list(shape)}, seed=1)")
    sample = bench.conn.eval("x[::97]")

    text = "copy(transpose(x))"
    bench.conn.run(f"out = {text}")
    check("gpuc", bench.conn.eval("out[:, ::97]"), sample.T)
    result = Result(f"transpose, {size}", bench.time(text)).with_rate(2 * gigabytes, "GB/s")
    yield time_torch(bench, result, shape, lambda _, x: x.T.contiguous()).expect_ratio("PyTorch", 3)

    check("gpuc", np.array([sample.mean() + 1, sample.var()]), [1, 1], 0.02)
    result = Result(f"randn, {size}", bench.time(f"randn({list(shape)})"))
    time_torch(bench, result, shape, lambda torch, x: torch.randn_like(x))
    yield result.with_rate(gigabytes, "GB/s").expect_ratio("PyTorch", 1)


def time_chain(bench: Bench, text: str, kind: str, work: Callable[[Any, Any, Any], Any]) -> Result:
    """`work` takes NumPy or PyTorch, which is checked on inputs of its own."""
    length, tolerance = bench.length(FULL_LENGTH), 1e-6 if kind == "f32" else 0.02
    for seed, name in enumerate("ab"):
        bench.conn.run(f"{name} = randn([{length}], seed={seed}, dtype={kind})")
    bench.conn.run(f"out = {text}")
    a, b, out = (bench.conn.eval(f"cast({x}[::{SAMPLE_STRIDE}], f32)") for x in ("a", "b", "out"))
    check("gpuc", out, work(np, a, b), tolerance)
    result = Result(f"fused {text}, {kind}", bench.time(text))
    if bench.on_gpu and (peer := bench.peers.get("PyTorch")):
        with optional(COMPILED):
            torch = peer.module
            dtype = torch.float32 if kind == "f32" else torch.bfloat16
            x, y = (torch.randn(length, device="cuda", dtype=dtype) for _ in "xy")
            compiled = torch.compile(lambda x, y: work(torch, x, y), options={"compile_threads": 1})
            a, b, out = (peer.download(z[::SAMPLE_STRIDE].float()) for z in (x, y, compiled(x, y)))
            check(COMPILED, out, work(np, a, b), tolerance)
            result.peers[COMPILED] = measure(lambda: compiled(x, y), peer.wait)
    return result.expect_ratio(COMPILED, 1)


def gated(module: Any, a: Any, b: Any) -> Any:
    return a * (1 / (1 + np.exp(-a)) if module is np else module.sigmoid(a)) * b


@case
def chains(bench: Bench) -> Iterator[Result]:
    yield time_chain(bench, CHAIN, "f32", chain)
    yield time_chain(bench, "a * sigmoid(a) * b", "bf16", gated)
