/* Both directions multiply by the leading 128 bits of a power of ten. Reading is the Eisel-Lemire
 * method. Writing is Giulietti's Schubfach method, which needs only a significand and an exponent
 * and so serves f16, bf16, f32 and f64 alike; printf has no shortest form, and a search over its
 * precisions costs several conversions for each number. */
#include "formats/number_text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef unsigned __int128 uint128;

enum {
    MIN_POWER = -330,
    MAX_POWER = 330,
    N_LIMBS = 16 /* of 64 bits: 5^330 has 767, which leaves a quotient more than 128 */
};

struct float_widths {
    int fraction_bits;
    int exponent_bits;
};

struct scaled_digits {
    uint64_t digits;
    int exponent;
};

static struct float_widths float_widths_of(gpuc_type type)
{
    static const struct float_widths by_type[] = {
        [GPUC_F16] = {10, 5}, [GPUC_BF16] = {7, 8}, [GPUC_F32] = {23, 8}, [GPUC_F64] = {52, 11}};
    return by_type[type];
}

static void limbs_multiply_by_5(uint64_t *limbs)
{
    uint128 carry = 0;
    for (int i = 0; i < N_LIMBS; i++, carry >>= 64) {
        carry += (uint128)limbs[i] * 5;
        limbs[i] = (uint64_t)carry;
    }
}

static void limbs_divide_by_5(uint64_t *limbs)
{
    uint128 rest = 0;
    for (int i = N_LIMBS - 1; i >= 0; i--, rest %= 5) {
        rest = rest << 64 | limbs[i];
        limbs[i] = (uint64_t)(rest / 5);
    }
}

/* The leading 128 bits of 10^power, rounded up. They are also those of 5^power. */
__attribute__((cold, noinline)) static uint128 compute_power(int power)
{
    uint64_t limbs[N_LIMBS] = {0};
    limbs[power < 0 ? N_LIMBS - 1 : 2] = 1;
    for (int i = 0; i < abs(power); i++)
        (power < 0 ? limbs_divide_by_5 : limbs_multiply_by_5)(limbs);
    int top = N_LIMBS - 1;
    while (top > 2 && limbs[top] == 0)
        top--;
    int shift = __builtin_clzll(limbs[top]);
    uint128 leading = ((uint128)limbs[top] << 64 | limbs[top - 1]) << shift;
    leading |= (uint128)limbs[top - 2] << shift >> 64;
    bool exact = power >= 0 && power <= 55; /* 5^55 < 2^128 < 5^56 */
    return leading + !exact;
}

/* A file uses a handful of powers, so each thread works one out when it first needs it. */
static inline uint128 power_of_ten(int power)
{
    static _Thread_local uint128 powers[MAX_POWER - MIN_POWER + 1];
    uint128 *entry = &powers[power - MIN_POWER];
    if (*entry == 0)
        *entry = compute_power(power);
    return *entry;
}

static int floor_log2_of_power(int power)
{
    return (power * 1741647) >> 19;
}

/* The top 64 bits of the product, made odd if anything was dropped. */
static uint64_t scale_to_odd(uint128 power, uint64_t value)
{
    uint128 product = (power >> 64) * value + ((uint128)(uint64_t)power * value >> 64);
    return (uint64_t)(product >> 64) | ((uint64_t)product > 1);
}

/* The shortest decimal that rounds to significand * 2^exponent, and of those the nearest. At a
 * power of two the float below is half as far away as the one above: `asymmetric`. */
static struct scaled_digits shortest(uint64_t significand, int exponent, bool asymmetric)
{
    int power = (exponent * 1262611 - (asymmetric ? 524031 : 0)) >> 22;
    int shift = exponent + floor_log2_of_power(-power) + 1;
    uint128 scale = power_of_ten(-power);
    bool odd = significand & 1; /* a tie would round away, so the bounds are excluded */
    uint64_t low = scale_to_odd(scale, (4 * significand - 2 + asymmetric) << shift) + odd;
    uint64_t high = scale_to_odd(scale, (4 * significand + 2) << shift) - odd;
    uint64_t quarters = scale_to_odd(scale, 4 * significand << shift);
    uint64_t digits = quarters / 4;
    uint64_t tens = digits / 10;
    bool down_fits = low <= 40 * tens;
    bool up_fits = 40 * tens + 40 <= high;
    if (tens > 0 && down_fits != up_fits)
        return (struct scaled_digits){tens + up_fits, power + 1};
    down_fits = low <= 4 * digits;
    up_fits = 4 * digits + 4 <= high;
    bool up_is_nearer = quarters % 4 > 2 || (quarters % 4 == 2 && digits % 2 == 1);
    return (struct scaled_digits){digits + (down_fits != up_fits ? up_fits : up_is_nearer), power};
}

