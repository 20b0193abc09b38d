"""A worker's connection to its daemon, and what happens when that daemon is lost.

Dask recomputes the results of a worker that has died, but cannot be told that a living one has lost
them. So a worker ends with its daemon, and its replacement stays only if a daemon answers.
"""

import asyncio
import logging
import os
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from distributed import WorkerPlugin

from gpuc.connection import Connection, connect
from gpuc.errors import Error, HandleError, NoDaemonError, is_loss

DAEMON_WAIT_S = 3  # for a service manager to restart it; tasks sent to the worker wait too
RETRY_S = 0.1

_logger = logging.getLogger(__name__)
_import_id = uuid.uuid4()


class _Link:
    """One for each process, whose threads share it."""

    def __init__(self) -> None:
        self.options: dict[str, Any] = {}
        self.ends_with_daemon = False
        self._connection: Connection | None = None
        self._lock = threading.Lock()

    def connection(self) -> Connection:
        with self._lock:
            if self._connection is None:
                self._connection = connect(**self.options)
            return self._connection


_link = _Link()


def connection() -> Connection:
    """In a task, the connection that holds this worker's partitions."""
    return _link.connection()


def attach(client: Any, **options: Any) -> None:
    """Connects each of a Client's workers, and any that join later, to its own machine's daemon.
    The options are those of gpuc.connect. A worker that is connected already stays as it is."""
    client.run(_connect, options)  # so that a missing daemon is the caller's error
    client.register_plugin(_Plugin(options), name="gpuc")


def _connect(options: dict[str, Any]) -> None:
    _link.options = options
    connection()


class _Plugin(WorkerPlugin):  # type: ignore[misc]
    def __init__(self, options: dict[str, Any]) -> None:
        self._options = options
        self._client_process = _this_process()

    async def setup(self, worker: Any) -> None:
        """A worker that is joining runs no task until this returns."""
        _link.ends_with_daemon = self._client_process != _this_process()
        try:
            await self._wait_for_daemon()
        except NoDaemonError as error:
            _logger.critical("This worker is leaving, as it has no gpuc daemon: %s", error)
            await worker.close(reason="gpuc-no-daemon")

    async def _wait_for_daemon(self) -> None:
        deadline = time.monotonic() + DAEMON_WAIT_S
        while True:
            try:
                return await asyncio.to_thread(_connect, self._options)
            except NoDaemonError:
                if time.monotonic() > deadline:
                    raise
            await asyncio.sleep(RETRY_S)


def _this_process() -> tuple[uuid.UUID, int]:
    return _import_id, os.getpid()


@contextmanager
def ending_with_daemon() -> Iterator[None]:
    """Surrounds each use of a partition. The exit is abrupt because an orderly one would first
    report the error to Dask, which would fail the job."""
    try:
        yield
    except Error as error:
        # Another task may have met the loss itself, and left the connection to recover.
        was_lost = isinstance(error, HandleError) and connection()._client.has_reconnected
        if _link.ends_with_daemon and (is_loss(error) or was_lost):
            _logger.critical("This worker is ending, as its gpuc partitions are lost: %s", error)
            os._exit(1)
        raise
