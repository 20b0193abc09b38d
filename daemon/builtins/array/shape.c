/* The Shape family, apart from joining and splitting: sizes, views and copies. */
#include <inttypes.h>

#include "builtins/families.h"
#include "ir/dry_run.h"
#include "tensor/axes.h"
#include "tensor/columns.h"
#include "tensor/convert.h"
#include "tensor/filter.h"
#include "tensor/gradient/variable.h"
#include "tensor/literal.h"
#include "tensor/move.h"
#include "tensor/texts.h"

static struct object trace_shape(struct graph *g, const struct builtin_call *call)
{
    struct object x = call->args[0];
    struct shape shape = x.kind == OBJECT_TABLE
                             ? (struct shape){2, {table_row_count(g, x.table), x.table.n_columns}}
                             : *tensor_shape(object_to_array(g, x, "shape's argument"));
    struct object *sizes = GRAPH_NEW(g, struct object, shape.rank);
    for (int axis = 0; axis < shape.rank; axis++)
        sizes[axis] = object_integer(shape.dims[axis]);
    return object_list(OBJECT_LIST, sizes, shape.rank);
}

static struct object trace_len(struct graph *g, const struct builtin_call *call)
{
    struct object x = call->args[0];
    if (object_is_sequence(x))
        return object_integer(x.list.count);
    if (x.kind == OBJECT_TABLE)
        return object_integer(table_row_count(g, x.table));
    if (x.kind != OBJECT_TENSOR || tensor_rank(x.tensor) == 0)
        graph_fail(g, E_TYPE, "len takes a table, a list or an array with an axis, not %s",
                   object_describe(g, x));
    return object_integer(tensor_shape(tensor_settle(g, x.tensor))->dims[0]);
}

/* The shape asked for, with 1 in place of its -1, whose axis goes in `unknown`. */
static struct shape parse_new_shape(struct graph *g, struct object object, int *unknown)
{
    struct list sizes = object_to_items(g, &object);
    struct object *known = GRAPH_NEW(g, struct object, sizes.count);
    for (int axis = 0; axis < sizes.count; axis++) {
        int64_t size = object_to_integer(g, sizes.items[axis], "a size in reshape's shape");
        if (size == -1 && *unknown >= 0)
            graph_fail(g, E_SHAPE, "only one size in reshape's shape can be -1");
        if (size == -1)
            *unknown = axis;
        known[axis] = object_integer(size == -1 ? 1 : size);
    }
    return object_to_shape(g, object_list(OBJECT_LIST, known, sizes.count), "reshape's shape");
}

static struct object trace_reshape(struct graph *g, const struct builtin_call *call)
{
    struct tensor x = object_to_array(g, call->args[0], "reshape's argument");
    int unknown = -1;
    struct shape shape = parse_new_shape(g, call->args[1], &unknown);
    int64_t count = tensor_size(x), known = shape_count(&shape);
    bool fits = unknown < 0 ? known == count : known > 0 && count % known == 0;
    if (unknown >= 0)
        shape.dims[unknown] = fits ? count / known : -1;
    if (!fits)
        graph_fail(g, E_SHAPE, "cannot reshape %s, which has %" PRId64 " elements, to %s",
                   shape_text(tensor_shape(x)).text, count, shape_text(&shape).text);
    return object_tensor(TENSOR_MOVE(g, x, node_reshape, &shape));
}

static struct object trace_transpose(struct graph *g, const struct builtin_call *call)
{
    static const char what[] = "transpose's axes";
    struct tensor x = object_to_array(g, call->args[0], "transpose's argument");
    int rank = tensor_rank(x), order[MAX_RANK];
    bool given = object_is_given(call->args[1]);
    if (given && object_to_axes(g, call->args[1], rank, what) != all_axes(rank))
        graph_fail(g, E_SHAPE, "%s must name each of the %d axes", what, rank);
    struct list axes = object_to_items(g, &call->args[1]);
    for (int axis = 0; axis < rank; axis++)
        order[axis] = given ? object_to_axis(g, axes.items[axis], rank, what) : rank - 1 - axis;
    return object_tensor(TENSOR_MOVE(g, x, node_permute, order));
}

