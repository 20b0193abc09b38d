/* Carries out ir/host_work.h. The loop thread only queues: devices' threads copy the arrays, and
 * the engine's host threads compute the parts and at last free the memory. A request has no more
 * parts under way than there are cores, which leaves threads for others. */
#include "ir/host_work.h"

#include <stdlib.h>

#include "ir/primitives.h"
#include "request/run.h"

enum {
    MAX_PARTS = 1024,
    /* A part is worth starting for either of these. */
    PART_POINTS = 4096,
    PART_BYTES = 1 << 18,
};

struct host_errand {
    struct errand errand;
    const struct host_work *work;
    struct work_part part;
    struct error error;
};

struct host_run {
    struct work_item clean_up;
    struct errands *threads;
    void *inputs[HOST_WORK_INPUTS];
    atomic_bool is_stopped;
    int n_parts;
    struct host_errand parts[];
};

static void free_host_run(struct work_item *clean_up)
{
    struct host_run *host = CONTAINER_OF(clean_up, struct host_run, clean_up);
    for (int i = 0; i < HOST_WORK_INPUTS; i++)
        free(host->inputs[i]);
    for (int part = 0; part < host->n_parts; part++) {
        for (int i = 0; i < HOST_WORK_OUTPUTS; i++)
            text_fini(&host->parts[part].part.outputs[i]);
        error_clear(&host->parts[part].error);
    }
    free(host);
}

static void run_part(struct errand *errand)
{
    struct host_errand *self = CONTAINER_OF(errand, struct host_errand, errand);
    self->work->run(self->work->context, &self->part, &self->error);
    for (int i = 0; i < HOST_WORK_OUTPUTS; i++)
        if (self->part.outputs[i].failed)
            (void)FAIL_MEMORY(&self->error);
}

static uint64_t node_bytes(const struct node *node)
{
    return node ? (uint64_t)node->count * type_size(node->type) : 0;
}

static uint64_t input_bytes(const struct host_work *work)
{
    uint64_t size_bytes = 0;
    for (int i = 0; i < HOST_WORK_INPUTS; i++)
        size_bytes += node_bytes(work->inputs[i]);
    return size_bytes;
}

/* Its parts do not depend on the machine. NULL when out of memory. */
static struct host_run *host_run_new(struct request *request, const struct host_work *work)
{
    int64_t wanted =
        1 + MAX(work->n_points / PART_POINTS, (int64_t)(input_bytes(work) / PART_BYTES));
    int n_parts = (int)MIN(MIN(wanted, work->n_points), MAX_PARTS);
    struct host_run *host = calloc(1, sizeof(*host) + (size_t)n_parts * sizeof(*host->parts));
    if (!host)
        return NULL;
    host->clean_up.run = free_host_run;
    host->threads = &request->session->engine->host_threads;
    host->n_parts = n_parts;
    for (int i = 0; i < n_parts; i++)
        host->parts[i] =
            (struct host_errand){{run_part, &request->session->changed},
                                 work,
                                 {work->n_points * i / n_parts, work->n_points * (i + 1) / n_parts,
                                  (const void *const *)host->inputs, &host->is_stopped}};
    return host;
}

static enum status queue_reads(struct request *request, const struct host_work *work,
                               struct host_run *host)
{
    for (int i = 0; i < HOST_WORK_INPUTS; i++) {
        const struct node *input = work->inputs[i];
        if (node_bytes(input) == 0)
            continue;
        host->inputs[i] = malloc(node_bytes(input));
        struct job *job = request_fill_job(request, input->device);
        if (!host->inputs[i] || !job)
            return FAIL_MEMORY(request_error(request));
        job_read(job, input->memory.buffer,
                 (uint64_t)input->memory.layout.offset * type_size(input->type), host->inputs[i],
                 node_bytes(input), NULL);
    }
    return OK;
}

/* Waits for every part that it started, whatever happens. The first part's failure is the one
 * reported. */
