/* What sum, mean, var and the other aggregates mean, whichever way the values are grouped. */
#pragma once

#include "tensor/tensor.h"

enum aggregate {
    AGGREGATE_SUM,
    AGGREGATE_PROD,
    AGGREGATE_MIN,
    AGGREGATE_MAX,
    AGGREGATE_MEAN,
    AGGREGATE_VAR,
    AGGREGATE_STD,
    AGGREGATE_ARGMIN,
    AGGREGATE_ARGMAX,
    AGGREGATE_ANY,
    AGGREGATE_ALL,
    AGGREGATE_COUNT,
};

enum {
    SIZE_VARIES = -1
};

/* A way of dividing values into groups, such as along axes or by key. */
struct grouping {
    /* A result for each group, of the values where `predicate` (NULL for all) holds. */
    struct node *(*reduce)(struct graph *g, const struct grouping *grouping, enum reduce_op op,
                           struct node *values, struct node *predicate);
    /* Each value's own group's result, in a shape that broadcasts to the values'. NULL if
     * groups overlap, which rules out var and std. */
    struct node *(*spread)(struct graph *g, const struct grouping *grouping, struct node *results);
    struct shape shape; /* of the results */
    int64_t group_size; /* or, if sizes vary, 0 where a group may be empty and else SIZE_VARIES */
    bool sums_in_f64;   /* for a reduction that is less accurate than a pairwise one */
    /* If not NULL, a faster way than a sum to the i64 count of the values where `live` holds. */
    struct node *(*count)(struct graph *g, const struct grouping *grouping, struct node *live);
};

/* Aggregates the values of `x` that are neither null nor filtered out. The result has the
 * grouping's shape, and a mask only if it can be null. `ddof` is for var and std. */
struct tensor aggregate_apply(struct graph *g, const struct grouping *grouping, enum aggregate kind,
                              struct tensor x, double ddof, const char *what);

/* The type of a sum of a plain type, and the one in which it is added up. */
enum type sum_result_type(enum type type);
enum type sum_working_type(enum type type);
