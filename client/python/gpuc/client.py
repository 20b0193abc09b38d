"""Sends requests for a Connection, on sessions that it opens as they are needed.

The daemon abandons a request only when its socket closes, which also frees that socket's handles.
So all Arrays and Tables share one lasting session, and a request that involves none of them borrows
a session from a pool. Ctrl-C closes that one, and threads do not wait for each other.
"""

from __future__ import annotations

import os
from _thread import LockType, allocate_lock
from collections.abc import Callable

import _gpuc
from gpuc.errors import Error, HandleError, NoDaemonError
from gpuc.floats import MAX_REQUEST_FLOATS, Floats
from gpuc.hints import Any
from gpuc.host import HostValue, to_host
from gpuc.parts import Contents
from gpuc.session import Handle, Result, Session


class Client:
    def __init__(
        self, socket: str | None, space: str | None, device: str | None, start: bool
    ) -> None:
        self.options = (socket, space, device, start)
        self._idle = [Session(*self.options)]
        self.socket = self._idle[0].socket
        self._lasting: Session | None = None
        self._locks: dict[int, LockType] = {}  # one for each process, as a fork may copy it held
        self._is_closed = False

    def close(self) -> None:
        self._is_closed = True
        self._idle.clear()
        if self._lasting:
            self._lasting.close()

    def ask(self, function: Callable[..., Result], *args: Any) -> Result:
        """On the lasting session if there is one, so that the answer follows its releases."""
        if self._lasting:
            return self._lasting_session().call(function, *args)
        return self._on_borrowed(Session.call, function, *args)

    def upload(self, value: HostValue, device: str | None = None) -> Handle:
        return self._lasting_session().upload(value, device)

    def fetch(self, text: str, bindings: dict[str, Any]) -> list[Contents]:
        return self._request(_gpuc.fetch, text, bindings)

    def explain(self, text: str, bindings: dict[str, Any]) -> str:
        return self._request(_gpuc.explain, text, bindings)

    def keep(self, text: str, bindings: dict[str, Any]) -> list[Handle]:
        session = self._lasting_session()
        return [Handle(session, *each) for each in self._send(session, _gpuc.keep, text, bindings)]

    def open(self, name: str) -> Handle:
        (handle,) = self.keep(name, {})
        handle.name = name
        return handle

    def _request(
        self, function: Callable[..., Result], text: str, bindings: dict[str, Any]
    ) -> Result:
        """Each binding is a plain value, a Handle, or a HostValue to upload for this request."""
        if not bindings:
            return self._on_borrowed(Session.call, function, text, bindings, bindings)
        if Handle in map(type, bindings.values()):
            return self._send(self._lasting_session(), function, text, bindings)
        return self._on_borrowed(self._send, function, text, bindings)

    def _on_borrowed(
        self, send: Callable[..., Any], function: Callable[..., Result], *args: Any
    ) -> Result:
        session = self._borrow()
        try:
            result: Result = send(session, function, *args)
            return result
        except NoDaemonError:
            self._idle.clear()  # so that the next request does not find the same
            raise
        except BaseException as error:
            if not isinstance(error, Error):  # as from a signal's handler
                session.close()
            raise
        finally:
            if not self._is_closed:
                self._idle.append(session)

    def _send(
        self, session: Session, function: Callable[..., Result], text: str, bindings: dict[str, Any]
    ) -> Result:
        plain, numbers, uploads = {}, {}, []
        n_floats = 0
        for name, value in bindings.items():
            if type(value) is Floats:
                n_floats += len(value)
                value = list(value) if n_floats <= MAX_REQUEST_FLOATS else to_host(value)
            if type(value) is Handle:
                numbers[name] = (value if value.session is session else self._adopt(value)).number
            elif isinstance(value, HostValue):
                uploads.append(session.upload(value))
                numbers[name] = uploads[-1].number
            else:
                plain[name] = value
        return session.call(function, text, plain, numbers)

    def _adopt(self, handle: Handle) -> Handle:
        if not handle.session.is_inherited():
            raise HandleError("the value is of another connection, or its daemon is gone", "handle")
        if handle.name is None:
            raise HandleError(
                "the value was made before a fork; a child can use only those with a name", "handle"
            )
        if handle.reopened is None or handle.reopened.session.is_inherited():
            handle.reopened = self.open(handle.name)
        return handle.reopened

    def _lasting_session(self) -> Session:
        """A new one after a fork, or once the daemon has been lost."""
        if self._lasting and self._lasting.is_usable():
            return self._lasting
        with self._locks.setdefault(os.getpid(), allocate_lock()):
            if not (self._lasting and self._lasting.is_usable()):
                self._lasting = self._borrow()
            return self._lasting

    def _borrow(self) -> Session:
        if self._is_closed:
            raise ValueError("the connection is closed")
        try:
            while not (session := self._idle.pop()).is_usable():
                pass
        except IndexError:
            return self._open()
        return session

    def _open(self) -> Session:
        """To the daemon that was found first, if it still answers."""
        try:
            return Session(self.socket, *self.options[1:])
        except NoDaemonError:
            session = Session(*self.options)
            self.socket = session.socket
            return session
