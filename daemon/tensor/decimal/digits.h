/* Integers of up to 128 bits, spelled in nodes of 64: the digits of decimals, without their point.
 * Each has a bound, and one whose bound fits an i64 is a single node, so most work is one
 * operation. Operands are below 10^38, and are broadcast together. */
#pragma once

#include "ir/primitives.h"
#include "tensor/decimal/written.h"

struct digits {
    struct node *low;  /* u64; or i64, and all of it, if there is no `high` */
    struct node *high; /* i64; NULL when the bound fits an i64, but after digits_widen */
    wide_uint bound;   /* none is further from zero */
    /* Unless NULL, a bool for where some step on the way passed 10^38, and the value is wrong. */
    struct node *overflow;
};

enum rounding {
    ROUND_HALF_AWAY, /* from zero */
    ROUND_TO_ZERO,
    ROUND_DOWN,
    ROUND_UP,
};

struct digits digits_constant(struct graph *g, wide_int value);
/* Of a node of bools or integers. */
struct digits digits_of_integers(struct graph *g, struct node *integers);
/* The same values, where they are known to be within `bound`. */
struct digits digits_within(struct graph *g, struct digits x, wide_uint bound);
/* With both nodes, whatever its bound. */
struct digits digits_widen(struct graph *g, struct digits x);

/* A sum that passes 2^127 wraps to a value beyond 10^38, and so needs no `overflow`. */
struct digits digits_add(struct graph *g, struct digits a, struct digits b);
struct digits digits_negate(struct graph *g, struct digits x);
struct digits digits_abs(struct graph *g, struct digits x);
struct digits digits_multiply(struct graph *g, struct digits a, struct digits b);
/* These multiply and divide by 10^count, for a count from 0 to 38. */
struct digits digits_shift_up(struct graph *g, struct digits x, int count);
struct digits digits_shift_down(struct graph *g, struct digits x, int count,
                                enum rounding rounding);

struct digits digits_select(struct graph *g, struct node *condition, struct digits a,
                            struct digits b);
/* `op` is one of OP_EQ to OP_LE. */
struct node *digits_compare(struct graph *g, enum op op, struct digits a, struct digits b);
struct node *digits_are_negative(struct graph *g, struct digits x);
/* Where it overflowed or lies outside `lowest` to `highest`; NULL if its bound rules that out. */
struct node *digits_outside(struct graph *g, struct digits x, wide_int lowest, wide_int highest);

/* The disjunction of two masks, where NULL stands for all false. */
struct node *node_either(struct graph *g, struct node *a, struct node *b);
