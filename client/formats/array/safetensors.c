/* safetensors files: the length of a JSON header in 8 bytes, the header, which gives each tensor's
 * type, shape and range of bytes, and then the bytes. A file is mapped, not copied. */
#include <cJSON.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "formats/array/bundle.h"
#include "formats/codec.h"
#include "formats/element.h"

enum {
    LENGTH_BYTES = 8,
    MAX_HEADER_BYTES = 100 * 1000 * 1000, /* the format's own limit */
};

#define METADATA_KEY "__metadata__"
#define MAX_EXACT_DOUBLE 0x1p53

static const char *const type_names[] = {
    [GPUC_BOOL] = "BOOL", [GPUC_I8] = "I8",   [GPUC_I16] = "I16",   [GPUC_I32] = "I32",
    [GPUC_I64] = "I64",   [GPUC_U8] = "U8",   [GPUC_U16] = "U16",   [GPUC_U32] = "U32",
    [GPUC_U64] = "U64",   [GPUC_F16] = "F16", [GPUC_BF16] = "BF16", [GPUC_F32] = "F32",
    [GPUC_F64] = "F64",
};

/* Gives how many there are, or -1 unless `list` is at most `most` whole numbers from 0 up. */
static int read_sizes(const cJSON *list, int64_t *sizes, int most)
{
    int count = 0;
    if (!cJSON_IsArray(list))
        return -1;
    for (const cJSON *item = list->child; item; item = item->next) {
        double size = cJSON_GetNumberValue(item);
        if (count == most || !(size >= 0 && size <= MAX_EXACT_DOUBLE) || size != floor(size))
            return -1;
        sizes[count++] = (int64_t)size;
    }
    return count;
}

static gpuc_status read_type(const cJSON *entry, gpuc_array *array, struct failure *err)
{
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(entry, "dtype"));
    if (!name)
        return FAIL(err, GPUC_E_INVALID, "it has no dtype");
    for (array->type = GPUC_BOOL; array->type < ARRAY_LEN(type_names); array->type++)
        if (strcmp(type_names[array->type], name) == 0)
            return GPUC_OK;
    return FAIL(err, GPUC_E_UNSUPPORTED, "gpuc has no type for %s", excerpt(span_of(name)).text);
}

static bool fills_exactly(const gpuc_array *array, int64_t size_bytes)
{
    int64_t needed_bytes = (int64_t)gpuc_type_size(array->type);
    for (int axis = 0; axis < array->rank; axis++)
        if (__builtin_mul_overflow(needed_bytes, array->shape[axis], &needed_bytes))
            return false;
    return needed_bytes == size_bytes;
}

static gpuc_status read_tensor(const cJSON *entry, struct byte_span data, gpuc_array *array,
                               struct failure *err)
{
    TRY(read_type(entry, array, err));
    array->rank =
        read_sizes(cJSON_GetObjectItemCaseSensitive(entry, "shape"), array->shape, GPUC_MAX_RANK);
    if (array->rank < 0)
        return FAIL(err, GPUC_E_SHAPE, "its shape is not a list of at most %d sizes",
                    GPUC_MAX_RANK);
    int64_t range[2];
    if (read_sizes(cJSON_GetObjectItemCaseSensitive(entry, "data_offsets"), range, 2) != 2 ||
        !fills_exactly(array, range[1] - range[0]))
        return FAIL(err, GPUC_E_INVALID, "its data_offsets do not match its type and shape");
    if ((uint64_t)range[1] > data.size)
        return FAIL(err, GPUC_E_INVALID,
                    "it ends at byte %" PRId64 " of %zu; the file is cut short", range[1],
                    data.size);
    array->data = data.bytes + range[0];
    return GPUC_OK;
}

static size_t data_bytes(const gpuc_array *array)
{
    return (size_t)gpuc_array_count(array) * gpuc_type_size(array->type);
}

static int compare_places(const void *a, const void *b)
{
    const char *first = ((const gpuc_array *)a)->data, *second = ((const gpuc_array *)b)->data;
    return (first > second) - (first < second);
}

/* Sorts them by place. */
static gpuc_status refuse_overlaps(gpuc_array *arrays, size_t count, struct failure *err)
{
    qsort(arrays, count, sizeof(*arrays), compare_places);
    const gpuc_array *last = NULL;
    for (const gpuc_array *array = arrays; array < arrays + count; array++) {
        if (data_bytes(array) == 0)
            continue;
        if (last && (const char *)array->data < (const char *)last->data + data_bytes(last))
            return FAIL(err, GPUC_E_INVALID,
                        "the tensors '%s' and '%s' overlap; the file is damaged",
                        excerpt(span_of(last->name)).text, excerpt(span_of(array->name)).text);
        last = array;
    }
    return GPUC_OK;
}

static gpuc_status read_tensors(cJSON *header, struct byte_span data, struct dataset *dataset,
                                struct failure *err)
{
    cJSON_DeleteItemFromObjectCaseSensitive(header, METADATA_KEY);
    TRY(dataset_shape(dataset, GPUC_TABLE, (size_t)cJSON_GetArraySize(header), err));
    dataset->is_bundle = true;
    gpuc_array *array = dataset->arrays;
    for (const cJSON *entry = header->child; entry; entry = entry->next, array++) {
        array->name = dataset_adopt(dataset, strdup(entry->string));
        if (!array->name)
            return FAIL_MEMORY(err);
        gpuc_status status = read_tensor(entry, data, array, err);
        if (status != GPUC_OK)
            return FAIL(err, status, "tensor '%s': %s", excerpt(span_of(array->name)).text,
                        failure_message(err));
    }
    TRY(refuse_overlaps(dataset->arrays, dataset->value.n_arrays, err));
    return bundle_sort(dataset->arrays, dataset->value.n_arrays, err);
}

