"""Usage: seeds.py GPUCD GPUCLI FOLDER. Makes a folder of seeds there for each fuzz target."""

import gzip
import io
import os
import re
import struct
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent

ARRAYS = ["reshape(arange(6), [2, 3])", "linspace(0, 1, 5)", "array([true, false])"]
TABLES = [
    'table(i=array([1, null, -3]), s=array(["a,b", null, "é"]), f=array([0.5, nan, 1e300]))',
    'table(d=date("2020-01-31") + arange(40), b=arange(40) % 3 == 0, u=zeros([40], dtype=u8))',
]
IMAGES = [f"cast(randint(0, 256, [9, 7, {n}], seed=1), u8)" for n in (1, 3)]
WRITTEN = {
    "csv": TABLES,
    "npy": ARRAYS,
    "png": IMAGES,
    "jpeg": IMAGES,
    "safetensors": ARRAYS,
}

CSV = [
    b'\xef\xbb\xbfa;b;c\r\n1,5;31.01.2020;"x\r\n""y"""\r\n2,5;01.02.2020;\r\n',
    b"when\tn\n2020-01-31T10:00:00.5Z\t1e3\n2020-02-01 00:00\tNA\n",
    "a,b\n1,é\n".encode("utf-16"),
    gzip.compress(b"a,b\n1,2\n", mtime=0),
]
OBJ = (
    b"mtllib m.mtl\nv 0 0 0\nv 2 0 0 1 0 0\nv 2 2 0\nv 1 .5 0\nv 0 2 0\nvt 0 1\nvn 0 0 1\n"
    b"usemtl red\ns 1\nf 1 2 3 4 5\nf 1/1/1 2/1/1 -1//1\n"
    b"\0newmtl red\nKd 1 0 0\nKs 1 1 1\nNs 9\nd 0.5\nillum 2\nmap_Kd -s 1 1 1 t.png\n"
)


def archive(members: list[bytes], method: int) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as opened:
        for index, member in enumerate(members):
            opened.writestr(zipfile.ZipInfo(f"a{index}.npy"), member, method)
    return file.getvalue()


def varint(number: int) -> bytes:
    return bytes([number & 127 | 128]) + varint(number >> 7) if number > 127 else bytes([number])


def field(tag: int, *parts: bytes | str) -> bytes:
    body = b"".join(part.encode() if isinstance(part, str) else part for part in parts)
    return varint(tag << 3 | 2) + varint(len(body)) + body


def number(tag: int, value: int) -> bytes:
    return varint(tag << 3) + varint(value)


def handle(tag: int, value: int) -> bytes:
    return varint(tag << 3 | 1) + struct.pack("=Q", value)


def frames(*messages: bytes) -> bytes:
    return b"".join(struct.pack("=II", len(message), 0) + message for message in messages)


def onnx_node(op_type: str, inputs: str, outputs: str, *attributes: bytes) -> bytes:
    """Each value's name is a letter. The tags are those of client/formats/onnx/onnx.proto."""
    names = [field(1, name) for name in inputs] + [field(2, name) for name in outputs]
    return b"".join([*names, field(4, op_type), *(field(5, each) for each in attributes)])


def onnx_graph(inputs: str, outputs: str, *nodes: bytes) -> bytes:
    names = [field(11, field(1, name)) for name in inputs]
    names += [field(12, field(1, name)) for name in outputs]
    return b"".join([*names, *(field(1, node) for node in nodes)])


def models() -> list[bytes]:
    """Exported ones; one with a loop, a branch and a function; one with weights in its own file."""
    opset = field(8, number(2, 18))
    arms = [
        field(1, name) + field(6, onnx_graph("", "r", onnx_node("F", "p", "r")))
        for name in ("then_branch", "else_branch")
    ]
    body = field(1, "body") + field(6, onnx_graph("icp", "cqp", onnx_node("If", "c", "q", *arms)))
    leaky = onnx_node("LeakyRelu", "a", "b", field(1, "alpha") + field(21, "slope"))
    function = field(25, field(1, "F"), field(4, "a"), field(5, "b"), field(7, leaky))
    loop = field(7, onnx_graph("nkx", "yz", onnx_node("Loop", "nkx", "yz", body)))
    place = field(13, field(1, "location"), field(2, "input")) + number(14, 1)
    weight = field(5, number(1, 3), number(1, 4), number(2, 1), field(8, "w"), place)
    product = field(7, weight, onnx_graph("x", "y", onnx_node("MatMul", "xw", "y")))
    exported = [path.read_bytes() for path in sorted(TESTS.glob("python/models/*-dynamo.onnx"))]
    return [*exported, opset + loop + function, opset + product]


