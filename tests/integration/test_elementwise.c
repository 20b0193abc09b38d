/* Operators and element-wise functions: their types, values, nulls and errors. */
#include "answers.h"

START_TEST(arrays_promote_as_in_numpy)
{
    assert_answers({"ones([], dtype=u8) + ones([], dtype=i8)", "i16", "2"},
                   {"ones([], dtype=u16) + ones([], dtype=i64)", "i64", "2"},
                   {"ones([], dtype=u32) + ones([], dtype=i8)", "i64", "2"},
                   {"ones([], dtype=u64) + ones([], dtype=i8)", "f64", "2"},
                   {"ones([], dtype=u8) + ones([], dtype=f16)", "f16", "2"},
                   {"ones([], dtype=i8) + ones([], dtype=bf16)", "bf16", "2"},
                   {"ones([], dtype=i16) + ones([], dtype=f16)", "f32", "2"},
                   {"ones([], dtype=i32) + ones([], dtype=f32)", "f64", "2"},
                   {"ones([], dtype=f16) + ones([], dtype=bf16)", "f32", "2"},
                   {"ones(1, dtype=i8) + [1]", "i64[1]", "[2]"},
                   {"ones(1, dtype=i8) / ones(1, dtype=i8)", "f64[1]", "[1]"},
                   {"[[1], [2]] * [10, 20]", "i64[2, 2]", "[[10, 20], [20, 40]]"});
    assert_refusals({"[1, 2] + [1, 2, 3]", GPUC_E_SHAPE, "[3]"},
                    {"[\"a\"] + 1", GPUC_E_TYPE, "str"});
}
END_TEST

START_TEST(plain_numbers_take_the_arrays_type)
{
    assert_answers({"ones(1) * (2.0 * 3.0)", "f32[1]", "[6]"},
                   {"ones(1, dtype=f16) * sqrt(4) * sigmoid(0)", "f16[1]", "[1]"},
                   {"array([255], dtype=u8) + 1", "u8[1]", "[0]"},
                   {"array([1], dtype=u8) * 0.5", "f64[1]", "[0.5]"},
                   {"array([100], dtype=u8) / 1000", "f64[1]", "[0.1]"},
                   {"[true] + 1", "i64[1]", "[2]"},
                   {"ones(1, dtype=i8) + null", "i8[1]", "[null]"});
    assert_refusals({"array([1], dtype=u8) + 256", GPUC_E_VALUE, "256 is out of range for u8"},
                    {"array([1], dtype=u32) * -1", GPUC_E_VALUE, "-1 is out of range for u32"});
}
END_TEST

START_TEST(plain_numbers_fold_without_a_device)
{
    assert_eval("let n = where(7 // 2 > 1, minimum(2 ** 3, 9), 0); len(zeros(n))", "8");
    uint64_t before = counter("kernel_launches");
    assert_ok(eval_status("let x = zeros(floor_divide(abs(-9), 2) << 1)"));
    ck_assert_uint_eq(counter("kernel_launches"), before);
    assert_answers({"-9223372036854775808", "i64", "-9223372036854775808"},
                   {"9223372036854775807 + 1", "i64", "-9223372036854775808"},
                   {"18446744073709551615 - 1", "u64", "18446744073709551614"},
                   {"18446744073709551615 > -1", "bool", "true"}, {"-7 // 2", "i64", "-4"},
                   {"1 / 0", "f64", "inf"}, {"let unused = 1 // 0; 2", "i64", "2"});
    assert_refusals({"1 // 0", GPUC_E_VALUE, "division by zero"},
                    {"-9223372036854775809", GPUC_E_VALUE, "out of range"});
}
END_TEST

START_TEST(bools_have_numpys_arithmetic)
{
    assert_answers({"[true, false] + [true, false]", "bool[2]", "[true, false]"},
                   {"[true, true] * [true, false]", "bool[2]", "[true, false]"},
                   {"[true] // [true]", "i8[1]", "[1]"}, {"[true] << [true]", "i8[1]", "[2]"},
                   {"~[true, false]", "bool[2]", "[false, true]"});
    assert_refusals({"[true] - [true]", GPUC_E_TYPE, "cannot be subtracted"},
                    {"-[true]", GPUC_E_TYPE, "does not take bool"});
}
END_TEST

