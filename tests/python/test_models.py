"""Models from ONNX files: their answers against ONNX Runtime's, and their life as one value."""

import json
import re
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import numpy_helper, parser

import gpuc
from conftest import ROOT
from onnx_cases import call, node_cases, put_model, run_case

MODELS = Path(__file__).parent / "models"
SHAPES = {
    "resnet": [(1, 3, 16, 16), (2, 3, 9, 21)],
    "vit": [(1, 3, 16, 16), (3, 3, 16, 16)],
    "whisper": [(1, 8, 40), (2, 8, 40)],
    "bert": [(1, 5), (3, 17)],
}
EXPORTS = [f"{name}-{exporter}" for name in SHAPES for exporter in ("script", "dynamo")]
random = np.random.default_rng(1)


def floats(*shape):
    return random.standard_normal(shape, np.float32)


def model_of(text, opset=18, **weights):
    header = f'<ir_version: 10, opset_import: ["" : {opset}, "local" : 1, "other" : 1]>'
    model = parser.parse_model(header + text)
    model.graph.initializer.extend(numpy_helper.from_array(w, n) for n, w in weights.items())
    return model


def layer():
    text = "g (float[N, 4] x) => (float[N, 16] y) { p = MatMul(x, w) a = Add(p, b) y = Relu(a) }"
    return model_of(text, w=floats(4, 16), b=floats(16))


def put(conn, model, *options):
    ended = put_model(conn, "m", model, *options)
    assert ended.returncode == 0, ended.stderr.decode()


def refusal(conn, model, *options):
    ended = put_model(conn, "m", model, *options)
    assert ended.returncode in (1, 2) and "m" not in conn
    return ended.stderr.decode()


def assert_agrees(conn, model, *inputs, tolerance=1e-5):
    source = model.SerializeToString() if isinstance(model, onnx.ModelProto) else model
    session = onnxruntime.InferenceSession(source)
    names = [each.name for each in session.get_inputs()]
    wanted = session.run(None, dict(zip(names, map(np.asarray, inputs), strict=True)))
    for (got, _), expected in zip(call(conn, "m", inputs), wanted, strict=True):
        assert got.shape == expected.shape
        bound = tolerance * np.abs(expected.astype(float)).max(initial=1)
        np.testing.assert_allclose(got.astype(float), expected, rtol=0, atol=bound)


def inputs_of(export, shape):
    if not export.startswith("bert"):
        return [floats(*shape)]
    ids = random.integers(50, size=shape)
    return [ids, (np.arange(shape[1]) < 4 + ids[:, :1] % 9) * 1]


@pytest.mark.parametrize("export", EXPORTS)
@pytest.mark.parametrize(("dtype", "tolerance"), [("f32", 1e-5), ("f16", 0.02), ("bf16", 0.15)])
def test_what_pytorch_exports_agrees_at_several_sizes(oracle_conn, export, dtype, tolerance):
    path = MODELS / f"{export}.onnx"
    put(oracle_conn, path, "--dtype", dtype)
    for shape in SHAPES[export.split("-")[0]]:
        inputs = inputs_of(export, shape)
        assert_agrees(oracle_conn, path, *inputs, tolerance=tolerance)
    assert call(oracle_conn, "m", inputs)[0][1] == dtype


@pytest.mark.parametrize("export", EXPORTS)
def test_a_call_is_one_stage_and_is_replayed(conn, export):
    put(conn, MODELS / f"{export}.onnx", "--dtype", "f16")
    inputs = inputs_of(export, SHAPES[export.split("-")[0]][1])
    bindings = dict(zip(("x", "mask"), inputs, strict=False))
    text = f"m({', '.join(bindings)})"
    plan = conn.explain(text, **bindings)
    assert "stage 2" not in plan
    assert plan.count(". attention ") == (0 if export.startswith("resnet") else 2)
    first, _ = conn.eval(text, **bindings), conn.eval(text, **bindings)
    before = conn.stats()["replays"]
    np.testing.assert_array_equal(conn.eval(text, **bindings), first)
    assert conn.stats()["replays"] == before + 1


def test_a_sample_of_onnx_node_tests(conn):
    lacks = [run_case(conn, case) for _, case in sorted(node_cases().items())[::20]]
    assert lacks.count([]) > 0.7 * len(lacks)


