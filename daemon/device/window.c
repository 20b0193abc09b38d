#include "device/window.h"

#include "device/spill.h"

enum {
    SCRATCH_SHARE = 64, /* one part in this many of the device */
    ALIGNMENT_BYTES = 256,
};

uint64_t device_step_room_bytes(const struct device *device)
{
    uint64_t limit_bytes = device_info(device)->limit_bytes;
    return limit_bytes - limit_bytes / SCRATCH_SHARE;
}

struct window window_of(const struct job_command *command, int index)
{
    const struct slot *slot = &command->run.step->slots[index];
    const struct command_operand *operand = &command->operands[index];
    uint64_t size = type_size(slot->type), mask = ALIGNMENT_BYTES - 1;
    uint64_t start = (uint64_t)(operand->offset + slot->reach_start) * size;
    uint64_t end = (start + (uint64_t)slot->reach_count * size + mask) & ~mask;
    start &= ~mask;
    return (struct window){start, MIN(end, operand->buffer->buffer.capacity_bytes) - start};
}

static bool is_first_use(const struct job_command *command, int index)
{
    for (int earlier = 0; earlier < index; earlier++)
        if (command->operands[earlier].buffer == command->operands[index].buffer)
            return false;
    return true;
}

/* The size of all the command's windows on a buffer, or that of the buffer if it needs no less. */
static uint64_t windowed_bytes(const struct job_command *command,
                               const struct device_buffer *buffer)
{
    uint64_t size_bytes = 0, whole_bytes = buffer->buffer.capacity_bytes;
    for (int index = 0; index < command->n_operands; index++) {
        if (command->operands[index].buffer != buffer)
            continue;
        if (command->run.step->slots[index].reach_count == 0)
            return whole_bytes;
        size_bytes += window_of(command, index).size_bytes;
    }
    return MIN(size_bytes, whole_bytes);
}

static void mark_windowed(struct job_command *command, const struct device_buffer *buffer)
{
    for (int index = 0; index < command->n_operands; index++)
        command->operands[index].is_windowed |= command->operands[index].buffer == buffer;
}

/* Windows buffers that are spilled, or with `spills` others, while the step takes more than
 * `room_bytes`. A small part of a spilled buffer always gets a window. Gives what it then takes. */
static uint64_t shrink(struct job_command *command, uint64_t total_bytes, uint64_t room_bytes,
                       bool spills)
{
    for (int index = 0; index < command->n_operands; index++) {
        struct device_buffer *buffer = command->operands[index].buffer;
        if (command->operands[index].is_windowed || !(spills ? !!buffer->block : !!buffer->spilled))
            continue;
        uint64_t whole_bytes = buffer->buffer.capacity_bytes;
        uint64_t part_bytes = windowed_bytes(command, buffer);
        bool is_wanted = total_bytes > room_bytes || (!spills && part_bytes <= whole_bytes / 2);
        if (is_wanted && part_bytes < whole_bytes && (!spills || spill_buffer(buffer))) {
            mark_windowed(command, buffer);
            total_bytes -= whole_bytes - part_bytes;
        }
    }
    return total_bytes;
}

void windows_choose(struct device *device, struct job_command *command)
{
    uint64_t room_bytes = device_step_room_bytes(device), total_bytes = 0;
    for (int index = 0; index < command->n_operands; index++) {
        command->operands[index].is_windowed = false;
        total_bytes += command->operands[index].buffer->buffer.capacity_bytes;
    }
    if (total_bytes <= room_bytes && device->spilled_bytes == 0)
        return;
    for (int index = 0; index < command->n_operands; index++)
        if (!is_first_use(command, index))
            total_bytes -= command->operands[index].buffer->buffer.capacity_bytes;
    shrink(command, shrink(command, total_bytes, room_bytes, false), room_bytes, true);
}
