/* What a NODE_STEP does, as node_step is told it. */
#pragma once

#include "ops/shape.h"
#include "ops/step_traits.h"

struct node;

/* One array that a NODE_STEP writes. */
struct step_output {
    enum type type;
    struct shape shape;
    struct node *start; /* if not NULL, the output starts as this and gives it its type and shape */
};

/* A step of one of the kinds that have fused inputs and whole arrays (ops/step.h). */
struct step_spec {
    enum step_kind kind;
    struct step_params params;
    /* Fused into the step. They have the shape `space`, or none. */
    int n_fused_inputs;
    struct node *const *fused_inputs;
    struct shape space;
    int row_rank; /* with AXES_ROWS: how many axes of `space` number rows, at least 1 */
    /* Read whole, from memory. */
    int n_inputs;
    struct node *const *inputs;
    int n_outputs;
    const struct step_output *outputs;
    /* STEP_USER only: the launch, and NODE_SCALARs for its by-value arguments. */
    const struct user_call *user;
    int n_scalars;
    struct node *const *scalars;
};

/* The most fused inputs, inputs and outputs, together, that a step may have unless it has fixed
 * arguments. */
enum {
    STEP_SPEC_MAX_ARRAYS = STEP_MAX_SLOTS - 4
};
