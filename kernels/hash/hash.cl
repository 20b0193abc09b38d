/* An open-addressing table of 64-bit keys, TABLE, with linear probing. A slot changes once, from
 * NO_KEY to its key, by one compare-and-exchange, so no item ever waits for another. INSERTS says
 * whether this is the step that fills it. Each point's slot goes to SLOTS. */

#define NO_KEY ULONG_MAX
#define GIVE_UP (-2)

/* Reading the flag costs a trip to one address that all items share, so only long searches do. */
#define PROBES_BETWEEN_LOOKS 16

/* Every bit of the key reaches the top half of the product, which picks the slot. */
INLINE long home_of(ulong key, long capacity)
{
    key = (key ^ key >> 32) * 0x9e3779b97f4a7c15UL;
    key = (key ^ key >> 29) * 0xbf58476d1ce4e5b9UL;
    return mul_hi(key, (ulong)capacity);
}

#if INSERTS
#define KEY_IN(slot) PEEK(s->TABLE + (slot), atom_cmpxchg)

/* `found` is what `slot` held a moment ago. */
INLINE long search(const step_t *s, ulong key, long slot, ulong found, long capacity, long probes)
{
    for (long probe = 1; probe <= probes; probe++) {
        if (found == NO_KEY)
            found = atom_cmpxchg(s->TABLE + slot, NO_KEY, key);
        if (found == NO_KEY || found == key)
            return slot;
        if (probe % PROBES_BETWEEN_LOOKS == 0 && atomic_or(s->IS_FULL, 0))
            return GIVE_UP;
        slot = (slot + 1) & (capacity - 1);
        found = KEY_IN(slot);
    }
    atomic_or(s->IS_FULL, 1);
    return GIVE_UP;
}
#else
#define KEY_IN(slot) s->TABLE[slot]

INLINE long search(const step_t *s, ulong key, long slot, ulong found, long capacity, long probes)
{
    for (long probe = 1; probe <= probes && found != NO_KEY; probe++) {
        if (found == key)
            return slot;
        slot = (slot + 1) & (capacity - 1);
        found = KEY_IN(slot);
    }
    return -1;
}
#endif

/* An item asks for the first slots of a whole batch before it looks at any. */
KERNEL(GROUP) find_slots(STEP_PARAMS(args), struct unit_span span, long capacity, long probes)
{
    BIND_STEP(s, args);
    const struct unit_range run = share_of(span, get_group_id(0));
    for (index_t first = run.begin + ITEM; first < run.end; first += GROUP * BATCH) {
        ulong keys[BATCH], found[BATCH];
        UNROLLED
        for (int i = 0; i < BATCH; i++) {
            const index_t unit = min(first + i * GROUP, run.end - 1);
            keys[i] = key_at(s, locate(s, ORIGIN, span, unit, 0, RANK - 1, 1));
            found[i] = KEY_IN(home_of(keys[i], capacity));
        }
        UNROLLED
        for (int i = 0; i < BATCH; i++) {
            const long home = home_of(keys[i], capacity);
            const long slot =
                keys[i] == NO_KEY ? capacity : search(s, keys[i], home, found[i], capacity, probes);
            if (slot == GIVE_UP)
                return;
            if (first + i * GROUP < run.end)
                s->SLOTS[first + i * GROUP] = slot;
        }
    }
}
