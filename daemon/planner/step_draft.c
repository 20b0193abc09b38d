/* Adding to a draft's tables, each thing once and within the limits. */
#include <string.h>

#include "planner/planner.h"

int draft_add_instr(struct planner *p, struct step_draft *draft, struct instr instr)
{
    for (int i = 0; i < draft->code.count; i++)
        if (memcmp(&draft->code.items[i], &instr, sizeof(instr)) == 0)
            return i;
    draft->refused |= draft->code.count >= DRAFT_MAX_CODE;
    return VECTOR_PUSH(p->g, draft->code, instr);
}

int draft_add_access(struct planner *p, struct step_draft *draft, const struct access *access)
{
    for (int i = 0; i < draft->accesses.count; i++)
        if (memcmp(&draft->accesses.items[i], access, sizeof(*access)) == 0)
            return i;
    draft->refused |= draft->accesses.count >= DRAFT_MAX_ACCESSES;
    return VECTOR_PUSH(p->g, draft->accesses, *access);
}

int draft_add_slot(struct planner *p, struct step_draft *draft, struct slot slot,
                   struct slot_source source)
{
    if (!draft->traits->has_fixed_arguments) {
        for (int i = 0; i < draft->slots.count; i++) {
            const struct draft_slot *old = &draft->slots.items[i];
            if (old->source.storage == source.storage && old->slot.use == slot.use &&
                old->slot.count == slot.count)
                return i;
        }
        draft->refused |= draft->slots.count >= STEP_MAX_SLOTS;
    }
    return VECTOR_PUSH(p->g, draft->slots, ((struct draft_slot){slot, source}));
}

/* Constants stay apart even when equal, or the kernel would depend on the sizes. */
int draft_add_scalar(struct planner *p, struct step_draft *draft, enum type type,
                     struct scalar_source source)
{
    if (!draft->traits->has_fixed_arguments) {
        for (int i = 0; i < draft->scalars.count && source.input != NO_INPUT; i++)
            if (draft->scalars.items[i].input == source.input)
                return i;
        draft->refused |= draft->scalars.count >= DRAFT_MAX_SCALARS;
    }
    VECTOR_PUSH(p->g, draft->scalar_types, type);
    return VECTOR_PUSH(p->g, draft->scalars, source);
}
