"""Seeded random text, and the comparison of a pipeline's columns with DuckDB's."""

import os
import random
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pytest

duckdb = pytest.importorskip("duckdb")

N_ROWS = 6 * int(os.environ.get("GPUC_EXAMPLES", 50))
ALPHABETS = [
    "ab",
    "a,b ",
    "ab%_\\",
    "aAbBzZ@[`{ \t\u00a0\u3000",
    "aéÉßẞİ\u0131Ⱥⱥ",
    "ΣσςЖж日本語 ",
    "a😀👍🏽\u0301𐐀𐐨",
]


def random_text(rng: random.Random, alphabet: str, lengths: Sequence[int]) -> str:
    return "".join(rng.choices(alphabet, k=rng.choice(lengths)))


def or_null(rng: random.Random, value: Any) -> Any:
    return None if rng.random() < 0.05 else value


def values_of(column: Any) -> list[Any]:
    """So that NaN equals itself, and -0.0 is not 0.0."""
    return [repr(value) if isinstance(value, float) else value for value in column.to_pylist()]


def assert_same(conn: Any, table: Any, pairs: list[tuple[str, str]]) -> None:
    """Each pair is an expression of the table's columns, and its equal in SQL."""
    rows = table.to_pylist()
    with duckdb.connect(config={"threads": 1}) as peer:
        peer.register("t", table)
        wanted = pa.table(peer.sql(f"select {', '.join(sql for _, sql in pairs)} from t"))
    names = "".join(f"let {name} = t.{name}\n" for name in table.column_names)
    resident = conn.upload(table)
    for (text, _), column in zip(pairs, wanted.columns, strict=True):
        got = conn.run(f"{names}table(r={text})", t=resident).to_arrow()["r"]
        for row, ours, theirs in zip(rows, values_of(got), values_of(column), strict=True):
            assert ours == theirs, f"{text} of {row}"
