/* An element type as users see it. Nodes and devices know only plain types, so an array of any
 * dtype is one or more *planes*: arrays of a plain type and of the same shape, whose elements at
 * one position together make one value. Whatever only moves elements treats each plane alike. */
#pragma once

#include "proto/codes.h"

enum {
    MAX_PLANES = 2
};

/* For a type that has no parameters. */
static inline struct dtype dtype_of(enum type id)
{
    return (struct dtype){id};
}

static inline struct dtype dtype_decimal(int precision, int scale)
{
    return (struct dtype){TYPE_DECIMAL, (uint8_t)precision, (uint8_t)scale};
}

static inline bool dtype_equal(struct dtype a, struct dtype b)
{
    return a.id == b.id && a.precision == b.precision && a.scale == b.scale;
}

static inline enum type dtype_plane_type(struct dtype dtype, int plane)
{
    if (dtype.id != TYPE_DECIMAL)
        return type_storage(dtype.id);
    return plane + 1 < dtype_plane_count(dtype) ? TYPE_U64 : TYPE_I64;
}

/* Whether it is a day or a moment of the calendar. */
static inline bool type_is_time(enum type type)
{
    return type == TYPE_DATE || type == TYPE_TIMESTAMP;
}

/* Whether it is written as a clock's reading, with no date. */
static inline bool type_is_clock(enum type type)
{
    return type == TYPE_DURATION || type == TYPE_TIME;
}