def conversations() -> list[bytes]:
    """The tags are those of proto/gpuc.proto."""
    x = field(2, "x")
    define = field(3, field(3, "x = arange(9000); fn f(a) { a * 2 }"))
    call = field(3, field(2, "f"), field(4, handle(2, 1)), handle(6, 2), number(7, 1), number(9, 1))
    bound = field(4, field(1, "k"), number(3, 4))
    dictionary = number(5, 1) + number(6, 2)
    texts = field(2, field(1, "s"), number(2, 16), number(3, 2), number(4, 1), dictionary)
    contents = struct.pack("=ii8sqq8s", 0, 0, b"\1\0", 0, 2, b"hi")
    table = field(1, number(1, 1), texts, number(3, 1), field(4, contents))
    bools = field(1, field(2, number(2, 1), number(3, 64)))
    source = field(31, "fn g(a) { -a } fn m() { g(w) }")
    weights = field(2, field(1, "w"), number(2, 6), number(3, 8))
    model = field(1, number(1, 5), weights, number(3, 1), field(4, "12345678"), source)
    chunk, finish = field(8, number(2, 64), number(3, 1)), field(9)
    return [
        frames(define, field(13, handle(1, 1), x), call, handle(1, 1), field(12, handle(1, 2))),
        frames(field(6, table, field(2, x)), field(7, field(1, x), number(2, 1)), field(16)),
        frames(field(6, bools, field(2, handle(1, 1))), chunk, finish, field(14, handle(1, 1), x)),
        frames(field(6, model, field(2, x)), field(3, field(2, "x")), field(30, field(1, "x"))),
        frames(define, field(7, field(1, x)), chunk, finish, field(11, number(1, 1))),
        frames(field(4, field(1, "k + 1"), handle(2, 1)), field(3, handle(1, 1), bound), field(5)),
        frames(
            number(2, 1) + define, field(30, field(1, "x")), field(15, field(1, "x")), field(20)
        ),
        frames(
            define,
            field(13, handle(1, 1), x),
            field(18, handle(1, 1), handle(2, 2), field(3, "mock1")),
            field(3, field(3, "sum(x)"), number(11, 1), number(12, 1)),
        ),
        frames(field(17, field(1, "kernel void k() {}"), field(2, "A=1")), field(19), field(21)),
    ]


def pipelines() -> list[bytes]:
    """Every string in the tests that looks like a pipeline."""
    sources = [*TESTS.glob("integration/*.c"), *TESTS.glob("parity/cases/*.c")]
    found = set()
    for source in sources:
        joined = re.sub(r'"\s*\n\s*"', "", source.read_text())
        for text in re.findall(r'"((?:[^"\\\n]|\\.)*)"', joined):
            if re.search(r"\w\(|\w\[.*:| = |\b(if|while) .*\{", text) and not re.search(
                r"%\w", text
            ):
                found.add(text.replace('\\"', '"').replace("\\n", "\n").encode())
    return sorted(found)


def written_files(gpucd: str, gpucli: str) -> dict[str, list[bytes]]:
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        places = ("XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME")
        env = os.environ | dict.fromkeys(places, folder) | {"GPUC_SOCKET": f"{folder}/socket"}

        def run(*command: str) -> None:
            subprocess.run(command, env=env, check=True)

        def write(extension: str, text: str) -> bytes:
            path = Path(folder, f"seed.{extension}")
            run(gpucli, "eval", f"x = {text}")
            run(gpucli, "get", "x", "-o", str(path))
            return path.read_bytes()

        run(gpucd, "--device", "mock", "--detach")
        try:
            return {name: [write(name, text) for text in texts] for name, texts in WRITTEN.items()}
        finally:
            run(gpucli, "stop")


def main() -> None:
    gpucd, gpucli, folder = sys.argv[1:]
    seeds = written_files(gpucd, gpucli)
    seeds["csv"] += CSV
    seeds["npz"] = [
        archive(seeds["npy"], method) for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    ]
    seeds["obj"] = [OBJ]
    seeds["onnx"] = models()
    seeds["requests"] = conversations()
    seeds["language"] = pipelines()
    seeds["saved"] = [path.read_bytes() for path in sorted(TESTS.glob("fixtures/*/saved/*"))]
    for target, inputs in seeds.items():
        Path(folder, target).mkdir(parents=True, exist_ok=True)
        for index, data in enumerate(inputs):
            Path(folder, target, f"seed-{index}").write_bytes(data)


if __name__ == "__main__":
    main()
