"""Short programs that use the package as the release's manual shows."""

import pickle
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest

import gpuc

TRIPS = {
    "payment": ["card", "cash", "card", "card"],
    "distance": [3.0, 5.0, 1.0, 4.0],
    "fare": [10.0, 20.0, 5.0, 8.0],
    "tip": [5.0, 0.0, 1.0, 2.0],
}


@pytest.fixture
def conn(daemon):
    with gpuc.connect(daemon.socket, start=False) as conn:
        yield conn


def test_names_and_pipelines(conn, daemon):
    x = conn.put("x", np.arange(4, dtype=np.float32))
    assert conn.eval("sum(x * k)", k=2) == 12.0
    assert conn.eval("y = x + 1") is None
    assert conn.eval("1, 'a'") == (1, "a")
    assert conn.run("v * 2", v=x).tolist() == [0, 2, 4, 6]
    np.testing.assert_array_equal(conn.get("y"), np.float32([1, 2, 3, 4]), strict=True)
    assert isinstance(conn.explain("x + 1"), str)

    conn["z"] = [1, None]
    assert conn["z"].get().mask.tolist() == [False, True]
    del conn["z"]
    conn.remove("y")
    conn.save("x")
    assert list(conn) == ["x"]
    info = conn.names()["x"]
    assert (info.kind, info.name, info.device) == ("array", "x", "mock0")
    assert info.fields[0][:3] == (None, "f32", (4,))
    assert [each[:2] for each in conn.devices()] == [("mock0", "mock"), ("mock1", "mock")]
    assert conn.stats()["names"] == 1
    with pickle.loads(pickle.dumps(conn)) as copy:
        assert (copy.socket, "x" in copy) == (daemon.socket, True)
    with gpuc.connect(daemon.socket, space="other", device="mock1") as other:
        assert (other.names(), other.upload([1]).device) == ({}, "mock1")


def test_stored_functions(conn):
    conn.eval("fn twice(a) { a * 2 }; fn ends(a) { min(a), max(a) }")
    x = conn.upload(np.array([3, 1, 2]))
    assert conn.call("twice", x).tolist() == [6, 2, 4]
    low, high = conn.compute(*conn.function("ends", (gpuc.Array, gpuc.Array))(x))
    assert (low.is_resident, int(low), float(high)) == (True, 1, 3.0)


def test_arrays(conn):
    host = np.array([[3.0, 0.0, 4.0], [1.0, 5.0, 2.0]], dtype=np.float32)
    x = conn.put("x", host)
    assert (x.shape, x.ndim, x.size, x.type, x.dtype) == ((2, 3), 2, 6, "f32", np.float32)
    assert x.connection is conn
    for program in (
        lambda x: np.sqrt(x * x + 1).sum(axis=0),
        lambda x: (2 - x) / 4 @ x.T,
        lambda x: np.where((x > 1) & ~(x == 4), -x, x % 2),
        lambda x: x.mean(axis=1, keepdims=True),
        lambda x: x.std(axis=0, ddof=1),
        lambda x: x.reshape(3, 2)[::-1, 0].clip(1, 4).cumsum(),
        lambda x: x[x > 2],
        lambda x: x.argsort(axis=1),
    ):
        np.testing.assert_allclose(program(x).get(), program(host), rtol=1e-6, strict=True)
    assert x.astype("i8").dtype == np.int8
    assert (x / 2).astype(np.int32, safe=False)[0].tolist() == [1, 0, 2]
    assert x[0].topk(2, largest=False).get().to_pydict()["index"] == [1, 0]
    assert x.to("mock1").compute().device == "mock1"

    row = x[0]
    row[1] = 9
    assert (row.tolist(), x[0].tolist()) == ([3, 9, 4], [3, 0, 4])
    kept = pickle.loads(pickle.dumps(x.astype("bf16").download()))
    assert isinstance(kept, gpuc.HostArray)
    assert (conn.upload(kept).type, kept.numpy().tolist()) == ("bf16", host.tolist())


