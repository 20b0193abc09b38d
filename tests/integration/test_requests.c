/* Requests side by side: readers beside writers, writes in place, jobs, cancels and deadlines. */
#include <stdlib.h>
#include <unistd.h>

#include "session.h"

#define ENDLESS "for i in range(10**15) { w = w + 1 }"
/* 1 MiB, whose row r is all r. */
#define MAKE_DOCS "docs = reshape(cast(arange(262144) // 256, i32), [1024, 256])"

enum {
    DOCS_BYTES = 1 << 20,
};

static gpuc_job *submit_on(gpuc_connection *conn, const char *text, uint64_t timeout_ms)
{
    gpuc_job *job;
    gpuc_request request = {sizeof(request), .text = text, .timeout_ms = timeout_ms};
    assert_ok(gpuc_submit(conn, &request, &job, &session.err));
    return job;
}

static gpuc_status outcome_of(gpuc_job *job)
{
    return gpuc_job_wait(job, -1, &session.err);
}

/* Waits until there are so many. */
static const gpuc_request_info *await_requests(size_t expected)
{
    gpuc_request_info *requests = NULL;
    size_t count = 0;
    assert_eventually(
        (gpuc_list_free(requests),
         gpuc_request_list(session.conn, &requests, &count, NULL) == GPUC_OK && count == expected));
    return test_keep(requests);
}

static gpuc_status cancel(uint64_t id)
{
    return gpuc_request_cancel(session.conn, id, &session.err);
}

static struct {
    gpuc_connection *conn;
    gpuc_job *job;
    uint64_t id;
} loop;

static void start_loop(const char *text)
{
    loop.conn = session_connect();
    loop.job = submit_on(loop.conn, text, 0);
    loop.id = await_requests(1)->id;
}

static void end_loop(void)
{
    assert_ok(cancel(loop.id));
    assert_error(outcome_of(loop.job), GPUC_E_ABORTED, "cancelled by process");
    gpuc_disconnect(loop.conn);
}

START_TEST(readers_pass_another_clients_loop)
{
    eval("w = arange(3); fn twice() { w * 2 }");
    start_loop("fresh = 1; " ENDLESS);
    assert_eval("w; twice()", "[0, 1, 2]; [0, 2, 4]");
    assert_eval("let n = 0; for i in range(3) { n = n + w[i] }; let c = w; c[0] = n; c",
                "[3, 1, 2]");
    assert_fails("fresh", GPUC_E_NOT_FOUND, "nothing is named");
    ck_assert_str_eq(GPUCLI("get", "w").out, "0\n1\n2\n");
    ck_assert_int_eq(GPUCLI("info", "w").status, 0);
    ck_assert_int_eq(GPUCLI("ls").status, 0);
    ck_assert_int_eq(GPUCLI("eval", "--check", "w = w * 2").status, 0);
    gpuc_handle handle;
    assert_ok(gpuc_name_open(session.conn, "w", &handle, &session.err));
    end_loop();
    assert_eval("w", "[0, 1, 2]");
    assert_fails("fresh", GPUC_E_NOT_FOUND, "nothing is named");
}

START_TEST(a_save_passes_another_clients_loop)
{
    const char *const *flags = ARGS("--device", "mock", "--state-dir", temp_path("state"));
    session_start(flags);
    eval("w = arange(3)");
    start_loop(ENDLESS);
    assert_ok(gpuc_save(session.conn, ARGS("w"), 1, &session.err));
    end_loop();
    session_stop();
    session_start(flags);
    assert_eval("w", "[0, 1, 2]");
    session_stop();
}

START_TEST(a_reader_follows_its_own_connections_writes)
{
    eval("w = zeros([20000], i64)");
    gpuc_request add = {sizeof(add), .text = "w = w + 1"};
    for (int n = 1; n <= 20; n++) {
        assert_ok(gpuc_queue(session.conn, &add, NULL, 0, &session.err));
        ck_assert_int_eq((int)eval_number("w[7]"), n);
    }
}

