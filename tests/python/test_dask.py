"""Two workers, each with its own daemon, beside one daemon that holds all the rows."""

import datetime
import os
import signal
import subprocess
import sys
import time
from decimal import Decimal
from functools import partial
from operator import iadd, methodcaller

import numpy as np
import pytest

distributed = pytest.importorskip("distributed")

import dask  # noqa: E402
from distributed.protocol import deserialize_bytes, serialize_bytes  # noqa: E402

import gpuc  # noqa: E402
import gpuc.dask as gd  # noqa: E402
from conftest import Daemon  # noqa: E402

ROWS = 1000
random = np.random.default_rng(7)


def with_nulls(values):
    return np.ma.MaskedArray(values, random.random(values.shape) < 0.1)


TRIPS = {
    "id": np.arange(ROWS),
    "zone": with_nulls(random.integers(-5, 20, ROWS).astype(np.int16)),
    "color": with_nulls(random.choice(["green", "yellow", "white"], ROWS)),
    "fare": with_nulls(random.normal(1e4, 1, ROWS).astype(np.float32)),
    "never": np.ma.masked_all(ROWS, np.int32),
}
ZONES = {"zone": with_nulls(random.integers(0, 30, 40)), "area": np.arange(40)}


class Cluster:
    def __init__(self, daemons, client):
        self.daemons, self.client = daemons, client
        self.nanny = client.cluster.workers[0]

    def counter(self, name):
        return [daemon.connect().stats()[name] for daemon in self.daemons]

    def spread(self, value, npartitions=4):
        kept = gd.from_host(value, npartitions).persist()
        distributed.wait(kept)
        return kept


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    local = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    settings = {
        "distributed.scheduler.work-stealing": False,
        "distributed.worker.profile.enabled": False,
        "temporary-directory": str(tmp_path_factory.mktemp("dask")),
    }
    with (
        Daemon("--device", "mock") as first,
        Daemon("--device", "mock") as second,
        dask.config.set(settings),
    ):
        workers = {
            name: {
                "cls": distributed.Nanny,
                "options": local | {"nthreads": 1, "env": {"GPUC_SOCKET": daemon.socket}},
            }
            for name, daemon in enumerate((first, second))
        }
        scheduler = {"cls": distributed.Scheduler, "options": local | {"port": 0}}
        with distributed.SpecCluster(workers, scheduler) as spec, spec.get_client() as client:
            gd.attach(client, start=False)
            yield Cluster((first, second), client)


def assert_same(got, expected, tolerance=1e-6):
    if isinstance(expected, gpuc.HostTable):
        assert [part[:2] for part in got.parts] == [part[:2] for part in expected.parts]
        for name in expected:
            assert_same(got[name], expected[name], tolerance)
    elif np.asarray(expected).dtype.kind == "f":
        assert np.asarray(got).dtype == np.asarray(expected).dtype
        np.testing.assert_array_equal(np.ma.getmaskarray(got), np.ma.getmaskarray(expected))
        np.testing.assert_allclose(np.ma.filled(got, 0), np.ma.filled(expected, 0), tolerance)
    else:
        assert np.ma.asarray(got).tolist() == np.ma.asarray(expected).tolist()


def test_importing_gpuc_leaves_dask_alone():
    check = "import gpuc, sys; assert not {'dask', 'distributed'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_a_pipeline_gives_one_daemons_answer(cluster, conn):
    def query(t):
        return (2 * abs(t["fare"] - t["fare"].max()) + t["zone"])[t["color"] == "green"]

    trips = cluster.spread(TRIPS)
    assert_same(query(trips).compute(), query(conn.upload(TRIPS)).get(), 0)
    assert_same(trips.compute(), conn.upload(TRIPS).get(), 0)


def test_a_chain_of_steps_is_one_kernel_for_each_partition(cluster):
    x = cluster.spread(np.arange(100.0))
    before = sum(cluster.counter("kernel_launches"))
    distributed.wait(((x * x + 1).map(np.sqrt) - x).persist())
    assert sum(cluster.counter("kernel_launches")) - before == 4