def test_the_manual_lists_the_operators():
    table = (ROOT / "client/formats/onnx/operators.c").read_text()
    rows = set(re.findall(r'^    (?:\{"|REDUCE\()([A-Z]\w+)', table, re.MULTILINE))
    page = (ROOT / "docs/models.md").read_text()
    listed = page.partition("| Family |")[2].partition("\n\n")[0]
    names = " ".join(re.findall("`(.*)`", listed)).split()
    assert set(names) == rows | {"Constant", "Identity", "If", "Loop", "Scan"}


def test_tolist_waits_only_for_what_a_device_holds(conn):
    known = "zeros(tolist(concatenate([array([6]) // 2, [sum(arange(3))], array([7, 2])[[1]]])))"
    assert conn.eval(known).shape == (3, 3, 2) and "stage 2" not in conn.explain(known)
    for sizes in [2, 3], [2, 3], [2, 3], [4, 1]:
        assert conn.eval("zeros(tolist(n + 1))", n=np.array(sizes) - 1).shape == tuple(sizes)
    assert conn.eval("ones(1, f16) * tolist(x)", x=np.array(0.5)).dtype == np.float16
    for text, message in [
        ("[1, null]", "a null cannot"),
        ("ones([2, 2])", "a scalar or a vector"),
        ("arange(1025)", "up to 1024"),
        ("array([1, 2]) // array([1, 0])", "division by zero"),
    ]:
        with pytest.raises(gpuc.Error, match=message):
            conn.eval(f"tolist({text})")


def test_products_of_one_input_become_one(conn):
    model = model_of(
        """g (float[N, 4] x) => (float[N, 16] a, float[N, 9] b, float[N, 16] c, float[N, 16] d) {
            p = MatMul(x, wa) a = Add(ba, p) b = MatMul(x, wb) q = MatMul(x, wc) c = Add(q, bc)
            z = Relu(x) r = MatMul(z, wa) s = Add(r, bc) d = Add(s, p) }""",
        wa=floats(4, 16),
        wb=floats(4, 9),
        wc=floats(4, 16),
        ba=floats(16),
        bc=floats(16),
    )
    put(conn, model)
    assert_agrees(conn, model, floats(3, 4))
    plan = conn.explain("let a, b, c, d = m(x); a, b, c", x=floats(3, 4))
    assert plan.count("matmul") == 1 and "3 x 41 by 4" in plan


def test_a_repeated_node_is_computed_once_unless_it_is_random(conn):
    model = model_of(
        """g (float[N] x) => (float[N] a, float[N] b, float[N] c, float[N] d) <float two = {2}> {
            p = Mul(x, two) a = Softmax(p) q = Mul(x, two) b = Softmax(q)
            c = RandomNormalLike(x) d = RandomNormalLike(x) }"""
    )
    put(conn, model)
    a, b, c, d = conn.eval("m(x)", x=floats(9))
    assert (a == b).all() and (c != d).all()
    assert "(1 in, 1 out" in conn.explain("let a, b, c, d = m(x); a, b", x=floats(9))


def test_conversion_rounds_as_numpy_but_keeps_finite_weights_finite(conn):
    halves = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(np.float32)
    ties = (halves[:-1] + halves[1:]) / 2
    w = np.concatenate([ties, -np.nextafter(ties, 0), np.nextafter(ties, np.inf), halves])
    ends = np.float32([1e9, -3e38, np.inf, -np.inf, np.nan])
    model = model_of("g () => (float[N] y) { y = Identity(w) }", w=np.concatenate([w, ends]))
    put(conn, model, "--dtype", "f16")
    expected = np.concatenate([w, [65504, -65504], ends[2:]]).astype(np.float16)
    np.testing.assert_array_equal(conn.eval("m()"), expected, strict=True)


@pytest.mark.parametrize(("groups", "shape"), [(1, (4, 3, 2)), (3, (3, 1, 2))])
def test_a_convolutions_weight_keeps_its_meaning_elsewhere(conn, groups, shape):
    text = f"""g (float[1, 3, 6] x) => (float[1, F, 5] y, float[F, C, 2] z) {{
        y = Conv<group = {groups}>(x, w) z = Neg(w) }}"""
    model = model_of(text, w=floats(*shape))
    put(conn, model)
    assert_agrees(conn, model, floats(1, 3, 6))


