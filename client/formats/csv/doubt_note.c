/* The wording of the notes on doubts. The flags that a note offers are quoted for a shell. */
#include <inttypes.h>

#include "formats/csv/doubt.h"

enum {
    MAX_NOTES_ALIKE = 10,
    FLAG_BYTES = 128,
    ADVICE_BYTES = 3 * FLAG_BYTES
};

/* The flags between which a note offers a choice. */
enum flag_choice {
    VALUE_OR_TEXT,
    NULL_OR_TEXT,
    NULL_OR_VALUE
};

/* A note reads "column 'a' has HAS on line 2, READING". Where `has` is NULL, it cites the cell. */
static const struct {
    const char *has, *reading;
    enum flag_choice choice;
} wordings[DOUBT_COUNT] = {
    [DOUBT_NAN_WORD] = {NULL, "read as a float's NaN and not as null", NULL_OR_VALUE},
    [DOUBT_INF_WORD] = {"a word", "read as infinity"},
    [DOUBT_PLUS] = {"a leading +", "read as a sign and dropped"},
    [DOUBT_PHONE] = {"what may be a phone number", "read as a number, which drops its +"},
    [DOUBT_ZEROS] = {"a leading zero", "read as a number, which drops it"},
    [DOUBT_POINTS] = {"digits between points", "read as thousands"},
    [DOUBT_EXPONENT] = {"digits around an E", "read as a power of ten"},
    [DOUBT_DIGITS] = {"more digits than f64 keeps", "so it is rounded"},
    [DOUBT_SHORT_YEAR] = {"a two-digit year", "read as one from 1969 to 2068"},
    [DOUBT_VERSION] = {"what may be a version or a code", "read as a date"},
    [DOUBT_ZONE] = {"a time zone", "so its times are moved to UTC"},
    [DOUBT_NANOSECONDS] = {"digits past the microseconds", "which are dropped"},
    [DOUBT_PLACEHOLDER] = {NULL, "read as null", NULL_OR_TEXT},
    [DOUBT_DECIMAL_COMMA] = {"its first number", "and its commas are read as decimal marks"},
    [DOUBT_LAST_ZERO] = {"what may be a version", "read as a number, which drops its last zero"},
    [DOUBT_QUOTED_NUMBER] = {"a number in quotes", "read as a number"},
    [DOUBT_QUOTED_TEXT] = {"a value in quotes", "and no bare one, so it is text"},
    [DOUBT_PHONE_TEXT] = {"what may be a phone number", "so it is text"},
    [DOUBT_POINTS_TEXT] = {"digits between points", "so it is text"},
    [DOUBT_NA_TEXT] = {NULL, "read as text like its other two-letter codes", NULL_OR_TEXT},
    [DOUBT_NULL_WORD] = {NULL, "read as null", NULL_OR_TEXT},
    [DOUBT_WORD_TEXT] = {NULL, "so it is text", NULL_OR_TEXT},
};

/* The flag as a shell takes it. A name that would need more than plain quotes is left out. */
static const char *types_flag(const char *name, const char *type, char flag[FLAG_BYTES])
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-";
    if (strpbrk(name, ",'\"\r\n") || strlen(name) > FLAG_BYTES - 32)
        name = "NAME";
    const char *quote = name[strspn(name, plain)] ? "'" : "";
    snprintf(flag, FLAG_BYTES, "--types %s%s=%s%s", quote, name, type, quote);
    return flag;
}

static const char *cited_text(const struct csv_column *column, enum doubt doubt)
{
    for (int word = 0; word < CELL_NULL_WORDS && doubt == DOUBT_NULL_WORD; word++)
        if (column->null_word_lines[word] == column->doubt_lines[doubt])
            return cell_null_words[word];
    if (doubt == DOUBT_NA_TEXT)
        return cell_null_words[CELL_NA];
    if (doubt == DOUBT_WORD_TEXT)
        return column->first_text.text.text;
    return doubt == DOUBT_PLACEHOLDER ? column->first_placeholder.text.text
                                      : column->first_nan.text.text;
}

