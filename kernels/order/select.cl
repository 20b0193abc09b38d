/* Finds the k entries (entries.cl) of each row that would come first if it were sorted, by a
 * tournament. Level 0 is the row. Each level is cut into chunks, and the level above it holds each
 * chunk's least entry, its winner. The least k of a level all lie in the chunks whose winners are
 * the least k of the level above. steps/order/select.c launches
 *
 *   hold_round     once for each level above the row, to make it; this reads the row once, at a
 *                  speed that no data can change
 *   select_first   which comes down from the top, and searches only k chunks of each level
 *
 * A chunk has FAN entries, SUBGROUP apart, so that the items of a subgroup read neighbours.
 *
 * Requires from "generated.h", besides what keys.cl and entries.cl list:
 *   GROUP                the items of a work-group
 *   SUBGROUP             the neighbouring items whose chunks interleave
 *   LOADS                the entries that an item of hold_round loads at once
 *   OFFERS               the entries that an item of select_first offers as candidates at once
 *   MOST_ENTRIES         the room for candidates: the largest k, and GROUP * OFFERS more
 *   load_key(s, p)       evaluates the key at a point
 *   RAW                  the unsigned type of a key's size
 *   INFINITY_BITS        the bits of a key's infinity, or 0 if it is not a float
 *   IS_WANTED(s, p)      whether a point takes part
 *   FOUND_KEYS(s)        the output of k keys for each row
 *   FOUND_POSITIONS(s)   the output of their positions
 *   FOUND_COUNTS(s)      the output of how many each row had */
#include "generated.h"
#include "order/shape.h"

#if !defined(GROUP) || !defined(SUBGROUP) || !defined(IS_WANTED)
#error "define GROUP, SUBGROUP and IS_WANTED first"
#endif
#if !defined(RAW) || !defined(INFINITY_BITS)
#error "define RAW and INFINITY_BITS first"
#endif
#if !defined(LOADS) || !defined(OFFERS) || !defined(MOST_ENTRIES)
#error "define LOADS, OFFERS and MOST_ENTRIES first"
#endif
#if !defined(FOUND_KEYS) || !defined(FOUND_POSITIONS) || !defined(FOUND_COUNTS)
#error "define FOUND_KEYS, FOUND_POSITIONS and FOUND_COUNTS first"
#endif

#include "order/entries.cl"
#include "order/keys.cl"

#define FAN SELECT_FAN
#define GROUP_OFFERS (GROUP * OFFERS)

typedef RAW raw_t;

INLINE point point_at(const step_t *s, index_t row, index_t position)
{
    return unravel(s, unravel(s, ORIGIN, row, 0, ROW_RANK, -1), position, ROW_RANK, RANK, -1);
}

INLINE raw_t key_at(const step_t *s, index_t row, index_t position)
{
    return PASTE(as_, RAW)(load_key(s, point_at(s, row, position)));
}

/* One level of one row. */
struct select_level {
    index_t count;
    global entry *entries; /* Level 0 has none stored: row_entry evaluates them. */
};

INLINE index_t chunk_of(uindex_t number)
{
    return number / (SUBGROUP * FAN) * SUBGROUP + number % SUBGROUP;
}

INLINE index_t chunk_start(uindex_t chunk)
{
    return chunk / SUBGROUP * (SUBGROUP * FAN) + chunk % SUBGROUP;
}

INLINE struct select_level level_of(struct select_shape shape, global entry *winners, index_t row,
                                    int height)
{
    struct select_level level = {shape.length, winners + row * shape.row_winners};
    for (int below = 0; below < height; below++) {
        level.entries += below > 0 ? level.count : 0;
        level.count = chunk_of(level.count - 1) / SUBGROUP * SUBGROUP + SUBGROUP;
    }
    return level;
}

/* row_entry and level_entry give NO_ENTRY for a number past the end. They load the last entry in
 * its stead, so that loads need no branch. */
INLINE entry row_entry(const step_t *s, index_t row, struct select_level level, index_t number,
                       code_t flip)
{
    const index_t position = min(number, level.count - 1);
    const raw_t raw = key_at(s, row, position);
    const struct key_format format = {
        .sign_bit = 1UL << (8 * sizeof(raw_t) - 1), .infinity = INFINITY_BITS, .flip = flip};
    const bool is_nan = INFINITY_BITS != 0 && float_is_nan(raw, format);
    const bool takes_part =
        (number < level.count) & !is_nan & IS_WANTED(s, point_at(s, row, position));
    /* Each form is a fifth slower for the other kind of key on an H200. */
    if (INFINITY_BITS == 0)
        return ENTRY(code_of(raw, format), position) | (entry)((ulong)takes_part - 1);
    return takes_part ? ENTRY(code_of(raw, format), position) : NO_ENTRY;
}

INLINE entry level_entry(struct select_level level, index_t number)
{
    const entry found = level.entries[min(number, level.count - 1)];
    return number < level.count ? found : NO_ENTRY;
}

/* For each `i` below `count`, sets `entries[i]` to the entry of a level whose number is `number`,
 * an expression of `i`. */
