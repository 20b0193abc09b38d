"""Search, row-wise work and a training step, beside PyTorch."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from cases.latency import run_timer
from harness import Bench, case, check, measure, optional
from results import Result

WIDTH, BEST, BATCH_QUERIES = 384, 10, 8
SEARCH = f"topk(cosine(docs, q), {BEST})"

LAYERS, BATCH, N_BATCHES, RATE = (784, 256, 10), 256, 8, 0.1
WEIGHTS = {"w1": LAYERS[:2], "b1": LAYERS[1:2], "w2": LAYERS[1:], "b2": LAYERS[2:]}
TRAINING = f"""
for i in range({{steps}}) {{{{
    let at = i % {N_BATCHES} * {BATCH}
    loss = cross_entropy(relu(xs[at:at + {BATCH}] @ w1 + b1) @ w2 + b2, ys[at:at + {BATCH}])
    let dw1, db1, dw2, db2 = grad(loss, w1, b1, w2, b2)
    w1, b1, w2, b2 = w1 - {RATE} * dw1, b1 - {RATE} * db1, w2 - {RATE} * dw2, b2 - {RATE} * db2
}}}}"""


def time_torch(bench: Bench, result: Result, name: str, work: Callable[[], object]) -> None:
    with optional(name):
        result.peers[name] = measure(work, bench.peers["PyTorch"].wait)


def time_torch_search(bench: Bench, result: Result, found: Any) -> None:
    peer = bench.peers["PyTorch"]
    torch = peer.module
    docs = peer.upload(bench.conn.get("docs"))
    query = peer.upload(bench.conn.eval("q"))

    def by_cosine() -> Any:
        return torch.nn.functional.cosine_similarity(docs, query[None]).topk(BEST)

    check("gpuc", found, peer.download(by_cosine().indices))
    time_torch(bench, result, "PyTorch", by_cosine)
    time_torch(bench, result, "PyTorch dot product", lambda: (docs @ query).topk(BEST))


@case
def search(bench: Bench) -> Iterator[Result]:
    rows = bench.length(1_000_000)
    bench.conn.run(f"docs = randn([{rows}, {WIDTH}], seed=1); q = docs[7] + docs[-1] / 2")
    found = bench.conn.eval(f"{SEARCH}.index")
    check("gpuc", found[:2], [7, rows - 1])
    result = Result(f"cosine top {BEST} of {rows:,} x {WIDTH} f32", bench.time(SEARCH))
    if "PyTorch" in bench.peers:
        time_torch_search(bench, result, found)
    result.with_rate(rows * WIDTH * 4 / 1e9, "GB/s")
    yield result.expect_ratio("PyTorch", 8).expect_ratio("PyTorch dot product", 1)

    *lines, seconds = run_timer(bench, "spawn", str(bench.build.program("gpucli")), "eval", SEARCH)
    check("gpucli", np.array([int(line.split(",")[1]) for line in lines[1 : BEST + 1]]), found)
    yield Result(f"cosine top {BEST} from a new gpucli process", float(seconds)).expect_within(5e-3)

    bench.conn.run(f"q = docs[:{BATCH_QUERIES}] + 0")
    check("gpuc", bench.conn.eval(f"{SEARCH}.index[:, 0]"), np.arange(BATCH_QUERIES))
    yield Result(
        f"cosine top {BEST} of {rows:,} x {WIDTH} f32, {BATCH_QUERIES} queries", bench.time(SEARCH)
    )

    for kind in "f16", "i8":
        bench.conn.run(f"docs = cast(20 * randn([{rows}, {WIDTH}], seed=1), {kind}, safe=false)")
        bench.conn.run("q = cast(docs[7], f32)")
        check("gpuc", bench.conn.eval(f"{SEARCH}.index[0]"), 7)
        yield Result(f"cosine top {BEST} of {rows:,} x {WIDTH} {kind}", bench.time(SEARCH))


def time_on_matrix(
    bench: Bench, result: Result, shape: tuple[int, int], work: Callable[[Any, Any], Any]
) -> Result:
    """Adds PyTorch's time for work(torch, x), on a matrix that it makes itself."""
    if peer := bench.peers.get("PyTorch"):
        matrix = peer.module.randn(shape, device="cuda" if bench.on_gpu else "cpu")
        time_torch(bench, result, "PyTorch", lambda: work(peer.module, matrix))
    return result


