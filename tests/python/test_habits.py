"""What users of NumPy and pandas write without thinking gives their answer, or an error."""

import copy
import datetime
from fractions import Fraction

import numpy as np
import pytest

import gpuc
from gpuc import missing

COLUMNS = {"a": [2, 1, 2], "b": ["y", "x", "y"], "c": [1.0, 2.0, 4.0]}


def sorted_in_place(x, *args):
    x = copy.copy(x)
    assert x.sort(*args) is None
    return x


@pytest.mark.parametrize(
    "habit",
    [
        lambda x: x.argsort(axis=None, kind="stable"),
        lambda x: x.argsort(0, "stable"),
        lambda x: x.argsort(),
        lambda x: x.T.flatten(),
        lambda x: x.dot(x.T),
        lambda x: sorted_in_place(x),
        lambda x: sorted_in_place(x, 0),
        lambda x: x == None,  # noqa: E711
        lambda x: None != x,  # noqa: E711, SIM300
        lambda x: np.not_equal(None, x),
        lambda x: divmod(x, 2),
        lambda x: divmod(7, x + 1),
        lambda x: np.divmod(x, 2),
        lambda x: round((x / 7).sum(), 2),
        lambda x: np.rint(x.astype(np.int8)),
        lambda x: np.rint(x / 2),
        lambda x: np.isin(x / 10, [0.3, 0.5]),
        lambda x: np.isin(x, [3, 5], True, True),
        lambda x: np.stack([x[0, 0], 0.1]),
        lambda x: np.concatenate([x, [[0.1, 0.2, 0.3]]]),
        lambda x: np.array_split(x, np.array([1, 2]), axis=1),
        lambda x: np.array_split(x, np.int64(2)),
        lambda x: np.array_split(x, 1),
        lambda x: np.var(x, 1, correction=1, where=x < 5),
        lambda x: np.any(x > 4, 0, where=x < 5),
        lambda x: np.mean(x, where=x > 2),
        lambda x: np.maximum.reduce(x, 1, initial=2, where=x < 2),
        lambda x: np.add(x, 1, where=True),
        lambda x: np.median(x, 0, None, True, True),
        lambda x: np.sort(x, 0, "mergesort"),
        lambda x: np.reshape(x, 6, "C"),
        lambda x: np.ones_like(x, "i8", shape=4),
    ],
)
def test_arrays_give_numpys_arrays(conn, habit):
    host = np.float32([[3, 0, 4], [1, 5, 2]])
    got, expected = habit(conn.upload(host)), habit(host)
    if isinstance(got, gpuc.Array):
        got, expected = [got], [expected]
    for ours, theirs in zip(got, expected, strict=True):
        np.testing.assert_allclose(ours.numpy(), theirs, 1e-6, strict=True)


@pytest.mark.parametrize(
    "habit",
    [
        lambda x: list(range(x.max())),
        lambda x: "abcdef"[x[0] : x.max()],
        lambda x: f"{x.mean():.3f} {x.sum():>4d} {x.max() / 8:.0%}",
        lambda x: round(x.mean()),
        lambda x: (4 in x, 7 in x, None in x),
        lambda x: np.size(x, 0),
    ],
)
def test_arrays_give_pythons_values(conn, habit):
    host = np.array([1, 4, 2])
    got, expected = habit(conn.upload(host)), habit(host)
    assert (got, type(got)) == (expected, type(expected))


@pytest.mark.parametrize(
    "habit",
    [
        lambda x: range(x.mean()),
        lambda x: range(x[:1]),
        lambda x: range(x.any()),
        lambda x: f"{x:.3f}",
        lambda x: x.sort(None),
        lambda x: x.argmax(0, None, True),
        lambda x: x == Fraction(1),
        lambda x: (x != datetime.timedelta(1)).get(),
        lambda x: x == {1},
        lambda x: x + object(),
        lambda x: x.astype("M8[s]"),
        lambda x: x.astype("date").astype("M8[M]"),
        lambda x: x.astype("timestamp").astype("M8[h]"),
    ],
)
def test_arrays_refuse_what_would_be_another_answer(conn, habit):
    with pytest.raises(TypeError):
        habit(conn.upload([1, 4, 2]))


def test_a_finer_unit_of_time_changes_no_value(conn):
    days = conn.upload([1]).astype("M8[D]")
    assert days.astype("M8[s]").astype("M8[ns]").item() == datetime.datetime(1970, 1, 2)


def test_a_null_stays_null_beside_none(conn):
    x = conn.upload([1, None])
    assert ((x != None).tolist(), None in x) == ([True, None], True)  # noqa: E711


def test_an_unknown_operand_is_asked_in_its_turn(conn):
    class Other:
        def __radd__(self, _):
            return "theirs"

    x = y = conn.upload([1])
    y += Other()
    assert x + Other() == y == "theirs"


def test_methods_keep_gpucs_type_names(conn):
    x = conn.upload([1, 2])
    assert (x.sum(dtype="i8").type, np.sum(x, dtype="i8").type) == ("i8", "i64")
    assert (x.astype("f16").type, np.sum(x, dtype="f32").type) == ("f16", "f32")


