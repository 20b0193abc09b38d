#include "decimal.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    N_LIMBS = 4,
    MAX_DIGITS = 78, /* the decimal digits of 2^256 */
    MAX_EXACT_POWER = 22,
    EXACT_BITS = 53,
};

/* These two give whether the number is negative. */
static bool read_limbs(uint64_t limbs[N_LIMBS], const void *bytes, int width_bytes)
{
    bool is_negative = ((const int8_t *)bytes)[width_bytes - 1] < 0;
    memset(limbs, is_negative ? 0xFF : 0, N_LIMBS * sizeof(*limbs));
    memcpy(limbs, bytes, (size_t)width_bytes);
    return is_negative;
}

static bool read_magnitude(uint64_t limbs[N_LIMBS], const void *bytes, int width_bytes)
{
    bool is_negative = read_limbs(limbs, bytes, width_bytes);
    bool carry = true;
    for (int i = 0; is_negative && i < N_LIMBS; i++)
        carry = __builtin_add_overflow(~limbs[i], carry, &limbs[i]);
    return is_negative;
}

static char take_last_digit(uint64_t limbs[N_LIMBS])
{
    unsigned __int128 rest = 0;
    for (int i = N_LIMBS - 1; i >= 0; i--) {
        rest = rest << 64 | limbs[i];
        limbs[i] = (uint64_t)(rest / 10);
        rest %= 10;
    }
    return (char)('0' + rest);
}

/* strtod rounds correctly, and text with no decimal point reads the same in every locale. */
static double through_text(uint64_t limbs[N_LIMBS], int64_t scale)
{
    char text[MAX_DIGITS + sizeof("e-9223372036854775808")];
    char *first = text + MAX_DIGITS;
    snprintf(first, sizeof(text) - MAX_DIGITS, "e%" PRId64, -scale);
    do
        *--first = take_last_digit(limbs);
    while (limbs[0] | limbs[1] | limbs[2] | limbs[3]);
    return strtod(first, NULL);
}

double arrow_decimal_value(const void *bytes, int width_bytes, int64_t scale)
{
    uint64_t limbs[N_LIMBS];
    double sign = read_magnitude(limbs, bytes, width_bytes) ? -1 : 1;
    if (limbs[0] >> EXACT_BITS | limbs[1] | limbs[2] | limbs[3] || scale < 0 ||
        scale > MAX_EXACT_POWER)
        return sign * through_text(limbs, scale);
    /* Both operands are exact, so the one rounding is the right one. */
    double power = 1;
    for (int64_t i = 0; i < scale; i++)
        power *= 10;
    return sign * (double)limbs[0] / power;
}

bool arrow_decimal_resize(const void *bytes, int width_bytes, gpuc_decimal *decimal)
{
    uint64_t limbs[N_LIMBS];
    read_limbs(limbs, bytes, width_bytes);
    *decimal = (gpuc_decimal){limbs[0], (int64_t)limbs[1]};
    uint64_t sign = (uint64_t)(decimal->high >> 63);
    return limbs[2] == sign && limbs[3] == sign;
}
