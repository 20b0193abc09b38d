"""Dask graphs of partitions. Work on a partition is put off as a Step until its result is needed,
so that a chain of steps is one task, and in the daemon one fused pipeline."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

from gpuc.dask.partition import Partition
from gpuc.dask.worker import ending_with_daemon
from gpuc.lazy import Value

Key: TypeAlias = tuple[str, int]
Graph: TypeAlias = dict[Key, Any]


@dataclass(frozen=True)
class Stored:
    """The results of the tasks that have this name."""

    name: str
    count: int

    def key(self, index: int) -> Key:
        """A lone partition goes with each of another's."""
        return self.name, index if self.count > 1 else 0

    def all_keys(self) -> list[Key]:
        return [self.key(index) for index in range(self.count)]


@dataclass(frozen=True, eq=False)
class Step:
    """A call for each partition. An argument is a Step, a Stored, or the same for all of them."""

    function: Callable[..., Any]
    args: tuple[Any, ...]
    inputs: tuple[Stored, ...]  # of this step and all those before it

    def __call__(self, *values: Any) -> Any:
        """Takes a value for each input."""
        known: dict[Step | Stored, Any] = dict(zip(self.inputs, values, strict=True))

        def value_of(term: Any) -> Any:
            if isinstance(term, Step) and term not in known:
                known[term] = term.function(*map(value_of, term.args))
            value = known[term] if isinstance(term, Step | Stored) else term
            # A function may change its argument, which other steps share.
            return value.__copy__() if isinstance(value, Value) else value

        try:
            return value_of(self)
        finally:
            known.clear()  # value_of is in a cycle, which would hold device memory


def step(function: Callable[..., Any], args: Sequence[Any]) -> Step:
    inputs: list[Stored] = []
    for arg in args:
        inputs += arg.inputs if isinstance(arg, Step) else [arg] if isinstance(arg, Stored) else []
    return Step(function, tuple(args), tuple(dict.fromkeys(inputs)))


def new_tasks(
    label: str, calls: Iterable[tuple[Callable[..., Any], Sequence[Key]]]
) -> tuple[Graph, Stored]:
    """A task for each function, which is given the values at its keys."""
    name = f"gpuc-{label}-{uuid.uuid4().hex}"
    graph = {
        (name, index): (partial(_run, function), *keys)
        for index, (function, keys) in enumerate(calls)
    }
    return graph, Stored(name, len(graph))


def _run(function: Callable[..., Any], *partitions: Partition) -> Partition:
    with ending_with_daemon():
        return Partition.keep(function(*(partition.open() for partition in partitions)))
