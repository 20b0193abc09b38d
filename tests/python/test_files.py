"""Parquet and Arrow IPC through gpucli, and every case of Arrow's integration data."""

import gzip
import io
import json
import re
from decimal import Decimal
from uuid import UUID

import pyarrow as pa
import pytest
from pyarrow import parquet

import gpuc
from conftest import public_files
from gpuc import files, flat

TABLE = pa.table(
    {
        "n": pa.array([1, None, 3], pa.uint16()),
        "a, b": ["é", "", None],
        "ok": [True, None, False],
        "at": pa.array([0, None, -5], pa.timestamp("us")),
        "v": pa.array([[1.5, None], [3, 4], [5, 6]], pa.list_(pa.float32(), 2)),
    }
)
READERS = {
    "parquet": parquet.read_table,
    "arrow": lambda file: pa.ipc.open_file(file).read_all(),
    "arrows": lambda file: pa.ipc.open_stream(file).read_all(),
}


def as_parquet(table):
    file = io.BytesIO()
    parquet.write_table(table, file, row_group_size=2)
    return file.getvalue()


@pytest.mark.parametrize("extension", READERS)
def test_a_table_round_trips_through_a_file_and_a_pipe(gpucli, conn, tmp_path, extension):
    conn.put("t", TABLE)
    path = tmp_path / f"t.{extension}"
    assert gpucli("get", "t", "-o", path).returncode == 0
    assert READERS[extension](path).equals(TABLE)
    assert gpucli("put", "u", "-", input=path.read_bytes()).returncode == 0
    assert pa.table(conn["u"]).equals(TABLE)


def test_a_file_can_be_bound_and_an_array_piped_out(gpucli, tmp_path):
    (tmp_path / "t.parquet").write_bytes(as_parquet(TABLE))
    ended = gpucli("eval", "-a", f"t={tmp_path}/t.parquet", "sum(t.n)", "-o", tmp_path / "n.arrow")
    assert ended.returncode == 0
    assert READERS["arrow"](tmp_path / "n.arrow").to_pydict() == {"value": [4]}
    piped = gpucli("eval", "[1, 2]", "--format", "arrows").stdout
    assert READERS["arrows"](piped).to_pydict() == {"value": [1, 2]}


def test_refusals_name_the_column_and_the_flag_that_helps(gpucli, conn):
    zoned = pa.array([0], pa.timestamp("ms", "Asia/Tokyo"))
    price = pa.array([Decimal("0.10")], pa.decimal256(40, 2))
    file = as_parquet(pa.table({"blob": [b"\xff"], "price": price, "at": zoned}))
    assert re.search(b"'blob'.*--columns", gpucli("put", "t", "-", input=file).stderr)
    chosen = ("put", "t", "-", "--columns", "price,at")
    assert re.search(b"'price'.*--decimals-as-f64", gpucli(*chosen, input=file).stderr)
    assert re.search(b"'at'.*UTC", gpucli(*chosen, "--decimals-as-f64", input=file).stderr)
    assert conn.eval("t.price[0]") == 0.1


def test_a_file_that_is_cut_short_is_an_error(gpucli, conn):
    ended = gpucli("put", "t", "-", input=as_parquet(TABLE)[:-20])
    assert ended.returncode == 1 and b"Traceback" not in ended.stderr and "t" not in conn


def test_a_missing_helper_says_how_to_install_it_and_leaves_the_old_file(gpucli, tmp_path):
    path = tmp_path / "old.parquet"
    path.write_text("old")
    for setting in ({"PYTHONPATH": ""}, {"GPUC_PYTHON": "/no/python"}):
        ended = gpucli("eval", "[1]", "-o", path, **setting)
        assert ended.returncode == 1 and b"pip install" in ended.stderr
    assert path.read_text() == "old"


CASES = public_files("arrow/*/*.json.gz")
MICROSECONDS = {
    "SECOND": 10**6,
    "MILLISECOND": 1000,
    "MICROSECOND": 1,
    "NANOSECOND": Decimal("0.001"),
}


class Unsupported(Exception):
    pass


def as_text(binary):
    try:
        return binary.decode()
    except UnicodeDecodeError:
        raise Unsupported from None


def convert(kind, stored):
    """What one of the JSON's values must load as. Dates and times are their numbers."""
    match kind["name"]:
        case "bool" | "utf8" | "largeutf8":
            return stored
        case "fixedsizebinary" if 0 in bytes.fromhex(stored):
            raise Unsupported
        case "binary" | "largebinary" | "fixedsizebinary":
            return as_text(bytes.fromhex(stored))
        case "int":
            return int(stored)
        case "floatingpoint":
            return pa.scalar(stored, f"float{32 if kind['precision'] == 'SINGLE' else 64}").as_py()
        case "decimal":
            return float(f"{stored}e{-kind['scale']}")
        case "date":
            number = Decimal(stored) / (1 if kind["unit"] == "DAY" else 86_400_000)
        case _:
            number = Decimal(stored) * MICROSECONDS[kind["unit"]]
    if number % 1 or not -(2**63) <= number < 2**63:
        raise Unsupported
    return int(number)


LISTS = "fixedsizelist", "list", "largelist", "listview", "largelistview"