START_TEST(division_floors_and_checks_its_divisor)
{
    assert_answers({"[1513393355500000000] // 12", "i64[1]", "[126116112958333333]"},
                   {"[-7, 7] // [2, -2]", "i64[2]", "[-4, -4]"},
                   {"[-7, 7] % [2, -2]", "i64[2]", "[1, -1]"},
                   {"[-9223372036854775808] // -1", "i64[1]", "[-9223372036854775808]"},
                   {"[1.0, -1.0, 0.0] // 0", "f64[3]", "[inf, -inf, nan]"},
                   {"[null, 4, 4] // [0, null, 2]", "i64[3]", "[null, null, 2]"},
                   {"arange(0) // 0", "i64[0]", "[]"});
    assert_refusals({"[1, 2, 3] // 0", GPUC_E_VALUE, "division by zero at position 0"},
                    {"[[1], [2]] % [1, 0, 0]", GPUC_E_VALUE, "division by zero at position [0, 1]"},
                    {"let d = [1, 0]; where(d != 0, 6 // d, 0)", GPUC_E_VALUE, "position 1"});
}
END_TEST

START_TEST(filtered_rows_raise_nothing)
{
    assert_answers({"let d = [0, 2, 0, 3]; (6 // d)[d != 0]", "i64[2]", "[3, 2]"},
                   {"let d = [0, 2, 0, 3]; 6 // d[d != 0]", "i64[2]", "[3, 2]"},
                   {"let d = [0, 2, 0, 3]; sum((6 // d)[d != 0])", "i64", "5"},
                   {"let x = [0.5, 2.0]; cast(x, i8)[x > 1]", "i8[1]", "[2]"});
    assert_refusals({"let d = [-1, -1, 2, 0]; 6 // d[d >= 0]", GPUC_E_VALUE, "position 1"},
                    {"let x = [0.5, 2.0, 2.5]; cast(x[x > 1], i8)", GPUC_E_VALUE, "position 1"});
}
END_TEST

START_TEST(filtered_arrays_broadcast_as_their_kept_rows)
{
    assert_answers({"let x = arange(5); let y = x[x > 0]; y[y % 2 == 0] + 1", "i64[2]", "[3, 5]"},
                   {"let x = arange(4); x[x < 2] + x[x >= 2]", "i64[2]", "[2, 4]"},
                   {"let x = arange(4); x[x > 1] + [10, 20]", "i64[2]", "[12, 23]"},
                   {"let x = arange(3); x[x == 1] + [10, 20, 30]", "i64[3]", "[11, 21, 31]"},
                   {"[[1, 2], [3, null], [5, 6]][[false, true, true]] * [1, 10]", "i64[2, 2]",
                    "[[3, null], [5, 60]]"},
                   {"let m = [true, null, true]; [[1, 2], [3, 4], [5, 6]][m] + [10, 20, 30][m]",
                    "i64[2, 2]", "[[11, 32], [15, 36]]"});
    assert_refusals({"let x = arange(3); x[x > 0] + x", GPUC_E_SHAPE, "[2]"});
}
END_TEST

START_TEST(powers_match_numpy)
{
    assert_answers({"array([3, 16], dtype=u8) ** 2", "u8[2]", "[9, 0]"},
                   {"[-2] ** 3", "i64[1]", "[-8]"}, {"[2, 0] ** [10, 0]", "i64[2]", "[1024, 1]"},
                   {"[4] ** 0.5", "f64[1]", "[2]"}, {"[4.0, -0.0] ** -1", "f64[2]", "[0.25, -inf]"},
                   {"[2, null] ** [1, -1]", "i64[2]", "[2, null]"},
                   {"square([true])", "i8[1]", "[1]"});
    assert_refusals({"[2] ** -1", GPUC_E_VALUE, "negative power"},
                    {"2 ** [1, -1]", GPUC_E_VALUE, "negative power at position 1"});
}
END_TEST

