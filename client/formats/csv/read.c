/* Reads CSV and TSV files into a table. One pass reads every row; further passes, usually of a few
 * rows or none, read again those that a column stored before it knew its type. Once the rows in
 * memory fill a part they go to the destination, if there is one, and so do those read again. */
#include <inttypes.h>
#include <sys/param.h>

#include "formats/csv/doubt.h"
#include "formats/csv/parallel.h"

enum {
    PART_BYTES = 64 << 20,
    /* So that the parts of a wide table do not cut its columns into very many pieces. */
    PART_BYTES_PER_COLUMN = 256 << 10
};

struct csv_loader {
    const struct reading *reading;
    struct csv_files files;
    struct csv_schema schema;
    struct csv_pass pass; /* the first wants INT64_MAX rows */
    bool has_sent;
};

/* The columns before this one are the table's. */
static size_t count_kept(const struct csv_schema *schema)
{
    size_t count = schema->n_selected;
    while (schema->selected[count - 1]->is_spare && !schema->selected[count - 1]->saw_cell)
        count--;
    return count;
}

static int64_t held_end(const struct csv_loader *loader, const struct csv_column *column)
{
    return MAX(column->held.first, MIN(loader->pass.row, column->n_wanted_rows));
}

static gpuc_array view_column(const struct csv_column *column, int64_t end)
{
    gpuc_array array = {.name = column->name,
                        .type = column->format.type,
                        .precision = column->precision,
                        .scale = column->scale};
    column_rows_view(&column->held, end, &array);
    return array;
}

/* Columns that hold the same rows go together, as in the first pass they all do. */
static gpuc_status send_columns(struct csv_loader *loader, struct failure *err)
{
    struct destination *destination = loader->reading->options->destination;
    struct csv_column *const *columns = loader->schema.selected;
    gpuc_array *arrays = loader->reading->dataset->arrays;
    size_t n_kept = count_kept(&loader->schema);
    for (size_t first = 0, end = 0; first < n_kept; first = end) {
        int64_t first_row = columns[first]->held.first, end_row = held_end(loader, columns[first]);
        for (; end < n_kept && held_end(loader, columns[end]) == end_row; end++)
            arrays[end] = view_column(columns[end], end_row);
        gpuc_value rows = {GPUC_TABLE, end - first, arrays + first};
        if (end_row > first_row)
            TRY(destination->write(destination, first_row, &rows, err));
    }
    return GPUC_OK;
}

static gpuc_status sample_texts(const struct csv_schema *schema, struct failure *err)
{
    for (size_t i = 0; i < schema->n_selected; i++)
        TRY(column_rows_sample(&schema->selected[i]->held, err));
    return GPUC_OK;
}

static void restart_rows(const struct csv_schema *schema, int64_t first)
{
    for (size_t i = 0; i < schema->n_selected; i++)
        column_rows_restart(&schema->selected[i]->held, first);
}

static gpuc_status send_rows(struct csv_loader *loader, struct failure *err)
{
    loader->has_sent = true;
    const char *blamed = loader->reading->files->blamed;
    loader->reading->files->blamed = NULL;
    TRY(send_columns(loader, err));
    loader->reading->files->blamed = blamed;
    TRY(sample_texts(&loader->schema, err));
    restart_rows(&loader->schema, loader->pass.row);
    return GPUC_OK;
}

static gpuc_status send_full_part(void *context, struct failure *err)
{
    struct csv_loader *loader = context;
    const struct format_options *options = loader->reading->options;
    if (!options->destination || (!loader->has_sent && loader->pass.n_wanted_rows < INT64_MAX))
        return GPUC_OK;
    size_t held_bytes = 0, n_columns = loader->schema.n_selected;
    for (size_t i = 0; i < n_columns; i++) {
        const struct csv_column *column = loader->schema.selected[i];
        const struct column_rows *held = &column->held;
        held_bytes += (size_t)(held_end(loader, column) - held->first) * held->element_bytes +
                      held->dictionary.bytes.size + held->dictionary.offsets.size;
    }
    size_t part_bytes = options->part_bytes ? options->part_bytes
                                            : MAX(PART_BYTES, n_columns * PART_BYTES_PER_COLUMN);
    return held_bytes >= part_bytes ? send_rows(loader, err) : GPUC_OK;
}

