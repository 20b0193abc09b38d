/* Requests, handles and names through libgpuc, from one client and from several. */
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#include "session.h"

#define REQUEST(...) (&(gpuc_request){sizeof(gpuc_request), __VA_ARGS__})
#define WITH(...)                      \
    .args = (gpuc_arg[]){__VA_ARGS__}, \
    .n_args = sizeof((gpuc_arg[]){__VA_ARGS__}) / sizeof(gpuc_arg)

static gpuc_handle queue(const gpuc_request *request)
{
    gpuc_handle result;
    assert_ok(gpuc_queue(session.conn, request, &result, 1, &session.err));
    return result;
}

static gpuc_handle make(const char *text)
{
    return queue(REQUEST(.text = text));
}

static gpuc_status try_download(gpuc_handle handle)
{
    gpuc_value *value;
    gpuc_status status = gpuc_download(session.conn, handle, NULL, &value, &session.err);
    gpuc_value_free(value);
    return status;
}

static const char *text_of(gpuc_handle handle)
{
    gpuc_value *value;
    assert_ok(gpuc_download(session.conn, handle, NULL, &value, &session.err));
    return value_text(test_keep(value));
}

static const gpuc_value *describe(gpuc_handle handle)
{
    gpuc_value *value;
    assert_ok(gpuc_describe(session.conn, handle, &value, &session.err));
    return test_keep(value);
}

static void restart_with_slow_steps(void)
{
    session_stop();
    setenv("GPUC_MOCK_FAULT", "stall:0:400", 1);
    session_start_mock();
    put_vector("x", GPUC_I32, (int32_t[]){1, 2}, 2);
}

START_TEST(kernel_requests_take_every_kind_of_argument)
{
    gpuc_handle m = queue(
        REQUEST(.function = "full", WITH(gpuc_arg_ints(NULL, (int64_t[]){2, 3}, 2),
                                         gpuc_arg_int(NULL, -4), gpuc_arg_string("dtype", "i16"))));
    ck_assert_str_eq(type_text(describe(m)), "i16[2, 3]");
    gpuc_handle sums =
        queue(REQUEST(.function = "sum", WITH(gpuc_arg_handle(NULL, m), gpuc_arg_int("axis", 1))));
    ck_assert_str_eq(text_of(sums), "[-12, -12]");
    gpuc_handle chosen = queue(
        REQUEST(.function = "where", WITH(gpuc_arg_bool(NULL, true), gpuc_arg_float(NULL, 0.5),
                                          gpuc_arg_handle(NULL, sums))));
    ck_assert_str_eq(text_of(chosen), "[0.5, 0.5]");
    gpuc_handle typed = queue(REQUEST(.text = "fn f(v: f32[2]) { v }; f(q)",
                                      WITH(gpuc_arg_floats("q", (double[]){0.1, 2}, 2))));
    ck_assert_str_eq(type_text(describe(typed)), "f32[2]");
    ck_assert_str_eq(text_of(typed), "[0.1, 2]");
    ck_assert_str_eq(text_of(queue(REQUEST(.text = "u", WITH(gpuc_arg_uint("u", UINT64_MAX))))),
                     "18446744073709551615");
    ck_assert_str_eq(text_of(queue(REQUEST(.text = "array([1, v])", WITH(gpuc_arg_null("v"))))),
                     "[1, null]");
}

