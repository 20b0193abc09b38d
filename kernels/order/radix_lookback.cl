/* How a pass does without count_digits, as in Adinets and Merrill's Onesweep. The first pass has
 * counted every later digit of the whole row. A tile then posts its own count of each digit, adds
 * up what the tiles before it have posted, and posts that running sum in place of its count. A tile
 * that meets a running sum looks no further.
 *
 * Tiles are handed out by a counter and wait only for earlier ones, as in scan/lookback.cl.
 *
 * Part of radix.cl, which explains the algorithm and lists what it requires. */
#ifndef ORDER_RADIX_LOOKBACK_CL
#define ORDER_RADIX_LOOKBACK_CL

#include "order/radix_pass.cl"
#if PTX_CAPABILITY >= 70
#include "scan/wait_nvidia.cl"
#else
#include "scan/wait.cl"
#endif

/* The tiles whose posts an item asks for at once. */
#define POLLS 4

/* A post names its pass, so that those of the pass before need not be cleared. */
#define POST(count, pass, is_sum) ((ulong)(count) << 32 | (pass) << 1 | (is_sum))
#define PASS_OF(post) ((uint)(post) >> 1)

/* The whole work-group calls this, in the first pass too: PoCL miscompiles a barrier that only some
 * passes reach. */
INLINE index_t take_tile(struct radix_buffers buffers, int pass, local index_t *taken)
{
    if (ITEM == 0)
        *taken = pass > 0 ? atomic_inc(&buffers.needed[pass]) : get_group_id(0);
    BARRIER();
    return *taken;
}

/* `own` is a tile's post for one digit, and `tile` its number in its row. */
INLINE void post_count(global ulong *own, index_t tile, int pass, uint count)
{
    word_post(own, POST(count, pass, tile == 0));
}

/* Gives the keys with this digit in the row's tiles before this one. */
INLINE uint look_back(global ulong *own, index_t tile, int pass, uint count)
{
    uint before = 0;
    bool is_done = tile == 0;
    index_t back = 1;
    for (int polls = 0; !is_done; polls++) {
        if (polls == MOST_POLLS)
            give_up();
        ulong posts[POLLS];
        FOR_EACH (i, POLLS)
            posts[i] = word_poll(own - min(back + i, tile) * DIGITS);
        bool takes = true;
        FOR_EACH (i, POLLS) {
            takes &= !is_done & (PASS_OF(posts[i]) == pass);
            before += takes ? (uint)(posts[i] >> 32) : 0;
            is_done |= takes & (bool)(posts[i] & 1);
            back += takes;
        }
    }
    word_post(own, POST(before + count, pass, true));
    return before;
}

#endif
