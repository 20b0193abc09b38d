/* An account of bytes with a limit, for any thread. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct quota {
    uint64_t limit_bytes; /* set before it is shared */
    _Atomic uint64_t used_bytes;
};

/* False, with nothing taken, if the account would pass its limit by more than `credit_bytes`. */
static inline bool quota_take(struct quota *quota, uint64_t size_bytes, uint64_t credit_bytes)
{
    uint64_t most = quota->limit_bytes + credit_bytes, used = quota->used_bytes;
    do {
        if (used > most || size_bytes > most - used)
            return false;
    } while (!atomic_compare_exchange_weak(&quota->used_bytes, &used, used + size_bytes));
    return true;
}

static inline void quota_refund(struct quota *quota, uint64_t size_bytes)
{
    quota->used_bytes -= size_bytes;
}
