/* Reads CSV and TSV into a table. One pass reads every row; further passes, usually of a few rows
 * or none, read again those that a column stored before it knew its type. Each batch of rows is
 * stored a column at a time, in a loop that is made for the column's type. */
#include <inttypes.h>
#include <sys/param.h>

#include "formats/csv/doubt.h"

struct csv_loader {
    const struct reading *reading;
    struct csv_layout layout;
    struct csv_schema schema;
    int64_t row;
    int64_t n_wanted_rows;   /* how many rows this pass needs; INT64_MAX in the first pass */
    int64_t n_empty_rows;    /* rows left out because they hold only delimiters */
    int64_t units_line;      /* the line of a first row of dashes, or 0 */
    int64_t total_line;      /* the line of the last row if it starts with "Total", or 0 */
    int64_t swallowing_line; /* the first row whose quotes hold what look like rows, or 0 */
};

static bool is_first_pass(const struct csv_loader *loader)
{
    return loader->n_wanted_rows == INT64_MAX;
}

static bool is_filled(const struct csv_loader *loader, struct csv_cell cell)
{
    return cell.text.size > 0 || (cell.quoted && !loader->layout.quotes_all_text);
}

/* Of several faults, it reports the one on the earliest line. */
static gpuc_status store_rows(struct csv_scan *scan, const struct csv_row *rows, size_t n_rows,
                              struct failure *err)
{
    struct csv_loader *loader = scan->context;
    gpuc_status status = GPUC_OK;
    for (size_t i = 0; i < loader->schema.n_columns; i++) {
        gpuc_status stored = csv_column_store(&loader->schema.columns[i], &loader->layout,
                                              loader->row, rows, &n_rows, i, err);
        if (stored != GPUC_OK) {
            status = stored;
            scan->failed_line = rows[n_rows].line;
        }
    }
    loader->row += (int64_t)n_rows;
    return status;
}

/* Right under a header, dashes say that the columns have no units. */
static bool is_units(const struct csv_loader *loader, const struct csv_row *row, size_t n_used)
{
    if (loader->schema.n_named < 2 || !loader->layout.has_header)
        return false;
    for (size_t i = 0; i < n_used; i++) {
        struct csv_cell cell = row->cells[i];
        bool is_literal = cell.quoted && !loader->layout.quotes_all_text;
        if (is_filled(loader, cell) && (is_literal || !cell_is_dashes(cell.text)))
            return false;
    }
    return n_used > 0;
}

static void watch_for_totals(struct csv_loader *loader, const struct csv_row *row)
{
    struct byte_span text = row->n_cells > 0 ? row->cells[0].text : span_of("");
    bool is_total = (text.size == 5 || text.size == 6) && (*text.bytes | 0x20) == 't' &&
                    strncasecmp(text.bytes, "totals", text.size) == 0;
    loader->total_line = is_total ? row->line : 0;
}

/* Whether each line of a quoted cell would be a whole row, if its quotes were plain text. */
static bool swallows_rows(struct byte_span text, size_t index, size_t n_cells, char delimiter)
{
    size_t n_delimiters = index, n_lines = 1;
    for (size_t i = 0; i < text.size; i++) {
        n_delimiters += text.bytes[i] == delimiter;
        if (text.bytes[i] != '\n' || (n_delimiters == 0 && n_lines > 1))
            continue;
        if (n_delimiters != n_cells - 1)
            return false;
        n_delimiters = 0;
        n_lines++;
    }
    return n_lines > 1 && n_delimiters == index;
}

__attribute__((noinline)) static void watch_for_stray_quotes(struct csv_loader *loader,
                                                             const struct csv_row *row)
{
    if (loader->swallowing_line > 0 || loader->reading->options->quote || row->n_cells < 2)
        return;
    for (size_t i = 0; i < row->n_cells; i++)
        if (row->cells[i].quoted &&
            swallows_rows(row->cells[i].text, i, row->n_cells, loader->layout.dialect.delimiter))
            loader->swallowing_line = row->line;
}

