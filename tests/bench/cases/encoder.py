"""Models as stored functions, whose requests have many launches: what the host adds to each."""

import os
import runpy
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from driver import time_bare_launches
from harness import Bench, case, check, long_case, measure, measure_once, optional
from results import Result, duration_text

NEW_SHAPES = [(1, 77), (2, 128), (1, 16), (3, 200), (8, 64), (1, 512)]
BARE = "as many bare launches"
LAYERS, WIDTH, CALLS = 100, 64, 200


@long_case
def bert(bench: Bench) -> Iterator[Result]:
    """jobs/bert.py of --shared, with random weights, checked against its model in NumPy."""
    file = bench.shared / "jobs/bert.py"
    if not file.is_file():
        print(f"bench: encoder.bert needs {file}; see --shared", file=sys.stderr)
        return
    job = runpy.run_path(str(file))
    name, size = ("MiniLM", job["MINILM"]) if bench.shrink else ("BERT-base", job["BASE"])
    weights = job["random_weights"](**size)
    with bench.cold_daemon() as daemon:
        daemon.gpucli("warm")
        job["load"](daemon.conn, weights, "f16")

        def first_call(shape: tuple[int, int]) -> float:
            ids, mask = job["inputs"](*shape)
            seconds, out = measure_once(lambda: job["embed"](daemon.conn, ids, mask))
            check("gpuc", out[:1], job["reference"](weights, ids[:1], mask[:1]), 0.03)
            print(f"    {shape[0]} x {shape[1]}: {duration_text(seconds)}")
            daemon.await_builds()
            return seconds

        first_s = first_call((1, 128))
        embed = partial(job["embed"], daemon.conn, *job["inputs"](1, 128))
        seconds = measure(embed)
        before = daemon.conn.stats()["kernel_launches"]
        embed()
        launches = daemon.conn.stats()["kernel_launches"] - before
        slowest_s = max(map(first_call, NEW_SHAPES))

    details = [f"{launches} launches", f"the first call of all, {duration_text(first_s)}"]
    result = Result(f"{name}, f16, 1 x 128", seconds, details=details)
    with optional(BARE):
        result.peers[BARE] = time_bare_launches(bench.build, bench.on_gpu, launches)
    yield result.expect_ratio(BARE, 1 / 1.3, "1.3x their time")
    work = f"{name}, the slowest first call at {len(NEW_SHAPES)} new lengths and batches"
    yield Result(work, slowest_s).expect_within(0.02)


@contextmanager
def on_two_cores() -> Iterator[None]:
    """A daemon that starts here has no core to spare, so its loop sleeps when it has no work."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:2])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


@case
def layers(bench: Bench) -> Iterator[Result]:
    random = np.random.default_rng(1)
    weights = random.standard_normal((LAYERS, WIDTH, WIDTH), np.float32) / np.float32(WIDTH)
    x = expected = random.standard_normal((8, WIDTH), np.float32)
    body = "\n".join(f"x = tanh(x @ w{layer} + b{layer}) + x" for layer in range(LAYERS))
    with on_two_cores(), bench.other_daemon() as daemon:
        for layer, w in enumerate(weights):
            daemon.conn.put(f"w{layer}", w)
            daemon.conn.put(f"b{layer}", w[0])
            expected = np.tanh(expected @ w + w[0]) + expected
        daemon.conn.run(f"fn net(x) {{\n{body}\nx\n}}")
        call = partial(daemon.conn.eval, "net(x)", x=x)
        for _ in range(3):
            check("gpuc", call(), expected, 1e-4)
        before = daemon.loop_seconds()
        for _ in range(CALLS):
            call()
        seconds = (daemon.loop_seconds() - before) / CALLS
    work = f"the loop thread's time for a function of {LAYERS} layers, seen before"
    yield Result(work, seconds).expect_within(0.2e-3)
