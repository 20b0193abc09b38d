/* What a compiler learns from the public headers. layout.c is built once with each copy of them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct fact {
    const char *name; /* NULL ends a list */
    size_t value;
    bool may_grow;
};

extern const struct fact released_layout[], current_layout[];
