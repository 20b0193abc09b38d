"""Every kind of join, with a further condition and with nulls that match, against DuckDB."""

import random

import pyarrow as pa
import pytest

import gpuc
from oracle import SEEDS, assert_same, duck, random_table

SIZES = [(25, 30), (0, 9), (9, 0), (40, 3), (1, 40), (30, 12)]
KEYS = ["id", "flag", "small", "text", "odd", "day", "wide", "money", "huge", "essay"]
CONDITIONS = {
    "a.real < b.whole": "a.real < b.whole",
    'left.text != right.text or b.text == "é"': "a.text != b.text or b.text = 'é'",
    "100 // (b.id + 1) > a.whole": "100 // (b.id + 1) > a.whole",
    "b.flag": "b.flag",
    "false": "false",
}
ORDERS = {"right": "b.id, a.id", "semi": "a.id", "anti": "a.id"}
FILTERS = ["id >= 0", "whole > -8"]


def both_ways(rng, seed):
    """Two tables, perhaps behind filters, as the starts of a pipeline and of a query."""
    n_left, n_right = SIZES[seed % len(SIZES)]
    tables = {"x": random_table(rng, n_left), "y": random_table(rng, n_right)}
    first, second = rng.choice(FILTERS), rng.choice(FILTERS)
    ours = f"let a = x[x.{first}]; let b = y[y.{second}]; "
    theirs = f"with a as (from x where {first}), b as (from y where {second}) "
    return tables, ours, theirs


def listed(items):
    return str(items).replace("'", '"').lower()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("how", ["inner", "left", "right", "full", "semi", "anti"])
def test_joins_with_keys_and_conditions(oracle_conn, how, seed):
    rng = random.Random(f"{how} {seed}")
    tables, ours, theirs = both_ways(rng, seed)
    for keys in ([], ["id"], rng.sample(KEYS, 1), rng.sample(KEYS[1:], 2)):
        nulls = [rng.random() < 0.5 for _ in keys]
        options = [f"on={listed(keys)}", f"nulls_equal={listed(nulls)}"] if keys else []
        tests = [
            f"a.{key} {'is not distinct from' if equal else '='} b.{key}"
            for key, equal in zip(keys, nulls, strict=True)
        ]
        if not keys or rng.random() < 0.7:
            condition = rng.choice(list(CONDITIONS))
            options.append(f"condition={condition}")
            tests.append(f"({CONDITIONS[condition]})")
        columns = ["a.real", "a.stamp"]
        if how not in ("semi", "anti"):
            columns += ["b.real as real_right", "b.stamp as stamp_right"]
            columns += [f"coalesce(a.{key}, b.{key}) as {key}" for key in keys]
        query = f"""{theirs} select {", ".join(columns)} from a {how} join b
                    on {" and ".join(tests)} order by {ORDERS.get(how, "a.id, b.id")}"""
        text = f'{ours} join(a, b, how="{how}", {", ".join(options)})'
        assert_same(oracle_conn.eval(text, **tables), duck(query, **tables), text)


@pytest.mark.parametrize("seed", SEEDS)
def test_cross_joins(oracle_conn, seed):
    tables, ours, theirs = both_ways(random.Random(seed), seed)
    query = f"{theirs} select a.id, a.text, b.id as id_right, b.day as day_right from a, b"
    for option, where in (("", ""), (", condition=a.day < b.stamp", "where a.day < b.stamp")):
        answer = oracle_conn.eval(f'{ours} join(a, b, how="cross"{option})', **tables)
        assert_same(answer, duck(f"{query} {where} order by a.id, b.id", **tables), option)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("operator", [">=", ">", "<=", "<"])
def test_asof_joins(oracle_conn, operator, seed):
    rng = random.Random(f"{operator} {seed}")
    tables, ours, theirs = both_ways(rng, seed)
    looks_back = operator[0] == ">"
    rule = f'direction="{"backward" if looks_back else "forward"}", strict={len(operator) == 1}'
    for equal in ([], ["flag"], ["text", "flag"]):
        last = rng.choice(
            ["stamp", "day", "odd", "huge", "small", "essay"] + ["text"] * (len(equal) < 2)
        )
        tests = " and ".join([f"a.{k} = b.{k}" for k in equal] + [f"a.{last} {operator} b.{last}"])
        # Of right rows that tie, the nearest in the right table's order is the match.
        keys = ", ".join([*equal, last])
        nearest = f"select {keys}, {'max' if looks_back else 'min'}(id) as id from b group by all"
        query = f"""{theirs} select a.id, a.{last}, b.id as id_right
                    from a asof left join ({nearest}) b on {tests} order by a.id"""
        text = f'{ours} join(a, b, on={listed([*equal, last])}, how="asof", {rule.lower()})'
        assert_same(oracle_conn.eval(text, **tables), duck(query, **tables), text)


