/* From Arrow to a value. Each batch of a stream is released once it is copied, so the import needs
 * little more memory than its result. */
#include <stdlib.h>
#include <string.h>

#include "notes.h"

struct arrow_import {
    gpuc_value value;          /* first, so that releasing it finds the rest */
    struct ArrowSchema schema; /* holds the names */
    struct ArrowArray batch;   /* the latest, or the only one if columns share its memory */
    struct arrow_fields fields;
    int64_t n_rows;
    struct arrow_notes notes;
    gpuc_array *arrays;
    gpuc_error failure; /* of the whole, rather than of a column */
};

static void import_release(gpuc_value *value)
{
    struct arrow_import *import = (struct arrow_import *)value;
    arrow_fields_fini(&import->fields);
    arrow_notes_fini(&import->notes);
    ARROW_RELEASE(&import->batch);
    ARROW_RELEASE(&import->schema);
    gpuc_error_clear(&import->failure);
    free(import->arrays);
    free(import);
}

const char *gpuc_arrow_note(const gpuc_value *value, size_t index)
{
    if (!value || value->release != import_release)
        return NULL;
    return arrow_notes_get(&((const struct arrow_import *)value)->notes, index);
}

static struct arrow_import *import_new(void)
{
    struct arrow_import *import = calloc(1, sizeof(*import));
    if (import)
        import->value = (gpuc_value){.device = "", .signature = "", .release = import_release};
    return import;
}

static gpuc_status read_schema(struct arrow_import *import, const gpuc_arrow_options *theirs)
{
    gpuc_arrow_options options;
    TRY(arrow_options_read(&options, theirs, &import->failure));
    return arrow_fields_init(&import->fields, &import->schema, &options, &import->failure);
}

static bool is_refused(const struct arrow_import *import)
{
    for (size_t i = 0; i < import->fields.count; i++)
        if (import->fields.items[i].refusal.status)
            return true;
    return false;
}

/* Once one column is refused, another is read only if its values may refuse it too. */
static bool needs_reading(const struct arrow_field *field, bool is_import_refused)
{
    const struct arrow_type *type = &field->column.type;
    bool is_in_doubt = type->n_measured || type->element.is_binary ||
                       (type->element.storage == STORED_IN_FINER_UNITS && !type->element.rounds);
    return field->schema && !field->refusal.status && (!is_import_refused || is_in_doubt);
}

static bool needs_batches(const struct arrow_import *import)
{
    for (size_t i = 0; i < import->fields.count; i++)
        if (needs_reading(&import->fields.items[i], true))
            return true;
    return !is_refused(import);
}

static gpuc_status read_batch(struct arrow_import *import, bool is_only)
{
    const struct ArrowArray *batch = &import->batch;
    const struct ArrowArray *table = import->fields.table ? batch : NULL;
    if (table && (table->n_children != import->schema.n_children || table->n_buffers < 1 ||
                  table->offset < 0))
        return FAIL(&import->failure, GPUC_E_INVALID, "the Arrow array does not match its schema");
    if (__builtin_add_overflow(import->n_rows, batch->length, &import->n_rows))
        return FAIL(&import->failure, GPUC_E_SHAPE, "there are too many rows to count");
    bool is_shared = false, was_refused = is_refused(import);
    for (size_t i = 0; i < import->fields.count; i++) {
        struct arrow_field *field = &import->fields.items[i];
        if (needs_reading(field, was_refused) && table)
            arrow_leaf_append(&import->fields.leaves.items[field->child], &field->column, table,
                              is_only, &field->refusal);
        else if (needs_reading(field, was_refused))
            arrow_column_append(&field->column, NULL, batch, is_only, &field->refusal);
        is_shared |= field->column.shared_data != NULL;
    }
    if (!is_shared)
        ARROW_RELEASE(&import->batch);
    return GPUC_OK;
}

static gpuc_status make_value(struct arrow_import *import)
{
    struct arrow_fields *fields = &import->fields;
    if (!is_refused(import))
        arrow_fields_finish(fields, import->n_rows);
    TRY(arrow_fields_check(fields, &import->failure));
    TRY(arrow_notes_init(&import->notes, fields, &import->failure));
    import->arrays = calloc(fields->count + 1, sizeof(*import->arrays));
    if (!import->arrays)
        return FAIL_MEMORY(&import->failure);
    for (size_t i = 0; i < fields->count; i++) {
        import->arrays[i] = arrow_column_view(&fields->items[i].column);
        import->arrays[i].name = fields->items[i].name;
    }
    import->value.kind = fields->table ? GPUC_TABLE : GPUC_ARRAY;
    import->value.n_arrays = fields->count;
    import->value.arrays = import->arrays;
    return GPUC_OK;
}

