"""The Dask collection. Its methods only build graphs; no daemon is needed where they are called."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import Any, NoReturn

import dask.threaded
from dask.base import DaskMethodsMixin

from gpuc.dask import aggregates, hashing, rows, tensors
from gpuc.dask.tasks import Graph, Key, Step, Stored, new_tasks, step
from gpuc.dask.worker import connection
from gpuc.lazy import Value, plain

Keys = str | Sequence[str]


def from_map(load: Callable[[Any], Any], items: Iterable[Any]) -> Partitioned:
    """A partition for each item. `load` runs on a worker, and again if the partition is lost. It
    returns anything that Connection.put takes."""
    graph, stored = new_tasks("load", [(partial(load, item), ()) for item in items])
    if not graph:
        raise ValueError("there must be at least one partition")
    return Partitioned(graph, stored)


def from_host(value: Any, npartitions: int = 1) -> Partitioned:
    """Splits an array or table by rows. The scheduler keeps a copy, to recompute from."""
    return from_map(_unchanged, rows.split(value, npartitions))


def grad(
    loss: Callable[..., Any], data: Sequence[Partitioned], weights: Sequence[Any]
) -> tuple[Partitioned, ...]:
    """The loss over all rows, and its gradient for each weight. `loss(*data, *weights)` is called
    with each partition, and gives the mean over that partition's rows."""
    if not (data and weights):
        raise ValueError("grad needs some data and at least one weight")
    weights = [w if isinstance(w, Partitioned) else from_host(w) for w in weights]
    if any(w.npartitions > 1 for w in weights):
        raise ValueError("each weight must be one partition, which every worker is sent")
    found = _map(partial(tensors.grad_partition, loss, len(weights)), *data, *weights)
    merged = found._merge("grad", tensors.merge_gradients)
    return tuple(merged.map(operator.itemgetter(i)) for i in range(len(weights) + 1))


def _sendable(operand: Any) -> Any:
    """An Array belongs to this process's connection, so the workers are sent its contents."""
    return from_host(operand.download()) if isinstance(operand, Value) else operand


def _operator(function: Callable[..., Any]) -> Callable[..., Partitioned]:
    return lambda *operands: _map(function, *map(_sendable, operands))


def _both_ways(function: Callable[..., Any]) -> tuple[Callable[..., Partitioned], ...]:
    return _operator(function), lambda self, other: _map(function, _sendable(other), self)


def _reduction(function: str) -> Callable[..., Partitioned]:
    return lambda self, axis=None: self._reduce(function, axis)