def test_a_spelled_out_normalisation_does_not_overflow_f16(conn):
    model = model_of(
        """g (float[N, 8] x) => (float[N, 8] y, float[N, 8] z)
            <float two = {2}, float one = {1}, float e = {1e-12}> {
            m = ReduceMean<axes = [-1]>(x) d = Sub(x, m) p = Pow(d, two)
            v = ReduceMean<axes = [-1]>(p) w = Add(v, e) s = Sqrt(w) y = Div(d, s)
            q = Mul(x, x) u = ReduceMean<axes = [-1]>(q) t = Add(u, e) r = Sqrt(t)
            i = Div(one, r) z = Mul(x, i) }""",
        opset=11,
    )
    put(conn, model, "--dtype", "f16")
    assert_agrees(conn, model, 1000 * floats(2, 8), tolerance=0.005)


def test_shape_arithmetic_keeps_f32_in_a_converted_model(conn):
    model = model_of(
        """g (float[N] x) => (float[M] y) <float[1] c = {0.5}, int64[1] zero = {0}> {
            s = Shape(x) f = Cast<to = 1>(s) h = Mul(f, c) n = Cast<to = 7>(h)
            y = Slice(x, zero, n) }"""
    )
    put(conn, model, "--dtype", "f16")
    assert_agrees(conn, model, floats(70_002), tolerance=1e-3)


def test_inputs_go_by_order_or_name_and_are_checked(conn):
    put(
        conn, model_of('g (int64[N] "a.1", int64[2] if) => (int64[2] "0") { "0" = Sub("a.1", if) }')
    )
    assert conn.names()["m"].signature == "m(a_1: i64[?], if_: i64[2]) -> _0"
    assert conn.eval("m(if_=[1, 2], a_1=x)", x=np.int32([5, 5])).tolist() == [4, 3]
    with pytest.raises(gpuc.Error, match=r"'if_' must be i64\[2\], not i64\[3\]"):
        conn.eval("m([1], [1, 2, 3])")
    with pytest.raises(gpuc.Error, match=r"'a_1' must be i64\[\?\], not f32"):
        conn.eval("m(ones(2), [1, 2])")


def test_an_error_in_a_call_shows_the_node(conn):
    model = model_of("g (float[N] a, float[M] b) => (float[N] y) { y = Add(a, b) }")
    model.graph.node[0].name = "/block/add\n"
    put(conn, model)
    with pytest.raises(gpuc.Error, match=r"(?s)do not broadcast.*/block/add"):
        conn.eval("m(ones(2), ones(3))")


def test_a_model_is_one_value_that_no_name_can_change(conn, gpucli):
    model, x = layer(), floats(2, 4)
    put(conn, model)
    info = json.loads(gpucli("info", "m", "--json").stdout)
    assert (info["kind"], info["bytes"], info["device"]) == ("model", 4 * 80, "mock0")
    assert list(conn.names()) == ["m"]
    conn.run("w0 = 1; w1 = 2; f32 = 3\nfn relu(x) { x }\nfn Linear(a, b, c) { a }")
    assert_agrees(conn, model, x)
    np.testing.assert_array_equal(conn.call("m", x).get(), conn.eval("m(x)", x=x))
    with pytest.raises(gpuc.Error, match="'m' is a model, not an array"):
        conn.eval("m + 1")
    assert b"a model cannot be downloaded" in gpucli("get", "m").stderr
    conn.run("m = [1, 2]")
    assert conn.get("m").tolist() == [1, 2]


def test_python_loads_a_model_and_takes_its_outputs(conn, tmp_path):
    model = model_of("g (float[N] x) => (float[N] a, float[N] b) { a = Neg(x) b = Abs(x) }")
    onnx.save(model, tmp_path / "m.onnx")
    conn.load("m", tmp_path / "m.onnx", dtype="f16")
    a, b = conn.function("m", (gpuc.Array, gpuc.Array))(x=np.float32([1, -2]))
    np.testing.assert_array_equal((a + b).get(), np.float16([0, 4]), strict=True)


def test_a_replaced_model_is_not_replayed(conn):
    for model in layer(), model_of("g (float[N, 4] x) => (float[N, 4] y) { y = Neg(x) }"), layer():
        put(conn, model)
        for _ in range(3):
            assert_agrees(conn, model, floats(2, 4))


