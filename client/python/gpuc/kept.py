"""The lazy values whose results one connection keeps, and which nodes may be among them."""

from __future__ import annotations

from _weakref import ref

from gpuc.expression import LET, MAX_DEPTH, Node
from gpuc.graph import Graph, functions_of, is_list
from gpuc.session import Handle, next_serial

MAX_CANDIDATES = 1024

# A kept plain number would become an array, and stop taking the type of the array that it meets.
# A result is surely no plain number if it is made from an array, or by one of _MAKE_ARRAYS.
_MAKE_PLAIN = frozenset(("len", "shape"))
_MAKE_ARRAYS = frozenset(
    ("array", "zeros", "ones", "empty", "full", "arange", "linspace", "eye", "table")
) | {"rand", "randn", "randint"}


class KeptValues:
    """A result is freed with its node."""

    def __init__(self) -> None:
        self._sizes: dict[ref[Node], int] = {}
        self.size_bytes = 0

    def add(self, node: Node, handle: Handle) -> None:
        """The node has been recorded."""
        self._remove(ref(node))
        self._sizes[ref(node, self._remove)] = handle.size_bytes
        self.size_bytes += handle.size_bytes
        node.kept = handle
        if operands := node.trail.record.operands:
            node.operands = operands
        Node.last_keep = next_serial()

    def drop_replaceable(self) -> bool:
        """Frees the results of short chains, which can be computed again. Says if it did."""
        nodes = [node for each in list(self._sizes) if (node := each())]
        short = [node for node in nodes if node.trail.record.depth <= MAX_DEPTH]
        for node in short:
            self._remove(ref(node))
            node.kept, node.trail.is_refused = None, True
        return bool(short)

    def _remove(self, node: ref[Node]) -> None:
        size_bytes = self._sizes.pop(node, 0)
        self.size_bytes -= size_bytes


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
