/* Element-wise work on str, date and timestamp. */
#include <time.h>

#include "answers.h"

START_TEST(text_compares_with_any_string)
{
    assert_answers({"[\"b\", \"d\", null] == \"b\"", "bool[3]", "[true, false, null]"},
                   {"[\"b\", \"d\"] == \"c\"", "bool[2]", "[false, false]"},
                   {"[\"b\", \"d\"] != \"c\"", "bool[2]", "[true, true]"},
                   {"[\"b\", \"d\"] < \"c\"", "bool[2]", "[true, false]"},
                   {"[\"b\", \"d\"] <= \"c\"", "bool[2]", "[true, false]"},
                   {"[\"b\", \"d\"] > \"c\"", "bool[2]", "[false, true]"},
                   {"[\"b\", \"d\"] >= \"c\"", "bool[2]", "[false, true]"},
                   {"[\"b\", \"d\"] > \"b\"", "bool[2]", "[false, true]"},
                   {"[\"b\", \"d\"] <= \"a\"", "bool[2]", "[false, false]"},
                   {"[\"z\", \"é\"] > \"z\"", "bool[2]", "[false, true]"},
                   {"array([null], dtype=str) < \"a\"", "bool[1]", "[null]"});
    assert_refusals({"[\"1\"] == 1", GPUC_E_TYPE, "no common type"});
}
END_TEST

START_TEST(dictionaries_meet_by_value)
{
    assert_answers(
        {"[\"a\", \"c\", \"e\"] == [\"b\", \"c\", \"d\"]", "bool[3]", "[false, true, false]"},
        {"[\"a\", \"c\", \"e\"] < [\"b\", \"c\", \"d\"]", "bool[3]", "[true, false, false]"},
        {"minimum([\"a\", \"z\"], [\"m\", null])", "str[2]", "[\"a\", null]"},
        {"where([true, false], [\"x\", \"y\"], \"a\")", "str[2]", "[\"x\", \"a\"]"},
        {"where([true, false], \"x\", null)", "str[2]", "[\"x\", null]"},
        {"fill_null([\"z\", null], \"none\")", "str[2]", "[\"z\", \"none\"]"},
        {"fill_null(array([null], dtype=str), \"a\")", "str[1]", "[\"a\"]"},
        {"isin([\"a\", \"b\", null], [\"b\", \"c\"])", "bool[3]", "[false, true, null]"},
        {"isin([\"b\", \"d\"], array([\"a\", \"d\", null]))", "bool[2]", "[false, true]"});
}
END_TEST

START_TEST(text_is_searched)
{
    assert_answers(
        {"contains([\"cash\", \"card\", null, \"\"], \"as\")", "bool[4]",
         "[true, false, null, false]"},
        {"contains([\"a\", \"\"], \"\")", "bool[2]", "[true, true]"},
        {"starts_with([\"cash\", \"acas\", \"ca\"], \"cas\")", "bool[3]", "[true, false, false]"});
    assert_refusals({"contains([1], \"1\")", GPUC_E_TYPE, "needs str"},
                    {"contains([\"a\"], 1)", GPUC_E_TYPE, "needs str"});
}
END_TEST

START_TEST(times_are_parsed_strictly)
{
    assert_answers(
        {"date(\"2020-01-31\")", "date", "18292"},
        {"date([\"1969-12-31 23:59\", null])", "date[2]", "[-1, null]"},
        {"timestamp(\"1970-01-01T00:00:01.5\")", "timestamp", "1500000"},
        {"timestamp(array([\"1970-01-02\", null]))", "timestamp[2]", "[86400000000, null]"},
        {"let s = array([\"n/a\", \"1970-01-02\"]); date(s[s != \"n/a\"])", "date[1]", "[1]"});
    assert_refusals({"date(\"2021-02-29\")", GPUC_E_VALUE, "2021-02-29"},
                    {"date(\"2020-13-01\")", GPUC_E_VALUE, "2020-13-01"},
                    {"date(\"31/01/2020\")", GPUC_E_VALUE, "such as"},
                    {"timestamp(\"2020-01-01 24:00\")", GPUC_E_VALUE, "such as"},
                    {"timestamp(\"2020-01-01T00:00:00+01:00\")", GPUC_E_VALUE, "such as"},
                    {"date(array([\"1970-01-02\", \"n/a\"]))", GPUC_E_VALUE, "position 1"},
                    {"date(1.5)", GPUC_E_TYPE, "not f64"});
}
END_TEST

START_TEST(times_convert)
{
    assert_answers({"date(timestamp([-1, 0]))", "date[2]", "[-1, 0]"},
                   {"timestamp(date([1]))", "timestamp[1]", "[86400000000]"},
                   {"cast(date(\"1970-01-03\"), i64)", "i64", "2"},
                   {"cast(timestamp(\"1970-01-03\"), date)", "date", "2"});
    assert_refusals(
        {"cast(timestamp([0, 1]), date)", GPUC_E_VALUE, "position 1"},
        {"timestamp(date([2000000000]))", GPUC_E_VALUE, "would change"},
        {"let s = array([\"a\"]); s[:] = arange(1); s", GPUC_E_TYPE, "no cast from i64 to str"});
}
END_TEST

