#include "session.h"

struct session session;

gpuc_connection *session_connect(void)
{
    gpuc_connect_options options = {sizeof(options), .socket_path = session.daemon.socket_path,
                                    .newest_type = GPUC_TIME};
    gpuc_connection *conn;
    assert_ok(gpuc_connect(&options, &conn, &session.err));
    return conn;
}

void session_start(const char *const *flags)
{
    daemon_start(&session.daemon, flags);
    session.conn = session_connect();
}

void session_start_mock(void)
{
    session_start(ARGS("--device", "mock:2"));
}

void session_stop(void)
{
    gpuc_disconnect(session.conn);
    session.conn = NULL;
    gpuc_error_clear(&session.err);
    if (session.daemon.pid)
        daemon_stop(&session.daemon);
}

TCase *session_case(Suite *suite, const char *name)
{
    TCase *tcase = tcase_create(name);
    tcase_add_checked_fixture(tcase, session_start_mock, session_stop);
    suite_add_tcase(suite, tcase);
    return tcase;
}

gpuc_status eval_status(const char *text)
{
    gpuc_request request = {sizeof(request), .text = text, .flags = GPUC_FETCH};
    return gpuc_run(session.conn, &request, NULL, &session.err);
}

static gpuc_job *run(const char *text)
{
    gpuc_request request = {sizeof(request), .text = text, .flags = GPUC_FETCH};
    gpuc_job *job;
    if (gpuc_run(session.conn, &request, &job, &session.err) != GPUC_OK)
        ck_abort_msg("`%.1000s` failed: %.2000s", text, session.err.message);
    return job;
}

const char *eval(const char *text)
{
    gpuc_job *job = run(text);
    const char *all = "";
    for (size_t i = 0; i < gpuc_job_count(job); i++) {
        gpuc_value *value;
        assert_ok(gpuc_job_download(job, i, NULL, &value, &session.err));
        all = test_format("%s%s%s", all, i ? "; " : "", value_text(value));
        gpuc_value_free(value);
    }
    gpuc_job_free(job);
    return all;
}

const char *eval_type(const char *text)
{
    gpuc_job *job = run(text);
    const char *all = "";
    for (size_t i = 0; i < gpuc_job_count(job); i++)
        all = test_format("%s%s%s", all, i ? "; " : "", type_text(gpuc_job_describe(job, i)));
    gpuc_job_free(job);
    return all;
}

const gpuc_value *eval_value(const char *text)
{
    gpuc_job *job = run(text);
    ck_assert_uint_eq(gpuc_job_count(job), 1);
    gpuc_value *value;
    assert_ok(gpuc_job_download(job, 0, NULL, &value, &session.err));
    gpuc_job_free(job);
    return test_keep(value);
}

double eval_number(const char *text)
{
    const gpuc_array *array = eval_value(text)->arrays;
    ck_assert_int_eq(gpuc_array_count(array), 1);
    ck_assert_msg(gpuc_array_is_valid(array, 0), "`%.1000s` is null", text);
    return array_number(array, 0);
}

void put_array(const char *name, const gpuc_array *array)
{
    gpuc_value value = {GPUC_ARRAY, 1, array};
    assert_ok(gpuc_put(session.conn, name, &value, NULL, &session.err));
}

void put_vector(const char *name, gpuc_type type, const void *data, int64_t length)
{
    put_array(name, &(gpuc_array){.type = type, .rank = 1, .shape = {length}, .data = data});
}

uint64_t counter_of(gpuc_connection *conn, const char *name)
{
    gpuc_counter *counters;
    size_t n_counters, i = 0;
    assert_ok(gpuc_counter_list(conn, &counters, &n_counters, &session.err));
    while (i < n_counters && strcmp(counters[i].name, name) != 0)
        i++;
    ck_assert_msg(i < n_counters, "there is no counter %s", name);
    uint64_t value = counters[i].value;
    gpuc_list_free(counters);
    return value;
}

uint64_t counter(const char *name)
{
    return counter_of(session.conn, name);
}