def test_an_asof_joins_condition_tests_the_nearest_row(conn):
    text = """let a = table(t=[1.5, 9, 0]); let b = table(at=[1, 2], v=["one", "two"])
              join(a, b, left_on="t", right_on="at", how="asof", condition=a.t - b.at < 3).v"""
    assert conn.eval(text).tolist() == ["one", None, None]


def test_a_key_that_no_right_value_can_equal_is_not_null(conn):
    a = pa.table({"k": pa.array([None, 300, 0, 1], pa.int64())})
    b = pa.table({"k": pa.array([None, 1], pa.int8()), "v": ["null", "one"]})
    answer = conn.eval('join(a, b, on="k", how="left", nulls_equal=true).v', a=a, b=b)
    assert answer.tolist() == ["null", None, None, "one"]


def test_a_condition_raises_nothing_for_rows_that_are_no_pair(conn):
    text = """let a = table(k=[1, 2, 3], n=[6, 6, 0]); let b = table(k=[9, 1, 2], d=[0, 2, 6])
              join(a, b, on="k", how="left", condition=a.n // b.d + 6 // a.n > 2).d"""
    assert conn.eval(text).tolist() == [2, None, None]


OUTSIDE = """let a = table(k=[1, 1, 2], x=[1, 2, 3], s=["a", "b", "c"], v=eye(3))
             let b = table(k=[2, 1], y=[2, 2]); let other = array([3, 2, 1])
             fn above(x) { x > arange(3) }
             """


@pytest.mark.parametrize("how", ["inner", "left", "right", "semi"])
@pytest.mark.parametrize(
    "condition",
    ["other > b.y", "other > 1", "a.x > [3, 2, 1]", "above(a.x)", 'a.s == ["a", "", ""]'],
)
def test_an_outside_array_as_long_as_the_pairs_is_refused(conn, how, condition):
    with pytest.raises(gpuc.DataError, match="only the two tables' own columns are paired"):
        conn.eval(f'{OUTSIDE} join(a, b, on="k", how="{how}", condition={condition})')


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("isin(a.x + b.y, other)", [1]),
        ("other[a.x - 1] < b.y", [3]),
        ("a.v @ other == b.y", [2]),
        ("sum(a.v * other, axis=1) >= b.y", [1, 2]),
        ('regexp_matches(concat_text(upper(a.s), b.y), "[BC]2") and a.x > other[1]', [3]),
    ],
)
def test_a_condition_may_look_things_up_in_an_outside_array(conn, condition, expected):
    assert conn.eval(f'{OUTSIDE} join(a, b, on="k", condition={condition}).x').tolist() == expected


def test_a_conditions_names_are_its_own(conn):
    text = """let t = table(x=[1, 2, 3]); let left = 7
              join(t, t, how="semi", condition=left.x > right.x + 1).x, left, t.x"""
    assert [getattr(each, "tolist", lambda: 7)() for each in conn.eval(text)] == [[3], 7, [1, 2, 3]]
    text = """let left = table(x=[1, 2]); let right = table(x=[2, 3])
              join(right, left, condition=left.x < right.x - 1)"""
    assert conn.eval(text).to_pydict() == {"x": [3], "x_right": [1]}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ('how="cross", on="x"', "takes no keys"),
        ('how="asof", condition=true', "needs either on="),
        ('on="x", direction="forward"', 'how="asof"'),
        ('on="x", how="asof", direction="nearest"', '"backward", "forward"'),
        ('on="x", nulls_equal=[true, false]', "each of the 1 keys"),
        ('on="x", condition=left.x + right.x', "must give a bool"),
        ('on="x", condition=t.x > 1', "must say left or right"),
        ('on="x", condition=left.x > mean(right.x)', "name an aggregate first"),
        ('on="x", condition=[true, false]', "has 2 rows"),
    ],
)
def test_mistakes_are_named(conn, options, message):
    with pytest.raises(gpuc.Error, match=message):
        conn.eval(f"let t = table(x=[1, 2, 3]); join(t, t, {options})")


def test_a_cross_join_that_no_array_can_hold_is_refused(conn):
    with pytest.raises(gpuc.Error, match=r"1e\+20 rows"):
        conn.eval('let t = table(x=arange(10**10)); join(t, t, how="cross")')
