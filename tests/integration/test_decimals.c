/* Decimals in the language, and what is known of their size. tests/python/test_decimals.py holds
 * their arithmetic to DuckDB's. */
#include <stdio.h>

#include "answers.h"

#define PRICES "let p = array([19.99, -0.05, null], decimal(12, 2)); "
#define NINES "99999999999999999999999999999999999999"
#define WIDEST "let w = array([\"" NINES "\", \"-" NINES "\"], decimal(38, 0)); "

START_TEST(written_numbers_are_exact)
{
    assert_answers(
        {"let d = array([0.05, 0.07, 0.08], decimal(3, 2)); d >= 0.06 - 0.01 and d <= 0.06 + 0.01",
         "bool[3]", "[true, true, false]"},
        {"let top = 1000.1 - 1000; array([0.1], decimal(1, 1)) == top", "bool[1]", "[true]"},
        {"0.06 + 0.01", "f64", "0.06999999999999999"},
        {PRICES "p * 1.10", "decimal(15, 4)[3]", "[21.9890, -0.0550, null]"},
        {PRICES "1 - p", "decimal(13, 2)[3]", "[-18.99, 1.05, null]"},
        {PRICES "p + -1e-3", "decimal(14, 3)[3]", "[19.989, -0.051, null]"},
        {PRICES "p + [1, 0.5, 2]", "decimal(13, 2)[3]", "[20.99, 0.45, null]"},
        {PRICES "p + 12345678901234567890.12", "decimal(23, 2)[3]",
         "[12345678901234567910.11, 12345678901234567890.07, null]"},
        {PRICES "p[:1] * (1 / 3)", "f64[1]", "[6.663333333333332]"},
        {PRICES "p < 1e300", "bool[3]", "[true, true, null]"},
        {PRICES "p + null", "decimal(13, 2)[3]", "[null, null, null]"},
        {PRICES "isin(p, [19.99, 7])", "bool[3]", "[true, false, null]"},
        {PRICES "isin(p, arange(20) * cast(-0.01, decimal(2, 2)))", "bool[3]",
         "[false, true, null]"},
        {PRICES "fill_null(p, 0)", "decimal(12, 2)[3]", "[19.99, -0.05, 0.00]"},
        {PRICES "clip(p, 0, 10.125)", "decimal(13, 3)[3]", "[10.125, 0.000, null]"},
        {PRICES "concatenate([p[:1], [0.1]])", "decimal(12, 2)[2]", "[19.99, 0.10]"},
        {PRICES "[p[0], 0.1]", "decimal(12, 2)[2]", "[19.99, 0.10]"},
        {PRICES "p[2] = 0.1 + 0.2; p", "decimal(12, 2)[3]", "[19.99, -0.05, 0.30]"},
        {"cast(2.675, decimal(3, 2), safe=false)", "decimal(3, 2)", "2.68"},
        {"full([1], 0.1, \"decimal(38,30)\")", "decimal(38, 30)[1]",
         "[0.100000000000000000000000000000]"});
    assert_refusals(
        {"array([0.125], decimal(5, 2))", GPUC_E_VALUE, "0.125 does not fit decimal(5, 2)"},
        {"array([1000], decimal(5, 2))", GPUC_E_VALUE, "1000 does not fit"},
        {"array([\"1,5\"], decimal(5, 2))", GPUC_E_VALUE, "\"1,5\" does not fit"},
        {"decimal(39, 0)", GPUC_E_TYPE, "precision of 1 to 38"},
        {"decimal(2, 3)", GPUC_E_TYPE, "scale from 0"});
}
END_TEST

