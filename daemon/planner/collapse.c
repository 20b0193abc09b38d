/* Giving a step as few axes as possible, so that arrays of any rank share kernels and a contiguous
 * one is walked with no index arithmetic. */
#include <string.h>

#include "planner/planner.h"

struct axis_collapser {
    const struct step_draft *draft;
    struct step *step;
    struct access *accesses;
    int64_t (*old_strides)[STEP_MAX_RANK];
};

/* A new last axis that is the draft's `axis`, or has size 1 if that is negative. */
static void append_axis(struct axis_collapser *c, int axis)
{
    struct step *step = c->step;
    for (int i = 0; i < step->n_accesses; i++)
        c->accesses[i].strides[step->rank] = axis < 0 ? 0 : c->old_strides[i][axis];
    step->dims[step->rank++] = axis < 0 ? 1 : c->draft->dims[axis];
}

static bool continues_last_axis(const struct axis_collapser *c, int axis)
{
    for (int i = 0; i < c->step->n_accesses; i++)
        if (c->accesses[i].strides[c->step->rank - 1] !=
            c->old_strides[i][axis] * c->draft->dims[axis])
            return false;
    return true;
}

static void append_merged(struct axis_collapser *c, int first, int end, bool at_least_one)
{
    struct step *step = c->step;
    int start = step->rank;
    for (int axis = first; axis < end; axis++) {
        if (c->draft->dims[axis] == 1)
            continue;
        int64_t outer = 1;
        if (step->rank > start && continues_last_axis(c, axis))
            outer = step->dims[--step->rank];
        append_axis(c, axis);
        step->dims[step->rank - 1] *= outer;
    }
    if (step->rank == start && at_least_one)
        append_axis(c, -1);
}

void collapse_axes(const struct step_draft *draft, struct step *step, struct access *accesses)
{
    int64_t old_strides[DRAFT_MAX_ACCESSES][STEP_MAX_RANK];
    for (int i = 0; i < step->n_accesses; i++)
        memcpy(old_strides[i], accesses[i].strides, sizeof(old_strides[i]));
    struct axis_collapser c = {draft, step, accesses, old_strides};
    if (draft->traits->axes == AXES_MATRIX) {
        /* Batches that share their right operand are only more rows. */
        const bool joins_m = draft->dims[draft->rank - 3] > 1 && !draft->params.windows.rank;
        append_merged(&c, 0, draft->rank - 3 + joins_m, false);
        for (int axis = draft->rank - 3 + joins_m; axis < draft->rank; axis++)
            append_axis(&c, axis);
        step->row_rank = step->rank - 1;
    } else {
        append_merged(&c, 0, draft->row_rank, true);
        step->row_rank = step->rank;
        append_merged(&c, draft->row_rank, draft->rank, draft->traits->axes == AXES_ROWS);
    }
    for (int i = 0; i < step->n_accesses; i++)
        for (int axis = step->rank; axis < STEP_MAX_RANK; axis++)
            accesses[i].strides[axis] = 0;
    step->accesses = accesses;
}