def test_a_model_has_a_gradient_with_respect_to_its_input(conn):
    model, x = layer(), floats(2, 4)
    w, b = map(numpy_helper.to_array, model.graph.initializer)
    put(conn, model)
    got = conn.eval("let z = x; grad(sum(m(z)), z)", x=x)
    np.testing.assert_allclose(got, (x @ w + b > 0) @ w.T, atol=1e-5)


MASKED = "g (float[70] x) => (float[70] y) { n = Neg(x) y = Where(keep, x, n) }"


@pytest.mark.parametrize(
    ("model", "x"),
    [
        (layer(), floats(2, 4)),
        (model_of(MASKED, keep=floats(70) > 0), floats(70)),
        (model_of("g (float[N] x) => (float[N] y) { y = Neg(x) }"), floats(3)),
    ],
    ids=["weights", "bools", "none"],
)
def test_a_saved_model_survives_a_restart(own_daemon, model, x):
    with own_daemon.connect() as conn:
        put(conn, model, "--save")
        described = conn.names()["m"]
    own_daemon.stop()
    own_daemon.start()
    with own_daemon.connect() as conn:
        assert conn.names()["m"] == described
        assert "stage 1" in conn.explain("m(x)", x=x)
        assert_agrees(conn, model, x)
        conn.remove("m")
        assert not conn.names() and conn.devices()[0].resident_bytes == 0


def test_local_functions_take_their_callers_attributes(conn):
    model = model_of(
        """g (float[N] x) => (float[N] y) { a = local.Twice<by = 0.5>(x) y = local.Leak(a) }
        <domain: "local", opset_import: ["" : 18, "local" : 1]>
        Twice <by> (v) => (r) { h = local.Leak<slope: float = @by>(v) r = Add(h, h) }
        <domain: "local", opset_import: ["" : 18]>
        Leak <slope: float = 0.25> (v) => (r) { r = LeakyRelu<alpha: float = @slope>(v) }"""
    )
    put(conn, model)
    assert conn.eval("m([-8.0, 3.0])").tolist() == [-2, 6]


LOOP = """g (int64 n, float[2] x) => (float[2] a, float[2] b, float[K, 2] all)
    <bool yes = {1}, float top = {40}> {
    a, b, all = Loop(n, yes, x, x) <body = step (int64 i, bool c, float[2] p, float[2] q)
        => (bool go, float[2] q2, float[2] s, float[2] seen) {
        f = Cast<to = 1>(i) big = ReduceMax<keepdims = 0>(q) go = Less(big, top)
        early = Less(f, big) q2 = Identity(q) seen = Identity(p)
        s = If(early) <then_branch = t () => (float[2] u) { u = Add(p, q) },
                       else_branch = e () => (float[2] v) { v = Sub(x, f) }> }> }"""


@pytest.mark.parametrize("n", [0, 1, 6, 1000])
def test_a_loop_carries_stacks_and_stops(conn, n):
    model = model_of(LOOP)
    put(conn, model)
    assert_agrees(conn, model, n, np.float32([1, 2]))


def test_a_recurrent_layer_heeds_lengths_in_both_directions(conn):
    model = model_of(
        """g (float[T, 3, 4] x, int32[3] n) => (float[T, 2, 3, 5] y, float[2, 3, 5] h) {
            y, h = LSTM<hidden_size = 5, direction = "bidirectional">(x, w, r, b, n) }""",
        w=floats(2, 20, 4),
        r=floats(2, 20, 5),
        b=floats(2, 40),
    )
    put(conn, model)
    assert_agrees(conn, model, floats(9, 3, 4), np.int32([9, 2, 5]))


def test_a_quantised_layer_agrees_and_is_not_converted(conn):
    model = model_of(
        """g (float[N, 20] x) => (float[N, 6] y) {
            q, s, z = DynamicQuantizeLinear(x) p = MatMulInteger(q, w, z, wz)
            f = Cast<to = 1>(p) y = Mul(f, s) }""",
        w=random.integers(0, 256, (20, 6), np.uint8),
        wz=random.integers(0, 256, 6, np.uint8),
    )
    assert "it is quantised" in refusal(conn, model, "--dtype", "f16")
    put(conn, model)
    assert_agrees(conn, model, floats(5, 20))


