/* NumPy's .npy files. One that is already laid out as a device wants it is mapped, not copied. */
#include "formats/array/npy.h"

#include <byteswap.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "formats/array/npy_header.h"
#include "formats/calendar.h"
#include "formats/dictionary.h"
#include "formats/element.h"

#define NOT_A_TIME INT64_MIN

/* Visits a file's items in C order, whichever order they are stored in. */
struct npy_iterator {
    const struct npy_header *header;
    const char *item;
    int64_t position[GPUC_MAX_RANK];
    int64_t stride_bytes[GPUC_MAX_RANK];
};

static struct npy_iterator iterator_start(const struct npy_header *header, const char *data)
{
    const gpuc_array *array = &header->array;
    struct npy_iterator iterator = {.header = header, .item = data};
    for (int axis = 0; axis < array->rank; axis++) {
        int64_t stride = header->fortran_order ? array_extent(array, 0, axis)
                                               : array_extent(array, axis + 1, array->rank);
        iterator.stride_bytes[axis] = stride * (int64_t)header->item_bytes;
    }
    return iterator;
}

static void iterator_advance(struct npy_iterator *iterator)
{
    const gpuc_array *array = &iterator->header->array;
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        if (++iterator->position[axis] < array->shape[axis]) {
            iterator->item += iterator->stride_bytes[axis];
            return;
        }
        iterator->item -= (array->shape[axis] - 1) * iterator->stride_bytes[axis];
        iterator->position[axis] = 0;
    }
}

static uint64_t iterator_load(const struct npy_iterator *iterator, size_t size_bytes, int64_t index)
{
    uint64_t bits = element_load(iterator->item, size_bytes, index);
    return iterator->header->swapped ? bswap_64(bits) >> (64 - 8 * size_bytes) : bits;
}

static bool has_not_a_time(gpuc_type type)
{
    return type == GPUC_DATE || type == GPUC_TIMESTAMP || type == GPUC_DURATION;
}

static void read_numbers(struct npy_iterator iterator, int64_t count, void *data)
{
    size_t size = iterator.header->item_bytes;
    for (int64_t i = 0; i < count; i++, iterator_advance(&iterator))
        element_store(data, size, i, iterator_load(&iterator, size, 0));
}

/* From steps of the file's unit to days or microseconds. A tie is rounded to even. */
static gpuc_status convert_time(const struct npy_header *header, bool rounds, int64_t *time,
                                struct failure *err)
{
    struct npy_time_unit unit = header->time_unit;
    bool is_date = header->array.type == GPUC_DATE;
    if (__builtin_mul_overflow(*time, unit.multiple, time) || (is_date && *time != (int32_t)*time))
        return FAIL(err, GPUC_E_VALUE, "is out of range");
    if (unit.divisor > 1) {
        int64_t rest = *time % unit.divisor;
        if (rest != 0 && !rounds)
            return FAIL(err, GPUC_E_VALUE,
                        "has a fraction of a microsecond; round it with --round-times, or cut it "
                        "with astype('%s64[us]')",
                        header->array.type == GPUC_DURATION ? "timedelta" : "datetime");
        int64_t away = rest < 0 ? -1 : 1, excess = 2 * rest * away - unit.divisor;
        *time /= unit.divisor;
        if (excess > 0 || (excess == 0 && *time % 2))
            *time += away;
    }
    if (unit.is_months) {
        int64_t month = (*time % 12 + 12) % 12;
        calendar_days(1970 + (*time - month) / 12, month + 1, 1, time);
    }
    return is_date && *time != (int32_t)*time ? FAIL(err, GPUC_E_VALUE, "is out of range")
                                              : GPUC_OK;
}

static gpuc_status read_times(struct npy_iterator iterator, const struct reading *reading,
                              gpuc_array *array, void *data, struct failure *err)
{
    int64_t count = gpuc_array_count(array);
    uint8_t *validity = dataset_alloc(reading->dataset, (size_t)count / 8 + 1, 1);
    if (!validity)
        return FAIL_MEMORY(err);
    for (int64_t i = 0; i < count; i++, iterator_advance(&iterator)) {
        int64_t time = (int64_t)iterator_load(&iterator, sizeof(time), 0);
        if (time == NOT_A_TIME) {
            array->validity = validity;
            continue;
        }
        gpuc_status status =
            convert_time(iterator.header, reading->options->round_times, &time, err);
        if (status != GPUC_OK)
            return FAIL(err, status, "the %s at position %" PRId64 " %s",
                        gpuc_type_name(array->type), i, failure_message(err));
        validity[i / 8] |= 1U << (i % 8);
        element_store(data, gpuc_type_size(array->type), i, (uint64_t)time);
    }
    return GPUC_OK;
}

/* Text is stored as code points, padded with zeros. Its UTF-8 is never longer. */
static gpuc_status encode_item(const struct npy_iterator *iterator, char *scratch,
                               struct byte_span *text, struct failure *err)
{
    int64_t length = (int64_t)iterator->header->item_bytes / 4;
    while (length > 0 && iterator_load(iterator, 4, length - 1) == 0)
        length--;
    *text = (struct byte_span){scratch, 0};
    for (int64_t i = 0; i < length; i++) {
        size_t size = utf8_encode((uint32_t)iterator_load(iterator, 4, i), scratch + text->size);
        if (size == 0)
            return FAIL(err, GPUC_E_INVALID, "it holds text that is not Unicode");
        text->size += size;
    }
    return GPUC_OK;
}