class Partitioned(DaskMethodsMixin):  # type: ignore[misc]
    """An array or table whose rows are in partitions. It is lazy until `compute` or `persist`."""

    def __init__(self, graph: Graph, term: Step | Stored) -> None:
        self._graph = graph
        self._term = term

    @property
    def npartitions(self) -> int:
        term = self._term
        return term.count if isinstance(term, Stored) else max(each.count for each in term.inputs)

    def map(self, function: Callable[..., Any], /, *args: Any) -> Partitioned:
        """Calls function(partition, *args) with gpuc's Arrays and Tables. A Partitioned among
        `args` gives its matching partition, or its only one."""
        return _map(function, self, *args)

    __add__, __radd__ = _both_ways(operator.add)
    __sub__, __rsub__ = _both_ways(operator.sub)
    __mul__, __rmul__ = _both_ways(operator.mul)
    __truediv__, __rtruediv__ = _both_ways(operator.truediv)
    __floordiv__, __rfloordiv__ = _both_ways(operator.floordiv)
    __mod__, __rmod__ = _both_ways(operator.mod)
    __pow__, __rpow__ = _both_ways(operator.pow)
    __and__, __rand__ = _both_ways(operator.and_)
    __or__, __ror__ = _both_ways(operator.or_)
    __xor__, __rxor__ = _both_ways(operator.xor)
    __lt__, __le__ = _operator(operator.lt), _operator(operator.le)
    __gt__, __ge__ = _operator(operator.gt), _operator(operator.ge)
    __eq__, __ne__ = _operator(operator.eq), _operator(operator.ne)
    __neg__, __invert__ = _operator(operator.neg), _operator(operator.invert)
    __abs__ = _operator(operator.abs)
    __array_ufunc__ = None  # so that NumPy's operators defer to these

    sum, prod, mean = _reduction("sum"), _reduction("prod"), _reduction("mean")
    min, max, count = _reduction("min"), _reduction("max"), _reduction("count")
    any, all = _reduction("any"), _reduction("all")

    def var(self, axis: int | None = None, *, ddof: float = 0) -> Partitioned:
        return self._reduce("var", axis, ddof)

    def std(self, axis: int | None = None, *, ddof: float = 0) -> Partitioned:
        return self._reduce("std", axis, ddof)

    def __getitem__(self, index: str | list[str] | Partitioned) -> Partitioned:
        """A column, a table of some, or the rows of a mask."""
        if isinstance(index, Partitioned):
            return self.map(_filter, index)
        if not all(isinstance(name, str) for name in (index if type(index) is list else [index])):
            raise TypeError(f"partitions take columns' names or a partitioned mask, not {index!r}")
        return self.map(operator.itemgetter(index))

    def __bool__(self) -> NoReturn:
        raise TypeError("a partitioned value has no truth until it is computed")

    def gather(self) -> Partitioned:
        """All the rows in one partition."""
        return self if self.npartitions == 1 else self._merge("gather", _concatenate)

    def shuffle(self, on: Keys, npartitions: int | None = None) -> Partitioned:
        """The same rows, with equal keys in the same partition."""
        keys, count = _names(on), self.npartitions if npartitions is None else npartitions
        if count < 1:
            raise ValueError(f"npartitions must be at least 1, not {count}")
        if count == 1:
            return self.gather()
        graph, marked = self.map(partial(hashing.with_buckets, keys=keys, count=count))._stored
        pieces = [
            new_tasks("split", [(partial(hashing.bucket, i), [key]) for key in marked.all_keys()])
            for i in range(count)
        ]
        last, stored = new_tasks("shuffle", [(_concatenate, each.all_keys()) for _, each in pieces])
        return Partitioned(_union([graph, last, *(tasks for tasks, _ in pieces)]), stored)

    def group_by(self, /, *keys: Keys, npartitions: int = 1, **columns: Any) -> Partitioned:
        """A row for each key. Each column is (column, aggregate), or "count" for the rows."""
        names = _names([name for key in keys for name in _names(key)])
        requests = {name: aggregates.read_request(name, each) for name, each in columns.items()}
        options: dict[str, Any] = {"keys": names, "requests": requests}
        partials = self.map(partial(aggregates.group_partition, **options))
        return partials.shuffle(names, npartitions).map(partial(aggregates.merge_groups, **options))

    def join(
        self,
        right: Any,
        on: Keys | None = None,
        *,
        left_on: Keys | None = None,
        right_on: Keys | None = None,
        how: str = "inner",
        suffix: str = "_right",
        broadcast: bool | None = None,
        **options: Any,
    ) -> Partitioned:
        """With `broadcast`, each worker is sent all of `right`; that is the default if it is one
        partition. Otherwise both sides are shuffled, and the rows lose their order."""
        if on is not None and (left_on or right_on):
            raise ValueError("join takes either on, or left_on and right_on")
        has_keys = on or left_on or right_on or not (how == "cross" or "condition" in options)
        left_keys = _names(on or left_on) if has_keys else None
        right_keys = _names(on or right_on) if has_keys else None
        options |= {"left_on": left_keys, "right_on": right_keys, "how": how, "suffix": suffix}
        left, right = self, right if isinstance(right, Partitioned) else from_host(right)
        can_broadcast = how not in ("right", "full")
        if broadcast and not can_broadcast:
            raise ValueError(f"a {how} join cannot broadcast: it would repeat the unmatched rows")
        left_equal, right_equal = _equal_keys(left_keys, how), _equal_keys(right_keys, how)
        if broadcast is None:
            broadcast = can_broadcast and right.npartitions == 1
        if broadcast or not left_equal:
            left, right = left if can_broadcast else left.gather(), right.gather()
        else:
            count = max(left.npartitions, right.npartitions)
            left, right = left.shuffle(left_equal, count), right.shuffle(right_equal, count)
        return left.map(partial(_join, **options), right)

    def topk(self, k: int, *, largest: bool = True, mask: Partitioned | None = None) -> Partitioned:
        """As Array.topk, along the partitions' last axes; `index` counts through all of them."""
        found = self.map(tensors.topk_partition, k, largest, mask)
        return found._merge("topk", partial(tensors.merge_topk, k=k, largest=largest))

    def __repr__(self) -> str:
        return f"<gpuc.dask.Partitioned, npartitions={self.npartitions}>"

    __dask_scheduler__ = staticmethod(dask.threaded.get)

    @staticmethod
    def __dask_optimize__(graph: Graph, keys: Any, **_: Any) -> Graph:
        """Dask before 2025.4 calls this even if it is None."""
        return graph

    def __dask_graph__(self) -> Graph:
        return self._stored[0]

    def __dask_keys__(self) -> list[Key]:
        return self._stored[1].all_keys()

    def __dask_tokenize__(self) -> str:
        return self._stored[1].name

    def __dask_postcompute__(self) -> tuple[Any, ...]:
        return rows.assemble, ()

    def __dask_postpersist__(self) -> tuple[Any, ...]:
        return _persisted, (self._stored[1],)

    @cached_property
    def _stored(self) -> tuple[Graph, Stored]:
        """With tasks for the steps that were put off."""
        term = self._term
        if isinstance(term, Stored):
            return self._graph, term
        calls = [(term, [each.key(i) for each in term.inputs]) for i in range(self.npartitions)]
        graph, stored = new_tasks("map", calls)
        return self._graph | graph, stored

    def _merge(self, label: str, function: Callable[..., Any]) -> Partitioned:
        graph, stored = self._stored
        last, merged = new_tasks(label, [(function, stored.all_keys())])
        return Partitioned(graph | last, merged)

    def _reduce(self, function: str, axis: int | None, ddof: float = 0) -> Partitioned:
        if axis not in (None, 0):
            raise ValueError(f"axis must be None or 0, not {axis}; use map() within the rows")
        partials = self.map(aggregates.reduce_partition, function, axis)
        return partials.gather().map(aggregates.merge_reductions, function, plain(ddof))


