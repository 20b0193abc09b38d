"""Compares output with the release's. A record or a row may gain fields, but only at its end."""

import csv
from typing import Any


def assert_extends(got: Any, released: Any, path: str = "$") -> None:
    """In `released`, a type such as `int` stands for any value of that type."""
    if isinstance(released, type):
        assert type(got) is released, f"{path} is {got!r}, and no {released.__name__}"
        return
    assert type(got) is type(released), f"{path} is {got!r}, and was {released!r}"
    if isinstance(released, dict):
        assert list(got)[: len(released)] == list(released), f"{path} has the fields {list(got)}"
        for key, value in released.items():
            assert_extends(got[key], value, f"{path}.{key}")
    elif isinstance(released, list):
        assert len(got) == len(released), f"{path} is {got!r}, and was {released!r}"
        for i, value in enumerate(released):
            assert_extends(got[i], value, f"{path}[{i}]")
    else:
        assert got == released, f"{path} is {got!r}, and was {released!r}"


def assert_listing(text: str, released: str) -> None:
    """In `released`, the cell # stands for any whole number, and * for any text."""
    rows, released_rows = (list(csv.reader(each.splitlines())) for each in (text, released))
    assert len(rows) == len(released_rows), text
    for row, released_row in zip(rows, released_rows, strict=True):
        assert len(row) >= len(released_row), text
        for cell, was in zip(row, released_row, strict=False):
            assert cell.isdigit() if was == "#" else was in ("*", cell), text
