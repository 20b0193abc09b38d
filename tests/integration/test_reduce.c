/* Aggregates, cumsum, scatter_add and matrix products. */
#include "answers.h"

START_TEST(aggregates_have_numpys_types)
{
    assert_answers(
        {"sum(full(2, 2147483647, dtype=i32))", "i64", "4294967294"},
        {"sum(full(2, 255, dtype=u8)), sum([true, true])", "u64; i64", "510; 2"},
        {"sum(full(2, 255, dtype=u8), dtype=u8)", "u8", "254"},
        {"sum(ones(4000, dtype=f16)), sum(ones(512, dtype=bf16))", "f16; bf16", "4000; 512"},
        {"sum([[1, 2], [3, 4]], 0, f32)", "f32[2]", "[4, 6]"},
        {"sum([[1, 2], [3, 4]], axis=1, where=[true, null])", "i64[2]", "[1, 3]"},
        {"let x = arange(9); let y = x[x > 4]; sum(y, where=y < 7)", "i64", "11"},
        {"sum([1, 2], initial=10), prod([2.0], initial=3)", "i64; f64", "13; 6"},
        {"max([[1, 7], [null, null]], axis=1, initial=5)", "i64[2]", "[7, 5]"},
        {"min(zeros(0), initial=inf), min([true], initial=false)", "f32; bool", "inf; false"},
        {"group_by([0, 1], x=min([3, null], initial=4)).x", "i64[2]", "[3, 4]"},
        {"max([1, 2], where=false)", "i64", "null"},
        {"prod(array([100, -100], dtype=i8))", "i64", "-10000"},
        {"mean([1, 2]), mean(ones(2)), mean([true, false])", "f64; f32; f64", "1.5; 1; 0.5"},
        {"var([1, 2, 3, 4]), std([1.0, 3.0, 5.0], ddof=1)", "f64; f64", "1.25; 2"},
        {"any([0, 2]), all([0.5, 0.0])", "bool; bool", "true; false"},
        {"max([\"b\", \"c\", null]), argmin([\"b\", \"a\"])", "str; i64", "\"c\"; 1"},
        {"min(date([5, 3])), count(timestamp([5, null]))", "date; i64", "3; 1"},
        {"sum(3), argmax(3), var(3.0)", "i64; i64; f64", "3; 0; 0"});
    assert_refusals({"sum([\"a\"])", GPUC_E_TYPE, "str"}, {"mean(date([1]))", GPUC_E_TYPE, "date"},
                    {"sum(eye(2), axis=[1, -1])", GPUC_E_INVALID, "axis 1 twice"});
}
END_TEST

START_TEST(any_axes_are_reduced)
{
    assert_ok(eval_status("c = reshape(arange(12), [2, 3, 2])"));
    assert_answers(
        {"sum(c, axis=1)", "i64[2, 2]", "[[6, 9], [24, 27]]"},
        {"max(c, axis=[0, -1], keepdims=true)", "i64[1, 3, 1]", "[[[7], [9], [11]]]"},
        {"var(c, axis=0)[0], var(c, axis=-1)[0]", "f64[2]; f64[3]", "[9, 9]; [0.25, 0.25, 0.25]"},
        {"sum([1, null], axis=[])", "i64[2]", "[1, 0]"},
        {"count(c, axis=[1, 2])", "i64[2]", "[6, 6]"},
        {"argmax(transpose([[1, 9], [3, 9]]))", "i64", "2"},
        {"argmin([[1, 0], [1, -1]], axis=0)", "i64[2]", "[0, 1]"},
        {"sum(c, axis=2), sum(c, axis=[0, 1])", "i64[2, 3]; i64[2]",
         "[[1, 5, 9], [13, 17, 21]]; [30, 36]"});
}
END_TEST

