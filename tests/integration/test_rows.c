/* The Rows family, median and quantile. */
#include <math.h>

#include "answers.h"

static void put_trips(void)
{
    assert_ok(eval_status("t = table(city=[\"b\", \"a\", null, \"b\", \"a\"], "
                          "fare=[2.5, 1.0, 4.0, null, 1.0], n=[0, 1, 2, 3, 4])"));
}

START_TEST(a_table_is_made_of_columns_and_scalars)
{
    assert_answers({"table(k=7, a=[1.5, null], m=eye(2))", "{k: i64[2], a: f64[2], m: f32[2, 2]}",
                    "{k: [7, 7], a: [1.5, null], m: [[1, 0], [0, 1]]}"},
                   {"table(a=1, b=\"x\")", "{a: i64[1], b: str[1]}", "{a: [1], b: [\"x\"]}"},
                   {"let x = arange(4); table(a=x[x > 1], b=[5, 6])", "{a: i64[2], b: i64[2]}",
                    "{a: [2, 3], b: [5, 6]}"});
    assert_refusals({"table()", GPUC_E_INVALID, "needs a column"},
                    {"table(a=[1], b=[1, 2])", GPUC_E_SHAPE, "\"b\" has 2 rows"},
                    {"table(a=ones(1), b=to(ones(1), \"mock1\"))", GPUC_E_DEVICE, "mock1"});
}
END_TEST

START_TEST(rows_are_picked)
{
    put_trips();
    assert_answers({"filter(t, t.fare < 3).n", "i64[3]", "[0, 1, 4]"},
                   {"let f = filter(t, t.n > 0); filter(f, f.city == \"a\").n", "i64[2]", "[1, 4]"},
                   {"filter(t, t.n < 0).city", "str[0]", "[]"},
                   {"take(t, [-1, null, 0]).city", "str[3]", "[\"a\", null, \"b\"]"},
                   {"take(eye(2), [1]), take([[1, 2], [3, 4]], [1], axis=1)",
                    "f32[1, 2]; i64[2, 1]", "[[0, 1]]; [[2], [4]]"},
                   {"head(t, 2).n, head(t, -4).n, head(t, 9).n", "i64[2]; i64[1]; i64[5]",
                    "[0, 1]; [0]; [0, 1, 2, 3, 4]"},
                   {"head(arange(9))", "i64[5]", "[0, 1, 2, 3, 4]"});
    assert_refusals({"filter(t, t.n)", GPUC_E_TYPE, "a bool for each row"},
                    {"filter(t, [true])", GPUC_E_SHAPE, "[1]"},
                    {"take(t, t.n > 1)", GPUC_E_TYPE, "integers"},
                    {"take(t, [0, 5])", GPUC_E_RANGE, "position 1"});
}
END_TEST

START_TEST(a_filter_that_keeps_129_rows_has_no_null)
{
    assert_eval("let i = arange(300); let f = filter(table(a=where(i < 129, i, null)), i < 129)\n"
                "len(f), count(copy(f).a)",
                "129; 129");
}
END_TEST

START_TEST(columns_that_nothing_uses_cost_nothing)
{
    put_trips();
    uint64_t before = counter("kernel_launches");
    assert_eval("sum(filter(t, t.n > 0).fare)", "6");
    ck_assert_uint_eq(counter("kernel_launches") - before, 1);
    assert_eval("sort(table(a=t.n, b=1 // (t.n * 0)), by=\"a\").a", "[0, 1, 2, 3, 4]");
}
END_TEST