#define LOAD_ENTRIES(entries, i, count, number, s, row, level, height, flip) \
    if ((height) == 0) {                                                     \
        FOR_EACH (i, count)                                                  \
            entries[i] = row_entry(s, row, level, number, flip);             \
    } else {                                                                 \
        FOR_EACH (i, count)                                                  \
            entries[i] = level_entry(level, number);                         \
    }

/* Makes the level above `height`. Each row has `row_groups` work-groups. */
KERNEL(GROUP)
hold_round(STEP_PARAMS(args), struct select_shape shape, global entry *winners, int height,
           struct divisor row_groups)
{
    BIND_STEP(s, args);
    index_t row = get_group_id(0);
    const index_t begin = divide(&row, row_groups) * SELECT_GROUP_CHUNKS;
    const struct select_level level = level_of(shape, winners, row, height);
    const struct select_level above = level_of(shape, winners, row, height + 1);
    const index_t end = min(begin + SELECT_GROUP_CHUNKS, above.count);
    for (index_t chunk = begin + ITEM; chunk < end; chunk += GROUP) {
        entry winner = NO_ENTRY;
        for (int done = 0; done < FAN; done += LOADS) {
            entry rivals[LOADS];
            LOAD_ENTRIES(rivals, i, LOADS, chunk_start(chunk) + (done + i) * SUBGROUP, s, row,
                         level, height, shape.flip);
            FOR_EACH (i, LOADS)
                winner = PRECEDES(rivals[i], winner) ? rivals[i] : winner;
        }
        above.entries[chunk] = winner;
    }
}

/* The entries that may be among the least k. Every item has its own copy of this struct, with the
 * same values. */
struct select_candidates {
    local entry *entries;
    local int *next; /* Items take the places for new candidates from this counter. */
    int count;
    entry threshold; /* Only an entry that precedes this one can be among the least k. */
};

/* Takes in the entries just offered. Sorts the candidates and keeps the least k, if `prune` says so
 * or if they have become many. The whole work-group calls it. */
INLINE void candidates_settle(struct select_candidates *candidates, int k, bool prune)
{
    BARRIER();
    candidates->count = *candidates->next;
    prune |= candidates->count > min(2 * k + GROUP, MOST_ENTRIES - GROUP_OFFERS);
    entries_sort(candidates->entries, 1, prune ? candidates->count : 0);
    if (prune && candidates->count >= k) {
        candidates->count = k;
        candidates->threshold = candidates->entries[k - 1];
    }
    BARRIER();
    if (ITEM == 0)
        *candidates->next = candidates->count;
    BARRIER();
}

/* The number of entry `member` of the chunk at `height` that covers a position of the row. */
INLINE index_t chunk_member(index_t position, int height, int member)
{
    for (int level = 0; level <= height; level++)
        position = chunk_of(position);
    return chunk_start(position) + member * SUBGROUP;
}

/* A work-group takes one row. The least k of the level above, its leaders, are candidates already.
 * Their positions are kept in the output while the other entries of their chunks are offered. */
KERNEL(GROUP) select_first(STEP_PARAMS(args), struct select_shape shape, global entry *winners)
{
    BIND_STEP(s, args);
    local entry entries[MOST_ENTRIES];
    local int next;
    const index_t row = get_group_id(0);
    const int k = shape.wanted;
    global long *leaders = FOUND_POSITIONS(s) + row * shape.wanted;
    struct select_candidates candidates = {entries, &next, 0, NO_ENTRY};
    if (ITEM == 0)
        next = 0;
    BARRIER();
    for (int height = shape.height; height >= 0; height--) {
        const struct select_level level = level_of(shape, winners, row, height);
        const bool is_top = height == shape.height;
        const int total = is_top ? level.count : candidates.count * FAN;
        for (int first = 0; first < total; first += GROUP_OFFERS) {
            index_t leader[OFFERS], numbers[OFFERS];
            entry offers[OFFERS];
            FOR_EACH (i, OFFERS) {
                const int offer = first + i * GROUP + ITEM;
                leader[i] = is_top || offer >= total ? -1 : leaders[offer / FAN];
                numbers[i] = offer >= total ? level.count
                             : is_top       ? offer
                                            : chunk_member(leader[i], height, offer % FAN);
            }
            LOAD_ENTRIES(offers, i, OFFERS, numbers[i], s, row, level, height, shape.flip);
            FOR_EACH (i, OFFERS)
                if (PRECEDES(offers[i], candidates.threshold) &&
                    POSITION_OF(offers[i]) != leader[i])
                    entries[atomic_inc(&next)] = offers[i];
            candidates_settle(&candidates, k, first + GROUP_OFFERS >= total);
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
        for (int i = ITEM; i < k; i += GROUP)
            leaders[i] = i < candidates.count ? POSITION_OF(entries[i]) : -1;
        barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    }
    for (int i = ITEM; i < k; i += GROUP)
        FOUND_KEYS(s)
    [row * shape.wanted + i] = i < candidates.count ? key_at(s, row, POSITION_OF(entries[i])) : 0;
    if (ITEM == 0)
        FOUND_COUNTS(s)[row] = candidates.count;
}
