/* How a scan in one pass is cut up, in either tier. */
#pragma once

#include "device/opencl/steps/rows.h"
#include "kernels/scan/shape.h"

/* The kernel for one pass has a program of its own, since all together are slow to build. */
struct scan_method {
    struct row_method rows;
    int in_one_pass;
};

bool scan_has_one_pass(const struct opencl_facts *facts, const struct tuning *tuning,
                       const struct row_method *method);
/* An item's units in each slab of a scan in one pass; 0 if there is no such scan. */
int scan_slab_units(const struct opencl_facts *facts, const struct step *step,
                    const struct tuning *tuning, const struct row_method *method);
/* Cuts a row into tiles and gives their number, or 0 if it is not to be scanned in one pass. */
int64_t scan_cut_tiles(struct row_shape *shape, const struct row_method *method, int units);
/* The zeroed words of kernels/scan/lookback.cl. */
enum status scan_take_lookback(struct launch *launch, int64_t all_tiles, size_t sum_bytes,
                               cl_mem *words);
