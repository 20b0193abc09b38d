#include "planner/plan.h"

#include <stdlib.h>

struct plan *plan_ref(struct plan *plan)
{
    plan->refs++;
    return plan;
}

void plan_unref(void *plan)
{
    struct plan *self = plan;
    if (--self->refs > 0)
        return;
    for (int i = 0; i < self->n_steps; i++)
        if (self->steps[i].step.user)
            user_program_unref(self->steps[i].step.user->kernel->program);
    arena_fini(&self->arena);
    free(self);
}
