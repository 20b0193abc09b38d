/* The counting half of a radix pass: the kernels count_digits and sum_parts.
 *
 * Part of radix.cl, which explains the algorithm and lists what it requires. */
#ifndef ORDER_RADIX_COUNT_CL
#define ORDER_RADIX_COUNT_CL

#include "common/lane_group.cl"
#include "generated.h"
#include "order/radix_pass.cl"
#include "order/shape.h"

#if SERIAL
#define INCREMENT(counter) ((counter)++)
#else
#define INCREMENT(counter) atomic_inc(&(counter))
#endif

/* The keys that an item counts in a whole tile. A CPU never loads so many at once. */
#define TILE_BATCH (SERIAL ? 1 : TILE / GROUP)

/* Counts the digits of keys that have been loaded. In the first pass, gives the bits in which their
 * codes differ from `reference`. */
INLINE code_t count_keys(const code_t *keys, struct radix_input input, struct strided at,
                         code_t reference, local uint *counts)
{
    code_t differing = 0;
#pragma unroll 1
    for (int later = 0; later < input.counted_bytes; later++)
        FOR_EACH (i, at.count)
            if (!at.carefully || i * at.spacing < at.end - at.first)
                INCREMENT(
                    counts[later * DIGITS + digit_of(keys[i], input.format, input.byte + later)]);
    if (input.is_first)
        FOR_EACH (i, at.count)
            differing |= code_of_moved(keys[i], input.format) ^ reference;
    return differing;
}

INLINE code_t count_carefully(struct radix_input input, index_t first, index_t end,
                              code_t reference, local uint *counts)
{
    code_t differing = 0, keys[CAREFUL_BATCH];
#pragma unroll 1
    for (first += ITEM; first < end; first += GROUP * CAREFUL_BATCH) {
        const struct strided at = {true, CAREFUL_BATCH, GROUP, first, end};
        load_keys(keys, input, at);
        differing |= count_keys(keys, input, at, reference, counts);
    }
    return differing;
}

/* Sets the bit of each later pass in whose byte `differing` has a bit set. */
INLINE void note_needed(local uint *needed, code_t differing, int passes)
{
    uint bits = 0;
    for (int pass = 1; pass < passes; pass++)
        bits |= (uint)((differing >> 8 * pass) % DIGITS != 0) << pass;
    if (bits)
        atomic_or(needed, bits);
}

/* A work-group counts one part of one row, a tile at a time. Before each tile it saves the counts
 * so far. In the first pass it also compares every code with the row's first, `reference`. */
KERNEL(GROUP) count_digits(RADIX_PARAMS(shape, pass, buffers))
{
    BIND_BUFFERS(buffers);
    local uint counts[(LOOKS_BACK ? sizeof(code_t) : 1) * DIGITS];
    local uint needed_here;
    if (!IS_NEEDED(buffers.needed, pass))
        return;
    index_t row = get_group_id(0);
    const index_t begin = divide(&row, shape.parts) * TILE << shape.part_tiles_log2;
    const index_t end = min(begin + ((long)TILE << shape.part_tiles_log2), shape.length);
    const struct radix_input input = input_of(shape, pass, buffers, row);
    code_t reference = 0;
    if (pass == 0)
        load_keys(&reference, input, (struct strided){true, 1, 1, 0, 1});
    reference = code_of_moved(reference, input.format);
    code_t differing = 0;
    for (int digit = ITEM; digit < input.counted_bytes * DIGITS; digit += GROUP)
        counts[digit] = 0;
    if (ITEM == 0)
        needed_here = 0;

    for (index_t first = begin; first < end; first += TILE) {
        const bool carefully = needs_care(input, end - first);
        const struct strided whole = {false, TILE_BATCH, GROUP, first + ITEM};
        code_t keys[TILE_BATCH];
        if (!carefully)
            load_keys(keys, input, whole);
        BARRIER();
        for (int digit = ITEM; digit < DIGITS; digit += GROUP)
            buffers.tile_counts[(row * shape.tiles.value + first / TILE) * DIGITS + digit] =
                counts[digit];
        BARRIER();
        differing |= carefully
                         ? count_carefully(input, first, min(first + TILE, end), reference, counts)
                         : count_keys(keys, input, whole, reference, counts);
    }
    if (pass == 0)
        note_needed(&needed_here, differing, shape.passes);
    BARRIER();
    for (int digit = ITEM; digit < DIGITS; digit += GROUP)
        buffers.part_counts[get_group_id(0) * DIGITS + digit] = counts[digit];
    for (int digit = DIGITS + ITEM; digit < input.counted_bytes * DIGITS; digit += GROUP)
        atomic_add(row_counts(buffers, row, 0) + digit, counts[digit]);
    if (pass == 0 && ITEM == 0)
        atomic_or(buffers.needed, needed_here);
}

/* An inclusive scan of each digit's counts over the parts of a row, in place. A lane group takes
 * one digit of one row, and each of its lanes a run of the parts. */
KERNEL(GROUP) sum_parts(RADIX_PARAMS(shape, pass, buffers))
{
    BIND_BUFFERS(buffers);
    local ulong scratch[GROUP];
    if (!IS_NEEDED(buffers.needed, pass))
        return;
    const int spacing = GROUP / shape.sum_lanes;
    const struct lane_group lane_group = {ITEM / spacing, shape.sum_lanes, spacing, scratch};
    const long column = get_group_id(0) * spacing + ITEM % spacing;
    global index_t *counts =
        buffers.part_counts + column / DIGITS * shape.parts.value * DIGITS + column % DIGITS;
    const long begin = lane_group.lane * shape.lane_parts;
    const long end = min(begin + shape.lane_parts, shape.parts.value);
    ulong total = 0;
    for (long part = begin; part < end; part++)
        total += counts[part * DIGITS];
    index_t sum = ulong_scan_lanes(0, &total, lane_group);
    for (long part = begin; part < end; part++)
        counts[part * DIGITS] = sum += counts[part * DIGITS];
}

#endif
