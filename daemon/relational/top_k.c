/* STEP_SELECT finds them, or a sort does when they are more than it takes. */
#include "relational/top_k.h"

#include "ir/dry_run.h"
#include "relational/keys/planes.h"
#include "relational/order.h"
#include "tensor/columns.h"
#include "tensor/move.h"
#include "tensor/texts.h"

/* The best of each row, along the last axis. */
struct best_values {
    struct node *values, *indices;
    struct node *found; /* how many of them are not padding; its last axis has size 1 */
};

static int last_axis(const struct node *node)
{
    return node->shape.rank - 1;
}

static struct shape with_length(const struct node *node, int64_t length)
{
    struct shape shape = node->shape;
    shape.dims[last_axis(node)] = length;
    return shape;
}

static struct node *zeros(struct graph *g, const struct node *model, enum type type, int64_t length)
{
    struct shape shape = with_length(model, length);
    return node_pin(g, node_broadcast(g, node_integer(g, type, 0), &shape), model->device);
}

static struct best_values best_by_select(struct graph *g, struct tensor x, int64_t k, bool largest)
{
    const struct step_output outputs[] = {{tensor_data(x)->type, with_length(tensor_data(x), k)},
                                          {TYPE_I64, with_length(tensor_data(x), k)},
                                          {TYPE_I64, with_length(tensor_data(x), 1)}};
    struct node **best = order_step(g, tensor_shape(x),
                                    (struct step_spec){
                                        .kind = STEP_SELECT,
                                        .params = {.order.descending = largest},
                                        .n_fused_inputs = x.valid ? 2 : 1,
                                        .fused_inputs = (struct node *[]){tensor_data(x), x.valid},
                                        .n_outputs = ARRAY_LEN(outputs),
                                        .outputs = outputs,
                                    });
    return (struct best_values){best[0], best[1], best[2]};
}

static struct best_values best_by_sort(struct graph *g, struct tensor x, int64_t k, bool largest)
{
    int last = last_axis(tensor_data(x));
    if (type_is_float(x.dtype.id))
        x.valid = node_both(g, x.valid, node_binary(g, OP_EQ, tensor_data(x), tensor_data(x)));
    struct node *indices = node_slice(g, order_argsort(g, &x, &largest, 1), last, 0, k, 1);
    struct node *is_real = node_cast(g, node_take_along(g, tensor_mask(g, x), indices), TYPE_I64);
    return (struct best_values){node_take_along(g, tensor_data(x), indices), indices,
                                node_reduce(g, REDUCE_SUM, is_real, NULL, 1U << last)};
}

/* `k` is at most the rows' length. */
static struct best_values find_best(struct graph *g, struct tensor x, int64_t k, bool largest)
{
    if (k == 0 || tensor_size(x) == 0)
        return (struct best_values){zeros(g, tensor_data(x), tensor_data(x)->type, k),
                                    zeros(g, tensor_data(x), TYPE_I64, k),
                                    zeros(g, tensor_data(x), TYPE_I64, 1)};
    return (k <= SELECT_MAX_COUNT ? best_by_select : best_by_sort)(g, x, k, largest);
}

/* Cut, or filled with zeros, to `length` along the last axis. */
static struct node *resized(struct graph *g, struct node *node, int64_t length)
{
    int last = last_axis(node);
    int64_t lacking = length - node->shape.dims[last];
    if (lacking <= 0)
        return node_slice(g, node, last, 0, length, 1);
    return node_concatenate(g, (struct node *[]){node, zeros(g, node, node->type, lacking)}, 2,
                            last);
}

static struct table result_table(struct graph *g, struct tensor x, struct best_values best,
                                 int64_t k, bool may_lack)
{
    static const char *const names[] = {"value", "index"};
    struct tensor *columns = GRAPH_NEW(g, struct tensor, ARRAY_LEN(names));
    columns[0] = tensor_with_data(x, resized(g, best.values, k), NULL);
    columns[1] = tensor_of(resized(g, best.indices, k));
    if (may_lack) {
        struct node *place =
            node_coordinate(g, tensor_shape(columns[1]), last_axis(tensor_data(x)));
        columns[0].valid = columns[1].valid = node_binary(g, OP_LT, place, best.found);
    }
    return (struct table){ARRAY_LEN(names), names, columns};
}

/* Finds the best of keys that order as a wide decimal does: its digits if they fit one plane, and
 * else its ranks, in which equal values are told apart by position. */
static struct table top_k_by_planes(struct graph *g, struct tensor x, int64_t k, bool largest)
{
    struct split_keys split = keys_split(g, &x, NULL, 1);
    struct tensor key = split.keys[0];
    if (split.count > 1) {
        struct tensor order = tensor_of(order_argsort(g, &x, &largest, 1));
        key.planes[0] = order_argsort(g, &order, NULL, 1);
        largest = false;
    }
    struct table best = top_k(g, key, k, largest);
    struct tensor *columns = table_edit(g, &best);
    for (int plane = 0; plane < MAX_PLANES; plane++) {
        struct node *source = x.planes[plane], *indices = tensor_data(columns[1]);
        indices = node_binary_int(g, OP_MAX, indices, 0);
        columns[0].planes[plane] = source->count ? node_take_along(g, source, indices)
                                                 : node_cast(g, indices, source->type);
    }
    columns[0].dtype = x.dtype;
    return best;
}

struct table top_k(struct graph *g, struct tensor x, int64_t k, bool largest)
{
    if (keys_need_splitting(&x, 1))
        return top_k_by_planes(g, x, k, largest);
    x = texts_sorted(g, x);
    int64_t length = tensor_shape(x)->dims[last_axis(tensor_data(x))];
    struct best_values best = find_best(g, x, MIN(k, length), largest);
    bool may_skip = x.valid || type_is_float(x.dtype.id);
    if (tensor_rank(x) > 1)
        return result_table(g, x, best, k, may_skip || k > length);
    union scalar found = {.i = MIN(k, length)};
    if (may_skip && found.i > 0)
        found.i = graph_read_size(g, best.found, found.i);
    return result_table(g, x, best, found.i, false);
}
