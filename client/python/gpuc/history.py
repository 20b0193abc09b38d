"""How kept values were made, for a gradient to go through them or to compute them again.

A kept node's operands are replaced by Records, which hold no kept value. So an earlier step of a
loop gives its memory back as soon as no value that is still to be computed needs it. The records
of a short chain last as long as its values; those of long ones are cut, oldest first.
"""

from __future__ import annotations

from _weakref import ref
from collections import deque
from collections.abc import Iterable

from gpuc.errors import Error
from gpuc.expression import MAX_DEPTH, Node
from gpuc.hints import Any
from gpuc.session import Handle

MAX_RECORDS = 20_000
MAX_UPLOAD_COST = MAX_RECORDS // 16  # so that a few large inputs cannot push out all the rest


class Trail:
    """What computing a node has shown."""

    __slots__ = ("failure", "is_refused", "next_try", "record")

    def __init__(self) -> None:
        self.record: Record | None = None
        self.is_refused = False  # it was too large to keep, or failed
        self.failure: Error | None = None
        self.next_try = 0  # the serial before which its chain is not shortened


class Record(Node):
    """A node's copy. Its `depth` counts all the steps that led to it."""

    __slots__ = ("is_behind_cut", "is_cut", "original")

    def __init__(self, node: Node) -> None:
        self.form, self.serial = node.form, node.serial
        self.code, self.offset = node.code, node.offset
        self.has_aggregate, self.is_aggregate = node.has_aggregate, node.is_aggregate
        self.has_window_call = node.has_window_call
        self.kept = self.trail = None
        self.operands = tuple([e.trail.record if type(e) is Node else e for e in node.operands])
        self.depth = 1 + max([e.depth for e in self.operands if type(e) is Record], default=0)
        self.original = ref(node)
        self.is_cut = self.is_behind_cut = False

    def cut(self) -> None:
        """Lets go of the operands, and marks all that led here."""
        stack = list(self.operands)
        self.is_cut, self.operands = True, ()
        self.has_aggregate = self.has_window_call = False
        while stack:
            term = stack.pop()
            if isinstance(term, Record | Handle) and not term.is_behind_cut:
                term.is_behind_cut = True
                stack += term.operands if isinstance(term, Record) else ()


def resolve(term: Any) -> Any:
    """The node that a record is of, while that lives: a value has one name in a pipeline."""
    return (term.original() or term) if type(term) is Record else term


def is_behind_cut(term: Node | Handle) -> bool:
    marked = term.trail and term.trail.record if type(term) is Node else term
    return isinstance(marked, Record | Handle) and marked.is_behind_cut


class History:
    def __init__(self) -> None:
        self._long: deque[tuple[ref[Record], int]] = deque()
        self._cost = 0

    def record(self, nodes: Iterable[Node], max_bytes: int) -> None:
        """Operands come first. Long chains' records hold about `max_bytes` of inputs at most."""
        for node in nodes:
            if type(node) is Record:
                continue
            trail = node.trail = node.trail or Trail()
            if trail.record is None:
                record = trail.record = Record(node)
                cost = 1 + min(_new_bytes(record) * MAX_RECORDS // max_bytes, MAX_UPLOAD_COST)
                if record.depth > MAX_DEPTH:
                    self._long.append((ref(record), cost))
                    self._cost += cost
        while self._cost > MAX_RECORDS and self._long:
            oldest, cost = self._long.popleft()
            self._cost -= cost
            if alive := oldest():
                alive.cut()


def _new_bytes(record: Record) -> int:
    total = 0
    for operand in record.operands:
        if type(operand) is Handle and not operand.is_recorded:
            operand.is_recorded = True
            total += operand.size_bytes
    return total