static enum status run_parts(struct request *request, struct host_run *host)
{
    enum status status = OK;
    for (int n_started = 0, n_done = 0; n_done < (status == OK ? host->n_parts : n_started);) {
        int n_running = 0;
        for (int i = n_done; i < n_started; i++)
            n_running += !host->parts[i].errand.is_done;
        for (; status == OK && n_started < host->n_parts &&
               n_running < request->session->engine->n_cores;
             n_running++)
            errands_add(host->threads, &host->parts[n_started++].errand);
        if (status == OK)
            status = request_sleep(request, &request->session->changed);
        else
            task_wait(&request->session->changed);
        for (; n_done < n_started && host->parts[n_done].errand.is_done; n_done++)
            if (status == OK)
                status = error_copy(request_error(request), &host->parts[n_done].error);
        atomic_store(&host->is_stopped, status != OK);
    }
    return status;
}

/* The caller releases `*buffer`, even after a failure. */
static enum status queue_writes(struct request *request, const struct host_run *host, int output,
                                struct device *device, struct buffer **buffer)
{
    uint64_t size_bytes = 0, offset_bytes = 0;
    for (int i = 0; i < host->n_parts; i++)
        size_bytes += host->parts[i].part.outputs[output].length;
    *buffer = buffer_new(device, size_bytes);
    struct job *job = request_fill_job(request, device);
    if (!*buffer || !job)
        return FAIL_MEMORY(request_error(request));
    for (int i = 0; i < host->n_parts; i++) {
        const struct text *elements = &host->parts[i].part.outputs[output];
        if (elements->length > 0)
            job_write(job, *buffer, offset_bytes, elements->data, elements->length, NULL);
        offset_bytes += elements->length;
    }
    return OK;
}

static enum status carry_out(struct request *request, const struct host_work *work,
                             struct device *device, struct buffer **buffers)
{
    struct host_run *host = host_run_new(request, work);
    if (!host)
        return FAIL_MEMORY(request_error(request));
    enum status status = queue_reads(request, work, host);
    if (status == OK)
        status = request_wait(request, 0);
    if (status == OK)
        status = run_parts(request, host);
    for (int i = 0; i < work->n_outputs && status == OK; i++)
        status = queue_writes(request, host, i, device, &buffers[i]);
    request_outwait_jobs(request);
    workers_add(&host->threads->workers, &host->clean_up);
    return status;
}

static void release_buffers(void *buffers)
{
    for (int i = 0; i < HOST_WORK_OUTPUTS; i++)
        buffer_unref(((struct buffer **)buffers)[i]);
}

/* Gives the inputs contiguous memory on one device. */
static struct device *realize_inputs(struct graph *g, struct host_work *work)
{
    struct device *device = g->device ? g->device : g->default_device;
    for (int i = 0; i < HOST_WORK_INPUTS; i++)
        if (work->inputs[i] && work->inputs[i]->device)
            device = work->inputs[i]->device;
    struct node_list inputs = {0};
    for (int i = 0; i < HOST_WORK_INPUTS; i++) {
        if (work->inputs[i]) {
            work->inputs[i] = node_pin(g, node_contiguous(g, work->inputs[i]), device);
            VECTOR_PUSH(g, inputs, work->inputs[i]);
        }
    }
    graph_realize(g, inputs.items, inputs.count);
    return device;
}

void run_host_work(struct runner *runner, const struct host_work *asked, struct node **outputs)
{
    struct graph_run *run = CONTAINER_OF(runner, struct graph_run, runner);
    struct graph *g = run->g;
    struct host_work work = *asked;
    g->is_recorded = false;
    struct device *device = realize_inputs(g, &work);
    if (run->reporting)
        run_report_host_work(run, device, work.description, input_bytes(&work));
    struct buffer **buffers = GRAPH_NEW(g, struct buffer *, HOST_WORK_OUTPUTS);
    graph_hold(g, buffers, release_buffers);
    if (!g->dry)
        run_check(run, carry_out(run->request, &work, device, buffers));
    for (int i = 0; i < work.n_outputs; i++) {
        const enum type type = work.outputs[i].type;
        if (g->dry)
            buffers[i] = buffer_new(device, (uint64_t)work.outputs[i].estimate * type_size(type));
        if (!buffers[i])
            graph_fail_memory(g);
        const struct shape shape = {1, {(int64_t)(buffers[i]->capacity_bytes / type_size(type))}};
        outputs[i] =
            node_memory(g, type, &shape, &(struct view){buffers[i], layout_contiguous(&shape)});
    }
}
