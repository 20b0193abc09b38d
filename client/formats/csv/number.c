/* One parser reads every number, eight digits at a time, and leaves to the C library only the few
 * that it cannot round. It takes the plain form, such as -1234.5e6; a number with a plus, a
 * typographic minus or marks for thousands is first rewritten in that form. */
#include "formats/csv/number.h"

#include <endian.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "formats/element.h"
#include "formats/failure.h"
#include "formats/number_text.h"

#define EACH_BYTE UINT64_C(0x0101010101010101)
/* Has all that it calls inlined, which keeps a number in registers. */
#define ONE_FUNCTION __attribute__((noinline, flatten))
#define UNLIKELY(condition) __builtin_expect(condition, 0)

enum {
    MAX_EXACT_DIGITS = 19,  /* that always fit 64 bits */
    MAX_DOUBLE_DIGITS = 17, /* that tell any two doubles apart */
    MIN_PHONE_DIGITS = 7,
    MAX_EXPONENT = 99999,
    MAX_NUMBER_BYTES = 1100 /* the smallest double, written out in full, has 1076 */
};

/* Its value is digits * 10^exponent. */
struct plain_number {
    bool negative;
    uint64_t digits;
    bool overflowed; /* `digits` is wrong, as there may be more than 64 bits hold */
    int exponent;
    bool is_whole; /* written with no decimal mark or exponent */
    bool has_exponent;
    unsigned fit;
};

static struct byte_span drop(struct byte_span text, size_t size)
{
    return (struct byte_span){text.bytes + size, text.size - size};
}

static bool take(struct byte_span *text, const char *wanted, size_t size)
{
    bool found = text->size >= size && memcmp(text->bytes, wanted, size) == 0;
    *text = drop(*text, found ? size : 0);
    return found;
}

#define TAKE(text, literal) take(text, literal, sizeof(literal) - 1)

/* Gives whether it is a minus. */
static bool take_sign(struct byte_span *text)
{
    return !TAKE(text, "+") && (TAKE(text, "-") || TAKE(text, "\u2212"));
}

/* Eight bytes of padded text, the first in the lowest, with each digit made 0 to 9. */
static uint64_t load_word(const char *at)
{
    return le64toh(element_load(at, 8, 0)) ^ EACH_BYTE * '0';
}

/* Zero in the bytes before the first that is no digit, and not in that one. */
static uint64_t non_digits(uint64_t word)
{
    return (word | (word + EACH_BYTE * 6)) & EACH_BYTE * 0xF0;
}

/* The number of digits that start padded text. */
static size_t count_digits(struct byte_span text)
{
    size_t count = 0;
    uint64_t others;
    while (!(others = non_digits(load_word(text.bytes + count))))
        if ((count += 8) >= text.size)
            return text.size;
    return MIN(count + (unsigned)__builtin_ctzll(others) / 8, text.size);
}

