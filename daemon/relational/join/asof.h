/* Pairing each left row with the nearest right row in the order of the last key, among those whose
 * other keys equal its own. */
#pragma once

#include "relational/join/rows.h"

/* Zeroed, it takes the last right row whose key is at most the left's. */
struct asof_rule {
    bool looks_forward; /* it takes the first whose key is at least the left's */
    bool is_strict;     /* an equal key does not count */
};

/* The rows are as in a left join in which no left row is repeated. */
struct join_rows join_rows_asof(struct graph *g, struct asof_rule rule, int n_keys,
                                struct join_side left, struct join_side right);