START_TEST(a_writer_waits_for_the_names_that_it_reads_and_is_listed)
{
    eval("w = arange(3)");
    start_loop(ENDLESS);
    gpuc_connection *other = session_connect();
    gpuc_job *waiting = submit_on(other, "total = sum(w)", 0);
    const gpuc_request_info *requests = await_requests(2);
    ck_assert_str_eq(requests[0].text, ENDLESS);
    ck_assert_str_eq(requests[0].kind, "run");
    ck_assert_uint_eq(requests[0].uid, getuid());
    ck_assert_int_eq(requests[0].pid, getpid());
    ck_assert_uint_eq(requests[0].blocker, 0);
    ck_assert_uint_gt(requests[0].age_ns, requests[1].age_ns);
    ck_assert_str_eq(requests[1].waits_for, "name");
    ck_assert_str_eq(requests[1].name, "w");
    ck_assert_uint_eq(requests[1].blocker, loop.id);

    const char *piped = GPUCLI("jobs").out, *json = GPUCLI("jobs", "--json").out;
    assert_contains(piped, "id,owner,pid,age,waits_for,name,blocker,kind,text\n");
    assert_contains(piped, test_format(",name,w,%lu,run,total = sum(w)\n", loop.id));
    assert_contains(json, test_format("\"name\": \"w\", \"blocker\": %lu,", loop.id));
    end_loop();
    assert_ok(outcome_of(waiting));
    assert_eval("total", "3");
    gpuc_disconnect(other);
    ck_assert_str_eq(GPUCLI("jobs", "--json").out, "[]\n");
}

START_TEST(a_cancel_ends_one_request_and_spares_its_connection)
{
    eval("w = arange(3)");
    start_loop(ENDLESS);
    gpuc_connection *other = session_connect();
    gpuc_job *waiting = submit_on(other, "w = w * 2", 0), *next = submit_on(other, "v = 5", 0);
    const char *id = test_format("%lu", await_requests(2)[1].id);
    ck_assert_str_eq(GPUCLI("cancel", "--json", id).out, test_format("{\"cancelled\": %s}\n", id));
    assert_error(outcome_of(waiting), GPUC_E_ABORTED, "changed no name");
    assert_ok(outcome_of(next));
    assert_contains(GPUCLI("cancel", id).err, "no unfinished request");
    ck_assert_int_eq(GPUCLI("cancel", "7x").status, 2);
    end_loop();
    assert_eval("w; v", "[0, 1, 2]; 5");
    gpuc_disconnect(other);
}

START_TEST(a_deadline_ends_a_running_or_a_waiting_request)
{
    eval("w = arange(3)");
    assert_error(outcome_of(submit_on(session.conn, ENDLESS, 20)), GPUC_E_DEADLINE, "0.02 s");
    assert_error(outcome_of(submit_on(session.conn, "while true { let a = 1 }", 1)),
                 GPUC_E_DEADLINE, "changed no name");
    assert_ok(outcome_of(submit_on(session.conn, "w", UINT64_MAX)));
    start_loop(ENDLESS);
    gpuc_connection *patient = session_connect();
    gpuc_job *later = submit_on(patient, "w = w * 2", 1000000);
    await_requests(2);
    struct outcome removal = GPUCLI("rm", "w", "--timeout", "0.01", "--json");
    ck_assert_int_eq(removal.status, 1);
    assert_contains(removal.out, "\"status\": \"deadline\"");
    ck_assert_int_eq(GPUCLI("eval", "1", "--timeout", "0").status, 2);
    end_loop();
    assert_ok(outcome_of(later));
    assert_eval("w", "[0, 2, 4]");
    gpuc_disconnect(patient);
}

START_TEST(a_name_hides_the_new_commands_at_the_prompt)
{
    ck_assert_str_eq(program_run(ARGS(gpucli_path), "jobs\njobs = 4\njobs\n").out,
                     "id,owner,pid,age,waits_for,name,blocker,kind,text\n4\n");
    assert_contains(program_run(ARGS(gpucli_path), "cancel = 1\ncancel 9999\n").err,
                    "no unfinished request");
}

