"""Changing each column of a wide table in turn."""

import numpy as np
import pytest


def wide(conn, width):
    return conn.put("t", {f"c{i}": np.arange(3) + i for i in range(width)})


CHANGES = {
    "item": lambda t, i: t.assign(**{f"c{i}": t[f"c{i}"] * 2}),
    "attribute": lambda t, i: t.assign(**{f"n{i}": getattr(t, f"n{i - 1}" if i else "c0") + 1}),
    "function": lambda t, i: t.assign(**{f"c{i}": lambda so_far: so_far.c0 + 1}),
}


@pytest.mark.parametrize(
    ("how", "column", "first"),
    [("item", "c1199", 2398), ("attribute", "n1199", 1200), ("function", "c1199", 2)],
)
def test_assign_in_a_loop_takes_few_requests(conn, how, column, first):
    """Each request costs the table's width, so their number must not grow with it."""
    t = wide(conn, 1200)
    before = conn.stats()["requests"]
    for i in range(1200):
        t = CHANGES[how](t, i)
    assert t[column].get()[0] == first
    assert conn.stats()["requests"] - before <= 20


def test_tables_from_one_source_have_their_own_columns(conn):
    t = wide(conn, 2)
    assert t.columns == ["c0", "c1"]
    a, b = t.assign(a=1), t.assign(b=2)
    c = b.assign(a=3, c0=4)
    del b["c0"]
    assert [each.columns for each in (t, a, b, c)] == [
        ["c0", "c1"],
        ["c0", "c1", "a"],
        ["c1", "b"],
        ["c0", "c1", "b", "a"],
    ]
    assert "a" not in t and "b" not in a and list(c.types) == c.columns


def test_thousands_of_columns_can_be_renamed(conn):
    assert wide(conn, 1100).rename(columns=str.upper)["C1099"].get()[0] == 1099
