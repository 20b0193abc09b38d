/* Durations and times of day. Their values show as microseconds. */
#include "answers.h"

#define SPANS "let d = duration([\"0:00:01\", \"-0:00:00.5\", null]); "

START_TEST(they_are_made_from_text_and_numbers)
{
    assert_answers(
        {"duration(\"-49:30\")", "duration", "-178200000000"},
        {"duration(days=1, hours=-24, minutes=[1, null], seconds=0.25)", "duration[2]",
         "[60250000, null]"},
        {"duration(seconds=cast(0.000001, decimal(6, 6)))", "duration", "1"},
        {"duration(timestamp(\"1970-01-01 00:00:02\") - timestamp(0))", "duration", "2000000"},
        {"time([\"00:00:01.5\", \"24:00\"])", "time[2]", "[1500000, 86400000000]"},
        {"time(timestamp(\"1969-12-31 00:00:07\"))", "time", "7000000"},
        {"cast(duration(-1), time, safe=false)", "time", "86399999999"},
        {"time(array([\"00:01\", null]))", "time[2]", "[60000000, null]"},
        {"duration(cast(duration([-5]), str))", "duration[1]", "[-5]"},
        {"cast(time(5), duration)", "duration", "5"},
        {"let time = 3; let duration = 4; time + duration", "i64", "7"});
    assert_refusals({"time(\"24:00:01\")", GPUC_E_VALUE, "is not a time"},
                    {"time(-1)", GPUC_E_VALUE, "out of range for time"},
                    {"time(arange(-1, 1))", GPUC_E_VALUE, "would drop whole days"},
                    {"duration(\"1:60\")", GPUC_E_VALUE, "is not a duration"},
                    {"duration(\"99999999999:00\")", GPUC_E_VALUE, "is not a duration"},
                    {"duration(1.5)", GPUC_E_TYPE, "duration(seconds=x)"},
                    {"duration(days=1e30)", GPUC_E_VALUE, "too long"},
                    {"duration(days=200000000)", GPUC_E_VALUE, "too long"},
                    {"duration()", GPUC_E_INVALID, "needs a value"},
                    {"cast(date(1), duration)", GPUC_E_TYPE, "no cast"});
}
END_TEST

START_TEST(they_move_moments)
{
    assert_answers({SPANS "timestamp(10) + d", "timestamp[3]", "[1000010, -499990, null]"},
                   {SPANS "d[:1] + date(1)", "timestamp[1]", "[86401000000]"},
                   {SPANS "date(0) - d[:1]", "timestamp[1]", "[-1000000]"},
                   {"date(1) + time(5)", "timestamp", "86400000005"},
                   {SPANS "time(0) + d", "time[3]", "[1000000, 86399500000, null]"},
                   {"time(5) - duration(days=3)", "time", "5"},
                   {"time(\"23:00\") + \"1:00:01\"", "time", "1000000"},
                   {"time(5) - time(7)", "duration", "-2"});
    assert_refusals(
        {"time(1) + time(1)", GPUC_E_TYPE, "a time moves by a duration"},
        {"duration(1) - time(1)", GPUC_E_TYPE, "a time moves by a duration"},
        {"duration(1) - timestamp(1)", GPUC_E_TYPE, "does not take"},
        {"timestamp(1) + time(1)", GPUC_E_TYPE, "does not take"},
        {"duration(1) + 1", GPUC_E_TYPE, "duration(seconds=x)"},
        {"duration(1) < 1", GPUC_E_TYPE, "no common type"},
        {"timestamp(2) - timestamp(1) > duration(1)", GPUC_E_TYPE, "duration(x) converts"},
        {"duration(1) == time(1)", GPUC_E_TYPE, "no common type"});
}
END_TEST

START_TEST(durations_are_quantities)
{
    assert_answers({SPANS "d - d[0] + \"0:00:00.000001\"", "duration[3]", "[1, -1499999, null]"},
                   {SPANS "-abs(d)", "duration[3]", "[-1000000, -500000, null]"},
                   {SPANS "3 * d", "duration[3]", "[3000000, -1500000, null]"},
                   {SPANS "d / 3", "duration[3]", "[333333, -166667, null]"},
                   {SPANS "d // 3", "duration[3]", "[333333, -166667, null]"},
                   {SPANS "d / duration(seconds=2)", "f64[3]", "[0.5, -0.25, null]"},
                   {SPANS "d // d[0]", "i64[3]", "[1, -1, null]"},
                   {SPANS "d % d[0]", "duration[3]", "[0, 500000, null]"},
                   {SPANS "d > \"0:00\"", "bool[3]", "[true, false, null]"},
                   {SPANS "[sum(d), mean(d), median(d), std(d), min(d)]", "duration[5]",
                    "[500000, 250000, 250000, 750000, -500000]"},
                   {SPANS "cumsum(d)", "duration[3]", "[1000000, 500000, null]"},
                   {SPANS "group_by(k=[1, 1, 2], m=mean(d)).m", "duration[2]", "[250000, null]"},
                   {SPANS "group_by(d=d, n=count()).d", "duration[3]", "[-500000, 1000000, null]"});
    assert_refusals({SPANS "d * d", GPUC_E_TYPE, "multiplied by a number"},
                    {SPANS "1 / d", GPUC_E_TYPE, "multiplied by a number"},
                    {SPANS "d / 0", GPUC_E_VALUE, "not a number"},
                    {SPANS "d // 0", GPUC_E_VALUE, "division by zero"},
                    {SPANS "var(d)", GPUC_E_TYPE, "not duration"},
                    {"sum(time([1]))", GPUC_E_TYPE, "not time"});
}
END_TEST

START_TEST(an_uploaded_time_lies_within_a_day)
{
    gpuc_array column = {"at", GPUC_TIME, 1, {2}, (const int64_t[]){0, -1}};
    assert_error(
        gpuc_put(session.conn, "t", &(gpuc_value){GPUC_TABLE, 1, &column}, NULL, &session.err),
        GPUC_E_VALUE, "column \"at\" has a time that is not within a day at position 1");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("durations");
    TCase *tcase = session_case(suite, "durations");
    tcase_add_test(tcase, they_are_made_from_text_and_numbers);
    tcase_add_test(tcase, they_move_moments);
    tcase_add_test(tcase, durations_are_quantities);
    tcase_add_test(tcase, an_uploaded_time_lies_within_a_day);
    return suite;
}
