"""Fails on an include that points up the daemon's layers, and on a struct tag with two meanings.

The layers are the rows of the first table in docs/internals/architecture.md, highest first, so
that the page cannot drift from the code. A kernel and its NVIDIA variant may define the same tag.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DAEMON = ROOT / "daemon"
ARCHITECTURE = ROOT / "docs/internals/architecture.md"
INCLUDE = re.compile(r'^#include "(\.\./|\w+/)?([^"]*)"', re.MULTILINE)
TAG = re.compile(r"\b(?:struct|union|enum) (\w+) \{")


def sources(*folders: str) -> Iterator[Path]:
    for folder in folders:
        paths = (ROOT / folder).rglob("*")
        yield from sorted(path for path in paths if path.suffix in (".c", ".h", ".cl"))


def upward_includes() -> Iterator[str]:
    layers = re.findall(r"^\| `daemon/(\w+)/` \|", ARCHITECTURE.read_text(), re.MULTILINE)
    folders = {path.relative_to(DAEMON).parts[0] for path in sources("daemon")}
    if unlisted := folders ^ set(layers):
        yield f"{ARCHITECTURE.name} and daemon/ disagree about {', '.join(sorted(unlisted))}"
        return
    for path in sources("daemon"):
        own = path.relative_to(DAEMON).parts[0]
        barred = {"../", "client/", "daemon/", *(f"{up}/" for up in layers[: layers.index(own)])}
        if own == "ir":
            barred |= {"store/", "lang/"}
        for folder, rest in INCLUDE.findall(path.read_text()):
            if folder in barred:
                yield f"{path.relative_to(ROOT)} may not include {folder}{rest}"


def repeated_tags() -> Iterator[str]:
    homes: defaultdict[str, set[str]] = defaultdict(set)
    for path in sources("client", "daemon", "kernels", "proto"):
        for tag in TAG.findall(path.read_text()):
            homes[tag].add(str(path.relative_to(ROOT)).replace("_nvidia", ""))
    for tag, paths in sorted(homes.items()):
        if len(paths) > 1:
            yield f"the tag '{tag}' is defined in {' and '.join(sorted(paths))}"


def main() -> int:
    faults = [*upward_includes(), *repeated_tags()]
    for fault in faults:
        print(f"check_structure: {fault}", file=sys.stderr)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
