#include "relational/window/wavelet.h"

#include "relational/keys/codes.h"
#include "relational/rows.h"

static struct node *has_bit(struct graph *g, struct node *values, int bit)
{
    return node_cast(g, node_binary_int(g, OP_AND, values, INT64_C(1) << bit), TYPE_BOOL);
}

/* Where a place goes when the values with a 0 move ahead of the rest, among those with a 1 or not.
 * `n_zeros` of them lie before it. */
static struct node *next_place(struct graph *g, struct node *zeros, struct node *place,
                               struct node *n_zeros, struct node *is_one)
{
    struct node *all = node_cast(g, node_slice(g, zeros, 0, zeros->count - 1, 1, 1), TYPE_I64);
    return node_select(
        g, is_one, node_binary(g, OP_ADD, all, node_binary(g, OP_SUB, place, n_zeros)), n_zeros);
}

static struct node *zeros_before(struct graph *g, struct node *zeros, struct node *places)
{
    return node_cast(g, sum_before(g, zeros, places), TYPE_I64);
}

struct wavelet wavelet_build(struct graph *g, struct node *values, int64_t highest)
{
    int n_bits = values->count > 0 ? bit_length(highest) : 0;
    struct wavelet wavelet = {n_bits, GRAPH_NEW(g, struct node *, n_bits)};
    struct node *place = node_iota(g, &values->shape);
    enum type counter = row_number_type(values->count);
    values = node_cast(g, values, row_number_type(highest));
    for (int bit = n_bits - 1; bit >= 0; bit--) {
        struct node *is_one = has_bit(g, values, bit);
        struct node *zeros = node_scan(g, node_cast(g, node_unary(g, OP_NOT, is_one), counter), 0);
        wavelet.zeros[bit] = zeros;
        values = rows_put_back(g, values,
                               next_place(g, zeros, place, zeros_before(g, zeros, place), is_one));
    }
    graph_realize(g, wavelet.zeros, n_bits);
    return wavelet;
}

/* A range on its way down, with the zeros of one bit that lie before each of its ends. */
struct wavelet_range {
    struct node *ends[2], *zeros[2];
};

/* How many of the range's values have a 0. */
static struct node *count_zeros(struct graph *g, struct node *zeros, struct wavelet_range *range)
{
    for (int side = 0; side < 2; side++)
        range->zeros[side] = zeros_before(g, zeros, range->ends[side]);
    return node_binary(g, OP_SUB, range->zeros[1], range->zeros[0]);
}

/* Narrows it to the values with a 1, or to those with a 0. Gives how many are thereby passed. */
static struct node *descend(struct graph *g, struct node *zeros, struct wavelet_range *range,
                            struct node *n_zeros, struct node *is_one)
{
    for (int side = 0; side < 2; side++)
        range->ends[side] = next_place(g, zeros, range->ends[side], range->zeros[side], is_one);
    return node_binary(g, OP_MUL, n_zeros, node_cast(g, is_one, TYPE_I64));
}

struct node *wavelet_select(struct graph *g, struct wavelet wavelet, struct row_ranges ranges,
                            struct node *places)
{
    struct wavelet_range range = {{ranges.starts, ranges.ends}};
    struct node *value = node_broadcast(g, node_integer(g, TYPE_I64, 0), &places->shape);
    for (int bit = wavelet.n_bits - 1; bit >= 0; bit--) {
        struct node *n_zeros = count_zeros(g, wavelet.zeros[bit], &range);
        struct node *is_one = node_binary(g, OP_LE, n_zeros, places);
        places =
            node_binary(g, OP_SUB, places, descend(g, wavelet.zeros[bit], &range, n_zeros, is_one));
        value = node_binary(g, OP_ADD, node_binary(g, OP_ADD, value, value),
                            node_cast(g, is_one, TYPE_I64));
    }
    return value;
}

struct node *wavelet_count_below(struct graph *g, struct wavelet wavelet, struct row_ranges ranges,
                                 struct node *bounds)
{
    struct wavelet_range range = {{ranges.starts, ranges.ends}};
    struct node *count = node_broadcast(g, node_integer(g, TYPE_I64, 0), &bounds->shape);
    for (int bit = wavelet.n_bits - 1; bit >= 0; bit--) {
        struct node *n_zeros = count_zeros(g, wavelet.zeros[bit], &range);
        count =
            node_binary(g, OP_ADD, count,
                        descend(g, wavelet.zeros[bit], &range, n_zeros, has_bit(g, bounds, bit)));
    }
    return count;
}
