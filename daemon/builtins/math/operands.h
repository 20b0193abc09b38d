/* What the element-wise functions share. Each gathers its operands, spells its result in nodes as
 * if there were no nulls, and leaves nulls, pending filters and plain numbers to these. */
#pragma once

#include "interp/builtin.h"

enum {
    MAX_OPERANDS = 3
};

struct operands {
    int count;
    struct tensor tensors[MAX_OPERANDS];
    struct node *keep;
    bool plain, literal; /* whether all of them are such numbers */
};

/* The common type of a call's first `count` arguments; `fallback` if they are all null, and f64
 * for a decimal. */
enum type call_type(struct graph *g, const struct builtin_call *call, int count,
                    enum type fallback);
/* Whether their common type is a decimal. */
bool call_is_decimal(struct graph *g, const struct builtin_call *call, int count);
/* `op` of two such operands, as decimal_binary takes it. */
struct object objects_apply_exactly(struct graph *g, enum op op, const struct object *pair,
                                    const char *what);
/* A call's first `count` arguments, as `type`. */
struct operands call_operands(struct graph *g, const struct builtin_call *call, int count,
                              enum type type);
/* `tensors`, which were made from `objects`. */
struct operands operands_of(struct graph *g, const struct object *objects,
                            const struct tensor *tensors, int count);
/* Applies a pending filter, as an operation must before it adds a check. */
void operands_settle(struct graph *g, struct operands *operands);

struct node *operands_apply(struct graph *g, const struct operands *operands, enum op op);
/* Settles them, and gives `op` of them; an error where `test` of the second and 0 holds. */
struct node *operands_apply_checked(struct graph *g, struct operands *operands, enum op op,
                                    enum op test, const char *message);
/* The same for OP_FLOOR_DIV or OP_MOD of integers, and a divisor of 0. */
struct node *operands_divide(struct graph *g, struct operands *operands, enum op op);
/* Where none is null; NULL for everywhere. */
struct node *operands_valid(struct graph *g, const struct operands *operands);

/* `data` as the result, null wherever an operand is. */
struct object operands_result(struct graph *g, const struct operands *operands, struct node *data);
/* A result with a type and nulls of its own. Its `valid` need only broadcast to its data. */
struct object operands_finish(struct graph *g, const struct operands *operands,
                              struct tensor result);

/* `op`, one of OP_EQ to OP_LE, of a pair of operands of any types (compare.c). */
struct object objects_compare(struct graph *g, enum op op, const struct object *pair,
                              const char *what);
/* Bools, true where a number is not zero (logic.c). */
struct tensor object_to_truth(struct graph *g, struct object object, const char *what);
