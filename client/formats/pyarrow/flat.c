#include "formats/pyarrow/flat.h"

#include "formats/utf8.h"

enum {
    ALIGN_BYTES = 8,
    N_LEADING_PARTS = 2
};

enum {
    NAME,
    TYPE,
    SHAPE,
    DATA,
    VALIDITY,
    OFFSETS,
    STRINGS,
    PARTS_PER_ARRAY
};

static const char version[] = "gpuc flat 1";

static void write_part(FILE *file, const void *bytes, int64_t size)
{
    static const char padding[ALIGN_BYTES];
    fwrite(&size, sizeof(size), 1, file);
    fwrite(size ? bytes : padding, 1, (size_t)size, file);
    fwrite(padding, 1, -(size_t)size % ALIGN_BYTES, file);
}

static void write_text(FILE *file, const char *text)
{
    write_part(file, text, text ? (int64_t)strlen(text) + 1 : 0);
}

void flat_write(FILE *file, const gpuc_value *value)
{
    write_text(file, version);
    write_text(file, value->kind == GPUC_TABLE ? "table" : "array");
    for (const gpuc_array *array = value->arrays; array < value->arrays + value->n_arrays;
         array++) {
        int64_t count = gpuc_array_count(array), n_strings = array->dictionary.count;
        const int64_t *offsets = array->dictionary.offsets;
        write_text(file, array->name);
        write_text(file, gpuc_array_type(array).text);
        write_part(file, array->shape, array->rank * (int64_t)sizeof(int64_t));
        write_part(file, array->data, count * (int64_t)gpuc_type_size(array->type));
        write_part(file, array->validity, array->validity ? (count + 7) / 8 : 0);
        write_part(file, offsets, n_strings ? (n_strings + 1) * (int64_t)sizeof(int64_t) : 0);
        write_part(file, array->dictionary.bytes, n_strings ? offsets[n_strings] : 0);
    }
}

/* Takes a part off the front of `rest`. Its bytes are NULL if there is no whole part. */
static struct byte_span take_part(struct byte_span *rest)
{
    if (rest->size < ALIGN_BYTES || rest->size % ALIGN_BYTES)
        return (struct byte_span){0};
    struct byte_span part = {rest->bytes + ALIGN_BYTES, (size_t) * (const int64_t *)rest->bytes};
    if (part.size > rest->size - ALIGN_BYTES)
        return (struct byte_span){0};
    size_t taken = ALIGN_BYTES + part.size + -part.size % ALIGN_BYTES;
    *rest = (struct byte_span){rest->bytes + taken, rest->size - taken};
    return part;
}

static const char *text_of(struct byte_span part)
{
    return part.size && part.bytes[part.size - 1] == '\0' ? part.bytes : "";
}

static bool take_array(struct byte_span *rest, gpuc_array *array)
{
    struct byte_span parts[PARTS_PER_ARRAY];
    for (int i = 0; i < PARTS_PER_ARRAY; i++)
        parts[i] = take_part(rest);
    if (!parts[STRINGS].bytes || parts[SHAPE].size > sizeof(array->shape))
        return false;
    int64_t n_offsets = (int64_t)(parts[OFFSETS].size / sizeof(int64_t));
    *array = (gpuc_array){
        .name = parts[NAME].size ? text_of(parts[NAME]) : NULL,
        .rank = (int)(parts[SHAPE].size / sizeof(int64_t)),
        .data = parts[DATA].bytes,
        .validity = parts[VALIDITY].size ? (const uint8_t *)parts[VALIDITY].bytes : NULL,
        .dictionary = {n_offsets ? n_offsets - 1 : 0, (const int64_t *)parts[OFFSETS].bytes,
                       parts[STRINGS].bytes},
    };
    gpuc_array_set_type(array, text_of(parts[TYPE]));
    memcpy(array->shape, parts[SHAPE].bytes, parts[SHAPE].size);
    return parts[DATA].size == (size_t)gpuc_array_count(array) * gpuc_type_size(array->type);
}

gpuc_status flat_read(struct dataset *dataset, struct failure *err)
{
    struct byte_span rest = {dataset->mapping, dataset->mapping_bytes};
    size_t n_parts = 0;
    for (struct byte_span ahead = rest; take_part(&ahead).bytes;)
        n_parts++;
    bool is_sound = n_parts >= N_LEADING_PARTS && strcmp(text_of(take_part(&rest)), version) == 0;
    if (is_sound) {
        gpuc_kind kind = strcmp(text_of(take_part(&rest)), "table") == 0 ? GPUC_TABLE : GPUC_ARRAY;
        TRY(dataset_shape(dataset, kind, (n_parts - N_LEADING_PARTS) / PARTS_PER_ARRAY, err));
    }
    for (size_t i = 0; is_sound && i < dataset->value.n_arrays; i++)
        is_sound = take_array(&rest, &dataset->arrays[i]);
    if (!is_sound || rest.size)
        return FAIL(err, GPUC_E_PROTOCOL,
                    "the gpuc Python package answered in a way that gpucli %s does not know",
                    gpuc_version());
    return GPUC_OK;
}
