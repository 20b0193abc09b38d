/* The look-back of a one-pass scan: how a tile learns the sum of all tiles before it in its row.
 *
 * Each row has a tree in global memory. Its lowest level has the total of each tile. An entry of a
 * higher level has the total of a fan, which is FAN siblings of the level below, and is posted by
 * the last tile that they cover. The sum before a tile is then that of its earlier siblings at each
 * level. Merrill and Garland's decoupled look-back takes whichever sums are ready; here the order
 * of the additions is fixed, and no chain of waits is longer than the tree is high.
 *
 * Tiles are handed out by a counter, and a tile waits only for earlier ones. Those have therefore
 * started, and a device that keeps running every work-group that it has started makes progress. On
 * one that does not, a wait ends the kernel with a fault after MOST_POLLS.
 *
 * Requires PTX_CAPABILITY, and common/lane_join.cl for scalar_accumulators. */
#ifndef SCAN_LOOKBACK_CL
#define SCAN_LOOKBACK_CL

#include "rows/rows.cl"
#include "scan/shape.h"

#ifndef PTX_CAPABILITY
#error "define PTX_CAPABILITY first"
#endif

#if PTX_CAPABILITY >= 70
#include "scan/wait_nvidia.cl"
#else
#include "scan/wait.cl"
#endif

#define T scalar_accumulators
#define SCAN_ITEMS GROUP
#include "common/group_scan.cl"

#define FAN (1 << LOOKBACK_FAN_LOG2)
/* A tile reads single tiles' totals in its own fan, and in this many fans before that. */
#define NEAR_FANS 1
#define POSTED (1UL << 32)

/* An entry is one or more words. Each has 32 bits of a sum and the mark POSTED, so it needs no
 * fence. */
#define ENTRY_WORDS ((sizeof(scalar_accumulators) + 3) / 4)
#define ENTRY_SPACING (ENTRY_WORDS * LOOKBACK_SPREAD)

typedef union {
    scalar_accumulators whole;
    uint pieces[ENTRY_WORDS];
} lookback_sum;

/* The tree of one row. */
struct lookback {
    global ulong *words;
    index_t tiles;
};

struct scan_tile {
    point row;
    struct lookback lookback;
    index_t number; /* in its row */
};

INLINE struct lookback lookback_of_row(global ulong *words, index_t row, index_t tiles)
{
    return (struct lookback){words + LOOKBACK_START + 2L * row * tiles * ENTRY_SPACING, tiles};
}

/* Level 0 has room for `tiles` entries, and each of the others for half of the one below. */
INLINE global ulong *lookback_entry(struct lookback lookback, int level, index_t number)
{
    return lookback.words +
           (2 * (lookback.tiles - (lookback.tiles >> level)) + number) * ENTRY_SPACING;
}

INLINE void lookback_post(struct lookback lookback, int level, index_t number,
                          scalar_accumulators total)
{
    lookback_sum sum = {.pieces = {0}};
    sum.whole = total;
    for (int i = 0; i < ENTRY_WORDS && ITEM == 0; i++)
        word_post(lookback_entry(lookback, level, number) + i, POSTED | sum.pieces[i]);
}

/* Spins until an entry has been posted, and gives it. */
INLINE scalar_accumulators lookback_await(struct lookback lookback, int level, index_t number)
{
    lookback_sum sum;
    UNROLLED
    for (int i = 0; i < ENTRY_WORDS; i++) {
        global ulong *address = lookback_entry(lookback, level, number) + i;
        ulong word = word_poll(address);
        for (int polls = 0; word < POSTED; polls++) {
            if (polls == MOST_POLLS)
                give_up();
            word = word_poll(address);
        }
        sum.pieces[i] = word;
    }
    return sum.whole;
}

/* For each lane of a subgroup, one of the earlier siblings of the tile's entry at `level`. */
INLINE scalar_accumulators lookback_sibling(struct lookback lookback, int level, index_t tile,
                                            bool wanted)
{
    const index_t own = (long)tile >> min(level * LOOKBACK_FAN_LOG2, 63);
    const index_t sibling = own - own % FAN + ITEM % FAN;
    return wanted && sibling < own ? lookback_await(lookback, level, sibling)
                                   : scalar_accumulators_nothing();
}

/* Posts a tile's total, and that of each fan which it completes. Every item calls it. */
INLINE void lookback_enter(struct lookback lookback, index_t tile, scalar_accumulators total,
                           local scalar_accumulators *scratch)
{
    lookback_post(lookback, 0, tile, total);
    int level = 0;
    for (index_t own = tile; own % FAN == FAN - 1; own /= FAN) {
        scalar_accumulators siblings = lookback_sibling(lookback, level, tile, ITEM < FAN);
        scalar_accumulators_scan_subgroup(scalar_accumulators_nothing(), &siblings, scratch);
        total = scalar_accumulators_join(siblings, total);
        lookback_post(lookback, ++level, own / FAN, total);
    }
}

/* The sum of all tiles before this one. Every item calls it, and each subgroup reads one fan in
 * an iteration. The nearest tiles are read one by one, as their fans' totals are posted later. */
INLINE scalar_accumulators lookback_before(struct lookback lookback, index_t tile,
                                           local scalar_accumulators *scratch)
{
    const index_t far = max(tile / FAN - NEAR_FANS, (index_t)0) * FAN;
    scalar_accumulators before = scalar_accumulators_nothing();
    for (int fan = ITEM / FAN;; fan += GROUP / FAN) {
        const int level = max(fan - NEAR_FANS, 0);
        const index_t end = level == 0 ? tile : (long)far >> min(level * LOOKBACK_FAN_LOG2, 63);
        if (end == 0)
            break;
        const index_t number = (level == 0 ? far + fan * FAN : end - end % FAN) + ITEM % FAN;
        if (number < end)
            before = scalar_accumulators_join(before, lookback_await(lookback, level, number));
    }
    scalar_accumulators_scan_group(scalar_accumulators_nothing(), &before, scratch);
    return before;
}

#endif