@pytest.mark.parametrize("axis", [None, 0])
def test_reductions_merge_despite_nulls_and_empty_partitions(cluster, conn, axis):
    values = with_nulls(random.normal(1e4, 1, (3, 3)))
    values[:, 1] = np.ma.masked
    names = ["sum", "prod", "min", "max", "mean", "var", "std", "count", "any", "all"]
    queries = [methodcaller(name, axis) for name in names] + [methodcaller("var", axis, ddof=1)]
    x, whole = cluster.spread(values), conn.upload(values)
    for query, got in zip(queries, dask.compute(*(query(x) for query in queries)), strict=True):
        assert_same(got, query(whole).get(), 1e-9)


def test_decimals_and_durations_merge_exactly(cluster, conn):
    rows = {
        "opens": [datetime.time(9 + i % 2) for i in range(9)],
        "price": [Decimal(f"{i % 3}{10**30}.0{i}") for i in range(9)],
        "took": np.array([1, 2, 4] * 3, "m8[us]"),
    }
    spread, t = cluster.spread(rows), conn.upload(rows)
    assert_same(spread.compute(), t.get())
    sparse = {"price": [None, None, None, Decimal("1.5"), Decimal(100)]}
    assert_same(cluster.spread(sparse).compute(), conn.upload(sparse).get())
    got = spread.group_by("opens", total=("price", "sum"), usual=("took", "mean")).compute()
    assert got == t.group_by("opens", total=t.price.sum(), usual=t.took.mean()).get()
    joined = spread.join(cluster.spread(rows, 3), on=["price", "opens", "took"]).compute()
    assert sorted(joined["price"]) == sorted(rows["price"])


@pytest.mark.parametrize("npartitions", [1, 3])
def test_groups_merge(cluster, conn, npartitions):
    columns = {
        name: ("fare", name) for name in ("sum", "min", "max", "mean", "var", "std", "count")
    }
    columns |= {"nothing": ("never", "mean"), "ids": ("id", "sum")}
    t = conn.upload(TRIPS)
    aggregates = {name: getattr(t[column], how)() for name, (column, how) in columns.items()}
    expected = t.group_by("color", "zone", rows=conn.call("count"), **aggregates)
    got = cluster.spread(TRIPS).group_by(
        "color", "zone", npartitions=npartitions, rows="count", **columns
    )
    assert_same(conn.upload(got.compute()).sort(["color", "zone"]).get(), expected.get(), 1e-5)


def test_a_shuffle_keeps_groups_whole(cluster, conn):
    def medians(t):
        return t.group_by("zone", fare=t.fare.median())

    got = cluster.spread(TRIPS).shuffle("zone", 3).map(medians).compute()
    assert_same(conn.upload(got).sort("zone").get(), medians(conn.upload(TRIPS)).get())


@pytest.mark.parametrize("how", ["inner", "left", "semi", "anti"])
def test_a_broadcast_join_keeps_its_order(cluster, conn, how):
    got = cluster.spread(TRIPS).join(gd.from_host(ZONES, 2), "zone", how=how, broadcast=True)
    assert_same(got.compute(), conn.upload(TRIPS).join(ZONES, "zone", how=how).get())


@pytest.mark.parametrize("n_right", [1, 2])
@pytest.mark.parametrize(
    "options",
    [
        {"on": "k", "how": "right"},
        {"on": ["k", "at"], "how": "asof"},
        {"on": "at", "how": "asof", "direction": "forward", "strict": True},
        {"on": "k", "nulls_equal": True, "condition": gpuc.col("at") < gpuc.col("at_right")},
        {"how": "full", "condition": lambda a, b: a.at == b.at + 1},
        {"how": "cross"},
    ],
)
def test_every_join_gives_one_daemons_rows(cluster, conn, options, n_right):
    left = {"k": np.ma.masked_equal(np.arange(24) % 5, 4), "at": np.arange(24)}
    right = {"k": np.ma.masked_equal(np.arange(9) % 7, 4), "at": np.arange(9) * 4}
    got = cluster.spread(left, 3).join(gd.from_host(right, n_right), **options).compute()
    expected = conn.upload(left).join(right, **options)
    assert_same(conn.upload(got).sort(list(got)).get(), expected.sort(list(got)).get())


@pytest.mark.parametrize("how", ["inner", "left", "full", "semi", "anti"])
def test_a_hash_join_gives_the_same_rows(cluster, conn, how):
    got = cluster.spread(TRIPS, 3).join(gd.from_host(ZONES, 2), "zone", how=how).compute()
    expected = conn.upload(TRIPS).join(ZONES, "zone", how=how)
    assert_same(conn.upload(got).sort(list(got)).get(), expected.sort(list(got)).get())


