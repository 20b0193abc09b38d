#!/usr/bin/env python3
"""Usage: replay.py GPUCD CONVERSATION. Replays recorded requests, and checks today's replies.

A conversation is JSON lines. The first has the daemon's --device. Each other has the bytes that the
released library sent, and the reply that the released daemon gave, if one was due. A reply must
have the recorded fields, and may have others. In it, "*" stands for anything but zero or empty, and
{"including": [...]} for a list that has those items in that order.
"""

import json
import mmap
import os
import re
import socket
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from fcntl import F_ADD_SEALS, F_SEAL_SHRINK, fcntl
from pathlib import Path
from typing import Any

SKIPPED = 77
SCHEMA = {
    name: {
        int(number): (field, kind, bool(repeated))
        for repeated, kind, field, number in re.findall(r"(repeated )?(\w+) (\w+) = (\d+);", body)
    }
    for name, body in re.findall(
        r"^message (\w+) \{(\}|.*?^\})",
        re.sub(r"//.*", "", Path(__file__).with_name("gpuc.proto").read_text()),
        re.MULTILINE | re.DOTALL,
    )
}


def varint(data: Iterator[int], first: int) -> int:
    return first if first < 0x80 else first - 0x80 + (varint(data, next(data)) << 7)


def wire_fields(message: bytes) -> Iterator[tuple[int, int | bytes]]:
    data = iter(message)
    for first in data:
        number, wire_type = divmod(varint(data, first), 8)
        if wire_type == 0:
            yield number, varint(data, next(data))
        else:
            size = varint(data, next(data)) if wire_type == 2 else {1: 8, 5: 4}[wire_type]
            yield number, bytes(next(data) for _ in range(size))


def field_values(kind: str, raw: int | bytes) -> list[Any]:
    if isinstance(raw, int):
        return [(raw >> 1) ^ -(raw & 1) if kind == "sint64" else raw]
    if kind in SCHEMA:
        return [decode(kind, raw)]
    if kind in ("string", "bytes"):
        return [raw.decode() if kind == "string" else raw.hex()]
    packed = iter(raw)
    return [varint(packed, first) for first in packed]


def decode(name: str, message: bytes) -> dict[str, Any]:
    """Reads a reply as a client with the released schema does: it skips unknown fields."""
    fields: dict[str, Any] = {
        field: [] if repeated else "" if kind in ("string", "bytes") else 0
        for field, kind, repeated in SCHEMA[name].values()
    }
    for number, raw in wire_fields(message):
        if number in SCHEMA[name]:
            field, kind, repeated = SCHEMA[name][number]
            values = field_values(kind, raw)
            fields[field] = fields[field] + values if repeated else values[-1]
    return fields


def matches(expected: Any, given: Any) -> bool:
    if expected == "*":
        return bool(given)
    if isinstance(expected, list):
        return len(expected) == len(given) and all(map(matches, expected, given))
    if not isinstance(expected, dict):
        return bool(expected == given)
    if "including" in expected:
        rest = iter(given)
        return all(any(matches(item, other) for other in rest) for item in expected["including"])
    return bool(given) and all(matches(value, given[field]) for field, value in expected.items())


def receive(link: socket.socket, size: int) -> bytes:
    data = b""
    while len(data) < size:
        if not (part := link.recv(size - len(data))):
            raise EOFError("the daemon closed the connection")
        data += part
    return data


def chunk_of(chunk: dict[str, int]) -> tuple[slice, bytes]:
    """A chunk's place in its region, and its bytes. Byte i of the one large array is i % 251."""
    start, size = chunk["offset"], chunk["size"]
    place = slice(chunk["region_offset"], chunk["region_offset"] + size)
    return place, bytes(i % 251 for i in range(start, start + size))


def replay(link: socket.socket, turn: dict[str, Any], regions: dict[int, mmap.mmap]) -> None:
    request = bytes.fromhex(turn["request"])
    if chunk := turn.get("upload"):
        place, contents = chunk_of(chunk)
        regions[chunk["region"]][place] = contents
    if region := turn.get("attach"):
        memory = os.memfd_create("region", os.MFD_ALLOW_SEALING)
        os.ftruncate(memory, region["size"])
        fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK)
        regions[region["id"]] = mmap.mmap(memory, region["size"])
        socket.send_fds(link, [request], [memory])
        os.close(memory)
    else:
        link.sendall(request)
    if "reply" in turn:
        size, n_descriptors = struct.unpack("=II", receive(link, 8))
        reply = decode("Reply", receive(link, size))
        if n_descriptors or not matches(turn["reply"], reply):
            sys.exit(f"the reply changed\nrecorded: {turn}\ntoday: {reply}")
    if chunk := turn.get("download"):
        place, contents = chunk_of(chunk)
        if regions[chunk["region"]][place] != contents:
            sys.exit(f"the shared memory has the wrong bytes after {turn}")


def connect(link: socket.socket, path: str, daemon: subprocess.Popen[bytes]) -> bool:
    while link.connect_ex(path) != 0:
        if daemon.poll() is not None:
            return False
        time.sleep(0.005)
    link.settimeout(120)
    return True


def main(gpucd: str, conversation: str) -> int:
    head, *turns = map(json.loads, Path(conversation).read_text().splitlines())
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, socket.socket(socket.AF_UNIX) as link:
        path = f"{folder}/socket"
        env = {name: value for name, value in os.environ.items() if not name.startswith("GPUC_")}
        env |= {f"XDG_{use}_HOME": folder for use in ("CACHE", "CONFIG", "STATE")}
        daemon = subprocess.Popen([gpucd, "--socket", path, "--device", head["device"]], env=env)
        try:
            if not connect(link, path, daemon):
                print(f"gpucd did not start with --device {head['device']}")
                return SKIPPED if head["device"] == "cpu" else 1
            regions: dict[int, mmap.mmap] = {}
            for turn in turns:
                replay(link, turn, regions)
            return daemon.wait(120)  # the last request is `stop`
        finally:
            daemon.terminate()
            daemon.wait()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
