"""Decimals, durations and times between gpuc and Python, Arrow and files."""

import datetime
import io
import json
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gpuc

HOUR = datetime.timedelta(hours=1)
ROWS = {
    "id": [Decimal(10**38 - 1), Decimal(2 - 10**38), None],
    "price": [Decimal("-0.05"), None, Decimal("19.90")],
    "took": [None, -49.5 * HOUR, datetime.timedelta(microseconds=1)],
    "opens": [datetime.time(9, 30), datetime.time(23, 59, 59, 250000), None],
}
TYPES = {"id": "decimal(38, 0)", "price": "decimal(4, 2)", "took": "duration", "opens": "time"}
CSV = f"""id,price,took,opens
{10**38 - 1},-0.05,,09:30:00
{2 - 10**38},,-49:30:00,23:59:59.250000
,19.90,00:00:00.000001,
""".encode()


@pytest.mark.parametrize("wrap", [dict, pa.table, pd.DataFrame])
def test_values_come_back_as_they_went(conn, wrap):
    t = conn.put("t", wrap(ROWS))
    assert t.types == TYPES
    assert t.get().to_pydict() == ROWS
    assert t.to_arrow().equals(pa.table(ROWS))
    assert [t[name][1].get() for name in ROWS] == [column[1] for column in ROWS.values()]
    assert [t[name].dtype for name in ROWS] == [object, object, "m8[us]", object]


def test_python_values_meet_them_exactly(conn):
    t = conn.put("t", ROWS)
    assert (t.price * Decimal("1.10") + 0.1).tolist() == [Decimal("0.045"), None, Decimal("21.99")]
    assert t.id.isin([Decimal(10**38 - 1), Decimal(10**38 - 2)]).tolist() == [True, False, None]
    assert (conn.upload([1, 2]) == Decimal(1)).tolist() == [True, False]
    assert float(t.price.sum()) == 19.85
    assert t.price.astype("decimal(3, 1)", safe=False).tolist()[0] == Decimal("-0.1")
    assert (t.took < -2 * HOUR).tolist() == [None, True, False]
    assert (t.opens + np.timedelta64(1, "m"))[0].get() == datetime.time(9, 31)


def test_a_repeated_request_takes_each_bound_number_exactly(conn):
    conn.run("p = cast(arange(100), decimal(3, 0)) * 0.01")
    for cents in [6, 6, 6, 28, 56, 6, 28]:
        assert conn.eval("count(p[p <= low + 0.01])", low=cents / 100) == cents + 2
    text = "let n = 0; for i in range(99) { n = n + sum(p == i * 0.01 + 0.01) }; n"
    assert conn.eval(text) == 99


@pytest.mark.parametrize(
    "value, complaint",
    [
        ([Decimal("NaN")], "cannot hold NaN"),
        ([Decimal("1e30"), Decimal("1e-9")], "need 40"),
        ([Decimal(1), 0.5], "Decimal and float"),
        ([datetime.time(1, tzinfo=datetime.UTC)], "no zone"),
        ([datetime.timedelta.max], "cannot hold"),
        ([pd.Timedelta(1, "ns")], "cannot hold"),
        (np.array([1], "m8[M]"), "no type"),
        (pa.array([1], pa.duration("ns")), "round_times"),
        (pa.array([Decimal(1)], pa.decimal256(39, 0)), "decimals_as_f64"),
    ],
)
def test_what_would_change_is_refused(conn, value, complaint):
    with pytest.raises(gpuc.Error, match=complaint):
        conn.put("x", value)


@pytest.mark.parametrize(
    "kind, becomes",
    [
        (pa.decimal32(9, 2), pa.decimal128(9, 2)),
        (pa.decimal64(18, 2), pa.decimal128(18, 2)),
        (pa.decimal256(38, 2), pa.decimal128(38, 2)),
        *((pa.duration(unit), pa.duration("us")) for unit in ("s", "ms", "ns")),
        *((kind, pa.time64("us")) for kind in (pa.time32("s"), pa.time32("ms"), pa.time64("ns"))),
    ],
)
def test_every_width_and_unit_of_arrow_loads(conn, kind, becomes):
    column = pa.array([1, None, 7000, 0 if pa.types.is_time(kind) else -3000], kind)[1:]
    assert pa.array(conn.upload(column)).equals(column.cast(becomes))


