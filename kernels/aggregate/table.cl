/* A work-group's private accumulators, in local memory. The table has an entry for each position
 * that it holds. Each entry has several copies, its cells, side by side. An item always uses the
 * same copy, so that neighbouring items neither collide nor share a bank.
 *
 * Where there are a few times more positions than entries, a table holds a window of them, and
 * other work-groups read the same points for the other windows.
 *
 * With still more positions the table is a direct-mapped cache that never evicts: an entry belongs
 * to the first position that claims it, and the others go to global memory. A frequent position
 * nearly always gets its entry, which keeps skewed keys from queueing at one address.
 *
 * Part of aggregate.cl, which lists what it requires. */
#ifndef AGGREGATE_TABLE_CL
#define AGGREGATE_TABLE_CL

#include "aggregate/outputs.cl"
#include "aggregate/update.cl"
#include "common/peek.cl"
#include "generated.h"

struct aggregate_table {
    local char *memory; /* It has an array of cells for each output, and then a cache's tags. */
    int first;          /* A window starts at this position. */
    int entries, copies_log2, cells;
    bool is_cache;
};

#define CELLS(n, table) ((local VALUE_##n *)((table).memory + OFFSET_##n * (table).cells))

/* An entry's tag is the high bits of the position that owns it, or UNCLAIMED. */
#define TAGS(table) ((local uint *)((table).memory + CELL_BYTES * (table).cells))
#define UNCLAIMED UINT_MAX

#define CLEAR_CELL(n, table, cell) CELLS(n, table)[cell] = IDENTITY_##n;

INLINE void table_clear(struct aggregate_table table)
{
    for (int cell = ITEM; cell < table.cells; cell += GROUP) {
        EACH_OUTPUT(CLEAR_CELL, ARGS2(table, cell))
    }
    for (int entry = ITEM; table.is_cache && entry < table.entries; entry += GROUP)
        TAGS(table)[entry] = UNCLAIMED;
    BARRIER();
}

/* Whether a cache's entry belongs to this position, which takes it if it is free. */
INLINE bool table_claim(struct aggregate_table table, int entry, POSITION position)
{
    const uint tag = position >> (31 - clz(table.entries));
    uint owner = PEEK(TAGS(table) + entry, atomic_cmpxchg);
    if (owner == UNCLAIMED)
        owner = atomic_cmpxchg(TAGS(table) + entry, UNCLAIMED, tag);
    return owner == UNCLAIMED || owner == tag;
}

/* Whether this work-group reduces a point with this position. A negative one is skipped. */
INLINE bool table_takes(struct aggregate_table table, POSITION position)
{
    return table.is_cache ? position >= 0
                          : (PASTE(u, POSITION))(position - table.first) < table.entries;
}

#define UPDATE_OUTPUT(n, s, position, values) \
    global_update_##n((s)->OUTPUT_##n + position, (values).value##n);
#define UPDATE_CELL(n, table, cell, values) \
    local_update_##n(CELLS(n, table) + cell, (values).value##n);
#define JOIN_CELL(n, table, cell, values) \
    CELLS(n, table)[cell] = join_##n(CELLS(n, table)[cell], (values).value##n);

INLINE void table_add(const step_t *s, struct aggregate_table table, POSITION position,
                      values_t values)
{
    const int entry = table.is_cache ? position & (table.entries - 1) : position - table.first;
    const int cell = entry << table.copies_log2 | (ITEM & ((1 << table.copies_log2) - 1));
    if (table.is_cache && !table_claim(table, entry, position)) {
        EACH_OUTPUT(UPDATE_OUTPUT, ARGS3(s, position, values))
    } else if (SERIAL) {
        EACH_OUTPUT(JOIN_CELL, ARGS3(table, cell, values))
    } else {
        EACH_OUTPUT(UPDATE_CELL, ARGS3(table, cell, values))
    }
}

/* Joins an entry's copies, and reduces their total into the output unless no value came. Items
 * start at different copies, to stay in different banks. */
#define FLUSH_ENTRY(n, s, table, entry, copies, position)                  \
    {                                                                      \
        local const VALUE_##n *cells = CELLS(n, table) + entry * copies;   \
        VALUE_##n total = IDENTITY_##n;                                    \
        for (int copy = 0; copy < copies; copy++)                          \
            total = join_##n(total, cells[(copy + entry) & (copies - 1)]); \
        if (AS_BITS(n, total) != AS_BITS(n, IDENTITY_##n))                 \
            global_update_##n((s)->OUTPUT_##n + position, total);          \
    }

INLINE void table_flush(const step_t *s, struct aggregate_table table)
{
    const int copies = 1 << table.copies_log2;
    BARRIER();
    for (int entry = ITEM; entry < table.entries; entry += GROUP) {
        const long position =
            table.is_cache ? (long)TAGS(table)[entry] * table.entries + entry : table.first + entry;
        EACH_OUTPUT(FLUSH_ENTRY, ARGS5(s, table, entry, copies, position))
    }
}

#endif
