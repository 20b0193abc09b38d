"""Tables as pandas, Polars, DuckDB and pyarrow make them: what can be read one way loads, what is
not kept gets a note, and what cannot be read is refused, all in one message."""

import datetime
import io
import itertools
import re
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

import gpuc
from gpuc import files

pd = pytest.importorskip("pandas")
pytestmark = pytest.mark.filterwarnings("error::gpuc.DataWarning")


def as_parquet(source, **options):
    file = io.BytesIO()
    parquet.write_table(pa.table(source), file, row_group_size=2, **options)
    return file.getvalue()


def read(file, columns=(), **options):
    return files.read(memoryview(file), "parquet", False, columns, **options)


@pytest.fixture(params=["memory", "file"])
def load(request, capsys, recwarn):
    """Gives a table's columns and its notes, by way of from_arrow or of gpucli's helper."""

    def load(source, columns=(), **options):
        if request.param == "file":
            value = read(as_parquet(source), columns, **options)
            return value.to_pydict(), capsys.readouterr().err.splitlines()
        recwarn.clear()
        value = gpuc.from_arrow(source, columns, **options)
        return value.to_pydict(), [
            str(w.message) for w in recwarn if w.category is gpuc.DataWarning
        ]

    return load


def sales(index=None):
    return pd.DataFrame({"sales": [5, 7, 9]}, index=index)


DAYS = [datetime.datetime(2020, 1, day) for day in (1, 2, 3)]


@pytest.mark.parametrize(
    ("index", "added"),
    [
        (None, {}),
        (pd.RangeIndex(2020, 2023, name="year"), {"year": [2020, 2021, 2022]}),
        (pd.RangeIndex(3, name="né"), {"né": [0, 1, 2]}),
        (pd.RangeIndex(4, -1, -2, name="down"), {"down": [4, 2, 0]}),
        (pd.Index(["a", "b", "c"], name="id"), {"id": ["a", "b", "c"]}),
        (pd.DatetimeIndex(DAYS, name="day"), {"day": DAYS}),
        (pd.DatetimeIndex(DAYS), {"__index_level_0__": DAYS}),
        (
            pd.MultiIndex.from_arrays([[1, 1, 2], ["x", "y", "x"]], names=["a", "b"]),
            {"a": [1, 1, 2], "b": ["x", "y", "x"]},
        ),
    ],
)
def test_a_pandas_index_is_a_column_unless_it_is_the_default(load, index, added):
    assert load(sales(index)) == ({"sales": [5, 7, 9], **added}, [])


def test_a_range_index_can_be_chosen_or_ignored(load):
    frame = sales(pd.RangeIndex(2020, 2023, name="year"))
    assert load(frame, ["year"]) == ({"year": [2020, 2021, 2022]}, [])
    assert list(load(frame, ["year", "sales"])[0]) == ["year", "sales"]
    assert load(frame, ["sales"]) == load(frame, ignore_metadata=True) == ({"sales": [5, 7, 9]}, [])
    assert load(sales(pd.RangeIndex(3, name="sales")), ["sales_2"])[0] == {"sales_2": [0, 1, 2]}


def test_an_index_that_is_left_out_gets_a_note(load):
    of_other_rows = pa.table(sales(pd.RangeIndex(3, name="year")))[:2]
    for source, cause in (
        (of_other_rows, "'year'.*another number of rows"),
        (sales(pd.RangeIndex(5, 8)), "from 5.*no name"),
        (sales(pd.RangeIndex(2**60, 2**60 + 3, name="id")), "cannot be read"),
    ):
        columns, (note,) = load(source)
        assert list(columns) == ["sales"] and re.search(f"{cause}.*ignore.metadata", note)
    with pytest.raises(ValueError, match=r"'year'.*index of 3 rows"):
        load(of_other_rows, ["year"])


