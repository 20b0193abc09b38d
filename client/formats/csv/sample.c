#include "formats/csv/sample.h"

static bool is_comment(struct csv_cell cell)
{
    return !cell.quoted && cell.text.size > 0 && cell.text.bytes[0] == '#' &&
           (cell.text.size == 1 || cell.text.bytes[1] == ' ' || cell.text.bytes[1] == '#');
}

static bool counts_columns(const struct csv_row *row)
{
    for (size_t i = 1; i < row->n_cells; i++) {
        char number[24];
        snprintf(number, sizeof(number), "%zu", i - 1);
        if (!span_equals(row->cells[i].text, number))
            return false;
    }
    return true;
}

static void add_cell(struct csv_sample *sample, struct row_summary *summary, struct csv_cell cell,
                     size_t index)
{
    enum cell_kind kind = cell_classify(cell_trim(cell.text));
    bool is_word = kind == CELL_WORD;
    summary->kinds[kind] |= index < 64 ? UINT64_C(1) << index : 0;
    summary->n_filled += cell.text.size > 0 || summary->n_cells == 1;
    summary->n_words += is_word;
    summary->has_bare_words |= !cell.quoted && is_word;
    summary->has_bare_values |= !cell.quoted && !is_word && kind != CELL_MISSING;
    sample->quotes_all_text |= cell.quoted && is_word && !cell_needs_quotes(cell.text) &&
                               !(index == 0 && cell_is_marked_name(cell.text)) &&
                               !memchr(cell.text.bytes, sample->dialect.delimiter, cell.text.size);
}

static void add_row(struct csv_sample *sample, const struct csv_row *row)
{
    struct row_summary summary = {
        .line = row->line, .n_cells = row->n_cells, .follows_gap = sample->in_gap};
    for (size_t i = 0; i < row->n_cells && row->line > sample->n_skipped_lines; i++)
        add_cell(sample, &summary, row->cells[i], i);
    sample->in_gap = summary.n_filled == 0;
    if (sample->in_gap)
        return;
    struct csv_cell first = row->cells[0];
    summary.starts_empty = first.text.size == 0;
    summary.starts_quoted = first.quoted;
    summary.ends_filled = row->cells[row->n_cells - 1].text.size > 0;
    summary.is_comment = is_comment(first);
    summary.has_marked_name = !first.quoted && cell_is_marked_name(first.text);
    summary.splits_timestamp = sample->dialect.merges && row_splits_timestamp(row);
    summary.is_labelled = first.text.size > 0 && first.text.bytes[first.text.size - 1] == ':';
    summary.counts_columns = summary.starts_empty && row->n_cells > 1 && counts_columns(row);
    sample->n_words += summary.n_words;
    sample->rows[sample->n_rows++] = summary;
}

static gpuc_status on_rows(struct csv_scan *scan, const struct csv_row *rows, size_t n_rows,
                           struct failure *err)
{
    (void)err;
    struct csv_sample *sample = scan->context;
    for (size_t i = 0; i < n_rows && sample->n_rows < CSV_SAMPLE_ROWS; i++)
        add_row(sample, &rows[i]);
    scan->done = sample->n_rows == CSV_SAMPLE_ROWS;
    return GPUC_OK;
}

static void measure(struct csv_sample *sample)
{
    while (sample->n_comments < sample->n_rows && sample->rows[sample->n_comments].is_comment)
        sample->n_comments++;
    if (sample->n_comments == sample->n_rows)
        sample->n_comments = 0;
    sample->width = 1;
    for (size_t i = sample->n_comments; i < sample->n_rows; i++) {
        size_t n_cells = sample->rows[i].n_cells, n_agreeing = 0;
        if (n_cells == 1 || n_cells == sample->width)
            continue;
        for (size_t k = i; k < sample->n_rows; k++)
            n_agreeing += sample->rows[k].n_cells == n_cells;
        if (n_agreeing > sample->n_agreeing) {
            sample->width = n_cells;
            sample->n_agreeing = n_agreeing;
        }
    }
}

