"""Tables from folders and several files, in parts, with nested columns, and appended."""

import datetime
import os
import re
import subprocess
import sys
from decimal import Decimal
from uuid import UUID

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

import gpuc
from conftest import BUILD
from gpuc.files import File, FileTable, Settings, table, upload
from gpuc.session import Engine, Session

pytestmark = pytest.mark.filterwarnings("error::gpuc.DataWarning")


def encoded(columns, file_format="parquet", **options):
    rows, file = pa.table(columns), pa.BufferOutputStream()
    if file_format == "parquet":
        parquet.write_table(rows, file, **options)
    else:
        with pa.ipc.new_stream(file, rows.schema) as writer:
            writer.write_table(rows, options.get("row_group_size"))
    return memoryview(file.getvalue().to_pybytes())


@pytest.fixture
def put(conn, monkeypatch):
    """As gpucli's helper does, but in this process and in parts of a few rows."""
    monkeypatch.setattr(table, "PART_BYTES", 300)
    monkeypatch.setattr(table, "PART_BYTES_PER_COLUMN", 0)

    def put(*contents, file_format="parquet", append=False, progress=lambda _: None, **settings):
        files = [File(f"file{i}", lambda c=each: c, {}) for i, each in enumerate(contents)]
        session = Session(Engine(None), conn.socket, None, None, False, None)
        try:
            rows = FileTable(file_format, files, Settings(**settings))
            upload(rows, session, "t", append, None, progress)
        finally:
            session.close()
        return conn.get("t").to_pydict()

    return put


ROWS = st.fixed_dictionaries(
    {
        "n": st.none() | st.integers(-9, 9),
        "s": st.none() | st.sampled_from(["", "a", "é"]) | st.text(max_size=3),
        "v": st.none() | st.lists(st.integers(0, 9), min_size=2, max_size=2),
        "p": st.none() | st.fixed_dictionaries({"x": st.none() | st.booleans()}),
    }
)
SCHEMA = pa.schema(
    {"n": pa.int8(), "s": pa.string(), "v": pa.list_(pa.int8()), "p": pa.struct({"x": pa.bool_()})}
)


@given(
    st.lists(st.lists(ROWS, max_size=25), max_size=3),
    st.sampled_from([1, 4, 100]),
    st.sampled_from(["parquet", "arrow"]),
)
def test_files_row_groups_and_parts_change_no_row(put, files, group_size, file_format):
    files = [*files, [{"n": 0, "s": "z", "v": [1, 2], "p": None}]]
    contents = [
        encoded(pa.Table.from_pylist(rows, SCHEMA), file_format, row_group_size=group_size)
        for rows in files
    ]
    rows = [row for each in files for row in each]
    assert put(*contents, file_format=file_format) == {
        "n": [row["n"] for row in rows],
        "s": [row["s"] for row in rows],
        "v": [row["v"] or [None, None] for row in rows],
        "p.x": [row["p"] and row["p"]["x"] for row in rows],
    }


def test_a_range_index_counts_on_through_the_parts(put):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"x": range(200)}, pandas.RangeIndex(0, 400, 2, name="even"))
    assert put(encoded(frame, row_group_size=30))["even"] == list(range(0, 400, 2))
    assert list(put(encoded(frame), excepted=["even"])) == ["x"]


def test_files_meet_in_a_type_that_holds_them_all(put, conn):
    first = {"n": pa.array([1], pa.int8()), "s": [None], "c": pa.array(["a"]).dictionary_encode()}
    second = {"c": ["b"], "s": ["x"], "n": [300]}
    assert put(encoded(first), encoded(second)) == {
        "n": [1, 300],
        "s": [None, "x"],
        "c": ["a", "b"],
    }
    with pytest.raises(gpuc.Error, match="file1: column 'n' is string here, but int8"):
        put(encoded(first), encoded(second | {"n": ["1"]}))
    with pytest.raises(gpuc.Error, match="file1: it has a column 'z', unlike file0"):
        put(encoded(first), encoded(second | {"z": [1]}))
    with pytest.raises(gpuc.Error, match=r"file1: .*Parquet"):
        put(encoded(first), encoded(second)[:-9])
    assert conn.eval("len(t)") == 2


