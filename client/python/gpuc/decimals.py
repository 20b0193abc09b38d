"""Python's decimals to and from libgpuc's, which are their digits as 128-bit integers."""

from collections.abc import Sequence
from decimal import Decimal

from gpuc.errors import DataError
from gpuc.hints import Any

MAX_DIGITS = 38
ELEMENT_BYTES = 16


def read(data: Any, type_name: str) -> list[Decimal]:
    scale, memory = int(type_name.removesuffix(")").rpartition(",")[2]), bytes(data)
    integers = (
        int.from_bytes(memory[at : at + ELEMENT_BYTES], "little", signed=True)
        for at in range(0, len(memory), ELEMENT_BYTES)
    )
    return [Decimal(f"{integer}e-{scale}") for integer in integers]  # which no context rounds


def write(items: Sequence[Decimal | int]) -> tuple[str, bytes]:
    """The narrowest type that holds them with all their written digits, and their bytes in it."""
    numbers = list(map(Decimal, items))
    for number in numbers:
        if not number.is_finite():
            raise DataError(f"a decimal cannot hold {number}", "value")
    scale = max(0, *(-int(number.as_tuple().exponent) for number in numbers))
    precision = max(1, scale + max(0, *(n.adjusted() + 1 if n else 0 for n in numbers)))
    if precision > MAX_DIGITS:
        raise DataError(f"a decimal has up to {MAX_DIGITS} digits; these need {precision}", "value")
    unit = 10**scale
    integers = (top * unit // bottom for top, bottom in map(Decimal.as_integer_ratio, numbers))
    data = b"".join(each.to_bytes(ELEMENT_BYTES, "little", signed=True) for each in integers)
    return f"decimal({precision}, {scale})", data
