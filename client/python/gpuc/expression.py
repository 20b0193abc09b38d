"""The graph of a lazy value, and its translation into one pipeline.

A term is a Node, a Handle, or a plain value. Only forms become text, and those hold nothing but
syntax and checked identifiers; handles and plain values are bound to the request.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from gpuc.hints import Any
from gpuc.session import Handle

LET = "let $ = "
AGGREGATES = {
    *("sum", "prod", "min", "max", "mean", "var", "std", "argmin", "argmax", "any", "all"),
    *("count", "count_distinct", "median", "quantile"),
}


class Node:
    """`form` is a statement in which $ stands for the result and each {} for an operand."""

    __slots__ = ("form", "has_aggregate", "is_aggregate", "layout", "operands")
    layout: Any  # unset until updates.py needs it

    def __init__(self, form: str, operands: Sequence[Any], has_aggregate: bool = False) -> None:
        self.form = form
        self.operands = operands
        self.is_aggregate = False
        self.has_aggregate = has_aggregate


def identifier(name: str) -> str:
    if not (isinstance(name, str) and name.isascii() and name.isidentifier()):
        raise ValueError(f"{name!r} is not a name: use letters, digits and _, and no digit first")
    return name


def combine(expression: str, operands: Sequence[Any]) -> Node:
    """An operator or call, which group_by would apply to the aggregates among its operands."""
    for operand in operands:
        if type(operand) is Node and operand.has_aggregate:
            return Node(LET + expression, operands, True)
    return Node(LET + expression, operands)


def call(function: str, args: Sequence[Any], keywords: Mapping[str, Any]) -> Node:
    places = ["{}"] * len(args) + [identifier(name) + "={}" for name in keywords]
    node = combine(f"{identifier(function)}({', '.join(places)})", (*args, *keywords.values()))
    if function in AGGREGATES and "axis" not in keywords:
        node.is_aggregate = node.has_aggregate = True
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
    operands = list(keys)
    places = ["{}"] * len(keys)
    places += [f"{identifier(name)}={_inline(term, operands)}" for name, term in columns.items()]
    return Node(f"{LET}group_by({', '.join(places)})", operands)


def _inline(term: Any, operands: list[Any]) -> str:
    if not (type(term) is Node and term.has_aggregate):
        operands.append(term)
        return "{}"
    expression = term.form.removeprefix(LET)
    if term.is_aggregate:
        operands.extend(term.operands)
        return expression
    return f"({expression.format(*[_inline(operand, operands) for operand in term.operands])})"


class Pipeline:
    """Statements that compute some terms, each shared part once, and the values that they bind."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self.bindings: dict[str, Any] = {}
        self._lines: list[str] = []
        self._names: dict[Node | int, str] = {}

    def text(self, last_line: str) -> str:
        return "\n".join([*self._lines, last_line])

    def name(self, term: Any) -> str:
        if type(term) is not Node:
            return self._bind(term)
        names, stack = self._names, [term]
        while stack:  # no recursion, as a Python loop can make a chain of any length
            node = stack.pop()
            if node in names:
                continue
            waiting = [each for each in node.operands if type(each) is Node and each not in names]
            if waiting:
                stack += [node, *reversed(waiting)]
            else:
                self._write(node)
        return names[term]

    def _write(self, node: Node) -> None:
        names = self._names
        operands = [
            names[each] if type(each) is Node else self._bind(each) for each in node.operands
        ]
        name = names[node] = f"{self._prefix}{len(names)}"
        self._lines.append(node.form.replace("$", name).format(*operands))

    def _bind(self, value: Any) -> str:
        """Plain values are bound each time, so that the text does not depend on them."""
        key = id(value) if type(value) is Handle else -len(self._names)
        name = self._names.setdefault(key, f"{self._prefix}{len(self._names)}")
        self.bindings[name] = value
        return name


def render(
    terms: Iterable[Any], last_line: str = "{}", prefix: str = "_"
) -> tuple[str, dict[str, Any]]:
    """The text and bindings of a pipeline that ends in `last_line`, with the terms for its {}."""
    pipeline = Pipeline(prefix)
    names = ", ".join([pipeline.name(term) for term in terms])
    return pipeline.text(last_line.format(names)), pipeline.bindings
