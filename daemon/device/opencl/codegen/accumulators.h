/* A step's accumulators as one OpenCL struct, and the functions on it that the programs of
 * kernels/rows/ require. Accumulator 2 is the field value2, with where2 beside it for a position.
 */
#pragma once

#include "device/opencl/codegen/body.h"

static inline bool keeps_position(const struct accumulator *accumulator)
{
    return accumulator->op == REDUCE_ARGMIN || accumulator->op == REDUCE_ARGMAX;
}

/* The type of an accumulator's field. A GPU has no arithmetic narrower than 32 bits, and would cut
 * a narrower field down again after each join. */
enum type accumulators_field_type(const struct source *source, int number);

/* Whether a 64-bit sum is of casts of integers so narrow that 32 bits hold a batch of them. */
bool sums_small_terms(const struct step *step, int number);

/* At least the size of the struct with `width` lanes. */
size_t accumulators_size(const struct step *step, enum type index, int width);
int accumulators_passes(const struct step *step);

/* The identity element of `op`, for one lane. */
struct snippet reduce_identity(const struct source *source, enum reduce_op op, enum type type);
/* The operation that joins two values of a reduction that keeps no position. */
enum op reduce_operation(enum reduce_op op);

/* Writes the struct, and the functions that need no point. The scalar ones come first. */
void accumulators_write(struct source *source, int width);
/* Writes accumulators_lift, for `width` points along `axis` and `results` of `row_width` lanes. */
void accumulators_write_lift(struct source *source, int width, int axis, int row_width);
/* Writes `name`(s, p, results), with the width's prefix, which makes one class of stores. */
void accumulators_write_stores(struct source *source, const char *name, bool per_row, int width,
                               int axis, int results_width);
/* Writes carrying_accumulators_lift and carrying_store_point, for `width` points along the row.
 * Their last parameter, a `carried *`, takes a unit's values from one pass to the next and to the
 * stores. */
void accumulators_write_carrying(struct source *source, int width);
