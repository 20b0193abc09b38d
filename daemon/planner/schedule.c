/* Putting stored nodes into drafts, in order. A stored node joins an existing draft if it can be
 * computed there, and otherwise opens a new one. Drafts run in the order opened. */
#include "planner/schedule.h"

enum {
    SIBLING_REACH = 16, /* how many drafts back to look for one over the same space */
    /* A chain gives each row to one work-group, which needs short rows or many of them. */
    CHAIN_MAX_ROW = 1 << 16,
    CHAIN_MIN_ROWS = 256,
};

int storage_new(struct planner *p, const struct node *node, enum type type, int64_t count)
{
    return VECTOR_PUSH(
        p->g, p->storages,
        ((struct plan_storage){STORAGE_NEW, NO_INPUT, type, count, stage_index(p->stage, node)}));
}

void storage_assign(struct planner *p, const struct node *node, int storage)
{
    plan_of(p, node)->storage = storage;
    p->storages.items[storage].place = stage_index(p->stage, node);
}

int storage_of(struct planner *p, const struct node *node)
{
    struct node_plan *plan = plan_of(p, node);
    if (plan->storage != NO_STORAGE)
        return plan->storage;
    plan->storage = storage_new(p, node, node->type, node->count);
    struct plan_storage *storage = &p->storages.items[plan->storage];
    if (planner_has(p, node, STAGE_RESIDENT)) {
        storage->kind = STORAGE_RESIDENT;
        storage->input = planner_add_input(p, INPUT_BUFFER, node);
    } else if (node->kind == NODE_DATA) {
        storage->kind = STORAGE_UPLOAD;
        storage->input = planner_add_input(p, INPUT_HOST_DATA, node);
    } else if (node->kind == NODE_BLANK) {
        storage->input = planner_scalar_input(p, node);
    }
    return plan->storage;
}

struct access access_of(const struct layout *layout, const struct shape *shape, const int *axes)
{
    struct access access = {0};
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->dims[axis] > 1)
            access.strides[axes ? axes[axis] : axis] = layout->strides[axis];
    return access;
}

static struct access contiguous_access(const struct shape *shape, const int *axes)
{
    struct layout layout = layout_contiguous(shape);
    return access_of(&layout, shape, axes);
}

struct step_draft *draft_open(struct planner *p, enum step_kind kind, const struct node *first,
                              const struct shape *space)
{
    struct step_draft *draft = GRAPH_NEW(p->g, struct step_draft, 1);
    draft->index = VECTOR_PUSH(p->g, p->drafts, draft);
    draft->kind = kind;
    draft->traits = &step_traits[kind];
    draft->first = first;
    draft->closed = !draft->traits->has_stores;
    draft->rank = draft->row_rank = space->rank;
    for (int axis = 0; axis < space->rank; axis++)
        draft->dims[axis] = space->dims[axis];
    draft->point = draft->row = contiguous_access(space, NULL);
    return draft;
}

/* The axes that are kept come first, and the reduced ones run along the row. */
static struct step_draft *open_reduce_or_scan(struct planner *p, const struct node *node)
{
    const struct shape *shape = &node->inputs[0]->shape;
    struct step_draft *draft =
        draft_open(p, node->kind == NODE_SCAN ? STEP_SCAN : STEP_REDUCE, node, shape);
    int axes[MAX_RANK] = {0}, n_kept = 0, n_reduced = 0;
    draft->row_rank = shape->rank - __builtin_popcount(node->reduce.axes);
    for (int axis = 0; axis < shape->rank; axis++) {
        axes[axis] = node->reduce.axes >> axis & 1 ? draft->row_rank + n_reduced++ : n_kept++;
        draft->dims[axes[axis]] = shape->dims[axis];
    }
    draft->point = contiguous_access(shape, axes);
    draft->row = contiguous_access(&node->shape, axes);
    return draft;
}

