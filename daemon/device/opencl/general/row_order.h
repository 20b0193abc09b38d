/* The order in which the general kernels join the terms of a reduction or a scan. */
#pragma once

#include "device/opencl/steps/rows.h"
#include "kernels/general/rows_shape.h"

struct row_orders {
    struct row_order points;
    struct row_order parts; /* of a reduction whose rows have several */
    int64_t tiles;          /* of each row of a scan in one pass; else 0 */
};

/* The method of the fused program that this launch would get. */
struct row_method row_fused_method(const struct launch *launch);

/* That program's orders, which give its bits. */
struct row_orders row_orders_of_fused(const struct launch *launch, const struct row_method *fused);
/* Orders that suit the general kernels, for an accumulator whose result is the same in any. */
struct row_orders row_orders_at_will(const struct launch *launch, const struct row_method *fused,
                                     int group_size);