static gpuc_status read_texts(struct npy_iterator iterator, struct dataset *dataset,
                              gpuc_array *array, int32_t *codes, struct failure *err)
{
    int64_t count = gpuc_array_count(array);
    struct dictionary_builder dictionary = {0};
    char *scratch = malloc(iterator.header->item_bytes + 1);
    gpuc_status status = scratch ? GPUC_OK : FAIL_MEMORY(err);
    for (int64_t i = 0; status == GPUC_OK && i < count; i++, iterator_advance(&iterator)) {
        struct byte_span text;
        status = encode_item(&iterator, scratch, &text, err);
        if (status == GPUC_OK)
            status = dictionary_add(&dictionary, text, &codes[i], err);
    }
    if (status == GPUC_OK)
        status = dictionary_finish(&dictionary, dataset, &array->dictionary, err);
    dictionary_fini(&dictionary);
    free(scratch);
    return status;
}

gpuc_status npy_decode(const struct reading *reading, struct byte_span bytes, gpuc_array *array,
                       struct failure *err)
{
    struct dataset *dataset = reading->dataset;
    struct npy_header header;
    TRY(npy_header_read(bytes, &header, err));
    *array = header.array;
    array->data = bytes.bytes + header.data_offset;
    bool in_order = !header.swapped && (!header.fortran_order || array->rank < 2);
    if (array->type <= GPUC_F64 && in_order)
        return GPUC_OK;
    struct npy_iterator iterator = iterator_start(&header, array->data);
    int64_t count = gpuc_array_count(array);
    void *data = dataset_alloc(dataset, (size_t)count, gpuc_type_size(array->type));
    if (!data)
        return FAIL_MEMORY(err);
    array->data = data;
    if (array->type == GPUC_STR)
        return read_texts(iterator, dataset, array, data, err);
    if (has_not_a_time(array->type))
        return read_times(iterator, reading, array, data, err);
    read_numbers(iterator, count, data);
    return GPUC_OK;
}

gpuc_status npy_read(const struct reading *reading, struct failure *err)
{
    struct dataset *dataset = reading->dataset;
    dataset->mapping_bytes = reading->input.size_bytes;
    TRY(input_map(&reading->input, &dataset->mapping, err));
    TRY(dataset_shape(dataset, GPUC_ARRAY, 1, err));
    return npy_decode(reading, (struct byte_span){dataset->mapping, dataset->mapping_bytes},
                      dataset->arrays, err);
}

static void write_times(FILE *file, const gpuc_array *array)
{
    npy_header_write(file, array, sizeof(int64_t));
    for (int64_t i = 0, count = gpuc_array_count(array); i < count; i++) {
        int64_t time = array->type == GPUC_DATE ? ((const int32_t *)array->data)[i]
                                                : ((const int64_t *)array->data)[i];
        if (!gpuc_array_is_valid(array, i))
            time = NOT_A_TIME;
        fwrite_unlocked(&time, sizeof(time), 1, file);
    }
}

/* Gives 0 once the text is used up. */
static uint32_t take_character(struct byte_span *text)
{
    uint32_t code = 0;
    size_t size = text->size > 0 ? MAX(utf8_decode(*text, &code), 1) : 0;
    *text = (struct byte_span){text->bytes + size, text->size - size};
    return code;
}

static void write_texts(FILE *file, const gpuc_array *array)
{
    const int32_t *codes = array->data;
    int64_t count = gpuc_array_count(array);
    size_t longest = 1;
    for (int64_t i = 0; i < count; i++) {
        struct byte_span text = dictionary_entry(&array->dictionary, codes[i]);
        for (size_t length = 1; text.size > 0; length++, take_character(&text))
            longest = MAX(longest, length);
    }
    npy_header_write(file, array, 4 * longest);
    for (int64_t i = 0; i < count; i++) {
        struct byte_span text = dictionary_entry(&array->dictionary, codes[i]);
        for (size_t k = 0; k < longest; k++) {
            uint32_t code = take_character(&text);
            fwrite_unlocked(&code, sizeof(code), 1, file);
        }
    }
}

gpuc_status npy_write(const struct writing *writing, struct failure *err)
{
    const gpuc_array *array = writing->value->arrays;
    if (writing->value->kind == GPUC_TABLE)
        return FAIL(err, GPUC_E_TYPE, "NPY holds no table; write CSV, one column, or matrix(t)");
    if (array->type == GPUC_BF16)
        return FAIL(err, GPUC_E_TYPE, "NPY has no bf16; write cast(x, f32)");
    if (array->type == GPUC_DECIMAL || array->type == GPUC_TIME)
        return FAIL(err, GPUC_E_TYPE, "NPY has no %s; write cast(x, %s), or CSV",
                    gpuc_type_name(array->type), array->type == GPUC_TIME ? "duration" : "f64");
    if (has_not_a_time(array->type)) {
        write_times(writing->file, array);
    } else if (array_has_nulls(array)) {
        return FAIL(err, GPUC_E_VALUE, "NPY holds no nulls; write fill_null(x, VALUE), or CSV");
    } else if (array->type == GPUC_STR) {
        write_texts(writing->file, array);
    } else {
        size_t count = (size_t)gpuc_array_count(array);
        npy_header_write(writing->file, array, gpuc_type_size(array->type));
        if (count > 0)
            fwrite(array->data, gpuc_type_size(array->type), count, writing->file);
    }
    return GPUC_OK;
}
