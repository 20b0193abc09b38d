/* What the planner promises: fusion, reuse of plans and buffers, and the same answers however
 * large an expression is. The mock counts one launch for each step. */
#include <string.h>

#include "answers.h"

static uint64_t growth(const char *name, const char *text)
{
    uint64_t before = counter(name);
    eval(text);
    return counter(name) - before;
}

static const struct {
    const char *text;
    uint64_t steps;
} fusions[] = {
    {"y = sqrt(a*a + b*b) * 0.5 + a", 1},
    {"y = sum((a - b)**2)", 1},
    {"y, z = a + b, a * b", 1},
    {"y, z = min(a), mean(a * b)", 1},
    {"y = sum(a[a > 0.5] * 2)", 1},
    {"y = cumsum(a + b, axis=1) * 2", 1},
    {"y = relu(transpose(a) @ (b * 2) + a[0])", 1},
    {"let e = exp(a - max(a, axis=1, keepdims=true)); y = e / sum(e, axis=1, keepdims=true)", 1},
    {"y = reshape(transpose(a + b), [-1])[::-3] + 1", 1},
    {"y = (a + b)[[3, 1]] * 2", 1},
    {"y = a - mean(a)", 2},
    {"y = transpose(a)[2:, ::2]", 0},
    {"let unused = a @ transpose(b); y = a", 0},
};

START_TEST(operations_fuse_into_steps)
{
    eval("a = rand([8, 50], seed=1); b = rand([8, 50], seed=2)");
    ck_assert_uint_eq(growth("kernel_launches", fusions[_i].text), fusions[_i].steps);
}
END_TEST

START_TEST(a_fused_reduction_makes_no_temporary)
{
    eval("a = rand([100000], seed=1); b = rand([100000], seed=2)");
    ck_assert_uint_lt(growth("bytes_peak", "sum((a - b)**2)"), 4096);
}
END_TEST

START_TEST(new_values_and_offsets_reuse_a_plan)
{
    eval("a = arange(1000); log = zeros([100], dtype=i64)");
    eval("sum(a[1:11] * 2)");
    ck_assert_uint_eq(growth("plans_made", "sum(a[500:510] * 7)"), 0);
    const char *loop = "for i in range(100) { log[i] = sum(a[10*i:10*i+10]) }";
    ck_assert_uint_le(growth("plans_made", loop), 4);
    assert_eval("log[99], sum(log)", "9945; 499500");
}
END_TEST

START_TEST(a_loop_runs_in_constant_memory_and_updates_in_place)
{
    eval("x = zeros([100000])");
    uint64_t steps = growth("kernel_launches", "for i in range(300) { x[i] = 1 }");
    ck_assert_uint_le(steps, 300 + 2);
    ck_assert_uint_lt(counter("bytes_peak"), 3 * 400000);
    assert_eval("sum(x)", "300");
}
END_TEST

START_TEST(what_a_loop_only_reads_is_computed_once)
{
    eval("m = ones([4, 4]); s = zeros([4, 4])");
    ck_assert_uint_le(growth("kernel_launches", "let p = m @ m; for i in range(20) { s = s + p }"),
                      21);
    assert_eval("max(s)", "80");
}
END_TEST

START_TEST(appending_copies_the_old_rows_only_now_and_then)
{
    eval("rows = ones([1000, 2], dtype=i32)");
    eval("rows = concatenate([rows, rows[:1] * 2]); old = rows");
    ck_assert_uint_eq(growth("kernel_launches", "rows = concatenate([rows, rows[:1] * 3])"), 1);
    eval("fork = concatenate([old, old[:1] * 4])");
    assert_fails("rows = concatenate([rows, rows[:1] // (rows[:1] - 1)])", GPUC_E_VALUE, "zero");
    eval("rows = concatenate([rows, rows[:1] * 5])");
    assert_eval("rows[999:, 0], fork[999:, 0], len(old)", "[1, 2, 3, 5]; [1, 2, 4]; 1001");
}
END_TEST

static const char *repeated(const char *start, const char *format, int count, const char *end)
{
    const char *text = start;
    for (int i = 0; i < count; i++)
        text = test_format("%s%s", text, test_format(format, i, i));
    return test_format("%s%s", text, end);
}

START_TEST(expressions_larger_than_a_kernel_are_split)
{
    eval(repeated("", "v%d = [1, %d];", 1000, ""));
    assert_eval(repeated("0", " + v%d", 1000, ""), "[1000, 499500]");
    assert_eval(repeated("v1", " * 1 + %d", 1000, ""), "[499501, 499501]");
    assert_eval(repeated("let z = v1;", "z = (z + z) // 2;", 300, "z"), "[1, 1]");
    assert_eval(repeated("let u = ones([41], dtype=i64);", "u = u[1:] + u[:-1];", 40, "u"),
                "[1099511627776]");
    assert_eval(repeated("let m = reshape(arange(6), [2, 3]);",
                         "m = reshape(transpose(m), [2, 3]) + 0;", 100, "m"),
                "[[0, 1, 2], [3, 4, 5]]");
    assert_eval(repeated("sum([0", ", max(v%d)", 100, "])"), "4951");
}
END_TEST

START_TEST(a_check_runs_only_where_its_value_is_used)
{
    eval("d = [1, 0, 2]");
    assert_answers({"let unused = 6 // d; 1", "i64", "1"}, {"(6 // d)[d != 0]", "i64[2]", "[6, 3]"},
                   {"sum((6 // d + 1)[d != 0])", "i64", "11"});
    assert_refusals({"where(d != 0, 6 // d, 0)", GPUC_E_VALUE, "at position 1"},
                    {"sum(6 // transpose(stack([d + 1, d])))", GPUC_E_VALUE, "at position [1, 1]"},
                    {"ones([3])[d + 2]", GPUC_E_RANGE, "at position 0"},
                    {"[7][d]", GPUC_E_RANGE, "at position 0"});
}
END_TEST

START_TEST(values_cross_devices_only_where_asked)
{
    eval("here = reshape(arange(6), [2, 3]); there = to(transpose(here), \"mock1\")");
    assert_eval("to(sum(there @ to(here, \"mock1\")), \"mock0\") + sum(here)", "168");
    ck_assert_uint_eq(growth("bytes_moved", "there * 2 + [1, 2]"), 0);
    assert_eval("to(here[:0], \"mock1\"), to([1, null], \"mock1\") + there[0]", "[]; [1, null]");
    assert_eval("for i in range(3) { here = to(to(here + 1, \"mock1\") * 2, \"mock0\") }; here[0]",
                "[14, 22, 30]");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("plans");
    TCase *fusion = session_case(suite, "fusion");
    tcase_add_loop_test(fusion, operations_fuse_into_steps, 0, sizeof(fusions) / sizeof(*fusions));
    tcase_add_test(fusion, a_fused_reduction_makes_no_temporary);
    tcase_add_test(fusion, expressions_larger_than_a_kernel_are_split);
    tcase_add_test(fusion, a_check_runs_only_where_its_value_is_used);
    tcase_add_test(fusion, values_cross_devices_only_where_asked);
    TCase *reuse = session_case(suite, "reuse");
    tcase_add_test(reuse, new_values_and_offsets_reuse_a_plan);
    tcase_add_test(reuse, a_loop_runs_in_constant_memory_and_updates_in_place);
    tcase_add_test(reuse, what_a_loop_only_reads_is_computed_once);
    tcase_add_test(reuse, appending_copies_the_old_rows_only_now_and_then);
    return suite;
}
