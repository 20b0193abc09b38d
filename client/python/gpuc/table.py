"""A table of the daemon's. Its methods are the pipeline language's functions, and are lazy."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping

from gpuc import updates
from gpuc.array import Array
from gpuc.columns import ColumnNames
from gpuc.errors import NotFoundError
from gpuc.expression import LET, PLAIN, Node
from gpuc.hints import TYPE_CHECKING, Any, Deferred, Self, TypeVar
from gpuc.lazy import Connection, Value, plain, subscript, to_term
from gpuc.session import Handle
from gpuc.unbound import Expression, as_key, bind, is_unbound

if TYPE_CHECKING:
    import warnings

    from gpuc import conditions, display, missing
else:
    warnings = Deferred("warnings")
    missing = Deferred("gpuc.missing")
    display = Deferred("gpuc.display")
    conditions = Deferred("gpuc.conditions")

Method = TypeVar("Method")


def _flatten(items: Iterable[Any]) -> list[Any]:
    return [each for item in items for each in (item if isinstance(item, list | tuple) else [item])]


class _NewerMethod:
    """A method that a column of its name hides, since `t.name` gave that column first."""

    def __init__(self, method: Callable[..., Any]) -> None:
        self._method = method

    def __get__(self, table: Table | None, owner: type) -> Any:
        name = self._method.__name__
        if table is not None and name in table:
            return table[name]
        return self._method.__get__(table, owner)


def _newer(method: Method) -> Method:
    return _NewerMethod(method)  # type: ignore[arg-type, return-value]


class _Pairs:
    """What gpuc.col sees in a join's condition: the columns by the names that they will have."""

    def __init__(self, left: Table, right: Table, suffix: str) -> None:
        self.connection = left.connection
        self._left, self._right, self._suffix = left, right, suffix

    def __getitem__(self, name: str) -> Any:
        if name in self._left:
            return self._left[name]
        return self._right[name if name in self._right else name.removesuffix(self._suffix)]