def test_tables(conn):
    t = conn.put("trips", pa.table(TRIPS))
    assert (t.columns, t.shape, t.types["payment"]) == (list(TRIPS), (4, 4), "str")
    far = t[t.distance > 2]
    found = far.group_by("payment", trips=conn.call("count"), tip=(far.tip / far.fare).mean())
    released = {"payment": ["card", "cash"], "trips": [2, 1], "tip": [0.375, 0.0]}
    assert isinstance(found.get(), gpuc.HostTable)
    assert found.get().to_pydict() == pa.table(found).to_pydict() == released

    best = t.assign(paid=t.fare + t["tip"]).sort("paid", descending=True).head(2)
    best = best.drop("distance", "fare", "tip").rename(how="payment")
    assert best.to_arrow().to_pydict() == {"how": ["cash", "card"], "paid": [20.0, 15.0]}
    fees = conn.upload({"payment": ["card"], "fee": [2]})
    fee = t.join(fees, on="payment", how="left").fee
    assert (fee.tolist(), fee.fill_null(0).sum().item()) == ([2, None, 2, 2], 6)


def test_pandas(conn):
    pandas = pytest.importorskip("pandas")
    assert conn.put("t", pandas.DataFrame(TRIPS)).to_pandas().to_dict("list") == TRIPS


def test_decimals_as_f64(conn, daemon):
    frame = pa.table({"id": [1], "other": [2], "price": [Decimal("1.25")]})
    t = conn.put("t", gpuc.from_arrow(frame, ["id", "price"], decimals_as_f64=True))
    assert t.types == {"id": "i64", "price": "f64"}
    pyarrow.parquet.write_table(frame, "t.parquet")
    daemon.run("put", "u", "t.parquet", "--decimals-as-f64", "--columns", "price")
    assert (conn["u"].types, conn["u"].price.item()) == ({"price": "f64"}, 1.25)


@pytest.mark.parametrize(
    ("format", "read"),
    [
        ("parquet", pyarrow.parquet.read_table),
        ("arrow", pyarrow.feather.read_table),
        ("arrows", lambda name: pa.ipc.open_stream(name).read_all()),
    ],
)
def test_gpucli_writes_and_reads_arrows_formats(conn, daemon, format, read):
    conn["t"] = TRIPS
    daemon.run("get", "t", "-o", f"t.{format}")
    assert read(f"t.{format}").to_pydict() == TRIPS
    daemon.run("put", "u", f"t.{format}", "--format", format)
    assert conn.get("u").to_pydict() == TRIPS


@pytest.mark.parametrize(
    ("text", "error", "status"),
    [
        ("1 +* 2", gpuc.Error, "syntax"),
        ("[1, 2] + [1, 2, 3]", gpuc.DataError, "shape"),
        ("[1] // 0", gpuc.DataError, "value"),
        ("[1.5] << 1", gpuc.UnsupportedTypeError, "type"),
        ("[1, 2][5]", gpuc.RangeError, "range"),
        ("absent", gpuc.NotFoundError, "not_found"),
    ],
)
def test_errors(conn, text, error, status):
    with pytest.raises(error) as raised:
        conn.run(text)
    assert raised.value.status == status


def test_no_daemon(daemon):
    with pytest.raises(gpuc.NoDaemonError):
        gpuc.connect(f"{daemon.socket}-absent", start=False)


def test_a_cluster(daemon):
    distributed = pytest.importorskip("distributed")
    import gpuc.dask

    def loss(x, w):
        return ((x * w) ** 2).mean()

    local = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.Client(processes=False, n_workers=1, threads_per_worker=1, **local) as client:
        gpuc.dask.attach(client, socket=daemon.socket, start=False)
        trips = gpuc.dask.from_map(pa.table, [TRIPS, TRIPS]).persist()
        long = trips[trips["distance"] > 2]
        found = long.group_by("payment", trips="count", tip=("tip", "mean")).compute()
        assert found.to_pydict() == {"payment": ["card", "cash"], "trips": [4, 2], "tip": [3.5, 0]}

        x = gpuc.dask.from_host(np.array([1.0, 9.0, 4.0, 16.0]), 2)
        assert (x.npartitions, (x.map(np.sqrt) * 2).sum().compute()) == (2, 20.0)
        assert x.topk(2).compute()["index"].tolist() == [3, 1]
        value, dw = gpuc.dask.grad(loss, [x], [np.ones(1)])
        assert (value.compute(), dw.compute().tolist()) == (88.5, [177.0])
