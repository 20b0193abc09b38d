/* The moving half of a radix pass for a work-group of one item, which takes its tile's keys in
 * order and writes each to the next free place of its digit.
 *
 * Part of radix.cl, which explains the algorithm and lists what it requires. */
#ifndef ORDER_RADIX_MOVE_SERIAL_CL
#define ORDER_RADIX_MOVE_SERIAL_CL

#include "generated.h"
#include "order/radix_pass.cl"
#include "order/shape.h"

KERNEL(1) move_tiles(RADIX_PARAMS(shape, pass, buffers))
{
    BIND_BUFFERS(buffers);
    if (!IS_NEEDED(buffers.needed, pass))
        return;
    index_t row = get_group_id(0);
    const index_t tile = divide(&row, shape.tiles);
    const struct radix_input input = input_of(shape, pass, buffers, row);
    const struct radix_output output = output_of(shape, pass, buffers);
    index_t places[DIGITS], start = input.start;
    for (int digit = 0; digit < DIGITS; digit++) {
        const struct digit_counts counts = counts_of(shape, buffers, row, tile, digit);
        places[digit] = start + counts.before_tile;
        start += counts.in_row;
    }
    const index_t end = min((tile + 1L) * TILE, shape.length);
    for (index_t position = tile * TILE; position < end; position++) {
        struct tagged_key value;
        const struct strided at = {true, 1, 1, position, end};
        load_keys(&value.key, input, at);
        load_tags(&value.tag, input, at);
        output_put(output, places[digit_of(value.key, input.format, input.byte)]++, value);
    }
}

#endif
