/* A number as it is written in decimal, such as -1_000.25e-3, of any length. */
#ifndef TEXT_NUMERAL_H
#define TEXT_NUMERAL_H

#include "kernels/text/cursor.h"

/* Its magnitude is 0.DIGITS times 10 to the `exponent`. */
struct numeral {
    /* From the first that is not 0 to the last that is not; none for zero. `.` and `_` may be
     * among them. */
    struct cursor digits;
    long exponent;
};

/* A digit, and an underscore after it if another digit follows. -1 if there is none. */
INLINE int take_digit(struct cursor *cursor)
{
    const int byte = next_byte(cursor);
    if (!is_digit(byte))
        return -1;
    cursor->at++;
    if (take(cursor, '_') && !is_digit(next_byte(cursor)))
        cursor->at--;
    return byte - '0';
}

INLINE bool take_exponent(struct cursor *cursor, long *exponent)
{
    if (!take_letters(cursor, 'e'))
        return true;
    const bool is_negative = take_sign(cursor), has_digits = is_digit(next_byte(cursor));
    long value = 0;
    for (int digit = take_digit(cursor); digit >= 0; digit = take_digit(cursor))
        value = long_clamp(value * 10 + digit, 0, 1L << 40);
    *exponent += is_negative ? -value : value;
    return has_digits;
}

/* After its sign. */
INLINE bool take_numeral(struct cursor *cursor, struct numeral *numeral)
{
    struct range significant = {0, 0};
    long exponent = 0;
    bool has_digits = false;
    for (int in_fraction = 0; in_fraction < 2 && (!in_fraction || take(cursor, '.'));
         in_fraction++) {
        while (is_digit(next_byte(cursor))) {
            const int at = cursor->at;
            if (take_digit(cursor) > 0)
                significant = (struct range){significant.to ? significant.from : at, at + 1};
            exponent += in_fraction ? -(significant.to == 0) : significant.to > 0;
            has_digits = true;
        }
    }
    *numeral =
        (struct numeral){{str_part(cursor->text, significant.from, significant.to), 0}, exponent};
    return has_digits && take_exponent(cursor, &numeral->exponent);
}

/* Takes the first of its digits. After the last come zeros. */
INLINE uint numeral_digit(struct numeral *numeral)
{
    if (is_at_end(&numeral->digits))
        return 0;
    numeral->digits.at += !is_digit(next_byte(&numeral->digits));
    return (uint)(numeral->digits.text.bytes[numeral->digits.at++] - '0');
}

#endif
