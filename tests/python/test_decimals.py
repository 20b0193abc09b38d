"""Decimals give DuckDB's answers, at its scales. Where DuckDB overflows at 18 digits and gpuc goes
on to 38, Python's integers are the judge."""

import decimal
import operator
from decimal import Decimal
from fractions import Fraction

import duckdb
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gpuc

EXACT = decimal.Context(prec=200)
EDGES = [10**n + step for n in (0, 9, 17, 18, 19, 37, 38) for step in (-1, 0)]
EDGES += [2**n + step for n in (32, 53, 63, 64, 96) for step in (-1, 0, 1)]


@st.composite
def types(draw, most_scale=38):
    precision = draw(st.sampled_from([1, 4, 9, 15, 17, 18, 19, 20, 37, 38]))
    scale = draw(st.sampled_from([0, 0, 1, 2, 2, 4, 10, 18, 19, 38]))
    return pa.decimal128(precision, min(scale, precision, most_scale))


ANY_TYPE = types()


@st.composite
def columns(draw, length, kind):
    """Some have only small values in a wide type, and so are computed with in 64 bits."""
    limit = 10 ** min(kind.precision, draw(st.sampled_from([1, 5, 18, 38, 38]))) - 1
    size = st.sampled_from([n for n in [*EDGES, limit] if n <= limit]) | st.integers(0, limit)
    number = st.builds(operator.mul, size, st.sampled_from([1, -1]))
    item = number.map(lambda digits: Decimal(digits).scaleb(-kind.scale, EXACT))
    items = draw(st.lists(st.one_of(item, item, item, st.none()), min_size=length, max_size=length))
    return pa.array(items, kind)


@st.composite
def tables(draw, kinds=ANY_TYPE):
    length = draw(st.integers(1, 7))
    keys = draw(st.lists(st.integers(0, 2), min_size=length, max_size=length))
    a, b = (draw(columns(length, draw(kinds))) for _ in range(2))
    return pa.table({"i": range(length), "k": keys, "a": a, "b": b})


@pytest.fixture(scope="module")
def duck():
    with duckdb.connect(config={"threads": 1}) as connection:
        yield connection


def theirs(duck, t, query):
    duck.register("t", t)
    return pa.table(duck.sql(query))


def ours(conn, t, text):
    conn.put("t", t)
    return pa.table(conn.eval(text))


def assert_same(got, expected):
    assert [column.to_pylist() for column in got] == [column.to_pylist() for column in expected]
    for mine, other in zip(got.schema.types, expected.schema.types, strict=True):
        assert getattr(mine, "scale", None) == getattr(other, "scale", None)


def pairs(t):
    return zip(t["a"].to_pylist(), t["b"].to_pylist(), strict=True)


def fits(number, scale, precision=38):
    return number is None or abs(Fraction(number)) * 10**scale < 10**precision


@pytest.mark.parametrize(
    "symbol, exactly", [("+", EXACT.add), ("-", EXACT.subtract), ("*", EXACT.multiply)]
)
@given(tables(types(most_scale=19)))
def test_arithmetic_is_exact_or_overflows(oracle_conn, duck, symbol, exactly, t):
    scales = t["a"].type.scale, t["b"].type.scale
    scale = sum(scales) if symbol == "*" else max(scales)
    rows = [row if None not in row else None for row in pairs(t)]
    expected = [row and exactly(*row) for row in rows]
    needed = expected + [each for row in rows if row and symbol != "*" for each in row]
    text = f"table(x=t.a {symbol} t.b)"
    if not all(fits(each, scale) for each in needed):
        with pytest.raises(gpuc.DataError, match="overflows decimal"):
            ours(oracle_conn, t, text)
        return
    got = ours(oracle_conn, t, text)
    assert (got["x"].to_pylist(), got["x"].type.scale) == (expected, scale)
    if all(fits(each, scale, 18) for row in pairs(t) for each in (*row, *expected)):
        assert_same(got, theirs(duck, t, f"select a {symbol} b from t"))


@given(tables())
def test_comparisons_go_by_value_whatever_the_scales(oracle_conn, t):
    text = "table(a=t.a < t.b, b=t.a <= t.b, c=t.a == t.b, d=t.a != t.b, e=t.a > t.k, f=t.a >= t.a)"
    expected = [
        [None not in (a, b) and test(a, b) for a, b in pairs(t)]
        for test in (operator.lt, operator.le, operator.eq, operator.ne)
    ]
    expected += [
        [
            a is not None and a > k
            for a, k in zip(*t.select(["a", "k"]).to_pydict().values(), strict=True)
        ]
    ]
    expected += [t["a"].is_valid().to_pylist()]
    got = ours(oracle_conn, t, text)
    assert [column.fill_null(False).to_pylist() for column in got] == expected
    assert got["a"].is_null().to_pylist() == [None in row for row in pairs(t)]


@given(tables())
def test_sums_are_exact_or_overflow(oracle_conn, t):
    groups = [
        [a for a, k in zip(t["a"].to_pylist(), t["k"].to_pylist(), strict=True) if k == key and a]
        for key in sorted(set(t["k"].to_pylist()))
    ]
    expected = [sum(map(Fraction, group)) for group in groups]
    text = "group_by(t.k, x=sum(t.a))"
    if all(fits(total, t["a"].type.scale) for total in expected):
        got = ours(oracle_conn, t, text)["x"]
        assert (got.to_pylist(), got.type) == (expected, pa.decimal128(38, t["a"].type.scale))
    else:
        with pytest.raises(gpuc.DataError, match="the sum overflows"):
            ours(oracle_conn, t, text)


