/* Windows. A step that reads only part of a spilled buffer gets a copy of that part, which lasts
 * for the one step, and the buffer stays on the host. Where a step's buffers do not fit the device
 * together, those that it reads in part are spilled for it. */
#pragma once

#include "device/device.h"

struct job_command;

/* How much the arrays of one step may take. That leaves a little for its scratch memory. */
uint64_t device_step_room_bytes(const struct device *device);

/* The rest is for the device's thread. */

/* A range of a buffer. */
struct window {
    uint64_t start_bytes, size_bytes;
};

/* Sets `is_windowed` in the operands of a command that runs a step. */
void windows_choose(struct device *device, struct job_command *command);
/* Of an operand that is windowed. It is aligned, so the step may use the kernel that it usually
 * does. */
struct window window_of(const struct job_command *command, int index);
