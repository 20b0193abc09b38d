#include "cli/tune/testbed.h"

#include <math.h>
#include <stddef.h>

#include "cli/clock.h"
#include "cli/output/progress.h"

#define BATCH_S 0.003

enum {
    /* Elements of each input, and sides of a product: enough to fill the device and its caches. */
    GPU_LENGTH = 1 << 26,
    CPU_LENGTH = 1 << 23,
    GPU_SIDE = 4096,
    CPU_SIDE = 1024,
    LEAST_LENGTH = 1 << 14,
    WIDTH = 1024,
    /* Inputs, two answers and a sort's temporaries. */
    MOST_BYTES_PER_ELEMENT = 128,
    N_SIZE_ARGS = 5,
    BATCHES = 3,
    MOST_RUNS = 64, /* in a batch */
};

static struct testbed *testbed_of(struct tune_trials *trials)
{
    return (struct testbed *)((char *)trials - offsetof(struct testbed, trials));
}

/* A space is one engine, so two searches in it would change each other's values. */
static gpuc_status check_alone(struct testbed *testbed, struct failure *err)
{
    gpuc_counter *counters;
    size_t n_counters;
    TRY(gpuc_counter_list(testbed->conn, &counters, &n_counters, &err->library));
    bool is_shared = false;
    for (size_t i = 0; i < n_counters; i++)
        is_shared |= strcmp(counters[i].name, "connections") == 0 && counters[i].value > 1;
    gpuc_list_free(counters);
    if (is_shared)
        return FAIL(err, GPUC_E_LIMIT,
                    "the space '" TUNE_SPACE "' has another client: is a search running already?");
    return GPUC_OK;
}

/* A shared space may be given other devices than a user's own spaces have by the same names. */
static gpuc_status check_same_device(struct testbed *testbed, struct failure *err)
{
    gpuc_device *devices;
    size_t n_devices;
    TRY(gpuc_device_list(testbed->conn, &devices, &n_devices, &err->library));
    bool is_there = false;
    for (size_t i = 0; i < n_devices; i++)
        is_there |= strcmp(devices[i].name, testbed->device->name) == 0 &&
                    strcmp(devices[i].model, testbed->device->model) == 0;
    gpuc_list_free(devices);
    if (!is_there)
        return FAIL(err, GPUC_E_NOT_FOUND, "your own spaces lack %s (%s), to try values on",
                    testbed->device->name, testbed->device->model);
    return GPUC_OK;
}

static gpuc_status open_space(struct testbed *testbed, struct failure *err)
{
    gpuc_connect_options options = {.size = sizeof(options),
                                    .socket_path = testbed->socket_path,
                                    .space = TUNE_SPACE,
                                    .device = testbed->start->device};
    gpuc_disconnect(testbed->conn);
    memset(testbed->inputs, 0, sizeof(testbed->inputs));
    testbed->is_timeable = false;
    TRY(gpuc_connect(&options, &testbed->conn, &err->library));
    TRY(check_alone(testbed, err));
    return check_same_device(testbed, err);
}

/* Forgets the failure of a trial. It may have cost the engine, or only a request. */
static gpuc_status recover(struct testbed *testbed, struct failure *err)
{
    failure_clear(err);
    testbed->is_timeable = false;
    gpuc_sync(testbed->conn, NULL); /* clears a queued request's failure */
    return gpuc_sync(testbed->conn, NULL) == GPUC_OK ? GPUC_OK : open_space(testbed, err);
}

static gpuc_status check_time_left(const struct testbed *testbed, struct failure *err)
{
    double used_s = clock_seconds() - testbed->started_s;
    if (!progress_update((uint64_t)(used_s * 1000), (uint64_t)(testbed->budget_s * 1000)))
        return FAIL(err, GPUC_E_CANCELLED, "interrupted");
    return used_s < testbed->budget_s ? GPUC_OK : GPUC_E_TIMEOUT;
}

/* Sets only what differs, since a default that a device never uses may be out of its range. */
static gpuc_status set_differences(struct testbed *testbed, const gpuc_setting *settings,
                                   size_t *n_set, struct failure *err)
{
    gpuc_tuning *now;
    TRY(gpuc_tuning_get(testbed->conn, NULL, &now, &err->library));
    gpuc_status status =
        now->n_settings == testbed->start->n_settings
            ? GPUC_OK
            : FAIL(err, GPUC_E_DEVICE, "the space '" TUNE_SPACE "' has other settings");
    *n_set = 0;
    for (size_t i = 0; status == GPUC_OK && i < now->n_settings; i++) {
        if (now->settings[i].value == settings[i].value)
            continue;
        status = gpuc_tuning_set(testbed->conn, NULL, &settings[i], 1, 0, &err->library);
        ++*n_set;
    }
    gpuc_list_free(now);
    return status;
}

