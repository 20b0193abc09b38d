/* Which codes of some keys (keys/codes.h) have rows. Each that does is a group.
 *
 * Aggregates are first computed for every code, when it is not yet known which are in use. That way
 * one pass over the rows both finds the groups and reduces their values. */
#pragma once

#include "relational/keys/codes.h"
#include "tensor/aggregate.h"

struct group_codes {
    struct grouping grouping; /* gives a result for each code, of the live rows */
    struct key_codes codes;
    /* Set by group_codes_count: whether each code has rows, and each group's code, ascending. */
    struct node *is_used, *used;
};

struct group_codes group_codes_of(struct key_codes codes);
/* Finds the groups, in one pass with the reductions that `by_code` are made from. False if the
 * codes were guessed wrong: then find them again without guessing. */
bool group_codes_count(struct graph *g, struct group_codes *groups, struct node_list by_code);
/* Finds the codes and the groups, with no aggregate. */
struct group_codes group_codes_find(struct graph *g, struct key_request request);

/* For groups that have been counted: fills in each key's value for each group. */
void group_codes_keys(struct graph *g, const struct group_codes *groups, struct tensor *keys);
