"""Sends lazy values to be computed, and decides which results to keep for later ones.

A graph that is computed once is one request, and keeps nothing, so all of it fuses. A graph that
repeats earlier work, or carries on from a kept value that it replaces, first keeps the nodes that
the program can still reach. So does a chain that has grown too deep. Keeping never changes an
answer: if it fails, the graph is computed as it stands.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

import _gpuc
from gpuc.candidates import candidates
from gpuc.client import Client
from gpuc.errors import Error, is_loss
from gpuc.expression import MAX_DEPTH, Node
from gpuc.gradients import open_paths
from gpuc.graph import Graph
from gpuc.hints import Any
from gpuc.history import History, Trail
from gpuc.host import from_contents
from gpuc.info import Device, read_info
from gpuc.kept import KeptValues
from gpuc.parts import Contents
from gpuc.places import point_at_user
from gpuc.session import Handle, Result

KEPT_SHARE = 4  # kept values take at most a quarter of the smallest device's limit
ELEMENT_BYTES = 8  # the most, for an estimate from a shape alone
MAX_PINNED = 4  # kept values that only a chain's pending steps need
MAX_STATE_NODES = 16  # the latest of a chain, which carry it on
MAX_UNSTEADY_STEPS = 8192  # of a chain of stored calls; its text must stay within the limit
MAX_CACHED_ESTIMATES = 64


class Evaluator:
    def __init__(self, client: Client, kept: KeptValues) -> None:
        self._client = client
        self._kept = kept
        self._history = History()
        self._limit_bytes = 0
        self._built_in: set[str] = set()
        self._stored: set[str] = set()
        self._estimates: dict[tuple[Any, ...], list[int]] = {}

    def fetch(self, terms: Sequence[Any], last_line: str, computes: bool) -> list[Contents]:
        return self._send(self._client.fetch, terms, last_line, computes)

    def keep(
        self, terms: Sequence[Any], last_line: str = "{}", computes: bool = True, prefix: str = "_"
    ) -> list[Handle]:
        return self._send(self._client.keep, terms, last_line, computes, prefix)

    def explain(self, term: Any) -> str:
        return self._send(self._client.explain, [term], "{}", computes=False)

    def shorten(self, node: Node) -> None:
        """Computes a chain that has grown deep, or that holds on to many kept values."""
        if _is_put_off(node):
            return
        graph = Graph([node])
        if graph.measure() < MAX_DEPTH // 2 and len(graph.superseded()) < MAX_PINNED:
            return
        n_steps = len(graph.steps)
        # A request costs as much as its tables are wide, so it waits for as many steps.
        is_due = n_steps >= min(graph.width(), MAX_UNSTEADY_STEPS)
        for needs_room in (False, True) if is_due else ():
            self._keep_shared(graph, needs_room, freezes=n_steps >= MAX_UNSTEADY_STEPS)
            graph = Graph([node])
            if graph.measure() < MAX_DEPTH // 2:
                return
        # The next try comes when the chain is twice as long, so that all of them take linear time.
        _put_off(graph.steps, node.serial + n_steps)

    def _send(
        self,
        send: Callable[[str, dict[str, Any]], Result],
        terms: Sequence[Any],
        last_line: str,
        computes: bool,
        prefix: str = "_",
    ) -> Result:
        graph = Graph(terms)
        if computes and _is_reuse(graph):
            self._keep_shared(graph)
            graph = Graph(terms)
        stored = self._stored_in(graph) if graph.inputs else None
        if stored is not None:
            graph = open_paths(graph, stored)
        try:
            result = send(*graph.render(terms, last_line, prefix))
        except Error as error:
            raise self._explained(error, graph) from error.__cause__
        if stored is not None:
            self._built_in |= graph.functions() - self._stored
        if computes:
            for node in graph.steps:
                node.trail = node.trail or Trail()
        return result

    def _explained(self, error: Error, graph: Graph) -> Error:
        if error.status == "limit":  # a chain grows too long if an error stops it being shortened
            failures = (node.trail.failure for node in graph.steps if node.trail)
            first: Error | None = next(filter(None, failures), None)
            if first:
                return type(first)(str(first), first.status)
        point_at_user(error, graph, lambda: self._stored_in(graph))
        return error

    def _keep_shared(self, graph: Graph, needs_room: bool = False, freezes: bool = False) -> None:
        """With `needs_room`, a chain's latest nodes are kept whatever has been kept already. With
        `freezes`, so are the results of stored functions."""
        shared = graph.shared()
        stored = self._stored_in(graph)
        nodes = candidates(graph, shared, set() if freezes else stored)
        if needs_room:
            nodes = nodes[:MAX_STATE_NODES]
        else:
            nodes = [node for node in nodes if not (node.trail and node.trail.is_refused)]
        if not nodes:
            return
        graph = Graph(nodes)
        try:
            graph = open_paths(graph, stored)
            self._keep_fitting(graph, nodes, needs_room)
            self._built_in |= graph.functions() - self._stored
        except Error as error:
            if is_loss(error):
                raise
            self._refuse(nodes, self._explained(error, graph))

    def _keep_fitting(self, graph: Graph, nodes: list[Node], needs_room: bool) -> None:
        budget_bytes = self._device_limit() // KEPT_SHARE
        room_bytes = self._device_limit() if needs_room else budget_bytes - self._kept.size_bytes
        chosen = _fitting(nodes, self._estimate(graph, nodes), room_bytes)
        if chosen:
            handles = dict(zip(chosen, self._client.keep(*graph.render(chosen)), strict=True))
            self._history.record(graph.steps, max(budget_bytes, 1))
            chosen = _fitting(chosen, [each.size_bytes for each in handles.values()], room_bytes)
            for node in chosen:
                self._kept.add(node, handles[node])
        self._refuse(list(set(nodes) - set(chosen)), None)

    def _estimate(self, graph: Graph, nodes: list[Node]) -> list[int]:
        """Sizes in bytes, before any memory is taken. A loop asks the daemon only once."""
        text, bindings = graph.render(nodes, each="shape({})")
        inputs = (each for each in bindings.values() if type(each) is not float)
        key = (text, *[each.size_bytes if type(each) is Handle else each for each in inputs])
        sizes = self._estimates.get(key)
        if sizes is None:
            if len(self._estimates) >= MAX_CACHED_ESTIMATES:
                self._estimates.clear()
            shapes = self._client.fetch(text, bindings)
            sizes = self._estimates[key] = list(map(_most_bytes, shapes))
        return sizes

    def _refuse(self, nodes: list[Node], error: Error | None) -> None:
        failure = error and type(error)(str(error), error.status)  # a traceback would hold values
        for node in nodes:
            node.trail = node.trail or Trail()
            node.trail.is_refused, node.trail.failure = True, failure

    def _stored_in(self, graph: Graph) -> set[str]:
        """The stored functions and kernels that it calls."""
        functions = graph.functions()
        if functions - self._built_in - self._stored:
            names = map(read_info, self._client.ask(_gpuc.names))
            self._stored |= {
                i.name or "" for i in names if i.kind in ("pipeline", "kernel", "model")
            }
        return functions & self._stored

    def _device_limit(self) -> int:
        if not self._limit_bytes:
            devices = map(Device._make, self._client.ask(_gpuc.devices))
            self._limit_bytes = min(device.limit_bytes for device in devices)
        return self._limit_bytes


def _is_reuse(graph: Graph) -> bool:
    if any(node.trail for node in graph.steps):
        return True
    return bool(graph.inputs and graph.steps and graph.superseded())


def _put_off(nodes: Iterable[Node], next_try: int) -> None:
    for node in nodes:
        if type(node) is Node:
            node.trail = node.trail or Trail()
            node.trail.next_try, node.depth = next_try, 0


def _is_put_off(latest: Node) -> bool:
    """Whether its chain could not be shortened a while ago. This visits only what is new since."""
    new: set[Node] = set()
    next_try, stack = 0, [latest]
    while stack:
        node = stack.pop()
        if node.trail and node.trail.next_try:
            next_try = max(next_try, node.trail.next_try)
        elif node not in new:
            new.add(node)
            stack += [each for each in node.operands if type(each) is Node and not each.kept]
    if latest.serial < next_try:
        _put_off(new, next_try)
    return latest.serial < next_try


def _most_bytes(shape: Contents) -> int:
    size_bytes = ELEMENT_BYTES
    for size in memoryview(from_contents(*shape).parts[0].data).cast("q"):
        size_bytes *= size
    return size_bytes


def _fitting(nodes: list[Node], sizes: list[int], room_bytes: int) -> list[Node]:
    """The smallest that fit together, in their own order."""
    fits = set()
    for node, size_bytes in sorted(zip(nodes, sizes, strict=True), key=lambda pair: pair[1]):
        room_bytes -= size_bytes
        if room_bytes >= 0:
            fits.add(node)
    return [node for node in nodes if node in fits]
