"""Top-k and gradients in two halves: what each partition finds, and the merger of all of those.
Each half-way result includes the partition's number of rows."""

import functools
import operator
from collections.abc import Callable
from typing import Any

from gpuc.array import Array
from gpuc.dask.worker import connection
from gpuc.table import Table


def topk_partition(scores: Array, k: int, largest: bool, mask: Any) -> tuple[int, Table]:
    options = {} if mask is None else {"mask": mask}
    return scores.shape[-1], scores.topk(k, largest=largest, **options)


def merge_topk(*found: tuple[int, Table], k: int, largest: bool) -> Table:
    """The candidates stay in their partitions' order, so that a tie goes to the lower row."""
    call = connection().call
    values, rows, first_row = [], [], 0
    for count, table in found:
        values.append(table["value"])
        rows.append(table["index"] + first_row)
        first_row += count
    best = call("concatenate", values, axis=-1).topk(k, largest=largest)
    shape = found[0][1].info().fields[0].shape
    queries = [call("arange", shape[0])[:, None]] if len(shape) == 2 else []
    index = call("concatenate", rows, axis=-1)[*queries, best["index"]]
    result: Table = call("table", value=best["value"], index=index)
    return result


def grad_partition(loss: Callable[..., Array], weight_count: int, *args: Any) -> tuple[Any, ...]:
    """`args` are the data and then the weights."""
    rows = len(args[0])
    if rows == 0:
        return 0, 0  # a mean over no rows is null, and would spread
    value = loss(*args)
    gradients = connection().call("grad", value, *args[-weight_count:])
    return rows, value, *(gradients if weight_count > 1 else [gradients])


def merge_gradients(*found: tuple[Any, ...]) -> tuple[Array, ...]:
    """The means of the losses and of each gradient, weighted by rows."""
    total = sum(rows for rows, *_ in found)
    if total == 0:
        raise ValueError("there are no rows to take a gradient over")
    shares = [[each * (rows / total) for each in values] for rows, *values in found if rows]
    return tuple(functools.reduce(operator.add, terms) for terms in zip(*shares, strict=True))
