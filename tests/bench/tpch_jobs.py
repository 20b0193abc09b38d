"""The 22 TPC-H pipelines of jobs/tpch in --shared, and tpchgen-cli's Parquet files for them.

Some of those pipelines go round what the first release could not say. Each such part is replaced
with what the query's SQL asks for.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from daemons import Daemon
from harness import Bench

FULL_SCALE = 10
OTHER_SUPPLIER = 'on="l_orderkey", condition=left.l_suppkey != right.l_suppkey'
REPLACEMENTS = {
    "q02": {r"contains\(part": "ends_with(part"},
    "q06": {r">= 0\.05": ">= 0.06 - 0.01", r"<= 0\.07": "<= 0.06 + 0.01"},
    "q13": {r"\(contains\(orders.*\)\)": 'like(orders.o_comment, "%special%requests%")'},
    "q16": {r"contains\(supplier.*\)": 'like(supplier.s_comment, "%Customer%Complaints%")'},
    "q21": {
        r"let every.*\nlet tardy.*\n": "",
        r"j = join\(join\(j, every.*": (
            f'j = join(j, lineitem, how="semi", {OTHER_SUPPLIER})\n'
            f'j = join(j, late, how="anti", {OTHER_SUPPLIER})'
        ),
    },
    "q22": {
        r"where\(starts_with(?s:.*)null\)+\n": "substring(p, 1, 2)\n",
        r"not is_null\((.*)\)": r'isin(\1, ["13", "31", "23", "29", "30", "18", "17"])',
    },
}


def read_pipeline(path: Path) -> str:
    text = re.sub(r"(?m)^#.*\n", "", path.read_text())
    for pattern, replacement in REPLACEMENTS.get(path.stem, {}).items():
        text, count = re.subn(pattern, replacement, text)
        if count != 1:
            raise ValueError(f"{path} has {count} matches of {pattern}, not one")
    return text


def read_pipelines(bench: Bench) -> dict[str, str]:
    """By name. There are none, and it says why, if they or the generator are missing."""
    paths = sorted(bench.shared.glob("jobs/tpch/*.gpc"))
    if not paths or not shutil.which("tpchgen-cli"):
        print("bench: TPC-H needs jobs/tpch in --shared, and tpchgen-cli", file=sys.stderr)
        return {}
    return {path.stem: read_pipeline(path) for path in paths}


def scale_of(bench: Bench) -> float:
    return FULL_SCALE / (1 << bench.shrink)


@contextmanager
def generated_tables(bench: Bench) -> Iterator[Path]:
    """A folder with a Parquet file for each table."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["tpchgen-cli", "parquet", "-s", str(scale_of(bench)), "--output-dir", folder]
        subprocess.run(command, check=True)
        yield Path(folder)


def load_tables(daemon: Daemon, folder: Path) -> None:
    for file in folder.glob("*.parquet"):
        daemon.gpucli("put", file.stem, str(file))
