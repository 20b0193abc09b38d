"""The call of a join that has a condition. The daemon traces that on the pairs of rows, so all
of it that is made from either table's columns is written in the call's own text."""

from __future__ import annotations

from collections.abc import Mapping

from gpuc.expression import LET, Node, call
from gpuc.hints import Any
from gpuc.history import resolve

MAX_NESTING = 100  # of the operations between a column and the condition


def join(
    left: Any, right: Any, options: Mapping[str, Any], condition: Any, sides: Mapping[Any, str]
) -> Node:
    """All are terms. `sides` has "left" or "right" for each that stands for a table."""
    plain = call("join", (left, right), options)
    text, operands = _Writer(sides).write(condition, 0)
    return Node(f"{plain.form.removesuffix(')')}, condition={text})", (*plain.operands, *operands))


class _Writer:
    def __init__(self, sides: Mapping[Any, str]) -> None:
        self._sides = sides
        self._written: dict[Node, tuple[str, list[Any]]] = {}

    def write(self, term: Any, depth: int) -> tuple[str, list[Any]]:
        """A form and its operands. An aggregate stays one of its whole column."""
        term = resolve(term)
        if side := next((side for each, side in self._sides.items() if each is term), None):
            return side, []
        if not isinstance(term, Node) or term.is_aggregate or depth > MAX_NESTING:
            return "{}", [term]
        if term not in self._written:
            self._written[term] = self._write_node(term, depth)
        return self._written[term]

    def _write_node(self, node: Node, depth: int) -> tuple[str, list[Any]]:
        expression = node.form.removeprefix(LET)
        parts = [self.write(operand, depth + 1) for operand in node.operands]
        if "$" in expression or all(text == "{}" for text, _ in parts):
            return "{}", [node]
        text = expression.format(*[text for text, _ in parts])
        return f"({text})", [operand for _, operands in parts for operand in operands]
