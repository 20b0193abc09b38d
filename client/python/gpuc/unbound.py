"""gpuc.col: expressions that wait for a table. Each only remembers what was done to it, and does
the same to real columns when a table's method is given it."""

from __future__ import annotations

import operator
from collections.abc import Callable

from gpuc.hints import Any, NoReturn


def bind(value: Any, table: Any) -> Any:
    """`value`, with each Expression in it, or in its lists, made of the table's columns."""
    if isinstance(value, Expression):
        return value._bind(table)
    if type(value) in (list, tuple) and is_unbound(value):
        return type(value)(bind(item, table) for item in value)
    return value


def is_unbound(value: Any) -> bool:
    if type(value) in (list, tuple):
        return not {Expression, list, tuple}.isdisjoint(map(type, value)) and any(
            map(is_unbound, value)
        )
    return type(value) is Expression


def defer(function: Callable[..., Any], /, *args: Any, **options: Any) -> Expression:
    def apply(table: Any) -> Any:
        keywords = {name: bind(value, table) for name, value in options.items()}
        return function(*bind(args, table), **keywords)

    return Expression(apply)


def _unary(function: Callable[[Any], Any]) -> Callable[[Expression], Expression]:
    return lambda self: defer(function, self)


def _binary(function: Callable[[Any, Any], Any]) -> Callable[[Expression, Any], Expression]:
    return lambda self, other: defer(function, self, other)


def _both_ways(function: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    return _binary(function), lambda self, other: defer(function, other, self)


class Expression:
    """What an Array would be, given a table. It has an Array's operators and methods."""

    __slots__ = ("_bind", "_column")

    def __init__(self, binder: Callable[[Any], Any], column: str | None = None) -> None:
        self._bind = binder
        self._column = column  # its name, if it is nothing but a column

    __add__, __radd__ = _both_ways(operator.add)
    __sub__, __rsub__ = _both_ways(operator.sub)
    __mul__, __rmul__ = _both_ways(operator.mul)
    __truediv__, __rtruediv__ = _both_ways(operator.truediv)
    __floordiv__, __rfloordiv__ = _both_ways(operator.floordiv)
    __mod__, __rmod__ = _both_ways(operator.mod)
    __pow__, __rpow__ = _both_ways(operator.pow)
    __matmul__, __rmatmul__ = _both_ways(operator.matmul)
    __and__, __rand__ = _both_ways(operator.and_)
    __or__, __ror__ = _both_ways(operator.or_)
    __xor__, __rxor__ = _both_ways(operator.xor)
    __lshift__, __rlshift__ = _both_ways(operator.lshift)
    __rshift__, __rrshift__ = _both_ways(operator.rshift)
    __lt__, __le__ = _binary(operator.lt), _binary(operator.le)
    __gt__, __ge__ = _binary(operator.gt), _binary(operator.ge)
    __eq__, __ne__ = _binary(operator.eq), _binary(operator.ne)  # type: ignore[assignment]
    __getitem__ = _binary(operator.getitem)
    __neg__, __pos__ = _unary(operator.neg), _unary(operator.pos)
    __invert__, __abs__ = _unary(operator.invert), _unary(abs)

    def __getattr__(self, name: str) -> Expression:
        if name.startswith("_"):  # other libraries look for these to learn what an object is
            raise AttributeError(name)
        return defer(getattr, self, name)

    def __call__(self, /, *args: Any, **options: Any) -> Expression:
        return defer(operator.call, self, *args, **options)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Expression:
        return defer(getattr(ufunc, method), *inputs, **options)

    def __array_function__(self, function: Any, _: Any, args: Any, options: Any) -> Expression:
        return defer(function, *args, **options)

    def __bool__(self) -> NoReturn:
        raise TypeError("gpuc.col has no value yet; write &, | and ~ for `and`, `or` and `not`")

    def __iter__(self) -> NoReturn:
        raise TypeError("gpuc.col has no values until a table's method is given it")

    def __repr__(self) -> str:
        return "<gpuc.Expression>" if self._column is None else f"gpuc.col({self._column!r})"


def col(name: str) -> Expression:
    """The column `name` of whichever table the expression is given to."""
    if not isinstance(name, str):
        raise TypeError(f"gpuc.col takes a column's name, not {name!r}")
    return Expression(lambda table: table[name], name)


def call(function: str, /, *args: Any, **options: Any) -> Expression:
    """As Connection.call, on the connection of whichever table the expression is given to."""
    return defer(operator.call, Expression(lambda t: t.connection.call), function, *args, **options)


def as_key(key: Any) -> Any:
    """A key or a list of them, with each that is only a column as its name."""
    if type(key) in (list, tuple):
        return [as_key(each) for each in key] if is_unbound(key) else key
    return key._column if isinstance(key, Expression) and key._column is not None else key
