"""Points a lazy value's error at the line of Python that made the operation, in place of the line
of a pipeline that the user never saw."""

from __future__ import annotations

from collections.abc import Callable

from gpuc.errors import Error
from gpuc.expression import Node
from gpuc.graph import Graph, functions_of
from gpuc.hints import TYPE_CHECKING, Deferred

if TYPE_CHECKING:
    import linecache
else:
    linecache = Deferred("linecache")


def point_at_user(error: Error, graph: Graph, stored: Callable[[], set[str]]) -> None:
    """`stored` gives the stored functions that the graph calls."""
    message = str(error)
    place, _, rest = message.partition(": ")
    if place.startswith("line "):
        index = int(place.removeprefix("line ").partition(",")[0]) - 1
        cause = rest.rsplit("\n", 2)[0]  # without the quoted line and its caret
        steps = list(graph.steps)
        # The last line is the call that asked for the result, which the traceback shows.
        error.args = (_located(cause, steps[index]) if index < len(steps) else cause,)
    elif place.startswith("in ") and ", line " in place:
        # The daemon names only the innermost function, so any stored one may have led there.
        innermost = {place.removeprefix("in ").partition(",")[0]}
        suspects = innermost & graph.functions() or stored()
        calls = {_place(node) for node in graph.steps if functions_of(node) & suspects}
        if calls:
            lines = " or ".join(f"{file}, line {line}" for file, line in sorted(calls))
            error.args = (f"{lines}: {message}",)


def _located(cause: str, node: Node) -> str:
    file, line = _place(node)
    source = linecache.getline(file, line).strip()
    return f"{file}, line {line}: {cause}" + (f"\n  {source}" if source else "")


def _place(node: Node) -> tuple[str, int]:
    lines = (line for start, end, line in node.code.co_lines() if start <= node.offset < end)
    return node.code.co_filename, next(lines, None) or node.code.co_firstlineno
