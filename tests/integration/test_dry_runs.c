/* --check and --explain ask nothing of a device, and agree with a real run. check_answers and
 * check_refusals hold every family of built-in functions to the same. */
#include <string.h>

#include "answers.h"

static void start(void)
{
    session_start_mock();
    eval("x = arange(9); t = table(k=x % 3, v=x * 1.5, s=where(x > 2, \"a\", \"b\"))");
}

static const char *explain(const char *text)
{
    gpuc_request request = {sizeof(request), .text = text, .flags = GPUC_EXPLAIN};
    gpuc_job *job;
    assert_ok(gpuc_run(session.conn, &request, &job, &session.err));
    const char *plan = test_format("%s", gpuc_job_plan(job));
    gpuc_job_free(job);
    return plan;
}

static void assert_checks_and_runs(const char *text)
{
    ck_assert_msg(check_status(text) == GPUC_OK, "`%.999s`: %.999s", text, session.err.message);
    eval(text);
}

static void assert_plans_whole_and_runs(const char *text)
{
    const char *plan = explain(text);
    ck_assert_msg(!strstr(plan, "left out"), "`%.999s`: %.999s", text, strstr(plan, "left out"));
    assert_checks_and_runs(text);
}

/* Each would fail if the estimate were the truth. */
static const char *const misestimated[] = {
    "x[x > 5] + [1, 2, 3]",
    "x[x > 0][7]",
    "reshape(x[x > 2], [2, 3])",
    "let a, b, c = chunk(x, len(x[x > 5])); c",
    "let y = x[x > 5]; let n = len(y); let z = ones([n]); z + [1, 2, 3]",
    "zeros(x[x == 4])",
    "zeros([max(x)]) + x[1:]; zeros([max(x)])[7]",
    "sum(ones([2, 2]), axis=len(x[x > 7]))",
    "x[::len(x[x > 0]) - 5]",
    "if sum(x) < 0 { missing }",
    "if sum(x) < 0 { let y = 1 } else { let y = t }; y.k",
    "for i in range(3) { if i == 2 { let y = 1 } }; y",
    "for i in range(3) { x = concatenate([x, [i]]) }; reshape(x, [3, 4])",
    "for i in range(2) { t = concatenate([t, t]) }; t.k[35]",
    "let a = [1]; for i in range(3) { a = concatenate([a, [1]]) }; reshape(a, [2, 2])",
    "let n = 0; for i in range(3) { n = n + i }; zeros([n])[2]",
    "for i in range(3) { last = i }; if last == 0 { missing }",
    "for i in range(3) { }; zeros([i])[1]",
    "let a = x; let b = x; for i in range(2) { a, b = b, b * 0.5 }; grad(sum(a * a), a)",
    "fn halved(a) { for i in range(2) { a = a[::2] }; a }; halved(x) + [1, 2, 3]",
    "while sum(x) < 0 { missing }",
    "for i in range(len(x[x > 99])) { missing }",
    "for i in range(min(x)) { missing }",
    "t[[\"k\", \"v\", \"s\", \"no\", \"no\", \"no\"][len(x[x > 7])]]",
    "let names = array([\"absent\", \"k\"]); sort(t, by=max(names))",
    "group_by(t.k, n=count()).n + [1, 2, 3]",
    "unique(t.v)[8]",
    "let a = sort(t[t.v > 0], by=\"k\"); let b = a; b.v[7]",
    "bincount(x)[8]",
    "join(t, t, on=\"k\").v[26]",
    "topk([1.0, null, null], 3).value + ones([4])",
    "if count_distinct(x) != 9 { missing }",
    "n = len(x[x > 5]); fn f() { ones([n]) }; f() + [1, 2, 3]",
    "fn f(v: i64[3]) { v }; f(x[x > 5])",
    "[1, 2][squeeze(x[x == 1])]",
    "fn down(a) { if max(a) > 0 { down(a - 1) } else { a } }; down(x)",
    ("fn f(a, n) { if n == 0 { 1 } else if max(a) > 0 { f(a - 4, n - 1) + f(a - 5, n - 1) }"
     " else { 1 } }; f(x, 60)"),
};

START_TEST(an_estimate_causes_no_error)
{
    assert_checks_and_runs(misestimated[_i]);
}

START_TEST(mistakes_beside_estimates_are_found)
{
    assert_error(check_status("let g = group_by(t.k, n=count()); g.m"), GPUC_E_NOT_FOUND, "\"m\"");
    assert_error(check_status("let y = sort(x[x > 3]); y + \"a\""), GPUC_E_TYPE, "str");
    assert_error(check_status("x[x > 3]; x + [1, 2]"), GPUC_E_SHAPE, "broadcast");
    assert_error(check_status("x[x > 5] + [1, 2, 3]; missing"), GPUC_E_NOT_FOUND, "missing");
    assert_error(check_status("while max(x) > 0 { x = x - 1 }; t.z"), GPUC_E_NOT_FOUND, "\"z\"");
    assert_error(
        check_status(
            "for i in range(2) { }; for i in range(3) { let k = i + 1; x = x * k }; x + [1, 2]"),
        GPUC_E_SHAPE, "broadcast");
    assert_error(check_status("for i in range(3) { t = t[1:] }; t.z"), GPUC_E_NOT_FOUND, "\"z\"");
    assert_error(check_status("let s = [2, 3]; zeros(s) + x"), GPUC_E_SHAPE, "[2, 3]");
}