START_TEST(prepared_pipelines_and_functions_run_by_handle)
{
    gpuc_handle prepared, function;
    assert_ok(gpuc_prepare(session.conn, "arange(3) * k", &prepared, &session.err));
    ck_assert_str_eq(text_of(queue(REQUEST(.handle = prepared, WITH(gpuc_arg_int("k", 2))))),
                     "[0, 2, 4]");
    ck_assert_str_eq(text_of(queue(REQUEST(.handle = prepared, WITH(gpuc_arg_int("k", 5))))),
                     "[0, 5, 10]");
    assert_error(gpuc_prepare(session.conn, "1 +", &prepared, &session.err), GPUC_E_SYNTAX,
                 "line 1");
    eval("fn twice(x: i64[?], k) { x * 2 + k }");
    assert_ok(gpuc_name_open(session.conn, "twice", &function, &session.err));
    ck_assert_str_eq(describe(function)->signature, "twice(x: i64[?], k)");
    gpuc_arg x = gpuc_arg_handle(NULL, make("arange(2)"));
    ck_assert_str_eq(text_of(queue(REQUEST(.handle = function, WITH(x, gpuc_arg_int("k", 1))))),
                     "[1, 3]");
    assert_error(gpuc_run(session.conn, REQUEST(.handle = x.as.handle), NULL, &session.err),
                 GPUC_E_TYPE, "cannot be run");
}

START_TEST(small_results_come_with_the_reply)
{
    gpuc_job *job;
    assert_ok(gpuc_run(session.conn,
                       REQUEST(.text = "arange(3); arange(9000)", .flags = GPUC_FETCH), &job,
                       &session.err));
    ck_assert_uint_eq(counter("bytes_downloaded"), 24);
    gpuc_value *small, *large;
    assert_ok(gpuc_job_download(job, 1, NULL, &large, &session.err));
    ck_assert_double_eq(array_number(((gpuc_value *)test_keep(large))->arrays, 8999), 8999);
    assert_error(gpuc_job_download(job, 2, NULL, &small, &session.err), GPUC_E_RANGE, "gave 2");
    daemon_stop(&session.daemon);
    assert_ok(gpuc_job_download(job, 0, NULL, &small, &session.err));
    ck_assert_str_eq(value_text(test_keep(small)), "[0, 1, 2]");
}

START_TEST(a_job_releases_the_results_that_are_not_taken)
{
    gpuc_job *job;
    assert_ok(gpuc_run(session.conn, REQUEST(.text = "ones([1]); ones([2])"), &job, &session.err));
    gpuc_handle taken = gpuc_job_take(job, 1);
    ck_assert_uint_eq(gpuc_job_take(job, 1), 0);
    gpuc_job_free(job);
    assert_ok(gpuc_submit(session.conn, REQUEST(.text = "ones([3])"), &job, &session.err));
    gpuc_job_free(job);
    assert_fails("ones([2]); arange(3) // 0", GPUC_E_VALUE, "zero");
    ck_assert_uint_eq(counter("handles"), 1);
    ck_assert_str_eq(text_of(taken), "[1, 1]");
}

START_TEST(explain_and_profile_report_steps)
{
    put_vector("x", GPUC_I32, (int32_t[]){1, 2}, 2);
    gpuc_job *job;
    assert_ok(gpuc_run(session.conn, REQUEST(.text = "y = x + 1", .flags = GPUC_EXPLAIN), &job,
                       &session.err));
    assert_contains(gpuc_job_plan(job), "stage 1 on mock0");
    ck_assert_uint_eq(counter("names"), 1);
    assert_ok(gpuc_run(session.conn, REQUEST(.text = "x + 1", .flags = GPUC_PROFILE), &job,
                       &session.err));
    size_t n_steps;
    const gpuc_step *steps = gpuc_job_steps(job, &n_steps);
    ck_assert_uint_eq(n_steps, 1);
    ck_assert_str_eq(steps->device, "mock0");
    ck_assert_uint_eq(steps->bytes, 16);
}

