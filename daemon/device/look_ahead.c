/* Steps before their turn: has the programs of a job's later steps built while it waits for those
 * of an earlier one, and tells which tier would run a step. */
#include "device/runtime.h"

enum {
    /* Programs that were built much earlier might be dropped before their turn. */
    MAX_COMMANDS_AHEAD = 256
};

static enum tier foresee(struct device *device, const struct job_command *command, bool asks)
{
    struct backend *backend = device->backend;
    struct step_run run = {command->run.step, command->run.slots, command->run.scalars};
    struct error refusal = {0};
    if (backend->ops->foresee && device_check_step(device, run.step, &refusal) == OK)
        backend->ops->foresee(backend, &run, asks);
    error_clear(&refusal);
    return run.tier;
}

void foresee_tier(struct device *device, const struct job_command *command)
{
    *command->run.tier = foresee(device, command, false);
}

bool look_ahead(struct job *job)
{
    struct job_command *command = job->n_ahead > 0 ? job->foreseen->next : job->next_command->next;
    if (!command || job->n_ahead == MAX_COMMANDS_AHEAD)
        return false;
    job->foreseen = command;
    job->n_ahead++;
    if (command->kind != COMMAND_RUN)
        return true;
    for (int slot = 0; slot < command->n_operands; slot++) {
        const struct command_operand *operand = &command->operands[slot];
        command->run.slots[slot] =
            (struct bound_slot){NULL, operand->offset, operand->buffer->buffer.capacity_bytes};
    }
    foresee(job->device, command, true);
    return true;
}