START_TEST(decimals_meet_other_types)
{
    assert_answers(
        {PRICES "p * cast([2, 3, 4], i32)", "decimal(22, 2)[3]", "[39.98, -0.15, null]"},
        {PRICES "p[:1] + [18446744073709551615]", "decimal(23, 2)[1]", "[18446744073709551634.99]"},
        {PRICES "p[1:2] * ones([1])", "f64[1]", "[-0.05]"}, {PRICES "p[1] / 2", "f64", "-0.025"},
        {PRICES "sqrt(p[0] - 3.99)", "f64", "4"}, {PRICES "median(p + 0.05)", "f64", "10.02"},
        {PRICES "matrix(table(p=p[:1]))", "f64[1, 1]", "[[19.99]]"},
        {PRICES "cast(p, i8, safe=false)", "i8[3]", "[19, 0, null]"},
        {PRICES "arange(floor(p[0]) - 17)", "i64[2]", "[0, 1]"},
        {PRICES "dtype(p) == decimal(12, 2)", "bool", "true"},
        {"cast(array([0.1, 1e20]), decimal(38, 10))", "decimal(38, 10)[2]",
         "[0.1000000000, 100000000000000000000.0000000000]"},
        {"cast(array([0.1], f32), decimal(2, 1))", "decimal(2, 1)[1]", "[0.1]"},
        {PRICES "hash(p) == hash(cast(p, decimal(38, 2)))", "bool[3]", "[true, true, null]"},
        {PRICES "join(table(p=p), table(p=[20, 7] - p[:1] + 19.98), on=\"p\").p",
         "decimal(12, 2)[1]", "[19.99]"},
        {PRICES "join(table(p=p[:1]), table(p=[3]), on=\"p\", how=\"full\").p", "decimal(21, 2)[2]",
         "[19.99, 3.00]"});
    assert_refusals({PRICES "cast(p, i64)", GPUC_E_VALUE, "would change the value"},
                    {PRICES "cast(p * 10, i8, safe=false)", GPUC_E_VALUE, "overflows i8"},
                    {"cast(array([0.125]), decimal(3, 2))", GPUC_E_VALUE, "would change the value"},
                    {"cast(array([nan]), decimal(9, 2), safe=false)", GPUC_E_VALUE, "overflows"},
                    {PRICES "p % 0", GPUC_E_VALUE, "division by zero"},
                    {PRICES "p @ p", GPUC_E_TYPE, "cast(x, f64)"},
                    {PRICES "p == \"19.99\"", GPUC_E_TYPE, "no common type"},
                    {PRICES "cast(p, date)", GPUC_E_TYPE, "no cast"});
}
END_TEST

START_TEST(overflow_fails_only_where_a_value_counts)
{
    assert_answers({WIDEST "sum(concatenate([w, w, w[:1]]))", "decimal(38, 0)", NINES},
                   {WIDEST "mean(w[[0, 0, 0, 0]])", "f64", "1e+38"},
                   {WIDEST "(w + 1)[w < 0] + 1", "decimal(38, 0)[1]",
                    "[-99999999999999999999999999999999999997]"},
                   {WIDEST "w[w > 0] - 1 < w[0]", "bool[1]", "[true]"},
                   {WIDEST "is_null(w * [null, 1] * [5, 1])", "bool[2]", "[true, false]"},
                   {WIDEST "w > 0.5", "bool[2]", "[true, false]"},
                   {WIDEST "[argmin(w), argmax(w)]", "i64[2]", "[1, 0]"});
    assert_refusals(
        {WIDEST "w - 1", GPUC_E_VALUE, "the difference overflows decimal(38, 0) at position 1"},
        {WIDEST "w * 2", GPUC_E_VALUE, "the product overflows"},
        {WIDEST "sum(w[[0, 0, 0, 0]])", GPUC_E_VALUE, "the sum overflows"},
        {WIDEST "w % 7", GPUC_E_VALUE, "up to 18 digits"},
        {"let x = zeros([1], decimal(20, 20)); x * x", GPUC_E_TYPE, "40 places"});
}
END_TEST

START_TEST(a_parameter_can_be_a_decimal)
{
    eval("fn taxed(p: decimal(12, 2)[?]) { round(p * 1.25, 2) }");
    gpuc_value *function;
    assert_ok(gpuc_name_describe(session.conn, "taxed", &function, &session.err));
    ck_assert_str_eq(function->signature, "taxed(p: decimal(12, 2)[?])");
    gpuc_value_free(function);
    assert_answers({"taxed([0.1, 2])", "decimal(15, 2)[2]", "[0.13, 2.50]"});
    assert_refusals({"taxed(zeros([1], decimal(12, 3)))", GPUC_E_TYPE, "cast(x, decimal(12, 2))"},
                    {"fn f(x: decimal(0, 0)) { x }", GPUC_E_SYNTAX, "precision of 1 to 38"});
}
END_TEST

