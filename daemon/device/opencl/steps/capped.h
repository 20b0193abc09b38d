/* What the kernels that kernels/common/capped.cl declares may count on: registers, local memory,
 * and work-groups that wait for each other. */
#pragma once

#include "device/opencl/codegen/source.h"

enum {
    NVIDIA_GROUP_REGISTERS = 65536,
    NVIDIA_REGISTER_STEP = 8, /* an item's are allotted in multiples of this */
    DRIVER_LOCAL_BYTES = 256, /* left for what a driver adds */
};

/* A program's options for at most `registers` for each item, or fewer if a work-group of
 * `group_size` could not start with those. Other vendors have no such option. */
static inline struct snippet capped_options(const struct opencl_facts *facts, int registers,
                                            int group_size)
{
    if (facts->vendor != VENDOR_NVIDIA)
        return (struct snippet){""};
    int most = NVIDIA_GROUP_REGISTERS / group_size;
    return snippet("-cl-nv-maxrregcount=%d", MIN(registers, most - most % NVIDIA_REGISTER_STEP));
}

/* What a work-group of a radix pass or a scan may declare. */
static inline int64_t capped_local_bytes(const struct opencl_facts *facts,
                                         const struct tuning *tuning)
{
    int64_t tuned_bytes = tuning->order_local_bytes;
    return (tuned_bytes ? tuned_bytes : (int64_t)facts->local_memory_bytes) - DRIVER_LOCAL_BYTES;
}

/* Whether a work-group that has started goes on running while others spin. OpenCL does not promise
 * it; NVIDIA does from Volta on, and the operating system does for a CPU's threads,
 * which is how the method is tested without a GPU. */
static inline bool groups_can_wait(const struct opencl_facts *facts)
{
    if (!facts->has_int64_atomics) /* which carry the totals */
        return false;
    return facts->vendor == VENDOR_NVIDIA ? facts->compute_capability >= 70 : !facts->is_gpu;
}