START_TEST(columns_are_dropped_renamed_and_joined)
{
    put_trips();
    assert_answers({"head(drop(t, [\"city\", \"fare\"]), 1)", "{n: i64[1]}", "{n: [0]}"},
                   {"head(rename(drop(t, \"city\"), n=\"fare\", fare=\"n\"), 1)",
                    "{n: f64[1], fare: i64[1]}", "{n: [2.5], fare: [0]}"},
                   {"matrix(drop(t, \"city\")[2:4])", "f64[2, 2]", "[[4, 2], [null, 3]]"},
                   {"matrix(table(a=[16777217], b=[[true, false]]), dtype=f32)", "f32[1, 3]",
                    "[[16777216, 1, 0]]"});
    assert_refusals({"drop(t, \"tip\")", GPUC_E_NOT_FOUND, "city, fare, n"},
                    {"drop(table(a=1), \"a\")", GPUC_E_INVALID, "no columns"},
                    {"drop([1], \"a\")", GPUC_E_TYPE, "takes a table"},
                    {"rename(t, n=\"fare\")", GPUC_E_INVALID, "named \"n\""},
                    {"rename(t, a=\"n\", b=\"n\")", GPUC_E_INVALID, "renamed twice"},
                    {"matrix(t)", GPUC_E_TYPE, "\"city\""},
                    {"matrix(table(a=[0.5]), dtype=i32)", GPUC_E_VALUE, "position 0"});
}
END_TEST

START_TEST(nan_follows_inf_and_nulls_come_last)
{
    put_vector("x", GPUC_F32, (float[]){copysignf(NAN, -1), 0.0F, INFINITY, -0.0F, NAN, -INFINITY},
               6);
    assert_answers(
        {"sort(x)", "f32[6]", "[-inf, 0, -0, inf, nan, nan]"},
        {"argsort(x), argsort(x, descending=true)", "i64[6]; i64[6]",
         "[5, 1, 3, 2, 0, 4]; [0, 4, 2, 1, 3, 5]"},
        {"argsort(concatenate([array([null], dtype=f32), x]))", "i64[7]", "[6, 2, 4, 3, 1, 5, 0]"},
        {"sort([null, -1.5, nan, 2], descending=true)", "f64[4]", "[nan, 2, -1.5, null]"},
        {"sort([9223372036854775807, null, -9223372036854775808])", "i64[3]",
         "[-9223372036854775808, 9223372036854775807, null]"},
        {"sort([\"b\", null, \"\", \"a\"], descending=true)", "str[4]",
         "[\"b\", \"a\", \"\", null]"},
        {"sort([true, null, false]), sort(date([3, -1]))", "bool[3]; date[2]",
         "[false, true, null]; [-1, 3]"});
}
END_TEST

START_TEST(arrays_sort_along_an_axis)
{
    assert_ok(eval_status("m = [[3, 1, 2], [0, null, -1]]"));
    assert_answers({"sort(m)", "i64[2, 3]", "[[1, 2, 3], [-1, 0, null]]"},
                   {"argsort(m, axis=0)", "i64[2, 3]", "[[1, 0, 1], [0, 1, 0]]"},
                   {"sort(m, axis=null)", "i64[6]", "[-1, 0, 1, 2, 3, null]"},
                   {"sort(zeros(0)), argsort(zeros([2, 0]))", "f32[0]; i64[2, 0]", "[]; [[], []]"},
                   {"let x = [3, 9, 1]; argsort(x[x < 5])", "i64[2]", "[1, 0]"});
    assert_refusals({"sort(m, axis=2)", GPUC_E_RANGE, "axis"},
                    {"sort(m, by=\"a\")", GPUC_E_TYPE, "columns of a table"});
}
END_TEST

START_TEST(tables_sort_stably_by_several_keys)
{
    put_trips();
    assert_answers(
        {"sort(t, by=\"city\").n", "i64[5]", "[1, 4, 0, 3, 2]"},
        {"sort(t, by=[\"city\", \"fare\"], descending=true).n", "i64[5]", "[0, 3, 1, 4, 2]"},
        {"argsort(t, by=[\"fare\", \"n\"], descending=[false, true])", "i64[5]", "[4, 1, 0, 2, 3]"},
        {"sort(filter(t, t.n > 1)).n", "i64[3]", "[4, 3, 2]"},
        {"sort(table(a=[2, 1], m=eye(2)), by=\"a\").m", "f32[2, 2]", "[[0, 1], [1, 0]]"},
        {"sort(head(t, 0), by=\"fare\").n", "i64[0]", "[]"});
    assert_refusals({"sort(t, \"fare\")", GPUC_E_INVALID, "by="},
                    {"sort(t, by=[])", GPUC_E_INVALID, "name a column"},
                    {"sort(t, by=\"n\", descending=[true, true])", GPUC_E_INVALID, "not 2"},
                    {"sort(table(m=eye(2)))", GPUC_E_SHAPE, "\"m\""});
}
END_TEST

