/* Frames are a grouping whose groups overlap, so most aggregates need nothing more of them than a
 * reduction. Whole partitions are ordinary groups, and need no sort. */
#include "relational/window/aggregate.h"

#include "relational/distinct.h"
#include "relational/group_codes.h"
#include "relational/order.h"
#include "relational/partitions.h"
#include "relational/rows.h"
#include "relational/window/range_moments.h"
#include "relational/window/wavelet.h"
#include "tensor/move.h"
#include "tensor/promote.h"
#include "tensor/statistic.h"
#include "tensor/texts.h"

struct frame_grouping {
    struct grouping grouping;
    struct row_ranges ranges;
    const struct row_window *window;
};

static struct row_ranges ranges_of(const struct grouping *grouping)
{
    return CONTAINER_OF(grouping, const struct frame_grouping, grouping)->ranges;
}

static struct node *reduce_frames(struct graph *g, const struct grouping *grouping,
                                  enum reduce_op op, struct node *values, struct node *predicate)
{
    return row_ranges_reduce(g, ranges_of(grouping), op, values, predicate);
}

static struct node *count_frames(struct graph *g, const struct grouping *grouping,
                                 struct node *live)
{
    struct row_ranges ranges = ranges_of(grouping);
    if (!live)
        return node_binary(g, OP_SUB, ranges.ends, ranges.starts);
    struct node *ones = node_cast(g, live, row_number_type(live->count));
    return node_cast(g, row_ranges_reduce(g, ranges, REDUCE_SUM, ones, NULL), TYPE_I64);
}

static struct tensor moments_of_frames(struct graph *g, const struct frame_grouping *frames,
                                       const struct group_aggregate *aggregate)
{
    bool has_one = aggregate->function == GROUP_REDUCE;
    bool correlates = aggregate->function == GROUP_CORRELATION;
    struct tensor x = aggregate->values, y = has_one ? x : aggregate->second;
    struct tensor real = comoments_operand(g, x, aggregate->what);
    struct comoments moments =
        range_moments(g, frames->ranges, real,
                      has_one ? real : comoments_operand(g, y, aggregate->what), correlates);
    struct tensor result = correlates ? comoments_correlation(g, moments)
                                      : comoments_covariance(g, moments, aggregate->ddof);
    if (has_one && aggregate->aggregate == AGGREGATE_STD)
        result.planes[0] = node_unary(g, OP_SQRT, tensor_data(result));
    if (!x.valid && !y.valid && frames->grouping.group_size != 0)
        result.valid = NULL;
    return comoments_result(g, result, x.dtype, y.dtype);
}

/* Each place's index within its partition. */
static struct node *from_partition_start(struct graph *g, const struct row_window *window,
                                         struct node *places)
{
    return node_binary(g, OP_SUB, places, window->partitions.starts);
}

/* A frame's distinct values are those whose previous occurrence lies before its start. */
static struct tensor count_distinct_in_frames(struct graph *g, const struct frame_grouping *frames,
                                              struct tensor x)
{
    const struct row_window *window = frames->window;
    x = texts_sorted(g, x);
    struct node *order = order_argsort(g, &x, NULL, 1);
    struct tensor sorted = tensor_take_rows(g, x, order);
    struct node *is_first = tensor_data(distinct_run_starts(g, &sorted, 1));
    struct node *previous =
        code_look_up(g, order, node_binary_int(g, OP_SUB, node_iota(g, &order->shape), 1));
    previous = rows_put_back(g, node_select(g, is_first, no_row(g, TYPE_I64), previous), order);

    int64_t highest = window->partitions.longest + 1;
    struct node *after = node_binary_int(g, OP_ADD, from_partition_start(g, window, previous), 1);
    after = node_binary_int(g, OP_MAX, after, 0);
    if (x.valid)
        after = node_select(g, x.valid, after, node_integer(g, TYPE_I64, highest));
    struct node *bounds =
        node_binary_int(g, OP_ADD, from_partition_start(g, window, frames->ranges.starts), 1);
    return tensor_of(
        wavelet_count_below(g, wavelet_build(g, after, highest), frames->ranges, bounds));
}

struct ranked_frames {
    struct ranked_values values;
    const struct frame_grouping *frames;
    struct wavelet ranks; /* of each place's value within its partition */
    struct node *sorted;  /* each partition's values, in their order */
};

static struct node *frame_value_at(struct graph *g, const struct ranked_values *values,
                                   struct node *places)
{
    const struct ranked_frames *ranked = CONTAINER_OF(values, const struct ranked_frames, values);
    struct node *rank = wavelet_select(g, ranked->ranks, ranked->frames->ranges, places);
    struct node *place = node_binary(g, OP_ADD, ranked->frames->window->partitions.starts, rank);
    return node_gather(g, ranked->sorted,
                       node_binary_int(g, OP_MIN, place, MAX(ranked->sorted->count - 1, 0)));
}

