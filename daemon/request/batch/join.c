#include "request/batch/join.h"

#include "request/run.h"
#include "tensor/object.h"

struct argument_join {
    struct graph graph;
    struct graph_run run;
    struct argument *const *calls;
    int n_calls, n_arguments;
    double pad;
    struct argument *joined;
};

static struct node *padded_base(struct argument_join *join, enum type type,
                                const struct shape *shape)
{
    struct graph *g = &join->graph;
    struct node *pad = type_is_float(type) ? node_real(g, type, join->pad)
                                           : node_integer(g, type, (int64_t)join->pad);
    return node_broadcast(g, pad, shape);
}

static struct node *join_argument(struct argument_join *join, int index)
{
    struct graph *g = &join->graph;
    const struct array *first = &join->calls[0][index].value->array;
    struct shape shape = first->shape;
    int64_t n_elements = shape_count(&shape);
    for (int i = 1; i < join->n_calls; i++) {
        const struct shape *part = &join->calls[i][index].value->array.shape;
        shape.dims[0] += part->dims[0];
        if (shape.rank > 1)
            shape.dims[1] = MAX(shape.dims[1], part->dims[1]);
        n_elements += shape_count(part);
    }
    bool is_full = n_elements == shape_count(&shape);
    enum type type = first->dtype.id;
    struct node *whole = is_full ? node_blank(g, type, &shape) : padded_base(join, type, &shape);
    struct layout layout = layout_contiguous(&shape);
    for (int i = 0; i < join->n_calls; i++) {
        struct node *part = tensor_data(object_from_value(g, join->calls[i][index].value).tensor);
        whole = node_place(g, whole, part, &layout);
        whole->fills_blank = is_full;
        layout.offset += part->shape.dims[0] * layout.strides[0];
    }
    return whole;
}

static void trace_join(struct graph *g, void *context)
{
    struct argument_join *join = context;
    struct node_list roots = {0};
    for (int i = 0; i < join->n_arguments; i++)
        if (join->joined[i].kind == ARGUMENT_VALUE)
            VECTOR_PUSH(g, roots, join_argument(join, i));
    g->runner->realize(g->runner, roots.items, roots.count, 0);
    for (int i = 0, root = 0; root < roots.count; i++) {
        if (join->joined[i].kind != ARGUMENT_VALUE)
            continue;
        join->joined[i].value = object_to_value(g, object_tensor(tensor_of(roots.items[root++])));
        run_check(&join->run, request_hold(join->run.request, value_ref(join->joined[i].value)));
    }
}

enum status batch_join(struct request *request, struct argument *const *calls, int n_calls,
                       int n_arguments, double pad, struct argument *joined)
{
    struct argument_join join = {.calls = calls,
                                 .n_calls = n_calls,
                                 .n_arguments = n_arguments,
                                 .pad = pad,
                                 .joined = joined};
    run_init(&join.run, &join.graph, request);
    graph_init(&join.graph, &join.run.runner, request->session->engine->devices, NULL,
               request_error(request));
    enum status status = graph_try(&join.graph, trace_join, &join);
    graph_fini(&join.graph);
    return status;
}
