"""Convolutions, pools, pad, einsum and their like give what plain NumPy gives. Values are small
whole numbers, so every sum is exact."""

import numpy as np
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st


@pytest.fixture(scope="module")
def conn(oracle_conn):
    return oracle_conn


def numbers(*shape, dtype="f4"):
    return np.random.default_rng(sum(shape)).integers(-4, 5, shape).astype(dtype)


def assert_same(got, expected):
    np.testing.assert_array_equal(got.numpy(), expected, strict=True)


def draw_list(data, count, least, most):
    return data.draw(st.lists(st.integers(least, most), min_size=count, max_size=count))


def draw_windows(data):
    """Sizes, taps, and the keywords that place the windows."""
    rank = data.draw(st.integers(1, 3))
    return (
        draw_list(data, rank, 1, 7),
        draw_list(data, rank, 1, 4 if rank < 3 else 2),
        {
            "stride": draw_list(data, rank, 1, 3),
            "dilation": draw_list(data, rank, 1, 2),
            "padding": draw_list(data, 2 * rank, 0, 2),
        },
    )


def unfold(x, taps, stride, dilation, padding, fill=0):
    """[batch, channels, windows..., taps]"""
    rank = len(taps)
    x = np.pad(x, [(0, 0), (0, 0), *np.reshape(padding, (2, rank)).T], constant_values=fill)
    extents = (np.array(taps) - 1) * dilation + 1
    if any(extents > x.shape[2:]):
        reject()
    views = np.lib.stride_tricks.sliding_window_view(x, extents, tuple(range(2, 2 + rank)))
    views = views[(..., *(slice(None, None, step) for step in stride + dilation))]
    return views.reshape(*views.shape[: 2 + rank], -1)


def conv(x, w, groups=1, **placing):
    pairs = zip(np.split(x, groups, axis=1), np.split(w, groups), strict=True)
    parts = [
        np.einsum(
            "nc...t,fct->nf...", unfold(a, w.shape[2:], **placing), b.reshape(*b.shape[:2], -1)
        )
        for a, b in pairs
    ]
    return np.concatenate(parts, axis=1)


@given(st.data())
def test_conv(conn, data):
    sizes, taps, placing = draw_windows(data)
    groups, channels, filters = draw_list(data, 3, 1, 3)
    dtype = data.draw(st.sampled_from(["f2", "f4", "i4"]))
    x = numbers(2, groups * channels, *sizes, dtype=dtype)
    w = numbers(groups * filters, channels, *taps, dtype=dtype)
    bias = numbers(groups * filters, dtype=dtype)
    expected = conv(x, w, groups, **placing) + bias.reshape(-1, *[1] * len(taps))
    assert_same(conn.call("conv", conn.upload(x), w, bias, groups=groups, **placing), expected)


@given(st.data())
def test_conv_transpose_is_the_adjoint_of_conv(conn, data):
    sizes, taps, placing = draw_windows(data)
    groups, channels, filters = draw_list(data, 3, 1, 2)
    x = numbers(1, groups * channels, *sizes)
    w = numbers(groups * filters, channels, *taps)
    y = numbers(*conv(x, w, groups, **placing).shape)
    units = np.eye(x.size, dtype="f4").reshape(-1, *x.shape[1:])
    expected = conv(units, w, groups, **placing).reshape(x.size, -1) @ y.ravel()
    padded = sizes + np.reshape(placing["padding"], (2, -1)).sum(axis=0)
    extra = (padded - (np.array(taps) - 1) * placing["dilation"] - 1) % placing["stride"]
    got = conn.call(
        "conv_transpose", conn.upload(y), w, groups=groups, output_padding=extra.tolist(), **placing
    )
    assert_same(got, expected.reshape(x.shape))


@given(st.data())
def test_pools(conn, data):
    sizes, taps, placing = draw_windows(data)
    x = numbers(2, 3, *sizes)
    lazy = conn.upload(x)
    if data.draw(st.booleans()):  # its channels then lie last
        lazy = conn.call("conv", lazy, np.eye(3, dtype="f4").reshape(3, 3, *[1] * len(taps)))
    windows = unfold(x, taps, fill=-np.inf, **placing)
    places = np.broadcast_to(np.arange(np.prod(sizes)).reshape(sizes), x.shape)
    places = unfold(places, taps, fill=-1, **placing)
    assert_same(conn.call("max_pool", lazy, taps, **placing), windows.max(axis=-1))
    assert_same(
        conn.call("max_pool", lazy, taps, return_indices=True, **placing)[1],
        np.take_along_axis(places, windows.argmax(axis=-1)[..., None], -1)[..., 0],
    )
    sums = unfold(x, taps, **placing).sum(axis=-1)
    assert_same(conn.call("avg_pool", lazy, taps, **placing), sums / windows.shape[-1])
    with np.errstate(invalid="ignore"):
        means = sums / (places >= 0).sum(axis=-1, dtype="f4")
    assert_same(conn.call("avg_pool", lazy, taps, count_padding=False, **placing), means)


