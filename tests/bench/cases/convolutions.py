"""Convolutions, alone and as ResNet-50. The network is written once, for any kind of layers."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from harness import Bench, case, check, long_case, measure, optional
from hints import HostArray
from peers import Peer
from results import Result

GRAPH = "torch.compile, as a CUDA graph"
EAGER_GRAPH = "PyTorch, as a CUDA graph"
# The width, the blocks and the first stride of each stage.
STAGES = (64, 3, 1), (128, 4, 2), (256, 6, 2), (512, 3, 2)
CLASSES = 1000


class Layers(Protocol):
    """A weight's shape is [filters, rows, columns, channels]. Batch norms are folded in."""

    def conv(self, x: Any, name: str, shape: tuple[int, ...], stride: int) -> Any: ...
    def relu(self, x: Any, residual: Any = None) -> Any: ...
    def pool(self, x: Any) -> Any: ...
    def classify(self, x: Any) -> Any: ...


def resnet(layers: Layers, x: Any) -> Any:
    x, channels = layers.pool(layers.relu(layers.conv(x, "stem", (64, 7, 7, 3), 2))), 64
    for width, blocks, first_stride in STAGES:
        for block in range(blocks):
            name, stride = f"layer{width}_{block}", 1 if block else first_stride
            y = layers.relu(layers.conv(x, f"{name}a", (width, 1, 1, channels), 1))
            y = layers.relu(layers.conv(y, f"{name}b", (width, 3, 3, width), stride))
            y = layers.conv(y, f"{name}c", (4 * width, 1, 1, width), 1)
            if block == 0:
                x = layers.conv(x, f"{name}d", (4 * width, 1, 1, channels), stride)
            x, channels = layers.relu(y, x), 4 * width
    return layers.classify(x)


def unfold(x: HostArray, side: int, stride: int) -> HostArray:
    """[rows, columns, channels, side, side], of an image that is padded with zeros."""
    x = np.pad(x, [(side // 2,) * 2] * 2 + [(0, 0)])
    return sliding_window_view(x, (side, side), (0, 1))[::stride, ::stride]


class InNumPy:
    """For one image, with its channels last. It draws the weights as it meets them."""

    def __init__(self) -> None:
        self.weights: dict[str, HostArray] = {}
        self._random = np.random.default_rng(1)

    def _draw(self, name: str, shape: tuple[int, ...]) -> tuple[HostArray, HostArray]:
        for key, size in (name, shape), (f"{name}_bias", shape[:1]):
            values = self._random.standard_normal(size, np.float32) / np.prod(shape[1:]) ** 0.5
            self.weights[key] = values.astype(np.float16)
        return self.weights[name].astype(np.float32), self.weights[f"{name}_bias"]

    def conv(self, x: HostArray, name: str, shape: tuple[int, ...], stride: int) -> Any:
        weight, bias = self._draw(name, shape)
        return np.tensordot(unfold(x, shape[1], stride), weight, ((3, 4, 2), (1, 2, 3))) + bias

    def relu(self, x: HostArray, residual: Any = None) -> Any:
        return np.maximum(x if residual is None else x + residual, 0)

    def pool(self, x: HostArray) -> Any:
        return unfold(x, 3, 2).max(axis=(3, 4))

    def classify(self, x: HostArray) -> Any:
        weight, bias = self._draw("classes", (CLASSES, x.shape[-1]))
        return weight @ x.mean(axis=(0, 1)) + bias


class InText:
    def __init__(self) -> None:
        self.lines: list[str] = []

    def conv(self, x: str, name: str, shape: tuple[int, ...], stride: int) -> str:
        return f"conv({x}, transpose({name}, [0, 3, 1, 2]), {name}_bias, {stride}, {shape[1] // 2})"

    def relu(self, x: str, residual: str | None = None) -> str:
        name = f"h{len(self.lines)}"
        self.lines.append(f"let {name} = relu({x if residual is None else f'{residual} + {x}'})")
        return name

    def pool(self, x: str) -> str:
        return f"max_pool({x}, 3, 2, 1)"

    def classify(self, x: str) -> str:
        return f"mean({x}, axis=[2, 3]) @ transpose(classes) + classes_bias"


class InTorch:
    def __init__(self, peer: Peer, weights: dict[str, HostArray]) -> None:
        self._functions = peer.module.nn.functional
        self._weights = {name: peer.upload(values) for name, values in weights.items()}

    def conv(self, x: Any, name: str, shape: tuple[int, ...], stride: int) -> Any:
        weight, bias = self._weights[name].permute(0, 3, 1, 2), self._weights[f"{name}_bias"]
        return self._functions.conv2d(x, weight, bias, stride, shape[1] // 2)

    def relu(self, x: Any, residual: Any = None) -> Any:
        return (x if residual is None else x + residual).relu()

    def pool(self, x: Any) -> Any:
        return self._functions.max_pool2d(x, 3, 2, 1)

    def classify(self, x: Any) -> Any:
        return x.mean((2, 3)) @ self._weights["classes"].T + self._weights["classes_bias"]


def time_as_graph(peer: Peer, work: Callable[[], Any], expected: HostArray) -> float:
    torch = peer.module
    graph = torch.cuda.CUDAGraph()
    for _ in range(2):
        work()
    with torch.cuda.graph(graph):
        out = work()
    graph.replay()
    check(peer.name, peer.download(out[-1]), expected, 0.02)
    return measure(graph.replay, peer.wait)


@long_case
def resnet50(bench: Bench) -> Iterator[Result]:
    """As a pipeline. models.resnet50 has it from ONNX, beside compiled PyTorch."""
    side = 64 if bench.shrink else 224
    images = np.random.default_rng(2).standard_normal((2 if bench.shrink else 64, 3, side, side))
    images = images.astype(np.float16)
    reference, text = InNumPy(), InText()
    expected = resnet(reference, images[-1].transpose(1, 2, 0).astype(np.float32))
    for name, values in reference.weights.items():
        bench.conn.put(name, values)
    text.lines.append(resnet(text, "x"))
    bench.conn.run("fn resnet(x) {\n" + "\n".join(text.lines) + "\n}")
    for batch in images, images[-1:]:
        bench.conn.put("images", batch)
        check("gpuc", bench.conn.eval("resnet(images)")[-1], expected, 0.02)
        result = Result(f"ResNet-50, f16, batch {len(batch)}", bench.time("resnet(images)"))
        result.details.append(f"{bench.launches('out = resnet(images)')} launches")
        if bench.on_gpu and (peer := bench.peers.get("PyTorch")):
            with optional(EAGER_GRAPH):
                x = peer.upload(batch).contiguous(memory_format=peer.module.channels_last)
                work = partial(resnet, InTorch(peer, reference.weights), x)
                result.peers[EAGER_GRAPH] = time_as_graph(peer, work, expected)
        yield result


@case
def convolve2d(bench: Bench) -> Iterator[Result]:
    side, text = bench.side(8192), 'convolve2d(image, taps, mode="same")'
    image, taps = bench.random("image", (side, side), 1), bench.random("taps", (7, 7), 2)
    strip = unfold(image[-16:, :, None], 7, 1)[8:, :, 0]
    expected = np.tensordot(strip, taps[::-1, ::-1].astype(np.float64))
    bench.conn.run(f"out = {text}")
    check("gpuc", bench.conn.eval("out[-8:]"), expected, 1e-5)
    result = Result(f"convolve2d, {side} x {side} by 7 x 7", bench.time(text))
    yield result.with_rate(2 * image.nbytes / 1e9, "GB/s").expect_within(0.5e-3)
