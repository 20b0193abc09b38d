/* Digits whose sum may pass 64 bits are cut into *limbs*, narrow enough that no sum of one limb can
 * overflow. The carries between those sums come last, so the order of adding changes nothing. */
#include "tensor/decimal/aggregate.h"

#include <math.h>

#include "tensor/decimal/cast.h"
#include "tensor/filter.h"

enum {
    WORD_BITS = 64,
    LIMB_BITS = 32,
    SHORT_LIMB_BITS = 16, /* for sums of 2^31 values or more */
    MAX_LIMBS = 2 * WORD_BITS / SHORT_LIMB_BITS,
};

/* The value is the sum of items[i] * 2^(i * bits). All are i64, and only the last has a sign. */
struct limbs {
    int count, bits;
    struct node *items[MAX_LIMBS];
    wide_uint bound; /* of the sums */
};

static struct limbs cut_into_limbs(struct graph *g, struct tensor x)
{
    struct digits digits = decimal_digits(g, x);
    struct limbs limbs = {1, WORD_BITS, {digits.low}};
    if (__builtin_mul_overflow(digits.bound, (wide_uint)MAX(tensor_size(x), 1), &limbs.bound))
        limbs.bound = (wide_uint)-1;
    if (limbs.bound <= INT64_MAX)
        return limbs;
    limbs.bits = tensor_size(x) <= INT32_MAX ? LIMB_BITS : SHORT_LIMB_BITS;
    int per_word = WORD_BITS / limbs.bits;
    limbs.count = digits.high ? 2 * per_word : per_word;
    for (int i = 0; i < limbs.count; i++) {
        struct node *limb = node_cast(g, i < per_word ? digits.low : digits.high, TYPE_I64);
        if (i % per_word)
            limb = node_binary_int(g, OP_SHR, limb, (int64_t)(i % per_word) * limbs.bits);
        if (i + 1 < limbs.count)
            limb = node_binary_int(g, OP_AND, limb, (INT64_C(1) << limbs.bits) - 1);
        limbs.items[i] = limb;
    }
    return limbs;
}

static struct digits join_limbs(struct graph *g, const struct limbs *sums)
{
    if (sums->count == 1)
        return (struct digits){sums->items[0], NULL, sums->bound};
    int per_word = WORD_BITS / sums->bits;
    struct node *words[2] = {0}, *carry = NULL;
    for (int i = 0; i < sums->count; i++) {
        struct node *sum = carry ? node_binary(g, OP_ADD, sums->items[i], carry) : sums->items[i];
        struct node *limb = node_binary_int(g, OP_AND, sum, (INT64_C(1) << sums->bits) - 1);
        struct node **word = &words[i / per_word];
        carry = node_binary_int(g, OP_SHR, sum, sums->bits);
        if (*word)
            limb =
                node_binary(g, OP_OR, *word,
                            node_binary_int(g, OP_SHL, limb, (int64_t)(i % per_word) * sums->bits));
        *word = limb;
    }
    struct digits total = {node_cast(g, words[0], TYPE_U64), words[1] ? words[1] : carry,
                           sums->bound};
    if (words[1] && sums->bound >> (2 * WORD_BITS - 1))
        total.overflow =
            node_binary(g, OP_NE, carry, node_binary_int(g, OP_SHR, words[1], WORD_BITS - 1));
    return total;
}

static struct tensor total_of(struct graph *g, struct tensor like, int scale,
                              const struct limbs *sums)
{
    return decimal_make(g, like, dtype_decimal(DECIMAL_MAX_DIGITS, scale), join_limbs(g, sums),
                        "the sum");
}

/* A sum that overflows is too large for its last limb to cancel with the others. */
static struct node *mean_of(struct graph *g, const struct limbs *sums, int scale,
                            struct node *count)
{
    struct digits digits = join_limbs(g, sums);
    struct node *total = digits_to_real(g, digits, scale);
    if (digits.overflow) {
        struct node *rough = node_real(g, TYPE_F64, 0);
        for (int i = 0; i < sums->count; i++) {
            double worth = ldexp(1, i * sums->bits) / (double)power_of_ten(scale);
            struct node *limb = node_cast(g, sums->items[i], TYPE_F64);
            rough = node_binary(g, OP_ADD, rough,
                                node_binary(g, OP_MUL, limb, node_real(g, TYPE_F64, worth)));
        }
        total = node_select(g, digits.overflow, rough, total);
    }
    return node_binary(g, OP_DIV, total, node_cast(g, count, TYPE_F64));
}

/* The low plane decides among the values whose high plane is the extreme. */
static struct tensor extreme_of(struct graph *g, const struct grouping *grouping,
                                enum aggregate kind, struct tensor x, struct node *live)
{
    static const enum reduce_op ops[] = {[AGGREGATE_MIN] = REDUCE_MIN,
                                         [AGGREGATE_MAX] = REDUCE_MAX,
                                         [AGGREGATE_ARGMIN] = REDUCE_ARGMIN,
                                         [AGGREGATE_ARGMAX] = REDUCE_ARGMAX};
    bool is_least = kind == AGGREGATE_MIN || kind == AGGREGATE_ARGMIN;
    struct digits digits = decimal_digits(g, x), best = {.bound = digits.bound};
    if (digits.high) {
        best.high =
            grouping->reduce(g, grouping, is_least ? REDUCE_MIN : REDUCE_MAX, digits.high, live);
        live = node_both(
            g, live, node_binary(g, OP_EQ, digits.high, grouping->spread(g, grouping, best.high)));
    }
    best.low = grouping->reduce(g, grouping, ops[kind], digits.low, live);
    if (kind == AGGREGATE_ARGMIN || kind == AGGREGATE_ARGMAX)
        return tensor_of(best.low);
    return decimal_make(g, (struct tensor){0}, x.dtype, best, "the extreme");
}

struct tensor decimal_aggregate(struct graph *g, const struct grouping *grouping,
                                enum aggregate kind, struct tensor x, struct node *live,
                                struct node *count)
{
    if (kind != AGGREGATE_SUM && kind != AGGREGATE_MEAN)
        return extreme_of(g, grouping, kind, x, live);
    struct limbs sums = cut_into_limbs(g, x);
    for (int i = 0; i < sums.count; i++)
        sums.items[i] = grouping->reduce(g, grouping, REDUCE_SUM, sums.items[i], live);
    if (kind == AGGREGATE_MEAN)
        return tensor_of(mean_of(g, &sums, x.dtype.scale, count));
    return total_of(g, (struct tensor){0}, x.dtype.scale, &sums);
}

struct tensor decimal_cumsum(struct graph *g, struct tensor x, int axis)
{
    struct limbs sums = cut_into_limbs(g, x);
    struct node *live = tensor_live(g, x);
    for (int i = 0; i < sums.count; i++) {
        struct node *terms = sums.items[i];
        if (live)
            terms = node_select(g, live, terms, node_integer(g, TYPE_I64, 0));
        sums.items[i] = node_scan(g, terms, axis);
    }
    return total_of(g, x, x.dtype.scale, &sums);
}
