#include "relational/count.h"

#include <inttypes.h>

#include "ir/dry_run.h"
#include "relational/group_codes.h"
#include "tensor/filter.h"
#include "tensor/move.h"

struct tensor count_distinct(struct graph *g, struct tensor x)
{
    x = tensor_flatten(g, x);
    struct tensor key = tensor_with_valid(x, NULL);
    struct group_codes groups =
        group_codes_find(g, (struct key_request){1, {&key, tensor_live(g, x)}});
    return tensor_of(node_pin(g, node_integer(g, TYPE_I64, groups.used->count), tensor_device(x)));
}

/* Each value is its own code. The count of codes is 0 if there are no values. */
static struct key_codes find_bins(struct graph *g, struct tensor x)
{
    struct node *live = tensor_live(g, x);
    struct node *bins = tensor_data(x);
    if (type_is_signed(x.dtype.id))
        bins = node_check(g, bins, node_both(g, node_binary_int(g, OP_LT, bins, 0), live), E_VALUE,
                          "bincount cannot count the negative value");
    else
        bins = node_binary_int(g, OP_MIN, node_cast(g, bins, TYPE_U64), MAX_ELEMENTS);
    struct node *highest = node_reduce(g, REDUCE_MAX, node_cast(g, bins, TYPE_I64), live, 1);
    union scalar read = {.i = estimate_part(bins->count) - 1};
    if (!graph_read(g, &highest, 1, &read))
        graph_note_estimate(g, read.i + 1);
    if (read.i >= MAX_ELEMENTS)
        graph_fail(g, E_LIMIT, "bincount would need more than %" PRId64 " bins", MAX_ELEMENTS);
    bins = node_cast(g, tensor_data(x), TYPE_I64);
    return (struct key_codes){MAX(read.i, -1) + 1,
                              live ? node_select(g, live, bins, node_integer(g, TYPE_I64, -1))
                                   : bins};
}

struct tensor count_codes(struct graph *g, struct key_codes bins, const struct tensor *weights)
{
    int64_t count = bins.count;
    bins.count = MAX(count, 1);
    struct group_codes groups = group_codes_of(bins);
    const struct grouping *grouping = &groups.grouping;
    struct node *totals;
    if (weights) {
        struct node *values = node_cast(g, tensor_data(*weights), TYPE_F64);
        totals = grouping->reduce(g, grouping, REDUCE_SUM, values, weights->valid);
        totals = node_binary_int(g, OP_ADD, totals, 0); /* an empty bin's sum is -0.0 */
    } else {
        totals = grouping->count(g, grouping, NULL);
    }
    return tensor_of(node_slice(g, totals, 0, 0, count, 1));
}

struct tensor count_bins(struct graph *g, struct tensor x, const struct tensor *weights,
                         int64_t min_bins)
{
    struct key_codes bins = find_bins(g, x);
    bins.count = MAX(bins.count, min_bins);
    return count_codes(g, bins, weights);
}
