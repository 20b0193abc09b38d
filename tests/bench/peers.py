"""The array libraries that gpuc is timed against, each behind the same few operations."""

import importlib
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from hints import HostArray


@dataclass(frozen=True)
class Peer:
    name: str
    version: str
    module: Any  # has NumPy's names for most things
    upload: Callable[[HostArray], Any]
    download: Callable[[Any], HostArray]
    wait: Callable[[], object]
    free_memory: Callable[[], object]


def _nothing() -> None:
    pass


def _numpy() -> Peer:
    return Peer("NumPy", np.__version__, np, np.asarray, np.asarray, _nothing, _nothing)


def _torch_on_cpu() -> Peer:
    torch = importlib.import_module("torch")
    return Peer(
        "PyTorch", torch.__version__, torch, torch.from_numpy, np.asarray, _nothing, _nothing
    )


def _torch_on_gpu() -> Peer:
    torch = importlib.import_module("torch")
    torch.cuda.init()
    return Peer(
        "PyTorch",
        torch.__version__,
        torch,
        upload=lambda array: torch.from_numpy(array).cuda(),
        download=lambda tensor: np.asarray(tensor.cpu()),
        wait=torch.cuda.synchronize,
        free_memory=torch.cuda.empty_cache,
    )


def _cupy() -> Peer:
    cupy = importlib.import_module("cupy")
    cupy.cuda.runtime.deviceSynchronize()
    return Peer(
        "CuPy",
        cupy.__version__,
        cupy,
        upload=cupy.asarray,
        download=cupy.asnumpy,
        wait=cupy.cuda.runtime.deviceSynchronize,
        free_memory=cupy.get_default_memory_pool().free_all_blocks,
    )


def load_peers(on_gpu: bool) -> dict[str, Peer]:
    """Those that are installed and work on the same kind of device as gpuc."""
    peers = {}
    for load in (_torch_on_gpu, _cupy) if on_gpu else (_numpy, _torch_on_cpu):
        try:
            peer = load()
            peers[peer.name] = peer
        except ModuleNotFoundError:
            pass
        except Exception as error:  # each library has its own ways to lack a GPU
            print(f"bench: leaving out a peer: {error}", file=sys.stderr)
    return peers


def card_used_bytes() -> int:
    """By all processes, with their drivers' contexts; 0 without an NVIDIA card."""
    query = "nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"
    if not shutil.which(query[0]):
        return 0
    return int(subprocess.check_output(query).split()[0]) << 20
