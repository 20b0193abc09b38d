#include "formats/csv/layout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "formats/csv/sample.h"

static uint64_t value_cells(const struct row_summary *row)
{
    uint64_t cells = 0;
    for (enum cell_kind kind = CELL_BOOL; kind < CELL_KIND_COUNT; kind++)
        cells |= row->kinds[kind];
    return cells;
}

/* Whether a row is unlike those below it as only a header is: it has a word over a column of
 * values, a date over numbers, or years over other numbers. */
static bool stands_out(const struct csv_sample *sample, size_t index)
{
    const uint64_t *kinds = sample->rows[index].kinds;
    uint64_t values = 0;
    for (size_t i = index + 1; i < sample->n_rows; i++)
        values |= value_cells(&sample->rows[i]);
    uint64_t words = csv_sample_columns(sample, index + 1, CELL_WORD);
    uint64_t times = csv_sample_columns(sample, index + 1, CELL_TIME);
    uint64_t years = csv_sample_columns(sample, index + 1, CELL_YEAR);
    return (kinds[CELL_WORD] & values & ~words) || (kinds[CELL_TIME] & values & ~times) ||
           __builtin_popcountll(kinds[CELL_YEAR] & values & ~years) > 1;
}

/* Gives the first row below the comments, or the last comment if that is the header. */
static size_t skip_comments(const struct csv_sample *sample, bool no_header)
{
    size_t below = sample->n_comments;
    if (below == 0)
        return 0;
    const struct row_summary *next = &sample->rows[below];
    if (next[-1].n_cells != next->n_cells + sample->dialect.merges)
        return below;
    if (no_header)
        return sample->dialect.merges || stands_out(sample, below - 1) ? below : below - 1;
    return next->n_words == next->n_filled && stands_out(sample, below) ? below : below - 1;
}

/* Titles and notes above a table fill few of its columns, and its header names nearly all. */
static size_t find_full_header(const struct csv_sample *sample, size_t top)
{
    size_t most_filled = 0;
    for (size_t i = top; i < sample->n_rows; i++)
        most_filled = MAX(most_filled, sample->rows[i].n_filled);
    for (size_t i = top; i + 1 < sample->n_rows && sample->n_agreeing > 1; i++) {
        const struct row_summary *row = &sample->rows[i];
        bool may_hold_years = row->n_words > 0 && row->n_filled > 2 * sample->rows[top].n_filled;
        if (4 * (row->n_filled + row->starts_empty) >= 3 * most_filled)
            return row->n_words == row->n_filled || may_hold_years ? i : top;
    }
    return top;
}

/* Whether every row below this one has one more cell, which is no mere delimiter at its end. */
static bool is_one_cell_short(const struct csv_sample *sample, size_t index)
{
    bool ends_filled = false;
    for (size_t i = index + 1; i < sample->n_rows; i++) {
        if (sample->rows[i].n_cells != sample->rows[index].n_cells + 1)
            return false;
        ends_filled |= sample->rows[i].ends_filled;
    }
    return ends_filled && sample->rows[index].n_filled == sample->rows[index].n_cells;
}

/* R quotes its header and its row names. */
static bool has_quoted_row_names(const struct csv_sample *sample, size_t index)
{
    for (size_t i = index; i < sample->n_rows; i++)
        if (!sample->rows[i].starts_quoted || sample->rows[i].has_bare_words)
            return false;
    return is_one_cell_short(sample, index) && !sample->rows[index + 1].follows_gap &&
           !stands_out(sample, index + 1);
}

/* Whether a row above the full header at `full` could belong to the table. */
static bool could_be_in_table(const struct csv_sample *sample, size_t index, size_t full)
{
    const struct row_summary *row = &sample->rows[index];
    bool is_set_apart = false;
    for (size_t i = index + 1; i <= full; i++)
        is_set_apart |= sample->rows[i].follows_gap;
    if (has_quoted_row_names(sample, index) && (row->n_cells > 1 || sample->dialect.merges))
        return true;
    if (row->n_filled < 2 || row->is_labelled || (is_set_apart && row->n_filled == 2))
        return false;
    return row->n_cells >= sample->width ||
           (is_one_cell_short(sample, index) && !stands_out(sample, full));
}

static size_t find_header(const struct reading *reading, const struct csv_sample *sample,
                          size_t top)
{
    size_t full = find_full_header(sample, top), first = top;
    while (first < full && !could_be_in_table(sample, first, full))
        first++;
    if (first < full && sample->rows[first].n_cells >= sample->width)
        reading_note(reading,
                     "took line %" PRId64 " for the header, though line %" PRId64 " is fuller; "
                     "--skip %" PRId64 " confirms that, and --skip %" PRId64 " starts at the other",
                     sample->rows[first].line, sample->rows[full].line,
                     sample->rows[first].line - 1, sample->rows[full].line - 1);
    return first;
}

static size_t find_data(const struct csv_sample *sample, size_t top)
{
    for (size_t i = top; i < sample->n_rows && 2 * sample->n_agreeing > sample->n_rows - top; i++)
        if (sample->rows[i].n_cells > 1)
            return i;
    return top;
}

static size_t find_start(const struct reading *reading, const struct csv_sample *sample)
{
    const struct format_options *options = reading->options;
    if (options->skip)
        return 0;
    size_t first = skip_comments(sample, options->no_header);
    if (first == sample->n_comments)
        first = options->no_header ? find_data(sample, first) : find_header(reading, sample, first);
    if (first > 0)
        reading_note(reading,
                     "took what is above line %" PRId64 " for a title; --skip %" PRId64
                     " confirms that, and --skip 0 keeps it",
                     sample->rows[first].line, sample->rows[first].line - 1);
    return first;
}

