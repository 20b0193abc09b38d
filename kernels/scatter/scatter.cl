/* Reduces each point's value into the element of a target array at the point's position, with
 * atomics. Atomics on one element run one after another, so two things keep them few. An item joins
 * its consecutive values for one position before it updates. And where the target is small,
 * steps/scatter.c launches `scatter_by_table`, in which each work-group first reduces into a
 * private copy in local memory.
 *
 * On a CPU one item without atomics outruns many with them, so there a reduction by `scatter` is
 * launched as a single item.
 *
 * Requires from "generated.h", besides what update.cl lists:
 *   position_at(s, p)   evaluates a point's position, which is negative to skip the point
 *   value_at(s, p)      evaluates its value
 *   join(a, b)          reduces two values; where values replace elements, it gives `b`
 *   GROUP               the items of a work-group
 *   BATCH               the points that an item loads at once
 *   VALUE               the type of a value
 *   TARGET              the field of step_t that is the target
 *   REPLACES            whether a value replaces its element; if not, IDENTITY is that of join
 *   SUMS_FLOATS         whether join adds floats
 *   ADDS_HALVES         whether it adds 64-bit integers on a device without atomics that wide */
#include "generated.h"

#if !defined(GROUP) || !defined(BATCH) || !defined(VALUE) || !defined(TARGET)
#error "define GROUP, BATCH, VALUE and TARGET first"
#endif
#if !defined(REPLACES) || !defined(SUMS_FLOATS) || (!REPLACES && !defined(IDENTITY))
#error "define REPLACES, SUMS_FLOATS and, to reduce, IDENTITY first"
#endif

#define T global
#include "scatter/update.cl"
#define T local
#include "scatter/update.cl"

#if SUMS_FLOATS && PTX_CAPABILITY >= 60 && defined(cl_khr_fp64)
#include "scatter/update_nvidia.cl"
#define UPDATE_TARGET native_update
#else
#define UPDATE_TARGET global_update
#endif

INLINE void update_position(const step_t *s, long position, VALUE value, bool to_table,
                            local VALUE *table)
{
    if (position < 0)
        return;
    if (SERIAL && to_table)
        table[position] = join(table[position], value);
    else if (SERIAL)
        s->TARGET[position] = join(s->TARGET[position], value);
    else if (to_table)
        local_update(table + position, value);
    else
        UPDATE_TARGET(s->TARGET + position, value);
}

/* Scatters this work-group's share of the points. */
INLINE void sweep(const step_t *s, struct unit_span span, bool to_table, local VALUE *table)
{
    const struct unit_range run = share_of(span, get_group_id(0));
    long pending_position = -1;
    VALUE pending = 0;
    for (index_t first = run.begin + ITEM; first < run.end; first += GROUP * BATCH) {
        long positions[BATCH];
        VALUE values[BATCH];
        UNROLLED
        for (int i = 0; i < BATCH; i++) {
            const index_t unit = first + i * GROUP;
            const point p = locate(s, ORIGIN, span, min(unit, run.end - 1), 0, RANK - 1, 1);
            positions[i] = position_at(s, p) | -(long)(unit >= run.end);
            values[i] = value_at(s, p);
        }
        UNROLLED
        for (int i = 0; i < BATCH; i++) {
            if (positions[i] == pending_position) {
                pending = join(pending, values[i]);
            } else if (positions[i] >= 0) {
                update_position(s, pending_position, pending, to_table, table);
                pending_position = positions[i];
                pending = values[i];
            }
        }
    }
    update_position(s, pending_position, pending, to_table, table);
}

KERNEL(GROUP) scatter(STEP_PARAMS(args), struct unit_span span)
{
    BIND_STEP(s, args);
    sweep(s, span, false, 0);
}

#if !REPLACES
KERNEL(GROUP)
scatter_by_table(STEP_PARAMS(args), struct unit_span span, int count, local VALUE *table)
{
    BIND_STEP(s, args);
    for (int i = ITEM; i < count; i += GROUP)
        table[i] = IDENTITY;
    BARRIER();
    sweep(s, span, true, table);
    BARRIER();
    for (int i = ITEM; i < count; i += GROUP)
        if (table[i] != IDENTITY)
            UPDATE_TARGET(s->TARGET + i, table[i]);
}
#endif
