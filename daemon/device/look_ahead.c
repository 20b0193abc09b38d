/* Has the programs of a job's later steps built while it waits for those of an earlier one. */
#include "device/runtime.h"

enum {
    /* Programs that were built much earlier might be dropped before their turn. */
    MAX_COMMANDS_AHEAD = 256
};

bool look_ahead(struct job *job)
{
    struct backend *backend = job->device->backend;
    struct job_command *command = job->n_ahead > 0 ? job->foreseen->next : job->next_command->next;
    if (!command || job->n_ahead == MAX_COMMANDS_AHEAD || !backend->ops->foresee)
        return false;
    job->foreseen = command;
    job->n_ahead++;
    struct error refusal = {0};
    if (command->kind == COMMAND_RUN &&
        device_check_step(job->device, command->run.step, &refusal) == OK) {
        for (int slot = 0; slot < command->n_operands; slot++) {
            const struct command_operand *operand = &command->operands[slot];
            command->run.slots[slot] =
                (struct bound_slot){NULL, operand->offset, operand->buffer->buffer.capacity_bytes};
        }
        struct step_run run = {command->run.step, command->run.slots, command->run.scalars};
        backend->ops->foresee(backend, &run, true);
    }
    error_clear(&refusal);
    return true;
}
