#include "notes.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define ACCEPTED "; GPUC_ARROW_IGNORE_METADATA accepts this"

/* `column` is NULL for a note on the whole value. */
__attribute__((format(printf, 3, 4))) static void add(struct arrow_notes *notes, const char *column,
                                                      const char *format, ...)
{
    char *text = NULL;
    size_t size_bytes;
    FILE *file = open_memstream(&text, &size_bytes);
    if (file) {
        if (column)
            fprintf(file, "column '%s': ", column);
        va_list args;
        va_start(args, format);
        vfprintf(file, format, args);
        va_end(args);
    }
    if (!file || fclose(file) != 0 || !buffer_append(&notes->texts, (void *)&text, sizeof(text))) {
        notes->lacks_memory = true;
        free(text);
    }
}

static void note_extension(struct arrow_notes *notes, const char *column,
                           const struct ArrowSchema *schema)
{
    struct arrow_text name = arrow_extension_name(schema);
    if (name.bytes && !arrow_text_is(name, "arrow.uuid"))
        add(notes, column,
            "the type %.*s is not kept, only the values that it is stored as" ACCEPTED, name.size,
            name.bytes);
}

static void note_zone(struct arrow_notes *notes, const char *column, const char *format)
{
    static const char *const utc[] = {"", "UTC", "Etc/UTC", "GMT", "Etc/GMT", "Z", "+00:00"};
    const char *zone = strchr(format, ':') + 1;
    for (size_t i = 0; i < sizeof(utc) / sizeof(*utc); i++)
        if (strcasecmp(zone, utc[i]) == 0)
            return;
    add(notes, column, "the time zone %s is not kept, so times are in UTC" ACCEPTED, zone);
}

static void note_type(struct arrow_notes *notes, const struct arrow_field *field, bool is_ordered)
{
    const struct arrow_column *column = &field->column;
    const struct ArrowSchema *schema = field->schema;
    for (int i = 0; i < column->type.n_lists; i++, schema = schema->children[0])
        if (schema != column->tensor.schema)
            note_extension(notes, field->name, schema);
    note_extension(notes, field->name, schema);
    if (schema->dictionary) {
        is_ordered |= (schema->flags & ARROW_FLAG_DICTIONARY_ORDERED) != 0;
        schema = schema->dictionary;
        note_extension(notes, field->name, schema);
    }
    if (is_ordered)
        add(notes, field->name,
            "the order of its categories is not kept, so they sort and compare as plain "
            "%s" ACCEPTED,
            column->type.element.type == GPUC_STR ? "text" : "values");
    if (column->type.element.type == GPUC_TIMESTAMP)
        note_zone(notes, field->name, schema->format);
    if (column->tensor.has_axis_names)
        add(notes, field->name,
            "the names of its tensors' axes are not kept; GPUC_ARROW_IGNORE_METADATA loads them "
            "flat");
}

static void note_name(struct arrow_notes *notes, const struct arrow_fields *fields,
                      const struct arrow_field *field)
{
    const struct arrow_name *name = &fields->names.columns[field->child];
    if (name->given)
        add(notes, NULL,
            "%s repeats the name '%s', so it is called '%s'; renaming first chooses another",
            field->schema ? "a column" : "pandas' index", name->stored, name->given);
    else if (name->n_repeats && fields->are_chosen)
        add(notes, field->name,
            "it is the first of several with this name; renaming first chooses another");
}

static void note_index(struct arrow_notes *notes, const struct arrow_fields *fields)
{
    struct pandas_range range = fields->pandas.range;
    if (fields->pandas.is_unreadable)
        add(notes, NULL, "pandas' metadata cannot be read, so an index may be left out" ACCEPTED);
    else if (fields->lacks_index)
        add(notes, range.name,
            "it is left out, being pandas' index of another number of rows (%" PRId64 ")" ACCEPTED,
            range.count);
    else if (!range.name && range.count && (range.start != 0 || range.step != 1))
        add(notes, NULL,
            "pandas' index, from %" PRId64 " in steps of %" PRId64
            ", is left out because it has no name" ACCEPTED,
            range.start, range.step);
}

struct ordered_columns {
    struct arrow_names *names;
    bool *is_ordered; /* by child */
};

static void mark_ordered(void *context, const char *name)
{
    struct ordered_columns *columns = context;
    int64_t child = arrow_names_find(columns->names, name);
    if (child >= 0)
        columns->is_ordered[child] = true;
}

gpuc_status arrow_notes_init(struct arrow_notes *notes, struct arrow_fields *fields,
                             gpuc_error *err)
{
    bool *is_ordered = calloc(fields->names.count + 1, sizeof(bool));
    if (!is_ordered)
        return FAIL_MEMORY(err);
    pandas_each_ordered(&fields->pandas, mark_ordered,
                        &(struct ordered_columns){&fields->names, is_ordered});
    for (const struct arrow_field *field = fields->items; field < fields->items + fields->count;
         field++) {
        if (fields->table)
            note_name(notes, fields, field);
        if (field->schema && !fields->ignores_metadata)
            note_type(notes, field, is_ordered[field->child]);
    }
    free(is_ordered);
    if (fields->table && !fields->ignores_metadata)
        note_extension(notes, NULL, fields->table);
    if (!fields->are_chosen)
        note_index(notes, fields);
    return notes->lacks_memory ? FAIL_MEMORY(err) : GPUC_OK;
}

void arrow_notes_fini(struct arrow_notes *notes)
{
    for (size_t i = 0; i < notes->texts.size / sizeof(char *); i++)
        free(((char **)notes->texts.data)[i]);
    free(notes->texts.data);
}

const char *arrow_notes_get(const struct arrow_notes *notes, size_t index)
{
    return index < notes->texts.size / sizeof(char *) ? ((char **)notes->texts.data)[index] : NULL;
}
