"""Writes to arrays that are large enough to be changed in place give what copying would."""

import os
import random

import numpy as np
import pytest

import gpuc
from conftest import Daemon

ROWS, WIDTH = 8, 4096
N_PROGRAMS = int(os.environ.get("GPUC_EXAMPLES", 25))


@pytest.fixture(scope="module", params=[(), ("--memory-limit", "900K")], ids=["roomy", "spilling"])
def conn(request):
    with Daemon("--device", "mock", *request.param) as daemon, daemon.connect() as conn:
        yield conn


def statement(rng):
    """In a form that means the same to NumPy, once each value is copied."""

    def array():
        return rng.choice("aaab")

    def index():
        return rng.choice(["i", "i + 1", "2", "5", f"{array()}[0, 0] % {ROWS}"])

    def row():
        return rng.choice([f"{array()}[{index()}]", f"{array()}[{index()}] + 1", "r", "r + i"])

    return rng.choices(
        [f"{array()}[{index()}] = {row()}", f"r = {row()}", "b = a", f"n = n + {array()}[3, 1]"],
        [10, 3, 1, 2],
    )[0]


def run_in_numpy(statements, n_iterations, names):
    for i in range(n_iterations):
        for text in statements:
            target, value = text.split(" = ")
            exec(f"{target} = copy({value})", {"copy": np.copy, "i": i}, names)


@pytest.mark.parametrize("seed", range(N_PROGRAMS))
def test_random_writes_agree_with_numpy(conn, seed):
    rng = random.Random(seed)
    a = np.arange(ROWS * WIDTH).reshape(ROWS, WIDTH) // 1001
    names = {"a": a, "b": a * 3, "r": a[1].copy(), "n": np.int64(0)}
    for name, value in names.items():
        conn.put(name, value)
    statements = [statement(rng) for _ in range(rng.randint(1, 4))]
    n_iterations = rng.choice([1, 1, 4])
    text = f"for i in range({n_iterations}) {{ {'; '.join(statements)} }}"
    for _ in range(3):  # traced, recorded and replayed
        with pytest.raises(gpuc.DataError):
            conn.eval(f"{text}; 1 // (n * 0)")
        conn.eval(text)
        run_in_numpy(statements, n_iterations, names)
    for name, value in names.items():
        np.testing.assert_array_equal(conn.get(name), value, f"{name} after {text}")
