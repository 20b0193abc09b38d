"""Aggregates in two halves: a table of partial results from each partition, and their merger.

The halves are written in the pipeline language, since only there can an aggregate in a group use
another of the same group. Columns' names are bound, and never part of the text.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from gpuc.array import Array
from gpuc.expression import LET, Node, identifier
from gpuc.table import Table


class Halves(NamedTuple):
    """`partials` are formulas of {x}, and `merge` is one of the partials, by their names."""

    partials: dict[str, str]
    merge: str


def _of_itself(function: str, merger: str | None = None) -> Halves:
    return Halves({"a": f"{function}({{x}}{{axis}})"}, f"{merger or function}({{a}}{{axis}})")


def _moment(formula: str, **partials: str) -> Halves:
    """`like` only carries the result's type, as the merger works in f64."""
    partials |= {"n": "count({x}{axis})", "m": f"mean({_WIDE}{{axis}})", "like": "mean({x}{axis})"}
    return Halves(partials, f"cast(where({_COUNT} > 0, {{rounded}}({formula}), null), {{type}})")


_WIDE = "cast({x}, f64, safe=false)"
_COUNT = "sum({n}{axis})"
_MEAN = "sum({m} * ({n} / " + _COUNT + "){axis})"
# Chan, Golub and LeVeque: the spread within the partitions, plus that of their means.
_SQUARES = "sum({n} * ({v} + square({m} - sum({n} * {m}{axis}) / " + _COUNT + ")){axis})"
_VARIANCE = f"{_SQUARES} / maximum({_COUNT} - {{ddof}}, 0)"

HALVES = {
    **{name: _of_itself(name) for name in ("sum", "prod", "min", "max", "any", "all")},
    "count": _of_itself("count", "sum"),
    "mean": _moment(_MEAN),
    "var": _moment(_VARIANCE, v=f"var({_WIDE}{{axis}})"),
    "std": _moment(f"sqrt({_VARIANCE})", v=f"var({_WIDE}{{axis}})"),
}

Request: TypeAlias = tuple[str | None, str]  # a column, or None for the rows, and a function


def read_request(name: str, request: Any) -> Request:
    identifier(name)
    if request == "count":
        return None, "count"
    if not (isinstance(request, tuple) and len(request) == 2):
        raise TypeError(f'{name} must be (column, aggregate) or "count", not {request!r}')
    if request[1] not in HALVES:
        raise ValueError(f"{name}: {request[1]!r} is not one of {', '.join(HALVES)}")
    return request[0], request[1]


def reduce_partition(x: Array, function: str, axis: int | None) -> Table:
    """A table of one row."""
    along = "" if axis is None else ", axis=0"
    columns = [
        f"{name}=expand_dims({formula.format(x='{0}', axis=along)}, 0)"
        for name, formula in HALVES[function].partials.items()
    ]
    return Table(x.connection, Node(f"{LET}table({', '.join(columns)})", [x._term]))


def merge_reductions(partials: Table, function: str, ddof: float) -> Array:
    formula = _merger(partials, function, prefix="", axis=", axis=0", ddof="{1}")
    return Array(partials.connection, Node(LET + formula, [partials._term, ddof]))


def group_partition(table: Table, keys: Sequence[str], requests: Mapping[str, Request]) -> Table:
    formulas, columns = {}, []
    for name, (column, function) in requests.items():
        columns.append(column)
        x = "" if column is None else f"{{0}}[{{{len(columns) + 1}}}]"
        for part, formula in HALVES[function].partials.items():
            formulas[_prefix(name) + part] = formula.format(x=x, axis="")
    return _group_by(table, keys, formulas, columns)


def merge_groups(partials: Table, keys: Sequence[str], requests: Mapping[str, Request]) -> Table:
    formulas = {
        name: _merger(partials, function, _prefix(name), axis="", ddof="0")
        for name, (_, function) in requests.items()
    }
    return _group_by(partials, keys, formulas, [])


def _prefix(name: str) -> str:
    return f"_partial_{name}_"


def _merger(partials: Table, function: str, prefix: str, axis: str, ddof: str) -> str:
    halves = HALVES[function]
    columns = {part: f"{{0}}.{prefix}{part}" for part in halves.partials}
    result_type = partials.types[prefix + "like"] if "like" in columns else None
    rounded = "round" if result_type == "duration" else ""
    return halves.merge.format(**columns, axis=axis, ddof=ddof, type=result_type, rounded=rounded)


def _group_by(
    table: Table, keys: Sequence[str], formulas: Mapping[str, str], more: Sequence[Any]
) -> Table:
    """In the formulas {0} is the table, and `more` starts at {2}."""
    arguments = ", ".join(["{1}", *(f"{name}={formula}" for name, formula in formulas.items())])
    operands = [table._term, table[list(keys)]._term, *more]
    return Table(table.connection, Node(f"{LET}group_by({arguments})", operands))
