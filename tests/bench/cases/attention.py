"""Attention, beside PyTorch's scaled_dot_product_attention."""

import math
from collections.abc import Iterator

import numpy as np

from harness import Bench, case, check, measure, optional
from results import Result

TEXT = "attention(q, k, v)"
ROW_STEP = 61

Shape = tuple[int, int, int, int]


def check_last_head(bench: Bench) -> None:
    bench.conn.run(f"out = {TEXT}")
    q, k, v, out = (
        np.asarray(bench.conn.eval(f"cast({name}[-1, -1], f32)"), np.float64)
        for name in ("q", "k", "v", "out")
    )
    powers = np.exp(q[::ROW_STEP] @ k.T / math.sqrt(q.shape[1]))
    check("gpuc", out[::ROW_STEP], powers / powers.sum(1, keepdims=True) @ v, 2e-2)


def time_attention(bench: Bench, shape: Shape) -> Result:
    for seed, name in enumerate("qkv", start=1):
        bench.conn.run(f"{name} = cast(randn({list(shape)}, seed={seed}), bf16)")
    check_last_head(bench)
    result = Result(f"bf16 attention, {' x '.join(map(str, shape))}", bench.time(TEXT))
    if bench.on_gpu and (peer := bench.peers.get("PyTorch")):
        with optional(peer.name):
            torch = peer.module
            operands = [torch.randn(shape, device="cuda", dtype=torch.bfloat16) for _ in "qkv"]
            result.peers[peer.name] = measure(
                lambda: torch.nn.functional.scaled_dot_product_attention(*operands), peer.wait
            )
    result.with_rate(4 * math.prod(shape) * shape[2] / 1e12, "TFLOP/s")
    return result.expect("one kernel", bench.launches(TEXT) == 1)


@case
def long(bench: Bench) -> Iterator[Result]:
    shape = (bench.length(4), 16, bench.side(bench.side(4096)), 128)
    yield time_attention(bench, shape).expect_ratio("PyTorch", 0.85)


@case
def short(bench: Bench) -> Iterator[Result]:
    yield time_attention(bench, (bench.length(64), 12, 128, 64)).expect_ratio("PyTorch", 0.9)
