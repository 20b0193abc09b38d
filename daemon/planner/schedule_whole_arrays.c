/* Scheduling the steps that need whole arrays in memory, or change one in place. */
#include <string.h>

#include "planner/schedule.h"

struct whole_array_planner {
    struct planner *p;
    const struct node *node;
    bool from_start; /* the step can only be given a buffer from its first element */
    bool refused;
};

/* New storage that a map fills with `input`. */
static int copy_of(struct whole_array_planner *w, const struct node *input)
{
    struct planner *p = w->p;
    int storage = storage_new(p, input, input->type, input->count);
    if (input->count == 0)
        return storage;
    struct step_draft *draft = draft_open(p, STEP_MAP, input, &input->shape);
    struct draft_slot to = {{input->type, SLOT_WRITE}, {storage, NO_INPUT}};
    draft_add_store(p, draft, lower(p, draft, input, &draft->point), to, &draft->point, false);
    draft->closed = true;
    w->refused |= draft_is_refused(p, draft);
    return storage;
}

static bool is_in_memory(const struct whole_array_planner *w, const struct node *node)
{
    if (planner_has(w->p, node, STAGE_RESIDENT))
        return layout_is_contiguous(&node->memory.layout, &node->shape) &&
               (!w->from_start || node->memory.layout.offset == 0);
    const struct node_plan *plan = plan_of(w->p, node);
    if (!plan->is_stored)
        return node->kind == NODE_DATA || node->kind == NODE_BLANK;
    const struct plan_storage *storage = &w->p->storages.items[plan->storage];
    if (storage->kind != STORAGE_RESIDENT)
        return true;
    int resident = w->p->inputs[INPUT_BUFFER].items[storage->input];
    return is_in_memory(w, w->p->stage->nodes.items[resident]);
}

/* Storage that holds `input`. If the step is to change it, nothing else may see it. */
static int whole_storage(struct whole_array_planner *w, const struct node *input, bool changed)
{
    struct planner *p = w->p;
    const struct node *node = input;
    bool private = true;
    for (;; node = node->inputs[0]) {
        private &= plan_of(p, node)->uses == 1 && !planner_has(p, node, STAGE_ROOT);
        if (!is_fused(p, node) || !node_is_reshape(node))
            break;
    }
    private &= !planner_has(p, node, STAGE_RESIDENT) || planner_has(p, node, STAGE_WRITABLE);
    if (node->count > 0 && is_in_memory(w, node) && (private || !changed))
        return storage_of(p, node);
    return copy_of(w, input);
}

bool try_whole_input(struct planner *p, const struct node *input, struct draft_slot *slot)
{
    struct whole_array_planner w = {p};
    *slot = (struct draft_slot){{input->type, SLOT_READ, input->count},
                                {whole_storage(&w, input, false), NO_INPUT}};
    return !w.refused;
}

/* How a step uses the storage of a value that it changes in place. */
static enum slot_use use_over(const struct node *base)
{
    return base->kind == NODE_BLANK ? SLOT_WRITE : SLOT_UPDATE;
}

bool try_place(struct planner *p, const struct node *node)
{
    struct whole_array_planner w = {p, node};
    const struct node *base = node->inputs[0], *value = node->inputs[1];
    int storage = whole_storage(&w, base, true);
    struct step_draft *draft = draft_open(p, STEP_MAP, node, &value->shape);
    struct draft_slot to = {{node->type, use_over(base)}, {storage, planner_scalar_input(p, node)}};
    struct access at = access_of(&node->layout, &value->shape, NULL);
    draft_add_store(p, draft, lower(p, draft, value, &draft->point), to, &at, false);
    draft->closed = true;
    if (w.refused || draft_is_refused(p, draft))
        return false;
    plan_of(p, node)->draft = draft->index;
    storage_assign(p, node, storage);
    return true;
}

static struct draft_slot output_slot(struct whole_array_planner *w,
                                     const struct step_output *output)
{
    int64_t count = shape_count(&output->shape);
    if (output->start)
        return (struct draft_slot){{output->type, use_over(output->start), count},
                                   {whole_storage(w, output->start, true), NO_INPUT}};
    return (struct draft_slot){{output->type, SLOT_WRITE, count},
                               {storage_new(w->p, w->node, output->type, count), NO_INPUT}};
}

