/* Sorts that are too small for radix passes to pay. `sort_rows` takes whole rows into local memory.
 * A few longer rows are cut into runs, which `sort_runs` sorts and `merge_runs` merges.
 *
 * Part of sort.cl, which lists what it requires. */
#ifndef ORDER_SORT_SHORT_CL
#define ORDER_SORT_SHORT_CL

#include "generated.h"
#include "order/entries.cl"
#include "order/keys.cl"
#include "order/shape.h"

enum {
    SEARCHES = 8 /* An item makes this many binary searches at once, to overlap their loads. */
};

INLINE entry entry_at(const step_t *s, index_t row, index_t position, code_t flip)
{
    return ENTRY(code_of(key_at(s, row, position), flip), position);
}

/* Writes the key and the tag at `position` of the row to element `to` of the outputs. */
INLINE void write_sorted(const step_t *s, index_t row, index_t position, index_t to)
{
#if WRITES_KEYS
    SORTED_KEYS(s)[to] = key_at(s, row, position);
#endif
#if HAS_TAGS
    SORTED_TAGS(s)[to] = load_tag(s, point_at(s, row, position));
#endif
}

KERNEL(GROUP) sort_rows(STEP_PARAMS(args), struct short_sort_shape shape)
{
    BIND_STEP(s, args);
    local entry entries[MOST_ENTRIES];
    const int length = shape.length.value;
    const index_t first_row = get_group_id(0) * shape.group_rows;
    const int rows = min(shape.group_rows, shape.rows - first_row);
    for (int i = ITEM; i < rows * length; i += GROUP) {
        index_t row = i;
        const index_t position = divide(&row, shape.length);
        entries[i] = entry_at(s, first_row + row, position, shape.flip);
    }
    BARRIER();
    entries_sort(entries, rows, length);
    for (int i = ITEM; i < rows * length; i += GROUP) {
        index_t row = i;
        divide(&row, shape.length);
        write_sorted(s, first_row + row, POSITION_OF(entries[i]), first_row * length + i);
    }
}

#if !SERIAL

/* Each run has RUN_LENGTH places in `runs`, and the last of a row is filled up with NO_ENTRY. */
KERNEL(GROUP) sort_runs(STEP_PARAMS(args), struct short_sort_shape shape, global entry *runs)
{
    BIND_STEP(s, args);
    local entry entries[RUN_LENGTH];
    index_t row = get_group_id(0);
    const index_t first = divide(&row, shape.runs) * RUN_LENGTH;
    for (int i = ITEM; i < RUN_LENGTH; i += GROUP)
        entries[i] =
            first + i < shape.length.value ? entry_at(s, row, first + i, shape.flip) : NO_ENTRY;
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
KERNEL(GROUP) merge_runs(STEP_PARAMS(args), struct short_sort_shape shape, global const entry *runs)
{
    BIND_STEP(s, args);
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

#endif
