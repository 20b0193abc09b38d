/* Numbers as people write them, read exactly: with either decimal mark, thousands set apart, an
 * exponent or a typographic minus. What would lose digits, such as 007, is not a number. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "formats/csv/cell.h"
#include "formats/element.h"
#include "formats/failure.h"
#include "formats/number_text.h"

enum {
    MAX_EXPONENT = 99999,
    MAX_NUMBER_BYTES = 1100 /* the smallest double, written out in full, has 1076 */
};

struct number {
    const char *at;
    const char *end;
    bool negative;
    uint64_t digits;
    bool overflowed; /* `digits` lacks some */
    int exponent;
    bool is_whole; /* written with no decimal mark or exponent */
    enum fit fit;
};

static bool take(struct number *number, const char *text, size_t size)
{
    bool found = (size_t)(number->end - number->at) >= size && memcmp(number->at, text, size) == 0;
    number->at += found ? size : 0;
    return found;
}

#define TAKE(number, literal) take(number, literal, sizeof(literal) - 1)

static bool take_sign(struct number *number)
{
    return !TAKE(number, "+") && (TAKE(number, "-") || TAKE(number, "\u2212"));
}

static int take_digits(struct number *number)
{
    const char *at = number->at;
    uint64_t digits = number->digits;
    bool overflowed = false;
    for (; at < number->end && *at >= '0' && *at <= '9'; at++) {
        overflowed |= __builtin_mul_overflow(digits, 10, &digits);
        overflowed |= __builtin_add_overflow(digits, *at - '0', &digits);
    }
    int count = (int)(at - number->at);
    number->at = at;
    number->digits = digits;
    number->overflowed |= overflowed;
    return count;
}

static bool take_exponent(struct number *number)
{
    struct number power = {.at = number->at, .end = number->end};
    bool negative = take_sign(&power);
    if (take_digits(&power) == 0)
        return false;
    int size = power.overflowed ? MAX_EXPONENT : (int)MIN(power.digits, MAX_EXPONENT);
    number->exponent += negative ? -size : size;
    number->at = power.at;
    number->is_whole = false;
    return true;
}

/* Gives how many groups `mark` set apart, or -1 if one is not of three digits. */
static int take_thousands(struct number *number, char mark)
{
    for (int n_marks = 0;;) {
        if (take(number, &mark, 1))
            n_marks++;
        else if (!TAKE(number, "'") && !TAKE(number, "\u00A0") && !TAKE(number, "\u202F"))
            return n_marks;
        if (take_digits(number) != 3)
            return -1;
    }
}

static bool scan(struct number *number, struct cell_format format)
{
    char decimal_mark = format.style == STYLE_COMMA ? ',' : '.';
    const char *first = number->at;
    int n_whole = take_digits(number);
    if (n_whole > 1 && *first == '0' && !format.forced)
        return false;
    bool may_group = n_whole >= 1 && n_whole <= 3 && *first != '0' && number->at < number->end;
    int n_groups = may_group ? take_thousands(number, decimal_mark == ',' ? '.' : ',') : 0;
    number->is_whole = !take(number, &decimal_mark, 1);
    int n_fraction = number->is_whole ? 0 : take_digits(number);
    number->exponent = -n_fraction;
    if (n_groups > 0 || !number->is_whole) {
        bool is_like_1_234 =
            may_group && number->end - first == n_whole + 4 && (n_groups == 1 || n_fraction == 3);
        number->fit = is_like_1_234 ? FIT_AMBIGUOUS : FIT_PROVEN;
    }
    if ((TAKE(number, "e") || TAKE(number, "E")) && !take_exponent(number))
        return false;
    return n_groups >= 0 && n_whole + n_fraction > 0 && number->at == number->end;
}

static bool to_integer(struct number number, struct cell_format format, uint64_t *bits)
{
    if (number.overflowed || (!number.is_whole && !format.forced))
        return false;
    for (; number.exponent < 0 && number.digits % 10 == 0; number.exponent++)
        number.digits /= 10;
    for (; number.exponent > 0 && number.digits <= UINT64_MAX / 10; number.exponent--)
        number.digits *= 10;
    uint64_t largest = UINT64_MAX >> (64 - 8 * gpuc_type_size(format.type));
    if (type_is_signed(format.type))
        largest = largest / 2 + number.negative;
    else if (number.negative)
        largest = 0;
    *bits = number.negative ? -number.digits : number.digits;
    return number.exponent == 0 && number.digits <= largest;
}

/* The C library is exact for any digits. The exponent stands for the mark, so no locale matters. */
static double convert_slowly(struct span text, int exponent, gpuc_type type)
{
    char plain[MAX_NUMBER_BYTES + NUMBER_TEXT_BYTES];
    char *end = plain;
    for (size_t i = 0; i < text.size && text.bytes[i] != 'e' && text.bytes[i] != 'E'; i++)
        if (text.bytes[i] >= '0' && text.bytes[i] <= '9')
            *end++ = text.bytes[i];
    *end++ = 'e';
    *number_write_signed(end, exponent) = '\0';
    return type == GPUC_F32 ? strtof(plain, NULL) : strtod(plain, NULL);
}

static uint64_t signed_bits(gpuc_type type, double magnitude, bool negative)
{
    double value = negative ? -magnitude : magnitude;
    return type == GPUC_F64 ? element_load(&value, sizeof(value), 0) : float_bits(type, value);
}

/* Such a double may be halfway between two f32s where the decimal was not. */
static bool may_round_twice(double value)
{
    return (element_load(&value, sizeof(value), 0) & 0x1FFFFFFF) == 0x10000000;
}

static bool to_float(struct span text, const struct number *number, struct cell_format format,
                     uint64_t *bits)
{
    if (number->is_whole && !format.forced &&
        (number->overflowed || number->digits > UINT64_C(1) << 53))
        return false; /* a long identifier, whose last digits a float would lose */
    double value;
    if (number->overflowed || !number_to_double(number->digits, number->exponent, &value) ||
        (format.type == GPUC_F32 && may_round_twice(value)))
        value = convert_slowly(text, number->exponent, format.type);
    *bits = signed_bits(format.type, value, number->negative);
    return !isinf(value) || format.forced; /* 12e3456 is a hash */
}

static enum fit parse_special(const struct number *number, gpuc_type type, uint64_t *bits)
{
    static const char *const words[] = {"nan", "inf", "infinity"};
    size_t size = (size_t)(number->end - number->at);
    for (size_t i = 0; i < ARRAY_LEN(words) && type_is_float(type); i++)
        if (size == strlen(words[i]) && strncasecmp(number->at, words[i], size) == 0) {
            *bits = signed_bits(type, i == 0 ? NAN : INFINITY, i > 0 && number->negative);
            return FIT_PLAIN;
        }
    return FIT_NONE;
}

enum fit cell_parse_number(struct span text, struct cell_format format, uint64_t *bits)
{
    struct number number = {.at = text.bytes, .end = text.bytes + text.size, .fit = FIT_PLAIN};
    number.negative = take_sign(&number);
    if (number.at == number.end || text.size > MAX_NUMBER_BYTES)
        return FIT_NONE;
    if (*number.at > '9')
        return parse_special(&number, format.type, bits);
    bool fits =
        scan(&number, format) && (type_is_float(format.type) ? to_float(text, &number, format, bits)
                                                             : to_integer(number, format, bits));
    return fits ? number.fit : FIT_NONE;
}