def test_files_keep_them(conn, gpucli):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pa.table(ROWS), file)
    assert gpucli("put", "t", "-", input=file.getvalue()).stderr == b""
    written = gpucli("get", "t", "--format", "parquet").stdout
    assert pyarrow.parquet.read_table(io.BytesIO(written)).equals(pa.table(ROWS))
    assert gpucli("get", "t").stdout == CSV
    (answer,) = json.loads(gpucli("eval", "t.price", "--json").stdout, parse_float=Decimal)[
        "results"
    ]
    assert (answer["type"], answer["data"]) == ("decimal(4, 2)", ROWS["price"])
    assert b'price,"decimal(4, 2)",[3],1,-0.05,19.90' in gpucli("info", "t").stdout


def test_csv_is_read_as_them_when_asked_or_appended(conn, gpucli):
    types = ",".join(TYPES.values())
    assert gpucli("put", "t", "-", "--types", types, input=CSV).stderr == b""
    assert gpucli("put", "t", "-", "--append", input=CSV).stderr == b""
    assert conn["t"].types == TYPES
    assert conn.get("t").to_pydict() == {name: 2 * column for name, column in ROWS.items()}


@pytest.mark.parametrize(
    "kind, cell, value",
    [
        ("decimal(6,2)", '"-1,234.5"', Decimal("-1234.50")),
        ("decimal(6,2)", "+0012.3400", Decimal("12.34")),
        ("decimal(6,2)", "1.5e3", Decimal("1500.00")),
        ("decimal(2,2)", "0e9", Decimal("0.00")),
        ("decimal(6,2)", "0.125", None),
        ("decimal(6,2)", "10000", None),
        ("decimal(38,0)", "1e38", None),
        ("decimal(6,2)", "inf", None),
        ("time", "9:30 PM", datetime.time(21, 30)),
        ("time", "24:00:01", None),
        ("duration", "-100:00", -100 * HOUR),
        ("duration", "9999999999:00", None),
    ],
)
def test_a_cell_fits_exactly_or_is_refused(conn, gpucli, kind, cell, value):
    ended = gpucli("put", "t", "-", "--types", f"x={kind}", input=f"x,y\n{cell},1\n".encode())
    if value is None:
        assert f"column 'x' is not of type {kind.replace(',', ', ')}" in ended.stderr.decode()
    else:
        assert repr(conn.eval("t.x[0]")) == repr(value)


def test_npy_holds_durations(conn, gpucli):
    file, spans = io.BytesIO(), np.array([-2, "NaT", 3], "m8[D]")
    np.save(file, spans)
    gpucli("put", "x", "-", input=file.getvalue())
    written = np.load(io.BytesIO(gpucli("get", "x", "--format", "npy").stdout))
    np.testing.assert_array_equal(written, spans.astype("m8[us]"), strict=True)
    assert b"cast(x, f64)" in gpucli("eval", "zeros(1, decimal(2, 1))", "--format", "npy").stderr


def test_they_outlive_the_daemon(own_daemon):
    with own_daemon.connect() as conn:
        conn.put("t", ROWS)
        conn.run("t = t[::-1]")
        conn.save("t")
    own_daemon.stop()
    own_daemon.start()
    with own_daemon.connect() as conn:
        assert conn["t"].types == TYPES
        assert conn.eval("t[::-1]").to_pydict() == ROWS


SPANS = st.integers(-(10**15), 10**15).map(lambda count: datetime.timedelta(microseconds=count))
MOMENTS = st.datetimes(datetime.datetime(1800, 1, 1), datetime.datetime(2200, 1, 1))
EVENTS = st.tuples(*(each | st.none() for each in (MOMENTS, st.times(), SPANS, SPANS)))
SCHEMA = {
    "m": pa.timestamp("us"),
    "c": pa.time64("us"),
    "a": pa.duration("us"),
    "b": pa.duration("us"),
}
FORMULAS = {
    "t.m + t.a": "m + a",
    "date(t.m) - t.a": "m::date - a",
    "date(t.m) + t.c": "m::date + c",
    "time(t.m)": "m::time",
    "t.c + t.a": "c + a",
    "t.c - t.a": "c - a",
    "t.a - 3 * t.b": "a - 3 * b",
    "t.a <= -t.b": "epoch_us(a) <= -epoch_us(b)",
    "t.c - time(t.m)": "to_microseconds(epoch_us(c) - epoch_us(m::time))",
}


@given(st.lists(EVENTS, min_size=1, max_size=8))
def test_time_arithmetic_matches_duckdb(oracle_conn, events):
    t = pa.table(list(map(list, zip(*events, strict=True))), pa.schema(SCHEMA))
    oracle_conn.put("t", t)
    columns = [column.tolist() for column in oracle_conn.eval("; ".join(FORMULAS))]
    expected = duckdb.sql(f"select {', '.join(FORMULAS.values())} from t").fetchall()
    assert list(zip(*columns, strict=True)) == expected
