/* Casts between decimals and numbers. */
#pragma once

#include "tensor/decimal/decimal.h"

/* One of the two dtypes is a decimal, and the other is too or is plain. Digits after the point
 * that are lost fail a `safe` cast; otherwise a decimal rounds a half away from zero, and an
 * integer truncates. A cast to a float rounds and never fails, and overflow always does. */
struct tensor decimal_cast(struct graph *g, struct tensor x, struct dtype dtype, bool safe);
/* digits / 10^scale as the nearest f64. */
struct node *digits_to_real(struct graph *g, struct digits digits, int scale);
