#include "formats/csv/column.h"

#include <math.h>
#include <sys/param.h>

#include "formats/element.h"

/* The formats that a column tries, narrowest first. Text fits everything. */
static const struct cell_format candidates[] = {
    {GPUC_BOOL},
    {GPUC_I64, STYLE_POINT},
    {GPUC_U64, STYLE_POINT},
    {GPUC_F64, STYLE_POINT},
    {GPUC_I64, STYLE_COMMA},
    {GPUC_F64, STYLE_COMMA},
    {GPUC_DATE, STYLE_DAY_FIRST},
    {GPUC_TIMESTAMP, STYLE_DAY_FIRST},
    {GPUC_DATE, STYLE_MONTH_FIRST},
    {GPUC_TIMESTAMP, STYLE_MONTH_FIRST},
    {GPUC_STR},
};

#define TEXT_CANDIDATE (ARRAY_LEN(candidates) - 1)

enum style style_opposite(enum style style)
{
    static const enum style opposites[] = {[STYLE_POINT] = STYLE_COMMA,
                                           [STYLE_COMMA] = STYLE_POINT,
                                           [STYLE_DAY_FIRST] = STYLE_MONTH_FIRST,
                                           [STYLE_MONTH_FIRST] = STYLE_DAY_FIRST};
    return opposites[style];
}

/* Gives false if the column may not take that candidate. A column that --types makes a number of
 * any type tries the styles of the f64 candidates, and a time or a duration has no style. */
static bool candidate_format(const struct csv_column *column, size_t candidate,
                             struct cell_format *format)
{
    gpuc_type forced = column->forced_type;
    *format = candidates[candidate];
    gpuc_type model = forced == GPUC_TIME || forced == GPUC_DURATION ? GPUC_BOOL : forced;
    if (forced && format->type != (type_is_numeral(forced) ? GPUC_F64 : model))
        return false;
    if (forced)
        *format = (struct cell_format){forced, format->style, .forced = true, column->precision,
                                       column->scale};
    return !column->excluded[format->style];
}

static void move_to(struct csv_column *column, size_t candidate)
{
    while (!candidate_format(column, candidate, &column->format))
        candidate++;
    column->candidate = candidate;
    if (candidate != TEXT_CANDIDATE)
        column->value_type = column->format.type;
    column->n_stale_rows = column->saw_cell ? column->n_rows : 0;
    column->is_proven = false;
    column->first_ambiguous.line = 0;
    column->doubts = column->contents = 0;
}

void csv_column_start(struct csv_column *column)
{
    column->value_type = GPUC_STR;
    move_to(column, column->starts_as_text ? TEXT_CANDIDATE : 0);
    column->held.element_bytes = gpuc_type_size(column->format.type);
    column->n_wanted_rows = column->is_selected ? INT64_MAX : 0;
}

/* Discards the stored elements: each was either null or is read again in the next pass. */
static gpuc_status change_format(struct csv_column *column, size_t candidate, struct failure *err)
{
    move_to(column, candidate);
    return column_rows_blank(&column->held, gpuc_type_size(column->format.type),
                             column->n_stale_rows == 0, err);
}

gpuc_status csv_column_make_text(struct csv_column *column, struct failure *err)
{
    return change_format(column, TEXT_CANDIDATE, err);
}

void csv_column_doubt(struct csv_column *column, enum doubt doubt, int64_t line)
{
    if (!(column->doubts & FIT_DOUBT(doubt)))
        column->doubt_lines[doubt] = line;
    column->doubts |= FIT_DOUBT(doubt);
}

static gpuc_status put_null(struct csv_column *column, int64_t row)
{
    column_rows_put(&column->held, row, (const uint64_t[CELL_WORDS]){0});
    column_rows_set_null(&column->held, row);
    return GPUC_OK;
}

