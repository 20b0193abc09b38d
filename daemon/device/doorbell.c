#include "device/doorbell.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    QUIET,
    RUNG,
    ASLEEP,
};

void doorbell_ring(struct doorbell *bell)
{
    if (atomic_exchange(&bell->state, RUNG) == ASLEEP)
        syscall(SYS_futex, &bell->state, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

bool doorbell_answer(struct doorbell *bell)
{
    return atomic_load(&bell->state) == RUNG && atomic_exchange(&bell->state, QUIET) == RUNG;
}

void doorbell_wait(struct doorbell *bell, uint64_t deadline_ns)
{
    uint32_t state = QUIET;
    if (!atomic_compare_exchange_strong(&bell->state, &state, ASLEEP))
        return;
    struct timespec deadline = {(time_t)(deadline_ns / 1000000000),
                                (long)(deadline_ns % 1000000000)};
    syscall(SYS_futex, &bell->state, FUTEX_WAIT_BITSET_PRIVATE, ASLEEP,
            deadline_ns == NEVER ? NULL : &deadline, NULL, FUTEX_BITSET_MATCH_ANY);
    state = ASLEEP;
    atomic_compare_exchange_strong(&bell->state, &state, QUIET);
}