@pytest.mark.parametrize(
    ("column", "values", "cause"),
    [
        (pd.Categorical(["low", "high"], ["low", "high"], ordered=True), ["low", "high"], "order"),
        (pd.Categorical([3, 1], [3, 1], ordered=True), [3, 1], "order"),
        (pd.period_range("1970-02", periods=2, freq="M"), [1, 2], "pandas.period"),
        (
            pd.DatetimeIndex(["2020-01-01 09:00"], tz="Asia/Tokyo"),
            DAYS[:1],
            "Asia/Tokyo.*UTC",
        ),
        (pd.arrays.ArrowExtensionArray(pa.array(["{}"], pa.json_())), ["{}"], "arrow.json"),
    ],
)
def test_meaning_that_is_not_kept_gets_a_note(load, column, values, cause):
    frame = pd.DataFrame({"c": column})
    columns, (note,) = load(frame)
    assert columns == {"c": values} and re.search(f"column 'c'.*{cause}.*ignore.metadata", note)
    assert load(frame, ignore_metadata=True) == (columns, [])


def test_plain_categories_and_utc_get_no_note(load):
    frame = pd.DataFrame({"c": pd.Categorical(["b"]), "at": pd.DatetimeIndex(DAYS[:1], tz="UTC")})
    assert load(frame) == ({"c": ["b"], "at": DAYS[:1]}, [])


def test_a_note_is_a_warning_at_the_callers_line(conn):
    sizes = pd.Categorical(["low"], ordered=True)
    for call, cause in (
        (lambda: conn.put("t", pd.DataFrame({"size": sizes})), "column 'size': the order"),
        (lambda: conn.upload({"size": sizes}), "column 'size': the order"),
        (lambda: conn.eval("x", x=pd.Series(sizes)), "the order"),
        (lambda: conn.upload([1]) + pd.Series([1], pd.Index([7], name="id")), "index 'id'"),
    ):
        with pytest.warns(gpuc.DataWarning, match=cause) as caught:
            call()
        assert [(w.filename, w.lineno) for w in caught] == [
            (__file__, call.__code__.co_firstlineno)
        ]


def test_pandas_own_arrays_keep_their_nulls(conn):
    numbers = pd.array([2**53 + 1, None], "Int64")
    for value in numbers, pd.Index(numbers), pd.Series(numbers):
        assert conn.upload(value).tolist() == [2**53 + 1, None]
    assert conn.upload(pd.arrays.SparseArray([1, 0])).tolist() == [1, 0]


def test_intervals_are_refused_by_pandas_name_for_them():
    frame = pd.DataFrame({"span": pd.interval_range(0, 2), "bin": pd.cut([1, 2], 2)})
    with pytest.raises(TypeError, match=r"columns 'span', 'bin': .*pandas\.interval"):
        gpuc.from_arrow(frame)


@pytest.mark.parametrize("permutation", list(itertools.permutations(range(3))))
def test_a_tensor_has_its_shape_in_the_order_of_its_axes(load, permutation):
    stored = np.ma.masked_equal(np.arange(72).reshape(3, 2, 3, 4), 29)
    kind = pa.fixed_shape_tensor(pa.int64(), [2, 3, 4], permutation=permutation)
    rows = pa.array(stored.reshape(3, 24).tolist(), kind.storage_type)
    table = pa.table({"t": pa.ExtensionArray.from_storage(kind, rows)})[1:]
    expected = stored[1:].transpose(0, *(axis + 1 for axis in permutation))
    assert load(table) == ({"t": expected.tolist()}, [])
    assert load(table, ignore_metadata=True) == ({"t": rows[1:].to_pylist()}, [])


def test_a_tensor_from_numpy_is_the_same_array(conn):
    array = np.arange(6.0).reshape(1, 2, 3)
    got = conn.upload(pa.FixedShapeTensorArray.from_numpy_ndarray(array)).numpy()
    np.testing.assert_array_equal(got, array, strict=True)


def test_a_column_of_nulls_is_f64(conn):
    table = pa.table({"id": [1, 2, 3], "remark": [None] * 3, "pairs": [[None, None], None, None]})
    for t in conn.upload(table), conn.upload(read(as_parquet(table))):
        assert t.types == {"id": "i64", "remark": "f64", "pairs": "f64"}
        assert (t.remark.tolist(), t.pairs.tolist()) == ([None] * 3, [[None, None]] * 3)


def test_repeated_names_are_made_distinct(load):
    table = pa.table([[1], [2], [3], [4], [5]], names=["a", "a", "a_2", "", "a"])
    columns, notes = load(table)
    assert columns == {"a": [1], "a_3": [2], "a_2": [3], "": [4], "a_4": [5]}
    assert [re.search("called '(.*?)'", note)[1] for note in notes] == ["a_3", "a_4"]
    assert load(table, ["a_4", "a_2"])[0] == {"a_4": [5], "a_2": [3]}


