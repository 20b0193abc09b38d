/* What --explain says of a step beyond its description. For a dry run. */
#pragma once

#include "planner/plan.h"
#include "planner/stage.h"

/* A stage whose steps are being explained, in order. */
struct explainer {
    struct graph *g;
    const struct stage *stage;
    const struct plan *plan;
    int *writers; /* by storage: the number of the last step to write it */
};

struct explainer explainer_start(struct graph *g, const struct stage *stage,
                                 const struct plan *plan);
/* The lines that name the arrays which the step reads and writes. They are in the current scope. */
const char *explain_step(struct explainer *e, const struct planned_step *planned, int number);
/* The same for a copy between devices. */
const char *explain_transfer(struct graph *g, const struct node *transfer, int number);
/* The line that is being traced, or NULL if tracing is over. */
const char *explain_place(struct graph *g);
/* As shape_text, with a `~` before each estimate. */
const char *explain_shape(struct graph *g, const struct node *node);
