/* An entry is a key's code with its position in the row. No two entries of a row are equal, so any
 * way of sorting them is stable. NO_ENTRY comes after them all.
 *
 * Requires from "generated.h": GROUP, the items of a work-group, and PACKED_ENTRIES, whether a code
 * and a position fit 32 bits each. */
#ifndef ORDER_ENTRIES_CL
#define ORDER_ENTRIES_CL

#include "generated.h"

#if !defined(GROUP) || !defined(PACKED_ENTRIES)
#error "define GROUP and PACKED_ENTRIES first"
#endif

#if PACKED_ENTRIES
typedef ulong entry;
#define ENTRY(code, position) upsample((uint)(code), (uint)(position))
#define POSITION_OF(e) ((index_t)(e))
#define PRECEDES(a, b) ((a) < (b))
#else
typedef ulong2 entry;
#define ENTRY(code, position) ((ulong2)((ulong)(code), (ulong)(position)))
#define POSITION_OF(e) ((index_t)(e).y)
#define PRECEDES(a, b) ((a).x < (b).x | ((a).x == (b).x & (a).y < (b).y))
#endif

#define NO_ENTRY ((entry)(ULONG_MAX))

/* Sorts `runs` neighbouring runs of `length` entries, with Batcher's bitonic network in the form in
 * which every exchange puts the lesser first. Those past a run's end can then simply be left out.
 * The whole work-group calls it, after a barrier, and need not have another after it. */
INLINE void entries_sort(local entry *entries, int runs, int length)
{
    const int pairs_log2 = 31 - clz(max(length - 1, 1));
    for (int size = 2; size < 2 * length; size *= 2) {
        for (int gap = size / 2; gap > 0; gap /= 2) {
            const int mirror = 2 * gap == size ? size - 1 : gap;
            for (int number = ITEM; number < runs << pairs_log2; number += GROUP) {
                local entry *run = entries + (number >> pairs_log2) * length;
                const int pair = number & ((1 << pairs_log2) - 1);
                const int low = 2 * pair - (pair & (gap - 1)), high = low ^ mirror;
                if (high < length) {
                    const entry a = run[low], b = run[high];
                    const bool swaps = PRECEDES(b, a);
                    run[low] = swaps ? b : a;
                    run[high] = swaps ? a : b;
                }
            }
            BARRIER();
        }
    }
}

#endif
