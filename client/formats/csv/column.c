#include "formats/csv/column.h"

#include <inttypes.h>
#include <stdlib.h>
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
 * any type tries the styles of the f64 candidates. */
static bool candidate_format(const struct csv_column *column, size_t candidate,
                             struct cell_format *format)
{
    gpuc_type forced = column->forced_type;
    *format = candidates[candidate];
    if (forced && format->type != (type_is_number(forced) ? GPUC_F64 : forced))
        return false;
    if (forced)
        *format = (struct cell_format){forced, format->style, .forced = true};
    return !column->excluded[format->style];
}

static void move_to(struct csv_column *column, size_t candidate)
{
    while (!candidate_format(column, candidate, &column->format))
        candidate++;
    column->candidate = candidate;
    column->element_bytes = gpuc_type_size(column->format.type);
    column->n_stale_rows = column->saw_cell ? column->n_rows : 0;
    column->is_proven = false;
    column->first_ambiguous.line = 0;
}

void csv_column_start(struct csv_column *column)
{
    move_to(column, 0);
    column->n_wanted_rows = column->is_selected ? INT64_MAX : 0;
}

/* Discards the stored elements: each was either null or is read again in the next pass. */
static gpuc_status change_format(struct csv_column *column, size_t candidate, struct failure *err)
{
    move_to(column, candidate);
    if (column->n_stale_rows > 0)
        memset(column->validity.data, 0xFF, column->validity.size);
    size_t size = (8 * column->validity.size + 1) * column->element_bytes;
    free(column->data.data);
    column->data = (struct byte_buffer){.data = calloc(size, 1), .capacity = size};
    return column->data.data ? GPUC_OK : FAIL_MEMORY(err);
}

/* New validity bits start set, since few cells are null. */
static bool make_room(struct csv_column *column, size_t n_needed)
{
    struct byte_buffer *validity = &column->validity;
    if (n_needed <= 8 * validity->size)
        return true;
    size_t n_rows = (n_needed + n_needed / 2) / 64 * 64 + 64;
    if (!buffer_reserve(&column->data, n_rows * column->element_bytes) ||
        !buffer_reserve(validity, n_rows / 8))
        return false;
    memset(validity->data + validity->size, 0xFF, n_rows / 8 - validity->size);
    validity->size = n_rows / 8;
    return true;
}

static void put(struct csv_column *column, int64_t row, uint64_t bits)
{
    element_store(column->data.data, column->element_bytes, row, bits);
}

static gpuc_status put_null(struct csv_column *column, int64_t row)
{
    put(column, row, 0);
    ((uint8_t *)column->validity.data)[row / 8] &= (uint8_t) ~(1U << row % 8);
    return GPUC_OK;
}

static gpuc_status store_text(struct csv_column *column, const struct csv_layout *layout,
                              int64_t row, const struct csv_cell *cell, struct failure *err)
{
    bool is_literal = cell->quoted && !layout->quotes_all_text;
    struct byte_span text = is_literal ? cell->text : cell_trim(cell->text);
    if (!is_literal && (column->forced_type ? text.size == 0 : cell_is_null(text)))
        return put_null(column, row);
    int32_t code;
    column->saw_cell = true;
    TRY(dictionary_add(&column->dictionary, text, &code, err));
    put(column, row, (uint64_t)code);
    return GPUC_OK;
}

/* The first later candidate that the text fits. */
static size_t find_candidate(const struct csv_column *column, struct byte_span text)
{
    size_t candidate = column->candidate + 1;
    struct cell_format format;
    uint64_t bits;
    while (candidate < TEXT_CANDIDATE &&
           !(candidate_format(column, candidate, &format) && cell_parse(text, format, &bits)))
        candidate++;
    return candidate;
}

/* Files with decimal commas use semicolons, so with any other delimiter 1.234 is a fraction. */
static void record_style_evidence(struct csv_column *column, const struct csv_layout *layout,
                                  enum fit fit, int64_t line, struct byte_span text)
{
    if (fit == FIT_EITHER_STYLE || column->is_proven)
        return;
    column->is_proven =
        fit == FIT_PROVEN || (column->format.style == STYLE_POINT && layout->delimiter != ';' &&
                              memchr(text.bytes, '.', text.size));
    if (!column->is_proven && column->first_ambiguous.line == 0)
        column->first_ambiguous = (struct cited_cell){line, excerpt(text)};
}

/* Moves the column to a format that fits the text, and parses it unless that is text or null. */
__attribute__((cold)) static gpuc_status adapt(struct csv_column *column, int64_t line,
                                               struct byte_span text, enum fit *fit, uint64_t *bits,
                                               struct failure *err)
{
    size_t candidate = find_candidate(column, text);
    if (candidate < TEXT_CANDIDATE) {
        TRY(change_format(column, candidate, err));
        *fit = cell_parse(text, column->format, bits);
        return GPUC_OK;
    }
    if (cell_is_placeholder(text))
        return GPUC_OK;
    if (column->forced_type)
        return FAIL(err, GPUC_E_VALUE, "'%s' in column '%s' is not of type %s, as --types asks",
                    excerpt(text).text, column->name, gpuc_type_name(column->forced_type));
    column->first_text = (struct cited_cell){line, excerpt(text)};
    return change_format(column, TEXT_CANDIDATE, err);
}

