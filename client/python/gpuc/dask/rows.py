"""Cuts data on the host into runs of rows, and puts downloaded partitions together again."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gpuc.dask.partition import Partition
from gpuc.host import HostValue, to_host
from gpuc.ndarrays import from_elements, to_elements
from gpuc.parts import Part


def split(value: Any, count: int) -> list[HostValue]:
    if count < 1:
        raise ValueError(f"npartitions must be at least 1, not {count}")
    whole = to_host(value)
    if count == 1:
        return [whole]
    if not (whole.parts and whole.parts[0].shape):
        raise ValueError("a value with no rows cannot be split")
    columns = [np.array_split(to_elements(part), count) for part in whole.parts]
    return [
        type(whole)(map(from_elements, whole.parts, pieces))
        for pieces in zip(*columns, strict=True)
    ]


def assemble(partitions: Sequence[Partition]) -> Any:
    """The rows of all the partitions, as Connection.get would give them."""
    values = list(map(_only_value, partitions))
    if len(values) == 1:
        return values[0].to_python()
    first = _by_name(values[0])
    others = [_by_name(value) for value in values[1:]]
    for other in others:
        if _types(other) != _types(first):
            raise TypeError(f"the partitions differ: {_types(first)} and {_types(other)}")
    return type(values[0])(
        from_elements(part, _concatenate([each[name] for each in (first, *others)]))
        for name, part in first.items()
    ).to_python()


def _concatenate(parts: Sequence[Part]) -> Any:
    arrays = list(map(to_elements, parts))
    is_null = np.concatenate(list(map(np.ma.getmaskarray, arrays)))
    return np.ma.MaskedArray(np.concatenate(list(map(np.asarray, arrays))), is_null)


def _only_value(partition: Partition) -> HostValue:
    value, *others = partition.download()
    if others or not isinstance(value, HostValue):
        raise TypeError("each partition must be one array or table, and not a tuple")
    return value


def _by_name(value: HostValue) -> dict[str | None, Part]:
    return {part.name: part for part in value.parts}


def _types(parts: Mapping[str | None, Part]) -> dict[str | None, str]:
    return {name: part.type for name, part in parts.items()}
