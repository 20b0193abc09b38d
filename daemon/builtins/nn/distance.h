/* What cosine and l2 share with the search that topk makes of them. */
#pragma once

#include "tensor/tensor.h"

enum metric {
    METRIC_COSINE,
    METRIC_L2
};

/* The NOTE_DISTANCES of the [m, n] scores of a batch. */
struct distances {
    enum metric metric;
    struct node *rows, *queries; /* [n, d] and [m, d], in their own types */
};

/* These work along the last axis, which keeps a size of 1, in the type of their operands. */
struct node *vector_dots(struct graph *g, struct node *a, struct node *b);
struct node *vector_lengths(struct graph *g, struct node *vectors);
/* `queries` broadcast to `rows`. Only cosine uses `query_lengths`. */
struct node *distance_measure(struct graph *g, enum metric metric, struct node *rows,
                              struct node *queries, struct node *query_lengths);

/* [n, d] and [m, d] of one type give [m, n]. */
struct node *distance_measure_batch(struct graph *g, enum metric metric, struct node *rows,
                                    struct node *queries);
