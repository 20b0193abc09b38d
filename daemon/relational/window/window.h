/* Window functions: a value for each row, from its place among the rows of its partition. Results
 * are in the rows' own order. Keys are ordered as in order.h, a null is a partition like any other,
 * and *peers*, whose order keys are equal, keep their own order.
 *
 * The rows are sorted when a function first needs that, and only once. Every tensor here is settled
 * and has the window's rows. */
#pragma once

#include "relational/keys/codes.h"
#include "relational/row_ranges.h"

struct window_keys {
    int n_partition, n_order;
    const struct tensor *partition, *order; /* each with one axis */
    const bool *descending;                 /* for each order key */
};

/* A *place* is an index into the sorted order. Nodes that are NULL have not been needed yet. */
struct row_window {
    struct window_keys keys;
    struct key_codes codes; /* of each row's partition */
    struct node *order;     /* the i64 row at each place */
    /* By place: its partition's code, the places of that partition, and those of its peers. */
    struct node *sorted_codes;
    struct row_ranges partitions, peers;
    struct node *peer_counts; /* by place, how many sets of peers have begun, in all partitions */
};

enum ranking {
    RANKING_ROW_NUMBER,
    RANKING_RANK,
    RANKING_DENSE_RANK,
    /* These two are f64, and the others i64. */
    RANKING_PERCENT_RANK,
    RANKING_CUME_DIST,
};

/* `model` has the rows and their device. Reads sizes back, as may any function below. */
struct row_window window_open(struct graph *g, struct window_keys keys, struct tensor model);

struct tensor window_ranking(struct graph *g, struct row_window *window, enum ranking ranking);
/* Which of `n_tiles` near-equal parts of its partition each row is in, from 1. Longer parts come
 * first. `n_tiles` is positive. */
struct tensor window_tile(struct graph *g, struct row_window *window, int64_t n_tiles);
/* `x`, of any shape, at the row `offset` places later in the partition. Where there is none it is
 * null, or else `fallback`, which has x's dtype and dictionary and broadcasts to it. */
struct tensor window_shift(struct graph *g, struct row_window *window, struct tensor x,
                           int64_t offset, const struct tensor *fallback);

/* For the functions of frames. These fill in the window's members up to `partitions`, and all. */
void window_sort(struct graph *g, struct row_window *window);
void window_find_peers(struct graph *g, struct row_window *window);
/* A column from the rows' order to the sorted one, where it is in memory, and back. */
struct tensor window_to_places(struct graph *g, const struct row_window *window, struct tensor x);
struct tensor window_to_rows(struct graph *g, const struct row_window *window, struct tensor x);