START_TEST(a_stored_list_serves_as_a_written_one)
{
    put_trips();
    assert_ok(eval_status(
        "names = [\"fare\", \"city\"]; flags = [true, false]; axes = [1, 0]; sizes = [-1, 2]"));
    assert_answers({"t[names][:1]", "{fare: f64[1], city: str[1]}", "{fare: [2.5], city: [\"b\"]}"},
                   {"t[names[0]][2], drop(t, names)[:1]", "f64; {n: i64[1]}", "4; {n: [0]}"},
                   {"sort(t, by=names, descending=flags).n", "i64[5]", "[2, 0, 1, 4, 3]"},
                   {"join(t, t, on=names).n_right", "i64[5]", "[0, 1, 4, 1, 4]"},
                   {"transpose(reshape(arange(4), sizes), axes)", "i64[2, 2]", "[[0, 2], [1, 3]]"},
                   {"sum(eye(2), axis=axes)", "f32", "2"});
    assert_refusals({"t[t.city[2]]", GPUC_E_VALUE, "is null"});
}
END_TEST

START_TEST(unique_counts_nans_zeros_and_nulls_once)
{
    put_trips();
    assert_answers(
        {"unique([nan, null, 0.0, -0.0, nan, null, -1])", "f64[4]", "[-1, 0, nan, null]"},
        {"unique([[2, 1], [1, 2]]), unique(zeros(0))", "i64[2]; f32[0]", "[1, 2]; []"},
        {"unique([3, null, 3, 1], return_index=true, return_counts=true)", "i64[3]; i64[3]; i64[3]",
         "[1, 3, null]; [3, 0, 1]; [1, 2, 1]"},
        {"unique([[5, 2], [2, 9]], return_inverse=true)[1]", "i64[2, 2]", "[[1, 0], [0, 2]]"},
        {"unique(zeros(0), true, true, true)", "f32[0]; i64[0]; i64[0]; i64[0]", "[]; []; []; []"},
        {"unique([[1, 2], [1, 0], [1, 2]], axis=0, return_counts=true)", "i64[2, 2]; i64[2]",
         "[[1, 0], [1, 2]]; [1, 2]"},
        {"unique(table(a=[2, 1, 2]), return_inverse=true)[1]", "i64[3]", "[1, 0, 1]"},
        {"argsort([2, 1, 2], kind=\"stable\")", "i64[3]", "[1, 0, 2]"},
        {"unique(t.city)", "str[3]", "[\"a\", \"b\", null]"},
        {"unique(drop(t, \"n\"))", "{city: str[4], fare: f64[4]}",
         "{city: [\"a\", \"b\", \"b\", null], fare: [1, 2.5, null, 4]}"});
}
END_TEST

START_TEST(topk_skips_nulls_nan_and_masked_rows)
{
    assert_ok(eval_status("x = [1, nan, 5, null, 5, -inf]"));
    assert_answers(
        {"topk(x, 3)", "{value: f64[3], index: i64[3]}", "{value: [5, 5, 1], index: [2, 4, 0]}"},
        {"topk(x, 9, largest=false).index", "i64[4]", "[5, 0, 2, 4]"},
        {"topk(x, 3, mask=[true, true, null, true, true, false]).index", "i64[2]", "[4, 0]"},
        {"topk(x, 0).value, topk(zeros(0), 3).index", "f64[0]; i64[0]", "[]; []"},
        {"topk([\"a\", \"c\", \"b\"], 1).value", "str[1]", "[\"c\"]"},
        {"let d = [0, 2, 1]; topk(4 // d, 1, mask=d != 0).index", "i64[1]", "[2]"},
        {"topk([[1, 3], [nan, 2]], 3)", "{value: f64[2, 3], index: i64[2, 3]}",
         "{value: [[3, 1, null], [2, null, null]], index: [[1, 0, null], [1, null, null]]}"},
        {"topk([[1, 3], [4, 2]], 1, mask=[false, true]).value", "i64[2, 1]", "[[3], [2]]"},
        {"topk(zeros([1, 0]), 1).index", "i64[1, 1]", "[[null]]"});
    assert_refusals({"topk(x, -1)", GPUC_E_INVALID, "negative"},
                    {"topk(3, 1)", GPUC_E_SHAPE, "axis"},
                    {"topk(x, 1, mask=x)", GPUC_E_TYPE, "bool"},
                    {"topk(x, 1, mask=[true, false])", GPUC_E_SHAPE, "[2]"});
}
END_TEST

