/* A program of a text step, with one kernel for one routine (text/point.h).
 *
 * `short_points` gives each point one item. On a GPU it only lists the points that have a long
 * string, which would stall their neighbours, and `long_points` gives each of those a work-group.
 *
 * Requires from "generated.h":
 *   ROUTINE       the routine, whose file it includes
 *   LONG_POINTS   which of the kernels it has; both together are slow to build
 *   GROUP         the items of a work-group
 *   N_SHARED      how many of the routine's first texts its lanes can share
 *   LONG_BYTES    the most bytes of those that one item takes
 *   IN_KERNEL     defined, to tell the headers that they are read as OpenCL C
 *   EACH_INPUT(DO)
 *                 DO(number) for each number below TEXT_INPUTS */
#include "generated.h"

#include "text/point.h"

#if !defined(ROUTINE) || !defined(LONG_POINTS) || !defined(GROUP) || !defined(N_SHARED) || \
    !defined(LONG_BYTES)
#error "define ROUTINE, LONG_POINTS, GROUP, N_SHARED and LONG_BYTES first"
#endif

#define INPUT_PARAM(number) global const uchar *restrict input_##number,
#define INPUT_START(number) input_##number + shape.offset_bytes[number],
/* `listed` holds how many points are long, and then those points. */
#define TEXT_PARAMS                                                         \
    EACH_INPUT(INPUT_PARAM)                                                 \
    global uchar *output_0, global uchar *output_1, global uchar *output_2, \
        struct text_shape shape, global uint *listed
#define TEXT_ARRAYS                       \
    {                                     \
        shape, {EACH_INPUT(INPUT_START)}, \
        {                                 \
            output_0, output_1, output_2  \
        }                                 \
    }

#if !LONG_POINTS
INLINE bool is_long(const struct text_point *p)
{
    bool found = false;
    FOR_EACH (operand, N_SHARED)
        found |= p->texts[operand].length > LONG_BYTES;
    return found && !SERIAL;
}

/* An item takes `each` neighbouring points. */
KERNEL(GROUP) short_points(TEXT_PARAMS, int each)
{
    const struct text_arrays arrays = TEXT_ARRAYS;
    const int count = SERIAL ? each : 1;
    const long first = (long)get_global_id(0) * count;
    for (int i = 0; i < count && first + i < shape.n_points; i++) {
        struct text_point p;
        p.lanes = one_lane();
        point_load(&p, &arrays, first + i);
        if (is_long(&p)) {
            listed[1 + atomic_inc(listed)] = (uint)(first + i);
        } else {
            ROUTINE(&p);
            point_store(&p, &arrays, first + i);
        }
    }
}
#else
KERNEL(GROUP) long_points(TEXT_PARAMS)
{
    local long scratch[GROUP];
    const struct text_arrays arrays = TEXT_ARRAYS;
    const uint n_listed = listed[0];
    for (uint i = get_group_id(0); i < n_listed; i += get_num_groups(0)) {
        struct text_point p;
        p.lanes = (struct lanes){ITEM, GROUP, scratch};
        point_load(&p, &arrays, listed[1 + i]);
        ROUTINE(&p);
        point_store(&p, &arrays, listed[1 + i]);
    }
}
#endif
