"""One socket to the daemon, for one process and one thread at a time, and the handles on it."""

from __future__ import annotations

import os
from _thread import allocate_lock
from collections.abc import Callable

import _gpuc
from gpuc.errors import NoDaemonError
from gpuc.hints import Any, TypeVar
from gpuc.host import HostValue

Result = TypeVar("Result")


class Session:
    def __init__(
        self, socket: str | None, space: str | None, device: str | None, start: bool
    ) -> None:
        self._link, self.socket = _gpuc.connect(socket, space, device, start)
        self._lock = allocate_lock()
        self._releases: list[int] = []
        self._is_open = True
        self._pid = os.getpid()

    def is_inherited(self) -> bool:
        return self._pid != os.getpid()

    def is_usable(self) -> bool:
        return self._is_open and self._pid == os.getpid()

    def call(self, function: Callable[..., Result], *args: Any) -> Result:
        try:
            with self._lock:
                return function(self._link, *args)
        except NoDaemonError:
            self._is_open = False
            raise
        finally:
            if self._releases:
                self._send_releases()

    def upload(self, value: HostValue, device: str | None = None) -> Handle:
        return Handle(self, self.call(_gpuc.upload, value.kind, value.parts, device))

    def release(self, number: int) -> None:
        """Never waits for the lock: the garbage collector calls this from anywhere."""
        if self.is_usable():
            self._releases.append(number)
            self._send_releases()

    def close(self) -> None:
        if self.is_usable():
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

    __slots__ = ("description", "name", "number", "reopened", "session")

    def __init__(
        self, session: Session, number: int, description: tuple[Any, ...] | None = None
    ) -> None:
        self.session = session
        self.number = number
        self.description = description
        self.name: str | None = None  # by which a forked child can find the value
        self.reopened: Handle | None = None  # what it found

    def __del__(self) -> None:
        self.session.release(self.number)
