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

/* The part of number_to_double that needs a 128-bit power of ten. */
bool number_scale_wide(uint64_t digits, int exponent, double *value);

/* The double nearest to digits * 10^exponent. Gives false for the few that need strtod. */
static inline bool number_to_double(uint64_t digits, int exponent, double *value)
{
    static const double exact[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                   1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                   1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    /* Up to 2^53 one rounding of two exact doubles would do. But doubles that are written in full
     * lie on both sides of 2^53, and a branch there would be mispredicted. */
    if (digits >> 40 != 0 || exponent < -22 || exponent > 22) {
        if (number_scale_wide(digits, exponent, value))
            return true;
        if (digits >> 53 != 0 || exponent < -22 || exponent > 22)
            return false;
    }
    double whole = (double)(int64_t)digits;
    *value = exponent < 0 ? whole / exact[-exponent] : whole * exact[exponent];
    return true;
}

/* The bits of the nearest f16, bf16, f32 or f64. */
uint64_t float_bits(gpuc_type type, double value);
