#include "request/execute.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "request/request_job.h"
#include "request/site.h"

/* A plan on its way through a device, with what is needed to explain a failed check once the
 * inputs are gone. */
struct queued_plan {
    struct job_callback callback;
    struct plan *plan;
    struct step_report *reports;       /* NULL unless profiling */
    struct step_timing *timings;       /* for each step, if profiling */
    struct check_description checks[]; /* each owns its message and shares its site */
};

static void describe_position(struct text *out, const struct shape *shape, int64_t position)
{
    struct shape index = *shape;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        index.dims[axis] = position % shape->dims[axis];
        position /= shape->dims[axis];
    }
    if (shape->rank == 1)
        text_printf(out, " at position %" PRId64, index.dims[0]);
    else if (shape->rank > 1)
        text_printf(out, " at position %s", shape_text(&index).text);
}

static void report_check(const struct queued_plan *queued, uint64_t word, struct error *err)
{
    const struct check_description *check = &queued->checks[word >> CHECK_POSITION_BITS];
    int64_t position = (int64_t)(word & (((uint64_t)1 << CHECK_POSITION_BITS) - 1));
    struct text message = {0}, whole = {0};
    const char *said = check->message ? check->message : "a value is out of range";
    const char *advice = strrchr(said, ';');
    text_append(&message, said, advice ? (size_t)(advice - said) : strlen(said));
    if (position != CHECK_UNKNOWN_POSITION)
        describe_position(&message, &check->shape, position);
    text_printf(&message, "%s", advice ? advice : "");
    site_describe(&check->site, text_string(&message), &whole);
    error_set(err, check->status, "%s", text_string(&whole));
    text_fini(&message);
    text_fini(&whole);
}

static void report_timings(const struct queued_plan *queued)
{
    struct step_report *report = queued->reports;
    for (int i = 0; i < queued->plan->n_steps; i++, report = report->next) {
        const struct step_timing *timing = &queued->timings[i];
        if (report->runs++ == 0) {
            report->start_ns = timing->start_ns;
            report->tier = timing->tier;
        }
        report->changed_tier |= report->tier != timing->tier;
        report->duration_ns += timing->duration_ns;
        report->kernel_launches += (uint64_t)timing->kernel_launches;
    }
}

static void queued_plan_done(struct job_callback *callback, struct request *request,
                             const struct job_result *result)
{
    struct queued_plan *queued = CONTAINER_OF(callback, struct queued_plan, callback);
    struct plan *plan = queued->plan;
    if (result->status_word >> CHECK_POSITION_BITS < (uint64_t)plan->inputs[INPUT_CHECK].count)
        report_check(queued, result->status_word, request_error(request));
    if (queued->reports)
        report_timings(queued);
    for (int i = 0; i < plan->inputs[INPUT_CHECK].count; i++) {
        free((char *)queued->checks[i].message);
        site_release(&queued->checks[i].site);
    }
    plan_unref(plan);
    free(queued);
}

/* Belongs to the job being filled for the device. NULL when out of host memory. */
static struct queued_plan *queued_plan_new(struct request *request,
                                           const struct plan_launch *launch)
{
    struct plan *plan = launch->plan;
    int n_checks = plan->inputs[INPUT_CHECK].count;
    size_t checks_bytes = (size_t)n_checks * sizeof(struct check_description);
    size_t timings_bytes = launch->profile ? (size_t)plan->n_steps * sizeof(struct step_timing) : 0;
    struct queued_plan *queued = calloc_small(sizeof(*queued) + checks_bytes + timings_bytes);
    if (!queued)
        return NULL;
    queued->callback.done = queued_plan_done;
    queued->plan = plan_ref(plan);
    queued->reports = launch->profile;
    queued->timings = (struct step_timing *)(queued->checks + n_checks);
    for (int i = 0; i < n_checks; i++) {
        const struct check_description *check = &launch->inputs.checks[i];
        task_share(1);
        queued->checks[i] = (struct check_description){check->status, strdup(check->message),
                                                       site_share(&check->site), check->shape};
    }
    request_on_job_done(request, launch->device, &queued->callback);
    return queued;
}

/* With a reference to the buffer, which is NULL when out of host memory. */
static struct binding bind_storage(const struct plan_launch *launch,
                                   const struct plan_storage *storage)
{
    if (storage->kind == STORAGE_RESIDENT) {
        struct binding binding = launch->inputs.buffers[storage->input];
        buffer_ref(binding.buffer);
        return binding;
    }
    bool has_spare = storage->kind == STORAGE_NEW && storage->input != NO_INPUT;
    int64_t spare = has_spare ? launch->inputs.scalars[storage->input].i : 0;
    uint64_t size = type_size(storage->type);
    struct buffer *buffer = buffer_new(launch->device, (uint64_t)(storage->count + spare) * size);
    if (buffer)
        buffer->used_bytes = (uint64_t)storage->count * size;
    return (struct binding){buffer};
}

