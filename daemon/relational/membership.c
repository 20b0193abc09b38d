#include "relational/membership.h"

#include "relational/join/rows.h"
#include "tensor/cast.h"
#include "tensor/compare.h"
#include "tensor/filter.h"
#include "tensor/move.h"
#include "tensor/promote.h"
#include "tensor/texts.h"

/* The values in `dtype`, less those that nothing of it equals: null, NaN, 0.5 for i32. */
static struct tensor candidates(struct graph *g, struct tensor values, struct dtype dtype,
                                const char *what)
{
    values = tensor_flatten(g, tensor_settle(g, values));
    if (dtype.id == TYPE_DECIMAL || values.dtype.id == TYPE_DECIMAL)
        dtype = dtype_promote(g, dtype, values.dtype);
    struct tensor converted = types_meet_as_integers(values.dtype.id, dtype.id)
                                  ? tensor_cast_or_null(g, values, dtype)
                                  : tensor_cast(g, values, dtype, false);
    struct tensor unchanged = tensors_compare(g, OP_EQ, converted, values, what);
    return tensor_settle(g, tensor_filter(g, tensor_with_valid(converted, NULL), unchanged));
}

static struct node *semi_join(struct graph *g, struct tensor x, struct tensor values)
{
    if (tensor_size(x) == 0 || tensor_size(values) == 0)
        return node_binary(g, OP_LT, x.planes[0],
                           x.planes[0]); /* false, with x's shape and device */
    x.valid = x.keep = NULL;
    const struct tensor keys[] = {tensor_flatten(g, x), values};
    struct join_rows rows =
        join_rows_find(g, JOIN_SEMI, 1, (struct join_side){{keys}}, (struct join_side){{keys + 1}});
    return node_reshape(g, rows.keep, tensor_shape(x));
}

struct tensor membership_test(struct graph *g, struct tensor x, struct tensor values,
                              const char *what)
{
    struct object pair[] = {object_tensor(x), object_tensor(candidates(g, values, x.dtype, what))};
    struct tensor unified[] = {x, pair[1].tensor};
    if (x.dtype.id == TYPE_STR)
        texts_match(g, unified);
    else
        tensors_unify(g, pair, 2, unified, what);
    struct device *device = tensor_device(x) ? tensor_device(x) : g->device;
    struct tensor found =
        tensor_of(semi_join(g, unified[0], TENSOR_MOVE(g, unified[1], node_pin, device)));
    found.valid = x.valid;
    found.keep = x.keep;
    return found;
}
