#include "formats/csv/layout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "formats/csv/cell.h"

enum {
    SAMPLE_ROWS = 100
};

struct row_summary {
    int64_t line;
    size_t n_cells;
    size_t n_filled;
    size_t n_words;
    bool starts_empty;
};

/* The first rows that hold anything, as one delimiter splits them. */
struct csv_sample {
    char delimiter;
    int64_t n_skipped_lines;
    struct row_summary rows[SAMPLE_ROWS];
    size_t n_rows;
    size_t n_words;
    size_t width;      /* the commonest number of cells above one; else 1 */
    size_t n_agreeing; /* how many rows have that width */
    bool quotes_all_text;
};

static void add_row(struct csv_sample *sample, const struct csv_row *row)
{
    struct row_summary summary = {.line = row->line, .n_cells = row->n_cells};
    for (size_t i = 0; i < row->n_cells && row->line > sample->n_skipped_lines; i++) {
        struct byte_span text = row->cells[i].text;
        bool is_word = cell_is_word(cell_trim(text));
        summary.n_filled += text.size > 0 || row->n_cells == 1;
        summary.n_words += is_word;
        summary.starts_empty |= i == 0 && text.size == 0;
        sample->quotes_all_text |= row->cells[i].quoted && is_word && !cell_needs_quotes(text) &&
                                   !memchr(text.bytes, sample->delimiter, text.size);
    }
    sample->n_words += summary.n_words;
    if (summary.n_filled > 0)
        sample->rows[sample->n_rows++] = summary;
}

static gpuc_status on_rows(struct csv_scan *scan, const struct csv_row *rows, size_t n_rows,
                           struct failure *err)
{
    (void)err;
    struct csv_sample *sample = scan->context;
    for (size_t i = 0; i < n_rows && sample->n_rows < SAMPLE_ROWS; i++)
        add_row(sample, &rows[i]);
    scan->done = sample->n_rows == SAMPLE_ROWS;
    return GPUC_OK;
}

static gpuc_status take_sample(const struct reading *reading, struct csv_sample *sample,
                               struct failure *err)
{
    struct csv_scan scan = {.delimiter = sample->delimiter, .on_rows = on_rows, .context = sample};
    gpuc_status status = csv_scan_file(reading, &scan, err);
    sample->width = 1;
    for (size_t i = 0; i < sample->n_rows; i++) {
        size_t n_agreeing = 0;
        for (size_t k = 0; k < sample->n_rows; k++)
            n_agreeing += sample->rows[k].n_cells == sample->rows[i].n_cells;
        if (sample->rows[i].n_cells > 1 && n_agreeing > sample->n_agreeing) {
            sample->width = sample->rows[i].n_cells;
            sample->n_agreeing = n_agreeing;
        }
    }
    return status;
}

/* The right delimiter splits most rows alike, and leaves numbers where a wrong one leaves words. */
static bool is_better(const struct csv_sample *sample, const struct csv_sample *best)
{
    if (2 * sample->n_agreeing <= sample->n_rows)
        return false;
    if (sample->n_agreeing != best->n_agreeing)
        return sample->n_agreeing > best->n_agreeing;
    return sample->n_words * best->width < best->n_words * sample->width;
}

static gpuc_status choose_sample(const struct reading *reading, struct csv_sample *best,
                                 struct failure *err)
{
    struct csv_sample blank = *best;
    gpuc_status status = take_sample(reading, best, err);
    for (const char *other = ",;\t|"; *other && !reading->options->delimiter; other++) {
        struct failure ignored = {0}; /* a quoting error just ends this sample early */
        struct csv_sample sample = blank;
        sample.delimiter = *other;
        if (*other == blank.delimiter)
            continue;
        take_sample(reading, &sample, &ignored);
        if (is_better(&sample, best))
            *best = sample;
    }
    if (best->n_rows == 0)
        return status != GPUC_OK ? status : FAIL(err, GPUC_E_INVALID, "it holds no rows");
    failure_clear(err); /* a fault in the rows is met again when they are read */
    return GPUC_OK;
}

/* Titles and notes above a table fill few of its columns, and its header names nearly all. */
static size_t find_header(const struct csv_sample *sample)
{
    size_t most_filled = 0;
    for (size_t i = 0; i < sample->n_rows; i++)
        most_filled = MAX(most_filled, sample->rows[i].n_filled);
    for (size_t i = 0; i + 1 < sample->n_rows && sample->n_agreeing > 1; i++) {
        const struct row_summary *row = &sample->rows[i];
        bool may_hold_years = row->n_words > 0 && row->n_filled > 2 * sample->rows[0].n_filled;
        if (4 * (row->n_filled + row->starts_empty) >= 3 * most_filled)
            return row->n_words == row->n_filled || may_hold_years ? i : 0;
    }
    return 0;
}

static size_t find_data(const struct csv_sample *sample)
{
    for (size_t i = 0; i < sample->n_rows && 2 * sample->n_agreeing > sample->n_rows; i++)
        if (sample->rows[i].n_cells > 1)
            return i;
    return 0;
}

static gpuc_status decide_header(const struct format_options *options,
                                 const struct row_summary *row, bool *has_header,
                                 struct failure *err)
{
    if (options->header && options->no_header)
        return FAIL_USAGE(err, "--header and --no-header contradict each other");
    *has_header = !options->no_header;
    if (options->header || options->no_header)
        return GPUC_OK;
    if (options->names && row->n_words < row->n_filled)
        *has_header = false;
    else if (row->n_words == 0)
        return FAIL(err, GPUC_E_INVALID,
                    "line %" PRId64 " looks like data, not a header; pass --no-header if it is "
                    "data, or --header if it names the columns",
                    row->line);
    return GPUC_OK;
}

static gpuc_status parse_skip(const char *flag, int64_t *n_lines, struct failure *err)
{
    char *end = NULL;
    *n_lines = flag ? strtoll(flag, &end, 10) : 0;
    if (flag && (end == flag || *end || *n_lines < 0))
        return FAIL_USAGE(err, "--skip takes a number of lines, not '%s'", flag);
    return GPUC_OK;
}

gpuc_status csv_layout_detect(const struct reading *reading, char usual, struct csv_layout *layout,
                              struct failure *err)
{
    const struct format_options *options = reading->options;
    struct csv_sample sample = {0};
    TRY(parse_skip(options->skip, &sample.n_skipped_lines, err));
    TRY(csv_delimiter_parse(options->delimiter, usual, &sample.delimiter, err));
    TRY(choose_sample(reading, &sample, err));
    size_t first = 0;
    if (!options->skip)
        first = options->no_header ? find_data(&sample) : find_header(&sample);
    *layout = (struct csv_layout){.delimiter = sample.delimiter,
                                  .first_line = sample.rows[first].line,
                                  .quotes_all_text = sample.quotes_all_text};
    TRY(decide_header(options, &sample.rows[first], &layout->has_header, err));
    if (first > 0)
        reading_note(reading, "took what is above line %" PRId64 " for a title; --skip 0 keeps it",
                     layout->first_line);
    else if (!layout->has_header && sample.width == 1)
        layout->first_line = sample.n_skipped_lines + 1; /* in one column, a blank line is a null */
    return GPUC_OK;
}
