/* The halvings are spelled out as nodes, so a search fuses with what makes and uses its values. */
#include "relational/search.h"

enum {
    STEPS_AT_ONCE = 4 /* their number is a multiple of this, so most new lengths compile nothing */
};

/* Whether the element at each of `places` comes before its value. */
static struct node *comes_before(struct graph *g, struct order_words sorted, struct node *places,
                                 struct order_words values, enum search_side side)
{
    struct node *before = NULL;
    for (int i = sorted.count - 1; i >= 0; i--) {
        struct node *word = node_gather(g, sorted.items[i], places), *value = values.items[i];
        before = before ? node_select(g, node_binary(g, OP_EQ, word, value), before,
                                      node_binary(g, OP_LT, word, value))
                        : node_binary(g, side == SEARCH_LEFT ? OP_LT : OP_LE, word, value);
    }
    return before;
}

struct node *search_ranges(struct graph *g, struct order_words sorted, struct row_ranges ranges,
                           struct order_words values, enum search_side side)
{
    struct node *place = node_broadcast(g, ranges.starts, &values.items[0]->shape);
    if (sorted.items[0]->count == 0)
        return node_pin(g, place, values.items[0]->device);
    for (int i = 0; i < sorted.count; i++)
        sorted.items[i] = node_pin(g, sorted.items[i], values.items[0]->device);
    graph_realize(g, sorted.items, sorted.count);
    struct node *one = node_integer(g, TYPE_I64, 1), *zero = node_integer(g, TYPE_I64, 0);
    int n_steps = (int)divide_up(bit_length(ranges.longest), STEPS_AT_ONCE) * STEPS_AT_ONCE;
    for (int step = n_steps - 1; step >= 0; step--) {
        struct node *next = node_binary_int(g, OP_ADD, place, INT64_C(1) << step);
        next = node_binary(g, OP_MIN, next, ranges.ends);
        struct node *last = node_binary(g, OP_MAX, node_binary(g, OP_SUB, next, one), zero);
        place = node_select(g, comes_before(g, sorted, last, values, side), next, place);
    }
    return place;
}

struct tensor search_sorted(struct graph *g, struct tensor sorted, struct tensor values,
                            enum search_side side)
{
    struct row_ranges whole = {node_integer(g, TYPE_I64, 0),
                               node_integer(g, TYPE_I64, tensor_size(sorted)), tensor_size(sorted)};
    if (sorted.valid) {
        whole.ends = node_reduce(g, REDUCE_SUM, node_cast(g, sorted.valid, TYPE_I64), NULL, 1);
        whole.ends = node_reshape(g, whole.ends, &(struct shape){0});
    }
    struct tensor places =
        tensor_of(search_ranges(g, order_words(g, tensor_with_valid(sorted, NULL), false), whole,
                                order_words(g, tensor_with_valid(values, NULL), false), side));
    places.keep = values.keep;
    return tensor_with_valid(places, values.valid);
}
