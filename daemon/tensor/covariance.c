#include "tensor/covariance.h"

#include "tensor/cast.h"
#include "tensor/filter.h"
#include "tensor/promote.h"
#include "tensor/statistic.h"

struct tensor comoments_operand(struct graph *g, struct tensor x, const char *what)
{
    return tensor_cast(g, statistic_input(g, x, what), dtype_of(TYPE_F64), false);
}

struct comoments comoments_by_group(struct graph *g, const struct grouping *grouping,
                                    struct tensor x, struct tensor y)
{
    x.valid = y.valid = node_both(g, x.valid, y.valid);
    struct node *live = tensor_live(g, x), *deviations[2], *drifts[2];
    for (int i = 0; i < 2; i++) {
        struct tensor mean = aggregate_apply(g, grouping, AGGREGATE_MEAN, i ? y : x, 0, NULL);
        deviations[i] = node_binary(g, OP_SUB, tensor_data(i ? y : x),
                                    grouping->spread(g, grouping, tensor_data(mean)));
        drifts[i] = grouping->reduce(g, grouping, REDUCE_SUM, deviations[i], live);
    }
    struct tensor counts = aggregate_apply(g, grouping, AGGREGATE_COUNT, x, 0, NULL);
    struct node *count = node_cast(g, tensor_data(counts), TYPE_F64), *sums[3];

    /* The deviations would add up to 0 but for the means' rounding, whose share this removes. */
    static const int pairs[][2] = {{0, 1}, {0, 0}, {1, 1}};
    for (size_t i = 0; i < ARRAY_LEN(pairs); i++) {
        int a = pairs[i][0], b = pairs[i][1];
        struct node *products = node_binary(g, OP_MUL, deviations[a], deviations[b]);
        struct node *share =
            node_binary(g, OP_MUL, drifts[a], node_binary(g, OP_DIV, drifts[b], count));
        sums[i] = node_binary(g, OP_SUB, grouping->reduce(g, grouping, REDUCE_SUM, products, live),
                              share);
    }
    return (struct comoments){count, sums[0], sums[1], sums[2]};
}

static struct tensor null_without_pairs(struct graph *g, struct comoments moments,
                                        struct node *values)
{
    return tensor_with_valid(tensor_of(values), node_cast(g, moments.count, TYPE_BOOL));
}

struct tensor comoments_covariance(struct graph *g, struct comoments moments, double ddof)
{
    struct node *freedom = node_binary(g, OP_SUB, moments.count, node_real(g, TYPE_F64, ddof));
    freedom = node_binary_int(g, OP_MAX, freedom, 0);
    return null_without_pairs(g, moments, node_binary(g, OP_DIV, moments.xy, freedom));
}

struct tensor comoments_correlation(struct graph *g, struct comoments moments)
{
    struct node *scale = node_binary(g, OP_MUL, node_unary(g, OP_SQRT, moments.xx),
                                     node_unary(g, OP_SQRT, moments.yy));
    struct node *ratio = node_binary(g, OP_DIV, moments.xy, scale);
    ratio = node_binary_int(g, OP_MAX, node_binary_int(g, OP_MIN, ratio, 1), -1);
    return null_without_pairs(g, moments, ratio);
}

struct tensor comoments_result(struct graph *g, struct tensor result, struct dtype x,
                               struct dtype y)
{
    bool are_floats = type_is_float(x.id) && type_is_float(y.id);
    return are_floats ? tensor_cast(g, result, dtype_promote(g, x, y), false) : result;
}
