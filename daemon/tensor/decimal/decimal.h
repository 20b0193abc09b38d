/* Decimals as tensors: their types, and their exact arithmetic with DuckDB's result scales. A value
 * that its type cannot hold fails the request. Operands are decimals or, where it says so, bools
 * or integers; their pending filters need not agree. */
#pragma once

#include "tensor/decimal/digits.h"
#include "tensor/tensor.h"

/* The exact types are the decimals, bool and the integers. */
static inline bool dtype_is_exact(struct dtype dtype)
{
    return dtype.id == TYPE_DECIMAL || dtype.id == TYPE_BOOL || type_is_integer(dtype.id);
}

/* Whether their common type is a decimal. */
static inline bool decimals_meet(struct dtype a, struct dtype b)
{
    return dtype_is_exact(a) && dtype_is_exact(b) && (a.id == TYPE_DECIMAL || b.id == TYPE_DECIMAL);
}

/* For two exact types: the decimal with the larger scale and the larger whole part, as far as 38
 * digits go. */
struct dtype decimal_common_dtype(struct dtype a, struct dtype b);

/* Of an exact tensor. */
struct digits decimal_digits(struct graph *g, struct tensor x);
/* A decimal with the nulls and filter of `like`. `what`, such as "the sum", names it in the error
 * for digits that do not fit. */
struct tensor decimal_make(struct graph *g, struct tensor like, struct dtype dtype,
                           struct digits digits, const char *what);
/* `value`, checked not to be `bad` (NULL for never) at any element of `like` that counts. */
struct node *decimal_check(struct graph *g, struct tensor like, struct node *value,
                           struct node *bad, const char *message);

/* Of exact operands. `op` is OP_ADD, OP_SUB, OP_MUL, OP_FLOOR_DIV, OP_MOD, OP_MIN or OP_MAX, or
 * one of OP_EQ to OP_LE. */
struct tensor decimal_binary(struct graph *g, enum op op, struct tensor a, struct tensor b);
/* `op` is OP_NEG, OP_ABS or OP_SIGN. */
struct tensor decimal_unary(struct graph *g, enum op op, struct tensor x);
/* To `places` after the point, or if that is negative, to tens, hundreds and so on. */
struct tensor decimal_round(struct graph *g, struct tensor x, int64_t places,
                            enum rounding rounding);

/* Checks that an upload's values fit its type, and learns their magnitude. Reads that back. */
struct tensor decimal_measure(struct graph *g, struct tensor x, const char *what);
