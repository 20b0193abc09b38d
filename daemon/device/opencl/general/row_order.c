/* Turns a method and a shape, both chosen by the fused launchers' own functions, into arguments. */
#include "device/opencl/general/row_order.h"

#include "device/opencl/steps/reduce_specialize.h"
#include "device/opencl/steps/scan.h"

enum {
    WIDTH_AT_WILL = 2
};

struct row_method row_fused_method(const struct launch *launch)
{
    const struct tuning tuning = tuning_of(launch->facts);
    if (launch->step->kind == STEP_REDUCE)
        return reduce_choose_method(launch, &tuning);
    struct row_method method = {0};
    row_method_choose(launch->step, &tuning, &method);
    return method;
}

static struct row_order order_of(const struct row_method *method, const struct row_shape *shape)
{
    struct row_order order = {shape->along, method->across ? 1 : method->width,
                              1 << log2_up(method->batch), shape->lanes_log2, shape->parts};
    order.along.vector.per_line = divisor_of(order.along.vector.per_line.value, TYPE_I64);
    order.along.scalar.per_line = divisor_of(order.along.scalar.per_line.value, TYPE_I64);
    /* The rows that vectors across them leave over are not specialized for. */
    if (method->specialized)
        order.pairwise_rows =
            row_width(method, method->width) > 1 ? shape->rows.scalar.start : INT64_MAX;
    return order;
}

/* Saved states are joined as the single points of a row are: see join_parts of rows/parts.cl. */
static struct row_order order_of_parts(const struct row_method *method,
                                       const struct row_shape *joined)
{
    struct row_order order = {.width = 1, method->batch, joined->lanes_log2, .parts = 1};
    order.along.scalar.count = joined->parts;
    span_deal(&order.along.scalar, joined->parts);
    return order;
}

static struct row_orders orders_of(const struct launch *launch, const struct tuning *tuning,
                                   const struct row_method *method, struct row_shape shape)
{
    struct row_orders orders = {0};
    if (launch->step->kind == STEP_SCAN) {
        orders.tiles = scan_cut_tiles(&shape, method,
                                      scan_slab_units(launch->facts, launch->step, tuning, method));
    } else if (shape.parts > 1) {
        const struct row_shape joined = rows_joined_shape(launch, tuning, *method, shape);
        orders.parts = order_of_parts(method, &joined);
    }
    orders.points = order_of(method, &shape);
    return orders;
}

/* A row in registers is one part, and one batch for each lane. */
static struct row_shape shape_in_registers(const struct step *step, const struct row_method *method)
{
    struct row_shape shape = {
        .along = spans_of(step, TYPE_I64, step->row_rank, step->rank - 1, method->width),
        .lanes_log2 = method->lanes_log2,
    };
    shape.parts = spans_cut(&shape.along, 1, 1);
    return shape;
}

struct row_orders row_orders_of_fused(const struct launch *launch, const struct row_method *fused)
{
    const struct tuning tuning = tuning_of(launch->facts);
    return orders_of(launch, &tuning, fused,
                     fused->rows_in_registers ? shape_in_registers(launch->step, fused)
                                              : rows_launch_shape(launch, &tuning, fused));
}

struct row_orders row_orders_at_will(const struct launch *launch, const struct row_method *fused,
                                     int group_size)
{
    const struct tuning tuning = tuning_of(launch->facts);
    const struct row_method method = {
        .across = fused->across,
        .axis = fused->axis,
        .width = fused->across ? 1 : WIDTH_AT_WILL,
        .group_size = group_size,
        .batch = tuning.batch,
        .side_by_side = COALESCED_LANE_GROUPS,
    };
    return orders_of(launch, &tuning, &method,
                     rows_shape(launch->facts, launch->step, &tuning, &method));
}
