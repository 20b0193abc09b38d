/* What reductions and scans share: which way their vectors run, how rows are dealt to work-groups,
 * and the functions that fold a part of a row. The kernels are in kernels/rows/. */
#pragma once

#include "device/opencl/codegen/state.h"
#include "device/opencl/codegen/vectors.h"

struct row_method {
    int across;      /* vectors run over neighbouring rows, and not along one */
    int axis, width; /* of the vectors */
    int group_size, batch;
    int stores_points;
    int whole_rows; /* a row cannot be cut into parts */
};

void row_method_choose(const struct step *step, const struct tuning *tuning, void *memory);

/* The lanes of what holds a row's results, in functions of `width`. */
static inline int row_width(const struct row_method *method, int width)
{
    return method->across ? width : 1;
}

/* Writes everything up to and including kernels/rows/parts.cl. */
void rows_write(struct source *source, const struct row_method *method);
/* Brings in what the items of a work-group of this size exchange values with. */
void crew_write(struct source *source, int group_size);

struct row_launch {
    struct launch *launch;
    const struct prepared *prepared;
    struct row_shape shape;
    cl_mem wide_partials, narrow_partials; /* NULL unless there are several parts */
};

/* Gets the program, shapes the work and takes the scratch memory. May give NOT_YET. */
enum status rows_begin(struct row_launch *rows, struct launch *launch,
                       const struct generator *generator);
/* Runs a kernel on each part of each row. */
enum status rows_run_parts(const struct row_launch *rows, const char *kernel_name);
/* Runs a kernel on each row, with as many lanes as suit its saved parts. */
enum status rows_run_joined(const struct row_launch *rows, const char *kernel_name);

void rows_describe(const struct opencl_facts *facts, const struct step *step, struct text *out);
