/* A work-group's own accumulators, in local memory. EACH_OUTPUT(DO) gives DO(number, type, slot,
 * bytes) for each output, where `bytes` is what the outputs before it take for one cell.
 * POSITION is int wherever that will do: with long, a GPU's integer units barely keep up with its
 * memory.
 *
 * Each entry has several copies, side by side, and an item always uses the same one: neighbours
 * then neither collide nor share a bank.
 *
 * Where there are a few times more positions than entries, a table holds a window of them from
 * `first`, and other work-groups read the same points for the other windows.
 *
 * With still more the table is `tagged`: an entry belongs to the first position that claims it, and
 * the rest go to global memory. A frequent position nearly always gets its entry, which is what
 * keeps skewed keys from queueing at one address. */

#define UNCLAIMED UINT_MAX

struct table {
    local char *memory;
    int first, entries, copies_log2, cells;
    bool tagged;
};

#define CELLS(type, bytes) ((local type *)(table.memory + (bytes)*table.cells))
#define TAGS CELLS(uint, CELL_BYTES)

typedef struct {
#define DECLARE(number, type, slot, bytes) type value##number;
    EACH_OUTPUT(DECLARE)
} values_t;

INLINE void table_clear(struct table table)
{
#define CLEAR(number, type, slot, bytes) CELLS(type, bytes)[cell] = NOTHING##number;
    for (int cell = ITEM; cell < table.cells; cell += GROUP) {
        EACH_OUTPUT(CLEAR)
    }
    for (int entry = ITEM; table.tagged && entry < table.entries; entry += GROUP)
        TAGS[entry] = UNCLAIMED;
    BARRIER();
}

INLINE bool table_claim(struct table table, int entry, POSITION position)
{
    const uint tag = position >> (31 - clz(table.entries));
    uint owner = PEEK(TAGS + entry, atomic_cmpxchg);
    if (owner == UNCLAIMED)
        owner = atomic_cmpxchg(TAGS + entry, UNCLAIMED, tag);
    return owner == UNCLAIMED || owner == tag;
}

INLINE bool table_takes(struct table table, POSITION position)
{
    return table.tagged ? position >= 0
                        : (PASTE(u, POSITION))(position - table.first) < table.entries;
}

INLINE void table_add(const step_t *s, struct table table, POSITION position, values_t values)
{
#define TO_GLOBAL(number, type, slot, bytes) \
    global_update##number(s->slot + position, values.value##number);
#define TO_SHARED(number, type, slot, bytes) \
    local_update##number(CELLS(type, bytes) + cell, values.value##number);
#define TO_OWN(number, type, slot, bytes) \
    CELLS(type, bytes)[cell] = join##number(CELLS(type, bytes)[cell], values.value##number);
    const int entry = table.tagged ? position & (table.entries - 1) : position - table.first;
    const int cell = entry << table.copies_log2 | (ITEM & ((1 << table.copies_log2) - 1));
    if (table.tagged && !table_claim(table, entry, position)) {
        EACH_OUTPUT(TO_GLOBAL)
    } else if (SERIAL) {
        EACH_OUTPUT(TO_OWN)
    } else {
        EACH_OUTPUT(TO_SHARED)
    }
}

/* Items start at different copies, to stay in different banks. */
INLINE void table_empty(const step_t *s, struct table table)
{
#define EMPTY(number, type, slot, bytes)                                       \
    {                                                                          \
        local const type *cells = CELLS(type, bytes) + entry * copies;         \
        type total = NOTHING##number;                                          \
        for (int copy = 0; copy < copies; copy++)                              \
            total = join##number(total, cells[(copy + entry) & (copies - 1)]); \
        if (!is_nothing##number(total))                                        \
            global_update##number(s->slot + position, total);                  \
    }
    const int copies = 1 << table.copies_log2;
    BARRIER();
    for (int entry = ITEM; entry < table.entries; entry += GROUP) {
        const long position =
            table.tagged ? (long)TAGS[entry] * table.entries + entry : table.first + entry;
        EACH_OUTPUT(EMPTY)
    }
}
