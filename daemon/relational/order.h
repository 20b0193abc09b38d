/* The order of values, as keys and in sorts: every NaN is one value, above inf; -0.0 is 0.0; texts
 * go by their bytes; nulls come last in either direction. Sorts are stable and run along the last
 * axis, of tensors that are settled and have at least one. */
#pragma once

#include "tensor/tensor.h"

/* The keys, with texts as texts_sorted gives them, so that order_code can be undone. */
const struct tensor *order_keys(struct graph *g, const struct tensor *keys, int count);
/* A u32, or a u64 for a 64-bit type, for each element. Codes are equal and ascend exactly as the
 * values do in that direction, and are below 2^order_bits. A null's is 0: only `valid` tells it.
 * These two take a tensor of one plane (keys/planes.h). */
struct node *order_code(struct graph *g, struct tensor x, bool descending);
int order_bits(struct tensor x);

/* Such codes for a dtype with any number of planes, the first deciding first. */
struct order_words {
    int count;
    struct node *items[MAX_PLANES];
};

struct order_words order_words(struct graph *g, struct tensor x, bool descending);

/* The i64 indices that sort by keys of one shape, the first deciding first. `descending` has a flag
 * for each key, or is NULL for none. To sort by a node, pass tensor_of(node). */
struct node *order_argsort(struct graph *g, const struct tensor *keys, const bool *descending,
                           int count);
/* The same for a table's rows. Fails, naming it, for a column that has more than one axis. */
struct node *order_rows(struct graph *g, struct table keys, const bool *descending);
/* The same for one unsigned node whose values are below 2^bits, which saves passes. If `sorted` is
 * not NULL it gets the codes in order, for less than a gather would cost. */
struct node *order_argsort_codes(struct graph *g, struct node *codes, int bits,
                                 struct node **sorted);

struct tensor order_sort(struct graph *g, struct tensor x, bool descending);

/* Runs STEP_SELECT along the last axis of `shape`, which is not empty and is that of
 * all the spec's inputs. Fills in the spec's space. */
struct node **order_step(struct graph *g, const struct shape *shape, struct step_spec spec);
