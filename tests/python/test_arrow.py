"""Arrow's PyCapsule interface, against pyarrow and the libraries built on it."""

import datetime
import decimal

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gpuc

EPOCH = datetime.datetime(1970, 1, 1)
TEXT = st.text(max_size=20)
SECONDS = st.integers(-(10**9), 10**9).map(lambda s: EPOCH + datetime.timedelta(seconds=s))

# Arrow's type, its values, and the type that comes back.
ELEMENTS = [
    (pa.bool_(), st.booleans(), pa.bool_()),
    (pa.int8(), st.integers(-128, 127), pa.int8()),
    (pa.uint64(), st.integers(0, 2**64 - 1), pa.uint64()),
    (pa.float32(), st.floats(width=32, allow_nan=False), pa.float32()),
    *((each, TEXT, pa.string()) for each in (pa.string(), pa.large_string(), pa.string_view())),
    *((each, st.dates(), pa.date32()) for each in (pa.date32(), pa.date64())),
    *((pa.timestamp(unit), SECONDS, pa.timestamp("us")) for unit in ("s", "ms", "us", "ns")),
    (pa.dictionary(pa.uint8(), pa.string()), st.sampled_from("abc"), pa.string()),
    (pa.dictionary(pa.int16(), pa.int64()), st.integers(0, 5), pa.int64()),
]


def spread_nulls(item, sizes):
    if not sizes:
        return item
    return [spread_nulls(each, sizes[1:]) for each in item or [None] * sizes[0]]


@given(st.data())
def test_sliced_batches_of_any_type_round_trip(oracle_conn, data):
    arrow_type, values, returned = data.draw(st.sampled_from(ELEMENTS))
    sizes = data.draw(st.lists(st.integers(0, 3), max_size=2))
    values = st.none() | values
    for size in reversed(sizes):
        values = st.none() | st.lists(values, min_size=size, max_size=size)
        arrow_type, returned = pa.list_(arrow_type, size), pa.list_(returned, size)
    batches = data.draw(
        st.lists(st.tuples(st.lists(values, max_size=12), st.integers(0, 9)), max_size=3)
    )
    column = pa.chunked_array(
        [pa.array(items, arrow_type)[skip:] for items, skip in batches], arrow_type
    )

    got = pa.table(oracle_conn.upload(pa.table({"c": column})))["c"]
    got.validate(full=True)
    assert got.type == returned
    assert got.to_pylist() == [spread_nulls(item, sizes) for item in column.to_pylist()]


@given(st.integers(-(10**76) + 1, 10**76 - 1) | st.integers(-(10**17), 10**17), st.integers(-5, 76))
def test_decimals_become_the_nearest_float(oracle_conn, digits, scale):
    number = decimal.Decimal(f"{digits}e{-scale}")
    buffers = [None, pa.py_buffer(digits.to_bytes(32, "little", signed=True))]
    column = pa.Array.from_buffers(pa.decimal256(76, scale), 1, buffers)
    assert gpuc.from_arrow(column, decimals_as_f64=True).numpy()[0] == float(number)


def test_another_type_is_refused_by_name_and_can_be_left_out(conn):
    table = pa.table({"n": [1, 2], "tags": [["a"], []]})
    with pytest.raises(TypeError, match=r"column 'tags'.* list"):
        conn.put("t", table)
    assert conn.put("t", gpuc.from_arrow(table, ["n"])).columns == ["n"]


def test_a_time_zone_loads_as_utc(conn):
    column = pa.array([3600], pa.timestamp("s", "Asia/Tokyo"))
    with pytest.warns(gpuc.DataWarning, match="Asia/Tokyo.*UTC"):
        assert conn.eval("hour(t)", t=column).tolist() == [1]


def test_each_side_frees_its_memory_once_the_other_is_done(conn):
    before = pa.total_allocated_bytes()
    value = gpuc.from_arrow(pa.array(range(100_000)))
    returned = pa.array(value)
    del value
    assert pa.total_allocated_bytes() >= before + 800_000 and returned[-1].as_py() == 99_999
    del returned
    assert pa.total_allocated_bytes() == before


def test_a_matrix_is_a_fixed_size_list(conn):
    matrix = np.arange(6, dtype=np.float16).reshape(3, 2)
    assert pa.array(conn.upload(matrix)).type == pa.list_(pa.float16(), 2)


COLUMNS = {"n": [1, None, 3], "s": ["a", "long enough for a buffer", None]}


def test_pandas_both_ways(conn):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(COLUMNS)
    pandas.testing.assert_frame_equal(conn.upload(frame).to_pandas(), frame)


def test_polars_both_ways(conn):
    polars = pytest.importorskip("polars")
    t = conn.upload(polars.DataFrame(COLUMNS))
    assert polars.DataFrame(t).to_dict(as_series=False) == COLUMNS
    assert polars.DataFrame(t.get().to_arrow()).to_dict(as_series=False) == COLUMNS


def test_duckdb_both_ways(conn):
    duckdb = pytest.importorskip("duckdb")
    t = conn.upload(duckdb.sql("select range as n from range(5000)"))
    assert duckdb.sql("select sum(n) from t").fetchall() == [(t.n.sum().get(),)] == [(12_497_500,)]
