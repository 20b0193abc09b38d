#include "request/batch/split.h"

#include <string.h>

void batch_shapes_of(const struct pipeline_output *output, struct batch_part whole,
                     struct batch_shapes *shapes)
{
    int count = 0;
    shapes->length = whole.length;
    shapes->count = 0;
    for (int i = 0; i < output->n_results; i++) {
        for (int k = 0; k < value_array_count(output->results[i]); k++) {
            const struct shape *shape = &value_array_at(output->results[i], k)->shape;
            if (count == BATCH_MAX_ARRAYS || shape->rank == 0 || shape->dims[0] != whole.rows)
                return;
            shapes->items[count++] = *shape;
        }
    }
    shapes->count = count;
}

static bool narrow_axes(struct shape *shape, int64_t length, const struct shape *other,
                        int64_t other_length, int64_t own_length)
{
    for (int axis = 1; axis < shape->rank; axis++) {
        if (shape->dims[axis] == length && other->dims[axis] == other_length)
            shape->dims[axis] = own_length;
        else if (shape->dims[axis] != other->dims[axis])
            return false;
    }
    return shape->rank == other->rank;
}

bool batch_shapes_narrow(struct batch_shapes *shapes, const struct batch_shapes *other,
                         struct batch_part part)
{
    bool is_padded = part.length != shapes->length;
    if (is_padded && (other->count != shapes->count || other->length == shapes->length))
        return false;
    for (int i = 0; i < shapes->count; i++) {
        shapes->items[i].dims[0] = part.rows;
        if (is_padded && !narrow_axes(&shapes->items[i], shapes->length, &other->items[i],
                                      other->length, part.length))
            return false;
    }
    return shapes->count > 0;
}

static struct array view_rows(const struct array *whole, int64_t first_row,
                              const struct shape *shape)
{
    struct array part = array_share(whole);
    part.shape = *shape;
    for (int plane = 0; plane < dtype_plane_count(part.dtype); plane++)
        part.planes[plane].layout.offset += first_row * part.planes[plane].layout.strides[0];
    part.valid.layout.offset += first_row * part.valid.layout.strides[0];
    return part;
}

enum status batch_split(struct request *request, const struct pipeline_output *whole,
                        int64_t first_row, const struct batch_shapes *shapes,
                        struct pipeline_output *output)
{
    struct value **results =
        request_alloc(request, (size_t)whole->n_results * sizeof(struct value *));
    if (!results)
        return E_MEMORY;
    const struct shape *shape = shapes->items;
    for (int i = 0; i < whole->n_results; i++) {
        struct value *from = whole->results[i];
        results[i] = value_new(from->kind, from->n_columns);
        TRY(request_hold(request, results[i]));
        for (int k = 0; k < from->n_columns; k++) {
            results[i]->columns[k].name = strdup(from->columns[k].name);
            if (!results[i]->columns[k].name)
                return FAIL_MEMORY(request_error(request));
        }
        for (int k = 0; k < value_array_count(from); k++)
            *value_array_at(results[i], k) = view_rows(value_array_at(from, k), first_row, shape++);
    }
    *output = (struct pipeline_output){whole->n_results, results};
    return OK;
}
