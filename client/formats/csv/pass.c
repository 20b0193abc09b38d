#include "formats/csv/pass.h"

#include <inttypes.h>
#include <sys/param.h>

static bool is_filled(const struct csv_file *file, struct csv_cell cell)
{
    return cell.text.size > 0 || (cell.quoted && !file->layout.quotes_all_text);
}

/* A partition key has the same cell in every row of a file. */
static void spread_cell(const struct csv_cell *cell, const struct csv_row *rows, size_t n_rows,
                        struct csv_row *spread)
{
    for (size_t i = 0; i < n_rows; i++)
        spread[i] = (struct csv_row){rows[i].line, 1, cell};
}

/* Of several faults, it reports the one on the earliest line, and there the leftmost. */
static gpuc_status store_rows(struct csv_pass *pass, const struct csv_row *rows, size_t n_rows,
                              struct failure *err)
{
    const struct csv_file *file = pass->file;
    gpuc_status status = GPUC_OK;
    for (size_t i = 0; i < file->n_sources; i++) {
        const struct csv_source *source = &file->sources[i];
        struct csv_row spread[CSV_BATCH_ROWS];
        if (source->constant.text.bytes)
            spread_cell(&source->constant, rows, n_rows, spread);
        gpuc_status stored = csv_column_store(
            pass->columns[source->column], &file->layout, pass->row,
            source->constant.text.bytes ? spread : rows, &n_rows, source->cell, err);
        if (stored != GPUC_OK) {
            status = stored;
            pass->scan.failed_line = rows[n_rows].line - file->lines_before;
        }
    }
    pass->row += (int64_t)n_rows;
    return status;
}

/* Right under a header, dashes say that the columns have no units. */
static bool is_units(const struct csv_file *file, const struct csv_row *row, size_t n_used)
{
    if (file->n_named < 2 || !file->layout.has_header)
        return false;
    for (size_t i = 0; i < n_used; i++) {
        struct csv_cell cell = row->cells[i];
        bool is_literal = cell.quoted && !file->layout.quotes_all_text;
        if (is_filled(file, cell) && (is_literal || !cell_is_dashes(cell.text)))
            return false;
    }
    return n_used > 0;
}

static void watch_for_totals(struct csv_pass *pass, const struct csv_row *row)
{
    struct byte_span text = row->n_cells > 0 ? row->cells[0].text : span_of("");
    bool is_total = (text.size == 5 || text.size == 6) && (*text.bytes | 0x20) == 't' &&
                    strncasecmp(text.bytes, "totals", text.size) == 0;
    pass->findings.total_line = is_total ? row->line - pass->file->lines_before : 0;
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

__attribute__((noinline)) static void watch_for_stray_quotes(struct csv_pass *pass,
                                                             const struct csv_row *row)
{
    const struct csv_file *file = pass->file;
    if (pass->findings.swallowing_line > 0 || file->reading.options->quote || row->n_cells < 2)
        return;
    for (size_t i = 0; i < row->n_cells; i++)
        if (row->cells[i].quoted &&
            swallows_rows(row->cells[i].text, i, row->n_cells, file->layout.dialect.delimiter))
            pass->findings.swallowing_line = row->line;
}

/* A row of nothing but nulls is written as bare delimiters and NA. */
static bool is_null_row(const struct csv_file *file, const struct csv_row *row)
{
    if (row->n_cells < 2 || row->cells[0].text.size > 0)
        return false;
    for (size_t i = 0; i + 1 < row->n_cells; i++)
        if (is_filled(file, row->cells[i]))
            return false;
    struct csv_cell last = row->cells[row->n_cells - 1];
    return !last.quoted && span_equals(last.text, "NA") && !file->layout.lists_nulls &&
           row->n_cells == file->n_columns && !file->ends_in_forced_text;
}

static const char *advice_on_width(const struct csv_file *file, const struct csv_row *row,
                                   size_t n_used)
{
    if (n_used <= file->n_columns)
        return "the row is cut short, or is not part of the table";
    if (file->layout.dialect.delimiter == ' ' && row_splits_timestamp(row))
        return "the space between a date and its time splits them, so write the file with another "
               "delimiter, as R's write.csv does";
    if (file->layout.may_have_row_names)
        return "pass --header if each row starts with a name that the header leaves out, or quote "
               "text that holds the delimiter";
    return "quote text that holds the delimiter, or pass --delimiter or --skip";
}

static gpuc_status check_data_row(struct csv_pass *pass, const struct csv_row *row, bool *is_kept,
                                  struct failure *err)
{
    const struct csv_file *file = pass->file;
    bool keeps_empty = file->reading.options->keep_empty_rows;
    size_t n_used = row->n_cells;
    while (n_used > 0 && !is_filled(file, row->cells[n_used - 1]))
        n_used--;
    if (row->line == file->layout.first_line + 1 && !keeps_empty && is_units(file, row, n_used)) {
        pass->findings.units_line = row->line;
        return GPUC_OK;
    }
    if (n_used == 0 && file->n_columns > 1 && !(row->n_cells > 1 && keeps_empty)) {
        pass->findings.n_empty_rows += row->n_cells > 1;
        return GPUC_OK;
    }
    if (n_used > file->n_columns || MAX(row->n_cells, 1) < file->n_named)
        return FAIL(err, GPUC_E_SHAPE, "it has %zu field%s where line %" PRId64 " has %zu; %s",
                    row->n_cells, row->n_cells == 1 ? "" : "s", file->layout.first_line,
                    file->n_named, advice_on_width(file, row, n_used));
    if (row->last_line > row->line)
        watch_for_stray_quotes(pass, row);
    *is_kept = true;
    return GPUC_OK;
}

static gpuc_status check_row(struct csv_pass *pass, const struct csv_row *row, bool *is_kept,
                             struct failure *err)
{
    const struct csv_layout *layout = &pass->file->layout;
    if (row->line < layout->first_line + layout->has_header)
        return GPUC_OK;
    return check_data_row(pass, row, is_kept, err);
}

static gpuc_status on_rows(struct csv_scan *scan, const struct csv_row *rows, size_t n_rows,
                           struct failure *err)
{
    struct csv_pass *pass = scan->context;
    struct csv_row kept[CSV_BATCH_ROWS];
    size_t n_kept = 0;
    gpuc_status status = GPUC_OK;
    for (size_t i = 0; i < n_rows && status == GPUC_OK; i++) {
        bool is_kept = false;
        scan->failed_line = rows[i].line;
        status = check_row(pass, &rows[i], &is_kept, err);
        kept[n_kept] = rows[i];
        kept[n_kept].line += pass->file->lines_before;
        if (is_kept && is_null_row(pass->file, &rows[i]))
            kept[n_kept].n_cells = 0;
        n_kept += is_kept;
    }
    if (n_kept > 0) {
        watch_for_totals(pass, &kept[n_kept - 1]);
        TRY(store_rows(pass, kept, n_kept, err));
    }
    scan->done = pass->row >= pass->n_wanted_rows;
    return status;
}

void csv_pass_start(struct csv_pass *pass, const struct csv_file *file)
{
    pass->scan = (struct csv_scan){file->layout.dialect, on_rows, pass};
    pass->file = file;
    pass->findings = (struct csv_findings){0};
}
