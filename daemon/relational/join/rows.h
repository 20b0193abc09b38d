/* Which rows of two tables a join pairs, given keys of equal dtypes and dictionaries. */
#pragma once

#include "relational/keys/codes.h"

enum join_kind {
    JOIN_INNER,
    JOIN_LEFT,
    JOIN_FULL,
    JOIN_SEMI,
    JOIN_ANTI,
    /* join_rows_find takes neither of these. */
    JOIN_RIGHT,
    JOIN_ASOF,
};

struct join_side {
    struct key_rows rows; /* those that can match; their keys have no nulls */
    struct node *keep;    /* the table's pending filter */
    int64_t n_rows;
    struct device *device; /* may be NULL */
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

/* Fails, giving the size, if the result cannot fit its device. There is at least one key. */
struct join_rows join_rows_find(struct graph *g, enum join_kind kind, int n_keys,
                                struct join_side left, struct join_side right);
/* Every pair, of an inner or a left join without keys. The rows take no memory. */
struct join_rows join_rows_cross(struct graph *g, enum join_kind kind, struct join_side left,
                                 struct join_side right);
/* Adds the right rows that `right_keep` keeps and that are not `matched`, to rows with no `keep`.
 */
void join_rows_append_unmatched(struct graph *g, struct join_rows *rows, struct node *matched,
                                struct node *right_keep);
