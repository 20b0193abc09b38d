"""Random pipelines give what NumPy gives. The same Python code runs on both kinds of array."""

import operator
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

INTEGERS = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]
DTYPES = st.sampled_from([*INTEGERS, "f2", "f4", "f8"]).map(np.dtype)
SHAPES = hnp.array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=4)
FULL_SHAPES = hnp.array_shapes(max_dims=3, max_side=5)
SMALL_NUMBERS = st.integers(0, 100) | st.floats(-100, 100, width=16)

# Those whose results are the same to the bit.
UNARY = [np.negative, np.invert, np.abs, np.sign, np.sqrt, np.floor, np.ceil, np.trunc, np.isnan]
BINARY = [
    *(operator.add, operator.sub, operator.mul, operator.truediv, operator.and_, operator.or_),
    *(operator.xor, operator.lshift, operator.rshift, operator.lt, operator.ge, operator.eq),
    *(np.logical_and, np.logical_xor),
    lambda a, b: np.where(a > b, a, b),
    lambda a, b: np.maximum(a, b) + 0,  # which zero is the larger is NumPy's to choose
    lambda a, b: a // np.where(b == 0, 1, b),
    lambda a, b: a % np.where(b == 0, 1, b),
]


def assert_same(got, expected):
    np.testing.assert_array_equal(got.numpy(), np.asarray(expected), strict=True)


def draw_axis(data, array, several=True):
    choices = st.none() | st.integers(-array.ndim, array.ndim - 1)
    return data.draw(choices | hnp.valid_tuple_axes(array.ndim, min_size=1) if several else choices)


@given(st.data())
def test_element_wise_pipelines(oracle_conn, data):
    shapes = data.draw(hnp.mutually_broadcastable_shapes(num_shapes=3, max_dims=3, max_side=3))
    hosts = [data.draw(hnp.arrays(DTYPES, shape)) for shape in shapes.input_shapes]
    pairs = [(host, oracle_conn.upload(host)) for host in hosts]
    for _ in range(data.draw(st.integers(1, 6))):
        function = data.draw(st.sampled_from(UNARY + BINARY))
        operands = [data.draw(st.sampled_from(pairs[::-1]))]
        if function in BINARY:
            plain = SMALL_NUMBERS.map(lambda number: (number, number))
            operands.append(data.draw(st.sampled_from(pairs) | plain))
        try:
            expected = np.asarray(function(*(host for host, _ in operands)))
        except TypeError:
            continue
        pairs.append((expected, function(*(lazy for _, lazy in operands))))
    fused = oracle_conn.compute(*(lazy for _, lazy in pairs))
    for got, (expected, _) in zip(fused, pairs, strict=True):
        assert_same(got, expected)
    assert_same(pairs[-1][1], pairs[-1][0])


@given(
    st.sampled_from(
        [np.exp, np.exp2, np.log, np.log2, np.log10, np.log1p, np.sin, np.cos, np.tanh]
    ),
    hnp.arrays(DTYPES, 8),
)
def test_transcendental_functions(oracle_conn, function, host):
    got, expected = function(oracle_conn.upload(host)).numpy(), function(host)
    limits = np.finfo(expected.dtype)
    np.testing.assert_allclose(
        got, expected, 8 * limits.eps, 8 * limits.smallest_subnormal, strict=True
    )


@given(st.data(), hnp.arrays(DTYPES, SHAPES))
def test_chains_of_views_and_indices(oracle_conn, data, host):
    lazy = oracle_conn.upload(host)
    for _ in range(data.draw(st.integers(1, 4))):
        moves = [hnp.basic_indices(host.shape, allow_newaxis=True, max_dims=host.ndim + 1)]
        if host.ndim:
            moves.append(hnp.arrays(bool, host.shape[: data.draw(st.integers(1, host.ndim))]))
        if host.ndim and host.size:
            moves.append(hnp.integer_array_indices(host.shape, result_shape=SHAPES))
        index = data.draw(st.one_of(moves))
        host, lazy = np.asarray(host[index]), lazy[index]
        change = data.draw(st.sampled_from([np.transpose, np.ravel, np.copy, np.squeeze]))
        host, lazy = change(host), change(lazy)
    assert lazy.shape == host.shape
    assert_same(lazy, host)


@given(st.data(), hnp.arrays(DTYPES, FULL_SHAPES))
def test_assignment(oracle_conn, data, host):
    index = data.draw(hnp.basic_indices(host.shape) | hnp.arrays(bool, host.shape))
    value = data.draw(hnp.arrays(host.dtype, st.sampled_from([(), np.shape(host[index])])))
    lazy = oracle_conn.upload(host)
    lazy[index] = host[index] = value
    assert_same(lazy, host)


@given(
    st.data(),
    hnp.arrays(DTYPES, FULL_SHAPES),
    st.sampled_from([np.min, np.max, np.any, np.all, np.argmin, np.argmax]),
    st.booleans(),
)
def test_exact_reductions(oracle_conn, data, host, function, keepdims):
    axis = draw_axis(data, host, several=function not in (np.argmin, np.argmax))
    got = function(oracle_conn.upload(host), axis, keepdims=keepdims)
    assert_same(got, function(host, axis, keepdims=keepdims))


@given(
    st.data(),
    hnp.arrays(st.sampled_from(INTEGERS), FULL_SHAPES),
    st.sampled_from([np.sum, np.prod, np.cumsum]),
)
def test_integer_sums_wrap(oracle_conn, data, host, function):
    axis = draw_axis(data, host, several=function is not np.cumsum)
    assert_same(function(oracle_conn.upload(host), axis), function(host, axis))