def test_a_call_gives_all_its_results(conn):
    values, counts = conn.call("unique", conn.upload([5, 3, 5]), return_counts=True)
    assert (values.tolist(), counts.tolist()) == ([3, 5], [1, 2])
    rows, first = conn.call("unique", conn.upload(COLUMNS)[["a", "b"]], True)
    assert (rows.get().to_pydict(), first.tolist()) == ({"a": [1, 2], "b": ["x", "y"]}, [1, 0])
    corners = conn.upload(np.float32([[-1, -1, 0, 1], [3, -1, 0, 1], [-1, 3, 0, 1]]))
    ids, depth = conn.call("rasterize", corners, [[0, 1, 2]], 2, 1)
    assert (ids.tolist(), depth.shape) == ([[0, 0]], (1, 2))


def changed(t):
    t = t.copy()
    t.a = t.a * 2
    t.c += 1
    del t["b"]
    return t


@pytest.mark.parametrize(
    "habit",
    [
        changed,
        lambda t: t.head(-1),
        lambda t: t.drop(columns="a"),
        lambda t: t.drop(columns=["a", "c"]),
        lambda t: t.rename(columns={"a": "c", "c": "a", "b": "the b"}),
        lambda t: t.rename(columns=str.upper),
        lambda t: t.assign(d=lambda t: t.c * 2, e=lambda t: t.d + 1),
    ],
)
def test_tables_give_pandas_tables(conn, habit):
    expected = habit(pytest.importorskip("pandas").DataFrame(COLUMNS)).to_dict("list")
    assert list(habit(conn.upload(COLUMNS)).get().to_pydict().items()) == list(expected.items())


def test_sort_takes_ascending(conn):
    t = conn.upload(COLUMNS)
    assert t.sort("c", ascending=False).c.tolist() == [4, 2, 1]
    assert t.sort(["a", "c"], ascending=[True, False]).c.tolist() == [2, 4, 1]


def test_a_list_of_keys_names_columns(conn):
    t = conn.upload(COLUMNS)
    for keys in (["a", "b"], ("a", "b"), [t[["a"]], "b"]):
        got = t.group_by(keys, c=t.c.sum()).get().to_pydict()
        assert got == {"a": [1, 2], "b": ["x", "y"], "c": [2, 5]}
    assert t.group_by(["a", "b", "c"]).columns == ["a", "b", "c"]
    assert t.group_by(["p", "p", "q"], c=t.c.sum()).c.tolist() == [3, 4]
    assert t.drop(["a", "b"]).columns == ["c"]


@pytest.mark.parametrize(
    ("habit", "error", "words"),
    [
        (lambda t: t.group_by(["a", "z"]), KeyError, '"z"'),
        (lambda t: t.group_by("a", n="count"), TypeError, "neither an aggregate"),
        (lambda t: t[:2].group_by("a", n=("c", "sum")), TypeError, "neither an aggregate"),
        (lambda t: t.rename(columns={"z": "y"}), KeyError, '"z"'),
        (lambda t: t.rename(columns={"a": "b"}), gpuc.Error, '"b"'),
        (lambda t: t.sort("a", True, ascending=True), TypeError, "either"),
        (lambda t: t.sort("a", ascending="no"), TypeError, "bools"),
        (lambda t: setattr(t, "z", 1), AttributeError, r"t\['z'\] ="),
        (lambda t: t == t.copy(), TypeError, "do not compare"),
        (lambda t: t != 0, TypeError, "do not compare"),
    ],
)
def test_tables_refuse_what_would_be_another_answer(conn, habit, error, words):
    t = conn.upload(COLUMNS)
    with pytest.raises(error, match=words):
        habit(t).get()


def test_what_is_offered_for_a_pandas_method_works(conn):
    t = conn.upload(COLUMNS)
    scope = {"conn": conn, "gpuc": gpuc, "np": np, "t": t, "right": t, "rows": [0]}
    scope |= {"low": 1, "high": 2, "value": 0, "q": 0.5}
    for names, x in ((missing.ON_ARRAYS, t.a), (missing.ON_TABLES, t)):
        for name in names:
            with pytest.raises(AttributeError, match=f"'{name}'; write as in ") as raised:
                getattr(x, name)
            offered = str(raised.value).partition("write as in ")[2].partition(", or ")[0]
            result = eval(offered, scope | {"x": x})
            for each in result if isinstance(result, tuple) else [result]:
                assert (each.get() if hasattr(each, "download") else each) is not None


def test_what_is_offered_for_a_pandas_string_method_works(conn):
    scope = dict.fromkeys(["y", "suffix", "prefix", "pattern", "part", "delimiter"], "a")
    scope |= {"x": conn.upload(["a"]), "start": 0, "length": 1}
    for name in missing.ON_STRINGS:
        with pytest.raises(AttributeError, match=f"'{name}'; write as in ") as raised:
            getattr(scope["x"].str, name)
        assert len(eval(str(raised.value).partition("write as in ")[2], scope).get()) == 1


def test_a_missing_function_is_named_with_its_module(conn):
    with pytest.raises(TypeError, match=r"no numpy\.linalg\.norm;"):
        np.linalg.norm(conn.upload([3.0, 4.0]))


def test_a_column_that_the_device_hides_is_warned_of(conn):
    t = conn.upload({"device": ["phone"]})
    with pytest.warns(UserWarning, match=r't\["device"\]'):
        assert t.device == t.info().device
