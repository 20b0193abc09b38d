"""What is kept of lazy values: loops cost what their steps cost, and no answer changes."""

import gc
import multiprocessing
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gpuc
from conftest import Daemon
from gpuc import history
from gpuc.expression import MAX_DEPTH, Node

MB = 2**20


@pytest.fixture
def own(own_daemon):
    with own_daemon.connect() as conn:
        yield conn


@pytest.fixture
def small():
    """Room for 16 MB, of which 4 may be kept, and none on the host to spill to."""
    flags = ("--device", "mock", "--memory-limit", "16M", "--spill-limit", "0")
    with Daemon(*flags) as daemon, daemon.connect() as conn:
        yield conn


def launches(conn):
    return conn.stats()["kernel_launches"]


def count_nodes():
    return sum(isinstance(each, Node) for each in gc.get_objects())


def test_a_loop_that_looks_at_each_step_computes_each_once(own):
    a, want = np.random.default_rng(0).random((32, 32)) / 16, np.ones(32)
    matrix, x = own.upload(a), own.upload(want)
    for _ in range(100):
        x, want = matrix @ x, a @ want
        assert float(x.sum()) == pytest.approx(want.sum())
    stats = own.stats()
    assert stats["kernel_launches"] <= 202 and stats["handles"] <= 4


