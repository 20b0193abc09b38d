"""Uploads and downloads, from ordinary memory and from a buffer shared with the daemon."""

import threading
from collections.abc import Callable, Iterator

import numpy as np

from daemons import Daemon
from harness import Bench, case, check, measure, measure_in_c, optional
from hints import HostArray
from results import Result

FULL_LENGTH = 2**28
MIB = 2**20
HOST_MEMORY_TARGET_BYTES = 256 * MIB


def make_data(bench: Bench) -> HostArray:
    return np.arange(bench.length(FULL_LENGTH), dtype=np.int32)


def time_torch(bench: Bench, data: HostArray, pinned: bool) -> list[dict[str, float]]:
    """PyTorch's times to upload and to download, between buffers that it reuses."""
    if bench.on_gpu and "PyTorch" in bench.peers:
        with optional("PyTorch"):
            peer = bench.peers["PyTorch"]
            host = peer.module.from_numpy(data)
            host, device = host.pin_memory() if pinned else host.clone(), host.cuda()
            copies = (lambda: device.copy_(host), lambda: host.copy_(device))
            name = "PyTorch pinned" if pinned else "PyTorch"
            return [{name: measure(copy, peer.wait)} for copy in copies]
    return [{}, {}]


def time_both_ways(bench: Bench, daemon: Daemon, shared: bool) -> Iterator[Result]:
    data = make_data(bench)
    memory = ("shared" if shared else "ordinary", str(data.size))
    upload = measure_in_c(daemon, "upload", *memory)
    download = measure_in_c(daemon, "download", *memory)  # which checks what both moved

    peers = time_torch(bench, data, pinned=shared)
    what = f"{data.nbytes // MIB} MiB, {'shared buffer' if shared else 'ordinary memory'}"
    for way, seconds, peer in zip(("upload", "download"), (upload, download), peers, strict=True):
        yield Result(f"{way} {what}", seconds, peer).with_rate(data.nbytes / 1e9, "GB/s")


@case
def shared_buffer(bench: Bench) -> Iterator[Result]:
    with bench.other_daemon() as daemon:  # takes the pinned buffer with it
        for result in time_both_ways(bench, daemon, shared=True):
            yield result.expect_ratio("PyTorch pinned", 0.9)


@case
def ordinary_memory(bench: Bench) -> Iterator[Result]:
    for result in time_both_ways(bench, bench.daemon, shared=False):
        yield result.expect_ratio("PyTorch", 3)


def peak_host_bytes(daemon: Daemon, work: Callable[[], None]) -> int:
    samples, done = [], threading.Event()

    def sample() -> None:
        while not done.wait(0.001):
            samples.append(daemon.resident_host_bytes())

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        work()
    finally:
        done.set()
        sampler.join()
    return max([*samples, daemon.resident_host_bytes()])


@case
def host_memory(bench: Bench) -> Iterator[Result]:
    data = make_data(bench)
    with bench.other_daemon() as daemon:  # one that has not yet set up its staging memory
        daemon.conn.put("x", data[:1])
        before = daemon.resident_host_bytes()
        added = peak_host_bytes(daemon, lambda: daemon.conn.put("x", data)) - before
        check("gpuc", daemon.conn.eval("x[-1]"), data[-1])
    work = f"daemon's host memory, uploading {data.nbytes // MIB} MiB"
    result = Result(work, details=[f"{added / MIB:+.0f} MiB"])
    yield result.expect(f"{HOST_MEMORY_TARGET_BYTES // MIB} MiB", added <= HOST_MEMORY_TARGET_BYTES)
