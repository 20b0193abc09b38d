"""A lazy value's error names the line of Python that made the failing operation."""

import numpy as np
import pytest

import gpuc


def assign(x):
    x[7] = 1
    return x


@pytest.mark.parametrize(
    ("make", "error", "cause"),
    [
        (lambda x: x + np.ones(5), gpuc.DataError, "broadcast"),
        (lambda x: 1 // x, gpuc.DataError, "division by zero"),
        (lambda x: np.take(x, [9]), gpuc.RangeError, "out of range"),
        (lambda x: x.reshape(2, 2), gpuc.DataError, "reshape"),
        (lambda x: x.connection.call("absent", x), gpuc.NotFoundError, "absent"),
        (lambda x: x.topk(1)["absent"], gpuc.NotFoundError, "absent"),
        (lambda x: x.connection.call("inner", x), gpuc.DataError, "in inner, line 1"),
        (lambda x: x.connection.call("outer", x), gpuc.DataError, "in inner, line 1"),
        (assign, gpuc.RangeError, "out of range"),
    ],
)
def test_an_error_names_the_users_line(conn, make, error, cause):
    conn.eval("fn inner(v) { v + [1, 2] }; fn outer(v) { inner(v) }")
    result = (make(conn.upload([0, 1, 2]) * 1) + 1).sum()
    line = make.__code__.co_firstlineno + (make is assign)
    for ask in (result.get, result.compute, lambda: conn.put("y", result)):
        with pytest.raises(error, match=cause) as caught:
            ask()
        assert str(caught.value).startswith(f"{__file__}, line {line}: ")
        assert "let _" not in str(caught.value)


def test_an_error_early_in_a_long_chain_is_not_hidden_by_its_length(conn):
    x = conn.upload([1, 2]) + np.ones(3)
    for _ in range(40_000):
        x = x + 1
    with pytest.raises(gpuc.DataError, match=r"broadcast together\n  x = conn.upload"):
        x.get()
