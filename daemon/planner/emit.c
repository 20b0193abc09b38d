/* Turning drafts into steps. Drafts are visited last to first, so that each knows which of its
 * stores a later one reads; the rest are dropped with the code that only they used. */
#include <string.h>

#include "planner/planner.h"

enum {
    DROPPED = -1,
    KEPT = 0, /* a part that stays, before it is given its new number */
};

/* The new number of each of a draft's parts, or DROPPED. */
struct draft_numbering {
    int *code, *accesses, *slots, *scalars, *accumulators;
};

struct plan_emitter {
    struct planner *p;
    struct plan *plan;
    bool *wanted; /* by storage: a root, or read by a step already emitted */
    bool *used;   /* by storage: bound to any step */
    const struct step_draft *draft;
    struct draft_numbering to;
};

static void *plan_alloc(struct plan_emitter *e, int count, size_t size_bytes)
{
    void *memory = arena_array(&e->plan->arena, (size_t)count, size_bytes);
    if (!memory)
        graph_fail_memory(e->p->g);
    return memory;
}

#define PLAN_NEW(e, type, count) ((type *)plan_alloc(e, count, sizeof(type)))

static int *all_dropped(struct plan_emitter *e, int count)
{
    int *numbers = GRAPH_NEW(e->p->g, int, count);
    for (int i = 0; i < count; i++)
        numbers[i] = DROPPED;
    return numbers;
}

static void keep(int *numbers, int index)
{
    if (index != NO_INSTR)
        numbers[index] = KEPT;
}

static int renumbered(const int *numbers, int index)
{
    return index == NO_INSTR ? NO_INSTR : numbers[index];
}

static int number_kept(int *numbers, int count)
{
    int next = 0;
    for (int i = 0; i < count; i++)
        if (numbers[i] != DROPPED)
            numbers[i] = next++;
    return next;
}

/* The table that an instruction's `ref` points into, or NULL. */
static int *ref_numbers(const struct draft_numbering *to, enum instr_kind kind)
{
    switch (kind) {
    case INSTR_SCALAR:
        return to->scalars;
    case INSTR_INDEX:
    case INSTR_LOAD:
        return to->accesses;
    case INSTR_RESULT:
        return to->accumulators;
    default:
        return NULL;
    }
}

static bool reads_slot(const struct instr *instr)
{
    return instr->kind == INSTR_LOAD || instr->kind == INSTR_FETCH;
}

static void keep_what_it_uses(struct plan_emitter *e, const struct instr *instr)
{
    for (int k = 0; k < 3; k++)
        keep(e->to.code, instr->args[k]);
    if (ref_numbers(&e->to, instr->kind))
        keep(ref_numbers(&e->to, instr->kind), instr->ref);
    if (reads_slot(instr))
        keep(e->to.slots, instr->slot);
    if (instr->kind == INSTR_RESULT) {
        keep(e->to.code, e->draft->accumulators.items[instr->ref].value);
        keep(e->to.code, e->draft->accumulators.items[instr->ref].predicate);
    }
}

static bool is_wanted(const struct plan_emitter *e, int slot)
{
    const struct draft_slot *bound = &e->draft->slots.items[slot];
    return bound->slot.use != SLOT_READ && e->wanted[bound->source.storage];
}

/* False if nothing that the draft makes is wanted. */
static bool mark_live_parts(struct plan_emitter *e)
{
    const struct step_draft *draft = e->draft;
    e->to = (struct draft_numbering){
        all_dropped(e, draft->code.count), all_dropped(e, draft->accesses.count),
        all_dropped(e, draft->slots.count), all_dropped(e, draft->scalars.count),
        all_dropped(e, draft->accumulators.count)};
    bool live = false;
    for (int i = 0; i < draft->stores.count; i++) {
        const struct store *store = &draft->stores.items[i];
        if (is_wanted(e, store->slot)) {
            live = true;
            keep(e->to.code, store->value);
            keep(e->to.slots, store->slot);
            keep(e->to.accesses, store->access);
        }
    }
    for (int i = 0; i < draft->whole_arrays.count; i++) {
        live |= is_wanted(e, draft->whole_arrays.items[i]);
        keep(e->to.slots, draft->whole_arrays.items[i]);
    }
    for (int i = 0; i < draft->fused_inputs.count; i++)
        keep(e->to.code, draft->fused_inputs.items[i]);
    for (int i = 0; i < draft->scalars.count && draft->traits->has_fixed_arguments; i++)
        keep(e->to.scalars, i);
    for (int i = draft->code.count - 1; i >= 0; i--)
        if (e->to.code[i] != DROPPED)
            keep_what_it_uses(e, &draft->code.items[i]);
    return live;
}

