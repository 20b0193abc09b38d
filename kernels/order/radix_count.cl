/* The counting half of a radix pass: the kernels count_digits and sum_parts.
 *
 * Part of sort.cl, which explains the algorithm and lists what it requires. */
#ifndef ORDER_RADIX_COUNT_CL
#define ORDER_RADIX_COUNT_CL

#include "common/lane_group.cl"
#include "generated.h"
#include "order/radix.cl"
#include "order/shape.h"

/* BATCH is the keys that an item loads at once. */
#if SERIAL
#define INCREMENT(counter) ((counter)++)
#define BATCH 1
#else
#define INCREMENT(counter) atomic_inc(&(counter))
#define BATCH (TILE / GROUP)
#endif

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
KERNEL(GROUP)
count_digits(STEP_PARAMS(args), struct radix_shape shape, int pass, global uint *needed,
             global uint *tile_counts, global index_t *part_counts, global raw_t *spare_keys,
             global raw_t *final_keys, global tag_t *spare_tags)
{
    BIND_STEP(s, args);
    local uint counts[DIGITS];
    local uint needed_here;
    if (!IS_NEEDED(needed, pass))
        return;
    const struct radix_arrays from = arrays_of(s, pass == 0 ? 0 : PASSES_AFTER(needed, pass) + 1,
                                               spare_keys, final_keys, spare_tags);
    index_t row = get_group_id(0);
    const index_t begin = divide(&row, shape.parts) * TILE << shape.part_tiles_log2;
    const index_t end = min(begin + ((long)TILE << shape.part_tiles_log2), shape.length);
    const struct radix_row input = {s, pass, row, row * shape.length};
    const raw_t reference = pass == 0 ? evaluate_key(s, row, 0, shape.flip) : 0;
    code_t differing = 0;
    for (int digit = ITEM; digit < DIGITS; digit += GROUP)
        counts[digit] = 0;
    if (ITEM == 0)
        needed_here = 0;

    for (index_t first = begin; first < end; first += GROUP * BATCH) {
        raw_t keys[BATCH];
        LOAD_KEYS(keys, from.keys, input, shape, first + ITEM, GROUP, end, reference);
        BARRIER();
        if (first % TILE == 0)
            for (int digit = ITEM; digit < DIGITS; digit += GROUP)
                tile_counts[(row * shape.tiles.value + first / TILE) * DIGITS + digit] =
                    counts[digit];
        BARRIER();
        if (SERIAL || end - first >= TILE) {
            FOR_EACH (i, BATCH)
                INCREMENT(counts[digit_of(keys[i], shape.flip, DIGIT_BYTE(shape, pass))]);
        } else {
            FOR_EACH (i, BATCH)
                if (i * GROUP + ITEM < end - first)
                    INCREMENT(counts[digit_of(keys[i], shape.flip, DIGIT_BYTE(shape, pass))]);
        }
        if (pass == 0)
            FOR_EACH (i, BATCH)
                differing |=
                    code_of_moved(keys[i], shape.flip) ^ code_of_moved(reference, shape.flip);
    }
    if (pass == 0)
        note_needed(&needed_here, differing, shape.passes);
    BARRIER();
    for (int digit = ITEM; digit < DIGITS; digit += GROUP)
        part_counts[get_group_id(0) * DIGITS + digit] = counts[digit];
    if (pass == 0 && ITEM == 0)
        atomic_or(needed, needed_here);
}

/* An inclusive scan of each digit's counts over the parts of a row, in place. A lane group takes
 * one digit of one row, and each of its lanes a run of the parts. */
KERNEL(GROUP)
sum_parts(STEP_PARAMS(args), struct radix_shape shape, int pass, global uint *needed,
          global uint *tile_counts, global index_t *part_counts, global raw_t *spare_keys,
          global raw_t *final_keys, global tag_t *spare_tags)
{
    local ulong scratch[GROUP];
    if (!IS_NEEDED(needed, pass))
        return;
    const int spacing = GROUP / shape.sum_lanes;
    const struct lane_group lane_group = {ITEM / spacing, shape.sum_lanes, spacing, scratch};
    const long column = get_group_id(0) * spacing + ITEM % spacing;
    global index_t *counts =
        part_counts + column / DIGITS * shape.parts.value * DIGITS + column % DIGITS;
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
