/* map/tile.cl for a CPU, whose tile is a square of WIDTH vectors that it transposes by shuffles.
 *
 * Template parameters: T, a vector of WIDTH lanes of ELEMENT, and its size T_BYTES. */
#include "common/preamble.cl"
#include "map/tile_size.cl"

#if !defined(T) || !defined(ELEMENT) || !defined(WIDTH) || !defined(T_BYTES)
#error "define T, ELEMENT, WIDTH and T_BYTES first"
#endif

INLINE void TYPED(tile_put)(local ELEMENT *tile, int vector, int block, T value)
{
    ((local T *)tile)[vector] = value;
}

/* Each round unzips the even elements from the odd, which rotates the bits of their indices by one.
 * After log2(WIDTH) rounds, the bits of the column and of the row have changed places. */
INLINE void TYPED(tile_transpose)(local ELEMENT *tile)
{
    local T *vectors = (local T *)tile;
#pragma unroll
    for (int round = 1; round < WIDTH; round *= 2) {
        T unzipped[WIDTH];
#pragma unroll
        for (int i = 0; i < WIDTH / 2; i++) {
            unzipped[i] = (T)(vectors[2 * i].even, vectors[2 * i + 1].even);
            unzipped[i + WIDTH / 2] = (T)(vectors[2 * i].odd, vectors[2 * i + 1].odd);
        }
#pragma unroll
        for (int i = 0; i < WIDTH; i++)
            vectors[i] = unzipped[i];
    }
}

INLINE local const ELEMENT *TYPED(tile_place)(local const ELEMENT *tile, int height, int down,
                                              int across)
{
    return tile + down * WIDTH + across;
}

INLINE T TYPED(tile_vector)(local const ELEMENT *tile, int height, int down, int across)
{
    return ((local const T *)tile)[down];
}

#undef T
#undef ELEMENT
#undef WIDTH
#undef T_BYTES
