/* One input's part of a tile in local memory.
 *
 * It holds column after column, each `height` long. WIDTH columns make a block, from which an
 * item takes one vector across. A spare word after each block puts neighbouring items in
 * different banks.
 *
 * Template parameters: T, a vector of WIDTH lanes of ELEMENT, and its size T_BYTES. Requires
 * VECTOR_WIDTH and TILE_VECTORS. */
#include "common/preamble.cl"

#if !defined(T) || !defined(ELEMENT) || !defined(WIDTH) || !defined(T_BYTES)
#error "define T, ELEMENT, WIDTH and T_BYTES first"
#endif

#ifndef TILE_ROOM
/* In elements: the padding after a block, and a whole tile. */
#define TILE_GAP(element) ((3 + (int)sizeof(element)) / (int)sizeof(element))
#define TILE_ROOM(element) (TILE_VECTORS * VECTOR_WIDTH + TILE_VECTORS / 2 * TILE_GAP(element))
#endif

INLINE void TYPED(tile_put)(local ELEMENT *tile, int vector, int block, T value)
{
    local ELEMENT *to = tile + vector * WIDTH + block * TILE_GAP(ELEMENT);
#if T_BYTES == 16
    vstore4(as_uint4(value), 0, (local uint *)to);
#elif T_BYTES == 8
    vstore2(as_uint2(value), 0, (local uint *)to);
#elif T_BYTES == 4
    *(local uint *)to = as_uint(value);
#else
    VEC(vstore)(value, 0, to);
#endif
}

INLINE local const ELEMENT *TYPED(tile_place)(local const ELEMENT *tile, int height, int down,
                                              int across)
{
    return tile + (across * height + down + (int)((uint)across / WIDTH) * TILE_GAP(ELEMENT));
}

INLINE T TYPED(tile_vector)(local const ELEMENT *tile, int height, int down, int across)
{
    local const ELEMENT *first = TYPED(tile_place)(tile, height, down, across);
    local const ELEMENT *past_gap = first + TILE_GAP(ELEMENT);
    const int before_gap = WIDTH - (uint)across % WIDTH;
    T value;
    FOR_EACH (lane, WIDTH)
        LANE(ELEMENT, value, lane) = (lane < before_gap ? first : past_gap)[lane * height];
    return value;
}

#undef T
#undef ELEMENT
#undef WIDTH
#undef T_BYTES
