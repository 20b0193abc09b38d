/* A power of ten has the leading bits of that power of five, which long arithmetic gives. */
#include "tensor/text/powers.h"

#include "tensor/text/points.h"

enum {
    N_POWERS = GREATEST_POWER_OF_TEN - LEAST_POWER_OF_TEN + 1,
    POWER_WORDS = 4,
    LONG_WORDS = 32, /* 5^344 has 799 bits, which leaves a quotient more than 128 */
};

struct long_number {
    uint32_t words[LONG_WORDS]; /* the lowest first */
};

static void multiply_by_five(struct long_number *number)
{
    uint64_t carry = 0;
    for (int i = 0; i < LONG_WORDS; i++, carry >>= 32) {
        carry += number->words[i] * UINT64_C(5);
        number->words[i] = (uint32_t)carry;
    }
}

static void divide_by_five(struct long_number *number)
{
    uint64_t rest = 0;
    for (int i = LONG_WORDS - 1; i >= 0; i--, rest %= 5) {
        rest = rest << 32 | number->words[i];
        number->words[i] = (uint32_t)(rest / 5);
    }
}

static uint32_t bit_at(const struct long_number *number, int bit)
{
    return bit < 0 ? 0 : number->words[bit / 32] >> bit % 32 & 1;
}

/* Rounds up. A power of five is odd and a quotient has a remainder, so only a short one is exact.
 */
static void store_leading_bits(const struct long_number *number, uint32_t *words)
{
    int length = 32 * LONG_WORDS;
    while (!bit_at(number, length - 1))
        length--;
    for (int bit = 0; bit < 32 * POWER_WORDS; bit++)
        words[bit / 32] |= bit_at(number, length - 32 * POWER_WORDS + bit) << bit % 32;
    bool carries = length > 32 * POWER_WORDS;
    for (int i = 0; i < POWER_WORDS && carries; i++)
        carries = ++words[i] == 0;
}

struct node *text_powers_of_ten(struct graph *g)
{
    static uint32_t powers[N_POWERS][POWER_WORDS]; /* only the loop thread fills it, once */
    if (!powers[0][POWER_WORDS - 1]) {
        struct long_number power = {{1}}, inverse = {{[LONG_WORDS - 1] = UINT32_C(1) << 31}};
        for (int exponent = 0; exponent <= GREATEST_POWER_OF_TEN; exponent++) {
            store_leading_bits(&power, powers[exponent - LEAST_POWER_OF_TEN]);
            multiply_by_five(&power);
        }
        for (int exponent = -1; exponent >= LEAST_POWER_OF_TEN; exponent--) {
            divide_by_five(&inverse);
            store_leading_bits(&inverse, powers[exponent - LEAST_POWER_OF_TEN]);
        }
    }
    return text_table(g, (const int32_t *)powers, (int64_t)N_POWERS * POWER_WORDS);
}