/* A value that differs even after it is set was cut to fit the device. */
static gpuc_status use_values(struct testbed *testbed, const gpuc_setting *settings,
                              struct failure *err)
{
    size_t n_set;
    TRY(set_differences(testbed, settings, &n_set, err));
    if (n_set > 0)
        TRY(set_differences(testbed, settings, &n_set, err));
    return n_set == 0 ? GPUC_OK : FAIL(err, GPUC_E_LIMIT, "the device does not take those values");
}

/* Binds the present inputs and their sizes. */
static gpuc_status queue(struct testbed *testbed, const char *text, gpuc_handle *results,
                         size_t n_results, struct failure *err)
{
    const struct workload_sizes *sizes = &testbed->sizes;
    gpuc_arg args[N_SIZE_ARGS + N_WORKLOAD_INPUTS] = {
        gpuc_arg_int("n", sizes->length),    gpuc_arg_int("rows", sizes->length / sizes->width),
        gpuc_arg_int("width", sizes->width), gpuc_arg_int("side", sizes->side),
        gpuc_arg_int("seed", testbed->seed),
    };
    gpuc_request request = {
        .size = sizeof(request), .text = text, .args = args, .n_args = N_SIZE_ARGS};
    for (size_t i = 0; i < N_WORKLOAD_INPUTS && testbed->inputs[i]; i++)
        args[request.n_args++] = gpuc_arg_handle(workload_input_names[i], testbed->inputs[i]);
    return gpuc_queue(testbed->conn, &request, results, n_results, &err->library);
}

/* The inputs differ each time. Else a kernel that writes nothing could seem right, by what an
 * earlier run left in the same memory. */
static gpuc_status make_inputs(struct testbed *testbed, const struct workload_sizes *sizes,
                               struct failure *err)
{
    for (size_t i = 0; i < N_WORKLOAD_INPUTS; i++) {
        TRY(gpuc_release(testbed->conn, testbed->inputs[i], &err->library));
        testbed->inputs[i] = 0;
    }
    testbed->sizes = *sizes;
    testbed->seed += N_WORKLOAD_INPUTS;
    testbed->is_timeable = sizes == &testbed->full;
    TRY(use_values(testbed, testbed->start->settings, err));
    TRY(queue(testbed, workload_inputs_text, testbed->inputs, N_WORKLOAD_INPUTS, err));
    return gpuc_sync(testbed->conn, &err->library);
}

/* A fault can surface after the trial that caused it, so this tries twice. */
static gpuc_status renew_inputs(struct testbed *testbed, const struct workload_sizes *sizes,
                                struct failure *err)
{
    if (make_inputs(testbed, sizes, err) == GPUC_OK)
        return GPUC_OK;
    TRY(recover(testbed, err));
    return make_inputs(testbed, sizes, err);
}

/* Release `answer` even after a failure. */
static gpuc_status compute(struct testbed *testbed, const gpuc_setting *settings,
                           const struct workload *workload, gpuc_handle *answer,
                           struct failure *err)
{
    TRY(use_values(testbed, settings, err));
    TRY(queue(testbed, workload->text, answer, 1, err));
    return gpuc_sync(testbed->conn, &err->library);
}

static gpuc_status compare(struct testbed *testbed, const struct workload *workload,
                           gpuc_handle got, gpuc_handle expected, bool *is_right,
                           struct failure *err)
{
    const gpuc_arg args[] = {gpuc_arg_handle("got", got), gpuc_arg_handle("expected", expected),
                             gpuc_arg_float("tolerance", workload->tolerance)};
    const gpuc_request request = {
        .size = sizeof(request),
        .text = workload->tolerance > 0 ? "all(abs(got - expected) <= tolerance * abs(expected))"
                                        : "all(got == expected)",
        .args = args,
        .n_args = ARRAY_LEN(args),
    };
    gpuc_job *job;
    gpuc_value *value = NULL;
    gpuc_status status = gpuc_run(testbed->conn, &request, &job, &err->library);
    if (status == GPUC_OK)
        status = gpuc_job_download(job, 0, NULL, &value, &err->library);
    *is_right = value && *(const bool *)value->arrays[0].data;
    gpuc_value_free(value);
    gpuc_job_free(job);
    return status;
}

/* The candidate goes first, so that no right answer is in memory yet, and the values of `start` are
 * in force for the comparison. */
