#include "ir/dry_run.h"

#include <string.h>

#include "ir/constant_fold.h"
#include "ops/scalar.h"

enum {
    MAX_ESTIMATES = 4096 /* which ends a recursion that only the real values would end */
};

bool dry_run_try(struct graph *g, void (*body)(struct graph *g, void *context), void *context)
{
    struct scope *scope = g->scope;
    struct device *device = g->device;
    jmp_buf outer;
    memcpy(outer, g->escape, sizeof(outer));
    if (setjmp(g->escape) == 0) {
        body(g, context);
        memcpy(g->escape, outer, sizeof(outer));
        return true;
    }
    memcpy(g->escape, outer, sizeof(outer));
    if (g->err->status != OK)
        graph_abort(g);
    g->scope = scope;
    g->device = device;
    graph_doubt(g, DOUBT_VALUES);
    return false;
}

bool dry_run_doubts(const struct dry_run *dry, enum status status)
{
    if (!dry || dry->doubt == DOUBT_NONE)
        return false;
    return dry->doubt == DOUBT_VALUES || status == E_SHAPE || status == E_RANGE ||
           status == E_VALUE || status == E_LIMIT || status == E_MEMORY;
}

void graph_doubt(struct graph *g, enum dry_doubt doubt)
{
    if (g->dry)
        g->dry->doubt = MAX(g->dry->doubt, doubt);
}

static void count_estimate(struct graph *g, enum dry_doubt doubt)
{
    graph_doubt(g, doubt);
    if (++g->dry->n_estimates > MAX_ESTIMATES)
        graph_fail(g, E_LIMIT, "a plan makes at most %d estimates", MAX_ESTIMATES);
}

void graph_steer(struct graph *g)
{
    if (g->dry && g->dry->doubt != DOUBT_NONE)
        count_estimate(g, DOUBT_VALUES);
}

/* The only element of a node, if the request itself spells it out. */
static bool find_on_host(struct graph *g, const struct node *node, union scalar *value)
{
    int64_t at = 0;
    for (; node->kind == NODE_VIEW; node = node->inputs[0]) {
        int64_t number = at;
        at = node->layout.offset;
        for (int axis = node->shape.rank - 1; axis >= 0; number /= node->shape.dims[axis--])
            at += number % node->shape.dims[axis] * node->layout.strides[axis];
    }
    if (node->kind != NODE_DATA)
        return node_fold(g, node, value);
    *value = scalar_load(node->type, (const char *)node->data + (size_t)at * type_size(node->type));
    return true;
}

bool dry_run_read(struct graph *g, struct node *const *nodes, int count, union scalar *values)
{
    struct node_list unknown = {0};
    for (int i = 0; i < count; i++)
        if (!find_on_host(g, nodes[i], &values[i]))
            VECTOR_PUSH(g, unknown, nodes[i]);
    if (unknown.count == 0)
        return true;
    graph_realize(g, unknown.items, unknown.count);
    count_estimate(g, DOUBT_SIZES);
    return false;
}

int64_t graph_read_size(struct graph *g, struct node *node, int64_t estimate)
{
    union scalar size = {.i = estimate};
    if (!graph_read(g, &node, 1, &size))
        graph_note_estimate(g, size.i);
    return size.i;
}

void graph_note_estimate(struct graph *g, int64_t size)
{
    if (!g->dry || size <= 1)
        return;
    struct scope *current = g->scope;
    g->scope = &g->root;
    node_table_add(g, &g->dry->estimated_sizes, (uint64_t)size);
    g->scope = current;
}
