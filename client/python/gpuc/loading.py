"""Loads files by running `gpucli put`, which has every reader."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import _gpuc
from gpuc import notes
from gpuc.errors import Error, raise_status
from gpuc.flags import flags_of

NOTE_START = "gpucli: note: "


def put(name: str, paths: Sequence[str], options: Mapping[str, object]) -> dict[str, Any]:
    """Gives what `gpucli put --json` answers. Each of its notes is a DataWarning."""
    environment = dict(os.environ)
    if not environment.get("GPUC_PYTHON"):
        module_path = os.pathsep.join(filter(None, sys.path))
        environment |= {"GPUC_PYTHON": sys.executable, "PYTHONPATH": module_path}
    operands = [f"./{path}" if path == "-" else path for path in paths]
    ended = subprocess.run(
        [_find_gpucli(), "put", "--json", *flags_of(options), "--", name, *operands],
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    messages = ended.stderr.decode(errors="replace")
    if not ended.stdout:
        raise Error(f"gpucli ended with status {ended.returncode}: {messages}", "internal")
    answer: dict[str, Any] = json.loads(ended.stdout)
    if error := answer.get("error"):
        if error["status"] == "usage":
            raise ValueError(error["message"])
        raise_status(error["status"], error["message"].encode(errors="replace"))
    for line in messages.splitlines():
        if line.startswith(NOTE_START):
            notes.warn(line.removeprefix(NOTE_START))
    return answer


def _find_gpucli() -> str:
    """The one that came with this package: in a build tree, a `pip install --target` folder, or
    the environment's or user's programs. Failing those, the one on PATH."""
    beside = Path(_gpuc.__file__).parent
    folders = [f"{beside}/../cli", f"{beside}/bin", f"{beside}/../../../bin"]
    folders += [sysconfig.get_path("scripts"), *os.get_exec_path()]
    if found := shutil.which("gpucli", path=os.pathsep.join(folders)):
        return found
    raise Error("loading a file needs gpucli, which is not installed or not on PATH", "unsupported")
