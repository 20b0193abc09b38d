"""Matrix products in the types that tensor cores take. PyTorch stands for cuBLAS."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from harness import Bench, case, check, measure, optional
from library import HostArray
from results import Result

SAMPLED_ROWS = 16


@dataclass(frozen=True)
class Precision:
    name: str
    stored_as: str
    torch_type: str
    tolerance: float


F16 = Precision("f16", "f16", "float16", 2e-3)
BF16 = Precision("bf16", "bf16", "bfloat16", 2e-2)
TF32 = Precision("tf32", "f32", "float32", 2e-3)


@dataclass(frozen=True)
class Work:
    """One computation on matrices x and w and a row b, as each party spells it."""

    name: str
    text: str
    in_torch: Callable[[Any, Any, Any, Any], Any]
    in_numpy: Callable[[HostArray, HostArray, HostArray], HostArray]


def gelu(z: HostArray) -> HostArray:
    return np.asarray(z / 2 * (1 + np.vectorize(math.erf)(z / math.sqrt(2))))


PRODUCT = Work(
    "matmul", 'matmul(x, w, precision="tf32")', lambda _, x, w, b: x @ w, lambda x, w, b: x @ w
)
LAYER = Work(
    "gelu(x @ w + b)",
    "gelu(x @ w + b)",
    lambda torch, x, w, b: torch.nn.functional.gelu(x @ w + b),
    lambda x, w, b: gelu(x @ w + b),
)


def make_inputs(bench: Bench, precision: Precision, side: int) -> list[HostArray]:
    """Names x, w and b, scaled so that the product's elements are near 1, and gives f32 copies."""
    inputs = []
    scales = {"x": 1, "w": side**-0.5, "b": 1}
    for seed, (name, scale) in enumerate(scales.items(), start=1):
        shape = [side] if name == "b" else [side, side]
        bench.gpuc.run(
            f"{name} = cast(randn({shape}, seed={seed}) * {scale}, {precision.stored_as})"
        )
        inputs.append(bench.gpuc.eval(f"cast({name}, f32)"))
    return inputs


def time_work(bench: Bench, work: Work, precision: Precision, full_side: int) -> Result:
    side = bench.side(full_side)
    stride = side // SAMPLED_ROWS | 1
    x, w, b = inputs = make_inputs(bench, precision, side)
    expected = work.in_numpy(x[::stride].astype(np.float64), w, b)
    bench.gpuc.run(f"out = {work.text}")
    check("gpuc", bench.gpuc.eval(f"cast(out[::{stride}], f32)"), expected, precision.tolerance)
    result = Result(f"{precision.name} {work.name}, side {side}", bench.time(work.text))

    if bench.on_gpu and (peer := bench.peers.get("PyTorch")):
        torch = peer.module
        with optional(peer.name):
            operands = [
                peer.upload(each).to(getattr(torch, precision.torch_type)) for each in inputs
            ]
            torch.backends.cuda.matmul.allow_tf32 = True
            try:
                sample = work.in_torch(torch, *operands)[::stride].float()
                check(peer.name, peer.download(sample), expected, precision.tolerance)
                result.peers[peer.name] = measure(
                    lambda: work.in_torch(torch, *operands), peer.wait
                )
            finally:
                torch.backends.cuda.matmul.allow_tf32 = False
    return result.with_rate(2 * side**3 / 1e12, "TFLOP/s")


@case
def halves(bench: Bench) -> Iterator[Result]:
    for precision in BF16, F16:
        for side in 4096, 8192:
            yield time_work(bench, PRODUCT, precision, side).expect_ratio("PyTorch", 0.85)


@case
def tf32(bench: Bench) -> Iterator[Result]:
    yield time_work(bench, PRODUCT, TF32, 4096).expect_ratio("PyTorch", 0.7)


@case
def small_and_awkward(bench: Bench) -> Iterator[Result]:
    for side in 1024, 4097:
        yield time_work(bench, PRODUCT, BF16, side).expect_ratio("PyTorch", 0.6)


@case
def layer(bench: Bench) -> Iterator[Result]:
    result = time_work(bench, LAYER, BF16, 4096).expect_ratio("PyTorch", 1)
    yield result.expect("one kernel", bench.launches(LAYER.text) == 1)
