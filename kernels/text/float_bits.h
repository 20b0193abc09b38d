/* What reading and writing floats share. Both work on bits, so they need no f64 of the device. */
#ifndef TEXT_FLOAT_BITS_H
#define TEXT_FLOAT_BITS_H

#include "kernels/text/settings.h"
#include "kernels/text/wide.h"

struct float_layout {
    int fraction_bits;
    int least_exponent; /* of two, for the lowest bit of the least float */
    ulong infinity, sign;
};

INLINE struct float_layout float_layout_of(int size_bytes)
{
    if (size_bytes == 4)
        return (struct float_layout){23, -149, 0xffUL << 23, 1UL << 31};
    return (struct float_layout){52, -1074, 0x7ffUL << 52, 1UL << 63};
}

/* The first 128 bits of 10^exponent, rounded up. */
INLINE struct wide power_bits(GLOBAL const int *table, int exponent)
{
    return wide_at(table, exponent - LEAST_POWER_OF_TEN);
}

/* The floor of log2(10^exponent). */
INLINE int power_log2(int exponent)
{
    return exponent * 1741647 >> 19;
}

#endif
