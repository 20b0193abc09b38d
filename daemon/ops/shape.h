/* Shapes, and where the elements of a shape lie in a flat run of elements. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* No array has more elements, so counts, sizes in bytes and positions never overflow. */
#define MAX_ELEMENTS ((int64_t)1 << 47)

struct shape {
    int rank;
    int64_t dims[MAX_RANK];
};

/* Element [i, j, ...] is number offset + i * strides[0] + j * strides[1] + ... */
struct layout {
    int64_t offset;
    int64_t strides[MAX_RANK];
};

/* Refuses a bad rank, a negative size and more than MAX_ELEMENTS, counting an empty axis as 1. */
enum status shape_check(const struct shape *shape, struct error *err);
int64_t shape_count(const struct shape *shape);
bool shape_equal(const struct shape *a, const struct shape *b);

/* "[2, 3]": use as shape_text(s).text within one expression. */
struct shape_text {
    char text[MAX_RANK * 22 + 3];
};
struct shape_text shape_text(const struct shape *shape);

/* Row-major, from element 0. */
struct layout layout_contiguous(const struct shape *shape);
/* Whether it is row-major without gaps, from any offset. */
bool layout_is_contiguous(const struct layout *layout, const struct shape *shape);

/* A walk over `rank` axes that visits element number offset + sum of strides[k] * point[k] of
 * something with `shape`, counted in row-major order. Rewrites `offset` and `strides` to visit
 * the same elements where `layout` puts them. False, with nothing changed, if no strides can. */
bool layout_compose(const struct layout *layout, const struct shape *shape, int rank,
                    const int64_t *dims, int64_t *offset, int64_t *strides);

/* The same elements in the same order on as few axes as possible. */
void layout_simplify(struct layout *layout, struct shape *shape);