/* A function that knew of only one plane would end the engine. */
START_TEST(every_function_answers_or_refuses)
{
    static const char *const samples[] = {"array([1.5, null, -2], decimal(9, 2))",
                                          "array([[1, 0], [2, 1]], decimal(38, 0))",
                                          "array([1e30, null, -2.5], decimal(38, 2))",
                                          "array(1e30, decimal(38, 2))",
                                          "array([1e30], decimal(38, 2))[:0]",
                                          "duration([1, null, -2])",
                                          "time([1, null, 2])"};
    static const char *const calls[] = {
        "%s(x)",
        "%s(x, x)",
        "%s(x, x, x)",
        "%s(x, 1)",
        "%s(1, x)",
        "%s(x, [1, 0, 1])",
        "%s([1, 0, 1], x)",
        "%s(x, 0, x)",
        "%s([3], x)",
        "%s([3], dtype(x))",
        "%s(3, dtype=dtype(x))",
        "%s(table(x=x))",
        "%s(x > x, x, x)",
        "group_by(x, y=%s(x))",
        "group_by(x, y=%s(x, x))",
        "window(table(x=x), order=x, y=%s(x))",
        "window(table(x=x), order=x, rows=[-1, 0], y=%s(x))",
        "window(table(x=x), partition=x, order=x, range=[null, 0], y=%s(x, x))"};
    gpuc_value *functions;
    size_t count;
    assert_ok(gpuc_function_list(session.conn, &functions, &count, &session.err));
    for (size_t sample = 0; sample < sizeof(samples) / sizeof(*samples); sample++) {
        eval(test_format("x = %s", samples[sample]));
        for (size_t i = 0; i < count * (sizeof(calls) / sizeof(*calls)); i++) {
            char text[128];
            const char *call = calls[i / count], *hole = strstr(call, "%s");
            snprintf(text, sizeof(text), "%.*s%s%s", (int)(hole - call), call,
                     functions[i % count].name, hole + 2);
            gpuc_status status = eval_status(text);
            if (status >= GPUC_E_HANDLE && status != GPUC_E_UNSUPPORTED && status != GPUC_E_LIMIT)
                ck_abort_msg("%s of %s: %s", text, samples[sample], session.err.message);
        }
    }
    gpuc_list_free(functions);
}
END_TEST

START_TEST(a_window_measures_its_range_in_the_keys_units)
{
    assert_answers({"let t = table(x=array([1, 1.25, 1.5, 3], decimal(5, 2))); "
                    "window(t, order=t.x, range=[-0.259, 0], s=sum(t.x)).s",
                    "decimal(38, 2)[4]", "[1.00, 2.25, 2.75, 3.00]"},
                   {"let t = table(x=array([1, 1.25, 2.01], decimal(5, 2))); "
                    "window(t, order=t.x, range=[0.001, 1], n=count()).n",
                    "i64[3]", "[1, 1, 0]"},
                   {"let t = table(x=timestamp([0, 1000000, 3000000])); "
                    "window(t, order=t.x, range=[duration(seconds=-1), 0], n=count()).n",
                    "i64[3]", "[1, 2, 1]"},
                   {"let t = table(x=date([0, 1, 3])); "
                    "window(t, order=t.x, range=[duration(hours=-47), 0], n=count()).n",
                    "i64[3]", "[1, 2, 1]"});
    assert_refusals(
        {"let t = table(x=[1]); window(t, order=t.x, range=[duration(1), 0], n=count())",
         GPUC_E_TYPE, "duration"});
}
END_TEST

static gpuc_status put_decimals(const char *name, int precision, const gpuc_decimal *data,
                                int64_t count)
{
    gpuc_array array = {.type = GPUC_DECIMAL,
                        .rank = 1,
                        .shape = {count},
                        .data = data,
                        .precision = (uint8_t)precision,
                        .scale = 2};
    return gpuc_put(session.conn, name, &(gpuc_value){GPUC_ARRAY, 1, &array}, NULL, &session.err);
}

static const char *plan_of(const char *text)
{
    gpuc_request request = {sizeof(request), .text = text, .flags = GPUC_EXPLAIN};
    gpuc_job *job;
    assert_ok(gpuc_run(session.conn, &request, &job, &session.err));
    const char *plan = test_format("%s", gpuc_job_plan(job));
    gpuc_job_free(job);
    return plan;
}

START_TEST(small_values_are_computed_with_in_64_bits)
{
    const char *text = "sum(x * (1 - x) * x)";
    assert_ok(put_decimals("x", 38, (const gpuc_decimal[]){{150}, {25}}, 2));
    eval("x = concatenate([x, x[x > 1][::-1]]); x[1] = 0.5");
    ck_assert_ptr_null(strstr(plan_of(text), "mul_high"));
    assert_ok(put_decimals("x", 38, (const gpuc_decimal[]){{150}, {INT64_MAX}}, 2));
    assert_contains(plan_of(text), "mul_high");
}
END_TEST