START_TEST(integers_compare_by_value)
{
    assert_answers({"array([0, 255], dtype=u8) < 256", "bool[2]", "[true, true]"},
                   {"array([0, null], dtype=u8) > -1", "bool[2]", "[true, null]"},
                   {"array([255], dtype=u8) == -1", "bool[1]", "[false]"},
                   {"300 <= array([44], dtype=i8)", "bool[1]", "[false]"},
                   {"[9223372036854775807] < 9223372036854775808", "bool[1]", "[true]"},
                   {"[-1, 9223372036854775807] < [18446744073709551615, 9223372036854775808]",
                    "bool[2]", "[true, true]"},
                   {"[18446744073709551615, 9223372036854775808] == [-1, 9223372036854775807]",
                    "bool[2]", "[false, false]"},
                   {"[nan, 1] != [nan, 1]", "bool[2]", "[true, false]"},
                   {"[nan] >= nan", "bool[1]", "[false]"});
}
END_TEST

START_TEST(logic_is_three_valued)
{
    assert_answers({"[[true], [false], [null]] and [true, false, null]", "bool[3, 3]",
                    "[[true, false, null], [false, false, false], [null, false, null]]"},
                   {"[[true], [false], [null]] | [true, false, null]", "bool[3, 3]",
                    "[[true, true, true], [true, false, null], [true, null, null]]"},
                   {"([null, 1] < 5) or ([null, 1] > 0)", "bool[2]", "[null, true]"},
                   {"[true, false] & null", "bool[2]", "[null, false]"},
                   {"xor([true, null], true)", "bool[2]", "[false, null]"},
                   {"not [0.0, nan, null]", "bool[3]", "[true, false, null]"},
                   {"[0, 6] & [null, 3]", "i64[2]", "[null, 2]"},
                   {"[-8, 8] >> [70, 1]", "i64[2]", "[-1, 4]"});
    assert_refusals({"[1.0] & 1", GPUC_E_TYPE, "needs bools or integers"});
}
END_TEST

START_TEST(math_takes_integers_as_the_smallest_float)
{
    assert_answers({"sqrt(array([4], dtype=u8))", "f16[1]", "[2]"},
                   {"exp2(array([3], dtype=i16))", "f32[1]", "[8]"},
                   {"log10([1000, 0, -1])", "f64[3]", "[3, -inf, nan]"},
                   {"floor(array([3], dtype=i8))", "i8[1]", "[3]"},
                   {"ceil([-0.5, 1.2])", "f64[2]", "[-0, 2]"},
                   {"abs(array([-128, -1], dtype=i8))", "i8[2]", "[-128, 1]"},
                   {"sign([-2.0, nan])", "f64[2]", "[-1, nan]"},
                   {"isnan([nan, 1, null])", "bool[3]", "[true, false, null]"},
                   {"isinf([-inf, nan, 1])", "bool[3]", "[true, false, false]"},
                   {"isfinite(array([65535], dtype=u16))", "bool[1]", "[true]"});
}
END_TEST

START_TEST(round_takes_halves_to_even)
{
    assert_answers(
        {"round([0.5, 1.5, -2.5])", "f64[3]", "[0, 2, -2]"},
        {"round([0.125, 0.375], 2)", "f64[2]", "[0.12, 0.38]"},
        {"round([1250.0], -2)", "f64[1]", "[1200]"},
        {"round([15, 25, 26, -15, -25], decimals=-1)", "i64[5]", "[20, 20, 30, -20, -20]"},
        {"round([9007199254740993001], -1)", "i64[1]", "[9007199254740993000]"},
        {"round(array([77], dtype=i8), -30)", "i8[1]", "[0]"});
}
END_TEST