START_TEST(malformed_requests_are_refused_by_the_library)
{
    gpuc_error *err = &session.err;
    assert_error(gpuc_run(session.conn, REQUEST(), NULL, err), GPUC_E_INVALID, "one of");
    assert_error(gpuc_run(session.conn, &(gpuc_request){.text = "1"}, NULL, err), GPUC_E_INVALID,
                 "sizeof");
    assert_error(gpuc_run(session.conn, REQUEST(.text = "1", .flags = 1 << 30), NULL, err),
                 GPUC_E_UNSUPPORTED, "flag");
    assert_error(gpuc_run(NULL, REQUEST(.text = "1"), NULL, err), GPUC_E_INVALID, "conn");
    assert_error(eval_status(test_format("%*s", 17 << 20, "1")), GPUC_E_LIMIT, "limit");
    struct {
        gpuc_request known;
        uint64_t later;
    } grown = {{sizeof(grown), .text = "1"}};
    assert_ok(gpuc_run(session.conn, &grown.known, NULL, err));
    grown.later = 1;
    assert_error(gpuc_run(session.conn, &grown.known, NULL, err), GPUC_E_UNSUPPORTED, "option");
}

START_TEST(a_queued_failure_surfaces_where_it_is_used_and_at_sync)
{
    gpuc_handle bad = make(_i ? "arange(3) // 0" : "missing + 1");
    gpuc_status status = _i ? GPUC_E_VALUE : GPUC_E_NOT_FOUND;
    const char *cause = _i ? "zero" : "missing";
    gpuc_handle later = queue(REQUEST(.text = "y = v + 1; y", WITH(gpuc_arg_handle("v", bad))));
    assert_error(try_download(later), status, cause);
    assert_error(gpuc_sync(session.conn, &session.err), status, cause);
    assert_ok(gpuc_sync(session.conn, &session.err));
    ck_assert_uint_eq(counter("names"), 0);
}

START_TEST(a_long_chain_needs_no_waiting)
{
    gpuc_handle total = make("zeros([2], dtype=i32)");
    for (int i = 0; i < 5000; i++) {
        gpuc_handle next = queue(
            REQUEST(.function = "add", WITH(gpuc_arg_handle(NULL, total), gpuc_arg_int(NULL, 1))));
        assert_ok(gpuc_release(session.conn, total, &session.err));
        total = next;
    }
    ck_assert_str_eq(text_of(total), "[5000, 5000]");
    ck_assert_uint_eq(counter("handles"), 1);
}

START_TEST(unread_replies_cannot_deadlock_a_sender)
{
    eval("x = arange(4000)");
    const char *text = test_format("x # %2000s", "fills the socket");
    gpuc_job *job;
    for (int i = 0; i < 1000; i++)
        assert_ok(gpuc_submit(session.conn, REQUEST(.text = text, .flags = GPUC_FETCH), &job,
                              &session.err));
    assert_ok(gpuc_job_wait(job, -1, &session.err));
    ck_assert_uint_eq(counter("bytes_downloaded"), 1000 * 32000);
}

START_TEST(a_released_or_foreign_handle_is_an_error)
{
    gpuc_handle mine = make("ones([1])"), released = make("ones([2])");
    assert_ok(gpuc_release(session.conn, released, &session.err));
    assert_error(try_download(released), GPUC_E_HANDLE, "handle");
    assert_error(try_download(0), GPUC_E_HANDLE, "handle");
    gpuc_connection *first = session.conn;
    session.conn = session_connect();
    make("ones([3])");
    assert_error(try_download(mine), GPUC_E_HANDLE, "handle");
    assert_error(gpuc_release(session.conn, mine, &session.err), GPUC_E_HANDLE, "connection");
    gpuc_disconnect(first);
    assert_eventually(counter("handles") == 1);
}

START_TEST(a_handle_from_before_a_restart_is_an_error)
{
    gpuc_handle old = make("ones([1])");
    daemon_stop(&session.daemon);
    assert_error(try_download(old), GPUC_E_NO_DAEMON, "closed");
    session_stop();
    session_start_mock();
    make("zeros([1])");
    assert_error(try_download(old), GPUC_E_HANDLE, "handle");
}

START_TEST(a_move_consumes_its_handle_unless_it_fails)
{
    gpuc_handle handle = make("array([1, null])"), moved;
    assert_error(gpuc_move(session.conn, handle, "gpu7", &moved, &session.err), GPUC_E_NOT_FOUND,
                 "gpu7");
    assert_ok(gpuc_move(session.conn, handle, "mock1", &moved, &session.err));
    ck_assert_str_eq(describe(moved)->device, "mock1");
    ck_assert_str_eq(text_of(moved), "[1, null]");
    assert_error(try_download(handle), GPUC_E_HANDLE, "move");
}