/* The most copies of `docs` that there have been at once. */
static uint64_t count_copies(void)
{
    return counter("bytes_peak") / DOCS_BYTES - 1;
}

static const struct {
    const char *write, *read, *expected;
    uint64_t n_copies;
} writes[] = {
    {"docs[5] = arange(256)", "docs[4:7, 9]", "[4, 9, 6]"},
    {"docs[5] = docs[5] + docs[6]", "docs[4:7, 9]", "[4, 11, 6]"},
    {"docs[:, 9] = -1", "docs[5, 8:11]", "[5, -1, 5]"},
    {"docs[[6, 4, 6], 9] = [1, 2, 3]", "docs[4:7, 9]", "[2, 5, 3]"},
    {"docs[[4, null], 9] = [1, 2]", "docs[4:7, 9]; docs[0, 0]", "[1, 5, 6]; 0"},
    {"docs[argmax(docs[:6, 0])] = 0", "docs[4:7, 9]", "[4, 0, 6]"},
    {"docs[4:6] = 1; docs[5] = 2; n = 7", "docs[4:7, 9]; n", "[1, 2, 6]; 7"},
    {"docs[arange(4, 6)] = 1; docs[5] = 2; docs[[6, 6]] = 3", "docs[4:7, 9]", "[1, 2, 3]"},
    {"docs[5:7] = docs[4:6]", "docs[4:7, 9]", "[4, 4, 5]"},
    {"old = copy(docs[5]); docs[5] = 0", "old[0]; docs[5, 0]", "5; 0"},
    {"old = docs[5]; docs[5] = 0", "old[0]; docs[5, 0]", "5; 0", 1},
    {"old = docs; docs[5] = 0", "old[5, 0]; docs[5, 0]", "5; 0", 1},
    {"docs[5] = 0; new = docs", "new[5, 0]; docs[5, 0]", "0; 0", 1},
    {"docs[5] = 0; n = sum(docs[:7, 0])", "n; docs[5, 0]", "16; 0", 1},
    {"docs[5] = 0; docs[6] = docs[5] + 1", "docs[4:7, 9]", "[4, 0, 1]", 2},
    {"for i in range(6) { docs[i] = -i }", "docs[4:7, 9]", "[-4, -5, 6]", 1},
    {"for i in range(5) { docs[5] = docs[5] + i }", "docs[4:7, 9]", "[4, 15, 6]", 1},
    {"for i in range(6) { docs[i + 1] = docs[i] }", "docs[5:8, 9]", "[0, 0, 7]", 1},
    {"for i in range(3) { let r = docs[4]; docs[4] = docs[6]; docs[6] = r }", "docs[4:7, 9]",
     "[6, 5, 4]", 1},
    {"for i in range(4) { let k = argmin(docs[:, 0]); docs[k] = docs[k] + 9 }", "docs[:5, 9]",
     "[9, 10, 11, 12, 4]", 1},
    {"n = 0; for i in range(4) { let r = docs[5]; docs[5] = r + 1; n = n + r[0] }", "docs[5, 9]; n",
     "9; 26", 2},
    {"for i in range(4) { old = docs[5]; docs[5] = old + 1 }", "docs[5, 9]; old[0]", "9; 8", 2},
};

START_TEST(a_write_costs_its_rows_unless_the_old_or_new_array_is_needed)
{
    eval(MAKE_DOCS);
    ck_assert_uint_eq(count_copies(), 0);
    eval(writes[_i].write);
    assert_eval(writes[_i].read, writes[_i].expected);
    ck_assert_uint_eq(count_copies(), writes[_i].n_copies);
}

