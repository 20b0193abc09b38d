"""Arguments and results whose Python form differs from the language's."""

import numpy as np
import pytest

import gpuc


@pytest.mark.parametrize("length", [2, 768])
def test_a_list_of_floats_takes_a_parameters_type(conn, length):
    conn.eval(f"fn twice(q: f32[{length}]) {{ 2 * q }}")
    q = [1] + [0.1] * (length - 1)
    expected = 2 * np.array(q, np.float32)
    for got in conn.eval("twice(q)", q=q), conn.call("twice", q=q).numpy():
        np.testing.assert_array_equal(got, expected, strict=True)
    with pytest.raises(gpuc.Error, match="not f64"):
        conn.eval("twice(q)", q=np.array(q))


def test_a_bound_list_is_otherwise_an_f64_array(conn):
    same, scaled, slope = conn.eval("q, ones([1]) * q[0], grad(sum(q * q), q)", q=[0.1, 2])
    np.testing.assert_array_equal(same, np.array([0.1, 2]), strict=True)
    np.testing.assert_array_equal(scaled, np.array([0.1]), strict=True)
    np.testing.assert_array_equal(slope, np.array([0.2, 4]), strict=True)


def test_more_lists_than_a_request_holds_are_uploaded(conn):
    lists = {f"q{i}": [i + 0.5] * 16384 for i in range(130)}
    firsts = conn.eval(f"[{', '.join(f'{name}[0]' for name in lists)}]", **lists)
    np.testing.assert_array_equal(firsts, np.arange(130) + 0.5, strict=True)


def test_a_call_keeps_the_list_as_it_was(conn):
    q = [0.5] * 300
    total = conn.call("sum", q)
    q[0] = 9.0
    for step in range(1, 4):
        total = total + conn.call("max", q)
        assert total.item() == 150 + 9 * step


def test_the_only_part_of_a_chunk_is_an_array(conn):
    (part,) = conn.call("chunk", [1, 2, 3], 1)
    assert (part + 1).tolist() == [2, 3, 4]
    assert part[0].item() == 1
    assert len(part) == 3


def test_a_refused_astype_says_what_allows_it(conn):
    x = conn.upload(np.array([1.5]))
    with pytest.raises(gpuc.DataError, match="astype safe=False"):
        x.astype(np.int32).numpy()
    assert x.astype(np.int32, safe=False).tolist() == [1]