START_TEST(a_connection_chooses_where_new_arrays_go)
{
    gpuc_disconnect(session.conn);
    gpuc_connect_options options = {sizeof(options), .device = "mock1"};
    assert_ok(gpuc_connect(&options, &session.conn, &session.err));
    put_vector("x", GPUC_I32, (int32_t[]){1}, 1);
    ck_assert_str_eq(describe(make("x + ones([1])"))->device, "mock1");
    gpuc_device *devices;
    size_t n_devices;
    assert_ok(gpuc_device_list(session.conn, &devices, &n_devices, &session.err));
    ck_assert_uint_eq(n_devices, 2);
    ck_assert_str_eq(devices[1].kind, "mock");
    ck_assert(devices[0].resident_bytes == 0 && devices[1].resident_bytes > 0);
    gpuc_list_free(devices);
}

START_TEST(names_are_bound_listed_and_removed_together)
{
    gpuc_handle opened;
    assert_ok(gpuc_name_bind(session.conn, "b", make("arange(2)"), &session.err));
    assert_ok(gpuc_name_open(session.conn, "b", &opened, &session.err));
    make("a = ones([2, 2]); b = b + 1; b");
    assert_error(gpuc_name_remove(session.conn, ARGS("a", "c"), 2, &session.err), GPUC_E_NOT_FOUND,
                 "c");
    gpuc_value *values;
    size_t n_values;
    assert_ok(gpuc_name_list(session.conn, &values, &n_values, &session.err));
    ck_assert_uint_eq(n_values, 2);
    ck_assert_str_eq(values[0].name, "a");
    ck_assert_str_eq(type_text(&values[0]), "f32[2, 2]");
    ck_assert_uint_eq(values[0].size_bytes, 16);
    gpuc_list_free(values);
    assert_ok(gpuc_name_remove(session.conn, ARGS("a", "b"), 2, &session.err));
    ck_assert_uint_eq(counter("names"), 0);
    ck_assert_str_eq(text_of(opened), "[0, 1]");
}

START_TEST(releasing_an_array_in_use_lets_the_request_complete)
{
    restart_with_slow_steps();
    gpuc_handle x;
    assert_ok(gpuc_name_open(session.conn, "x", &x, &session.err));
    assert_ok(gpuc_name_remove(session.conn, ARGS("x"), 1, &session.err));
    gpuc_handle result = queue(REQUEST(.text = "v * 3", WITH(gpuc_arg_handle("v", x))));
    assert_ok(gpuc_release(session.conn, x, &session.err));
    assert_ok(gpuc_flush(session.conn, &session.err));
    ck_assert_str_eq(text_of(result), "[3, 6]");
}

static void ignore(int signal_number)
{
    (void)signal_number;
}

START_TEST(a_wait_ends_on_a_timeout_a_signal_or_the_reply)
{
    restart_with_slow_steps();
    gpuc_job *job;
    assert_ok(gpuc_submit(session.conn, REQUEST(.text = "cumsum(cumsum(x))"), &job, &session.err));
    assert_error(gpuc_job_wait(job, 1, &session.err), GPUC_E_TIMEOUT, "1 ms");
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 5000}, {0, 5000}}, NULL);
    assert_error(gpuc_job_wait(job, -1, &session.err), GPUC_E_CANCELLED, "signal");
    ck_assert(!gpuc_job_done(job));
    assert_eval("x + 1", "[2, 3]"); /* other calls wait on through signals */
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    ck_assert(gpuc_job_done(job));

    assert_ok(gpuc_submit(session.conn, REQUEST(.text = "x"), &job, &session.err));
    ck_assert_int_eq(poll(&(struct pollfd){gpuc_descriptor(session.conn), POLLIN}, 1, -1), 1);
    assert_ok(gpuc_job_wait(job, 0, &session.err));
}

