#include "column.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "element.h"

/* Far past any memory, and small enough that sizes in bytes cannot wrap. */
static const int64_t MAX_ELEMENTS = INT64_C(1) << 56;

/* The part of one array of a batch that the column takes. */
struct arrow_range {
    const struct ArrowArray *array;
    int64_t first, count;
};

gpuc_status arrow_column_init(struct arrow_column *column, const struct ArrowSchema *schema,
                              uint64_t flags, gpuc_error *err)
{
    TRY(arrow_type_parse(&column->type, schema, flags, err));
    column->row_elements = 1;
    for (int i = 0; i < column->type.n_lists; i++)
        if (__builtin_mul_overflow(column->row_elements, column->type.list_sizes[i],
                                   &column->row_elements))
            return FAIL(err, GPUC_E_SHAPE, "its lists are too large to exist");
    return GPUC_OK;
}

void arrow_column_fini(struct arrow_column *column)
{
    free(column->data.data);
    free(column->validity.data);
    dictionary_fini(&column->strings);
}

static bool is_null(const struct ArrowArray *array, int64_t index)
{
    return array->null_count && array->buffers[0] &&
           !arrow_bit(array->buffers[0], array->offset + index);
}

/* Makes the bitmap cover the column's first `n_elements`, with those that it gains valid. */
static gpuc_status extend_validity(struct arrow_column *column, int64_t n_elements, gpuc_error *err)
{
    struct byte_buffer *bitmap = &column->validity;
    size_t size_bytes = (size_t)(n_elements + 7) / 8;
    if (size_bytes <= bitmap->size)
        return GPUC_OK;
    if (!buffer_reserve(bitmap, size_bytes))
        return FAIL_MEMORY(err);
    memset(bitmap->data + bitmap->size, 0xFF, size_bytes - bitmap->size);
    bitmap->size = size_bytes;
    return GPUC_OK;
}

/* From here on, a position counts elements from the start of the batch being appended. */
static int64_t elements_before(const struct arrow_column *column)
{
    return column->n_rows * column->row_elements;
}

static gpuc_status set_null(struct arrow_column *column, int64_t position, int64_t n_elements,
                            gpuc_error *err)
{
    int64_t first = elements_before(column) + position;
    TRY(extend_validity(column, first + n_elements, err));
    for (int64_t i = first; i < first + n_elements; i++)
        ((uint8_t *)column->validity.data)[i / 8] &= (uint8_t) ~(1U << i % 8);
    return GPUC_OK;
}

static bool is_set_null(const struct arrow_column *column, int64_t position)
{
    int64_t bit = elements_before(column) + position;
    return (size_t)bit / 8 < column->validity.size && !arrow_bit(column->validity.data, bit);
}

/* Takes over the nulls of a range whose items each cover an equal share of `n_elements`. */
static gpuc_status copy_nulls(struct arrow_column *column, struct arrow_range range,
                              int64_t n_elements, gpuc_error *err)
{
    if (range.count == 0 || !range.array->null_count || !range.array->buffers[0])
        return GPUC_OK;
    int64_t share = n_elements / range.count;
    for (int64_t i = 0; i < range.count; i++)
        if (is_null(range.array, range.first + i))
            TRY(set_null(column, i * share, share, err));
    return GPUC_OK;
}

/* Goes down through the fixed-size lists to the range of their elements. */
static gpuc_status descend(struct arrow_column *column, struct arrow_range *range,
                           int64_t n_elements, gpuc_error *err)
{
    for (int i = 0; i < column->type.n_lists; i++) {
        const struct ArrowArray *list = range->array;
        int64_t size = column->type.list_sizes[i];
        if (list->offset < 0 || list->length < range->first + range->count || list->n_buffers < 1 ||
            list->n_children != 1)
            return FAIL(err, GPUC_E_INVALID, "the Arrow array does not match its schema");
        TRY(copy_nulls(column, *range, n_elements, err));
        *range = (struct arrow_range){list->children[0], (list->offset + range->first) * size,
                                      range->count * size};
    }
    return GPUC_OK;
}

/* `known_codes`, unless NULL, remembers code + 1 for each string of the Arrow dictionary. */
static gpuc_status decode(struct arrow_column *column, struct arrow_range range, int64_t position,
                          uint32_t *known_codes, void *out, gpuc_error *err)
{
    const struct ArrowArray *entries = range.array->dictionary;
    int64_t entry =
        arrow_read_integer(column->type.index_type, range.array, range.first + position);
    if (entry < 0 || entry >= entries->length)
        return FAIL(err, GPUC_E_INVALID, "index %" PRId64 " is outside its dictionary", entry);
    if (known_codes && known_codes[entry]) {
        *(uint32_t *)out = known_codes[entry] - 1;
        return GPUC_OK;
    }
    if (is_null(entries, entry))
        return set_null(column, position, 1, err);
    TRY(arrow_read_element(&column->type.element, entries, entry, &column->strings, out, err));
    if (known_codes)
        known_codes[entry] = *(uint32_t *)out + 1;
    return GPUC_OK;
}