def test_one_message_lists_what_any_part_cannot_load_and_the_way_on(put, conn):
    late = {
        "id": range(100),
        "tags": [[1]] * 99 + [[1, 2]],
        "raw, b": [b"ok"] * 70 + [b"\xff"] * 30,
        "pairs": pa.array([[]] * 100, pa.map_(pa.int8(), pa.int8())),
    }
    contents = encoded(late, row_group_size=10)
    with pytest.raises(TypeError) as caught:
        put(contents)
    lines = [
        "column 'tags': row 99: a list of 2 follows a list of 1.*--pad-lists.*",
        "column 'raw, b': row 70: .*not UTF-8.*",
        "column 'pairs': .*map.*",
        """--except 'tags,"raw, b",pairs' loads the other columns""",
    ]
    assert re.fullmatch("\n".join(lines), str(caught.value)) and "t" not in conn
    loaded = put(contents, excepted=["raw, b", "pairs"], pad_lists=True)
    assert loaded == {"id": list(range(100)), "tags": [[1, None]] * 99 + [[1, 2]]}
    with pytest.raises(KeyError, match="--except names 'x'"):
        put(contents, excepted=["x"])


def test_lists_that_change_length_between_parts_are_refused(put, conn):
    with pytest.raises(gpuc.Error, match=r"column 'v': row 0 is i64\[1\], but row 50 is i64\[2\]"):
        put(encoded({"v": [[1]] * 50}), encoded({"v": [[1, 2]] * 50}))
    assert "t" not in conn


def test_a_load_that_is_stopped_at_its_last_part_changes_nothing(put, conn):
    contents = encoded({"n": range(200)}, row_group_size=10)
    conn["t"] = {"n": [7]}
    heard = []
    put(contents, progress=heard.append, append=True)
    assert len(heard) > 3 and heard == sorted(heard) and heard[-1] <= len(contents)

    def stop(done_bytes):
        if done_bytes == heard[-1]:
            raise BrokenPipeError

    with pytest.raises(BrokenPipeError):
        put(contents, progress=stop, append=True)
    assert conn["t"].n.tolist() == [7, *range(200)]


def test_the_helper_does_not_outlive_gpucli_to_change_the_name(daemon, conn, tmp_path):
    (tmp_path / "t.parquet").write_bytes(encoded({"n": [1]}))
    python = tmp_path / "python"
    python.write_text(
        f'#!/bin/sh\nkill -KILL $PPID\n"{sys.executable}" "$@"\necho $? > "{tmp_path}/status"\n'
    )
    python.chmod(0o700)
    os.mkfifo(tmp_path / "status")
    command = [BUILD / "client/cli/gpucli", "put", "t", tmp_path / "t.parquet"]
    subprocess.run(command, env=daemon.environment | {"GPUC_PYTHON": str(python)}, check=False)
    assert (tmp_path / "status").read_text() == "1\n" and "t" not in conn


NESTED = pa.table(
    {
        "key": pa.array([UUID(int=0xABC).bytes, None, UUID(int=2**128 - 1).bytes], pa.uuid()),
        "raw": [b"a", "é".encode(), None],
        "at": [{"city": {"name": "Oslo"}, "v": [1, 2]}, None, {"city": None, "v": [3, 4]}],
    }
)
FLAT = {
    "key": ["00000000-0000-0000-0000-000000000abc", None, "ffffffff-ffff-ffff-ffff-ffffffffffff"],
    "raw": ["a", "é", None],
    "at.city.name": ["Oslo", None, None],
    "at.v": [[1, 2], [None, None], [3, 4]],
}


def test_structs_uuids_and_binary_text_load_from_memory_and_from_a_file(put):
    assert gpuc.from_arrow(NESTED).to_pydict() == put(encoded(NESTED)) == FLAT
    assert gpuc.from_arrow(NESTED[1:]).to_pydict() == {k: v[1:] for k, v in FLAT.items()}
    assert list(put(encoded(NESTED), columns=["at", "raw"], excepted=["at.city"])) == [
        "at.v",
        "raw",
    ]


def test_a_null_struct_hides_the_fields_of_those_within_it():
    inner = pa.StructArray.from_arrays([[0, 1, 2, 3]], ["x"], mask=pa.array([False] * 3 + [True]))
    outer = pa.StructArray.from_arrays([inner[1:]], ["b"], mask=pa.array([False, True, False]))
    assert gpuc.from_arrow(pa.table({"a": outer})).to_pydict() == {"a.b.x": [1, None, None]}