def test_a_value_that_is_only_held_takes_no_memory(own):
    x = own.upload(np.ones(MB // 8))
    held = np.sqrt(x * x + 3)
    before = own.stats()
    assert held.sum().get() == MB // 4
    after = own.stats()
    assert after["kernel_launches"] - before["kernel_launches"] == 1
    assert after["requests"] - before["requests"] == 2
    assert after["bytes_peak"] < 1.1 * MB


def test_a_value_that_is_used_again_is_kept_until_it_goes(own):
    x = own.upload(np.ones((64, 64)))
    product = x @ x
    assert (product.sum().get(), product.max().get()) == (64**3, 64)
    before = launches(own)
    assert product.get()[0, 0] == 64 and launches(own) == before
    del product
    assert own.stats()["handles"] == 1


@pytest.mark.parametrize("in_place", [False, True])
def test_conjugate_gradient_takes_five_launches_an_iteration(own, in_place):
    n = 128
    a = 2 * np.eye(n) - np.eye(n, k=1) - np.eye(n, k=-1)
    b = np.random.default_rng(0).random(n)
    matrix, x, r = own.upload(a), own.upload(np.zeros(n)), own.upload(b)
    p, rs, n_iterations = r.copy(), r @ r, 0
    while n_iterations < 2 * n:
        n_iterations += 1
        ap = matrix @ p
        alpha = rs / (p @ ap)
        if in_place:
            x += alpha * p
            r -= alpha * ap
        else:
            x = x + alpha * p
            r = r - alpha * ap
        rs_new = r @ r
        if np.sqrt(rs_new) < 1e-9 if in_place else float(rs_new) < 1e-18:
            break
        p = r + (rs_new / rs) * p
        rs = rs_new
    np.testing.assert_allclose(x.get(), np.linalg.solve(a, b))
    stats = own.stats()
    assert n_iterations >= n and stats["kernel_launches"] <= 5 * n_iterations
    assert stats["bytes_peak"] < a.nbytes + 32 * b.nbytes


def joined(u):
    return np.concatenate([u[:1], (u[:-2] + u[2:]) * 0.5, u[-1:]])


def assigned(u):
    u[1:-1] = (u[:-2] + u[2:]) * 0.5
    return u


@pytest.mark.parametrize("step", [joined, assigned])
def test_a_long_stencil_takes_linear_work_and_bounded_memory(own, step):
    want = np.arange(128.0) ** 2
    u, n_nodes = own.upload(want), count_nodes()
    for _ in range(10_000):
        u, want = step(u), step(want)
    np.testing.assert_array_equal(u.get(), want)
    stats = own.stats()
    assert stats["kernel_launches"] <= 31_000 and stats["requests"] < 1000
    assert stats["bytes_peak"] <= 16 * want.nbytes
    assert count_nodes() - n_nodes < history.MAX_RECORDS + 8 * MAX_DEPTH
    del u
    assert count_nodes() <= n_nodes and own.stats()["handles"] == 0


def test_uploads_that_a_long_loop_has_used_are_freed(small):
    total = small.upload(np.zeros(1024))
    for i in range(3000):  # 24 MB in all
        total = total + np.full(1024, float(i))
    assert total.max().get() == 2999 * 1500 and small.stats()["bytes_peak"] < 9 * MB


def test_a_value_past_the_bound_stays_fused(small):
    x = small.upload(np.ones(1024))
    outer = x[:, None] * x  # 8 MB
    assert [(outer + k).sum().get() for k in range(3)] == [MB, 2 * MB, 3 * MB]
    assert small.stats()["bytes_peak"] < MB


def test_many_values_stay_within_the_bound_and_give_way(small):
    x = small.run("ones(n, dtype=f64)", n=MB // 8)
    held = [x * k for k in range(24)]
    for _ in range(2):
        assert [each.max().get() for each in held] == list(range(24))
    assert 3 * MB <= small.stats()["bytes_resident"] <= 5 * MB
    assert small.run("arange(n) + 1", n=14 * MB // 8).shape == (14 * MB // 8,)
    assert [each.min().get() for each in held] == list(range(24))


def test_a_state_past_the_bound_still_ends_its_chain(small):
    wide = small.call("zeros", [5 * MB // 8], dtype="i64")
    for _ in range(MAX_DEPTH):
        wide = +wide
    assert launches(small) > 0 and wide[0].item() == 0


def test_a_stored_call_sees_changed_names_and_draws_afresh(conn):
    conn.eval("fn scaled(v) { v * k }; fn noisy(v) { v + rand([2]) }")
    x = conn.upload([1.0, 2.0]) + 1
    y, noise = conn.call("scaled", x) + 1, conn.call("noisy", x)
    for _ in range(2 * MAX_DEPTH):
        y = y + 0
    for k in range(4):
        conn["k"] = k
        assert y.tolist() == [2 * k + 1, 3 * k + 1]
    assert len({tuple(noise.tolist()) for _ in range(4)}) == 4
    drawn = conn.call("rand", [2]) * 2
    assert len({tuple(drawn.tolist()) for _ in range(4)}) == 1


def test_a_chain_of_stored_calls_has_no_limit(conn):
    name = "long" * 18  # so that the calls would not fit in one pipeline
    conn.eval(f"fn {name}(v) {{ v + 1 }}")
    x = conn.upload([0])
    for _ in range(12_000):
        x = conn.call(name, x)
    assert x.item() == 12_000


def test_a_plain_number_stays_plain(conn):
    x = conn.upload(np.ones(3, np.float32))
    n = conn.call("len", x) * conn.call("add", 1.0, 1.0)
    assert [(x * n).get().dtype for _ in range(3)] == [np.float32] * 3


def test_keeping_raises_no_error_that_fusion_would_not(conn):
    x = conn.upload([4, 0])
    ratio = 8 // x
    assert [ratio[:1].tolist() for _ in range(3)] == [ratio[:1].tolist()] * 3 == [[2]] * 3


def test_gradients_go_through_kept_values(conn):
    conn.eval("fn slope(loss, w) { grad(loss, w) }")
    w = conn.upload([1.0, 2.0])
    hidden = w * np.array([3.0, 4.0])
    loss = (hidden * hidden).sum()
    assert [float(loss) for _ in range(3)] == [73] * 3
    assert conn.call("grad", loss, hidden).tolist() == [6, 16]
    del hidden
    assert conn.call("grad", loss, w).tolist() == conn.call("slope", loss, w).tolist() == [18, 64]
    chain = w
    for _ in range(3 * MAX_DEPTH):
        chain = chain + w
    assert conn.call("grad", chain.sum(), w).tolist() == [3 * MAX_DEPTH + 1] * 2


def test_a_gradient_past_the_history_is_refused_and_training_is_not(own, monkeypatch):
    monkeypatch.setattr(history, "MAX_RECORDS", 200)
    first = own.upload([5.0])
    w, b = first, own.upload([1.0])
    for _ in range(300):
        loss = ((w - 2) ** 2 + (b - w) ** 2).sum()
        by_w, by_b = own.call("grad", loss, w, b)
        w, b = w - 0.1 * by_w, b - 0.1 * by_b
        float(loss)
    assert (w.item(), b.item()) == pytest.approx((2, 2)) and launches(own) < 6 * 300
    with pytest.raises(gpuc.Error, match="grad would go back"):
        own.call("grad", w.sum(), first).get()


def test_tables_are_kept_and_their_aggregates_still_group(own):
    t = own.upload({"k": [1, 2, 1, 2], "v": [4.0, 3.0, 2.0, 1.0]})
    far = t[t.v > 1]
    spread = far.v.max() - far.v.min()
    assert [float(spread) for _ in range(3)] == [2] * 3
    assert far.group_by("k", s=spread).get().to_pydict() == {"k": [1, 2], "s": [2, 0]}
    before = launches(own)
    for i in range(100):
        t["v"] = t["v"] + 1
        assert float(t["v"].sum()) == 14 + 4 * i
    assert launches(own) - before <= 210


@pytest.mark.parametrize("seed", range(3))
def test_threads_that_share_random_graphs_get_numpys_answers(conn, seed):
    pool = [(conn.upload(np.arange(4) + k), np.arange(4) + k) for k in range(6)]

    def work(number):
        choose = random.Random(4 * seed + number)
        for _ in range(200):
            (a, host_a), (b, host_b) = choose.choices(pool, k=2)
            made = pool[choose.randrange(6)] = (a * 3 + b[::-1], host_a * 3 + host_b[::-1])
            if choose.random() < 0.3 / (1 + 10 * seed):
                assert made[0].sum().get() == made[1].sum()

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(work, range(3)))
    assert [a.tolist() for a, _ in pool] == [host.tolist() for _, host in pool]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_computes_a_kept_value_again(conn):
    y = conn.put("x", [1, 2]) * 2
    assert [y.tolist() for _ in range(3)] == [[2, 4]] * 3
    child = multiprocessing.get_context("fork").Process(target=lambda: conn.put("y", y + 1))
    child.start()
    child.join()
    assert conn.get("y").tolist() == [3, 5]
