/* Queues a job's commands, on the device's thread: picks each one's queue, gives its buffers
 * their memory and lets go of them afterwards.
 *
 * A client's commands stay in order because it uses one queue at a time, and waits for its work
 * there to pass before it changes to the other. */
#include <string.h>

#include "base/hash.h"
#include "device/spill.h"
#include "ops/step_traits.h"

enum {
    /* Smaller transfers take less time than a change of queue. */
    COPY_QUEUE_MIN_BYTES = 256 << 10,
    /* Smaller transfers do not repay pinning. */
    PIN_MIN_BYTES = (64 << 10) + 1,
    /* Transfers go in pieces, between which other clients get their turns. */
    PIECE_BYTES = 32 << 20,
    /* Rough rates, which need only tell microseconds from milliseconds. */
    TRANSFER_BYTES_PER_NS = 32,
    INSTRS_PER_UNIT_NS = 8,
    MODEST_COST_NS = INFLIGHT_BUDGET_NS / 8,
    /* How long a client waits for others to free memory before it fails. */
    STARVATION_LIMIT_NS = 2000000000,
    /* When a driver refuses what the limit allows: how often to spill that much and ask again. */
    SPILLS_PER_REFUSAL = 3,
};

/* One try at queueing a command. */
struct command_attempt {
    struct job *job;
    struct job_command *command;
    struct device *device;
    struct backend *backend;
    struct device_queue *device_queue;
    struct error *err;
    uint64_t n_wakes; /* the device's, from before the backend was asked */
    enum queue queue;
    uint64_t cost_ns; /* 0 until something may have been queued */
    struct step_run run;
    struct pool_block *scratch;
};

static uint64_t clamp_cost(double cost_ns)
{
    return (uint64_t)MAX(COST_MIN_NS, MIN(cost_ns, COST_MAX_NS));
}

static uint64_t step_cost_ns(const struct step *step, const struct device_info *info)
{
    const struct step_traits *traits = &step_traits[step->kind];
    if (traits->has_unknown_cost)
        return COST_MAX_NS;
    double instrs = traits->points_per_instr ? 1.0 / traits->points_per_instr : step->n_code + 1;
    for (int axis = 0; axis < step->rank; axis++)
        instrs *= (double)step->dims[axis];
    for (int index = 0; index < step->n_whole_arrays; index++)
        instrs += (double)step->slots[step->whole_arrays[index]].count;
    return clamp_cost(instrs / INSTRS_PER_UNIT_NS / MAX(info->compute_units, 1));
}

static bool is_transfer(const struct job_command *command)
{
    return command->kind == COMMAND_WRITE || command->kind == COMMAND_READ;
}

/* One modest kernel of a client with no other in flight does not: that is a small request. */
static bool adds_to_backlog(const struct command_attempt *attempt)
{
    const struct inflight *inflight = &attempt->device->inflight;
    if (attempt->command->kind != COMMAND_RUN || !inflight_has_backlog(inflight))
        return false;
    uint64_t cost_ns = step_cost_ns(attempt->command->run.step, &attempt->backend->info);
    bool is_first =
        inflight_has_passed(inflight, QUEUE_COMPUTE, attempt->device_queue->sizable_batch);
    return cost_ns > (is_first ? MODEST_COST_NS : COST_MIN_NS);
}

static enum status choose_queue(struct command_attempt *attempt)
{
    const struct inflight *inflight = &attempt->device->inflight;
    const struct device_queue *device_queue = attempt->device_queue;
    bool may_change = inflight_has_passed(inflight, device_queue->queue, device_queue->batch);
    if (!is_transfer(attempt->command))
        attempt->queue = QUEUE_COMPUTE;
    else if (attempt->command->transfer.size_bytes >= COPY_QUEUE_MIN_BYTES)
        attempt->queue = QUEUE_COPY;
    else
        attempt->queue = may_change ? QUEUE_COMPUTE : device_queue->queue;

    if (attempt->queue != device_queue->queue && !may_change)
        return NOT_YET;
    return inflight_has_room(inflight, attempt->queue) && !adds_to_backlog(attempt) ? OK : NOT_YET;
}

/* Clients take turns, so the temporaries of two jobs may not fit together where each job alone
 * would. A client therefore waits while another can still move; the last one stuck fails. */
static bool should_wait_for_memory(struct command_attempt *attempt, uint64_t size_bytes)
{
    struct device_queue *device_queue = attempt->device_queue;
    if (size_bytes > attempt->backend->info.limit_bytes)
        return false;
    if (!device_queue->starved_since_ns)
        device_queue->starved_since_ns = now_ns();
    if (now_ns() - device_queue->starved_since_ns > STARVATION_LIMIT_NS)
        return false;
    for (const struct device_queue *other = attempt->device->device_queues; other;
         other = other->next)
        if (!other->starved_since_ns)
            return true;
    return false;
}

