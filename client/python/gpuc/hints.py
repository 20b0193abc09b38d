"""Stand-ins for what is slow to import. A type checker sees the real things. Importing typing, let
alone NumPy, would take longer than all the rest of a new process's first answer."""

from collections import namedtuple

__all__ = [
    "TYPE_CHECKING",
    "Any",
    "Deferred",
    "NamedTuple",
    "NoReturn",
    "Self",
    "TypeAlias",
    "TypeVar",
]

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


class Deferred:
    """A module that is loaded when one of its names is first used, so that `import gpuc` need not.
    Its real import stands beside it, under TYPE_CHECKING."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("_"):  # as when a tool inspects each global of a module
            raise AttributeError(attribute)
        module = __import__(self._name, fromlist=[attribute])
        value = self.__dict__[attribute] = getattr(module, attribute)
        return value
