/* Seeded inputs, rich in the values that devices get wrong. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "ops/scalar.h"
#include "parity.h"

/* SplitMix64. */
uint64_t random_next(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

int64_t random_below(uint64_t *state, int64_t limit)
{
    return (int64_t)(random_next(state) % (uint64_t)limit);
}

static double random_between(uint64_t *state, double low, double high)
{
    return low + (high - low) * ldexp((double)(random_next(state) >> 11), -53);
}

static union scalar float_edge(enum type type, uint64_t *state)
{
    static const double magnitudes[] = {
        0,
        0,
        1,
        2,
        3,
        0.5,
        1.5,
        2.5,
        0.1,
        127,
        128,
        255.5,
        256,
        2049,
        32768,
        65504,
        65520,
        0x1p24 + 1,
        0x1p31,
        0x1p32,
        0x1p63,
        0x1p64,
        0x1p-24,
        FLT_MIN,
        FLT_MAX,
        DBL_MIN,
        DBL_MAX,
        FLT_TRUE_MIN,
        DBL_TRUE_MIN,
        INFINITY,
        NAN,
    };
    double magnitude = magnitudes[random_below(state, ARRAY_LEN(magnitudes))];
    return (union scalar){.f = scalar_round(type, random_below(state, 2) ? magnitude : -magnitude)};
}

/* At or beside 0, an end of the range, or a power of two. */
static union scalar integer_edge(enum type type, uint64_t *state)
{
    const uint64_t centres[] = {0, 0, scalar_lowest(type).u, scalar_highest(type).u,
                                UINT64_C(1) << random_below(state, 8 * (int64_t)type_size(type))};
    uint64_t centre = centres[random_below(state, ARRAY_LEN(centres))];
    return scalar_from_bits(type, centre + (uint64_t)random_below(state, 3) - 1);
}

static union scalar from_real(enum type type, double value)
{
    return scalar_cast(type, TYPE_F64, (union scalar){.f = value});
}

static union scalar edge(enum type type, uint64_t *state)
{
    if (type == TYPE_BOOL)
        return (union scalar){.i = random_below(state, 2)};
    switch (random_below(state, 4)) {
    case 0:
        return scalar_from_bits(type, random_next(state));
    case 1:
        return from_real(type, random_between(state, type_is_unsigned(type) ? 0 : -100, 100));
    default:
        return type_is_float(type) ? float_edge(type, state) : integer_edge(type, state);
    }
}

/* From -`below` up to but not including `limit`, or from 0 if the type has no sign. */
static union scalar whole(enum type type, int64_t below, int64_t limit, uint64_t *state)
{
    if (type == TYPE_BOOL)
        return edge(type, state);
    int64_t first = type_is_unsigned(type) ? 0 : -below;
    return from_real(type, (double)(first + random_below(state, MAX(limit - first, 1))));
}

static union scalar element(enum fill fill, enum type type, int64_t n, uint64_t *state)
{
    union scalar value;
    switch (fill) {
    case NONZERO:
        do
            value = edge(type, state);
        while (!scalar_cast(TYPE_BOOL, type, value).u);
        return value;
    case SMALL:
        return whole(type, 3, 4, state);
    case COUNTS:
        return whole(type, 0, 71, state);
    case SMOOTH:
        return from_real(type, random_between(state, -8, 8));
    case NEAR_ONE:
        return from_real(type, random_between(state, 0.5, 1.5));
    case INDICES:
        return whole(type, n, n, state);
    default:
        return edge(type, state);
    }
}

static void set_shape(gpuc_array *array, const char *shape, struct sizes sizes)
{
    for (const char *at = shape; *at; at += strcspn(at, " "), at += strspn(at, " ")) {
        int64_t size = *at == 'm' ? sizes.m : *at == 'n' ? sizes.n : sizes.k;
        array->shape[array->rank++] = strchr("mnk", *at) ? size : strtol(at, NULL, 10);
    }
}

static const uint8_t *add_nulls(char *data, size_t count, size_t size_bytes, uint64_t *state)
{
    uint8_t *validity = calloc(count / 8 + 1, 1);
    ck_assert_ptr_nonnull(validity);
    for (size_t i = 0; i < count; i++) {
        if (random_below(state, 4))
            validity[i / 8] |= (uint8_t)(1U << i % 8);
        else
            memset(data + i * size_bytes, random_below(state, 2) ? 0 : 0xff, size_bytes);
    }
    return validity;
}

gpuc_array input_new(const struct input *input, gpuc_type type, struct sizes sizes, uint64_t *state)
{
    gpuc_array array = {.type = input->type ? input->type : type};
    set_shape(&array, input->shape, sizes);
    enum type plain = (enum type)array.type;
    size_t count = (size_t)gpuc_array_count(&array), size_bytes = type_size(plain);
    char *data = calloc(count + 1, size_bytes);
    ck_assert_ptr_nonnull(data);
    for (size_t i = 0; i < count; i++)
        scalar_store(plain, data + i * size_bytes, element(input->fill, plain, sizes.n, state));
    array.data = data;
    array.validity = input->nulls ? add_nulls(data, count, size_bytes, state) : NULL;
    return array;
}

void input_free(gpuc_array *array)
{
    free((void *)array->data);
    free((void *)array->validity);
}
