/* The moving half of a radix pass on a GPU. A work-group sorts its tile by the digit in local
 * memory, so that the keys of each digit are written to global memory as one run:
 *
 *   1. Each subgroup loads a contiguous share of the tile, and makes a histogram of its digits.
 *   2. place_digits scans the histograms, which gives where each subgroup's keys of each digit
 *      start.
 *   3. Each subgroup ranks its keys, one from each lane at a time (peers.cl), and puts each at once
 *      in its place in local memory. So no rank takes up a register.
 *   4. write_tile copies the sorted tile out, with neighbouring items taking neighbouring keys.
 *
 * The larger the tile, the longer the runs and the fewer the partly written cache lines. So
 * MOVE_GROUP may exceed DIGITS, and then only the first items take part in step 2.
 *
 * Part of radix.cl, which explains the algorithm and lists what it requires. */
#ifndef ORDER_RADIX_MOVE_CL
#define ORDER_RADIX_MOVE_CL

#include "common/capped.cl"
#include "common/warp.cl"
#include "generated.h"
#include "order/radix_pass.cl"
#include "order/shape.h"
#ifdef WARP
#include "order/peers_nvidia.cl"
#else
#include "order/peers.cl"
#endif

#if LOOKS_BACK
#include "order/radix_lookback.cl"
#endif

#define T ulong
#define SCAN_ITEMS MOVE_GROUP
#include "common/group_scan.cl"

#define SUBGROUPS (MOVE_GROUP / SUBGROUP)
/* In step 2, each item for which HAS_DIGITS holds takes ITEM_DIGITS neighbouring digits. */
#define ITEM_DIGITS ((DIGITS + MOVE_GROUP - 1) / MOVE_GROUP)
#define HAS_DIGITS (MOVE_GROUP <= DIGITS || ITEM < DIGITS)
/* One scan serves two counts: the tile's in this many low bits of a word, and the row's above. */
#define TILE_COUNT_BITS 16

/* Turns each subgroup's count of a digit into where its keys start in the sorted tile. Sets
 * `shifts[digit]` to the distance from a key's place in that tile to its place in the output, and
 * `in_tile` to the counts of this item's digits. */
INLINE void place_digits(local uint (*histograms)[DIGITS], local index_t *shifts,
                         const struct digit_counts *counts, uint *in_tile, index_t row_start,
                         local void *scratch)
{
    ulong total = 0;
    if (HAS_DIGITS) {
        FOR_EACH (i, ITEM_DIGITS) {
            in_tile[i] = 0;
            FOR_EACH (subgroup, SUBGROUPS)
                in_tile[i] += histograms[subgroup][ITEM * ITEM_DIGITS + i];
            total += (ulong)counts[i].in_row << TILE_COUNT_BITS | in_tile[i];
        }
    }
    const ulong before = ulong_scan_group(0, &total, scratch);
    if (!HAS_DIGITS)
        return;
    uint start = (ushort)before;
    index_t output_start = row_start + (index_t)(before >> TILE_COUNT_BITS);
    FOR_EACH (i, ITEM_DIGITS) {
        const int digit = ITEM * ITEM_DIGITS + i;
        shifts[digit] = output_start + counts[i].before_tile - start;
        output_start += counts[i].in_row;
        FOR_EACH (subgroup, SUBGROUPS) {
            const uint count = histograms[subgroup][digit];
            histograms[subgroup][digit] = start;
            start += count;
        }
    }
}

/* The local memory for the sorted tile. Before that it is the `scratch` of step 2. A key and a tag
 * that are PAIRED lie side by side, and take one access. */
typedef union {
#if PAIRED
    uint2 pairs[TILE];
#else
    struct {
        code_t keys[TILE];
#if HAS_TAGS
        tag_t tags[TILE];
#endif
    };
#endif
    ulong scratch[MOVE_GROUP];
} stage_t;

INLINE void stage_put(local stage_t *stage, int place, struct tagged_key value)
{
#if PAIRED
    stage->pairs[place] = (uint2)(value.key, value.tag);
#else
    stage->keys[place] = value.key;
#if HAS_TAGS
    stage->tags[place] = value.tag;
#endif
#endif
}

INLINE struct tagged_key stage_get(local const stage_t *stage, int place)
{
#if PAIRED
    const uint2 pair = stage->pairs[place];
    return (struct tagged_key){pair.x, pair.y};
#elif HAS_TAGS
    return (struct tagged_key){stage->keys[place], stage->tags[place]};
#else
    return (struct tagged_key){stage->keys[place]};
#endif
}

/* Loads this item's keys and tags in batches, by way of places in the stage that it alone uses.
 * Padding has the highest digit, so it stays at the end of the tile and is not written. */
INLINE void load_carefully(code_t *keys, tag_t *tags, struct radix_input input, index_t first,
                           index_t end, code_t padding, local stage_t *stage)
{
#pragma unroll 1
    for (int done = 0; done < ITEM_KEYS; done += CAREFUL_BATCH) {
        const struct strided at = {true, CAREFUL_BATCH, SUBGROUP, first + done * SUBGROUP, end};
        code_t some_keys[CAREFUL_BATCH];
        tag_t some_tags[CAREFUL_BATCH];
        load_keys(some_keys, input, at);
        load_tags(some_tags, input, at);
        FOR_EACH (i, CAREFUL_BATCH) {
            const code_t key = i * SUBGROUP < end - at.first ? some_keys[i] : padding;
            if (done + i < ITEM_KEYS)
                stage_put(stage, (done + i) * MOVE_GROUP + ITEM,
                          (struct tagged_key){key, some_tags[i]});
        }
    }
    FOR_EACH (i, ITEM_KEYS) {
        const struct tagged_key value = stage_get(stage, i * MOVE_GROUP + ITEM);
        keys[i] = value.key;
        tags[i] = value.tag;
    }
}

