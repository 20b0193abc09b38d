#include "formats/csv/schema.h"

#include <inttypes.h>
#include <sys/param.h>

#include "formats/table.h"

/* An empty name becomes c0, c1 and so on, and a repeated one gains _2, _3. */
static gpuc_status name_column(struct csv_schema *schema, size_t index, struct byte_span wanted,
                               struct dictionary_builder *taken, const struct reading *reading,
                               struct failure *err)
{
    char *name = dataset_alloc(reading->dataset, wanted.size + 48, 1);
    if (!name)
        return FAIL_MEMORY(err);
    int size = wanted.size > 0 ? sprintf(name, "%.*s", (int)wanted.size, wanted.bytes)
                               : sprintf(name, "c%zu", index);
    schema->columns[index].name = name;
    schema->columns[index].is_unnamed = wanted.size == 0;
    int32_t code;
    TRY(dictionary_add(taken, span_of(name), &code, err));
    for (size_t copy = 2; (size_t)code != index; copy++) {
        sprintf(name + size, "_%zu", copy);
        TRY(dictionary_add(taken, span_of(name), &code, err));
    }
    if (name[size])
        reading_note(reading,
                     "column %zu repeats a name, so it is called '%s'; --names gives others",
                     index + 1, name);
    return GPUC_OK;
}

static struct byte_span header_text(const struct csv_layout *layout, const struct csv_row *first,
                                    size_t index)
{
    int64_t position = (int64_t)index - layout->header_shift;
    if (!layout->has_header || position < 0 || position >= (int64_t)first->n_cells)
        return span_of("");
    struct csv_cell cell = first->cells[position];
    if (position == 0 && layout->has_marked_name)
        return cell_trim((struct byte_span){cell.text.bytes + 1, cell.text.size - 1});
    return cell.quoted && !layout->quotes_all_text ? cell.text : cell_trim(cell.text);
}

static gpuc_status name_columns(struct csv_schema *schema, const struct reading *reading,
                                const struct csv_layout *layout, const struct csv_row *first,
                                struct failure *err)
{
    struct csv_list names;
    TRY(csv_list_parse(reading->options->names, reading->dataset, &names, err));
    while (layout->has_header && schema->n_named > MAX(names.count, 1) &&
           header_text(layout, first, schema->n_named - 1).size == 0)
        schema->n_named--;
    if (reading->options->names && names.count != schema->n_named)
        return FAIL(err, GPUC_E_INVALID, "there are %zu columns, but --names gives %zu",
                    schema->n_named, names.count);
    if (reading->options->names && layout->has_header && !reading->options->header)
        reading_note(reading,
                     "--names replaces line %" PRId64
                     "; --header confirms that, and --no-header keeps it as data",
                     first->line);
    const gpuc_value *existing = reading_appends_to(reading);
    bool takes_existing = existing && existing->kind == GPUC_TABLE && !layout->has_header &&
                          !reading->options->names && existing->n_arrays >= schema->n_columns;
    struct dictionary_builder taken = {0};
    gpuc_status status = GPUC_OK;
    for (size_t i = 0; i < schema->n_columns && status == GPUC_OK; i++) {
        struct byte_span name =
            i < names.count ? span_of(names.items[i]) : header_text(layout, first, i);
        if (takes_existing)
            name = span_of(existing->arrays[i].name);
        status = name_column(schema, i, name, &taken, reading, err);
    }
    dictionary_fini(&taken);
    return status;
}

struct csv_column *csv_schema_find(const struct csv_schema *schema, const char *name)
{
    for (size_t i = 0; i < schema->n_columns + schema->n_keys; i++)
        if (strcmp(schema->columns[i].name, name) == 0)
            return &schema->columns[i];
    return NULL;
}

/* A file's own column hides a folder's of the same name. */
static void add_keys(struct csv_schema *schema, const struct file_set *files)
{
    for (const struct partition_key *key = files->keys; key < files->keys + files->n_keys; key++)
        if (!csv_schema_find(schema, key->name))
            schema->columns[schema->n_columns + schema->n_keys++] =
                (struct csv_column){.name = key->name, .key = key};
}