static int find_header_shift(const struct format_options *options, const struct csv_sample *sample,
                             size_t first)
{
    const struct row_summary *row = &sample->rows[first];
    if (options->no_header)
        return 0;
    if (sample->dialect.merges && row->is_comment && row->n_cells == sample->width + 1)
        return -1;
    return has_quoted_row_names(sample, first) ||
           (options->header && row->n_cells > 1 && is_one_cell_short(sample, first));
}

/* A line with no word, or with fractions where the rows have them, is too like data to guess. */
static gpuc_status decide_header(const struct reading *reading, const struct csv_sample *sample,
                                 size_t first, struct csv_layout *layout, struct failure *err)
{
    const struct format_options *options = reading->options;
    const struct row_summary *row = &sample->rows[first];
    layout->has_header = !options->no_header;
    if (options->header || options->no_header || layout->header_shift || row->counts_columns)
        return GPUC_OK;
    if (options->names) {
        layout->has_header = row->n_words == row->n_filled;
        return GPUC_OK;
    }
    if (row->n_words > 0 && (!value_cells(row) || stands_out(sample, first)))
        return GPUC_OK;
    if (row->n_words == 0 ||
        (row->kinds[CELL_FRACTION] & csv_sample_columns(sample, first + 1, CELL_FRACTION)))
        return FAIL(err, GPUC_E_INVALID,
                    "line %" PRId64 " looks like data, not a header; pass --no-header if it is "
                    "data, or --header if it names the columns",
                    row->line);
    reading_note(reading,
                 "took line %" PRId64 " for the header, though it could be data; --no-header keeps "
                 "it as a row, and --header confirms it",
                 row->line);
    return GPUC_OK;
}

/* Whole numbers between spaces may be one phone number, or one number in groups of thousands. */
static void note_spaces(const struct reading *reading, const struct csv_sample *sample,
                        size_t first)
{
    if (sample->dialect.merges && !reading->options->delimiter && !sample->quotes_all_text &&
        !csv_sample_columns(sample, first, CELL_FRACTION))
        reading_note(reading,
                     "split line %" PRId64 " and the rest at spaces; --delimiter spaces confirms "
                     "that, and --delimiter , keeps each line whole",
                     sample->rows[first].line);
}

/* NumPy writes "# a,b" over nothing but numbers. */
static bool find_marked_name(const struct reading *reading, const struct csv_sample *sample,
                             size_t first)
{
    if (!sample->rows[first].has_marked_name || csv_sample_columns(sample, first + 1, CELL_WORD) ||
        csv_sample_columns(sample, first + 1, CELL_TIME))
        return false;
    if (!reading->options->header && !reading->options->names)
        reading_note(reading,
                     "left the # that starts line %" PRId64 " out of the first column's name; "
                     "--header confirms that, and --names gives others",
                     sample->rows[first].line);
    return true;
}

static gpuc_status parse_skip(const char *flag, int64_t *n_lines, struct failure *err)
{
    char *end = NULL;
    *n_lines = flag ? strtoll(flag, &end, 10) : 0;
    if (flag && (end == flag || *end || *n_lines < 0))
        return FAIL_USAGE(err, "--skip takes a number of lines, not '%s'", flag);
    return GPUC_OK;
}

static gpuc_status parse_nulls(const struct reading *reading, struct csv_layout *layout,
                               struct failure *err)
{
    layout->lists_nulls = reading->options->nulls;
    TRY(csv_list_parse(reading->options->nulls, reading->dataset, &layout->nulls, err));
    for (size_t i = 0; i < layout->nulls.count; i++) {
        struct byte_span text = span_of(layout->nulls.items[i]);
        layout->nulls_look_like_values |=
            text.size > 0 && !cell_is_null(text) && !cell_is_dashes(text);
    }
    return GPUC_OK;
}

gpuc_status csv_layout_detect(const struct reading *reading, char usual, struct csv_layout *layout,
                              struct failure *err)
{
    const struct format_options *options = reading->options;
    if (options->header && options->no_header)
        return FAIL_USAGE(err, "--header and --no-header contradict each other");
    struct csv_sample sample = {0};
    TRY(parse_skip(options->skip, &sample.n_skipped_lines, err));
    TRY(csv_dialect_parse(options, usual, &sample.dialect, err));
    TRY(csv_sample_take(reading, &sample, err));
    size_t first = find_start(reading, &sample);
    *layout = (struct csv_layout){.dialect = sample.dialect,
                                  .first_line = sample.rows[first].line,
                                  .header_shift = find_header_shift(options, &sample, first),
                                  .quotes_all_text = sample.quotes_all_text};
    TRY(decide_header(reading, &sample, first, layout, err));
    note_spaces(reading, &sample, first);
    layout->has_marked_name = layout->has_header && find_marked_name(reading, &sample, first);
    layout->may_have_row_names = layout->has_header && !layout->header_shift &&
                                 sample.rows[first].n_cells > 1 &&
                                 is_one_cell_short(&sample, first);
    for (size_t i = first + layout->has_header; i < sample.n_rows; i++) {
        layout->has_bare_words |= sample.rows[i].has_bare_words;
        layout->has_bare_values |= sample.rows[i].has_bare_values;
    }
    if (first == 0 && !layout->has_header && sample.width == 1)
        layout->first_line = sample.n_skipped_lines + 1; /* in one column, a blank line is a null */
    return parse_nulls(reading, layout, err);
}
