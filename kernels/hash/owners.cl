/* Fills the table of hash.cl with 32-bit atomics. A slot is claimed by writing into its first half
 * the number of a point, its owner, whose key then stands for the slot's. `store_keys` runs
 * afterwards, and replaces each owner by that key.
 *
 * Part of hash.cl, which lists what it requires and defines NO_KEY. */
#ifndef HASH_OWNERS_CL
#define HASH_OWNERS_CL

#include "common/peek.cl"
#include "generated.h"

#define NO_OWNER UINT_MAX
#define OWNER_OF(s, slot) ((global uint *)((s)->TABLE + (slot)))

INLINE ulong key_of_owner(const step_t *s, uint owner)
{
    return owner == NO_OWNER ? NO_KEY : load_key(s, unravel(s, ORIGIN, owner, 0, RANK, -1));
}

#define KEY_IN(s, slot) key_of_owner(s, PEEK(OWNER_OF(s, slot), atomic_cmpxchg))
#define CLAIM(s, slot, key, unit) key_of_owner(s, atomic_cmpxchg(OWNER_OF(s, slot), NO_OWNER, unit))

KERNEL(GROUP) store_keys(STEP_PARAMS(args), struct unit_span slots)
{
    BIND_STEP(s, args);
    const long first = get_group_id(0) * slots.share;
    const long end = min(first + slots.share, slots.count);
    for (long slot = first + ITEM; slot < end; slot += GROUP)
        s->TABLE[slot] = key_of_owner(s, (uint)s->TABLE[slot]);
}

#endif