static gpuc_status find_column(const struct csv_schema *schema, const char *flag, const char *name,
                               struct csv_column **column, struct failure *err)
{
    *column = csv_schema_find(schema, name);
    if (*column)
        return GPUC_OK;
    failure_set(err, "%s names '%s', but the columns are", flag, name);
    for (size_t i = 0; i < schema->n_columns + schema->n_keys; i++)
        if (i < schema->n_named || i >= schema->n_columns)
            failure_set(err, "%s%s '%s'", err->text, i ? "," : "", schema->columns[i].name);
    return GPUC_E_NOT_FOUND;
}

static void select_column(struct csv_schema *schema, struct csv_column *column)
{
    column->is_selected = true;
    schema->selected[schema->n_selected++] = column;
}

static gpuc_status select_columns(struct csv_schema *schema, const struct reading *reading,
                                  struct failure *err)
{
    struct csv_list names;
    TRY(csv_list_parse(reading->options->columns, reading->dataset, &names, err));
    for (size_t i = 0; i < names.count; i++) {
        struct csv_column *column;
        TRY(find_column(schema, "--columns", names.items[i], &column, err));
        if (column->is_selected)
            return FAIL_USAGE(err, "--columns names '%s' twice", column->name);
        select_column(schema, column);
    }
    if (names.count)
        return GPUC_OK;
    for (size_t i = 0; i < schema->n_columns + schema->n_keys; i++)
        if (i < schema->n_named || i >= schema->n_columns)
            select_column(schema, &schema->columns[i]);
    for (size_t i = schema->n_named; i < schema->n_columns; i++) {
        select_column(schema, &schema->columns[i]);
        schema->columns[i].is_spare = !reading->options->columns;
    }
    return GPUC_OK;
}

static gpuc_status leave_out_columns(struct csv_schema *schema, const struct reading *reading,
                                     struct failure *err)
{
    struct csv_list names;
    TRY(csv_list_parse(reading->options->except, reading->dataset, &names, err));
    for (size_t i = 0; i < names.count; i++) {
        struct csv_column *column = csv_schema_find(schema, names.items[i]);
        if (!column && reading->file == 0)
            return find_column(schema, "--except", names.items[i], &column, err);
        if (column)
            column->is_selected = false;
    }
    size_t n_kept = 0;
    for (size_t i = 0; i < schema->n_selected; i++)
        if (schema->selected[i]->is_selected)
            schema->selected[n_kept++] = schema->selected[i];
    schema->n_selected = n_kept;
    if (n_kept == 0 || schema->selected[0]->is_spare)
        return FAIL(err, GPUC_E_INVALID, "--except leaves no column");
    return GPUC_OK;
}

static void force_type(struct csv_column *column, const gpuc_array *type)
{
    column->forced_type = type->type;
    column->precision = type->precision;
    column->scale = type->scale;
}

/* The comma of decimal(12,2) needs no quotes. */
static gpuc_status rejoin_decimals(struct csv_list *types, struct dataset *dataset,
                                   struct failure *err)
{
    size_t count = 0;
    for (size_t i = 0; i < types->count; i++) {
        char *item = types->items[i], *sign = strrchr(item, '=');
        const char *type = sign ? sign : item;
        if (strchr(type, '(') && !strchr(type, ')') && i + 1 < types->count) {
            const char *rest = types->items[++i];
            char *whole = dataset_alloc(dataset, strlen(item) + strlen(rest) + sizeof(","), 1);
            if (!whole)
                return FAIL_MEMORY(err);
            stpcpy(stpcpy(stpcpy(whole, item), ","), rest);
            item = whole;
        }
        types->items[count++] = item;
    }
    types->count = count;
    return GPUC_OK;
}

static gpuc_status parse_type(const char *name, gpuc_array *type, struct failure *err)
{
    if (!gpuc_array_set_type(type, name))
        return FAIL_USAGE(
            err,
            "--types: '%s' is no type; use bool, i8 to i64, u8 to u64, f16, bf16, "
            "f32, f64, decimal(12,2) or the like, date, timestamp, time, duration or str",
            name);
    return GPUC_OK;
}