/* Whether `size_bytes` more are within the limit, if need be after spilling. */
static bool make_room(struct device *device, uint64_t size_bytes)
{
    if (pool_shortfall(&device->pool, size_bytes) == 0)
        return true;
    buffers_collect_released(device);
    return spill_make_room(device, pool_shortfall(&device->pool, size_bytes));
}

/* Other processes may hold part of the device, so it can be full within the limit too. */
static enum status take_from_pool(struct command_attempt *attempt, uint64_t size_bytes,
                                  struct pool_block **block, struct error *err)
{
    struct device *device = attempt->device;
    int spills_left = make_room(device, size_bytes) ? SPILLS_PER_REFUSAL : 0;
    struct error cause = {0};
    while (pool_take(&device->pool, size_bytes, attempt->queue, block, &cause) == E_MEMORY &&
           spills_left-- > 0 && spill_make_room(device, MAX(size_bytes, 1)))
        error_clear(&cause);
    if (cause.status == E_MEMORY &&
        spill_is_full(device, pool_shortfall(&device->pool, size_bytes)))
        error_set(err, E_MEMORY, "%s; moving others to the host would pass the spill-limit of %s",
                  error_message(&cause), size_text(device->set->spill_quota.limit_bytes).text);
    enum status status = error_copy(err, &cause);
    error_clear(&cause);
    return status;
}

static enum status take_block(struct command_attempt *attempt, uint64_t size_bytes,
                              struct pool_block **block, struct error *err)
{
    buffers_collect_released(attempt->device);
    TRY(take_from_pool(attempt, size_bytes, block, err));
    /* The block's last user may still be running, and this command may queue nothing behind it. */
    struct device_queue *device_queue = attempt->device_queue;
    uint64_t own_batch = device_queue->queue == attempt->queue ? device_queue->batch : 0;
    device_queue->queue = attempt->queue;
    device_queue->batch = MAX(own_batch, (*block)->last_batch[attempt->queue]);
    return OK;
}

static enum status check_operands(const struct job_command *command, struct error *err)
{
    for (int index = 0; index < command->n_operands; index++) {
        const struct device_buffer *buffer = command->operands[index].buffer;
        TRY(error_copy(err, &buffer->failure));
        if (command->operands[index].use != SLOT_WRITE && !buffer->written &&
            buffer->buffer.capacity_bytes > 0)
            return FAIL(err, E_INTERNAL, "a job reads a buffer that nothing has written");
    }
    return OK;
}

/* Binds the slot to a copy in scratch memory. */
static enum status provide_window(struct command_attempt *attempt, int index, struct window window)
{
    const struct job_command *command = attempt->command;
    const struct command_operand *operand = &command->operands[index];
    struct pool_block *block;
    TRY(take_block(attempt, window.size_bytes, &block, attempt->err));
    LL_PREPEND(attempt->scratch, block);
    uint64_t n_before = window.start_bytes / type_size(command->run.step->slots[index].type);
    command->run.slots[index] =
        (struct bound_slot){block->memory, operand->offset - (int64_t)n_before, window.size_bytes};
    return spill_fill_window(operand->buffer, window, block, attempt->queue, attempt->err);
}

static enum status provide_memory(struct command_attempt *attempt)
{
    if (attempt->command->kind == COMMAND_RUN)
        windows_choose(attempt->device, attempt->command);
    spill_protect(attempt->device, attempt->command);
    for (int index = 0; index < attempt->command->n_operands; index++) {
        struct device_buffer *buffer = attempt->command->operands[index].buffer;
        if (buffer->block)
            continue;
        bool is_windowed = attempt->command->operands[index].is_windowed;
        struct window window = is_windowed ? window_of(attempt->command, index)
                                           : (struct window){0, buffer->buffer.capacity_bytes};
        uint64_t size_bytes = window.size_bytes;
        if (!make_room(attempt->device, size_bytes) && should_wait_for_memory(attempt, size_bytes))
            return NOT_YET;
        if (is_windowed) {
            TRY(provide_window(attempt, index, window));
            continue;
        }
        struct pool_block *block;
        TRY(take_block(attempt, size_bytes, &block, attempt->err));
        TRY(spill_give_block(buffer, block, attempt->queue, attempt->err));
    }
    attempt->device_queue->starved_since_ns = 0;
    return OK;
}

