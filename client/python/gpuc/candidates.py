"""Which of a graph's nodes may have their results kept."""

from __future__ import annotations

from gpuc.expression import LET, Node
from gpuc.graph import Graph, functions_of, is_list
from gpuc.session import Handle

MAX_CANDIDATES = 1024

# A kept plain number would become an array, and stop taking the type of the array that it meets.
# A result is surely no plain number if it is made from an array, or by one of _MAKE_ARRAYS.
_MAKE_PLAIN = frozenset(("len", "shape"))
_MAKE_ARRAYS = frozenset(
    ("array", "zeros", "ones", "empty", "full", "arange", "linspace", "eye", "table")
) | {"rand", "randn", "randint"}


def candidates(graph: Graph, shared: set[Node], changing: set[str]) -> list[Node]:
    """The steps that can be used again, latest first. Nothing that depends on a call of one of the
    `changing` functions is among them."""
    arrays: set[Node] = set(graph.inputs)
    unsteady: set[Node] = set()
    for node, operands in graph.steps.items():
        functions = functions_of(node)
        nodes = [operand for operand in operands if isinstance(operand, Node)]
        if not (functions.isdisjoint(changing) and unsteady.isdisjoint(nodes)):
            unsteady.add(node)
        has_array = Handle in map(type, operands) or not arrays.isdisjoint(nodes)
        if functions & _MAKE_ARRAYS or (has_array and not functions & _MAKE_PLAIN):
            arrays.add(node)
    wanted, found = set(shared), []
    for node, operands in reversed(graph.steps.items()):
        if node not in wanted or type(node) is not Node or _is_kept(node):
            continue
        is_one_value = node.form.startswith(LET) and not is_list(node)
        if is_one_value and node in arrays and node not in unsteady:
            found.append(node)
        else:  # whatever uses it again will need its operands
            wanted.update(operand for operand in operands if isinstance(operand, Node))
    return found[:MAX_CANDIDATES]


def _is_kept(node: Node) -> bool:
    return node.kept is not None and node.kept.session.is_usable()
