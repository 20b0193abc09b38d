"""Calls of a @batch function from several connections."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pytest

import gpuc
from conftest import Daemon

WIDTH = 6  # also one caller's length, which must not make the width look padded
VECTORS = np.arange(20 * WIDTH, dtype=np.float32).reshape(20, WIDTH)
EMBED = """
@batch(pad=0)
fn embed(ids, scale=1) {
    let tokens = vectors[ids] * (ids != 0)[:, :, null] * scale
    tokens, sum(tokens, axis=1), table(most=max(ids, axis=1))
}
"""
# A call with a negative number lasts until it is cancelled.
GATED = """
@batch(pad=0) @device("mock0")
fn f(x) {
    let n = min(x)
    while n < 0 { n = n * 1 }
    vectors[x]
}
"""


@pytest.fixture
def slow_daemon(monkeypatch):
    monkeypatch.setenv("GPUC_MOCK_FAULT", "stall:0:1")
    with Daemon("--device", "mock") as daemon:
        yield daemon


def check_embed(conn, ids, scale):
    tokens, sums, table = conn.eval("embed(ids, scale=s)", ids=ids, s=scale)
    expected = VECTORS[ids] * scale
    np.testing.assert_array_equal(tokens, expected)
    np.testing.assert_array_equal(sums, expected.sum(axis=1))
    np.testing.assert_array_equal(table["most"], ids.max(axis=1))


def call_until(daemon, call, is_enough):
    """Has eight connections repeat `call(conn, number)`, and gives the counters."""

    def repeat(number):
        with daemon.connect() as conn:
            for _ in range(2000):
                call(conn, number)
                if is_enough(conn.stats()):
                    return

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(repeat, range(8)))
    with daemon.connect() as conn:
        return conn.stats()


def test_each_caller_gets_its_own_rows_at_its_own_length(slow_daemon):
    with slow_daemon.connect() as conn:
        conn.put("vectors", VECTORS)
        conn.run(EMBED)
    random = np.random.default_rng(1)
    ids = [random.integers(1, 20, (1 + number % 3, 1 + number)) for number in range(8)]

    def padded(stats):  # no two lengths are equal
        return stats["calls_batched"] - stats["batches"] > 40

    assert padded(call_until(slow_daemon, lambda c, n: check_embed(c, ids[n], 1 + n % 2), padded))


@pytest.mark.parametrize("body", ["x[:, ::2] + 0", "sum(x)", "concatenate([x, x])", "x[:, 1:] * 2"])
def test_results_that_cannot_be_split_are_still_right(slow_daemon, body):
    with slow_daemon.connect() as conn:
        conn.run(f"@batch(pad=-1) fn f(x) {{ {body} }}")
        inputs = [np.arange(2 + number)[None] for number in range(8)]
        expected = [conn.eval(body, x=x) for x in inputs]

    def call(conn, number):
        np.testing.assert_array_equal(conn.eval("f(x)", x=inputs[number]), expected[number])

    call_until(slow_daemon, call, lambda stats: stats["requests"] > 400)


class Gate:
    """Holds calls of f in its queue, behind one that never ends."""

    def __init__(self, daemon, stack):
        self._daemon, self._stack = daemon, stack
        self.conn = stack.enter_context(daemon.connect())
        self._pool = stack.enter_context(ThreadPoolExecutor(8))
        self.conn.put("vectors", VECTORS)
        self.conn.run(GATED)
        self.ids = []
        self.call([[-1]])

    def _await(self, find):
        deadline = time.monotonic() + 60
        while not (found := find(self.conn.jobs())):
            assert time.monotonic() < deadline
            time.sleep(0.005)
        return found

    def call(self, x, lazily=False):
        conn, x = self._stack.enter_context(self._daemon.connect()), np.array(x)
        work = (lambda: conn.call("f", x).numpy()) if lazily else (lambda: conn.eval("f(x)", x=x))
        future = self._pool.submit(work)
        blocker = self.ids[0] if self.ids else 0
        self.ids += self._await(
            lambda jobs: [
                job.id
                for job in jobs
                if job.kind == "run" and job.id not in self.ids and (job.blocker or 0) == blocker
            ]
        )
        return future

    def open(self):
        self.conn.cancel(self.ids[0])

    def await_batch(self):
        self._await(lambda jobs: any(job.blocker == self.ids[1] for job in jobs))


@pytest.fixture
def gate(own_daemon):
    with ExitStack() as stack:
        gate = Gate(own_daemon, stack)
        yield gate
        for job in gate.conn.jobs():
            if job.kind == "run":
                gate.conn.cancel(job.id)


@pytest.mark.parametrize("lazily", [False, True])
def test_waiting_calls_run_once(gate, lazily):
    inputs = [[[1, 2]], [[3, 4], [5, 6]], [[7, 8]]]
    futures = [gate.call(x, lazily) for x in inputs]
    gate.open()
    for future, x in zip(futures, inputs, strict=True):
        np.testing.assert_array_equal(future.result(), VECTORS[x,])
    stats = gate.conn.stats()
    assert (stats["batches"], stats["calls_batched"]) == (1, 3)


@pytest.mark.parametrize("wrong", range(3))
def test_only_the_wrong_caller_gets_an_error(gate, wrong):
    futures = [gate.call([[99 if number == wrong else number]]) for number in range(3)]
    gate.open()
    for number, future in enumerate(futures):
        if number == wrong:
            with pytest.raises(gpuc.Error, match="out of range"):
                future.result()
        else:
            np.testing.assert_array_equal(future.result(), VECTORS[[[number]],])


@pytest.mark.parametrize("endless", range(3))
@pytest.mark.parametrize("has_begun", [False, True])
def test_a_cancelled_caller_holds_up_nobody(gate, endless, has_begun):
    futures = [gate.call([[-1 if number == endless else number]]) for number in range(3)]
    if has_begun:
        gate.open()
        gate.await_batch()
    gate.conn.cancel(gate.ids[1 + endless])
    if not has_begun:
        gate.open()
    for number, future in enumerate(futures):
        if number == endless:
            with pytest.raises(gpuc.AbortedError):
                future.result()
        else:
            np.testing.assert_array_equal(future.result(), VECTORS[[[number]],])


def test_a_lone_connection_is_never_batched(conn):
    conn.put("vectors", VECTORS)
    conn.run(EMBED)
    before = conn.stats()["batches"]
    for length in range(1, 4):
        check_embed(conn, np.ones((2, length), np.int64), 2)
    assert conn.stats()["batches"] == before


@pytest.mark.parametrize(
    ("decorators", "message"),
    [
        ("@batch(pad=x)", "must be written as a number"),
        ("@batch(0)", "expected pad=NUMBER"),
        ("@batch @batch", "'@batch' already"),
        ("@gpu @batch @cpu", "a device already"),
    ],
)
def test_a_wrong_decorator_is_named(conn, decorators, message):
    with pytest.raises(gpuc.Error, match=message):
        conn.run(decorators + " fn f(x) { x }")
