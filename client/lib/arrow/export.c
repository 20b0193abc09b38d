/* From a value to Arrow: the checks, and the stream. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "export_array.h"
#include "export_schema.h"

static gpuc_status check_array(const gpuc_array *array, gpuc_error *err)
{
    if (!arrow_format_of(array->type) || array->rank < 0 || array->rank > GPUC_MAX_RANK)
        return FAIL(err, GPUC_E_INVALID, "an array has no valid type or rank");
    for (int axis = 1; axis < array->rank; axis++)
        if (array->shape[axis] > INT32_MAX)
            return FAIL(err, GPUC_E_LIMIT, "Arrow has no fixed-size list of %" PRId64 " items",
                        array->shape[axis]);
    int64_t count = gpuc_array_count(array);
    if (count && !array->data)
        return FAIL(err, GPUC_E_INVALID, "the value is only a description: download it first");
    const int32_t *codes = array->data;
    for (int64_t i = 0; array->type == GPUC_STR && i < count; i++)
        if (gpuc_array_is_valid(array, i) && (codes[i] < 0 || codes[i] >= array->dictionary.count))
            return FAIL(err, GPUC_E_INVALID, "code %d is outside its dictionary", codes[i]);
    return GPUC_OK;
}

static gpuc_status check_value(const gpuc_value *value, gpuc_error *err)
{
    REQUIRE(err, value);
    if (value->kind != GPUC_TABLE && (value->kind != GPUC_ARRAY || value->n_arrays != 1))
        return FAIL(err, GPUC_E_TYPE, "only an array or a table can be exported");
    for (size_t i = 0; i < value->n_arrays; i++) {
        const gpuc_array *array = &value->arrays[i];
        TRY(check_array(array, err));
        if (value->kind == GPUC_TABLE &&
            (!array->rank || array->shape[0] != value->arrays->shape[0]))
            return FAIL(err, GPUC_E_SHAPE, "the columns of a table must have one length");
    }
    return GPUC_OK;
}

/* Takes `value`, even if it fails. */
static gpuc_status shared_value_new(gpuc_value *value, const gpuc_arrow_options *theirs,
                                    struct shared_value **shared, gpuc_error *err)
{
    *shared = malloc(sizeof(**shared));
    if (!*shared) {
        gpuc_value_free(value);
        return FAIL_MEMORY(err);
    }
    **shared = (struct shared_value){.n_references = 1, .value = value};
    gpuc_arrow_options options;
    TRY(arrow_options_read(&options, theirs, err));
    (*shared)->keeps_dictionaries = options.flags & GPUC_ARROW_KEEP_DICTIONARIES;
    return check_value(value, err);
}

static gpuc_status fill_both(struct shared_value *shared, struct ArrowSchema *schema,
                             struct ArrowArray *array, gpuc_error *err)
{
    REQUIRE(err, schema);
    REQUIRE(err, array);
    if (export_schema(shared, schema) && export_array(shared, array))
        return GPUC_OK;
    ARROW_RELEASE(schema);
    return FAIL_MEMORY(err);
}

gpuc_status gpuc_arrow_export(gpuc_value *value, const gpuc_arrow_options *options,
                              struct ArrowSchema *schema, struct ArrowArray *array, gpuc_error *err)
{
    if (schema)
        schema->release = NULL;
    if (array)
        array->release = NULL;
    struct shared_value *shared;
    gpuc_status status = shared_value_new(value, options, &shared, err);
    if (status == GPUC_OK)
        status = fill_both(shared, schema, array, err);
    shared_value_unref(shared);
    return status; /* NOLINT(clang-analyzer-unix.Malloc): it misreads atomic counts */
}

static int stream_get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out)
{
    return export_schema(stream->private_data, out) ? 0 : ENOMEM;
}

static int stream_get_next(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    struct shared_value *shared = stream->private_data;
    *out = (struct ArrowArray){0};
    if (!shared->is_streamed && !export_array(shared, out))
        return ENOMEM;
    shared->is_streamed = true;
    return 0;
}

static const char *stream_get_last_error(struct ArrowArrayStream *stream __attribute__((unused)))
{
    return "the client is out of memory";
}

static void stream_release(struct ArrowArrayStream *stream)
{
    shared_value_unref(stream->private_data);
    stream->release = NULL;
}

gpuc_status gpuc_arrow_export_stream(gpuc_value *value, const gpuc_arrow_options *options,
                                     struct ArrowArrayStream *stream, gpuc_error *err)
{
    if (stream)
        stream->release = NULL;
    struct shared_value *shared;
    gpuc_status status = shared_value_new(value, options, &shared, err);
    if (status == GPUC_OK && !stream)
        status = FAIL(err, GPUC_E_INVALID, "the argument `stream` is NULL");
    if (status == GPUC_OK)
        *stream =
            (struct ArrowArrayStream){stream_get_schema, stream_get_next, stream_get_last_error,
                                      stream_release, shared_value_ref(shared)};
    shared_value_unref(shared);
    return status; /* NOLINT(clang-analyzer-unix.Malloc): it misreads atomic counts */
}