/* Appends from 1 to 8 digits, or gives false if they are not all digits. */
static bool append_word(const char *at, size_t count, uint64_t *digits)
{
    static const uint64_t powers[] = {1,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    uint64_t word = load_word(at) << (64 - 8 * count);
    uint64_t pairs = (word * 10 + (word >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
    uint64_t fours = (pairs * (1 + (100 << 16)) >> 16) & UINT64_C(0x0000FFFF0000FFFF);
    *digits = *digits * powers[count] + (fours * (1 + (UINT64_C(10000) << 32)) >> 32);
    return non_digits(word) == 0;
}

/* The same for any number of digits. The value wraps if there are too many. */
static bool append_digits(const char *at, size_t count, uint64_t *digits)
{
    for (; count > 8; count -= 8, at += 8)
        if (!append_word(at, 8, digits))
            return false;
    return count == 0 || append_word(at, count, digits);
}

/* Takes the digits that start padded text, and gives their number. They usually fill it, and then
 * need no counting. */
static size_t take_digits(struct byte_span *text, bool expect_end, uint64_t *digits)
{
    size_t count = text->size;
    uint64_t appended = *digits;
    if (!expect_end || UNLIKELY(!append_digits(text->bytes, count, &appended))) {
        count = count_digits(*text);
        appended = *digits;
        append_digits(text->bytes, count, &appended);
    }
    *digits = appended;
    *text = drop(*text, count);
    return count;
}

/* The digits of a number before its exponent, less the zeros that lead them. */
static size_t count_significant(const char *first, size_t n_digits)
{
    for (; n_digits > 0 && (*first < '1' || *first > '9'); first++)
        n_digits -= *first == '0';
    return n_digits;
}

/* Reads the padded text after an e, or gives INT_MIN. */
ONE_FUNCTION static int parse_exponent(struct byte_span text)
{
    bool negative = take_sign(&text);
    uint64_t digits = 0;
    if (text.size == 0 || !append_digits(text.bytes, text.size, &digits))
        return INT_MIN;
    bool is_huge =
        text.size > MAX_EXACT_DIGITS && count_significant(text.bytes, text.size) > MAX_EXACT_DIGITS;
    int size = is_huge ? MAX_EXPONENT : (int)MIN(digits, MAX_EXPONENT);
    return negative ? -size : size;
}

/* Whether a mark for thousands may follow these digits. */
static bool is_leading_group(const char *first, size_t n_digits)
{
    return n_digits >= 1 && n_digits <= 3 && *first != '0';
}

/* The text is padded, and not empty. A minus is often random, so it decides no branch. */
static bool scan_plain(struct byte_span text, struct cell_format format,
                       struct plain_number *number)
{
    *number = (struct plain_number){
        .negative = *text.bytes == '-', .is_whole = true, .fit = FIT_EITHER_STYLE};
    text = drop(text, number->negative);
    const char *first = text.bytes;
    size_t n_digits = take_digits(&text, !type_is_float(format.type), &number->digits);
    if (UNLIKELY(*first == '0' && n_digits > 1)) {
        if (!format.forced)
            return false;
        number->fit |= FIT_DOUBT(DOUBT_ZEROS);
    }
    if (text.size > 0 && !type_is_float(format.type) && !format.forced)
        return false;
    if (text.size > 0 && *text.bytes == (format.style == STYLE_COMMA ? ',' : '.')) {
        text = drop(text, 1);
        size_t n_fraction = take_digits(&text, true, &number->digits);
        bool is_like_1_234 = n_fraction == 3 && text.size == 0 && is_leading_group(first, n_digits);
        number->fit = is_like_1_234 ? FIT_AMBIGUOUS : FIT_PROVEN;
        number->is_whole = false;
        number->exponent = -(int)n_fraction;
        n_digits += n_fraction;
    }
    if (UNLIKELY(text.size > 0)) {
        int exponent = (*text.bytes | 0x20) == 'e' ? parse_exponent(drop(text, 1)) : INT_MIN;
        if (exponent == INT_MIN)
            return false;
        if (number->is_whole && text.bytes[1] >= '0' && text.bytes[1] <= '9')
            number->fit |= FIT_DOUBT(DOUBT_EXPONENT);
        number->is_whole = false;
        number->has_exponent = true;
        number->exponent += exponent;
    }
    if (UNLIKELY(n_digits > MAX_EXACT_DIGITS))
        number->overflowed = count_significant(first, n_digits) > MAX_EXACT_DIGITS;
    return n_digits > 0;
}

/* Copies the digits before any exponent, and gives the end of the copy. */
static char *copy_digits(struct byte_span text, char *out)
{
    for (size_t i = 0; i < text.size && text.bytes[i] != 'e' && text.bytes[i] != 'E'; i++)
        if (text.bytes[i] >= '0' && text.bytes[i] <= '9')
            *out++ = text.bytes[i];
    return out;
}

__attribute__((noinline)) static bool digits_fit_u64(struct byte_span text)
{
    char digits[MAX_NUMBER_BYTES + 1];
    *copy_digits(text, digits) = '\0';
    errno = 0;
    return strtoull(digits, NULL, 10) < UINT64_MAX || errno != ERANGE;
}

static size_t element_size(gpuc_type type)
{
    return type == GPUC_I64 || type == GPUC_F64 ? 8 : gpuc_type_size(type);
}

static bool to_integer(struct byte_span text, struct plain_number number, struct cell_format format,
                       uint64_t *bits)
{
    if (number.overflowed && !digits_fit_u64(text))
        return false;
    for (; number.exponent < 0 && number.digits % 10 == 0; number.exponent++)
        number.digits /= 10;
    for (; number.exponent > 0 && number.digits <= UINT64_MAX / 10; number.exponent--)
        number.digits *= 10;
    uint64_t largest = UINT64_MAX >> (64 - 8 * element_size(format.type));
    uint64_t negative = number.negative;
    *bits = (number.digits ^ -negative) + negative;
    if (type_is_signed(format.type) && number.digits <= largest / 2)
        return number.exponent == 0;
    if (type_is_signed(format.type))
        largest = largest / 2 + negative;
    else if (negative)
        largest = 0;
    return number.exponent == 0 && number.digits <= largest;
}

__attribute__((noinline)) static bool to_decimal(struct byte_span text, struct plain_number number,
                                                 struct cell_format format, uint64_t *bits)
{
    char digits[MAX_NUMBER_BYTES];
    const char *first = digits, *end = copy_digits(text, digits);
    int n_zeros = number.exponent + format.scale;
    while (first < end && *first == '0')
        first++;
    for (; n_zeros < 0 && first < end && end[-1] == '0'; n_zeros++)
        end--;
    if (first < end && (n_zeros < 0 || end - first + n_zeros > format.precision))
        return false;
    unsigned __int128 value = 0;
    for (; first < end; first++)
        value = 10 * value + (unsigned)(*first - '0');
    for (; value && n_zeros > 0; n_zeros--)
        value *= 10;
    value = number.negative ? -value : value;
    bits[0] = (uint64_t)value;
    bits[1] = (uint64_t)(value >> 64);
    return true;
}

/* The C library is exact for any digits. The exponent stands for the mark, so no locale matters. */
__attribute__((noinline)) static double convert_with_libc(struct byte_span text, int exponent,
                                                          gpuc_type type)
{
    char plain[MAX_NUMBER_BYTES + NUMBER_TEXT_BYTES];
    char *end = copy_digits(text, plain);
    *end++ = 'e';
    *number_write_signed(end, exponent) = '\0';
    return type == GPUC_F32 ? strtof(plain, NULL) : strtod(plain, NULL);
}

static uint64_t signed_bits(gpuc_type type, double magnitude, bool negative)
{
    if (type == GPUC_F64)
        return element_load(&magnitude, sizeof(magnitude), 0) | (uint64_t)negative << 63;
    return float_bits(type, negative ? -magnitude : magnitude);
}

/* Such a double may be halfway between two f32s where the written number was not. */
static bool may_round_twice(double value)
{
    return (element_load(&value, sizeof(value), 0) & 0x1FFFFFFF) == 0x10000000;
}

/* Whether the text has more than `limit` digits, not counting the zeros at either end. */
__attribute__((noinline)) static bool has_more_digits(struct byte_span text, size_t limit)
{
    size_t n_digits = 0;
    for (size_t i = 0; i < text.size && (text.bytes[i] | 0x20) != 'e'; i++) {
        bool is_nonzero = text.bytes[i] >= '1' && text.bytes[i] <= '9';
        n_digits += is_nonzero || (text.bytes[i] == '0' && n_digits > 0);
        if (is_nonzero && n_digits > limit)
            return true;
    }
    return false;
}

/* NumPy writes every double with 19 digits and an exponent, and those lose nothing. */
static bool loses_digits(struct byte_span text, struct plain_number number)
{
    if (number.has_exponent)
        return number.overflowed && has_more_digits(text, MAX_EXACT_DIGITS);
    return has_more_digits(text, MAX_DOUBLE_DIGITS);
}

static bool to_float(struct byte_span text, struct plain_number *number, struct cell_format format,
                     uint64_t *bits)
{
    bool is_long_identifier =
        number->is_whole && (number->overflowed || number->digits > UINT64_C(1) << 53);
    if (is_long_identifier && !format.forced)
        return false; /* a float would lose its last digits */
    if (is_long_identifier && format.type == GPUC_F64)
        number->fit |= FIT_DOUBT(DOUBT_DIGITS);
    if (UNLIKELY(number->overflowed || number->digits >= UINT64_C(100000000000000000)) &&
        format.type == GPUC_F64 && loses_digits(text, *number))
        number->fit |= FIT_DOUBT(DOUBT_DIGITS);
    double value;
    if (number->overflowed || !number_to_double(number->digits, number->exponent, &value) ||
        (format.type == GPUC_F32 && may_round_twice(value))) {
        value = convert_with_libc(text, number->exponent, format.type);
        if (isinf(value) && !format.forced)
            return false; /* 12e3456 is a hash */
        if (value == 0 && format.type == GPUC_F64 && has_more_digits(text, 0))
            number->fit |= FIT_DOUBT(DOUBT_DIGITS);
    }
    *bits = signed_bits(format.type, value, number->negative);
    return true;
}

static unsigned parse_plain(struct byte_span text, struct cell_format format, uint64_t *bits)
{
    struct plain_number number;
    bool fits = text.size > 0 && text.size <= MAX_NUMBER_BYTES &&
                scan_plain(text, format, &number) &&
                (type_is_float(format.type)    ? to_float(text, &number, format, bits)
                 : format.type == GPUC_DECIMAL ? to_decimal(text, number, format, bits)
                                               : to_integer(text, number, format, bits));
    return fits ? number.fit : FIT_NONE;
}

static unsigned parse_special(struct byte_span text, bool negative, gpuc_type type, uint64_t *bits)
{
    static const char *const words[] = {"nan", "inf", "infinity"};
    for (size_t i = 0; i < ARRAY_LEN(words) && type_is_float(type); i++)
        if (text.size == strlen(words[i]) && strncasecmp(text.bytes, words[i], text.size) == 0) {
            *bits = signed_bits(type, i == 0 ? NAN : INFINITY, i > 0 && negative);
            bool is_as_written = i < 2 && memcmp(text.bytes, words[i], text.size) == 0;
            if (i == 0)
                return FIT_EITHER_STYLE | FIT_DOUBT(is_as_written ? DOUBT_NAN : DOUBT_NAN_WORD);
            return FIT_EITHER_STYLE | (is_as_written ? 0 : FIT_DOUBT(DOUBT_INF_WORD));
        }
    return FIT_NONE;
}

/* Moves up to four digits to `*out`, and gives their number. */
static size_t move_group(struct byte_span *text, char **out)
{
    size_t count = 0;
    for (; count < MIN(text->size, 4) && text->bytes[count] >= '0' && text->bytes[count] <= '9';
         count++)
        *(*out)++ = text->bytes[count];
    *text = drop(*text, count);
    return count;
}

/* Moves the groups of thousands that follow the first. Gives how many of them `mark` set apart, or
 * -1 if one is not of three digits. */
static int move_thousands(struct byte_span *text, char mark, char **out)
{
    for (int n_marks = 0;;) {
        if (take(text, &mark, 1))
            n_marks++;
        else if (!TAKE(text, "'") && !TAKE(text, "\u00A0") && !TAKE(text, "\u202F"))
            return n_marks;
        if (move_group(text, out) != 3)
            return -1;
    }
}

static unsigned doubt_integer(struct byte_span text, enum style style, int n_marks)
{
    if (n_marks > 1 && style == STYLE_COMMA)
        return FIT_DOUBT(DOUBT_POINTS);
    if (n_marks == 0 && *text.bytes == '+')
        return FIT_DOUBT(text.size > MIN_PHONE_DIGITS ? DOUBT_PHONE : DOUBT_PLUS);
    return 0;
}

ONE_FUNCTION unsigned cell_parse_number(struct byte_span text, struct cell_format format,
                                        uint64_t *bits)
{
    struct byte_span rest = text;
    bool negative = take_sign(&rest);
    if (rest.size == 0 || text.size > MAX_NUMBER_BYTES || *rest.bytes == '-')
        return FIT_NONE;
    if (*rest.bytes > '9')
        return parse_special(rest, negative, format.type, bits);
    char plain[MAX_NUMBER_BYTES + sizeof(uint64_t)];
    plain[0] = '-';
    char *end = plain + negative;
    struct byte_span magnitude = rest;
    size_t n_leading = move_group(&rest, &end);
    int n_marks = is_leading_group(magnitude.bytes, n_leading)
                      ? move_thousands(&rest, format.style == STYLE_COMMA ? '.' : ',', &end)
                      : 0;
    if (n_marks < 0)
        return FIT_NONE;
    end = mempcpy(end, rest.bytes, rest.size);
    memset(end, 0, sizeof(uint64_t));
    unsigned fit = parse_plain((struct byte_span){plain, (size_t)(end - plain)}, format, bits);
    if (fit == FIT_NONE)
        return FIT_NONE;
    if (n_marks > 0)
        fit = (fit & ~(unsigned)(FIT_EITHER_STYLE | FIT_AMBIGUOUS | FIT_PROVEN)) |
              (magnitude.size == n_leading + 4 ? FIT_AMBIGUOUS : FIT_PROVEN);
    return type_is_float(format.type) ? fit : fit | doubt_integer(text, format.style, n_marks);
}

static size_t parse_run(const struct csv_row *rows, size_t n_rows, size_t index,
                        struct cell_format format, unsigned known, void *elements)
{
    size_t size = element_size(format.type), i = 0;
    for (; i < n_rows && index < rows[i].n_cells; i++) {
        uint64_t bits[CELL_WORDS] = {0};
        unsigned fit = parse_plain(rows[i].cells[index].text, format, bits);
        /* This test is constant in most paths of the parser, and the mask's is not. */
        bool is_usual = fit < FIT_DOUBT(0) && (known & FIT_PROVEN);
        if (UNLIKELY(fit == FIT_NONE || (!is_usual && (fit & ~(known | FIT_EITHER_STYLE)))))
            break;
        cell_store(elements, size, (int64_t)i, bits);
    }
    return i;
}

/* The commonest kinds of column each get a copy of the parser in which the type is constant. */
ONE_FUNCTION static size_t parse_i64_run(const struct csv_row *rows, size_t n_rows, size_t index,
                                         enum style style, unsigned known, void *elements)
{
    return parse_run(rows, n_rows, index, (struct cell_format){GPUC_I64, style}, known, elements);
}

ONE_FUNCTION static size_t parse_f64_run(const struct csv_row *rows, size_t n_rows, size_t index,
                                         enum style style, unsigned known, void *elements)
{
    known |= FIT_AMBIGUOUS | FIT_PROVEN; /* as the caller checked, but now a constant */
    if (style == STYLE_COMMA)
        return parse_run(rows, n_rows, index, (struct cell_format){GPUC_F64, STYLE_COMMA}, known,
                         elements);
    return parse_run(rows, n_rows, index, (struct cell_format){GPUC_F64, STYLE_POINT}, known,
                     elements);
}

ONE_FUNCTION static size_t parse_plain_run(const struct csv_row *rows, size_t n_rows, size_t index,
                                           struct cell_format format, unsigned known,
                                           void *elements)
{
    if (format.type == GPUC_I64 && !format.forced)
        return parse_i64_run(rows, n_rows, index, format.style, known, elements);
    if (format.type == GPUC_F64 && !format.forced && (known & FIT_PROVEN))
        return parse_f64_run(rows, n_rows, index, format.style, known, elements);
    return parse_run(rows, n_rows, index, format, known, elements);
}

/* The plain forms have loops of their own, whose registers no call to the general parser takes. */
size_t cells_parse_numbers(const struct csv_row *rows, size_t n_rows, size_t index,
                           struct cell_format format, unsigned known, void *elements)
{
    size_t size = element_size(format.type);
    for (size_t i = 0;; i++) {
        i += parse_plain_run(rows + i, n_rows - i, index, format, known,
                             (char *)elements + i * size);
        if (i == n_rows || index >= rows[i].n_cells)
            return i;
        uint64_t bits[CELL_WORDS] = {0};
        unsigned fit = cell_parse_number(rows[i].cells[index].text, format, bits);
        if (fit == FIT_NONE || (fit & ~(known | FIT_EITHER_STYLE)))
            return i;
        cell_store(elements, size, (int64_t)i, bits);
    }
}
