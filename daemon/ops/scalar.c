/* Scalars in memory, and conversions between the plain types. Each rounds exactly once. */
#include "ops/scalar.h"

#include <math.h>
#include <string.h>

#include "base/util.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are little-endian");

enum {
    F64_FRACTION_BITS = 52,
    F64_EXPONENT_ONES = 0x7ff,
};

/* A binary float that is narrower than a double. */
struct float_format {
    int exponent_bits, fraction_bits;
};

static const struct float_format formats[] = {
    [TYPE_F16] = {5, 10},
    [TYPE_BF16] = {8, 7},
    [TYPE_F32] = {8, 23},
};

union f32_bits {
    float f;
    uint32_t u;
};

static uint64_t ones(int count)
{
    return UINT64_MAX >> (64 - count);
}

static uint64_t encode_magnitude(struct float_format format, union scalar value)
{
    uint64_t infinity = ones(format.exponent_bits) << format.fraction_bits;
    if (isnan(value.f)) {
        uint64_t payload =
            (value.u & ones(F64_FRACTION_BITS)) >> (F64_FRACTION_BITS - format.fraction_bits);
        return infinity | (payload ? payload : UINT64_C(1) << (format.fraction_bits - 1));
    }
    if (isinf(value.f))
        return infinity;
    int least = 1 - (int)ones(format.exponent_bits - 1);
    int exponent = value.f == 0 ? least : MAX(ilogb(value.f), least);
    uint64_t digits = (uint64_t)rint(ldexp(fabs(value.f), format.fraction_bits - exponent));
    /* The leading digit, and any carry out of it, lands in the exponent's field. */
    return MIN(((uint64_t)(exponent - least) << format.fraction_bits) + digits, infinity);
}

static uint64_t encode(struct float_format format, union scalar value)
{
    uint64_t sign = value.u >> 63 << (format.exponent_bits + format.fraction_bits);
    return sign | encode_magnitude(format, value);
}

static union scalar decode(struct float_format format, uint64_t bits)
{
    uint64_t fraction = bits & ones(format.fraction_bits);
    uint64_t field = bits >> format.fraction_bits & ones(format.exponent_bits);
    int scale = -(int)ones(format.exponent_bits - 1) - format.fraction_bits;
    union scalar value;
    if (field == ones(format.exponent_bits))
        value.u = (uint64_t)F64_EXPONENT_ONES << F64_FRACTION_BITS |
                  fraction << (F64_FRACTION_BITS - format.fraction_bits);
    else if (field == 0)
        value.f = ldexp((double)fraction, scale + 1);
    else
        value.f = ldexp((double)(fraction + ones(format.fraction_bits) + 1), scale + (int)field);
    value.u |= bits >> (format.exponent_bits + format.fraction_bits) << 63;
    return value;
}

uint64_t scalar_to_bits(enum type type, union scalar value)
{
    if (type == TYPE_F32 && !isnan(value.f))
        return (union f32_bits){.f = (float)value.f}.u;
    if (type_is_float(type) && type != TYPE_F64)
        return encode(formats[type], value);
    return value.u & ones(8 * (int)type_size(type));
}

union scalar scalar_from_bits(enum type type, uint64_t bits)
{
    int width = 8 * (int)type_size(type);
    bits &= ones(width);
    if (type == TYPE_F32) {
        /* The processor's own conversion would quieten a NaN. */
        float value = (union f32_bits){.u = (uint32_t)bits}.f;
        if (!isnan(value))
            return (union scalar){.f = value};
    }
    if (type_is_float(type) && type != TYPE_F64)
        return decode(formats[type], bits);
    if (type_is_signed(type) && bits >> (width - 1))
        bits |= ~ones(width);
    return (union scalar){.u = bits};
}

union scalar scalar_load(enum type type, const void *element)
{
    uint64_t bits = 0;
    memcpy(&bits, element, type_size(type));
    return scalar_from_bits(type, type == TYPE_BOOL ? bits != 0 : bits);
}

void scalar_store(enum type type, void *element, union scalar value)
{
    uint64_t bits = scalar_to_bits(type, value);
    memcpy(element, &bits, type_size(type));
}

double scalar_round(enum type type, double value)
{
    if (type == TYPE_F64)
        return value;
    if (type == TYPE_F32)
        return (float)value;
    return decode(formats[type], encode(formats[type], (union scalar){.f = value})).f;
}

union scalar scalar_highest(enum type type)
{
    if (type_is_float(type))
        return (union scalar){.f = INFINITY};
    if (type == TYPE_BOOL)
        return (union scalar){.u = 1};
    return (union scalar){.u = ones(8 * (int)type_size(type) - type_is_signed(type))};
}

union scalar scalar_lowest(enum type type)
{
    if (type_is_float(type))
        return (union scalar){.f = -INFINITY};
    return (union scalar){.u = type_is_signed(type) ? ~scalar_highest(type).u : 0};
}

static union scalar float_to_integer(enum type to, double value)
{
    union scalar lowest = scalar_lowest(to);
    union scalar highest = scalar_highest(to);
    if (isnan(value))
        return (union scalar){.u = 0};
    if (value <= (double)lowest.i)
        return lowest;
    if (value >= (double)highest.u)
        return highest;
    return value < 0 ? (union scalar){.i = (int64_t)value} : (union scalar){.u = (uint64_t)value};
}

static double integer_to_float(enum type to, enum type from, union scalar value)
{
    bool negative = type_is_signed(from) && value.i < 0;
    uint64_t magnitude = negative ? -value.u : value.u;
    /* Rounding to a double and then again could turn a near tie into a tie. So the bits that a
     * double cannot hold are gathered into one that it can. */
    uint64_t spare = ones(63 - F64_FRACTION_BITS);
    if (to != TYPE_F64 && magnitude >> (F64_FRACTION_BITS + 1) && magnitude & spare)
        magnitude = (magnitude & ~spare) | (spare + 1);
    return scalar_round(to, negative ? -(double)magnitude : (double)magnitude);
}

union scalar scalar_cast(enum type to, enum type from, union scalar value)
{
    if (to == from)
        return value;
    if (to == TYPE_BOOL)
        return (union scalar){.u = type_is_float(from) ? value.f != 0 : value.u != 0};
    if (type_is_float(to))
        return (union scalar){.f = type_is_float(from) ? scalar_round(to, value.f)
                                                       : integer_to_float(to, from, value)};
    return type_is_float(from) ? float_to_integer(to, value.f) : scalar_from_bits(to, value.u);
}