/* A row of nothing but nulls is written as bare delimiters and NA. */
static bool is_null_row(const struct csv_loader *loader, const struct csv_row *row)
{
    if (row->n_cells < 2 || row->cells[0].text.size > 0)
        return false;
    for (size_t i = 0; i + 1 < row->n_cells; i++)
        if (is_filled(loader, row->cells[i]))
            return false;
    struct csv_cell last = row->cells[row->n_cells - 1];
    return !last.quoted && span_equals(last.text, "NA") && !loader->layout.lists_nulls &&
           row->n_cells == loader->schema.n_columns &&
           loader->schema.columns[row->n_cells - 1].forced_type != GPUC_STR;
}

static const char *advice_on_width(const struct csv_loader *loader, const struct csv_row *row,
                                   size_t n_used)
{
    if (n_used <= loader->schema.n_columns)
        return "the row is cut short, or is not part of the table";
    if (loader->layout.dialect.delimiter == ' ' && row_splits_timestamp(row))
        return "the space between a date and its time splits them, so write the file with another "
               "delimiter, as R's write.csv does";
    if (loader->layout.may_have_row_names)
        return "pass --header if each row starts with a name that the header leaves out, or quote "
               "text that holds the delimiter";
    return "quote text that holds the delimiter, or pass --delimiter or --skip";
}

static gpuc_status check_data_row(struct csv_loader *loader, const struct csv_row *row,
                                  bool *is_kept, struct failure *err)
{
    const struct csv_schema *schema = &loader->schema;
    bool keeps_empty = loader->reading->options->keep_empty_rows;
    size_t n_used = row->n_cells;
    while (n_used > 0 && !is_filled(loader, row->cells[n_used - 1]))
        n_used--;
    if (row->line == loader->layout.first_line + 1 && !keeps_empty &&
        is_units(loader, row, n_used)) {
        loader->units_line = row->line;
        return GPUC_OK;
    }
    if (n_used == 0 && schema->n_columns > 1 && !(row->n_cells > 1 && keeps_empty)) {
        loader->n_empty_rows += is_first_pass(loader) && row->n_cells > 1;
        return GPUC_OK;
    }
    if (n_used > schema->n_columns || MAX(row->n_cells, 1) < schema->n_named)
        return FAIL(err, GPUC_E_SHAPE, "it has %zu field%s where line %" PRId64 " has %zu; %s",
                    row->n_cells, row->n_cells == 1 ? "" : "s", loader->layout.first_line,
                    schema->n_named, advice_on_width(loader, row, n_used));
    if (row->last_line > row->line)
        watch_for_stray_quotes(loader, row);
    *is_kept = true;
    return GPUC_OK;
}

static gpuc_status check_row(struct csv_loader *loader, const struct csv_row *row, bool *is_kept,
                             struct failure *err)
{
    if (row->line < loader->layout.first_line)
        return GPUC_OK;
    if (loader->schema.n_columns == 0)
        TRY(csv_schema_init(&loader->schema, loader->reading, &loader->layout, row, err));
    bool is_header = row->line == loader->layout.first_line && loader->layout.has_header;
    return is_header ? GPUC_OK : check_data_row(loader, row, is_kept, err);
}

static gpuc_status on_rows(struct csv_scan *scan, const struct csv_row *rows, size_t n_rows,
                           struct failure *err)
{
    struct csv_loader *loader = scan->context;
    struct csv_row kept[CSV_BATCH_ROWS];
    size_t n_kept = 0;
    gpuc_status status = GPUC_OK;
    for (size_t i = 0; i < n_rows && status == GPUC_OK; i++) {
        bool is_kept = false;
        scan->failed_line = rows[i].line;
        status = check_row(loader, &rows[i], &is_kept, err);
        kept[n_kept] = rows[i];
        if (is_kept && is_null_row(loader, &rows[i]))
            kept[n_kept].n_cells = 0;
        n_kept += is_kept;
    }
    if (n_kept > 0 && is_first_pass(loader))
        watch_for_totals(loader, &kept[n_kept - 1]);
    if (n_kept > 0)
        TRY(store_rows(scan, kept, n_kept, err));
    scan->done = loader->row >= loader->n_wanted_rows;
    return status;
}

