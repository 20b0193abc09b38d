/* Moves one output's values for a batch of each item. They are packed in local memory, and leave it
 * as one contiguous run. This is a macro because each output has its own type. */
#ifndef COMPACT_MOVE_OUTPUT_CL
#define COMPACT_MOVE_OUTPUT_CL

#include "common/preamble.cl"

#if SERIAL
#define UNROLLED_BY_4
#else
#define UNROLLED_BY_4 _Pragma("unroll 4") /* more only adds branches for the remainder */
#endif

/* For use in a template with the parameter WIDTH. SIZED(function) computes the output's values of
 * `type`, and s->slot is its array. Unit i of the batch starts at points[i], has a bit in flags[i]
 * for each point that it keeps, and packs them from places[i] on. The work-group keeps `kept`
 * points in all, which follow `done` earlier ones in the output.
 *
 * With SERIAL, a value that is not kept is written too and then overwritten, to spare a branch. */
#define MOVE_OUTPUT(type, function, slot, s, points, flags, places, kept, done, scratch) \
    {                                                                                    \
        local type *packed = (local type *)scratch;                                      \
        VEC(type) values[BATCH];                                                         \
        FOR_EACH (i, BATCH)                                                              \
            values[i] = SIZED(function)(s, points[i]);                                   \
        FOR_EACH (i, BATCH) {                                                            \
            int place = places[i];                                                       \
            FOR_EACH (lane, WIDTH) {                                                     \
                if (SERIAL || flags[i] >> lane & 1)                                      \
                    packed[place] = LANE(type, values[i], lane);                         \
                place += flags[i] >> lane & 1;                                           \
            }                                                                            \
        }                                                                                \
        BARRIER();                                                                       \
        UNROLLED_BY_4                                                                    \
        for (int place = ITEM; place < kept; place += GROUP)                             \
            s->slot[done + place] = packed[place];                                       \
        BARRIER();                                                                       \
    }

#endif