/* Whether a cell is one of the usual null words. Where it might be text, its line is kept. */
static bool take_null_word(struct csv_column *column, const struct csv_layout *layout, int64_t line,
                           struct byte_span text, bool quoted)
{
    int word = column->forced_type == GPUC_STR ? -1 : cell_find_null_word(text);
    if (word < 0)
        return false;
    /* Where quotes tell text from null, there is no doubt to record. */
    if (layout->quotes_all_text ? !quoted && !layout->has_bare_words : quoted)
        return true;
    if (column->null_word_lines[word] == 0)
        column->null_word_lines[word] = line;
    return word != CELL_NA || !column->keeps_na;
}

static inline bool take_null(struct csv_column *column, const struct csv_layout *layout,
                             int64_t line, struct byte_span text, bool quoted)
{
    if (text.size == 0)
        return true;
    if (layout->lists_nulls)
        return csv_list_holds(&layout->nulls, text);
    return text.size <= 4 && take_null_word(column, layout, line, text, quoted);
}

static gpuc_status store_text(struct csv_column *column, const struct csv_layout *layout,
                              int64_t row, int64_t line, const struct csv_cell *cell,
                              struct failure *err)
{
    bool is_literal = cell->quoted && !layout->quotes_all_text;
    struct byte_span text = is_literal ? cell->text : cell_trim(cell->text);
    if (!is_literal && take_null(column, layout, line, text, cell->quoted))
        return put_null(column, row);
    int32_t code;
    column->saw_cell = true;
    TRY(dictionary_add_row(&column->held.dictionary, text, &code, err));
    column_rows_put(&column->held, row, (const uint64_t[CELL_WORDS]){(uint64_t)code});
    return GPUC_OK;
}

/* The first later candidate that the text fits. */
static size_t find_candidate(const struct csv_column *column, struct byte_span text)
{
    size_t candidate = column->candidate + 1;
    struct cell_format format;
    uint64_t bits[CELL_WORDS];
    while (candidate < TEXT_CANDIDATE &&
           !(candidate_format(column, candidate, &format) && cell_parse(text, format, bits)))
        candidate++;
    return candidate;
}

/* Files with decimal commas use semicolons, so with any other delimiter 1.234 is a fraction. */
static void record_style_evidence(struct csv_column *column, const struct csv_layout *layout,
                                  unsigned fit, int64_t line, struct byte_span text)
{
    if ((fit & FIT_EITHER_STYLE) || column->is_proven)
        return;
    column->is_proven = (fit & FIT_PROVEN) ||
                        (column->format.style == STYLE_POINT && layout->dialect.delimiter != ';' &&
                         memchr(text.bytes, '.', text.size));
    if (!column->is_proven && column->first_ambiguous.line == 0)
        column->first_ambiguous = (struct cited_cell){line, excerpt(text)};
}

static void record_doubts(struct csv_column *column, unsigned fit, int64_t line,
                          struct byte_span text)
{
    unsigned fresh = fit & ~column->doubts;
    if (fresh & (FIT_DOUBT(DOUBT_NAN) | FIT_DOUBT(DOUBT_NAN_WORD)))
        column->first_nan = (struct cited_cell){line, excerpt(text)};
    for (enum doubt doubt = 0; fresh >= FIT_DOUBT(doubt); doubt++)
        if (fresh & FIT_DOUBT(doubt))
            csv_column_doubt(column, doubt, line);
}

/* Moves the column to a format that fits the text, and parses it unless that is text or null. */
__attribute__((cold)) static gpuc_status adapt(struct csv_column *column,
                                               const struct csv_layout *layout, int64_t line,
                                               struct byte_span text, unsigned *fit, uint64_t *bits,
                                               struct failure *err)
{
    size_t candidate = find_candidate(column, text);
    if (candidate < TEXT_CANDIDATE) {
        TRY(change_format(column, candidate, err));
        *fit = cell_parse(text, column->format, bits);
        return GPUC_OK;
    }
    if (!layout->lists_nulls && cell_is_placeholder(text)) {
        if (!(column->doubts & FIT_DOUBT(DOUBT_PLACEHOLDER)))
            column->first_placeholder = (struct cited_cell){line, excerpt(text)};
        csv_column_doubt(column, DOUBT_PLACEHOLDER, line);
        return GPUC_OK;
    }
    if (column->forced_type)
        return FAIL(
            err, GPUC_E_VALUE, "'%s' in column '%s' is not of type %s, %s", excerpt(text).text,
            column->name,
            gpuc_array_type(&(gpuc_array){.type = column->forced_type,
                                          .precision = column->precision,
                                          .scale = column->scale})
                .text,
            column->is_appended
                ? "which the table has; --types chooses another when the table is first loaded"
                : "as --types asks");
    column->first_text = (struct cited_cell){line, excerpt(text)};
    return change_format(column, TEXT_CANDIDATE, err);
}

