"""A table of the daemon's. Its methods are the pipeline language's functions, and are lazy."""

from __future__ import annotations

from gpuc.array import Array
from gpuc.expression import LET, Node
from gpuc.hints import TYPE_CHECKING, Any, Deferred
from gpuc.lazy import Connection, Value, subscript
from gpuc.session import Handle

if TYPE_CHECKING:
    from gpuc import display
else:
    display = Deferred("gpuc.display")


class Table(Value):
    __slots__ = ("_types",)
    _NO_ROWS = "{}[:0]"

    def __init__(self, connection: Connection, term: Node | Handle) -> None:
        super().__init__(connection, term)
        self._types: dict[str, str] | None = None

    @property
    def types(self) -> dict[str, str]:
        """gpuc's name for each column's type."""
        if self._types is None:
            self._types = {field.name or "": field.type for field in self._outline().fields}
        return dict(self._types)

    @property
    def columns(self) -> list[str]:
        return list(self.types)

    @property
    def shape(self) -> tuple[int, ...]:
        """Rows and columns."""
        return self._lazy_shape()

    def head(self, n: int = 5) -> Table:
        return self._call("head", n)

    def filter(self, mask: Any) -> Table:
        return self._call("filter", mask)

    def take(self, indices: Any) -> Table:
        return self._call("take", indices)

    def drop(self, *names: str) -> Table:
        return self._call("drop", names)

    def rename(self, /, **old_names: str) -> Table:
        return self._call("rename", **old_names)

    def assign(self, /, **columns: Any) -> Table:
        """With these columns added or replaced."""
        table = self.__copy__()
        for name, column in columns.items():
            table[name] = column
        return table

    def sort(self, by: str | list[str], descending: bool | list[bool] = False) -> Table:
        return self._call("sort", by=by, descending=descending)

    def group_by(self, /, *keys: str | Array, **columns: Array) -> Table:
        """A row for each key. The outermost aggregates of each column are taken over the group."""
        arrays = [self[[key]] if isinstance(key, str) else key for key in keys]
        table: Table = self.connection.call("group_by", *arrays, **columns)
        return table

    def join(self, right: Any, on: str | list[str] | None = None, **options: Any) -> Table:
        return self._call("join", right, **options, **({} if on is None else {"on": on}))

    def to_arrow(self) -> Any:
        return self.get().to_arrow()

    def to_pandas(self) -> Any:
        return self.get().to_pandas()

    def __getitem__(self, index: Any) -> Any:
        """An Array for a column's name, and a Table for a list of them or for rows."""
        if isinstance(index, str):
            return Array(self.connection, Node(LET + "{}[{}]", (self._term, index)))
        form, operands = subscript(self.connection, index)
        part = self._derive("{}" + form, *operands)
        if isinstance(index, Array | slice) and self.is_resident:
            part._types = self.types  # so that its columns can be named without asking the daemon
        return part

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, value)
        self._types = None

    def __getattr__(self, name: str) -> Array:
        # Other libraries look for attributes to learn what an object is.
        if name.startswith("_") or name not in self.types:
            raise AttributeError(f"the table has no column or attribute '{name}'")
        column: Array = self[name]
        return column

    def __contains__(self, name: str) -> bool:
        return name in self.types

    def __len__(self) -> int:
        return self.shape[0]

    def _repr_html_(self) -> str:
        table = self.compute()
        return display.table_html(table[: display.SHOWN_ROWS].download().parts, len(table))

    def _call(self, function: str, /, *args: Any, **options: Any) -> Table:
        result: Table = self.connection.function(function, Table)(self, *args, **options)
        return result
