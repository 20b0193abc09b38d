/* Writes the fewest digits that read back as the same float, and of those the nearest, by
 * Giulietti's method ("The Schubfach way to render doubles"). */
#ifndef TEXT_FLOAT_WRITE_H
#define TEXT_FLOAT_WRITE_H

#include "kernels/text/cursor.h"
#include "kernels/text/float_bits.h"
#include "kernels/text/point.h"

/* digits * 10^exponent */
struct decimal_float {
    ulong digits;
    int exponent;
};

/* value * power / 2^128, rounded to odd. */
INLINE ulong scale_to_odd(ulong value, struct wide power)
{
    const struct wide upper = wide_product(power.high, value);
    const ulong middle = upper.low + wide_product(power.low, value).high;
    return (upper.high + (middle < upper.low)) | (middle > 1);
}

/* Of a finite float above 0. Scaled values count quarters of the last digit. */
INLINE struct decimal_float shortest_decimal(ulong bits, struct float_layout format,
                                             GLOBAL const int *powers)
{
    const int field = (int)(bits >> format.fraction_bits);
    const ulong one = 1UL << format.fraction_bits, fraction = bits & (one - 1);
    const ulong significand = field ? one | fraction : fraction;
    const int binary = format.least_exponent + int_max(field - 1, 0);
    const bool is_lopsided = fraction == 0 && field > 1; /* the float below is nearer */
    const int exponent = (binary * 1262611 - (is_lopsided ? 524031 : 0)) >> 22;
    const int shift = binary + power_log2(-exponent) + 1;
    const struct wide power = power_bits(powers, -exponent);
    const ulong value = scale_to_odd(4 * significand << shift, power);
    const ulong is_open = significand % 2;
    const ulong least = scale_to_odd((4 * significand - 2 + is_lopsided) << shift, power) + is_open;
    const ulong most = scale_to_odd((4 * significand + 2) << shift, power) - is_open;

    const ulong tens = value / 40, units = value / 4;
    if (tens > 0 && (least <= 40 * tens) != (40 * tens + 40 <= most))
        return (struct decimal_float){tens + (least > 40 * tens), exponent + 1};
    if ((least <= 4 * units) != (4 * units + 4 <= most))
        return (struct decimal_float){units + (least > 4 * units), exponent};
    return (struct decimal_float){units + (value % 4 + units % 2 > 2), exponent};
}

/* With `n_decimals` of the digits after a point, and at least one. */
INLINE void sink_with_point(struct sink *sink, ulong digits, int n_decimals)
{
    const ulong unit = power_of_ten(int_min(n_decimals, 19));
    sink_digits(sink, digits / unit, 1);
    sink_byte(sink, '.');
    sink_digits(sink, digits % unit, n_decimals);
}

/* As Python's repr: with an exponent from 1e+16 up and below 0.0001. */
INLINE void sink_decimal_float(struct sink *sink, struct decimal_float x)
{
    for (; x.digits > 0 && x.digits % 10 == 0; x.digits /= 10)
        x.exponent++;
    const int n_digits = count_digits(x.digits), leading = x.exponent + n_digits - 1;
    if (leading >= -4 && leading < 16) {
        sink_with_point(sink, x.digits * power_of_ten(x.exponent), int_max(-x.exponent, 0));
        return;
    }
    if (n_digits > 1)
        sink_with_point(sink, x.digits, n_digits - 1);
    else
        sink_digits(sink, x.digits, 1);
    sink_letters(sink, LETTERS_3('e', leading < 0 ? '-' : '+', 0));
    sink_digits(sink, (ulong)int_max(leading, -leading), 2);
}

INLINE void run_format_float(struct text_point *p)
{
    const struct float_layout format = float_layout_of(p->mode);
    const ulong bits = (ulong)p->numbers[0] & (format.sign - 1);
    if ((ulong)p->numbers[0] & format.sign && bits <= format.infinity)
        sink_byte(&p->out, '-');
    if (bits >= format.infinity)
        sink_letters(&p->out,
                     bits == format.infinity ? LETTERS_3('i', 'n', 'f') : LETTERS_3('n', 'a', 'n'));
    else
        sink_decimal_float(&p->out, bits ? shortest_decimal(bits, format, p->table)
                                         : (struct decimal_float){0, 0});
}

#endif
