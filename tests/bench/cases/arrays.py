"""Element-wise work and sums over large vectors, which are bound by the device's memory."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from harness import Bench, case, check
from hints import HostArray
from results import Result

FULL_LENGTH = 2**28
SAMPLE_STRIDE = 997
CHAIN = "sqrt(a*a + b*b) * 0.5 + a"


def chain(module: Any, a: Any, b: Any) -> Any:
    return module.sqrt(a * a + b * b) * 0.5 + a


def memory_limit(bench: Bench) -> float:
    """Bytes a second, as gpuc moves them for a + b."""
    length = bench.length(FULL_LENGTH)
    bench.conn.run(f"a = rand([{length}], seed=1); b = rand([{length}], seed=2)")
    limit = 3 * 4 * length / bench.time("a + b")
    bench.daemon.remove_all()
    return limit


def time_map(bench: Bench, text: str, work: Callable[..., Any], inputs: list[HostArray]) -> Result:
    expected = work(np, *(array[::SAMPLE_STRIDE] for array in inputs))
    bench.conn.run(f"out = {text}")
    check("gpuc", bench.conn.eval(f"out[::{SAMPLE_STRIDE}]"), expected)
    result = Result(f"{text}, {inputs[0].size:,} f32", bench.time(text))
    result.peers = bench.time_peers(
        work,
        inputs,
        lambda peer, out: check(peer.name, peer.download(out[::SAMPLE_STRIDE]), expected, 1e-6),
    )
    return result.with_rate((len(inputs) + 1) * inputs[0].nbytes / 1e9, "GB/s")


def time_sum(bench: Bench, text: str, term: Callable[..., Any], inputs: list[HostArray]) -> Result:
    pieces = zip(*(np.array_split(array, 1024) for array in inputs), strict=True)
    expected = sum(np.sum(term(*piece), dtype=np.float64) for piece in pieces)
    check("gpuc", bench.conn.eval(text), expected, 1e-5)
    result = Result(f"{text}, {inputs[0].size:,} f32", bench.time(text))
    result.peers = bench.time_peers(
        lambda _, *operands: term(*operands).sum(),
        inputs,
        lambda peer, total: check(peer.name, peer.download(total), expected, 1e-4),
    )
    return result.with_rate(len(inputs) * inputs[0].nbytes / 1e9, "GB/s")


def runs_without_room(bench: Bench, text: str, length: int) -> bool:
    """Whether `text` of a and b runs where half of another such vector would not fit."""
    import gpuc

    limit_bytes = int(2.5 * 4 * length)
    with bench.other_daemon(
        "--device", bench.device.kind, "--memory-limit", str(limit_bytes), "--spill-limit", "0"
    ) as it:
        it.conn.run(f"a = ones([{length}]); b = ones([{length}])")
        try:
            it.conn.eval(text)
        except gpuc.OutOfMemoryError:
            return False
    return True


@case
def vectors(bench: Bench) -> Iterator[Result]:
    length = bench.length(FULL_LENGTH)
    a, b = bench.random("a", (length,), seed=1), bench.random("b", (length,), seed=2)

    add = time_map(bench, "a + b", lambda _, a, b: a + b, [a, b])
    yield add.expect_ratio("PyTorch", 0.95)
    limit = 3 * a.nbytes / min([add.seconds or np.inf, *add.peers.values()])
    yield Result("memory limit: the fastest a + b", details=[f"{limit / 1e9:.4g} GB/s"])

    yield time_sum(bench, "sum(a)", lambda a: a, [a]).expect_ratio("PyTorch", 0.95)

    fused = time_map(bench, CHAIN, chain, [a, b])
    yield fused.expect("one kernel", bench.launches(CHAIN) == 1).expect_ratio("PyTorch", 4)

    text = "sum((a - b)**2)"
    distance = time_sum(bench, text, lambda a, b: (a - b) ** 2, [a, b])
    distance.peers["memory limit"] = 2 * a.nbytes / limit
    distance.expect("no full-size temporary", runs_without_room(bench, text, length))
    yield distance.expect_ratio("memory limit", 0.9)