START_TEST(a_column_with_nulls_is_written_in_place)
{
    eval("t = table(a=zeros([262144], i8), b=ones([262144], i8)); t.b[0] = null");
    eval("ballast = zeros([1048576], i8)"); /* brings the memory in use to its peak */
    uint64_t peak = counter("bytes_peak");
    eval("t.a[1] = 3; t.b[1] = null; t.b[0] = 9");
    assert_eval("t[:3]", "{a: [0, 3, 0], b: [9, null, 1]}");
    ck_assert_uint_lt(counter("bytes_peak"), peak + 1024);
}

START_TEST(a_write_leaves_what_a_handle_or_a_view_holds)
{
    eval(MAKE_DOCS);
    gpuc_handle handle;
    assert_ok(gpuc_name_open(session.conn, "docs", &handle, &session.err));
    eval("docs[5] = 0");
    assert_ok(gpuc_name_bind(session.conn, "old", handle, &session.err));
    eval("row = docs[6]");
    eval("docs[6] = 0");
    assert_eval("old[5, 0]; row[0]; docs[4:8, 0]", "5; 6; [4, 0, 0, 7]");
}

START_TEST(a_write_leaves_what_a_running_request_reads)
{
    eval(MAKE_DOCS "; w = 0");
    start_loop("while docs[5, 0] + w * 0 == 5 { w = w + 1 }");
    eval("docs[5] = 0");
    assert_eval("docs[5, 0]", "0");
    end_loop();
    ck_assert_uint_eq(count_copies(), 1);
}

static const struct {
    const char *text;
    gpuc_status status;
} failures[] = {
    {"docs[5] = 0; 1 // docs[0, 0]", GPUC_E_VALUE},
    {"docs[5] = 9; n = 1 // zeros([1], i32)", GPUC_E_VALUE},
    {"docs[5] = 1 // (arange(256) - 200)", GPUC_E_VALUE},
    {"docs[arange(2) * 5000 + 5] = 0", GPUC_E_RANGE},
    {"docs[5] = 0; missing", GPUC_E_NOT_FOUND},
    {"docs[5] = 0; while true { let a = 1 }", GPUC_E_DEADLINE},
    {"docs = concatenate([docs, docs[:1]]); docs[5] = 0; 1 // docs[0, 0]", GPUC_E_VALUE},
};

START_TEST(a_failed_write_changes_nothing)
{
    eval(MAKE_DOCS);
    eval("docs = concatenate([docs, docs[:1]])"); /* leaves room for more */
    uint64_t timeout_ms = failures[_i].status == GPUC_E_DEADLINE ? 10 : 0;
    ck_assert_int_eq(outcome_of(submit_on(session.conn, failures[_i].text, timeout_ms)),
                     failures[_i].status);
    assert_eval("min(docs[5]); max(docs[5]); len(docs)", "5; 5; 1025");
}

START_TEST(a_write_after_an_append_leaves_the_old_value)
{
    eval(MAKE_DOCS);
    eval("docs = concatenate([docs, docs[:1]])");
    eval("old = docs");
    eval(test_format("docs = concatenate([docs, docs[:1]]); docs[%s] = 0",
                     _i ? "arange(5, 6)" : "5"));
    assert_eval("old[5, 0]; docs[5, 0]; len(docs)", "5; 0; 1026");
}

START_TEST(repeated_writes_stay_in_place_and_replayed_reads_see_them)
{
    eval(MAKE_DOCS);
    for (int n = 6; n < 12; n++) {
        eval("docs[5] = docs[5] + 1");
        ck_assert_int_eq((int)eval_number("max(docs[5])"), n);
    }
    ck_assert_uint_gt(counter("replays"), 0);
    ck_assert_uint_eq(count_copies(), 0);
}

