/* Runs a step through its launcher, and gives launchers the services of launch.h.
 *
 * Kernels get no events, which cost about as much as a launch. A step that is being timed runs
 * alone instead, on the one queue that has profiling. */
#include <stdlib.h>

#include "device/opencl/general/tiers.h"
#include "device/opencl/opencl.h"

struct launch_state {
    struct launch launch;
    struct opencl *cl;
    struct step_run *run;
    cl_command_queue queue;
    cl_event first_event, last_event; /* of a timed step */
    uint64_t first_queued_ns;
    const struct scratch_list *held; /* for a general run, which has used `n_used` of its pieces */
    int n_used;
};

static struct launch_state *state_of(const struct launch *launch)
{
    return CONTAINER_OF(launch, struct launch_state, launch);
}

struct opencl *launch_device(const struct launch *launch)
{
    return state_of(launch)->cl;
}

static const struct launcher *find_launcher(enum step_kind kind)
{
    return kind == STEP_USER ? &USER_LAUNCHER : launcher_of(kind);
}

void opencl_describe(const struct backend *backend, const struct step *step, struct text *out)
{
    const struct launcher *launcher = find_launcher(step->kind);
    if (launcher)
        launcher->describe(&opencl_of(backend)->facts, step, out);
    else
        text_printf(out, "unsupported");
}

/* Where the next command's event goes; NULL unless the step is timed. */
static cl_event *next_event(struct launch_state *state)
{
    if (!state->run->timed)
        return NULL;
    if (!state->first_event) {
        state->first_queued_ns = now_ns();
        return &state->first_event;
    }
    release_event(state->last_event);
    state->last_event = NULL;
    return &state->last_event;
}

static enum status check_enqueued(struct launch_state *state, cl_int code, const cl_event *event,
                                  const char *action)
{
    if (event)
        object_counted(*event);
    return opencl_check(state->cl, code, action, state->launch.err);
}

static uint64_t event_time(cl_event event, cl_profiling_info moment)
{
    cl_ulong time_ns = 0;
    clGetEventProfilingInfo(event, moment, sizeof time_ns, &time_ns, NULL);
    return time_ns;
}

static void record_times(const struct launch_state *state)
{
    cl_event first = state->first_event, last = state->last_event ? state->last_event : first;
    uint64_t queued_ns = event_time(first, CL_PROFILING_COMMAND_QUEUED);
    uint64_t start_ns = MAX(queued_ns, event_time(first, CL_PROFILING_COMMAND_START));
    uint64_t end_ns = MAX(start_ns, event_time(last, CL_PROFILING_COMMAND_END));
    state->run->start_ns = state->first_queued_ns + (start_ns - queued_ns);
    state->run->duration_ns = end_ns - start_ns;
}

static enum status run_timed(struct launch_state *state, enum status (*run)(struct launch *launch))
{
    struct opencl *cl = state->cl;
    small_reads_queue(cl, false);
    TRY(opencl_check(cl, clFinish(state->queue), "finish its work", state->launch.err));
    state->queue = cl->side_queue;
    enum status status = checks_run(&state->launch, run);
    cl_int code = clFinish(state->queue);
    if (status == OK)
        status = opencl_check(cl, code, "finish its work", state->launch.err);
    if (status == OK && state->first_event)
        record_times(state);
    release_event(state->first_event);
    release_event(state->last_event);
    return status;
}

static struct launch_state begin_launch(struct opencl *cl, struct step_run *run, struct error *err)
{
    programs_trim(cl);
    const struct opencl_facts *facts = retuning_catch_up(cl);
    return (struct launch_state){
        {facts, run->step, run->slots, run->scalars, run->status_word, err}, cl, run};
}

/* A failure will be met again in the step's turn. */
void opencl_foresee(struct backend *backend, struct step_run *run, bool asks)
{
    struct error ignored = {0};
    struct launch_state state = begin_launch(opencl_of(backend), run, &ignored);
    if (find_launcher(run->step->kind))
        run->tier = tier_foresee(&state.launch, asks);
    error_clear(&ignored);
}

enum status launch_rehearse_alone(struct opencl *cl, enum status (*run)(struct launch *launch),
                                  struct rehearsal *rehearsal, struct error *err)
{
    struct step_run none = {0};
    struct launch_state state = begin_launch(cl, &none, err);
    return launch_rehearse(&state.launch, run, rehearsal);
}

