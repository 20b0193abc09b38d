"""A gradient cannot pass through a kept value, which the daemon sees as an input. So the kept nodes
between a loss and its variables are written out again."""

from __future__ import annotations

from collections.abc import Sequence

from gpuc.errors import Error
from gpuc.expression import Node
from gpuc.graph import Graph, functions_of, is_list
from gpuc.hints import Any
from gpuc.history import MAX_RECORDS, Record, is_behind_cut, resolve
from gpuc.session import Handle


def open_paths(graph: Graph, stored: set[str]) -> Graph:
    """`stored` are the functions that may take the gradient of one argument for another."""
    through: set[Node] = set()
    checked: set[Node] = set()
    while graph.inputs:
        for node, operands in graph.steps.items():
            if node not in checked:
                checked.add(node)
                through |= _needed_by(node, operands, stored)
        if through.isdisjoint(graph.inputs):
            break
        graph = Graph(graph.terms, through)
    return graph


def _needed_by(node: Node, operands: Sequence[Any], stored: set[str]) -> set[Node]:
    functions = functions_of(node)
    if "grad" in functions:
        path = _between(operands[:1], _variables(operands[1:]))
        if path is None:
            raise Error(
                f"grad would go back through more than the last {MAX_RECORDS:,} operations, or "
                "through too many uploaded arrays; write the loop in a stored function",
                "limit",
            )
        return path
    if not functions.isdisjoint(stored):
        return _between(operands, _variables(operands)) or set()
    return set()


def _variables(operands: Sequence[Any]) -> set[Node | Handle]:
    terms = list(operands)
    for operand in operands:
        if isinstance(operand, Node) and is_list(operand):
            terms += map(resolve, operand.operands)
    return {term for term in terms if isinstance(term, Node | Handle)}


def _between(results: Sequence[Any], variables: set[Node | Handle]) -> set[Node] | None:
    """The nodes that lead from a variable to a result, or None if the way has been cut."""
    oldest = min([variable.serial for variable in variables], default=float("inf"))
    cut_off = min([v.serial for v in variables if is_behind_cut(v)], default=float("inf"))
    later: dict[Node, list[Any]] = {}
    stack = list(results)
    while stack:
        node = stack.pop()
        if isinstance(node, Node) and node.serial > oldest and node not in later:
            if type(node) is Record and node.is_cut and node.serial > cut_off:
                return None
            later[node] = [e for e in map(resolve, node.operands) if isinstance(e, Node | Handle)]
            stack += later[node]
    path: set[Node] = set()
    for node in sorted(later, key=lambda node: node.serial):
        if any(operand in path or operand in variables for operand in later[node]):
            path.add(node)
    return path
