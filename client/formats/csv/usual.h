/* Nearly every number is like -12 or 3.25, and is read here eight bytes at a time, with no branch
 * for each digit. The text must be padded. What these refuse is left to cell_parse_number, which
 * gives the same bits for all that they accept. */
#pragma once

#include <endian.h>
#include <sys/param.h>

#include "formats/element.h"
#include "formats/number_text.h"

#define EACH_BYTE UINT64_C(0x0101010101010101)

/* Digits become 0 to 9, the first in the lowest byte. */
static inline uint64_t usual_load(const char *at)
{
    return le64toh(element_load(at, 8, 0)) ^ EACH_BYTE * '0';
}

/* Zero in the bytes before the first that is no digit, and not in that one. */
static inline uint64_t usual_misfits(uint64_t bytes)
{
    return (bytes | (bytes + EACH_BYTE * 6)) & EACH_BYTE * 0xF0;
}

/* Appends from 1 to 8 digits. */
static inline bool usual_add_word(const char *at, size_t count, uint64_t *digits)
{
    static const uint32_t powers[] = {1,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    uint64_t bytes = usual_load(at) << (64 - 8 * count);
    uint64_t pairs = (bytes * 10 + (bytes >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
    uint64_t fours = (pairs * 100 + (pairs >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
    *digits = *digits * powers[count] + (uint32_t)(fours * 10000 + (fours >> 32));
    return usual_misfits(bytes) == 0;
}

/* Appends at least one digit, with no check for overflow. */
static inline bool usual_add_digits(const char *at, size_t count, uint64_t *digits)
{
    bool fits = true;
    for (; count > 8; count -= 8, at += 8)
        fits &= usual_add_word(at, 8, digits);
    return usual_add_word(at, count, digits) && fits;
}

static inline bool usual_take_minus(struct span *text)
{
    bool negative = (text->size > 0) & (*text->bytes == '-');
    *text = (struct span){text->bytes + negative, text->size - negative};
    return negative;
}

/* There are from 1 to `most` digits, and no zero leads them as in 007. */
static inline bool usual_is_whole(const char *first, size_t count, size_t most)
{
    return (count - 1 < most) & ((*first != '0') | (count == 1));
}

static inline bool usual_parse_i64(struct span text, uint64_t *bits)
{
    uint64_t negative = usual_take_minus(&text), digits = 0;
    if (!usual_is_whole(text.bytes, text.size, 18) ||
        !usual_add_digits(text.bytes, text.size, &digits))
        return false;
    *bits = (digits ^ -negative) + negative;
    return true;
}

static inline size_t usual_count_digits(struct span text)
{
    size_t count = 0;
    uint64_t misfits = usual_misfits(usual_load(text.bytes));
    if (!misfits) {
        count = 8;
        misfits = usual_misfits(usual_load(text.bytes + 8)) | UINT64_C(1) << 63;
    }
    return MIN(count + (size_t)__builtin_ctzll(misfits) / 8, text.size);
}

/* `mark` is the decimal mark, or -1 to take whole numbers only. */
static inline bool usual_parse_f64(struct span text, int mark, uint64_t *bits)
{
    uint64_t negative = usual_take_minus(&text), digits = 0;
    size_t n_whole = usual_count_digits(text);
    if (!usual_is_whole(text.bytes, n_whole, 15))
        return false;
    usual_add_digits(text.bytes, n_whole, &digits);
    size_t n_fraction = n_whole < text.size ? text.size - n_whole - 1 : 0;
    if (n_whole < text.size && ((uint8_t)text.bytes[n_whole] != mark || n_fraction == 0 ||
                                n_whole - (digits == 0) + n_fraction > 19 ||
                                !usual_add_digits(text.bytes + n_whole + 1, n_fraction, &digits)))
        return false;
    double value;
    if (!number_to_double(digits, -(int)n_fraction, &value))
        return false;
    *bits = element_load(&value, sizeof(value), 0) | negative << 63;
    return true;
}
