/* The counting half of a radix pass (digits.cl). */

#if SERIAL
#define COUNT(counter) ((counter)++)
#define COUNTED 1
#else
#define COUNT(counter) atomic_inc(&(counter))
#define COUNTED (TILE / GROUP) /* keys that an item loads at once */
#endif

#define EACH_DIGIT(digit) for (int digit = ITEM; digit < DIGITS; digit += GROUP)

KERNEL(GROUP) count_digits(PASS_PARAMS)
{
    BIND_STEP(s, args);
    local uint counts[DIGITS];
    local uint needed_here;
    if (!IS_NEEDED(pass))
        return;
    const struct side from = SIDE(pass == 0 ? 0 : PASSES_AFTER(pass) + 1);
    index_t row = get_group_id(0);
    const index_t begin = divide(&row, shape.parts) * TILE << shape.part_tiles_log2;
    const index_t end = min(begin + ((long)TILE << shape.part_tiles_log2), shape.length);
    const index_t row_start = row * shape.length;
    const raw_t model = pass == 0 ? FRESH_KEY(0) : 0;
    code_t differing = 0;
    EACH_DIGIT (digit)
        counts[digit] = 0;
    if (ITEM == 0)
        needed_here = 0;

    for (index_t first = begin; first < end; first += GROUP * COUNTED) {
        raw_t keys[COUNTED];
        LOAD_KEYS(keys, first + ITEM, GROUP, end, model);
        BARRIER();
        if (first % TILE == 0)
            EACH_DIGIT (digit)
                tile_counts[(row * shape.tiles.value + first / TILE) * DIGITS + digit] =
                    counts[digit];
        BARRIER();
        if (SERIAL || end - first >= TILE) {
            FOR_EACH (i, COUNTED)
                COUNT(counts[digit_of(keys[i], shape.flip, BYTE(pass))]);
        } else {
            FOR_EACH (i, COUNTED)
                if (i * GROUP + ITEM < end - first)
                    COUNT(counts[digit_of(keys[i], shape.flip, BYTE(pass))]);
        }
        if (pass == 0)
            FOR_EACH (i, COUNTED)
                differing |= code_of_moved(keys[i], shape.flip) ^ code_of_moved(model, shape.flip);
    }
    if (pass == 0)
        note_needed(&needed_here, differing, shape.passes);
    BARRIER();
    EACH_DIGIT (digit)
        part_counts[get_group_id(0) * DIGITS + digit] = counts[digit];
    if (pass == 0 && ITEM == 0)
        atomic_or(needed, needed_here);
}

/* A lane group takes one digit of one row, and each of its lanes a run of the parts. */
KERNEL(GROUP) sum_parts(PASS_PARAMS)
{
    local ulong scratch[GROUP];
    if (!IS_NEEDED(pass))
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

/* What a tile needs to know of the keys with one digit. */
struct digit_counts {
    index_t in_row, before_tile;
};

INLINE struct digit_counts counts_of(struct radix_shape shape, global const uint *tile_counts,
                                     global const index_t *part_counts, index_t row, index_t tile,
                                     int digit)
{
    const index_t part = tile >> shape.part_tiles_log2;
    global const index_t *sums = part_counts + row * shape.parts.value * DIGITS + digit;
    return (struct digit_counts){sums[(shape.parts.value - 1) * DIGITS],
                                 (part > 0 ? sums[(part - 1) * DIGITS] : 0) +
                                     tile_counts[get_group_id(0) * DIGITS + digit]};
}

/* The last pass writes only what the step gives, and widens the tags. */
INLINE void put_key(struct side to, bool is_last, index_t place, raw_t key)
{
#ifndef SORTED_KEYS
    if (is_last)
        return;
#endif
    to.keys[place] = key;
}

INLINE void put_tag(struct side to, bool is_last, index_t place, tag_t tag)
{
    if (is_last)
        ((global long *)to.tags)[place] = tag;
    else
        to.tags[place] = tag;
}
