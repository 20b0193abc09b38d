"""typing's names for a type checker, and stand-ins for them when the program runs. Importing typing
would take longer than all the rest of a new process's first answer."""

from collections import namedtuple

__all__ = ["TYPE_CHECKING", "Any", "NamedTuple", "NoReturn", "Self", "TypeAlias", "TypeVar"]

TYPE_CHECKING = False

if TYPE_CHECKING:
    from typing import Any, NamedTuple, NoReturn, Self, TypeAlias, TypeVar
else:
    Any = NoReturn = Self = TypeAlias = object
    TypeVar = str

    def _make_tuple(_: type, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> type:
        """For a module that imports `annotations`, and a class with nothing but fields."""
        fields = list(body["__annotations__"])
        defaults = [body[field] for field in fields if field in body]
        return namedtuple(name, fields, defaults=defaults, module=body["__module__"])

    NamedTuple = type.__new__(
        type("Maker", (type,), {"__new__": _make_tuple}), "NamedTuple", (), {}
    )
