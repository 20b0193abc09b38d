"""The lazy values whose results one connection keeps."""

from __future__ import annotations

from _weakref import ref

from gpuc.expression import MAX_DEPTH, Node
from gpuc.session import Handle, next_serial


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
