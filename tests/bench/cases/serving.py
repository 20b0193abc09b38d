"""One model for many processes, which each send single sentences."""

import copy
import importlib
import json
import tempfile
from collections.abc import Iterator
from typing import Any

import numpy as np

from cases.models import MINILM, as_tensors, make_network, put_network, sentences
from cases.python import BENCH, N_WORKERS, run_python
from harness import Bench, long_case, optional
from peers import card_used_bytes
from results import Result

N_SENTENCES, SHORTEST, LONGEST = 64, 8, 32
EMBED = """
@batch(pad=0)
fn embed(ids) {
    let mask = cast(ids != 0, i64)
    let weights = cast(mask, f32)[:, :, null]
    sum(cast(net(ids, mask), f32) * weights, axis=1) / sum(weights, axis=1)
}
"""


def save_sentences(network: Any, folder: str) -> None:
    random = np.random.default_rng(1)
    mask = np.arange(LONGEST) < random.integers(SHORTEST, LONGEST + 1, (N_SENTENCES, 1))
    ids = random.integers(1000, 20000, mask.shape) * mask
    tokens = network(*as_tensors([ids, mask.astype(np.int64)])).numpy()
    embeddings = tokens.mean(axis=1, where=mask[:, :, None])
    np.savez(f"{folder}/sentences.npz", ids=ids, embeddings=embeddings)


def save_for_pytorch(network: Any, folder: str) -> None:
    example = [tensor.cuda() for tensor in as_tensors(sentences(1, LONGEST))]
    half = copy.deepcopy(network).half().cuda()
    traced = importlib.import_module("torch").jit.trace(half, example, check_trace=False)
    traced.save(f"{folder}/model.pt")


@long_case
def minilm(bench: Bench) -> Iterator[Result]:
    if (network := make_network("Bert", "Model", **MINILM)) is None:
        return
    with tempfile.TemporaryDirectory() as folder:

        def run_workers(kind: str, bytes_before: int) -> Any:
            figures = json.loads(
                run_python(bench, BENCH / "model_workers.py", kind, N_WORKERS, folder)
            )
            return figures | {"bytes": figures["bytes"] - bytes_before}

        save_sentences(network, folder)
        bench.daemon.close()  # so that its memory counts too
        bytes_before = card_used_bytes()
        bench.start_daemon()
        put_network(bench, network, sentences(2, 9), [0, 1])
        bench.conn.run(EMBED)
        run_workers("gpuc", 0)  # compiles
        found = {"gpuc": run_workers("gpuc", bytes_before)}
        stats = bench.conn.stats()
        if bench.on_gpu and "PyTorch" in bench.peers:
            with optional("PyTorch"):
                save_for_pytorch(network, folder)
                found["PyTorch"] = run_workers("cuda", card_used_bytes())

    who = f"MiniLM, {N_WORKERS} processes sending single sentences"
    times = {name: 1 / each["rate"] for name, each in found.items()}
    details = [f"{name} {each['rate']:,.0f} a second" for name, each in found.items()]
    details.append(f"{stats['calls_batched'] / max(stats['batches'], 1):.1f} calls in a batch")
    yield Result(who, times.pop("gpuc"), times, details).expect_ratio("PyTorch", 3)
    sizes = [f"{name} {each['bytes'] / 1e9:.3g} GB" for name, each in found.items()]
    result = Result(f"{who}, device memory with the driver's", details=sizes)
    if "PyTorch" in found:
        result.expect(
            "a tenth of PyTorch's", 10 * found["gpuc"]["bytes"] <= found["PyTorch"]["bytes"]
        )
    yield result
