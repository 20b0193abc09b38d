"""Matrix products. On a GPU, PyTorch and CuPy both stand for cuBLAS."""

from collections.abc import Iterator
from contextlib import closing

import numpy as np

import clblast
from harness import Bench, case, check, measure, optional
from hints import HostArray
from results import Result

TOLERANCE = 2e-5
SAMPLED_ROWS = 16

Shape = tuple[int, ...]


class Operands:
    """Names random arrays a and b, and knows some rows of their product."""

    def __init__(self, bench: Bench, a_shape: Shape, b_shape: Shape) -> None:
        self.a, self.b = bench.random("a", a_shape, seed=1), bench.random("b", b_shape, seed=2)
        self.flops = 2 * self.a.size * b_shape[-1]
        self.sizes = " x ".join(map(str, (*a_shape, b_shape[-1])))
        self.stride = a_shape[-2] // SAMPLED_ROWS | 1
        self._expected = self.sample(self.a).astype(np.float64) @ self.b

    def sample(self, product: HostArray) -> HostArray:
        return product[..., :: self.stride, :]

    def verify(self, who: str, sample: HostArray) -> None:
        check(who, sample, self._expected, TOLERANCE)


def time_product(bench: Bench, operands: Operands) -> Result:
    bench.conn.run("out = a @ b")
    batch_axes = ":, " * (operands.a.ndim - 2)
    operands.verify("gpuc", bench.conn.eval(f"out[{batch_axes}::{operands.stride}]"))
    result = Result(f"f32 matmul, {operands.sizes}", bench.time("a @ b"))
    result.peers = bench.time_peers(
        lambda _, a, b: a @ b,
        [operands.a, operands.b],
        lambda peer, out: operands.verify(peer.name, peer.download(operands.sample(out))),
    )
    return result.with_rate(operands.flops / 1e12, "TFLOP/s")


def time_clblast(bench: Bench, operands: Operands) -> float:
    product = clblast.Product(bench.build.lib_dir, bench.on_gpu, operands.a, operands.b)
    with closing(product):
        seconds = measure(product.enqueue, product.wait)
        operands.verify("CLBlast", operands.sample(product.download()))
    return seconds


def square(bench: Bench, full_side: int) -> Operands:
    shape = (bench.side(full_side),) * 2
    return Operands(bench, shape, shape)


@case
def side_4096(bench: Bench) -> Iterator[Result]:
    operands = square(bench, 4096)
    result = time_product(bench, operands)
    if bench.peers and bench.device.kind != "mock":
        with optional("CLBlast"):
            result.peers["CLBlast"] = time_clblast(bench, operands)
    yield result.expect_ratio("CLBlast", 1).expect_ratio("PyTorch", 0.9)


@case
def other_sides(bench: Bench) -> Iterator[Result]:
    for side in 1024, 2048, 8192:
        yield time_product(bench, square(bench, side)).expect_ratio("PyTorch", 0.9)


@case
def awkward(bench: Bench) -> Iterator[Result]:
    odd, batches = bench.side(4096) + 1, bench.length(256)
    m, k, n = map(bench.side, (1000, 777, 3001))
    for shapes in ((odd, odd),) * 2, ((m, k), (k, n)), ((batches, 128, 128),) * 2:
        yield time_product(bench, Operands(bench, *shapes)).expect_ratio("PyTorch", 0.6)


@case
def skinny(bench: Bench) -> Iterator[Result]:
    """The products of a small network's training step, and of a batch of searches."""
    training = [(256, 784, 256), (256, 256, 10), (784, 256, 256)]
    searches = [(bench.length(2**18), 384, queries) for queries in (8, 64)]
    for m, k, n in training + searches:
        yield time_product(bench, Operands(bench, (m, k), (k, n)))