/* Gives whether another pass is needed. */
static bool plan_pass(struct csv_loader *loader)
{
    loader->row = loader->n_wanted_rows = 0;
    for (size_t i = 0; i < loader->schema.n_selected; i++) {
        struct csv_column *column = loader->schema.selected[i];
        column->n_wanted_rows = column->n_stale_rows;
        column->n_stale_rows = 0;
        loader->n_wanted_rows = MAX(loader->n_wanted_rows, column->n_wanted_rows);
    }
    return loader->n_wanted_rows > 0;
}

static gpuc_status resolve_columns(const struct csv_schema *schema, struct failure *err)
{
    bool proven[STYLE_COUNT] = {false};
    for (size_t i = 0; i < schema->n_selected; i++)
        proven[schema->selected[i]->format.style] |= schema->selected[i]->is_proven;
    for (size_t i = 0; i < schema->n_selected; i++)
        TRY(csv_column_resolve(schema->selected[i], proven, err));
    return GPUC_OK;
}

static gpuc_status finish(struct csv_loader *loader, struct failure *err)
{
    struct csv_schema *schema = &loader->schema;
    while (!loader->reading->options->columns && schema->n_selected > schema->n_named &&
           !schema->selected[schema->n_selected - 1]->saw_cell)
        schema->n_selected--;
    struct dataset *dataset = loader->reading->dataset;
    TRY(dataset_shape(dataset, GPUC_TABLE, schema->n_selected, err));
    for (size_t i = 0; i < schema->n_selected; i++)
        TRY(csv_column_finish(schema->selected[i], dataset, &dataset->arrays[i], err));
    csv_doubts_review(schema, &loader->layout, dataset->arrays);
    csv_doubts_note(schema, loader->reading);
    return GPUC_OK;
}

static void note_guesses(const struct csv_loader *loader, const struct csv_scan *scan)
{
    if (scan->guessed_windows)
        reading_note(loader->reading, "read as Windows-1252; --encoding names another encoding");
    if (loader->n_empty_rows > 0)
        reading_note(loader->reading,
                     "left out %" PRId64 " row%s with no values; --keep-empty-rows loads nulls",
                     loader->n_empty_rows, loader->n_empty_rows == 1 ? "" : "s");
    if (loader->units_line > 0)
        reading_note(loader->reading,
                     "left out line %" PRId64 ", which has only dashes; --keep-empty-rows loads it",
                     loader->units_line);
    if (loader->swallowing_line > 0)
        reading_note(loader->reading,
                     "a quote on line %" PRId64 " takes what look like whole rows into one cell; "
                     "--quote none reads them as rows, and --quote '\"' confirms the cell",
                     loader->swallowing_line);
    if (loader->total_line > 0)
        reading_note(loader->reading, "line %" PRId64 " looks like totals, and is loaded as a row",
                     loader->total_line);
}

static gpuc_status load(struct csv_loader *loader, struct failure *err)
{
    struct csv_scan scan = {
        .dialect = loader->layout.dialect, .on_rows = on_rows, .context = loader};
    do {
        do
            TRY(csv_scan_file(loader->reading, &scan, err));
        while (plan_pass(loader));
        TRY(csv_doubts_settle(&loader->schema, &loader->layout, err));
        TRY(resolve_columns(&loader->schema, err));
    } while (plan_pass(loader));
    note_guesses(loader, &scan);
    return finish(loader, err);
}

static gpuc_status csv_read(const struct reading *reading, char delimiter, struct failure *err)
{
    struct csv_loader loader = {.reading = reading, .n_wanted_rows = INT64_MAX};
    TRY(csv_layout_detect(reading, delimiter, &loader.layout, err));
    gpuc_status status = load(&loader, err);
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
