/* The counts of a batch's units, packed in one word so that the lanes scan them all at once. */

#if SERIAL
#define FEW_AT_ONCE
#else
#define FEW_AT_ONCE _Pragma("unroll 4") /* more only adds branches for the remainder */
#endif
#define COUNT_BITS 16
#define COUNT_OF(counts, i) ((int)(ushort)((counts) >> COUNT_BITS * (i)))

INLINE ulong ulong_join(ulong a, ulong b)
{
    return a + b;
}
