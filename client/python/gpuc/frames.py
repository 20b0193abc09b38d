"""pandas' frames and columns, where Arrow's own conversions would lose something."""

import sys

from gpuc.hints import Any


def to_frame(table: Any) -> Any:
    """From a pyarrow table."""
    import pandas

    columns = dict(zip(table.column_names, map(to_series, table.columns), strict=True))
    return pandas.DataFrame(columns, copy=False)


def to_series(column: Any) -> Any:
    """From a pyarrow column. Integers and bools with nulls get pandas' nullable types, as the
    floats that pyarrow makes of them round past 2^53."""
    import pandas
    from pyarrow import compute, types

    elements = column
    while types.is_fixed_size_list(elements.type):
        elements = compute.list_flatten(elements)
    kind = elements.type
    if not elements.null_count or not (types.is_integer(kind) or types.is_boolean(kind)):
        return column.to_pandas().copy()  # Arrow's memory is read-only
    if elements is not column:
        return column.to_pandas(types_mapper=pandas.ArrowDtype)
    sign = "U" if types.is_unsigned_integer(kind) else ""
    name = "boolean" if types.is_boolean(kind) else f"{sign}Int{kind.bit_width}"
    return column.to_pandas(types_mapper=lambda _: pandas.api.types.pandas_dtype(name))


def is_pandas_calling() -> bool:
    """Whether the function that asks was called by pandas."""
    caller = sys._getframe(1).f_back
    return caller is not None and str(caller.f_globals.get("__name__")).startswith("pandas.")


def as_series(value: Any) -> Any:
    """An Index or array of one of pandas' own types as a Series, whose way through Arrow keeps its
    nulls. Anything else as it is."""
    pandas = sys.modules.get("pandas")
    if (
        pandas
        and "pyarrow" in sys.modules  # pandas imports it if it is installed
        and isinstance(value, pandas.Index | pandas.api.extensions.ExtensionArray)
        and isinstance(value.dtype, pandas.api.extensions.ExtensionDtype)
        and not isinstance(value.dtype, pandas.SparseDtype)  # which Arrow lacks
    ):
        return pandas.Series(value)
    return value


def index_notes(value: Any) -> list[str]:
    """A Series becomes an array, which has no place for an index."""
    pandas = sys.modules.get("pandas")
    if not pandas or not isinstance(value, pandas.Series):
        return []
    return [
        f"the index '{name}' of a Series is left out; reset_index() makes a table of both, and "
        "GPUC_ARROW_IGNORE_METADATA accepts this"
        for name in value.index.names
        if name is not None
    ]
