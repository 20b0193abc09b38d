"""gpucd's flags, the keys of gpucd.conf, and its exit statuses."""

import os
import re
import subprocess
from pathlib import Path

import pytest


def space_settings():
    return {
        "device": "mock:3",
        "cpu-threads": "1",
        "memory-limit": "1.5GiB",
        "spill-limit": "10%",
        "host-limit": "512M",
        "save-limit": "64MB",
        "request-timeout": "100",
        "clear-memory": "no",
        "state-dir": f"{Path.cwd()}/state",
        "cache-dir": f"{Path.cwd()}/cache",
    }


def daemon_settings():
    return space_settings() | {
        "kernel-group": str(os.getgid()),
        "max-connections": "16",
        "max-spaces": "2",
        "engine-idle": "0",
        "idle-exit": "600",
        "stop-timeout": "20",
    }


def config_lines(settings):
    return "".join(f"{key} = {value}\n" for key, value in settings.items())


def assert_settings_hold(daemon, *flags):
    assert [each["limit_bytes"] for each in daemon.json("devices", *flags)] == [3 * 2**29] * 3
    daemon.run("put", "--save", "t", "-", *flags, input="a\n1\n")
    assert any(Path("state").iterdir())


def gpucd(daemon, *flags):
    """Runs a second gpucd to its end, in the private folders of the first."""
    output = Path("output")  # a detached daemon would hold a pipe open
    with output.open("w") as file:
        done = subprocess.run([os.environ["GPUCD"], *flags], env=daemon.environment, stdout=file)
    return done.returncode, output.read_text()


def test_flags(start_daemon):
    flags = [f"--{key}={value}" for key, value in daemon_settings().items()]
    assert_settings_hold(start_daemon(*flags, "--multi-user", "--space", "first"))


def test_keys(start_daemon):
    keys = config_lines(daemon_settings() | {"multi-user": "yes"})
    Path("gpucd.conf").write_text(f"# A comment\n; Another\n[daemon] ; And a third\n{keys}")
    assert_settings_hold(start_daemon("--config", "gpucd.conf"))


def test_keys_of_a_shared_space(start_daemon):
    keys = config_lines({"group": os.getgid(), "readers": os.getgid()} | space_settings())
    Path("gpucd.conf").write_text(f"[daemon]\ndevice = mock\n[space team]\n{keys}")
    assert_settings_hold(start_daemon("--config", "gpucd.conf"), "--space", "team")


def test_a_flag_wins_over_the_users_file(start_daemon):
    Path("gpuc").mkdir()
    Path("gpuc/gpucd.conf").write_text("[daemon]\ndevice = mock:3\nmemory-limit = 1M\n")
    flags = "--device", "mock", "--clear-memory"
    (device,) = start_daemon(*flags, XDG_CONFIG_HOME=str(Path.cwd())).json("devices")
    assert device["limit_bytes"] == 2**20


@pytest.mark.parametrize("as_key", [False, True])
def test_socket_and_detach(daemon, as_key):
    other = f"{daemon.socket}-2"
    Path("gpucd.conf").write_text(f"[daemon]\nsocket = {other}\n")
    flags = ["--config", "gpucd.conf"] if as_key else ["--socket", other]
    assert gpucd(daemon, *flags, "--device", "mock", "--detach")[0] == 0
    try:
        assert len(daemon.json("devices", "--socket", other)) == 1
    finally:
        daemon.run("stop", "--socket", other)


def test_exit_statuses(daemon):
    status, text = gpucd(daemon, "--version")
    assert status == 0
    assert re.match(r"gpucd \d+\.\d+", text)
    assert gpucd(daemon, "--help")[0] == 0
    assert gpucd(daemon, "--device", "mock")[0] == 1  # the socket is taken
    assert gpucd(daemon, "--no-such-option")[0] == 2
