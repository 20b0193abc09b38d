/* A backend whose fences pass, whose steps compile and whose memory pins only when a test says so.
 * Its steps compute nothing. */
#pragma once

#include "device/backend.h"

/* The meaning of a step's params. */
enum {
    PARAM_TAG,           /* a letter for the log */
    PARAM_SCRATCH_BYTES, /* to take */
    PARAM_NEEDS_COMPILE, /* waits for `is_compiled` */
    PARAM_CHECK_WORD,    /* lowers the status word, unless it is 0 */
};

extern struct gate {
    _Atomic bool is_shut[QUEUE_COUNT], is_compiled, is_pinning_slow, has_faulted;
    _Atomic uint64_t capacity_bytes, allocated_bytes;
    _Atomic int n_allocations, n_fences, n_writes[QUEUE_COUNT], n_pins;
    _Atomic int n_steps;
    char log[4096]; /* the tags of the steps, in order */
} gate;

/* Resets `gate`. */
struct backend *gated_backend(void);
/* Call after changing `gate`. */
void gate_changed(void);