static gpuc_status run_pass(struct csv_loader *loader, struct failure *err)
{
    struct csv_pass *pass = &loader->pass;
    for (size_t i = 0; i < loader->files.count && pass->row < pass->n_wanted_rows; i++) {
        struct csv_file *file = &loader->files.items[i];
        TRY(reading_turn_to(&file->reading, i, err));
        csv_pass_start(pass, file);
        TRY(csv_pass_run(pass, send_full_part, loader, err));
        if (pass->n_wanted_rows == INT64_MAX)
            file->findings = pass->findings;
    }
    if (pass->row < pass->n_wanted_rows && pass->n_wanted_rows < INT64_MAX)
        return FAIL(err, GPUC_E_IO, "it changed as it was read");
    if (!loader->has_sent)
        return sample_texts(&loader->schema, err);
    TRY(send_rows(loader, err));
    restart_rows(&loader->schema, 0);
    return GPUC_OK;
}

/* Gives whether another pass is needed. */
static bool plan_pass(struct csv_loader *loader)
{
    struct csv_pass *pass = &loader->pass;
    pass->row = pass->n_wanted_rows = 0;
    for (size_t i = 0; i < pass->n_columns; i++) {
        struct csv_column *column = pass->columns[i];
        column->n_wanted_rows = column->n_stale_rows;
        column->n_stale_rows = 0;
        pass->n_wanted_rows = MAX(pass->n_wanted_rows, column->n_wanted_rows);
    }
    return pass->n_wanted_rows > 0;
}

static gpuc_status resolve_columns(const struct csv_loader *loader, struct failure *err)
{
    const struct csv_schema *schema = &loader->schema;
    bool proven[STYLE_COUNT] = {false};
    for (size_t i = 0; i < schema->n_selected; i++)
        proven[schema->selected[i]->format.style] |= schema->selected[i]->is_proven;
    for (size_t i = 0; i < schema->n_selected; i++) {
        gpuc_status status = csv_column_resolve(schema->selected[i], proven, err);
        if (status == GPUC_E_INVALID) {
            int64_t line = schema->selected[i]->first_ambiguous.line;
            loader->reading->files->blamed = csv_files_locate(&loader->files, &line)->reading.path;
            failure_set(err, "line %" PRId64 ": %s", line, err->text);
        }
        TRY(status);
    }
    return GPUC_OK;
}

static gpuc_status finish(struct csv_loader *loader, struct failure *err)
{
    struct csv_schema kept = loader->schema;
    struct dataset *dataset = loader->reading->dataset;
    dataset->value.n_arrays = kept.n_selected = count_kept(&kept);
    for (size_t i = 0; i < kept.n_selected; i++) {
        struct csv_column *column = kept.selected[i];
        dataset->arrays[i] = view_column(column, loader->has_sent ? 0 : column->n_rows);
        TRY(column_rows_hand_over(&column->held, dataset, &dataset->arrays[i], err));
    }
    for (size_t i = 0; i < loader->files.count; i++)
        csv_file_note(&loader->files.items[i]);
    csv_doubts_review(&kept, &loader->files.items->layout);
    csv_doubts_note(&kept, &loader->files);
    return GPUC_OK;
}

static gpuc_status load(struct csv_loader *loader, char delimiter, struct failure *err)
{
    struct csv_schema *schema = &loader->schema;
    TRY(csv_files_init(&loader->files, schema, loader->reading, delimiter, err));
    TRY(dataset_shape(loader->reading->dataset, GPUC_TABLE, schema->n_selected, err));
    loader->pass = (struct csv_pass){schema->selected, schema->n_selected, 0, INT64_MAX};
    do {
        do
            TRY(run_pass(loader, err));
        while (plan_pass(loader));
        TRY(csv_doubts_settle(schema, &loader->files.items->layout, err));
        TRY(resolve_columns(loader, err));
    } while (plan_pass(loader));
    return finish(loader, err);
}

static gpuc_status csv_read(const struct reading *reading, char delimiter, struct failure *err)
{
    struct csv_loader loader = {reading};
    gpuc_status status = load(&loader, delimiter, err);
    csv_schema_fini(&loader.schema);
    return status;
}

gpuc_status csv_read_commas(const struct reading *reading, struct failure *err)
{
    return csv_read(reading, ',', err);
}

gpuc_status csv_read_tabs(const struct reading *reading, struct failure *err)
{
    return csv_read(reading, '\t', err);
}
