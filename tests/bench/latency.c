/* Times what takes microseconds, against the daemon at $GPUC_SOCKET, and prints the median seconds
 * for each operation as its last line.
 *
 *     gpuc-latency queued             x = x + 1 on four floats, chained without waiting
 *     gpuc-latency read               the same, reading each result before the next request
 *     gpuc-latency connect            a connection, through the supervisor to its engine's welcome
 *     gpuc-latency spawn PROGRAM ...  a process, from its start to its exit */
#include <gpuc.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    LENGTH = 4,
    BATCHES = 21,
    BATCH_OPERATIONS = 500,
};

struct chain {
    gpuc_connection *conn;
    gpuc_handle pipeline, ones, total;
    int n_added;
};

static gpuc_error err;

static void fail(const char *message)
{
    fprintf(stderr, "gpuc-latency: %s\n", message);
    exit(EXIT_FAILURE);
}

static void require(gpuc_status status)
{
    if (status != GPUC_OK)
        fail(err.message);
}

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static gpuc_handle upload_filled(gpuc_connection *conn, float fill)
{
    float data[LENGTH] = {fill, fill, fill, fill};
    gpuc_array array = {.type = GPUC_F32, .rank = 1, .shape = {LENGTH}, .data = data};
    gpuc_handle handle;
    require(gpuc_upload(conn, &(gpuc_value){.n_arrays = 1, .arrays = &array}, NULL, &handle, &err));
    return handle;
}

static struct chain chain_open(void)
{
    struct chain chain = {0};
    gpuc_connect_options options = {.size = sizeof(options), .flags = GPUC_NO_START};
    require(gpuc_connect(&options, &chain.conn, &err));
    require(gpuc_prepare(chain.conn, "x + y", &chain.pipeline, &err));
    chain.ones = upload_filled(chain.conn, 1);
    chain.total = upload_filled(chain.conn, 0);
    return chain;
}

/* Frees `total`. */
static void chain_check(const struct chain *chain, gpuc_value *total)
{
    if (((const float *)total->arrays[0].data)[LENGTH - 1] != (float)chain->n_added)
        fail("the total is wrong");
    gpuc_value_free(total);
}

static void chain_add(struct chain *chain, bool read)
{
    gpuc_handle previous = chain->total;
    gpuc_arg args[] = {gpuc_arg_handle("x", previous), gpuc_arg_handle("y", chain->ones)};
    gpuc_request request = {
        .size = sizeof(request), .handle = chain->pipeline, .args = args, .n_args = 2};
    chain->n_added++;
    if (read) {
        gpuc_job *job;
        gpuc_value *total;
        request.flags = GPUC_FETCH;
        require(gpuc_run(chain->conn, &request, &job, &err));
        require(gpuc_job_download(job, 0, NULL, &total, &err));
        chain_check(chain, total);
        chain->total = gpuc_job_take(job, 0);
        gpuc_job_free(job);
    } else {
        require(gpuc_queue(chain->conn, &request, &chain->total, 1, &err));
    }
    require(gpuc_release(chain->conn, previous, &err));
}

static void time_operations(bool read, double *seconds)
{
    struct chain chain = chain_open();
    for (int batch = 0; batch < BATCHES; batch++) {
        double started = now_s();
        for (int i = 0; i < BATCH_OPERATIONS; i++)
            chain_add(&chain, read);
        require(gpuc_sync(chain.conn, &err));
        seconds[batch] = (now_s() - started) / BATCH_OPERATIONS;
    }
    gpuc_value *total;
    require(gpuc_download(chain.conn, chain.total, NULL, &total, &err));
    chain_check(&chain, total);
    gpuc_disconnect(chain.conn);
}

static void time_connections(double *seconds)
{
    gpuc_connect_options options = {.size = sizeof(options), .flags = GPUC_NO_START};
    for (int batch = 0; batch < BATCHES; batch++) {
        gpuc_connection *conn;
        double started = now_s();
        require(gpuc_connect(&options, &conn, &err));
        seconds[batch] = now_s() - started;
        gpuc_disconnect(conn);
    }
}

static void time_processes(char **argv, double *seconds)
{
    for (int batch = 0; batch < BATCHES; batch++) {
        double started = now_s();
        pid_t pid;
        int status;
        if (posix_spawn(&pid, argv[0], NULL, NULL, argv, environ) != 0 ||
            waitpid(pid, &status, 0) != pid || status != 0)
            fail("the program failed");
        seconds[batch] = now_s() - started;
    }
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

int main(int argc, char **argv)
{
    double seconds[BATCHES];
    if (argc == 2 && strcmp(argv[1], "queued") == 0)
        time_operations(false, seconds);
    else if (argc == 2 && strcmp(argv[1], "read") == 0)
        time_operations(true, seconds);
    else if (argc == 2 && strcmp(argv[1], "connect") == 0)
        time_connections(seconds);
    else if (argc > 2 && strcmp(argv[1], "spawn") == 0)
        time_processes(argv + 2, seconds);
    else
        fail("usage: gpuc-latency queued | read | connect | spawn PROGRAM [ARGUMENT...]");
    qsort(seconds, BATCHES, sizeof(*seconds), compare_doubles);
    printf("%.9f\n", seconds[BATCHES / 2]);
    return EXIT_SUCCESS;
}
