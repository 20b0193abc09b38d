/* grad and stop_gradient. */
#include "tensor/gradient/grad.h"

#include "builtins/families.h"
#include "tensor/gradient/variable.h"
#include "tensor/literal.h"

static struct object trace_grad(struct graph *g, const struct builtin_call *call)
{
    struct object *variables = GRAPH_NEW(g, struct object, 1 + call->n_extra);
    variables[0] = call->args[1];
    for (int i = 0; i < call->n_extra; i++)
        variables[1 + i] = call->extra[i];
    struct list results =
        gradients_of(g, call->args[0], (struct list){1 + call->n_extra, variables});
    return call->n_extra ? object_list(OBJECT_RESULTS, results.items, results.count)
                         : results.items[0];
}

static struct object trace_stop_gradient(struct graph *g, const struct builtin_call *call)
{
    if (object_is_number(call->args[0]))
        return call->args[0];
    struct tensor x = object_to_tensor(g, call->args[0], "stop_gradient's argument");
    for (int plane = 0; plane < dtype_plane_count(x.dtype); plane++)
        x.planes[plane] = node_constant(g, x.planes[plane]);
    return object_tensor(x);
}

const struct builtin gradient_builtins[] = {
    {"grad", "loss, w, *", trace_grad},
    {"stop_gradient", "x", trace_stop_gradient},
    {0},
};
