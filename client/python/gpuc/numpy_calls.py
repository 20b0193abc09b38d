"""NumPy's ufuncs and functions on an Array, as the daemon's functions of the same names. Any other
call, or an argument that the daemon has no use for, is a TypeError."""

from collections.abc import Callable, Container
from typing import Any

import numpy as np

from gpuc.lazy import Connection, plain, type_name

_SAME_UFUNCS = """
    add subtract multiply divide floor_divide remainder power negative positive matmul
    equal not_equal less less_equal greater greater_equal minimum maximum
    bitwise_and bitwise_or bitwise_xor invert left_shift right_shift
    logical_and logical_or logical_not logical_xor isnan isinf isfinite
    absolute sign square floor ceil trunc sqrt exp exp2 log log2 log10 log1p sin cos tan tanh erf
"""
_UFUNCS = {name: name for name in _SAME_UFUNCS.split()} | {"rint": "round", "expit": "sigmoid"}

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
    np.sum: ("sum", "a | axis dtype -out keepdims"),
    np.prod: ("prod", "a | axis dtype -out keepdims"),
    np.mean: ("mean", "a | axis dtype -out keepdims"),
    np.var: ("var", "a | axis dtype -out ddof keepdims"),
    np.std: ("std", "a | axis dtype -out ddof keepdims"),
    np.min: ("min", "a | axis -out keepdims"),
    np.amin: ("min", "a | axis -out keepdims"),
    np.max: ("max", "a | axis -out keepdims"),
    np.amax: ("max", "a | axis -out keepdims"),
    np.argmin: ("argmin", "a | axis -out keepdims"),
    np.argmax: ("argmax", "a | axis -out keepdims"),
    np.any: ("any", "a | axis -out keepdims"),
    np.all: ("all", "a | axis -out keepdims"),
    np.median: ("median", "a | axis -out -overwrite_input keepdims"),
    np.quantile: ("quantile", "a q | axis -out -overwrite_input -method keepdims"),
    np.cumsum: ("cumsum", "a | axis dtype"),
    np.bincount: ("bincount", "x | weights minlength"),
    np.sort: ("sort", "a | axis"),
    np.argsort: ("argsort", "a | axis"),
    np.unique: ("unique", "ar |"),
    np.where: ("where", "condition x y |"),
    np.clip: ("clip", "a | a_min a_max -out min max"),
    np.round: ("round", "a | decimals"),
    np.around: ("round", "a | decimals"),
    np.isin: ("isin", "element test_elements |"),
    np.dot: ("dot", "a b |"),
    np.copy: ("copy", "a |"),
    np.reshape: ("reshape", "a shape |"),
    np.transpose: ("transpose", "a | axes"),
    np.broadcast_to: ("broadcast_to", "array shape |"),
    np.squeeze: ("squeeze", "a | axis"),
    np.expand_dims: ("expand_dims", "a axis |"),
    np.concatenate: ("concatenate", "arrays | axis"),
    np.stack: ("stack", "arrays | axis"),
    np.array_split: ("chunk", "ary indices_or_sections | axis"),
}
_SIZES = ("axis", "axes", "shape", "indices_or_sections", "decimals", "ddof", "minlength")


def _take(a: Any, indices: Any, axis: Any = None) -> Any:
    return a.connection.call(
        "take", a.ravel() if axis is None else a, indices, axis=plain(axis) or 0
    )


def _full_like(array: Any, fill_value: Any, dtype: Any) -> Any:
    name = array.type if dtype is None else type_name(dtype)
    return array.connection.call("full", array.shape, fill_value, dtype=name).to(array.device)


# Those that are written with the methods of their first argument, which is an Array.
_METHODS: dict[Callable[..., Any], Callable[..., Any]] = {
    np.shape: lambda a: a.shape,
    np.ndim: lambda a: a.ndim,
    np.size: lambda a: a.size,
    np.ravel: lambda a: a.ravel(),
    np.take: _take,
    np.zeros_like: lambda a, dtype=None: _full_like(a, 0, dtype),
    np.ones_like: lambda a, dtype=None: _full_like(a, 1, dtype),
    np.full_like: lambda a, fill_value, dtype=None: _full_like(a, fill_value, dtype),
}


def call_ufunc(
    connection: Connection, name: str, method: str, inputs: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    if method == "__call__" and name in _UFUNCS:
        _refuse_others(name, options, ())
        return connection.call(_UFUNCS[name], *inputs)
    if (name, method) in _UFUNC_METHODS:
        given = {key: plain(value) for key, value in options.items() if value is not None}
        _refuse_others(f"{name}.{method}", given, ("axis", "dtype", "keepdims"))
        if "axis" not in options:
            given["axis"] = 0
        return connection.call(_UFUNC_METHODS[name, method], *inputs, **given)
    raise _lacking(name if method == "__call__" else f"{name}.{method}")


def call_function(
    connection: Connection, function: Any, args: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    if function in _METHODS:
        return _METHODS[function](*args, **options)
    if function not in _FUNCTIONS:
        raise _lacking(function.__name__)
    name, parameters = _FUNCTIONS[function]
    required, optional = (part.split() for part in parameters.split("|"))
    order = [parameter.lstrip("-") for parameter in required + optional]
    given = dict(zip(order, args, strict=False)) | options
    if len(args) > len(order) or not all(parameter in given for parameter in required):
        raise _lacking(f"{function.__name__} with these arguments")
    given = {key: plain(value) if key in _SIZES else value for key, value in given.items()}
    positional = [given.pop(parameter) for parameter in required]
    given = {key: value for key, value in given.items() if _matters(name, key, value)}
    _refuse_others(function.__name__, given, optional)
    return connection.call(name, *positional, **given)


def _matters(function: str, parameter: str, value: Any) -> bool:
    if parameter in ("kind", "stable"):
        return False  # every sort is stable
    flattens = parameter == "axis" and function in ("sort", "argsort", "concatenate")
    return value is not None or flattens


def _refuse_others(function: str, options: dict[str, Any], known: Container[str]) -> None:
    for option in options:
        if option not in known:
            raise _lacking(f"{function} with `{option}`")


def _lacking(what: str) -> TypeError:
    return TypeError(f"gpuc has no numpy.{what}; to use NumPy's, download the array with get()")
