/* Exact numbers on the host: what a plain number stands for when it meets a decimal. */
#pragma once

#include "ops/op.h"
#include "store/dtype.h"

__extension__ typedef __int128 wide_int;
__extension__ typedef unsigned __int128 wide_uint;

/* digits / 10^scale. It is unknown, and zeroed, if no decimal holds it. */
struct written_number {
    wide_int digits;
    int scale;
    bool is_known;
};

/* `exponent` is from 0 to DECIMAL_MAX_DIGITS. */
wide_uint power_of_ten(int exponent);

/* Reads the likes of -12.50 and 1e-3, and keeps the zeros at the end. */
struct written_number written_parse(const char *text);
/* The number of at most 15 digits, if there is one, whose nearest double is `real`. */
struct written_number written_of_real(double real);
/* `op` is OP_ADD, OP_SUB or OP_MUL. */
struct written_number written_apply(enum op op, struct written_number a, struct written_number b);
/* Unknown if that would change it. */
struct written_number written_rescale(struct written_number number, int scale);
/* The narrowest decimal type that holds a known one. */
struct dtype written_dtype(struct written_number number);

static inline wide_uint wide_abs(wide_int value)
{
    return value < 0 ? -(wide_uint)value : (wide_uint)value;
}
