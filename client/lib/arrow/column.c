#include "column.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "element.h"
#include "list.h"

/* Far past any memory, and small enough that sizes in bytes cannot wrap. */
static const int64_t MAX_ELEMENTS = INT64_C(1) << 56;

/* The elements in one item at `level`, or 0 while that is unseen. False if there are too many. */
static bool count_elements(const struct arrow_type *type, int level, int64_t *count)
{
    *count = 1;
    for (; level < type->n_lists; level++) {
        int64_t size = type->lists[level].size;
        if (__builtin_mul_overflow(*count, size == SIZE_UNSEEN ? 0 : size, count))
            return false;
    }
    return true;
}

static gpuc_status size_rows(struct arrow_column *column, gpuc_error *err)
{
    if (!count_elements(&column->type, 0, &column->row_elements))
        return FAIL(err, GPUC_E_SHAPE, "its lists are too large to exist");
    return GPUC_OK;
}

gpuc_status arrow_column_init(struct arrow_column *column, const struct ArrowSchema *schema,
                              const gpuc_arrow_options *options, gpuc_error *err)
{
    TRY(arrow_type_parse(&column->type, schema, options, err));
    if (!(options->flags & GPUC_ARROW_IGNORE_METADATA))
        TRY(arrow_tensor_parse(&column->tensor, &column->type, schema, err));
    return size_rows(column, err);
}