static gpuc_status store_any(struct csv_column *column, const struct csv_layout *layout,
                             int64_t row, int64_t line, const struct csv_cell *cell,
                             struct failure *err)
{
    if (column->candidate == TEXT_CANDIDATE)
        return store_text(column, layout, row, cell, err);
    struct byte_span text = cell_trim(cell->text);
    bool is_literal = cell->quoted && !layout->quotes_all_text;
    uint64_t bits;
    enum fit fit = cell_parse(text, column->format, &bits);
    if (fit == FIT_NONE && cell_is_null(text)) {
        column->saw_cell |= is_literal;
        return put_null(column, row);
    }
    if (fit == FIT_NONE)
        TRY(adapt(column, line, text, &fit, &bits, err));
    column->saw_cell = true;
    if (column->candidate == TEXT_CANDIDATE)
        return store_text(column, layout, row, cell, err);
    if (fit == FIT_NONE)
        return put_null(column, row);
    column->saw_unquoted |= !is_literal || memchr(text.bytes, layout->delimiter, text.size);
    record_style_evidence(column, layout, fit, line, text);
    put(column, row, bits);
    return GPUC_OK;
}

/* Most cells fit their column and change nothing that is known of it. This stores such cells until
 * it meets another kind, and gives how many it stored. */
__attribute__((noinline)) static size_t store_run(struct csv_column *column, int64_t first,
                                                  const struct csv_row *rows, size_t n_rows,
                                                  size_t index)
{
    char *elements = column->data.data + (size_t)first * column->element_bytes;
    if (type_is_number(column->format.type))
        return cells_parse_numbers(rows, n_rows, index, column->format, column->is_proven,
                                   elements);
    size_t i = 0;
    for (; i < n_rows && index < rows[i].n_cells; i++) {
        uint64_t bits;
        enum fit fit = cell_parse(cell_trim(rows[i].cells[index].text), column->format, &bits);
        if (fit == FIT_NONE || (fit != FIT_EITHER_STYLE && !column->is_proven))
            break;
        element_store(elements, column->element_bytes, (int64_t)i, bits);
    }
    return i;
}

gpuc_status csv_column_store(struct csv_column *column, const struct csv_layout *layout,
                             int64_t first, const struct csv_row *rows, size_t *n_rows,
                             size_t index, struct failure *err)
{
    static const struct csv_cell absent = {{"", 0}, false};
    size_t n_wanted = (size_t)MAX(0, MIN(column->n_wanted_rows - first, (int64_t)*n_rows));
    if (n_wanted > 0 && !make_room(column, (size_t)first + n_wanted)) {
        *n_rows = 0;
        return FAIL_MEMORY(err);
    }
    for (size_t i = 0; i < n_wanted; i++) {
        if (column->saw_unquoted && column->candidate != TEXT_CANDIDATE)
            i += store_run(column, first + (int64_t)i, rows + i, n_wanted - i, index);
        int64_t row = first + (int64_t)i;
        column->n_rows = MAX(column->n_rows, row);
        if (i == n_wanted)
            break;
        const struct csv_cell *cell = index < rows[i].n_cells ? &rows[i].cells[index] : &absent;
        gpuc_status status = store_any(column, layout, row, rows[i].line, cell, err);
        if (status != GPUC_OK) {
            *n_rows = i;
            return status;
        }
        column->n_rows = MAX(column->n_rows, row + 1);
    }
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
        return FAIL(err, GPUC_E_INVALID, "line %" PRId64 ": '%s' in column '%s' is ambiguous: %s",
                    column->first_ambiguous.line, column->first_ambiguous.text.text, column->name,
                    type_is_number(column->format.type)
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
    if (!column->forced_type && !column->saw_unquoted)
        return change_format(column, TEXT_CANDIDATE, err);
    return resolve_style(column, proven, err);
}

static bool is_mostly_values(const gpuc_dictionary *dictionary)
{
    int64_t n_sampled = MIN(dictionary->count, 100);
    int64_t n_words = 0;
    for (int64_t code = 0; code < n_sampled; code++)
        n_words += cell_is_word(dictionary_entry(dictionary, code));
    return 2 * n_words < n_sampled;
}

gpuc_status csv_column_finish(struct csv_column *column, const struct reading *reading,
                              gpuc_array *array, struct failure *err)
{
    struct dataset *dataset = reading->dataset;
    if (!buffer_reserve(&column->data, 1) || !buffer_reserve(&column->validity, 1))
        return FAIL_MEMORY(err);
    *array = (gpuc_array){
        .name = column->name,
        .type = column->format.type,
        .rank = 1,
        .shape = {column->n_rows},
        .data = dataset_adopt(dataset, buffer_take(&column->data)),
        .validity = dataset_adopt(dataset, buffer_take(&column->validity)),
    };
    if (!array->data || !array->validity)
        return FAIL_MEMORY(err);
    if (!array_has_nulls(array))
        array->validity = NULL;
    if (array->type == GPUC_STR)
        TRY(dictionary_finish(&column->dictionary, dataset, &array->dictionary, err));
    if (column->first_text.line > 0 && is_mostly_values(&array->dictionary))
        reading_note(reading, "column '%s' is text because line %" PRId64 " has '%s'", column->name,
                     column->first_text.line, column->first_text.text.text);
    return GPUC_OK;
}

void csv_column_fini(struct csv_column *column)
{
    free(column->data.data);
    free(column->validity.data);
    dictionary_fini(&column->dictionary);
}
