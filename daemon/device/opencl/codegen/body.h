/* Generated functions that evaluate a step's code and make its stores.
 *
 * A function has `const step_t *s` and `point p` in scope. It works on `width` points at once: p
 * and those that follow it along `axis`, which must all be in the space. Where the tuning has
 * aligned_vectors, a width above 1 also needs vectors_fit (vectors.h). For example,
 *
 *     struct body body = body_begin(source, 4, k_axis);
 *     source_line(source, "INLINE float4 left(const step_t *s, point p)\n{");
 *     source_line(source, "    return %s;", variable_spread(body_variable(&body, input), 4).text);
 *     body_end(&body);
 */
#pragma once

#include "device/opencl/codegen/variable.h"

struct body {
    struct source *source;
    int width, axis;
    int8_t *widths; /* of each instruction's variable; 0 until it is declared */
    /* Set by the caller to add the last coordinate to an address on its own. Points a constant
     * distance apart then share the rest of the sum. */
    bool last_axis_apart;
    int8_t *has_bits; /* whether a 16-bit float also has a variable of its memory_type */
    /* Set by the caller if only the stores are sure to be aligned, so that loads must shift. */
    bool shifted;
};

/* The caller writes the signature and the opening brace. */
struct body body_begin(struct source *source, int width, int axis);
/* Writes the closing brace. */
void body_end(struct body *body);

/* Writes whatever `instr` needs that the function has not evaluated yet. The variable has one lane
 * if it does not vary along the axis. */
struct variable body_variable(struct body *body, int instr);
/* Makes an expression of `width` lanes, which is 1 or the body's, stand for `instr`. */
void body_give(struct body *body, int instr, int width, const char *expression);
/* The same two in the memory_type, so that a 16-bit float that is only moved is never converted. */
struct variable body_bits(struct body *body, int instr);
void body_give_bits(struct body *body, int instr, int width, const char *expression);
/* For a load, from the elements as they lie in memory. */
void body_give_loaded(struct body *body, int instr, int width, const char *expression);
/* As body_give for every INSTR_RESULT of an accumulator, which must be given before it is used. */
void body_give_result(struct body *body, int accumulator, int width, const char *expression);

/* Declares `name`, an element number, and gives an expression for the access's address at p. */
struct snippet body_address(const struct body *body, const char *name, int slot, int access);
/* Includes common/memory.cl for vectors of a memory_type; the second, common/shifted.cl too. */
void body_need_moves(struct source *source, enum type type, int width);
void body_need_shifted(struct source *source, enum type type, int width);

/* Makes the stores that are per row, or those that are not. */
void body_stores(struct body *body, bool per_row);

/* Writes the whole function `variable_type name(const step_t *s, point p)`. With `as_memory` it
 * gives the memory_type instead. */
void body_write_function(struct source *source, const char *name, int instr, int width, int axis,
                         bool as_memory);