ELEMENTS = [
    (pa.int16(), 7, st.integers(0, 99)),
    (pa.string(), "x", st.text(max_size=2)),
    (pa.bool_(), True, st.booleans()),
]
LISTS = [pa.list_, pa.large_list, pa.list_view, pa.large_list_view, None]


def filled(item, sizes):
    return [filled(each, sizes[1:]) for each in item or [None] * sizes[0]] if sizes else item


@given(st.data())
def test_lists_of_one_length_are_an_axis_wherever_the_nulls_and_batches_fall(data):
    kind, whole, items = data.draw(st.sampled_from(ELEMENTS))
    items = st.none() | items
    sizes = data.draw(st.lists(st.integers(1, 3), min_size=1, max_size=3))
    for size in reversed(sizes):
        make = data.draw(st.sampled_from(LISTS))
        kind, whole = make(kind) if make else pa.list_(kind, size), [whole] * size
        items = st.none() | st.lists(items, min_size=size, max_size=size)
    batches = data.draw(st.lists(st.lists(items, max_size=5), max_size=3))
    batches.insert(data.draw(st.integers(0, len(batches))), [whole])
    column = pa.chunked_array([pa.array([whole, *rows], kind)[1:] for rows in batches])
    expected = [filled(row, sizes) for rows in batches for row in rows]
    assert gpuc.from_arrow(column).numpy().tolist() == expected


def test_lists_need_not_lie_in_order_and_what_a_null_hides_is_not_measured():
    views = pa.ListViewArray.from_arrays([2, 0, 1], [2, 2, 2], [1, 2, 3, 4])
    assert gpuc.from_arrow(views).numpy().tolist() == [[3, 4], [1, 2], [2, 3]]
    hidden = pa.array([False, True, False])
    rows = pa.StructArray.from_arrays([pa.array([[1], [2, 3], [4]])], ["v"], mask=hidden)
    assert gpuc.from_arrow(rows[1:]).to_pydict() == {"v": [[None], [4]]}
    assert gpuc.from_arrow(pa.array([None], pa.list_(pa.int8()))).numpy().shape == (1, 0)


def test_embeddings_load_as_each_library_writes_them(conn, tmp_path):
    polars, duckdb = pytest.importorskip("polars"), pytest.importorskip("duckdb")
    vectors, path = np.arange(6, dtype=np.float32).reshape(2, 3), tmp_path / "e.parquet"
    frame = pd.DataFrame({"emb": list(vectors)})
    relation = duckdb.sql("select unnest([[0, 1, 2], [3, 4, 5]])::float[] as emb")
    for source in frame, polars.DataFrame({"emb": vectors}), polars.from_pandas(frame), relation:
        (getattr(source, "write_parquet", None) or source.to_parquet)(str(path))
        for value in source, read(path.read_bytes()):
            np.testing.assert_array_equal(conn.upload(value).emb.numpy(), vectors, strict=True)


def test_a_polars_enum_gets_a_note(capsys):
    polars = pytest.importorskip("polars")
    frame = polars.DataFrame({"e": ["a"], "n": [None]}).cast({"e": polars.Enum(["b", "a"])})
    with pytest.warns(gpuc.DataWarning, match="column 'e': the order"):
        assert gpuc.from_arrow(frame).to_pydict() == {"e": ["a"], "n": [None]}
    frame.write_parquet(file := io.BytesIO())
    assert read(file.getvalue()).to_pydict() == {"e": ["a"], "n": [None]}
    assert "column 'e': the order" in capsys.readouterr().err


@pytest.mark.parametrize("as_int96", [False, True])
def test_nanoseconds_are_refused_or_rounded_to_the_nearest(as_int96):
    times = pa.array([1000, None, 1499, 1500, 2500, 2501, -1500, -501], pa.timestamp("ns"))
    file = as_parquet({"at": times}, use_deprecated_int96_timestamps=as_int96)
    with pytest.raises(ValueError, match=r"column 'at': row 2: .*not a whole number"):
        read(file)
    rounded = pa.table(read(file, round_times=True))["at"].cast(pa.int64())
    assert rounded.to_pylist() == [1, None, 1, 2, 2, 3, -2, -1]


