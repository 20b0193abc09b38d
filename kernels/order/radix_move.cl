/* The moving half of a radix pass on a GPU. A work-group sorts its tile by the digit in local
 * memory, so that the keys of each digit are written to global memory as one run:
 *
 *   1. Each subgroup loads a contiguous share of the tile, and makes a histogram of its digits.
 *   2. place_digits scans the histograms, which gives where each subgroup's keys of each digit
 * start.
 *   3. Each subgroup ranks its keys, one from each lane at a time (peers.cl), and puts each at once
 *      in its place in local memory. So no rank takes up a register.
 *   4. write_tile copies the sorted tile out, with neighbouring items taking neighbouring keys.
 *
 * The larger the tile, the longer the runs and the fewer the partly written cache lines. So
 * MOVE_GROUP may exceed DIGITS, and then only the first items take part in step 2.
 *
 * Part of sort.cl, which explains the algorithm and lists what it requires. */
#ifndef ORDER_RADIX_MOVE_CL
#define ORDER_RADIX_MOVE_CL

#include "common/capped.cl"
#include "common/warp.cl"
#include "generated.h"
#include "order/radix.cl"
#include "order/shape.h"
#ifdef WARP
#include "order/peers_nvidia.cl"
#else
#include "order/peers.cl"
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
 * `shifts[digit]` to the distance from a key's place in that tile to its place in the output. */
INLINE void place_digits(local uint (*histograms)[DIGITS], local index_t *shifts,
                         const struct digit_counts *counts, index_t row_start, local void *scratch)
{
    ulong total = 0;
    if (HAS_DIGITS) {
        FOR_EACH (i, ITEM_DIGITS) {
            uint in_tile = 0;
            FOR_EACH (subgroup, SUBGROUPS)
                in_tile += histograms[subgroup][ITEM * ITEM_DIGITS + i];
            total += (ulong)counts[i].in_row << TILE_COUNT_BITS | in_tile;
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
        raw_t keys[TILE];
#if HAS_TAGS
        tag_t tags[TILE];
#endif
    };
#endif
    ulong scratch[MOVE_GROUP];
} stage_t;

struct tagged_key {
    raw_t key;
    tag_t tag;
};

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

/* A sorted tile, and where it goes. */
struct sorted_tile {
    local const stage_t *stage;
    local const index_t *shifts;
    struct radix_arrays to;
    code_t flip;
    int byte;         /* This byte of a key is its digit. */
    int dropped_bits; /* A truncated key loses this many low bits. */
};

/* Writes the first `count` keys and tags. Keys are cut to `truncated_bytes`, unless that is 0. */
INLINE void write_tile(struct sorted_tile tile, int count, bool is_last, int truncated_bytes)
{
#pragma unroll 8
    for (int i = 0; i < ITEM_KEYS; i++) {
        const int place = ITEM + i * MOVE_GROUP;
        if (count < TILE && place >= count)
            break;
        const struct tagged_key value = stage_get(tile.stage, place);
        const index_t target = tile.shifts[digit_of(value.key, tile.flip, tile.byte)] + place;
        if (truncated_bytes == 1)
            ((global uchar *)tile.to.keys)[target] = value.key >> tile.dropped_bits;
        else if (truncated_bytes == 2)
            ((global ushort *)tile.to.keys)[target] = value.key >> tile.dropped_bits;
        else
            put_key(tile.to, is_last, target, value.key);
#if HAS_TAGS
        put_tag(tile.to, is_last, target, value.tag);
#endif
    }
}

/* Passes constants for a whole tile, so that each case compiles to a loop without branches. */
INLINE void write_any_tile(struct sorted_tile tile, int count, bool is_last, int truncated_bytes)
{
    if (count < TILE)
        write_tile(tile, count, is_last, truncated_bytes);
    else if (is_last)
        write_tile(tile, TILE, true, 0);
    else if (truncated_bytes == 1)
        write_tile(tile, TILE, false, 1);
    else if (truncated_bytes == 2)
        write_tile(tile, TILE, false, 2);
    else
        write_tile(tile, TILE, false, 0);
}

/* A work-group moves one tile of one row. */
CAPPED_KERNEL(MOVE_GROUP)
move_tiles(STEP_PARAMS(args), struct radix_shape shape, int pass, global uint *needed,
           global uint *tile_counts, global index_t *part_counts, global raw_t *spare_keys,
           global raw_t *final_keys, global tag_t *spare_tags)
{
    BIND_STEP(s, args);
    local stage_t stage;
    local uint histograms[SUBGROUPS][DIGITS];
    local uint scratch[MOVE_GROUP];
    local index_t shifts[DIGITS];
    local int shared_byte;
    if (!IS_NEEDED(needed, pass))
        return;
    const int passes_left = PASSES_AFTER(needed, pass);
    const struct radix_arrays from =
        arrays_of(s, passes_left + 1, spare_keys, final_keys, spare_tags);
    index_t row = get_group_id(0);
    const index_t tile = divide(&row, shape.tiles), row_start = row * shape.length;
    const index_t first = tile * TILE + ITEM / SUBGROUP * (SUBGROUP * ITEM_KEYS) + ITEM % SUBGROUP;
    const index_t end = shape.length;
    const struct radix_row input = {s, pass, row, row_start};

    /* Padding has the highest digit, so it stays at the end of the tile and is not written. */
    raw_t keys[ITEM_KEYS];
    tag_t tags[ITEM_KEYS] = {0};
    struct digit_counts counts[ITEM_DIGITS];
    LOAD_KEYS(keys, from.keys, input, shape, first, SUBGROUP, end, padding_key(shape.flip, pass));
    if (HAS_DIGITS)
        FOR_EACH (i, ITEM_DIGITS)
            counts[i] =
                counts_of(shape, tile_counts, part_counts, row, tile, ITEM * ITEM_DIGITS + i);
#if HAS_TAGS
    LOAD_STRIDED(tags, evaluate_tag, from.tags, input, shape, first, SUBGROUP, end, 0);
#endif
    local uint *histogram = histograms[ITEM / SUBGROUP];
    FOR_EACH (i, DIGITS / SUBGROUP)
        histogram[i * SUBGROUP + ITEM % SUBGROUP] = 0;
    if (ITEM == 0)
        shared_byte = DIGIT_BYTE(shape, pass);
    SUBGROUP_BARRIER();
    FOR_EACH (i, ITEM_KEYS)
        atomic_inc(&histogram[digit_of(keys[i], shape.flip, DIGIT_BYTE(shape, pass))]);
    BARRIER();
    place_digits(histograms, shifts, counts, row_start, stage.scratch);
    BARRIER();

    /* Reading the byte's number back from local memory makes the compiler extract each digit again.
     * Otherwise it would keep them all in registers since the histogram. */
    const int byte = shared_byte;
    RANKING_LOOP
    for (int i = 0; i < ITEM_KEYS; i++) {
        const uint place = take_place(digit_of(keys[i], shape.flip, byte), histogram, scratch);
        stage_put(&stage, place, (struct tagged_key){keys[i], tags[i]});
    }
    BARRIER();
    const int next = next_pass(*needed, pass);
    const struct sorted_tile sorted = {
        &stage,     shifts, arrays_of(s, passes_left, spare_keys, final_keys, spare_tags),
        shape.flip, byte,   8 * (next - pass + byte)};
    write_any_tile(sorted, min(end - tile * TILE, (index_t)TILE), passes_left == 0,
                   passes_left == 0 ? 0 : TRUNCATED_BYTES(shape, next));
}

#endif
