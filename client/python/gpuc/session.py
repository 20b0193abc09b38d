"""One socket to the daemon, for one process and one thread at a time, and the handles on it."""

from __future__ import annotations

import os
from _thread import allocate_lock
from collections.abc import Callable
from itertools import count

import _gpuc
from gpuc.errors import Error, is_loss
from gpuc.hints import Any, TypeVar
from gpuc.host import HostValue

Result = TypeVar("Result")

next_serial = count().__next__  # orders handles and nodes: none depends on a later one


class Engine:
    """What a connection's sessions share, so that the first to meet a loss tells the rest."""

    def __init__(self, owner: object) -> None:
        self.owner = owner  # the same for each engine that one connection reaches
        self.is_lost = False
        self._successors: list[Engine] = []

    def successor(self) -> Engine:
        """The same one for all the threads that ask at once."""
        self._successors.append(Engine(self.owner))
        return self._successors[0]


class Session:
    def __init__(
        self,
        engine: Engine,
        socket: str | None,
        space: str | None,
        device: str | None,
        start: bool,
        timeout: float | None,
    ) -> None:
        timeout_ms = 0 if timeout is None else max(round(min(timeout * 1000, 2**63)), 1)
        self._link, self.socket = _gpuc.connect(socket, space, device, start, timeout_ms)
        self.engine = engine
        self._lock = allocate_lock()
        self._releases: list[int] = []
        self._is_open = True
        self._pid = os.getpid()

    def is_inherited(self) -> bool:
        return self._pid != os.getpid()

    def is_usable(self) -> bool:
        return self._is_open and not self.engine.is_lost and self._pid == os.getpid()

    def call(self, function: Callable[..., Result], *args: Any) -> Result:
        try:
            with self._lock:
                return function(self._link, *args)
        except Error as error:
            if is_loss(error):
                self.engine.is_lost = True
            raise
        finally:
            if self._releases:
                self._send_releases()

    def upload(self, value: HostValue, device: str | None = None) -> Handle:
        handle = Handle(self, self.call(_gpuc.upload, value.kind, value.parts, device))
        handle.size_bytes = sum(memoryview(part.data).nbytes for part in value.parts)
        return handle

    def release(self, number: int) -> None:
        """Never waits for the lock: the garbage collector calls this from anywhere."""
        if self.is_usable():
            self._releases.append(number)
            self._send_releases()

    def close(self) -> None:
        if self._is_open and not self.is_inherited():
            self._is_open = False
            self.call(_gpuc.disconnect)

    def _send_releases(self) -> None:
        # Whoever holds the lock comes here on letting it go, so nothing is left waiting.
        while self._releases and self._lock.acquire(blocking=False):
            try:
                while self._releases:
                    _gpuc.release(self._link, self._releases.pop(), not self._releases)
            finally:
                self._lock.release()


class Handle:
    """A value on a device, which is freed with this object."""

    __slots__ = (
        "description",
        "is_behind_cut",
        "is_recorded",
        "name",
        "number",
        "reopened",
        "serial",
        "session",
        "size_bytes",
    )

    def __init__(
        self, session: Session, number: int, description: tuple[Any, ...] | None = None
    ) -> None:
        self.session = session
        self.number = number
        self.description = description
        self.size_bytes: int = description[-1] if description else 0
        self.serial = next_serial()
        self.name: str | None = None  # by which it is found after a fork, or on a new engine
        self.reopened: Handle | None = None  # what was found
        self.is_recorded = self.is_behind_cut = False  # see history.py

    def __del__(self) -> None:
        self.session.release(self.number)
