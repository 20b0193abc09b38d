"""Changing an Array or Table in place: who sees the change, and when it is warned of."""

import operator
import types

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore::RuntimeWarning")

DTYPES = st.sampled_from(["?", "i1", "i4", "i8", "u1", "u8", "f2", "f4", "f8"])
OPERATORS = ["add", "sub", "mul", "truediv", "floordiv", "mod", "and", "or", "xor", "lshift"]


def small_arrays(shape):
    whole = hnp.arrays(np.int8, shape, elements=st.integers(1, 100))
    return st.builds(np.ndarray.astype, whole, DTYPES)


@given(st.data(), hnp.mutually_broadcastable_shapes(num_shapes=2, max_dims=2, max_side=2))
def test_in_place_operators_are_numpys(oracle_conn, data, shapes):
    host = data.draw(small_arrays(shapes.input_shapes[0]))
    x = oracle_conn.upload(host)
    for name in data.draw(st.lists(st.sampled_from(OPERATORS), min_size=1, max_size=4)):
        in_place, plain = getattr(operator, f"__i{name}__"), getattr(operator, f"__{name}__")
        other = ours = data.draw(small_arrays(shapes.input_shapes[1]) | st.sampled_from([3, 2.5]))
        if isinstance(other, np.ndarray) and data.draw(st.booleans()):
            ours = oracle_conn.upload(other)[...]
        try:
            rebound = np.asarray(plain(host, other))
        except TypeError:
            continue
        try:
            in_place(host, other)
        except (TypeError, ValueError):
            with pytest.warns(UserWarning, match="makes a new array"):
                np.testing.assert_array_equal(in_place(x, ours).numpy(), rebound, strict=True)
        else:
            assert in_place(x, ours) is x
        np.testing.assert_array_equal(x.numpy(), host, strict=True)


def test_every_reference_sees_an_update_and_earlier_values_do_not(conn):
    x = y = conn.put("x", np.float32([[1, 2], [3, 4]]))
    before = x + 0
    y += 1
    y *= np.float64(2)
    y @= np.eye(2)
    y[0] **= 2
    y[y > 10] -= 1
    assert (x.type, x.tolist()) == ("f32", [[15, 35], [8, 10]])
    assert before.tolist() == conn.get("x").tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    "scalar",
    [
        lambda place: place(np.int32([1, 2])).sum(),
        lambda place: place(np.float32([1, 2]))[1],
        lambda place: place(np.float32(3)),
        lambda place: place(3.0),
    ],
)
def test_a_scalar_never_changes(conn, scalar):
    def totals(place):
        total, seen = scalar(place), []
        for step in (1, np.float64(0.1), np.ones(2)):
            seen.append(total)
            total += step
        return [*seen, total]

    for ours, theirs in zip(totals(conn.upload), totals(lambda host: host), strict=True):
        np.testing.assert_array_equal(ours.numpy(), theirs, strict=True)


def test_an_element_and_an_ndarray_with_no_axes_change(conn):
    x = y = conn.put("x", np.array(1, np.float32))
    y += np.float64(2)
    v = conn.upload(np.float32([1, 2]))
    v[0] += conn.upload([0.1])[0]
    assert (x.type, x.item(), v.tolist()) == ("f32", 3, np.float32([1.1, 2]).tolist())


def test_a_computed_value_is_another_object(conn):
    x, seen = conn.upload([0]), []
    for _ in range(2):
        seen += [x.compute(), conn.upload(x)]
        x += 1
    assert [each.item() for each in seen] == [0, 0, 1, 1]


def test_a_loop_of_updates_asks_the_daemon_in_its_first_turns_only(conn):
    u, a = conn.upload(np.zeros(8)), conn.upload(np.eye(8))

    def requests_of_turn(i):
        nonlocal u
        before = conn.stats()["requests"]
        u[1:-1] += 0.1 * i * (u[2:] - u[:-2])
        u -= (a @ u).sum() * np.sqrt(u) + i
        return conn.stats()["requests"] - before - 1

    assert [requests_of_turn(i) for i in range(4)][2:] == [0, 0]


def test_sizes_that_depend_on_the_data_are_not_remembered(conn):
    x = conn.upload([1.0, 2.0, 3.0])
    for part in (lambda n: x[x <= n], lambda n: x[: conn.upload(n)]):
        total = conn.upload([0.0])
        total += part(1)
        with pytest.warns(UserWarning, match=r"f64\[2\], which does not fit in f64\[1\]"):
            total += part(2)
        assert total.tolist() == [2, 3]


def test_a_plain_number_is_not_taken_for_an_array(conn):
    x = conn.upload(np.float32([1, 2]))
    numbers = [conn.upload(np.int64(2)), conn.put("k", 2), conn.call("len", x)]
    for number in numbers + [each + 1 for each in numbers]:
        y = x * number
        expected = y.type
        y += np.float64(1)
        assert y.type == expected


def test_a_change_that_would_be_lost_is_warned_of(conn):
    m, t = conn.put("m", np.zeros((2, 2))), conn.upload({"a": [1, 2], "b": [3, 4]})
    with pytest.warns(UserWarning, match="is lost") as caught:
        m[0][1] = 9
        m[0][1] += 9
        m.T[0] = 9
        conn["m"][0] = 9
        m[0].sort()
        t.a[0] = 9
        t[t.a > 1]["a"] = 9
        t[t.a > 1].a = 9
        del t[:1]["a"]
    assert [each.filename for each in caught] == [__file__] * 9


def test_a_change_to_a_held_value_is_not_warned_of(conn):
    m = conn.upload(np.zeros((2, 2)))
    row, rows, holder = m[0], [m[0]], types.SimpleNamespace(row=m[0])
    row[1] = 9
    rows[0][1] = 9
    holder.row[0] = 9
    holder.row.sort()
    holder.table = conn.upload({"a": [1], "b": [2]})
    holder.table.a += 1
    holder.table["a"] *= 2
    del holder.table["b"]
    assert holder.table.get().to_pydict() == {"a": [4]}
    assert row.tolist() == rows[0].tolist() == holder.row.tolist() == [0, 9]
    assert m.sum().item() == 0


@pytest.mark.filterwarnings("error")
def test_a_column_takes_the_type_of_its_update_as_in_pandas(conn):
    pandas = pytest.importorskip("pandas")
    columns = {"a": [1, 3], "small": np.int8([100, 1]), "f": np.float32([1, 2]), "n": [1000, 7]}
    frame, table = pandas.DataFrame(columns), conn.upload(columns)
    for t in (frame, table):
        t["a"] /= 2
        t.small += t.n
        t["f"] *= t.a
        column = alias = t.n
        column += 0.5
        assert alias.tolist() == [1000.5, 7.5]
    pandas.testing.assert_frame_equal(table.to_pandas(), frame)