/* Digits are a code, and --null would not match a cell that is cut short or shown with escapes. */
static bool could_spell_null(const char *cell)
{
    return cell[strspn(cell, "0123456789")] && !strchr(cell, '\\') && !strstr(cell, "...");
}

/* What is amiss with the cell that made a column text, if it is no stray word; else "". */
static const char *conflict(const struct csv_column *column)
{
    const char *cell = column->first_text.text.text;
    enum cell_kind kind = cell_classify(span_of(cell));
    if (strcmp(cell, column->name) == 0)
        return ", as if it repeated the header";
    if (kind == CELL_TIME)
        return ", with the other order of day and month";
    bool has_times = column->value_type == GPUC_DATE || column->value_type == GPUC_TIMESTAMP;
    return kind == CELL_FRACTION && !has_times ? ", with the other decimal mark" : "";
}

static void advise(const struct csv_column *column, enum doubt doubt, char advice[ADVICE_BYTES])
{
    char as_text[FLAG_BYTES], as_value[FLAG_BYTES];
    types_flag(column->name, "str", as_text);
    gpuc_array value = {
        .type = column->value_type, .precision = column->precision, .scale = column->scale};
    types_flag(column->name, gpuc_array_type(&value).text, as_value);
    enum flag_choice choice = wordings[doubt].choice;
    const char *cell = cited_text(column, doubt);
    if (choice == VALUE_OR_TEXT && column->is_appended)
        snprintf(advice, ADVICE_BYTES, "%s confirms that, or load the whole table with %s",
                 as_value, as_text);
    else if (choice == VALUE_OR_TEXT)
        snprintf(advice, ADVICE_BYTES, "choose with %s or %s", as_value, as_text);
    else if (doubt == DOUBT_WORD_TEXT && (*conflict(column) || !could_spell_null(cell)))
        snprintf(advice, ADVICE_BYTES, "%s confirms that", as_text);
    else
        snprintf(advice, ADVICE_BYTES,
                 "keep it with %s, or list all that is null, as in --null '%s'",
                 choice == NULL_OR_TEXT ? as_text : as_value, strpbrk(cell, ",'\"") ? "NA" : cell);
}

static void note(const struct csv_files *files, const struct csv_column *column, enum doubt doubt)
{
    char advice[ADVICE_BYTES];
    advise(column, doubt, advice);
    int64_t line = column->doubt_lines[doubt];
    const struct reading *reading = &csv_files_locate(files, &line)->reading;
    const char *has = wordings[doubt].has, *quote = has ? "" : "'";
    if (doubt == DOUBT_WORD_TEXT)
        reading_note(reading, "column '%s' is text because line %" PRId64 " has '%s'%s; %s",
                     column->name, line, cited_text(column, doubt), conflict(column), advice);
    else
        reading_note(reading, "column '%s' has %s%s%s on line %" PRId64 ", %s; %s", column->name,
                     quote, has ? has : cited_text(column, doubt), quote, line,
                     wordings[doubt].reading, advice);
}

void csv_doubts_note(const struct csv_schema *schema, const struct csv_files *files)
{
    for (enum doubt doubt = 0; doubt < DOUBT_COUNT; doubt++) {
        size_t n_alike = 0;
        for (size_t i = 0; i < schema->n_selected && wordings[doubt].reading; i++)
            if ((schema->selected[i]->doubts & FIT_DOUBT(doubt)) && n_alike++ < MAX_NOTES_ALIKE)
                note(files, schema->selected[i], doubt);
        if (n_alike > MAX_NOTES_ALIKE)
            reading_note(&files->items->reading, "the same goes for %zu more of the columns",
                         n_alike - MAX_NOTES_ALIKE);
    }
}
