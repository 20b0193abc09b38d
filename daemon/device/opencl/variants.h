/* PoCL makes a kernel's machine code at its first launch, and again for each size of work-group and
 * for grids past a certain width. Each of those is a variant. A list of them is text, with a line
 * for each. */
#pragma once

#include "base/text.h"

/* A launch that needs the variant. */
struct kernel_variant {
    const char *kernel_name;
    int rank;
    size_t items[3];
    size_t group[3]; /* 0 if the driver chooses */
};

/* The arguments are those of kernel_call_enqueue_grid. */
struct kernel_variant variant_of(const char *kernel_name, int rank, const size_t *items,
                                 const size_t *group);
/* Where the variant's line ends in `list`, to which it is added if it is new. 0 if the list is too
 * long for that. */
size_t variants_place(struct text *list, const struct kernel_variant *variant);
/* Appends the lines of `more` that `list` lacks. */
void variants_merge(struct text *list, const struct text *more);
/* Reads the line at `*cursor`, which it alters, and moves past it. False at the end. */
bool variants_next(char **cursor, struct kernel_variant *variant);
