"""A lost engine costs a connection one error, and its values that have no name."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import gpuc
from conftest import Daemon


def kill_engine(conn):
    pid = conn.stats()["engine_pid"]
    os.kill(pid, signal.SIGKILL)
    while Path(f"/proc/{pid}").exists():
        time.sleep(0.01)


@pytest.mark.parametrize(
    "first",
    [
        lambda conn, _: conn.eval("1"),
        lambda conn, _: conn.names(),
        lambda conn, _: conn.upload([1]),
        lambda _, x: (x + 1).get(),
    ],
)
def test_any_call_fails_once_and_then_every_socket_connects_again(own_daemon, first):
    conn = own_daemon.connect()
    x = conn.upload([1])
    busy = "let n = 0; for i in range(20000) { n = n + 1 }; n"
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(conn.eval, [busy] * 4)) == [20000] * 4
        kill_engine(conn)
        with pytest.raises(gpuc.DeviceError, match="the engine was killed"):
            first(conn, x)
        assert list(pool.map(conn.eval, [busy] * 4)) == [20000] * 4
    assert conn.upload([2]).item() == 2 and conn.stats()["engines_lost"] == 1
    with pytest.raises(gpuc.HandleError, match="had no name"):
        x.get()


def test_a_lost_device_costs_one_error(monkeypatch):
    monkeypatch.setenv("GPUC_MOCK_FAULT", "vanish:1")
    with Daemon("--device", "mock") as daemon, daemon.connect() as conn:
        conn.eval("x = arange(3)")
        with pytest.raises(gpuc.DeviceError, match="vanished"):
            conn.eval("x + 1")
        assert conn.upload([2]).item() == 2


def test_values_are_found_again_by_their_names(own_daemon):
    conn = own_daemon.connect()
    saved, unsaved = conn.put("saved", [1, 2]), conn.put("unsaved", [3])
    doubled = saved * 2
    conn.save("saved")
    for _ in range(2):
        assert [doubled.tolist() for _ in range(3)] == [[2, 4]] * 3
        kill_engine(conn)
        with pytest.raises(gpuc.DeviceError):
            doubled.get()
        assert (saved.tolist(), doubled.tolist()) == ([1, 2], [2, 4])
        with pytest.raises(gpuc.HandleError, match="put 'unsaved' again"):
            unsaved.get()
        conn["unsaved"] = [3, 3]
        with pytest.raises(gpuc.HandleError, match="another type or shape"):
            unsaved.get()
        conn["unsaved"] = [3]
        assert unsaved.item() == 3
