"""The nodes of a lazy value's graph, and the statement that each stands for.

A term is a Node, a Handle, or a plain value. Only forms become text, and those hold nothing but
syntax and checked identifiers; handles and plain values are bound to the request.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from sys import _getframe

from gpuc.hints import Any
from gpuc.session import Handle, next_serial

LET = "let $ = "
PLAIN = frozenset((bool, int, float, str, type(None)))
MAX_DEPTH = 256  # at which a chain is computed without being asked for
# A chain that grows while values are being kept holds on to them, so it deepens this much faster.
DEPTH_ACROSS_KEEP = 32
AGGREGATES = {
    *("sum", "prod", "min", "max", "mean", "var", "std", "argmin", "argmax", "any", "all"),
    *("count", "count_distinct", "median", "quantile"),
}
# Programs may have stored functions of these names, from before the daemon had them.
NEWER_AGGREGATES = {"first", "last", "arg_min", "arg_max", "corr", "covar"}
WINDOW_FUNCTIONS = {
    *("row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile", "lag", "lead"),
    "cumsum",
}


class Node:
    """`form` is a statement of one line, with $ for the result and a {} for each operand."""

    __slots__ = (
        "__weakref__",
        "code",
        "depth",
        "form",
        "has_aggregate",
        "has_window_call",
        "is_aggregate",
        "kept",
        "layout",
        "offset",
        "operands",
        "serial",
        "trail",
    )
    layout: Any  # unset until updates.py needs it
    last_keep = 0  # the serial at which any value was last kept

    def __init__(self, form: str, operands: Sequence[Any], combines: bool = False) -> None:
        """See `combine` for `combines`."""
        self.form = form
        self.operands = operands
        self.is_aggregate = self.has_aggregate = self.has_window_call = False
        self.kept: Handle | None = None
        self.trail: Any = None  # a history.Trail, once it has been computed
        self.serial = next_serial()
        depth = 0
        for operand in operands:
            if type(operand) is not Node:
                continue
            if combines:
                self.has_aggregate |= operand.has_aggregate
                self.has_window_call |= operand.has_window_call
            if operand.kept is None:
                below = operand.depth
                if operand.serial < Node.last_keep:
                    below += DEPTH_ACROSS_KEEP
                if below > depth:
                    depth = below
        self.depth: int = depth + 1  # an estimate from above, of the work still to be done
        # The user's instruction. Finding its line takes longer, and is left until an error.
        frame = _getframe(2)
        while frame.f_globals.get("__package__") == "gpuc" and (caller := frame.f_back):
            frame = caller
        self.code = frame.f_code
        self.offset = frame.f_lasti


def identifier(name: str) -> str:
    if not (isinstance(name, str) and name.isascii() and name.isidentifier()):
        raise ValueError(f"{name!r} is not a name: use letters, digits and _, and no digit first")
    return name


def is_integers(value: Any) -> bool:
    return type(value) in (list, tuple) and all(
        type(item) is int and -(2**63) <= item < 2**63 for item in value
    )


def combine(expression: str, operands: Sequence[Any]) -> Node:
    """An operator or call, which group_by or window applies to the aggregates in its operands."""
    return Node(LET + expression, operands, True)


def call(function: str, args: Sequence[Any], keywords: Mapping[str, Any]) -> Node:
    places = ["{}"] * len(args) + [identifier(name) + "={}" for name in keywords]
    node = combine(f"{identifier(function)}({', '.join(places)})", (*args, *keywords.values()))
    if function in AGGREGATES and "axis" not in keywords:
        node.is_aggregate = node.has_aggregate = True
    elif function in WINDOW_FUNCTIONS:
        node.has_window_call = True
    return node


def sequence(items: Sequence[Any]) -> Node:
    return Node(f"{LET}[{', '.join(['{}'] * len(items))}]", items)


def unpack(node: Node, count: int) -> list[Node]:
    """A node for each of a call's several results."""
    targets = ", ".join(f"$_{i}" for i in range(count))
    whole = Node(f"let {targets} = {node.form.removeprefix(LET)}", node.operands)
    return [Node(f"{LET}{{}}_{i}", (whole,)) for i in range(count)]


def group_by(keys: Sequence[Any], columns: Mapping[str, Any]) -> Node:
    """The daemon finds aggregates in the call's own text, so the outermost are written there."""
    return _call_with_aggregates("group_by", keys, columns)


def window(args: Sequence[Any], keywords: Mapping[str, Any]) -> Node:
    """As group_by, but nested aggregates are written too."""
    return _call_with_aggregates("window", args, keywords, nests=True)


def _call_with_aggregates(
    function: str, args: Sequence[Any], keywords: Mapping[str, Any], nests: bool = False
) -> Node:
    operands = list(args)
    places = ["{}"] * len(args)
    for name, term in keywords.items():
        places.append(f"{identifier(name)}={_inline(term, operands, nests)}")
    return Node(f"{LET}{function}({', '.join(places)})", operands)


def _inline(term: Any, operands: list[Any], nests: bool) -> str:
    if not (isinstance(term, Node) and (term.has_aggregate or (nests and term.has_window_call))):
        operands.append(term)
        return "{}"
    expression = term.form.removeprefix(LET)
    if term.is_aggregate and not nests:
        operands.extend(term.operands)
        return expression
    return f"({expression.format(*[_inline(each, operands, nests) for each in term.operands])})"
