/* The moving half of a radix pass (digits.cl) for a work-group of one item, which simply takes its
 * tile's keys in order. */

KERNEL(1) move_tiles(PASS_PARAMS)
{
    BIND_STEP(s, args);
    if (!IS_NEEDED(pass))
        return;
    const int passes_left = PASSES_AFTER(pass);
    const struct side from = SIDE(passes_left + 1), to = SIDE(passes_left);
    index_t row = get_group_id(0);
    const index_t tile = divide(&row, shape.tiles), row_start = row * shape.length;
    index_t places[DIGITS], start = row_start;
    for (int digit = 0; digit < DIGITS; digit++) {
        const struct digit_counts counts =
            counts_of(shape, tile_counts, part_counts, row, tile, digit);
        places[digit] = start + counts.before_tile;
        start += counts.in_row;
    }
    const index_t end = min((tile + 1L) * TILE, shape.length);
    for (index_t position = tile * TILE; position < end; position++) {
        const raw_t key = pass == 0 ? FRESH_KEY(position) : from.keys[row_start + position];
        const index_t place = places[digit_of(key, shape.flip, pass)]++;
        put_key(to, passes_left == 0, place, key);
#ifdef TAG
        put_tag(to, passes_left == 0, place,
                pass == 0 ? FRESH_TAG(position) : from.tags[row_start + position]);
#endif
    }
}
