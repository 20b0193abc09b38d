/* A dry run traces and plans a request but asks nothing of a device, so it goes on with an estimate
 * wherever tracing would read a value. An estimate may lead to an error that a real run does not
 * meet. The dry run therefore keeps track of how far it doubts what is being traced, and an error
 * that the doubt covers only skips that work.
 *
 * In a real run the functions here do nothing, or just what they are asked. */
#pragma once

#include "ir/node.h"

enum dry_doubt {
    DOUBT_NONE,
    DOUBT_SIZES,  /* the sizes of arrays may be wrong, but not their types and ranks */
    DOUBT_VALUES, /* an estimate may have steered tracing, so anything may be wrong */
};

struct dry_run {
    enum dry_doubt doubt;
    int n_estimates;
    struct node_table estimated_sizes; /* by size, in the root scope */
    struct error skipped;              /* the first error that was doubted */
};

/* Calls `body`. An error that is doubted ends just that call, which then gives false. */
bool dry_run_try(struct graph *g, void (*body)(struct graph *g, void *context), void *context);
/* For graph_fail_with. */
bool dry_run_doubts(const struct dry_run *dry, enum status status);
/* For graph_read. */
bool dry_run_read(struct graph *g, struct node *const *nodes, int count, union scalar *values);

void graph_doubt(struct graph *g, enum dry_doubt doubt);
/* Says that a size or an element is about to steer tracing, so any doubt becomes DOUBT_VALUES. */
void graph_steer(struct graph *g);

/* The usual estimate of how many of `count` things are kept, or distinct. */
static inline int64_t estimate_part(int64_t count)
{
    return (count + 1) / 2;
}

/* Reads a size as graph_read does. A dry run gives `estimate`. */
int64_t graph_read_size(struct graph *g, struct node *node, int64_t estimate);
/* Has plans mark a size that was worked out from estimates. */
void graph_note_estimate(struct graph *g, int64_t size);