static gpuc_status store_any(struct csv_column *column, const struct csv_layout *layout,
                             int64_t row, int64_t line, const struct csv_cell *cell,
                             struct failure *err)
{
    if (column->candidate == TEXT_CANDIDATE)
        return store_text(column, layout, row, line, cell, err);
    struct byte_span text = cell_trim(cell->text);
    bool is_literal = cell->quoted && !layout->quotes_all_text;
    uint64_t bits[CELL_WORDS] = {0};
    unsigned fit = cell_parse(text, column->format, bits);
    if ((fit == FIT_NONE || layout->nulls_look_like_values) &&
        take_null(column, layout, line, text, cell->quoted)) {
        column->saw_cell |= is_literal;
        return put_null(column, row);
    }
    if (fit == FIT_NONE)
        TRY(adapt(column, layout, line, text, &fit, bits, err));
    column->saw_cell = true;
    if (column->candidate == TEXT_CANDIDATE)
        return store_text(column, layout, row, line, cell, err);
    if (fit == FIT_NONE)
        return put_null(column, row);
    bool needs_no_quotes =
        cell->quoted && !memchr(text.bytes, layout->dialect.delimiter, text.size);
    if (column->first_value_line == 0) {
        column->first_value_line = line;
        column->starts_quoted = needs_no_quotes;
    }
    column->saw_unquoted |= !is_literal || !needs_no_quotes;
    record_doubts(column, fit, line, text);
    record_style_evidence(column, layout, fit, line, text);
    column_rows_put(&column->held, row, bits);
    return GPUC_OK;
}

/* Most cells fit their column and change nothing that is known of it. This stores such cells until
 * it meets another kind, and gives how many it stored. */
__attribute__((noinline)) static size_t store_run(struct csv_column *column, int64_t first,
                                                  const struct csv_row *rows, size_t n_rows,
                                                  size_t index)
{
    char *elements = column_rows_at(&column->held, first);
    unsigned known =
        column->doubts | FIT_EITHER_STYLE | (column->is_proven ? FIT_AMBIGUOUS | FIT_PROVEN : 0);
    if (type_is_numeral(column->format.type))
        return cells_parse_numbers(rows, n_rows, index, column->format, known, elements);
    size_t i = 0;
    for (; i < n_rows && index < rows[i].n_cells; i++) {
        uint64_t bits;
        unsigned fit = cell_parse(cell_trim(rows[i].cells[index].text), column->format, &bits);
        if (fit == FIT_NONE || (fit & ~known))
            break;
        element_store(elements, column->held.element_bytes, (int64_t)i, bits);
    }
    return i;
}

static void record_version_form(struct csv_column *column, const struct csv_row *row, size_t index)
{
    if (index >= row->n_cells)
        return;
    enum version_form form = cell_version_form(cell_trim(row->cells[index].text));
    column->version_forms |= 1U << form;
    if (form == VERSION_LAST_ZERO && column->last_zero_line == 0)
        column->last_zero_line = row->line;
}

static bool is_address(uint64_t number)
{
    int n_groups = 0;
    for (; number > 0 && number % 1000 <= 255; number /= 1000)
        n_groups++;
    return number == 0 && (n_groups == 0 || n_groups == 4);
}

