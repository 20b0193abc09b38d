"""Array and Table: what their operators build, and what they never do."""

import struct

import numpy as np
import pytest

import gpuc


def cost(conn, work):
    before = conn.stats()
    work()
    return {name: count - before[name] for name, count in conn.stats().items()}


def test_operators_send_nothing_and_then_run_as_one_kernel(conn):
    x = conn.upload(np.arange(100.0))
    assert cost(conn, lambda: np.sqrt(x * x + 1).sum())["requests"] == 1  # that for the counters
    spent = cost(conn, np.sqrt(x * x + 1).sum().get)
    assert (spent["kernel_launches"], spent["bytes_downloaded"]) == (1, 8)


def test_new_numbers_need_no_new_plan(conn):
    x = conn.upload(np.arange(100.0))
    (x * 3.5 + 7).get()
    assert cost(conn, (x * 4.5 + 9).get)["plans_made"] == 0


def test_strings_are_bound_and_never_become_text(conn):
    awkward = '"]; x = 1 # {} $\n'
    t = conn.upload({awkward: [awkward, "b"]})
    assert (t[awkward] == awkward).tolist() == [True, False]
    t[awkward * 2] = 1
    assert t.columns == [awkward, awkward * 2] and conn.names() == {}


def test_long_and_much_shared_graphs_stay_linear(conn):
    chain = doubled = conn.upload([1])
    for _ in range(3000):
        chain = chain + 1
    for _ in range(60):
        doubled = doubled + doubled
    assert (chain.item(), doubled.item()) == (3001, 2**60)


def test_a_value_does_not_change_behind_its_users(conn):
    host = np.arange(3)
    x = conn.put("x", host)
    total = x + host
    host[:] = 9
    x[1:] = [7, 8]
    conn.eval("x = x * 5")
    assert (total.tolist(), x.tolist()) == ([0, 2, 4], [0, 7, 8])
    noise = conn.call("rand", [4])
    assert noise.tolist() == noise.tolist() != conn.call("rand", [4]).tolist()


def test_shapes_and_types_are_known_for_lazy_values(conn):
    x = conn.upload(np.arange(6, dtype=np.int8).reshape(2, 3))
    assert (x.T.shape, x[x > 3].shape, x.sum().shape, len(x)) == ((3, 2), (2,), (), 2)
    assert (x.sum().type, x.astype("f32").type, x.astype(np.int64).type) == ("i64", "f32", "i64")
    assert repr(x) == "<gpuc.Array i8[2, 3] on mock0>"


def test_calls_give_several_results_or_tables(conn):
    x = conn.upload([3.0, 1.0, 2.0])
    conn.eval("fn ends(v) { min(v), table(top=[max(v)]) }")
    low, high = conn.function("ends", (gpuc.Array, gpuc.Table))(x)
    assert (low.get(), high.top.item()) == (1, 3)
    assert [part.tolist() for part in conn.compute(*np.array_split(x, 2))] == [[3, 1], [2]]
    assert x.topk(1).get().to_pydict() == {"value": [3], "index": [0]}


def test_gradients_go_through_the_lazy_graph(conn):
    w, b = conn.upload([1.0, 2.0]), conn.upload([3.0])
    by_w, by_b = conn.call("grad", (w * w * b).sum(), w, b)
    assert (by_w.tolist(), by_b.tolist()) == ([6, 12], [5])


def test_only_the_outermost_aggregates_are_per_group(conn):
    t = conn.upload({"the key": ["a", "b", "a", "b"], "x": [1, 2, 3, 10]})
    spread, excess = t.x.max() - t.x.min(), (t.x - t.x.mean()).sum()
    got = t.group_by("the key", spread=spread, excess=excess, n=conn.call("count")).get()
    assert got.to_pydict() == {
        "the key": ["a", "b"],
        "spread": [2, 8],
        "excess": [-4, 4],
        "n": [2, 2],
    }


NUMPY_CALLS = [
    lambda x: np.sum(x, 0, np.float32),
    lambda x: np.var(x, 1, None, None, 1),
    lambda x: np.max(x, axis=(0, 1), keepdims=True),
    lambda x: np.add.reduce(x),
    lambda x: np.maximum.reduce(x, axis=None),
    lambda x: np.add.accumulate(x),
    lambda x: np.where(x > 2, x, np.arange(3)),
    lambda x: np.arange(2.0) @ x,
    lambda x: np.concatenate([x, x], axis=None),
    lambda x: np.stack([x, np.ones((2, 3))], np.int64(1)),
    lambda x: np.clip(x, None, 3),
    lambda x: np.reshape(x, (3, -1)).transpose(1, 0),
    lambda x: np.sort(-x, kind="stable"),
    lambda x: np.argsort(-x, axis=0),
    lambda x: np.quantile(x, 0.25),
    lambda x: np.unique(x // 2),
    lambda x: np.take(x, [2, 0], axis=1),
    lambda x: np.take(x, [4]),
    lambda x: np.isin(x, [1, 5]),
    lambda x: np.full_like(x, 4) + np.zeros_like(x, np.int8),
    lambda x: 2**x % 5,
]


@pytest.mark.parametrize("call", NUMPY_CALLS)
def test_numpy_calls_stay_on_the_device(conn, call):
    host = np.arange(6.0).reshape(2, 3)
    result = call(conn.upload(host))
    assert isinstance(result, gpuc.Array)
    np.testing.assert_array_equal(result.numpy(), call(host), strict=True)


@pytest.mark.parametrize(
    "call",
    [
        np.asarray,
        np.arctan,
        np.linalg.norm,
        np.where,
        list,
        lambda x: np.add.outer(x, x),
        lambda x: np.add(x, x, out=np.ones(2)),
        lambda x: np.sum(x, out=np.ones(())),
        lambda x: np.sum(x, where=None),
        lambda x: np.sum(x, dtype="f16"),
        lambda x: np.add(x, x, where=np.array([True, False])),
        lambda x: np.add(x, x, dtype="f4"),
        lambda x: np.reshape(x, (2, 1), order="F"),
        lambda x: np.ravel(x, "F"),
        lambda x: np.take(x, [5], mode="wrap"),
        lambda x: np.unique(x, equal_nan=False),
        lambda x: np.quantile(x, 0.5, weights=[1, 2]),
        lambda x: np.zeros_like(x, "M8[s]"),
        lambda x: x.sum(0, None, np.ones(())),
    ],
)
def test_an_unsupported_call_raises_and_downloads_nothing(conn, call):
    x = conn.upload([1.0, 2.0])
    before = conn.stats()["bytes_downloaded"]
    with pytest.raises(TypeError):
        call(x)
    assert conn.stats()["bytes_downloaded"] == before


def test_a_notebook_gets_the_first_rows_as_safe_html(conn):
    t = conn.upload({"<b>": ["<i>", None] * 50_000})
    assert cost(conn, t._repr_html_)["bytes_downloaded"] < 1000
    html = t._repr_html_()
    assert "&lt;b&gt;" in html and "<i>" not in html and "null" in html and "100,000 rows" in html


def test_a_notebook_gets_an_image_as_png(conn, gpucli):
    pixels = np.arange(10 * 12 * 3).astype(np.uint8).reshape(10, 12, 3)
    assert gpucli("put", "shown", "-", input=conn.upload(pixels)._repr_png_()).returncode == 0
    np.testing.assert_array_equal(conn.get("shown"), pixels)
    wide = conn.call("zeros", [16, 4096], dtype="u8")._repr_png_()
    assert struct.unpack_from(">II", wide, 16) == (1024, 4)
    assert conn.upload(pixels.astype(float))._repr_png_() is None
