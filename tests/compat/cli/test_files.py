"""The flags that describe files, and the files that gpucli writes."""

import gzip
import json
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from released import assert_extends

TRIANGLE = "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nvt 0 0\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/1\n"
PNG = b"\x89PNG\r\n\x1a\n"


@pytest.mark.parametrize(
    ("flags", "contents", "columns"),
    [
        ("--format csv", "a,b\n1,x\n", {"a": ("i64", [1]), "b": ("str", ["x"])}),
        ("--format tsv", "a\tb\n1\tx\n", {"a": ("i64", [1]), "b": ("str", ["x"])}),
        ("--delimiter :", "a:b\n1:2\n", {"a": ("i64", [1]), "b": ("i64", [2])}),
        ("--delimiter tab", "a\tb\n1\t2\n", {"a": ("i64", [1]), "b": ("i64", [2])}),
        ("--no-header", "1,2\n", {"c0": ("i64", [1]), "c1": ("i64", [2])}),
        ("--header", "2020,2021\n1,2\n", {"2020": ("i64", [1]), "2021": ("i64", [2])}),
        ("--names p,q", "a,b\n1,2\n", {"p": ("i64", [1]), "q": ("i64", [2])}),
        ("--columns c,a", "a,b,c\n1,2,3\n", {"c": ("i64", [3]), "a": ("i64", [1])}),
        ("--types a=str,f32", "a,b\n1,2\n", {"a": ("str", ["1"]), "b": ("f32", [2.0])}),
        ("--types u8,i16", "a,b\n1,2\n", {"a": ("u8", [1]), "b": ("i16", [2])}),
        ("--date-order dmy", "a\n03/04/2020\n", {"a": ("date", ["2020-04-03"])}),
        ("--date-order mdy", "a\n03/04/2020\n", {"a": ("date", ["2020-03-04"])}),
        ("--decimal comma", "a;b\n1,234;1\n", {"a": ("f64", [1.234]), "b": ("i64", [1])}),
        ("--decimal point", "a;b\n1,234;1\n", {"a": ("i64", [1234]), "b": ("i64", [1])}),
        ("--encoding cp1251", b"a\n\xe6\n", {"a": ("str", ["ж"])}),
        ("--skip 2", "p\nq\na\n1\n", {"a": ("i64", [1])}),
        ("--keep-empty-rows", "a,b\n,\n1,2\n", {"a": ("i64", [None, 1]), "b": ("i64", [None, 2])}),
    ],
)
def test_flags_for_reading(daemon, flags, contents, columns):
    daemon.run("put", "t", "-", *flags.split(), input=contents)
    bound = daemon.json("eval", "-a", "u=-", "u", *flags.split(), input=contents)["results"][0]
    for got in (daemon.json("get", "t"), bound):
        found = [(each["name"], (each["type"], each["data"])) for each in got["columns"]]
        assert found == list(columns.items())


@pytest.mark.parametrize(
    ("name", "flags", "contents"),
    [
        ("o.csv", "", "a,b\n1,=x\n"),
        ("o.txt", "", "a,b\n1,=x\n"),
        ("o.tsv", "", "a\tb\n1\t=x\n"),
        ("o.tab", "", "a\tb\n1\t=x\n"),
        ("o.csv.gz", "", "a,b\n1,=x\n"),
        ("o", "--format tsv", "a\tb\n1\t=x\n"),
        ("o.csv", "--delimiter ;", "a;b\n1;=x\n"),
        ("o.csv", "--no-header", "1,=x\n"),
        ("o.csv", "--spreadsheet", "a,b\n1,'=x\n"),
    ],
)
def test_flags_for_writing(daemon, name, flags, contents):
    daemon.run("put", "t", "-", input="a,b\n1,=x\n")
    for command in ("get", "eval"):
        assert daemon.text(command, "t", "-o", name, *flags.split()) == ""
        written = Path(name).read_bytes()
        assert (gzip.decompress(written) if name.endswith(".gz") else written).decode() == contents
        Path(name).unlink()


def test_a_column_of_two_axes_is_spread(daemon):
    assert daemon.text("eval", "table(v=[[1, 2], [3, 4]])") == "v[0],v[1]\n1,2\n3,4\n"


def test_npy(daemon):
    for dtype in ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "M8[D]"]:
        values = np.arange(6).reshape(2, 3).astype(dtype)
        np.save("in.npy", values)
        daemon.run("eval", "-a", "x=in.npy", "x", "-o", "out.npy")
        np.testing.assert_array_equal(np.load("out.npy"), values, strict=True)
    piped = daemon.run("eval", "-a", "x=in.npy", "x", "-o", "-", "--format", "npy")
    assert piped == Path("out.npy").read_bytes()