bool safetensors_starts(struct byte_span head)
{
    return head.size > LENGTH_BYTES && head.bytes[LENGTH_BYTES] == '{' &&
           element_load(head.bytes, LENGTH_BYTES, 0) <= MAX_HEADER_BYTES;
}

gpuc_status safetensors_read(const struct reading *reading, struct failure *err)
{
    struct dataset *dataset = reading->dataset;
    size_t size_bytes = dataset->mapping_bytes = reading->input.size_bytes;
    TRY(input_map(&reading->input, &dataset->mapping, err));
    uint64_t header_bytes =
        size_bytes < LENGTH_BYTES ? UINT64_MAX : element_load(dataset->mapping, LENGTH_BYTES, 0);
    if (header_bytes > MAX_HEADER_BYTES || header_bytes > size_bytes - LENGTH_BYTES)
        return FAIL(err, GPUC_E_INVALID, "it is not a safetensors file, or it is cut short");

    const char *text = (const char *)dataset->mapping + LENGTH_BYTES;
    struct byte_span data = {text + header_bytes, size_bytes - LENGTH_BYTES - header_bytes};
    cJSON *header = cJSON_ParseWithLength(text, header_bytes);
    gpuc_status status = cJSON_IsObject(header)
                             ? read_tensors(header, data, dataset, err)
                             : FAIL(err, GPUC_E_INVALID, "its header is not a JSON object");
    cJSON_Delete(header);
    return status;
}

/* As raw text, because cJSON would print a large one with an exponent. */
static bool add_sizes(cJSON *entry, const char *key, const int64_t *sizes, int count)
{
    cJSON *list = cJSON_AddArrayToObject(entry, key);
    bool added = list != NULL;
    for (int i = 0; added && i < count; i++) {
        char digits[ELEMENT_MAX_BYTES];
        snprintf(digits, sizeof(digits), "%" PRId64, sizes[i]);
        added = cJSON_AddItemToArray(list, cJSON_CreateRaw(digits));
    }
    return added;
}

/* NULL if memory runs out. */
static char *header_text(const gpuc_array *arrays, size_t count)
{
    cJSON *header = cJSON_CreateObject();
    bool whole = header != NULL;
    int64_t range[2] = {0, 0};
    for (const gpuc_array *array = arrays; whole && array < arrays + count; array++) {
        range[0] = range[1];
        range[1] += (int64_t)data_bytes(array);
        cJSON *entry = cJSON_AddObjectToObject(header, array->name);
        whole = entry && cJSON_AddStringToObject(entry, "dtype", type_names[array->type]) &&
                add_sizes(entry, "shape", array->shape, array->rank) &&
                add_sizes(entry, "data_offsets", range, 2);
    }
    char *text = whole ? cJSON_PrintUnformatted(header) : NULL;
    cJSON_Delete(header);
    return text;
}

static gpuc_status check_storable(const gpuc_array *array, struct failure *err)
{
    if (array->type >= ARRAY_LEN(type_names))
        return FAIL(err, GPUC_E_TYPE, "'%s' is %s, and safetensors holds only numbers", array->name,
                    gpuc_array_type(array).text);
    if (array_has_nulls(array))
        return FAIL(err, GPUC_E_VALUE,
                    "'%s' has nulls, which safetensors cannot hold; use fill_null", array->name);
    if (strcmp(array->name, METADATA_KEY) == 0)
        return FAIL(err, GPUC_E_INVALID, "a tensor cannot be named " METADATA_KEY);
    return GPUC_OK;
}

/* Wider types first, so that every tensor is aligned for a reader that maps the file. */
static int compare_widths(const void *a, const void *b)
{
    int order = (int)gpuc_type_size(((const gpuc_array *)b)->type) -
                (int)gpuc_type_size(((const gpuc_array *)a)->type);
    return order ? order : strcmp(((const gpuc_array *)a)->name, ((const gpuc_array *)b)->name);
}

static gpuc_status write_tensors(FILE *file, gpuc_array *arrays, size_t count, struct failure *err)
{
    for (size_t i = 0; i < count; i++)
        TRY(check_storable(&arrays[i], err));
    TRY(bundle_sort(arrays, count, err));
    qsort(arrays, count, sizeof(*arrays), compare_widths);
    char *text = header_text(arrays, count);
    if (!text)
        return FAIL_MEMORY(err);
    uint64_t padded_bytes = (strlen(text) + LENGTH_BYTES - 1) / LENGTH_BYTES * LENGTH_BYTES;
    fwrite(&padded_bytes, LENGTH_BYTES, 1, file);
    fprintf(file, "%-*s", (int)padded_bytes, text);
    cJSON_free(text);
    for (size_t i = 0; i < count; i++)
        if (data_bytes(&arrays[i]) > 0)
            fwrite(arrays[i].data, 1, data_bytes(&arrays[i]), file);
    return GPUC_OK;
}

gpuc_status safetensors_write(const struct writing *writing, struct failure *err)
{
    const gpuc_value *value = writing->value;
    gpuc_array *arrays = calloc(value->n_arrays + 1, sizeof(*arrays));
    if (!arrays)
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < value->n_arrays; i++) {
        arrays[i] = value->arrays[i];
        if (!arrays[i].name)
            arrays[i].name = "value";
    }
    gpuc_status status = write_tensors(writing->file, arrays, value->n_arrays, err);
    free(arrays);
    return status;
}
