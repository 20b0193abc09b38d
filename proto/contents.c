#include "proto/contents.h"

#include <stdlib.h>

/* Far past any memory, and small enough that sums of such sizes cannot wrap. */
static const uint64_t MAX_BYTES = UINT64_C(1) << 60;

static enum status refuse(const char **fault, enum status status, const char *reason)
{
    *fault = reason;
    return status;
}

static enum status count_elements(const Gpuc__Array *array, uint64_t *count, const char **fault)
{
    if (array->n_shape > MAX_RANK)
        return refuse(fault, E_SHAPE, "an array has at most 8 axes");
    uint64_t product = 1; /* of the axes that are not empty, so that strides cannot wrap either */
    bool is_empty = false;
    for (size_t axis = 0; axis < array->n_shape; axis++) {
        int64_t length = array->shape[axis];
        if (length < 0)
            return refuse(fault, E_SHAPE, "the length of an axis is negative");
        if (length == 0)
            is_empty = true;
        else if (__builtin_mul_overflow(product, length, &product) || product > MAX_BYTES)
            return refuse(fault, E_SHAPE, "the shape is too large to exist");
    }
    *count = is_empty ? 0 : product;
    return OK;
}

static enum status size_parts(const Gpuc__Array *array, struct contents_part *parts,
                              const char **fault)
{
    size_t element_bytes = dtype_size(contents_dtype(array));
    if (element_bytes == 0 && array->type == TYPE_DECIMAL)
        return refuse(fault, E_TYPE, DECIMAL_RULE);
    if (element_bytes == 0)
        return refuse(fault, E_TYPE, "the element type is unknown");
    uint64_t count;
    enum status status = count_elements(array, &count, fault);
    if (status != OK)
        return status;
    parts[PART_DATA].size_bytes = count * element_bytes;
    parts[PART_MASK].size_bytes = array->nullable ? count : 0;
    if (array->type != TYPE_STR)
        return OK;
    if (array->n_strings > INT32_MAX || array->string_bytes > MAX_BYTES)
        return refuse(fault, E_LIMIT, "the dictionary is too large");
    parts[PART_OFFSETS].size_bytes = (array->n_strings + 1) * sizeof(int64_t);
    parts[PART_STRINGS].size_bytes = array->string_bytes;
    return OK;
}

enum status contents_init(struct contents *contents, const Gpuc__Value *value, const char **fault)
{
    *contents = (struct contents){.n_parts = value->n_arrays * PARTS_PER_ARRAY};
    contents->parts = calloc(contents->n_parts + 1, sizeof(struct contents_part));
    if (!contents->parts)
        return refuse(fault, E_MEMORY, "out of host memory");
    for (size_t i = 0; i < value->n_arrays; i++) {
        enum status status =
            size_parts(value->arrays[i], contents->parts + i * PARTS_PER_ARRAY, fault);
        if (status != OK)
            return status;
    }
    for (size_t i = 0; i < contents->n_parts; i++) {
        struct contents_part *part = &contents->parts[i];
        part->offset = contents->size_bytes;
        contents->size_bytes += part->size_bytes + -part->size_bytes % PART_ALIGN_BYTES;
        if (contents->size_bytes > MAX_BYTES)
            return refuse(fault, E_SHAPE, "the shape is too large to exist");
    }
    return OK;
}

void contents_fini(struct contents *contents)
{
    free(contents->parts);
    *contents = (struct contents){0};
}

static size_t first_part_ending_after(const struct contents *contents, uint64_t offset)
{
    size_t low = 0, high = contents->n_parts;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (contents->parts[middle].offset + contents->parts[middle].size_bytes > offset)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

bool contents_next(const struct contents *contents, uint64_t offset, uint64_t size_bytes,
                   struct contents_piece *piece)
{
    uint64_t end = offset + size_bytes;
    size_t i = piece->size_bytes ? piece->part + 1 : first_part_ending_after(contents, offset);
    for (; i < contents->n_parts && contents->parts[i].offset < end; i++) {
        const struct contents_part *part = &contents->parts[i];
        uint64_t part_end = part->offset + part->size_bytes;
        uint64_t from = part->offset > offset ? part->offset : offset;
        uint64_t to = part_end < end ? part_end : end;
        if (from < to) {
            *piece = (struct contents_piece){i, from - part->offset, from - offset, to - from};
            return true;
        }
    }
    return false;
}
