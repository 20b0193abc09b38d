/* Sorts that are too small for radix passes to pay. `sort_rows` takes whole rows into local memory.
 * A few longer rows are cut into runs, which `sort_runs` sorts and `merge_runs` merges.
 *
 * Requires from "generated.h", besides what keys.cl and entries.cl list:
 *   MOST_ENTRIES   the most keys that a work-group of sort_rows takes
 *   RUN_LENGTH     the keys of a run */
#include "generated.h"
#include "order/entries.cl"
#include "order/keys.cl"
#include "order/shape.h"

#if !defined(MOST_ENTRIES) || !defined(RUN_LENGTH)
#error "define MOST_ENTRIES and RUN_LENGTH first"
#endif

enum {
    SEARCHES = 8 /* An item makes this many binary searches at once, to overlap their loads. */
};

/* The parameters of all three kernels, and the struct that BIND_SORT makes of them. */
#define SORT_PARAMS(s, shape, runs)                                                   \
    struct short_sort_shape shape, global const uchar *restrict s##_keys,             \
        global const long *restrict s##_tags, global uchar *restrict s##_sorted_keys, \
        global long *restrict s##_sorted_tags, global entry *restrict runs

struct short_sort {
    struct sort_arrays arrays;
    index_t length;
    global const uchar *keys;
    global const long *tags;
    global uchar *sorted_keys;
    global long *sorted_tags;
};

#define BIND_SORT(s, shape)                                                  \
    const struct short_sort s = {shape.arrays, shape.length.value, s##_keys, \
                                 s##_tags,     s##_sorted_keys,    s##_sorted_tags}

INLINE code_t key_at(struct short_sort s, index_t row, index_t position)
{
    const code_t raw = key_get(s.keys + s.arrays.keys_offset_bytes, s.arrays.format.size_bytes,
                               row * s.length + position);
    return s.arrays.format.is_bool ? raw != 0 : raw;
}

INLINE entry entry_at(struct short_sort s, index_t row, index_t position)
{
    return ENTRY(code_of(key_at(s, row, position), s.arrays.format), position);
}

/* Writes the key and the tag at `position` of the row to element `to` of the outputs. */
INLINE void write_sorted(struct short_sort s, index_t row, index_t position, index_t to)
{
    if (s.arrays.gives_keys)
        key_put(s.sorted_keys, s.arrays.format.size_bytes, to, key_at(s, row, position));
    if (s.arrays.gives_tags)
        s.sorted_tags[to] = s.arrays.takes_tags
                                ? s.tags[s.arrays.tags_offset + row * s.length + position]
                                : position;
}

KERNEL(GROUP) sort_rows(SORT_PARAMS(s, shape, runs))
{
    BIND_SORT(s, shape);
    local entry entries[MOST_ENTRIES];
    const int length = shape.length.value;
    const index_t first_row = get_group_id(0) * shape.group_rows;
    const int rows = min(shape.group_rows, shape.rows - first_row);
#pragma unroll 1
    for (int i = ITEM; i < rows * length; i += GROUP) {
        index_t row = i;
        const index_t position = divide(&row, shape.length);
        entries[i] = entry_at(s, first_row + row, position);
    }
    BARRIER();
    entries_sort(entries, rows, length);
#pragma unroll 1
    for (int i = ITEM; i < rows * length; i += GROUP) {
        index_t row = i;
        divide(&row, shape.length);
        write_sorted(s, first_row + row, POSITION_OF(entries[i]), first_row * length + i);
    }
}

#if !SERIAL

/* Each run has RUN_LENGTH places in `runs`, and the last of a row is filled up with NO_ENTRY. */
KERNEL(GROUP) sort_runs(SORT_PARAMS(s, shape, runs))
{
    BIND_SORT(s, shape);
    local entry entries[RUN_LENGTH];
    index_t row = get_group_id(0);
    const index_t first = divide(&row, shape.runs) * RUN_LENGTH;
    for (int i = ITEM; i < RUN_LENGTH; i += GROUP)
        entries[i] = first + i < shape.length.value ? entry_at(s, row, first + i) : NO_ENTRY;
    BARRIER();
    entries_sort(entries, 1, RUN_LENGTH);
    for (int i = ITEM; i < RUN_LENGTH; i += GROUP)
        runs[get_group_id(0) * RUN_LENGTH + i] = entries[i];
}

/* How many entries precede `mine` in the first SEARCHES of `count` runs. */
INLINE int count_preceding(global const entry *runs, int count, entry mine)
{
    int places[SEARCHES], total = 0;
    FOR_EACH (i, SEARCHES)
        places[i] = min(i, count - 1) * RUN_LENGTH;
    for (int left = RUN_LENGTH; left > 0; left /= 2) {
        const int stride = max(left / 2, 1);
        FOR_EACH (i, SEARCHES) {
            const entry other = runs[places[i] + stride - 1];
            places[i] += PRECEDES(other, mine) ? stride : 0;
        }
    }
    FOR_EACH (i, SEARCHES)
        total += i < count ? places[i] - i * RUN_LENGTH : 0;
    return total;
}

/* An item for each point: its place is the number of entries that precede it, in all runs. */
KERNEL(GROUP) merge_runs(SORT_PARAMS(s, shape, runs))
{
    BIND_SORT(s, shape);
    index_t row = get_global_id(0);
    const index_t number = divide(&row, shape.length);
    if (row >= shape.rows)
        return;
    runs += row * shape.runs.value * RUN_LENGTH;
    const entry mine = runs[number];
    int place = 0;
    for (int run = 0; run < shape.runs.value; run += SEARCHES)
        place += count_preceding(runs + run * RUN_LENGTH, shape.runs.value - run, mine);
    write_sorted(s, row, POSITION_OF(mine), row * shape.length.value + place);
}

#endif
