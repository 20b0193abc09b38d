/* Adds to a 64-bit integer with 32-bit atomics. The item whose addition wraps the low half carries
 * into the high one, so the sum is exact once all have finished. */
#ifndef COMMON_ADD_HALVES_CL
#define COMMON_ADD_HALVES_CL

#define ADD_HALVES(space, element, value)                               \
    do {                                                                \
        volatile space uint *halves = (volatile space uint *)(element); \
        const ulong addend = (value);                                   \
        const ulong before = atomic_add(halves, (uint)addend);          \
        const uint high = (before + addend) >> 32;                      \
        if (high)                                                       \
            atomic_add(halves + 1, high);                               \
    } while (0)

#endif