@case
def rows(bench: Bench) -> Iterator[Result]:
    shape = (bench.length(65536), 4096)
    size, gigabytes = f"{shape[0]:,} x {shape[1]:,} f32", shape[0] * shape[1] * 4 / 1e9
    bench.conn.run(f"x = randn({list(shape)}, seed=1)")
    sample = bench.conn.eval("x[::97]")

    bench.conn.run("out = softmax(x)")
    powers = np.exp(sample.astype(np.float64))
    check("gpuc", bench.conn.eval("out[::97]"), powers / powers.sum(1, keepdims=True), 1e-6)
    result = Result(f"softmax, {size}", bench.time("softmax(x)")).with_rate(2 * gigabytes, "GB/s")
    time_on_matrix(bench, result, shape, lambda torch, x: torch.softmax(x, 1))
    yield result.expect("one kernel", bench.launches("softmax(x)") == 1).expect_ratio(
        "PyTorch", 1.3
    )


class TorchTraining:
    """The same model, data and first weights as gpuc's, in eager PyTorch."""

    def __init__(self, bench: Bench, fetch: Callable[[str], Any]) -> None:
        peer = bench.peers["PyTorch"]
        self._torch = peer.module
        self._xs, self._ys = peer.upload(fetch("xs")), peer.upload(fetch("ys"))
        self._weights = [peer.upload(fetch(name)).requires_grad_() for name in WEIGHTS]
        self._steps = 0

    def step(self) -> Any:
        torch, at = self._torch, self._steps % N_BATCHES * BATCH
        w1, b1, w2, b2 = self._weights
        hidden = torch.addmm(b1, self._xs[at : at + BATCH], w1).relu()
        loss = torch.nn.functional.cross_entropy(
            torch.addmm(b2, hidden, w2), self._ys[at : at + BATCH]
        )
        gradients = torch.autograd.grad(loss, self._weights)
        with torch.no_grad():  # what torch.optim.SGD does, without its overhead
            torch._foreach_add_(self._weights, gradients, alpha=-RATE)
        self._steps += 1
        return loss


def start_model(run: Callable[[str], None]) -> None:
    run(f"xs = randn([{N_BATCHES * BATCH}, {LAYERS[0]}], seed=9); ys = argmax(xs[:, :10], axis=1)")
    for seed, (name, shape) in enumerate(WEIGHTS.items()):
        run(f"{name} = randn({list(shape)}, seed={seed}) * 0.05")


@case
def training(bench: Bench) -> Iterator[Result]:
    steps, long_run = (100, 10_000) if bench.on_gpu else (10, 100)
    with bench.other_daemon() as daemon:  # whose peak memory is only this
        conn = daemon.conn
        start_model(conn.run)
        cuda = (
            bench.peers["PyTorch"].module.cuda
            if bench.on_gpu and "PyTorch" in bench.peers
            else None
        )
        if cuda:
            cuda.reset_peak_memory_stats()
            torch_bytes = -cuda.memory_allocated()
        peer = TorchTraining(bench, conn.eval) if "PyTorch" in bench.peers else None

        text = TRAINING.format(steps=steps)
        conn.run(TRAINING.format(steps=10))
        if peer:
            check("gpuc", conn.eval("loss"), [peer.step().item() for _ in range(10)][-1], 1e-3)
        result = Result("training step, 784-256-10, batch 256, SGD")
        result.seconds = measure(lambda: conn.run(text)) / steps
        if peer:
            time_torch(bench, result, "PyTorch", peer.step)
        yield result.expect_ratio("PyTorch", 2)

        early_bytes = conn.stats()["bytes_peak"]
        conn.run(TRAINING.format(steps=long_run))
        peak_bytes = conn.stats()["bytes_peak"]
    result = Result("peak device memory in training", details=[f"{peak_bytes / 1e6:.3g} MB"])
    if cuda:
        torch_bytes += cuda.max_memory_allocated()
        result.details.append(f"PyTorch {torch_bytes / 1e6:.3g} MB")
    result.expect("no more than PyTorch", peak_bytes <= torch_bytes if cuda else None)
    yield result.expect(f"no growth over {long_run:,} steps", peak_bytes == early_bytes)
