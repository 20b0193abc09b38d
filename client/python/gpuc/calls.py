"""Lazy calls of the daemon's functions. The daemon checks them; this only has to know whether each
gives an Array, a Table or several."""

from __future__ import annotations

import os

from gpuc import expression, unbound
from gpuc.array import Array
from gpuc.floats import Floats, is_floats
from gpuc.hints import Any, TypeAlias
from gpuc.lazy import MAX_LISTED_NUMBERS, Connection, Value, plain, to_term, type_name
from gpuc.table import Table

Returns: TypeAlias = type[Value] | tuple[type[Value], ...]

_MAKE_TABLES = frozenset(("table", "group_by", "join", "topk", "drop", "rename"))
_KEEP_TABLES = frozenset(("filter", "take", "head", "sort", "unique", "copy", "to", "concatenate"))
# Programs had stored functions of these names before the daemon did, and those give an Array.
_NEWER_RESULTS: dict[str, Returns] = {
    "describe": Table,
    "window": Table,
    "histogram": (Array, Array),
}
_UNIQUE_FLAGS = ("return_index", "return_inverse", "return_counts")
_RANDOM = frozenset(("rand", "randn", "randint"))


def call(
    connection: Connection,
    function: str,
    returns: Returns | None,
    args: tuple[Any, ...],
    options: dict[str, Any],
) -> Any:
    if unbound.is_unbound((*args, *options.values())):
        return unbound.defer(connection.function(function, returns), *args, **options)
    if function == "chunk":
        args, options = _with_plain_parts(args, options)
    terms = [_argument(connection, arg) for arg in args]
    keywords = {name: _argument(connection, value) for name, value in options.items()}
    if isinstance(keywords.get("dtype"), str):
        keywords["dtype"] = type_name(keywords["dtype"])
    if function in _RANDOM:  # or each use of the result would draw other numbers
        keywords.setdefault("seed", int.from_bytes(os.urandom(7)))
    if function == "group_by":
        node = expression.group_by(terms, keywords)
    elif function == "window":
        node = expression.window(terms, keywords)
    else:
        node = expression.call(function, terms, keywords)
        if function in expression.NEWER_AGGREGATES and not _is_stored(connection, function):
            node.is_aggregate = node.has_aggregate = True
    is_chunk = function == "chunk" and not returns
    if not returns and function in _NEWER_RESULTS and not _is_stored(connection, function):
        returns = _NEWER_RESULTS[function]
    returns = returns or _built_in_results(function, args, options)
    if isinstance(returns, tuple):
        if is_chunk and len(returns) == 1:  # or an index would pick among the results
            node = expression.combine("{}[0]", (node,))
        parts = expression.unpack(node, len(returns)) if len(returns) > 1 else [node]
        return tuple(kind(connection, part) for kind, part in zip(returns, parts, strict=True))
    return returns(connection, node)


def _is_stored(connection: Connection, function: str) -> bool:
    info = connection.names().get(function)
    return bool(info and info.kind not in ("array", "table"))


def _with_plain_parts(
    args: tuple[Any, ...], options: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """How many parts there are must be known here."""

    def on_host(parts: Any) -> Any:
        return parts.tolist() if hasattr(parts, "tolist") else plain(parts)

    if len(args) > 1:
        return (args[0], on_host(args[1]), *args[2:]), options
    if "n" not in options:
        raise TypeError("chunk needs n, a number of parts or a list of indices")
    return args, options | {"n": on_host(options["n"])}


def _argument(connection: Connection, value: Any) -> Any:
    if is_floats(value) and len(value) > MAX_LISTED_NUMBERS:
        return Floats(value)
    return to_term(connection, value)


def _built_in_results(function: str, args: tuple[Any, ...], options: dict[str, Any]) -> Returns:
    first = args[0] if args else options.get("x", options.get("arrays"))
    if isinstance(first, list | tuple) and first:
        first = first[0]
    kind = Table if isinstance(first, Table) else Array
    if function == "chunk":
        parts = args[1] if len(args) > 1 else options["n"]
        count = len(parts) + 1 if isinstance(parts, list) else parts
        if not isinstance(count, int) or count < 1:
            raise ValueError(f"the number of parts must be an integer above 0, not {parts!r}")
        return (kind,) * count
    if function == "unique":
        flags = [*args[1:4], *map(options.get, _UNIQUE_FLAGS)]
        if more := sum(map(bool, flags)):
            return (kind, *(Array,) * more)
    if function == "rasterize" or (
        function == "max_pool" and any([*args[6:], options.get("return_indices")])
    ):
        return Array, Array
    if function == "grad" and len(args) > 2:
        return (Array,) * (len(args) - 1)
    if function in _MAKE_TABLES:
        return Table
    return kind if function in _KEEP_TABLES else Array
