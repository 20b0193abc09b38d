"""Daemons that are private to the tests. $GPUC_BUILD is the build that they use."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import gpuc

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GPUC_BUILD", ROOT / "build"))
DATA = Path(os.environ.get("GPUC_TEST_DATA", ROOT.parent / "shared/data"))
NO_DATA = "no public data at"

settings.register_profile(
    "seeded",
    derandomize="GPUC_EXAMPLES" not in os.environ,
    max_examples=int(os.environ.get("GPUC_EXAMPLES", 50)),
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def public_files(pattern):
    """A test's parameters: the public data's files that match, or else one that skips it."""
    absent = pytest.mark.skip(reason=f"{NO_DATA} {DATA / pattern}")
    return sorted(DATA.glob(pattern)) or [pytest.param(None, marks=absent, id="absent")]


def pytest_terminal_summary(terminalreporter):
    """Reports each such skip as the C tests do, for count.py."""
    for report in terminalreporter.stats.get("skipped", []):
        *_, reason = report.longrepr
        if NO_DATA in reason:
            terminalreporter.write_line(f"SKIP {report.nodeid}: {reason.removeprefix('Skipped: ')}")


class Daemon:
    def __init__(self, *flags):
        # pytest's own folders can be too long for a socket's path.
        self._folder = tempfile.TemporaryDirectory(prefix="gpuc-test-", dir="/tmp")
        self.socket = f"{self._folder.name}/socket"
        self.environment = os.environ | {
            "GPUC_SOCKET": self.socket,
            "XDG_STATE_HOME": self._folder.name,
            "XDG_CONFIG_HOME": self._folder.name,
            "GPUC_BUILD_IN": "thread",
        }
        flags = ("--compile=wait", *flags)
        self._command = [BUILD / "daemon/server/gpucd", "--socket", self.socket, *flags]
        self.start()

    def start(self):
        self.process = subprocess.Popen(self._command, env=self.environment)
        while True:
            try:
                return self.connect().close()
            except gpuc.NoDaemonError:
                assert self.process.poll() is None, "gpucd did not start"
                time.sleep(0.01)

    def stop(self):
        self.process.terminate()
        return self.process.wait()

    def connect(self, **options):
        return gpuc.connect(self.socket, **options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        status = self.stop()
        self._folder.cleanup()
        assert status == 0


@pytest.fixture(scope="session")
def daemon():
    with Daemon("--device", "mock:2") as daemon:
        yield daemon


@pytest.fixture
def own_daemon():
    """For a test that counts what the daemon holds, or ends it."""
    with Daemon("--device", "mock") as daemon:
        yield daemon


@pytest.fixture
def conn(daemon):
    with daemon.connect() as conn:
        yield conn
        conn.remove(*conn.names())


@pytest.fixture(scope="session")
def oracle_conn():
    """For comparisons with other engines. GPUC_ORACLE_DEVICE=cpu or gpu tests a real device."""
    device = os.environ.get("GPUC_ORACLE_DEVICE", "mock")
    with Daemon("--device", device) as daemon, daemon.connect() as conn:
        yield conn


@pytest.fixture
def gpucli(daemon, conn):
    def run(*arguments, input=b"", **environment):
        command = [BUILD / "client/cli/gpucli", *arguments]
        environment = daemon.environment | {"GPUC_PYTHON": sys.executable} | environment
        return subprocess.run(command, input=input, env=environment, capture_output=True)

    return run