enum status step_run_scratch(struct step_run *run, uint64_t size_bytes, void **memory,
                             struct error *err)
{
    struct command_attempt *attempt = CONTAINER_OF(run, struct command_attempt, run);
    struct pool_block *block;
    TRY(take_block(attempt, size_bytes, &block, err));
    LL_PREPEND(attempt->scratch, block);
    *memory = block->memory;
    return OK;
}

bool step_run_has_room(struct step_run *run, uint64_t size_bytes)
{
    struct device *device = CONTAINER_OF(run, struct command_attempt, run)->device;
    buffers_collect_released(device);
    return pool_shortfall(&device->pool, size_bytes) == 0;
}

static enum status run_timed(struct command_attempt *attempt, struct step_timing *timing)
{
    struct step_run *run = &attempt->run;
    run->timed = true;
    run->start_ns = now_ns();
    TRY(attempt->backend->ops->run(attempt->backend, run, attempt->err));
    if (!attempt->backend->ops->fence_new)
        run->duration_ns = now_ns() - run->start_ns;
    *timing =
        (struct step_timing){run->start_ns, run->duration_ns, run->kernel_launches, run->tier};
    return OK;
}

static enum status queue_step(struct command_attempt *attempt)
{
    const struct job_command *command = attempt->command;
    struct step_run *run = &attempt->run;
    for (int slot = 0; slot < command->n_operands; slot++) {
        const struct command_operand *operand = &command->operands[slot];
        if (!operand->is_windowed)
            command->run.slots[slot] =
                (struct bound_slot){operand->buffer->block->memory, operand->offset,
                                    operand->buffer->buffer.capacity_bytes};
    }
    run->step = command->run.step;
    run->slots = command->run.slots;
    run->scalars = command->run.scalars;
    TRY(device_check_step(attempt->device, run->step, attempt->err));
    if (run->step->has_checks) {
        TRY(status_word_take(attempt->job));
        run->status_word = attempt->job->status_word->memory;
    }
    inflight_enter_launch(&attempt->device->inflight);
    enum status status = command->run.timing
                             ? run_timed(attempt, command->run.timing)
                             : attempt->backend->ops->run(attempt->backend, run, attempt->err);
    inflight_leave_launch(&attempt->device->inflight);
    attempt->device->kernel_launches += (uint64_t)run->kernel_launches;
    if (status == OK)
        atomic_fetch_add_explicit(&attempt->device->n_steps[run->tier], 1, memory_order_relaxed);
    if (status != NOT_YET)
        attempt->cost_ns = step_cost_ns(run->step, &attempt->backend->info);
    return status;
}

static enum status queue_piece(struct command_attempt *attempt)
{
    struct job_command *command = attempt->command;
    struct backend *backend = attempt->backend;
    size_t start = command->transfer.queued_bytes;
    size_t size_bytes = MIN(command->transfer.size_bytes - start, PIECE_BYTES);
    if (size_bytes == 0)
        return OK;
    if (command->transfer.region && size_bytes >= PIN_MIN_BYTES &&
        !host_region_is_ready(command->transfer.region, attempt->device))
        return NOT_YET;

    void *memory = command->operands[0].buffer->block->memory;
    uint64_t offset = (uint64_t)command->operands[0].offset + start;
    char *host = command->transfer.host + start;
    command->transfer.queued_bytes += size_bytes;
    attempt->cost_ns = clamp_cost((double)size_bytes / TRANSFER_BYTES_PER_NS);
    if (command->kind == COMMAND_WRITE)
        return backend->ops->write(backend, attempt->queue, memory, offset, host, size_bytes,
                                   attempt->err);
    return backend->ops->read(backend, attempt->queue, memory, offset, host, size_bytes,
                              attempt->err);
}

/* A download or a save of a spilled buffer needs no device memory, so it works however full that
 * is. */
static bool read_if_spilled(struct job_command *command)
{
    const char *spilled = command->kind == COMMAND_READ ? command->operands->buffer->spilled : NULL;
    if (!spilled)
        return false;
    size_t start = command->transfer.queued_bytes;
    memcpy(command->transfer.host + start, spilled + command->operands->offset + start,
           command->transfer.size_bytes - start);
    command->transfer.queued_bytes = command->transfer.size_bytes;
    return true;
}

static enum status queue_status_read(struct command_attempt *attempt)
{
    struct job *job = attempt->job;
    attempt->cost_ns = COST_MIN_NS;
    return attempt->backend->ops->read(attempt->backend, attempt->queue, job->status_word->memory,
                                       0, &job->result.status_word, sizeof job->result.status_word,
                                       attempt->err);
}

static enum status build(struct command_attempt *attempt)
{
    struct backend *backend = attempt->backend;
    if (!backend->ops->build)
        return FAIL(attempt->err, E_UNSUPPORTED,
                    "%s cannot compile OpenCL C: kernels need a GPU or CPU device",
                    backend->info.name);
    return backend->ops->build(backend, attempt->command->program, attempt->err);
}

