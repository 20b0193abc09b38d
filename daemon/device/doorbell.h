/* Wakes one waiting thread. Ringing costs a system call only when that thread is asleep. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define NEVER UINT64_MAX

/* Starts zeroed. */
struct doorbell {
    _Atomic uint32_t state;
};

/* From any thread. */
void doorbell_ring(struct doorbell *bell);
/* Whether it was rung since the last answer. */
bool doorbell_answer(struct doorbell *bell);
/* Sleeps until it has been rung, or until `deadline_ns` on now_ns's clock. May return early. */
void doorbell_wait(struct doorbell *bell, uint64_t deadline_ns);