/* `space` is the batches, m and n. */
static struct step_draft *open_product(struct planner *p, const struct node *node,
                                       const struct shape *space, enum precision precision)
{
    struct step_draft *draft = draft_open(p, STEP_MATMUL, node, space);
    int rank = node->shape.rank, a_axes[MAX_RANK] = {0}, b_axes[MAX_RANK] = {0};
    const struct node *a = node->inputs[0], *b = node->inputs[1];
    draft->params.matmul.precision = precision;
    draft->dims[draft->rank++] = a->shape.dims[rank - 1];
    for (int axis = 0; axis < rank; axis++) {
        a_axes[axis] = axis == rank - 1 ? rank : axis;
        b_axes[axis] = axis == rank - 2 ? rank : axis;
    }
    struct access a_at = contiguous_access(&a->shape, a_axes),
                  b_at = contiguous_access(&b->shape, b_axes);
    int a_value = lower(p, draft, a, &a_at), b_value = lower(p, draft, b, &b_at);
    VECTOR_PUSH(p->g, draft->fused_inputs, a_value);
    VECTOR_PUSH(p->g, draft->fused_inputs, b_value);
    return draft;
}

static bool can_chain(const struct step_draft *draft)
{
    const struct node *first = draft->first;
    int64_t rows = first->count, length = first->inputs[0]->count / rows;
    bool along_last_axes = true;
    for (int axis = 0; axis < draft->row_rank; axis++)
        along_last_axes &= draft->point.strides[axis] == 0 || draft->point.strides[axis] >= length;
    /* A reduction of every axis is often of a huge array, and should not change kernel with its
     * size. */
    return along_last_axes && draft->row_rank > 0 && length > 0 &&
           (length <= CHAIN_MAX_ROW || rows >= CHAIN_MIN_ROWS);
}

/* The first pass in which both instructions can be computed. */
static int pass_for(const struct step_draft *draft, int value, int predicate)
{
    int passes[DRAFT_MAX_CODE];
    for (int i = 0; i < draft->code.count; i++) {
        const struct instr *instr = &draft->code.items[i];
        passes[i] =
            instr->kind == INSTR_RESULT ? draft->accumulators.items[instr->ref].pass + 1 : 0;
        for (int k = 0; k < 3; k++)
            if (instr->args[k] != NO_INSTR)
                passes[i] = MAX(passes[i], passes[instr->args[k]]);
    }
    return MAX(passes[value], predicate == NO_INSTR ? 0 : passes[predicate]);
}

static int add_accumulator(struct planner *p, struct step_draft *draft, const struct node *node)
{
    struct accumulator accumulator = {REDUCE_SUM, NO_INSTR, NO_INSTR};
    if (draft->kind != STEP_MATMUL) {
        accumulator.op = node->reduce.op;
        accumulator.value = lower(p, draft, node->inputs[0], &draft->point);
        if (node->n_inputs > 1)
            accumulator.predicate = lower(p, draft, node->inputs[1], &draft->point);
        if (!draft->refused)
            accumulator.pass = pass_for(draft, accumulator.value, accumulator.predicate);
    }
    draft->refused |= draft->accumulators.count == STEP_MAX_ACCUMULATORS ||
                      (accumulator.pass > 0 && !can_chain(draft));
    int ref = VECTOR_PUSH(p->g, draft->accumulators, accumulator);
    return draft_add_instr(p, draft,
                           (struct instr){INSTR_RESULT, .type = node->type,
                                          .args = {NO_INSTR, NO_INSTR, NO_INSTR}, .ref = ref});
}

void draft_add_store(struct planner *p, struct step_draft *draft, int value, struct draft_slot to,
                     const struct access *at, bool per_row)
{
    struct store store = {value, draft_add_slot(p, draft, to.slot, to.source),
                          draft_add_access(p, draft, at), per_row};
    VECTOR_PUSH(p->g, draft->stores, store);
}

/* Adds the stored node to the draft, or leaves the draft as it was. Its tables only grow, so a copy
 * of their counts restores it. */
