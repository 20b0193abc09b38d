"""Listing and cancelling requests, and deadlines."""

import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

import gpuc

ENDLESS = "while true { w = w + x }"


def test_a_thread_lists_and_cancels_another_that_holds_the_arrays(conn):
    conn.eval("w = 1")
    x = conn.upload([1, 2])
    with ThreadPoolExecutor() as pool:
        looping = pool.submit(conn.eval, ENDLESS, x=x)
        while not (jobs := conn.jobs()):
            assert not looping.done()
        (job,) = jobs
        seen = conn.get("w")
        conn.cancel(job)
        with pytest.raises(gpuc.AbortedError, match="changed no name"):
            looping.result()
    assert (job.text, job.kind, job.uid, job.pid) == (ENDLESS, "run", os.getuid(), os.getpid())
    assert (seen, conn.get("w"), x.sum().get(), conn.jobs()) == (1, 1, 3, [])
    with pytest.raises(gpuc.NotFoundError):
        conn.cancel(job.id)


def test_a_timeout_ends_a_request_and_survives_pickling(conn, daemon):
    conn.eval("w = 1")
    with gpuc.connect(daemon.socket, timeout=0.01) as timed:
        with pytest.raises(gpuc.DeadlineError, match=r"0\.01 s"):
            timed.eval(ENDLESS, x=1)
        with pickle.loads(pickle.dumps(timed)) as copy, pytest.raises(TimeoutError):
            copy.eval(ENDLESS, x=1)
    assert conn.get("w") == 1


@pytest.mark.parametrize("timeout", [0, -1, float("nan")])
def test_a_timeout_is_positive(daemon, timeout):
    with pytest.raises(ValueError, match="above 0"):
        gpuc.connect(daemon.socket, timeout=timeout)
