/* The variables of a generated function, and the types that they have in memory. */
#pragma once

#include "device/opencl/codegen/source.h"

/* A variable of the generated function, or a field of one. It has `width` lanes, or one value that
 * stands for them all. */
struct value {
    char name[32];
    enum type type;
    int width;
};

struct value value_named(enum type type, int width, const char *format, ...) PRINTF_LIKE(3, 4);
/* An expression that has `width` lanes. */
struct phrase value_spread(struct value value, int width);
/* An expression for the lane that an EACH_LANE loop has reached. */
struct phrase value_lane(struct value value);
/* Whether a vector of this shape is best worked on as uint, and an expression for it as that. */
bool value_goes_in_words(const struct source *source, enum type type, int width);
struct phrase value_as_words(struct value value, int width);

/* Declare `result` and set it: to an expression, or each lane to an expression of `lane`. */
void value_set(struct source *source, struct value result, const char *format, ...)
    PRINTF_LIKE(3, 4);
void value_set_lanes(struct source *source, struct value result, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Expressions that convert between a value and its memory_type. */
struct phrase value_to_memory(struct source *source, struct value value, int width);
struct phrase value_from_memory(struct source *source, enum type type, int width,
                                const char *expression);