START_TEST(topk_takes_any_k)
{
    assert_ok(eval_status("x = where(arange(3000) % 2 == 0, nan, arange(3000) // 4)"));
    assert_answers({"let best = topk(x, 2000); len(best), best.index[:3]", "i64; i64[3]",
                    "1500; [2997, 2999, 2993]"},
                   {"all(topk(x, 1025).index[:1024] == topk(x, 1024).index)", "bool", "true"},
                   {"count(topk([x, x * nan], 2000).index, axis=1)", "i64[2]", "[1500, 0]"});
}
END_TEST

START_TEST(quantiles_interpolate_as_numpy)
{
    assert_ok(eval_status("m = [[4, 1, 2], [null, 8, 5], [null, null, null]]"));
    assert_answers(
        {"median([3, 1, 2, 10]), median(array([1, 2], dtype=f32))", "f64; f32", "2.5; 1.5"},
        {"median(m), median(m, axis=1)", "f64; f64[3]", "4; [2, 6.5, null]"},
        {"median(m, axis=0, keepdims=true)", "f64[1, 3]", "[[4, 4.5, 3.5]]"},
        {"quantile(m, [0, 0.75, 1], axis=1)", "f64[3, 3]",
         "[[1, 5, null], [3, 7.25, null], [4, 8, null]]"},
        {"median([1, nan, 2]), median([1, inf]), median([inf, inf])", "f64; f64; f64",
         "nan; inf; inf"},
        {"median([1e308, 1.5e308]) == 1.25e308, quantile([-1e308, 1e308], 0.75) > 4e307",
         "bool; bool", "true; true"},
        {"median(zeros(0)), median(zeros([0, 2]), axis=1), median(7)", "f32; f32[0]; f64",
         "null; []; 7"},
        {"quantile([1, 2, 4, 9], [0.4, 0.5], method=\"lower\")", "i64[2]", "[2, 2]"},
        {"quantile([1, 2, 4, 9], [0.4, 0.5], method=\"higher\")", "i64[2]", "[4, 4]"},
        {"quantile([1, 2, 4, 9], [0.4, 0.5], method=\"nearest\")", "i64[2]", "[2, 4]"},
        {"quantile([1, 2, 4, 9], [0.4, 1], method=\"midpoint\")", "f64[2]", "[3, 9]"},
        {"let x = arange(9); median(x[x > 4])", "f64", "6.5"});
    assert_refusals({"quantile([1], 1.5)", GPUC_E_RANGE, "between 0 and 1"},
                    {"quantile([1], [0.5, nan])", GPUC_E_RANGE, "position 1"},
                    {"median([\"a\"])", GPUC_E_TYPE, "str"});
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("rows");
    TCase *tcase = session_case(suite, "rows");
    tcase_add_test(tcase, a_table_is_made_of_columns_and_scalars);
    tcase_add_test(tcase, rows_are_picked);
    tcase_add_test(tcase, a_filter_that_keeps_129_rows_has_no_null);
    tcase_add_test(tcase, columns_that_nothing_uses_cost_nothing);
    tcase_add_test(tcase, columns_are_dropped_renamed_and_joined);
    tcase_add_test(tcase, nan_follows_inf_and_nulls_come_last);
    tcase_add_test(tcase, arrays_sort_along_an_axis);
    tcase_add_test(tcase, tables_sort_stably_by_several_keys);
    tcase_add_test(tcase, a_stored_list_serves_as_a_written_one);
    tcase_add_test(tcase, unique_counts_nans_zeros_and_nulls_once);
    tcase_add_test(tcase, topk_skips_nulls_nan_and_masked_rows);
    tcase_add_test(tcase, topk_takes_any_k);
    tcase_add_test(tcase, quantiles_interpolate_as_numpy);
    return suite;
}
