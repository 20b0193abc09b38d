"""Lists of floats. One that goes with a request is an f64 array that takes a parameter's type."""

from __future__ import annotations

from gpuc.hints import Any

MAX_LIST_FLOATS = 16384  # a longer list is uploaded
MAX_REQUEST_FLOATS = 1 << 20  # and so are those past half of what a request may hold


class Floats(tuple[float, ...]):
    """A term, which later changes to its list do not reach."""

    __slots__ = ()


def is_floats(value: Any) -> bool:
    if type(value) not in (list, tuple) or len(value) > MAX_LIST_FLOATS:
        return False
    return set(map(type, value)) in ({float}, {float, int})