def test_all_that_is_lacking_is_listed_at_once(conn):
    model = model_of(
        """g (string[N] s, float[N] x) => (float[N] y) {
            a = other.Fused(x) b = Det(a) c = Det(b) d = Cast<to = 17>(c) e = Relu<leak = 1>(d)
            y = ScatterND<reduction = "mul">(e, e, e) }"""
    )
    assert refusal(conn, model).endswith(
        "it needs what gpuc lacks: the type string; other.Fused; Det; the type float8e4m3fn; "
        "Relu with leak; ScatterND with reduction=mul\n"
    )
    for opset in 6, 99:
        old = model_of("g (float[N] x) => (float[N] y) { y = Neg(x) }", opset)
        assert f"opset {opset} " in refusal(conn, old)


def test_a_damaged_file_stores_nothing(conn):
    whole = layer().SerializeToString()
    for size in range(1, len(whole) - 30, 37):
        assert "it is damaged" in refusal(conn, whole[:size])
    short, unmade, huge = layer(), layer(), layer()
    short.graph.initializer[0].raw_data = b"1234"
    unmade.graph.node[2].input[0] = "y"
    huge.graph.initializer[0].dims[:] = [2**40, 2**40]
    assert "'w' has 4 bytes where its shape needs 256" in refusal(conn, short)
    assert "'y' is used before anything makes it" in refusal(conn, unmade)
    assert "impossible shape" in refusal(conn, huge)
    assert "--dtype takes" in refusal(conn, whole, "--dtype", "i8")


def field(number, contents):
    size, prefix = len(contents), bytearray([number << 3 | 2])
    while size > 127:
        prefix.append(size & 127 | 128)
        size >>= 7
    return bytes([*prefix, size]) + contents


def test_deep_and_explosive_files_are_refused(conn):
    shell = model_of("g (bool c) => (bool y) { }").SerializeToString()
    graph = b""
    for _ in range(3000):
        branch = field(5, field(1, b"then_branch") + field(6, graph))
        node = field(1, b"c") + field(2, b"y") + field(4, b"If") + branch
        graph = field(1, node) + field(12, field(1, b"y"))
    assert "nest more than 32 deep" in refusal(conn, shell + field(7, field(1, node)))

    def with_functions(bodies):
        head = '<domain: "local", opset_import: ["" : 18, "local" : 1]>'
        texts = [f"{head} F{i} (a) => (c) {{ {body} }}" for i, body in enumerate(bodies)]
        return model_of("g (float x) => (float y) { y = local.F0(x) }" + "".join(texts))

    doubling = [f"b = local.F{i + 1}(a) c = local.F{i + 1}(b)" for i in range(28)]
    assert "nest more than" in refusal(conn, with_functions(["c = local.F0(a)"]))
    assert "too many nodes" in refusal(conn, with_functions([*doubling, "c = Neg(a)"]))
    assert "far more memory" in refusal(conn, with_functions([*doubling, "c = Identity(a)"]))


def test_external_weights_stay_in_the_models_folder(conn, tmp_path):
    model, folder = layer(), tmp_path / "model"
    folder.mkdir()
    path = folder / "m.onnx"
    split = onnx.ModelProto.FromString(model.SerializeToString())
    onnx.save(split, path, save_as_external_data=True, location="weights", size_threshold=0)
    outside = tmp_path / "outside"
    outside.write_bytes((folder / "weights").read_bytes())
    (folder / "link").symlink_to(outside)
    (folder / "short").write_bytes(b"1234")
    stored = onnx.load(path, load_external_data=False)

    def refusal_of(location):
        stored.graph.initializer[0].external_data[0].value = location
        (folder / "bad.onnx").write_bytes(stored.SerializeToString())
        return refusal(conn, folder / "bad.onnx")

    for location in "../outside", str(outside), "link", "a/../../outside":
        assert "outside its folder" in refusal_of(location)
    assert "too short" in refusal_of("short")
    assert "No such file" in refusal_of("absent")
    assert "give its path" in refusal(conn, path.read_bytes())

    cache = tmp_path / "snapshot"  # as Hugging Face's cache has them
    cache.mkdir()
    for name in "m.onnx", "weights":
        (cache / name).symlink_to(folder / name)
    for each in path, cache / "m.onnx":
        put(conn, each)
        assert_agrees(conn, model, floats(2, 4))
