/* wait.cl for NVIDIA's cards from Volta on, where a poll is a relaxed load from the L2 cache. */
#ifndef SCAN_WAIT_NVIDIA_CL
#define SCAN_WAIT_NVIDIA_CL

#include "common/preamble.cl"

#define MOST_POLLS (1 << 24) /* seconds, where a wait takes microseconds */

INLINE void word_post(global ulong *word, ulong value)
{
    __asm__ volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"((ulong)word), "l"(value)
                     : "memory");
}

INLINE ulong word_poll(global ulong *word)
{
    ulong value;
    __asm__ volatile("ld.relaxed.gpu.global.u64 %0, [%1];"
                     : "=l"(value)
                     : "l"((ulong)word)
                     : "memory");
    return value;
}

INLINE void give_up(void)
{
    __asm__ volatile("trap;");
}

#endif
