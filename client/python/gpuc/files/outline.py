"""The columns that some files make between them: their names and types, and where each file has
them. libgpuc names them and writes the notes, from a table of no rows."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from gpuc.errors import DataError, Error, NotFoundError
from gpuc.files.sources import Source
from gpuc.host import HostValue, import_arrow


class Settings(NamedTuple):
    names: Sequence[str] = ()
    columns: Sequence[str] = ()
    excepted: Sequence[str] = ()
    decimals_as_f64: bool = False
    round_times: bool = False
    ignore_metadata: bool = False
    pad_lists: bool = False

    def convert(self, table: Any, columns: Sequence[str] = ()) -> tuple[HostValue, list[str]]:
        flags = self.decimals_as_f64, self.round_times, self.ignore_metadata
        return import_arrow(table, columns, *flags)


class Stored(NamedTuple):
    """A column of the file, and then a field of each struct on the way down."""

    path: tuple[int, ...]


class Column(NamedTuple):
    field: Any
    origin: Any  # Stored; a pyarrow scalar, for a folder's key; or a range, for pandas' index


class FileOutline:
    """`columns` has those that are chosen, by their final names."""

    def __init__(self, source: Source, keys: dict[str, Any], settings: Settings) -> None:
        self._settings = settings
        self._all = list(_stored_columns(source.schema, settings.names))
        taken = {column.field.name for column in self._all}
        self._all += [Column(pa.field(k, v.type), v) for k, v in keys.items() if k not in taken]
        self._metadata = dict(source.schema.metadata or {})
        self._index = None if settings.ignore_metadata else self._take_index(source)
        named = settings.convert(self._empty({}))[0]
        self._names = [part.name or "" for part in named.parts]
        columns = [*self._all, Column(pa.field("", pa.int64()), self._index)]
        by_name = dict(zip(self._names, columns, strict=False))
        self.columns = {
            name: Column(by_name[name].field.with_name(name), by_name[name].origin)
            for name in self._choose()
        }

    def check_excepted(self) -> None:
        for name in self._settings.excepted:
            if not self._matching(name):
                raise NotFoundError(f"--except names '{name}', but there is no such column")

    def notes(self) -> list[str]:
        """For columns of which none is refused."""
        chosen = list(self.columns) if self._settings.columns else []
        return self._settings.convert(self._empty(self.columns), chosen)[1]

    def _empty(self, typed: dict[str, Column]) -> Any:
        """A table of no rows, whose other columns have no type."""
        names = self._names if typed else []
        kept = {i for i, name in enumerate(names) if name in typed}
        fields = [
            field if i in kept else pa.field(field.name, pa.null())
            for i, (field, _) in enumerate(self._all)
        ]
        return pa.Table.from_batches([], pa.schema(fields, self._metadata))

    def _take_index(self, source: Source) -> range | None:
        """A named range index that has the file's length. The metadata then has one of no rows."""
        try:
            pandas = json.loads(self._metadata[b"pandas"])
            (index,) = pandas["index_columns"]
            name, rows = index["name"], range(index["start"], index["stop"], index["step"])
        except (KeyError, TypeError, ValueError):
            return None  # libgpuc has a note on what it cannot read
        if not isinstance(name, str) or max(abs(rows.start), abs(rows.stop)) >= 2**53:
            return None
        n_rows = source.count_rows()
        is_hidden = any(column.field.name == name for column in self._all)
        if len(rows) != n_rows and name in self._settings.columns and not is_hidden:
            raise DataError(
                f"column '{name}': it is pandas' index of {len(rows)} rows, but there are {n_rows}"
            )
        if len(rows) == n_rows:
            index["stop"] = index["start"]
        elif not rows:
            pandas["index_columns"] = []
        self._metadata[b"pandas"] = json.dumps(pandas).encode()
        return rows

    def _matching(self, name: str) -> list[str]:
        """A struct's name stands for its fields."""
        if name in self._names:
            return [name]
        return [each for each in self._names if each.startswith(f"{name}.")]

    def _choose(self) -> list[str]:
        chosen = [] if self._settings.columns else self._names
        for name in self._settings.columns:
            if not (found := self._matching(name)):
                raise NotFoundError(f"there is no column '{name}'")
            chosen += found
        if len(set(chosen)) < len(chosen):
            raise Error("--columns names a column twice")
        left_out = {each for name in self._settings.excepted for each in self._matching(name)}
        if not (chosen := [name for name in chosen if name not in left_out]):
            raise Error("--except leaves no column" if left_out else "it has no columns")
        return chosen


def _stored_columns(schema: Any, names: Sequence[str]) -> Iterator[Column]:
    if names and len(names) != len(schema):
        raise Error(f"there are {len(schema)} columns, but --names gives {len(names)}")
    for i, (field, name) in enumerate(zip(schema, names or schema.names, strict=True)):
        yield from _leaves(field.with_name(name), (i,))


def _leaves(field: Any, path: tuple[int, ...]) -> Iterator[Column]:
    """As libgpuc has it, a struct stands for its fields unless it is an extension type."""
    is_extension = b"ARROW:extension:name" in (field.metadata or {})
    if not pa.types.is_struct(field.type) or not field.type.num_fields or is_extension:
        yield Column(field, Stored(path))
        return
    for i, inner in enumerate(field.flatten()):
        yield from _leaves(inner, (*path, i))


def common_fields(outlines: Sequence[FileOutline], labels: Sequence[str]) -> list[Any]:
    """In the first file's order, each of a type that holds what every file has."""
    fields = {name: column.field for name, column in outlines[0].columns.items()}
    for outline, label in zip(outlines, labels, strict=True):
        if unshared := fields.keys() ^ outline.columns.keys():
            name = min(unshared)
            raise DataError(
                f"{label}: it has {'no' if name in fields else 'a'} column '{name}', unlike "
                f"{labels[0]}; --except leaves it out"
            )
        for name, (field, _) in outline.columns.items():
            if field.type != fields[name].type:
                fields[name] = _common_field(fields[name], field, label)
    return list(fields.values())


def _common_field(known: Any, other: Any, label: str) -> Any:
    plain = (
        field.with_type(field.type.value_type) if pa.types.is_dictionary(field.type) else field
        for field in (known, other)
    )
    try:
        schemas = [pa.schema([field]) for field in plain]
        return pa.unify_schemas(schemas, promote_options="permissive").field(0)
    except pa.ArrowException as error:
        raise DataError(
            f"{label}: column '{known.name}' is {other.type} here, but {known.type} in the files "
            "before; --except leaves it out"
        ) from error
