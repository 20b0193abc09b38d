"""Tables as text and HTML, and images as PNG, for a prompt or a notebook."""

import html
import struct
import zlib
from collections.abc import Sequence

from gpuc.hints import TYPE_CHECKING, Deferred
from gpuc.parts import Part

if TYPE_CHECKING:
    from gpuc import ndarrays
else:
    ndarrays = Deferred("gpuc.ndarrays")

SHOWN_ROWS = 10
MAX_CELL_LENGTH = 40
MAX_IMAGE_SIDE = 1024
MIN_IMAGE_SIDE = 8  # anything smaller is more likely a matrix
PNG_COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # by the number of channels


def table_text(table: Sequence[Part], n_rows: int) -> str:
    rows = _cells(table)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.rjust, row, widths)) for row in rows]
    return "\n".join([*lines, _footer(n_rows)])


def table_html(table: Sequence[Part], n_rows: int) -> str:
    def row(cells: list[str], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"

    names, types, *rows = _cells(table)
    head, body = row(names, "th") + row(types, "td"), "".join(row(each, "td") for each in rows)
    return f"<table><thead>{head}</thead><tbody>{body}</tbody></table><p>{_footer(n_rows)}</p>"


def _cells(table: Sequence[Part]) -> list[list[str]]:
    """Names, types, and then the first rows."""
    heads = (ndarrays.from_elements(p, ndarrays.to_elements(p)[:SHOWN_ROWS]) for p in table)
    columns = [[part.name, part.type, *ndarrays.to_numpy(part).tolist()] for part in heads]
    return [list(map(_cell, row)) for row in zip(*columns, strict=True)] or [[], []]


def _cell(value: object) -> str:
    text = "null" if value is None else str(value)
    text = text if text.isprintable() else repr(text)
    return text if len(text) <= MAX_CELL_LENGTH else text[: MAX_CELL_LENGTH - 1] + "…"


def _footer(n_rows: int) -> str:
    return f"{n_rows:,} row" + "s" * (n_rows != 1)


def shown_size(shape: tuple[int, ...]) -> tuple[int, ...] | None:
    """The height and width to show. None unless it is [height, width], perhaps with channels."""
    channels = shape[2] if len(shape) == 3 else 1
    if (
        len(shape) not in (2, 3)
        or channels not in PNG_COLOUR_TYPES
        or min(shape[:2]) < MIN_IMAGE_SIDE
    ):
        return None
    scale = min(1, MAX_IMAGE_SIDE / max(shape))
    return tuple(max(1, round(side * scale)) for side in shape[:2])


def image_png(image: Part) -> bytes:
    """Of u8 pixels, in a shape that `shown_size` takes."""

    def chunk(tagged: bytes) -> bytes:
        return struct.pack(">I", len(tagged) - 4) + tagged + struct.pack(">I", zlib.crc32(tagged))

    height, width, channels = [*image.shape, 1][:3]
    pixels, stride = bytes(image.data), width * channels
    rows = b"".join(b"\0" + pixels[at : at + stride] for at in range(0, len(pixels), stride))
    header = struct.pack(">IIBB3x", width, height, 8, PNG_COLOUR_TYPES[channels])
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))