enum status opencl_run(struct backend *backend, struct step_run *run, struct error *err)
{
    struct opencl *cl = opencl_of(backend);
    const struct launcher *launcher = find_launcher(run->step->kind);
    if (!launcher)
        return FAIL(err, E_UNSUPPORTED, "%s has no kernel for this kind of step",
                    backend->info.name);
    for (int slot = 0; slot < run->step->n_slots; slot++)
        if (run->step->slots[slot].use != SLOT_READ)
            small_reads_precede(cl, run->slots[slot].memory);
    struct launch_state state = begin_launch(cl, run, err);
    state.queue = opencl_next_on(cl, QUEUE_COMPUTE);
    struct tier_choice tier;
    TRY(tier_choose(&state.launch, run, &tier));
    enum status (*run_step)(struct launch *) = tier.general ? tier.general->run : launcher->run;
    run->tier = tier.general ? TIER_GENERAL : TIER_FUSED;
    state.held = tier.general ? &tier.scratch : NULL;
    return run->timed ? run_timed(&state, run_step) : checks_run(&state.launch, run_step);
}

/* Steps are numbered in sequence, so the recent ones all have slots of their own. */
static struct step_memo *memo_of(const struct launch *launch)
{
    struct step_memo *memo = &launch_device(launch)->memos[launch->step->id % MEMO_SLOTS];
    if (memo->step_id != launch->step->id) {
        free(memo->data);
        *memo = (struct step_memo){launch->step->id};
    }
    return memo;
}

static void forget_memo(struct step_memo *memo)
{
    free(memo->data);
    *memo = (struct step_memo){0};
}

enum status launch_rehearse(struct launch *launch, enum status (*run)(struct launch *launch),
                            struct rehearsal *rehearsal)
{
    cl_mem status_word = launch->status_word;
    launch->rehearsal = rehearsal;
    builds_hold(launch_device(launch));
    enum status status = checks_run(launch, run);
    builds_release(launch_device(launch));
    launch->rehearsal = NULL;
    launch->status_word = status_word;
    return status == OK && rehearsal->n_missing > 0 ? NOT_YET : status;
}

/* Matters only where each kernel of a program has to be prepared. */
static uint64_t alignments_of(const struct launch *launch)
{
    uint64_t alignments = 0;
    if (launch_device(launch)->builds.prepares_variants)
        for (int slot = 0; slot < launch->step->n_slots; slot++)
            alignments = alignments * 67 + (uint64_t)launch->slots[slot].offset % 64;
    return alignments;
}

enum status launch_ask_fused(struct launch *launch, enum build_need need)
{
    uint64_t alignments = alignments_of(launch);
    if (memo_of(launch)->is_ready && memo_of(launch)->alignments == alignments)
        return OK;
    enum status status =
        launch_rehearse(launch, find_launcher(launch->step->kind)->run, &(struct rehearsal){need});
    struct step_memo *memo = memo_of(launch);
    memo->is_ready = true;
    memo->alignments = alignments;
    if (status != OK)
        forget_memo(memo); /* it may hold a program that will fail to build */
    return status;
}

void *launch_memo(struct launch *launch, size_t size_bytes)
{
    struct step_memo *memo = memo_of(launch);
    if (memo->data && memo->size_bytes == size_bytes)
        return memo->data;
    free(memo->data);
    *memo = (struct step_memo){launch->step->id, size_bytes, calloc(1, size_bytes)};
    if (!memo->data)
        (void)FAIL_MEMORY(launch->err);
    return memo->data;
}

void memos_forget(struct opencl *cl)
{
    for (struct step_memo *memo = cl->memos; memo < cl->memos + MEMO_SLOTS; memo++)
        forget_memo(memo);
}

enum status launch_program(struct launch *launch, const struct program_recipe *recipe,
                           struct compiled_program **program)
{
    struct rehearsal *rehearsal = launch->rehearsal;
    if (rehearsal && rehearsal->was_cut_short)
        return NOT_YET;
    struct opencl *cl = launch_device(launch);
    uint64_t n_added = cl->programs.n_added;
    enum status status = programs_get(cl, recipe, false, rehearsal ? rehearsal->need : NEED_NOW,
                                      program, launch->err);
    if (rehearsal && rehearsal->deadline_ns && cl->programs.n_added > n_added)
        rehearsal->was_cut_short |= now_ns() > rehearsal->deadline_ns;
    if (status != NOT_YET || !rehearsal)
        return status;
    rehearsal->n_missing++;
    return OK;
}

static enum status count_scratch(struct launch *launch, uint64_t size_bytes)
{
    struct scratch_list *list = launch->rehearsal->scratch;
    launch->rehearsal->scratch_bytes += size_bytes;
    if (list && list->count == MAX_SCRATCH_PIECES)
        return general_decline(launch);
    if (list)
        list->pieces[list->count++].size_bytes = size_bytes;
    return OK;
}