START_TEST(activations_are_stable_at_the_ends)
{
    assert_answers(
        {"relu([-1.0, 2.0, nan, null])", "f64[4]", "[0, 2, nan, null]"},
        {"sigmoid(array([-inf, -1000, 0, 1000, nan], dtype=f32))", "f32[5]", "[0, 0, 0.5, 1, nan]"},
        {"sigmoid(array([200], dtype=u8))", "f16[1]", "[1]"},
        {"gelu(array([-inf, -50, 0, 50, inf], dtype=f32))", "f32[5]", "[-0, -0, 0, 50, inf]"},
        {"round(gelu([1.0, -1.0]), 9)", "f64[2]", "[0.841344746, -0.158655254]"});
}
END_TEST

START_TEST(choices_follow_their_nulls)
{
    assert_answers(
        {"where([true, false, null], [1, null, 3], [null, 5, 6])", "i64[3]", "[1, 5, null]"},
        {"where([2, 0], ones([]), null)", "f32[2]", "[1, null]"},
        {"where([true, false], 1, 0.5)", "f64[2]", "[1, 0.5]"},
        {"minimum([1, nan, null], 0)", "f64[3]", "[0, nan, null]"},
        {"clip([1, 5, 9], 2, 8)", "i64[3]", "[2, 5, 8]"},
        {"clip([1, 9], null, 8)", "i64[2]", "[1, 8]"},
        {"clip([1, 9], a_min=1.5)", "f64[2]", "[1.5, 9]"}, {"clip([5], 8, 2)", "i64[1]", "[2]"},
        {"clip(array([0, 255], dtype=u8), -1, 300)", "u8[2]", "[0, 255]"},
        {"is_null([1, null])", "bool[2]", "[false, true]"},
        {"is_null(arange(2))", "bool[2]", "[false, false]"},
        {"fill_null(array([1, null], dtype=i8), 7)", "i8[2]", "[1, 7]"},
        {"fill_null([null, null, 1], [2, null, null])", "i64[3]", "[2, null, 1]"},
        {"([1, 2, null, 4, null, 6, 7, 8] + 0)[2:7]", "i64[5]", "[null, 4, null, 6, 7]"});
}
END_TEST

START_TEST(safe_casts_stop_exactly_at_the_boundary)
{
    assert_answers({"cast([-9223372036854775808.0, 9223372036854774784.0], i64)", "i64[2]",
                    "[-9223372036854775808, 9223372036854774784]"},
                   {"cast([9007199254740992, 9007199254740994], f64) == [9007199254740992.0, "
                    "9007199254740994.0]",
                    "bool[2]", "[true, true]"},
                   {"cast([-128, 127], i8)", "i8[2]", "[-128, 127]"},
                   {"cast([0.0, -0.0, 1.0], bool)", "bool[3]", "[false, false, true]"},
                   {"cast([1e308], f32)", "f32[1]", "[inf]"},
                   {"cast([1.0, null] / [1.0, 0.0], i32)", "i32[2]", "[1, null]"},
                   {"cast(null, u8)", "u8", "null"});
    assert_refusals({"cast([1e308], i32)", GPUC_E_VALUE,
                     "from f64 to i32 would change the value at position 0"},
                    {"cast([0, 9223372036854775808.0], i64)", GPUC_E_VALUE, "position 1"},
                    {"cast([18446744073709551616.0], u64)", GPUC_E_VALUE, "would change"},
                    {"cast(array([2147483648], dtype=f32), i32)", GPUC_E_VALUE, "would change"},
                    {"cast(array([-inf], dtype=f16), i32)", GPUC_E_VALUE, "would change"},
                    {"cast([9007199254740993], f64)", GPUC_E_VALUE, "would change"},
                    {"cast([9223372036854775807], f64)", GPUC_E_VALUE, "would change"},
                    {"cast(array([16777217], dtype=i32), f32)", GPUC_E_VALUE, "would change"},
                    {"cast(array([-2147483648], dtype=i32), f16)", GPUC_E_VALUE, "would change"},
                    {"cast([nan], u8)", GPUC_E_VALUE, "would change"},
                    {"cast([0.5], i64)", GPUC_E_VALUE, "would change"},
                    {"cast([2], bool)", GPUC_E_VALUE, "would change"},
                    {"cast([128], i8)", GPUC_E_VALUE, "would change"},
                    {"cast(array([-1], dtype=i8), u64)", GPUC_E_VALUE, "would change"},
                    {"cast([9223372036854775808], i64)", GPUC_E_VALUE, "would change"});
}
END_TEST

