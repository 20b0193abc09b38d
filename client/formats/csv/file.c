#include "formats/csv/file.h"

#include <inttypes.h>
#include <sys/param.h>

static const int64_t LINES_PER_FILE = INT64_C(1) << 40;

struct header_search {
    const struct reading *reading;
    const struct csv_layout *layout;
    struct csv_schema *schema;
};

static gpuc_status on_top_rows(struct csv_scan *scan, const struct csv_row *rows, size_t n_rows,
                               struct failure *err)
{
    const struct header_search *search = scan->context;
    for (size_t i = 0; i < n_rows; i++)
        if (rows[i].line >= search->layout->first_line) {
            scan->done = true;
            scan->failed_line = rows[i].line;
            return csv_schema_init(search->schema, search->reading, search->layout, &rows[i], err);
        }
    return GPUC_OK;
}

/* `reading` is the file's, but perhaps with a dataset that need not last. */
static gpuc_status read_schema(struct csv_file *file, const struct reading *reading,
                               struct csv_schema *schema, struct failure *err)
{
    struct header_search search = {reading, &file->layout, schema};
    TRY(csv_scan_file(reading, &(struct csv_scan){file->layout.dialect, on_top_rows, &search},
                      err));
    if (schema->n_columns == 0)
        return FAIL(err, GPUC_E_IO, "it changed as it was read");
    file->n_columns = schema->n_columns;
    file->n_named = schema->n_named;
    file->ends_in_forced_text = schema->columns[schema->n_columns - 1].forced_type == GPUC_STR;
    return GPUC_OK;
}

static gpuc_status take_constant(const struct csv_file *file, const struct partition_key *key,
                                 struct csv_source *source, struct failure *err)
{
    const char *value = key->values[file->reading.file];
    struct byte_span text = span_of(value ? value : "");
    char *padded = dataset_alloc(file->reading.dataset, text.size + CSV_PADDING_BYTES, 1);
    if (!padded)
        return FAIL_MEMORY(err);
    source->cell = 0;
    source->constant = (struct csv_cell){{memcpy(padded, text.bytes, text.size), text.size},
                                         .quoted = value && key->type == GPUC_STR};
    return GPUC_OK;
}

/* The position among the table's columns of a name, or their count. `guess` is tried first. */
static size_t find_selected(const struct csv_schema *table, const char *name, size_t guess)
{
    for (size_t i = 0; i < table->n_selected; i++)
        if (strcmp(table->selected[(guess + i) % table->n_selected]->name, name) == 0)
            return (guess + i) % table->n_selected;
    return table->n_selected;
}

static gpuc_status fail_unshared(const struct csv_file *file, const char *name, bool has_it,
                                 struct failure *err)
{
    return FAIL(err, GPUC_E_SHAPE, "it has %s column '%s', unlike %s; --except leaves it out",
                has_it ? "a" : "no", name, input_label(file->reading.files->items[0].path));
}

static gpuc_status match_own(struct csv_file *file, const struct csv_schema *own,
                             const struct csv_schema *table, bool *is_matched, struct failure *err)
{
    for (size_t i = 0; i < own->n_columns + own->n_keys; i++) {
        const struct csv_column *column = &own->columns[i];
        if (!column->is_selected)
            continue;
        size_t position = find_selected(table, column->name, file->n_sources);
        if (position == table->n_selected && !column->is_spare)
            return fail_unshared(file, column->name, true, err);
        if (position == table->n_selected) {
            file->n_columns = MIN(file->n_columns, i); /* so that a cell there is refused */
            continue;
        }
        is_matched[position] = true;
        struct csv_source *source = &file->sources[file->n_sources++];
        *source = (struct csv_source){position, i};
        if (column->key)
            TRY(take_constant(file, column->key, source, err));
    }
    return GPUC_OK;
}

static gpuc_status match_columns(struct csv_file *file, const struct csv_schema *own,
                                 const struct csv_schema *table, struct failure *err)
{
    struct dataset *dataset = file->reading.dataset;
    file->sources = dataset_alloc(dataset, table->n_selected, sizeof(*file->sources));
    bool *is_matched = dataset_alloc(dataset, table->n_selected, sizeof(bool));
    if (!file->sources || !is_matched)
        return FAIL_MEMORY(err);
    TRY(match_own(file, own, table, is_matched, err));
    for (size_t i = 0; i < table->n_selected; i++) {
        if (!is_matched[i] && !table->selected[i]->is_spare)
            return fail_unshared(file, table->selected[i]->name, false, err);
        if (!is_matched[i])
            file->sources[file->n_sources++] = (struct csv_source){i, SIZE_MAX};
    }
    return GPUC_OK;
}

static gpuc_status match_later_file(struct csv_file *file, const struct csv_schema *table,
                                    struct failure *err)
{
    struct dataset scratch = {0};
    struct reading reading = file->reading;
    reading.dataset = &scratch;
    struct csv_schema own = {0};
    gpuc_status status = read_schema(file, &reading, &own, err);
    if (status == GPUC_OK)
        status = match_columns(file, &own, table, err);
    dataset_fini(&scratch);
    return status;
}

gpuc_status csv_files_init(struct csv_files *files, struct csv_schema *schema,
                           const struct reading *reading, char usual, struct failure *err)
{
    files->count = reading->files->count;
    files->items = dataset_alloc(reading->dataset, files->count, sizeof(*files->items));
    if (!files->items)
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < files->count; i++) {
        struct csv_file *file = &files->items[i];
        *file = (struct csv_file){*reading, .lines_before = (int64_t)i * LINES_PER_FILE};
        TRY(reading_turn_to(&file->reading, i, err));
        TRY(csv_layout_detect(&file->reading, usual, &file->layout, err));
        if (i == 0)
            TRY(read_schema(file, &file->reading, schema, err));
        TRY(i == 0 ? match_columns(file, schema, schema, err)
                   : match_later_file(file, schema, err));
    }
    return GPUC_OK;
}

const struct csv_file *csv_files_locate(const struct csv_files *files, int64_t *line)
{
    const struct csv_file *file = &files->items[*line / LINES_PER_FILE];
    *line -= file->lines_before;
    return file;
}

void csv_file_note(const struct csv_file *file)
{
    const struct csv_findings *found = &file->findings;
    if (found->guessed_windows)
        reading_note(&file->reading, "read as Windows-1252; --encoding names another encoding");
    if (found->n_empty_rows > 0)
        reading_note(&file->reading,
                     "left out %" PRId64 " row%s with no values; --keep-empty-rows loads nulls",
                     found->n_empty_rows, found->n_empty_rows == 1 ? "" : "s");
    if (found->units_line > 0)
        reading_note(&file->reading,
                     "left out line %" PRId64 ", which has only dashes; --keep-empty-rows loads it",
                     found->units_line);
    if (found->swallowing_line > 0)
        reading_note(&file->reading,
                     "a quote on line %" PRId64 " takes what look like whole rows into one cell; "
                     "--quote none reads them as rows, and --quote '\"' confirms the cell",
                     found->swallowing_line);
    if (found->total_line > 0)
        reading_note(&file->reading, "line %" PRId64 " looks like totals, and is loaded as a row",
                     found->total_line);
}
