"""An array of the daemon's, with NumPy's operators and methods. None of them computes anything."""

from __future__ import annotations

import sys
from collections.abc import Callable

from gpuc import updates
from gpuc.errors import UnsupportedTypeError
from gpuc.expression import LET, PLAIN, Node, combine
from gpuc.hints import TYPE_CHECKING, Any, Deferred, TypeAlias
from gpuc.host import HostArray
from gpuc.lazy import Value, plain, subscript, to_term, type_name

if TYPE_CHECKING:
    import math

    from gpuc import display, missing, ndarrays, numpy_calls, strings, times
else:
    math = Deferred("math")
    display = Deferred("gpuc.display")
    missing = Deferred("gpuc.missing")
    ndarrays = Deferred("gpuc.ndarrays")
    numpy_calls = Deferred("gpuc.numpy_calls")
    times = Deferred("gpuc.times")
    strings = Deferred("gpuc.strings")

Operator: TypeAlias = Callable[["Array", Any], "Array"]

# Their values are data. Were one given NotImplemented, == would quietly be False.
_DATA_MODULES = ("builtins", "datetime", "decimal", "fractions", "uuid")


def _unary(expression: str) -> Callable[[Array], Array]:
    return lambda self: Array(self.connection, combine(expression, (self._term,)))


def _operand(array: Array, other: Any) -> Any:
    """Its term, or NotImplemented if its own class should be asked."""
    kind = type(other)
    if getattr(kind, "__array_ufunc__", True) is None:
        return NotImplemented
    try:
        return to_term(array.connection, other)
    except UnsupportedTypeError:
        if hasattr(kind, "__array__") or (kind.__module__ in _DATA_MODULES and kind is not object):
            raise
        return NotImplemented


def _binary(symbol: str, reflected: bool = False) -> Operator:
    form = f"{LET}{{}} {symbol} {{}}"

    def method(self: Array, other: Any) -> Any:
        if type(other) is Array:
            other = other._term
        elif type(other) not in PLAIN and (other := _operand(self, other)) is NotImplemented:
            return NotImplemented
        operands = (other, self._term) if reflected else (self._term, other)
        return Array(self.connection, Node(form, operands, True))

    return method


def _in_place(symbol: str) -> Operator:
    operator = _binary(symbol)

    def method(self: Array, other: Any) -> Any:
        if (result := operator(self, other)) is NotImplemented:
            return result
        old = updates.layout(self)
        if not old[1] and not hasattr(self, "_is_from_ndarray"):
            return result  # a scalar never changes, as in NumPy
        new = updates.layout(result)
        if new != old and not (hasattr(self, "_is_column") and new[1] == old[1]):
            if not updates.fits(new, old):
                updates.warn_of_rebinding(symbol, new, old)
                return result
            result = result.astype(old[0], safe=False)
        self._term = result._term
        return self

    return method


def _three_ways(symbol: str) -> tuple[Operator, Operator, Operator]:
    return _binary(symbol), _binary(symbol, reflected=True), _in_place(symbol)


def _equality(symbol: str, with_none: str) -> Operator:
    """As in NumPy, no element equals None. A null stays null."""
    compare = _binary(symbol)

    def method(self: Array, other: Any) -> Array:
        if other is not None:
            return compare(self, other)
        expression = f"where({{}}, null, {with_none})"
        return Array(self.connection, combine(expression, (self.is_null()._term,)))

    return method


def _along_axis(function: str, order: str = "") -> Callable[..., Array]:
    """`order` is that of NumPy's parameters after the axis."""
    names = order.split()

    def method(self: Array, axis: Any = None, *args: Any, **options: Any) -> Array:
        if len(args) > len(names):
            raise TypeError(f"{function}() takes at most {len(names) + 1} arguments by position")
        if axis is not None:
            options["axis"] = axis
        return self._call(function, **dict(zip(names, args, strict=False)), **options)

    return method


def _check_time_unit(array: Array, dtype: Any) -> None:
    """NumPy counts in a datetime64's unit and floors to it, but gpuc has only two units."""
    unit = ndarrays.time_unit(dtype)
    if unit in ("D", "us", "generic"):
        return
    is_coarser = unit in ("Y", "M", "W") or (
        array.type == "timestamp" and unit in ("h", "m", "s", "ms")
    )
    if is_coarser or unit[0].isdigit() or array.type not in ("date", "timestamp", "str"):
        raise UnsupportedTypeError(
            f'gpuc has no datetime64[{unit}]: "date" counts days, and "timestamp" microseconds',
            "type",
        )