enum status launch_scratch(struct launch *launch, uint64_t size_bytes, cl_mem *memory)
{
    if (launch->rehearsal) {
        *memory = NULL;
        return count_scratch(launch, size_bytes);
    }
    struct launch_state *state = state_of(launch);
    if (state->held) {
        if (state->n_used == state->held->count ||
            state->held->pieces[state->n_used].size_bytes < size_bytes)
            return FAIL(launch->err, E_INTERNAL, "a step takes scratch that it did not rehearse");
        *memory = state->held->pieces[state->n_used++].memory;
        return OK;
    }
    void *scratch;
    TRY(step_run_scratch(state->run, size_bytes, &scratch, launch->err));
    *memory = scratch;
    small_reads_precede(launch_device(launch), scratch);
    return OK;
}

enum status launch_fill(struct launch *launch, cl_mem memory, uint64_t offset_bytes,
                        uint64_t size_bytes, uint8_t byte)
{
    if (size_bytes == 0 || launch->rehearsal)
        return OK;
    struct launch_state *state = state_of(launch);
    const uint8_t pattern[] = {byte, byte, byte, byte};
    size_t pattern_bytes = (offset_bytes | size_bytes) % sizeof pattern == 0 ? sizeof pattern : 1;
    cl_event *event = next_event(state);
    cl_int code = clEnqueueFillBuffer(state->queue, memory, pattern, pattern_bytes, offset_bytes,
                                      size_bytes, 0, NULL, event);
    return check_enqueued(state, code, event, "fill memory");
}

struct kernel_call kernel_call_begin(struct launch *launch, struct compiled_program *program,
                                     const char *kernel_name)
{
    struct kernel_call call = {launch, program, kernel_name};
    if (launch->rehearsal && !program_is_built(program)) {
        call.max_group_size = launch->facts->max_group_size;
        return call;
    }
    call.status = programs_get_kernel(program, kernel_name, &call.kernel, launch->err);
    call.max_group_size = call.status == OK ? call.kernel->max_group_size : 1;
    return call;
}

void kernel_call_bytes(struct kernel_call *call, const void *value, size_t size_bytes)
{
    if (call->status != OK || call->launch->rehearsal)
        return;
    cl_int code = clSetKernelArg(call->kernel->object, call->n_args++, size_bytes, value);
    call->status = opencl_check(launch_device(call->launch), code, "take a kernel's argument",
                                call->launch->err);
}

void kernel_call_memory(struct kernel_call *call, cl_mem memory)
{
    kernel_call_bytes(call, &memory, sizeof memory);
}

void kernel_call_local(struct kernel_call *call, size_t size_bytes)
{
    kernel_call_bytes(call, NULL, MAX(size_bytes, 1));
}

void kernel_call_int(struct kernel_call *call, int32_t value)
{
    kernel_call_bytes(call, &value, sizeof value);
}

void kernel_call_long(struct kernel_call *call, int64_t value)
{
    kernel_call_bytes(call, &value, sizeof value);
}

void kernel_call_scalar(struct kernel_call *call, enum type type, union scalar value)
{
    uint64_t element;
    scalar_store(type, &element, value);
    kernel_call_bytes(call, &element, type_size(type));
}

enum status kernel_call_enqueue(struct kernel_call *call, size_t n_groups, size_t group_size)
{
    size_t n_items = n_groups * group_size;
    return kernel_call_enqueue_grid(call, 1, &n_items, &group_size);
}

enum status kernel_call_enqueue_grid(struct kernel_call *call, int rank, const size_t *items,
                                     const size_t *group)
{
    TRY(call->status);
    size_t group_size = 1;
    for (int axis = 0; axis < rank; axis++) {
        if (items[axis] == 0)
            return OK;
        group_size *= group ? group[axis] : 1;
    }
    struct launch_state *state = state_of(call->launch);
    if (group_size > state->cl->facts.max_group_size)
        return FAIL(call->launch->err, E_UNSUPPORTED,
                    "%s allows %zu items in a work-group, and this kernel has %zu",
                    state->cl->backend.info.name, state->cl->facts.max_group_size, group_size);
    struct rehearsal *rehearsal = call->launch->rehearsal;
    if (rehearsal) {
        const struct kernel_variant variant = variant_of(call->kernel_name, rank, items, group);
        rehearsal->n_missing += !builds_ask_variant(call->program, &variant, rehearsal->need);
        return OK;
    }
    cl_event *event = next_event(state);
    cl_int code = clEnqueueNDRangeKernel(state->queue, call->kernel->object, (cl_uint)rank, NULL,
                                         items, group, 0, NULL, event);
    state->run->kernel_launches += code == CL_SUCCESS;
    return check_enqueued(state, code, event, "launch a kernel");
}
