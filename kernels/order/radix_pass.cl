/* What the kernels of a radix pass share: which arrays a pass reads and writes, how it gets a digit
 * from a key, and where the counts say that a tile's keys go.
 *
 * Part of radix.cl, which explains the algorithm and lists what it requires. */
#ifndef ORDER_RADIX_PASS_CL
#define ORDER_RADIX_PASS_CL

#include "common/warp.cl"
#include "generated.h"
#include "order/keys.cl"
#include "order/shape.h"
#ifdef WARP
#include "order/byte_nvidia.cl"
#endif

#define DIGITS 256

/* A tag is a position along a row. */
typedef uindex_t tag_t;

/* A key in the form in which passes move it: raw if MOVES_FLOATS, and else as a code. */
struct tagged_key {
    code_t key;
    tag_t tag;
};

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

/* The buffers of steps/order/sort_radix.c. Passes alternate between the spare ones and the final
 * ones, so as to end in the latter. */
struct radix_buffers {
    global uint *needed, *tile_counts;
    global index_t *part_counts;
    global const uchar *given_keys;
    global const long *given_tags;
    global uchar *spare_keys, *final_keys;
    global tag_t *spare_tags, *final_tags;
    global ulong *posts;
};

/* The parameters of all three kernels. BIND_BUFFERS declares `b`, a struct radix_buffers. */
#define RADIX_PARAMS(shape, pass, b)                                                              \
    struct radix_shape shape, int pass, global uint *b##_needed, global uint *b##_tile_counts,    \
        global index_t *b##_part_counts, global const uchar *b##_given_keys,                      \
        global const long *b##_given_tags, global uchar *b##_spare_keys,                          \
        global uchar *b##_final_keys, global tag_t *b##_spare_tags, global tag_t *b##_final_tags, \
        global ulong *b##_posts