static pid_t fork_counter(int n_additions)
{
    pid_t child = fork();
    if (child != 0)
        return child;
    assert_error(gpuc_sync(session.conn, &session.err), GPUC_E_INVALID, "fork");
    gpuc_disconnect(session.conn);
    session.conn = session_connect();
    for (int i = 0; i < n_additions; i++)
        assert_ok(gpuc_queue(session.conn, REQUEST(.text = "n = n + 1"), NULL, 0, &session.err));
    _exit(gpuc_sync(session.conn, NULL));
}

START_TEST(forked_clients_lose_no_update)
{
    eval("n = zeros([1], dtype=i32)");
    pid_t children[] = {fork_counter(300), fork_counter(300), fork_counter(300)};
    for (int i = 0; i < 3; i++)
        ck_assert_int_eq(program_wait(children[i]), 0);
    assert_eval("n", "[900]");
}

START_TEST(a_client_killed_in_a_loop_leaks_nothing)
{
    eval("n = zeros([1], dtype=i32)");
    uint64_t resident = counter("bytes_resident"), launches = counter("kernel_launches");
    pid_t child = fork();
    if (child == 0) {
        session.conn = session_connect();
        make("ones([1000])");
        _exit(eval_status("for i in range(1000000000) { n = n + 1 }"));
    }
    assert_eventually(counter("kernel_launches") > launches + 10);
    kill(child, SIGKILL);
    program_wait(child);
    assert_eval("n", "[0]");
    assert_eventually(counter("connections") == 1 && counter("bytes_resident") == resident);
}

START_TEST(built_in_functions_are_listed_in_order)
{
    gpuc_value *functions;
    size_t count, n_found = 0;
    assert_ok(gpuc_function_list(session.conn, &functions, &count, &session.err));
    ck_assert_str_eq(functions[0].name, "abs");
    for (size_t i = 1; i < count; i++) {
        ck_assert_str_lt(functions[i - 1].name, functions[i].name);
        n_found += strcmp(functions[i].signature, "zeros(shape, dtype=)") == 0;
    }
    ck_assert_uint_eq(n_found, 1);
    gpuc_list_free(functions);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("library");
    TCase *requests = session_case(suite, "requests");
    tcase_add_test(requests, built_in_functions_are_listed_in_order);
    tcase_add_test(requests, kernel_requests_take_every_kind_of_argument);
    tcase_add_test(requests, prepared_pipelines_and_functions_run_by_handle);
    tcase_add_test(requests, small_results_come_with_the_reply);
    tcase_add_test(requests, a_job_releases_the_results_that_are_not_taken);
    tcase_add_test(requests, explain_and_profile_report_steps);
    tcase_add_test(requests, malformed_requests_are_refused_by_the_library);
    tcase_add_loop_test(requests, a_queued_failure_surfaces_where_it_is_used_and_at_sync, 0, 2);
    tcase_add_test(requests, a_long_chain_needs_no_waiting);
    tcase_add_test(requests, unread_replies_cannot_deadlock_a_sender);
    tcase_add_test(requests, a_wait_ends_on_a_timeout_a_signal_or_the_reply);
    TCase *handles = session_case(suite, "handles");
    tcase_add_test(handles, a_released_or_foreign_handle_is_an_error);
    tcase_add_test(handles, a_handle_from_before_a_restart_is_an_error);
    tcase_add_test(handles, a_move_consumes_its_handle_unless_it_fails);
    tcase_add_test(handles, a_connection_chooses_where_new_arrays_go);
    tcase_add_test(handles, names_are_bound_listed_and_removed_together);
    tcase_add_test(handles, releasing_an_array_in_use_lets_the_request_complete);
    TCase *clients = session_case(suite, "clients");
    tcase_add_test(clients, forked_clients_lose_no_update);
    tcase_add_test(clients, a_client_killed_in_a_loop_leaks_nothing);
    return suite;
}
