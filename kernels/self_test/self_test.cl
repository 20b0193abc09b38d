/* Tries a driver's compiler on the constructs that gpuc's kernels are made of: accumulators that
 * are structs, passed by value to inlined functions that change their own copy; unrolled loops;
 * vectors read by lane; and the real scan of a work-group through local memory. Mesa 25.0, for
 * one, goes wrong where a loop joins structs: it makes 1 + 2 + 3 + 4 come to 4 or 16.
 *
 * Requires GROUP, the items of a work-group, and what common/preamble.cl does. This program has no
 * "generated.h". */
#include "common/preamble.cl"
#include "self_test/self_test.h"

#ifndef GROUP
#error "define GROUP first"
#endif

typedef struct {
    long value;
} sum;

typedef struct {
    long value;
    index_t where;
} largest;

INLINE sum sum_lift(long value)
{
    sum out;
    out.value = value;
    return out;
}

INLINE sum sum_join(sum a, sum b)
{
    const long joined = (long)((ulong)a.value + (ulong)b.value);
    a.value = joined;
    return a;
}

INLINE largest largest_join(largest a, largest b)
{
    const bool wins = b.value > a.value;
    a.value = wins ? b.value : a.value;
    a.where = wins ? b.where : a.where;
    return a;
}

#define T sum
#include "common/lane_join.cl"
#define T sum
#define SCAN_ITEMS GROUP
#include "common/group_scan.cl"

/* Nothing may take the total's address, which would hide Mesa's fault. */
INLINE long sum_of(global const long *batch)
{
    sum total = sum_lift(0);
    FOR_EACH (i, SELF_TEST_BATCH)
        total = sum_join(total, sum_lift(batch[i]));
    return total.value;
}

INLINE long sum_of_squares(global const long *batch)
{
    float4 bytes = convert_float4(vload4(0, batch) & 0xFF);
    bytes *= bytes;
    float total = 0;
    FOR_EACH (lane, 4)
        total += LANE(float, bytes, lane);
    return (long)total;
}

KERNEL(GROUP) self_test(global const long *inputs, global long *all_answers)
{
    local sum scratch[GROUP];
    global const long *batch = inputs + get_global_id(0) * SELF_TEST_BATCH;
    global long *answers = all_answers + get_global_id(0);

    sum total = sum_lift(sum_of(batch));
    largest best = {LONG_MIN, INDEX_MAX};
    FOR_EACH (i, SELF_TEST_BATCH)
        best = largest_join(best, (largest){batch[i], i});
    answers[SELF_TEST_SUM * SELF_TEST_ITEMS] = total.value;
    answers[SELF_TEST_ARGMAX * SELF_TEST_ITEMS] = best.where;
    answers[SELF_TEST_FLOATS * SELF_TEST_ITEMS] = sum_of_squares(batch);

    const sum before = sum_scan_group(sum_lift(0), &total, scratch);
    answers[SELF_TEST_SCAN * SELF_TEST_ITEMS] = before.value;
    answers[SELF_TEST_TOTAL * SELF_TEST_ITEMS] = total.value;
}