char *number_write_unsigned(char *out, uint64_t value)
{
    char digits[20];
    char *first = digits + sizeof(digits);
    do {
        *--first = (char)('0' + value % 10);
        value /= 10;
    } while (value > 0);
    return mempcpy(out, first, (size_t)(digits + sizeof(digits) - first));
}

char *number_write_signed(char *out, int64_t value)
{
    if (value < 0)
        *out++ = '-';
    return number_write_unsigned(out, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

static char *write_scientific(char *out, const char *digits, int count, int exponent)
{
    *out++ = digits[0];
    if (count > 1) {
        *out++ = '.';
        out = mempcpy(out, digits + 1, (size_t)count - 1);
    }
    *out++ = 'e';
    *out++ = exponent < 0 ? '-' : '+';
    if (abs(exponent) < 10)
        *out++ = '0';
    return number_write_signed(out, abs(exponent));
}

static char *write_scaled(char *out, struct scaled_digits number)
{
    char digits[20];
    int count = (int)(number_write_unsigned(digits, number.digits) - digits);
    int point = count + number.exponent;
    while (count > 1 && digits[count - 1] == '0')
        count--;
    if (point < -3 || point > 16)
        return write_scientific(out, digits, count, point - 1);
    for (int i = MIN(0, point - 1); i < MAX(count, point + 1); i++) {
        if (i == point)
            *out++ = '.';
        *out++ = (char)(i >= 0 && i < count ? digits[i] : '0');
    }
    return out;
}

char *number_write_float(char *out, gpuc_type type, uint64_t bits)
{
    struct float_widths widths = float_widths_of(type);
    uint64_t one = UINT64_C(1) << widths.fraction_bits;
    uint64_t fraction = bits & (one - 1);
    int all_ones = (1 << widths.exponent_bits) - 1;
    int biased = (int)(bits >> widths.fraction_bits) & all_ones;
    if (biased == all_ones && fraction != 0)
        return mempcpy(out, "nan", 3);
    if (bits >> (widths.fraction_bits + widths.exponent_bits) & 1)
        *out++ = '-';
    if (biased == all_ones || (biased == 0 && fraction == 0))
        return mempcpy(out, biased ? "inf" : "0.0", 3);
    int exponent = MAX(biased, 1) - all_ones / 2 - widths.fraction_bits;
    bool asymmetric = fraction == 0 && biased > 1;
    return write_scaled(out, shortest(biased ? one | fraction : fraction, exponent, asymmetric));
}

/* The top 64 bits of the product are off by a few units at most, which matters only when the 11
 * that a double drops are close to half. */
bool number_scale_wide(uint64_t digits, int exponent, double *value)
{
    if (digits == 0 || exponent < -300 || exponent > 280)
        return false;
    int shift = __builtin_clzll(digits);
    uint64_t top = (uint64_t)((power_of_ten(exponent) >> 64) * (digits << shift) >> 64);
    int spare = top >> 63 ? 0 : 1;
    top <<= spare;
    if (abs((int)(top & 0x7FF) - 0x400) <= 4)
        return false;
    int binary_exponent = floor_log2_of_power(exponent) + 64 - shift - spare;
    uint64_t bits = ((uint64_t)(binary_exponent + 1022) << 52) + (top >> 11) + (top >> 10 & 1);
    memcpy(value, &bits, sizeof(bits));
    return true;
}

uint64_t float_bits(gpuc_type type, double value)
{
    struct float_widths widths = float_widths_of(type);
    int bias = (1 << widths.exponent_bits) / 2 - 1;
    uint64_t infinity = (uint64_t)(2 * bias + 1) << widths.fraction_bits;
    uint64_t sign = (uint64_t)(signbit(value) != 0)
                    << (widths.fraction_bits + widths.exponent_bits);
    if (isnan(value))
        return infinity | (UINT64_C(1) << widths.fraction_bits) / 2;
    if (isinf(value) || value == 0)
        return sign | (value == 0 ? 0 : infinity);
    int exponent = MAX(ilogb(value), 1 - bias);
    /* The significand's leading one, or a carry out of it, adds itself to the exponent. */
    uint64_t significand = (uint64_t)rint(ldexp(fabs(value), widths.fraction_bits - exponent));
    uint64_t bits = ((uint64_t)(exponent + bias - 1) << widths.fraction_bits) + significand;
    return sign | MIN(bits, infinity);
}