def test_layers_of_a_network(conn):
    x, w, v = numbers(2, 4, 6, 5), numbers(4, 4, 3, 3), numbers(3, 8, 1, 1)
    scale = numbers(4, 1, 1)
    same = {"stride": [1, 1], "dilation": [1, 1], "padding": [1] * 4}
    widths = [[0, 0], [0, 0], [1, 2], [2, 0]]
    hidden = np.maximum(conv(x, w, **same) * scale + x, 0)
    hidden = np.pad(np.concatenate([hidden, x], axis=1), widths, "reflect")
    lazy = conn.upload(x)
    got = conn.call("relu", conn.call("conv", lazy, w, padding="same") * scale + lazy)
    got = conn.call("pad", conn.call("concatenate", [got, lazy], axis=1), widths, "reflect")
    assert_same(conn.call("conv", got, v, padding=1), conv(hidden, v, **same))


@given(st.data())
def test_pad(conn, data):
    x = numbers(*draw_list(data, data.draw(st.integers(1, 3)), 1, 4))
    widths = [draw_list(data, 2, 0, 6) for _ in x.shape]
    mode = data.draw(st.sampled_from(["constant", "edge", "reflect", "symmetric", "wrap"]))
    assert_same(conn.call("pad", conn.upload(x), widths, mode), np.pad(x, widths, mode))


@pytest.mark.parametrize(
    ("equation", "shapes"),
    [
        ("bij,bjk->bik", [(2, 3, 4), (2, 4, 5)]),
        ("bqhd,bkhd->bhqk", [(2, 3, 2, 4), (2, 5, 2, 4)]),
        ("ij,jk,kl", [(2, 3), (3, 4), (4, 2)]),
        ("ba", [(2, 3)]),
        ("Ba, ab", [(2, 3), (3, 4)]),
        ("ii", [(3, 3)]),
        ("...ii->...i", [(2, 3, 3)]),
        ("i,i", [(4,), (4,)]),
        ("i,j->ji", [(2,), (3,)]),
        ("ij,j->i", [(2, 3), (3,)]),
        ("i,ij->j", [(2,), (2, 3)]),
        ("ijk,jl->l", [(2, 3, 2), (3, 4)]),
        ("...ij,...jk", [(2, 1, 2, 3), (4, 3, 2)]),
        ("ij,ij,ij->i", [(2, 3), (1, 3), (2, 1)]),
        (",i", [(), (3,)]),
        ("ij,jk->ik", [(2, 0), (0, 3)]),
    ],
)
@pytest.mark.parametrize("dtype", ["f4", "?"])
def test_einsum(conn, equation, shapes, dtype):
    hosts = [numbers(*shape, dtype=dtype) for shape in shapes]
    got = conn.call("einsum", equation, *map(conn.upload, hosts))
    assert_same(got, np.einsum(equation, *hosts))


@pytest.mark.parametrize("k", [-5, -1, 0, 2])
def test_triangles(conn, k):
    x = numbers(2, 3, 4)
    assert_same(np.tril(conn.upload(x), k), np.tril(x, k))
    assert_same(np.triu(conn.upload(x), k), np.triu(x, k))


@pytest.mark.parametrize(("axis", "shape"), [(0, (3, 5, 6)), (1, (1, 2, 6)), (-1, (5, 1, 7))])
def test_take_along_axis(conn, axis, shape):
    x, indices = numbers(5, 5, 6), numbers(*shape, dtype="i4")
    got = conn.call("take_along_axis", conn.upload(x), indices, axis)
    assert_same(got, np.take_along_axis(x, indices, axis))


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize(("boundary", "padded"), [("fill", "constant"), ("symm", "symmetric")])
def test_convolve2d_by_a_large_kernel(conn, mode, boundary, padded):
    image, kernel = numbers(9, 11, 3), numbers(6, 7)
    widths = {"full": [(5, 5), (6, 6)], "same": [(3, 2), (3, 3)], "valid": [(0, 0)] * 2}[mode]
    planes = np.pad(image, [*widths, (0, 0)], padded).transpose(2, 0, 1)[:, None]
    placing = {"stride": [1, 1], "dilation": [1, 1], "padding": [0] * 4}
    expected = conv(planes, kernel[None, None, ::-1, ::-1], **placing)[:, 0].transpose(1, 2, 0)
    assert_same(conn.call("convolve2d", image, kernel, mode, boundary), expected)
