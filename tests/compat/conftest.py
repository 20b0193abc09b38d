"""Private daemons for the tests in cli/ and python/, which share no code with the other tests.

$GPUCD and $GPUCLI are the programs under test: meson sets them, and they may be a release's.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pytest


class Daemon:
    def __init__(self, folder, flags, environment):
        self.socket = f"{folder}/socket"
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("GPUC_")}
        private = {f"XDG_{kind}_HOME": folder for kind in ("STATE", "CONFIG", "CACHE")}
        ours = {"GPUC_SOCKET": self.socket, "GPUC_PYTHON": sys.executable}
        self.environment = inherited | private | ours | environment
        self.flags = flags

    def start(self):
        self.process = subprocess.Popen([os.environ["GPUCD"], *self.flags], env=self.environment)
        while not self.is_listening():
            status = self.process.poll()
            assert status is None, f"gpucd exited with status {status}"
            time.sleep(0.01)
        self.run("devices")  # it listens before its devices are open

    def is_listening(self):
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(self.socket) == 0

    def stop(self):
        self.process.terminate()
        assert self.process.wait() == 0

    def run(self, *arguments, input="", status=0, **environment):
        """Runs gpucli, checks its exit status, and returns the bytes of its standard output."""
        done = subprocess.run(
            [os.environ["GPUCLI"], *arguments],
            input=input.encode() if isinstance(input, str) else input,
            env=self.environment | environment,
            capture_output=True,
        )
        assert done.returncode == status, done.stderr.decode(errors="replace")
        return done.stdout

    def text(self, *arguments, **options):
        return self.run(*arguments, **options).decode()

    def json(self, *arguments, **options):
        return json.loads(self.run("--json", *arguments, **options))


@pytest.fixture
def start_daemon(tmp_path, monkeypatch):
    """Starts gpucd with these flags and variables. The test runs in an empty folder."""
    monkeypatch.chdir(tmp_path)
    with ExitStack() as stack:

        def start(*flags, **environment):
            # pytest's own folders can be too long for a socket's path.
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="gpuc-", dir="/tmp"))
            daemon = Daemon(folder, flags, environment)
            daemon.start()
            stack.callback(daemon.stop)
            return daemon

        yield start


@pytest.fixture
def daemon(start_daemon):
    return start_daemon("--device", "mock:2")


@pytest.fixture
def start_cpu_daemon(start_daemon):
    """For kernels and tuning values, which the mock does not have."""
    if os.environ.get("GPUC_HAS_OPENCL") == "no":
        pytest.skip("this build has no OpenCL")
    if not any(Path("/etc/OpenCL/vendors").glob("*pocl*.icd")):
        pytest.skip("there is no OpenCL driver for the CPU")
    return lambda **environment: start_daemon("--device", "cpu", **environment)
