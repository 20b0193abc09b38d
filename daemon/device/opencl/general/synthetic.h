/* Steps that a general launcher makes for itself: a map that the interpreter runs, to bring values
 * into plain arrays or out of them, or a canonical step for a fused launcher, whose program is then
 * one of the closed set.
 *
 *     struct synthetic rest;                          // the stores of a reduction
 *     synthetic_derive(&rest, launch);
 *     synthetic_drop_row_axes(&rest);
 *     synthetic_give_result(&rest, 0, totals, access_of_rows(launch->step));
 *     synthetic_keep_stores(&rest, true);
 *     TRY(synthetic_interpret(&rest));
 *
 * Functions that add an instruction give its number. A step that outgrows the arrays here is
 * declined when it is run. Nothing needs freeing. */
#pragma once

#include "device/opencl/general/general.h"

/* Elements in a buffer, from `offset` on. */
struct plain_array {
    cl_mem memory;
    int64_t offset;
    enum type type;
};

enum {
    SYNTHETIC_MAX_CODE = 1024,
    SYNTHETIC_MAX_OPERANDS = 160, /* of each of the other kinds */
};

/* `step` points into the arrays, so this is never copied. Its dims and params may be set freely. */
struct synthetic {
    struct launch *launch;
    struct step step;
    bool overflowed;
    struct instr code[SYNTHETIC_MAX_CODE];
    struct access accesses[SYNTHETIC_MAX_OPERANDS];
    struct slot slots[SYNTHETIC_MAX_OPERANDS];
    struct bound_slot bindings[SYNTHETIC_MAX_OPERANDS];
    enum type scalar_types[SYNTHETIC_MAX_OPERANDS];
    union scalar scalars[SYNTHETIC_MAX_OPERANDS];
    struct accumulator accumulators[SYNTHETIC_MAX_OPERANDS];
    struct store stores[SYNTHETIC_MAX_OPERANDS];
    int fused_inputs[SYNTHETIC_MAX_OPERANDS];
    int whole_arrays[SYNTHETIC_MAX_OPERANDS];
};

/* A step with no code. */
void synthetic_begin(struct synthetic *synthetic, struct launch *launch, enum step_kind kind,
                     int rank, int row_rank, const int64_t *dims);
/* The same with one axis, and a fused input of it that is a plain array. */
void synthetic_begin_plain(struct synthetic *synthetic, struct launch *launch, enum step_kind kind,
                           int64_t n_points);
void synthetic_plain_input(struct synthetic *synthetic, struct plain_array array);
/* A map over all the points of the launch's step, with its code, operands and numbering but no
 * stores. Setting one of its dims to 1 leaves only the first point along that axis. */
void synthetic_derive(struct synthetic *synthetic, struct launch *launch);
/* Of a derived map: leaves one point for each row of the launch's step. */
void synthetic_drop_row_axes(struct synthetic *synthetic);
/* Of a derived map: makes those stores of the launch's step that are, or are not, per row. */
void synthetic_keep_stores(struct synthetic *synthetic, bool per_row);
/* Of a derived map: reads the accumulator's INSTR_RESULT from an array of the result's type. */
void synthetic_give_result(struct synthetic *synthetic, int accumulator, struct plain_array array,
                           struct access access);

int synthetic_load(struct synthetic *synthetic, struct plain_array array, struct access access);
int synthetic_index(struct synthetic *synthetic, struct access access);
int synthetic_fetch(struct synthetic *synthetic, struct plain_array array, int position);
int synthetic_scalar(struct synthetic *synthetic, enum type type, union scalar value);
int synthetic_result(struct synthetic *synthetic, enum type type, int accumulator);
/* Operands past the operation's arity are NO_INSTR. */
int synthetic_op(struct synthetic *synthetic, enum op op, enum type type, int a, int b, int c);
/* OP_CAST, or `value` itself if it has that type. */
int synthetic_cast(struct synthetic *synthetic, int value, enum type type);

/* `value` has the array's type, or for the interpreter any type of that size. */
void synthetic_store(struct synthetic *synthetic, int value, struct plain_array array,
                     struct access access, bool per_row);
/* Gives its number. */
int synthetic_accumulator(struct synthetic *synthetic, struct accumulator accumulator);
void synthetic_fused_input(struct synthetic *synthetic, int value);
void synthetic_whole_array(struct synthetic *synthetic, struct plain_array array, enum slot_use use,
                           int64_t count);

/* Runs the step with a fused launcher. Its key (codegen/generator.h) must be one of a few, so
 * beware of strides that are 0 or 1 by chance. One that needs 64-bit indices is declined. */
enum status synthetic_run(struct synthetic *synthetic, const struct launcher *launcher);
/* Makes a map's stores with the interpreter, which evaluates only what they need. Its space may be
 * empty. */
enum status synthetic_interpret(struct synthetic *synthetic);
/* An id that no other step has, so that no memo outlives a run. */
uint64_t synthetic_new_id(void);

/* A contiguous array with an element for each point of the step, or for each of its rows. */
struct access access_of_points(const struct step *step);
struct access access_of_rows(const struct step *step);

/* Scratch for `count` elements. */
enum status plain_scratch(struct launch *launch, enum type type, int64_t count,
                          struct plain_array *array);
/* The launch's whole array of this number. */
struct plain_array plain_whole_array(const struct launch *launch, int number);

/* Gives each of `values`, instructions of a derived map, as a contiguous array with an element for
 * each of its points. That is the array that it loads if there is such a one, which must then not
 * be written, and in which a bool may be any byte. Otherwise it is scratch, and the map gets a
 * store: so synthetic_interpret comes next. */
enum status synthetic_make_plain(struct synthetic *synthetic, int count, const int *values,
                                 struct plain_array *arrays);
/* Does all that for the fused inputs of the launch's step. Those from `first_moved` on are to be
 * moved as bits, so a bool among them is 0 or 1. */
enum status plain_fused_inputs(struct launch *launch, int first_moved, struct plain_array *arrays);
