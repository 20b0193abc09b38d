/* What the layers above a device need to know about each kind of step, as one table. They ask for
 * a trait and not for a kind, so a new kind takes a row here (step_traits.c), its contract in
 * step.h, a mock twin and a launcher. Every trait's zero is the ordinary case. */
#pragma once

#include "ops/step.h"

/* How a step's space is divided. */
enum step_axes {
    AXES_POINTS, /* every axis numbers rows, so each point stands alone */
    AXES_ROWS,   /* at least one axis runs along the row */
    AXES_MATRIX, /* batches, then m, n and k, of which only m may take in batches */
};

/* How one step does the work of several that have the same first fused input. Each of them has a
 * further fused input for each of its outputs, and no whole input. */
struct step_merging {
    int max_outputs;     /* of the merged step; 0 if steps of the kind never merge */
    bool has_one_length; /* for all of its outputs */
    /* Gives output `to` of the merged step the parameters of output `from` of another. NULL if an
     * output has none. */
    void (*copy_params)(struct step_params *merged, int to, const struct step_params *other,
                        int from);
};

struct step_traits {
    const char *name;      /* in plans and in the names of kernels */
    const char *known_as;  /* in a message about what a user wrote; NULL for `name` */
    const char *result_as; /* in a plan, for its accumulator's result; NULL for the reduce_op */

    /* Fusion. */
    enum step_axes axes;
    bool has_stores;     /* so element-wise work can join it; else it has whole arrays */
    bool stores_per_row; /* its results are one for each row, not for each point */
    bool chains_rows;    /* it can take further reductions of its rows, and store at each point */
    /* It keeps many loads of its first fused input in flight, which branches would stop. So that
     * input is better computed by the step before it. */
    bool prefers_stored_key;
    /* Each of its whole inputs is better stored by the step that computes it than copied for it. */
    bool prefers_stored_inputs;
    struct step_merging merging;

    /* Its slots and scalars are a kernel's parameters, one for one. None is shared or dropped, each
     * buffer is bound from its first element, and their number is the driver's to limit. */
    bool has_fixed_arguments;
    bool keeps_points_in_line; /* its outputs follow its inputs point by point (ir/row_source.h) */
    bool is_unrepeatable;      /* two equal steps may differ in effect, so each runs */
    /* It changes its output in place, at most one element for each point, and its first fused
     * input says which. */
    bool updates_by_position;
    /* Whether tensor/gradient/ has a rule for a step with these parameters. NULL for never. */
    bool (*has_gradient)(const struct step_params *params);

    /* For a rough estimate of its time. */
    bool has_unknown_cost;
    int points_per_instr; /* done for the price of one instruction; 0 if each point runs `code` */
};

extern const struct step_traits step_traits[STEP_KIND_COUNT];
