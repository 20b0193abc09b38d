"""Names, pipelines, and what goes up and comes down."""

import datetime
import pickle
import subprocess
import sys

import numpy as np
import pytest

import gpuc

NUMBERS = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]


@pytest.mark.parametrize("dtype", [*NUMBERS, ">i4", ">f8", "M8[D]", "M8[us]"])
@pytest.mark.parametrize("shape", [(5,), (3, 0), (300, 7, 11)])
def test_arrays_come_back_as_they_went(conn, dtype, shape):
    values = (np.arange(np.prod(shape)) % 100).astype(dtype).reshape(shape).T[::-1]
    conn.put("x", values)
    got = conn.get("x")
    assert got.dtype == values.dtype.newbyteorder("=") and got.flags.writeable
    np.testing.assert_array_equal(got, values)


@pytest.mark.parametrize(
    "values",
    [
        [1, None, 3],
        [[0.5, None], [None, 2.0]],
        ["b", None, "", "é\0", "b"],
        [True, None],
        [None, None],
        [datetime.date(1969, 12, 31), None],
        [datetime.datetime(2020, 1, 31, 9, 30, 0, 5), None],
    ],
)
def test_none_is_null(conn, values):
    assert conn.eval("x", x=values).tolist() == values


def test_masks_and_nat_are_null(conn):
    assert conn.eval("sum(x)", x=np.ma.MaskedArray([1, 2, 4], [0, 1, 0])) == 5
    assert conn.eval("count(x)", x=np.array([1000, "NaT"], "M8[ns]")) == 1


@pytest.mark.parametrize(
    ("value", "error", "part"),
    [
        (np.ones(2, complex), TypeError, "complex128"),
        ([1, "a"], TypeError, "int and str"),
        (np.array([1], "M8[ns]"), ValueError, "exactly"),
        (np.array([2**62], "M8[s]"), ValueError, "exactly"),
        (np.array([2**40], "M8[D]"), ValueError, "exactly"),
        (np.ones([1] * 9), ValueError, "8 axes"),
        ({"a": [1], "b": [b"x"]}, TypeError, "column 'b'"),
        ({"a": [1], "b": [1, 2]}, ValueError, "b"),
    ],
)
def test_what_cannot_be_held_is_refused_and_the_name_kept(conn, value, error, part):
    conn.put("x", [7])
    with pytest.raises(error, match=part):
        conn.put("x", value)
    assert conn.get("x").tolist() == [7]


def test_results_are_none_one_or_a_tuple_and_scalars_are_pythons(conn):
    assert conn.eval("n = 1") is None
    got = conn.eval(
        'n, n > 0, array(0.5, dtype=bf16), min(["a"]), date(1), max([1][:0]), u', u=2**63
    )
    assert got == (1, True, 0.5, "a", datetime.date(1970, 1, 2), None, 2**63)
    assert [type(item) for item in got[:3]] == [int, bool, float]


def test_plain_numbers_take_the_arrays_type_and_numpys_keep_their_own(conn):
    x = conn.put("x", np.ones(2, np.float32))
    conn.put("rate", 0.5)
    assert conn.eval("x * rate * k", k=0.5).dtype == (x * 0.5).dtype == np.float32
    assert conn.eval("x * k", k=np.float64(2)).dtype == (x * np.float64(2)).dtype == np.float64


def test_tables_come_from_mappings_and_records(conn):
    columns = {"a b": [1, None], "s": ["x", "y"], "v": [[1.0, 2.0], [3.0, 4.0]]}
    conn.put("t", columns)
    assert conn.get("t").to_pydict() == columns
    assert pickle.loads(pickle.dumps(conn.get("t"))) == conn.get("t")
    records = np.array([(1, 2.5)], [("i", "i2"), ("f", "f4")])
    assert conn.upload(records).types == {"i": "i16", "f": "f32"}


def test_names_act_as_a_mapping(conn):
    conn["_0"] = conn["v0"] = np.zeros((2, 3), np.uint8)
    assert list(conn) == ["_0", "v0"]
    assert conn.names()["_0"].fields == (gpuc.Field(None, "u8", (2, 3)),)
    held = conn["_0"]
    del conn["_0"]
    assert "_0" not in conn and held.shape == (2, 3)
    with pytest.raises(KeyError, match="_0"):
        conn["_0"]


def test_a_name_is_never_taken_for_a_pipeline(conn):
    for use in (conn.get, conn.__getitem__, lambda name: conn.put(name, [1]), conn.call):
        with pytest.raises(ValueError, match="is not a name"):
            use("x = 1; x")
    assert conn.names() == {}


@pytest.mark.parametrize(
    ("text", "error", "status"),
    [
        ("1 +", gpuc.Error, "syntax"),
        ("[1] // 0", ValueError, "value"),
        ("[1][[3]]", IndexError, "range"),
        ("sqrt(['a'])", TypeError, "type"),
        ("ones(1) + to([1], 'mock1')", gpuc.DeviceError, "device"),
    ],
)
def test_errors_have_a_status_and_a_fitting_class(conn, text, error, status):
    with pytest.raises(error, match="line 1") as caught:
        conn.eval(text)
    assert pickle.loads(pickle.dumps(caught.value)).status == status
    assert conn.eval("2") == 2


def test_devices_can_be_chosen(daemon, conn):
    assert [device.name for device in conn.devices()] == ["mock0", "mock1"]
    assert conn.upload([1], device="mock1").to("mock0").device == "mock0"
    with daemon.connect(device="mock1") as other:
        assert other.run("ones(2)").device == other.upload([1]).device == "mock1"


def test_a_scalar_answer_imports_nothing_slow(daemon, conn):
    conn.put("x", [1, 2])
    script = "import gpuc, sys; print(gpuc.connect().eval('sum(x)'), *sys.modules)"
    printed = subprocess.check_output([sys.executable, "-S", "-c", script], env=daemon.environment)
    answer, *modules = printed.decode().split()
    assert answer == "3" and not {"numpy", "pyarrow", "typing", "gpuc.lazy"} & set(modules)


def test_saving_a_function_warns_of_the_names_that_it_leaves(conn):
    conn.run("w = [2]; fn f(x) { x * w }")
    with pytest.warns(UserWarning, match=r"save\('w'\)"):
        conn.save("f")


def test_save_and_remove_take_a_prefix_of_tensors(conn, gpucli):
    conn.run("net__w = [1]; net__fc__b = [2]; network = [3]; both = [4]; both__w = [5]")
    conn.save("net")
    rows = gpucli("ls").stdout.decode().splitlines()
    assert {row.split(",")[0] for row in rows if row.endswith(",yes")} == {"net__w", "net__fc__b"}
    with pytest.raises(gpuc.NotFoundError, match="absent"):
        conn.remove("net", "absent")
    with pytest.raises(KeyError):
        del conn["net"]
    conn.remove("net", "net__w", "both__")
    assert set(conn) == {"network", "both"}


def test_warm_reports_until_all_is_built(conn):
    seen = []
    total = conn.warm(lambda built, total: seen.append((built, total)))
    assert seen[-1] == (total, total)
