/* Converts WIDTH lines of CHANNELS points between their interleaved order in memory and a vector
 * for each channel. Every index is a constant once the loops are unrolled, so these are shuffles of
 * registers.
 *
 * Template parameters: T, a vector of WIDTH lanes of ELEMENT, and its size T_BYTES. Requires
 * GROUP and CHANNELS, and memory.cl and shuffle.cl (or their variants) for the same T. */
#include "common/preamble.cl"

#if !defined(T) || !defined(ELEMENT) || !defined(WIDTH) || !defined(T_BYTES)
#error "define T, ELEMENT, WIDTH and T_BYTES first"
#endif
#if !defined(GROUP) || !defined(CHANNELS)
#error "define GROUP and CHANNELS first"
#endif

INLINE T TYPED(channel_of)(const T lines[CHANNELS], int channel)
{
    int places[WIDTH];
    FOR_EACH (lane, WIDTH)
        places[lane] = lane * CHANNELS + channel;
    return TYPED(shuffled)(lines, places);
}

INLINE T TYPED(lines_of)(const T channels[CHANNELS], int number)
{
    int places[WIDTH];
    FOR_EACH (lane, WIDTH) {
        const int place = number * WIDTH + lane;
        places[lane] = place % CHANNELS * WIDTH + place / CHANNELS;
    }
    return TYPED(shuffled)(channels, places);
}

/* A T as 32-bit words, in which form it moves through local memory in one instruction. */
#if T_BYTES == 16
typedef uint4 TYPED(words);
INLINE uint4 TYPED(as_words)(T value)
{
    return as_uint4(value);
}
#else
typedef uint2 TYPED(words);
INLINE uint2 TYPED(as_words)(T value)
{
    return as_uint2(value);
}
#endif

/* Each item has CHANNELS vectors that follow one another. They pass through local memory, so that
 * neighbouring items write neighbouring vectors. The work-group writes `count` vectors. */
INLINE void TYPED(write_channels)(global ELEMENT *to, const T channels[CHANNELS], int count,
                                  local uint4 *scratch)
{
    local TYPED(words) *vectors = (local TYPED(words) *)scratch;
    FOR_EACH (channel, CHANNELS)
        vectors[ITEM * CHANNELS + channel] = TYPED(as_words)(TYPED(lines_of)(channels, channel));
    /* The output may also be an input, so every item's loads must come before any item's stores. */
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    FOR_EACH (channel, CHANNELS) {
        const int vector = ITEM + channel * GROUP;
        if (vector < count)
            TYPED(write)(to + vector * WIDTH, PASTE(as_, T)(vectors[vector]));
    }
    BARRIER();
}

#undef T
#undef ELEMENT
#undef WIDTH
#undef T_BYTES
