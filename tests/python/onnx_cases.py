"""Loading and calling models, and running the tests of operators that the onnx package makes."""

import functools
import os
import re
import subprocess
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import onnx
from onnx.backend.test.loader import load_model_tests

from gpuc import Connection

GPUCLI = f"{os.environ['GPUC_BUILD']}/client/cli/gpucli"
LACKS = "it needs what gpuc lacks: "
TYPES_AND_KINDS = re.compile(r"the type \w+|(sequences|optional values) as inputs or outputs")
# The expected values come from NumPy's random numbers.
RANDOM = re.compile(r"test_bernoulli.*_expanded")


@functools.cache
def node_cases() -> dict[str, Any]:
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        return {case.name: case for case in load_model_tests(kind="node")}


def put_model(
    conn: Connection, name: str, model: Any, *options: str
) -> subprocess.CompletedProcess[bytes]:
    """`model` is a path, a ModelProto or the bytes of one."""
    if isinstance(model, onnx.ModelProto):
        model = model.SerializeToString()
    source, contents = (
        (["-", "--format", "onnx"], model) if type(model) is bytes else ([model], b"")
    )
    command = [GPUCLI, "--socket", conn.socket, "put", name, *source, *options]
    return subprocess.run(command, input=contents, capture_output=True)


def operators_of(graph: Any) -> Iterator[str]:
    for node in graph.node:
        yield f"{node.domain}.{node.op_type}".lstrip(".")
        for attribute in node.attribute:
            yield from operators_of(attribute.g)


def as_array(value: Any) -> Any:
    is_proto = isinstance(value, onnx.TensorProto)
    return onnx.numpy_helper.to_array(value) if is_proto else np.asarray(value)


def call(conn: Connection, name: str, inputs: Sequence[Any]) -> list[tuple[Any, str]]:
    """The model's outputs, and their types."""
    bindings = {f"x{i}": as_array(value) for i, value in enumerate(inputs)}
    results = conn.run(f"{name}({', '.join(bindings)})", **bindings)
    results = results if isinstance(results, tuple) else (results,)
    return [(np.asarray(conn.eval("y", y=y)), conn.eval("dtype(y)", y=y)) for y in results]


def assert_matches(got: Any, type_name: str, expected: Any, case: Any) -> None:
    kinds = {"bool": "bool", "bfloat16": "bf16"}
    dtype = expected.dtype
    assert type_name == kinds.get(dtype.name, f"{dtype.kind}{8 * dtype.itemsize}")
    assert got.shape == expected.shape
    if RANDOM.fullmatch(case.name):
        assert np.isin(got, [0, 1]).all()
    elif dtype.kind in "biu":
        np.testing.assert_array_equal(got, expected)
    else:
        # Two units in the last place, as ONNX's runner allows for bf16.
        rtol = max(case.rtol, {"bf16": 2**-6, "f16": 2**-9}.get(type_name, 0))
        np.testing.assert_allclose(
            got.astype(np.float64), expected.astype(np.float64), rtol, case.atol
        )


def run_case(conn: Connection, case: Any) -> list[str]:
    """Gives what gpuc lacks for it, after checking that the model has that; or else checks it."""
    ended = put_model(conn, "m", case.model)
    if ended.returncode != 0:
        message = ended.stderr.decode().strip()
        assert LACKS in message
        lacks = message.partition(LACKS)[2].split("; ")
        used = {*operators_of(case.model.graph), "opset"}
        assert all(TYPES_AND_KINDS.fullmatch(lack) or lack.split()[0] in used for lack in lacks)
        return lacks
    for inputs, outputs in case.data_sets:
        for (got, type_name), expected in zip(call(conn, "m", inputs), outputs, strict=True):
            assert_matches(got, type_name, as_array(expected), case)
    return []
