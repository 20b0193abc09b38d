/* How an engine ends, by a fault or by a stop, and what its clients and other spaces then see. */
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "spaces.h"

static void start_fragile(const char *const *flags)
{
    session_start(flags);
    session.daemon.may_lose_engines = true;
}

static void end_engine(int signal_number)
{
    pid_t pid = engine_pid();
    kill(pid, signal_number);
    assert_eventually(!process_exists(pid));
}

static gpuc_job *submit(const char *text)
{
    gpuc_request request = {sizeof(request), .text = text, .flags = GPUC_FETCH};
    gpuc_job *job;
    assert_ok(gpuc_submit(session.conn, &request, &job, &session.err));
    return job;
}

START_TEST(a_crash_is_explained_and_costs_other_spaces_nothing)
{
    start_fragile(ARGS("--device", "mock"));
    eval("kept = 7");
    gpuc_connection *bystander = session.conn;
    assert_ok(space_connect("risky", &session.conn));
    end_engine(SIGKILL);
    assert_fails("1", GPUC_E_DEVICE_LOST, "the engine was killed");
    space_enter("risky");
    ck_assert_uint_eq(counter("engines_lost"), 1);
    gpuc_disconnect(session.conn);
    session.conn = bystander;
    assert_eval("kept", "7");
    ck_assert_uint_eq(counter("engines_lost"), 0);
}

START_TEST(a_lost_name_says_why_until_it_is_set_or_removed)
{
    start_fragile(ARGS("--device", "mock", "--engine-idle", "0.05"));
    eval("removed = 0; a = 1; b = 2; fn f(x) { x }");
    assert_ok(gpuc_name_remove(session.conn, ARGS("removed"), 1, &session.err));
    end_engine(SIGKILL);
    space_enter(NULL);
    eval("later = 3");
    end_engine(SIGTERM);
    space_enter(NULL);
    pid_t empty = engine_pid();
    space_enter("elsewhere");
    assert_eventually(!process_exists(empty));

    space_enter(NULL);
    ck_assert_uint_eq(counter("names"), 0);
    assert_fails("a + 1", GPUC_E_NOT_FOUND, "'a' was lost when the engine was killed");
    assert_fails("f(1)", GPUC_E_NOT_FOUND, "'f' was lost");
    assert_fails("later", GPUC_E_NOT_FOUND, "'later' was lost when the engine was sent a signal");
    assert_fails("removed", GPUC_E_NOT_FOUND, "nothing is named");
    assert_contains(GPUCLI("get", "b").err, "'b' was lost");
    assert_eval("a = 5; a", "5");
    assert_ok(gpuc_name_remove(session.conn, ARGS("a", "b"), 2, &session.err));
    assert_fails("a", GPUC_E_NOT_FOUND, "nothing is named");
    assert_fails("b", GPUC_E_NOT_FOUND, "nothing is named");
    assert_fails("later", GPUC_E_NOT_FOUND, "'later' was lost");
}

START_TEST(a_saved_name_is_not_lost)
{
    start_fragile(ARGS("--device", "mock"));
    space_enter("work");
    eval("saved = 1; unsaved = 2");
    assert_ok(gpuc_save(session.conn, ARGS("saved"), 1, &session.err));
    end_engine(SIGKILL);
    space_enter("work");
    assert_eval("saved", "1");
    assert_fails("unsaved", GPUC_E_NOT_FOUND, "'unsaved' was lost");
    space_enter(NULL);
    assert_fails("saved", GPUC_E_NOT_FOUND, "nothing is named");
}

START_TEST(a_reply_that_was_cut_short_is_not_filled_up_with_the_news)
{
    start_fragile(ARGS("--device", "mock"));
    pid_t pid = engine_pid();
    gpuc_job *job = submit("zeros([16000]); ones([16000]); zeros([16000]); ones([16000])");
    poll(&(struct pollfd){gpuc_descriptor(session.conn), POLLIN}, 1, -1);
    kill(pid, SIGKILL);
    assert_eventually(!process_exists(pid));
    /* Where a socket holds all of the reply, it arrives. */
    if (gpuc_job_wait(job, -1, &session.err) != GPUC_OK)
        assert_contains(session.err.message, "closed the connection");
    gpuc_job_free(job);
}

START_TEST(a_client_that_a_wedged_engine_never_takes_gets_the_next)
{
    start_fragile(ARGS("--device", "mock", "--request-timeout", "1"));
    kill(engine_pid(), SIGSTOP);
    ck_assert_str_eq(GPUCLI("eval", "1").out, "1\n");
    assert_fails("1", GPUC_E_DEVICE_LOST, "answered no new client");
}

START_TEST(a_lost_device_gets_a_new_engine)
{
    setenv("GPUC_MOCK_FAULT", "vanish:1", 1);
    start_fragile(ARGS("--device", "mock"));
    eval("x = arange(3)");
    assert_fails("x + 1", GPUC_E_DEVICE_LOST, "the mock device has vanished");
    space_enter(NULL);
    assert_fails("x", GPUC_E_NOT_FOUND, "'x' was lost when mock0 was lost");
    assert_eval("arange(2)", "[0, 1]");
}

START_TEST(a_launch_that_overruns_ends_its_engine_even_if_its_client_has_left)
{
    setenv("GPUC_MOCK_FAULT", "stall:1", 1);
    start_fragile(ARGS("--device", "mock", "--request-timeout", "0.3"));
    eval("x = arange(3)");
    assert_fails("x + 1", GPUC_E_DEVICE_LOST, "mock0 ran past the request timeout of 0.3 s");
    space_enter(NULL);
    eval("x = arange(3)");
    pid_t pid = engine_pid();
    submit("x + 1");
    test_sleep_ms(200);
    space_enter("elsewhere");
    assert_eventually(!process_exists(pid));
}

