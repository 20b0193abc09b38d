/* Joining two tables where their keys are equal. Each column of the result is a gather that runs
 * only if it is used, and no pending filter is applied. A right join is a left join with the tables
 * changing places, so its rows are in the right table's order. */
#pragma once

#include "relational/join/asof.h"

/* What a pair of rows must meet, besides its keys, to be a match. */
struct join_condition {
    /* Gives a bool for each pair, or one for all; a null is false. The tables have each side's row
     * of the pairs, and one pending filter. */
    struct tensor (*test)(struct graph *g, const struct join_condition *condition,
                          struct table left, struct table right);
};

struct join {
    enum join_kind kind;
    struct table left, right;
    /* As many of each, with their table's rows and filter. They need not be its
     * columns. Each pair has dtypes that compare, or the join fails, naming them. */
    struct table left_keys, right_keys;
    /* For each key, whether its nulls match each other. If NULL, a null key matches nothing. */
    const bool *nulls_equal;
    const struct join_condition *condition; /* may be NULL */
    struct asof_rule asof; /* an asof join has at least one key, and goes by its last */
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
