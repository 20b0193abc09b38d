/* The moving half of a radix pass for a work-group of one item, which takes its tile's keys in
 * order and writes each to the next free place of its digit.
 *
 * Part of sort.cl, which explains the algorithm and lists what it requires. */
#ifndef ORDER_RADIX_MOVE_SERIAL_CL
#define ORDER_RADIX_MOVE_SERIAL_CL

#include "generated.h"
#include "order/radix.cl"
#include "order/shape.h"

KERNEL(1)
move_tiles(STEP_PARAMS(args), struct radix_shape shape, int pass, global uint *needed,
           global uint *tile_counts, global index_t *part_counts, global raw_t *spare_keys,
           global raw_t *final_keys, global tag_t *spare_tags)
{
    BIND_STEP(s, args);
    if (!IS_NEEDED(needed, pass))
        return;
    const int passes_left = PASSES_AFTER(needed, pass);
    const struct radix_arrays from =
        arrays_of(s, passes_left + 1, spare_keys, final_keys, spare_tags);
    const struct radix_arrays to = arrays_of(s, passes_left, spare_keys, final_keys, spare_tags);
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
        const raw_t key = pass == 0 ? evaluate_key(s, row, position, shape.flip)
                                    : from.keys[row_start + position];
        const index_t place = places[digit_of(key, shape.flip, pass)]++;
        put_key(to, passes_left == 0, place, key);
#if HAS_TAGS
        put_tag(to, passes_left == 0, place,
                pass == 0 ? evaluate_tag(s, row, position, shape.flip)
                          : from.tags[row_start + position]);
#endif
    }
}

#endif