static gpuc_status convert_each(struct arrow_column *column, struct arrow_range range,
                                uint32_t *known_codes, char *out, gpuc_error *err)
{
    const struct arrow_type *type = &column->type;
    size_t width_bytes = gpuc_type_size(type->element.type);
    memset(out, 0, (size_t)range.count * width_bytes);
    for (int64_t i = 0; i < range.count; i++, out += width_bytes) {
        if (is_set_null(column, i))
            continue;
        gpuc_status status = type->index_type
                                 ? decode(column, range, i, known_codes, out, err)
                                 : arrow_read_element(&type->element, range.array, range.first + i,
                                                      &column->strings, out, err);
        if (status != GPUC_OK)
            return FAIL(err, status, "row %" PRId64 ": %s",
                        column->n_rows + i / column->row_elements, err->message);
    }
    return GPUC_OK;
}

static gpuc_status convert(struct arrow_column *column, struct arrow_range range, char *out,
                           gpuc_error *err)
{
    const struct arrow_type *type = &column->type;
    if (!type->index_type)
        return convert_each(column, range, NULL, out, err);
    const struct ArrowArray *entries = range.array->dictionary;
    TRY(arrow_check_elements(entries, type->element.storage, entries ? entries->length : 0, err));
    /* Remembering codes would cost more than it saves if many small batches share a large
     * dictionary. Without the memory for it, the result is the same. */
    bool remembers = type->element.type == GPUC_STR && entries->length < range.count;
    uint32_t *known_codes =
        remembers ? calloc((size_t)entries->length + 1, sizeof(uint32_t)) : NULL;
    gpuc_status status = convert_each(column, range, known_codes, out, err);
    free(known_codes);
    return status;
}

static gpuc_status append_data(struct arrow_column *column, struct arrow_range range,
                               bool may_share, gpuc_error *err)
{
    size_t width_bytes = gpuc_type_size(column->type.element.type);
    size_t size_bytes = (size_t)range.count * width_bytes;
    if (column->type.index_type || column->type.element.storage != STORED_AS_IS) {
        if (!buffer_reserve(&column->data, column->data.size + size_bytes))
            return FAIL_MEMORY(err);
        column->data.size += size_bytes;
        return convert(column, range, column->data.data + column->data.size - size_bytes, err);
    }
    const char *data = (const char *)range.array->buffers[1] +
                       (size_t)(range.array->offset + range.first) * width_bytes;
    if (may_share && (uintptr_t)data % width_bytes == 0)
        column->shared_data = data;
    else if (!buffer_append(&column->data, data, size_bytes))
        return FAIL_MEMORY(err);
    return GPUC_OK;
}

static gpuc_status append_elements(struct arrow_column *column, struct arrow_range range,
                                   int64_t n_elements, bool may_share, gpuc_error *err)
{
    const struct arrow_type *type = &column->type;
    TRY(descend(column, &range, n_elements, err));
    TRY(arrow_check_elements(range.array, type->index_type ? STORED_AS_IS : type->element.storage,
                             range.first + range.count, err));
    TRY(copy_nulls(column, range, n_elements, err));
    TRY(append_data(column, range, may_share, err));
    if (column->validity.size)
        TRY(extend_validity(column, elements_before(column) + n_elements, err));
    return GPUC_OK;
}

gpuc_status arrow_column_append(struct arrow_column *column, const struct ArrowArray *table,
                                const struct ArrowArray *array, bool may_share, gpuc_error *err)
{
    struct arrow_range range = {array, table ? table->offset : 0,
                                table ? table->length : array->length};
    int64_t n_elements;
    if (range.count < 0 || range.count > MAX_ELEMENTS - column->n_rows ||
        __builtin_mul_overflow(range.count, column->row_elements, &n_elements) ||
        n_elements > MAX_ELEMENTS)
        return FAIL(err, GPUC_E_SHAPE, "it cannot have %" PRId64 " rows", range.count);
    if (table)
        TRY(copy_nulls(column, (struct arrow_range){table, 0, range.count}, n_elements, err));
    if (n_elements)
        TRY(append_elements(column, range, n_elements, may_share, err));
    column->n_rows += range.count;
    return GPUC_OK;
}

gpuc_array arrow_column_view(const struct arrow_column *column)
{
    gpuc_array array = {
        .type = column->type.element.type,
        .rank = 1 + column->type.n_lists,
        .shape = {column->n_rows},
        .data = column->shared_data ? column->shared_data : column->data.data,
        .validity = (const uint8_t *)column->validity.data,
        .dictionary = dictionary_view(&column->strings),
        .nullable = column->validity.data != NULL,
    };
    memcpy(array.shape + 1, column->type.list_sizes, sizeof(column->type.list_sizes));
    return array;
}
