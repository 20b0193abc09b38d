#include "formats/csv/cell.h"

#include "formats/failure.h"

static bool is_one_of(struct byte_span text, const char *const *words, size_t n_words)
{
    for (size_t i = 0; i < n_words; i++)
        if (text.size > 0 && text.bytes[0] == words[i][0] && span_equals(text, words[i]))
            return true;
    return false;
}

unsigned cell_parse_bool(struct byte_span text, struct cell_format format, uint64_t *bits)
{
    static const char *const words[] = {"false", "true", "0", "1", "no", "yes"};
    for (size_t i = 0; i < (format.forced ? ARRAY_LEN(words) : 2); i++)
        if (text.size == strlen(words[i]) && strncasecmp(text.bytes, words[i], text.size) == 0) {
            *bits = i % 2;
            return FIT_EITHER_STYLE;
        }
    return FIT_NONE;
}

static size_t space_size(const char *first, const char *last, const char *edge)
{
    if (*edge == ' ' || *edge == '\t' || *edge == '\0')
        return 1;
    return *first == '\xC2' && *last == '\xA0' ? 2 : 0;
}

struct byte_span cell_trim_spaces(struct byte_span text)
{
    for (size_t size = 1; text.size > 0 && size > 0; text.bytes += size, text.size -= size)
        size = space_size(text.bytes, text.bytes + (text.size > 1), text.bytes);
    for (size_t size = 1; text.size > 0 && size > 0; text.size -= size) {
        const char *last = text.bytes + text.size - 1;
        size = space_size(last - (text.size > 1), last, last);
    }
    return text;
}

const char *const cell_null_words[CELL_NULL_WORDS] = {"NA",   "N/A",  "n/a",  "NULL",
                                                      "null", "#N/A", "<NA>", "\\N"};

int cell_find_null_word(struct byte_span text)
{
    for (int i = 0; i < CELL_NULL_WORDS && text.size >= 2 && text.size <= 4; i++)
        if (text.bytes[0] == cell_null_words[i][0] && span_equals(text, cell_null_words[i]))
            return i;
    return -1;
}

bool cell_is_null(struct byte_span text)
{
    return text.size == 0 || cell_find_null_word(text) >= 0;
}

bool cell_is_placeholder(struct byte_span text)
{
    static const char *const words[] = {"-",  "--",   "?",   ".",   "None",
                                        "na", "n.a.", "NaT", "NaN", "nan"};
    return is_one_of(text, words, ARRAY_LEN(words));
}

bool cell_is_dashes(struct byte_span text)
{
    return span_equals(text, "-") || span_equals(text, "--");
}

static enum cell_kind kind_of_value(gpuc_type type, uint64_t bits)
{
    if (type == GPUC_I64 && bits >= 1800 && bits <= 2200)
        return CELL_YEAR;
    if (type_is_number(type))
        return type == GPUC_F64 ? CELL_FRACTION : CELL_INTEGER;
    return type == GPUC_BOOL ? CELL_BOOL : CELL_TIME;
}

enum cell_kind cell_classify(struct byte_span text)
{
    static const struct cell_format formats[] = {
        {GPUC_BOOL},
        {GPUC_I64, STYLE_POINT},
        {GPUC_U64, STYLE_POINT},
        {GPUC_F64, STYLE_POINT},
        {GPUC_F64, STYLE_COMMA},
        {GPUC_DATE, STYLE_DAY_FIRST},
        {GPUC_TIMESTAMP, STYLE_DAY_FIRST},
        {GPUC_TIMESTAMP, STYLE_MONTH_FIRST},
    };
    uint64_t bits;
    for (size_t i = 0; i < ARRAY_LEN(formats); i++)
        if (cell_parse(text, formats[i], &bits) != FIT_NONE)
            return cell_is_placeholder(text) ? CELL_MISSING : kind_of_value(formats[i].type, bits);
    return cell_is_null(text) || cell_is_placeholder(text) ? CELL_MISSING : CELL_WORD;
}

bool cell_is_word(struct byte_span text)
{
    return cell_classify(text) == CELL_WORD;
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

enum version_form cell_version_form(struct byte_span text)
{
    const char *point = memchr(text.bytes, '.', text.size);
    if (!point)
        return VERSION_POSSIBLE;
    size_t n_decimals = (size_t)(text.bytes + text.size - point) - 1;
    if (!is_digit(*text.bytes) || n_decimals == 0 || n_decimals > 2)
        return VERSION_UNLIKELY;
    if (n_decimals == 1)
        return VERSION_ONE_DIGIT;
    if (point[1] == '0')
        return VERSION_UNLIKELY;
    return point[2] == '0' ? VERSION_LAST_ZERO : VERSION_POSSIBLE;
}

bool row_splits_timestamp(const struct csv_row *row)
{
    for (size_t i = 1; i < row->n_cells; i++) {
        struct csv_cell date = row->cells[i - 1], time = row->cells[i];
        if (!date.quoted && !time.quoted && memchr(time.text.bytes, ':', time.text.size) &&
            is_digit(*time.text.bytes) && cell_classify(date.text) == CELL_TIME)
            return true;
    }
    return false;
}

bool cell_is_marked_name(struct byte_span text)
{
    return text.size > 2 && memcmp(text.bytes, "# ", 2) == 0 &&
           !(text.size > 5 && strncasecmp(text.bytes, "# of ", 5) == 0);
}

bool cell_needs_quotes(struct byte_span text)
{
    for (size_t i = 0; i < text.size; i++)
        if (text.bytes[i] && strchr("\",;|\t\r\n", text.bytes[i]))
            return true;
    return cell_trim(text).size != text.size || utf8_bom_size(text.bytes, text.size) > 0;
}
