/* The bits of a scalar, and rounding to each float type, without help from the compiler's own
 * half types. Any thread may call these. */
#pragma once

#include "ops/op.h"

/* The element's bytes as a little-endian number. A float is first rounded to `type`. NaNs keep
 * their sign and payload in both directions. */
uint64_t scalar_to_bits(enum type type, union scalar value);
/* Ignores the bits past the type's width, so it also wraps an integer. */
union scalar scalar_from_bits(enum type type, uint64_t bits);

/* The nearest value of the float `type`, ties going to even. */
double scalar_round(enum type type, double value);

/* The ends of a plain type's range; infinities for a float. */
union scalar scalar_lowest(enum type type);
union scalar scalar_highest(enum type type);

/* As OP_CAST. */
union scalar scalar_cast(enum type to, enum type from, union scalar value);