class Table(Value):
    __slots__ = ("_names", "_types")
    _NO_ROWS = "{}[:0]"

    def __init__(self, connection: Connection, term: Node | Handle) -> None:
        super().__init__(connection, term)
        self._types: dict[str, str] | None = None
        self._names: ColumnNames | None = None  # known for longer than the types

    @property
    def types(self) -> dict[str, str]:
        """gpuc's name for each column's type."""
        if self._types is None:
            self._types = {field.name or "": field.type for field in self._outline().fields}
        return dict(self._types)

    @property
    def columns(self) -> list[str]:
        return self._column_names().to_list()

    @property
    def shape(self) -> tuple[int, ...]:
        """Rows and columns."""
        return self._lazy_shape()

    @property
    def device(self) -> str:
        if "device" in self:  # which pandas would give
            warnings.warn(
                't.device is where the table is, as t.info().device; its column is t["device"]',
                stacklevel=2,
            )
        return super().device

    def head(self, n: int = 5) -> Table:
        return self._call("head", n)

    def filter(self, mask: Any) -> Table:
        return self._call("filter", mask)

    def take(self, indices: Any) -> Table:
        return self._call("take", indices)

    def drop(self, *names: str | list[str], columns: str | list[str] | None = None) -> Table:
        return self._call("drop", _flatten(names if columns is None else (*names, columns)))

    def rename(self, /, **old_names: Any) -> Table:
        """Takes new="old", or as in pandas columns={"old": "new"} or a function of each name."""
        if isinstance(mapper := old_names.get("columns", ""), str):
            return self._call("rename", **old_names)
        if len(old_names) > 1 or not (isinstance(mapper, Mapping) or callable(mapper)):
            raise TypeError('rename takes either new="old" or columns={"old": "new"}')
        columns = self.columns
        changes = mapper if isinstance(mapper, Mapping) else {old: mapper(old) for old in columns}
        # Assigned and then chosen, as the names need not be identifiers.
        table = self.__copy__()
        for old, new in changes.items():
            if not (isinstance(old, str) and isinstance(new, str)):
                raise TypeError(f"columns' names are strings, so {old!r} cannot become {new!r}")
            table[new] = self[old]
        renamed: Table = table[[changes.get(name, name) for name in columns]]
        return renamed

    def assign(self, /, **columns: Any) -> Table:
        """With these columns added or replaced. A function is called with the table so far."""
        table = self.__copy__()
        for name, column in columns.items():
            if callable(column) and not isinstance(column, Expression):
                table._column_names()  # so that each copy need not ask for them
                column = column(table.__copy__())
            table[name] = column
        return table

    def sort(
        self,
        by: str | Expression | list[Any],
        descending: bool | list[bool] = False,
        *,
        ascending: bool | list[bool] | None = None,
    ) -> Table:
        if ascending is not None:
            flags = plain(ascending)
            if descending is not False or not set(map(type, _flatten([flags]))) <= {bool, int}:
                raise TypeError("sort takes bools, as either descending or ascending")
            descending = [not each for each in flags] if isinstance(flags, list) else not flags
        if is_unbound(by := as_key(by)):
            keys = [self[key] if isinstance(key, str) else key for key in _flatten([by])]
            named = {f"key{i}": bind(key, self) for i, key in enumerate(keys)}
            table = self.connection.call("table", **named)
            return self.take(self.connection.call("argsort", table, descending=descending))
        return self._call("sort", by=by, descending=descending)

    def group_by(self, /, *keys: Any, **columns: Array | Expression) -> Table:
        """A row for each key: a column's name, an Array, or a list of those. The outermost
        aggregates of each column are taken over the group."""
        keys = tuple(bind(as_key(key), self) for key in keys)
        columns = {name: bind(column, self) for name, column in columns.items()}
        for name, column in columns.items():
            if type(column) in PLAIN or self._is_request(column):
                raise TypeError(
                    f"{name}={column!r} is neither an aggregate nor a key: write as in "
                    't.group_by("city", total=t["fare"].sum(), n=t.connection.call("count"))'
                )
        each_key = [each for key in keys for each in (key if self._is_key_list(key) else [key])]
        arrays = [self[[key]] if isinstance(key, str) else key for key in each_key]
        table: Table = self.connection.call("group_by", *arrays, **columns)
        return table

    def join(self, right: Any, on: Any = None, *, condition: Any = None, **options: Any) -> Table:
        """`condition` is made from the two tables' columns, or is a function of the two tables."""
        options = {name: as_key(value) for name, value in options.items()}
        options |= {} if on is None else {"on": as_key(on)}
        if condition is None:
            return self._call("join", right, **options)
        right = right if isinstance(right, Table) else self.connection.upload(right)
        # Each side gets a term of its own, since the two may be one table.
        a, b = self._derive("{}"), right._derive("{}")
        sides = {a._term: "left", b._term: "right"}
        if self._term is not right._term:
            sides |= {self._term: "left", right._term: "right"}
        elif isinstance(condition, Array):
            raise TypeError("to join a table to itself, write condition=lambda left, right: ...")
        if isinstance(condition, Expression):
            condition = bind(condition, _Pairs(a, b, options.get("suffix", "_right")))
        elif callable(condition):
            condition = condition(a, b)
        terms = {name: to_term(self.connection, value) for name, value in options.items()}
        condition = to_term(self.connection, condition)
        return Table(self.connection, conditions.join(a._term, b._term, terms, condition, sides))

    @_newer
    def window(
        self,
        /,
        partition: Any = None,
        order: Any = None,
        descending: bool | list[bool] = False,
        **columns: Any,
    ) -> Table:
        """With these columns added, whose aggregates are over each row's partition or frame."""
        keys = {"partition": as_key(partition), "order": as_key(order)}
        table = self._call("window", **keys, descending=plain(descending), **columns)
        table._names = self._column_names()  # or asking for a column would sort the rows
        for name in columns:
            if name not in ("rows", "range"):
                table._names = table._names.including(name)
        return table

    @_newer
    def describe(self) -> Table:
        """A row of statistics for each column."""
        return self._call("describe")

    def to_arrow(self) -> Any:
        return self.get().to_arrow()

    def to_pandas(self) -> Any:
        return self.get().to_pandas()

    def __getitem__(self, index: Any) -> Any:
        """An Array for a column's name, and a Table for a list of them or for rows."""
        index = bind(index, self)
        if isinstance(index, str):
            column = Array(self.connection, Node(LET + "{}[{}]", (self._term, index)))
            column._is_column = True
            return column
        form, operands = subscript(self.connection, index)
        part = self._derive("{}" + form, *operands)
        if isinstance(index, Array | slice) and self.is_resident:
            part._types = self.types  # so that its columns can be named without asking the daemon
        return part

    def __setitem__(self, index: Any, value: Any) -> None:
        if sys.getrefcount(self) <= updates.UNHELD_IN_STATEMENT:
            updates.warn_if_lost(self)
        super().__setitem__(bind(index, self), bind(value, self))
        self._types = None
        self._names = (
            self._names.including(index) if self._names and isinstance(index, str) else None
        )

    def __copy__(self) -> Self:
        table = super().__copy__()
        table._names = self._names
        return table

    def __delitem__(self, name: str) -> None:
        if sys.getrefcount(self) <= updates.UNHELD_IN_STATEMENT:
            updates.warn_if_lost(self)
        if name not in self:
            raise NotFoundError(f"the table has no column {name!r}", "not_found")
        self._term, self._types, self._names = self.drop(name)._term, None, None

    def __setattr__(self, name: str, value: Any) -> None:
        is_newer = isinstance(vars(Table).get(name), _NewerMethod)
        if name.startswith("_") or (hasattr(Table, name) and not is_newer):
            object.__setattr__(self, name, value)
            return
        if sys.getrefcount(self) <= updates.UNHELD_IN_STATEMENT:
            updates.warn_if_lost(self)
        if name not in self:
            raise AttributeError(f"the table has no column '{name}'; t['{name}'] = ... adds one")
        self[name] = value

    def __eq__(self, other: object) -> bool:
        """Not False, which would be taken for a comparison of the rows."""
        if other is not self and isinstance(other, Value | int | float | str):
            raise TypeError("tables do not compare; compare a column, or what get() gives")
        return other is self or NotImplemented

    __hash__ = object.__hash__

    def __getattr__(self, name: str) -> Array:
        # Other libraries look for attributes to learn what an object is.
        if name.startswith("_") or name not in self:
            message = f"the table has no column or attribute '{name}'"
            raise missing.error(message, missing.ON_TABLES.get(name))
        column: Array = self[name]
        return column

    def __contains__(self, name: str) -> bool:
        return name in self._column_names()

    def __len__(self) -> int:
        return self.shape[0]

    def _repr_html_(self) -> str:
        table = self.compute()
        return display.table_html(table[: display.SHOWN_ROWS].download().parts, len(table))

    def _column_names(self) -> ColumnNames:
        self._names = self._names or ColumnNames.of(self.types)
        return self._names

    def _is_key_list(self, key: Any) -> bool:
        """As in pandas, any other list has a key's value for each row."""
        if not isinstance(key, list | tuple):
            return False
        if not all(isinstance(each, str | Value) for each in key):
            return False
        types = self.types
        unknown = [each for each in key if isinstance(each, str) and each not in types]
        return not unknown or len(key) != len(self)

    def _is_request(self, column: Any) -> bool:
        """As pandas' ("fare", "sum")."""
        is_pair = isinstance(column, tuple) and len(column) == 2
        return is_pair and isinstance(column[0], str) and column[0] in self

    def _call(self, function: str, /, *args: Any, **options: Any) -> Table:
        options = {name: bind(value, self) for name, value in options.items()}
        result: Table = self.connection.function(function, Table)(
            self, *bind(args, self), **options
        )
        return result
