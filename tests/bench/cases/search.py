"""The nearest rows to each of many queries. PyTorch computes every score, and then selects."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from harness import Bench, case, check, measure, optional
from results import Result

BEST = 10
CHECKED_QUERIES = 8


def time_search(
    bench: Bench, metric: str, width: int, kind: str, in_torch: Callable[[Any, Any, Any], Any]
) -> Result:
    rows, queries = bench.length(1_000_000), bench.side(1000)
    for seed, (name, count) in enumerate([("docs", rows), ("q", queries)], start=1):
        bench.conn.run(f"{name} = cast(randn([{count}, {width}], seed={seed}), {kind})")
    template = f"topk({metric}(docs, {{}}), {BEST}, largest={str(metric == 'cosine').lower()})"
    text = template.format("q")
    # So few queries are measured against every row.
    measured = bench.conn.eval(template.format(f"q[-{CHECKED_QUERIES}:]") + ".value")
    check("gpuc", bench.conn.eval(f"{text}.value")[-CHECKED_QUERIES:], np.asarray(measured), 1e-5)
    name = f"{metric} top {BEST} of {rows:,} x {width} {kind}, {queries:,} queries"
    result = Result(name, bench.time(text))
    if bench.on_gpu and (peer := bench.peers.get("PyTorch")):
        with optional(peer.name):
            docs, q = (peer.upload(bench.conn.get(name)) for name in ("docs", "q"))
            result.peers[peer.name] = measure(lambda: in_torch(peer.module, docs, q), peer.wait)
    return result


@case
def cosine(bench: Bench) -> Iterator[Result]:
    def in_torch(torch: Any, docs: Any, q: Any) -> Any:
        normalize = torch.nn.functional.normalize
        return (normalize(q, dim=1) @ normalize(docs, dim=1).T).topk(BEST)

    yield time_search(bench, "cosine", 384, "f16", in_torch).expect_ratio("PyTorch", 5)


@case
def l2(bench: Bench) -> Iterator[Result]:
    def in_torch(torch: Any, docs: Any, q: Any) -> Any:
        return torch.cdist(q, docs).topk(BEST, largest=False)

    yield time_search(bench, "l2", 128, "f32", in_torch).expect_ratio("PyTorch", 1.5)
