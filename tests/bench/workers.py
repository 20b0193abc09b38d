"""Usage: workers.py gpuc|cuda|cpu WORKERS ROWS WIDTH. Forks workers that search one index, as a web
server's would, and prints their figures as JSON.

gpuc's workers share the daemon's `docs`. Each of PyTorch's (cuda, cpu) needs its own copy. It is
spared what it can be: PyTorch is imported once, before the fork, the index is made on the device
rather than loaded, and it is normalised beforehand.
"""

import importlib
import json
import sys
from collections.abc import Callable
from typing import Any

from forked import Worker, run_forked

BEST, PLANTED_ROW = 10, 7


def finds_planted_row(search: Callable[[], Any]) -> Callable[[], bool]:
    """`search` sends a query from the host, and gives the best rows."""
    return lambda: bool(search()[0] == PLANTED_ROW)


def open_gpuc(gpuc: Any, *_: object) -> Worker:
    conn = gpuc.connect()
    query = conn.eval("docs[row]", row=PLANTED_ROW)
    return Worker(
        finds_planted_row(lambda: conn.eval(f"topk(cosine(docs, q), {BEST}).index", q=query))
    )


def open_torch(torch: Any, device: str, rows: int, width: int) -> Worker:
    torch.set_num_threads(1)
    docs = torch.randn(rows, width, device=device)
    docs /= docs.norm(dim=1, keepdim=True)
    query = docs[PLANTED_ROW].cpu()
    return Worker(
        finds_planted_row(lambda: (docs @ query.to(device)).topk(BEST).indices.cpu()),
        torch.cuda.memory_reserved if device == "cuda" else lambda: docs.nbytes,
    )


def main(kind: str, n_workers: int, rows: int, width: int) -> None:
    importlib.import_module("numpy")
    module = importlib.import_module("gpuc" if kind == "gpuc" else "torch")
    opener = open_gpuc if kind == "gpuc" else open_torch
    figures = run_forked(lambda _: opener(module, kind, rows, width), n_workers)
    print(json.dumps(figures))


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
