"""Reductions of 1 GiB over each kind of axis and type, against the memory limit.

An input repeats PATTERN, so the host knows any row's answer from one period of it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cases.arrays import memory_limit
from harness import Bench, case, check
from results import Result

FULL_BYTES = 2**30
TYPE_BYTES = {"f32": 4, "f16": 2, "bf16": 2, "i8": 1}
TOLERANCE = {"f32": 1e-6, "f16": 2**-10, "bf16": 2**-7, "i8": 1e-12}
PERIOD, SAMPLES = 100_003, 16
PATTERN = np.random.default_rng(1).normal(0, 20, PERIOD).astype(np.int8)
NULL_EVERY = 4  # values that are multiples of this are null, in an input that has nulls


@dataclass(frozen=True)
class Reduction:
    function: str
    kind: str
    shape: tuple[int, ...]  # with -1 for the size that makes up FULL_BYTES
    axis: int = 0
    nulls: bool = False

    @property
    def element_bytes(self) -> int:
        return TYPE_BYTES[self.kind] + self.nulls

    @property
    def result_bytes(self) -> int:
        widens = self.function == "argmax" or (self.kind == "i8" and self.function != "max")
        return 8 if widens else TYPE_BYTES[self.kind]

    def sized(self, n_bytes: int) -> list[int]:
        rest = max(2, n_bytes // self.element_bytes // -math.prod(self.shape))
        return [rest if size == -1 else size for size in self.shape]

    def answer(self, shape: list[int], row: int) -> float:
        length, stride = shape[self.axis], math.prod(shape[self.axis + 1 :])
        start = row // stride * stride * length + row % stride
        places = np.arange(min(length, PERIOD))
        values = PATTERN[(start + places * stride) % PERIOD]
        repeats = length // PERIOD + (places < length % PERIOD)
        if self.nulls:
            repeats[values % NULL_EVERY == 0] = 0
        if self.function in ("max", "argmax"):
            return float(getattr(np.where(repeats > 0, values, -np.inf), self.function)())
        return float(values @ repeats / (repeats.sum() if self.function == "mean" else 1))


REDUCTIONS = [
    Reduction("argmax", "f32", (-1,)),
    Reduction("sum", "i8", (-1,)),
    Reduction("max", "f16", (-1,)),
    Reduction("mean", "f32", (-1,), nulls=True),
    Reduction("sum", "f32", (-1, 4096), axis=1),
    Reduction("mean", "bf16", (-1, 4096), axis=1),
    Reduction("argmax", "f16", (-1, 1000), axis=1),
    Reduction("sum", "f32", (-1, 1001), axis=1),
    Reduction("max", "f32", (-1, 16), axis=1),
    Reduction("sum", "f32", (-1, 3), axis=1),
    Reduction("sum", "f32", (-1, 4096)),
    Reduction("max", "i8", (-1, 4096)),
    Reduction("sum", "f32", (-1, 1001)),
    Reduction("mean", "f32", (-1, 3)),
    Reduction("sum", "f32", (-1, 512, 256), axis=1),
    Reduction("sum", "f16", (-1, 16, 1024), axis=1),
]


def make_input(bench: Bench, reduction: Reduction, shape: list[int]) -> None:
    bench.conn.put("pattern", PATTERN)
    values = f"cast(pattern, {reduction.kind})"
    if reduction.nulls:
        values = f"where(pattern % {NULL_EVERY} == 0, null, {values})"
    count = math.prod(shape)
    bench.conn.run(f"x = copy(broadcast_to({values}, [{count // PERIOD + 1}, {PERIOD}]))")
    bench.conn.run(f"x = reshape(reshape(x, [-1])[:{count}], {shape})")


def check_rows(bench: Bench, reduction: Reduction, shape: list[int], text: str) -> None:
    rows = math.prod(shape) // shape[reduction.axis]
    step = max(1, rows // SAMPLES)
    bench.conn.run(f"out = {text}")
    got = bench.conn.eval(f"cast(reshape(out, [-1])[::-{step}], f64)")
    expected = [reduction.answer(shape, row) for row in range(rows - 1, -1, -step)]
    check("gpuc", got, expected, 0 if "max" in reduction.function else TOLERANCE[reduction.kind])


def time_reduction(bench: Bench, reduction: Reduction, limit: float) -> Result:
    shape = reduction.sized(bench.length(FULL_BYTES))
    text = f"{reduction.function}(x{f', axis={reduction.axis}' if len(shape) > 1 else ''})"
    make_input(bench, reduction, shape)
    check_rows(bench, reduction, shape, text)

    count = math.prod(shape)
    n_bytes = count * reduction.element_bytes
    n_bytes += count // shape[reduction.axis] * reduction.result_bytes
    size = " x ".join(f"{size:,}" for size in shape)
    work = f"{text}, {size} {reduction.kind}{' with nulls' if reduction.nulls else ''}"
    result = Result(work, bench.time(text), {"memory limit": n_bytes / limit})
    return result.with_rate(n_bytes / 1e9, "GB/s").expect_ratio("memory limit", 0.9)


@case
def axes(bench: Bench) -> Iterator[Result]:
    limit = memory_limit(bench)
    for reduction in REDUCTIONS:
        yield time_reduction(bench, reduction, limit)