def _map(function: Callable[..., Any], *args: Any) -> Partitioned:
    # As a partition, an array from the host is sent to each worker once, and not with each task.
    args = tuple(from_host(arg) if _is_host_array(arg) else arg for arg in args)
    collections = [arg for arg in args if isinstance(arg, Partitioned)]
    if len(counts := {each.npartitions for each in collections} - {1}) > 1:
        raise ValueError(f"the numbers of partitions differ: {sorted(counts)}")
    terms = [arg._term if isinstance(arg, Partitioned) else arg for arg in args]
    return Partitioned(_union(each._graph for each in collections), step(function, terms))


def _is_host_array(value: Any) -> bool:
    is_array = hasattr(type(value), "__array__") and not isinstance(value, Value)
    return is_array and getattr(value, "shape", None) != ()


def _union(graphs: Iterable[Graph]) -> Graph:
    return {key: task for graph in graphs for key, task in graph.items()}


def _persisted(graph: Graph, stored: Stored, rename: Any = None) -> Partitioned:
    name = (rename or {}).get(stored.name, stored.name)
    return Partitioned(dict(graph), Stored(name, stored.count))


def _names(keys: Keys | None) -> list[str]:
    if not keys:
        raise ValueError("name at least one key column")
    return [keys] if isinstance(keys, str) else list(keys)


def _unchanged(value: Any) -> Any:
    return value


def _filter(value: Any, mask: Any) -> Any:
    return connection().call("filter", value, mask)


def _concatenate(*values: Any) -> Any:
    return connection().call("concatenate", values)


def _equal_keys(keys: list[str] | None, how: str) -> list[str]:
    """Those in which a matching pair of rows is equal: an asof join only orders by its last."""
    return (keys or [])[: -1 if how == "asof" else None]


def _join(left: Any, right: Any, **options: Any) -> Any:
    return left.join(right, **options)