DAYS = np.arange(-10, 10).astype("M8[D]")
EQUAL_KEYS = {
    "zeros": (np.array([0.0, -0.0, np.nan, 1.5]), np.array([-0.0, 0.0, -np.nan, 1.5], np.float32)),
    "widths": (np.arange(-20, 20, dtype=np.int8), np.arange(-20, 20)),
    "signs": (np.arange(20) + 2**62, np.arange(20, dtype=np.uint64) + 2**62),
    "kinds": (np.arange(20, dtype=np.uint8), np.arange(20, dtype=np.float16)),
    "bools": (np.array([False, True]), np.array([0, 1])),
    "times": (DAYS, DAYS.astype("M8[us]")),
    "texts": (np.array(list("abcdefgh")), np.array(list("hgfedcba"))[::-1]),
    "nulls": (np.ma.MaskedArray(np.arange(9), True), np.ma.MaskedArray(np.arange(9.0) + 9, True)),
}


@pytest.mark.parametrize("case", EQUAL_KEYS)
def test_equal_keys_share_a_bucket(conn, case):
    left, right = (
        gd.hashing.with_buckets(conn.upload({"k": keys}), ["k"], 1009)[1].tolist()
        for keys in EQUAL_KEYS[case]
    )
    assert left == right
    assert None not in left
    assert len(set(left)) > 1 or case in ("nulls", "signs")


@pytest.mark.parametrize("shape", [(8,), (3, 8)])
def test_search_counts_rows_through_the_partitions(cluster, conn, shape):
    docs = np.tile(random.normal(size=(25, 8)).astype(np.float32), (2, 1))  # so that all scores tie
    query, mask = random.normal(size=shape).astype(np.float32), np.arange(50) % 5 > 0
    scores = cluster.spread(docs).map(lambda d, q: d.connection.call("cosine", d, q), query)
    whole = conn.call("cosine", docs, query)
    assert_same(scores.topk(5).compute(), whole.topk(5).get())
    got = scores.topk(45, largest=False, mask=gd.from_host(mask, 4))
    assert_same(got.compute(), whole.topk(45, largest=False, mask=mask).get())


def test_gradients_weigh_partitions_by_their_rows(cluster, conn):
    def loss(x, y, w, b):
        return ((x @ w + b - y) ** 2).mean()

    x, y = random.normal(size=(20, 3)), random.normal(size=20)
    w, b = np.ones(3), np.zeros(1)
    runs = [slice(0, 3), slice(3, 3), slice(3, 20)]
    data = [gd.from_map(each.__getitem__, runs).persist() for each in (x, y)]
    weights = [w, b]
    for _ in range(2):
        value, *gradients = gd.grad(loss, data, weights)
        weights = dask.persist(*(w - 0.1 * g for w, g in zip(weights, gradients, strict=True)))
        error = x @ w + b - y
        w, b = w - 0.1 * 2 * x.T @ error / 20, b - 0.1 * 2 * error.mean()
    for got, expected in zip(dask.compute(value, *weights), [np.mean(error**2), w, b], strict=True):
        assert_same(got, expected, 1e-12)


def test_a_second_query_uploads_no_rows(cluster):
    first = cluster.counter("bytes_uploaded")
    x = cluster.spread(np.arange(400_000.0), 8)
    assert x.sum().compute() == 399_999 * 200_000
    before = cluster.counter("bytes_uploaded")
    assert all(now - then >= 400_000 for now, then in zip(before, first, strict=True))
    assert_same((x * 2).compute(), np.arange(400_000.0) * 2)
    assert cluster.counter("bytes_uploaded") == before
    assert x.max().compute() == 399_999
    assert sum(cluster.counter("bytes_uploaded")) - sum(before) < 8 * 8  # the other's partials


def test_dask_knows_sizes_and_frees_partitions(cluster):
    x = cluster.spread(np.zeros(4_000_000, np.uint8))
    sizes = cluster.client.nbytes(summary=False)
    assert [sizes[key] for key in x.__dask_keys__()] == [1_000_000] * 4
    del x
    devices = [daemon.connect().devices for daemon in cluster.daemons]
    wait_until(lambda: all(each()[0].resident_bytes < 1_000_000 for each in devices))