static struct slot slot_with_reach(const struct plan_emitter *e, int index)
{
    struct slot slot = e->draft->slots.items[index].slot;
    if (slot.use == SLOT_READ && !e->draft->traits->has_fixed_arguments) {
        struct reach reach = draft_slot_reach(e->p, e->draft, index);
        slot.reach_start = reach.start;
        slot.reach_count = reach.end - reach.start;
    }
    return slot;
}

static void emit_slots(struct plan_emitter *e, struct planned_step *out)
{
    const struct step_draft *draft = e->draft;
    out->step.n_slots = number_kept(e->to.slots, draft->slots.count);
    struct slot *slots = PLAN_NEW(e, struct slot, out->step.n_slots);
    struct slot_source *sources = PLAN_NEW(e, struct slot_source, out->step.n_slots);
    for (int i = 0; i < draft->slots.count; i++) {
        const struct draft_slot *bound = &draft->slots.items[i];
        if (e->to.slots[i] == DROPPED)
            continue;
        slots[e->to.slots[i]] = slot_with_reach(e, i);
        sources[e->to.slots[i]] = bound->source;
        e->used[bound->source.storage] = true;
        e->wanted[bound->source.storage] |= bound->slot.use != SLOT_WRITE;
    }
    out->step.slots = slots;
    out->slots = sources;
    e->p->overflows |= !draft_fits(e->p, draft, e->to.slots);
}

/* A copy of the items that are kept, whose number goes to `n_kept`. */
static void *copy_kept(struct plan_emitter *e, const void *items, size_t size_bytes, int *numbers,
                       int count, int *n_kept)
{
    *n_kept = number_kept(numbers, count);
    char *copy = plan_alloc(e, *n_kept, size_bytes);
    for (int i = 0; i < count; i++)
        if (numbers[i] != DROPPED)
            memcpy(copy + (size_t)numbers[i] * size_bytes,
                   (const char *)items + (size_t)i * size_bytes, size_bytes);
    return copy;
}

#define COPY_KEPT(e, vector, numbers, n_kept) \
    copy_kept(e, (vector).items, sizeof(*(vector).items), numbers, (vector).count, n_kept)

/* In the order of their passes. */
static void emit_accumulators(struct plan_emitter *e, struct step *step)
{
    const struct step_draft *draft = e->draft;
    struct accumulator *accumulators = PLAN_NEW(e, struct accumulator, draft->accumulators.count);
    for (int pass = 0; pass < draft->accumulators.count; pass++) {
        for (int i = 0; i < draft->accumulators.count; i++) {
            struct accumulator accumulator = draft->accumulators.items[i];
            if (e->to.accumulators[i] == DROPPED || accumulator.pass != pass)
                continue;
            accumulator.value = renumbered(e->to.code, accumulator.value);
            accumulator.predicate = renumbered(e->to.code, accumulator.predicate);
            e->to.accumulators[i] = step->n_accumulators;
            accumulators[step->n_accumulators++] = accumulator;
        }
    }
    step->accumulators = accumulators;
}

static void emit_code(struct plan_emitter *e, struct step *step)
{
    struct instr *code = COPY_KEPT(e, e->draft->code, e->to.code, &step->n_code);
    emit_accumulators(e, step);
    for (struct instr *instr = code; instr < code + step->n_code; instr++) {
        for (int k = 0; k < 3; k++)
            instr->args[k] = renumbered(e->to.code, instr->args[k]);
        if (ref_numbers(&e->to, instr->kind))
            instr->ref = ref_numbers(&e->to, instr->kind)[instr->ref];
        if (reads_slot(instr))
            instr->slot = e->to.slots[instr->slot];
        step->has_checks |= instr->kind == INSTR_CHECK;
    }
    step->code = code;
}

static int *emit_indices(struct plan_emitter *e, const int *indices, int count, const int *numbers)
{
    int *copy = PLAN_NEW(e, int, count);
    for (int i = 0; i < count; i++)
        copy[i] = numbers[indices[i]];
    return copy;
}

static void emit_outputs(struct plan_emitter *e, struct step *step)
{
    const struct step_draft *draft = e->draft;
    struct store *stores = PLAN_NEW(e, struct store, draft->stores.count);
    for (int i = 0; i < draft->stores.count; i++) {
        struct store store = draft->stores.items[i];
        if (e->to.slots[store.slot] != DROPPED)
            stores[step->n_stores++] =
                (struct store){e->to.code[store.value], e->to.slots[store.slot],
                               e->to.accesses[store.access], store.per_row};
    }
    step->stores = stores;
    step->n_fused_inputs = draft->fused_inputs.count;
    step->fused_inputs =
        emit_indices(e, draft->fused_inputs.items, step->n_fused_inputs, e->to.code);
    step->n_whole_arrays = draft->whole_arrays.count;
    step->whole_arrays =
        emit_indices(e, draft->whole_arrays.items, step->n_whole_arrays, e->to.slots);
}

