/* Aggregates that choose one row of each group. */
#pragma once

#include "tensor/aggregate.h"

enum pick {
    PICK_FIRST,
    PICK_LAST,
    /* The first row whose key is the least, or the greatest, in the order of order.h. */
    PICK_LEAST,
    PICK_GREATEST,
};

/* The value of `x` at the row that is chosen among those where `key` is not null; null if there is
 * none. Both have one axis, one length and no pending filter. */
struct tensor pick_values(struct graph *g, const struct grouping *grouping, enum pick pick,
                          struct tensor x, struct tensor key);