START_TEST(a_dry_run_leaves_nothing_behind)
{
    const char *grouping = "group_by(k, n=count()).n";
    eval("k = arange(300000) % 2; log = concatenate([x, [1]])");
    uint64_t peak = counter("bytes_peak");
    explain(grouping);
    explain("log = concatenate([log, [2]]); let big = arange(10 ** 11); sort(big[big > 3])");
    ck_assert_uint_eq(counter("bytes_peak"), peak);
    assert_eval(grouping, "[150000, 150000]");
    uint64_t launches = counter("kernel_launches");
    eval("log = concatenate([log, [2]])");
    ck_assert_uint_eq(counter("kernel_launches") - launches, 1);
}

START_TEST(a_saved_value_stays_in_its_file)
{
    eval("column = \"v\"");
    assert_ok(gpuc_save(session.conn, ARGS("t", "column"), 2, &session.err));
    session_stop();
    session_start_mock();
    const char *text = "group_by(t.s, n=sum(t.s == \"a\")).n; sum(t[column])";
    assert_contains(explain(text), "t.s: str[9]");
    assert_error(check_status("t.z"), GPUC_E_NOT_FOUND, "\"z\"");
    ck_assert_uint_eq(counter("bytes_peak"), 0);
    assert_eval(text, "[6, 0]; 54");
}

START_TEST(a_plan_names_arrays_and_marks_estimates)
{
    const char *plan = explain("let big = sort(t.v[t.s == \"a\"]); total = big - mean(big)");
    assert_contains(plan, "stage 1 on mock0, for line 1\n");
    assert_contains(plan, "t.s: str[9]");
    assert_contains(plan, "t.v: f64[9]");
    assert_contains(plan, "big: f64[~5]");
    assert_contains(plan, "writes total: f64[~5]");
    assert_contains(plan, ". map ~5");
    ck_assert_ptr_null(strstr(plan, "~9"));
    assert_contains(explain("to(x + 1, \"mock1\")"), "reads  step 1: i64[9]");
    assert_contains(explain("x[2:] + 1"), "a view of x: i64[7]");
    assert_contains(explain("fn f() { let y = sort(x); y + 1 }; f()"), "y in f: i64[9]");
    assert_contains(explain("x[x > 5] + [1, 2, 3]"), "left out");
}

static const char *source(const char *relative)
{
    return file_read(source_path(relative), NULL);
}

START_TEST(the_examples_pass)
{
    assert_plans_whole_and_runs(
        test_format("let n_orders = 100\n%s", source("docs/examples/tpch-data.gpc")));
    assert_plans_whole_and_runs(source("docs/examples/tpch.gpc"));
    assert_plans_whole_and_runs("pricing_summary(); shipping_priority(); forecast_revenue()");
    assert_plans_whole_and_runs(source("docs/examples/grayscale.gpc"));
    assert_plans_whole_and_runs("let p = ones([4, 4, 3], dtype=u8); gray_by_hand(p); grayscale(p)");
    assert_plans_whole_and_runs(source("docs/examples/knot.gpc"));
    assert_ok(check_status("resize(grayscale(frame(60)), 90, 160)"));
    assert_ok(check_status(source("docs/examples/picture.gpc")));
    assert_ok(check_status(source("docs/examples/trips-data.gpc")));
}

START_TEST(the_queries_of_tpch_pass)
{
    const char *folder = data_path("../jobs/tpch");
    if (!folder)
        return;
    eval(source("tests/integration/tiny-tpch.gpc"));
    for (int query = 1; query <= 22; query++)
        assert_plans_whole_and_runs(file_read(test_format("%s/q%02d.gpc", folder, query), NULL));
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("dry runs");
    TCase *tcase = tcase_create("dry runs");
    tcase_add_checked_fixture(tcase, start, session_stop);
    tcase_add_loop_test(tcase, an_estimate_causes_no_error, 0,
                        sizeof(misestimated) / sizeof(*misestimated));
    tcase_add_test(tcase, mistakes_beside_estimates_are_found);
    tcase_add_test(tcase, a_dry_run_leaves_nothing_behind);
    tcase_add_test(tcase, a_saved_value_stays_in_its_file);
    tcase_add_test(tcase, a_plan_names_arrays_and_marks_estimates);
    tcase_add_test(tcase, the_examples_pass);
    tcase_add_test(tcase, the_queries_of_tpch_pass);
    suite_add_tcase(suite, tcase);
    return suite;
}