START_TEST(unsafe_casts_saturate_or_wrap)
{
    assert_answers({"cast([1e308, -1.9, nan], i8, safe=false)", "i8[3]", "[127, -1, 0]"},
                   {"cast([257, -1], u8, safe=false)", "u8[2]", "[1, 255]"},
                   {"cast([0, 2, nan], bool, safe=false)", "bool[3]", "[false, true, true]"});
}
END_TEST

START_TEST(hash_is_xxh64)
{
    assert_answers({"let x = array([nan], dtype=f16); hash(x) == hash(-x)", "bool[1]", "[true]"},
                   {"hash(array([0, null], dtype=u8))", "u64[2]", "[16804241149081757544, null]"},
                   {"hash([\"abc\", null, \"\"])", "u64[3]",
                    "[4952883123889572249, null, 17241709254077376921]"});
}
END_TEST

START_TEST(isin_agrees_with_equality)
{
    assert_answers(
        {"isin([1, 2, null], [2, null, 2.5])", "bool[3]", "[false, true, null]"},
        {"isin([1, 2, null], [2], invert=true)", "bool[3]", "[true, false, null]"},
        {"isin([1], [])", "bool[1]", "[false]"},
        {"isin(array([44], dtype=u8), [300])", "bool[1]", "[false]"},
        {"isin(array([44, 7, 0], dtype=u8), array([300, 7, null]))", "bool[3]",
         "[false, true, false]"},
        {"isin([-0.0, nan, 0.5], array([0.0, nan]))", "bool[3]", "[true, false, false]"},
        {"isin([-1, 5], array([18446744073709551615, 5]))", "bool[2]", "[false, true]"},
        {"isin([1], arange(0))", "bool[1]", "[false]"},
        {"isin(array([0.1, 0.2], dtype=f32), [[0.1], [0.3]])", "bool[2]", "[true, false]"},
        {"let x = arange(9000); all(isin(x, arange(6000) // 2 * 3) == (x % 3 == 0))", "bool",
         "true"});
    assert_refusals({"isin([1], [\"a\"])", GPUC_E_TYPE, "no common type"});
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("elementwise");
    TCase *tcase = session_case(suite, "elementwise");
    tcase_add_test(tcase, arrays_promote_as_in_numpy);
    tcase_add_test(tcase, plain_numbers_take_the_arrays_type);
    tcase_add_test(tcase, plain_numbers_fold_without_a_device);
    tcase_add_test(tcase, bools_have_numpys_arithmetic);
    tcase_add_test(tcase, division_floors_and_checks_its_divisor);
    tcase_add_test(tcase, filtered_rows_raise_nothing);
    tcase_add_test(tcase, filtered_arrays_broadcast_as_their_kept_rows);
    tcase_add_test(tcase, powers_match_numpy);
    tcase_add_test(tcase, integers_compare_by_value);
    tcase_add_test(tcase, logic_is_three_valued);
    tcase_add_test(tcase, math_takes_integers_as_the_smallest_float);
    tcase_add_test(tcase, round_takes_halves_to_even);
    tcase_add_test(tcase, activations_are_stable_at_the_ends);
    tcase_add_test(tcase, choices_follow_their_nulls);
    tcase_add_test(tcase, safe_casts_stop_exactly_at_the_boundary);
    tcase_add_test(tcase, unsafe_casts_saturate_or_wrap);
    tcase_add_test(tcase, hash_is_xxh64);
    tcase_add_test(tcase, isin_agrees_with_equality);
    return suite;
}
