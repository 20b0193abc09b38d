/* Literals, and arrays made from a shape, a range or a seed. */
#include "answers.h"

START_TEST(lists_have_numpys_types)
{
    assert_answers({"[1, 2]", "i64[2]", "[1, 2]"}, {"[true, false]", "bool[2]", "[true, false]"},
                   {"[true, 2, 0.5]", "f64[3]", "[1, 2, 0.5]"},
                   {"[[1, null], [3, 4]]", "i64[2, 2]", "[[1, null], [3, 4]]"},
                   {"[18446744073709551615, 1]", "u64[2]", "[18446744073709551615, 1]"},
                   {"[9223372036854775808, -1]", "f64[2]", "[9.223372036854776e+18, -1]"},
                   {"[\"b\", null, \"a\", \"b\"]", "str[4]", "[\"b\", null, \"a\", \"b\"]"},
                   {"[]", "f64[0]", "[]"}, {"[[], []]", "f64[2, 0]", "[[], []]"},
                   {"[null]", "f64[1]", "[null]"}, {"null", "f64", "null"});
}
END_TEST

START_TEST(lists_stack_arrays)
{
    assert_answers({"[arange(2), [5, null]]", "i64[2, 2]", "[[0, 1], [5, null]]"},
                   {"[ones(1, dtype=u8), ones(1, dtype=i8)]", "i16[2, 1]", "[[1], [1]]"},
                   {"[ones([]), null]", "f32[2]", "[1, null]"},
                   {"[array(\"b\"), \"a\"]", "str[2]", "[\"b\", \"a\"]"},
                   {"let x = arange(4); [x[x < 2], x[x >= 2]]", "i64[2, 2]", "[[0, 1], [2, 3]]"});
}
END_TEST

START_TEST(lists_that_are_no_array_are_refused)
{
    assert_refusals({"[[1, 2], [3]]", GPUC_E_SHAPE, "ragged"}, {"[1, [2]]", GPUC_E_SHAPE, "ragged"},
                    {"[[], 1]", GPUC_E_SHAPE, "ragged"},
                    {"[arange(2), arange(3)]", GPUC_E_SHAPE, "ragged"},
                    {"[[[[[[[[[1]]]]]]]]]", GPUC_E_SHAPE, "more than 8 axes"},
                    {"[zeros([1, 1, 1, 1, 1, 1, 1, 1])]", GPUC_E_SHAPE, "more than 8 axes"},
                    {"[1, \"a\"]", GPUC_E_TYPE, "mixes strings and numbers"},
                    {"[f32]", GPUC_E_TYPE, "must be an array"});
}
END_TEST

START_TEST(array_keeps_values_or_refuses)
{
    assert_answers({"array([1, null], dtype=i32)", "i32[2]", "[1, null]"},
                   {"array([2.0, true], dtype=\"u8\")", "u8[2]", "[2, 1]"},
                   {"array([0.1, 16777217], dtype=f32)", "f32[2]", "[0.1, 16777216]"},
                   {"array(null, dtype=str)", "str", "null"},
                   {"array(arange(2), dtype=f16)", "f16[2]", "[0, 1]"});
    assert_refusals({"array([256], dtype=u8)", GPUC_E_VALUE, "256 is out of range for u8"},
                    {"array([-1], dtype=u64)", GPUC_E_VALUE, "-1 is out of range for u64"},
                    {"array([1.5], dtype=i32)", GPUC_E_VALUE, "1.5 does not fit i32"},
                    {"array([nan], dtype=i64)", GPUC_E_VALUE, "does not fit i64"},
                    {"array([\"1\"], dtype=i32)", GPUC_E_TYPE, "must be i32"},
                    {"array([1], dtype=\"float\")", GPUC_E_TYPE, "must be a type"});
}
END_TEST

START_TEST(shapes_are_filled)
{
    assert_answers(
        {"zeros([2, 1])", "f32[2, 1]", "[[0], [0]]"}, {"zeros([])", "f32", "0"},
        {"empty(2, dtype=i8)", "i8[2]", "[0, 0]"},
        {"ones(arange(1, 3), dtype=bool)", "bool[1, 2]", "[[true, true]]"},
        {"ones(sum([1, 1]))", "f32[2]", "[1, 1]"}, {"zeros(1, dtype=str)", "str[1]", "[\"\"]"},
        {"full(2, 7)", "i64[2]", "[7, 7]"}, {"full(2, 0.1)", "f32[2]", "[0.1, 0.1]"},
        {"full(2, null, dtype=u8)", "u8[2]", "[null, null]"},
        {"full([2, 2], [\"a\", \"b\"])", "str[2, 2]", "[[\"a\", \"b\"], [\"a\", \"b\"]]"},
        {"eye(2)", "f32[2, 2]", "[[1, 0], [0, 1]]"},
        {"eye(2, 3, k=1, dtype=i8)", "i8[2, 3]", "[[0, 1, 0], [0, 0, 1]]"});
    assert_refusals({"zeros([2, 2, 5, 5581, 8681, 49477, 384773])", GPUC_E_SHAPE, "384773"},
                    {"zeros(-1)", GPUC_E_SHAPE, "-1"},
                    {"zeros(2.0)", GPUC_E_TYPE, "must be an integer"},
                    {"zeros(max(array([null], dtype=i64)))", GPUC_E_VALUE, "is null"},
                    {"zeros([1, 1, 1, 1, 1, 1, 1, 1, 1])", GPUC_E_SHAPE, "9 axes"});
}
END_TEST

