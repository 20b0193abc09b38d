#include "formats/csv/column.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "formats/csv/usual.h"
#include "formats/element.h"

/* Narrowest first. Text fits everything. */
static const struct spelling ladder[] = {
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

#define TEXT_RUNG (ARRAY_LEN(ladder) - 1)

enum style style_rival(enum style style)
{
    static const enum style rivals[] = {[STYLE_POINT] = STYLE_COMMA,
                                        [STYLE_COMMA] = STYLE_POINT,
                                        [STYLE_DAY_FIRST] = STYLE_MONTH_FIRST,
                                        [STYLE_MONTH_FIRST] = STYLE_DAY_FIRST};
    return rivals[style];
}

/* Gives false if the column may not take that rung. A forced number takes those of f64. */
static bool spelling_at(const struct csv_column *column, size_t rung, struct spelling *spelling)
{
    gpuc_type forced = column->forced_type;
    *spelling = ladder[rung];
    if (forced && spelling->type != (type_is_number(forced) ? GPUC_F64 : forced))
        return false;
    if (forced)
        *spelling = (struct spelling){forced, spelling->style, .forced = true};
    return !column->excluded[spelling->style];
}

static void move_to(struct csv_column *column, size_t rung)
{
    while (!spelling_at(column, rung, &column->spelling))
        rung++;
    column->rung = rung;
    column->element_bytes = gpuc_type_size(column->spelling.type);
    column->n_stale_rows = column->saw_cell ? column->n_rows : 0;
    column->is_proven = false;
    column->doubt.line = 0;
}

void csv_column_start(struct csv_column *column)
{
    move_to(column, 0);
    column->n_wanted_rows = column->is_selected ? INT64_MAX : 0;
}

/* The elements change size, and what they held is stale or null. */
static gpuc_status change_spelling(struct csv_column *column, size_t rung, struct failure *err)
{
    move_to(column, rung);
    if (column->n_stale_rows > 0)
        memset(column->validity.data, 0xFF, column->validity.size);
    size_t size = (8 * column->validity.size + 1) * column->element_bytes;
    free(column->data.data);
    column->data = (struct byte_buffer){.data = calloc(size, 1), .capacity = size};
    return column->data.data ? GPUC_OK : FAIL_MEMORY(err);
}

/* Bits start out valid, since most stay so. */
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
    bool is_literal = cell->quoted && !layout->quotes_by_habit;
    struct span text = is_literal ? cell->text : cell_trim(cell->text);
    if (!is_literal && (column->forced_type ? text.size == 0 : cell_is_null(text)))
        return put_null(column, row);
    int32_t code;
    column->saw_cell = true;
    TRY(dictionary_add(&column->dictionary, text, &code, err));
    put(column, row, (uint64_t)code);
    return GPUC_OK;
}

/* The first later rung that the text fits. */
static size_t find_rung(const struct csv_column *column, struct span text)
{
    size_t rung = column->rung + 1;
    struct spelling spelling;
    uint64_t bits;
    while (rung < TEXT_RUNG &&
           !(spelling_at(column, rung, &spelling) && cell_parse(text, spelling, &bits)))
        rung++;
    return rung;
}

/* Only semicolons hint at decimal commas, so elsewhere 1.234 is what it seems. */
static void weigh_fit(struct csv_column *column, const struct csv_layout *layout, enum fit fit,
                      int64_t line, struct span text)
{
    if (fit == FIT_PLAIN || column->is_proven)
        return;
    column->is_proven =
        fit == FIT_PROVEN || (column->spelling.style == STYLE_POINT && layout->delimiter != ';' &&
                              memchr(text.bytes, '.', text.size));
    if (!column->is_proven && column->doubt.line == 0)
        column->doubt = (struct witness){line, excerpt(text)};
}

/* Moves the column to a spelling that fits the text, and parses it unless that is text or null. */
__attribute__((cold)) static gpuc_status adapt(struct csv_column *column, int64_t line,
                                               struct span text, enum fit *fit, uint64_t *bits,
                                               struct failure *err)
{
    size_t rung = find_rung(column, text);
    if (rung < TEXT_RUNG) {
        TRY(change_spelling(column, rung, err));
        *fit = cell_parse(text, column->spelling, bits);
        return GPUC_OK;
    }
    if (cell_is_placeholder(text))
        return GPUC_OK;
    if (column->forced_type)
        return FAIL(err, GPUC_E_VALUE, "'%s' in column '%s' is not of type %s, as --types asks",
                    excerpt(text).text, column->name, gpuc_type_name(column->forced_type));
    column->misfit = (struct witness){line, excerpt(text)};
    return change_spelling(column, TEXT_RUNG, err);
}

