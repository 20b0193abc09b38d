/* Scheduling element-wise work whose arrays do not fit the device together. */
#include "planner/schedule.h"

enum {
    MAX_PARTS = 256,
    ALIGNED_ROWS = 64, /* a long part is a multiple of this, so that all can use one kernel */
};

static bool try_part(struct planner *p, const struct node *node, int axis, int64_t start,
                     int64_t n_rows)
{
    struct step_draft *draft = draft_open(p, STEP_MAP, node, &node->shape);
    draft->dims[axis] = n_rows;
    draft->point.offset = start * draft->point.strides[axis];
    struct draft_slot to = {{node->type, SLOT_WRITE}, {storage_of(p, node), NO_INPUT}};
    draft_add_store(p, draft, lower(p, draft, node, &draft->point), to, &draft->point, false);
    draft->closed = true;
    return !draft_is_refused(p, draft);
}

static bool try_parts(struct planner *p, const struct node *node, int axis, int n_parts)
{
    int64_t length = node->shape.dims[axis], n_rows = (length + n_parts - 1) / n_parts;
    if (n_rows > ALIGNED_ROWS)
        n_rows += -n_rows & (ALIGNED_ROWS - 1);
    for (int64_t start = 0; start < length; start += n_rows)
        if (!try_part(p, node, axis, start, MIN(n_rows, length - start)))
            return false;
    return true;
}

bool try_in_parts(struct planner *p, const struct node *node)
{
    if (node_is_step(node) || node->count <= 1)
        return false;
    int axis = 0, n_drafts = p->drafts.count;
    while (node->shape.dims[axis] == 1)
        axis++;
    for (int n_parts = 2; n_parts <= MAX_PARTS; n_parts *= 2) {
        if (try_parts(p, node, axis, n_parts)) {
            plan_of(p, node)->draft = p->drafts.count - 1;
            return true;
        }
        p->drafts.count = n_drafts;
    }
    return false;
}
