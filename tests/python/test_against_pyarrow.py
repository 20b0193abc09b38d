"""Random tables with nulls and text give what pyarrow's compute functions give."""

import datetime

import pyarrow as pa
import pyarrow.compute as pc
import pytest
from hypothesis import given
from hypothesis import strategies as st

# Few distinct values, so that keys repeat; and floats whose sums are exact in any order.
COLUMNS = {
    "flag": (pa.bool_(), st.booleans()),
    "small": (pa.int8(), st.integers(-2, 2)),
    "wide": (pa.int64(), st.sampled_from([-(2**40), 0, 7, 2**40])),
    "real": (pa.float64(), st.integers(-8, 8).map(lambda n: n / 4)),
    "text": (pa.string(), st.sampled_from(["", "a", "ab", "b", "é"])),
    "day": (pa.date32(), st.sampled_from([datetime.date(year, 2, 28) for year in (1900, 2024)])),
}
NUMBERS = ["small", "wide", "real"]
KEYS = st.lists(st.sampled_from(list(COLUMNS)), min_size=1, max_size=3, unique=True)


@st.composite
def tables(draw):
    """Each has a column `row` of its rows' positions."""
    rng, n_rows = draw(st.randoms(use_true_random=True)), draw(st.integers(0, 40))
    columns = {"row": pa.array(range(n_rows), pa.int64())}
    for name, (arrow_type, values) in COLUMNS.items():
        choices = draw(st.lists(st.none() | values, min_size=1, max_size=4))
        columns[name] = pa.array(rng.choices(choices, k=n_rows), arrow_type)
    return pa.table(columns)


@st.composite
def conditions(draw, depth=2):
    """A function of a gpuc table, and its equal for a pyarrow one."""
    if depth and draw(st.booleans()):
        (a, arrow_a), (b, arrow_b) = draw(conditions(depth - 1)), draw(conditions(depth - 1))
        if draw(st.booleans()):
            return lambda t: a(t) & ~b(t), lambda t: pc.and_not_kleene(arrow_a(t), arrow_b(t))
        return lambda t: a(t) | b(t), lambda t: pc.or_kleene(arrow_a(t), arrow_b(t))
    name = draw(st.sampled_from(list(COLUMNS)))
    value, function = (
        draw(COLUMNS[name][1]),
        draw(st.sampled_from(["less", "not_equal", "is_null"])),
    )
    others = [] if function == "is_null" else [value]
    return (
        lambda t: t.connection.call(function, t[name], *others),
        lambda t: pc.call_function(function, [t[name], *others]),
    )


@st.composite
def filtered(draw):
    """A function that gives a table in both engines, perhaps behind a filter that gpuc may fuse."""
    table = draw(tables())
    if draw(st.booleans()):
        return lambda conn: (conn.upload(table), table)
    condition, arrow_condition = draw(conditions())

    def both(conn):
        t = conn.upload(table)
        return t[condition(t)], table.filter(arrow_condition(table))

    return both


def ascending(*names):
    return [(name, "ascending") for name in names]


@given(filtered())
def test_filters_and_three_valued_logic(oracle_conn, make):
    t, table = make(oracle_conn)
    assert t.to_arrow().equals(table)


@given(filtered(), st.sampled_from(NUMBERS))
def test_aggregates_skip_nulls(oracle_conn, make, name):
    t, table = make(oracle_conn)
    x, column = t[name], table[name]
    got = oracle_conn.eval("sum(x), count(x), min(x), max(x), count_distinct(x)", x=x)
    others = (pc.count, pc.min, pc.max, pc.count_distinct)
    assert got == (pc.sum(column, min_count=0).as_py(), *(f(column).as_py() for f in others))
    for ours, theirs in (x.mean(), pc.mean(column)), (x.var(), pc.variance(column)):
        exact = theirs.as_py()
        near = pytest.approx(exact or 0, 1e-12, 1e-3 if name == "wide" else 1e-9)
        assert ours.get() == (None if exact is None else near)
    assert x.median().get() == pc.quantile(column)[0].as_py()
    wide = column.cast(pa.float64())
    assert x.cumsum().tolist() == pc.cumulative_sum(wide, skip_nulls=True).to_pylist()


@given(filtered(), KEYS, st.lists(st.booleans(), min_size=3, max_size=3))
def test_sorts_are_stable_with_nulls_last(oracle_conn, make, keys, descending):
    t, table = make(oracle_conn)
    descending = descending[: len(keys)]
    orders = ["descending" if each else "ascending" for each in descending]
    expected = table.sort_by(list(zip(keys, orders, strict=True)))
    assert t.sort(keys, descending).to_arrow().equals(expected)


@given(filtered(), st.sampled_from(NUMBERS), st.integers(1, 50), st.booleans())
def test_topk(oracle_conn, make, name, k, largest):
    t, table = make(oracle_conn)
    order = pc.array_sort_indices(table[name], "descending" if largest else "ascending")
    expected = order[: min(k, pc.count(table[name]).as_py())]
    assert t[name].topk(k, largest=largest)["index"].tolist() == expected.to_pylist()


@given(filtered(), KEYS, st.sampled_from(NUMBERS), st.sampled_from(list(COLUMNS)))
def test_group_by(oracle_conn, make, keys, number, other):
    t, table = make(oracle_conn)
    wanted = [(number, "sum"), (number, "mean"), *((other, f) for f in ("min", "max", "count"))]
    wanted.append((other, "count_distinct"))
    got = t.group_by(*keys, **{f"{c}_{f}": oracle_conn.call(f, t[c]) for c, f in wanted})
    zero_if_none = pc.ScalarAggregateOptions(min_count=0)
    expected = table.group_by(keys).aggregate([(*wanted[0], zero_if_none), *wanted[1:]])
    assert got.get().to_pydict() == expected.sort_by(ascending(*keys)).to_pydict()


JOINS = {
    "inner": "inner",
    "left": "left outer",
    "full": "full outer",
    "semi": "left semi",
    "anti": "left anti",
}


@given(filtered(), filtered(), KEYS, st.sampled_from(list(JOINS)))
def test_joins(oracle_conn, make_left, make_right, keys, how):
    (left, arrow_left), (right, arrow_right) = make_left(oracle_conn), make_right(oracle_conn)
    expected = arrow_left.join(arrow_right, keys, join_type=JOINS[how], right_suffix="_right")
    order = ascending(*(name for name in ("row", "row_right") if name in expected.column_names))
    assert left.join(right, keys, how=how).get().to_pydict() == expected.sort_by(order).to_pydict()


@given(st.lists(st.none() | st.datetimes(), max_size=8))
def test_calendar_fields(oracle_conn, times):
    column = pa.array(times, pa.timestamp("us"))
    got = oracle_conn.eval("year(t), month(t), day(t), hour(t), weekday(t)", t=column)
    fields = (pc.year, pc.month, pc.day, pc.hour, pc.day_of_week)
    assert [each.tolist() for each in got] == [field(column).to_pylist() for field in fields]