static gpuc_status store_any(struct csv_column *column, const struct csv_layout *layout,
                             int64_t row, int64_t line, const struct csv_cell *cell,
                             struct failure *err)
{
    if (column->rung == TEXT_RUNG)
        return store_text(column, layout, row, cell, err);
    struct span text = cell_trim(cell->text);
    bool is_literal = cell->quoted && !layout->quotes_by_habit;
    uint64_t bits;
    enum fit fit = cell_parse(text, column->spelling, &bits);
    if (fit == FIT_NONE && cell_is_null(text)) {
        column->saw_cell |= is_literal;
        return put_null(column, row);
    }
    if (fit == FIT_NONE)
        TRY(adapt(column, line, text, &fit, &bits, err));
    column->saw_cell = true;
    if (column->rung == TEXT_RUNG)
        return store_text(column, layout, row, cell, err);
    if (fit == FIT_NONE)
        return put_null(column, row);
    column->saw_unquoted |= !is_literal || memchr(text.bytes, layout->delimiter, text.size);
    weigh_fit(column, layout, fit, line, text);
    put(column, row, bits);
    return GPUC_OK;
}

/* Most cells fit their column and teach it nothing. This stores those up to the first that is
 * otherwise, and gives their number. It is compiled for each `type` that has a loop of its own. */
__attribute__((always_inline)) static inline size_t
store_run_of(gpuc_type type, struct csv_column *column, int64_t first, const struct csv_row *rows,
             size_t n_rows, size_t index)
{
    int mark = !column->is_proven ? -1 : column->spelling.style == STYLE_COMMA ? ',' : '.';
    char *data = column->data.data;
    size_t element_bytes = type ? 8 : column->element_bytes, i = 0;
    for (; i < n_rows && index < rows[i].n_cells; i++) {
        struct span text = rows[i].cells[index].text;
        uint64_t bits;
        if (!(type == GPUC_I64 && usual_parse_i64(text, &bits)) &&
            !(type == GPUC_F64 && usual_parse_f64(text, mark, &bits))) {
            enum fit fit = cell_parse(cell_trim(text), column->spelling, &bits);
            if (fit == FIT_NONE || (fit != FIT_PLAIN && !column->is_proven))
                break;
        }
        element_store(data, element_bytes, first + (int64_t)i, bits);
    }
    return i;
}

static size_t store_run(struct csv_column *column, int64_t first, const struct csv_row *rows,
                        size_t n_rows, size_t index)
{
    if (!column->saw_unquoted || column->rung == TEXT_RUNG)
        return 0;
    if (column->spelling.type == GPUC_I64)
        return store_run_of(GPUC_I64, column, first, rows, n_rows, index);
    if (column->spelling.type == GPUC_F64)
        return store_run_of(GPUC_F64, column, first, rows, n_rows, index);
    return store_run_of(GPUC_TYPE_NONE, column, first, rows, n_rows, index);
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

static gpuc_status settle_style(struct csv_column *column, const bool proven[STYLE_COUNT],
                                struct failure *err)
{
    enum style style = column->spelling.style;
    enum style rival = style_rival(style);
    if (column->is_proven || column->doubt.line == 0 || column->excluded[rival])
        return GPUC_OK;
    if (proven[style] == proven[rival])
        return FAIL(err, GPUC_E_INVALID, "line %" PRId64 ": '%s' in column '%s' is ambiguous: %s",
                    column->doubt.line, column->doubt.text.text, column->name,
                    type_is_number(column->spelling.type)
                        ? "its mark may set apart decimals or thousands; name the decimal mark "
                          "with --decimal point or --decimal comma"
                        : "the day or the month may come first; pass --date-order dmy or "
                          "--date-order mdy");
    if (proven[style])
        return GPUC_OK;
    column->excluded[style] = true;
    return change_spelling(column, 0, err);
}

gpuc_status csv_column_settle(struct csv_column *column, const bool proven[STYLE_COUNT],
                              struct failure *err)
{
    if (column->rung == TEXT_RUNG)
        return GPUC_OK;
    if (!column->forced_type && !column->saw_cell && column->spelling.type != GPUC_F64) {
        column->forced_type = GPUC_F64; /* nothing but nulls */
        return change_spelling(column, 0, err);
    }
    if (!column->forced_type && !column->saw_unquoted)
        return change_spelling(column, TEXT_RUNG, err);
    return settle_style(column, proven, err);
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
        .type = column->spelling.type,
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
    if (column->misfit.line > 0 && is_mostly_values(&array->dictionary))
        reading_note(reading, "column '%s' is text because line %" PRId64 " has '%s'", column->name,
                     column->misfit.line, column->misfit.text.text);
    return GPUC_OK;
}

void csv_column_fini(struct csv_column *column)
{
    free(column->data.data);
    free(column->validity.data);
    dictionary_fini(&column->dictionary);
}
