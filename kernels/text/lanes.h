/* How a routine shares a string among work-items.
 *
 * A short string has one lane, and then these functions cost nothing. A long one has a whole
 * work-group. Each lane takes a contiguous share of the bytes, and they join what they found.
 * Every lane must reach each join, so only joined values may decide whether one is reached. */
#ifndef TEXT_LANES_H
#define TEXT_LANES_H

#ifdef IN_KERNEL
#include "common/preamble.cl"
#define GLOBAL global
#define LOCAL local
/* Even on a CPU, where the compiler can then drop unused operands and make shifts constant. */
#define ALWAYS_UNROLLED _Pragma("unroll")
/* For a loop that is seldom run or short, and has many copies, which would be slow to build. */
#define NEVER_UNROLLED _Pragma("unroll 1")
#define PARTLY_UNROLLED _Pragma("unroll 4")
#else
#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <sys/types.h>
#define GLOBAL
#define LOCAL
#define UNROLLED
#define ALWAYS_UNROLLED
#define NEVER_UNROLLED
#define PARTLY_UNROLLED
#define BARRIER()
#define INLINE static inline
typedef unsigned char uchar;
#endif

struct lanes {
    int lane, count;
    LOCAL long *scratch; /* one for each lane */
};

/* The positions from `from` up to `to`. */
struct range {
    int from, to;
};

INLINE int int_min(int a, int b)
{
    return a < b ? a : b;
}

INLINE int int_max(int a, int b)
{
    return a > b ? a : b;
}

INLINE long long_clamp(long x, long lowest, long highest)
{
    return x < lowest ? lowest : x > highest ? highest : x;
}

/* These two are of a word that is not 0. */
INLINE int highest_bit(ulong word)
{
#ifdef IN_KERNEL
    return 63 - (int)clz(word);
#else
    return 63 - __builtin_clzl(word);
#endif
}

INLINE int lowest_bit(ulong word)
{
    return highest_bit(word & (0 - word));
}

INLINE int count_bits(ulong word)
{
#ifdef IN_KERNEL
    return (int)popcount(word);
#else
    return __builtin_popcountl(word);
#endif
}

/* The high half of `first`, and above it the low half of `next`. Shifts would compile to an
 * instruction that Oclgrind lacks. */
INLINE ulong middle_word(ulong first, ulong next)
{
#ifdef IN_KERNEL
    return upsample((uint)next, (uint)(first >> 32));
#else
    return first >> 32 | next << 32;
#endif
}

INLINE struct lanes one_lane(void)
{
    return (struct lanes){0, 1, 0};
}

/* This lane's part of a range. It may be empty, and begins a multiple of 8 bytes after `from`. */
INLINE struct range lanes_share(struct lanes lanes, int from, int to)
{
    if (lanes.count == 1 || to <= from)
        return (struct range){from, to};
    const int each = ((to - from - 1) / (8 * lanes.count) + 1) * 8;
    const int start = from + int_min(lanes.lane * each, to - from);
    return (struct range){start, start + int_min(each, to - start)};
}

INLINE int lanes_min(struct lanes lanes, int value)
{
    if (lanes.count == 1)
        return value;
    lanes.scratch[lanes.lane] = value;
    BARRIER();
    PARTLY_UNROLLED
    for (int other = 0; other < lanes.count; other++)
        value = int_min(value, (int)lanes.scratch[other]);
    BARRIER();
    return value;
}

INLINE int lanes_max(struct lanes lanes, int value)
{
    return ~lanes_min(lanes, ~value);
}

/* Sums that wrap: of the earlier lanes' values, and of all. */
struct lane_sums {
    long before, total;
};

INLINE struct lane_sums lanes_scan(struct lanes lanes, long value)
{
    if (lanes.count == 1)
        return (struct lane_sums){0, value};
    lanes.scratch[lanes.lane] = value;
    BARRIER();
    ulong before = 0, total = 0;
    PARTLY_UNROLLED
    for (int other = 0; other < lanes.count; other++) {
        before = other == lanes.lane ? total : before;
        total += (ulong)lanes.scratch[other];
    }
    BARRIER();
    return (struct lane_sums){(long)before, (long)total};
}

#endif
