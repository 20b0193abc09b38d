#include "formats/element.h"

#include <string.h>

#include "formats/calendar.h"
#include "formats/decimal_text.h"
#include "formats/number_text.h"

struct byte_span dictionary_entry(const gpuc_dictionary *dictionary, int64_t code)
{
    const int64_t *offsets = dictionary->offsets + code;
    size_t size = (size_t)(offsets[1] - offsets[0]);
    return (struct byte_span){size ? dictionary->bytes + offsets[0] : "", size};
}

struct byte_span element_text(const gpuc_array *array, int64_t index,
                              char scratch[ELEMENT_MAX_BYTES])
{
    size_t size = gpuc_type_size(array->type);
    if (array->type == GPUC_DECIMAL) {
        char *end = decimal_write(scratch, (const gpuc_decimal *)array->data + index, array->scale);
        return (struct byte_span){scratch, (size_t)(end - scratch)};
    }
    uint64_t bits = element_load(array->data, size, index);
    size_t unused_bits = 64 - 8 * size;
    int64_t integer = (int64_t)(bits << unused_bits) >> unused_bits;
    char *end;
    if (array->type == GPUC_STR)
        return dictionary_entry(&array->dictionary, integer);
    if (array->type == GPUC_BOOL)
        return span_of(bits ? "true" : "false");
    if (array->type == GPUC_DATE)
        end = calendar_write_date(scratch, integer);
    else if (array->type == GPUC_TIMESTAMP)
        end = calendar_write_timestamp(scratch, integer);
    else if (array->type == GPUC_DURATION || array->type == GPUC_TIME)
        end = calendar_write_clock(scratch, integer);
    else if (type_is_float(array->type))
        end = number_write_float(scratch, array->type, bits);
    else if (type_is_signed(array->type))
        end = number_write_signed(scratch, integer);
    else
        end = number_write_unsigned(scratch, bits);
    return (struct byte_span){scratch, (size_t)(end - scratch)};
}

int64_t array_extent(const gpuc_array *array, int first, int end)
{
    uint64_t extent = 1; /* unsigned: the other axes of an empty array may be of any size */
    for (int axis = first; axis < end; axis++)
        extent *= (uint64_t)array->shape[axis];
    return (int64_t)extent;
}

bool array_has_nulls(const gpuc_array *array)
{
    int64_t count = array->validity ? gpuc_array_count(array) : 0;
    int64_t i = 0;
    while (array->validity_offset == 0 && i + 8 <= count && array->validity[i / 8] == 0xFF)
        i += 8;
    while (i < count && gpuc_array_is_valid(array, i))
        i++;
    return i < count;
}

struct shape_label shape_label(const gpuc_array *array)
{
    struct shape_label label = {"["};
    char *end = label.text + 1;
    for (int axis = 0; axis < array->rank; axis++)
        end = number_write_signed(stpcpy(end, axis ? ", " : ""), array->shape[axis]);
    stpcpy(end, "]");
    return label;
}

int64_t value_rows(const gpuc_value *value)
{
    return value->n_arrays > 0 ? array_extent(value->arrays, 0, value->arrays->rank > 0) : 0;
}