/* Gives the value, or the failure and frees the import. */
static gpuc_status conclude(struct arrow_import *import, gpuc_status status, gpuc_value **value,
                            gpuc_error *err)
{
    if (status == GPUC_OK)
        status = make_value(import);
    if (status != GPUC_OK) {
        error_set(err, status, "%s", import->failure.message);
        gpuc_value_free(&import->value);
        return status;
    }
    *value = &import->value;
    return GPUC_OK;
}

static gpuc_status import_array(struct ArrowSchema *schema, struct ArrowArray *array,
                                const gpuc_arrow_options *options, gpuc_value **value,
                                gpuc_error *err)
{
    REQUIRE(err, value);
    *value = NULL;
    if (!schema || !schema->release || !array || !array->release)
        return FAIL(err, GPUC_E_INVALID, "the Arrow schema or array is NULL or already released");
    struct arrow_import *import = import_new();
    if (!import)
        return FAIL_MEMORY(err);
    import->schema = *schema;
    import->batch = *array;
    schema->release = NULL;
    array->release = NULL;
    gpuc_status status = read_schema(import, options);
    return conclude(import, status == GPUC_OK ? read_batch(import, true) : status, value, err);
}

gpuc_status gpuc_arrow_import(struct ArrowSchema *schema, struct ArrowArray *array,
                              const gpuc_arrow_options *options, gpuc_value **value,
                              gpuc_error *err)
{
    gpuc_status status = import_array(schema, array, options, value, err);
    ARROW_RELEASE(array);
    ARROW_RELEASE(schema);
    return status;
}

/* `cause` is the errno that one of the stream's callbacks gave. */
static gpuc_status check_stream(struct arrow_import *import, struct ArrowArrayStream *stream,
                                int cause)
{
    if (cause == 0)
        return GPUC_OK;
    const char *message = stream->get_last_error(stream);
    return FAIL(&import->failure, GPUC_E_IO, "the Arrow stream failed: %s",
                message ? message : strerror(cause));
}

static gpuc_status take_next(struct arrow_import *import, struct ArrowArrayStream *stream,
                             struct ArrowArray *next)
{
    struct ArrowArray taken = {0};
    TRY(check_stream(import, stream, stream->get_next(stream, &taken)));
    *next = taken;
    return GPUC_OK;
}

/* Looks one batch ahead, into `next`, to learn whether the first is the only one. */
static gpuc_status read_stream(struct arrow_import *import, struct ArrowArrayStream *stream,
                               const gpuc_arrow_options *options, struct ArrowArray *next)
{
    struct ArrowSchema schema = {0};
    TRY(check_stream(import, stream, stream->get_schema(stream, &schema)));
    import->schema = schema;
    TRY(read_schema(import, options));
    if (needs_batches(import))
        TRY(take_next(import, stream, next));
    for (bool is_first = true; next->release && needs_batches(import); is_first = false) {
        import->batch = *next;
        next->release = NULL;
        TRY(take_next(import, stream, next));
        TRY(read_batch(import, is_first && !next->release));
    }
    return GPUC_OK;
}

static gpuc_status import_stream(struct ArrowArrayStream *stream, const gpuc_arrow_options *options,
                                 gpuc_value **value, gpuc_error *err)
{
    REQUIRE(err, value);
    *value = NULL;
    if (!stream || !stream->release)
        return FAIL(err, GPUC_E_INVALID, "the Arrow stream is NULL or already released");
    struct arrow_import *import = import_new();
    if (!import)
        return FAIL_MEMORY(err);
    struct ArrowArray next = {0};
    gpuc_status status = read_stream(import, stream, options, &next);
    ARROW_RELEASE(&next);
    return conclude(import, status, value, err);
}

gpuc_status gpuc_arrow_import_stream(struct ArrowArrayStream *stream,
                                     const gpuc_arrow_options *options, gpuc_value **value,
                                     gpuc_error *err)
{
    gpuc_status status = import_stream(stream, options, value, err);
    ARROW_RELEASE(stream);
    return status;
}
