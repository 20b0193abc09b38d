/* What the language's statements promise: names, temporaries, loops and stored functions. */
#include <string.h>

#include "answers.h"

START_TEST(only_assigned_names_outlive_a_request)
{
    assert_eval("let t = [1, 2]; t = t + 1; kept = t * 2; t", "[2, 3]");
    assert_eval("kept", "[4, 6]");
    assert_fails("t", GPUC_E_NOT_FOUND, "nothing is named 't'");
    assert_eval("a, b = chunk(arange(5), 2); let c, d = b, a; c, d", "[3, 4]; [0, 1, 2]");
    assert_refusals({"a, b = [1, 2, 3]", GPUC_E_INVALID, "2 names need 2 results, but there are 3"},
                    {"a = chunk(arange(4), 2)", GPUC_E_TYPE, "gives 2 results"});
}
END_TEST

START_TEST(names_change_together_or_not_at_all)
{
    eval("a = [1, 2]; b = [3, 4]");
    assert_fails("a = a + 1; fresh = a; b = b // [1, 0]", GPUC_E_VALUE, "position 1");
    assert_fails("a[0] = 9; for i in range(5) { b = b // (b - b + 3 - i) }", GPUC_E_VALUE, "zero");
    assert_fails("a = a + 1; fn f() { 1 }; nowhere", GPUC_E_NOT_FOUND, "line 1, column 26");
    assert_eval("a, b", "[1, 2]; [3, 4]");
    assert_fails("fresh", GPUC_E_NOT_FOUND, "fresh");
    assert_fails("f()", GPUC_E_NOT_FOUND, "'f'");
}
END_TEST

START_TEST(a_named_number_stays_plain)
{
    eval("rate = 0.5; n = 3; big = 18446744073709551615; word = \"b\"");
    assert_answers({"ones([n]) * rate", "f32[3]", "[0.5, 0.5, 0.5]"}, {"rate", "f64", "0.5"},
                   {"big", "u64", "18446744073709551615"},
                   {"contains([\"abc\", \"c\"], word)", "bool[2]", "[true, false]"});
}
END_TEST

START_TEST(an_update_leaves_the_old_value_to_its_holders)
{
    assert_eval("x = arange(4); y = x; let z = x[1:]; x[1] = 9; x, y, z",
                "[0, 9, 2, 3]; [0, 1, 2, 3]; [1, 2, 3]");
    assert_eval("x[1:] = x[:-1]; x, y", "[0, 0, 9, 2]; [0, 1, 2, 3]");
    assert_eval("m = zeros([2, 2], dtype=i32); m[1][0] = 5; m", "[[0, 0], [5, 0]]");
    assert_eval("let h = zeros([3], dtype=i32); for i in range(3) { h[i] = i + 1; h }",
                "[1, 0, 0]; [1, 2, 0]; [1, 2, 3]");
    assert_eval("let p = arange(3); let q = p; for i in range(3) { q = p; p[0] = p[0] + 1 }; p, q",
                "[3, 1, 2]; [2, 1, 2]");
}
END_TEST

START_TEST(loops_count_as_pythons_do)
{
    assert_answers(
        {"let s = 0; for i in range(10, 0, -3) { s = s * 100 + i }; s", "i64", "10070401"},
        {"let s = 7; for i in range(0) { s = nowhere }; s", "i64", "7"},
        {"for i in range(3) { let last = [i] * 2 }; last", "i64[1]", "[4]"},
        {"let s = [0]; for i in range(4) { for j in range(i) { s = s + j } }; s", "i64[1]", "[4]"},
        {"let x = arange(6); let s = [0, 0]; for i in range(3) { s = s + x[2*i:2*i+2] }; s",
         "i64[2]", "[6, 9]"},
        {"let x = arange(9); for i in range(3) { x = x[x > 2 * i] }; x", "i64[4]", "[5, 6, 7, 8]"},
        {"let s = [\"a\"]; for i in range(3) { s = concatenate([s, [\"b\"]]) }; s", "str[4]",
         "[\"a\", \"b\", \"b\", \"b\"]"},
        {"let s = 0; for i in range(sum([1, 2])) { s = s + 2 }; s", "i64", "6"});
    assert_refusals({"for i in range(1, 2, 0) { 1 }", GPUC_E_INVALID, "step cannot be 0"},
                    {"for i in range(100000) { 1 }", GPUC_E_LIMIT, "65536 results"});
}
END_TEST

START_TEST(a_function_looks_names_up_at_each_call)
{
    eval("fn scaled(x, by=2) { x * by * factor }; factor = [1]");
    assert_eval("scaled([3])", "[6]");
    assert_eval("factor = [10]; scaled(by=1, x=[3])", "[30]");
    eval("fn doubled(x, n) { let y = x; for i in range(n) { y = y * 2 }; y, y + x }");
    assert_eval("let base = [1] + 1; let a, b = doubled(base, 4); a + b + base", "[68]");
}
END_TEST

