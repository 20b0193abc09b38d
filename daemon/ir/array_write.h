/* Nodes that replace some elements of an array, and what lets them do so without a copy. */
#pragma once

#include "ir/walk.h"

enum {
    MAX_CHAINED_WRITES = 32 /* over one array, that are looked through */
};

/* A node that writes elements over a base: at `positions`, or without them by `layout`. */
struct array_write {
    struct node *node, *base, *elements, *positions;
    struct layout layout;
};

/* Writes that have yet to run, each over the next, and the node beneath them all. */
struct write_chain {
    int count;
    struct array_write writes[MAX_CHAINED_WRITES];
    struct node *base;
};

/* The writes that give `result`, which may be none. It looks through reshapes. */
void write_chain_find(struct write_chain *chain, struct node *result);

/* Whether a copy of `array` costs more than a further stage that handles `n_written` elements. */
bool copy_is_worth_avoiding(const struct node *array, int64_t n_written);

/* How many of the buffer's references are those of the current scope's nodes that are numbered
 * `first_id` or more and are not in `except`, which may be NULL. */
int scope_count_holders(struct graph *g, const struct buffer *buffer, uint64_t first_id,
                        const struct node_walk *except);

/* `operand`, for a write over `base`. If it reads the buffer that the write could otherwise change
 * in place, as in a loop's `x[i] = x[i] + 1`, it is first given memory of its own. */
struct node *node_detach(struct graph *g, struct node *operand, struct node *base);

/* The nodes that `roots` lead to, as far as those that have memory. */
struct node_walk node_walk_unrealized(struct graph *g, struct node *const *roots, int count);