static struct object trace_broadcast_to(struct graph *g, const struct builtin_call *call)
{
    struct tensor x = object_to_array(g, call->args[0], "broadcast_to's argument");
    struct shape shape = object_to_shape(g, call->args[1], "broadcast_to's shape");
    return object_tensor(TENSOR_MOVE(g, x, node_broadcast, &shape));
}

static struct object trace_squeeze(struct graph *g, const struct builtin_call *call)
{
    struct tensor x = object_to_array(g, call->args[0], "squeeze's argument");
    const struct shape *old = tensor_shape(x);
    unsigned units = 0;
    if (!object_is_given(call->args[1]))
        graph_steer(g);
    for (int axis = 0; axis < old->rank; axis++)
        units |= (unsigned)(old->dims[axis] == 1) << axis;
    unsigned axes = object_is_given(call->args[1])
                        ? object_to_axes(g, call->args[1], old->rank, "squeeze's axis")
                        : units;
    if (axes & ~units)
        graph_fail(g, E_SHAPE, "cannot squeeze axis %d of %s, whose size is not 1",
                   __builtin_ctz(axes & ~units), shape_text(old).text);
    struct shape shape = shape_without_axes(old, axes);
    return object_tensor(TENSOR_MOVE(g, x, node_reshape, &shape));
}

static struct object trace_expand_dims(struct graph *g, const struct builtin_call *call)
{
    struct tensor x = object_to_array(g, call->args[0], "expand_dims's argument");
    struct shape shape = *tensor_shape(x);
    int rank = shape.rank + object_to_items(g, &call->args[1]).count;
    if (rank > MAX_RANK)
        graph_fail(g, E_SHAPE, "an array has at most %d axes, not %d", MAX_RANK, rank);
    unsigned axes = object_to_axes(g, call->args[1], rank, "expand_dims's axis");
    for (int axis = 0; axis < rank; axis++)
        if (axes >> axis & 1)
            shape_insert_axis(g, &shape, axis, 1);
    return object_tensor(TENSOR_MOVE(g, x, node_reshape, &shape));
}

/* With a NULL `device`, on its own. */
static struct tensor copy_tensor(struct graph *g, struct tensor x, struct device *device)
{
    x = tensor_settle(g, x);
    if (!device)
        return TENSOR_MOVE(g, texts_trim(g, x), node_copy);
    x = tensor_transfer(g, x, device);
    /* Even where it was on that device already. */
    x.planes[0] = node_new_variable(g, x.planes[0]);
    return x;
}

static struct object copy_object(struct graph *g, struct object x, struct device *device)
{
    if (x.kind != OBJECT_TABLE)
        return object_tensor(copy_tensor(g, object_to_tensor(g, x, "what is copied"), device));
    struct tensor *columns = table_edit(g, &x.table);
    for (int i = 0; i < x.table.n_columns; i++)
        columns[i] = copy_tensor(g, columns[i], device);
    return x;
}

static struct object trace_copy(struct graph *g, const struct builtin_call *call)
{
    return copy_object(g, call->args[0], NULL);
}

static struct object trace_to(struct graph *g, const struct builtin_call *call)
{
    const char *name = object_to_string(g, call->args[1], NULL, "to's device");
    return copy_object(g, call->args[0], graph_find_device(g, name));
}

const struct builtin shape_builtins[] = {
    {"shape", "x", trace_shape},
    {"len", "x", trace_len, .takes_results = true},
    {"reshape", "x, shape", trace_reshape},
    {"transpose", "x, axes=", trace_transpose},
    {"broadcast_to", "x, shape", trace_broadcast_to},
    {"squeeze", "x, axis=", trace_squeeze},
    {"expand_dims", "x, axis", trace_expand_dims},
    {"copy", "x", trace_copy},
    {"to", "x, device", trace_to},
    {0},
};
