/* From Arrow to a value. Each batch of a stream is released once it is copied, so the import needs
 * little more memory than its result. */
#include <stdlib.h>
#include <string.h>

#include "column.h"

struct import_field {
    int64_t child; /* its place in the struct */
    struct arrow_column column;
};

struct arrow_import {
    gpuc_value value;          /* first, so that releasing it finds the rest */
    struct ArrowSchema schema; /* holds the names */
    struct ArrowArray batch;   /* the latest, or the only one if columns share its memory */
    struct import_field *fields;
    gpuc_array *arrays;
    gpuc_error failure; /* needed even if the caller has none, to add a column's name */
};

static void import_release(gpuc_value *value)
{
    struct arrow_import *import = (struct arrow_import *)value;
    for (size_t i = 0; i < value->n_arrays; i++)
        arrow_column_fini(&import->fields[i].column);
    ARROW_RELEASE(&import->batch);
    ARROW_RELEASE(&import->schema);
    gpuc_error_clear(&import->failure);
    free(import->fields);
    free(import->arrays);
    free(import);
}

static struct arrow_import *import_new(void)
{
    struct arrow_import *import = calloc(1, sizeof(*import));
    if (import)
        import->value = (gpuc_value){.device = "", .signature = "", .release = import_release};
    return import;
}

static const char *child_name(const struct arrow_import *import, int64_t child)
{
    const char *name = import->schema.children[child]->name;
    return name ? name : "";
}

/* Says in which column a failure was. */
static gpuc_status in_field(struct arrow_import *import, const struct import_field *field,
                            gpuc_status status)
{
    if (status == GPUC_OK || import->value.kind != GPUC_TABLE)
        return status;
    return FAIL(&import->failure, status, "column '%s': %s", child_name(import, field->child),
                import->failure.message);
}

/* Refuses a name that several columns have, as no table can hold them. */
static gpuc_status find_child(struct arrow_import *import, const char *name, int64_t *child)
{
    gpuc_error *err = &import->failure;
    REQUIRE(err, name);
    *child = -1;
    for (int64_t i = 0; i < import->schema.n_children; i++) {
        if (strcmp(child_name(import, i), name) != 0)
            continue;
        if (*child >= 0)
            return FAIL(err, GPUC_E_INVALID, "column '%s': several columns have this name", name);
        *child = i;
    }
    return *child < 0 ? FAIL(err, GPUC_E_NOT_FOUND, "there is no column '%s'", name) : GPUC_OK;
}

static gpuc_status init_field(struct arrow_import *import, size_t index,
                              const gpuc_arrow_options *options)
{
    struct import_field *field = &import->fields[index];
    const struct ArrowSchema *schema = &import->schema;
    if (import->value.kind == GPUC_TABLE) {
        const char *name =
            options->n_columns ? options->columns[index] : child_name(import, (int64_t)index);
        TRY(find_child(import, name, &field->child));
        schema = schema->children[field->child];
    }
    return in_field(import, field,
                    arrow_column_init(&field->column, schema, options->flags, &import->failure));
}

static gpuc_status read_schema(struct arrow_import *import, const gpuc_arrow_options *theirs)
{
    gpuc_error *err = &import->failure;
    gpuc_arrow_options options;
    TRY(arrow_options_read(&options, theirs, err));
    const char *format = import->schema.format;
    bool is_table = format && strcmp(format, "+s") == 0;
    if (options.n_columns && !is_table)
        return FAIL(err, GPUC_E_TYPE, "columns were chosen, but this is an array, not a table");
    size_t count = is_table ? (size_t)import->schema.n_children : 1;
    count = options.n_columns ? options.n_columns : count;
    import->fields = calloc(count + 1, sizeof(*import->fields));
    import->arrays = calloc(count + 1, sizeof(*import->arrays));
    if (!import->fields || !import->arrays)
        return FAIL_MEMORY(err);
    import->value.kind = is_table ? GPUC_TABLE : GPUC_ARRAY;
    import->value.n_arrays = count;
    for (size_t i = 0; i < count; i++)
        TRY(init_field(import, i, &options));
    return GPUC_OK;
}

static gpuc_status read_batch(struct arrow_import *import, bool is_only)
{
    gpuc_error *err = &import->failure;
    const struct ArrowArray *batch = &import->batch;
    const struct ArrowArray *table = import->value.kind == GPUC_TABLE ? batch : NULL;
    if (table && (table->n_children != import->schema.n_children || table->n_buffers < 1 ||
                  table->offset < 0))
        return FAIL(err, GPUC_E_INVALID, "the Arrow array does not match its schema");
    bool is_shared = false;
    for (size_t i = 0; i < import->value.n_arrays; i++) {
        struct import_field *field = &import->fields[i];
        const struct ArrowArray *array = table ? table->children[field->child] : batch;
        TRY(in_field(import, field,
                     arrow_column_append(&field->column, table, array, is_only, err)));
        is_shared |= field->column.shared_data != NULL;
    }
    if (!is_shared)
        ARROW_RELEASE(&import->batch);
    return GPUC_OK;
}

/* Gives the value, or the failure and frees the import. */
static gpuc_status conclude(struct arrow_import *import, gpuc_status status, gpuc_value **value,
                            gpuc_error *err)
{
    if (status != GPUC_OK) {
        error_set(err, status, "%s", import->failure.message);
        gpuc_value_free(&import->value);
        return status;
    }
    for (size_t i = 0; i < import->value.n_arrays; i++) {
        import->arrays[i] = arrow_column_view(&import->fields[i].column);
        if (import->value.kind == GPUC_TABLE)
            import->arrays[i].name = child_name(import, import->fields[i].child);
    }
    import->value.arrays = import->arrays;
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
    TRY(take_next(import, stream, next));
    for (bool is_first = true; next->release; is_first = false) {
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
