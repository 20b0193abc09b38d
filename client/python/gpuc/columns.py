"""The names of a table's columns, which each assignment passes on in constant time."""

from __future__ import annotations

from collections.abc import Iterable


class ColumnNames:
    """Never changes. It is the first `_count` of a list, which longer ones may share."""

    __slots__ = ("_count", "_names", "_positions")

    def __init__(self, names: list[str], positions: dict[str, int], count: int) -> None:
        self._names = names
        self._positions = positions
        self._count = count

    @classmethod
    def of(cls, names: Iterable[str]) -> ColumnNames:
        listed = list(names)
        return cls(listed, {name: i for i, name in enumerate(listed)}, len(listed))

    def to_list(self) -> list[str]:
        return self._names[: self._count]

    def including(self, name: str) -> ColumnNames:
        if name in self:
            return self
        if len(self._names) == self._count:
            self._names.append(name)
        if self._names[self._count] != name:  # another table, or thread, has added another name
            return ColumnNames.of([*self.to_list(), name])
        self._positions[name] = self._count
        return ColumnNames(self._names, self._positions, self._count + 1)

    def __contains__(self, name: str) -> bool:
        return self._positions.get(name, self._count) < self._count
