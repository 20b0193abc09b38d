/* Arrow's decimals as correctly rounded doubles. */
#pragma once

#include "gpuc.h"

/* `bytes` is a little-endian signed integer of 4 to 32 bytes, in units of 10^-scale. */
double arrow_decimal_value(const void *bytes, int width_bytes, int64_t scale);
/* The same integer in 128 bits. False if it does not fit. */
bool arrow_decimal_resize(const void *bytes, int width_bytes, gpuc_decimal *decimal);
