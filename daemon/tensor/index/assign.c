/* x[...] = value, which gives a changed array of the same type and shape. Unless a mask is
 * involved, the work is in proportion to what is written rather than to the array. */
#include "ir/array_write.h"
#include "tensor/columns.h"
#include "tensor/filter.h"
#include "tensor/index/index.h"
#include "tensor/index/selection.h"
#include "tensor/literal.h"
#include "tensor/move.h"
#include "tensor/promote.h"

/* `value` in the type of `*x`. Texts need one dictionary, which may grow and renumber those of
 * `*x`. */
static struct tensor convert_value(struct graph *g, struct tensor *x, struct object value)
{
    if (x->dtype.id != TYPE_STR)
        return object_to_tensor_as(g, value, x->dtype, "the value assigned");
    struct object operands[] = {
        object_tensor(*x),
        object_tensor(object_to_tensor_as(g, value, dtype_of(TYPE_STR), "the value assigned"))};
    struct tensor unified[2];
    tensors_unify(g, operands, 2, unified, "an assignment");
    *x = unified[0];
    return unified[1];
}

static struct node *write_where(struct graph *g, struct node *old, struct node *new,
                                struct node *condition)
{
    return node_select(g, condition, new, old);
}

static struct node *write_at(struct graph *g, struct node *old, struct node *new,
                             struct node *targets)
{
    targets = node_detach(g, targets, old);
    return node_scatter(g, REDUCE_SET, old, targets, node_detach(g, new, old));
}

static struct node *write_over(struct graph *g, struct node *old, struct node *new,
                               const struct layout *layout)
{
    return node_place(g, old, node_detach(g, new, old), layout);
}

/* x[mask] = value without counting the mask, which is possible when every picked row gets the same
 * value, or when the value is filtered by that very mask, as in x[m] = y[m] * 2. */
static bool assign_by_select(struct graph *g, struct tensor *x, struct tensor mask,
                             struct tensor value)
{
    const struct shape *shape = tensor_shape(*x);
    mask_check_shape(g, tensor_shape(mask), shape, 0);
    struct tensor rows = tensor_merge_leading(g, *x, tensor_rank(mask));
    struct node *keep = tensor_filter(g, rows, tensor_flatten(g, mask)).keep;
    int rank = tensor_rank(rows);
    bool in_step = value.keep == keep && tensor_rank(value) == rank;
    if (!in_step && tensor_rank(value) >= rank)
        return false;
    if (in_step)
        value.keep = NULL;
    value = selection_fit(g, tensor_shape(rows), value);

    struct shape column = keep->shape;
    while (column.rank < rank)
        column.dims[column.rank++] = 1;
    struct node *condition = node_reshape(g, keep, &column);
    rows = TENSOR_WRITE(g, rows, value, write_where, condition);
    *x = TENSOR_MOVE(g, rows, node_reshape, shape);
    return true;
}

/* True for the last of each set of equal indices: each writes its own number at its place, and
 * the largest stays. Only the places that are picked are ever touched. */
static struct node *last_occurrences(struct graph *g, const struct selection *selection)
{
    struct node *keys = selection->keys;
    enum type type = keys->count > INT32_MAX ? TYPE_I64 : TYPE_I32;
    struct node *none = node_integer(g, type, -1);
    struct node *order = node_cast(g, node_iota(g, &keys->shape), type);
    if (selection->valid)
        order = node_select(g, selection->valid, order, none);
    struct node *latest = node_blank(g, type, &(struct shape){1, {selection->n_keys}});
    latest = node_scatter(g, REDUCE_SET, latest, keys, none);
    latest = node_scatter(g, REDUCE_MAX, latest, keys, order);
    return node_binary(g, OP_EQ, node_gather(g, latest, keys), order);
}

static struct tensor assign_selection(struct graph *g, struct tensor x, struct list indices,
                                      struct tensor value)
{
    struct selection selection = selection_resolve(g, tensor_shape(x), indices);
    bool uniform = !value.keep && tensor_size(value) == 1;
    value = selection_fit(g, &selection.shape, value);
    if (tensor_size(value) == 0)
        return x;
    if (!selection.offsets)
        return TENSOR_WRITE(g, x, value, write_over, &selection.layout);
    bool contested = selection.may_repeat && !uniform && tensor_size(x) > 0;
    struct node *targets =
        selection_targets(g, &selection, contested ? last_occurrences(g, &selection) : NULL);
    return TENSOR_WRITE(g, x, value, write_at, targets);
}

struct object object_with_index(struct graph *g, struct object base, struct list indices,
                                struct object value)
{
    if (base.kind == OBJECT_TABLE) {
        if (indices.count != 1 || indices.items[0].kind != OBJECT_STRING)
            graph_fail(g, E_TYPE, "a table is changed a column at a time, as in t.name[rows] = x");
        return object_with_field(g, base, indices.items[0].string, value);
    }
    struct tensor x = object_to_array(g, base, "what is assigned to");
    struct tensor converted = convert_value(g, &x, value);
    struct object only;
    if (indices.count == 1) {
        only = index_prepare(g, indices.items[0]);
        if (index_is_mask(only) &&
            assign_by_select(g, &x, tensor_settle(g, only.tensor), converted))
            return object_tensor(x);
        indices.items = &only;
    }
    return object_tensor(assign_selection(g, x, indices, converted));
}