static struct tensor quantile_of_frames(struct graph *g, const struct frame_grouping *frames,
                                        const struct group_aggregate *aggregate)
{
    const struct row_window *window = frames->window;
    struct tensor x = statistic_input(g, aggregate->values, aggregate->what);
    const struct key_codes codes = {window->codes.count, window->sorted_codes};
    struct node *order = partitions_order(g, &codes, false, &x, NULL, 1);
    graph_realize(g, &order, 1);
    struct node *ranks =
        rows_put_back(g, from_partition_start(g, window, node_iota(g, &order->shape)), order);
    const struct ranked_frames ranked = {{frame_value_at},
                                         frames,
                                         wavelet_build(g, ranks, window->partitions.longest - 1),
                                         node_gather(g, tensor_data(x), order)};
    struct node *counts = count_frames(g, &frames->grouping, x.valid);
    struct node *values =
        quantile_of_ranked(g, &ranked.values, counts, aggregate->fraction, aggregate->method);
    struct tensor result =
        tensor_of(type_is_float(x.dtype.id) ? node_cast(g, values, x.dtype.id) : values);
    if (x.valid || frames->grouping.group_size == 0)
        result.valid = node_cast(g, counts, TYPE_BOOL);
    return statistic_output(g, result, aggregate->values.dtype);
}

static struct tensor reduce_in_frames(struct graph *g, const struct frame_grouping *frames,
                                      const struct group_aggregate *aggregate)
{
    enum aggregate kind = aggregate->aggregate;
    struct tensor x = aggregate->values;
    if (kind == AGGREGATE_VAR && x.dtype.id == TYPE_DURATION) /* its square has no type */
        tensor_require_plain(g, x, aggregate->what);
    if (kind == AGGREGATE_VAR || kind == AGGREGATE_STD)
        return statistic_output(g, moments_of_frames(g, frames, aggregate), x.dtype);
    if ((kind == AGGREGATE_MIN || kind == AGGREGATE_MAX) && x.planes[1])
        return pick_values(g, &frames->grouping, kind == AGGREGATE_MIN ? PICK_LEAST : PICK_GREATEST,
                           x, x);
    return aggregate_apply(g, &frames->grouping, kind, x, 0, aggregate->what);
}

/* Both the aggregate's values and the result are by place. */
static struct tensor aggregate_frames(struct graph *g, const struct frame_grouping *frames,
                                      const struct group_aggregate *aggregate)
{
    switch (aggregate->function) {
    case GROUP_REDUCE:
        return reduce_in_frames(g, frames, aggregate);
    case GROUP_COUNT_DISTINCT:
        return count_distinct_in_frames(g, frames, aggregate->values);
    case GROUP_QUANTILE:
        return quantile_of_frames(g, frames, aggregate);
    case GROUP_PICK:
        return group_aggregate_pairs(g, &frames->grouping, aggregate);
    case GROUP_COVARIANCE:
    case GROUP_CORRELATION:
        return moments_of_frames(g, frames, aggregate);
    case GROUP_COUNT_ROWS:
        break;
    }
    return tensor_of(count_frames(g, &frames->grouping, NULL));
}

struct tensor window_aggregate(struct graph *g, struct row_window *window,
                               struct window_frame frame, const struct group_aggregate *aggregate)
{
    bool needs_order = aggregate->function == GROUP_PICK && window->keys.n_order > 0;
    if (!frame.from.is_given && !frame.to.is_given && !needs_order) {
        struct group_codes groups = group_codes_of(window->codes);
        struct tensor by_code = group_aggregate_by_code(g, &groups, aggregate);
        return TENSOR_MOVE(g, by_code, code_look_up, window->codes.rows);
    }
    const struct frame_grouping frames = {
        {.reduce = reduce_frames,
         .count = count_frames,
         .shape = window->codes.rows->shape,
         .group_size = window_frame_may_be_empty(frame) ? 0 : SIZE_VARIES,
         .sums_in_f64 = true},
        window_frame_ranges(g, window, frame),
        window};
    struct group_aggregate sorted = *aggregate;
    if (sorted.values.planes[0])
        sorted.values = window_to_places(g, window, sorted.values);
    if (sorted.second.planes[0])
        sorted.second = window_to_places(g, window, sorted.second);
    return window_to_rows(g, window, aggregate_frames(g, &frames, &sorted));
}
