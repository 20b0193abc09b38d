"""NumPy's ufuncs and functions on an Array, as the daemon's functions of the same names. Any other
call, or an argument that the daemon has no use for, is a TypeError."""

from collections.abc import Callable, Container

from gpuc.hints import Any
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

# The daemon's function, and NumPy's parameters in their order. The daemon takes those before the |
# by position and the rest by name, but not those marked with a minus.
_FUNCTIONS = {
    "sum": ("sum", "a | axis dtype -out keepdims"),
    "prod": ("prod", "a | axis dtype -out keepdims"),
    "mean": ("mean", "a | axis dtype -out keepdims"),
    "var": ("var", "a | axis dtype -out ddof keepdims"),
    "std": ("std", "a | axis dtype -out ddof keepdims"),
    "min": ("min", "a | axis -out keepdims"),
    "amin": ("min", "a | axis -out keepdims"),
    "max": ("max", "a | axis -out keepdims"),
    "amax": ("max", "a | axis -out keepdims"),
    "argmin": ("argmin", "a | axis -out keepdims"),
    "argmax": ("argmax", "a | axis -out keepdims"),
    "any": ("any", "a | axis -out keepdims"),
    "all": ("all", "a | axis -out keepdims"),
    "median": ("median", "a | axis -out -overwrite_input keepdims"),
    "quantile": ("quantile", "a q | axis -out -overwrite_input -method keepdims"),
    "cumsum": ("cumsum", "a | axis dtype"),
    "bincount": ("bincount", "x | weights minlength"),
    "sort": ("sort", "a | axis"),
    "argsort": ("argsort", "a | axis"),
    "unique": ("unique", "ar |"),
    "where": ("where", "condition x y |"),
    "clip": ("clip", "a | a_min a_max -out min max"),
    "round": ("round", "a | decimals"),
    "around": ("round", "a | decimals"),
    "isin": ("isin", "element test_elements |"),
    "dot": ("dot", "a b |"),
    "copy": ("copy", "a |"),
    "reshape": ("reshape", "a shape |"),
    "transpose": ("transpose", "a | axes"),
    "broadcast_to": ("broadcast_to", "array shape |"),
    "squeeze": ("squeeze", "a | axis"),
    "expand_dims": ("expand_dims", "a axis |"),
    "concatenate": ("concatenate", "arrays | axis"),
    "stack": ("stack", "arrays | axis"),
    "array_split": ("chunk", "ary indices_or_sections | axis"),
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
_METHODS: dict[str, Callable[..., Any]] = {
    "shape": lambda a: a.shape,
    "ndim": lambda a: a.ndim,
    "size": lambda a: a.size,
    "ravel": lambda a: a.ravel(),
    "take": _take,
    "zeros_like": lambda a, dtype=None: _full_like(a, 0, dtype),
    "ones_like": lambda a, dtype=None: _full_like(a, 1, dtype),
    "full_like": lambda a, fill_value, dtype=None: _full_like(a, fill_value, dtype),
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
    import numpy

    numpy_name = function.__name__
    # Another module's function may have the same name.
    if not (numpy_name in _METHODS or numpy_name in _FUNCTIONS) or function is not getattr(
        numpy, numpy_name
    ):
        raise _lacking(numpy_name)
    if numpy_name in _METHODS:
        return _METHODS[numpy_name](*args, **options)
    name, parameters = _FUNCTIONS[numpy_name]
    required, optional = (part.split() for part in parameters.split("|"))
    order = [parameter.lstrip("-") for parameter in required + optional]
    given = dict(zip(order, args, strict=False)) | options
    if len(args) > len(order) or not all(parameter in given for parameter in required):
        raise _lacking(f"{numpy_name} with these arguments")
    given = {key: plain(value) if key in _SIZES else value for key, value in given.items()}
    positional = [given.pop(parameter) for parameter in required]
    given = {key: value for key, value in given.items() if _matters(name, key, value)}
    _refuse_others(numpy_name, given, optional)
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
