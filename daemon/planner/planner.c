/* Making a plan: the phases in order, and the numbering of its inputs. */
#include "planner/planner.h"

#include <stdlib.h>

#include "planner/stage_plan.h"

enum {
    MAX_CHECKS = (1 << (64 - CHECK_POSITION_BITS)) - 1
};

int planner_add_input(struct planner *p, enum input_kind kind, const struct node *node)
{
    return VECTOR_PUSH(p->g, p->inputs[kind], stage_index(p->stage, node));
}

int planner_scalar_input(struct planner *p, const struct node *node)
{
    struct node_plan *plan = plan_of(p, node);
    if (plan->scalar == NO_INPUT)
        plan->scalar = planner_add_input(p, INPUT_SCALAR, node);
    return plan->scalar;
}

static struct planner planner_start(struct graph *g, const struct stage *stage)
{
    struct planner p = {g, stage, GRAPH_NEW(g, struct node_plan, stage->nodes.count)};
    for (int i = 0; i < stage->nodes.count; i++) {
        p.nodes[i] =
            (struct node_plan){.draft = NO_DRAFT, .storage = NO_STORAGE, .scalar = NO_INPUT};
        if (stage->nodes.items[i]->kind == NODE_CHECK &&
            !stage_is_leaf(stage, stage->nodes.items[i]))
            p.nodes[i].check = VECTOR_PUSH(g, p.inputs[INPUT_CHECK], i);
    }
    if (p.inputs[INPUT_CHECK].count > MAX_CHECKS)
        graph_fail(g, E_LIMIT, "a pipeline has at most %d operations that can fail", MAX_CHECKS);
    return p;
}

/* NULL if a step does not fit the device, unless it `minds_memory`. */
static struct plan *try_plan(struct graph *g, const struct stage *stage, bool minds_memory)
{
    struct plan *plan = calloc(1, sizeof(*plan));
    if (!plan)
        graph_fail_memory(g);
    graph_hold(g, plan_ref(plan), plan_unref);

    struct scope *outer = g->scope, *scratch = scope_new(g);
    g->scope = scratch;
    struct planner p = planner_start(g, stage);
    p.minds_memory = minds_memory;
    choose_stored_nodes(&p);
    schedule_stored_nodes(&p);
    emit_plan(&p, plan);
    g->scope = outer;
    scope_free(g, scratch);
    return p.overflows && !minds_memory ? NULL : plan;
}

struct plan *plan_make(struct graph *g, const struct stage *stage)
{
    struct plan *plan = try_plan(g, stage, false);
    return plan ? plan : try_plan(g, stage, true);
}
