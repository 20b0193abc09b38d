"""All of ONNX's node tests, and a published model against ONNX Runtime."""

import numpy as np
import onnxruntime
import pytest
from huggingface_hub import hf_hub_download

from conftest import Daemon
from onnx_cases import node_cases, put_model, run_case

LEAST_PASSED = 1800
passed = {}


@pytest.fixture(scope="module")
def real_conn():
    with Daemon("--device", "cpu", "--compile=background") as daemon, daemon.connect() as conn:
        yield conn


@pytest.mark.parametrize("name", node_cases())
def test_a_node_test_passes_or_is_refused_by_name(oracle_conn, name):
    passed[name] = not run_case(oracle_conn, node_cases()[name])


def test_enough_node_tests_pass():
    if len(passed) < len(node_cases()):
        pytest.skip("some did not run, or failed")
    assert sum(passed.values()) >= LEAST_PASSED


@pytest.mark.parametrize(
    ("file", "options", "tolerance"),
    [("model", [], 1e-4), ("model", ["--dtype", "f16"], 0.03), ("model_quantized", [], 0.3)],
    ids=["f32", "f16", "quantised"],
)
def test_minilm_agrees_with_onnx_runtime(real_conn, file, options, tolerance):
    path = hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{file}.onnx")
    put_model(real_conn, "embed", path, *options).check_returncode()
    session = onnxruntime.InferenceSession(path)
    random = np.random.default_rng(1)
    for batch, length in (1, 5), (3, 16), (2, 45):
        ids = random.integers(1000, 20000, (batch, length))
        mask = np.arange(length) < random.integers(3, length + 1, (batch, 1))
        inputs = {"input_ids": ids, "attention_mask": mask * 1, "token_type_ids": ids % 2}
        got = real_conn.eval(f"embed({', '.join(inputs)})", **inputs)
        np.testing.assert_allclose(got, session.run(None, inputs)[0], atol=tolerance, rtol=0)
