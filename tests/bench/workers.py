"""Usage: workers.py gpuc|cuda|cpu WORKERS ROWS WIDTH. Forks workers that search one index, as a web
server's would, and prints their figures as JSON.

gpuc's workers share the daemon's `docs`. Each of PyTorch's (cuda, cpu) needs its own copy. It is
spared what it can be: PyTorch is imported once, before the fork, the index is made on the device
rather than loaded, and it is normalised beforehand.
"""

import importlib
import json
import multiprocessing
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

BEST, PLANTED_ROW = 10, 7
DURATION_S, TIMEOUT_S = 1.0, 30.0


class Searcher(NamedTuple):
    search: Callable[[], Any]  # sends a query from the host, and gives the best rows
    own_bytes: Callable[[], int]


def open_gpuc(gpuc: Any, *_: object) -> Searcher:
    conn = gpuc.connect()
    query = conn.eval("docs[row]", row=PLANTED_ROW)
    return Searcher(lambda: conn.eval(f"topk(cosine(docs, q), {BEST}).index", q=query), lambda: 0)


def open_torch(torch: Any, device: str, rows: int, width: int) -> Searcher:
    torch.set_num_threads(1)
    docs = torch.randn(rows, width, device=device)
    docs /= docs.norm(dim=1, keepdim=True)
    query = docs[PLANTED_ROW].cpu()
    return Searcher(
        lambda: (docs @ query.to(device)).topk(BEST).indices.cpu(),
        torch.cuda.memory_reserved if device == "cuda" else lambda: docs.nbytes,
    )


def work(open_searcher: Callable[[], Searcher], barrier: Any, reports: Any) -> None:
    try:
        searcher = open_searcher()
        searcher.search()
    except Exception:
        barrier.abort()
        raise
    barrier.wait(TIMEOUT_S)
    started, n_queries = time.monotonic(), 0
    while time.monotonic() - started < DURATION_S:
        if searcher.search()[0] != PLANTED_ROW:
            raise AssertionError("a search gave a wrong answer")
        n_queries += 1
    reports.put((n_queries / (time.monotonic() - started), searcher.own_bytes()))


def main(kind: str, n_workers: int, rows: int, width: int) -> None:
    importlib.import_module("numpy")
    module = importlib.import_module("gpuc" if kind == "gpuc" else "torch")
    opener = open_gpuc if kind == "gpuc" else open_torch
    context = multiprocessing.get_context("fork")
    reports = context.Queue()
    barrier = context.Barrier(n_workers + 1)
    arguments = (lambda: opener(module, kind, rows, width), barrier, reports)
    started = time.monotonic()
    for _ in range(n_workers):
        context.Process(target=work, args=arguments, daemon=True).start()
    barrier.wait(TIMEOUT_S)
    start_s = time.monotonic() - started
    rates, sizes = zip(*(reports.get(timeout=TIMEOUT_S) for _ in range(n_workers)), strict=True)
    print(json.dumps({"start_s": start_s, "rate": sum(rates), "bytes": sum(sizes)}))


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
