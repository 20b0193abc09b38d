/* A model as a value: uploaded from C, and read from ONNX by gpucli. The Python tests compare the
 * answers of models with ONNX Runtime's. */
#include "session.h"

static gpuc_status put_model(const char *source)
{
    static const float scales[] = {2, 3};
    static const uint8_t keeps[] = {7, 0};
    const gpuc_array weights[] = {{"scale", GPUC_F32, 1, {2}, scales},
                                  {"keep", GPUC_BOOL, 1, {2}, keeps},
                                  {"unused", GPUC_F32, 0, .data = scales}};
    gpuc_value model = {GPUC_MODEL, 3, weights, .source = source};
    return gpuc_put(session.conn, "m", &model, NULL, &session.err);
}

#define SOURCE                      \
    "fn relu(x) { x * 10 }\n"       \
    "fn net(x: f32[?, 2]) {\n"      \
    "    let y = relu(x) * scale\n" \
    "    y, cast(keep, i32)\n"      \
    "}"

START_TEST(a_model_sees_its_own_weights_and_functions)
{
    assert_ok(put_model(SOURCE));
    eval("scale = 5; fn cast(a, b) { a }");
    assert_eval("m([[1, -1]])", "[[20, -30]]; [1, 0]");
    assert_eval("relu(-1), scale", "0; 5");
    assert_fails("net([[1, 1]])", GPUC_E_NOT_FOUND, "no function is named 'net'");

    gpuc_value *value;
    assert_ok(gpuc_name_describe(session.conn, "m", &value, &session.err));
    ck_assert_int_eq(value->kind, GPUC_MODEL);
    ck_assert_str_eq(value->signature, "m(x: f32[?, 2]) -> y, ?");
    ck_assert_uint_eq(value->size_bytes, 14);
    gpuc_value_free(value);
}
END_TEST

START_TEST(a_model_sees_no_stored_or_hidden_name)
{
    eval("w = [1]; fn f(x) { x }");
    assert_ok(put_model("fn net() { w }"));
    assert_fails("m()", GPUC_E_NOT_FOUND, "'w'");
    assert_ok(put_model("fn net() { f(scale) }"));
    assert_fails("m()", GPUC_E_NOT_FOUND, "'f'");
    assert_ok(put_model("fn g(x) { _widen(x) } fn net() { g(scale) }"));
    assert_fails("m()", GPUC_E_NOT_FOUND, "'_widen'");
}
END_TEST

START_TEST(a_loop_leaves_the_weights_as_they_were)
{
    assert_ok(put_model("fn net() { for i in range(9) { scale[0] = scale[0] + 1 }; scale }"));
    for (int i = 0; i < 4; i++)
        assert_eval("m()", "[11, 3]");
    assert_eval("let s = 0; for i in range(9) { s = s + sum(m()) }; s", "126");
}
END_TEST

START_TEST(a_bad_source_leaves_the_name_as_it_was)
{
    eval("m = 1");
    assert_error(put_model(NULL), GPUC_E_SYNTAX, "defines no function");
    assert_error(put_model("fn f() { 1 }; x = 2"), GPUC_E_SYNTAX, "may only define functions");
    assert_error(put_model("fn f() { 1 }; fn f() { 2 }"), GPUC_E_SYNTAX, "'f' twice");
    assert_error(put_model("fn f() {"), GPUC_E_SYNTAX, "line 1");
    assert_eval("m", "1");
}
END_TEST

START_TEST(a_handle_runs_and_moves_a_model)
{
    gpuc_handle handle, moved;
    gpuc_job *job;
    assert_ok(put_model("fn net(k) { sum(scale) * k }"));
    assert_ok(gpuc_name_open(session.conn, "m", &handle, &session.err));
    assert_ok(gpuc_move(session.conn, handle, "mock1", &moved, &session.err));
    gpuc_arg k = gpuc_arg_int(NULL, 2);
    gpuc_request request = {sizeof(request), .handle = moved, .args = &k, .n_args = 1};
    assert_ok(gpuc_run(session.conn, &request, &job, &session.err));
    ck_assert_str_eq(gpuc_job_describe(job, 0)->device, "mock1");
    gpuc_job_free(job);
    assert_ok(gpuc_name_bind(session.conn, "far", moved, &session.err));
    assert_eval("far(3), m(4)", "15; 20");

    k = gpuc_arg_handle("x", moved);
    request = (gpuc_request){sizeof(request), .text = "x", .args = &k, .n_args = 1};
    assert_error(gpuc_run(session.conn, &request, NULL, &session.err), GPUC_E_TYPE,
                 "a model cannot be an argument");
}
END_TEST

START_TEST(gpucli_reads_and_converts_onnx)
{
    const char *path = source_path("tests/python/models/bert-script.onnx");
    ck_assert_str_eq(GPUCLI("put", "full", path).err, "");
    ck_assert_str_eq(GPUCLI("put", "half", path, "--dtype", "f16").err, "");
    eval("ids = [[3, 1, 4, 1, 5]]; mask = [[1, 1, 1, 1, 0]]");
    assert_type("full(ids, mask), half(ids, mask)", "f32[1, 5, 16]; f16[1, 5, 16]");
    ck_assert_double_lt(eval_number("max(abs(full(ids, mask) - half(ids, mask)))"), 0.02);

    assert_contains(GPUCLI("put", "m", path, path).err, "several");
    assert_contains(GPUCLI("eval", "-a", test_format("m=%s", path), "m").err, "an ONNX model");
    assert_contains(GPUCLI("put", "t", temp_file("t.csv", "a\n1\n", 4), "--dtype", "f16").err,
                    "--dtype is only for an ONNX file");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("models");
    TCase *values = session_case(suite, "values");
    tcase_add_test(values, a_model_sees_its_own_weights_and_functions);
    tcase_add_test(values, a_model_sees_no_stored_or_hidden_name);
    tcase_add_test(values, a_loop_leaves_the_weights_as_they_were);
    tcase_add_test(values, a_bad_source_leaves_the_name_as_it_was);
    tcase_add_test(values, a_handle_runs_and_moves_a_model);
    tcase_add_test(values, gpucli_reads_and_converts_onnx);
    return suite;
}
