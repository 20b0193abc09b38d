"""Matrix products in the types that tensor cores take. PyTorch stands for cuBLAS.

Each party draws its operands on the device, from the same distributions, and a grid of its answer
is checked against the rows and columns that made it.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from harness import Bench, case, check, measure, optional
from hints import HostArray
from peers import Peer
from results import Result

SAMPLES = 32

Shape = tuple[int, ...]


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


class Product:
    """The shapes of x, w and b, from any batch axes followed by m, k and n."""

    def __init__(self, work: Work, precision: Precision, sizes: Shape) -> None:
        self.work, self.precision = work, precision
        *batches, m, k, n = sizes
        # The scale of w keeps the product's elements near 1.
        self.inputs = {
            "x": ([*batches, m, k], 1.0),
            "w": ([*batches, k, n], k**-0.5),
            "b": ([n], 1.0),
        }
        rows, columns = (slice(None, None, side // SAMPLES | 1) for side in (m, n))
        some, whole = [slice(None, None, SAMPLES - 1)] * len(batches), slice(None)
        self.samples = {
            "x": (*some, rows, whole),
            "w": (*some, whole, columns),
            "b": (columns,),
            "out": (*some, rows, columns),
        }

    def verify(self, who: str, download: Callable[[str, tuple[slice, ...]], HostArray]) -> None:
        x, w, b, out = (download(*each).astype(np.float64) for each in self.samples.items())
        check(who, out, self.work.in_numpy(x, w, b), self.precision.tolerance)

    def time_gpuc(self, bench: Bench) -> float:
        def download(name: str, index: tuple[slice, ...]) -> HostArray:
            steps = ", ".join(f"::{axis.step or 1}" for axis in index)
            return np.asarray(bench.conn.eval(f"cast({name}[{steps}], f32)"))

        for seed, (name, (shape, scale)) in enumerate(self.inputs.items(), start=1):
            values = f"randn({shape}, seed={seed}) * {scale}"
            bench.conn.run(f"{name} = cast({values}, {self.precision.stored_as})")
        bench.conn.run(f"out = {self.work.text}")
        self.verify("gpuc", download)
        return bench.time(self.work.text)

    def time_torch(self, peer: Peer) -> float:
        torch = peer.module
        dtype = getattr(torch, self.precision.torch_type)
        operands = [
            (torch.randn(shape, device="cuda") * scale).to(dtype)
            for shape, scale in self.inputs.values()
        ]
        torch.backends.cuda.matmul.allow_tf32 = True
        try:
            out = self.work.in_torch(torch, *operands)
            arrays = dict(zip(self.samples, [*operands, out], strict=True))
            self.verify(peer.name, lambda name, index: peer.download(arrays[name][index].float()))
            return measure(lambda: self.work.in_torch(torch, *operands), peer.wait)
        finally:
            torch.backends.cuda.matmul.allow_tf32 = False


def time_work(bench: Bench, work: Work, precision: Precision, sizes: Shape) -> Result:
    product = Product(work, precision, sizes)
    name = f"{precision.name} {work.name}, {' x '.join(map(str, sizes))}"
    result = Result(name, product.time_gpuc(bench))
    if bench.on_gpu and (peer := bench.peers.get("PyTorch")):
        with optional(peer.name):
            result.peers[peer.name] = product.time_torch(peer)
    return result.with_rate(2 * math.prod(sizes) / 1e12, "TFLOP/s")


def cube(bench: Bench, full_side: int) -> Shape:
    return (bench.side(full_side),) * 3


@case
def halves(bench: Bench) -> Iterator[Result]:
    for precision in BF16, F16:
        for side in 4096, 8192:
            result = time_work(bench, PRODUCT, precision, cube(bench, side))
            yield result.expect_ratio("PyTorch", 0.85)


@case
def tf32(bench: Bench) -> Iterator[Result]:
    yield time_work(bench, PRODUCT, TF32, cube(bench, 4096)).expect_ratio("PyTorch", 0.7)


@case
def awkward(bench: Bench) -> Iterator[Result]:
    odd, uneven = (bench.side(4096) + 1,) * 3, tuple(map(bench.side, (1000, 777, 3001)))
    for sizes in odd, uneven, (bench.length(256), 128, 128, 128):
        yield time_work(bench, PRODUCT, BF16, sizes).expect_ratio("PyTorch", 0.6)


@case
def layer(bench: Bench) -> Iterator[Result]:
    result = time_work(bench, LAYER, BF16, cube(bench, 4096)).expect_ratio("PyTorch", 1)
    yield result.expect("one kernel", bench.launches(LAYER.text) == 1)
