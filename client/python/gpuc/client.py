"""Sends requests for a Connection, on sessions that it opens as they are needed.

A request is abandoned by closing its socket, which also frees that socket's handles.
So all Arrays and Tables share one lasting session, and a request that involves none of them borrows
a session from a pool. Ctrl-C closes that one, and threads do not wait for each other.

The request that meets the loss of the engine fails and is never repeated, as it may have taken
effect. It retires every session, so the next request of any thread connects again.
"""

from __future__ import annotations

import os
from _thread import LockType, allocate_lock
from collections.abc import Callable

import _gpuc
from gpuc.errors import Error, HandleError, NoDaemonError, NotFoundError, OutOfMemoryError
from gpuc.floats import MAX_REQUEST_FLOATS, Floats
from gpuc.hints import Any
from gpuc.host import HostValue, to_host
from gpuc.parts import Contents
from gpuc.session import Engine, Handle, Result, Session


class Client:
    def __init__(
        self,
        options: tuple[str | None, str | None, str | None, bool, float | None],
        make_room: Callable[[], bool],
    ) -> None:
        """`make_room` frees the device memory that can be spared, and says if there was any."""
        self.options = options
        self.has_reconnected = False
        self._make_room = make_room
        self._engine = Engine(owner=object())
        self._idle = [Session(self._engine, *options)]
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
        return self.ask_aside(function, *args)

    def ask_aside(self, function: Callable[..., Result], *args: Any) -> Result:
        """On a session that no other thread is using."""
        return self._on_borrowed(Session.call, function, *args)

    def upload(self, value: HostValue, device: str | None = None) -> Handle:
        return self._with_room(self._lasting_session().upload, value, device)

    def append(self, name: str, rows: HostValue) -> None:
        self._with_room(self.ask_aside, _append, name, rows)

    def fetch(self, text: str, bindings: dict[str, Any]) -> list[Contents]:
        return self._with_room(self._request, _gpuc.fetch, text, bindings)

    def explain(self, text: str, bindings: dict[str, Any]) -> str:
        return self._request(_gpuc.explain, text, bindings)

    def keep(self, text: str, bindings: dict[str, Any]) -> list[Handle]:
        session = self._lasting_session()
        results = self._with_room(self._send, session, _gpuc.keep, text, bindings)
        return [Handle(session, *each) for each in results]

    def open(self, name: str) -> Handle:
        (handle,) = self.keep(name, {})
        handle.name = name
        return handle

    def _with_room(self, send: Callable[..., Result], *args: Any) -> Result:
        """A request that the daemon refused has changed nothing, so it can be sent again."""
        try:
            return send(*args)
        except OutOfMemoryError:
            if not self._make_room():
                raise
        self.ask(_gpuc.counters)  # waits for the releases, which another socket could overtake
        return send(*args)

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
        """The value of another session, found again by its name."""
        is_inherited = handle.session.is_inherited()
        if not is_inherited and handle.session.engine.owner is not self._engine.owner:
            raise HandleError("the value is of another connection", "handle")
        if handle.name is None:
            cause = (
                "was made before a fork; a child can use only those with a name"
                if is_inherited
                else "had no name, and was lost with its engine; upload or compute it again"
            )
            raise HandleError(f"the value {cause}", "handle")
        if handle.reopened is None or handle.reopened.session is not self._lasting:
            found = self.open(handle.name) if is_inherited else self._recover(handle, handle.name)
            handle.reopened = found
        return handle.reopened

    def _recover(self, lost: Handle, name: str) -> Handle:
        try:
            found = self.open(name)
        except NotFoundError as error:
            message = f"the value was lost with its engine; put '{name}' again to use it"
            raise HandleError(message, "handle") from error
        if lost.description and found.description and lost.description[:2] != found.description[:2]:
            raise HandleError(
                f"the value was lost with its engine, and '{name}' has another type or shape; "
                f"take conn['{name}'] again",
                "handle",
            )
        return found

    def _lasting_session(self) -> Session:
        """A new one after a fork, or once the engine has been lost."""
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
        engine = self._engine
        if engine.is_lost:
            engine = self._engine = engine.successor()
            self.has_reconnected = True
        try:
            return Session(engine, self.socket, *self.options[1:])
        except NoDaemonError:
            session = Session(engine, *self.options)
            self.socket = session.socket
            return session


def _append(link: Any, name: str, rows: HostValue) -> None:
    _gpuc.load_begin(link, name, True, None)
    is_written = False
    try:
        _gpuc.load_write(link, 0, rows.kind, rows.parts)
        is_written = True
    finally:
        _gpuc.load_end(link, is_written)
