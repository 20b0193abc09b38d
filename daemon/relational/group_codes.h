/* Rows divided into groups by their keys.
 *
 * Aggregates are first worked out by code (key_codes.h), when it is not yet known which codes are
 * in use. That way one pass over the rows both finds the groups and folds their values. */
#pragma once

#include "builtins/array/quantile.h"
#include "relational/key_codes.h"
#include "tensor/aggregate.h"

struct groups {
    struct grouping grouping; /* gives a result for each code */
    struct key_codes codes;
    /* Set by groups_count: whether each code has rows, and each group's code, ascending. */
    struct node *is_used, *used;
};

/* For codes that did not come from keys. */
struct groups groups_of_codes(struct key_codes codes);
struct groups groups_begin(struct graph *g, const struct key_request *request);
/* Finds the groups, in one pass with the folds that `by_code` need. False if the codes were guessed
 * wrong: then begin again without guessing. */
bool groups_count(struct graph *g, struct groups *groups, struct node_list by_code);
/* All of that, for groups whose aggregates can wait. */
struct groups groups_find(struct graph *g, struct key_request request);

/* The rest is for groups that have been counted. A value by row has no pending filter: the groups
 * leave out the rows that are not live. */
/* From a value for each code to one for each group. */
struct tensor groups_pick(struct graph *g, const struct groups *groups, struct tensor by_code);
/* Fills in each key's value for each group. */
void groups_keys(struct graph *g, const struct groups *groups, struct tensor *keys);
/* From a value for each group to one for each row. */
struct tensor groups_spread(struct graph *g, const struct groups *groups, struct tensor by_group);

/* These give a value for each code. */
struct tensor groups_count_distinct(struct graph *g, const struct groups *groups, struct tensor x);
struct tensor groups_quantile(struct graph *g, const struct groups *groups, struct tensor x,
                              struct node *fraction, enum quantile_method method);
