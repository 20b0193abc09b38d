/* Grouping rows by their keys, and aggregating each group. Groups are in ascending order of their
 * keys (order.h), and a null is a key like any other. A pending filter is never applied. */
#pragma once

#include "relational/pick.h"
#include "relational/quantile.h"
#include "tensor/aggregate.h"

enum group_function {
    GROUP_COUNT_ROWS,
    GROUP_REDUCE, /* by `aggregate`, which is neither argmin nor argmax */
    /* Each of these takes further passes over the rows. */
    GROUP_COUNT_DISTINCT,
    GROUP_QUANTILE,
    GROUP_PICK, /* the value of the row that `pick` chooses by `second` */
    GROUP_COVARIANCE,
    GROUP_CORRELATION,
};

/* Every function skips null values, but a pick skips only the rows where `second` is null. */
struct group_aggregate {
    enum group_function function;
    struct tensor values; /* with the keys' rows, and their filter or none; unused in a row count */
    enum aggregate aggregate;
    double ddof;           /* of a var, std or covariance */
    struct node *fraction; /* of a quantile: an f64 scalar */
    enum quantile_method method;
    const char *what;        /* names the values in an error */
    const struct site *site; /* where errors point; NULL for the graph's current site */
    struct tensor second;    /* as `values`, for a pick, a covariance or a correlation */
    enum pick pick;
};

struct groups {
    int64_t count;
    /* A value for each group, with no pending filter, of each key and each aggregate. */
    const struct tensor *keys, *results;
    const struct group_codes *codes;
};

/* There is at least one key, and the keys have one axis, one length and one pending filter. All the
 * counts and reductions share the pass that finds the groups, except the second half of a var or
 * std, which needs the means. Reads the number of groups back. */
struct groups group_rows(struct graph *g, const struct tensor *keys, int n_keys,
                         const struct group_aggregate *aggregates, int n_aggregates);

/* One more aggregate, in a later pass. Its values may be made from earlier results. */
struct tensor groups_aggregate(struct graph *g, const struct groups *groups,
                               const struct group_aggregate *aggregate);
/* From a value for each group to one for each row. It has no pending filter, and is any value at a
 * row that the keys' filter drops. */
struct tensor groups_spread(struct graph *g, const struct groups *groups, struct tensor by_group);
/* Whether `x` has a value for each group: it is made, element for element, from a result or a key.
 * Its length cannot tell, since there may be as many groups as rows. */
bool groups_line_up_with(const struct groups *groups, struct tensor x);

/* A value for each code of the keys, whether it is in use or not. */
struct tensor group_aggregate_by_code(struct graph *g, const struct group_codes *groups,
                                      const struct group_aggregate *aggregate);
/* An aggregate that takes `second`, by any grouping of the rows. It ignores pending filters. */
struct tensor group_aggregate_pairs(struct graph *g, const struct grouping *grouping,
                                    const struct group_aggregate *aggregate);

/* `x` as an aggregate's values, for rows grouped by `key`. It may be a scalar, or have a value for
 * each row that the key's filter keeps. Other shapes fail, naming `function`. */
struct tensor group_fit_values(struct graph *g, struct tensor key, struct tensor x,
                               const char *function);
