/* Reads the nearest float to a numeral, with ties to even. A product of 64 bits decides nearly all.
 * Where that is too close to the midpoint of two floats, the numeral is compared with it exactly.
 */
#ifndef TEXT_FLOAT_PARSE_H
#define TEXT_FLOAT_PARSE_H

#include "kernels/text/float_bits.h"
#include "kernels/text/numeral.h"
#include "kernels/text/point.h"

enum {
    LIMBS = 34, /* of 32 bits: enough for any midpoint's whole part, and for its fraction */
    PRODUCT_BITS = 62,
    PRODUCT_DIGITS = 19,
};

/* Limb number `index` of value * 2^shift. */
INLINE uint limb_of(ulong value, int shift, int index)
{
    const int left = shift - 32 * index;
    return left >= 32 || left <= -64 ? 0 : (uint)(left >= 0 ? value << left : value >> -left);
}

/* Multiplies by 10 and adds `carry`. Gives what is carried out of the last. */
INLINE uint limbs_times_ten(uint *limbs, int n_limbs, uint carry)
{
    for (int i = 0; i < n_limbs; i++) {
        const ulong product = (ulong)limbs[i] * 10 + carry;
        limbs[i] = (uint)product;
        carry = (uint)(product >> 32);
    }
    return carry;
}

/* The sign of the difference between the whole parts. Takes the numeral's. */
INLINE int compare_whole(struct numeral *numeral, ulong value, int shift, uint *limbs)
{
    const int n_limbs = int_min(int_max((int)numeral->exponent / 9, (shift + 64) / 32) + 1, LIMBS);
    for (int i = 0; i < n_limbs; i++)
        limbs[i] = 0;
    for (; numeral->exponent > 0; numeral->exponent--)
        limbs_times_ten(limbs, n_limbs, numeral_digit(numeral));
    for (int i = n_limbs - 1; i >= 0; i--)
        if (limbs[i] != limb_of(value, shift, i))
            return limbs[i] < limb_of(value, shift, i) ? -1 : 1;
    return 0;
}

/* The sign of numeral - value * 2^shift. A binary fraction has as many decimals as bits. */
INLINE int compare_exactly(struct numeral numeral, ulong value, int shift)
{
    uint limbs[LIMBS];
    const int order = compare_whole(&numeral, value, shift, limbs);
    if (order != 0)
        return order;
    const int n_limbs = (int_max(-shift, 0) + 31) / 32;
    for (int i = 0; i < n_limbs; i++)
        limbs[i] = limb_of(value, shift + 32 * n_limbs, i);
    for (int place = 0; place < -shift; place++) {
        const uint digit = place < -numeral.exponent ? 0 : numeral_digit(&numeral);
        const uint other = limbs_times_ten(limbs, n_limbs, 0);
        if (digit != other)
            return digit < other ? -1 : 1;
    }
    return !is_at_end(&numeral.digits);
}

INLINE ulong nearest_float(struct numeral numeral, struct float_layout format,
                           GLOBAL const int *powers)
{
    if (is_at_end(&numeral.digits) || numeral.exponent < LEAST_POWER_OF_TEN + PRODUCT_DIGITS)
        return 0;
    if (numeral.exponent > 309)
        return format.infinity;
    struct numeral rest = numeral;
    ulong digits = 0;
    for (int i = 0; i < PRODUCT_DIGITS && !is_at_end(&rest.digits); i++, rest.exponent--)
        digits = digits * 10 + numeral_digit(&rest);
    const int spare = 63 - highest_bit(digits), power = (int)rest.exponent;
    ulong product = wide_product(digits << spare, power_bits(powers, power).high).high;
    const int excess = highest_bit(product) + 1 - PRODUCT_BITS;
    product >>= excess;

    /* The numeral is product * 2^scale, to within `doubt` of the product's units. */
    const int scale = power_log2(power) + 1 - spare + excess;
    const long doubt = is_at_end(&rest.digits) ? 2 : 7;
    const int dropped =
        int_max(PRODUCT_BITS - 1 - format.fraction_bits, format.least_exponent - scale);
    if (dropped > PRODUCT_BITS + 1)
        return 0;
    const ulong lower = product >> dropped;
    long beyond = (long)product - (long)((2 * lower + 1) << (dropped - 1));
    if (beyond >= -doubt && beyond <= doubt)
        beyond = compare_exactly(numeral, 2 * lower + 1, scale + dropped - 1);
    const ulong bits = ((ulong)(scale + dropped - format.least_exponent) << format.fraction_bits) +
                       lower + (beyond > 0 || (beyond == 0 && lower % 2 == 1));
    return bits < format.infinity ? bits : format.infinity;
}

INLINE void run_parse_float(struct text_point *p)
{
    const struct float_layout format = float_layout_of(p->mode);
    struct cursor cursor = {p->texts[0], 0};
    struct numeral numeral;
    take_spaces(&cursor);
    const bool is_negative = take_sign(&cursor);
    bool is_number = true;
    ulong bits = format.infinity;
    if (take_letters(&cursor, LETTERS_3('i', 'n', 'f')))
        take_letters(&cursor, LETTERS_5('i', 'n', 'i', 't', 'y'));
    else if (take_letters(&cursor, LETTERS_3('n', 'a', 'n')))
        bits |= 1UL << (format.fraction_bits - 1);
    else if (take_numeral(&cursor, &numeral))
        bits = nearest_float(numeral, format, p->table);
    else
        is_number = false;
    take_spaces(&cursor);
    p->results[0] = is_number && is_at_end(&cursor);
    p->results[1] = (long)(is_negative ? bits | format.sign : bits);
}

#endif
