/* One input's part of a tile in local memory.
 *
 * The tile is column-major, and a column is `height` long. WIDTH columns make a block, and an item
 * reads one line of a block as a vector. A word of padding after each block avoids bank conflicts
 * between neighbouring items.
 *
 * Template parameters: T, a vector of WIDTH lanes of ELEMENT, and its size T_BYTES. */
#include "common/preamble.cl"
#include "map/tile_size.cl"

#if !defined(T) || !defined(ELEMENT) || !defined(WIDTH) || !defined(T_BYTES)
#error "define T, ELEMENT, WIDTH and T_BYTES first"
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
