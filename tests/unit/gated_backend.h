/* A backend whose fences pass, whose steps compile and whose memory pins only when a test says so.
 * Its steps compute nothing. */
#pragma once

#include "base/util.h"
#include "device/backend.h"

/* Every step that the backend is given is the `step` of one of these. */
struct gated_step {
    struct step step;
    char tag;               /* a letter for the log */
    uint64_t scratch_bytes; /* to take */
    bool needs_compile;     /* waits for `is_compiled` */
    uint64_t check_word;    /* lowers the status word, unless it is 0 */
};

#define GATED(pointer) CONTAINER_OF(pointer, struct gated_step, step)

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
