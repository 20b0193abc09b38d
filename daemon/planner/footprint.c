/* How much of a device's memory a step needs at once. It needs all of an array that it writes, but
 * of one that it reads only the part within its reach (device/window.h). */
#include "planner/planner.h"

static const struct node *resident_of(const struct planner *p, const struct plan_storage *storage)
{
    if (storage->kind != STORAGE_RESIDENT)
        return NULL;
    return p->stage->nodes.items[p->inputs[INPUT_BUFFER].items[storage->input]];
}

static struct reach whole_reach(const struct planner *p, const struct plan_storage *storage)
{
    const struct node *resident = resident_of(p, storage);
    return resident ? node_reach(resident) : (struct reach){0, storage->count};
}

struct reach draft_slot_reach(const struct planner *p, const struct step_draft *draft, int slot)
{
    const struct draft_slot *bound = &draft->slots.items[slot];
    struct reach whole = whole_reach(p, &p->storages.items[bound->source.storage]), reach = {0};
    if (bound->slot.use != SLOT_READ || bound->slot.count > 0)
        return whole;
    for (int i = 0; i < draft->code.count; i++) {
        const struct instr *instr = &draft->code.items[i];
        if ((instr->kind != INSTR_LOAD && instr->kind != INSTR_FETCH) || instr->slot != slot)
            continue;
        if (instr->kind == INSTR_FETCH)
            return whole;
        const struct access *at = &draft->accesses.items[instr->ref];
        struct reach part = reach_of(at->offset, at->strides, draft->dims, draft->rank);
        reach = reach.start == reach.end
                    ? part
                    : (struct reach){MIN(reach.start, part.start), MAX(reach.end, part.end)};
    }
    return reach;
}

/* The slots that share one buffer. */
struct buffer_need {
    int owner; /* a storage, or for a resident the complement of its place in the stage */
    uint64_t size_bytes, most_bytes;
};

static struct buffer_need need_of(const struct planner *p, int index)
{
    const struct plan_storage *storage = &p->storages.items[index];
    const struct node *resident = resident_of(p, storage);
    int sharer = resident ? p->stage->sharers[stage_index(p->stage, resident)] : NO_SHARER;
    if (sharer != NO_SHARER)
        return (struct buffer_need){~sharer, .most_bytes = resident->memory.buffer->capacity_bytes};
    return (struct buffer_need){index,
                                .most_bytes = reach_bytes(whole_reach(p, storage), storage->type)};
}

bool draft_fits(struct planner *p, const struct step_draft *draft, const int *slot_numbers)
{
    if (!p->stage->room_bytes)
        return true;
    struct buffer_need *needs = GRAPH_NEW(p->g, struct buffer_need, draft->slots.count);
    int n_needs = 0;
    for (int i = 0; i < draft->slots.count; i++) {
        if (slot_numbers && slot_numbers[i] < 0)
            continue;
        struct buffer_need need = need_of(p, draft->slots.items[i].source.storage);
        int at = 0;
        while (at < n_needs && needs[at].owner != need.owner)
            at++;
        if (at == n_needs)
            needs[n_needs++] = need;
        needs[at].size_bytes +=
            reach_bytes(draft_slot_reach(p, draft, i), draft->slots.items[i].slot.type);
    }
    double total_bytes = 0;
    for (int i = 0; i < n_needs; i++)
        total_bytes += (double)MIN(needs[i].size_bytes, needs[i].most_bytes);
    return total_bytes <= (double)p->stage->room_bytes;
}

bool draft_is_refused(struct planner *p, const struct step_draft *draft)
{
    return draft->refused || (p->minds_memory && !draft_fits(p, draft, NULL));
}
