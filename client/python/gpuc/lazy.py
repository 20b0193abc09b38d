"""What Array and Table share: a term of a connection, and the ways to have it computed."""

from __future__ import annotations

from gpuc.errors import UnsupportedTypeError
from gpuc.evaluator import Evaluator
from gpuc.expression import LET, MAX_DEPTH, PLAIN, Node, is_integers, sequence
from gpuc.hints import TYPE_CHECKING, Any, Deferred, NoReturn, Self, TypeAlias
from gpuc.host import HostValue, from_contents, to_host
from gpuc.info import Field, Info, read_info
from gpuc.parts import FORMATS
from gpuc.session import Handle
from gpuc.unbound import Expression

if TYPE_CHECKING:
    from gpuc import ndarrays
else:
    ndarrays = Deferred("gpuc.ndarrays")

# gpuc.Connection makes values, so it is in a layer above them and is passed down. Values use its
# `_evaluator` and `_client` to send requests, and its `call` and `function` to make other values.
Connection: TypeAlias = Any

MAX_LISTED_NUMBERS = 256
OWN_TYPES = frozenset((*FORMATS, "bf16", "date", "timestamp", "duration", "time"))


class Value:
    """An array or table of the daemon's: resident, or to be computed when it is asked for."""

    __slots__ = ("_term", "connection")
    _NO_ROWS: str  # a cheap expression that has the value's types

    def __init__(self, connection: Connection, term: Node | Handle) -> None:
        self.connection = connection
        self._term = term
        if type(term) is Node and term.depth >= MAX_DEPTH:
            self._evaluator.shorten(term)

    @property
    def is_resident(self) -> bool:
        return type(self._term) is Handle

    def compute(self) -> Self:
        """The same value, resident on its device."""
        if self.is_resident:
            return self.__copy__()  # so that a later change to either leaves the other
        return type(self)(self.connection, self._keep("{}"))

    def get(self) -> Any:
        """Downloads it, as Connection.get does."""
        return self.download().to_python()

    def download(self) -> HostValue:
        """Downloads it, with its exact types."""
        return self._fetch("{}")

    def explain(self) -> str:
        """The steps that would compute it."""
        return self._evaluator.explain(self._term)

    def info(self) -> Info:
        """Its fields, device and size. A lazy value is computed to learn them."""
        handle = self._term
        if not isinstance(handle, Handle):
            return read_info(self._keep("{}").description or ())
        handle.description = handle.description or self._keep("{}").description
        return read_info(handle.description or ())

    @property
    def device(self) -> str:
        return self._outline().device

    def to(self, device: str) -> Self:
        """A copy on another device."""
        return self._derive("to({}, {})", device)

    def copy(self) -> Self:
        return self._derive("copy({})")

    def __setitem__(self, index: Any, value: Any) -> None:
        """Changes this object alone: values made from it, and the name it came from, stay."""
        form, operands = subscript(self.connection, index)
        value = to_term(self.connection, value)
        self._term = Node(f"{LET}{{}}; ${form} = {{}}", (self._term, *operands, value))
        if self._term.depth >= MAX_DEPTH:
            self._evaluator.shorten(self._term)

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self.download().__arrow_c_array__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.download().__arrow_c_stream__()

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("NumPy would have to download this value; call its get() to do so")

    def __iter__(self) -> NoReturn:
        raise TypeError("iterating would download this value piece by piece; call its get()")

    def __reduce__(self) -> NoReturn:
        raise TypeError("a value on a device cannot be pickled; pass its name or its download()")

    def __copy__(self) -> Self:
        return type(self)(self.connection, self._term)

    def __deepcopy__(self, _: object) -> Self:
        return self.__copy__()

    def __repr__(self) -> str:
        if not self.is_resident:
            return f"<gpuc.{type(self).__name__}, lazy>"
        info = self.info()
        fields = ", ".join(map(_field_text, info.fields))
        return f"<gpuc.{type(self).__name__} {fields} on {info.device}>"

    @property
    def _evaluator(self) -> Evaluator:
        evaluator: Evaluator = self.connection._evaluator
        return evaluator

    def _derive(self, expression: str, *operands: Any) -> Self:
        return type(self)(self.connection, Node(LET + expression, (self._term, *operands)))

    def _fetch(self, expression: str, *, computes: bool = True) -> HostValue:
        """`computes` is false if the expression needs only the value's types or shape."""
        return from_contents(*self._evaluator.fetch([self._term], expression, computes)[0])

    def _keep(self, expression: str, *, computes: bool = True) -> Handle:
        return self._evaluator.keep([self._term], expression, computes)[0]

    def _outline(self) -> Info:
        """Right in its types and device, but not in its sizes."""
        if self.is_resident:
            return self.info()
        return read_info(self._keep(self._NO_ROWS, computes=False).description or ())

    def _lazy_shape(self) -> tuple[int, ...]:
        shape = self._fetch("shape({})", computes=False)
        return tuple(memoryview(shape.parts[0].data).cast("q"))


def _field_text(field: Field) -> str:
    return ("" if field.name is None else f"{field.name}: ") + f"{field.type}{list(field.shape)}"


def to_term(connection: Connection, value: Any) -> Any:
    """Data on the host is uploaded at once, so that later changes to it do not count."""
    if type(value) in PLAIN:
        return value
    if isinstance(value, Value):
        return value._term
    if is_integers(value):
        return tuple(value)
    if isinstance(value, list | tuple) and _is_listed(value):
        return sequence([to_term(connection, item) for item in value])
    if isinstance(value, type) or type(value).__module__ == "numpy.dtypes":
        return type_name(value)
    if isinstance(value, str):
        return value
    if isinstance(value, Expression):
        raise UnsupportedTypeError(
            "gpuc.col has no table here; give it to a table's method", "type"
        )
    return connection._client.upload(to_host(value))


def type_name(dtype: Any) -> str:
    """gpuc's own names come first, so "i8" has 8 bits. Anything else is read as NumPy reads it."""
    if isinstance(dtype, str) and (dtype in OWN_TYPES or dtype.startswith("decimal(")):
        return dtype
    return ndarrays.numpy_type_name(dtype)


def _is_listed(items: list[Any] | tuple[Any, ...]) -> bool:
    return len(items) <= MAX_LISTED_NUMBERS or any(isinstance(item, Value) for item in items)


def subscript(connection: Connection, index: Any) -> tuple[str, list[Any]]:
    """The form of an index, in its brackets, and its operands."""
    places, operands = [], []
    for item in index if type(index) is tuple else (index,):
        if item is Ellipsis:
            places.append("...")
        elif isinstance(item, slice):
            bounds = (item.start, item.stop, item.step)
            places.append(":".join("" if bound is None else "{}" for bound in bounds))
            operands += [bound for bound in bounds if bound is not None]
        else:
            places.append("{}")
            operands.append(item)
    return f"[{', '.join(places) or '...'}]", [to_term(connection, plain(o)) for o in operands]


def plain(value: Any) -> Any:
    """NumPy's integers and bools as Python's, where their types cannot matter."""
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value.item() if type(value).__module__ == "numpy" and value.ndim == 0 else value