static bool try_add(struct planner *p, struct step_draft *draft, const struct node *node,
                    bool per_row)
{
    struct step_draft before = *draft;
    const struct access *at = per_row ? &draft->row : &draft->point;
    int value = node_is_step(node) ? add_accumulator(p, draft, node) : lower(p, draft, node, at);
    struct draft_slot to = {{node->type, SLOT_WRITE}, {storage_of(p, node), NO_INPUT}};
    draft_add_store(p, draft, value, to, at, per_row);
    if (draft_is_refused(p, draft)) {
        *draft = before;
        return false;
    }
    struct node_plan *stored = plan_of(p, node);
    stored->draft = draft->index;
    stored->value = value;
    stored->per_row = per_row;
    return true;
}

static bool try_join_reduce(struct planner *p, struct step_draft *draft, const struct node *node)
{
    return draft->traits->chains_rows && draft->first->reduce.axes == node->reduce.axes &&
           shape_equal(&draft->first->inputs[0]->shape, &node->inputs[0]->shape) &&
           try_add(p, draft, node, true);
}

/* An element-wise stored node that uses what the draft makes becomes its epilogue. */
static bool try_follow(struct planner *p, struct step_draft *draft, const struct node *node)
{
    const struct node *first = draft->first;
    if (node->count == first->count)
        return try_add(p, draft, node, draft->traits->stores_per_row);
    return draft->traits->chains_rows && node->count == first->inputs[0]->count &&
           can_chain(draft) && try_add(p, draft, node, false);
}

static bool try_join(struct planner *p, struct step_draft *draft, const struct node *node,
                     bool depends)
{
    if (node->kind == NODE_STEP)
        return !depends && try_join_step(p, draft, node);
    if (draft->closed)
        return false;
    if (node_is_step(node))
        return node->kind == NODE_REDUCE && try_join_reduce(p, draft, node);
    if (depends)
        return try_follow(p, draft, node);
    return draft->kind == STEP_MAP && shape_equal(&draft->first->shape, &node->shape) &&
           try_add(p, draft, node, false);
}

/* The last draft that makes something which the node's expression loads. */
static int latest_needed(struct planner *p, const struct node *node)
{
    int latest = NO_DRAFT;
    for (int i = 0; i < node->n_inputs; i++) {
        struct node *input = node->inputs[i];
        struct node_plan *plan = plan_of(p, input);
        if (plan->last_search == p->n_searches || stage_is_leaf(p->stage, input))
            continue;
        plan->last_search = p->n_searches;
        int draft = is_fused(p, input) ? latest_needed(p, input) : plan->draft;
        latest = MAX(latest, draft);
    }
    return latest;
}

static bool try_existing(struct planner *p, const struct node *node)
{
    p->n_searches++;
    int latest = stage_is_leaf(p->stage, node) ? NO_DRAFT : latest_needed(p, node);
    if (latest != NO_DRAFT && try_join(p, p->drafts.items[latest], node, true))
        return true;
    for (int i = p->drafts.count - 1; i > latest && i >= p->drafts.count - SIBLING_REACH; i--)
        if (try_join(p, p->drafts.items[i], node, false))
            return true;
    return false;
}

static bool try_convolve(struct planner *p, const struct node *node)
{
    struct draft_slot input;
    if (!try_whole_input(p, node->inputs[2], &input))
        return false;
    const int64_t *dims = node->shape.dims;
    struct step_draft *draft = open_product(
        p, node, &(struct shape){3, {dims[1], dims[0], dims[2]}}, node->convolve.precision);
    draft->point = draft->row = contiguous_access(&node->shape, (const int[]){1, 0, 2});
    draft->params.windows = *node->convolve.windows;
    /* The unfolded input has a slot for it already, unless a copy was made. */
    for (int i = 0; i < draft->slots.count; i++)
        if (draft->slots.items[i].source.storage == input.source.storage)
            draft->slots.items[i] = input;
    draft_add_whole_array(p, draft, &input);
    return try_add(p, draft, node, true);
}