def test_an_array_is_an_operand_on_either_side(cluster, conn):
    x, row = cluster.spread(np.arange(8).reshape(4, 2), 2), conn.upload([10, 20])
    assert (row - x).compute().tolist() == [[10, 19], [8, 17], [6, 15], [4, 13]]
    assert (x < row // 5).sum().compute() == 3


def test_a_step_that_changes_its_argument_changes_no_other_steps(cluster):
    x = cluster.spread(np.arange(4), 2) * 2
    assert (x.map(iadd, 100) - x).compute().tolist() == [100] * 4


def test_group_by_takes_a_list_of_keys(cluster):
    t = cluster.spread({"a": [1, 1, 2, 1], "b": [3, 4, 3, 3]}, 2)
    expected = {"a": [1, 1, 2], "b": [3, 4, 3], "n": [2, 1, 1]}
    assert t.group_by(["a", "b"], n="count").compute().to_pydict() == expected


def test_the_graph_can_be_optimized_as_older_dasks_do():
    x = gd.from_host(np.arange(4), 2)
    assert x.__dask_optimize__(x.__dask_graph__(), x.__dask_keys__()) == x.__dask_graph__()


def test_every_type_survives_splitting_and_spilling(conn):
    table = conn.upload(TRIPS).assign(day=conn.call("date", conn.upload(TRIPS["id"])))
    table["half"] = table["fare"].astype("bf16")
    table["no_text"] = conn.call("where", table["id"] < 0, table["color"], None)
    pieces = [gd.partition.Partition([piece]) for piece in gd.rows.split(table.download(), 3)]
    arrived = [deserialize_bytes(serialize_bytes(piece, on_error="raise")) for piece in pieces]
    assert_same(gd.rows.assemble(arrived), table.get(), 0)


def test_mistakes_are_named_and_cost_no_worker(cluster):
    trips, workers = cluster.spread(TRIPS), cluster.client.run(os.getpid)
    with pytest.raises(gpuc.NotFoundError, match="fair"):
        trips["fair"].sum().compute()
    for mistake, words in [
        (lambda: trips.group_by("zone", m=("fare", "median")), "'median' is not one of"),
        (lambda: trips.join(ZONES, "zone", how="full", broadcast=True), "cannot broadcast"),
        (lambda: trips.join(ZONES), "at least one key"),
        (lambda: trips["id"] + gd.from_host(TRIPS["id"], 3), r"differ: \[3, 4\]"),
        (lambda: trips["id"].sum(axis=1), "axis must be"),
        (lambda: trips.map(lambda t: (t, t)).compute(), "not a tuple"),
        (lambda: trips[:5], "columns' names"),
        (lambda: gd.from_host(TRIPS, 0), "at least 1"),
    ]:
        with pytest.raises((TypeError, ValueError), match=words):
            mistake()
    assert cluster.client.run(os.getpid) == workers


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("victim", ["worker", "daemon"])
def test_a_job_survives_a_death(cluster, conn, tmp_path, victim):
    """Last, since it leaves the cluster one worker."""
    daemon, gate, arrival = cluster.daemons[0], tmp_path / "gate", tmp_path / "arrival"

    def pause(socket, table):
        if table.connection.socket == socket and not gate.exists():
            arrival.with_suffix(".new").write_text(str(os.getpid()))
            arrival.with_suffix(".new").rename(arrival)
            while not gate.exists():
                time.sleep(0.01)
        return table

    paused = cluster.spread(TRIPS, 8).map(partial(pause, daemon.socket))
    job = cluster.client.compute(paused.group_by("color", ids=("id", "sum")))
    wait_until(arrival.exists)
    os.kill(int(arrival.read_text()) if victim == "worker" else daemon.process.pid, signal.SIGKILL)
    if victim == "daemon":
        daemon.process.wait()
    gate.touch()
    t = conn.upload(TRIPS)
    try:
        assert_same(job.result(60), t.group_by("color", ids=t["id"].sum()).get())
        if victim == "daemon":
            wait_until(lambda: cluster.nanny.status == distributed.Status.closed)
        else:
            cluster.client.wait_for_workers(2, 60)
        assert cluster.spread(TRIPS)["id"].sum().compute() == TRIPS["id"].sum()
    finally:
        if victim == "daemon":
            daemon.start()
