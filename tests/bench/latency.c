/* Times what takes microseconds, against the daemon at $GPUC_SOCKET, and prints the median seconds
 * for each operation as its last line.
 *
 *     gpuc-latency queued             x = x + 1 on four floats, chained without waiting
 *     gpuc-latency read               the same, reading each result before the next request
 *     gpuc-latency connect            a connection, through the supervisor to its engine's welcome
 *     gpuc-latency spawn PROGRAM ...  a process, from its start to its exit
 *     gpuc-latency clients N DEPTH    N processes that each keep DEPTH requests in flight and read
 *                                     every result; first prints the waits' 99th percentile */
#include <gpuc.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "timer.h"

enum {
    LENGTH = 4,
    BATCHES = 21,
    BATCH_OPERATIONS = 500,
    MAX_DEPTH = 64,
    CLIENT_REQUESTS = 2000,
};

struct chain {
    gpuc_connection *conn;
    gpuc_handle pipeline, ones, total;
    int n_added;
};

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
static void check_total(gpuc_value *total, int expected)
{
    if (((const float *)total->arrays[0].data)[LENGTH - 1] != (float)expected)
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
        check_total(total, chain->n_added);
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
    check_total(total, chain.n_added);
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

/* One of many clients, in memory that its parent shares. */
struct client {
    double started, ended;
    double waits[CLIENT_REQUESTS];
};

static gpuc_job *submit_sum(const struct chain *chain, int addend)
{
    gpuc_arg args[] = {gpuc_arg_handle("x", chain->ones), gpuc_arg_float("y", addend)};
    gpuc_request request = {.size = sizeof(request),
                            .handle = chain->pipeline,
                            .args = args,
                            .n_args = 2,
                            .flags = GPUC_FETCH};
    gpuc_job *job;
    require(gpuc_submit(chain->conn, &request, &job, &err));
    return job;
}

static void finish_sum(gpuc_job *job, int addend)
{
    gpuc_value *total;
    require(gpuc_job_download(job, 0, NULL, &total, &err));
    check_total(total, 1 + addend);
    gpuc_job_free(job);
}

static void run_client(struct client *client, int depth, pthread_barrier_t *start)
{
    struct chain chain = chain_open();
    finish_sum(submit_sum(&chain, 0), 0); /* compiles */
    pthread_barrier_wait(start);
    gpuc_job *jobs[MAX_DEPTH];
    client->started = now_s();
    for (int next = 0; next < CLIENT_REQUESTS + depth; next++) {
        int oldest = next - depth;
        if (oldest >= 0) {
            finish_sum(jobs[oldest % depth], oldest);
            client->waits[oldest] += now_s();
        }
        if (next < CLIENT_REQUESTS) {
            client->waits[next] = -now_s();
            jobs[next % depth] = submit_sum(&chain, next);
        }
    }
    client->ended = now_s();
    gpuc_disconnect(chain.conn);
}

static void *shared_memory(size_t size_bytes)
{
    void *memory =
        mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        fail("out of memory");
    return memory;
}

static void run_clients(struct client *clients, int n_clients, int depth)
{
    pthread_barrier_t *start = shared_memory(sizeof(*start));
    pthread_barrierattr_t attributes;
    pthread_barrierattr_init(&attributes);
    pthread_barrierattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(start, &attributes, (unsigned)n_clients);
    for (int index = 0; index < n_clients; index++) {
        pid_t pid = fork();
        if (pid < 0)
            fail("cannot start a client");
        if (pid > 0)
            continue;
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* or one that fails leaves the rest at the barrier */
        run_client(&clients[index], depth, start);
        _exit(EXIT_SUCCESS);
    }
    for (int index = 0, status; index < n_clients; index++)
        if (wait(&status) < 0 || status != 0)
            fail("a client failed");
}

static void time_clients(int n_clients, int depth)
{
    if (n_clients < 1 || depth < 1 || depth > MAX_DEPTH)
        fail("the number of clients or their depth is out of range");
    struct client *clients = shared_memory((size_t)n_clients * sizeof(*clients));
    run_clients(clients, n_clients, depth);
    size_t count = (size_t)n_clients * CLIENT_REQUESTS;
    double *waits = shared_memory(count * sizeof(*waits));
    double started = clients->started, ended = clients->ended;
    for (size_t index = 0; index < (size_t)n_clients; index++) {
        memcpy(waits + index * CLIENT_REQUESTS, clients[index].waits, sizeof(clients->waits));
        started = MIN(started, clients[index].started);
        ended = MAX(ended, clients[index].ended);
    }
    printf("%.9f\n%.9f\n", percentile(waits, count, 99), (ended - started) / (double)count);
}

int main(int argc, char **argv)
{
    if (argc == 4 && strcmp(argv[1], "clients") == 0) {
        time_clients((int)strtol(argv[2], NULL, 10), (int)strtol(argv[3], NULL, 10));
        return EXIT_SUCCESS;
    }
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
        fail("usage: gpuc-latency queued | read | connect | spawn PROGRAM ... | clients N DEPTH");
    printf("%.9f\n", percentile(seconds, BATCHES, 50));
    return EXIT_SUCCESS;
}