@given(tables())
def test_floats_are_the_nearest(oracle_conn, t):
    values = [Fraction(a) for a in t["a"].to_pylist() if a is not None]
    got = ours(oracle_conn, t, "table(x=cast(t.a, f64), y=t.a / 4)").drop_null()
    assert got["x"].to_pylist() == list(map(float, values))
    assert got["y"].to_pylist() == [float(each / 4) for each in values]
    expected = pytest.approx(float(sum(values) / len(values)), rel=1e-15) if values else None
    assert oracle_conn.eval("mean(t.a)") == expected


QUERIES = {
    "sort(t, by=['a', 'b'], descending=[true, false])": "from t order by a desc, b, i",
    "table(x=unique(t.a))": "select distinct a from t order by a",
    "group_by(t.a, n=count(), x=min(t.b), y=max(t.b), z=count_distinct(t.b))": (
        "select a, count(*), min(b), max(b), count(distinct b) from t group by a order by a"
    ),
    "table(x=[min(t.a)], y=[max(t.a)], z=[count(t.a)])": "select min(a), max(a), count(a) from t",
    "topk(t.a, 3)": "select a, i from t where a is not null order by a desc, i limit 3",
    "sort(join(t, t, on='a')[['i', 'i_right']], by=['i', 'i_right'])": (
        "select t.i, u.i from t join t u using (a) order by all"
    ),
    "table(a=-t.a, b=abs(t.a), c=sign(t.a), d=where(t.k > 0, t.a, null))": (
        "select -a, abs(a), sign(a), if(k > 0, a, null) from t"
    ),
}


@pytest.mark.parametrize("text", QUERIES)
@given(tables())
def test_queries_match_duckdb(oracle_conn, duck, text, t):
    assert_same(ours(oracle_conn, t, text), theirs(duck, t, QUERIES[text]))


@given(tables(st.builds(pa.decimal128, st.sampled_from([12, 18, 19, 30]), st.integers(0, 6))))
def test_unlike_types_meet_as_in_duckdb(oracle_conn, duck, t):
    text = "table(a=fill_null(t.a, t.b), b=minimum(t.a, t.b), c=cumsum(t.a), d=isin(t.a, t.b))"
    query = """select coalesce(a, b), if(a < b, a, if(b <= a, b, null)),
            if(a is null, null, sum(a) over (order by i)),
            if(a is null, null, a in (select b from t where b is not null))
        from t order by i"""
    assert_same(ours(oracle_conn, t, text), theirs(duck, t, query))
    text = "table(x=sort(concatenate([t.a, t.b])))"
    query = "select a from t union all select b from t order by 1"
    assert_same(ours(oracle_conn, t, text), theirs(duck, t, query))


ROUNDINGS = {
    "round": decimal.ROUND_HALF_UP,
    "floor": decimal.ROUND_FLOOR,
    "ceil": decimal.ROUND_CEILING,
    "trunc": decimal.ROUND_DOWN,
}


@given(tables(), st.sampled_from(list(ROUNDINGS)), st.integers(-20, 20))
def test_rounding_matches_duckdb(oracle_conn, duck, t, function, places):
    scale = t["a"].type.scale
    places, more = (places, f", {places}") if function == "round" else (0, "")
    unit = Decimal(1).scaleb(-min(places, scale))
    expected = [a and a.quantize(unit, ROUNDINGS[function], EXACT) for a in t["a"].to_pylist()]
    text = f"table(x={function}(t.a{more}))"
    if not all(fits(each, max(0, min(places, scale))) for each in expected):
        with pytest.raises(gpuc.DataError, match="overflows"):
            ours(oracle_conn, t, text)
        return
    got = ours(oracle_conn, t, text)
    assert got["x"].to_pylist() == expected
    if places >= 0:
        assert_same(got, theirs(duck, t, f"select {function}(a{more}) from t"))


@given(tables(), types())
def test_casts_round_only_when_told_to(oracle_conn, t, kind):
    values, unit = t["a"].to_pylist(), Decimal(1).scaleb(-kind.scale)
    expected = [a and a.quantize(unit, decimal.ROUND_HALF_UP, EXACT) for a in values]
    does_fit = all(fits(each, kind.scale, kind.precision) for each in expected)
    for safe in "true", "false":
        text = f"table(x=cast(t.a, decimal({kind.precision}, {kind.scale}), safe={safe}))"
        if does_fit and (safe == "false" or expected == values):
            assert ours(oracle_conn, t, text)["x"].to_pylist() == expected
        else:
            with pytest.raises(gpuc.DataError, match=r"overflows|would change"):
                ours(oracle_conn, t, text)


@given(
    st.lists(
        st.floats(-1e9, 1e9) | st.integers(-(10**9), 10**9).map(lambda n: n / 200), min_size=1
    ),
    st.sampled_from(["decimal(12, 2)", "decimal(18, 0)", "decimal(38, 4)"]),
)
def test_floats_round_to_duckdbs_decimals(oracle_conn, duck, numbers, kind):
    t = pa.table({"x": numbers})
    got = ours(oracle_conn, t, f"table(x=cast(t.x, {kind}, safe=false))")
    assert_same(got, theirs(duck, t, f"select x::{kind} from t"))


@given(tables(st.builds(pa.decimal128, st.just(12), st.integers(0, 6))))
def test_quotients_and_remainders_are_exact(oracle_conn, t):
    t = t.filter([bool(b) and a is not None for a, b in pairs(t)])
    got = ours(oracle_conn, t, "table(q=t.a // t.b, r=t.a % t.b)")
    expected = [divmod(Fraction(a), Fraction(b)) for a, b in pairs(t)]
    assert list(zip(*got.to_pydict().values(), strict=True)) == expected
