/* WIDTH lines of CHANNELS points, either as they lie in memory or as a vector for each channel.
 * Every place is a constant once the loops are unrolled, so these are shuffles of registers. */

/* As which a T moves in one piece. */
#define WHOLE PASTE(WHOLE_OF_, T_BYTES)
#define WHOLE_OF_8 uint2
#define WHOLE_OF_16 uint4

INLINE T TYPED(channel_of)(const T lines[CHANNELS], int channel)
{
    int places[WIDTH];
    EACH_LANE (WIDTH)
        places[lane] = lane * CHANNELS + channel;
    return TYPED(shuffled)(lines, places);
}

INLINE T TYPED(lines_of)(const T channels[CHANNELS], int number)
{
    int places[WIDTH];
    EACH_LANE (WIDTH) {
        const int place = number * WIDTH + lane;
        places[lane] = place % CHANNELS * WIDTH + place / CHANNELS;
    }
    return TYPED(shuffled)(channels, places);
}

/* Each item has CHANNELS vectors that follow one another. They pass through local memory, so that
 * neighbouring items write neighbouring vectors. `count` is the whole work-group's. */
INLINE void TYPED(write_channels)(global ELEMENT *to, const T channels[CHANNELS], int count,
                                  local uint4 *board)
{
    local WHOLE *vectors = (local WHOLE *)board;
    EACH_CHANNEL
        vectors[ITEM * CHANNELS + channel] = PASTE(as_, WHOLE)(TYPED(lines_of)(channels, channel));
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); /* others read what an item may update */
    EACH_CHANNEL {
        const int vector = ITEM + channel * GROUP;
        if (vector < count)
            TYPED(write)(to + vector * WIDTH, PASTE(as_, T)(vectors[vector]));
    }
    BARRIER();
}
