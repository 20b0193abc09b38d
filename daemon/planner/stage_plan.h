/* Between a stage and its plan. This is the only place where a plan's inputs and outputs are
 * matched with nodes. */
#pragma once

#include "planner/plan.h"
#include "planner/stage.h"

/* Has one reference, which the graph's current scope holds. */
struct plan *plan_make(struct graph *g, const struct stage *stage);

/* The inputs of `plan`, which was made for a stage with the same key. They are in the current
 * scope, and borrow from the nodes. */
struct plan_inputs stage_gather_inputs(struct graph *g, const struct stage *stage,
                                       const struct plan *plan);
/* Makes a plan's outputs the memory of the stage's roots, and drops the outputs' references. */
void stage_take_outputs(const struct stage *stage, const struct plan *plan,
                        const struct binding *outputs);
