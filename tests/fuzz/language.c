/* The input is pipeline text, which is parsed, planned and run. It finds values bound to the names
 * that the seeds use most. Starting an engine takes longer than most inputs do, so one serves many,
 * and what an input stores is removed after it. */
#include <stdlib.h>
#include <string.h>

#include "embedded.h"
#include "target.h"

enum {
    PATIENCE_MS = 200, /* a loop may be endless */
    INPUTS_PER_ENGINE = 200,
};

static const struct {
    const char *name, *text;
} bound[] = {
    {"a", "array([3, null, -1, 3, 0])"},
    {"b", "array([0.5, nan, 2, -0.0, 7], dtype=f32)"},
    {"x", "reshape(arange(6), [2, 3])"},
    {"m", "eye(3)"},
    {"s", "array([\"b\", \"a\", null, \"\", \"b\"])"},
    {"t", "table(k=array([\"b\", null, \"b\"]), v=array([1, 2, null]))"},
    {"img", "zeros([4, 5, 3], dtype=u8)"},
};

#define N_BOUND (sizeof(bound) / sizeof(*bound))

static gpuc_connection *conn;
static gpuc_arg args[N_BOUND];
static gpuc_error err;
static int n_served;

static void check(gpuc_status status)
{
    require(status == GPUC_OK, err.message);
}

static void start(void)
{
    embedded_start();
    check(embedded_connect(&conn, &err));
    for (size_t i = 0; i < N_BOUND; i++) {
        gpuc_request request = {sizeof(request), .text = bound[i].text};
        args[i] = gpuc_arg_handle(bound[i].name, 0);
        check(gpuc_queue(conn, &request, &args[i].as.handle, 1, &err));
    }
    check(gpuc_sync(conn, &err));
}

static void stop(void)
{
    if (!conn)
        return;
    gpuc_disconnect(conn);
    conn = NULL;
    embedded_stop();
}

static void remove_names(void)
{
    gpuc_value *values;
    size_t count;
    check(gpuc_name_list(conn, &values, &count, &err));
    for (size_t i = 0; i < count; i++)
        check(gpuc_name_remove(conn, &values[i].name, 1, &err));
    gpuc_list_free(values);
}

static gpuc_status run(const char *text)
{
    gpuc_request request = {sizeof(request), .text = text, .args = args, .n_args = N_BOUND,
                            .flags = GPUC_FETCH};
    gpuc_job *job;
    check(gpuc_submit(conn, &request, &job, &err));
    gpuc_status status = gpuc_job_wait(job, PATIENCE_MS, &err);
    require(status != GPUC_E_INTERNAL && status != GPUC_E_NO_DAEMON && status != GPUC_E_PROTOCOL,
            err.message);
    gpuc_job_free(job);
    gpuc_error_clear(&err);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    if (!conn)
        start();
    if (n_served++ == 0)
        atexit(stop);
    char *text = strndup((const char *)data, size_bytes);
    gpuc_status status = run(text);
    free(text);
    if (status == GPUC_E_TIMEOUT || status == GPUC_E_CANCELLED || n_served % INPUTS_PER_ENGINE == 0)
        stop();
    else if (status == GPUC_OK)
        remove_names();
    return 0;
}
