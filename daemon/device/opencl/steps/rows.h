/* What reductions and scans share: which way their vectors run, how rows are dealt to work-groups,
 * and the functions that reduce a part of a row. The kernels are in kernels/rows/. */
#pragma once

#include "device/opencl/codegen/accumulators.h"
#include "device/opencl/codegen/vectors.h"
#include "kernels/rows/shape.h"

enum {
    /* So many lane groups on neighbouring rows read whole cache lines. */
    COALESCED_LANE_GROUPS = 32
};

struct row_method {
    int across;      /* vectors run over neighbouring rows, and not along one */
    int axis, width; /* of the vectors */
    int group_size, batch;
    int side_by_side; /* the lane groups that should take neighbouring rows, where vectors run
                         across */
    int stores_points;
    int whole_rows; /* a row cannot be cut into parts */
    /* The rest is only for a reduction whose program is specialized to its sizes
     * (reduce_specialize.h). */
    int specialized, lanes_log2;
    int rows_in_registers; /* that a lane group takes at once, if a row is one batch; else 0 */
    int sure_units;        /* of such a batch, that every lane has */
};

void row_method_choose(const struct step *step, const struct tuning *tuning, void *memory);
/* Two of row_method_choose's choices. Each reads the fields of `method` that are chosen earlier. */
int row_vector_width(const struct step *step, const struct tuning *tuning,
                     const struct row_method *method);
int row_group_size(const struct step *step, const struct tuning *tuning,
                   const struct row_method *method);

/* Whether an access moves along any axis from `first_axis` up to `end_axis`. */
bool access_varies(const struct step *step, int access, int first_axis, int end_axis);

static inline int log2_down(int64_t count)
{
    return 63 - __builtin_clzll((uint64_t)count);
}

static inline int log2_up(int64_t count)
{
    return count > 1 ? log2_down(count - 1) + 1 : 0;
}

/* How many rows a unit of `width` points belongs to. */
static inline int row_width(const struct row_method *method, int width)
{
    return method->across ? width : 1;
}

/* Writes what kernels/rows/rows.cl requires. */
void rows_write(struct source *source, const struct row_method *method);

struct row_launch {
    struct launch *launch;
    const struct prepared *prepared;
    struct row_shape shape;
    cl_mem vector_partials, scalar_partials; /* NULL unless there are several parts */
};

/* Gets the program, shapes the work and takes the scratch memory. May give NOT_YET. */
enum status rows_begin(struct row_launch *rows, struct launch *launch,
                       const struct generator *generator);
/* Runs a kernel on each part of each row. */
enum status rows_run_parts(const struct row_launch *rows, const char *kernel_name);
/* Runs a kernel on each row, with as many lanes as suit its saved parts. */
enum status rows_run_joined(const struct row_launch *rows, const char *kernel_name);

/* The shapes of those two. They and the method decide the order in which floats are added, which
 * general/row_order.c takes from here. */
struct row_shape rows_launch_shape(const struct launch *launch, const struct tuning *tuning,
                                   const struct row_method *method);
struct row_shape rows_joined_shape(const struct launch *launch, const struct tuning *tuning,
                                   struct row_method method, struct row_shape shape);

/* The shape of a launch whose vectors fit. */
struct row_shape rows_shape(const struct opencl_facts *facts, const struct step *step,
                            const struct tuning *tuning, const struct row_method *method);

void rows_describe_method(const struct opencl_facts *facts, const struct step *step,
                          const struct tuning *tuning, const struct row_method *method,
                          struct text *out);
