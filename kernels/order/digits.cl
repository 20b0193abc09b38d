/* A radix sort takes a pass for each byte of the codes, from the lowest. A row is cut into tiles,
 * and neighbouring tiles form a part. In a pass, `count_digits` counts each part and notes the
 * counts so far at each tile; `sum_parts` makes the parts' counts cumulative; and `move_tiles`,
 * knowing from those where each tile's keys go, moves them. So no work-group waits for another.
 *
 * The first pass reads the step's expressions, and finds out in which bytes the codes differ at
 * all: a bit for each, in `*needed`. The kernels of any other pass return at once. */

#define DIGITS 256

#ifdef TAG
typedef TAG tag_t;
#else
typedef uchar tag_t;
#endif

#define PASS_PARAMS                                                                      \
    STEP_PARAMS, struct radix_shape shape, int pass, global uint *needed,                \
        global uint *tile_counts, global index_t *part_counts, global raw_t *spare_keys, \
        global raw_t *final_keys, global tag_t *spare_tags

/* The keys and tags of all rows, between two passes. */
struct side {
    global raw_t *keys;
    global tag_t *tags;
};

/* Passes alternate between the spare buffers and the outputs, so as to end in the outputs. Without
 * an output for keys, `final_keys` stands in. */
INLINE struct side side_of(const step_t *s, int passes_left, global raw_t *spare_keys,
                           global raw_t *final_keys, global tag_t *spare_tags)
{
    struct side final = {final_keys, 0};
#ifdef SORTED_KEYS
    final.keys = SORTED_KEYS;
#endif
#ifdef TAG
    final.tags = (global tag_t *)SORTED_TAGS;
#endif
    const bool spare = passes_left & 1;
    return (struct side){spare ? spare_keys : final.keys, spare ? spare_tags : final.tags};
}

#define IS_NEEDED(pass) ((pass) == 0 || (*needed >> (pass)&1))
#define PASSES_AFTER(pass) ((int)popcount(*needed >> (pass) >> 1))
#define SIDE(passes_left) side_of(s, passes_left, spare_keys, final_keys, spare_tags)

INLINE uint digit_of(raw_t raw, code_t flip, int pass)
{
    return (uint)(code_of(raw, flip) >> 8 * pass) % DIGITS;
}

#define FRESH_KEY(position) key_at(s, row, position)
#define FRESH_TAG(position) tag(s, point_at(s, row, position))

/* Loads ITEMS values of the row, `spacing` apart from `first`: by `fresh` in the first pass, and
 * later from the buffer `moved`. Those past `end` are 0. */
#define LOAD_PASS(values, fresh, moved, first, spacing, end)                                  \
    if (pass == 0) {                                                                          \
        FOR_EACH (i, ITEMS)                                                                   \
            values[i] = i * (spacing) < (end) - (first) ? fresh((first) + i * (spacing)) : 0; \
    } else {                                                                                  \
        FOR_EACH (i, ITEMS)                                                                   \
            values[i] = i * (spacing) < (end) - (first)                                       \
                            ? (moved + row_start + (first))[i * (spacing)]                    \
                            : 0;                                                              \
    }

INLINE void note_needed(local uint *needed, code_t differing, int passes)
{
    uint bits = 0;
    for (int pass = 1; pass < passes; pass++)
        bits |= (uint)((differing >> 8 * pass) % DIGITS != 0) << pass;
    if (bits)
        atomic_or(needed, bits);
}

INLINE ulong ulong_join(ulong a, ulong b)
{
    return a + b;
}
