/* Repeats what only the C library offers, against the daemon at $GPUC_SOCKET. Each line of standard
 * input is a count: it does the operation that many times, waits for the device, and prints the
 * seconds that took. The benchmark chooses the counts, as it does for work that it times itself.
 *
 *     gpuc-repeat queue TEXT                    computes an expression, without waiting for each
 *     gpuc-repeat upload shared|ordinary N      puts the i32 numbers from 0 to N - 1 as `x`
 *     gpuc-repeat download shared|ordinary N    gets `x`, always into the same memory, and at the
 *                                               end checks that it held those numbers
 *     gpuc-repeat job reused|new TEXT [NAME...] puts each name's value anew, runs TEXT, and gets
 *                                               `out` into the same memory or into new memory */
#include <gpuc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "timer.h"

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    MAX_INPUTS = 4,
};

struct repeated {
    gpuc_connection *conn;
    const char *text;
    int32_t *numbers;
    size_t n_numbers;
    char **names; /* of a job's inputs, up to a NULL */
    gpuc_value *inputs[MAX_INPUTS];
    void *out; /* NULL for new memory each time */
    size_t out_bytes;
};

static void queue(const struct repeated *work)
{
    gpuc_request request = {.size = sizeof(request), .text = work->text};
    gpuc_handle result;
    require(gpuc_queue(work->conn, &request, &result, 1, &err));
    require(gpuc_release(work->conn, result, &err));
}

static void upload(const struct repeated *work)
{
    gpuc_array array = {
        .type = GPUC_I32, .rank = 1, .shape = {(int64_t)work->n_numbers}, .data = work->numbers};
    require(gpuc_put(work->conn, "x", &(gpuc_value){.n_arrays = 1, .arrays = &array}, NULL, &err));
}

static void download(const struct repeated *work)
{
    gpuc_transfer_options options = {.size = sizeof(options),
                                     .into = work->numbers,
                                     .into_bytes = work->n_numbers * sizeof(int32_t)};
    gpuc_value *value;
    require(gpuc_get(work->conn, "x", &options, &value, &err));
    gpuc_value_free(value);
}

static void job(const struct repeated *work)
{
    for (int i = 0; work->names[i]; i++)
        require(gpuc_put(work->conn, work->names[i], work->inputs[i], NULL, &err));
    gpuc_request request = {.size = sizeof(request), .text = work->text};
    require(gpuc_run(work->conn, &request, NULL, &err));
    void *own = work->out ? NULL : malloc(work->out_bytes);
    gpuc_transfer_options options = {
        .size = sizeof(options), .into = own ? own : work->out, .into_bytes = work->out_bytes};
    gpuc_value *value;
    require(gpuc_get(work->conn, "out", &options, &value, &err));
    gpuc_value_free(value);
    free(own);
}

static void serve_counts(void (*operation)(const struct repeated *), const struct repeated *work)
{
    for (char line[32]; fgets(line, sizeof(line), stdin);) {
        long count = strtol(line, NULL, 10);
        double started = now_s();
        for (long i = 0; i < count; i++)
            operation(work);
        require(gpuc_sync(work->conn, &err));
        printf("%.9f\n", now_s() - started);
        fflush(stdout);
    }
}

/* Zeroed. Ordinary memory asks for huge pages, as a large NumPy array does. */
static void *allocate(gpuc_connection *conn, size_t size_bytes, bool is_shared)
{
    void *memory;
    if (is_shared) {
        require(gpuc_buffer_new(conn, size_bytes, &memory, &err));
        return memory;
    }
    memory = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        fail("out of memory");
    if (size_bytes >= 2 * (size_t)HUGE_PAGE_BYTES)
        madvise(memory, size_bytes, MADV_HUGEPAGE);
    return memory;
}

static void repeat_upload(const struct repeated *work)
{
    for (size_t i = 0; i < work->n_numbers; i++)
        work->numbers[i] = (int32_t)i;
    serve_counts(upload, work);
}

static void repeat_download(const struct repeated *work)
{
    serve_counts(download, work);
    for (size_t i = 0; i < work->n_numbers; i++)
        if (work->numbers[i] != (int32_t)i)
            fail("the download is wrong");
}

/* The inputs and `out` have their names already. */
static void repeat_job(struct repeated *work, bool reuses)
{
    for (int i = 0; work->names[i]; i++)
        require(gpuc_get(work->conn, work->names[i], NULL, &work->inputs[i], &err));
    gpuc_value *out;
    require(gpuc_get(work->conn, "out", NULL, &out, &err));
    work->out_bytes = out->size_bytes;
    gpuc_value_free(out);
    work->out = reuses ? allocate(work->conn, work->out_bytes, false) : NULL;
    serve_counts(job, work);
    for (int i = 0; work->names[i]; i++)
        gpuc_value_free(work->inputs[i]);
}

int main(int argc, char **argv)
{
    bool queues = argc == 3 && strcmp(argv[1], "queue") == 0;
    bool uploads = argc == 4 && strcmp(argv[1], "upload") == 0;
    bool is_job = argc >= 4 && argc <= 4 + MAX_INPUTS && strcmp(argv[1], "job") == 0;
    if (!queues && !is_job && !uploads && !(argc == 4 && strcmp(argv[1], "download") == 0))
        fail("usage: gpuc-repeat queue TEXT | upload|download shared|ordinary N"
             " | job reused|new TEXT [NAME...]");
    struct repeated work = {0};
    gpuc_connect_options options = {.size = sizeof(options), .flags = GPUC_NO_START};
    require(gpuc_connect(&options, &work.conn, &err));
    if (queues) {
        work.text = argv[2];
        serve_counts(queue, &work);
    } else if (is_job) {
        work.text = argv[3];
        work.names = &argv[4];
        repeat_job(&work, strcmp(argv[2], "reused") == 0);
    } else {
        bool is_shared = strcmp(argv[2], "shared") == 0;
        work.n_numbers = strtoul(argv[3], NULL, 10);
        work.numbers = allocate(work.conn, work.n_numbers * sizeof(int32_t), is_shared);
        (uploads ? repeat_upload : repeat_download)(&work);
    }
    gpuc_disconnect(work.conn);
    return EXIT_SUCCESS;
}
