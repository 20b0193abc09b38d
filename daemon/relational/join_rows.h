/* Which rows of two tables a join pairs, given keys of equal dtypes and dictionaries. */
#pragma once

#include "relational/key_codes.h"

enum join_kind {
    JOIN_INNER,
    JOIN_LEFT,
    JOIN_FULL,
    JOIN_SEMI,
    JOIN_ANTI,
};

struct join_side {
    struct key_rows rows; /* those that can match; their keys have no nulls */
    struct node *keep;    /* the table's pending filter */
};

/* For each row of the result, the number of a row of each table, or one for which row_exists is
 * false. Rows that a pending filter drops are numbered too. The result is in the order of the left
 * rows, and then of the right. */
struct join_rows {
    /* NULL if no left row is repeated. The result is then the left rows where `keep` holds. */
    struct node *left;
    struct node *right; /* NULL in a semi or anti join */
    struct node *keep;
};

/* Fails, giving the size, if the result cannot fit its device. */
struct join_rows join_rows_find(struct graph *g, enum join_kind kind, int n_keys,
                                struct join_side left, struct join_side right);
