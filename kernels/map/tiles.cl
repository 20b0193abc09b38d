/* A map some of whose inputs run along TURNED_AXIS, while its outputs run along the last. A
 * work-group reads a square tile of those inputs their way, into local memory, and then goes
 * through it the outputs' way, so that both sides are contiguous. */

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

    /* A tile at the edge repeats its last points, so that no branch comes between the loads. */
    UNROLLED for (uint first = 0; first < TILE * TILE; first += GROUP) {
        const int down = (first + ITEM) % TILE, across = (first + ITEM) / TILE;
        tile[across][down] =
            turned_load(s, tile_point(corner, min(down, height - 1), min(across, width - 1)));
    }
    BARRIER();
    UNROLLED for (uint first = 0; first < TILE * TILE; first += GROUP) {
        const int down = (first + ITEM) / TILE, across = (first + ITEM) % TILE;
        if (down < height && across < width)
            turned_finish(s, tile_point(corner, down, across), tile[across][down]);
    }
}