def test_int96_holds_any_year():
    times = [datetime.datetime(9999, 12, 31, 23, 59, 59, 999999), None, datetime.datetime(1, 1, 1)]
    columns = {"id": [1, 2, 3], "to": times, "spans": [[each] for each in times]}
    file = as_parquet(columns, use_deprecated_int96_timestamps=True, store_schema=False)
    assert read(file).to_pydict() == columns
    assert read(file, ["to"]).to_pydict() == {"to": times}


REFUSED = pa.table(
    {
        "id": [1, 2, 3],
        "blob": [b"\xff"] * 3,
        "photo": [b"\x89PNG"] * 3,
        "price": pa.array([Decimal("0.10")] * 3, pa.decimal256(40, 2)),
        "tags": [[1], [2], [3, 4]],
        "at": pa.array([0, 0, 1], pa.timestamp("ns")),
        "key": pa.array([[("k", 1)]] * 3, pa.map_(pa.string(), pa.int8())),
    }
)
CAUSES = [
    "columns 'blob', 'photo': .*binary.*columns",
    "column 'price': .*decimals.as.f64",
    "column 'tags': row 2: a list of 2 follows a list of 1.*columns",
    "column 'at': row 2: .*round.times",
    "column 'key': .*map.*columns",
]


def test_one_error_names_every_refused_column(conn, gpucli):
    with pytest.raises(gpuc.UnsupportedTypeError, match=".*\n".join(CAUSES)):
        conn.put("t", REFUSED)
    with pytest.raises(TypeError, match=r"column 'blob'.*\ncolumn 'photo'.*\ncolumn 'price'"):
        conn.put("t", dict(zip(REFUSED.column_names, REFUSED.columns, strict=True)))
    ended = gpucli("put", "t", "-", input=as_parquet(REFUSED))
    assert ended.returncode == 1 and re.search(".*\n".join(CAUSES), ended.stderr.decode())
    assert b"--round-times" in ended.stderr and "t" not in conn


def test_gpuclis_flags_settle_its_notes(conn, gpucli):
    zoned = pa.array([1600], pa.timestamp("ns", "Asia/Tokyo"))
    file = as_parquet(pa.table([zoned] * 20, names=["a"] * 20))
    notes = gpucli("put", "t", "-", "--round-times", input=file).stderr.decode()
    assert (notes.count("--ignore-metadata"), notes.count("--names")) == (20, 19)
    flags = "--round-times", "--ignore-metadata", "--names", ",".join("abcdefghijklmnopqrst")
    ended = gpucli("put", "t", "-", *flags, "--columns", "t", input=file)
    assert (ended.returncode, ended.stderr) == (0, b"")
    assert conn.get("t").to_pydict() == {"t": [datetime.datetime(1970, 1, 1, microsecond=2)]}


def test_a_frame_holds_the_tables_exact_values(conn):
    columns = {
        "i": pa.array([2**53 + 1, None]),
        "u": pa.array([2**64 - 1, None], pa.uint64()),
        "ok": pa.array([True, None]),
        "whole": pa.array([1, 2], pa.int8()),
        "v": pa.array([[2**53 + 1, None], [1, 2]], pa.list_(pa.int64(), 2)),
        "s": pa.array(["a", None]),
        "x": pa.array([0.5, None]),
    }
    t = conn.upload(pa.table(columns))
    for frame in t.to_pandas(), pd.DataFrame(t.get()):
        assert list(map(str, frame.dtypes[:4])) == ["Int64", "UInt64", "boolean", "int8"]
        assert pa.table(frame).to_pydict() == pa.table(columns).to_pydict()
        frame.iloc[0, :4] = [1, 1, False, 1]
        assert frame.iloc[0, :4].tolist() == [1, 1, False, 1]
    assert pd.DataFrame(t.get(), index=["p", "q"], columns=["whole"])["whole"]["q"] == 2
    assert not isinstance(t.get(), dict) and isinstance(t.get()["i"], np.ma.MaskedArray)
    assert pa.table(t.get())["v"].type == columns["v"].type
