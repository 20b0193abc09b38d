"""Finds the built programs, and runs daemons that are private to the benchmark."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from library import Connection, GpucError

START_TIMEOUT_S = 30
STOP_TIMEOUT_S = 5


def find_file(folder: Path, pattern: str) -> Path:
    for path in sorted(folder.rglob(pattern), key=lambda path: len(path.parts)):
        if path.is_file():
            return path.resolve()
    raise FileNotFoundError(f"there is no {pattern} under {folder}")


@dataclass(frozen=True)
class Build:
    """Either folder is searched with its subfolders, so a build tree serves as both."""

    bin_dir: Path
    lib_dir: Path

    def program(self, name: str) -> Path:
        return find_file(self.bin_dir, name)

    def library(self) -> Path:
        return find_file(self.lib_dir, "libgpuc.so*")


class Daemon:
    def __init__(self, build: Build, *flags: str) -> None:
        self._library = build.library()
        self._folder = tempfile.TemporaryDirectory(prefix="gpuc-bench-", dir="/tmp")
        self._socket = Path(self._folder.name, "socket")
        self._log = Path(self._folder.name, "log")
        library_path = [str(self._library.parent), os.environ.get("LD_LIBRARY_PATH")]
        self.environment = os.environ | {
            "GPUC_SOCKET": str(self._socket),
            "XDG_STATE_HOME": self._folder.name,
            "LD_LIBRARY_PATH": ":".join(filter(None, library_path)),
        }
        command = [str(build.program("gpucd")), "--socket", str(self._socket), *flags]
        with self._log.open("w") as log:
            self._process = subprocess.Popen(command, env=self.environment, stderr=log)
        try:
            self.gpuc = self._connect()
            self.device = self.gpuc.devices()[0]
        except BaseException:
            self.kill()
            raise

    def _connect(self) -> Connection:
        deadline = time.monotonic() + START_TIMEOUT_S
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(GpucError):
                return Connection(self._library, self._socket)
            time.sleep(0.01)
        raise GpucError(f"gpucd did not start: {self.log_tail()}")

    def log_tail(self) -> str:
        return self._log.read_text(errors="replace")[-1000:].strip()

    def _add_up(self, file_name: str, read: Callable[[str], int]) -> int:
        """A figure from /proc, over the daemon and any processes that it started."""
        pids, total = [self._process.pid], 0
        while pids:
            process = Path("/proc", str(pids.pop()))
            with suppress(OSError):  # a compiler's helper may have just ended
                total += read((process / file_name).read_text())
                for children in process.glob("task/*/children"):
                    pids += map(int, children.read_text().split())
        return total

    def resident_host_bytes(self) -> int:
        pages = self._add_up("statm", lambda text: int(text.split()[1]))
        return pages * os.sysconf("SC_PAGE_SIZE")

    def cpu_seconds(self) -> float:
        def user_and_system(text: str) -> int:
            return sum(map(int, text.rpartition(")")[2].split()[11:13]))

        return self._add_up("stat", user_and_system) / os.sysconf("SC_CLK_TCK")

    def kill(self) -> None:
        """May be called from any thread. It makes a blocked call on the connection fail."""
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self.gpuc.close()
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(STOP_TIMEOUT_S)
        self.kill()
        self._folder.cleanup()
