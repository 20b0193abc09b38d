/* take_along_axis, as NumPy's: indexing in which every other axis gets its own coordinate. */
#include "builtins/families.h"
#include "tensor/convert.h"
#include "tensor/index/index.h"
#include "tensor/literal.h"

static struct object trace_take_along_axis(struct graph *g, const struct builtin_call *call)
{
    struct tensor x = object_to_array(g, call->args[0], "take_along_axis's array");
    struct tensor indices = object_to_array(g, call->args[1], "take_along_axis's indices");
    const struct shape *shape = tensor_shape(x), *given = tensor_shape(indices);
    if (!type_is_integer(indices.dtype.id))
        graph_fail(g, E_TYPE, "take_along_axis's indices must be integers, not %s",
                   dtype_name(indices.dtype).text);
    struct object axis = object_is_given(call->args[2]) ? call->args[2] : object_integer(-1);
    int along = object_to_axis(g, axis, shape->rank, "take_along_axis's axis");
    bool fits = given->rank == shape->rank;
    struct object each[MAX_RANK];
    for (int i = 0; fits && i < shape->rank; i++) {
        int64_t size = shape->dims[i];
        fits = i == along || size == 1 || given->dims[i] == 1 || given->dims[i] == size;
        struct shape line = *shape;
        for (int k = 0; k < line.rank; k++)
            line.dims[k] = k == i ? size : 1;
        each[i] = object_tensor(i == along ? indices : tensor_of(node_iota(g, &line)));
    }
    if (!fits)
        graph_fail(g, E_SHAPE, "take_along_axis's indices, %s, must match %s but along axis %d",
                   shape_text(given).text, shape_text(shape).text, along);
    return object_index(g, object_tensor(x), (struct list){shape->rank, each});
}

const struct builtin take_along_builtins[] = {
    {"take_along_axis", "x, indices, axis=", trace_take_along_axis},
    {0},
};
