"""gpuc.col, x.dt, and the methods of a table that take expressions."""

import datetime

import numpy as np
import pytest

import gpuc
from gpuc import col, missing

SALES = {"shop": ["a", "b", "a", "b", "a"], "day": [3, 1, 1, 2, 2], "n": [30, 5, 10, 7, 20]}


def lists(table):
    return table.get().to_pydict()


def test_col_names_a_column_of_whichever_table_it_is_given_to(conn):
    t, other = conn.upload(SALES), conn.upload({"n": [1, 50]})
    large = col("n") > 8
    assert lists(t[large & (col("shop") == "a") & ~(col("day") == 2)])["n"] == [30, 10]
    assert lists(other.filter(large)) == {"n": [50]}
    chained = t.assign(m=100 - col("n"), k=np.sqrt(col("m") + 30).round()).sort(-col("k"))
    assert lists(chained)["k"] == [11, 11, 11, 10, 10]
    assert lists(t.sort([col("shop"), col("n") % 7], [True, False]))["n"] == [7, 5, 30, 10, 20]
    t["mixed"] = t.day * col("n") + conn.call("maximum", col("day"), 2)
    assert lists(t)["mixed"] == [93, 7, 12, 16, 42]
    assert lists(t.assign(x=np.where(large, col("n"), np.int64(0))))["x"] == [30, 0, 10, 0, 20]


def test_col_groups(conn):
    grouped = conn.upload(SALES).group_by(
        col("shop"),
        late=col("day") > 1,
        n=gpuc.call("count"),
        best=col("day").arg_max(col("n")),
        start=col("n").first(),
    )
    expected = {"shop": ["a", "a", "b", "b"], "late": [False, True] * 2, "n": [1, 2, 1, 1]}
    assert lists(grouped) == expected | {"best": [1, 3, 1, 2], "start": [10, 30, 5, 7]}


def test_col_without_a_table_is_an_error(conn):
    with pytest.raises(TypeError, match="has no value yet"):
        _ = 1 < col("n") < 3
    with pytest.raises(TypeError, match="give it to a table's method"):
        conn.upload([1, 2])[col("n")]
    with pytest.raises(gpuc.NotFoundError, match='no column "m"'):
        conn.upload(SALES).filter(col("m") > 1).get()


def test_windows(conn):
    t = conn.upload(SALES)
    result = t.window(
        "shop",
        col("day"),
        place=gpuc.call("rank"),
        change=col("n") - col("n").lag(default=0),
        share=t.n / t.n.sum(),
        pair=col("n").mean(rows=[-1, 0]),
        total=t.n.sum(range=(None, 0)),
        above=(t.n > t.n.mean()).sum(),
    )
    assert result.columns == [*SALES, "place", "change", "share", "pair", "total", "above"]
    assert lists(result[["place", "change", "pair", "total", "above"]]) == {
        "place": [3, 1, 1, 2, 2],
        "change": [10, 5, 10, 2, 10],
        "pair": [25, 5, 10, 6, 15],
        "total": [60, 5, 10, 12, 30],
        "above": [1, 1, 1, 1, 1],
    }
    assert result.share.tolist() == [30 / 60, 5 / 12, 10 / 60, 7 / 12, 20 / 60]
    assert t.window("shop", "day", x=t.n.cumsum() + 1).x.tolist() == [61, 6, 11, 13, 31]
    newest = t.window(order=[t.day, "n"], descending=True, rows=[None, 0], seen=t.n.count())
    assert newest.seen.tolist() == [1, 5, 4, 3, 2]


def test_a_joins_condition_may_be_written_three_ways(conn):
    t = conn.upload(SALES)
    limits = conn.upload({"shop": ["a", "b"], "n": [15, 9]})
    for condition in (t.n > limits.n, col("n") > col("n_right"), lambda a, b: a.n > b.n):
        joined = t.join(limits, "shop", how="left", condition=condition)
        assert joined.n_right.tolist() == [15, None, None, None, 15]
    assert t.join(limits, condition=t.n - limits.n > t.n.mean()).n.tolist() == [30, 30]
    doubled = t.n * 2
    for _ in range(3):  # by now it is kept
        assert doubled.sum().get() == 144
    assert t.join(limits, "shop", how="semi", condition=doubled < limits.n + 2).n.tolist() == [5]
    best = t.join(t, "shop", how="anti", condition=lambda a, b: a.n < b.n)
    assert best.n.tolist() == [30, 7]
    with pytest.raises(TypeError, match="lambda left, right"):
        t.join(t, "shop", condition=t.n > 1)
    prices = {"day": [0, 2], "price": [1.5, 2.5]}
    assert t.join(prices, col("day"), how="asof").price.tolist() == [2.5, 1.5, 1.5, 2.5, 2.5]


def test_a_column_hides_a_newer_method(conn):
    assert lists(conn.upload(SALES).describe())["max"] == [None, 3, 30]
    t = conn.upload({"window": [1, 2], "describe": [3, 4]})
    t.window = t.window + t.describe
    assert t["window"].tolist() == [4, 6]
    assert gpuc.Table.describe(t)["count"].tolist() == [2, 2]


def test_a_stored_function_hides_a_newer_built_in(conn):
    x = conn.upload([1, 2, 2])
    assert conn.call("histogram", x, 2)[0].tolist() == [1, 2]
    conn.run("fn histogram(x) { bincount(x) }")
    assert conn.call("histogram", x).tolist() == [0, 1, 2]
    conn.run("fn last(x) { x + 1 }")
    t = conn.upload(SALES)
    assert t.group_by("shop", n=conn.call("last", t.n.sum())).n.tolist() == [61, 13]
    assert np.searchsorted(x, 2, side="right").get() == 3


def test_time_methods(conn):
    moment = datetime.datetime(2021, 1, 31, 23, 45, 6)
    t = conn.upload({"at": np.array([moment], "datetime64[us]")})
    fields = ("year", "quarter", "month", "week", "day", "weekday", "hour", "minute", "second")
    assert [getattr(t.at.dt, name).item() for name in fields] == [2021, 1, 1, 4, 31, 6, 23, 45, 6]
    local = col("at").dt.to_zone("Europe/Oslo")
    answer = t.assign(
        month=local.dt.trunc("month").dt.date,
        back=local.dt.from_zone("Europe/Oslo"),
        due=col("at").dt.add_months(1).dt.day,
    )
    assert lists(answer[["month", "back", "due"]]) == {
        "month": [datetime.date(2021, 2, 1)],
        "back": [moment],
        "due": [28],
    }
    for name in missing.ON_TIMES:
        with pytest.raises(AttributeError, match="write as in ") as raised:
            getattr(t.at.dt, name)
        assert len(eval(str(raised.value).partition("write as in ")[2], {"x": t.at})) == 1
