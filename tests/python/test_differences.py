"""What docs/sql-and-pandas.md says of gpuc and of DuckDB."""

import pytest

from gpuc import col
from oracle import duck

NAN = "0.0 / 0"
SQL_NAN = "'nan'::double"
NOTHING = "from range(0) t(x)"


@pytest.mark.parametrize(
    ("text", "ours", "query", "theirs"),
    [
        ('where([true, null], "a", "b")[1]', None, "case when null then 'a' else 'b' end", "b"),
        ("minimum([1, null], 2)[1]", None, "least(null, 2)", 2),
        (f"isnan(min([1, {NAN}]))", True, f"min(x) from unnest([1, {SQL_NAN}]) t(x)", 1),
        (f"{NAN} == {NAN} or {NAN} > 1", False, f"{SQL_NAN} = {SQL_NAN} and {SQL_NAN} > 1", True),
        ("isin(2, [1, null])", False, "2 in (1, null)", None),
        ("sum(arange(0))", 0, f"sum(x) {NOTHING}", None),
        ("all(arange(0))", True, f"bool_and(x > 0) {NOTHING}", None),
        ("sum([2**62, 2**62])", -(2**63), "sum(1::bigint << 62) from range(2)", 2**63),
        ("-7 // 2", -4, "-7 // 2", -3),
        ("-7 % 2", 1, "-7 % 2", -1),
        ("round(2.5)", 2, "round(2.5::double)", 3),
        ("log(100) > 4", True, "log(100)", 2),
        ("var([0, 2])", 1, "variance(x) from unnest([0, 2]) t(x)", 2),
        ("quantile([0, 2], 0.5)", 1, "quantile(x, 0.5) from unnest([0, 2]) t(x)", 0),
        ("first([null, 1])", 1, "first(x) from unnest([null, 1]) t(x)", None),
        ("weekday(date(3))", 6, "weekday(date '1970-01-04')", 0),
        (
            'window(table(x=[1, 2]), order="x", n=count()).n[0]',
            2,
            "count(*) over (order by x) from range(2) t(x) order by x",
            1,
        ),
    ],
)
def test_a_difference_from_sql(conn, text, ours, query, theirs):
    assert conn.eval(text) == ours
    assert next(iter(duck(f"select {query}").values()))[0] == theirs


def test_nested_aggregates_in_the_language_and_in_python(conn):
    t = conn.put("t", {"k": [0, 0, 1, 1], "x": [1, 2, 30, 40]})
    own = t.window("k", m=col("x").mean()).group_by("k", n=(col("x") > col("m")).sum())
    assert own.n.tolist() == [1, 1]
    assert conn.eval("group_by(t.k, n=sum(t.x > mean(t.x))).n").tolist() == [1, 1]
    assert t.group_by("k", n=(t.x > t.x.mean()).sum()).n.tolist() == [0, 2]
    assert conn.eval("let m = mean(t.x); group_by(t.k, n=sum(t.x > m)).n").tolist() == [0, 2]
