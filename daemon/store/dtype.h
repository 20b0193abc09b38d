/* An element type as users see it. Nodes and devices know only plain types, so an array of any
 * dtype is one or more *planes*: arrays of a plain type and of the same shape, whose elements at
 * one position together make one value. Whatever only moves elements treats each plane alike. */
#pragma once

#include <stdint.h>

#include "proto/codes.h"

enum {
    MAX_PLANES = 2,
    DECIMAL_DIGITS_IN_ONE_PLANE = 18,
};

struct dtype {
    enum type id;
    /* A decimal's digits, in all and after the point; 0 for other types. */
    uint8_t precision, scale;
};

/* For a type that has no parameters. */
static inline struct dtype dtype_of(enum type id)
{
    return (struct dtype){id};
}

static inline bool dtype_equal(struct dtype a, struct dtype b)
{
    return a.id == b.id && a.precision == b.precision && a.scale == b.scale;
}

/* A wide decimal has its low 64 bits in the first plane, and the rest in the second. */
static inline int dtype_plane_count(struct dtype dtype)
{
    return dtype.precision > DECIMAL_DIGITS_IN_ONE_PLANE ? 2 : 1;
}

static inline enum type dtype_plane_type(struct dtype dtype, int plane)
{
    if (dtype.id != TYPE_DECIMAL)
        return type_storage(dtype.id);
    return plane + 1 < dtype_plane_count(dtype) ? TYPE_U64 : TYPE_I64;
}

/* Of one element, in all planes. */
size_t dtype_size(struct dtype dtype);

/* "f32" or "decimal(12, 2)", by value: use as dtype_name(...).text within one expression. */
struct dtype_name {
    char text[24];
};

struct dtype_name dtype_name(struct dtype dtype);

static inline bool type_is_time(enum type type)
{
    return type == TYPE_DATE || type == TYPE_TIMESTAMP;
}