/* Items are NAME=TYPE, with perhaps one bare TYPE for all other columns; or a TYPE for each. */
static gpuc_status force_types(struct csv_schema *schema, const struct reading *reading,
                               struct failure *err)
{
    struct csv_list types;
    TRY(csv_list_parse(reading->options->types, reading->dataset, &types, err));
    TRY(rejoin_decimals(&types, reading->dataset, err));
    bool is_by_position = types.count > 1 && !strchr(reading->options->types, '=');
    if (is_by_position && types.count != schema->n_selected)
        return FAIL(err, GPUC_E_INVALID, "there are %zu columns, but --types gives %zu",
                    schema->n_selected, types.count);
    gpuc_array others = {0}, own = {0};
    for (size_t i = 0; i < types.count; i++) {
        char *sign = strrchr(types.items[i], '=');
        struct csv_column *column = is_by_position ? schema->selected[i] : NULL;
        if (sign) {
            *sign = '\0';
            TRY(find_column(schema, "--types", types.items[i], &column, err));
        }
        TRY(parse_type(sign ? sign + 1 : types.items[i], column ? &own : &others, err));
        if (column)
            force_type(column, &own);
    }
    for (size_t i = 0; i < schema->n_columns + schema->n_keys; i++)
        if (!schema->columns[i].forced_type)
            force_type(&schema->columns[i], &others);
    return GPUC_OK;
}

/* Text is not forced, so that its null words are read as they were when the table was loaded. */
static void take_known_type(struct csv_column *column, const gpuc_value *existing)
{
    const gpuc_array *known = table_column(existing, column->name);
    if (column->forced_type)
        return;
    column->is_appended = known != NULL;
    if (column->key)
        column->forced_type = column->key->type;
    else if (known && known->type == GPUC_STR)
        column->starts_as_text = true;
    else if (known)
        force_type(column, known);
}

static gpuc_status exclude_opposite(const char *flag, const char *value, bool *excluded,
                                    struct failure *err)
{
    static const struct {
        const char *flag;
        const char *value;
        enum style style;
    } choices[] = {
        {"--decimal", "point", STYLE_POINT},      {"--decimal", ".", STYLE_POINT},
        {"--decimal", "comma", STYLE_COMMA},      {"--decimal", ",", STYLE_COMMA},
        {"--date-order", "dmy", STYLE_DAY_FIRST}, {"--date-order", "mdy", STYLE_MONTH_FIRST},
    };
    for (size_t i = 0; value && i < ARRAY_LEN(choices); i++)
        if (strcmp(choices[i].flag, flag) == 0 && strcmp(choices[i].value, value) == 0) {
            excluded[style_opposite(choices[i].style)] = true;
            return GPUC_OK;
        }
    return !value ? GPUC_OK
                  : FAIL_USAGE(err, "%s takes %s, not '%s'", flag,
                               strcmp(flag, "--decimal") == 0 ? "point or comma" : "dmy or mdy",
                               value);
}

gpuc_status csv_schema_init(struct csv_schema *schema, const struct reading *reading,
                            const struct csv_layout *layout, const struct csv_row *first,
                            struct failure *err)
{
    size_t n_columns = (size_t)MAX((int64_t)first->n_cells + layout->header_shift, 1);
    size_t n_most = n_columns + reading->files->n_keys;
    schema->columns = dataset_alloc(reading->dataset, n_most, sizeof(struct csv_column));
    schema->selected = dataset_alloc(reading->dataset, n_most, sizeof(struct csv_column *));
    if (!schema->columns || !schema->selected)
        return FAIL_MEMORY(err);
    schema->n_columns = schema->n_named = n_columns;
    bool excluded[STYLE_COUNT] = {false};
    TRY(exclude_opposite("--decimal", reading->options->decimal, excluded, err));
    TRY(exclude_opposite("--date-order", reading->options->date_order, excluded, err));
    TRY(name_columns(schema, reading, layout, first, err));
    add_keys(schema, reading->files);
    TRY(select_columns(schema, reading, err));
    TRY(leave_out_columns(schema, reading, err));
    TRY(force_types(schema, reading, err));
    for (size_t i = 0; i < n_columns + schema->n_keys; i++) {
        take_known_type(&schema->columns[i], reading_appends_to(reading));
        memcpy(schema->columns[i].excluded, excluded, sizeof(excluded));
        csv_column_start(&schema->columns[i]);
    }
    return GPUC_OK;
}

void csv_schema_fini(struct csv_schema *schema)
{
    for (size_t i = 0; i < schema->n_selected; i++)
        column_rows_fini(&schema->selected[i]->held);
}
