"""The nodes that one request has to compute, and their translation into one pipeline."""

from __future__ import annotations

from collections.abc import Container, Sequence
from itertools import chain
from sys import getrefcount

from gpuc.errors import HandleError
from gpuc.expression import Node
from gpuc.hints import Any
from gpuc.history import Record, resolve
from gpuc.session import Handle

MAX_CACHED_FORMS = 4096
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
_functions: dict[str, frozenset[str]] = {}


def functions_of(node: Node) -> frozenset[str]:
    """The names that its statement calls."""
    found = _functions.get(node.form)
    if found is None:
        if len(_functions) >= MAX_CACHED_FORMS:
            _functions.clear()
        heads = node.form.split("(")[:-1]
        names = {head[len(head.rstrip(_NAME_CHARACTERS)) :] for head in heads}
        found = _functions[node.form] = frozenset(names - {""})
    return found


def is_list(node: Node) -> bool:
    return node.form.startswith("let $ = [")


class Graph:
    """A snapshot, which another thread's keeping or dropping of values does not change."""

    def __init__(self, terms: Sequence[Any], through: Container[Node] = ()) -> None:
        """It ends at kept nodes, but for those in `through` and those whose engine is gone."""
        self.terms = terms
        self.steps: dict[Node, Sequence[Any]] = {}  # with their operands, which come earlier
        self.inputs: dict[Node, Handle] = {}
        steps, inputs = self.steps, self.inputs
        # No recursion, as a Python loop can make a chain of any length.
        stack: list[tuple[Node, Any]] = [(t, None) for t in reversed(terms) if type(t) is Node]
        while stack:
            node, operands = stack.pop()
            if operands is not None:
                steps[node] = operands
            elif node in steps or node in inputs:
                continue
            elif (kept := node.kept) and node not in through and kept.session.is_usable():
                inputs[node] = kept
            else:
                operands = _operands(node)
                stack.append((node, operands))
                stack += [(each, None) for each in reversed(operands) if isinstance(each, Node)]

    def shared(self) -> set[Node]:
        """The nodes that something outside the graph refers to: an Array, a Table or another node.
        Reference counts tell this at no cost to operators, and no result depends on the answer."""
        uses = self._count_uses()
        yardstick = [Node("", ())]  # in one container, as each node is, and used by nothing
        uses[yardstick[0]] = 0
        others = [getrefcount(node) - count for node, count in uses.items()]
        return {node for node, count in zip(uses, others, strict=True) if count > others[-1]}

    def superseded(self) -> set[Node]:
        """The kept nodes that only this graph still needs."""
        return self.inputs.keys() - self.shared() if self.inputs else set()

    def measure(self) -> int:
        """Corrects each step's estimate of its depth, and gives the greatest."""
        for node, operands in self.steps.items():
            if type(node) is Node:
                below = [e.depth for e in operands if type(e) is Node and e in self.steps]
                node.depth = 1 + max(below, default=0)
        return max([node.depth for node in self.steps if type(node) is Node], default=0)

    def width(self) -> int:
        """The most columns that a resident table among its operands has."""
        terms = [*self.inputs.values(), *chain.from_iterable(self.steps.values())]
        described = (each.description for each in terms if type(each) is Handle)
        return max((len(each[1]) for each in described if each), default=0)

    def functions(self) -> set[str]:
        return set().union(*map(functions_of, self.steps))

    def render(
        self, terms: Sequence[Any], last_line: str = "{}", prefix: str = "_", each: str = "{}"
    ) -> tuple[str, dict[str, Any]]:
        """A line for each step, and then `last_line` with the terms, each in the form `each`."""
        names: dict[Any, str] = {}
        bindings: dict[str, Any] = {}

        def name(term: Any) -> str:
            if isinstance(term, Node):
                if term in names:
                    return names[term]
                term = self.inputs[term]
            # Plain values are bound each time, so that the text does not depend on them.
            key = term if type(term) is Handle else len(names)
            bound = names.setdefault(key, f"{prefix}{len(names)}")
            bindings[bound] = term
            return bound

        lines = []
        for node, operands in self.steps.items():
            arguments = list(map(name, operands))
            result = names[node] = f"{prefix}{len(names)}"
            lines.append(node.form.replace("$", result).format(*arguments))
        lines.append(last_line.format(", ".join([each.format(name(term)) for term in terms])))
        return "\n".join(lines), bindings

    def _count_uses(self) -> dict[Node, int]:
        uses = dict.fromkeys([*self.inputs, *self.steps], 0)
        for operands in self.steps.values():
            for operand in operands:
                if isinstance(operand, Node):
                    uses[operand] += 1
        return uses


def _operands(node: Node) -> Sequence[Any]:
    operands = node.operands
    if type(node) is Record and node.is_cut:
        raise HandleError(
            "the value comes of a long chain of operations that was computed before a fork, or by "
            "an engine that is lost; give such a value a name with put()",
            "handle",
        )
    return tuple(map(resolve, operands)) if Record in map(type, operands) else operands
