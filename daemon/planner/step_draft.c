/* Adding to a group's tables, each thing once and within the limits. */
#include <string.h>

#include "planner/planner.h"

int group_add_instr(struct planner *p, struct group *group, struct instr instr)
{
    for (int i = 0; i < group->code.count; i++)
        if (memcmp(&group->code.items[i], &instr, sizeof(instr)) == 0)
            return i;
    group->refused |= group->code.count >= GROUP_MAX_CODE;
    return VECTOR_PUSH(p->g, group->code, instr);
}

int group_add_access(struct planner *p, struct group *group, const struct access *access)
{
    for (int i = 0; i < group->accesses.count; i++)
        if (memcmp(&group->accesses.items[i], access, sizeof(*access)) == 0)
            return i;
    group->refused |= group->accesses.count >= GROUP_MAX_ACCESSES;
    return VECTOR_PUSH(p->g, group->accesses, *access);
}

int group_add_slot(struct planner *p, struct group *group, struct slot slot,
                   struct slot_source source)
{
    /* A user's kernel has a slot for each parameter, and its driver sets the limit. */
    if (group->kind != STEP_USER) {
        for (int i = 0; i < group->slots.count; i++) {
            const struct draft_slot *old = &group->slots.items[i];
            if (old->source.storage == source.storage && old->slot.use == slot.use &&
                old->slot.count == slot.count)
                return i;
        }
        group->refused |= group->slots.count >= STEP_MAX_SLOTS;
    }
    return VECTOR_PUSH(p->g, group->slots, ((struct draft_slot){slot, source}));
}

/* Constants stay apart even when equal, or the kernel would depend on the sizes. */
int group_add_scalar(struct planner *p, struct group *group, enum type type,
                     struct scalar_source source)
{
    if (group->kind != STEP_USER) {
        for (int i = 0; i < group->scalars.count && source.node != NO_NODE; i++)
            if (group->scalars.items[i].node == source.node)
                return i;
        group->refused |= group->scalars.count >= GROUP_MAX_SCALARS;
    }
    VECTOR_PUSH(p->g, group->scalar_types, type);
    return VECTOR_PUSH(p->g, group->scalars, source);
}
