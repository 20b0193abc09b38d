/* A step's sizes are normally one kernel argument. Where they are too many for that, this kernel
 * copies them into a buffer, a chunk at a time. */
#ifndef COMMON_PUT_WORDS_CL
#define COMMON_PUT_WORDS_CL

#include "common/shapes.h"

kernel void put_words(global ulong *sizes, struct sizes_chunk chunk)
{
    for (int i = 0; i < chunk.count; i++)
        sizes[chunk.first + i] = chunk.words[i];
}

#endif
