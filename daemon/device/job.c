/* Clients, and the building of jobs, on the loop thread. A command that cannot be added fails its
 * whole job, which is still submitted and finishes in its turn. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/hash.h"
#include "device/runtime.h"

struct client_queue *client_queue_new(struct device_set *set)
{
    struct client_queue *client =
        calloc(1, sizeof *client + (size_t)set->count * sizeof client->device_queues[0]);
    if (client)
        client->set = set;
    return client;
}

void client_queue_cancel(struct client_queue *client)
{
    client->cancelled = true;
    for (int index = 0; index < client->set->count; index++)
        doorbell_ring(&client->set->devices[index]->doorbell);
}

void client_queue_free(struct client_queue *client)
{
    free(client);
}

struct job *job_new(struct device *device, struct client_queue *client)
{
    struct job *job = calloc_small(sizeof *job);
    if (!job)
        return NULL;
    job->device = device;
    job->client = client;
    job->result.status_word = CHECK_CLEAN;
    return job;
}

/* With room for `n_operands`, and `extra_bytes` after them. NULL when out of host memory. */
static struct job_command *add_command(struct job *job, enum command_kind kind, int n_operands,
                                       size_t extra_bytes)
{
    struct job_command *command = calloc_small(
        sizeof *command + (size_t)n_operands * sizeof(struct command_operand) + extra_bytes);
    if (!command) {
        (void)FAIL_MEMORY(&job->result.error);
        return NULL;
    }
    command->kind = kind;
    DL_APPEND(job->commands, command);
    return command;
}

static void add_operand(struct job *job, struct job_command *command, struct buffer *buffer,
                        int64_t offset, enum slot_use use)
{
    if (buffer->device == job->device)
        command->operands[command->n_operands++] =
            (struct command_operand){buffer_hold(buffer), offset, use};
    else
        error_set(&job->result.error, E_DEVICE, "a job on %s cannot use memory of %s",
                  device_info(job->device)->name, device_info(buffer->device)->name);
}

void job_run(struct job *job, const struct step *step, const struct binding *bindings,
             const union scalar *scalars, struct step_timing *timing)
{
    if (timing)
        *timing = (struct step_timing){0};
    size_t slots_bytes = (size_t)step->n_slots * sizeof(struct bound_slot);
    size_t scalars_bytes = (size_t)step->n_scalars * sizeof *scalars;
    struct job_command *command =
        add_command(job, COMMAND_RUN, step->n_slots, slots_bytes + scalars_bytes);
    if (!command)
        return;
    for (int slot = 0; slot < step->n_slots; slot++)
        add_operand(job, command, bindings[slot].buffer, bindings[slot].offset,
                    step->slots[slot].use);
    command->run.step = step;
    command->run.timing = timing;
    command->run.slots = (void *)(command->operands + step->n_slots);
    if (scalars_bytes > 0)
        command->run.scalars = memcpy(command->run.slots + step->n_slots, scalars, scalars_bytes);
    job->has_checks |= step->has_checks;
}

/* The step's offsets and scalars are all 0. */
void job_foresee(struct job *job, const struct step *step, enum tier *tier)
{
    size_t slots_bytes = (size_t)step->n_slots * sizeof(struct bound_slot);
    struct job_command *command = add_command(
        job, COMMAND_FORESEE, 0, slots_bytes + (size_t)step->n_scalars * sizeof(union scalar));
    if (!command)
        return;
    command->run.step = step;
    command->run.slots = (void *)command->operands;
    command->run.scalars = (void *)(command->run.slots + step->n_slots);
    command->run.tier = tier;
}

/* The caller fills in the host's side. */
static struct job_command *add_transfer(struct job *job, enum command_kind kind,
                                        struct buffer *buffer, uint64_t offset_bytes,
                                        size_t size_bytes, size_t extra_bytes)
{
    if (offset_bytes > buffer->capacity_bytes || size_bytes > buffer->capacity_bytes - offset_bytes)
        error_set(&job->result.error, E_RANGE,
                  "%zu bytes at offset %" PRIu64 " do not fit a %" PRIu64 "-byte buffer",
                  size_bytes, offset_bytes, buffer->capacity_bytes);
    struct job_command *command = add_command(job, kind, 1, extra_bytes);
    if (!command)
        return NULL;
    add_operand(job, command, buffer, (int64_t)offset_bytes,
                kind == COMMAND_WRITE ? SLOT_WRITE : SLOT_READ);
    command->transfer.size_bytes = size_bytes;
    return command;
}

static void set_host_side(struct job_command *command, void *host, struct host_region *region)
{
    if (!command)
        return;
    command->transfer.host = host;
    command->transfer.region = region ? host_region_ref(region) : NULL;
}

void job_write(struct job *job, struct buffer *to, uint64_t offset_bytes, const void *from,
               size_t size_bytes, struct host_region *region)
{
    set_host_side(add_transfer(job, COMMAND_WRITE, to, offset_bytes, size_bytes, 0), (void *)from,
                  region);
}

void job_read(struct job *job, struct buffer *from, uint64_t offset_bytes, void *to,
              size_t size_bytes, struct host_region *region)
{
    set_host_side(add_transfer(job, COMMAND_READ, from, offset_bytes, size_bytes, 0), to, region);
}

void job_write_copy(struct job *job, struct buffer *to, uint64_t offset_bytes, const void *from,
                    size_t size_bytes)
{
    struct job_command *command =
        add_transfer(job, COMMAND_WRITE, to, offset_bytes, size_bytes, size_bytes);
    if (command && size_bytes > 0)
        set_host_side(command, memcpy(command->operands + 1, from, size_bytes), NULL);
}

void job_build(struct job *job, struct user_program *program)
{
    if (user_program_check(program, &job->result.error) != OK)
        return;
    struct job_command *command = add_command(job, COMMAND_BUILD, 0, 0);
    if (command)
        command->program = user_program_ref(program);
}

void job_insist(struct job *job)
{
    job->insists = true;
}

void job_submit(struct job *job, void (*done)(void *context, const struct job_result *result),
                void *context)
{
    if (job->has_checks)
        add_command(job, COMMAND_READ_STATUS, 0, 0);
    job->next_command = job->commands;
    job->done = done;
    job->context = context;
    struct device *device = job->device;
    if (mailbox_post(&device->submitted, &job->item))
        doorbell_ring(&device->doorbell);
}

void job_cancel(struct job *job)
{
    job->cancelled = true;
    doorbell_ring(&job->device->doorbell);
}

bool job_awaits_compiler(const struct job *job)
{
    return job->awaits_compiler;
}

void job_complete(struct job *job)
{
    for (struct job_command *command = job->commands, *next; command; command = next) {
        next = command->next;
        if (command->kind == COMMAND_WRITE || command->kind == COMMAND_READ)
            host_region_free(command->transfer.region);
        else if (command->kind == COMMAND_BUILD)
            user_program_unref(command->program);
        free(command);
    }
    job->done(job->context, &job->result);
    error_clear(&job->result.error);
    free(job);
}
