"""What libgpuc says of an import from Arrow, in the words of whoever asked for it."""

import sys

from gpuc.errors import DataWarning
from gpuc.hints import TYPE_CHECKING, Deferred

if TYPE_CHECKING:
    import warnings
else:
    warnings = Deferred("warnings")

# Each option as libgpuc's messages name it, then as Python and gpucli do.
_OPTIONS = [
    ("GPUC_ARROW_DECIMALS_AS_F64", "from_arrow(..., decimals_as_f64=True)", "--decimals-as-f64"),
    ("GPUC_ARROW_ROUND_TIMES", "from_arrow(..., round_times=True)", "--round-times"),
    ("GPUC_ARROW_IGNORE_METADATA", "from_arrow(..., ignore_metadata=True)", "--ignore-metadata"),
    ("gpuc_arrow_options.columns", "from_arrow(..., columns=[...])", "--columns"),
    ("renaming first chooses", "renaming first chooses", "--names chooses"),
]


def for_python(message: str) -> str:
    for in_c, in_python, _ in _OPTIONS:
        message = message.replace(in_c, in_python)
    return message


def for_gpucli(message: str) -> str:
    for in_c, _, flag in _OPTIONS:
        message = message.replace(in_c, flag)
    return message


def warn(note: str) -> None:
    """Points at the nearest line outside this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == "gpuc":
        frame, level = frame.f_back, level + 1
    warnings.warn(for_python(note), DataWarning, stacklevel=level)