START_TEST(a_repeated_request_sees_that_values_have_grown)
{
    static const char *const changes[] = {"x[0] = 9000000000000000", "x[[0]] = 9000000000000000",
                                          "x = concatenate([[9000000000000000], x[1:]])",
                                          "x = where(x == 0, 9000000000000000, x)",
                                          "for i in range(9) { x = x + 1000000000000000 }"};
    for (size_t i = 0; i < sizeof(changes) / sizeof(*changes); i++) {
        eval("x = zeros([40000], decimal(38, 2))");
        for (int repeat = 0; repeat < 3; repeat++)
            assert_eval("max(x * x)", "0.0000");
        eval(changes[i]);
        assert_eval("max(x * x)", "81000000000000000000000000000000.0000");
    }
}
END_TEST

START_TEST(large_transfers_keep_every_digit)
{
    enum {
        COUNT = 40001
    };
    static gpuc_decimal sent[COUNT];
    for (int precision = 18; precision <= 38; precision += 20) {
        for (int64_t i = 0; i < COUNT; i++)
            sent[i] = (gpuc_decimal){(uint64_t)(i - 9), precision == 18 ? -(i < 9) : 7 - i};
        assert_ok(put_decimals("x", precision, sent, COUNT));
        gpuc_value *value;
        gpuc_transfer_options rows = {sizeof(rows), .first_row = 3};
        assert_ok(gpuc_get(session.conn, "x", &rows, &value, &session.err));
        ck_assert(value->arrays->precision == precision && value->arrays->scale == 2);
        ck_assert(memcmp(value->arrays->data, sent + 3, sizeof(sent) - 3 * sizeof(*sent)) == 0);
        gpuc_value_free(value);
    }
}
END_TEST

START_TEST(an_upload_must_fit_its_type)
{
    assert_error(put_decimals("x", 3, (const gpuc_decimal[]){{999}, {1000}}, 2), GPUC_E_VALUE,
                 "more digits than decimal(3, 2) at position 1");
    assert_error(put_decimals("x", 18, &(gpuc_decimal){5, 1}, 1), GPUC_E_VALUE, "more digits");
    assert_error(put_decimals("x", 38, &(gpuc_decimal){0, INT64_MIN}, 1), GPUC_E_VALUE,
                 "more digits");
    assert_error(put_decimals("x", 39, &(gpuc_decimal){0}, 1), GPUC_E_TYPE, "precision of 1 to 38");
    assert_error(put_decimals("x", 1, &(gpuc_decimal){0}, 1), GPUC_E_TYPE, "scale from 0");
}
END_TEST

START_TEST(a_client_gets_only_the_types_that_it_asked_for)
{
    eval(PRICES "t = table(id=[1, 2, 3], price=p); d = duration(hours=1)");
    gpuc_connect_options options = {sizeof(options), .socket_path = session.daemon.socket_path};
    gpuc_connection *conn;
    gpuc_value *value;
    gpuc_job *job;
    size_t count;
    assert_ok(gpuc_connect(&options, &conn, &session.err));
    assert_error(gpuc_get(conn, "t", NULL, &value, &session.err), GPUC_E_TYPE,
                 "column \"price\" is of type decimal(12, 2), which this client cannot download");
    gpuc_request request = {sizeof(request), .text = "d; cast(d, i64)", .flags = GPUC_FETCH};
    assert_ok(gpuc_run(conn, &request, &job, &session.err));
    assert_error(gpuc_job_download(job, 0, NULL, &value, &session.err), GPUC_E_TYPE,
                 "cast(x, i64)");
    assert_ok(gpuc_job_download(job, 1, NULL, &value, &session.err));
    gpuc_value_free(value);
    assert_ok(gpuc_name_list(conn, &value, &count, &session.err));
    ck_assert_str_eq(gpuc_array_type(&value[1].arrays[1]).text, "decimal(12, 2)");
    gpuc_list_free(value);
    gpuc_disconnect(conn);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("decimals");
    TCase *tcase = session_case(suite, "decimals");
    tcase_add_test(tcase, written_numbers_are_exact);
    tcase_add_test(tcase, decimals_meet_other_types);
    tcase_add_test(tcase, overflow_fails_only_where_a_value_counts);
    tcase_add_test(tcase, a_parameter_can_be_a_decimal);
    tcase_add_test(tcase, every_function_answers_or_refuses);
    tcase_add_test(tcase, a_window_measures_its_range_in_the_keys_units);
    tcase_add_test(tcase, small_values_are_computed_with_in_64_bits);
    tcase_add_test(tcase, a_repeated_request_sees_that_values_have_grown);
    tcase_add_test(tcase, large_transfers_keep_every_digit);
    tcase_add_test(tcase, an_upload_must_fit_its_type);
    tcase_add_test(tcase, a_client_gets_only_the_types_that_it_asked_for);
    return suite;
}
