"""What changing a value in place needs to know: whether the result fits the object, and whether
anything will see the change.

Only the daemon knows how types and shapes combine. Its answers are remembered, so that a loop of
operators asks in its first turn only.
"""

from __future__ import annotations

import sys

from gpuc.expression import AGGREGATES, LET, Node
from gpuc.hints import TYPE_CHECKING, Any, Deferred, TypeAlias
from gpuc.history import Record
from gpuc.session import Handle

if TYPE_CHECKING:
    import warnings
else:
    warnings = Deferred("warnings")

Layout: TypeAlias = tuple[str, tuple[int, ...]]  # a type and a shape

MAX_REMEMBERED = 4096
# The functions whose results' sizes do not depend on the elements of their arguments.
_REGULAR_FUNCTIONS = AGGREGATES | {
    *("add", "subtract", "multiply", "divide", "power", "negative", "minimum", "maximum", "matmul"),
    *("abs", "absolute", "sign", "square", "sqrt", "exp", "log", "sin", "cos", "tanh", "dot"),
    *("where", "clip", "cast", "copy", "transpose", "reshape", "cumsum"),
}
_KINDS = ("bool", "u", "i", "f")  # in NumPy's "same_kind" rule, each casts to those after it
_remembered: dict[tuple[Any, ...], Layout] = {}


def fits(result: Layout, target: Layout) -> bool:
    """Whether NumPy would store such a result in such an array."""
    if result[1] != target[1]:
        return False
    kinds = [name.replace("bf", "f").rstrip("0123456789") for name in (result[0], target[0])]
    if not all(kind in _KINDS for kind in kinds):
        return result[0] == target[0]
    return _KINDS.index(kinds[0]) <= _KINDS.index(kinds[1])


def layout(array: Any) -> Layout:
    """The type and shape of an Array."""
    stack = [array._term]
    while stack:  # no recursion, as a Python loop can make a chain of any length
        term = stack.pop()
        if type(term) is not Node or hasattr(term, "layout"):
            continue
        if (kept := term.kept) and kept.description:
            term.layout = _known(array, kept), True
            continue
        operands = term.operands if _is_regular(term) else ()
        if waiting := [o for o in operands if type(o) is Node and not hasattr(o, "layout")]:
            stack += [term, *waiting]
        else:
            found = _recall(array, term) if operands else _ask(array, term)
            term.layout = found, bool(found[1]) or any(map(_is_array, operands))
    return _known(array, array._term)


def _is_array(term: Any) -> bool:
    """Surely, and not a plain number such as `len` gives, which takes the type that it meets."""
    return bool(term.layout[1]) if type(term) is Node else type(term) is Handle


def _known(array: Any, term: Any) -> Layout:
    if type(term) is Node:
        found: Layout = term.layout[0]
        return found
    field = type(array)(array.connection, term).info().fields[0]
    return field.type, field.shape


def _ask(array: Any, node: Node) -> Layout:
    field = type(array)(array.connection, node)._outline().fields[0]
    return field.type, field.shape[1:]


def _is_regular(node: Node) -> bool:
    """Whether its operands are arrays and plain values, whose layouts may settle its own."""
    if Record in map(type, node.operands):
        return False
    function, is_call, _ = node.form.removeprefix(LET).partition("(")
    if is_call:
        return function in _REGULAR_FUNCTIONS
    is_of_table_or_results = any(type(o) is str for o in node.operands) or "}_" in function
    return not is_of_table_or_results


def _recall(array: Any, node: Node) -> Layout:
    is_operator = "(" not in node.form and "[" not in node.form
    if "; $[" in node.form:  # an assignment to some elements
        return _known(array, node.operands[0])
    key: list[Any] = [node.form]
    for position, operand in enumerate(node.operands):
        if type(operand) is float or (type(operand) is int and is_operator):
            key.append(type(operand))
        elif operand is None or isinstance(operand, int | str | tuple):
            key.append((type(operand), operand))
        else:
            key.append(known := _known(array, operand))
            may_give_sizes = position and not is_operator and _may_give_sizes(node, known)
            if may_give_sizes or not _is_array(operand):
                return _ask(array, node)
    if not (found := _remembered.get(tuple(key))):
        if len(_remembered) >= MAX_REMEMBERED:
            _remembered.clear()
        found = _remembered[tuple(key)] = _ask(array, node)
    return found


def _may_give_sizes(node: Node, operand: Layout) -> bool:
    """As a mask does in an index, and integers do as a slice's bound, an axis or a shape."""
    return operand[0][0] in "iu" or (operand[0] == "bool" and "[" in node.form)


class _Probe:
    """Counts the references to an object that only the running statement holds."""

    in_statement = in_method = 0

    def __setitem__(self, index: int, value: int) -> None:
        _Probe.in_statement = sys.getrefcount(self)

    def method(self) -> None:
        _Probe.in_method = sys.getrefcount(self)


_Probe()[0] = 0
_Probe().method()
UNHELD_IN_STATEMENT, UNHELD_IN_METHOD = _Probe.in_statement, _Probe.in_method


def warn_if_lost(value: object) -> None:
    """For a method that changes `value`, and has found no other reference to it. From Python 3.14,
    that of a local variable may not be counted."""
    if not any(each is value for each in sys._getframe(2).f_locals.values()):
        warnings.warn(
            "this changes a temporary value, and is lost: gpuc has no shared views. Write "
            "m[i, j] = v for m[i][j] = v, or name the part, change it and assign it back",
            stacklevel=3,
        )


def warn_of_rebinding(symbol: str, result: Layout, target: Layout) -> None:
    new, old = (f"{name}{list(shape)}" for name, shape in (result, target))
    warnings.warn(
        f"{symbol}= gives {new}, which does not fit in {old}, so it makes a new array and other "
        f"references keep the old one. Write x = x {symbol} y to say so",
        stacklevel=3,
    )
