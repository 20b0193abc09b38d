/* Adds two vectors on the daemon's device. With gpuc installed:
 *
 *     cc vector-add.c $(pkg-config --cflags --libs gpuc) -o vector-add */
#include <gpuc.h>
#include <stdio.h>

enum {
    LENGTH = 4
};

static gpuc_status upload(gpuc_connection *conn, const int32_t *data, gpuc_handle *handle,
                          gpuc_error *err)
{
    gpuc_array array = {.type = GPUC_I32, .rank = 1, .shape = {LENGTH}, .data = data};
    gpuc_value value = {.kind = GPUC_ARRAY, .n_arrays = 1, .arrays = &array};
    return gpuc_upload(conn, &value, NULL, handle, err);
}

/* The handles and the job are freed with the connection. */
static gpuc_status add(gpuc_connection *conn, const int32_t *left, const int32_t *right,
                       gpuc_value **sum, gpuc_error *err)
{
    gpuc_handle a, b;
    if (upload(conn, left, &a, err) || upload(conn, right, &b, err))
        return err->status;

    gpuc_arg args[] = {gpuc_arg_handle("a", a), gpuc_arg_handle("b", b)};
    gpuc_request request = {.size = sizeof(request), .text = "a + b", .args = args, .n_args = 2};
    gpuc_job *job;
    if (gpuc_run(conn, &request, &job, err))
        return err->status;
    return gpuc_job_download(job, 0, NULL, sum, err);
}

int main(void)
{
    const int32_t left[LENGTH] = {1, 2, 3, 4}, right[LENGTH] = {10, 20, 30, 40};
    gpuc_error err = {0};
    gpuc_connection *conn = NULL;
    gpuc_value *sum = NULL;

    if (gpuc_connect(NULL, &conn, &err) == GPUC_OK)
        add(conn, left, right, &sum, &err);
    gpuc_disconnect(conn);
    if (!sum) {
        fprintf(stderr, "vector-add: %s\n", err.message);
        gpuc_error_clear(&err);
        return 1;
    }

    const int32_t *totals = sum->arrays[0].data;
    for (int i = 0; i < LENGTH; i++)
        printf("%d + %d = %d\n", left[i], right[i], totals[i]);
    gpuc_value_free(sum);
    return 0;
}
