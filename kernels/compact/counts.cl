/* How many points each unit of a batch keeps, packed in one ulong so that the work-group scans
 * all the counts at once.
 *
 * Requires GROUP and BATCH. */
#ifndef COMPACT_COUNTS_CL
#define COMPACT_COUNTS_CL

#include "common/preamble.cl"

#if !defined(GROUP) || !defined(BATCH)
#error "define GROUP and BATCH first"
#endif

#define COUNT_BITS 16
#define COUNT_OF(counts, i) ((int)(ushort)((counts) >> COUNT_BITS * (i)))

#if BATCH * COUNT_BITS > 64
#error "the counts of a batch must fit one ulong"
#endif

INLINE ulong ulong_join(ulong a, ulong b)
{
    return a + b;
}

#define T ulong
#include "common/lane_join.cl"

#define T ulong
#define SCAN_ITEMS GROUP
#include "common/group_scan.cl"

#endif
