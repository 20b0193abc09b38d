"""Models from the ONNX files that PyTorch exports, in f16, with random weights."""

import copy
import importlib
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from cases.convolutions import GRAPH, time_as_graph
from cases.latency import run_timer
from harness import Bench, check, long_case, optional
from hints import HostArray
from results import Result

MINILM = {"hidden_size": 384, "num_hidden_layers": 6, "intermediate_size": 1536}
TOLERANCE = 0.02


def make_network(family: str, head: str, **sizes: int) -> Any:
    """A module of transformers that gives one tensor, or None without that package."""
    try:
        torch, transformers = map(importlib.import_module, ("torch", "transformers"))
    except ModuleNotFoundError as error:
        print(f"bench: the models need {error.name}", file=sys.stderr)
        return None
    torch.manual_seed(1)
    model = getattr(transformers, family + head)(getattr(transformers, f"{family}Config")(**sizes))

    class FirstOutput(torch.nn.Module):  # type: ignore[misc, name-defined]
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, *inputs: Any) -> Any:
            return self.model(*inputs)[0]

    return FirstOutput().eval().requires_grad_(False)


def as_tensors(inputs: list[HostArray]) -> tuple[Any, ...]:
    return tuple(map(importlib.import_module("torch").from_numpy, inputs))


def put_network(bench: Bench, network: Any, example: list[HostArray], axes: list[int]) -> None:
    names = [f"x{i}" for i in range(len(example))]
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/model.onnx"
        importlib.import_module("torch").onnx.export(
            network,
            as_tensors(example),
            path,
            input_names=names,
            dynamic_axes=dict.fromkeys(names, axes),
            opset_version=17,
            dynamo=False,
        )
        bench.daemon.gpucli("put", "net", path, "--dtype", "f16")


def time_compiled(
    bench: Bench, network: Any, inputs: list[HostArray], expected: HostArray
) -> float:
    peer = bench.peers["PyTorch"]
    torch = peer.module
    half = copy.deepcopy(network).half().cuda()
    tensors = [peer.upload(x) for x in inputs]
    if tensors[0].ndim == 4:
        half = half.to(memory_format=torch.channels_last)
        tensors = [tensors[0].contiguous(memory_format=torch.channels_last)]
    return time_as_graph(peer, partial(torch.compile(half, dynamic=False), *tensors), expected)


def time_network(bench: Bench, work: str, network: Any, inputs: list[HostArray]) -> Result:
    """The last item of the batch is checked against PyTorch's f32 answer on the CPU."""
    expected = network(*as_tensors([x[-1:] for x in inputs]))[0].numpy()
    inputs = [x.astype(np.float16) if x.dtype.kind == "f" else x for x in inputs]
    for i, x in enumerate(inputs):
        bench.conn.put(f"x{i}", x)
    text = f"net({', '.join(f'x{i}' for i in range(len(inputs)))})"
    check("gpuc", bench.conn.eval(f"{text}[-1]"), expected, TOLERANCE)
    result = Result(work, bench.time(text))
    result.details.append(f"{bench.launches(f'out = {text}')} launches")
    if bench.on_gpu and "PyTorch" in bench.peers:
        with optional(GRAPH):
            result.peers[GRAPH] = time_compiled(bench, network, inputs, expected)
    return result


def sentences(batch: int, length: int) -> list[HostArray]:
    """Token ids and their mask. The last few of each row are padding."""
    ids = np.random.default_rng(1).integers(1000, 20000, (batch, length))
    return [ids, (np.arange(length) < length - 1 - ids[:, :1] % 4).astype(np.int64)]


@long_case
def bert(bench: Bench) -> Iterator[Result]:
    name, sizes = ("MiniLM", MINILM) if bench.shrink else ("BERT-base", {})
    if (network := make_network("Bert", "Model", **sizes)) is None:
        return
    put_network(bench, network, sentences(2, 9), [0, 1])
    for batch, length, target in (64, 128, 1.0), (32, 512, 1.0), (1, 128, 0.65):
        inputs = sentences(bench.length(batch), bench.side(length))
        work = "{} from ONNX, f16, {} x {}".format(name, *inputs[0].shape)
        result = time_network(bench, work, network, inputs).expect_ratio(GRAPH, target)
        if batch == 1:
            result.expect("at most 90 launches", bench.launches("out = net(x0, x1)") <= 90)
        yield result


@long_case
def resnet50(bench: Bench) -> Iterator[Result]:
    if (network := make_network("ResNet", "ForImageClassification", num_labels=1000)) is None:
        return
    side = bench.side(224)
    images = np.random.default_rng(2).random((max(2, bench.length(64)), 3, side, side), np.float32)
    for name, values in network.named_parameters():
        if "normalization" in name:  # they start as ones and zeros, which an export would share
            values.uniform_(*((0.5, 1) if name.endswith("weight") else (-0.1, 0.1)))
    put_network(bench, network, [images[:2]], [0])
    for batch, target in (images, 0.8), (images[-1:], 0.6):
        work = f"ResNet-50 from ONNX, f16, batch {len(batch)}"
        yield time_network(bench, work, network, [batch]).expect_ratio(GRAPH, target)


@long_case
def new_process(bench: Bench) -> Iterator[Result]:
    if (network := make_network("Bert", "Model", **MINILM)) is None:
        return
    ids, mask = inputs = sentences(1, 16)
    put_network(bench, network, sentences(2, 9), [0, 1])
    expected = network(*as_tensors(inputs))[0].numpy().mean(axis=0)
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "ids.npy"), ids)
        np.save(Path(folder, "mask.npy"), mask)
        bindings = "-a", f"ids={folder}/ids.npy", "-a", f"mask={folder}/mask.npy"
        command = "eval", *bindings, "mean(net(ids, mask), axis=1)"
        bench.daemon.gpucli(*command)  # compiles
        *answers, seconds = run_timer(bench, "spawn", str(bench.build.program("gpucli")), *command)
    for answer in answers:
        check("gpucli", np.array(answer.split(","), np.float32), expected, TOLERANCE)
    work = "new gpucli process, from 16 token ids to MiniLM's embedding"
    yield Result(work, float(seconds)).expect_within(4e-3)
