/* Joining two tables where their keys are equal. A null key matches nothing. Each column of the
 * result is a gather that runs only if it is used, and no pending filter is applied. */
#pragma once

#include "relational/join_rows.h"

struct join {
    enum join_kind kind;
    struct table left, right;
    /* As many of each, and at least one, with their table's rows and filter. They need not be its
     * columns. Each pair has dtypes that compare, or the join fails, naming them. */
    struct table left_keys, right_keys;
};

/* The left columns and then, except in a semi or anti join, the right ones. A pair of keys of one
 * name makes one column. Any other right column whose name the left table has gets `suffix`. */
struct table join_tables(struct graph *g, const struct join *join, const char *suffix);

/* The same in parts, for a caller that picks and names columns itself: which rows pair up, and a
 * column of either table at those rows. Finding the rows reads sizes back. */
struct join_rows join_pair_rows(struct graph *g, const struct join *join);
struct tensor join_left_column(struct graph *g, enum join_kind kind, struct join_rows rows,
                               struct tensor column);
struct tensor join_right_column(struct graph *g, enum join_kind kind, struct join_rows rows,
                                struct tensor column);
