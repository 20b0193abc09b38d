"""Sends a table's parts to the daemon as every core converts them."""

import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Lock

import _gpuc
from gpuc.errors import Error
from gpuc.files.table import FileTable, Rows
from gpuc.session import Session

MAX_THREADS = 16  # each holds a part, and more would only wait to send theirs


class DaemonError(Error):
    """A failure that is not the files' fault."""


def upload(
    table: FileTable,
    session: Session,
    name: str,
    append: bool,
    device: str | None,
    progress: Callable[[int], object],
) -> None:
    """`progress` hears how many of the files' bytes are done. Its last call comes before the name
    changes, so that it can still prevent that by raising."""
    n_threads = min(len(os.sched_getaffinity(0)), MAX_THREADS)
    sending: deque[Future[int]] = deque()
    writing = Lock()
    failures: list[DaemonError] = []  # the first, after which the load takes no writes
    first_row = done_bytes = 0

    def ask(request: Callable[..., None], *args: object) -> None:
        try:
            session.call(request, *args)
        except Error as error:
            raise DaemonError(str(error), error.status) from error

    def send(first_row: int, part: list[Rows]) -> int:
        rows = table.convert(part)
        with writing:
            if not failures:
                try:
                    ask(_gpuc.load_write, first_row, rows.kind, rows.parts)
                except DaemonError as error:
                    failures.append(error)
        return sum(each.piece.file_bytes for each in part)

    def finish_oldest() -> None:
        nonlocal done_bytes
        done_bytes += sending.popleft().result()
        if failures:
            raise failures[0]
        progress(done_bytes)

    ask(_gpuc.load_begin, name, append, device)
    with table.listing_refusals(), ThreadPoolExecutor(n_threads) as pool:
        for part in table.parts():
            sending.append(pool.submit(send, first_row, part))
            first_row += sum(each.piece.n_rows for each in part)
            if len(sending) > n_threads + n_threads // 2:
                finish_oldest()
        while sending:
            finish_oldest()
    ask(_gpuc.load_end, True)
