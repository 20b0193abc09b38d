/* Evaluates a step's expression at one point at a time, in host memory. Runs on the mock's thread.
 *
 * Reaching outside a buffer is a fault of the plan that a real device would turn into a wrong
 * answer. Here it records E_INTERNAL and touches nothing, and the walk over the points ends. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "ops/step.h"

/* What a slot is bound to. */
struct mock_slot {
    char *data;
    uint64_t size_bytes;
    int64_t offset; /* in elements */
};

/* The caller sets the first five fields and zeroes the rest. */
struct mock_interpreter {
    const struct step *step;
    const struct mock_slot *slots;
    const union scalar *scalars;
    uint64_t status_word;
    struct error *err;

    enum status status;
    struct arena arena;
    int64_t point[STEP_MAX_RANK];
    bool at_point;
    union scalar *values; /* of each instruction, as last evaluated */
    union scalar results[STEP_MAX_ACCUMULATORS];
};

/* The instructions that the `wanted` ones need, in order. */
struct mock_expression {
    int count;
    int *instrs;
};

enum status interpreter_init(struct mock_interpreter *in);
void interpreter_fini(struct mock_interpreter *in);
/* Zeroed memory that lasts until interpreter_fini. NULL, with the failure recorded, if none. */
void *interpreter_alloc(struct mock_interpreter *in, int64_t count, size_t size_bytes);

/* Any of `wanted` that is NO_INSTR is ignored. */
enum status expression_init(struct mock_expression *expression, struct mock_interpreter *in,
                            const int *wanted, int n_wanted);
void expression_evaluate(const struct mock_expression *expression, struct mock_interpreter *in);

/* Walk the axes from `first` up to `end` in row-major order, leaving the others alone. When there
 * is no such point they clear `at_point` and leave those axes at 0. */
void point_first(struct mock_interpreter *in, int first, int end);
void point_next(struct mock_interpreter *in, int first, int end);

#define FOR_AXES(in, first, end) \
    for (point_first(in, first, end); (in)->at_point; point_next(in, first, end))
#define FOR_POINTS(in) FOR_AXES (in, 0, (in)->step->rank)
#define FOR_ROWS(in) FOR_AXES (in, 0, (in)->step->row_rank)
#define ALONG_ROW(in) FOR_AXES (in, (in)->step->row_rank, (in)->step->rank)

/* The value of access number `access` at the present point. */
int64_t point_position(const struct mock_interpreter *in, int access);

union scalar slot_read(struct mock_interpreter *in, int slot, int64_t position);
void slot_write(struct mock_interpreter *in, int slot, int64_t position, union scalar value);
/* Combines `value` with the element. */
void slot_reduce(struct mock_interpreter *in, int slot, int64_t position, enum reduce_op op,
                 union scalar value);
