"""NumPy's ufuncs and functions on an Array, as the daemon's functions of the same names. Each
argument means what it does to NumPy. Any other call, or an argument that the daemon has no use for,
is a TypeError."""

import inspect
from collections.abc import Callable, Container
from typing import Any

import numpy as np

from gpuc.errors import UnsupportedTypeError
from gpuc.lazy import Connection, Value, plain, type_name
from gpuc.ndarrays import numpy_type_name, time_unit

_SAME_UFUNCS = """
    add subtract multiply divide floor_divide remainder power negative positive matmul
    equal not_equal less less_equal greater greater_equal minimum maximum
    bitwise_and bitwise_or bitwise_xor invert left_shift right_shift
    logical_and logical_or logical_not logical_xor isnan isinf isfinite
    absolute sign square floor ceil trunc sqrt exp exp2 log log2 log10 log1p sin cos tan tanh erf
"""
_UFUNCS = {name: name for name in _SAME_UFUNCS.split()} | {"expit": "sigmoid"}

_UFUNC_METHODS = {
    ("add", "accumulate"): "cumsum",
    ("add", "reduce"): "sum",
    ("multiply", "reduce"): "prod",
    ("minimum", "reduce"): "min",
    ("maximum", "reduce"): "max",
    ("logical_or", "reduce"): "any",
    ("logical_and", "reduce"): "all",
}

# NumPy's parameters in their order. The daemon takes those before the | by position and the rest
# by name, but not those marked with a minus.
_FUNCTIONS: dict[Callable[..., Any], tuple[str, str]] = {
    np.sum: ("sum", "a | axis dtype -out keepdims initial where"),
    np.prod: ("prod", "a | axis dtype -out keepdims initial where"),
    np.mean: ("mean", "a | axis dtype -out keepdims where"),
    np.var: ("var", "a | axis dtype -out ddof keepdims where"),
    np.std: ("std", "a | axis dtype -out ddof keepdims where"),
    np.min: ("min", "a | axis -out keepdims initial where"),
    np.amin: ("min", "a | axis -out keepdims initial where"),
    np.max: ("max", "a | axis -out keepdims initial where"),
    np.amax: ("max", "a | axis -out keepdims initial where"),
    np.argmin: ("argmin", "a | axis -out keepdims"),
    np.argmax: ("argmax", "a | axis -out keepdims"),
    np.any: ("any", "a | axis -out keepdims where"),
    np.all: ("all", "a | axis -out keepdims where"),
    np.median: ("median", "a | axis -out -overwrite_input keepdims"),
    np.quantile: ("quantile", "a q | axis -out -overwrite_input method keepdims"),
    np.cumsum: ("cumsum", "a | axis dtype -out"),
    np.bincount: ("bincount", "x | weights minlength"),
    np.histogram: ("histogram", "a | bins range -density weights"),
    np.searchsorted: ("searchsorted", "a v | side -sorter"),
    np.sort: ("sort", "a | axis -kind -order"),
    np.argsort: ("argsort", "a | axis -kind -order"),
    np.unique: ("unique", "ar | return_index return_inverse return_counts axis"),
    np.where: ("where", "condition x y |"),
    np.clip: ("clip", "a | a_min a_max -out min max"),
    np.round: ("round", "a | decimals -out"),
    np.around: ("round", "a | decimals -out"),
    np.isin: ("isin", "element test_elements | -assume_unique invert"),
    np.dot: ("dot", "a b | -out"),
    np.copy: ("copy", "a | -order"),
    np.reshape: ("reshape", "a shape | -order"),
    np.transpose: ("transpose", "a | axes"),
    np.broadcast_to: ("broadcast_to", "array shape |"),
    np.tril: ("tril", "m | k"),
    np.triu: ("triu", "m | k"),
    np.squeeze: ("squeeze", "a | axis"),
    np.expand_dims: ("expand_dims", "a axis |"),
    np.concatenate: ("concatenate", "arrays | axis -out"),
    np.stack: ("stack", "arrays | axis -out"),
    np.array_split: ("chunk", "ary indices_or_sections | axis"),
}
_PLAIN = (
    *("axis", "axes", "shape", "decimals", "ddof", "minlength", "keepdims", "initial", "invert"),
    *("return_index", "return_inverse", "return_counts", "bins", "range"),
)
# They choose how NumPy works, and allow the daemon's answer whatever their values.
_HINTS = ("kind", "stable", "sorted", "assume_unique", "overwrite_input")
_DEFAULTS = {"where": True, "equal_nan": True, "order": "C", "casting": "same_kind"}
_FLATTEN_WITHOUT_AXIS = ("sort", "argsort", "concatenate")