static bool try_new(struct planner *p, const struct node *node)
{
    switch (node->kind) {
    case NODE_REDUCE:
    case NODE_SCAN:
        return try_add(p, open_reduce_or_scan(p, node), node, node->kind == NODE_REDUCE);
    case NODE_MATMUL:
        return try_add(p, open_product(p, node, &node->shape, node->precision), node, true);
    case NODE_CONVOLVE:
        return try_convolve(p, node);
    case NODE_PLACE:
        return try_place(p, node);
    case NODE_STEP:
        return try_step(p, node);
    default:
        return try_add(p, draft_open(p, STEP_MAP, node, &node->shape), node, false);
    }
}

/* Calls `attempt`, and takes back the drafts that it opened if it fails. */
static bool try_opening(struct planner *p, const struct node *node,
                        bool (*attempt)(struct planner *p, const struct node *node))
{
    int n_drafts = p->drafts.count;
    if (attempt(p, node))
        return true;
    p->drafts.count = n_drafts;
    return false;
}

static void schedule(struct planner *p, struct node *node);

/* False if the node is not fused. */
static bool cut(struct planner *p, struct node *node)
{
    if (!is_fused(p, node))
        return false;
    plan_of(p, node)->is_stored = true;
    schedule(p, node);
    return true;
}

/* Stores the inputs of a node whose expression is too large for a draft. Where an input is a view
 * of a computed node, that node is stored instead. */
static void cut_inputs(struct planner *p, const struct node *node)
{
    for (int round = 0; round < 2; round++) {
        bool has_cut = false;
        for (int i = 0; i < node->n_inputs; i++)
            has_cut |= cut(p, round == 0 ? beneath_views(p, node->inputs[i]) : node->inputs[i]);
        if (has_cut)
            return;
    }
    graph_fail(p->g, E_LIMIT, "one operation needs more arrays or axes than a kernel can take");
}

/* Each takes memory of its own, so no more are stored than must be. Keys come first, and stay fused
 * the longest. A convolution's unfolded input would only take more. */
static bool cut_last_input(struct planner *p, const struct node *node)
{
    for (int i = node->n_inputs - 1; i >= (node->kind == NODE_CONVOLVE); i--)
        if (cut(p, beneath_views(p, node->inputs[i])))
            return true;
    return false;
}

/* For a step that cannot be made any smaller. The device has the last word on it. */
static bool try_regardless(struct planner *p, const struct node *node)
{
    p->minds_memory = false;
    bool succeeded = try_new(p, node);
    p->minds_memory = true;
    return succeeded;
}

static void schedule(struct planner *p, struct node *node)
{
    while (!try_existing(p, node) && !try_opening(p, node, try_new)) {
        if (p->minds_memory && try_in_parts(p, node))
            return;
        if (p->minds_memory && cut_last_input(p, node))
            continue;
        if (p->minds_memory && try_opening(p, node, try_regardless))
            return;
        cut_inputs(p, node);
    }
}

void schedule_stored_nodes(struct planner *p)
{
    for (int i = 0; i < p->stage->nodes.count; i++) {
        struct node *node = p->stage->nodes.items[i];
        struct node_plan *plan = plan_of(p, node);
        /* A scalar or an iota has no inputs, but still needs a step to put it in memory. */
        if (planner_has(p, node, STAGE_ROOT) && node->count > 0 &&
            (node->kind == NODE_SCALAR || node->kind == NODE_IOTA))
            plan->is_stored = true;
        if (!plan->is_stored)
            continue;
        graph_share_time(p->g);
        if (node->kind != NODE_OUTPUT) {
            schedule(p, node);
            continue;
        }
        const struct node_plan *step = plan_of(p, node->inputs[0]);
        plan->draft = step->draft;
        storage_assign(p, node, step->outputs[node->output]);
    }
}
