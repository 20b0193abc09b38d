/* The variables of a generated function, and the types that they have in memory. */
#pragma once

#include "device/opencl/codegen/source.h"

/* A variable of the generated function, or a field of one. Its `width` is the function's, or 1 for
 * a value that is the same in every lane. */
struct variable {
    char name[32];
    enum type type;
    int width;
};

struct variable variable_named(enum type type, int width, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* An expression for the variable with `width` lanes, which broadcasts it if it has one. */
struct snippet variable_spread(struct variable value, int width);
/* An expression for the lane that a loop over `lane` has reached. */
struct snippet variable_lane(struct variable value);
/* Whether a vector of bytes is best worked on as uints, and an expression for it as those. */
bool variable_goes_in_words(const struct source *source, enum type type, int width);
struct snippet variable_as_words(struct variable value, int width);

/* Declare `result` and set it: to an expression, or each lane to an expression of `lane`. */
void variable_declare(struct source *source, struct variable result, const char *format, ...)
    PRINTF_LIKE(3, 4);
void variable_declare_by_lane(struct source *source, struct variable result, const char *format,
                              ...) PRINTF_LIKE(3, 4);

/* Expressions that convert between a value and its memory_type. */
struct snippet variable_to_memory(struct source *source, struct variable value, int width);
struct snippet variable_from_memory(struct source *source, enum type type, int width,
                                    const char *expression);
