#include "fields.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A named range index follows the stored columns, where pandas puts any other index. */
static gpuc_status name_columns(struct arrow_fields *fields, gpuc_error *err)
{
    const struct ArrowSchema *table = fields->table;
    if (!fields->ignores_metadata)
        pandas_metadata_init(&fields->pandas, table);
    const char *index_name = fields->pandas.range.name;
    TRY(arrow_leaves_init(&fields->leaves, table, err));
    size_t n_stored = fields->leaves.count;
    TRY(arrow_names_init(&fields->names, n_stored + (index_name != NULL), err));
    for (size_t i = 0; i < fields->names.count; i++)
        fields->names.columns[i].stored = i < n_stored ? fields->leaves.items[i].name : index_name;
    return arrow_names_assign(&fields->names, err);
}

static gpuc_status choose(struct arrow_fields *fields, size_t index,
                          const gpuc_arrow_options *options, gpuc_error *err)
{
    struct arrow_field *field = &fields->items[index];
    field->child = (int64_t)index;
    if (fields->are_chosen) {
        const char *name = options->columns[index];
        REQUIRE(err, name);
        field->child = arrow_names_find(&fields->names, name);
        if (field->child < 0)
            return FAIL(err, GPUC_E_NOT_FOUND, "there is no column '%s'", name);
    }
    field->name = arrow_names_get(&fields->names, (size_t)field->child);
    bool is_stored = (size_t)field->child < fields->leaves.count;
    field->schema = is_stored ? fields->leaves.items[field->child].schema : NULL;
    return GPUC_OK;
}

/* A user knows an extension type by its own name, and not by what it is stored as. */
static void read_type(struct arrow_field *field, const gpuc_arrow_options *options)
{
    gpuc_error *err = &field->refusal;
    struct arrow_text extension = arrow_extension_name(field->schema);
    if (!extension.bytes && field->schema->dictionary)
        extension = arrow_extension_name(field->schema->dictionary);
    if (arrow_column_init(&field->column, field->schema, options, err) == GPUC_E_TYPE &&
        extension.bytes)
        error_set(err, GPUC_E_TYPE, "it is of type %.*s, and %s", extension.size, extension.bytes,
                  err->message);
}

gpuc_status arrow_fields_init(struct arrow_fields *fields, const struct ArrowSchema *schema,
                              const gpuc_arrow_options *options, gpuc_error *err)
{
    fields->table = schema->format && strcmp(schema->format, "+s") == 0 ? schema : NULL;
    fields->are_chosen = options->n_columns > 0;
    fields->ignores_metadata = options->flags & GPUC_ARROW_IGNORE_METADATA;
    if (fields->are_chosen && !fields->table)
        return FAIL(err, GPUC_E_TYPE, "columns were chosen, but this is an array, not a table");
    if (fields->table)
        TRY(name_columns(fields, err));
    size_t count = fields->table ? fields->names.count : 1;
    count = fields->are_chosen ? options->n_columns : count;
    fields->items = calloc(count + 1, sizeof(*fields->items));
    if (!fields->items)
        return FAIL_MEMORY(err);
    fields->count = count;
    for (size_t i = 0; i < count; i++) {
        fields->items[i].schema = schema;
        if (fields->table)
            TRY(choose(fields, i, options, err));
        if (fields->items[i].schema)
            read_type(&fields->items[i], options);
    }
    return GPUC_OK;
}

void arrow_fields_fini(struct arrow_fields *fields)
{
    for (size_t i = 0; i < fields->count; i++) {
        arrow_column_fini(&fields->items[i].column);
        gpuc_error_clear(&fields->items[i].refusal);
    }
    free(fields->items);
    arrow_leaves_fini(&fields->leaves);
    arrow_names_fini(&fields->names);
    pandas_metadata_fini(&fields->pandas);
}

/* The metadata outlasts slicing and filtering, so it may be that of other rows. */
static void fill_index(struct arrow_fields *fields, struct arrow_field *field, int64_t n_rows)
{
    struct pandas_range range = fields->pandas.range;
    if (range.count == n_rows) {
        arrow_column_from_range(&field->column, range.start, range.step, n_rows, &field->refusal);
    } else if (fields->are_chosen) {
        error_set(&field->refusal, GPUC_E_SHAPE,
                  "it is pandas' index of %" PRId64 " rows, but there are %" PRId64, range.count,
                  n_rows);
    } else {
        fields->lacks_index = true;
        fields->count--;
    }
}

void arrow_fields_finish(struct arrow_fields *fields, int64_t n_rows)
{
    for (size_t i = 0; i < fields->count; i++) {
        struct arrow_field *field = &fields->items[i];
        if (!field->schema)
            fill_index(fields, field, n_rows);
        else if (!field->refusal.status)
            arrow_column_finish(&field->column, &field->refusal);
    }
}

/* Writes one line for a field and its neighbours among the refused that have the same cause, and
 * gives the field after them. */
static const struct arrow_field *write_refusal(FILE *text, const struct arrow_field *first,
                                               const struct arrow_field *end)
{
    const char *cause = first->refusal.message;
    const struct arrow_field *next = first;
    size_t count = 0;
    for (; next < end && (!next->refusal.status || !strcmp(next->refusal.message, cause)); next++)
        count += next->refusal.status != GPUC_OK;
    fprintf(text, "column%s '%s'", count > 1 ? "s" : "", first->name);
    for (const struct arrow_field *field = first + 1; field < next; field++)
        if (field->refusal.status)
            fprintf(text, ", '%s'", field->name);
    fprintf(text, ": %s", cause);
    if (!strstr(cause, "GPUC_ARROW_"))
        fputs("; gpuc_arrow_options.columns chooses the others", text);
    if (next < end)
        fputc('\n', text);
    return next;
}

gpuc_status arrow_fields_check(const struct arrow_fields *fields, gpuc_error *err)
{
    const struct arrow_field *field = fields->items, *end = field + fields->count;
    while (field < end && !field->refusal.status)
        field++;
    if (field == end)
        return GPUC_OK;
    gpuc_status status = field->refusal.status;
    if (!fields->table)
        return FAIL(err, status, "%s", field->refusal.message);
    char *message = NULL;
    size_t size_bytes;
    FILE *text = open_memstream(&message, &size_bytes);
    while (text && field < end)
        field = write_refusal(text, field, end);
    status = text && fclose(text) == 0 ? FAIL(err, status, "%s", message) : FAIL_MEMORY(err);
    free(message);
    return status;
}