def _type_name(dtype: Any) -> str:
    """NumPy's reading comes first, so "i8" has 8 bytes. A name that it lacks may be gpuc's."""
    if isinstance(dtype, str):
        try:
            np.dtype(dtype)
        except TypeError:
            return type_name(dtype)
        if dtype == "f16":
            raise UnsupportedTypeError('to NumPy "f16" is a long double; write "float16"', "type")
    name = numpy_type_name(dtype)
    if name in ("date", "timestamp") and time_unit(dtype) not in ("D", "us"):
        raise _lacking(f"{np.dtype(dtype)}")
    if name == "duration" and time_unit(dtype) != "us":
        raise _lacking(f"{np.dtype(dtype)}")
    return name


def _take(a: Any, indices: Any, axis: Any = None, out: Any = None, mode: str = "raise") -> Any:
    if out is not None or mode != "raise":
        raise _lacking("take with `out` or `mode`")
    return a.connection.call(
        "take", a.ravel() if axis is None else a, indices, axis=plain(axis) or 0
    )


def _full_like(a: Any, fill_value: Any, dtype: Any = None, *, shape: Any = None) -> Any:
    name = a.type if dtype is None else _type_name(dtype)
    shape = a.shape if shape is None else plain(shape)
    return a.connection.call("full", shape, fill_value, dtype=name).to(a.device)


# Those that are written with the methods of their first argument, which is an Array.
_METHODS: dict[Callable[..., Any], Callable[..., Any]] = {
    np.shape: lambda a: a.shape,
    np.ndim: lambda a: a.ndim,
    np.size: lambda a, axis=None: a.size if axis is None else a.shape[axis],
    np.ravel: lambda a: a.ravel(),
    np.take: _take,
    np.zeros_like: lambda a, dtype=None, *, shape=None: _full_like(a, 0, dtype, shape=shape),
    np.ones_like: lambda a, dtype=None, *, shape=None: _full_like(a, 1, dtype, shape=shape),
    np.full_like: _full_like,
}


def _rint(x: Any) -> Any:
    """Unlike `round`, it gives integers a float type."""
    if x.dtype.kind in "biu":
        return x.astype(np.result_type(x.dtype, np.float16), safe=False)
    return x.round()


