"""Usage: model_workers.py gpuc|cuda WORKERS FOLDER. Forks workers that embed single sentences, and
prints their figures as JSON.

FOLDER has sentences.npz, with token ids padded by 0 and their embeddings, and PyTorch's model as
model.pt. gpuc's workers call the daemon's `embed`. Each of PyTorch's has the model in f16, and
replays a CUDA graph for the longest sentence.
"""

import importlib
import itertools
import json
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from forked import Worker, run_forked
from hints import HostArray
from peers import card_used_bytes

TOLERANCE = 0.05
WARM_UP_S = 3
Embed = Callable[[HostArray], HostArray]


def open_gpuc(gpuc: Any, *_: object) -> Embed:
    conn = gpuc.connect()
    return lambda ids: conn.eval("embed(ids)", ids=ids[ids != 0][None])


def open_torch(torch: Any, folder: str, example: HostArray) -> Embed:
    torch.set_num_threads(1)
    model = torch.jit.load(f"{folder}/model.pt", map_location="cuda")
    ids = torch.from_numpy(example)[None].cuda()

    def forward() -> Any:
        mask = (ids != 0).long()
        return (model(ids, mask).float() * mask[:, :, None]).sum(1) / mask.sum(1)[:, None]

    graph = torch.cuda.CUDAGraph()
    for _ in range(4):
        forward()
    with torch.cuda.graph(graph):
        out = forward()

    def embed(sentence: HostArray) -> Any:
        ids.copy_(torch.from_numpy(sentence))
        graph.replay()
        return out.cpu().numpy()

    return embed


def start(opener: Callable[..., Embed], folder: str, number: int) -> Worker:
    with np.load(f"{folder}/sentences.npz") as file:
        sentences = list(zip(file["ids"], file["embeddings"], strict=True))
    embed = opener(folder, sentences[0][0])
    turns = itertools.cycle(np.random.default_rng(number).permutation(len(sentences)))

    def ask() -> bool:
        ids, expected = sentences[next(turns)]
        return bool(np.abs(embed(ids)[0] - expected).max() < TOLERANCE)

    return Worker(ask, card_used_bytes if number == 0 else lambda: 0)


def main(kind: str, n_workers: str, folder: str) -> None:
    module = importlib.import_module("gpuc" if kind == "gpuc" else "torch")
    opener = partial(open_gpuc if kind == "gpuc" else open_torch, module)
    print(json.dumps(run_forked(partial(start, opener, folder), int(n_workers), WARM_UP_S)))


if __name__ == "__main__":
    main(*sys.argv[1:])