def read_safetensors(name):
    contents = Path(name).read_bytes()
    start = 8 + int.from_bytes(contents[:8], "little")
    header = json.loads(contents[8:start])
    header.pop("__metadata__", None)
    return {
        name: (each["dtype"], each["shape"], contents[start:][slice(*each["data_offsets"])])
        for name, each in header.items()
    }


def test_safetensors(daemon):
    daemon.run("eval", "fc__w = array([[1, 2]], dtype=f32); b = array([3], dtype=u8)")
    released = {"fc.w": ("F32", [1, 2], struct.pack("<2f", 1, 2)), "b": ("U8", [1], b"\3")}
    daemon.run("get", "fc__w", "b", "-o", "a.safetensors")
    assert read_safetensors("a.safetensors") == released
    daemon.run("put", "net", "a.safetensors")
    assert daemon.text("eval", "net__fc__w; net__b") == "1.0,2.0\n3\n"
    daemon.run("get", "net", "-o", "b", "--format", "safetensors")
    assert read_safetensors("b") == released


def png_header(contents):
    """Width, height, bits and colour type."""
    assert contents.startswith(PNG)
    return struct.unpack(">IIBB", contents[16:26])


def gray_png(rows):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIBBBBB", len(rows[0]), len(rows), 8, 0, 0, 0, 0)
    pixels = zlib.compress(b"".join(bytes([0, *row]) for row in rows))
    return PNG + chunk(b"IHDR" + header) + chunk(b"IDAT" + pixels) + chunk(b"IEND")


def test_png(daemon):
    Path("in.png").write_bytes(gray_png([[0, 9, 255]]))
    daemon.run("put", "image", "in.png")
    daemon.run("get", "image", "-o", "out.png")
    assert png_header(Path("out.png").read_bytes()) == (3, 1, 8, 0)
    piped = daemon.run("get", "image", "--format", "png")
    for source in ("in.png", "out.png", "-"):
        (image,) = daemon.json("eval", "-a", f"x={source}", "x", input=piped)["results"]
        assert (image["type"], image["data"]) == ("u8", [[[0], [9], [255]]])


@pytest.mark.parametrize("output", ["o.jpg", "o.jpeg", "o.jfif", "o --format jpeg"])
def test_jpeg(daemon, output):
    name, *flags = output.split()
    daemon.run("eval", "full([8, 16, 3], 128, dtype=u8)", "-o", name, *flags)
    assert Path(name).read_bytes().startswith(b"\xff\xd8\xff")
    assert daemon.text("eval", "-a", f"x={name}", "shape(x); max(x)") == "8\n16\n3\n128\n"


def test_a_mesh_becomes_tables(daemon):
    Path("m.obj").write_text(TRIANGLE)
    vertices, triangles = daemon.json("put", "m", "m.obj")
    table = {"kind": "table", "device": "mock0", "bytes": int}
    assert_extends(vertices, {"name": "m_vertices", **table, "rows": 3, "columns": list})
    assert_extends(vertices["columns"][0], {"name": "position", "type": "f32", "shape": [3, 3]})
    assert {"normal", "uv"} <= {each["name"] for each in vertices["columns"]}
    assert_extends(triangles, {"name": "m_triangles", **table, "rows": 1, "columns": list})
    assert_extends(triangles["columns"][0], {"name": "indices", "type": "i32", "shape": [1, 3]})


def test_render(daemon):
    Path("m.obj").write_text(TRIANGLE)
    render = "render", "m.obj", "--size", "16x12"
    assert png_header(daemon.run(*render)) == (16, 12, 8, 6)
    assert daemon.text(*render, "-o", "a.png", "--azimuth", "10", "--elevation", "5") == ""
    assert png_header(Path("a.png").read_bytes()) == (16, 12, 8, 6)
    report = daemon.json(*render, "--frames", "2", "-o", "f%03d.png")
    assert_extends(report, {"width": 16, "height": 12, "frames": 2, "triangles": 1})
    assert sorted(each.name for each in Path().glob("f*")) == ["f000.png", "f001.png"]
    assert daemon.json("ls") == []


def test_flags_for_rendering(daemon):
    Path("m.obj").write_text(TRIANGLE)
    Path("black.png").write_bytes(gray_png([[0]]))

    def corner_and_centre(flags):
        common = "--size 9x9 --supersample 1 --background ff000080 --target 0,0,0 --fov 40"
        daemon.run("render", "m.obj", "-o", "a.npy", *common.split(), *flags.split())
        return np.load("a.npy")[[0, 4], [0, 4]].tolist()

    red, black = [255, 0, 0, 128], [0, 0, 0, 255]
    assert corner_and_centre("--eye 0,0,5 --texture black.png") == [red, black]
    assert corner_and_centre("--eye 0,0,5 --light 0,0,-1 --ambient 0") == [red, black]
    assert corner_and_centre("--eye 0,0,-5 --cull") == [red, red]
