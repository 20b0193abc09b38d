"""Every public Parquet file, NPY file, photo and mesh, through gpucli, against another reader."""

import numpy as np
import pyarrow as pa
import pytest
from PIL import Image
from pyarrow import parquet

from conftest import public_files

# What pyarrow reads otherwise: times past its range, and lists that are padded.
EXPECTED = {
    "int96_from_spark": {
        "a": pa.array(
            [
                1704141296123456,
                1704070800000000,
                253402225200000000,
                1735599600000000,
                None,
                9089380393200000000,
            ],
            pa.timestamp("us"),
        )
    },
    "list_columns": {
        "int64_list": [[1, 2, 3], [None, 1, None], [4, None, None]],
        "utf8_list": [["abc", "efg", "hij", None], [None] * 4, ["efg", None, "hij", "xyz"]],
    },
}


def each_file(pattern):
    return pytest.mark.parametrize("path", public_files(pattern), ids=lambda path: path.name)


def assert_loaded(ended):
    assert ended.returncode == 0, ended.stderr.decode()


@each_file("parquet/*.parquet")
def test_each_parquet_file_is_as_pyarrow_reads_it(conn, gpucli, path):
    expected = pa.table(EXPECTED.get(path.stem) or parquet.read_table(path)).flatten()
    assert_loaded(gpucli("put", "t", path, "--pad-lists"))
    loaded = pa.table(conn["t"])
    assert loaded.column_names == expected.column_names
    assert loaded.equals(expected.cast(loaded.schema))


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