/* A null is stored as 0. */
static void record_contents(struct csv_column *column, int64_t first, int64_t end)
{
    const struct column_rows *held = &column->held;
    gpuc_type type = column->format.type;
    if (column->forced_type || !type_is_number(type) || first >= end)
        return;
    const void *elements = column_rows_at(held, first);
    unsigned contents = column->contents;
    for (int64_t i = 0; i < end - first && type == GPUC_F64 && !(contents & HOLDS_WHOLE); i++) {
        double value = ((const double *)elements)[i];
        if (isfinite(value) && column_rows_is_valid(held, first + i))
            contents |= fabs(value) < 1e16 && value == (double)(int64_t)value
                            ? HOLDS_FINITE | HOLDS_WHOLE
                            : HOLDS_FINITE;
    }
    uint64_t all_bits = 0;
    for (int64_t i = 0; i < end - first && type == GPUC_I64; i++)
        all_bits |= element_load(elements, 8, i);
    for (int64_t i = 0; i < end - first && !(contents & HOLDS_NO_ADDRESS); i++)
        contents |= is_address(element_load(elements, 8, i)) ? 0 : HOLDS_NO_ADDRESS;
    column->contents = contents | ((int64_t)all_bits < 0 ? HOLDS_NEGATIVE : 0);
}

gpuc_status csv_column_store(struct csv_column *column, const struct csv_layout *layout,
                             int64_t first, const struct csv_row *rows, size_t *n_rows,
                             size_t index, struct failure *err)
{
    static const struct csv_cell absent = {{"", 0}, false};
    size_t n_wanted = (size_t)MAX(0, MIN(column->n_wanted_rows - first, (int64_t)*n_rows));
    if (n_wanted > 0 && !column_rows_reserve(&column->held, first + (int64_t)n_wanted)) {
        *n_rows = 0;
        return FAIL_MEMORY(err);
    }
    for (size_t i = 0; i < n_wanted && first + (int64_t)i < VERSION_ROWS; i++)
        record_version_form(column, &rows[i], index);
    int64_t format_start = first;
    for (size_t i = 0; i < n_wanted; i++) {
        if (column->candidate != TEXT_CANDIDATE && column->saw_unquoted &&
            !layout->nulls_look_like_values)
            i += store_run(column, first + (int64_t)i, rows + i, n_wanted - i, index);
        int64_t row = first + (int64_t)i;
        column->n_rows = MAX(column->n_rows, row);
        if (i == n_wanted)
            break;
        const struct csv_cell *cell = index < rows[i].n_cells ? &rows[i].cells[index] : &absent;
        size_t candidate = column->candidate;
        gpuc_status status = store_any(column, layout, row, rows[i].line, cell, err);
        if (status != GPUC_OK) {
            *n_rows = i;
            return status;
        }
        format_start = column->candidate == candidate ? format_start : row;
        column->n_rows = MAX(column->n_rows, row + 1);
    }
    record_contents(column, format_start, first + (int64_t)n_wanted);
    return GPUC_OK;
}

static gpuc_status resolve_style(struct csv_column *column, const bool proven[STYLE_COUNT],
                                 struct failure *err)
{
    enum style style = column->format.style;
    enum style opposite = style_opposite(style);
    if (column->is_proven || column->first_ambiguous.line == 0 || column->excluded[opposite])
        return GPUC_OK;
    if (proven[style] == proven[opposite])
        return FAIL(err, GPUC_E_INVALID, "'%s' in column '%s' is ambiguous: %s",
                    column->first_ambiguous.text.text, column->name,
                    type_is_numeral(column->format.type)
                        ? "its mark may set apart decimals or thousands; name the decimal mark "
                          "with --decimal point or --decimal comma"
                        : "the day or the month may come first; pass --date-order dmy or "
                          "--date-order mdy");
    if (proven[style])
        return GPUC_OK;
    column->excluded[style] = true;
    return change_format(column, 0, err);
}

gpuc_status csv_column_resolve(struct csv_column *column, const bool proven[STYLE_COUNT],
                               struct failure *err)
{
    if (column->candidate == TEXT_CANDIDATE)
        return GPUC_OK;
    if (!column->forced_type && !column->saw_cell && column->format.type != GPUC_F64) {
        column->forced_type = GPUC_F64; /* nothing but nulls */
        return change_format(column, 0, err);
    }
    return resolve_style(column, proven, err);
}
