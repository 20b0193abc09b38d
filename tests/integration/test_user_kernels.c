/* Calls to users' kernels, on the CPU's OpenCL device. One test makes many calls, because each
 * kernel costs a compile. */
#include "answers.h"

static const char source[] =
    "kernel void saxpy(global float *y, global const float *x, float a)\n"
    "{ y[get_global_id(0)] += a * x[get_global_id(0)]; }\n"
    "kernel void place(global int *at, uchar base, constant int *scale, global int *sizes)\n"
    "{\n"
    "    at[get_global_id(1) * get_global_size(0) + get_global_id(0)] =\n"
    "        base + get_global_id(1) * scale[0] + get_global_id(0);\n"
    "    if (get_global_id(0) + get_global_id(1) == 0)\n"
    "        sizes[0] = get_global_size(0), sizes[1] = get_global_size(1);\n"
    "}\n"
    "kernel void flip(global int2 *x, local int2 *tile)\n"
    "{\n"
    "    tile[get_local_id(0)] = x[get_global_id(0)];\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    x[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];\n"
    "}\n"
    "kernel void idle(global const int *x) {}\n"
    "kernel void shift(global float *x, float2 by) {}\n";

static void register_kernels(const char *text)
{
    assert_ok(gpuc_kernel_register(session.conn, text, NULL, NULL, NULL, &session.err));
}

static void start(void)
{
    session_start(ARGS("--device", "cpu"));
    register_kernels(source);
    assert_ok(eval_status("v = array([1, 2], dtype=f32)"));
}

START_TEST(results_start_as_the_arrays_passed)
{
    assert_answers({"saxpy(v, v, 10), v", "f32[2]; f32[2]", "[11, 22]; [1, 2]"},
                   {"saxpy(a=v[1], x=[1, 0.5], y=v)", "f32[2]", "[3, 3]"},
                   {"q = [1, 0.5]; saxpy(chunk(v, 1), q, 2)", "f32[2]", "[3, 3]"},
                   {"saxpy(v, v[::-1], 1, grid=1)", "f32[2]", "[3, 2]"},
                   {"saxpy(v, array([1, 1, null], dtype=f32)[:2], 1)", "f32[2]", "[2, 3]"},
                   {"saxpy(v, fill_null(array([1, null], dtype=f32), 0), 1)", "f32[2]", "[2, 2]"},
                   {"saxpy(v[:0], v, 1)", "f32[0]", "[]"},
                   {"let y = v; for i in range(3) { y = saxpy(y, v, i) }; y", "f32[2]", "[4, 8]"},
                   {"place([[0, 0, 0], [0, 0, 0]], 100, [10], [0, 0])", "i32[2, 3]; i32[2]",
                    "[[100, 101, 102], [110, 111, 112]]; [3, 2]"},
                   {"flip([[1, 2], [3, 4], [5, 6], [7, 8]], local(2), group=2)", "i32[4, 2]",
                    "[[3, 4], [1, 2], [7, 8], [5, 6]]"});
    assert_fails("grad(sum(saxpy(v, v, 1)), v)", GPUC_E_UNSUPPORTED, "'saxpy' has no gradient");
}
END_TEST

START_TEST(codes_sort_as_their_texts_do)
{
    static const char bytes[70000] = "pearfigpear";
    put_array("s", &(gpuc_array){
                       NULL,
                       GPUC_STR,
                       1,
                       {4},
                       .dictionary = {4, (const int64_t[]){0, 4, 7, 11, sizeof(bytes)}, bytes}});
    const char *code_of_first = "fn code(x) { place([[0], [0]], 0, x, [0, 0])[0][1, 0] }";
    assert_eval(test_format("%s; code(s); code(s[1:]); code(s[2:]); code(s[3:])", code_of_first),
                "2; 1; 2; 0");
}
END_TEST

START_TEST(arguments_must_match_the_signature)
{
    assert_refusals(
        {"saxpy(v, v)", GPUC_E_INVALID, "\"a\" is missing"},
        {"saxpy(v, v, 1, 2)", GPUC_E_INVALID, "takes 3"},
        {"saxpy(v, v, 1, y=v)", GPUC_E_INVALID, "y is given twice"},
        {"saxpy(v, v, b=1)", GPUC_E_INVALID, "no parameter \"b\""},
        {"saxpy(v, arange(2), 1)", GPUC_E_TYPE, "saxpy's x must be an array of f32, not i64[2]"},
        {"saxpy(v, 1, 1)", GPUC_E_TYPE, "must be an array"},
        {"saxpy(v, v, v)", GPUC_E_TYPE, "must be one f32"},
        {"saxpy(v, [1, null], 1)", GPUC_E_VALUE, "has nulls"},
        {"place([0], 256, [1], [0, 0])", GPUC_E_VALUE, "256"},
        {"place([0], 1, [0.5], [0, 0])", GPUC_E_VALUE, "0.5"},
        {"flip([1, 2, 3], local(1))", GPUC_E_SHAPE, "multiple of 2"},
        {"flip([1, 2], 1)", GPUC_E_TYPE, "local(n)"}, {"local(0)", GPUC_E_INVALID, "from 1"},
        {"flip([1, 2], local(1 << 30))", GPUC_E_LIMIT, "local memory"},
        {"saxpy(v, v, 1, group=3)", GPUC_E_SHAPE, "does not divide"},
        {"saxpy(v, v, 1, grid=[1, 1, 1, 1])", GPUC_E_SHAPE, "1 to 3"},
        {"idle([1])", GPUC_E_INVALID, "no result"},
        {"shift(v, [1, 2])", GPUC_E_UNSUPPORTED, "by pointer"});
}
END_TEST

START_TEST(a_kernel_registered_again_runs_its_new_code)
{
    for (int run = 0; run < 3; run++)
        assert_eval("saxpy(v, v, 1)", "[2, 4]");
    assert_eval("let y = v; for i in range(20) { y = saxpy(y, v, i) }; y", "[191, 382]");
    ck_assert_uint_eq(counter("replays"), 1);
    ck_assert_uint_gt(counter("iterations_replayed"), 10);
    register_kernels("kernel void saxpy(global float *y, global const float *x, float a)\n"
                     "{ y[get_global_id(0)] = -a; }");
    assert_eval("saxpy(v, v, 1)", "[-1, -1]");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("user_kernels");
    TCase *tcase = tcase_create("user_kernels");
    tcase_add_checked_fixture(tcase, start, session_stop);
    suite_add_tcase(suite, tcase);
    tcase_add_test(tcase, results_start_as_the_arrays_passed);
    tcase_add_test(tcase, codes_sort_as_their_texts_do);
    tcase_add_test(tcase, arguments_must_match_the_signature);
    tcase_add_test(tcase, a_kernel_registered_again_runs_its_new_code);
    return suite;
}
