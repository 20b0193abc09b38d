#include "formats/csv/doubt.h"

/* Those that an append's knowing the column's type does not settle. */
static const unsigned DOUBTS_OF_ANY_TYPE = FIT_DOUBT(DOUBT_PLACEHOLDER) |
                                           FIT_DOUBT(DOUBT_SHORT_YEAR) | FIT_DOUBT(DOUBT_ZONE) |
                                           FIT_DOUBT(DOUBT_NANOSECONDS) | FIT_DOUBT(DOUBT_ZEROS) |
                                           FIT_DOUBT(DOUBT_PHONE) | FIT_DOUBT(DOUBT_DIGITS);

static bool has_doubt(const struct csv_column *column, enum doubt doubt)
{
    return column->doubts & FIT_DOUBT(doubt);
}

static void dispel(struct csv_column *column, enum doubt doubt)
{
    column->doubts &= ~FIT_DOUBT(doubt);
}

static bool has_decimal_commas(const struct csv_column *column)
{
    return column->format.type == GPUC_F64 && column->format.style == STYLE_COMMA &&
           column->is_proven;
}

static gpuc_status make_text(struct csv_column *column, enum doubt reason, int64_t line,
                             struct failure *err)
{
    TRY(csv_column_make_text(column, err));
    csv_column_doubt(column, reason, line);
    return GPUC_OK;
}

/* Points set thousands apart only where decimals follow a comma, as semicolons suggest. */
static gpuc_status settle_points(struct csv_column *column, const struct csv_layout *layout,
                                 bool file_has_decimal_commas, struct failure *err)
{
    if (!(column->contents & HOLDS_NO_ADDRESS))
        return csv_column_make_text(column, err);
    if (file_has_decimal_commas || column->excluded[STYLE_POINT])
        dispel(column, DOUBT_POINTS);
    else if (layout->dialect.delimiter != ';')
        return make_text(column, DOUBT_POINTS_TEXT, column->doubt_lines[DOUBT_POINTS], err);
    return GPUC_OK;
}

/* A plus is surely a sign only in a column that has a minus too. */
static gpuc_status settle_plus(struct csv_column *column, struct failure *err)
{
    if (column->contents & HOLDS_NEGATIVE) {
        dispel(column, DOUBT_PLUS);
        dispel(column, DOUBT_PHONE);
    }
    if (has_doubt(column, DOUBT_PHONE))
        return make_text(column, DOUBT_PHONE_TEXT, column->doubt_lines[DOUBT_PHONE], err);
    return GPUC_OK;
}

/* The column has only values in quotes that mark text, or only placeholders. A file that leaves any
 * cell bare has shown that it means its quotes. */
static gpuc_status settle_quoted(struct csv_column *column, const struct csv_layout *layout,
                                 struct failure *err)
{
    if (column->first_value_line == 0 || layout->has_bare_words || layout->has_bare_values ||
        has_doubt(column, DOUBT_POINTS) || has_doubt(column, DOUBT_PHONE))
        return csv_column_make_text(column, err);
    return make_text(column, DOUBT_QUOTED_TEXT, column->first_value_line, err);
}

static bool is_mostly_codes(gpuc_dictionary texts)
{
    int64_t n_codes = 0;
    for (int64_t i = 0; i < texts.count; i++) {
        struct byte_span text = dictionary_entry(&texts, i);
        n_codes += text.size == 2 && text.bytes[0] >= 'A' && text.bytes[0] <= 'Z' &&
                   text.bytes[1] >= 'A' && text.bytes[1] <= 'Z';
    }
    return 2 * n_codes > texts.count;
}

/* Among other two-letter codes, NA is Namibia or North America. */
static gpuc_status settle_na(struct csv_column *column, struct failure *err)
{
    int64_t line = column->null_word_lines[CELL_NA];
    if (line == 0 || column->keeps_na ||
        !is_mostly_codes(dictionary_view(&column->held.first_texts)))
        return GPUC_OK;
    column->keeps_na = true;
    return make_text(column, DOUBT_NA_TEXT, line, err);
}

