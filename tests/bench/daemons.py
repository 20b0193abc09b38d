"""Finds the built programs, and runs daemons that are private to the benchmark."""

import ctypes
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hints import Connection

START_TIMEOUT_S = 30
STOP_TIMEOUT_S = 5


def find_file(folder: Path, pattern: str) -> Path:
    for path in sorted(folder.rglob(pattern), key=lambda path: len(path.parts)):
        if path.is_file():
            return path.resolve()
    raise FileNotFoundError(f"there is no {pattern} under {folder}")


@dataclass(frozen=True)
class Build:
    """Programs and libraries are sought in subfolders too, so a build tree serves for all."""

    bin_dir: Path
    lib_dir: Path
    package_dir: Path  # holds gpuc/
    timer_dir: Path

    def program(self, name: str) -> Path:
        return find_file(self.bin_dir, name)

    def timer(self, name: str) -> Path:
        """One of the benchmark's own C programs. It runs on this build's library."""
        return find_file(self.timer_dir, name)

    def library(self) -> Path:
        return find_file(self.lib_dir, "libgpuc.so*")

    def flags(self) -> list[str]:
        """The options that choose this build."""
        return [f"--{name.replace('_', '-')}={folder}" for name, folder in vars(self).items()]

    def activate(self) -> None:
        """From here on, this process and its children use this build's package and library."""
        if not (self.package_dir / "gpuc/__init__.py").is_file():
            raise FileNotFoundError(f"there is no gpuc package in {self.package_dir}")
        extension, library = find_file(self.lib_dir, "_gpuc.abi3.so"), self.library()
        sys.path[1:1] = [str(self.package_dir.resolve()), str(extension.parent)]
        library_path = [str(library.parent), os.environ.get("LD_LIBRARY_PATH")]
        os.environ["LD_LIBRARY_PATH"] = ":".join(filter(None, library_path))
        ctypes.CDLL(str(library))  # the loader read LD_LIBRARY_PATH when this process started


class Daemon:
    def __init__(self, build: Build, *flags: str) -> None:
        self.build = build
        self._folder = tempfile.TemporaryDirectory(prefix="gpuc-bench-", dir="/tmp")
        self._socket = Path(self._folder.name, "socket")
        self._log = Path(self._folder.name, "log")
        self.environment = os.environ | {
            # A new interpreter, such as the one that reads Parquet, finds what this one has.
            "GPUC_PYTHON": sys.executable,
            "PYTHONPATH": os.pathsep.join(sys.path[1:]),
            "GPUC_SOCKET": str(self._socket),
            "XDG_STATE_HOME": self._folder.name,
        }
        flags = ("--compile=wait", *flags)
        command = [str(build.program("gpucd")), "--socket", str(self._socket), *flags]
        with self._log.open("w") as log:
            self._process = subprocess.Popen(command, env=self.environment, stderr=log)
        try:
            self.conn = self.connect()
            self.device = self.conn.devices()[0]
        except BaseException:
            self.kill()
            raise

    def connect(self) -> Connection:
        import gpuc

        deadline = time.monotonic() + START_TIMEOUT_S
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(gpuc.Error):
                return gpuc.connect(self._socket, start=False)
            time.sleep(0.01)
        raise ConnectionError(f"gpucd did not start: {self.log_tail()}")

    def gpucli(self, *arguments: str) -> None:
        command = [str(self.build.program("gpucli")), *arguments]
        ended = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        if ended.returncode != 0:
            raise RuntimeError(ended.stderr.strip())

    def await_builds(self) -> None:
        while self.conn.stats()["builds_waiting"]:
            time.sleep(0.05)

    def remove_all(self) -> None:
        if names := self.conn.names():
            self.conn.remove(*names)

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

    def loop_seconds(self) -> float:
        """The processor time of each process's first thread, which in an engine is the loop's."""
        return self._add_up("schedstat", lambda text: int(text.split()[0])) / 1e9

    def kill(self) -> None:
        """May be called from any thread. It makes a blocked call on the connection fail."""
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self.conn.close()
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(STOP_TIMEOUT_S)
        self.kill()
        self._folder.cleanup()
