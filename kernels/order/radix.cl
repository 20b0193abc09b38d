/* What the kernels of a radix pass share: which arrays a pass reads and writes, how it gets a digit
 * from a key, and where the counts say that a tile's keys go.
 *
 * Part of sort.cl, which explains the algorithm and lists what it requires. */
#ifndef ORDER_RADIX_CL
#define ORDER_RADIX_CL

#include "common/warp.cl"
#include "generated.h"
#include "order/keys.cl"
#include "order/shape.h"
#ifdef WARP
#include "order/byte_nvidia.cl"
#endif

#define DIGITS 256

#if HAS_TAGS
typedef TAG tag_t;
#else
typedef uchar tag_t;
#endif

/* Counts are scanned as ulongs. */
INLINE ulong ulong_join(ulong a, ulong b)
{
    return a + b;
}

#define T ulong
#include "common/lane_join.cl"

/* `needed` points at a bit for each pass that has to run. The first pass, which sets them, always
 * runs. */
#define IS_NEEDED(needed, pass) ((pass) == 0 || (*(needed) >> (pass)&1))
#define PASSES_AFTER(needed, pass) ((int)popcount(*(needed) >> (pass) >> 1))

/* The next pass that is needed, if there is one. */
INLINE int next_pass(uint needed, int pass)
{
    const uint later = needed >> pass >> 1;
    return pass + 32 - clz(later & -later);
}

/* The keys and tags of all rows, between two passes. */
struct radix_arrays {
    global raw_t *keys;
    global tag_t *tags;
};

/* Where the keys and tags are while `passes_left` passes have yet to run. Passes alternate between
 * the spare buffers and the outputs, so as to end in the outputs. Where the keys are not an output,
 * `final_keys` stands in for one. */
INLINE struct radix_arrays arrays_of(const step_t *s, int passes_left, global raw_t *spare_keys,
                                     global raw_t *final_keys, global tag_t *spare_tags)
{
    struct radix_arrays final = {final_keys, 0};
#if WRITES_KEYS
    final.keys = SORTED_KEYS(s);
#endif
#if HAS_TAGS
    final.tags = (global tag_t *)SORTED_TAGS(s);
#endif
    const bool spare = passes_left & 1;
    return (struct radix_arrays){spare ? spare_keys : final.keys, spare ? spare_tags : final.tags};
}

/* Where the keys are not an output, as in an argsort, a GPU saves work in two ways. Passes move
 * codes instead of raw keys. And the last two passes get truncated codes, which have only the bytes
 * that are left to sort by. */
#define MOVES_CODES (!WRITES_KEYS && !SERIAL)
#define MOST_TRUNCATED_BYTES 2

/* The size of the truncated codes that a pass reads; 0 if it reads whole ones. */
#define TRUNCATED_BYTES(shape, pass)                                                   \
    (MOVES_CODES && (pass) > 0 && (int)(shape).passes - (pass) <= MOST_TRUNCATED_BYTES \
         ? (int)(shape).passes - (pass)                                                \
         : 0)

/* Which byte of what a pass reads is its digit. */
#define DIGIT_BYTE(shape, pass) (TRUNCATED_BYTES(shape, pass) ? 0 : (pass))

/* `moved` is a key in the form in which passes move it: raw, or as a code. */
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

/* A key that has the highest digit in this pass, to pad a row's last tile with. */
INLINE raw_t padding_key(code_t flip, int pass)
{
#if MOVES_CODES
    return -1;
#elif KEY_IS_FLOAT
    if (pass == sizeof(raw_t) - 1)
        return flip ? SIGN_BIT | INFINITY_BITS : SIGN_BIT - 1;
    return ~flip & (code_t)(DIGITS - 1) << 8 * pass;
#else
    return ~code_of(0, flip);
#endif
}

/* What the first pass reads, in the form in which passes move it. */
INLINE raw_t evaluate_key(const step_t *s, index_t row, index_t position, code_t flip)
{
    const raw_t raw = key_at(s, row, position);
    return MOVES_CODES ? code_of(raw, flip) : raw;
}

#if HAS_TAGS
/* Takes `flip` only so that LOAD_STRIDED can call either function. */
INLINE tag_t evaluate_tag(const step_t *s, index_t row, index_t position, code_t flip)
{
    return load_tag(s, point_at(s, row, position));
}
#endif

/* The row that a work-group reads in a pass. */
struct radix_row {
    const step_t *s;
    int pass;
    index_t number;
    index_t start; /* The row starts at this element of the radix_arrays. */
};

#define LENGTH(array) ((int)(sizeof(array) / sizeof(array[0])))

/* Fills the array `values` from the positions `first`, `first + spacing` and so on of a radix_row.
 * The first pass calls `evaluate`, and later ones read the array `moved`. Positions from `end` on
 * give `padding`. Only a row's last tile has any, so the other tiles get loops without branches. */
#define LOAD_STRIDED(values, evaluate, moved, row, shape, first, spacing, end, padding)         \
    if ((LENGTH(values) - 1) * (spacing) >= (end) - (first)) {                                  \
        FOR_EACH (i, LENGTH(values)) {                                                          \
            values[i] = padding;                                                                \
            if (i * (spacing) < (end) - (first)) {                                              \
                const index_t position = (first) + i * (spacing);                               \
                values[i] = (row).pass == 0                                                     \
                                ? evaluate((row).s, (row).number, position, (shape).flip)       \
                                : (moved)[(row).start + position];                              \
            }                                                                                   \
        }                                                                                       \
    } else if ((row).pass == 0) {                                                               \
        FOR_EACH (i, LENGTH(values))                                                            \
            values[i] = evaluate((row).s, (row).number, (first) + i * (spacing), (shape).flip); \
    } else {                                                                                    \
        FOR_EACH (i, LENGTH(values))                                                            \
            values[i] = ((moved) + (row).start + (first))[i * (spacing)];                       \
    }

/* LOAD_STRIDED for keys, which the pass before may have truncated. */
#define LOAD_KEYS(values, moved, row, shape, first, spacing, end, padding)                       \
    if (TRUNCATED_BYTES(shape, (row).pass) == 1) {                                               \
        LOAD_STRIDED(values, evaluate_key, (global uchar *)(moved), row, shape, first, spacing,  \
                     end, padding)                                                               \
    } else if (TRUNCATED_BYTES(shape, (row).pass) == 2) {                                        \
        LOAD_STRIDED(values, evaluate_key, (global ushort *)(moved), row, shape, first, spacing, \
                     end, padding)                                                               \
    } else {                                                                                     \
        LOAD_STRIDED(values, evaluate_key, moved, row, shape, first, spacing, end, padding)      \
    }

/* How many keys have one digit: in the whole row, and in the row's tiles before this one. A tile's
 * keys with that digit go after all the row's keys with lower digits, and after `before_tile`. */
struct digit_counts {
    index_t in_row, before_tile;
};

/* Reads what count_digits and sum_parts left, for the tile that this work-group moves. */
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

/* The last pass writes keys only if they are an output. */
INLINE void put_key(struct radix_arrays to, bool is_last, index_t place, raw_t key)
{
#if !WRITES_KEYS
    if (is_last)
        return;
#endif
    to.keys[place] = key;
}

/* The last pass widens tags to the output's type. */
INLINE void put_tag(struct radix_arrays to, bool is_last, index_t place, tag_t tag)
{
    if (is_last)
        ((global long *)to.tags)[place] = tag;
    else
        to.tags[place] = tag;
}

#endif
