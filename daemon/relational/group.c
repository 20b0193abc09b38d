#include "relational/group.h"

#include <inttypes.h>

#include "ir/row_source.h"
#include "relational/group_codes.h"
#include "relational/order.h"
#include "tensor/covariance.h"
#include "tensor/filter.h"
#include "tensor/move.h"
#include "tensor/object.h"
#include "tensor/statistic.h"

/* Whether a row is in a group and has a value. */
static struct node *takes_part(struct graph *g, const struct group_codes *groups, struct tensor x)
{
    return node_both(g, node_binary_int(g, OP_NE, groups->codes.rows, -1), x.valid);
}

static struct tensor count_distinct_by_code(struct graph *g, const struct group_codes *groups,
                                            struct tensor x)
{
    struct tensor pair[] = {tensor_of(groups->codes.rows), tensor_with_valid(x, NULL)};
    struct group_codes pairs = group_codes_find(
        g, (struct key_request){ARRAY_LEN(pair), {pair, takes_part(g, groups, x)}});
    group_codes_keys(g, &pairs, pair);
    struct key_codes owners = {groups->codes.count, tensor_data(pair[0])};
    return tensor_of(node_cast(g, key_codes_sizes(g, &owners, NULL), TYPE_I64));
}

/* The values in order within each code, with the rows that take no part last. */
static struct node *sort_by_code(struct graph *g, const struct group_codes *groups, struct tensor x)
{
    int64_t count = groups->codes.count;
    struct node *codes = node_select(g, takes_part(g, groups, x), groups->codes.rows,
                                     node_integer(g, TYPE_I64, count));
    enum type narrow = count <= UINT8_MAX ? TYPE_U8 : row_number_type(count);
    const struct tensor keys[] = {tensor_of(node_cast(g, codes, narrow)),
                                  tensor_of(tensor_data(x))};
    return node_gather(g, tensor_data(x), order_argsort(g, keys, NULL, ARRAY_LEN(keys)));
}

static struct tensor quantile_by_code(struct graph *g, const struct group_codes *groups,
                                      struct tensor x, struct node *fraction,
                                      enum quantile_method method)
{
    struct node *counts = groups->grouping.count(g, &groups->grouping, x.valid);
    struct node *starts = node_binary(g, OP_SUB, node_scan(g, counts, 0), counts);
    starts = node_binary_int(g, OP_MIN, starts, MAX(tensor_size(x) - 1, 0));
    struct node *values =
        quantile_of_runs(g, sort_by_code(g, groups, x), starts, counts, fraction, method);
    struct tensor result =
        tensor_of(type_is_float(x.dtype.id) ? node_cast(g, values, x.dtype.id) : values);
    if (x.valid)
        result.valid = node_cast(g, counts, TYPE_BOOL);
    return result;
}

struct tensor group_aggregate_pairs(struct graph *g, const struct grouping *grouping,
                                    const struct group_aggregate *aggregate)
{
    struct tensor x = aggregate->values, y = aggregate->second;
    x.keep = y.keep = NULL;
    if (aggregate->function == GROUP_PICK)
        return pick_values(g, grouping, aggregate->pick, x, y);
    struct comoments moments =
        comoments_by_group(g, grouping, comoments_operand(g, x, aggregate->what),
                           comoments_operand(g, y, aggregate->what));
    return comoments_result(g,
                            aggregate->function == GROUP_COVARIANCE
                                ? comoments_covariance(g, moments, aggregate->ddof)
                                : comoments_correlation(g, moments),
                            x.dtype, y.dtype);
}

static struct tensor apply_function(struct graph *g, const struct group_codes *groups,
                                    const struct group_aggregate *aggregate)
{
    struct tensor x = aggregate->values;
    x.keep = NULL; /* the rows that it drops have no code */
    switch (aggregate->function) {
    case GROUP_REDUCE:
        return aggregate_apply(g, &groups->grouping, aggregate->aggregate, x, aggregate->ddof,
                               aggregate->what);
    case GROUP_COUNT_DISTINCT:
        return count_distinct_by_code(g, groups, x);
    case GROUP_QUANTILE:
        return statistic_output(g,
                                quantile_by_code(g, groups, statistic_input(g, x, aggregate->what),
                                                 aggregate->fraction, aggregate->method),
                                x.dtype);
    case GROUP_PICK:
    case GROUP_COVARIANCE:
    case GROUP_CORRELATION:
        return group_aggregate_pairs(g, &groups->grouping, aggregate);
    case GROUP_COUNT_ROWS:
        break;
    }
    return tensor_of(groups->grouping.count(g, &groups->grouping, NULL));
}

