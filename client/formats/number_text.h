/* Exact and fast conversion between binary floats and decimal digits, whatever the locale. */
#pragma once

#include <gpuc.h>

enum {
    NUMBER_TEXT_BYTES = 32
};

/* These write no NUL, and give the end of what they wrote. */
char *number_write_unsigned(char *out, uint64_t value);
char *number_write_signed(char *out, int64_t value);
/* The fewest digits that read back as the same `type`, laid out as Python's repr lays them out:
 * 1.0, 0.0001, 1e-05, 1e+16, nan, -inf. */
char *number_write_float(char *out, gpuc_type type, uint64_t bits);

/* The double nearest to digits * 10^exponent. Gives false for the few that need strtod. */
bool number_to_double(uint64_t digits, int exponent, double *value);
/* The bits of the nearest f16, bf16, f32 or f64. */
uint64_t float_bits(gpuc_type type, double value);