/* False when out of host memory. */
static bool bind_storages(const struct plan_launch *launch, struct binding *storages)
{
    const struct plan *plan = launch->plan;
    for (int i = 0; i < plan->n_storages; i++) {
        if (plan->storages[i].kind == STORAGE_UNUSED)
            continue;
        task_share(1);
        storages[i] = bind_storage(launch, &plan->storages[i]);
        if (!storages[i].buffer)
            return false;
    }
    return true;
}

/* No step writes an empty array, so it is given its (empty) memory here. */
static void queue_uploads(struct job *job, const struct plan_launch *launch,
                          const struct binding *storages)
{
    for (int i = 0; i < launch->plan->n_storages; i++) {
        const struct plan_storage *storage = &launch->plan->storages[i];
        assert(storages[i].buffer || storage->kind == STORAGE_UNUSED);
        task_share(1);
        if (storage->kind == STORAGE_UPLOAD && storage->count > 0)
            job_write_copy(job, storages[i].buffer, 0, launch->inputs.host_data[storage->input],
                           storages[i].buffer->used_bytes);
        else if (storage->kind >= STORAGE_UPLOAD && storage->count == 0)
            job_write_copy(job, storages[i].buffer, 0, "", 0);
    }
}

/* What a plan is bound to while it is queued. One allocation, which starts at `storages`. */
struct plan_bindings {
    struct binding *storages;
    /* Room for the arguments of any one step. */
    struct binding *slots;
    union scalar *scalars;
};

/* No `storages` when out of host memory. */
static struct plan_bindings plan_bindings_new(const struct plan *plan)
{
    size_t n_bindings = (size_t)plan->n_storages + (size_t)plan->max_slots;
    struct binding *storages = calloc_small(n_bindings * sizeof(struct binding) +
                                            (size_t)plan->max_scalars * sizeof(union scalar));
    if (!storages)
        return (struct plan_bindings){0};
    return (struct plan_bindings){storages, storages + plan->n_storages,
                                  (union scalar *)(storages + n_bindings)};
}

static void plan_bindings_free(const struct plan *plan, const struct plan_bindings *bound)
{
    for (int i = 0; bound->storages && i < plan->n_storages; i++)
        buffer_unref(bound->storages[i].buffer);
    free(bound->storages);
}

static void bind_step(const struct planned_step *planned, const union scalar *inputs,
                      const struct plan_bindings *bound)
{
    for (int i = 0; i < planned->step.n_slots; i++) {
        struct slot_source source = planned->slots[i];
        bound->slots[i] = bound->storages[source.storage];
        assert(bound->slots[i].buffer);
        if (planned->step.slots[i].use != SLOT_READ)
            bound->slots[i].buffer->seen.count = 0;
        if (source.offset_input != NO_INPUT)
            bound->slots[i].offset += inputs[source.offset_input].i;
    }
    for (int i = 0; i < planned->step.n_scalars; i++) {
        struct scalar_source source = planned->scalars[i];
        bound->scalars[i] = source.input == NO_INPUT ? source.constant : inputs[source.input];
    }
}

/* False when out of host memory. */
static bool queue_steps(struct request *request, const struct plan_launch *launch,
                        const struct plan_bindings *bound)
{
    const struct plan *plan = launch->plan;
    struct job *job = request_fill_job(request, launch->device);
    struct queued_plan *queued = job ? queued_plan_new(request, launch) : NULL;
    if (!queued)
        return false;
    queue_uploads(job, launch, bound->storages);
    for (int i = 0; i < plan->n_steps; i++) {
        task_share((size_t)plan->steps[i].step.n_slots);
        bind_step(&plan->steps[i], launch->inputs.scalars, bound);
        job_run(job, &plan->steps[i].step, bound->slots, bound->scalars,
                queued->reports ? &queued->timings[i] : NULL);
    }
    return true;
}

/* For the reports of a dry run. False when out of host memory. */
static bool ask_tiers(struct request *request, const struct plan_launch *launch)
{
    if (!launch->profile)
        return true;
    struct job *job = request_fill_job(request, launch->device);
    struct queued_plan *queued = job ? queued_plan_new(request, launch) : NULL;
    for (int i = 0; queued && i < launch->plan->n_steps; i++)
        job_foresee(job, &launch->plan->steps[i].step, &queued->timings[i].tier);
    return queued != NULL;
}

enum status request_queue_plan(struct request *request, const struct plan_launch *launch,
                               struct binding *outputs)
{
    const struct plan *plan = launch->plan;
    if (!launch->dry)
        request_submit(request); /* a job has one status word, so each plan needs its own job */
    struct plan_bindings bound = plan_bindings_new(plan);
    bool succeeded =
        bound.storages && bind_storages(launch, bound.storages) &&
        (launch->dry ? ask_tiers(request, launch) : queue_steps(request, launch, &bound));
    for (int i = 0; succeeded && i < plan->outputs.count; i++) {
        outputs[i] = bound.storages[plan->output_storages[i]];
        buffer_ref(outputs[i].buffer);
    }
    plan_bindings_free(plan, &bound);
    return succeeded ? OK : FAIL_MEMORY(request_error(request));
}