struct tensor group_aggregate_by_code(struct graph *g, const struct group_codes *groups,
                                      const struct group_aggregate *aggregate)
{
    struct site outer = g->site;
    if (aggregate->site)
        g->site = *aggregate->site;
    struct tensor by_code = apply_function(g, groups, aggregate);
    g->site = outer;
    return by_code;
}

static bool shares_first_pass(const struct group_aggregate *aggregate)
{
    return aggregate->function == GROUP_COUNT_ROWS || aggregate->function == GROUP_REDUCE;
}

/* Finds the groups, and fills in `by_code` for the aggregates that share the pass. False if the
 * keys' ranges were guessed wrong. */
static bool run_first_pass(struct graph *g, struct group_codes *groups,
                           const struct group_aggregate *aggregates, int n_aggregates,
                           struct tensor *by_code)
{
    struct node_list nodes = {0};
    for (int i = 0; i < n_aggregates; i++) {
        if (!shares_first_pass(&aggregates[i]))
            continue;
        by_code[i] = group_aggregate_by_code(g, groups, &aggregates[i]);
        object_list_nodes(g, object_tensor(by_code[i]), 0, &nodes);
    }
    return group_codes_count(g, groups, nodes);
}

struct groups group_rows(struct graph *g, const struct tensor *keys, int n_keys,
                         const struct group_aggregate *aggregates, int n_aggregates)
{
    struct group_codes *codes = GRAPH_NEW(g, struct group_codes, 1);
    struct tensor *group_keys = GRAPH_NEW(g, struct tensor, n_keys);
    struct tensor *results = GRAPH_NEW(g, struct tensor, n_aggregates);
    struct key_request request = {n_keys, {keys, keys[0].keep}, .ordered = true, .may_guess = true};
    do {
        *codes = group_codes_of(key_codes_find(g, &request));
        request.may_guess = false;
    } while (!run_first_pass(g, codes, aggregates, n_aggregates, results));
    node_make_row_source(g, codes->used);

    struct groups groups = {codes->used->count, group_keys, results, codes};
    for (int i = 0; i < n_aggregates; i++)
        results[i] = shares_first_pass(&aggregates[i])
                         ? TENSOR_MOVE(g, results[i], node_gather, codes->used)
                         : groups_aggregate(g, &groups, &aggregates[i]);
    group_codes_keys(g, codes, group_keys);
    return groups;
}

struct tensor groups_aggregate(struct graph *g, const struct groups *groups,
                               const struct group_aggregate *aggregate)
{
    struct tensor by_code = group_aggregate_by_code(g, groups->codes, aggregate);
    return TENSOR_MOVE(g, by_code, node_gather, groups->codes->used);
}

struct tensor groups_spread(struct graph *g, const struct groups *groups, struct tensor by_group)
{
    const struct group_codes *codes = groups->codes;
    struct node *counted = node_scan(g, node_cast(g, codes->is_used, TYPE_I64), 0);
    struct node *group_of_row = code_look_up(g, counted, codes->codes.rows);
    return TENSOR_MOVE(g, by_group, code_look_up, node_binary_int(g, OP_SUB, group_of_row, 1));
}

bool groups_line_up_with(const struct groups *groups, struct tensor x)
{
    const struct node *used = groups->codes->used;
    if (x.keep || !shape_equal(tensor_shape(x), &used->shape))
        return false;
    return node_has_row_source(x.planes[0], used) ||
           (x.valid && node_has_row_source(x.valid, used));
}

static int64_t count_rows(struct graph *g, struct tensor tensor)
{
    return tensor_shape(tensor_settle(g, tensor))->dims[0];
}

/* The inverse of settling: puts the values of the rows that `keep` keeps back at those rows. */
static struct tensor unsettle(struct graph *g, struct tensor x, struct node *keep)
{
    struct node *kept = node_scan(g, node_cast(g, keep, TYPE_I64), 0);
    return TENSOR_MOVE(g, x, code_look_up, node_binary_int(g, OP_SUB, kept, 1));
}

struct tensor group_fit_values(struct graph *g, struct tensor key, struct tensor x,
                               const char *function)
{
    if (tensor_rank(x) == 0)
        return TENSOR_MOVE(g, x, node_broadcast, tensor_shape(key));
    if (tensor_rank(x) > 1)
        graph_fail(g, E_SHAPE, "%s of each group takes a column, not the shape %s", function,
                   shape_text(tensor_shape(x)).text);
    if (x.keep != key.keep || tensor_size(x) != tensor_size(key)) {
        x = tensor_settle(g, x);
        if (tensor_size(x) != count_rows(g, key))
            graph_fail(g, E_SHAPE, "%s's argument has %" PRId64 " rows, but the keys have %" PRId64,
                       function, tensor_size(x), count_rows(g, key));
        if (key.keep)
            x = unsettle(g, x, key.keep);
    }
    x.keep = NULL;
    return x;
}