/* A sorted tile, and where it goes. */
struct sorted_tile {
    local const stage_t *stage;
    local const index_t *shifts;
    struct key_format format;
    int byte; /* This byte of a key is its digit. */
};

INLINE void write_key(struct sorted_tile tile, struct radix_output output, int place)
{
    const struct tagged_key value = stage_get(tile.stage, place);
    output_put(output, tile.shifts[digit_of(value.key, tile.format, tile.byte)] + place, value);
}

/* The last two arguments are constants that repeat the output's, so the loop has no branches. */
INLINE void write_whole_tile(struct sorted_tile tile, struct radix_output output, bool is_last,
                             int key_bytes)
{
    output.is_last = is_last;
    output.key_bytes = key_bytes;
#pragma unroll 8
    for (int i = 0; i < ITEM_KEYS; i++)
        write_key(tile, output, ITEM + i * MOVE_GROUP);
}

/* Writes the first `count` keys and tags. Without tags, the last pass writes as the others do. */
INLINE void write_tile(struct sorted_tile tile, struct radix_output output, int count)
{
    const bool is_last = HAS_TAGS && output.is_last;
    const int key_bytes = output.key_bytes;
    if (count < TILE || (is_last && key_bytes % sizeof(code_t) != 0)) {
#pragma unroll 2
        for (int place = ITEM; place < count; place += MOVE_GROUP)
            write_key(tile, output, place);
    } else if (is_last && key_bytes == 0) {
        write_whole_tile(tile, output, true, 0);
    } else if (is_last) {
        write_whole_tile(tile, output, true, sizeof(code_t));
    } else if (key_bytes == 1 && !MOVES_FLOATS) {
        write_whole_tile(tile, output, false, 1);
    } else if (key_bytes == 2) {
        write_whole_tile(tile, output, false, 2);
    } else {
        write_whole_tile(tile, output, false, sizeof(code_t));
    }
}

/* A work-group moves one tile of one row. */
CAPPED_KERNEL(MOVE_GROUP) move_tiles(RADIX_PARAMS(shape, pass, buffers))
{
    BIND_BUFFERS(buffers);
    local stage_t stage;
    local uint histograms[SUBGROUPS][DIGITS];
    local uint scratch[MOVE_GROUP];
    local index_t shifts[DIGITS];
    local int shared_byte;
    if (!IS_NEEDED(buffers.needed, pass))
        return;
    const bool looks_back = LOOKS_BACK && pass > 0;
    index_t row = get_group_id(0);
#if LOOKS_BACK
    local index_t taken;
    row = take_tile(buffers, pass, &taken);
    global ulong *posts = buffers.posts + (long)row * DIGITS + ITEM * ITEM_DIGITS;
#endif
    const index_t tile = divide(&row, shape.tiles);
    const index_t first = tile * TILE + ITEM / SUBGROUP * (SUBGROUP * ITEM_KEYS) + ITEM % SUBGROUP;
    const index_t end = shape.length;
    const int count = min(end - tile * TILE, (index_t)TILE);
    const struct radix_input input = input_of(shape, pass, buffers, row);

    code_t keys[ITEM_KEYS];
    tag_t tags[ITEM_KEYS];
    struct digit_counts counts[ITEM_DIGITS];
    if (needs_care(input, count)) {
        load_carefully(keys, tags, input, first, end, padding_key(input.format, pass), &stage);
    } else {
        const struct strided whole = {false, ITEM_KEYS, SUBGROUP, first};
        load_keys(keys, input, whole);
        load_tags(tags, input, whole);
    }
    if (HAS_DIGITS)
        FOR_EACH (i, ITEM_DIGITS)
            counts[i] =
                looks_back
                    ? (struct digit_counts){row_counts(buffers, row, pass)[ITEM * ITEM_DIGITS + i]}
                    : counts_of(shape, buffers, row, tile, ITEM * ITEM_DIGITS + i);
    local uint *histogram = histograms[ITEM / SUBGROUP];
    FOR_EACH (i, DIGITS / SUBGROUP)
        histogram[i * SUBGROUP + ITEM % SUBGROUP] = 0;
    if (ITEM == 0)
        shared_byte = input.byte;
    SUBGROUP_BARRIER();
    FOR_EACH (i, ITEM_KEYS)
        atomic_inc(&histogram[digit_of(keys[i], input.format, input.byte)]);
    BARRIER();
    uint in_tile[ITEM_DIGITS];
    place_digits(histograms, shifts, counts, in_tile, input.start, stage.scratch);
#if LOOKS_BACK
    if (looks_back && HAS_DIGITS)
        FOR_EACH (i, ITEM_DIGITS)
            post_count(posts + i, tile, pass, in_tile[i]);
#endif
    BARRIER();

    /* Reading the byte's number back from local memory makes the compiler extract each digit again.
     * Otherwise it would keep them all in registers since the histogram. */
    const int byte = shared_byte;
    RANKING_LOOP
    for (int i = 0; i < ITEM_KEYS; i++) {
        const uint place = take_place(digit_of(keys[i], input.format, byte), histogram, scratch);
        stage_put(&stage, place, (struct tagged_key){keys[i], tags[i]});
    }
#if LOOKS_BACK
    if (looks_back && HAS_DIGITS)
        FOR_EACH (i, ITEM_DIGITS)
            shifts[ITEM * ITEM_DIGITS + i] += look_back(posts + i, tile, pass, in_tile[i]);
#endif
    BARRIER();
    write_tile((struct sorted_tile){&stage, shifts, input.format, byte},
               output_of(shape, pass, buffers), count);
}

#endif