#define BIND_BUFFERS(b)                                                                   \
    const struct radix_buffers b = {                                                      \
        b##_needed,     b##_tile_counts, b##_part_counts, b##_given_keys, b##_given_tags, \
        b##_spare_keys, b##_final_keys,  b##_spare_tags,  b##_final_tags, b##_posts}

/* With LOOKS_BACK, `needed` goes on with a counter of tiles for each later pass, and then these
 * counts of each digit in a whole row. */
INLINE global uint *row_counts(struct radix_buffers buffers, index_t row, int pass)
{
    return buffers.needed + RADIX_MOST_PASSES + (row * RADIX_MOST_PASSES + pass) * DIGITS;
}

/* Where the keys are not an output, as in an argsort, the last two passes get truncated codes,
 * which have only the bytes that are left to sort by. */
INLINE bool reads_truncated(struct radix_shape shape, int pass)
{
    return HAS_TAGS && !shape.arrays.gives_keys && pass > 0 && (int)shape.passes - pass <= 2;
}

/* The size of the keys that a pass reads. */
INLINE int key_bytes_in(struct radix_shape shape, int pass)
{
    if (reads_truncated(shape, pass))
        return (int)shape.passes - pass;
    return sizeof(code_t) > 4 ? sizeof(code_t) : shape.arrays.format.size_bytes;
}

/* Which byte of what a pass reads is its digit. */
INLINE int digit_byte_in(struct radix_shape shape, int pass)
{
    return reads_truncated(shape, pass) ? 0 : pass;
}

INLINE code_t code_of_moved(code_t moved, struct key_format format)
{
    return MOVES_FLOATS ? float_code(moved, format) ^ (code_t)format.flip : moved;
}

INLINE uint digit_of(code_t moved, struct key_format format, int byte)
{
    const code_t code = code_of_moved(moved, format);
#ifdef WARP
    return sizeof(code) > 4 ? byte_of_long(code, byte) : byte_of(code, byte);
#else
    return (uint)(code >> 8 * byte) % DIGITS;
#endif
}

/* A key that has the highest digit in this pass, to pad a row's last tile with. */
INLINE code_t padding_key(struct key_format format, int pass)
{
    if (!MOVES_FLOATS)
        return -1;
    if (pass == format.size_bytes - 1)
        return format.flip ? format.sign_bit | format.infinity : format.sign_bit - 1;
    return ~(code_t)format.flip & (code_t)(DIGITS - 1) << 8 * pass;
}

/* The row that a work-group reads in a pass. */
struct radix_input {
    struct key_format format;
    bool is_first;
    int key_bytes, byte; /* as key_bytes_in and digit_byte_in give them */
    int counted_bytes;   /* count_digits counts this many, from the digit up. */
    index_t start;       /* The row starts at this element of the arrays. */
    global const uchar *keys;
    global const tag_t *tags;      /* in later passes */
    global const long *given_tags; /* in the first; null if the tags are the positions */
};

INLINE struct radix_input input_of(struct radix_shape shape, int pass, struct radix_buffers buffers,
                                   index_t row)
{
    const bool is_spare = pass > 0 && PASSES_AFTER(buffers.needed, pass) % 2 == 0;
    return (struct radix_input){
        .format = shape.arrays.format,
        .is_first = pass == 0,
        .key_bytes = key_bytes_in(shape, pass),
        .byte = digit_byte_in(shape, pass),
        .counted_bytes = LOOKS_BACK ? shape.passes : 1,
        .start = row * shape.length,
        .keys = pass == 0  ? buffers.given_keys + shape.arrays.keys_offset_bytes
                : is_spare ? buffers.spare_keys
                           : buffers.final_keys,
        .tags = is_spare ? buffers.spare_tags : buffers.final_tags,
        .given_tags = shape.arrays.takes_tags ? buffers.given_tags + shape.arrays.tags_offset : 0,
    };
}

/* Code that loads a whole tile at once is long, so it is written only for the usual case. A row's
 * last tile, bools and given tags are loaded `carefully`, in batches of this many. */
#define CAREFUL_BATCH (SERIAL ? 1 : 8)

INLINE bool needs_care(struct radix_input input, index_t count)
{
    return SERIAL || count < TILE || (input.is_first && (input.format.is_bool || input.given_tags));
}

/* The positions `first`, `first + spacing` and so on of a row. If they are loaded `carefully`,
 * those from `end` on stand for the last. */
struct strided {
    bool carefully;
    int count, spacing;
    index_t first, end;
};

#define LOAD_STRIDED(values, row, at)                                           \
    FOR_EACH (i, (at).count)                                                    \
    (values)[i] = (at).carefully && !SERIAL                                     \
                      ? (row)[min((at).first + i * (at).spacing, (at).end - 1)] \
                      : ((row) + (at).first)[i * (at).spacing]

/* Gives keys in the form in which passes move them. */
INLINE void load_keys(code_t *keys, struct radix_input input, struct strided at)
{
    if (input.key_bytes == 1 && !MOVES_FLOATS)
        LOAD_STRIDED(keys, input.keys + input.start, at);
    else if (input.key_bytes == 2)
        LOAD_STRIDED(keys, (global const ushort *)input.keys + input.start, at);
    else
        LOAD_STRIDED(keys, (global const code_t *)input.keys + input.start, at);
    if (MOVES_FLOATS || !input.is_first)
        return;
    if (HAS_TAGS && input.format.infinity) {
        FOR_EACH (i, at.count)
            keys[i] = float_code(keys[i], input.format);
    } else if (at.carefully && input.format.is_bool) {
        FOR_EACH (i, at.count)
            keys[i] = keys[i] != 0;
    }
    FOR_EACH (i, at.count)
        keys[i] ^= (code_t)input.format.flip;
}

INLINE void load_tags(tag_t *tags, struct radix_input input, struct strided at)
{
    if (HAS_TAGS && !input.is_first) {
        LOAD_STRIDED(tags, input.tags + input.start, at);
    } else if (HAS_TAGS && at.carefully && input.given_tags) {
        LOAD_STRIDED(tags, input.given_tags + input.start, at);
    } else {
        FOR_EACH (i, at.count)
            tags[i] = at.first + i * at.spacing;
    }
}

/* How many keys have one digit: in the whole row, and in the row's tiles before this one. A tile's
 * keys with that digit go after all the row's keys with lower digits, and after `before_tile`. */
struct digit_counts {
    index_t in_row, before_tile;
};

/* Reads what count_digits and sum_parts left, for the tile that this work-group moves. */
INLINE struct digit_counts counts_of(struct radix_shape shape, struct radix_buffers buffers,
                                     index_t row, index_t tile, int digit)
{
    const index_t part = tile >> shape.part_tiles_log2;
    global const index_t *sums = buffers.part_counts + row * shape.parts.value * DIGITS + digit;
    return (struct digit_counts){sums[(shape.parts.value - 1) * DIGITS],
                                 (part > 0 ? sums[(part - 1) * DIGITS] : 0) +
                                     buffers.tile_counts[get_group_id(0) * DIGITS + digit]};
}

/* What a pass writes. */
struct radix_output {
    bool is_last;
    int key_bytes;    /* 0 where the keys are needed no more */
    int dropped_bits; /* A truncated code loses this many low bits. */
    code_t flip;      /* The last pass turns codes back into keys with this. */
    global uchar *keys;
    global tag_t *tags;
};

INLINE struct radix_output output_of(struct radix_shape shape, int pass,
                                     struct radix_buffers buffers)
{
    const int passes_left = PASSES_AFTER(buffers.needed, pass);
    const bool is_last = passes_left == 0, is_spare = passes_left % 2;
    const int next = is_last ? 0 : next_pass(*buffers.needed, pass);
    return (struct radix_output){
        .is_last = is_last,
        .key_bytes =
            HAS_TAGS && is_last && !shape.arrays.gives_keys ? 0 : key_bytes_in(shape, next),
        .dropped_bits =
            reads_truncated(shape, next) ? 8 * (next - pass + digit_byte_in(shape, pass)) : 0,
        .flip = is_last && !MOVES_FLOATS ? shape.arrays.format.flip : 0,
        .keys = is_spare ? buffers.spare_keys : buffers.final_keys,
        .tags = is_spare ? buffers.spare_tags : buffers.final_tags,
    };
}

/* The last pass widens tags to the output's type. */
INLINE void output_put(struct radix_output output, index_t place, struct tagged_key value)
{
    const code_t key =
        output.key_bytes < sizeof(code_t) ? value.key >> output.dropped_bits : value.key;
    if (!HAS_TAGS || output.key_bytes > 0)
        key_put(output.keys, output.key_bytes, place,
                HAS_TAGS && !output.is_last ? key : key ^ output.flip);
    if (HAS_TAGS && output.is_last)
        ((global long *)output.tags)[place] = value.tag;
    else if (HAS_TAGS)
        output.tags[place] = value.tag;
}

#endif
