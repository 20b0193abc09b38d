/* Uploads: in one message if the value is small, and as a transfer otherwise. */
#include <inttypes.h>
#include <stdlib.h>

#include "handles.h"
#include "transfer.h"

struct upload {
    Gpuc__Value *message;
    Gpuc__Array *columns;
    struct host_layout layout;
};

static void upload_fini(struct upload *upload)
{
    free(upload->columns);
    free(upload->message->arrays);
    free(upload->message->contents.data);
    layout_fini(&upload->layout);
}

/* The daemon checks the offsets between the two ends. */
static gpuc_status describe_dictionary(Gpuc__Array *message, const gpuc_dictionary *dictionary,
                                       gpuc_error *err)
{
    if (dictionary->count < 0 || dictionary->count > INT32_MAX)
        return FAIL(err, GPUC_E_INVALID, "a dictionary cannot have %" PRId64 " strings",
                    dictionary->count);
    if (dictionary->count == 0)
        return GPUC_OK;
    REQUIRE(err, dictionary->offsets);
    int64_t start = dictionary->offsets[0], end = dictionary->offsets[dictionary->count];
    if (start < 0 || end < start)
        return FAIL(err, GPUC_E_INVALID, "the offsets of a dictionary are out of order");
    if (end > start)
        REQUIRE(err, dictionary->bytes);
    message->n_strings = (uint64_t)dictionary->count;
    message->string_bytes = (uint64_t)(end - start);
    return GPUC_OK;
}

static gpuc_status describe_column(Gpuc__Array *message, const gpuc_array *array, gpuc_error *err)
{
    if (array->rank < 0 || array->rank > GPUC_MAX_RANK)
        return FAIL(err, GPUC_E_SHAPE, "an array has 0 to %d axes, not %d", GPUC_MAX_RANK,
                    array->rank);
    if (array->validity && array->validity_offset < 0)
        return FAIL(err, GPUC_E_INVALID, "the validity offset is negative");
    *message = (Gpuc__Array)GPUC__ARRAY__INIT;
    message->name = wire_text(array->name);
    message->type = array->type;
    message->precision = array->type == GPUC_DECIMAL ? array->precision : 0;
    message->scale = array->type == GPUC_DECIMAL ? array->scale : 0;
    message->n_shape = (size_t)array->rank;
    message->shape = (int64_t *)array->shape;
    message->nullable = array->validity != NULL;
    return array->type == GPUC_STR ? describe_dictionary(message, &array->dictionary, err)
                                   : GPUC_OK;
}

static gpuc_status describe_value(struct upload *upload, const gpuc_value *value, gpuc_error *err)
{
    REQUIRE(err, value);
    if (value->n_arrays)
        REQUIRE(err, value->arrays);
    upload->columns = calloc(value->n_arrays + 1, sizeof(*upload->columns));
    upload->message->arrays = calloc(value->n_arrays + 1, sizeof(void *));
    if (!upload->columns || !upload->message->arrays)
        return FAIL_MEMORY(err);
    upload->message->kind = (Gpuc__Value__Kind)value->kind;
    if (value->kind == GPUC_MODEL)
        upload->message->source = wire_text(value->source);
    upload->message->n_arrays = value->n_arrays;
    for (size_t i = 0; i < value->n_arrays; i++) {
        upload->message->arrays[i] = &upload->columns[i];
        TRY(describe_column(&upload->columns[i], &value->arrays[i], err));
    }
    return GPUC_OK;
}

static void place_dictionary(struct host_part *host_parts, const gpuc_dictionary *dictionary)
{
    static const int64_t no_offsets[] = {0};
    const int64_t *offsets = dictionary->count ? dictionary->offsets : no_offsets;
    host_parts[PART_OFFSETS] = (struct host_part){(char *)offsets, .base = (uint64_t)offsets[0]};
    if (dictionary->bytes)
        host_parts[PART_STRINGS].memory = (char *)dictionary->bytes + offsets[0];
}

static gpuc_status place_parts(struct upload *upload, const gpuc_value *value, gpuc_error *err)
{
    TRY(layout_init(&upload->layout, upload->message, err));
    for (size_t i = 0; i < value->n_arrays; i++) {
        const gpuc_array *array = &value->arrays[i];
        bool implies_codes = array->type == GPUC_STR && !array->data &&
                             array->dictionary.count == gpuc_array_count(array);
        if (gpuc_array_count(array) && !implies_codes)
            REQUIRE(err, array->data);
        struct host_part *host_parts = upload->layout.host_parts + i * PARTS_PER_ARRAY;
        host_parts[PART_DATA] = (struct host_part){(char *)array->data, .counts_up = implies_codes};
        host_parts[PART_MASK] =
            (struct host_part){(char *)array->validity, (uint64_t)array->validity_offset};
        if (array->type == GPUC_STR)
            place_dictionary(host_parts, &array->dictionary);
    }
    return GPUC_OK;
}

static gpuc_status attach_contents(struct upload *upload, gpuc_error *err)
{
    size_t size_bytes = upload->layout.contents.size_bytes;
    char *contents = calloc(size_bytes + 1, 1);
    if (!contents)
        return FAIL_MEMORY(err);
    layout_copy(&upload->layout, 0, size_bytes, contents);
    upload->message->contents = (ProtobufCBinaryData){size_bytes, (uint8_t *)contents};
    upload->message->whole = true;
    return GPUC_OK;
}

static gpuc_status send_value(gpuc_connection *conn, struct upload *upload, Gpuc__Source *target,
                              const gpuc_transfer_options *options, gpuc_error *err)
{
    gpuc_transfer_options ours;
    TRY(options_read(&ours, sizeof(ours), options, err));
    if (upload->layout.contents.size_bytes <= MAX_INLINE_BYTES)
        TRY(attach_contents(upload, err));
    Gpuc__Upload message = GPUC__UPLOAD__INIT;
    message.value = upload->message;
    message.target = target;
    message.device = wire_text(ours.device ? ours.device : conn->device);
    TRY(connection_call(conn, &REQUEST(UPLOAD, upload, &message), NULL, err));
    return upload->message->whole ? GPUC_OK : transfer_run(conn, &upload->layout, &ours, err);
}

static gpuc_status upload_to(gpuc_connection *conn, Gpuc__Source target, const gpuc_value *value,
                             const gpuc_transfer_options *options, gpuc_error *err)
{
    Gpuc__Value message = GPUC__VALUE__INIT;
    struct upload upload = {&message, .layout.is_upload = true};
    gpuc_status status = describe_value(&upload, value, err);
    if (status == GPUC_OK)
        status = place_parts(&upload, value, err);
    if (status == GPUC_OK)
        status = send_value(conn, &upload, &target, options, err);
    upload_fini(&upload);
    return status;
}

gpuc_status gpuc_upload(gpuc_connection *conn, const gpuc_value *value,
                        const gpuc_transfer_options *options, gpuc_handle *handle, gpuc_error *err)
{
    REQUIRE(err, handle);
    *handle = 0;
    REQUIRE(err, conn);
    gpuc_handle fresh = handles_new(conn, 1);
    TRY(upload_to(conn, wire_source(fresh, NULL), value, options, err));
    *handle = fresh;
    return GPUC_OK;
}

gpuc_status gpuc_put(gpuc_connection *conn, const char *name, const gpuc_value *value,
                     const gpuc_transfer_options *options, gpuc_error *err)
{
    REQUIRE(err, conn);
    REQUIRE(err, name);
    return upload_to(conn, wire_source(0, name), value, options, err);
}
