"""Element-wise work and transposes, of many types and layouts, against the memory limit."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from cases.arrays import memory_limit
from harness import Bench, case, check
from hints import HostArray
from results import Result

TYPE_BYTES = {"bool": 1, "i8": 1, "u8": 1, "f16": 2, "bf16": 2, "f32": 4}
WIDEST_BYTES = 2**30  # of a row's largest array
SAMPLES = 4096
NULL = -1000  # stands for one in a sample


@dataclass(frozen=True)
class Row:
    """`arrays` has each operand's type and shape, in which 0 is the axis that takes up the size.
    A type that ends in ? has nulls. `expected` is the same work in NumPy."""

    label: str
    text: str
    arrays: dict[str, tuple[str, list[int]]]
    result: str
    expected: Callable[..., Any]
    views: Callable[..., tuple[HostArray, ...]] = lambda *arrays: arrays  # that the text takes


def vectors(kind: str, names: str = "ab") -> dict[str, tuple[str, list[int]]]:
    return dict.fromkeys(names, (kind, [0]))


def added(label: str, kind: str, a: list[int], b: list[int]) -> Row:
    return Row(f"{label}, {kind}", "a + b", {"a": (kind, a), "b": (kind, b)}, kind, np.add)


def sliced(kind: str) -> Row:
    text = "a[1:] + b[:-1]"
    return Row(f"{text}, {kind}", text, vectors(kind), kind, np.add, lambda a, b: (a[1:], b[:-1]))


def permuted(label: str, kind: str, shape: list[int], axes: list[int]) -> Row:
    text, arrays = f"copy(transpose(a, {axes}))", {"a": (kind, shape)}
    return Row(f"{label}, {kind}", text, arrays, kind, np.copy, lambda a: (a.transpose(axes),))


def add_with_nulls(a: HostArray, b: HostArray) -> HostArray:
    return np.where((a == NULL) | (b == NULL), NULL, a + b)


TYPES = [
    *(added("a + b", kind, [0], [0]) for kind in ("i8", "f16", "bf16")),
    Row("a and b, bool", "a and b", vectors("bool"), "bool", np.logical_and),
    Row("a * 3, u8", "a * 3", vectors("u8", "a"), "u8", lambda a: a * 3),
    Row("a < b, f32", "a < b", vectors("f32"), "bool", np.less),
    Row("cast, u8 to f32", "cast(a, f32)", vectors("u8", "a"), "f32", np.copy),
    Row("cast, f32 to bf16", "cast(a, bf16)", vectors("f32", "a"), "bf16", np.copy),
    Row("where, f16", "where(c, a, b)", vectors("bool", "c") | vectors("f16"), "f16", np.where),
    Row("a + b with nulls, f32", "a + b", vectors("f32?"), "f32?", add_with_nulls),
]
LAYOUTS = [
    added("matrix + row of 4,096", "bf16", [0, 4096], [4096]),
    added("matrix + column, rows of 4,096", "u8", [0, 4096], [0, 1]),
    added("matrix + row of 4,097", "u8", [0, 4097], [4097]),
    added("matrix + column, rows of 1,001", "f16", [0, 1001], [0, 1]),
    added("matrix + row of 3", "f32", [0, 3], [3]),
    added("matrix + row of 3", "u8", [0, 3], [3]),
    sliced("f32"),
    sliced("u8"),
]
TRANSPOSES = [
    *(permuted("transpose, rows of 16,384", k, [0, 16384], [1, 0]) for k in ("f32", "f16", "u8")),
    *(permuted("transpose, odd sides", kind, [0, 16385], [1, 0]) for kind in ("f32", "u8")),
    permuted("swap heads and positions", "bf16", [0, 1024, 16, 64], [0, 2, 1, 3]),
    *(permuted("HWC to CHW", kind, [0, 1024, 3], [2, 0, 1]) for kind in ("f32", "u8")),
    *(permuted("CHW to HWC", kind, [3, 0, 1024], [1, 2, 0]) for kind in ("f32", "u8")),
]


def element_bytes(kind: str) -> int:
    """On the device a null takes a byte of its own."""
    return TYPE_BYTES[kind.rstrip("?")] + kind.endswith("?")


def operand_shapes(bench: Bench, row: Row) -> dict[str, list[int]]:
    kinds = [row.result, *(kind for kind, _ in row.arrays.values())]
    count = bench.length(WIDEST_BYTES) // max(TYPE_BYTES[kind.rstrip("?")] for kind in kinds)
    fixed = max(math.prod(side or 1 for side in shape) for _, shape in row.arrays.values())
    free = max(1, count // fixed)
    return {name: [side or free for side in shape] for name, (_, shape) in row.arrays.items()}


def make_operands(bench: Bench, row: Row, shapes: dict[str, list[int]]) -> None:
    """Whole numbers whose sums every type holds."""
    for seed, (name, (kind, _)) in enumerate(row.arrays.items()):
        high = 2 if kind == "bool" else 60
        bench.conn.run(f"{name} = randint(0, {high}, {shapes[name]}, seed={seed}, dtype=u8)")
        values = f"where({name} > 5, {name}, null)" if kind.endswith("?") else name
        bench.conn.run(f"{name} = cast({values}, {kind.rstrip('?')}, safe=false)")


def gather(bench: Bench, name: str, places: HostArray) -> HostArray:
    bench.conn.put("places", places)
    return np.asarray(
        bench.conn.eval(f"fill_null(cast(reshape({name}, [-1])[places], f32), {NULL})")
    )


def check_samples(bench: Bench, row: Row, shapes: dict[str, list[int]]) -> int:
    """Gives the size of `out`. NumPy finds where its operands lie, in arrays never touched."""
    wholes = [np.empty(shape, np.uint8) for shape in shapes.values()]
    views = np.broadcast_arrays(*row.views(*wholes))
    count = int(views[0].size)
    places = np.append(np.random.default_rng(1).integers(count, size=SAMPLES), [0, count - 1])
    points = np.transpose(np.unravel_index(places, views[0].shape))
    operands = [
        gather(bench, name, view.ctypes.data - whole.ctypes.data + points @ view.strides)
        for name, whole, view in zip(shapes, wholes, views, strict=True)
    ]
    check("gpuc", gather(bench, "out", places), row.expected(*operands))
    return count


def time_rows(bench: Bench, rows: list[Row]) -> Iterator[Result]:
    limit = memory_limit(bench)
    for row in rows:
        shapes = operand_shapes(bench, row)
        make_operands(bench, row, shapes)
        bench.conn.run(f"out = {row.text}")
        size_bytes = check_samples(bench, row, shapes) * element_bytes(row.result) + sum(
            math.prod(shapes[name]) * element_bytes(kind) for name, (kind, _) in row.arrays.items()
        )
        result = Result(row.label, bench.time(row.text), {"memory limit": size_bytes / limit})
        yield result.with_rate(size_bytes / 1e9, "GB/s").expect_ratio("memory limit", 0.9)


@case
def types(bench: Bench) -> Iterator[Result]:
    yield from time_rows(bench, TYPES)


@case
def broadcasts(bench: Bench) -> Iterator[Result]:
    yield from time_rows(bench, LAYOUTS)


@case
def transposes(bench: Bench) -> Iterator[Result]:
    yield from time_rows(bench, TRANSPOSES)
