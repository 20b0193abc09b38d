/* The routines that read and write bools, and integers of up to 128 bits with a fixed number of
 * decimals. */
#ifndef TEXT_INTEGER_H
#define TEXT_INTEGER_H

#include "kernels/text/numeral.h"
#include "kernels/text/point.h"
#include "kernels/text/wide.h"

INLINE void run_parse_bool(struct text_point *p)
{
    struct cursor cursor = {p->texts[0], 0};
    const bool is_true = take_letters(&cursor, LETTERS_5('t', 'r', 'u', 'e', 0)) ||
                         take_letters(&cursor, LETTERS_3('y', 'e', 's')) ||
                         take_letters(&cursor, 't') || take_letters(&cursor, 'y') ||
                         take(&cursor, '1');
    const bool is_known = is_true || take_letters(&cursor, LETTERS_5('f', 'a', 'l', 's', 'e')) ||
                          take_letters(&cursor, LETTERS_3('n', 'o', 0)) ||
                          take_letters(&cursor, 'f') || take_letters(&cursor, 'n') ||
                          take(&cursor, '0');
    p->results[0] = is_known && is_at_end(&cursor);
    p->results[1] = is_true;
}

/* False once it has passed 10^38, which no type reaches. */
INLINE bool append_digit(struct wide *value, uint base, uint digit)
{
    if (value->high > (base == 10 ? 0x0800000000000000UL : 0))
        return false;
    *value = wide_multiply_add(*value, base, digit);
    return true;
}

INLINE int digit_value(int byte)
{
    const int letter = (byte | 0x20) - 'a';
    return is_digit(byte) ? byte - '0' : letter >= 0 && letter < 6 ? 10 + letter : 16;
}

INLINE bool take_in_base(struct cursor *cursor, int base, struct wide *value)
{
    bool wants_digit = true;
    while (digit_value(next_byte(cursor)) < base) {
        if (!append_digit(value, (uint)base, (uint)digit_value(cursor->text.bytes[cursor->at++])))
            return false;
        wants_digit = take(cursor, '_');
    }
    return !wants_digit;
}

/* Times 10^scale, with halves rounded up. */
INLINE bool take_scaled(struct cursor *cursor, int scale, struct wide *value)
{
    struct numeral numeral;
    if (!take_numeral(cursor, &numeral))
        return false;
    const long n_digits = is_at_end(&numeral.digits) ? -1 : numeral.exponent + scale;
    for (long i = 0; i < n_digits; i++)
        if (!append_digit(value, 10, numeral_digit(&numeral)))
            return false;
    *value = wide_multiply_add(*value, 1, n_digits >= 0 && numeral_digit(&numeral) >= 5);
    return true;
}

INLINE void run_parse_integer(struct text_point *p)
{
    struct cursor cursor = {p->texts[0], 0};
    struct wide value = {0, 0};
    take_spaces(&cursor);
    int base = 10;
    if (p->mode == TEXT_WHOLE && next_byte(&cursor) == '0') {
        cursor.at++;
        base = take_letters(&cursor, 'x') ? 16 : take_letters(&cursor, 'b') ? 2 : 10;
        cursor.at -= base == 10;
    }
    const bool is_negative = base == 10 && take_sign(&cursor);
    const bool is_number = base == 10 ? take_scaled(&cursor, int_max(p->mode, 0), &value)
                                      : take_in_base(&cursor, base, &value);
    take_spaces(&cursor);
    const struct wide limit = wide_at(p->table, is_negative);
    p->results[0] = is_number && is_at_end(&cursor) && !wide_less(limit, value);
    value = is_negative ? wide_negate(value) : value;
    p->results[1] = (long)value.low;
    p->results[2] = (long)value.high;
}

INLINE void run_format_integer(struct text_point *p)
{
    struct wide value = {(ulong)p->numbers[0], (ulong)p->numbers[1]};
    const int scale = int_max(p->mode, 0);
    if (p->numbers[1] < 0) {
        sink_byte(&p->out, '-');
        value = wide_negate(value);
    }
    int n_digits = 0;
    struct wide rest = value;
    for (; rest.high; n_digits++)
        wide_divide(&rest, 10);
    n_digits = int_max(n_digits + count_digits(rest.low), scale + (int)p->numbers[2]);
    p->out.length += n_digits + (scale > 0);
    if (!p->out.bytes)
        return;
    long at = p->out.length;
    for (int i = 1; i <= n_digits; i++) {
        p->out.bytes[--at] = (uchar)('0' + wide_divide(&value, 10));
        if (i == scale)
            p->out.bytes[--at] = '.';
    }
}

#endif