START_TEST(ranges_match_numpy)
{
    assert_answers(
        {"arange(3)", "i64[3]", "[0, 1, 2]"}, {"arange(5, 0, -2)", "i64[3]", "[5, 3, 1]"},
        {"arange(5, 0)", "i64[0]", "[]"}, {"arange(0, 0, -3)", "i64[0]", "[]"},
        {"arange(stop=4, step=2, dtype=u8)", "u8[2]", "[0, 2]"},
        {"arange(0, 0.35, 0.1)", "f32[4]", "[0, 0.1, 0.2, 0.3]"},
        {"arange(-9223372036854775808, 9223372036854775807, 9223372036854775807)", "i64[3]",
         "[-9223372036854775808, -1, 9223372036854775806]"},
        {"linspace(0, 1, 3)", "f32[3]", "[0, 0.5, 1]"},
        {"linspace(0, 1, 2, endpoint=false)", "f32[2]", "[0, 0.5]"},
        {"linspace(2, 9, 1)", "f32[1]", "[2]"}, {"linspace(0, 1, dtype=f64)[49]", "f64", "1"},
        {"linspace(-1, 0, 3, dtype=i32)", "i32[3]", "[-1, -1, 0]"});
    assert_refusals({"arange(0, 5, 0)", GPUC_E_VALUE, "step is zero"},
                    {"arange(0, inf)", GPUC_E_SHAPE, "too large"},
                    {"arange(nan)", GPUC_E_VALUE, "not a number"},
                    {"arange(257, dtype=u8)", GPUC_E_VALUE, "out of range for u8"},
                    {"linspace(0, 1, -1)", GPUC_E_SHAPE, "negative"});
}
END_TEST

START_TEST(seeds_repeat_and_their_absence_does_not)
{
    assert_answers(
        {"rand(2, seed=0) * 16777216", "f32[2]", "[6694888, 14772677]"},
        {"all(randn([3, 5], seed=7) == reshape(randn(15, seed=7), [3, 5]))", "bool", "true"},
        {"all(rand(8, seed=1) == rand(8, seed=2))", "bool", "false"},
        {"all(rand(8) == rand(8))", "bool", "false"},
        {"all(randint(0, 1000000, 8) == randint(0, 1000000, 8))", "bool", "false"});
}
END_TEST

START_TEST(random_numbers_keep_their_range_and_distribution)
{
    assert_answers(
        {"max(rand(20000, seed=1, dtype=f16))", "f16", "0.9995117"},
        {"max(rand(20000, seed=1, dtype=bf16))", "bf16", "0.99609375"},
        {"abs(mean(rand(20000, seed=1, dtype=f64)) - 0.5) < 0.01", "bool", "true"},
        {"let x = randn(20000, seed=1); [abs(mean(x)), abs(var(x) - 1)] < 0.04", "bool[2]",
         "[true, true]"},
        {"let x = randint(-3, 4, 500, seed=1, dtype=i8); [min(x), max(x)]", "i8[2]", "[-3, 3]"},
        {"max(randint(2, shape=100, seed=1))", "i64", "1"},
        {"let x = randint(0, 3 << 61, 9000, seed=1); abs(mean(x % 3 == 0) - 1 / 3) < 0.02", "bool",
         "true"},
        {"let x = randint(-9223372036854775808, 9223372036854775808, 9000, seed=1); abs(mean(x < "
         "0) - 0.5) < 0.02",
         "bool", "true"});
    assert_refusals({"randint(3, 3, 1)", GPUC_E_VALUE, "less than"},
                    {"randint(0, 257, 1, dtype=u8)", GPUC_E_VALUE, "out of range for u8"},
                    {"rand(1, dtype=i32)", GPUC_E_TYPE, "makes floats"});
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("create");
    TCase *tcase = session_case(suite, "create");
    tcase_add_test(tcase, lists_have_numpys_types);
    tcase_add_test(tcase, lists_stack_arrays);
    tcase_add_test(tcase, lists_that_are_no_array_are_refused);
    tcase_add_test(tcase, array_keeps_values_or_refuses);
    tcase_add_test(tcase, shapes_are_filled);
    tcase_add_test(tcase, ranges_match_numpy);
    tcase_add_test(tcase, seeds_repeat_and_their_absence_does_not);
    tcase_add_test(tcase, random_numbers_keep_their_range_and_distribution);
    return suite;
}
