/* Writing a request's patches. */
#include "request/in_place.h"

#include "ir/primitives.h"
#include "request/claims.h"
#include "tensor/object.h"

enum patch_action {
    PATCH_IN_PLACE,
    PATCH_BACK, /* writes the replaced elements */
    PATCH_COPY,
};

struct patch_run {
    struct graph_run run;
    const struct patched_array *arrays;
    enum patch_action action;
};

static struct node *part_node(struct graph *g, struct patch_part part)
{
    return tensor_data(object_from_value(g, part.value).tensor);
}

static struct node *patched_node(struct graph *g, const struct patched_array *array,
                                 enum patch_action action)
{
    struct node *node = node_memory(g, array->type, &array->shape, &array->memory);
    if (action != PATCH_COPY)
        node = node_overwritable(g, node);
    for (const struct patch *patch = array->patches; patch; patch = patch->next) {
        struct node *elements =
            part_node(g, action == PATCH_BACK ? patch->replaced : patch->elements);
        node = patch->positions.value
                   ? node_scatter(g, REDUCE_SET, node, part_node(g, patch->positions), elements)
                   : node_place(g, node, elements, &patch->layout);
    }
    return node;
}

static struct node_list realize_patched(struct graph *g, const struct patched_array *arrays,
                                        enum patch_action action)
{
    struct node_list nodes = {0};
    for (const struct patched_array *array = arrays; array; array = array->next) {
        struct node *node = patched_node(g, array, action);
        VECTOR_PUSH(g, nodes, node);
    }
    g->runner->realize(g->runner, nodes.items, nodes.count, 0);
    return nodes;
}

void patches_plan(const struct patch_set *set, struct graph *g)
{
    realize_patched(g, set->arrays, PATCH_IN_PLACE);
}

static void trace_patches(struct graph *g, void *context)
{
    const struct patch_run *r = context;
    struct node **node = realize_patched(g, r->arrays, r->action).items;
    for (const struct patched_array *array = r->arrays; array; array = array->next, node++) {
        if (((*node)->memory.buffer != array->memory.buffer) != (r->action == PATCH_COPY))
            graph_fail(g, E_INTERNAL, "a write to '%s' was planned in the wrong memory",
                       array->name);
        if (r->action != PATCH_COPY)
            continue;
        struct view *view = patched_view(request_written_value(r->run.request, array->name),
                                         array->index, array->plane);
        buffer_unref(view->buffer);
        *view = (struct view){buffer_ref((*node)->memory.buffer), (*node)->memory.layout};
    }
}

/* Waits until it is done. */
static enum status run_patches(struct patch_set *set, const struct patched_array *arrays,
                               enum patch_action action)
{
    struct request *request = set->traced.request;
    struct graph g;
    struct patch_run r = {.arrays = arrays, .action = action};
    run_init(&r.run, &g, request);
    run_continue_reports(&r.run, &set->traced);
    graph_init(&g, &r.run.runner, request->session->engine->devices, NULL, request_error(request));
    graph_try(&g, trace_patches, &r);
    graph_fini(&g);
    run_continue_reports(&set->traced, &r.run);
    return request_wait(request, 0);
}

/* The old value is held by its name and this request, and its buffer by that value and the new. */
static bool is_exclusive(const struct patched_array *array)
{
    return array->old->refs == 2 && array->memory.buffer->refs == 2;
}

/* Takes the arrays that something else holds out of the set. */
static struct patched_array *take_shared(struct patch_set *set)
{
    struct patched_array *shared = NULL;
    for (struct patched_array **link = &set->arrays; *link;) {
        struct patched_array *array = *link;
        if (is_exclusive(array)) {
            link = &array->next;
        } else {
            *link = array->next;
            LL_PREPEND(shared, array);
        }
    }
    return shared;
}

static enum status prepare(struct patch_set *set)
{
    TRY(request_error(set->traced.request)->status);
    /* This changes nothing, and builds the kernels before any reader has to wait for them. */
    TRY(run_patches(set, set->arrays, PATCH_BACK));
    for (struct patched_array *shared; (shared = take_shared(set));)
        TRY(run_patches(set, shared, PATCH_COPY));
    return OK;
}

static void roll_back(struct patch_set *set)
{
    struct request *request = set->traced.request;
    struct error *err = request_error(request);
    request_outwait_jobs(request);
    request->is_irrevocable = true;
    struct error cause = *err;
    *err = (struct error){0};
    run_patches(set, set->arrays, PATCH_BACK);
    error_clear(err);
    *err = cause;
}

void patches_apply(struct patch_set *set)
{
    if (prepare(set) != OK || !set->arrays)
        return;
    for (const struct patched_array *array = set->arrays; array; array = array->next)
        request_bar_readers(set->traced.request, array->name);
    if (run_patches(set, set->arrays, PATCH_IN_PLACE) != OK)
        roll_back(set);
}