def test_a_parquet_interval_is_not_taken_for_text(put):
    one_day = pa.array([bytes([0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0])], pa.binary(12))
    with pytest.raises(TypeError, match=r"column 'gap'.*binary"):
        put(encoded({"gap": one_day}))
    assert put(encoded({"code": pa.array([b"NO"], pa.binary(2))})) == {"code": ["NO"]}


def test_int96_times_load_within_a_struct(put):
    end = datetime.datetime(9999, 12, 31)
    contents = encoded({"s": [{"to": end, "n": 1}, None]}, use_deprecated_int96_timestamps=True)
    assert put(contents) == {"s.to": [end, None], "s.n": [1, None]}


def test_a_partitioned_folder_loads_and_takes_a_further_partition(conn, tmp_path):
    days = [datetime.date(2024, 1, day) for day in (1, 2, 3)]
    rows = pa.table({"price": [Decimal("1.50")] * 3, "day": days, "zip": ["02134", None, "a/b"]})
    parquet.write_to_dataset(rows[:2], tmp_path, partition_cols=["day", "zip"])
    (tmp_path / "_SUCCESS").write_text("done")
    assert conn.load("t", tmp_path).types == {"price": "decimal(3, 2)", "day": "date", "zip": "str"}
    parquet.write_to_dataset(rows[2:], tmp_path, partition_cols=["day", "zip"])
    assert pa.table(conn.load("t", tmp_path / "day=2024-01-03", append=True)).equals(rows)
    assert list(conn.load("t", tmp_path, except_=["zip"], device="mock1").columns) == [
        "price",
        "day",
    ]
    assert conn.names()["t"].device == "mock1"
    with pytest.raises(gpuc.NotFoundError, match="gpu9"):
        conn.load("t", tmp_path, device="gpu9")


def test_load_takes_any_file_with_the_flags_notes_and_failures_of_put(conn, tmp_path):
    path = tmp_path / "-t.csv"
    path.write_text("id,price\n1,?\n2,1.25\n")
    with pytest.warns(gpuc.DataWarning, match="column 'price' has '\\?' on line 2"):
        assert conn.load("t", path, types={"id": "u8"}).types == {"id": "u8", "price": "f64"}
    with pytest.raises(gpuc.NotFoundError, match="--columns names 'a, b'"):
        conn.load("t", path, columns=["a, b"])
    with pytest.raises(ValueError, match="unknown option '--nothing'"):
        conn.load("t", path, nothing=True)
    np.savez(tmp_path / "d.npz", x=[1, 2])
    assert conn.load("d", tmp_path / "d.npz") is None and conn["d__x"].tolist() == [1, 2]


def test_a_csv_is_appended_to_columns_of_any_type(conn, tmp_path):
    row = {
        "price": pa.array([Decimal("0.10")], pa.decimal128(30, 2)),
        "took": [datetime.timedelta(seconds=90)],
        "opens": [datetime.time(9, 30)],
        "ok": [True],
    }
    conn["t"] = pa.table(row)
    (tmp_path / "t.csv").write_text("price,took,opens,ok\n0.1,00:01:30,09:30:00,yes\n")
    loaded = conn.load("t", tmp_path / "t.csv", append=True)
    assert pa.table(loaded).equals(pa.concat_tables([pa.table(row)] * 2))


def test_append_keeps_the_types(conn):
    conn["docs"] = np.zeros((1, 2), np.float16)
    conn.append("docs", np.array([0.5, 2], np.float32))
    assert (conn["docs"].type, conn["docs"].tolist()) == ("f16", [[0, 0], [0.5, 2]])
    conn["t"] = {"n": np.array([1], np.int8), "s": ["a"]}
    conn.append("t", {"s": [None], "n": [2]})
    with pytest.raises(TypeError, match="column 's' is str in 't', but i64"):
        conn.append("t", {"s": [1], "n": [3]})
    with pytest.raises(TypeError, match="concatenate"):
        conn.append("t", conn["t"])
    assert conn.get("t").to_pydict() == {"n": [1, 2], "s": ["a", None]}
    assert conn["t"].types == {"n": "i8", "s": "str"}