static const struct user_call *emit_user_call(struct plan_emitter *e, const struct user_call *call)
{
    int n_local = user_kernel_count(call->kernel, USER_PARAM_LOCAL);
    int64_t *local_bytes = PLAN_NEW(e, int64_t, n_local);
    struct user_call *copy = PLAN_NEW(e, struct user_call, 1);
    memcpy(local_bytes, call->local_bytes, (size_t)n_local * sizeof(*local_bytes));
    *copy = *call;
    copy->local_bytes = local_bytes;
    user_program_ref(call->kernel->program);
    return copy;
}

static void emit_step(struct plan_emitter *e, struct planned_step *out)
{
    static uint64_t last_id;
    const struct step_draft *draft = e->draft;
    struct step *step = &out->step;
    step->kind = draft->kind;
    step->id = ++last_id;
    out->place = stage_index(e->p->stage, draft->first);
    emit_slots(e, out);
    out->scalars = COPY_KEPT(e, draft->scalars, e->to.scalars, &step->n_scalars);
    step->scalar_types = COPY_KEPT(e, draft->scalar_types, e->to.scalars, &step->n_scalars);
    struct access *accesses = COPY_KEPT(e, draft->accesses, e->to.accesses, &step->n_accesses);
    collapse_axes(draft, step, accesses);
    emit_code(e, step);
    emit_outputs(e, step);
    step->params = draft->params;
    if (draft->user)
        step->user = emit_user_call(e, draft->user);
}

static struct stage_places emit_places(struct plan_emitter *e, const int *places, int count)
{
    int *copy = PLAN_NEW(e, int, count);
    for (int i = 0; i < count; i++)
        copy[i] = places[i];
    return (struct stage_places){count, copy};
}

/* The stage's roots are the plan's outputs. */
static void emit_roots(struct plan_emitter *e)
{
    struct planner *p = e->p;
    VECTOR(int) roots = {0};
    for (int i = 0; i < p->stage->nodes.count; i++)
        if (p->stage->flags[i] & STAGE_ROOT)
            VECTOR_PUSH(p->g, roots, i);
    int *storages = PLAN_NEW(e, int, roots.count);
    for (int i = 0; i < roots.count; i++)
        storages[i] = storage_of(p, p->stage->nodes.items[roots.items[i]]);
    e->wanted = GRAPH_NEW(p->g, bool, p->storages.count);
    e->used = GRAPH_NEW(p->g, bool, p->storages.count);
    for (int i = 0; i < roots.count; i++)
        e->wanted[storages[i]] = e->used[storages[i]] = true;
    e->plan->outputs = emit_places(e, roots.items, roots.count);
    e->plan->output_storages = storages;
}

static void emit_steps(struct plan_emitter *e)
{
    struct plan *plan = e->plan;
    int n_drafts = e->p->drafts.count;
    plan->steps = PLAN_NEW(e, struct planned_step, n_drafts) + n_drafts;
    for (int i = n_drafts - 1; i >= 0; i--) {
        graph_share_time(e->p->g);
        e->draft = e->p->drafts.items[i];
        if (mark_live_parts(e)) {
            plan->n_steps++;
            emit_step(e, --plan->steps);
            plan->max_slots = MAX(plan->max_slots, plan->steps->step.n_slots);
            plan->max_scalars = MAX(plan->max_scalars, plan->steps->step.n_scalars);
        }
    }
}

static void emit_storages(struct plan_emitter *e)
{
    struct plan_storage *storages = PLAN_NEW(e, struct plan_storage, e->p->storages.count);
    for (int i = 0; i < e->p->storages.count; i++)
        if (e->used[i])
            storages[i] = e->p->storages.items[i];
    e->plan->n_storages = e->p->storages.count;
    e->plan->storages = storages;
}

void emit_plan(struct planner *p, struct plan *plan)
{
    struct plan_emitter e = {p, plan};
    emit_roots(&e);
    emit_steps(&e);
    emit_storages(&e);
    for (int kind = 0; kind < INPUT_KIND_COUNT; kind++)
        plan->inputs[kind] = emit_places(&e, p->inputs[kind].items, p->inputs[kind].count);
}
