"""NPY and NPZ files as NumPy writes them, through gpucli."""

import io
import zipfile

import numpy as np
import pytest

ARRAYS = {
    "a": np.arange(3),
    "fc1.weight": np.asfortranarray(np.arange(6, dtype=">f4").reshape(2, 3)),
    "long": np.arange(50_000.0) % 7,
    "none": np.zeros([0, 2], "u1"),
    "word": np.array(["é", ""]),
    "day": np.array(["2020-01-31"], "M8[D]"),
    "one": np.array(True),
}


def written(save, *arrays, **named):
    file = io.BytesIO()
    save(file, *arrays, **named)
    return file.getvalue()


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("zip64", [False, True])
def test_each_array_of_an_archive_gets_a_name(gpucli, conn, monkeypatch, save, zip64):
    if zip64:
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 1)
    ended = gpucli("put", "z", "-", input=written(save, **ARRAYS))
    assert (ended.returncode, ended.stderr) == (0, b"")
    assert len(conn.names()) == len(ARRAYS)
    for name, expected in ARRAYS.items():
        loaded = conn["z__" + name.replace(".", "__")].numpy()
        assert (loaded.shape, loaded.tolist()) == (expected.shape, expected.tolist())


def test_an_archive_of_one_array_can_be_bound(gpucli):
    ended = gpucli("eval", "-a", "x=-", "sum(x)", input=written(np.savez, np.arange(4)))
    assert ended.stdout == b"6\n"


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_a_bad_archive_changes_no_name(gpucli, conn, save):
    whole = written(save, a=np.arange(100))
    flipped = bytearray(whole)
    flipped[len(whole) // 2] ^= 1
    for contents, cause in [
        (whole[:-5], b"cut short"),
        (flipped, b"'a.npy': its zip archive is damaged"),
        (written(save, a=[1], b=[1j]), b"'b.npy': NumPy's type 'c16' (complex)"),
    ]:
        ended = gpucli("put", "z", "-", input=contents)
        assert ended.returncode == 1
        assert cause in ended.stderr
    assert not conn.names()


@pytest.mark.parametrize("unit", ["Y", "M", "W", "3D", "h", "15m", "s", "ms", "ns", "ps"])
def test_times_of_any_unit_load_exactly(gpucli, conn, unit):
    step = {"ns": 10**3, "ps": 10**6}.get(unit, 1)
    times = np.array([-13 * step, -step, 0, 601 * step, "NaT"], f"M8[{unit}]")
    assert gpucli("put", "t", "-", input=written(np.save, times)).returncode == 0
    expected = times.astype("M8[D]" if unit[-1] in "YMWD" else "M8[us]")
    assert conn["t"].numpy().tolist() == expected.tolist()


def test_times_are_rounded_only_when_asked_and_never_wrap(gpucli, conn):
    fine = written(np.save, np.array([1000, 1499, 1501, -1499, -1501, 1500, -2500], "M8[ns]"))
    message = gpucli("put", "t", "-", input=fine).stderr
    assert b"position 1" in message
    assert b"--round-times" in message
    assert gpucli("put", "t", "-", "--round-times", input=fine).returncode == 0
    assert conn["t"].numpy().astype("i8").tolist() == [1, 1, 2, -1, -2, 2, -2]
    for unit, count in ("s", 2**60), ("Y", 10**7):
        far = written(np.save, np.array([count], f"M8[{unit}]"))
        assert b"out of range" in gpucli("put", "t", "-", input=far).stderr
