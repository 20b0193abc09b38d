"""describe against DuckDB, and searchsorted and histogram against NumPy."""

import random

import numpy as np
import pytest

import gpuc
from oracle import SEEDS, VALUES, assert_same, duck, random_table

SIZES = [200, 0, 1, 17, 2, 64]


@pytest.mark.parametrize("seed", SEEDS)
def test_describe(oracle_conn, seed):
    names = ["small", "text", "real", "wide", "day"]
    table = random_table(random.Random(seed), SIZES[seed % len(SIZES)]).select(["id", *names])
    rows = []
    for name in names:
        x = "null::double" if name in ("text", "day") else f"{name}::double"
        rows.append(f"""select '{name}' as "column", count({name}) as count,
            count(*) - count({name}) as nulls, avg({x}) as mean, stddev({x}) as std,
            min({x}) as min, quantile_cont({x}, 0.25) as q25, median({x}) as median,
            quantile_cont({x}, 0.75) as q75, max({x}) as max from t where id != 3""")
    answer = oracle_conn.eval('describe(drop(t[t.id != 3], "id"))', t=table)
    assert_same(answer, duck(" union all ".join(rows), t=table))
    assert answer["type"].tolist() == ["i8", "str", "f64", "i64", "date"]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("side", ["left", "right"])
def test_searchsorted(oracle_conn, side, seed):
    rng = random.Random(seed)
    tables = {"a": random_table(rng, SIZES[seed % len(SIZES)]), "b": random_table(rng, 30)}
    operator = "<" if side == "left" else "<="
    ours = ", ".join(f"{x}=searchsorted(sort(a.{x}), b.{x}, side=side)" for x in VALUES)
    theirs = ", ".join(
        f"if(b.{x} is null, null, (select count(*) from a where a.{x} {operator} b.{x})) as {x}"
        for x in VALUES
    )
    answer = oracle_conn.eval(f"table({ours})", side=side, **tables)
    assert_same(answer, duck(f"select {theirs} from b order by id", **tables))


def test_searchsorted_takes_any_shape_and_numbers_outside_the_type(conn):
    assert conn.eval("searchsorted([1, 2, 4], [[0, 2.5], [4, 9]])").tolist() == [[0, 2], [2, 3]]
    assert conn.eval("searchsorted(array([1, 200], dtype=u8), 300)") == 2
    assert conn.eval('searchsorted(date(["2020-01-01", "2021-01-01"]), "2020-06-01")') == 1


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("dtype", ["int16", "float64"])
def test_histogram(oracle_conn, dtype, seed):
    rng = np.random.default_rng(seed)
    x = (rng.integers(-300, 300, SIZES[seed % len(SIZES)]) / 10).astype(dtype)
    weights = rng.integers(0, 9, x.shape) / 2
    choices = [{}, {"bins": 7, "range": [-1, 2.5]}, {"bins": 300, "weights": weights}]
    for options in [*choices, {"bins": [-5, 0, 0, 0.5, 20]}]:
        ours = np.histogram(oracle_conn.upload(x), **options)
        for got, expected in zip(ours, np.histogram(x, **options), strict=True):
            np.testing.assert_array_equal(got.get(), expected)


def test_histogram_skips_nulls_and_filtered_rows(conn):
    counts, edges = conn.eval("let x = [1, null, 2, 50, 3]; histogram(x[x < 9 or is_null(x)], 2)")
    assert (counts.tolist(), edges.tolist()) == ([1, 2], [1, 2, 3])
    counts, _ = conn.eval("histogram(date([0, 5, 40]), date([0, 31, 59]))")
    assert counts.tolist() == [2, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("histogram([1, 2], 0)", "cannot have 0 bins"),
        ("histogram([1, 0 / 0.0])", "not finite"),
        ("histogram([1, 2], range=[2, 1])", "must ascend"),
        ("histogram([1, 2], [0, 2, 1])", "must ascend"),
        ("histogram([1, 2], [0])", "two edges"),
        ('histogram(["a"])', "lists the edges"),
        ("searchsorted(3, 1)", "one axis"),
        ("describe([1])", "takes a table"),
    ],
)
def test_mistakes_are_named(conn, text, message):
    with pytest.raises(gpuc.Error, match=message):
        conn.eval(text)
