/* Copies from global to local memory that pass through no register, from compute capability 8.0.
 * A work-item's copies form groups, which finish in order. */
#ifndef COMMON_ASYNC_COPY_NVIDIA_CL
#define COMMON_ASYNC_COPY_NVIDIA_CL

#include "generated.h"

/* Starts to copy 16 aligned bytes; or, unless `is_read`, to write zeros and leave `from` alone. */
INLINE void async_copy_vector(local void *to, global const void *from, bool is_read)
{
    __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                     :
                     : "r"((uint)(size_t)to), "l"((ulong)from), "r"(is_read ? 16 : 0)
                     : "memory");
}

/* The same for a constant 4 or 8 bytes. */
#define ASYNC_COPY_BYTES(to, from, bytes, is_read)                              \
    __asm__ volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;"            \
                     :                                                          \
                     : "r"((uint)(size_t)(to)), "l"((ulong)(from)), "n"(bytes), \
                       "r"((is_read) ? (bytes) : 0)                             \
                     : "memory")

INLINE void async_copy_word(local void *to, global const void *from)
{
    __asm__ volatile("cp.async.ca.shared.global [%0], [%1], 4;"
                     :
                     : "r"((uint)(size_t)to), "l"((ulong)from)
                     : "memory");
}

/* Ends a group, which may be empty. */
INLINE void async_copy_commit(void)
{
    __asm__ volatile("cp.async.commit_group;" : : : "memory");
}

/* Waits for all but this work-item's latest groups, whose number is a constant. A barrier then
 * shows the copies to the others. */
#define ASYNC_COPY_WAIT(latest) \
    __asm__ volatile("cp.async.wait_group %0;" : : "n"(latest) : "memory")

#endif
