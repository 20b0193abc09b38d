/* One client cannot take all of an engine's host memory, or all of its time. Clients that stall or
 * never read are in test_protocol.c. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "answers.h"

enum {
    MIB = 1 << 20,
    SERVED_MEANWHILE = 10,
};

static void start_small(void)
{
    session_start(ARGS("--device", "mock", "--host-limit", "2M"));
}

static void assert_host_memory_is_back(void)
{
    gpuc_disconnect(session.conn);
    session.conn = session_connect();
    assert_eventually(counter("bytes_host") == 0);
}

START_TEST(shared_buffers_count)
{
    void *first, *second;
    assert_ok(gpuc_buffer_new(session.conn, 3 * MIB / 2, &first, &session.err));
    assert_error(gpuc_buffer_new(session.conn, MIB, &second, &session.err), GPUC_E_LIMIT,
                 "host-limit of 2");
    assert_host_memory_is_back();
}

START_TEST(dictionaries_count)
{
    enum {
        TEXT_BYTES = 60000
    };
    char *text = memset(test_keep(malloc(TEXT_BYTES)), 'a', TEXT_BYTES);
    gpuc_array array = {.type = GPUC_STR,
                        .data = &(int32_t){0},
                        .dictionary = {1, (int64_t[]){0, TEXT_BYTES}, text}};
    gpuc_handle handle;
    int count = 0;
    while (gpuc_upload(session.conn, &(gpuc_value){GPUC_ARRAY, 1, &array}, NULL, &handle,
                       &session.err) == GPUC_OK)
        ck_assert_int_le(++count, 2 * MIB / TEXT_BYTES);
    assert_contains(session.err.message, "a dictionary needs");
    ck_assert_int_gt(count, 30);
    assert_host_memory_is_back();
}

START_TEST(names_count_until_they_are_removed)
{
    static const char *const forms[] = {"fn x%d(a) { a + 1 }", "x%d = zeros([0])"};
    int count = 0;
    while (eval_status(test_format(forms[_i], count)) == GPUC_OK)
        ck_assert_int_lt(++count, 10000);
    ck_assert_int_eq(session.err.status, GPUC_E_LIMIT);
    assert_contains(session.err.message, "host-limit");
    ck_assert_uint_eq(counter("names"), count);
    assert_ok(gpuc_name_remove(session.conn, ARGS("x0"), 1, &session.err));
    eval(test_format(forms[_i], 0));
}

static void assert_served(void)
{
    for (int i = 0; i < SERVED_MEANWHILE; i++)
        assert_eval(test_format("sum(arange(4)) + %d", i), test_format("%d", 6 + i));
}

START_TEST(a_flood_of_requests_starves_nobody)
{
    pid_t flooder = fork();
    ck_assert_int_ge(flooder, 0);
    if (flooder == 0) {
        gpuc_connection *conn = session_connect();
        gpuc_request request = {sizeof(request), .text = "x = sum(arange(2000))"};
        while (gpuc_queue(conn, &request, NULL, 0, NULL) == GPUC_OK)
            continue;
        _exit(EXIT_FAILURE);
    }
    assert_eventually(counter("plan_cache_hits") > 100);
    assert_served();
    kill(flooder, SIGKILL);
    ck_assert_int_eq(program_wait(flooder), 128 + SIGKILL);
    assert_eventually(counter("connections") == 1);
}

/* 2^40 calls, and no loop between whose turns it would pause. */
static const char *endless_calls(void)
{
    const char *text = "fn f0(x) { x }";
    for (int i = 1; i <= 40; i++)
        text = test_format("%s\nfn f%d(x) { f%d(f%d(x)) }", text, i, i - 1, i - 1);
    return test_format("%s\nf40(1)", text);
}

START_TEST(an_endless_pipeline_starves_nobody_and_ends_with_its_client)
{
    gpuc_connection *other = session_connect();
    gpuc_request request = {sizeof(request),
                            .text = _i ? "for i in range(1 << 60) { let y = i }" : endless_calls()};
    gpuc_job *job;
    assert_ok(gpuc_submit(other, &request, &job, &session.err));
    assert_served();
    ck_assert(!gpuc_job_done(job));
    gpuc_disconnect(other);
    assert_eventually(counter("connections") == 1);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("limits");
    TCase *memory = tcase_create("host memory");
    tcase_add_checked_fixture(memory, start_small, session_stop);
    tcase_add_test(memory, shared_buffers_count);
    tcase_add_test(memory, dictionaries_count);
    tcase_add_loop_test(memory, names_count_until_they_are_removed, 0, 2);
    suite_add_tcase(suite, memory);
    TCase *turns = session_case(suite, "turns");
    tcase_add_test(turns, a_flood_of_requests_starves_nobody);
    tcase_add_loop_test(turns, an_endless_pipeline_starves_nobody_and_ends_with_its_client, 0, 2);
    return suite;
}