START_TEST(nulls_are_skipped_and_nan_is_not)
{
    assert_answers(
        {"mean([[1, null, 2], [null, null, null]], axis=1)", "f64[2]", "[1.5, null]"},
        {"var([1, null, 3]), argmax([null, -1]), all([true, null])", "f64; i64; bool",
         "1; 1; true"},
        {"let x = zeros(0); sum(x), prod(x), count(x), any(x), all(x)", "f32; f32; i64; bool; bool",
         "0; 1; 0; false; true"},
        {"let x = zeros(0); mean(x), min(x), std(x), argmax(x)", "f32; f32; f32; i64",
         "null; null; null; null"},
        {"max(zeros([2, 0]), axis=1), max(zeros([2, 0]), axis=0)", "f32[2]; f32[0]",
         "[null, null]; []"},
        {"min([nan, nan]), max([1, nan]), argmin([1, nan, 0])", "f64; f64; i64", "nan; nan; 1"},
        {"var([1.0], ddof=1), mean([inf, 1]), var([inf, 1])", "f64; f64; f64", "nan; inf; nan"});
    ck_assert(!eval_value("mean([1, 2])")->arrays->nullable);
}
END_TEST

START_TEST(mean_and_var_neither_overflow_nor_cancel)
{
    assert_answers(
        {"mean([9223372036854775807, 1])", "f64", "4.611686018427388e+18"},
        {"mean(full(9, 18446744073709551615))", "f64", "1.8446744073709552e+19"},
        {"mean([9223372036854775807, -9223372036854775807, 3])", "f64", "1"},
        {"mean(full(4, -9223372036854775808))", "f64", "-9.223372036854776e+18"},
        {"mean([1e308, 1e308]), mean(full(4, 3e38))", "f64; f32", "1e+308; 3e+38"},
        {"var([1577836800e9, 1609372800e9], ddof=1)", "f64", "4.97259648e+32"},
        {"var(arange(4) + 9223372036854775800)", "f64", "1.25"},
        {"var([18446744073709551615, 18446744073709551613])", "f64", "1"},
        {"std([-9223372036854775808, 9223372036854775807])", "f64", "9.223372036854776e+18"},
        {"var(array([16777214, 16777215], dtype=f32))", "f32", "0.25"},
        {"var(full(1000, 0.1)), std(array([-60000, 60000], dtype=f16))", "f32; f16", "0; 60000"});
}
END_TEST

START_TEST(aggregates_see_only_the_rows_of_a_filter)
{
    assert_ok(eval_status("v = array([5, 0, 2, 3]); m = reshape(arange(8), [4, 2])"));
    assert_answers(
        {"let w = v[v > 0]; sum(30 // w), count(w), min(w), argmin(w)", "i64; i64; i64; i64",
         "31; 3; 2; 1"},
        {"mean(v[v > 9]), sum(v[v > 9])", "f64; i64", "null; 0"},
        {"sum(m[v > 2], axis=0), sum(m[v > 2], axis=1)", "i64[2]; i64[2]", "[6, 8]; [1, 13]"},
        {"cumsum(v[v < 5]), cumsum(m[v > 2])", "i64[3]; i64[4]", "[0, 2, 5]; [0, 1, 7, 14]"});
}
END_TEST

START_TEST(aggregates_of_a_filter_share_one_kernel)
{
    assert_ok(eval_status("v = array([5, 0, 2, 3])"));
    uint64_t before = counter("kernel_launches");
    assert_eval("let w = v[v > 2]; mean(w), max(w), count(w)", "4; 5; 2");
    ck_assert_uint_eq(counter("kernel_launches") - before, 1);
}
END_TEST

START_TEST(cumsum_runs_along_an_axis)
{
    assert_answers({"cumsum([[1, 2], [3, 4]])", "i64[4]", "[1, 3, 6, 10]"},
                   {"cumsum([[1, 2], [3, 4]], axis=0)", "i64[2, 2]", "[[1, 2], [4, 6]]"},
                   {"cumsum(array([200, null, 200], dtype=u8))", "u64[3]", "[200, null, 400]"},
                   {"cumsum(ones(4000, dtype=f16))[-1]", "f16", "4000"},
                   {"cumsum(zeros(0)), cumsum(true)", "f32[0]; i64[1]", "[]; [1]"});
}
END_TEST