START_TEST(calls_find_only_functions_and_the_users_first)
{
    assert_eval("sum = [1, 2]; sum(sum)", "3");
    assert_eval("fn maximum(a, b) { 42 }; maximum(1, 2), relu([-1, 2])", "42; [0, 2]");
    assert_refusals({"maximum + 1", GPUC_E_TYPE, "is a stored pipeline"},
                    {"data = [1]; data(2)", GPUC_E_TYPE, "not a function"},
                    {"maen([1])", GPUC_E_NOT_FOUND, "did you mean 'mean'"},
                    {"_widen(1)", GPUC_E_NOT_FOUND, "_widen"},
                    {"mean()", GPUC_E_INVALID, "needs the argument"},
                    {"mean([1], axes=0)", GPUC_E_INVALID, "no parameter 'axes'"},
                    {"maximum(1, 2, 3)", GPUC_E_INVALID, "too many arguments"},
                    {"maximum(1, a=2)", GPUC_E_INVALID, "'a' twice"});
}
END_TEST

START_TEST(a_functions_types_and_device_are_checked)
{
    eval("fn f(x: f32[?, 2]) { sum(x) }; @device(\"mock1\") fn g(x) { x + ones([2]) }");
    assert_eval("f(ones([3, 2])), f([[1, 2]]), g(to([1, 2], \"mock1\"))", "6; 3; [2, 3]");
    assert_refusals({"f(ones([2, 3]))", GPUC_E_SHAPE, "f's 'x' must be f32[?, 2], not f32[2, 3]"},
                    {"f(ones([1, 2], dtype=f64))", GPUC_E_TYPE, "not f64[1, 2]"},
                    {"g(ones([2]))", GPUC_E_DEVICE, "g runs on mock1, but 'x' is on mock0"},
                    {"ones([2]) + g([1, 2])", GPUC_E_DEVICE, "on mock0 and another on mock1"},
                    {"fn h() { total = 1; 2 }; h()", GPUC_E_INVALID, "cannot change the name"},
                    {"fn d(x) { 1 // x }; d([1, 0])", GPUC_E_VALUE, "in d, line 1, column 13"});
}
END_TEST

START_TEST(runaway_pipelines_meet_a_limit)
{
    assert_refusals(
        {"fn f(x) { f(x) }; f(1)", GPUC_E_LIMIT, "call itself"},
        {"let l = [1]; for i in range(99) { l = [l] }", GPUC_E_LIMIT, "nested"},
        {"let l = [1]; for i in range(9) { l = [l, l, l, l, l, l, l, l] }", GPUC_E_LIMIT, "items"});
    assert_eval("1 + 1", "2");
}
END_TEST

START_TEST(the_only_part_of_a_chunk_is_a_value_too)
{
    eval("x = [1, 2, 3]; t = table(c=x); fn f(v: i64[3]) { v }");
    assert_answers({"let a = chunk([1, 2, 3], 1); a + 1", "i64[3]", "[2, 3, 4]"},
                   {"a = chunk(x, []); a[0]", "i64", "1"},
                   {"sum(chunk(x, 3)[1:2]), shape(chunk(x, 1))", "i64; i64[1]", "2; [3]"},
                   {"f(chunk(x, 1)), [chunk(x, 1)]", "i64[3]; i64[1, 3]", "[1, 2, 3]; [[1, 2, 3]]"},
                   {"chunk(t, 1).c, head(chunk(t, 1), 1).c", "i64[3]; i64[1]", "[1, 2, 3]; [1]"},
                   {"let p = chunk(x, 1); len(p), p[0], concatenate(p), stack(p)",
                    "i64; i64[3]; i64[3]; i64[1, 3]", "1; [1, 2, 3]; [1, 2, 3]; [[1, 2, 3]]"});
}
END_TEST

START_TEST(a_list_of_plain_numbers_takes_a_parameters_type)
{
    eval("fn f(q: f32[2] = [0.1, 2]) { q }; fn g(q: u8) { q }; named = [0.1, 2]; whole = [1, 300]");
    assert_answers({"f(), f([0.1, 2])", "f32[2]; f32[2]", "[0.1, 2]; [0.1, 2]"},
                   {"f(named), f(whole)", "f32[2]; f32[2]", "[0.1, 2]; [1, 300]"},
                   {"again = named; fresh = [3, 4]; f(again) + g(fresh)", "f32[2]", "[3.1, 6]"},
                   {"named, named * ones([2])", "f64[2]; f64[2]", "[0.1, 2]; [0.1, 2]"});
    assert_refusals({"g(whole)", GPUC_E_VALUE, "would change"},
                    {"f(named * 2)", GPUC_E_TYPE, "not f64[2]"},
                    {"made = array([0.1, 2]); f(made)", GPUC_E_TYPE, "not f64[2]"});
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("statements");
    TCase *names = session_case(suite, "names");
    tcase_add_test(names, only_assigned_names_outlive_a_request);
    tcase_add_test(names, the_only_part_of_a_chunk_is_a_value_too);
    tcase_add_test(names, a_list_of_plain_numbers_takes_a_parameters_type);
    tcase_add_test(names, names_change_together_or_not_at_all);
    tcase_add_test(names, a_named_number_stays_plain);
    tcase_add_test(names, an_update_leaves_the_old_value_to_its_holders);
    TCase *control = session_case(suite, "control");
    tcase_add_test(control, loops_count_as_pythons_do);
    tcase_add_test(control, a_function_looks_names_up_at_each_call);
    tcase_add_test(control, calls_find_only_functions_and_the_users_first);
    tcase_add_test(control, a_functions_types_and_device_are_checked);
    tcase_add_test(control, runaway_pipelines_meet_a_limit);
    return suite;
}