START_TEST(a_long_loop_is_no_overrun)
{
    setenv("GPUC_MOCK_FAULT", "stall:0:20", 1);
    session_start(ARGS("--device", "mock", "--request-timeout", "1"));
    assert_eval("x = arange(2); for i in range(75) { x = x + 1 }; x", "[75, 76]");
}

START_TEST(an_engine_that_keeps_failing_is_started_ever_later)
{
    start_fragile(ARGS("--device", "mock"));
    for (int i = 0; i < 4; i++) {
        end_engine(SIGKILL);
        space_enter(NULL);
    }
    ck_assert(daemon_has_logged("the next starts in 0 ms"));
    ck_assert(daemon_has_logged("the next starts in 400 ms"));
}

START_TEST(a_space_that_cannot_start_says_why_and_the_rest_serve)
{
    const char *text = test_format("[space odd]\ngroup = %u\ndevice = abacus\n", getegid());
    session_start(ARGS("--device", "mock", "--config", config_file(text)));
    gpuc_connection *conn;
    assert_error(space_connect("odd", &conn), GPUC_E_DEVICE, "unknown device 'abacus'");
    assert_eval("1", "1");
}

START_TEST(a_stop_finishes_accepted_work)
{
    setenv("GPUC_MOCK_FAULT", "stall:0:300", 1);
    session_start(ARGS("--device", "mock"));
    gpuc_job *jobs[] = {submit("x = arange(3)"), submit("sum(x)")};
    daemon_stop(&session.daemon);
    for (int i = 0; i < 2; i++) {
        assert_ok(gpuc_job_wait(jobs[i], -1, &session.err));
        gpuc_job_free(jobs[i]);
    }
    assert_fails("1", GPUC_E_NO_DAEMON, "closed");
}

START_TEST(a_stop_does_not_wait_for_ever)
{
    setenv("GPUC_MOCK_FAULT", "stall:0", 1);
    session_start(ARGS("--device", "mock", "--stop-timeout", "0.2"));
    gpuc_job *job = submit("arange(3)");
    kill(session.daemon.pid, SIGTERM);
    assert_error(gpuc_job_wait(job, -1, &session.err), GPUC_E_DEVICE_LOST, "stop-timeout");
    ck_assert_int_eq(program_wait(session.daemon.pid), 1);
    session.daemon.pid = 0;
}

#ifdef WITH_OPENCL
static const char hostile_kernels[] =
    "kernel void spin(volatile global int *x) { while (x[0] >= 0) x[1]++; }\n"
    "kernel void stray(global int *x, long at) { x[at] = 1; }\n";

/* Gives the error of the call, having checked that the space serves again. */
static const char *survive(const char *call)
{
    space_enter("risky");
    assert_ok(gpuc_kernel_register(session.conn, hostile_kernels, NULL, NULL, NULL, &session.err));
    put_vector("x", GPUC_I32, (int32_t[]){0, 0}, 2);
    assert_fails(call, GPUC_E_DEVICE_LOST, "lost its engine");
    const char *error = test_format("%s", session.err.message);
    space_enter("risky");
    assert_fails("x", GPUC_E_NOT_FOUND, "'x' was lost");
    return error;
}

START_TEST(hostile_kernels_on_the_cpu_end_only_their_own_space)
{
    setenv("ASAN_OPTIONS", "use_sigaltstack=0:handle_segv=0", 1);
    start_fragile(ARGS("--device", "cpu", "--cpu-threads", "1", "--request-timeout", "4"));
    put_vector("kept", GPUC_I32, (int32_t[]){1, 2}, 2);
    gpuc_connection *bystander = session.conn;
    session.conn = NULL;
    assert_contains(survive("stray(x, 1 << 58, grid=[1])"), "the engine crashed");
    assert_contains(survive("spin(x, grid=[1])"), "ran past the request timeout");
    gpuc_disconnect(session.conn);
    session.conn = bystander;
    assert_eval("kept", "[1, 2]");
    const char *maps = file_read(test_format("/proc/%d/maps", session.daemon.pid), NULL);
    ck_assert_msg(!strstr(maps, "pocl"), "the supervisor has loaded a driver");
}
#endif

Suite *test_suite(void)
{
    Suite *suite = suite_create("recovery");
    TCase *tcase = tcase_create("recovery");
    tcase_add_checked_fixture(tcase, NULL, session_stop);
    tcase_add_test(tcase, a_crash_is_explained_and_costs_other_spaces_nothing);
    tcase_add_test(tcase, a_lost_name_says_why_until_it_is_set_or_removed);
    tcase_add_test(tcase, a_saved_name_is_not_lost);
    tcase_add_test(tcase, a_reply_that_was_cut_short_is_not_filled_up_with_the_news);
    tcase_add_test(tcase, a_client_that_a_wedged_engine_never_takes_gets_the_next);
    tcase_add_test(tcase, a_lost_device_gets_a_new_engine);
    tcase_add_test(tcase, a_launch_that_overruns_ends_its_engine_even_if_its_client_has_left);
    tcase_add_test(tcase, a_long_loop_is_no_overrun);
    tcase_add_test(tcase, an_engine_that_keeps_failing_is_started_ever_later);
    tcase_add_test(tcase, a_space_that_cannot_start_says_why_and_the_rest_serve);
    tcase_add_test(tcase, a_stop_finishes_accepted_work);
    tcase_add_test(tcase, a_stop_does_not_wait_for_ever);
#ifdef WITH_OPENCL
    tcase_add_test(tcase, hostile_kernels_on_the_cpu_end_only_their_own_space);
#endif
    suite_add_tcase(suite, tcase);
    return suite;
}
