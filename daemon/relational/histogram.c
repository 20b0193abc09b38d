#include "relational/histogram.h"

#include <math.h>

#include "relational/count.h"
#include "relational/rows.h"
#include "relational/search.h"
#include "tensor/compare.h"
#include "tensor/filter.h"
#include "tensor/move.h"

struct node *histogram_even_edges(struct graph *g, struct node *low, struct node *high,
                                  int64_t n_bins, enum type type)
{
    struct node *margin = node_select(g, node_binary(g, OP_EQ, low, high),
                                      node_real(g, TYPE_F64, 0.5), node_real(g, TYPE_F64, 0));
    low = node_binary(g, OP_SUB, low, margin);
    high = node_binary(g, OP_ADD, high, margin);
    struct node *width = node_binary(g, OP_SUB, high, low);
    struct node *is_finite = node_binary(g, OP_LT, width, node_real(g, TYPE_F64, INFINITY));
    width = node_check(g, width, node_unary(g, OP_NOT, is_finite), E_VALUE,
                       "histogram's range is not finite; give range=, or leave out NaN and inf");
    struct node *edge = node_iota(g, &(struct shape){1, {n_bins + 1}});
    struct node *step = node_binary_int(g, OP_DIV, width, n_bins);
    struct node *edges =
        node_binary(g, OP_ADD, node_binary(g, OP_MUL, node_cast(g, edge, TYPE_F64), step), low);
    return node_cast(g, node_select(g, node_binary_int(g, OP_EQ, edge, n_bins), high, edges), type);
}

static struct tensor checked_edges(struct graph *g, struct tensor edges)
{
    struct node *before = node_binary_int(g, OP_SUB, node_iota(g, tensor_shape(edges)), 1);
    struct tensor ascends =
        tensors_compare(g, OP_LE, TENSOR_MOVE(g, edges, code_look_up, before), edges, "histogram");
    struct node *bad = node_unary(g, OP_NOT, node_both(g, tensor_data(ascends), ascends.valid));
    edges.planes[0] =
        node_check(g, edges.planes[0], bad, E_VALUE, "histogram's edges must ascend, but do not");
    return tensor_with_valid(edges, NULL);
}

struct tensor histogram_count(struct graph *g, struct tensor x, struct tensor edges,
                              const struct tensor *weights)
{
    int64_t n_bins = tensor_size(edges) - 1;
    struct tensor starts = checked_edges(g, edges);
    struct tensor last = TENSOR_MOVE(g, starts, node_slice, 0, n_bins, 1, 1);
    struct node *bins = tensor_data(search_sorted(g, starts, x, SEARCH_RIGHT));
    bins = node_binary_int(g, OP_SUB, node_binary_int(g, OP_MIN, bins, n_bins), 1);
    struct node *is_inside =
        tensor_data(tensors_compare(g, OP_LE, tensor_unfiltered(x), last, "histogram"));
    bins = node_select(g, node_both(g, is_inside, tensor_live(g, x)), bins, no_row(g, TYPE_I64));
    return count_codes(g, (struct key_codes){n_bins, bins}, weights);
}