def call_ufunc(
    connection: Connection, name: str, method: str, inputs: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    if method == "__call__":
        _refuse_others(name, _read_options(name, options), ())
        return _call_element_wise(connection, name, inputs)
    if (name, method) not in _UFUNC_METHODS:
        raise _lacking(f"{name}.{method}")
    function = _UFUNC_METHODS[name, method]
    given = _read_options(function, {"axis": 0} | options)
    known = ["axis", "keepdims", "where"]
    known += ["initial"] * (function not in ("any", "all")) + ["dtype"] * (
        name in ("add", "multiply")
    )
    _refuse_others(f"{name}.{method}", given, known)
    return connection.call(function, *inputs, **given)


def _call_element_wise(connection: Connection, name: str, inputs: tuple[Any, ...]) -> Any:
    if name in ("equal", "not_equal") and any(each is None for each in inputs):
        array = inputs[inputs[0] is None]
        return array.__eq__(None) if name == "equal" else array.__ne__(None)
    if name == "divmod":
        return connection.call("floor_divide", *inputs), connection.call("remainder", *inputs)
    if name == "rint":
        return _rint(*inputs)
    if name not in _UFUNCS:
        raise _lacking(name)
    return connection.call(_UFUNCS[name], *inputs)


def call_function(
    connection: Connection, function: Any, args: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    if function in _METHODS:
        return _call_method(function, args, options)
    if function not in _FUNCTIONS:
        raise _lacking(f"{function.__module__}.{function.__name__}".removeprefix("numpy."))
    name, parameters = _FUNCTIONS[function]
    required, optional = (part.split() for part in parameters.split("|"))
    order = [parameter.lstrip("-") for parameter in required + optional]
    given = dict(zip(order, args, strict=False)) | options
    if len(args) > len(order) or not all(parameter in given for parameter in required):
        raise _lacking(f"{function.__name__} with these arguments")
    positional = [plain(given.pop(p)) if p in _PLAIN else given.pop(p) for p in required]
    if "correction" in given and "ddof" not in given:
        given["ddof"] = given.pop("correction")
    given = _read_options(name, given)
    _refuse_others(function.__name__, given, optional)
    return connection.call(name, *_with_numpy_types(name, positional, given), **given)


def _call_method(function: Any, args: tuple[Any, ...], options: dict[str, Any]) -> Any:
    method = _METHODS[function]
    try:
        inspect.signature(method).bind(*args, **options)
    except TypeError:
        raise _lacking(f"{function.__name__} with these arguments") from None
    return method(*args, **options)


def _read_options(function: str, options: dict[str, Any]) -> dict[str, Any]:
    """Those that matter, as the daemon takes them."""
    given = {}
    for key, value in options.items():
        if key == "where" and value is None:
            raise TypeError("where= is a mask or True, not None")
        is_default = isinstance(value, bool | str) and _DEFAULTS.get(key) == value
        is_absent = value is None and not (key == "axis" and function in _FLATTEN_WITHOUT_AXIS)
        if key in _HINTS or is_default or is_absent:
            continue
        given[key] = (
            _type_name(value) if key == "dtype" else plain(value) if key in _PLAIN else value
        )
    return given


def _with_numpy_types(function: str, args: list[Any], options: dict[str, Any]) -> list[Any]:
    """To `isin` and `stack` a Python number has 64 bits, and does not take the type of the array
    that it meets. `quantile` gives the common type of its values and an array of fractions."""
    if function == "isin":
        return _with_64_bits(args) if _has_float(args) else args
    if function == "stack" and isinstance(args[0], list | tuple):
        return [_with_64_bits(args[0])]
    if function == "quantile" and options.get("method", "linear") in ("linear", "midpoint"):
        a, q = args
        if isinstance(a, Value) and type(q) not in (int, float):
            return [_as_fractions_need(a, q), q]
    return args


def _as_fractions_need(a: Any, q: Any) -> Any:
    q_type = q.dtype if hasattr(q, "dtype") else np.float64
    return a.astype(np.result_type(a.dtype, q_type)) if a.dtype.kind == "f" else a


def _has_float(value: Any) -> bool:
    return any(map(_has_float, value)) if isinstance(value, list | tuple) else type(value) is float


def _with_64_bits(items: Any) -> list[Any]:
    def is_numbers(item: Any) -> bool:
        is_list = isinstance(item, list | tuple)
        return all(map(is_numbers, item)) if is_list else type(item) in (int, float)

    like = next((item for item in items if isinstance(item, Value)), None)
    return [
        like.connection.upload(np.asarray(item), device=like.device)
        if like is not None and is_numbers(item)
        else item
        for item in items
    ]


def _refuse_others(function: str, options: dict[str, Any], known: Container[str]) -> None:
    for option in options:
        if option not in known:
            raise _lacking(f"{function} with `{option}`")


def _lacking(what: str) -> TypeError:
    return TypeError(f"gpuc has no numpy.{what}; to use NumPy's, download the array with get()")
