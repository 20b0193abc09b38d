#include "tensor/decimal/written.h"

#include <ctype.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/util.h"

static const struct written_number UNKNOWN;

wide_uint power_of_ten(int exponent)
{
    wide_uint power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

static struct written_number number_of(wide_int digits, int scale)
{
    if (wide_abs(digits) >= power_of_ten(DECIMAL_MAX_DIGITS) || scale > DECIMAL_MAX_DIGITS)
        return UNKNOWN;
    return (struct written_number){digits, scale, true};
}

static struct written_number product_of(wide_int a, wide_int b, int scale)
{
    wide_uint size;
    if (__builtin_mul_overflow(wide_abs(a), wide_abs(b), &size) || size >> 127)
        return UNKNOWN;
    return number_of((a < 0) != (b < 0) ? -(wide_int)size : (wide_int)size, scale);
}

static bool take_exponent(const char *text, long *exponent)
{
    if (tolower((unsigned char)*text) != 'e')
        return !*text;
    char *end;
    *exponent = strtol(text + 1, &end, 10);
    return isdigit((unsigned char)end[-1]) && !*end && *exponent >= -DBL_MAX_10_EXP &&
           *exponent <= DBL_MAX_10_EXP;
}

struct written_number written_parse(const char *text)
{
    const wide_int too_long = (wide_int)power_of_ten(DECIMAL_MAX_DIGITS - 1);
    int sign = *text == '-' ? -1 : 1;
    text += *text == '-' || *text == '+';
    wide_int digits = 0;
    long scale = 0, exponent = 0;
    bool has_point = false, has_digit = false;
    for (; isdigit((unsigned char)*text) || (*text == '.' && !has_point); text++) {
        if (*text == '.') {
            has_point = true;
            continue;
        }
        if (digits >= too_long)
            return UNKNOWN;
        digits = 10 * digits + (*text - '0');
        scale += has_point;
        has_digit = true;
    }
    if (!has_digit || !take_exponent(text, &exponent) ||
        labs(scale - exponent) > DECIMAL_MAX_DIGITS)
        return UNKNOWN;
    scale -= exponent;
    return product_of(sign * digits, (wide_int)power_of_ten((int)-scale), (int)MAX(scale, 0));
}

struct written_number written_of_real(double real)
{
    char text[32];
    snprintf(text, sizeof(text), "%.*g", DBL_DIG, real);
    return strtod(text, NULL) == real ? written_parse(text) : UNKNOWN;
}

struct written_number written_rescale(struct written_number number, int scale)
{
    wide_int unit = (wide_int)power_of_ten(abs(scale - number.scale));
    if (!number.is_known || (scale < number.scale && number.digits % unit))
        return UNKNOWN;
    return scale < number.scale ? number_of(number.digits / unit, scale)
                                : product_of(number.digits, unit, scale);
}

struct written_number written_apply(enum op op, struct written_number a, struct written_number b)
{
    if (op != OP_MUL) {
        a = written_rescale(a, MAX(a.scale, b.scale));
        b = written_rescale(b, a.scale);
    }
    if (!a.is_known || !b.is_known)
        return UNKNOWN;
    if (op == OP_MUL)
        return product_of(a.digits, b.digits, a.scale + b.scale);
    wide_int sum;
    if (__builtin_add_overflow(a.digits, op == OP_SUB ? -b.digits : b.digits, &sum))
        return UNKNOWN;
    return number_of(sum, a.scale);
}

struct dtype written_dtype(struct written_number number)
{
    int precision = 1;
    for (wide_uint limit = 10; wide_abs(number.digits) >= limit; limit *= 10)
        precision++;
    return dtype_decimal(MAX(precision, number.scale), number.scale);
}