def check_supported(field):
    name = field["type"]["name"]
    if name in LISTS and "dictionary" not in field:
        check_supported(field["children"][0])
    elif not re.fullmatch(
        "bool|int|floatingpoint|(large|fixedsize)?(utf8|binary)(view)?|date|time(stamp)?|duration"
        "|decimal|null",
        name,
    ):
        raise Unsupported


def expected_values(case, field, column):
    kind = field["type"]
    if "dictionary" in field:
        (entries,) = (
            d["data"] for d in case["dictionaries"] if d["id"] == field["dictionary"]["id"]
        )
        plain = {key: value for key, value in field.items() if key != "dictionary"}
        values = expected_values(case, plain, entries["columns"][0])
        rows = zip(column["VALIDITY"], column["DATA"], strict=True)
        return [values[int(index)] if valid else None for valid, index in rows]
    if kind["name"] == "null":
        return [None] * column["count"]
    if kind["name"] in LISTS:
        items = expected_values(case, field["children"][0], column["children"][0])
        rows = enumerate(column["VALIDITY"])
        return [items[list_span(kind, column, i)] if valid else None for i, valid in rows]
    if kind["name"] in ("utf8view", "binaryview"):
        rows = zip(column["VALIDITY"], column["VIEWS"], strict=True)
        return [viewed(kind, column, view) if valid else None for valid, view in rows]
    rows = zip(column["VALIDITY"], column["DATA"], strict=True)
    if {"key": "ARROW:extension:name", "value": "arrow.uuid"} in field.get("metadata", []):
        return [str(UUID(stored)) if valid else None for valid, stored in rows]
    return [convert(kind, stored) if valid else None for valid, stored in rows]


def list_span(kind, column, row):
    if "listSize" in kind:
        return slice(row * kind["listSize"], (row + 1) * kind["listSize"])
    start = int(column["OFFSET"][row])
    end = start + int(column["SIZE"][row]) if "SIZE" in column else int(column["OFFSET"][row + 1])
    return slice(start, end)


def as_axes(field, rows):
    """Lists must have one length, and a null one becomes that many nulls."""
    if field["type"]["name"] not in LISTS:
        return rows
    lengths = {len(row) for row in rows if row is not None}
    if len(lengths) > 1:
        raise Unsupported
    size = field["type"].get("listSize", max(lengths, default=0))
    items = as_axes(field["children"][0], [item for row in rows for item in row or [None] * size])
    return [items[i * size : (i + 1) * size] for i in range(len(rows))]


def viewed(kind, column, view):
    if "INLINED" in view:
        return convert({"name": kind["name"].removesuffix("view")}, view["INLINED"])
    buffer = bytes.fromhex(column["VARIADIC_DATA_BUFFERS"][view["BUFFER_INDEX"]])
    return as_text(buffer[view["OFFSET"] :][: view["SIZE"]])


def leaves(name, field, columns):
    """Each plain column's name, field and batches. A struct's nulls are those of its fields."""
    is_extension = any(each["key"] == "ARROW:extension:name" for each in field.get("metadata", []))
    if field["type"]["name"] != "struct" or "dictionary" in field or is_extension:
        yield name, field, columns
        return
    for i, inner in enumerate(field["children"]):
        children = [column["children"][i] for column in columns]
        for column, child in zip(columns, children, strict=True):
            child["VALIDITY"] = list(map(min, column["VALIDITY"], child["VALIDITY"]))
        yield from leaves(f"{name}.{inner['name']}", inner, children)


def expected_column(case, field, columns):
    """None if the column must be refused."""
    try:
        check_supported(field)
        batches = (expected_values(case, field, column) for column in columns)
        return as_axes(field, [value for batch in batches for value in batch])
    except Unsupported:
        return None


def through_daemon(conn, value):
    """By the helper's own way there and back, without a process for each column."""
    file = io.BytesIO()
    flat.write(file, conn.upload(value).download())
    (column,) = pa.table(flat.read(file.getbuffer())).columns
    is_time = pa.types.is_temporal(column.type)
    return (column.cast(f"int{column.type.bit_width}") if is_time else column).to_pylist()


@pytest.mark.parametrize("suffix", [".arrow_file", ".stream"])
@pytest.mark.parametrize("path", CASES, ids=lambda path: f"{path.parent.name}/{path.name[10:-8]}")
def test_each_integration_column_is_exact_or_refused_by_name(conn, path, suffix):
    case = json.loads(gzip.decompress(path.read_bytes()))
    source = memoryview(path.with_name(path.name.replace(".json.gz", suffix)).read_bytes())
    stored = [
        leaf
        for i, field in enumerate(case["schema"]["fields"])
        for leaf in leaves(field["name"], field, [b["columns"][i] for b in case["batches"]])
    ]
    for index, (name, field, columns) in enumerate(stored):
        copy = [each[0] for each in stored[: index + 1]].count(name)
        name = name if copy == 1 else f"{name}_{copy}"
        expected = expected_column(case, field, columns)
        if expected is None:
            with pytest.raises(gpuc.Error, match=f"column '{re.escape(name)}'"):
                files.read(source, "arrow", True, [name])
        else:
            assert through_daemon(conn, files.read(source, "arrow", True, [name])) == expected, name
