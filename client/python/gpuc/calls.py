"""Lazy calls of the daemon's functions. The daemon checks them; this only has to know whether each
gives an Array, a Table or several."""

from __future__ import annotations

import os

from gpuc import expression
from gpuc.array import Array
from gpuc.hints import Any, TypeAlias
from gpuc.lazy import Connection, Value, to_term, type_name
from gpuc.table import Table

Returns: TypeAlias = type[Value] | tuple[type[Value], ...]

_MAKE_TABLES = frozenset(("table", "group_by", "join", "topk", "drop", "rename"))
_KEEP_TABLES = frozenset(("filter", "take", "head", "sort", "unique", "copy", "to", "concatenate"))
_RANDOM = frozenset(("rand", "randn", "randint"))


def call(
    connection: Connection,
    function: str,
    returns: Returns | None,
    args: tuple[Any, ...],
    options: dict[str, Any],
) -> Any:
    terms = [to_term(connection, arg) for arg in args]
    keywords = {name: to_term(connection, value) for name, value in options.items()}
    if isinstance(keywords.get("dtype"), str):
        keywords["dtype"] = type_name(keywords["dtype"])
    if function in _RANDOM:  # or each use of the result would draw other numbers
        keywords.setdefault("seed", int.from_bytes(os.urandom(7)))
    if function == "group_by":
        node = expression.group_by(terms, keywords)
    else:
        node = expression.call(function, terms, keywords)
    returns = returns or _built_in_results(function, args, options)
    if isinstance(returns, tuple):
        parts = expression.unpack(node, len(returns)) if len(returns) > 1 else [node]
        return tuple(kind(connection, part) for kind, part in zip(returns, parts, strict=True))
    return returns(connection, node)


def _built_in_results(function: str, args: tuple[Any, ...], options: dict[str, Any]) -> Returns:
    first = args[0] if args else None
    if isinstance(first, list | tuple) and first:
        first = first[0]
    kind = Table if isinstance(first, Table) else Array
    if function == "chunk":
        parts = args[1] if len(args) > 1 else options["n"]
        return (kind,) * (len(parts) + 1 if isinstance(parts, list | tuple) else parts)
    if function == "grad" and len(args) > 2:
        return (Array,) * (len(args) - 1)
    if function in _MAKE_TABLES:
        return Table
    return kind if function in _KEEP_TABLES else Array
