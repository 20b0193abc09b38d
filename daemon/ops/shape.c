#include "ops/shape.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum status shape_check(const struct shape *shape, struct error *err)
{
    if (shape->rank < 0 || shape->rank > MAX_RANK)
        return FAIL(err, E_SHAPE, "an array has at most %d axes, not %d", MAX_RANK, shape->rank);
    int64_t count = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (shape->dims[axis] < 0)
            return FAIL(err, E_SHAPE, "shape %s has a negative size", shape_text(shape).text);
        if (__builtin_mul_overflow(count, MAX(shape->dims[axis], 1), &count) ||
            count > MAX_ELEMENTS)
            return FAIL(err, E_SHAPE, "shape %s is too large: an array has at most 2^47 elements",
                        shape_text(shape).text);
    }
    return OK;
}

int64_t shape_count(const struct shape *shape)
{
    int64_t count = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        count *= shape->dims[axis];
    return count;
}

bool shape_equal(const struct shape *a, const struct shape *b)
{
    return a->rank == b->rank && memcmp(a->dims, b->dims, (size_t)a->rank * sizeof(*a->dims)) == 0;
}

struct shape_text shape_text(const struct shape *shape)
{
    struct shape_text result = {"["};
    size_t length = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        length += (size_t)snprintf(result.text + length, sizeof(result.text) - length, "%s%" PRId64,
                                   axis ? ", " : "", shape->dims[axis]);
    result.text[length] = ']';
    return result;
}

struct layout layout_contiguous(const struct shape *shape)
{
    struct layout layout = {0};
    int64_t stride = 1;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        layout.strides[axis] = stride;
        stride *= MAX(shape->dims[axis], 1);
    }
    return layout;
}

bool layout_is_contiguous(const struct layout *layout, const struct shape *shape)
{
    if (shape_count(shape) == 0)
        return true;
    int64_t stride = 1;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        if (shape->dims[axis] != 1 && layout->strides[axis] != stride)
            return false;
        stride *= shape->dims[axis];
    }
    return true;
}

void layout_simplify(struct layout *layout, struct shape *shape)
{
    int rank = 0;
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t size = shape->dims[axis], stride = layout->strides[axis];
        if (size == 1)
            continue;
        if (rank > 0 && layout->strides[rank - 1] == stride * size)
            size *= shape->dims[--rank];
        shape->dims[rank] = size;
        layout->strides[rank++] = stride;
    }
    shape->rank = rank;
}

/* The index along each axis of element `number`, with the number's sign. */
static void split_number(int64_t number, const struct shape *shape, int64_t *index)
{
    for (int axis = shape->rank - 1; axis > 0; axis--) {
        index[axis] = number % shape->dims[axis];
        number /= shape->dims[axis];
    }
    index[0] = number;
}

static int64_t place_number(int64_t number, const struct layout *layout, const struct shape *shape)
{
    int64_t index[MAX_RANK], place = 0;
    split_number(number, shape, index);
    for (int axis = 0; axis < shape->rank; axis++)
        place += index[axis] * layout->strides[axis];
    return place;
}

/* Each stride of a walk is a step along the shape's axes. If no sum of steps leaves an axis,
 * nothing carries into the next one, and so the walk is linear in every index. */
static bool walk_never_carries(const struct shape *shape, int rank, const int64_t *dims,
                               int64_t offset, const int64_t *strides)
{
    int64_t low[MAX_RANK], high[MAX_RANK], step[MAX_RANK];
    split_number(offset, shape, low);
    split_number(offset, shape, high);
    for (int k = 0; k < rank; k++) {
        split_number(strides[k], shape, step);
        for (int axis = 0; axis < shape->rank; axis++)
            *(step[axis] < 0 ? &low[axis] : &high[axis]) += step[axis] * MAX(dims[k] - 1, 0);
    }
    for (int axis = 0; axis < shape->rank; axis++)
        if (low[axis] < 0 || high[axis] >= shape->dims[axis])
            return false;
    return true;
}

bool layout_compose(const struct layout *layout, const struct shape *shape, int rank,
                    const int64_t *dims, int64_t *offset, int64_t *strides)
{
    struct layout simple = *layout;
    struct shape axes = *shape;
    layout_simplify(&simple, &axes);
    if (shape_count(&axes) == 0)
        axes.rank = 0;
    if (axes.rank > 1 && !walk_never_carries(&axes, rank, dims, *offset, strides))
        return false;
    *offset = simple.offset + place_number(*offset, &simple, &axes);
    for (int k = 0; k < rank; k++)
        strides[k] = dims[k] > 1 ? place_number(strides[k], &simple, &axes) : 0;
    return true;
}
