/* Gives each point the slot of its 64-bit key in an open-addressing hash table, with linear
 * probing. A slot changes once, from NO_KEY to its key, by one compare-and-exchange, so no item
 * ever waits for another. A search tries at most `probes` slots. steps/hash.c launches it.
 *
 * Requires from "generated.h":
 *   load_key(s, p)   evaluates the key at a point
 *   GROUP            the items of a work-group
 *   BATCH            the points that an item takes at once
 *   INSERTS          whether a key that is missing is inserted; otherwise its slot is -1
 *   TABLE            the field of step_t that is the table, whose capacity is a power of two
 *   SLOTS            the field that is the output, a slot for each point
 *   IS_FULL          with INSERTS, the field that is a flag, set once any search has failed */
#include "generated.h"

#if !defined(GROUP) || !defined(BATCH) || !defined(INSERTS)
#error "define GROUP, BATCH and INSERTS first"
#endif
#if !defined(TABLE) || !defined(SLOTS) || (INSERTS && !defined(IS_FULL))
#error "define TABLE, SLOTS and, to insert, IS_FULL first"
#endif

#include "common/peek.cl"

/* NO_KEY marks an empty slot. A key with that value gets the slot just past the table's end. */
#define NO_KEY ULONG_MAX
/* What a search gives once the table is known to be too full. */
#define GIVE_UP (-2)

/* All items share the one address of IS_FULL, so only long searches read it. */
#define PROBES_BETWEEN_CHECKS 16

/* Every bit of the key reaches the top half of the product, which picks the slot. */
INLINE long home_of(ulong key, long capacity)
{
    key = (key ^ key >> 32) * 0x9e3779b97f4a7c15UL;
    key = (key ^ key >> 29) * 0xbf58476d1ce4e5b9UL;
    return mul_hi(key, (ulong)capacity);
}

#if INSERTS
#if INT64_ATOMICS
#define KEY_IN(s, slot) PEEK((s)->TABLE + (slot), atom_cmpxchg)
/* Gives what the slot held, and puts the key of point `unit` there if that was NO_KEY. */
#define CLAIM(s, slot, key, unit) atom_cmpxchg((s)->TABLE + (slot), NO_KEY, key)
#else
#include "hash/owners.cl"
#endif

/* Finds or inserts `key`, starting at `slot`. `found` is what the caller read there. */
INLINE long search(const step_t *s, index_t unit, ulong key, long slot, ulong found, long capacity,
                   long probes)
{
    for (long probe = 1; probe <= probes; probe++) {
        if (found == NO_KEY)
            found = CLAIM(s, slot, key, unit);
        if (found == NO_KEY || found == key)
            return slot;
        if (probe % PROBES_BETWEEN_CHECKS == 0 && atomic_or(s->IS_FULL, 0))
            return GIVE_UP;
        slot = (slot + 1) & (capacity - 1);
        found = KEY_IN(s, slot);
    }
    atomic_or(s->IS_FULL, 1);
    return GIVE_UP;
}
#else
#define KEY_IN(s, slot) (s)->TABLE[slot]

INLINE long search(const step_t *s, index_t unit, ulong key, long slot, ulong found, long capacity,
                   long probes)
{
    for (long probe = 1; probe <= probes && found != NO_KEY; probe++) {
        if (found == key)
            return slot;
        slot = (slot + 1) & (capacity - 1);
        found = KEY_IN(s, slot);
    }
    return -1;
}
#endif

/* An item loads the home slots of a whole batch before it searches, so that the loads overlap. */
KERNEL(GROUP) find_slots(STEP_PARAMS(args), struct unit_span span, long capacity, long probes)
{
    BIND_STEP(s, args);
    const struct unit_range run = share_of(span, get_group_id(0));
    for (index_t first = run.begin + ITEM; first < run.end; first += GROUP * BATCH) {
        ulong keys[BATCH], found[BATCH];
        UNROLLED
        for (int i = 0; i < BATCH; i++) {
            const index_t unit = min(first + i * GROUP, run.end - 1);
            keys[i] = load_key(s, locate(s, ORIGIN, span, unit, 0, RANK - 1, 1));
            found[i] = KEY_IN(s, home_of(keys[i], capacity));
        }
        UNROLLED
        for (int i = 0; i < BATCH; i++) {
            const index_t unit = min(first + i * GROUP, run.end - 1);
            const long home = home_of(keys[i], capacity);
            const long slot = keys[i] == NO_KEY
                                  ? capacity
                                  : search(s, unit, keys[i], home, found[i], capacity, probes);
            if (slot == GIVE_UP)
                return;
            if (first + i * GROUP < run.end)
                s->SLOTS[first + i * GROUP] = slot;
        }
    }
}
