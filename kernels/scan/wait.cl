/* Words of global memory that one work-group posts while others poll them. */
#ifndef SCAN_WAIT_CL
#define SCAN_WAIT_CL

#include "common/preamble.cl"

#define MOST_POLLS (1 << 30) /* many seconds, as a CPU's thread may have to wait for a core */

INLINE void word_post(global ulong *word, ulong value)
{
    atom_xchg(word, value);
}

INLINE ulong word_poll(global ulong *word)
{
    return atom_add(word, 0);
}

/* Ends the kernel with a fault, so that the request fails and gives no wrong answer. It must seem
 * to return: PoCL 3.1 miscompiles a wait between barriers that ends in __builtin_trap(). */
INLINE void give_up(void)
{
    *(volatile global int *)0 = 0;
}

#endif