static gpuc_status check_at(struct testbed *testbed, const struct workload_sizes *sizes,
                            const gpuc_setting *settings, const struct workload *workload,
                            enum tune_verdict *verdict, struct failure *err)
{
    TRY(check_time_left(testbed, err));
    TRY(renew_inputs(testbed, sizes, err));
    gpuc_handle got = 0, expected = 0;
    bool is_right = false;
    gpuc_status status = compute(testbed, settings, workload, &got, err);
    if (status == GPUC_OK)
        status = compute(testbed, testbed->start->settings, workload, &expected, err);
    if (status == GPUC_OK)
        status = compare(testbed, workload, got, expected, &is_right, err);
    gpuc_release(testbed->conn, got, NULL);
    gpuc_release(testbed->conn, expected, NULL);
    *verdict = is_right ? VERDICT_KEPT : status == GPUC_OK ? VERDICT_WRONG : VERDICT_FAILED;
    return is_right ? GPUC_OK : recover(testbed, err);
}

static gpuc_status check(struct tune_trials *trials, const gpuc_setting *settings,
                         const struct workload *workload, enum tune_verdict *verdict,
                         struct failure *err)
{
    struct testbed *testbed = testbed_of(trials);
    TRY(check_at(testbed, &testbed->awkward, settings, workload, verdict, err));
    if (*verdict == VERDICT_KEPT)
        TRY(check_at(testbed, &testbed->full, settings, workload, verdict, err));
    if (*verdict != VERDICT_FAILED)
        return GPUC_OK;
    /* The device may lack a type, say, which is no fault of these values. */
    enum tune_verdict before;
    TRY(check_at(testbed, &testbed->full, testbed->start->settings, workload, &before, err));
    if (before == VERDICT_FAILED)
        *verdict = VERDICT_NO_FASTER;
    return GPUC_OK;
}

static gpuc_status time_batch(struct testbed *testbed, const struct workload *workload, int n_runs,
                              double *seconds, struct failure *err)
{
    double started_s = clock_seconds();
    for (int run = 0; run < n_runs; run++) {
        gpuc_handle answer;
        TRY(queue(testbed, workload->text, &answer, 1, err));
        TRY(gpuc_release(testbed->conn, answer, &err->library));
    }
    TRY(gpuc_sync(testbed->conn, &err->library));
    *seconds = (clock_seconds() - started_s) / n_runs;
    return GPUC_OK;
}

/* The best of a few batches, after one run that finds the kernels and one that sizes a batch. */
static gpuc_status time_batches(struct testbed *testbed, const gpuc_setting *settings,
                                const struct workload *workload, double *best_s,
                                struct failure *err)
{
    double seconds;
    TRY(use_values(testbed, settings, err));
    TRY(time_batch(testbed, workload, 1, &seconds, err));
    TRY(time_batch(testbed, workload, 1, best_s, err));
    int n_runs = (int)fmin(ceil(BATCH_S / *best_s), MOST_RUNS);
    for (int batch = n_runs == 1; batch < BATCHES; batch++) {
        TRY(time_batch(testbed, workload, n_runs, &seconds, err));
        *best_s = fmin(*best_s, seconds);
    }
    return GPUC_OK;
}

static gpuc_status time_workload(struct tune_trials *trials, const gpuc_setting *settings,
                                 const struct workload *workload, double *seconds,
                                 struct failure *err)
{
    struct testbed *testbed = testbed_of(trials);
    TRY(check_time_left(testbed, err));
    if (!testbed->is_timeable)
        TRY(renew_inputs(testbed, &testbed->full, err));
    if (time_batches(testbed, settings, workload, seconds, err) == GPUC_OK)
        return GPUC_OK;
    *seconds = 0;
    return recover(testbed, err);
}

static struct workload_sizes full_sizes(const gpuc_device *device)
{
    bool is_gpu = strcmp(device->kind, "gpu") == 0;
    struct workload_sizes sizes = {is_gpu ? GPU_LENGTH : CPU_LENGTH, WIDTH,
                                   is_gpu ? GPU_SIDE : CPU_SIDE};
    while (sizes.length > LEAST_LENGTH &&
           (uint64_t)sizes.length * MOST_BYTES_PER_ELEMENT > device->limit_bytes)
        sizes.length /= 2;
    while (2 * sizes.side * sizes.side > sizes.length)
        sizes.side /= 2;
    return sizes;
}

gpuc_status testbed_init(struct testbed *testbed, const char *socket_path,
                         const gpuc_device *device, const gpuc_tuning *start, double budget_s,
                         struct failure *err)
{
    struct workload_sizes full = full_sizes(device);
    *testbed = (struct testbed){
        .trials = {check, time_workload},
        .socket_path = socket_path,
        .device = device,
        .start = start,
        .full = full,
        .awkward = {full.length / 4 + 13, full.width - 3, full.side / 4 + 7},
        .started_s = clock_seconds(),
        .budget_s = budget_s,
    };
    return open_space(testbed, err);
}

void testbed_fini(struct testbed *testbed)
{
    gpuc_disconnect(testbed->conn);
}