class Array(Value):
    __slots__ = ("_is_column", "_is_from_ndarray")
    _is_column: bool  # set only if so; as in pandas, `+=` may then change its type
    _is_from_ndarray: bool  # set only if so; with no axes, any other Array is a scalar
    _NO_ROWS = "expand_dims({}, 0)[:0]"

    __add__, __radd__, __iadd__ = _three_ways("+")
    __sub__, __rsub__, __isub__ = _three_ways("-")
    __mul__, __rmul__, __imul__ = _three_ways("*")
    __truediv__, __rtruediv__, __itruediv__ = _three_ways("/")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _three_ways("//")
    __mod__, __rmod__, __imod__ = _three_ways("%")
    __pow__, __rpow__, __ipow__ = _three_ways("**")
    __matmul__, __rmatmul__, __imatmul__ = _three_ways("@")
    __and__, __rand__, __iand__ = _three_ways("&")
    __or__, __ror__, __ior__ = _three_ways("|")
    __xor__, __rxor__, __ixor__ = _three_ways("^")
    __lshift__, __rlshift__, __ilshift__ = _three_ways("<<")
    __rshift__, __rrshift__, __irshift__ = _three_ways(">>")
    __lt__, __le__, __gt__, __ge__ = _binary("<"), _binary("<="), _binary(">"), _binary(">=")
    __eq__, __ne__ = _equality("==", "false"), _equality("!=", "true")  # type: ignore[assignment]
    __neg__, __pos__, __invert__ = _unary("-{}"), _unary("+{}"), _unary("~{}")
    __abs__, is_null = _unary("abs({})"), _unary("is_null({})")

    sum = _along_axis("sum", "dtype out keepdims initial where")
    prod = _along_axis("prod", "dtype out keepdims initial where")
    cumsum = _along_axis("cumsum", "dtype out")
    mean = _along_axis("mean", "dtype out keepdims")
    var = _along_axis("var", "dtype out ddof keepdims")
    std = _along_axis("std", "dtype out ddof keepdims")
    min = _along_axis("min", "out keepdims initial where")
    max = _along_axis("max", "out keepdims initial where")
    argmin, argmax = _along_axis("argmin", "out"), _along_axis("argmax", "out")
    any, all = _along_axis("any"), _along_axis("all")
    median, count, squeeze = _along_axis("median"), _along_axis("count"), _along_axis("squeeze")

    @property
    def shape(self) -> tuple[int, ...]:
        return self.info().fields[0].shape if self.is_resident else self._lazy_shape()

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def type(self) -> str:
        """gpuc's name for the elements' type, such as "f32"."""
        return self._outline().fields[0].type

    @property
    def dtype(self) -> Any:
        """The NumPy type that it downloads as."""
        return ndarrays.numpy_dtype(self.type)

    @property
    def T(self) -> Array:
        return self._call("transpose")

    @property
    def dt(self) -> times.TimeMethods:
        return times.TimeMethods(self)

    def astype(self, dtype: Any, *, safe: bool = True) -> Array:
        """Unlike NumPy's, an error if it would change a value, unless `safe` is false."""
        name = type_name(dtype)
        if name in ("date", "timestamp") and dtype is not name:
            _check_time_unit(self, dtype)
        if name == "duration" and dtype is not name and ndarrays.time_unit(dtype) != "us":
            raise UnsupportedTypeError('gpuc has no such timedelta64: "duration" counts µs', "type")
        return self._call("cast", name, safe=safe)

    def argsort(self, axis: Any = -1, kind: Any = None, **options: Any) -> Array:
        """Stable, whatever the `kind`."""
        return self._call("argsort", axis=axis, **options)

    def sort(self, axis: int = -1, kind: Any = None, **options: Any) -> None:
        """Changes this object, as NumPy's does. numpy.sort gives a new one."""
        if sys.getrefcount(self) <= updates.UNHELD_IN_METHOD:
            updates.warn_if_lost(self)
        if axis is None:
            raise TypeError("sorting in place needs an axis; numpy.sort(x, axis=None) flattens")
        self._term = self._call("sort", axis=axis, **options)._term

    def reshape(self, *shape: Any) -> Array:
        return self._call("reshape", plain(shape[0] if len(shape) == 1 else shape))

    def transpose(self, *axes: Any) -> Array:
        return self._call("transpose", axes[0] if len(axes) == 1 else axes) if axes else self.T

    def ravel(self) -> Array:
        return self.reshape(-1)

    flatten = ravel

    def dot(self, b: Any) -> Array:
        return self._call("dot", b)

    def clip(self, min: Any = None, max: Any = None) -> Array:
        return self._call("clip", min, max)

    def round(self, decimals: int = 0) -> Array:
        return self._call("round", decimals)

    def fill_null(self, value: Any) -> Array:
        return self._call("fill_null", value)

    def isin(self, values: Any) -> Array:
        return self._call("isin", values)

    def first(self, **options: Any) -> Array:
        return self._call("first", **options)

    def last(self, **options: Any) -> Array:
        return self._call("last", **options)

    def arg_min(self, by: Any, **options: Any) -> Array:
        """Its value at the row where `by` is least."""
        return self._call("arg_min", by, **options)

    def arg_max(self, by: Any, **options: Any) -> Array:
        return self._call("arg_max", by, **options)

    def corr(self, y: Any, **options: Any) -> Array:
        return self._call("corr", y, **options)

    def covar(self, y: Any, **options: Any) -> Array:
        return self._call("covar", y, **options)

    def lag(self, n: int = 1, default: Any = None) -> Array:
        """For Table.window: its value `n` rows earlier."""
        return self._call("lag", plain(n), default)

    def lead(self, n: int = 1, default: Any = None) -> Array:
        return self._call("lead", plain(n), default)

    def searchsorted(self, v: Any, side: str = "left") -> Array:
        return self._call("searchsorted", v, side=side)

    def topk(self, k: int, **options: Any) -> Any:
        """A Table with the columns `value` and `index`."""
        return self.connection.call("topk", self, k, **options)

    def numpy(self) -> Any:
        """Downloads it as a NumPy array, even if it has no axes."""
        return HostArray(self.download().parts).numpy()

    def tolist(self) -> Any:
        return self.numpy().tolist()

    def item(self) -> Any:
        """Downloads the only element."""
        return self._fetch("reshape({}, [])").to_python()

    def __getitem__(self, index: Any) -> Array:
        form, operands = subscript(self.connection, index)
        return self._derive("{}" + form, *operands)

    if not TYPE_CHECKING:  # or a type checker would accept any name

        def __getattr__(self, name: str) -> Any:
            message = f"'Array' object has no attribute '{name}'"
            raise missing.error(message, missing.ON_ARRAYS.get(name))

    def __setitem__(self, index: Any, value: Any) -> None:
        if sys.getrefcount(self) <= updates.UNHELD_IN_STATEMENT:
            updates.warn_if_lost(self)
        super().__setitem__(index, value)

    def __len__(self) -> int:
        if not (shape := self.shape):
            raise TypeError("an array with no axes has no length")
        return shape[0]

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __index__(self) -> int:
        name, shape = updates.layout(self)
        if shape or name[0] not in "iu":
            raise TypeError(f"only an integer with no axes is an index, not {name}{list(shape)}")
        return int(self)

    def __round__(self, ndigits: int | None = None) -> Any:
        return round(self.item()) if ndigits is None else self.round(ndigits)

    def __format__(self, spec: str) -> str:
        if not spec:
            return str(self)
        if shape := self.shape:
            raise TypeError(f"only an array with no axes takes a format, not one of shape {shape}")
        return format(self.item(), spec)

    def __divmod__(self, other: Any) -> Any:
        quotient = self.__floordiv__(other)
        return quotient if quotient is NotImplemented else (quotient, self % other)

    def __rdivmod__(self, other: Any) -> Any:
        quotient = self.__rfloordiv__(other)
        return quotient if quotient is NotImplemented else (quotient, self.__rmod__(other))

    def __contains__(self, value: Any) -> bool:
        matches = self.is_null() if value is None else self._call("equal", value)
        return bool(matches.any())

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        return numpy_calls.call_ufunc(self.connection, ufunc.__name__, method, inputs, options)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        return numpy_calls.call_function(self.connection, function, args, options)

    def _repr_png_(self) -> bytes | None:
        shape = self.shape if self.type == "u8" else ()
        if not (size := display.shown_size(shape)):
            return None
        shown = self if size == shape[:2] else self._call("resize", *size)
        return display.image_png(shown.fill_null(0).download().parts[0])

    def _call(self, function: str, /, *args: Any, **options: Any) -> Array:
        options = {name: plain(option) for name, option in options.items()}
        if options.pop("out", None) is not None:
            raise TypeError(f"{function}() has no out=; write out[...] = x.{function}()")
        if options.get("where", True) is None:
            raise TypeError(f"{function}()'s where= is a mask or True, not None")
        if options.get("dtype", "") is None:
            del options["dtype"]
        result: Array = self.connection.call(function, self, *args, **options)
        return result

    @property
    def str(self) -> strings.StringMethods:  # last, since it hides the type's name in this class
        """The functions of text, as in `x.str.lower()`."""
        return strings.StringMethods(self)
