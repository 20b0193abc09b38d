"""Every public Parquet file, NPY file, photo and mesh, through gpucli, against another reader."""

from decimal import Decimal

import numpy as np
import pytest
from PIL import Image
from pyarrow import parquet

from conftest import public_files

# The columns that cannot be read, by the start of their file's name: binary, a time whose day
# overflowed as Spark wrote it, lists of different lengths, and a struct.
REFUSED = {
    "alltypes": {"date_string_col", "string_col"},
    "binary": {"foo"},
    "int96": {"a"},
    "list": {"int64_list", "utf8_list"},
    "nulls": {"b_struct"},
}


def each_file(pattern):
    return pytest.mark.parametrize("path", public_files(pattern), ids=lambda path: path.name)


def assert_loaded(ended):
    assert ended.returncode == 0, ended.stderr.decode()


@each_file("parquet/*.parquet")
def test_each_parquet_column_is_as_pyarrow_reads_it_or_refused_by_name(conn, gpucli, path):
    table = parquet.read_table(path)
    refused = REFUSED.get(path.name.replace(".", "_").split("_")[0], set())
    for name in refused:
        ended = gpucli("put", "t", path, "--columns", name)
        assert ended.returncode == 1
        assert f"column '{name}'" in ended.stderr.decode()
    if names := [name for name in table.column_names if name not in refused]:
        assert_loaded(gpucli("put", "t", path, "--columns", ",".join(names), "--decimals-as-f64"))
        expected = {
            name: [float(each) if isinstance(each, Decimal) else each for each in values]
            for name, values in table.select(names).to_pydict().items()
        }
        assert conn.get("t").to_pydict() == expected


@each_file("npy/*/*.npy")
def test_each_npy_file_is_as_numpy_reads_it_or_refused_by_its_type(conn, gpucli, path):
    expected = np.load(path)
    ended = gpucli("put", "x", path)
    if cause := {"c": b"complex", "V": b"structured"}.get(expected.dtype.kind):
        assert ended.returncode == 1
        assert cause in ended.stderr
    else:
        assert_loaded(ended)
        native = expected.astype(expected.dtype.newbyteorder("="))
        np.testing.assert_array_equal(conn["x"].numpy(), native, strict=True)


@each_file("photos/*.png")
def test_each_photo_is_read_and_written_as_pillow_sees_it(conn, gpucli, path, tmp_path):
    def pixels(path):
        with Image.open(path) as image:
            return np.atleast_3d(image)

    assert_loaded(gpucli("put", "photo", path))
    np.testing.assert_array_equal(conn.get("photo"), pixels(path), strict=True)
    assert_loaded(gpucli("get", "photo", "-o", tmp_path / "copy.png"))
    np.testing.assert_array_equal(pixels(tmp_path / "copy.png"), pixels(path), strict=True)


@each_file("meshes/spot/*.obj")
def test_each_face_of_a_mesh_becomes_triangles_of_its_own_corners(conn, gpucli, path):
    lines = [line.split() for line in path.read_text().splitlines() if line.strip()]
    points = np.array([words[1:] for words in lines if words[0] == "v"], dtype=np.float32)
    faces = [[int(w.split("/")[0]) - 1 for w in words[1:]] for words in lines if words[0] == "f"]

    assert_loaded(gpucli("put", "m", path))
    triangles = conn.get("m_vertices")["position"][conn.get("m_triangles")["indices"]]
    ends = np.cumsum([len(face) - 2 for face in faces])
    assert len(triangles) == ends[-1]
    for face, pieces in zip(faces, np.split(triangles, ends[:-1]), strict=True):
        assert set(map(tuple, pieces.reshape(-1, 3))) == set(map(tuple, points[face]))