/* Asking again may mean generating source, which other clients should not pay for at every turn. */
static enum status park_if_compiling(struct command_attempt *attempt, enum status status)
{
    if (status == NOT_YET)
        attempt->job->awaited_wake = attempt->n_wakes + 1;
    atomic_store_explicit(&attempt->job->awaits_compiler, status == NOT_YET, memory_order_relaxed);
    return status;
}

static bool is_cancelled(const struct job *job)
{
    return job->cancelled || (!job->started && !job->insists && job->client->cancelled);
}

static enum status queue_command(struct command_attempt *attempt)
{
    TRY(attempt->err->status);
    TRY(error_copy(attempt->err, &attempt->device->inflight.lost));
    if (is_cancelled(attempt->job))
        return FAIL(attempt->err, E_CANCELLED, "the request was cancelled");
    if (attempt->n_wakes < attempt->job->awaited_wake)
        return NOT_YET;
    if (attempt->command->kind == COMMAND_FORESEE) {
        foresee_tier(attempt->device, attempt->command);
        return OK;
    }
    if (attempt->command->kind == COMMAND_BUILD)
        return park_if_compiling(attempt, build(attempt));

    TRY(check_operands(attempt->command, attempt->err));
    if (read_if_spilled(attempt->command))
        return OK;
    TRY(choose_queue(attempt));
    TRY(provide_memory(attempt));
    if (is_transfer(attempt->command))
        return queue_piece(attempt);
    if (attempt->command->kind == COMMAND_READ_STATUS)
        return queue_status_read(attempt);
    return park_if_compiling(attempt, queue_step(attempt));
}

/* Notes the batch that the command went into on its client and on all the memory that it uses. */
static void record_batch(struct command_attempt *attempt)
{
    enum queue queue = attempt->queue;
    uint64_t batch = inflight_add(&attempt->device->inflight, queue, attempt->cost_ns);
    attempt->device_queue->queue = queue;
    attempt->device_queue->batch = batch;
    if (queue == QUEUE_COMPUTE && attempt->cost_ns > COST_MIN_NS)
        attempt->device_queue->sizable_batch = batch;
    for (int index = 0; index < attempt->command->n_operands; index++)
        if (!attempt->command->operands[index].is_windowed)
            attempt->command->operands[index].buffer->block->last_batch[queue] = batch;
    for (struct pool_block *block = attempt->scratch; block; block = block->next)
        block->last_batch[queue] = batch;
}

static void return_scratch(struct command_attempt *attempt)
{
    for (struct pool_block *block = attempt->scratch, *next; block; block = next) {
        next = block->next;
        pool_refund(&attempt->device->pool, block);
        pool_return(&attempt->device->pool, block);
    }
}

static void drop_operands(const struct job *job, const struct job_command *command)
{
    const struct error *err = &job->result.error;
    for (int index = 0; index < command->n_operands; index++) {
        struct device_buffer *buffer = command->operands[index].buffer;
        if (command->operands[index].use == SLOT_WRITE && !buffer->written)
            buffer->written = error_copy(&buffer->failure, err) == OK;
        if (command->operands[index].use == SLOT_UPDATE && job->insists)
            error_copy(&buffer->failure, err);
        buffer_drop(buffer);
    }
}

bool command_advance(struct job *job, uint64_t *cost_ns)
{
    struct job_command *command = job->next_command;
    struct command_attempt attempt = {
        .job = job,
        .command = command,
        .device = job->device,
        .backend = job->device->backend,
        .device_queue = job_device_queue(job),
        .err = &job->result.error,
        .n_wakes = job->device->n_wakes,
    };
    enum status status = queue_command(&attempt);
    if (attempt.cost_ns > 0)
        record_batch(&attempt);
    return_scratch(&attempt);
    if (status == NOT_YET && attempt.n_wakes < job->awaited_wake && look_ahead(job)) {
        *cost_ns += COST_MAX_NS; /* it may have written a source, so others go first */
        return true;
    }
    if (status == NOT_YET)
        return false;
    if (status == E_DEVICE_LOST)
        inflight_lose(&job->device->inflight, attempt.err);

    job->started = true;
    attempt.device_queue->starved_since_ns = 0;
    *cost_ns += command->kind == COMMAND_FORESEE ? COST_MAX_NS : attempt.cost_ns;
    if (status == OK && is_transfer(command) &&
        command->transfer.queued_bytes < command->transfer.size_bytes)
        return true;
    drop_operands(job, command);
    job->next_command = command->next;
    job->n_ahead -= job->n_ahead > 0;
    return true;
}