static gpuc_status fill(const struct reading *reading, struct csv_sample *sample,
                        struct failure *err)
{
    struct csv_scan scan = {.dialect = sample->dialect, .on_rows = on_rows, .context = sample};
    gpuc_status status = csv_scan_file(reading, &scan, err);
    measure(sample);
    return status;
}

/* A quoting error just ends such a sample early. */
static void try_delimiter(const struct reading *reading, const struct csv_sample *model,
                          char delimiter, struct csv_sample *sample)
{
    struct failure ignored = {0};
    *sample = (struct csv_sample){model->dialect, model->n_skipped_lines};
    sample->dialect.delimiter = delimiter;
    sample->dialect.merges = delimiter == ' ';
    if (delimiter != model->dialect.quote && delimiter != model->dialect.escape)
        fill(reading, sample, &ignored);
}

/* The right delimiter splits most rows alike, and leaves numbers where a wrong one leaves words. */
static bool is_better(const struct csv_sample *sample, const struct csv_sample *best)
{
    if (2 * sample->n_agreeing <= sample->n_rows - sample->n_comments)
        return false;
    if (sample->n_agreeing != best->n_agreeing)
        return sample->n_agreeing > best->n_agreeing;
    return sample->n_words * best->width < best->n_words * sample->width;
}

/* Spaces are part of most text, so they delimit only as NumPy and R write them: every row is as
 * wide as the next, and has only numbers and quoted text. R's header may be one cell short. */
static bool is_spaced_table(const struct csv_sample *sample)
{
    const struct row_summary *top = &sample->rows[sample->n_comments];
    size_t width = sample->n_rows > 0 ? sample->rows[sample->n_rows - 1].n_cells : 0;
    if (width < 2 || (top->n_cells != width && !(top->starts_quoted && top->n_cells + 1 == width)))
        return false;
    for (const struct row_summary *row = top + 1; row < sample->rows + sample->n_rows; row++)
        if (row->n_cells != width || row->has_bare_words ||
            (!row->has_bare_values && !row->starts_quoted))
            return false;
    return !top->has_bare_words || sample->n_rows > sample->n_comments + 1;
}

/* R quotes its header but not its timestamps, so their spaces make the rows too wide. */
static bool has_split_timestamps(const struct csv_sample *sample)
{
    for (size_t i = 1; i < sample->n_rows; i++)
        if (sample->rows[i].splits_timestamp)
            return sample->rows[0].starts_quoted && !sample->rows[0].has_bare_words;
    return false;
}

static void try_other_delimiters(const struct reading *reading, bool is_malformed,
                                 struct csv_sample *best)
{
    struct csv_sample sample;
    char usual = best->dialect.delimiter;
    for (const char *other = ",;\t|"; *other; other++) {
        if (*other == usual)
            continue;
        try_delimiter(reading, best, *other, &sample);
        if (is_better(&sample, best))
            *best = sample;
    }
    if (best->width > 1)
        return;
    try_delimiter(reading, best, ' ', &sample);
    if (is_spaced_table(&sample) || (is_malformed && has_split_timestamps(&sample)))
        *best = sample;
}

gpuc_status csv_sample_take(const struct reading *reading, struct csv_sample *sample,
                            struct failure *err)
{
    gpuc_status status = fill(reading, sample, err);
    if (!reading->options->delimiter)
        try_other_delimiters(reading, status == GPUC_E_SYNTAX, sample);
    if (sample->n_rows == 0)
        return status != GPUC_OK ? status : FAIL(err, GPUC_E_INVALID, "it holds no rows");
    failure_clear(err); /* a fault in the rows is met again when they are read */
    return GPUC_OK;
}

uint64_t csv_sample_columns(const struct csv_sample *sample, size_t first, enum cell_kind kind)
{
    uint64_t columns = 0;
    for (size_t i = first; i < sample->n_rows; i++)
        columns |= sample->rows[i].kinds[kind];
    return columns;
}