START_TEST(scatter_add_counts_every_repeat)
{
    assert_answers(
        {"scatter_add(ones(3), [0, -1, 0], [0.5, 2, 3])", "f32[3]", "[4.5, 1, 3]"},
        {"scatter_add([[0, 0], [0, null]], [1, 1], [1, 2])", "i64[2, 2]", "[[0, 0], [2, null]]"},
        {"scatter_add([0, 0], [0, null, 1], [1, 2, null])", "i64[2]", "[1, 0]"},
        {"scatter_add(zeros(1, dtype=u8), zeros(300, dtype=i32), 1)", "u8[1]", "[44]"},
        {"scatter_add(full(1, 16777216.0), [0, 0], 1)", "f32[1]", "[16777218]"},
        {"scatter_add([1, 2], 1, 5), scatter_add([1], [], 1)", "i64[2]; i64[1]", "[1, 7]; [1]"});
    assert_refusals({"scatter_add(ones(2), [0, 2], 1)", GPUC_E_RANGE, "position 1"},
                    {"scatter_add([1], [0], 0.5)", GPUC_E_VALUE, "0.5"},
                    {"scatter_add([1], [0], [1, 2])", GPUC_E_SHAPE, "do not fit"});
}
END_TEST

START_TEST(matmul_follows_numpy)
{
    assert_ok(eval_status("m = array([[1, 2], [3, 4]], dtype=i32)"));
    assert_answers(
        {"m @ m", "i32[2, 2]", "[[7, 10], [15, 22]]"},
        {"m @ [1, 0], [1, 0] @ m, dot(m[0], m[1])", "i64[2]; i64[2]; i32", "[1, 3]; [1, 2]; 11"},
        {"matmul([m, -m], eye(2), precision=\"tf32\")[1]", "f64[2, 2]", "[[-1, -2], [-3, -4]]"},
        {"[1, 1] @ [m, -m]", "i64[2, 2]", "[[4, 6], [-4, -6]]"},
        {"zeros([2, 0]) @ zeros([0, 2]), zeros(0) @ zeros(0)", "f32[2, 2]; f32",
         "[[0, 0], [0, 0]]; 0"},
        {"(m > 2) @ (m > 1), (m > 2) @ [true, true]", "bool[2, 2]; bool[2]",
         "[[false, false], [true, true]]; [false, true]"},
        {"let x = full(2, 100, dtype=i8); x @ x", "i8", "32"},
        {"let x = ones(4000, dtype=f16); x @ x", "f16", "4000"},
        {"[[1, null], [1, 1]] @ [[1, 1], [1, null]]", "i64[2, 2]", "[[null, null], [2, null]]"},
        {"m[[false, true]] @ m", "i32[1, 2]", "[[15, 22]]"});
    assert_refusals({"m @ ones(3)", GPUC_E_SHAPE, "[2, 2] by [3]"},
                    {"m @ 2", GPUC_E_SHAPE, "scalar"},
                    {"[m, m] @ [m, m, m]", GPUC_E_SHAPE, "broadcast"},
                    {"dot([m], m)", GPUC_E_SHAPE, "use matmul"},
                    {"matmul(m, m, precision=\"low\")", GPUC_E_INVALID, "tf32"},
                    {"[\"a\"] @ [\"a\"]", GPUC_E_TYPE, "str"});
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("reduce");
    TCase *tcase = session_case(suite, "reduce");
    tcase_add_test(tcase, aggregates_have_numpys_types);
    tcase_add_test(tcase, any_axes_are_reduced);
    tcase_add_test(tcase, nulls_are_skipped_and_nan_is_not);
    tcase_add_test(tcase, mean_and_var_neither_overflow_nor_cancel);
    tcase_add_test(tcase, aggregates_see_only_the_rows_of_a_filter);
    tcase_add_test(tcase, aggregates_of_a_filter_share_one_kernel);
    tcase_add_test(tcase, cumsum_runs_along_an_axis);
    tcase_add_test(tcase, scatter_add_counts_every_repeat);
    tcase_add_test(tcase, matmul_follows_numpy);
    return suite;
}