START_TEST(times_compare_with_each_other_and_with_strings)
{
    assert_answers({"date([0, 1]) == timestamp([0, 1])", "bool[2]", "[true, false]"},
                   {"date([0, 1]) >= \"1970-01-02\"", "bool[2]", "[false, true]"},
                   {"date([0, 1]) < \"1970-01-01 12:00\"", "bool[2]", "[true, false]"},
                   {"date([2000000000]) > timestamp(\"9999-01-01\")", "bool[1]", "[true]"},
                   {"isin(date([0, 1]), [\"1970-01-02\"])", "bool[2]", "[false, true]"},
                   {"isin(date([0, 1]), timestamp([0, 86400000001]))", "bool[2]", "[true, false]"},
                   {"fill_null(date([5, null]), \"1970-01-02\")", "date[2]", "[5, 1]"},
                   {"maximum(date([0, 1]), timestamp(5))", "timestamp[2]", "[5, 86400000000]"});
    assert_refusals({"date([0]) == 0", GPUC_E_TYPE, "no common type"},
                    {"date([0]) == \"soon\"", GPUC_E_VALUE, "soon"});
}
END_TEST

START_TEST(times_move_and_differ)
{
    assert_answers({"date(\"2020-03-01\") - date([\"2020-02-01\", null])", "i64[2]", "[29, null]"},
                   {"date([2147483647]) - date([-2147483648])", "i64[1]", "[4294967295]"},
                   {"timestamp([5]) - \"1970-01-01\"", "i64[1]", "[5]"},
                   {"date([1]) - timestamp([1])", "i64[1]", "[86399999999]"},
                   {"[1, null] + date(\"1970-01-02\")", "date[2]", "[2, null]"},
                   {"timestamp([5]) - 7", "timestamp[1]", "[-2]"});
    assert_refusals({"date([1]) + date([1])", GPUC_E_TYPE, "integer number of days"},
                    {"1 - date([1])", GPUC_E_TYPE, "does not take"},
                    {"date([1]) + 0.5", GPUC_E_TYPE, "does not take"},
                    {"date([1]) * 2", GPUC_E_TYPE, "date"});
}
END_TEST

START_TEST(fields_hold_at_the_ends_of_time)
{
    assert_answers(
        {"let t = timestamp(\"1969-12-31 23:59:59.999999\"); [year(t), month(t), day(t), hour(t), "
         "weekday(t)]",
         "i32[5]", "[1969, 12, 31, 23, 2]"},
        {"let d = date(2147483647); [year(d), month(d), day(d), hour(d)]", "i32[4]",
         "[5881580, 7, 11, 0]"},
        {"let d = date(-2147483648); [year(d), month(d), day(d)]", "i32[3]", "[-5877641, 6, 23]"},
        {"year(date([null, 0]))", "i32[2]", "[null, 1970]"});
    assert_refusals({"year([2020])", GPUC_E_TYPE, "needs a date or a timestamp"});
}
END_TEST

START_TEST(fields_match_the_c_library)
{
    enum {
        COUNT = 4000,
        STEP_DAYS = 97,
        FIRST_DAY = -200000
    };
    const gpuc_array *fields =
        eval_value(test_format("let d = date(arange(%d) * %d + %d)\n"
                               "((year(d) * 100 + month(d)) * 100 + day(d)) * 10 + weekday(d)",
                               COUNT, STEP_DAYS, FIRST_DAY))
            ->arrays;
    for (int i = 0; i < COUNT; i++) {
        time_t seconds = (time_t)(i * STEP_DAYS + FIRST_DAY) * 86400;
        struct tm tm;
        gmtime_r(&seconds, &tm);
        int digits = ((tm.tm_year + 1900) * 100 + tm.tm_mon + 1) * 100 + tm.tm_mday;
        ck_assert_int_eq((int)array_number(fields, i), digits * 10 + (tm.tm_wday + 6) % 7);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("text_time");
    TCase *tcase = session_case(suite, "text_time");
    tcase_add_test(tcase, text_compares_with_any_string);
    tcase_add_test(tcase, dictionaries_meet_by_value);
    tcase_add_test(tcase, text_is_searched);
    tcase_add_test(tcase, times_are_parsed_strictly);
    tcase_add_test(tcase, times_convert);
    tcase_add_test(tcase, times_compare_with_each_other_and_with_strings);
    tcase_add_test(tcase, times_move_and_differ);
    tcase_add_test(tcase, fields_hold_at_the_ends_of_time);
    tcase_add_test(tcase, fields_match_the_c_library);
    return suite;
}