@given(
    st.data(),
    hnp.arrays(np.float64, FULL_SHAPES, elements=st.floats(-1e3, 1e3, width=32)),
    st.sampled_from([np.sum, np.mean, np.var, np.std, np.median, np.cumsum]),
)
def test_float_statistics(oracle_conn, data, host, function):
    axis = draw_axis(data, host, several=function is not np.cumsum)
    got = function(oracle_conn.upload(host), axis).numpy()
    np.testing.assert_allclose(got, function(host, axis), 1e-12, 1e-9, strict=True)


@given(st.data(), hnp.arrays(DTYPES, FULL_SHAPES))
def test_sorting(oracle_conn, data, host):
    lazy, axis = oracle_conn.upload(host), draw_axis(data, host, several=False)
    assert_same(np.sort(lazy, axis), np.sort(host, axis))
    assert_same(np.argsort(lazy, axis), np.argsort(host, axis, stable=True))
    assert_same(np.unique(lazy), np.unique(host))


@given(st.data(), hnp.mutually_broadcastable_shapes(signature=np.matmul.signature, min_side=0))
def test_matrix_products(oracle_conn, data, shapes):
    small = [
        hnp.arrays(np.int8, shape, elements=st.integers(0, 9)) for shape in shapes.input_shapes
    ]
    a, b = (data.draw(each).astype(data.draw(DTYPES)) for each in small)
    assert_same(oracle_conn.upload(a) @ b, a @ b)


TYPE_STRINGS = st.sampled_from(["i8", "u8", "f8", "f4", "i4", "int64", "float32", "d", "<u4"])
OPTIONS = {
    "sum": "axis dtype out keepdims initial where",
    "prod": "axis dtype out keepdims initial where",
    "min": "axis out keepdims initial where",
    "max": "axis out keepdims initial where",
    "mean": "axis dtype out keepdims",
    "var": "axis dtype out ddof keepdims",
    "std": "axis dtype out ddof keepdims",
    "cumsum": "axis dtype out",
    "argmin": "axis out",
    "argmax": "axis out",
    "any": "axis",
    "all": "axis",
}
WHOLE_NUMBERS = hnp.arrays(
    st.sampled_from(["i2", "u1", "f4", "f8"]),
    hnp.array_shapes(max_dims=2, min_side=2, max_side=3),
    elements=st.integers(0, 4),
)


@settings(max_examples=4 * settings.default.max_examples)
@given(st.data(), WHOLE_NUMBERS, st.sampled_from(list(OPTIONS)), st.booleans())
def test_options_by_position_and_keyword(oracle_conn, data, host, name, as_method):
    is_moment = name in ("mean", "var", "std")
    types = st.sampled_from([None, float, np.float32, "float64", np.dtype("f4")])
    choices = {
        "axis": st.none() | st.integers(-host.ndim, host.ndim - 1),
        "dtype": types if as_method or is_moment else types | TYPE_STRINGS,
        "out": st.none(),
        "keepdims": st.booleans(),
        "initial": st.integers(0, 3),
        "where": st.just(True) | hnp.arrays(bool, host.shape[-1]),
        "ddof": st.integers(0, 1),
    }
    order = OPTIONS[name].split()
    by_position = data.draw(st.integers(0, len(order)))
    args = [data.draw(choices[each]) for each in order[:by_position]]
    named = {each: choices[each] for each in order[by_position:]}
    options = data.draw(st.fixed_dictionaries({}, optional=named))
    if name in ("min", "max") and "where" in options and "initial" in named:
        options["initial"] = 2

    def call(x):
        return (getattr(x, name) if as_method else partial(getattr(np, name), x))(*args, **options)

    np.testing.assert_allclose(
        call(oracle_conn.upload(host)).numpy(), call(host), 1e-5, strict=True
    )


@given(WHOLE_NUMBERS, TYPE_STRINGS)
def test_type_strings_in_numpy_calls_are_numpys(oracle_conn, host, dtype):
    for call in (np.zeros_like, np.ones_like, np.add.reduce, np.add.accumulate):
        assert_same(call(oracle_conn.upload(host), dtype=dtype), call(host, dtype=dtype))


@given(WHOLE_NUMBERS, st.tuples(*[st.booleans()] * 3).filter(any), st.sampled_from([None, 0]))
def test_unique_gives_each_result(oracle_conn, host, flags, axis):
    got, expected = (np.unique(x, *flags, axis) for x in (oracle_conn.upload(host), host))
    for ours, theirs in zip(got, expected, strict=True):
        assert_same(ours, theirs)


@given(
    WHOLE_NUMBERS,
    st.sampled_from([0.25, 0.5, [0.1, 0.75], np.float64(0.25)]),
    st.sampled_from(["linear", "lower", "higher", "midpoint", "nearest"]),
)
def test_quantile_methods(oracle_conn, host, q, method):
    got, expected = (np.quantile(x, q, -1, method=method) for x in (oracle_conn.upload(host), host))
    np.testing.assert_allclose(got.numpy(), expected, 1e-6, strict=True)


@given(hnp.arrays(DTYPES, 3), st.sampled_from(INTEGERS).map(np.dtype))
def test_a_safe_cast_fails_just_when_a_value_would_change(oracle_conn, host, dtype):
    cast = oracle_conn.upload(host).astype(dtype)
    if host.astype(dtype).tolist() == host.tolist():
        assert_same(cast, host.astype(dtype))
    else:
        with pytest.raises(ValueError, match="cast"):
            cast.get()
