/* Writes arrays and tables as CSV or TSV, quoting exactly the text that would otherwise read back
 * as something else. An array has a line for each row of its last axis, or for each element if it
 * has fewer than two axes. A table's column with more axes spreads over name[0], name[1] and so on.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "formats/csv/cell.h"
#include "formats/csv/rows.h"
#include "formats/element.h"

struct field {
    const gpuc_array *array;
    int64_t width;   /* cells in each line */
    bool has_a_word; /* so a reader takes its numbers and dates for text too */
};

struct sheet {
    const struct writing *writing;
    FILE *file;
    char delimiter;
    bool is_terminal;
    struct field *fields;
    size_t n_fields;
};

static void write_characters(const struct sheet *sheet, struct span text)
{
    while (text.size > 0) {
        char shown[UTF8_SHOWN_BYTES];
        if (*text.bytes == '"')
            putc_unlocked('"', sheet->file);
        if (sheet->is_terminal) {
            utf8_show_next(&text, shown);
            fputs_unlocked(shown, sheet->file);
        } else {
            putc_unlocked(*text.bytes++, sheet->file);
            text.size--;
        }
    }
}

static void write_text(const struct sheet *sheet, struct span text, bool quoted)
{
    quoted = quoted || memchr(text.bytes, sheet->delimiter, text.size);
    if (quoted)
        putc_unlocked('"', sheet->file);
    struct span start = cell_trim(text);
    if (sheet->writing->options->spreadsheet && start.size > 0 &&
        (strchr("=+-@\r\n", *start.bytes) || *text.bytes == '\t'))
        putc_unlocked('\'', sheet->file);
    write_characters(sheet, text);
    if (quoted)
        putc_unlocked('"', sheet->file);
}

static void write_cell(const struct sheet *sheet, const struct field *field, int64_t index)
{
    char scratch[ELEMENT_MAX_BYTES];
    struct span text = element_text(field->array, index, scratch);
    if (field->array->type == GPUC_STR)
        write_text(sheet, text,
                   cell_is_null(text) || cell_needs_quotes(text) ||
                       (index < field->width && cell_is_dashes(text)) ||
                       (!field->has_a_word && !cell_is_word(text)));
    else if (memchr(text.bytes, sheet->delimiter, text.size))
        fprintf(sheet->file, "\"%.*s\"", (int)text.size, text.bytes);
    else
        fwrite_unlocked(text.bytes, 1, text.size, sheet->file);
}

static bool is_all_null(const struct sheet *sheet, int64_t row)
{
    for (const struct field *field = sheet->fields; field < sheet->fields + sheet->n_fields;
         field++)
        for (int64_t i = 0; i < field->width; i++)
            if (gpuc_array_is_valid(field->array, row * field->width + i))
                return false;
    return true;
}

static void write_row(const struct sheet *sheet, int64_t row)
{
    int64_t n_cells = 0;
    for (const struct field *field = sheet->fields; field < sheet->fields + sheet->n_fields;
         field++)
        for (int64_t index = row * field->width; index < (row + 1) * field->width; index++) {
            if (n_cells++ > 0)
                putc_unlocked(sheet->delimiter, sheet->file);
            if (gpuc_array_is_valid(field->array, index))
                write_cell(sheet, field, index);
        }
    /* A reader would skip bare delimiters, as it does a spreadsheet's empty rows. */
    if (sheet->writing->to_named_file && n_cells > 1 && is_all_null(sheet, row))
        fputs_unlocked("NA", sheet->file);
    putc_unlocked('\n', sheet->file);
}

static gpuc_status write_header(const struct sheet *sheet, struct failure *err)
{
    int64_t n_cells = 0;
    for (const struct field *field = sheet->fields; field < sheet->fields + sheet->n_fields;
         field++)
        for (int64_t i = 0; i < field->width; i++) {
            char *name;
            if ((field->array->rank > 1 ? asprintf(&name, "%s[%" PRId64 "]", field->array->name, i)
                                        : asprintf(&name, "%s", field->array->name)) < 0)
                return FAIL_MEMORY(err);
            if (n_cells++ > 0)
                putc_unlocked(sheet->delimiter, sheet->file);
            write_text(sheet, span_of(name), !*name || cell_needs_quotes(span_of(name)));
            free(name);
        }
    putc_unlocked('\n', sheet->file);
    return GPUC_OK;
}

/* Each column of cells is read back by itself, so every one needs a word. */
static bool has_a_word(const gpuc_array *array, int64_t width)
{
    int64_t count = array->type == GPUC_STR ? gpuc_array_count(array) : 0;
    for (int64_t first = 0; first < width; first++) {
        char scratch[ELEMENT_MAX_BYTES];
        int64_t i = first;
        while (i < count &&
               !(gpuc_array_is_valid(array, i) && cell_is_word(element_text(array, i, scratch))))
            i += width;
        if (i >= count)
            return false;
    }
    return true;
}

/* Gives the number of lines. */
static int64_t lay_out(const gpuc_value *value, struct field *fields)
{
    int64_t n_rows = 0;
    for (size_t i = 0; i < value->n_arrays; i++) {
        const gpuc_array *array = &value->arrays[i];
        int n_row_axes = array->rank > 0;
        if (value->kind == GPUC_ARRAY && array->rank > 2)
            n_row_axes = array->rank - 1;
        int64_t width = array_extent(array, n_row_axes, array->rank);
        fields[i] = (struct field){array, width, has_a_word(array, width)};
        n_rows = array_extent(array, 0, n_row_axes);
    }
    return n_rows;
}

static gpuc_status csv_write(const struct writing *writing, char usual, struct failure *err)
{
    const gpuc_value *value = writing->value;
    struct sheet sheet = {.writing = writing,
                          .file = writing->file,
                          .is_terminal = isatty(fileno(writing->file)),
                          .n_fields = value->n_arrays};
    TRY(csv_delimiter_parse(writing->options->delimiter, usual, &sheet.delimiter, err));
    sheet.fields = calloc(value->n_arrays + 1, sizeof(*sheet.fields));
    if (!sheet.fields)
        return FAIL_MEMORY(err);
    int64_t n_rows = lay_out(value, sheet.fields);
    bool has_header = value->kind == GPUC_TABLE && !writing->options->no_header;
    gpuc_status status = has_header ? write_header(&sheet, err) : GPUC_OK;
    for (int64_t row = 0; status == GPUC_OK && row < n_rows && !ferror_unlocked(sheet.file); row++)
        write_row(&sheet, row);
    free(sheet.fields);
    return status;
}

gpuc_status csv_write_commas(const struct writing *writing, struct failure *err)
{
    return csv_write(writing, ',', err);
}

gpuc_status csv_write_tabs(const struct writing *writing, struct failure *err)
{
    return csv_write(writing, '\t', err);
}
