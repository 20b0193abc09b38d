"""`x.str`: the daemon's functions of text, as methods of an array."""

from __future__ import annotations

from collections.abc import Callable

from gpuc import missing
from gpuc.hints import TYPE_CHECKING, Any


def _method(function: str) -> Callable[..., Any]:
    def method(self: StringMethods, *args: Any, **options: Any) -> Any:
        return self._array._call(function, *args, **options)

    method.__doc__ = f"The built-in `{function}`, with this array as its first argument."
    return method


class StringMethods:
    __slots__ = ("_array",)

    def __init__(self, array: Any) -> None:
        self._array = array

    length, position, contains = _method("length"), _method("position"), _method("contains")
    starts_with, ends_with = _method("starts_with"), _method("ends_with")
    like, ilike = _method("like"), _method("ilike")
    lower, upper = _method("lower"), _method("upper")
    trim, ltrim, rtrim = _method("trim"), _method("ltrim"), _method("rtrim")
    substring, split_part = _method("substring"), _method("split_part")
    replace, concat = _method("replace"), _method("concat_text")
    regexp_matches = _method("regexp_matches")
    regexp_extract = _method("regexp_extract")
    regexp_replace = _method("regexp_replace")
    strptime = _method("strptime")

    if not TYPE_CHECKING:  # or a type checker would accept any name

        def __getattr__(self, name: str) -> Any:
            raise missing.error(f"x.str has no attribute '{name}'", missing.ON_STRINGS.get(name))
