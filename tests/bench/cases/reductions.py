"""Reductions of 1 GiB over each kind of axis and type, against the memory limit."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from harness import Bench, case, check
from results import Result

FULL_BYTES = 2**30
TYPE_BYTES = {"f32": 4, "f16": 2, "bf16": 2, "i8": 1}
TOLERANCE = {"f32": 1e-5, "f16": 2**-10, "bf16": 2**-7, "i8": 1e-12}
SAMPLES, PIECE, PEAK = 5, 4096, 100


@dataclass(frozen=True)
class Reduction:
    function: str
    kind: str
    shape: tuple[int, ...]  # with -1 for the size that makes up FULL_BYTES
    axis: int = 0
    nulls: bool = False

    def sized(self, n_bytes: int) -> list[int]:
        """An odd size stays odd, so that its rows start at every alignment."""
        count = n_bytes // (TYPE_BYTES[self.kind] + self.nulls)
        rest = max(1, count // -math.prod(self.shape))
        return [rest if size == -1 else size for size in self.shape]

    def result_bytes(self) -> int:
        widens = self.function == "argmax" or (self.kind == "i8" and self.function != "max")
        return 8 if widens else TYPE_BYTES[self.kind]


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


def memory_limit(bench: Bench) -> float:
    """Bytes a second."""
    length = bench.length(FULL_BYTES // 4)
    bench.gpuc.run(f"a = ones([{length}]); b = ones([{length}])")
    limit = 12 * length / bench.time("a + b")
    bench.gpuc.remove_all()
    return limit


def make_input(bench: Bench, reduction: Reduction, shape: list[int]) -> None:
    values = f"cast(randn({shape}, seed=1) * 8, {reduction.kind}, safe=false)"
    if reduction.nulls:
        values = f"where(rand({shape}, seed=2) < 0.25, null, {values})"
    bench.gpuc.run(f"x = {values}")


def fetch(bench: Bench, text: str) -> np.ma.MaskedArray:
    values = bench.gpuc.eval(f"fill_null(cast({text}, f64, safe=false), nan)")
    return np.ma.masked_invalid(values)


def check_some_rows(bench: Bench, reduction: Reduction, shape: list[int], text: str) -> None:
    steps = [f"::-{max(1, size // SAMPLES)}" for size in shape]
    steps[reduction.axis] = ":"
    bench.gpuc.run(f"out = {text}")
    expected = getattr(fetch(bench, f"x[{', '.join(steps)}]"), reduction.function)(reduction.axis)
    del steps[reduction.axis]
    got = fetch(bench, f"out[{', '.join(steps)}]")
    check("gpuc", np.asarray(got), np.asarray(expected), TOLERANCE[reduction.kind])


def check_long_rows(bench: Bench, reduction: Reduction, shape: list[int], text: str) -> None:
    """Rows too long to fetch get a known peak, or are summed in another order and in f64."""
    place = shape[0] - 3
    bench.gpuc.run(f"x[{place}] = {PEAK}")
    if reduction.function in ("max", "argmax"):
        expected = np.full(shape[1:], PEAK if reduction.function == "max" else place)
    else:
        whole = shape[0] // PIECE * PIECE
        pieces = f"reshape(x[:{whole}], {[PIECE, whole // PIECE, *shape[1:]]})"
        rest = fetch(bench, f"x[{whole}:]")
        expected = fetch(bench, f"sum(cast({pieces}, f64), axis=1)").sum(0) + rest.filled(0).sum(0)
        if reduction.function == "mean":
            expected /= bench.gpuc.eval(f"count({pieces}, axis=1)").sum(0) + rest.count(0)
    tolerance = TOLERANCE[reduction.kind] * (reduction.function != "argmax")
    check("gpuc", np.asarray(fetch(bench, text)), np.asarray(expected), tolerance)


def time_reduction(bench: Bench, reduction: Reduction, limit: float) -> Result:
    shape = reduction.sized(bench.length(FULL_BYTES))
    text = f"{reduction.function}(x{f', axis={reduction.axis}' if len(shape) > 1 else ''})"
    make_input(bench, reduction, shape)
    is_long = reduction.axis == 0 and math.prod(shape[1:]) < 256
    (check_long_rows if is_long else check_some_rows)(bench, reduction, shape, text)

    count = math.prod(shape)
    n_bytes = count * (TYPE_BYTES[reduction.kind] + reduction.nulls)
    n_bytes += count // shape[reduction.axis] * reduction.result_bytes()
    size = " x ".join(f"{size:,}" for size in shape)
    work = f"{text}, {size} {reduction.kind}{' with nulls' if reduction.nulls else ''}"
    result = Result(work, bench.time(text), {"memory limit": n_bytes / limit})
    bench.gpuc.remove_all()
    return result.with_rate(n_bytes / 1e9, "GB/s").expect_ratio("memory limit", 0.9)


@case
def axes(bench: Bench) -> Iterator[Result]:
    limit = memory_limit(bench)
    for reduction in REDUCTIONS:
        yield time_reduction(bench, reduction, limit)
