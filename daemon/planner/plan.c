#include "planner/plan.h"

#include <stdlib.h>

#include "planner/planner.h"

enum {
    MAX_CHECKS = (1 << (64 - CHECK_POSITION_BITS)) - 1
};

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

static struct planner planner_start(struct graph *g, const struct stage *stage)
{
    struct planner p = {g, stage, GRAPH_NEW(g, struct node_plan, stage->nodes.count)};
    for (int i = 0; i < stage->nodes.count; i++) {
        p.nodes[i] = (struct node_plan){.draft = NO_DRAFT, .storage = NO_STORAGE};
        if (stage->nodes.items[i]->kind == NODE_CHECK &&
            !stage_is_leaf(stage, stage->nodes.items[i]))
            p.nodes[i].check = VECTOR_PUSH(g, p.checks, i);
    }
    if (p.checks.count > MAX_CHECKS)
        graph_fail(g, E_LIMIT, "a pipeline has at most %d operations that can fail", MAX_CHECKS);
    return p;
}

struct plan *plan_make(struct graph *g, const struct stage *stage)
{
    struct plan *plan = calloc(1, sizeof(*plan));
    if (!plan)
        graph_fail_memory(g);
    graph_hold(g, plan_ref(plan), plan_unref);

    struct scope *outer = g->scope, *scratch = scope_new(g);
    g->scope = scratch;
    struct planner p = planner_start(g, stage);
    choose_stored_nodes(&p);
    schedule_stored_nodes(&p);
    emit_plan(&p, plan);
    g->scope = outer;
    scope_free(g, scratch);
    return plan;
}
