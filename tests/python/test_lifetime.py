"""Handles, threads, forks, signals and daemons that end."""

import multiprocessing
import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gpuc

ENDLESS = "for i in range(1000000000000) { n = n + 1 }"


def interrupt_soon():
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()


def test_memory_is_freed_with_its_object(own_daemon):
    conn = own_daemon.connect()
    x = conn.upload(np.ones(100_000))
    lazy = x + 1
    del x
    assert conn.stats()["bytes_resident"] >= 800_000 and lazy.sum().get() == 200_000
    del lazy
    conn.eval("x + 1", x=np.ones(100_000))
    conn.eval("let waits_for_the_release = 0")
    assert (conn.stats()["handles"], conn.stats()["bytes_resident"]) == (0, 0)


def test_threads_share_a_connection_and_its_arrays(conn):
    x = conn.put("x", np.arange(1000))
    conn.eval("n = 0")

    def work(k):
        conn.eval("n = n + 1")
        return (x * conn.upload([k])).compute().sum().get()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(200))) == [499_500 * k for k in range(200)]
    assert conn.get("n") == 200


inherited = {}


def in_child(k):
    conn = inherited["named"].connection
    with pytest.raises(gpuc.HandleError, match="before a fork"):
        inherited["unnamed"].get()
    return (inherited["named"] * k).sum().get() + conn.eval("sum(x)")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_pool_uses_the_parents_names_and_leaves_its_values(conn):
    inherited.update(named=conn.put("x", [1, 2]), unnamed=conn.upload([5]))
    with multiprocessing.get_context("fork").Pool(3) as pool:
        assert pool.map(in_child, range(12)) == [3 * k + 3 for k in range(12)]
    assert inherited.pop("unnamed").item() == 5
    inherited.clear()


def test_a_connection_pickles_and_a_value_does_not(conn):
    x = conn.put("x", [4])
    assert pickle.loads(pickle.dumps(conn)).get("x").tolist() == [4]
    with pytest.raises(TypeError, match="its name"):
        pickle.dumps(x)


def test_ctrl_c_abandons_a_pipeline_and_loses_nothing(conn):
    # The signal comes from another thread, so this also shows that the wait releases the GIL.
    conn.put("n", np.zeros(4))
    kept = conn.upload([3])
    interrupt_soon()
    with pytest.raises(KeyboardInterrupt):
        conn.eval(ENDLESS)
    assert conn.eval("sum(n)") == 0 and kept.item() == 3


def test_ctrl_c_ends_each_wait_behind_a_request_that_carries_on(daemon):
    with daemon.connect() as conn:
        x = conn.upload([1])
        for work in (lambda: conn.eval(f"let n = x; {ENDLESS}; n", x=x), x.get):
            interrupt_soon()
            with pytest.raises(KeyboardInterrupt):
                work()
        assert conn.eval("1") == 1
    with pytest.raises(ValueError, match="closed"):
        conn.eval("1")


def test_values_of_another_connection_or_an_earlier_daemon_are_refused(own_daemon):
    conn = own_daemon.connect()
    x, unnamed = conn.put("x", [1]), conn.upload([2])
    with pytest.raises(gpuc.HandleError):
        (own_daemon.connect().upload([1]) + x).get()
    conn.save("x")
    own_daemon.stop()
    with pytest.raises(ConnectionError):
        x.get()
    own_daemon.start()
    assert conn.get("x").tolist() == x.tolist() == [1]
    with pytest.raises(gpuc.HandleError):
        unnamed.get()
