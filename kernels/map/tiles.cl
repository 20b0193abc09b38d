/* A map some of whose inputs run along TURNED_AXIS, while its outputs run along the last. A
 * work-group reads a square tile of those inputs their way, into local memory, and then goes
 * through it the outputs' way, so that both sides are contiguous. */

#if SERIAL
#define EACH_IN_TILE(slow, slow_end, fast, fast_end) \
    for (int slow = 0; slow < slow_end; slow++)      \
        for (int fast = 0; fast < fast_end; fast++)
#define WITHIN(place, end) place
#else
/* A tile at the edge reads its last points again, so that no branch comes between the loads. */
#define SIDE (GROUP < TILE ? GROUP : TILE)
#define EACH_IN_TILE(slow, slow_end, fast, fast_end)                                        \
    UNROLLED                                                                                \
    for (int i = 0, slow = ITEM / SIDE; i < TILE * SIDE / GROUP; i++, slow += GROUP / SIDE) \
        UNROLLED                                                                            \
    for (int k = 0, fast = ITEM % SIDE; k < TILE / SIDE; k++, fast += SIDE)
#define WITHIN(place, end) min(place, end - 1)
#endif

INLINE point tile_point(point corner, int down, int across)
{
    corner.at[TURNED_AXIS] += down;
    corner.at[RANK - 1] += across;
    return corner;
}

KERNEL(GROUP) map_tiles(STEP_PARAMS, struct tile_shape shape)
{
    BIND_STEP;
    local turned tile[TILE][TILE + 1]; /* the extra column spreads a column over the banks */
    index_t number = get_group_id(0);
    const index_t left = divide(&number, shape.across) * TILE;
    const index_t top = divide(&number, shape.down) * TILE;
    point corner = unravel(s, ORIGIN, number, 0, RANK - 1, TURNED_AXIS);
    corner.at[TURNED_AXIS] = top;
    corner.at[RANK - 1] = left;
    const int height = min(DIM(TURNED_AXIS) - top, (index_t)TILE);
    const int width = min(DIM(RANK - 1) - left, (index_t)TILE);

    EACH_IN_TILE (across, width, down, height)
        tile[across][down] =
            turned_load(s, tile_point(corner, WITHIN(down, height), WITHIN(across, width)));
    BARRIER();
    EACH_IN_TILE (down, height, across, width)
        if (down < height && across < width)
            turned_finish(s, tile_point(corner, down, across), tile[across][down]);
}