/* Each step takes a millisecond or more, so the loop cannot end before its deadline. */
START_TEST(a_replayed_write_that_is_cut_short_changes_nothing)
{
    const char *text = "for i in range(50) { docs[5] = docs[5] + 1 }";
    setenv("GPUC_MOCK_FAULT", "stall:0:1", 1);
    session_start_mock();
    unsetenv("GPUC_MOCK_FAULT");
    eval(MAKE_DOCS);
    for (int run = 0; run < 3; run++)
        eval(text);
    ck_assert_uint_eq(counter("replays"), 1);
    uint64_t n_traces = counter("traces");
    assert_error(outcome_of(submit_on(session.conn, text, 20)), GPUC_E_DEADLINE, "changed no name");
    ck_assert_uint_eq(counter("traces"), n_traces);
    assert_eval("min(docs[5]); max(docs[5])", "155; 155");
    eval(text);
    ck_assert_uint_eq(counter("replays"), 2);
    assert_eval("max(docs[5])", "205");
    session_stop();
}

START_TEST(a_write_that_is_cancelled_among_replayed_iterations_changes_nothing)
{
    eval(MAKE_DOCS);
    start_loop("for i in range(10**15) { docs[5] = docs[5] + 1 }");
    assert_eventually(counter("iterations_replayed") > 10);
    end_loop();
    assert_eval("min(docs[5]); max(docs[5])", "5; 5");
    eval("for i in range(1000) { docs[5] = docs[5] + 1 }");
    assert_eval("min(docs[5]); max(docs[5])", "1005; 1005");
}

START_TEST(a_plan_shows_the_write_and_changes_nothing)
{
    eval(MAKE_DOCS);
    const char *plan = GPUCLI("eval", "--explain", "docs[5] = 0").out;
    assert_contains(plan, "map 256");
    ck_assert_ptr_null(strstr(plan, "262144"));
    assert_eval("docs[5, 0]", "5");
    assert_ok(gpuc_sync(session.conn, &session.err)); /* releases that result, which is a view */
    ck_assert_int_eq(GPUCLI("eval", "--profile", "docs[5] = 0").status, 0);
    assert_eval("docs[5, 0]", "0");
    ck_assert_uint_eq(count_copies(), 0);
}

#define COUNT(list) (int)(sizeof(list) / sizeof(*(list)))

Suite *test_suite(void)
{
    Suite *suite = suite_create("requests");
    TCase *readers = session_case(suite, "readers");
    tcase_add_test(readers, readers_pass_another_clients_loop);
    tcase_add_test(readers, a_reader_follows_its_own_connections_writes);
    TCase *saving = tcase_create("saving");
    tcase_add_test(saving, a_save_passes_another_clients_loop);
    suite_add_tcase(suite, saving);
    TCase *jobs = session_case(suite, "jobs");
    tcase_add_test(jobs, a_writer_waits_for_the_names_that_it_reads_and_is_listed);
    tcase_add_test(jobs, a_cancel_ends_one_request_and_spares_its_connection);
    tcase_add_test(jobs, a_deadline_ends_a_running_or_a_waiting_request);
    tcase_add_test(jobs, a_name_hides_the_new_commands_at_the_prompt);
    TCase *in_place = session_case(suite, "in_place");
    tcase_add_loop_test(in_place, a_write_costs_its_rows_unless_the_old_or_new_array_is_needed, 0,
                        COUNT(writes));
    tcase_add_test(in_place, a_column_with_nulls_is_written_in_place);
    tcase_add_test(in_place, a_write_leaves_what_a_handle_or_a_view_holds);
    tcase_add_test(in_place, a_write_leaves_what_a_running_request_reads);
    tcase_add_loop_test(in_place, a_failed_write_changes_nothing, 0, COUNT(failures));
    tcase_add_loop_test(in_place, a_write_after_an_append_leaves_the_old_value, 0, 2);
    tcase_add_test(in_place, repeated_writes_stay_in_place_and_replayed_reads_see_them);
    tcase_add_test(in_place, a_write_that_is_cancelled_among_replayed_iterations_changes_nothing);
    tcase_add_test(in_place, a_plan_shows_the_write_and_changes_nothing);
    TCase *slow_device = tcase_create("slow_device");
    tcase_add_test(slow_device, a_replayed_write_that_is_cut_short_changes_nothing);
    suite_add_tcase(suite, slow_device);
    return suite;
}
