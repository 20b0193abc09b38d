/* The functions of text as requests: shapes, filters, errors, limits and plans. The Python tests
 * compare their values with DuckDB's. */
#include "answers.h"

/* Sixteen letters for each one. */
#define LONGER(x) "replace(" x ", \"a\", \"aaaaaaaaaaaaaaaa\")"
#define LETTERS_4096 LONGER(LONGER(LONGER("\"a\"")))

START_TEST(operands_broadcast_and_pass_on_nulls)
{
    assert_answers(
        {"length(\"añ😀\")", "i64", "3"}, {"upper(null)", "str", "null"},
        {"length([[\"ab\", null], [\"\", \"ab\"]])", "i64[2, 2]", "[[2, null], [0, 2]]"},
        {"substring([[\"abc\"], [\"xyz\"]], [1, 3], 1)", "str[2, 2]",
         "[[\"a\", \"c\"], [\"x\", \"z\"]]"},
        {"contains([\"a\", \"b\", \"a\"], [[\"a\"]])", "bool[1, 3]", "[[true, false, true]]"},
        {"like([\"a\", \"a\"], null)", "bool[2]", "[null, null]"},
        {"concat_text([\"a\", null, \"a\"], 1.5, true)", "str[3]",
         "[\"a1.5true\", \"1.5true\", \"a1.5true\"]"},
        {"lower(array([\"A\"])[:0])", "str[0]", "[]"},
        {"regexp_extract(array([\"A\"])[:0], \"a\")", "str[0]", "[]"},
        {"trim(array([null], dtype=str))", "str[1]", "[null]"},
        {"regexp_replace([\"\", null], \"x\", \"y\")", "str[2]", "[\"\", null]"},
        {"substring(\"abc\", 2, 9223372036854775807)", "str", "\"bc\""});
}
END_TEST

START_TEST(results_compare_and_group_by_their_texts)
{
    assert_answers(
        {"lower([\"A\", \"b\", \"a\"]) == \"a\"", "bool[3]", "[true, false, true]"},
        {"sort(cast([9, 10, 9], str))", "str[3]", "[\"10\", \"9\", \"9\"]"},
        {"group_by(k=upper([\"a\", \"B\", \"A\", \"a\"]), n=count()).n", "i64[2]", "[3, 1]"});
}
END_TEST

START_TEST(only_the_rows_in_use_can_fail)
{
    assert_answers(
        {"let s = array([\"x\", \"7\", \"7\"]); cast(s[s != \"x\"], u8)", "u8[2]", "[7, 7]"},
        {"let s = array([\"x\", \"7\", \"7\", \"7\"]); cast(s[1:], f16)", "f16[3]", "[7, 7, 7]"},
        {"let p = array([\"(\", \"a\", \"a\"]); regexp_matches(\"a\", p[p != \"(\"])", "bool[2]",
         "[true, true]"},
        {"regexp_matches([null, \"a\"], [\"(\", \"a\"])", "bool[2]", "[null, true]"},
        {"let p = array([\"a!\", \"a\"]); like(\"a\", p[p == \"a\"], escape=\"!\")", "bool[1]",
         "[true]"},
        {"cast([\"1\", \"x\", \"256\"], u8, safe=false)", "u8[3]", "[1, null, null]"});
}
END_TEST

START_TEST(mistakes_are_named)
{
    assert_refusals(
        {"lower([1])", GPUC_E_TYPE, "lower needs str, not i64"},
        {"substring(\"a\", 1.5)", GPUC_E_TYPE, "substring's start must be an integer"},
        {"contains([\"a\", \"b\"], [\"a\", \"b\", \"c\"])", GPUC_E_SHAPE, "[2]"},
        {"cast([\"1\", \"256\"], u8)", GPUC_E_VALUE, "not a number that fits u8 at position 1"},
        {"cast([\"2020-01-01 12:00\"], date)", GPUC_E_VALUE, "would change"},
        {"array([\"1\"]) + 1", GPUC_E_TYPE, "no common type"},
        {"like(\"a\", \"a!\", escape=\"!\")", GPUC_E_VALUE, "ends in its escape"},
        {"like(\"a\", [\"!!\", \"a!\"], escape=\"!\")", GPUC_E_VALUE,
         "escape character at position 1"},
        {"like(\"a\", \"a\", escape=\"é\")", GPUC_E_INVALID, "one ASCII character"},
        {"strftime(date(0), \"%Q\")", GPUC_E_INVALID, "%Q"},
        {"strftime(date(0), \"100%\")", GPUC_E_INVALID, "%% is a percent sign"},
        {"strftime(1, \"%Y\")", GPUC_E_TYPE, "a date or a timestamp"},
        {"strptime([\"1\", \"13\"], \"%m\")", GPUC_E_VALUE, "format \"%m\" at position 1"},
        {"regexp_matches(\"a\", \"(a\")", GPUC_E_INVALID, "missing closing parenthesis"},
        {"regexp_matches(\"a\", \"a\", \"g\")", GPUC_E_INVALID, "only the letters"},
        {"regexp_extract(\"a\", \"a\", 10)", GPUC_E_RANGE, "from 0 to 9"},
        {"regexp_replace(\"a\", \"a\", \"\\\\1\")", GPUC_E_INVALID, "fewer groups"},
        {"regexp_replace(\"a\", \"a\", \"\\\\n\")", GPUC_E_INVALID, "must follow a backslash"});
}
END_TEST

START_TEST(limits_are_kept)
{
    assert_answers({"let s = " LETTERS_4096 "; like(s, s)", "bool", "true"},
                   {"like(" LETTERS_4096 ", \"%a%a_%a%a%a%a%a%a%a%a%a%b\")", "bool", "false"});
    assert_refusals(
        {"let s = " LETTERS_4096 "; like(s, concat_text(s, \"%\"))", GPUC_E_LIMIT,
         "at most 4096 bytes"},
        {"let s = " LETTERS_4096 "; trim(s, concat_text(s, \"b\"))", GPUC_E_LIMIT,
         "at most 4096 bytes"},
        {"let s = " LONGER(LETTERS_4096) "; replace(s, \"a\", s)", GPUC_E_LIMIT, "2047 MiB"});
    assert_fails("regexp_matches(concat_text(" LETTERS_4096 ", \"!\"), \"^(a+)+$\")", GPUC_E_LIMIT,
                 "backtracks too much");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("text_functions");
    TCase *tcase = session_case(suite, "text_functions");
    tcase_add_test(tcase, operands_broadcast_and_pass_on_nulls);
    tcase_add_test(tcase, results_compare_and_group_by_their_texts);
    tcase_add_test(tcase, only_the_rows_in_use_can_fail);
    tcase_add_test(tcase, mistakes_are_named);
    tcase_add_test(tcase, limits_are_kept);
    return suite;
}
