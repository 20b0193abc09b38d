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
    STEP_PARAMS(args), struct radix_shape shape, int pass, global uint *needed,          \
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

/* The next pass that is needed, if there is one. */
INLINE int next_pass(uint needed, int pass)
{
    const uint later = needed >> pass >> 1;
    return pass + 32 - clz(later & -later);
}

/* Where the step gives no keys, passes move their codes instead, and the last two get only the
 * bytes that are left to sort by: CUT(pass) of them, or 0 for all. The digit is in BYTE(pass). */
#if defined SORTED_KEYS || SERIAL
#define MOVES_CODES 0
#else
#define MOVES_CODES 1
#endif
#define MOST_CUT_BYTES 2
#define CUT(pass)                                                              \
    (MOVES_CODES && (pass) > 0 && (int)shape.passes - (pass) <= MOST_CUT_BYTES \
         ? (int)shape.passes - (pass)                                          \
         : 0)
#define BYTE(pass) (CUT(pass) ? 0 : (pass))

INLINE code_t code_of_moved(raw_t moved, code_t flip)
{
    return MOVES_CODES ? moved : code_of(moved, flip);
}

INLINE uint digit_of(raw_t moved, code_t flip, int byte)
{
    const code_t code = code_of_moved(moved, flip);
#ifdef WARP
    return byte_of(sizeof(code) > 4 && byte > 3 ? (ulong)code >> 32 : code, byte & 3);
#else
    return (uint)(code >> 8 * byte) % DIGITS;
#endif
}

/* A key whose digit in this pass no other key's exceeds. */
INLINE raw_t last_key(code_t flip, int pass)
{
#if MOVES_CODES
    return -1;
#elif defined INFINITY_BITS
    if (pass == sizeof(raw_t) - 1)
        return flip ? SIGN_BIT | INFINITY_BITS : SIGN_BIT - 1;
    return ~flip & (code_t)(DIGITS - 1) << 8 * pass;
#else
    return ~code_of(0, flip);
#endif
}

INLINE raw_t fresh_key(const step_t *s, index_t row, index_t position, code_t flip)
{
    const raw_t raw = key_at(s, row, position);
    return MOVES_CODES ? code_of(raw, flip) : raw;
}

#define FRESH_KEY(position) fresh_key(s, row, position, shape.flip)
#define FRESH_TAG(position) tag(s, point_at(s, row, position))
#define LENGTH(array) ((int)(sizeof(array) / sizeof(array[0])))

/* Fills `values` from the row, `spacing` apart from `first`: by `fresh` in the first pass, and
 * later from the buffer `moved`. Those past `end` are `filler`. */
#define LOAD_PASS(values, fresh, moved, first, spacing, end, filler)                     \
    if ((LENGTH(values) - 1) * (spacing) >= (end) - (first)) {                           \
        FOR_EACH (i, LENGTH(values)) {                                                   \
            values[i] = filler;                                                          \
            if (i * (spacing) < (end) - (first)) {                                       \
                const index_t position = (first) + i * (spacing);                        \
                values[i] = pass == 0 ? fresh(position) : (moved)[row_start + position]; \
            }                                                                            \
        }                                                                                \
    } else if (pass == 0) {                                                              \
        FOR_EACH (i, LENGTH(values))                                                     \
            values[i] = fresh((first) + i * (spacing));                                  \
    } else {                                                                             \
        FOR_EACH (i, LENGTH(values))                                                     \
            values[i] = ((moved) + row_start + (first))[i * (spacing)];                  \
    }

/* The same for keys, which may have been cut. */
#define LOAD_KEYS(values, first, spacing, end, filler)                                        \
    if (CUT(pass) == 1) {                                                                     \
        LOAD_PASS(values, FRESH_KEY, (global uchar *)from.keys, first, spacing, end, filler)  \
    } else if (CUT(pass) == 2) {                                                              \
        LOAD_PASS(values, FRESH_KEY, (global ushort *)from.keys, first, spacing, end, filler) \
    } else {                                                                                  \
        LOAD_PASS(values, FRESH_KEY, from.keys, first, spacing, end, filler)                  \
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