void arrow_column_fini(struct arrow_column *column)
{
    free(column->data.data);
    free(column->validity.data);
    dictionary_fini(&column->strings);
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

/* From here on, a position counts from the end of the elements that the column has so far. */
static gpuc_status set_null(struct arrow_column *column, int64_t position, int64_t n_elements,
                            gpuc_error *err)
{
    int64_t first = column->n_elements + position;
    TRY(extend_validity(column, first + n_elements, err));
    for (int64_t i = first; i < first + n_elements; i++)
        ((uint8_t *)column->validity.data)[i / 8] &= (uint8_t) ~(1U << i % 8);
    return GPUC_OK;
}

static bool is_set_null(const struct arrow_column *column, int64_t position)
{
    int64_t bit = column->n_elements + position;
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
        if (arrow_is_null(range.array, range.first + i))
            TRY(set_null(column, i * share, share, err));
    return GPUC_OK;
}

/* Goes down through the fixed-size lists below the measured ones, to their elements. */
static gpuc_status descend(struct arrow_column *column, struct arrow_range *range,
                           int64_t n_elements, gpuc_error *err)
{
    for (int i = column->type.n_measured; i < column->type.n_lists; i++) {
        const struct arrow_list *list = &column->type.lists[i];
        TRY(arrow_list_check(list, range->array, range->first + range->count, err));
        TRY(copy_nulls(column, *range, n_elements, err));
        int64_t n_lists = range->count;
        *range = arrow_list_items(list, range->array, range->first);
        range->count *= n_lists;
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
    if (arrow_is_null(entries, entry))
        return set_null(column, position, 1, err);
    TRY(arrow_read_element(&column->type.element, entries, entry, &column->strings, out, err));
    if (known_codes)
        known_codes[entry] = *(uint32_t *)out + 1;
    return GPUC_OK;
}

/* Most rows of a dictionary of strings have an entry that has been met before. This converts such
 * rows from `position` on, for the usual type of index, and gives the first that is not one. */
static int64_t decode_known(const struct arrow_column *column, struct arrow_range range,
                            int64_t position, const uint32_t *known_codes, uint32_t *codes)
{
    if (column->type.index_type != GPUC_I32)
        return position;
    const char *indices = (const char *)range.array->buffers[1] +
                          (size_t)(range.array->offset + range.first) * sizeof(int32_t);
    int64_t n_entries = range.array->dictionary->length;
    for (int32_t entry; position < range.count; position++) {
        memcpy(&entry, indices + (size_t)position * sizeof(entry), sizeof(entry));
        if (entry < 0 || entry >= n_entries || !known_codes[entry] || is_set_null(column, position))
            break;
        codes[position] = known_codes[entry] - 1;
    }
    return position;
}

static gpuc_status convert_each(struct arrow_column *column, struct arrow_range range,
                                uint32_t *known_codes, char *elements, gpuc_error *err)
{
    const struct arrow_type *type = &column->type;
    size_t width_bytes = gpuc_type_size(type->element.type);
    memset(elements, 0, (size_t)range.count * width_bytes);
    for (int64_t i = 0; i < range.count; i++) {
        if (known_codes)
            i = decode_known(column, range, i, known_codes, (uint32_t *)elements);
        if (i == range.count || is_set_null(column, i))
            continue;
        char *out = elements + (size_t)i * width_bytes;
        gpuc_status status = type->index_type
                                 ? decode(column, range, i, known_codes, out, err)
                                 : arrow_read_element(&type->element, range.array, range.first + i,
                                                      &column->strings, out, err);
        if (status != GPUC_OK)
            return FAIL(err, status, "row %" PRId64 ": %s",
                        (column->n_elements + i) / column->row_elements, err->message);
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
    if (may_share && (uintptr_t)data % MIN(width_bytes, sizeof(int64_t)) == 0)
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
    column->n_elements += n_elements;
    return GPUC_OK;
}

static gpuc_status append_nulls(struct arrow_column *column, int64_t n_elements, gpuc_error *err)
{
    size_t size_bytes = (size_t)n_elements * gpuc_type_size(column->type.element.type);
    if (!size_bytes)
        return GPUC_OK;
    if (!buffer_reserve(&column->data, column->data.size + size_bytes))
        return FAIL_MEMORY(err);
    memset(column->data.data + column->data.size, 0, size_bytes);
    column->data.size += size_bytes;
    TRY(set_null(column, 0, n_elements, err));
    column->n_elements += n_elements;
    return GPUC_OK;
}

/* `table` is NULL, or the struct that holds `array`. */
static bool is_null_list(const struct ArrowArray *table, const struct ArrowArray *array,
                         int64_t index)
{
    return (table && arrow_is_null(table, index - table->offset)) || arrow_is_null(array, index);
}

/* Appends a measured range. A null list has no items, so it goes by runs of lists whose items lie
 * side by side. */
static gpuc_status append_lists(struct arrow_column *column, int level,
                                const struct ArrowArray *table, struct arrow_range range,
                                bool may_share, gpuc_error *err)
{
    int64_t share, end = range.first + range.count;
    count_elements(&column->type, level, &share);
    if (level == column->type.n_measured)
        return append_elements(column, range, range.count * share, may_share, err);
    const struct arrow_list *list = &column->type.lists[level];
    for (int64_t i = range.first; i < end;) {
        if (is_null_list(table, range.array, i++)) {
            TRY(append_nulls(column, share, err));
            continue;
        }
        struct arrow_range run = arrow_list_items(list, range.array, i - 1);
        for (; i < end && !is_null_list(table, range.array, i) &&
               arrow_list_items(list, range.array, i).first == run.first + run.count;
             i++)
            run.count += list->size;
        bool is_whole = run.count == range.count * list->size;
        TRY(append_lists(column, level + 1, NULL, run, may_share && is_whole, err));
    }
    return GPUC_OK;
}

static gpuc_status measure_rows(struct arrow_column *column, const struct ArrowArray *table,
                                struct arrow_range range, gpuc_error *err)
{
    for (int64_t i = 0; i < range.count; i++) {
        if (table && arrow_is_null(table, i))
            continue;
        struct arrow_range row = {range.array, range.first + i, 1};
        gpuc_status status = arrow_list_measure(&column->type, 0, row, err);
        if (status != GPUC_OK)
            return FAIL(err, status, "row %" PRId64 ": %s", column->n_rows + i, err->message);
    }
    return size_rows(column, err);
}

static gpuc_status append_rows(struct arrow_column *column, const struct ArrowArray *table,
                               struct arrow_range range, bool may_share, gpuc_error *err)
{
    int64_t n_elements = range.count * column->row_elements;
    /* The rows that came before the size of a list was seen. */
    TRY(append_nulls(column, column->n_rows * column->row_elements - column->n_elements, err));
    if (!n_elements || column->type.element.storage == STORED_NOWHERE)
        return append_nulls(column, n_elements, err);
    if (table && !column->type.n_measured)
        TRY(copy_nulls(column, (struct arrow_range){table, 0, range.count}, n_elements, err));
    TRY(append_lists(column, 0, table, range, may_share, err));
    return column->validity.size ? extend_validity(column, column->n_elements, err) : GPUC_OK;
}

gpuc_status arrow_column_append(struct arrow_column *column, const struct ArrowArray *table,
                                const struct ArrowArray *array, bool may_share, gpuc_error *err)
{
    struct arrow_range range = {array, table ? table->offset : 0,
                                table ? table->length : array->length};
    if (range.count < 0 || range.count > MAX_ELEMENTS - column->n_rows)
        return FAIL(err, GPUC_E_SHAPE, "it cannot have %" PRId64 " rows", range.count);
    if (column->type.n_measured)
        TRY(measure_rows(column, table, range, err));
    int64_t n_rows = column->n_rows + range.count, n_elements;
    if (__builtin_mul_overflow(n_rows, column->row_elements, &n_elements) ||
        n_elements > MAX_ELEMENTS)
        return FAIL(err, GPUC_E_SHAPE, "it cannot have %" PRId64 " rows", n_rows);
    TRY(append_rows(column, table, range, may_share, err));
    column->n_rows = n_rows;
    return GPUC_OK;
}

/* Fills `to`, which is zeroed, with the column's elements in the order of its tensors' axes. */
static gpuc_status reorder(const struct arrow_column *column, struct arrow_column *to,
                           gpuc_error *err)
{
    size_t width_bytes = gpuc_type_size(column->type.element.type);
    const char *data = column->shared_data ? column->shared_data : column->data.data;
    if (!buffer_reserve(&to->data, (size_t)column->n_elements * width_bytes))
        return FAIL_MEMORY(err);
    TRY(extend_validity(to, column->validity.size ? column->n_elements : 0, err));
    for (int64_t i = 0; i < column->n_elements; i++) {
        int64_t stored = arrow_tensor_locate(&column->tensor, i);
        memcpy(to->data.data + (size_t)i * width_bytes, data + (size_t)stored * width_bytes,
               width_bytes);
        if (column->validity.size && !arrow_bit(column->validity.data, stored))
            TRY(set_null(to, i, 1, err));
    }
    return GPUC_OK;
}

gpuc_status arrow_column_finish(struct arrow_column *column, gpuc_error *err)
{
    if (!column->tensor.is_permuted || !column->n_elements)
        return GPUC_OK;
    struct arrow_column reordered = {0};
    gpuc_status status = reorder(column, &reordered, err);
    free(column->data.data);
    free(column->validity.data);
    column->shared_data = NULL;
    column->data = reordered.data;
    column->validity = reordered.validity;
    return status;
}

gpuc_status arrow_column_from_range(struct arrow_column *column, int64_t start, int64_t step,
                                    int64_t count, gpuc_error *err)
{
    if (count && !buffer_reserve(&column->data, (size_t)count * sizeof(int64_t)))
        return FAIL_MEMORY(err);
    for (int64_t i = 0; i < count; i++)
        ((int64_t *)column->data.data)[i] = start + i * step;
    column->type.element.type = GPUC_I64;
    column->n_rows = count;
    return GPUC_OK;
}

gpuc_array arrow_column_view(const struct arrow_column *column)
{
    gpuc_array array = {
        .type = column->type.element.type,
        .rank = 1,
        .shape = {column->n_rows},
        .data = column->shared_data ? column->shared_data : column->data.data,
        .validity = (const uint8_t *)column->validity.data,
        .dictionary = dictionary_view(&column->strings),
        .nullable = column->validity.data != NULL,
        .precision = column->type.element.precision,
        .scale = column->type.element.scale,
    };
    for (int i = 0; i < column->type.n_lists - (column->tensor.schema != NULL); i++) {
        int64_t size = column->type.lists[i].size;
        array.shape[array.rank++] = size == SIZE_UNSEEN ? 0 : size;
    }
    for (int i = 0; i < column->tensor.rank; i++)
        array.shape[array.rank++] = column->tensor.shape[i];
    return array;
}