/* The step's inputs, then its outputs. Opens the drafts that must run before it. */
static struct draft_slot *prepare_slots(struct whole_array_planner *w)
{
    const struct step_spec *spec = w->node->step.spec;
    struct draft_slot *slots =
        GRAPH_NEW(w->p->g, struct draft_slot, spec->n_inputs + spec->n_outputs);
    int *outputs = GRAPH_NEW(w->p->g, int, spec->n_outputs);
    for (int i = 0; i < spec->n_inputs; i++) {
        const struct node *input = spec->inputs[i];
        slots[i] = (struct draft_slot){{input->type, SLOT_READ, input->count},
                                       {whole_storage(w, input, false), NO_INPUT}};
    }
    for (int i = 0; i < spec->n_outputs; i++) {
        slots[spec->n_inputs + i] = output_slot(w, &spec->outputs[i]);
        outputs[i] = slots[spec->n_inputs + i].source.storage;
    }
    plan_of(w->p, w->node)->outputs = outputs;
    return slots;
}

void draft_add_whole_array(struct planner *p, struct step_draft *draft,
                           const struct draft_slot *slot)
{
    int index = draft_add_slot(p, draft, slot->slot, slot->source);
    VECTOR_PUSH(p->g, draft->whole_arrays, index);
}

static void add_fused_input(struct planner *p, struct step_draft *draft, const struct node *input)
{
    int value = lower(p, draft, input, &draft->point);
    VECTOR_PUSH(p->g, draft->fused_inputs, value);
}

static void add_user_arguments(struct planner *p, struct step_draft *draft,
                               const struct step_spec *spec, const struct draft_slot *slots)
{
    const struct user_kernel *kernel = spec->user->kernel;
    const struct draft_slot *input = slots, *output = slots + spec->n_inputs;
    for (int i = 0; i < kernel->n_params; i++) {
        if (kernel->params[i].kind == USER_PARAM_INPUT)
            draft_add_whole_array(p, draft, input++);
        else if (kernel->params[i].kind == USER_PARAM_RESULT)
            draft_add_whole_array(p, draft, output++);
    }
    for (int i = 0; i < spec->n_scalars; i++)
        draft_add_scalar(p, draft, spec->scalars[i]->type,
                         (struct scalar_source){planner_scalar_input(p, spec->scalars[i])});
}

bool try_step(struct planner *p, const struct node *node)
{
    const struct step_spec *spec = node->step.spec;
    struct whole_array_planner w = {p, node,
                                    .from_start = node_step_traits(node)->has_fixed_arguments};
    struct draft_slot *slots = prepare_slots(&w);
    struct step_draft *draft = draft_open(p, spec->kind, node, &spec->space);
    if (draft->traits->axes == AXES_ROWS)
        draft->row_rank = spec->row_rank;
    draft->params = spec->params;
    draft->user = spec->user;
    for (int i = 0; i < spec->n_fused_inputs; i++)
        add_fused_input(p, draft, spec->fused_inputs[i]);
    if (spec->user)
        add_user_arguments(p, draft, spec, slots);
    else
        for (int i = 0; i < spec->n_inputs + spec->n_outputs; i++)
            draft_add_whole_array(p, draft, &slots[i]);
    if (w.refused || draft_is_refused(p, draft))
        return false;
    plan_of(p, node)->draft = draft->index;
    return true;
}

static bool can_merge(const struct step_draft *draft, const struct step_spec *spec)
{
    const struct step_merging *merging = &draft->traits->merging;
    if (spec->kind != draft->kind ||
        draft->whole_arrays.count + spec->n_outputs > merging->max_outputs)
        return false;
    const struct step_spec *first = draft->first->step.spec;
    return first->fused_inputs[0] == spec->fused_inputs[0] &&
           (!merging->has_one_length ||
            shape_equal(&first->outputs[0].shape, &spec->outputs[0].shape));
}

bool try_join_step(struct planner *p, struct step_draft *draft, const struct node *node)
{
    const struct step_spec *spec = node->step.spec;
    if (!can_merge(draft, spec))
        return false;
    struct step_draft before = *draft;
    struct draft_slot *slots = prepare_slots(&(struct whole_array_planner){p, node});
    for (int i = 0; i < spec->n_outputs; i++) {
        if (draft->traits->merging.copy_params)
            draft->traits->merging.copy_params(&draft->params, draft->whole_arrays.count,
                                               &spec->params, i);
        add_fused_input(p, draft, spec->fused_inputs[1 + i]);
        draft_add_whole_array(p, draft, &slots[i]);
    }
    if (draft_is_refused(p, draft)) {
        *draft = before;
        return false;
    }
    plan_of(p, node)->draft = draft->index;
    return true;
}
