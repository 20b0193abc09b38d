"""Sends a table's parts to the daemon as every core converts them."""

import os
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing

import _gpuc
from gpuc.errors import Error
from gpuc.files.table import FileTable, Rows
from gpuc.host import HostTable
from gpuc.session import Session

MAX_THREADS = 16  # each holds a part, and more would only wait for theirs to be sent
NICENESS = 5  # of those threads, since the sending that they wait for needs cores too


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

    def ask(request: Callable[..., None], *args: object) -> None:
        try:
            session.call(request, *args)
        except Error as error:
            raise DaemonError(str(error), error.status) from error

    first_row = done_bytes = 0
    ask(_gpuc.load_begin, name, append, device)
    with table.listing_refusals(), closing(_converted(table)) as parts:
        for part, rows in parts:
            ask(_gpuc.load_write, first_row, rows.kind, rows.parts)
            first_row += rows.num_rows
            done_bytes += sum(each.piece.file_bytes for each in part)
            progress(done_bytes)
    ask(_gpuc.load_end, True)


def _converted(table: FileTable) -> Generator[tuple[list[Rows], HostTable], None, None]:
    """In order, with a part ahead for each thread."""
    n_threads = min(len(os.sched_getaffinity(0)), MAX_THREADS)
    ahead: deque[tuple[list[Rows], Future[HostTable]]] = deque()

    def take_oldest() -> tuple[list[Rows], HostTable]:
        part, future = ahead.popleft()
        return part, future.result()

    with ThreadPoolExecutor(n_threads, initializer=os.nice, initargs=(NICENESS,)) as pool:
        for part in table.parts():
            ahead.append((part, pool.submit(table.convert, part)))
            if len(ahead) > n_threads:
                yield take_oldest()
        while ahead:
            yield take_oldest()