static gpuc_status settle(struct csv_column *column, const struct csv_layout *layout,
                          bool file_has_decimal_commas, struct failure *err)
{
    if (column->format.type == GPUC_STR)
        return settle_na(column, err);
    if (!column->saw_unquoted)
        return settle_quoted(column, layout, err);
    if (has_doubt(column, DOUBT_POINTS))
        TRY(settle_points(column, layout, file_has_decimal_commas, err));
    if (has_doubt(column, DOUBT_PLUS) || has_doubt(column, DOUBT_PHONE))
        TRY(settle_plus(column, err));
    return GPUC_OK;
}

gpuc_status csv_doubts_settle(const struct csv_schema *schema, const struct csv_layout *layout,
                              struct failure *err)
{
    bool file_has_decimal_commas = false;
    for (size_t i = 0; i < schema->n_selected; i++)
        file_has_decimal_commas |= has_decimal_commas(schema->selected[i]);
    for (size_t i = 0; i < schema->n_selected; i++)
        if (schema->selected[i]->saw_cell && !schema->selected[i]->forced_type)
            TRY(settle(schema->selected[i], layout, file_has_decimal_commas, err));
    return GPUC_OK;
}

static bool is_mostly_values(gpuc_dictionary texts)
{
    int64_t n_words = 0;
    for (int64_t code = 0; code < texts.count; code++)
        n_words += cell_is_word(dictionary_entry(&texts, code));
    return 2 * n_words < texts.count;
}

/* A null word that stands among a file's numbers or dates is a null in its text too. */
static void review_text(struct csv_column *column, const bool is_surely_null[CELL_NULL_WORDS])
{
    if (column->first_text.line > 0 && is_mostly_values(dictionary_view(&column->held.first_texts)))
        csv_column_doubt(column, DOUBT_WORD_TEXT, column->first_text.line);
    for (int word = 0; word < CELL_NULL_WORDS; word++)
        if (column->null_word_lines[word] > 0 && !is_surely_null[word] &&
            !(word == CELL_NA && column->keeps_na))
            csv_column_doubt(column, DOUBT_NULL_WORD, column->null_word_lines[word]);
}

/* A program writes either a fixed number of decimals or no last zero, so never 3.9 and 3.10. */
static bool may_be_versions(const struct csv_column *column)
{
    return (column->version_forms & ~(1U << VERSION_POSSIBLE)) ==
           (1U << VERSION_ONE_DIGIT | 1U << VERSION_LAST_ZERO);
}

static void review_floats(struct csv_column *column, const struct csv_layout *layout)
{
    if (column->is_proven)
        dispel(column, DOUBT_EXPONENT);
    if (has_doubt(column, DOUBT_INF_WORD) && (column->contents & HOLDS_FINITE))
        dispel(column, DOUBT_INF_WORD);
    if (has_doubt(column, DOUBT_NAN) && !column->is_proven && (column->contents & HOLDS_WHOLE))
        csv_column_doubt(column, DOUBT_NAN_WORD, column->doubt_lines[DOUBT_NAN]);
    if (may_be_versions(column))
        csv_column_doubt(column, DOUBT_LAST_ZERO, column->last_zero_line);
    if (layout->lists_nulls)
        dispel(column, DOUBT_NAN_WORD);
    if (has_decimal_commas(column) && !column->excluded[STYLE_POINT] &&
        layout->dialect.delimiter != ';')
        csv_column_doubt(column, DOUBT_DECIMAL_COMMA, column->first_value_line);
}

void csv_doubts_review(const struct csv_schema *schema, const struct csv_layout *layout)
{
    bool is_surely_null[CELL_NULL_WORDS] = {false};
    for (size_t i = 0; i < schema->n_selected; i++)
        for (int word = 0; word < CELL_NULL_WORDS && schema->selected[i]->format.type != GPUC_STR;
             word++)
            is_surely_null[word] |= schema->selected[i]->null_word_lines[word] > 0;
    for (size_t i = 0; i < schema->n_selected; i++) {
        struct csv_column *column = schema->selected[i];
        if (column->format.type == GPUC_STR)
            review_text(column, is_surely_null);
        if (column->format.type == GPUC_F64)
            review_floats(column, layout);
        if (type_is_number(column->format.type) && column->starts_quoted &&
            layout->quotes_all_text && layout->has_bare_values && !column->is_unnamed)
            csv_column_doubt(column, DOUBT_QUOTED_NUMBER, column->first_value_line);
        if (column->forced_type)
            column->doubts &= column->is_appended ? DOUBTS_OF_ANY_TYPE : 0;
    }
}
